"""The worst-treated subgroup of some rows, by one rate.

A rate counts some of the rows: those with label 0 for the false positive rate, those with label 1
for the false negative rate, and all for the positive rate. A subgroup's violation is

    (its counted rows / all rows) × |its rate − the overall rate|.

A row counts as much as its `mass`, which is its sample weight: "weight" is what a search maximises.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np

from bl_verify.fairness.attributes.cells import Attribute, Floats, Mask, is_whole
from bl_verify.fairness.search.conjunctions import Conjunctions
from bl_verify.fairness.search.family import Budget, Candidate, SubgroupFamily, SubgroupRule
from bl_verify.fairness.search.linear import LinearThresholds
from bl_verify.fairness.search.settings import Criterion

# Sums of probabilities or masses are rounded. Those of 0s and 1s are not, and get no allowance.
ROUNDING = 1e-12


@dataclass(frozen=True)
class Subgroup:
    """A subgroup, measured from the rows that its rule selects. No other exceeds `upper_bound`.

    `share` and `counted_share` are the mass of its rows and of its counted rows, over that of all.
    """

    metric: str
    rule: SubgroupRule
    members: Mask = field(repr=False, compare=False)
    counted: int
    share: Fraction
    counted_share: Fraction
    rate: Fraction
    base_rate: Fraction
    others_rate: Fraction
    violation: Fraction
    upper_bound: Fraction
    timed_out: bool = False

    @property
    def optimal(self) -> bool:
        return self.violation >= self.upper_bound


class RateAuditor:
    """Audits any predictions for these rows, of which the rate must count at least one.

    `mass` is None where the rows count alike. A row of no mass is not counted.
    """

    def __init__(
        self,
        metric: str,
        protected: Sequence[Attribute],
        labels: Mask,
        criterion: Criterion,
        mass: Floats | None,
    ) -> None:
        self.metric, self.protected, self._mass = metric, protected, mass
        self.counted: Mask = {"fpr": ~labels, "fnr": labels}.get(metric, labels | ~labels)
        self._present = protected
        if mass is not None and not mass.all():
            self.counted = self.counted & (mass > 0)
            self._present = [attribute.take(mass > 0) for attribute in protected]
        self.counted_mass = None if mass is None else mass[self.counted]
        rows = [attribute.take(self.counted) for attribute in protected]
        self.family: SubgroupFamily
        if criterion.family == "linear":
            self.family = LinearThresholds(rows)
        else:
            depth, thresholds = criterion.depth, criterion.thresholds
            self.family = Conjunctions(rows, depth, thresholds, self.counted_mass)
        self._total = self._mass_of(labels | ~labels)
        # A weight of this much is a violation of 1.
        self.unit = float(self._mass_of(self.counted) * self._total)

    def most_possible(self) -> float:
        """No predictions give more: a subgroup with the share q of the counted rows has a
        violation of at most q(1 - q) times their share of all rows. No subgroup splits a cell."""
        sizes = np.bincount(self.family.cells.of_row, self.counted_mass)
        q = max(0.5, float(sizes.max() / sizes.sum()))
        return q * (1 - q) * float(self._mass_of(self.counted) / self._total)

    def outcomes(self, predictions: Floats) -> Floats:
        """What each counted row adds to the rate."""
        counted = predictions[self.counted]
        return 1 - counted if self.metric == "fnr" else counted

    def weights(self, predictions: Floats) -> Floats:
        return self.family.cells.excess(self.outcomes(predictions), self.counted_mass)

    def slopes(self, inside: Floats | Mask) -> Floats:
        """How the weight of these cells grows with each row's prediction, as a violation."""
        of_row = inside[self.family.cells.of_row].astype(np.float64)
        mass = 1.0 if self.counted_mass is None else self.counted_mass
        slopes = np.zeros(len(self.counted))
        slopes[self.counted] = mass * (of_row - np.average(of_row, weights=self.counted_mass))
        return slopes / float(-self._total if self.metric == "fnr" else self._total)

    def signs(self, direction: str = "both") -> tuple[int, ...]:
        """A tie goes to the first: the subgroup with more errors, or with fewer positives."""
        both = (-1, 1) if self.metric == "positive_rate" else (1, -1)
        return {"higher": (1,), "lower": (-1,), "both": both}[direction]

    def worst(
        self, predictions: Floats, budget: Budget, seed: int, direction: str = "both"
    ) -> Subgroup:
        weights, random = self.weights(predictions), np.random.default_rng(seed)
        found = self.family.search(weights, self.signs(direction), budget, random)
        worst = self.measure(self.rule(found.candidates[0], weights), predictions, found.bound)
        return replace(worst, timed_out=budget.late and not worst.optimal)

    def rule(self, candidate: Candidate, weights: Floats) -> SubgroupRule:
        return self.family.rule(candidate, weights, self._present)

    def measure(self, rule: SubgroupRule, predictions: Floats, bound: float = 0) -> Subgroup:
        members = rule.members({attribute.name: attribute for attribute in self.protected})
        inside, others = self.counted & members, self.counted & ~members
        outcomes = 1 - predictions if self.metric == "fnr" else predictions
        base_rate = self._mean(outcomes, self.counted)
        rate = self._mean(outcomes, inside) if inside.any() else base_rate
        others_rate = self._mean(outcomes, others) if others.any() else base_rate
        share, counted_share = (self._mass_of(rows) / self._total for rows in (members, inside))
        violation = counted_share * abs(rate - base_rate)
        upper_bound = Fraction(bound) / Fraction(self.unit)
        exact = self._mass is None and is_whole(outcomes[self.counted])
        if upper_bound <= violation + Fraction(0 if exact else ROUNDING):
            upper_bound = violation
        sizes, rates = (int(inside.sum()), share, counted_share), (rate, base_rate, others_rate)
        return Subgroup(self.metric, rule, members, *sizes, *rates, violation, upper_bound)

    def _mass_of(self, rows: Mask) -> Fraction:
        return Fraction(int(rows.sum())) if self._mass is None else _sum(self._mass[rows])

    def _mean(self, values: Floats, rows: Mask) -> Fraction:
        weighed = values if self._mass is None else values * self._mass
        return _sum(weighed[rows]) / self._mass_of(rows)


def _sum(values: Floats) -> Fraction:
    return Fraction(math.fsum(values.tolist()))
