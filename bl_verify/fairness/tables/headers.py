"""Finding the separator and the header of delimited text."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from bl_verify.base.decoding import UTF_8, encoding_name
from bl_verify.base.errors import InputError, Place
from bl_verify.fairness.tables import limits
from bl_verify.fairness.tables.delimited import Layout, filled, place_of
from bl_verify.fairness.tables.lines import TextFile
from bl_verify.fairness.tables.names import loose, quoted, wanted_keys
from bl_verify.fairness.tables.quotes import cells_of_line, standard_rows

_DELIMITERS = ",;\t|"
_NUMBER = re.compile(r"[-+]?[0-9][0-9.,]*")
_SEARCHED_CHARACTERS = 1 << 20


class _Candidate(NamedTuple):
    delimiter: str
    line: int
    cells: list[str]


def find_layout(
    text: TextFile, wanted: Sequence[str], separator: str | None, quotes: str | None
) -> Layout:
    """The header is the first row, under any separator, that names most of the wanted columns."""
    head = list(islice(text.lines(), limits.LINES_ABOVE_HEADER + 1))
    keys, delimiters = wanted_keys(wanted), separator or _DELIMITERS
    candidates = [found for mark in delimiters for found in _possible_headers(head, mark, quotes)]

    def merit(candidate: _Candidate) -> tuple[int, int, int]:
        _, line, cells = candidate
        return len(keys.intersection(map(loose, cells))), filled(cells), -line

    named = max((merit(candidate)[0] for candidate in candidates), default=0)
    if named < len(wanted_keys(part for name in wanted for part in name.split(","))):
        _refuse_a_late_header(text, keys, delimiters, named)
    if not candidates:
        raise InputError("this table is empty", Place(text.file.name), "it needs a header and rows")
    best = max(candidates, key=merit)
    # A fuller row further down is a ragged one, unless the first is a title that names nothing.
    alike = (c for c in candidates if c.delimiter == best.delimiter and merit(c)[0] == named > 0)
    delimiter, line, header = next(alike, best)
    layout = Layout(text, delimiter, line, header, quotes, list(text.notes))
    if named:
        _account_for_rows_above(layout)
    return layout


def _possible_headers(head: list[str], delimiter: str, quotes: str | None) -> Iterator[_Candidate]:
    """The rows that are not blank, except those that look like data under an earlier row."""
    widest = 0
    for start, line in enumerate(head):
        with suppress(csv.Error):
            if quotes == "stray":
                cells = cells_of_line(line, delimiter)
            else:
                cells = next(standard_rows(head[start:], delimiter, strict=False))
            count = filled(cells)
            if count > widest or (count and not any(map(_NUMBER.fullmatch, cells))):
                yield _Candidate(delimiter, start + 1, cells)
            widest = max(widest, count)


def _refuse_a_late_header(text: TextFile, keys: set[str], delimiters: str, named: int) -> None:
    """Say so if the first line that names more of the columns is past the limit."""
    separator, searched = re.compile(f"[{re.escape(delimiters)}]"), 0
    for number, line in enumerate(text.lines(), 1):
        if len(keys.intersection(loose(c.strip(' "\r\n')) for c in separator.split(line))) > named:
            if number <= limits.LINES_ABOVE_HEADER + 1:
                return
            cause = (
                f"this looks like the header, but {number - 1:,} lines are above it; "
                f"the limit is {limits.LINES_ABOVE_HEADER}"
            )
            place = Place(text.file.name, number, text=line.rstrip("\r\n"))
            raise InputError(cause, place, "remove the lines above the header")
        if (searched := searched + len(line)) > _SEARCHED_CHARACTERS:
            return


def _account_for_rows_above(layout: Layout) -> None:
    """A full row above the header gets a note. If half its cells recur below, it is data."""
    line = layout.header_line
    if line == 1:
        return
    head = islice(layout.text.lines(), line + limits.LINES_ABOVE_HEADER)
    rows = [[cell.strip() for cell in cells_of_line(one, layout.delimiter)] for one in head]
    below = {cell for row in rows[line:] for cell in enumerate(row) if cell[1]}
    full = [at for at in range(line - 1) if filled(rows[at]) >= filled(layout.header)]
    for at in full:
        if 2 * len(below.intersection(enumerate(rows[at]))) >= filled(rows[at]):
            cause = f"this looks like a row of the table, but the header is on line {line}"
            hint = "move the header to the top, or remove the lines above it"
            raise InputError(cause, place_of(layout, at + 1), hint)
    if full:
        layout.notes.append(f"the header is on line {line}, so the rows above it are left out")


def misread(layout: Layout, column: str) -> str | None:
    """Why this column may not have been found, if the encoding can be to blame."""
    header, encoding = "".join(layout.header), layout.text.encoding
    is_garbled = "\0" in header or (encoding != UTF_8 and not header.isascii())
    if not is_garbled:
        return None
    return f"read in the encoding {encoding_name(encoding)}, the header lacks {quoted(column)}"
