"""The arrays of `read_rows` in one pass over the table, for a job that needs no order of rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from bl_verify.fairness.tables.categories import in_order, too_many_groups
from bl_verify.fairness.tables.rows import Categories, Rows, binned, occurring
from bl_verify.fairness.tables.table import Table
from bl_verify.fairness.tables.tally import MOST_COMBINATIONS, tally_of
from bl_verify.fairness.tables.totals import refuse_totals


def gather_rows(
    table: Table,
    *,
    categorical: Sequence[str],
    binary: Sequence[str],
    numeric: Sequence[str],
    predicted: Sequence[str],
    weight: str | None,
    bins: Mapping[str, Sequence[float]],
    most_categories: int,
) -> Rows | None:
    """None if a value is missing, or a number is out of range or not plainly written: `read_rows`
    takes those."""
    if table.delimiter == ";" or table.reading.decimal == "comma":
        return None
    wanted = [column for column in dict.fromkeys([*numeric, *bins, weight]) if column is not None]
    found = table.gather([*categorical, *binary], wanted, MOST_COMBINATIONS) if wanted else None
    if not found or not all(np.isfinite(part).all() for _, _, of in found for part in of):
        return None
    counted = tally_of(table, [(*row, n) for row, n, _ in found], categorical, binary, predicted)
    if counted.partial:
        return None
    keys, (_, sizes, parts) = counted.keys, zip(*found, strict=True)
    numbers = dict(zip(wanted, map(np.concatenate, zip(*parts, strict=True)), strict=True))
    rows = Rows(np.ones(sum(sizes), bool), notes=counted.notes)
    for at, column in enumerate(categorical):
        names = in_order(table, column, {key[at] for key in keys})
        if len(names) > most_categories:
            raise too_many_groups(table, [column], len(names), most_categories)
        rank = {name: index for index, name in enumerate(names)}
        codes = np.array([rank[key[at]] for key in keys], np.int32)
        rows.categorical[column] = Categories(np.repeat(codes, sizes), names)
        refuse_totals(table, column, *rows.categorical[column], numbers, predicted)
    for column, cuts in bins.items():
        every_bin, rows.ranges[column] = binned(numbers[column], cuts)
        rows.categorical[column] = occurring(*every_bin)
    rows.binary = {
        column: np.repeat([key[at] for key in keys], sizes)
        for at, column in enumerate(binary, len(categorical))
    }
    rows.numeric = {column: numbers[column] for column in numeric}
    if weight is not None:
        rows.weights = numbers[weight]
        if rows.weights.min() < 0 or not rows.weights.any():
            return None
    return rows


def in_unit_interval(values: NDArray[np.float64]) -> bool:
    """Missing values do not count."""
    return bool(not ((values < 0) | (values > 1)).any())
