"""The rows of a table as people with names, and the distances that a user gives between them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from bl_verify.base.errors import InputError
from bl_verify.fairness.attributes.cells import Floats, Ints, Mask
from bl_verify.fairness.individual.pairs import ROUNDING
from bl_verify.fairness.tables.categories import respelled
from bl_verify.fairness.tables.names import quoted
from bl_verify.fairness.tables.reading import ReadingOptions
from bl_verify.fairness.tables.rows import Categories, Rows, read_rows
from bl_verify.fairness.tables.table import Table, open_table

_PAIR_COLUMNS = ("first", "second", "distance")


class GivenPairs(NamedTuple):
    """An excess up to `rounding` may come from the precision that the distances had."""

    first: Ints
    second: Ints
    distances: Floats
    rounding: float


def from_matrix(given: Any, kept: Mask) -> GivenPairs:
    """A symmetric matrix, with a row and a column for each row of the table."""
    try:
        matrix = np.ma.filled(np.ma.asarray(given, dtype=np.float64), np.nan)
    except (TypeError, ValueError):
        raise InputError("the matrix of distances must hold numbers") from None
    if matrix.shape != (len(kept), len(kept)):
        size = f"{len(kept)} × {len(kept)}"
        raise InputError(f"the matrix of distances has the shape {matrix.shape}, not {size}")
    rounding = _rounding(np.asarray(given).dtype)
    if not (matrix >= 0).all() or not np.allclose(
        matrix, matrix.T, rtol=max(1e-9, rounding), atol=rounding
    ):
        raise InputError("the matrix of distances must be symmetric, with no entry below 0 or NaN")
    matrix = np.minimum(matrix, matrix.T)[np.ix_(kept, kept)]
    first, second = np.triu_indices(len(matrix), 1)
    return GivenPairs(first, second, matrix[first, second], rounding)


def _rounding(dtype: Any) -> float:
    return max(ROUNDING, float(np.finfo(dtype).eps) if np.dtype(dtype).kind == "f" else 0)


def from_table(
    source: object, ids: Categories, reading: ReadingOptions, notes: list[str]
) -> GivenPairs:
    """A table of `first`, `second` and `distance`. A pair given twice keeps its least distance."""
    row_of = dict(zip(ids.names, np.argsort(ids.codes).tolist(), strict=True))
    with open_table(source, _PAIR_COLUMNS, reading) as table:
        first, second, distance = map(table.column, _PAIR_COLUMNS)
        rows = read_rows(table, categorical=[first, second], numeric=[distance])
        notes += [f"in the distances, {note}" for note in table.notes]
        ends = np.sort([_rows_of(table, rows.categorical[c], row_of) for c in (first, second)], 0)
        distances, bits = rows.numeric[distance], table.declared(distance).bits
        if (distances < 0).any():
            row = int((distances < 0).argmax())
            raise table.error_at(row, f"the distance {distances[row]:g} is below 0")
    order = np.argsort(distances, kind="stable")
    order = order[ends[0, order] != ends[1, order]]
    if not len(order):
        raise InputError("the table of distances has no pair of two different people")
    kept = order[np.unique(ends[0, order] * len(row_of) + ends[1, order], return_index=True)[1]]
    return GivenPairs(ends[0, kept], ends[1, kept], distances[kept], _rounding(f"float{bits}"))


def _rows_of(table: Table, named: Categories, row_of: dict[str, int]) -> Ints:
    names = respelled(named.names, row_of)
    rows: Ints = np.array([row_of.get(name, -1) for name in names])[named.codes]
    if (rows < 0).any():
        row = int((rows < 0).argmax())
        cause = f"no row that is checked has the id {quoted(named.names[named.codes[row]])}"
        raise table.error_at(row, cause, "name people as the column of --id does")
    return rows


def names_of(table: Table, rows: Rows, id_column: str | None) -> Sequence[str | int]:
    """Each row's id; without ids, its line in the file or its number."""
    if id_column is None:
        lines: list[int] = np.array(table.lines())[rows.kept].tolist()
        return lines
    codes, names = rows.categorical[id_column]
    return [names[code] for code in codes.tolist()]
