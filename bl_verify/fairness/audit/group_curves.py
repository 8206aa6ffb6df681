"""The curves of groups' scores: ROC curves, beside their comparisons', and reliability curves."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bl_verify.base.errors import InputError
from bl_verify.fairness.audit.averages import NO_NEGATIVES, NO_POSITIVES, NO_ROWS
from bl_verify.fairness.audit.cells import Key, Scored
from bl_verify.fairness.audit.metrics import built_in_rate
from bl_verify.fairness.audit.roc import Curve, Integers, areas_between, curve_of
from bl_verify.fairness.audit.sums import Measured, counts_by_group
from bl_verify.fairness.audit.values import Value

MOST_CURVE_POINTS = 2 * 10**9
_RELIABILITY_BINS = 10


class CurvePair(NamedTuple):
    """`areas` are ABROCA and RBROCA. Without both curves there are none, and nothing to draw."""

    other_auc: Value
    areas: tuple[float, float] | None
    drawn: tuple[Curve, Curve] | None


class Reliability(NamedTuple):
    """The rows of a group whose scores lie in one bin: their mean score, and their base rate."""

    score: float
    base_rate: float
    n: int


def curves_of_parts(
    scored: Scored, keys: list[Key], parts: list[list[list[Key]]]
) -> list[GroupCurves]:
    """From the rows' indexes among the `keys`, and the cells of each group of each part."""
    places = {
        key: (part, group)
        for part, groups in enumerate(parts)
        for group, cells in enumerate(groups)
        for key in cells
    }
    part, group = np.array([places.get(key, (len(parts), 0)) for key in keys]).T
    grouped = scored._replace(group=group[scored.group])
    if not part.any():
        return [GroupCurves(grouped, len(parts[0]))]
    of_row = part.astype(np.min_scalar_type(len(parts)))[scored.group]
    ends = np.cumsum(np.bincount(of_row, minlength=len(parts)))[: len(parts)]
    rows = np.split(np.argsort(of_row, kind="stable"), ends)[:-1]
    return [GroupCurves(grouped.only(at), len(of)) for at, of in zip(rows, parts, strict=True)]


class GroupCurves:
    """From one sort of the scores. They serve every alternative, so each is worked out once."""

    def __init__(self, scored: Scored, groups: int) -> None:
        self.reliability = _reliability(scored, groups)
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
        self._pairs: dict[tuple[int, str, int | None, frozenset[int]], CurvePair] = {}
        self._pools: dict[frozenset[int], tuple[list[Integers], tuple[Curve | None, Value]]] = {}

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

    def _without(self, whole: Iterable[Integers], groups: Iterable[int]) -> list[Integers]:
        rest = [counts.copy() for counts in whole]
        for group in groups:
            ranks, *own = self._own[group]
            for counts, part in zip(rest, own, strict=True):
                counts[ranks] -= part
        return rest

    def _others(self, group: int, kind: str, aside: frozenset[int]) -> tuple[Curve | None, Value]:
        if aside not in self._pools:
            pool = self._without(self._all, aside) if aside else list(self._all)
            self._pools[aside] = pool, _curve(*pool)
        pool, curve = self._pools[aside]
        return curve if kind == "all" or group in aside else _curve(*self._without(pool, [group]))

    def areas(self) -> list[Value]:
        return [auc for _, auc in self._curves]

    def compare(
        self, group: int, kind: str, partner: int | None, aside: frozenset[int]
    ) -> CurvePair:
        """With the `rest` or with `all`, but for the groups set `aside`; or else the partner."""
        if (asked := (group, kind, partner, aside)) not in self._pairs:
            self._pairs[asked] = self._pair(*asked)
        return self._pairs[asked]

    def _pair(self, group: int, kind: str, partner: int | None, aside: frozenset[int]) -> CurvePair:
        if kind in ("rest", "all"):
            other, auc = self._others(group, kind, aside)
        else:
            other, auc = (None, NO_ROWS) if partner is None else self._curves[partner]
        own, _ = self._curves[group]
        if own is None or other is None:
            return CurvePair(auc, None, None)
        return CurvePair(auc, areas_between(own, other), (own.thinned(), other.thinned()))


def _reliability(scored: Scored, groups: int) -> list[list[Reliability]]:
    """For scores in [0,1], in bins of equal width. An edge belongs to the bin below it."""
    curves: list[list[Reliability]] = [[] for _ in range(groups)]
    if not scored.are_chances or not len(scored.score):
        return curves
    edges = np.linspace(0, 1, _RELIABILITY_BINS + 1)[1:-1]
    place = scored.group * _RELIABILITY_BINS + np.searchsorted(edges, scored.score)
    occurs = np.bincount(place) > 0
    rows = Measured(scored.label, np.zeros(len(place), bool), None, scored.score, scored.weight)
    mean, share = built_in_rate("mean"), built_in_rate("base_rate")
    statistics = [each for each in mean.statistics if each.power == 1]
    counts = counts_by_group((np.cumsum(occurs) - 1)[place], int(occurs.sum()), rows, statistics)
    for at, of in zip(np.flatnonzero(occurs).tolist(), counts, strict=True):
        score, base_rate = mean.of(of), share.of(of)
        if isinstance(score, Fraction) and isinstance(base_rate, Fraction):
            point = Reliability(float(score), float(base_rate), of.rows)
            curves[at // _RELIABILITY_BINS].append(point)
    return curves


def _whole(weights: NDArray[Any] | None) -> NDArray[Any] | None:
    """Whole numbers in the same proportions, whose sums and differences a float holds exactly."""
    if weights is None or not weights.any():
        return weights
    scaled = np.ldexp(weights, -np.frexp(weights.max())[1])
    whole: NDArray[Any] = np.ceil(np.ldexp(scaled, 52 - np.frexp(scaled.sum())[1]))
    return whole


def _curve(positives: Integers, negatives: Integers) -> tuple[Curve | None, Value]:
    if not positives.any():
        return None, NO_POSITIVES
    if not negatives.any():
        return None, NO_NEGATIVES
    return curve_of(positives, negatives)
