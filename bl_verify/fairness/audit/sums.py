"""Each group's counts from arrays of rows, exactly, so that 0.1 + 0.2 is 0.3 in any order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bl_verify.fairness.audit.counts import (
    LABEL,
    PREDICTION,
    ROLES,
    SCORE,
    Amount,
    Counts,
    Statistic,
    Sums,
)
from bl_verify.fairness.audit.metrics import Metrics
from bl_verify.fairness.summands import settled
from bl_verify.logic.terms import ONE, ZERO, Op, Term, apply, subterms, var
from bl_verify.logic.variables import RANDOM
from bl_verify.numeric.exact import DIGITS, CellTotals, ExactRows, Fractions

# Rows are added up so many at a time, so that no step copies a whole column.
_BATCH = 1 << 16
_CHANCE = var("chance", RANDOM)
_WEIGHT, _CHOSEN = Statistic(ONE), Statistic(_CHANCE)


class Measured(NamedTuple):
    """For each row. Without a label, every row is negative.

    `chance` is that of a positive prediction.
    """

    label: NDArray[np.bool_]
    chance: NDArray[np.float64] | NDArray[np.bool_]
    score: NDArray[np.float64] | None
    value: NDArray[np.float64] | None
    weight: NDArray[np.float64] | None


def counts_by_group(
    group: NDArray[Any], groups: int, rows: Measured, statistics: Sequence[Statistic]
) -> list[Counts]:
    """A group has four cells, by label and prediction. Each reads weights to 15 digits of its
    largest, so no rate loses precision to the weights of other rows.

    What only an interval needs is rounded in each row.
    """
    sizes, largest = np.zeros(4 * groups, int), np.full(4 * groups, 1e-290)
    for batch, cell in _batches(group, rows):
        sizes += np.bincount(cell, minlength=len(sizes))
        if batch.weight is not None:
            np.maximum.at(largest, cell, batch.weight)
    shifts = DIGITS - np.ceil(np.log10(largest)).astype(int)
    is_decided = rows.chance.dtype == bool or not ((rows.chance > 0) & (rows.chance < 1)).any()
    wanted = [*[_WEIGHT] * (rows.weight is not None), *[_CHOSEN] * (not is_decided), *statistics]
    by_weight, by_square = (
        defaultdict[Statistic, CellTotals](partial(CellTotals, len(sizes))) for _ in range(2)
    )
    scales = 10.0**shifts
    for batch, cell in _batches(group, rows) if wanted else ():
        values = _RowValues(batch, is_decided)
        amounts = None if batch.weight is None else batch.weight * scales[cell]
        whole = None if amounts is None else Fractions.whole(np.rint(amounts), 10**DIGITS)
        share = 1 if amounts is None else amounts / 10.0**DIGITS
        for each in wanted:
            floats: Any = 0 if whole is None and each.power == 1 else values.floats(each)
            if each.power == 1:
                by_weight[each].add(cell, values.exact(each.formula), whole)
            else:
                by_weight[each].add(cell, Fractions.rounded(share * floats))
            if whole is not None:
                by_square[each].add(cell, Fractions.rounded(share * share * floats))
    if rows.weight is None:
        weights = squares = _sums(by_weight, [1] * len(sizes), sizes.tolist())
    else:
        tens = {shift: Fraction(10) ** (DIGITS - shift) for shift in set(shifts.tolist())}
        units = [tens[shift] for shift in shifts.tolist()]
        weights, squares = _sums(by_weight, units), _sums(by_square, [x * x for x in units])
    return list(map(Counts, sizes.reshape(groups, 4).sum(1).tolist(), weights, squares))


def _batches(group: NDArray[Any], rows: Measured) -> Iterator[tuple[Measured, NDArray[Any]]]:
    for start in range(0, len(group), _BATCH):
        some = slice(start, start + _BATCH)
        batch = Measured._make(None if column is None else column[some] for column in rows)
        yield batch, 4 * group[some] + (2 * batch.label.view(np.uint8) + (batch.chance > 0))


def _column(rows: Measured, read: Callable[[Any], Fractions], name: Term) -> Fractions:
    if name is _CHANCE:
        return Fractions.rounded(rows.chance.astype(np.float64))
    if name is LABEL or name is PREDICTION:
        return Fractions.whole(rows.label if name is LABEL else rows.chance)
    return read(rows.score if name is SCORE else rows.value)


class _RowValues:
    """Each row's value of a formula. Unless the predictions are decided, it is the expected one.

    The built-in rates read numbers to 15 decimals, so that 0.1 + 0.2 counts as 0.3. A user's own
    may compare them or take their logarithms, and so reads them in full.
    """

    def __init__(self, rows: Measured, is_decided: bool) -> None:
        self._is_decided, self._built_in = is_decided, Metrics().statistics(ROLES.values())
        self._rounded, self._printed = (
            ExactRows(len(rows.label), partial(_column, rows, read))
            for read in (Fractions.rounded, Fractions.printed)
        )

    def _outcomes(self, formula: Term) -> list[tuple[Term, Term]]:
        """Each with its chance."""
        if self._is_decided or PREDICTION not in subterms(formula):
            return [(ONE, formula)]
        chances = (_CHANCE, ONE), (apply(Op.SUB, ONE, _CHANCE), ZERO)
        return [(chance, settled(formula, {PREDICTION: c})) for chance, c in chances]

    def _number(self, formula: Term) -> Fractions:
        is_built_in = Statistic(formula) in self._built_in
        return (self._rounded if is_built_in else self._printed).number(formula)

    def exact(self, formula: Term) -> Fractions:
        if len(outcomes := self._outcomes(formula)) > 1:
            formula = apply(Op.ADD, *(apply(Op.MUL, *each) for each in outcomes))
        return self._number(formula)

    def floats(self, statistic: Statistic) -> Any:
        return sum(
            self._number(chance).floats * self._number(formula).floats ** statistic.power
            for chance, formula in self._outcomes(statistic.formula)
        )


def _sums(
    found: Mapping[Statistic, CellTotals], units: Sequence[Amount], known: Sequence[Amount] = ()
) -> list[Sums]:
    """`known` has each cell's total weight, if that is at hand."""
    by_cell: dict[Statistic, Sequence[Amount]] = {}
    for statistic, each in found.items():
        tops, bottom = each.totals()
        pairs = zip(tops, units, strict=True)
        by_cell[statistic] = [top and Fraction(top, bottom) * unit for top, unit in pairs]
    totals = by_cell.pop(_WEIGHT, known)
    chosen = by_cell.pop(_CHOSEN, totals)
    return [
        Sums(
            sum(totals[at : at + 4]),
            chosen[at + 1] + chosen[at + 3],
            totals[at + 2] + totals[at + 3],
            chosen[at + 3],
            {statistic: sum(of[at : at + 4]) for statistic, of in by_cell.items()},
        )
        for at in range(0, len(units), 4)
    ]
