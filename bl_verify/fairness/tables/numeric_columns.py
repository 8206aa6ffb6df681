"""A column of numbers, and which decimal mark it uses."""

from __future__ import annotations

import re
from decimal import Decimal
from shlex import quote

import numpy as np
from numpy.typing import NDArray

from bl_verify.base.errors import InputError
from bl_verify.fairness.tables.names import quoted
from bl_verify.fairness.tables.numbers import any_number, fraction, is_missing, number
from bl_verify.fairness.tables.table import Table

_THOUSANDS = r"^ *[-+]?[1-9][0-9]{0,2}\.[0-9]{3} *$"
_MEASURED = re.compile(r"([$€£¥₹]?) ?[-+]?[0-9][0-9.,]* ?([$€£¥₹]|[^\W\d_]+|)")
_FEW_CATEGORIES = 10
_WHOLE = re.compile(r" *[-+]?[0-9]+ *")


def read_numbers(table: Table, column: str, required: bool) -> NDArray[np.float64] | None:
    """A loaded column's numbers, NaN where one is missing; None for words, unless `required`."""
    mark = table.reading.decimal
    values: NDArray[np.float64] = np.array(table.plain_numbers(column, mark or "point"))
    if mark is None and not np.isfinite(values).all() and _plainly_has_commas(table, column):
        mark, values = "comma", np.array(table.plain_numbers(column, "comma"))
    if mark is None and table.delimiter == ";":
        _refuse_doubtful_points(table, column, values)
    if not required:
        _refuse_merged_codes(table, column, values)
    odd = ~np.isfinite(values)
    if not odd.any():
        return values
    cells, codes = table.cells(column, skip_plain=mark or "point")
    if table.is_population and required:
        cells = [cell if (x := fraction(cell)) is None else repr(float(x)) for cell in cells]
    words = np.array([any_number(cell) is None and not is_missing(cell) for cell in cells])[codes]
    if words.any():
        row = int(words.argmax())
        cause = f"column {quoted(column)} holds {quoted(cells[codes[row]])}, which is not a number"
        if required:
            hint = "write a finite number, or empty the cell and give --missing drop"
            raise table.error_at(row, cause, hint)
        if _are_measurements(cells):
            hint = (
                "write numbers alone, or empty the cell and give --missing drop; or give "
                f"--categorical {quote(column)} if the cells are categories, with no order"
            )
            raise table.error_at(row, cause, hint)
        return None
    mark = mark or _decimal_mark(table, column, cells)
    parsed = np.array([number(cell, mark) for cell in cells], dtype=np.float64)
    unread = [cells[i] for i in np.flatnonzero(np.isnan(parsed)) if not is_missing(cells[i])]
    if unread:
        row, cell = table.first_of(column, unread)
        cause = f"column {quoted(column)} holds {quoted(cell)}, but its decimal mark is a {mark}"
        hint = "use one mark in the whole column, and name it with --decimal point|comma"
        raise table.error_at(row, cause, hint)
    values[odd] = parsed[codes[odd]]
    return values


def _are_measurements(cells: list[str]) -> bool:
    """Whether words stand among numbers, or are many numbers with one unit, as `$1,200` is.

    As categories they would lose their order, and no search could find a range of them.
    """
    present = [cell.strip() for cell in cells if not is_missing(cell)]
    if any(any_number(cell) is not None for cell in present):
        return True
    units = {found and found.groups() for found in map(_MEASURED.fullmatch, present)}
    return len(present) > _FEW_CATEGORIES and len(units) == 1 and None not in units


def _refuse_doubtful_points(table: Table, column: str, values: NDArray[np.float64]) -> None:
    """Where semicolons separate cells, 45.000 is as likely to be forty-five thousand."""
    plain = np.abs(values[np.isfinite(values)])
    if ((plain > 0) & (plain < 1)).any() or not table.has_cell(column, _THOUSANDS):
        return
    dotted = [cell for cell in table.cells(column)[0] if "." in cell]
    either = all(number(cell, "comma") is not None for cell in dotted)
    if either and not table.has_cell(column, ","):
        raise _unclear_mark(table, column, dotted)


def _refuse_merged_codes(table: Table, column: str, values: NDArray[np.float64]) -> None:
    """Long codes that differ must not become one number, and so one subgroup."""
    if not (np.abs(values) >= 2**53).any():
        return
    seen: dict[float, Decimal] = {}
    for cell in sorted(filter(_WHOLE.fullmatch, table.cells(column)[0])):
        if seen.setdefault(float(cell), Decimal(cell)) != Decimal(cell):
            cause = (
                f"column {quoted(column)} holds {quoted(cell)}, "
                "which has too many digits to be told from another of its numbers"
            )
            hint = (
                f"give --categorical {quote(column)} if the numbers are codes, or else round them"
            )
            raise table.error_at(table.first_of(column, [cell])[0], cause, hint)


def _plainly_has_commas(table: Table, column: str) -> bool:
    """A short cut for the usual case, which spares looking at each cell in Python."""
    no_thousands = r"^ *[-+]?(0,[0-9]+|[0-9]+,([0-9]{1,2}|[0-9]{4,})) *$"
    return table.has_cell(column, no_thousands) and not table.has_cell(column, r"\.")


def _decimal_mark(table: Table, column: str, odd: list[str]) -> str:
    """The one mark that fits the cells. Both fit 1,234; between semicolons it is the comma."""
    with_comma = [cell for cell in odd if "," in cell]
    if not with_comma:
        return "point"
    cells = [cell for cell in table.cells(column)[0] if "," in cell or "." in cell]
    point, comma = (all(number(c, mark) is not None for c in cells) for mark in ("point", "comma"))
    if point and not comma:
        return "point"
    # Beside 0,5, a cell 1.234 is as likely to be a slip as a thousand.
    if comma and (not point or table.delimiter == ";") and len(cells) == len(with_comma):
        return "comma"
    raise _unclear_mark(table, column, with_comma)


def _unclear_mark(table: Table, column: str, doubtful: list[str]) -> InputError:
    row, cell = table.first_of(column, doubtful)
    cause = (
        f"column {quoted(column)} holds {quoted(cell)}, "
        "and it is not clear whether its decimal mark is the comma or the point"
    )
    return table.error_at(row, cause, "give --decimal comma or --decimal point")
