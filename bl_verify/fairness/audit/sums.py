"""Each group's counts from arrays of rows, exactly, so that 0.1 + 0.2 is 0.3 in any order."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bl_verify.fairness.audit.rates import Counts, Sums

_DIGITS, _HALF = 15, 2.0**25
# Rows are added up so many at a time, so that no step copies a whole column.
_BATCH = 1 << 16


class Measured(NamedTuple):
    """For each row. Without a label, every row is negative.

    `chance` is that of a positive prediction, and `excess` is the score minus the label.
    """

    label: NDArray[np.bool_]
    chance: NDArray[np.float64] | NDArray[np.bool_]
    value: NDArray[np.float64] | None
    excess: NDArray[np.float64] | None
    weight: NDArray[np.float64] | None


# What each of some rows counts for, in its cell's unit, from those rows and their cells.
_Amounts = Callable[[Measured, NDArray[Any]], Any]


def counts_by_group(group: NDArray[Any], groups: int, rows: Measured) -> list[Counts]:
    """A group has four cells, by label and prediction. Each reads weights to 15 digits of its
    largest, so no rate loses precision to the weights of other rows."""
    sizes, largest = np.zeros(4 * groups, int), np.full(4 * groups, 1e-290)
    for batch, cell in _batches(group, rows):
        sizes += np.bincount(cell, minlength=len(sizes))
        if batch.weight is not None:
            np.maximum.at(largest, cell, batch.weight)
    if rows.weight is None:
        units = [Fraction(1, 10**_DIGITS)] * len(sizes)
        weights = squares = _sums(group, rows, lambda *_: 10.0**_DIGITS, units, sizes.tolist())
    else:
        shifts = _DIGITS - np.ceil(np.log10(largest)).astype(int)
        units, scales = [Fraction(10) ** -shift for shift in shifts.tolist()], 10.0**shifts

        def amounts(batch: Measured, cell: NDArray[Any]) -> Any:
            return batch.weight * scales[cell]

        weights = _sums(group, rows, amounts, units)
        units = [unit**2 * 10**_DIGITS for unit in units]
        squares = _sums(group, rows, lambda *of: amounts(*of) ** 2 / 10.0**_DIGITS, units)
    return list(map(Counts, sizes.reshape(groups, 4).sum(1).tolist(), weights, squares))


def _batches(group: NDArray[Any], rows: Measured) -> Iterator[tuple[Measured, NDArray[Any]]]:
    for start in range(0, len(group), _BATCH):
        some = slice(start, start + _BATCH)
        batch = Measured._make(None if column is None else column[some] for column in rows)
        yield batch, 4 * group[some] + (2 * batch.label.view(np.uint8) + (batch.chance > 0))


def _sums(
    group: NDArray[Any],
    rows: Measured,
    amounts: _Amounts,
    units: list[Fraction],
    known: list[Any] | None = None,
) -> list[Sums]:
    """`known` has each cell's total amount, if that is at hand."""

    def by_cell(column: str | None = None, power: int = 1) -> list[Fraction]:
        # Split in two, every partial sum is a whole number that a float holds exactly.
        highs, lows = np.zeros((2, len(units)))
        for batch, cell in _batches(group, rows):
            factor = 1 if column is None else getattr(batch, column) ** power
            whole = np.rint(amounts(batch, cell) * factor)
            high = np.floor(whole / _HALF)
            highs += np.bincount(cell, high, len(units))
            lows += np.bincount(cell, whole - high * _HALF, len(units))
        each = zip(highs.tolist(), lows.tolist(), units, strict=True)
        return [(int(h) * int(_HALF) + int(low)) * unit for h, low, unit in each]

    totals = known or by_cell()
    is_decided = rows.chance.dtype == bool or not ((rows.chance > 0) & (rows.chance < 1)).any()
    chosen = totals if is_decided else by_cell("chance")
    moments = [
        [] if getattr(rows, column) is None else by_cell(column, power)
        for column in ("value", "excess")
        for power in (1, 2)
    ]
    return [
        Sums(
            sum(totals[at : at + 4]),
            chosen[at + 1] + chosen[at + 3],
            totals[at + 2] + totals[at + 3],
            chosen[at + 3],
            *(sum(moment[at : at + 4]) for moment in moments),
        )
        for at in range(0, len(units), 4)
    ]
