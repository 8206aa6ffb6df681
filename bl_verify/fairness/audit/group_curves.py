"""The ROC curves of groups and of what they are compared with, from one sort of the scores."""

from __future__ import annotations

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bl_verify.base.errors import InputError
from bl_verify.fairness.audit.cells import Scored
from bl_verify.fairness.audit.rates import RATES, NoValue, Value
from bl_verify.fairness.audit.roc import Curve, Integers, areas_between, curve_of

MOST_CURVE_POINTS = 2 * 10**9
_NO_ROWS = NoValue(RATES["positive_rate"].empty)


class CurvePair(NamedTuple):
    """`areas` are ABROCA and RBROCA. Without both curves there are none, and nothing to draw."""

    other_auc: Value
    areas: tuple[float, float] | None
    drawn: tuple[Curve, Curve] | None


class GroupCurves:
    def __init__(self, scored: Scored, groups: int) -> None:
        sizes = np.bincount(scored.group, minlength=groups)
        scores, self._rank = np.unique(-scored.score, return_inverse=True)
        if len(sizes) * len(scores) > MOST_CURVE_POINTS:
            raise InputError(
                f"{len(sizes):,} groups times {len(scores):,} distinct scores is over the limit "
                f"of {MOST_CURVE_POINTS:,} for ROC curves",
                hint="round the scores, use fewer groups, or leave out --score",
            )
        self._label, self._weight = scored.label, _whole(scored.weight)
        order = np.argsort(scored.group.astype(np.min_scalar_type(len(sizes))), kind="stable")
        self._rows = np.split(order, np.cumsum(sizes)[:-1])
        self._all = self._by_class(self._rank, len(scores), slice(None))
        self._own = [self._counts(group) for group in range(groups)]
        self._curves = [_curve(*counts[1:]) for counts in self._own]

    @cached_property
    def _overall(self) -> tuple[Curve | None, Value]:
        return _curve(*self._all)

    def _by_class(
        self, at: Integers, size: int, rows: Integers | slice
    ) -> tuple[Integers, Integers]:
        """The positive and the negative rows at each place, where `at` has each row's place."""
        weights = None if self._weight is None else self._weight[rows]
        both = np.bincount(2 * at + self._label[rows], weights, 2 * size)
        return both[1::2], both[::2]

    def _counts(self, group: int) -> tuple[Integers, Integers, Integers]:
        """The ranks of a group's scores, and its positive and negative rows at each."""
        rows = self._rows[group]
        ranks, at = np.unique(self._rank[rows], return_inverse=True)
        return ranks, *self._by_class(at, len(ranks), rows)

    def _rest(self, ranks: Integers, *own: Integers) -> tuple[Curve | None, Value]:
        rest = [counts.copy() for counts in self._all]
        for counts, part in zip(rest, own, strict=True):
            counts[ranks] -= part
        return _curve(*rest)

    def areas(self) -> list[Value]:
        return [auc for _, auc in self._curves]

    def compare(self, group: int, kind: str, partner: int | None) -> CurvePair:
        """With the `rest`, with `all`, or else with the partner."""
        if kind in ("rest", "all"):
            other, auc = self._rest(*self._own[group]) if kind == "rest" else self._overall
        else:
            other, auc = (None, _NO_ROWS) if partner is None else self._curves[partner]
        own, _ = self._curves[group]
        if own is None or other is None:
            return CurvePair(auc, None, None)
        return CurvePair(auc, areas_between(own, other), (own.thinned(), other.thinned()))


def _whole(weights: NDArray[Any] | None) -> NDArray[Any] | None:
    """Whole numbers in the same proportions, whose sums and differences a float holds exactly."""
    if weights is None or not weights.any():
        return weights
    scaled = np.ldexp(weights, -np.frexp(weights.max())[1])
    whole: NDArray[Any] = np.ceil(np.ldexp(scaled, 52 - np.frexp(scaled.sum())[1]))
    return whole


def _curve(positives: Integers, negatives: Integers) -> tuple[Curve | None, Value]:
    if not positives.any():
        return None, NoValue(RATES["tpr"].empty)
    if not negatives.any():
        return None, NoValue(RATES["fpr"].empty)
    return curve_of(positives, negatives)
