"""Delimited text: reading rows with their lines.

DuckDB's own guesses can lose rows, so it is told the layout. A file that it cannot read as it is
gets rewritten by `records`, which also gives the errors their lines.
"""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from bl_verify.base.errors import InputError, Place
from bl_verify.fairness.tables.lines import TextFile
from bl_verify.fairness.tables.quotes import are_rows, cells_of_line, standard_rows

BLANKS = " \t\r\n"


class Layout(NamedTuple):
    """The header is on line `header_line`, counted from 1. `quotes` is as in `--quotes`."""

    text: TextFile
    delimiter: str
    header_line: int
    header: list[str]
    quotes: str | None
    notes: list[str]


def filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip(BLANKS))


def records(layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, as wide as the header, with the line where it starts."""
    width = len(layout.header)
    named = max(n for n, name in enumerate(layout.header, 1) if name.strip(BLANKS))
    lines = islice(layout.text.lines(), layout.header_line - 1, None)
    rows: Iterable[tuple[int, list[str]]]
    if layout.quotes == "stray":
        split = (cells_of_line(line, layout.delimiter, width) for line in lines)
        rows = enumerate(split, layout.header_line)
    else:
        rows = _quoted_rows(layout, lines)
    for line, cells in rows:
        if line == layout.header_line or not "".join(cells).strip(BLANKS):
            continue
        if len(cells) != width:
            if len(cells) < named or filled(cells[width:]):
                raise _ragged(layout, line, cells)
            cells = (cells + [""] * width)[:width]
        yield line, cells


def _quoted_rows(layout: Layout, lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """Rows in which a quoted cell may run over several lines."""
    delimiter, start, taken = layout.delimiter, layout.header_line, list[str]()
    padded_quote = re.compile(rf'(?<!")" +(?={re.escape(delimiter)}|[\r\n]|$)')

    def unpadded() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield padded_quote.sub('"', line) if '" ' in line else line

    try:
        for cells in standard_rows(unpadded(), delimiter, strict=True):
            in_doubt = len(taken) > 1 and layout.quotes is None
            if in_doubt and are_rows(taken, cells, delimiter, len(layout.header)):
                raise _swallowed(layout, start, start + len(taken) - 1)
            yield start, cells
            start += len(taken)
            taken.clear()
    except csv.Error as error:
        cause = f"the quotes in this row do not pair up ({error})"
        hint = (
            'close each quoted cell, and write a quote inside one twice: "a ""b"" c"; '
            "or give --quotes stray to read such quotes as text"
        )
        raise InputError(cause, place_of(layout, start), hint) from None


def _swallowed(layout: Layout, first: int, last: int) -> InputError:
    cause = (
        f"a quote opens on line {first} and closes on line {last}, "
        f"which makes one row of {last - first + 1:,} lines that look like rows"
    )
    hint = "give --quotes stray if they are rows, or --quotes multiline if they are one"
    return InputError(cause, place_of(layout, first), hint)


def _ragged(layout: Layout, line: int, cells: list[str]) -> InputError:
    cause = f"the header has {len(layout.header)} cells, but this row has {len(cells)}"
    if len(cells) > len(layout.header):
        hint = f"put quotes around a cell that holds `{layout.delimiter}`"
    else:
        hint = "complete the row, or remove it if it is not data"
    hint += "; if the separator is wrong, give --delimiter"
    return InputError(cause, place_of(layout, line), hint)


def place_of(layout: Layout, line: int) -> Place:
    text = next(islice(layout.text.lines(), line - 1, None), "")
    return Place(layout.text.file.name, line, text=text.rstrip("\r\n"))


def rewrite(layout: Layout, path: str) -> None:
    """Save the rows as standard UTF-8 CSV, under a header of numbers."""
    with open(path, "w", encoding="utf-8", errors="backslashreplace", newline="") as stream:
        writer = csv.writer(stream, quoting=csv.QUOTE_ALL, lineterminator="\n")
        writer.writerow(range(len(layout.header)))
        writer.writerows(cells for _, cells in records(layout))
