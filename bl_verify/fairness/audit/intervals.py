"""Score intervals, which stay inside a rate's range and do not shrink to a point at its ends."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from math import sqrt
from statistics import NormalDist

from bl_verify.fairness.audit.rates import RATES, Counts, Rate

Interval = tuple[float, float]


def interval_of(
    measure: str, value: Fraction, counts: Counts, confidence: float, *, corrected: bool = False
) -> Interval:
    """`corrected` is for comparing groups. It widens the interval by half a row, which a small
    group needs far out in the tails, and allows for weights that go with the outcome."""
    if measure == "auc":
        classes = (max(1, RATES[name].size(counts)) for name in ("tpr", "fpr"))
        return auc_interval(float(value), next(classes), next(classes), confidence)
    rate = RATES[measure]
    rows, width = rate.size(counts), 1 - rate.least
    share = (float(value) - rate.least) / width
    if rate.squared:
        rows /= _dispersion(rate, value, counts, rows, confidence)
    if corrected and rows:
        rows = _at_most_by_variance(rows, rate, value, counts)
        below, above = max(0.0, share - 0.5 / rows), min(1.0, share + 0.5 / rows)
        low, high = wilson(below, rows, confidence)[0], wilson(above, rows, confidence)[1]
    else:
        low, high = wilson(share, rows, confidence)
    return rate.least + width * low, rate.least + width * high


def _at_most_by_variance(rows: float, rate: Rate, value: Fraction, counts: Counts) -> float:
    """No more rows than would give unweighted 0s and 1s the variance Σw²(y - value)² / (Σw)².

    That is Korn and Graubard's effective size. It is below Kish's if the heavy rows are far from
    the value, as when the rarer outcome was sampled less often.
    """
    if counts.squares == counts.weights:
        return rows
    first, squares = rate.terms(counts.squares)
    second = rate.squared(counts.squares) if rate.squared else first
    scatter = second - 2 * value * first + value**2 * squares
    most = (value - rate.least) * (1 - value) * rate.terms(counts.weights)[1] ** 2
    return float(most / scatter) if 0 < most < scatter * Fraction(rows) else rows


def _dispersion(
    rate: Rate, mean: Fraction, counts: Counts, rows: float, confidence: float
) -> float:
    """The values' variance, as a share of the most that their range allows with this mean.

    As in Wilson's interval, z² more rows are imagined. They have that most, since a sample of equal
    values does not show that there are no others. Values at the two ends alone give 1.
    """
    most = (mean - rate.least) * (1 - mean)
    if most <= 0 or rate.squared is None:
        return 1
    second = Fraction(rate.squared(counts.weights), rate.terms(counts.weights)[1])
    z2 = _z(confidence) ** 2
    return (rows * float(max(Fraction(0), second - mean**2) / most) + z2) / (rows + z2)


@lru_cache(maxsize=64)
def _z(confidence: float) -> float:
    return max(1e-9, -NormalDist().inv_cdf(max(1e-17, (1 - confidence) / 2)))


def wilson(rate: float, rows: float, confidence: float) -> Interval:
    """Wilson's interval for a proportion."""
    z2 = _z(confidence) ** 2
    centre = (rows * rate + z2 / 2) / (rows + z2)
    half = sqrt(z2 * (rows * rate * (1 - rate) + z2 / 4)) / (rows + z2)
    return 0.0 if rate == 0 else centre - half, 1.0 if rate == 1 else centre + half


def auc_interval(auc: float, positives: float, negatives: float, confidence: float) -> Interval:
    """The areas within z standard errors of `auc`, each judged by its own variance.

    The variance is Hanley and McNeil's, made symmetric in the two classes: method 5 of Newcombe,
    "Confidence intervals for an effect size measure based on the Mann-Whitney statistic. Part 2".
    """
    z2, others = _z(confidence) ** 2, (positives + negatives) / 2 - 1

    def end(outside: float) -> float:
        inside = auc
        for _ in range(50):
            area = (inside + outside) / 2
            spread = 1 + others * ((1 - area) / (2 - area) + area / (1 + area))
            variance = area * (1 - area) * spread / (positives * negatives)
            inside, outside = (
                (area, outside) if (area - auc) ** 2 <= z2 * variance else (inside, area)
            )
        return inside

    return end(0.0), end(1.0)
