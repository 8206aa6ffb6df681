"""Writing CSV in which text stays text in a spreadsheet and in a terminal."""

from __future__ import annotations

import csv
import io
import os
import re
from collections.abc import Iterable

from bl_verify.base.errors import printable
from bl_verify.base.replacing import TABLE
from bl_verify.base.saving import save_alone

_STARTS_FORMULA = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
# Control characters but tabs and line ends, and the marks that turn text around.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def write_csv(
    path: str | os.PathLike[str], header: Iterable[str], rows: Iterable[Iterable[object]]
) -> None:
    """Save a table whole or not at all. None is an empty cell, and a Boolean is 0 or 1."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    guarded = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for row in (header, *rows):
        cells = [_inert(cell) for cell in row]
        # A spreadsheet may split on these, and so find a formula in the middle of a cell.
        splits = any(isinstance(c, str) and any(mark in c for mark in ";\t\r") for c in cells)
        (guarded if splits else writer).writerow(cells)
    save_alone(path, text.getvalue(), TABLE)


def _inert(cell: object) -> object:
    if isinstance(cell, str):
        cell = _CONTROL.sub(lambda found: printable(found[0]), cell)
    if isinstance(cell, str) and (cell.lstrip().startswith(_STARTS_FORMULA) or cell[:1] in "\t\r"):
        return f"'{cell}" if cell else cell
    return int(cell) if isinstance(cell, bool) else cell
