"""A row of totals, as a spreadsheet has under a table. It must not be counted as a person."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import islice, product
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
# Each name that is tried costs a pass over the rows.
_MOST_TRIED = 20


def refuse_named_total(table: Table, column: str, sizes: Mapping[str, int]) -> None:
    """The first or last row, if it alone has a name such as `Total`."""
    lone = {name for name, size in sizes.items() if size == 1 and _TOTAL.fullmatch(loose(name))}
    if lone:
        _refuse_at_an_end(table, column, lone, "")


def may_have_totals(sizes: Mapping[str, int]) -> bool:
    """Whether a column's numbers could show one of these groups to be a total."""
    return any(size == 1 or _TOTAL.fullmatch(loose(name)) for name, size in sizes.items())


def refuse_totals(
    table: Table,
    column: str,
    codes: NDArray[Any],
    names: Sequence[str],
    numbers: Mapping[str, NDArray[Any]],
    predictions: Sequence[str],
) -> None:
    """Also rows that the `numbers` show to be totals. A code of -1 is no category."""
    import numpy as np

    sizes = np.bincount(codes + 1, minlength=len(names) + 1)[1:].tolist()
    refuse_named_total(table, column, dict(zip(names, sizes, strict=True)))
    named = (
        at
        for at, name in enumerate(map(loose, names))
        if _TOTAL.fullmatch(name) or (sizes[at] == 1 and _SUMMARY.fullmatch(name))
    )
    for at, (measured, values) in product(islice(named, _MOST_TRIED), numbers.items()):
        known = ~np.isnan(values)
        own, others = values[known & (codes == at)], values[known & (codes != at)]
        if not 0 < 2 * len(own) <= len(others):
            continue
        if _is_about(own.sum(), others.sum()) and own.max() > others.max():
            evidence = f"its {quoted(measured)} is the sum of the rest"
            raise _error(table, column, names[at], evidence)
        if len(own) == 1 and len(others) >= _FEWEST_ADDED and _is_about(own[0], others.mean()):
            evidence = f"its {quoted(measured)} is the mean of the rest"
            _refuse_at_an_end(table, column, [names[at]], evidence)
    for prediction in filter(numbers.__contains__, predictions):
        scores = np.nan_to_num(numbers[prediction])
        top = int(scores.argmax())
        is_alone = codes[top] >= 0 and sizes[codes[top]] == 1
        is_sum = is_alone and _is_about(scores[top], scores.sum() - scores[top])
        if is_sum and np.count_nonzero(scores > 0) > _FEWEST_ADDED and scores.min() >= 0:
            evidence = f"its {quoted(prediction)} is the sum of the rest"
            _refuse_at_an_end(table, column, [names[codes[top]]], evidence)


def _is_about(value: float, other: float) -> bool:
    return value != 0 and isclose(value, other, rel_tol=_ROUNDING)


def _refuse_at_an_end(table: Table, column: str, names: Collection[str], evidence: str) -> None:
    cells, codes = _cells(table, column)
    for row in (0, -1) if len(codes) > 2 else ():
        if (name := cells[codes[row]]) is not None and name in names:
            raise _error(table, column, name, evidence)


def _cells(table: Table, column: str) -> tuple[list[str | None], NDArray[Any]]:
    """The category of each distinct cell, and each row's cell, in the table's own order."""
    table.keep_loaded(column)
    cells, codes = table.cells(column)
    return list(map(read_categories(table, cells).get, cells)), codes


def _error(table: Table, column: str, name: str, evidence: str) -> InputError:
    cause = f"this looks like a row of totals: column {quoted(column)} holds {quoted(name)}"
    hint = "remove the row; if it is a real one, rename its group or move it among the others"
    cells, codes = _cells(table, column)
    row = next(row for row, code in enumerate(codes.tolist()) if cells[code] == name)
    return table.error_at(row, f"{cause}, and {evidence}" if evidence else cause, hint)
