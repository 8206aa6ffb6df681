"""Every population of a few people, tried on floats. What passes is only a candidate."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from bl_verify.base import budget
from bl_verify.kernel.laws.averages import Unlinked
from bl_verify.kernel.laws.settling import indicator
from bl_verify.logic.logics import OneTNorm
from bl_verify.logic.terms import (
    ALWAYS,
    COMPARISONS,
    ONE,
    Op,
    Term,
    all_of,
    bottom_up,
    const,
    substitute,
    var,
)
from bl_verify.numeric.inputs import Array
from bl_verify.numeric.vectorised import Vectorised
from bl_verify.prover.populations.tables import Kind

_TOLERANCE = const(Fraction(1, 10**11))
_MOST_CANDIDATES, _FLOATS_A_STEP = 6, 100


class Census:
    """For a condition with no quantifier or function."""

    def __init__(self, condition: Term, attributes: Sequence[Term], tnorm: OneTNorm) -> None:
        named = Unlinked(condition)
        self._columns = [f"#column{at}" for at in range(len(attributes))]
        new = named.names | dict(zip(attributes, map(var, self._columns), strict=True))

        # By kinds and values: each function that no average enters, and so no count.
        self._fixed: dict[object, dict[Vectorised, Array]] = {}

        @cache
        def function(root: Term) -> Vectorised:
            return Vectorised(bottom_up(substitute(root, new), _tolerant), tnorm)

        self._averages = [
            (
                name.value.name,
                function(indicator(x.args[0]) if x.op is Op.PROBABILITY else x.args[0]),
                function(all_of(x.args[1:])),
            )
            for x, name in named.names.items()
        ]
        self._whole = function(condition)

    def candidates(
        self, counts: Array, kinds: Sequence[Kind], values: Mapping[str, Any]
    ) -> Iterator[list[int]]:
        """Of these rows of counts, a few at which it seems to hold: those with the fewest kinds."""
        budget.check(
            counts.size * len(self._averages) / _FLOATS_A_STEP + 2_000 * len(self._averages)
        )
        fixed = self._fixed.setdefault((tuple(kinds), *map(float, values.values())), {})
        table = np.array(kinds, dtype=float).reshape(len(kinds), -1)
        arrays: dict[str, Any] = {name: float(x) for name, x in values.items()}
        arrays |= {name: table[:, at] for at, name in enumerate(self._columns)}

        def at(function: Vectorised) -> Array:
            if function in fixed:
                return fixed[function]
            given = {name: arrays[name] for name in function.variables}
            found = np.nan_to_num(function.on(given, blank_undefined=True), posinf=0, neginf=0)
            if np.ndim(found) < 2:
                fixed[function] = found
            return np.asarray(found)

        def total(each: Array) -> Array:
            if np.ndim(each) == 1:
                return np.asarray(counts @ each)
            return np.asarray((counts * each).sum(axis=1))

        for name, subject, given in self._averages:
            top, bottom = total(at(subject) * (meets := at(given))), total(meets)
            mean = np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 0)
            arrays[name] = np.where(np.isfinite(mean), mean, 0)[:, None]
        passing = counts[np.broadcast_to(at(self._whole), (len(counts), 1))[:, 0] == 1]
        order = np.argsort((passing > 0).sum(axis=1), kind="stable")
        return ([*map(int, row)] for row in passing[order[:_MOST_CANDIDATES]])


def _tolerant(term: Term, args: list[Term]) -> Term:
    """Two sides that differ only by rounding count as equal."""
    if term is ALWAYS or not (term.op in COMPARISONS or term.op is Op.HOLDS):
        return Term(term.op, tuple(args), term.value)
    gap = Term(Op.SUB, (args[0], (*args, ONE)[1]))
    if term.op in (Op.LE, Op.GT):
        return Term(term.op, (gap, _TOLERANCE))
    if term.op in (Op.GE, Op.LT):
        return Term(term.op, (gap, const(-_TOLERANCE.value)))
    return Term(Op.GT if term.op is Op.NE else Op.LE, (Term(Op.ABS, (gap,)), _TOLERANCE))


def every_count(kinds: int, most_floats: int) -> Iterator[Array]:
    """For 1 person, for 2, and so on: each way to share them among the kinds, as a row."""
    counts, last = np.zeros((1, kinds)), np.zeros(1, dtype=int)
    while (most_floats := most_floats - kinds * (200 + int((kinds - last).sum()))) >= 0:
        rows, last = np.nonzero(last[:, None] <= np.arange(kinds))
        counts = counts[rows]
        counts[np.arange(len(rows)), last] += 1
        yield counts


def roundings(shares: Sequence[Any], totals: range) -> Array:
    """For each total, the nearest counts; and those with nobody lost."""
    exact = np.array(totals, dtype=float)[:, None] * np.array([*map(float, shares)])
    return np.concatenate([np.round(exact), np.maximum(np.round(exact), 1)])
