"""A row of totals, as a spreadsheet has under a table. It must not be counted as a person."""

from __future__ import annotations

import re
import sys
from collections.abc import Mapping, Sequence
from math import isclose
from typing import TYPE_CHECKING, Any

from bl_verify.base.errors import InputError
from bl_verify.fairness.tables.categories import read_categories
from bl_verify.fairness.tables.names import loose, quoted
from bl_verify.fairness.tables.table import Table

if TYPE_CHECKING:
    from numpy.typing import NDArray

_TOTAL = re.compile(
    r"((.* )?(sub-?)?totals?|total[et]|totaal|sum(a|me)?|(ins)?gesamt"
    r"|итого|всего|[合总總][计計]|합계)"
    r" ?(\(.*\)|:)?"
)
# These are also ordinary names of groups.
_SUMMARY = re.compile(r"(all( groups)?|overall|average|avg|mean):?")
# Fewer scores than this may add up to another by chance.
_FEWEST_ADDED = 4
_ROUNDING = 5e-3


def refuse_named_total(table: Table, column: str, sizes: Mapping[str, int]) -> None:
    """The first or last row, if it alone has a name such as `Total`."""
    for name, size in sizes.items():
        if size == 1 and _TOTAL.fullmatch(loose(name)):
            _refuse_at_an_end(table, column, name, "")


def refuse_totals(
    table: Table,
    column: str,
    codes: NDArray[Any],
    names: Sequence[str],
    numbers: Mapping[str, NDArray[Any]],
    prediction: str | None,
) -> None:
    """Also rows that the `numbers` show to be totals. A code of -1 is no category."""
    import numpy as np

    sizes = np.bincount(codes + 1, minlength=len(names) + 1)[1:].tolist()
    for at, name in enumerate(names):
        spelled = loose(name)
        is_named = _TOTAL.fullmatch(spelled) or (sizes[at] == 1 and _SUMMARY.fullmatch(spelled))
        if not is_named or 3 * sizes[at] > len(codes):
            continue
        for measured, values in numbers.items():
            known = ~np.isnan(values)
            own, others = values[known & (codes == at)], values[known & (codes != at)]
            if _is_about(own.sum(), others.sum()) and own.max() > others.max():
                raise _error(table, column, name, f"its {quoted(measured)} is the sum of the rest")
            if len(own) == 1 and len(others) >= _FEWEST_ADDED and _is_about(own[0], others.mean()):
                _refuse_at_an_end(table, column, name, f"its {quoted(measured)} is the rest's mean")
    refuse_named_total(table, column, dict(zip(names, sizes, strict=True)))
    if prediction is not None and prediction in numbers:
        scores = np.nan_to_num(numbers[prediction])
        top = int(scores.argmax())
        is_alone = codes[top] >= 0 and sizes[codes[top]] == 1
        is_sum = is_alone and _is_about(scores[top], scores.sum() - scores[top])
        if is_sum and np.count_nonzero(scores > 0) > _FEWEST_ADDED and scores.min() >= 0:
            evidence = f"its {quoted(prediction)} is the sum of the rest"
            _refuse_at_an_end(table, column, names[codes[top]], evidence)


def _is_about(value: float, other: float) -> bool:
    return value != 0 and isclose(value, other, rel_tol=_ROUNDING)


def _refuse_at_an_end(table: Table, column: str, name: str, evidence: str) -> None:
    row, rows = _first_row(table, column, name)
    if rows > 2 and row in (0, rows - 1):
        raise _error(table, column, name, evidence)


def _first_row(table: Table, column: str, name: str) -> tuple[int, int]:
    """The first row of a category, and the number of all rows."""
    sizes = dict(table.count_cells([column], sys.maxsize - 1) or ())
    cells = [cell for cell, of in read_categories(table, sizes).items() if of == name]
    return table.first_of(column, cells)[0], sum(sizes.values())


def _error(table: Table, column: str, name: str, evidence: str) -> InputError:
    cause = f"this looks like a row of totals: column {quoted(column)} holds {quoted(name)}"
    hint = "remove the row; if it is a real one, rename its group or move it among the others"
    row, _ = _first_row(table, column, name)
    return table.error_at(row, f"{cause}, and {evidence}" if evidence else cause, hint)
