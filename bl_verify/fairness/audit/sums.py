"""Each group's counts from arrays of rows, exactly, so that 0.1 + 0.2 is 0.3 in any order."""

from __future__ import annotations

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bl_verify.fairness.audit.rates import Counts, Sums

_DIGITS, _HALF = 15, 2.0**25


class Measured(NamedTuple):
    """For each row. Without a label, every row is negative.

    `chance` is that of a positive prediction, and `excess` is the score minus the label.
    """

    label: NDArray[np.bool_]
    chance: NDArray[np.float64] | NDArray[np.bool_]
    value: NDArray[np.float64] | None
    excess: NDArray[np.float64] | None
    weight: NDArray[np.float64] | None


def counts_by_group(group: NDArray[Any], groups: int, rows: Measured) -> list[Counts]:
    """A group has four cells, by label and prediction. Each reads weights to 15 digits of its
    largest, so no rate loses precision to the weights of other rows."""
    cell = 4 * group
    cell += 2 * rows.label.view(np.uint8) + (rows.chance > 0)
    sizes = np.bincount(cell, minlength=4 * groups).tolist()
    if rows.weight is None:
        units = [Fraction(1, 10**_DIGITS)] * len(sizes)
        weights = squares = _sums(cell, 10.0**_DIGITS, units, rows, sizes)
    else:
        largest = np.full(len(sizes), 1e-290)
        np.maximum.at(largest, cell, rows.weight)
        shifts = _DIGITS - np.ceil(np.log10(largest)).astype(int)
        units = [Fraction(10) ** -shift for shift in shifts.tolist()]
        amounts = rows.weight * (10.0**shifts)[cell]
        weights = _sums(cell, amounts, units, rows)
        units = [unit**2 * 10**_DIGITS for unit in units]
        squares = _sums(cell, amounts**2 / 10.0**_DIGITS, units, rows)
    return [Counts(sum(sizes[4 * g : 4 * g + 4]), weights[g], squares[g]) for g in range(groups)]


def _sums(
    cell: NDArray[Any],
    amounts: NDArray[np.float64] | float,
    units: list[Fraction],
    rows: Measured,
    known: list[Any] | None = None,
) -> list[Sums]:
    """Each row counts for `amounts` of its cell's unit. `known` has their totals, if at hand."""

    def by_cell(parts: Any) -> list[Fraction]:
        # Split in two, every partial sum is a whole number that a float holds exactly.
        whole = np.rint(parts)
        high = np.floor(whole / _HALF)
        highs, lows = (np.bincount(cell, x, len(units)) for x in (high, whole - high * _HALF))
        each = zip(highs.tolist(), lows.tolist(), units, strict=True)
        return [(int(h) * int(_HALF) + int(low)) * unit for h, low, unit in each]

    totals = known or by_cell(amounts)
    is_decided = rows.chance.dtype == bool or not ((rows.chance > 0) & (rows.chance < 1)).any()
    chosen = totals if is_decided else by_cell(amounts * rows.chance)
    moments = [
        [] if numbers is None else by_cell(amounts * numbers**power)
        for numbers in (rows.value, rows.excess)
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
