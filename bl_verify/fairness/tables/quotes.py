"""Splitting lines into cells, where a quote may open a cell of several lines, or be stray."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from threading import Lock

from bl_verify.fairness.tables import limits
from bl_verify.fairness.tables.numbers import any_number

_LIMIT_IN_USE = Lock()


def standard_rows(lines: Iterable[str], delimiter: str, strict: bool) -> Iterator[list[str]]:
    """As `csv` reads them. Its limit on cells is global, so ours holds only during each row."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    while True:
        with _LIMIT_IN_USE:
            before = csv.field_size_limit(limits.LINE_CHARACTERS)
            try:
                cells = next(reader, None)
            finally:
                csv.field_size_limit(before)
        if cells is None:
            return
        yield cells


def cells_of_line(line: str, delimiter: str, width: int | None = None) -> list[str]:
    """One line as a row. A quote is text, unless it and another enclose a whole cell.

    Two ditto marks look like such a pair; the `width` that the row should have tells them apart.
    """
    line, mark = line.rstrip("\r\n"), re.escape(delimiter)
    pieces = line.split(delimiter)
    if '"' not in line:
        return pieces
    cell = rf'{mark}(?: *+"((?:[^"]++|"")*+)" *(?={mark}|\Z)|([^{mark}]*))'
    cells = [inner.replace('""', '"') or bare for inner, bare in re.findall(cell, delimiter + line)]
    return pieces if len(pieces) == width != len(cells) else cells


def are_rows(lines: Sequence[str], joined: Sequence[str], delimiter: str, width: int) -> bool:
    """Whether most of the lines that quotes `joined` into one row look like rows themselves.

    Such a line has a cell for each column, and a number in one that holds a number in that row.
    """
    numeric = [at for at, cell in enumerate(joined[:width]) if any_number(cell) is not None]
    rows = [cells_of_line(line, delimiter, width) for line in lines if line.strip()]
    rows[0] = rows[0][:width]  # What follows the quote may hold separators.
    whole = [
        cells
        for cells in rows
        if len(cells) >= min(width, len(joined))
        and not "".join(cells[width:]).strip()
        and (not numeric or any(any_number(cells[at]) is not None for at in numeric))
    ]
    return len(rows) > 1 and 2 * len(whole) > len(rows)
