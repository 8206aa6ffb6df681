"""Score intervals, which stay inside a rate's range and do not shrink to a point at its ends."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from math import inf, sqrt
from statistics import NormalDist

from bl_verify.fairness.audit.averages import PowerSums
from bl_verify.fairness.audit.counts import Counts, effective_size
from bl_verify.fairness.audit.metrics import Metric, class_sizes

Interval = tuple[float, float]


def interval_of(
    metric: Metric, value: Fraction, counts: Counts, confidence: float, *, corrected: bool = False
) -> Interval | None:
    """None for a rate that is no share or mean.

    `corrected` is for comparing groups. It widens the interval by half a row, which a small
    group needs far out in the tails, and allows for weights that go with the outcome.
    """
    if metric.rate is None:
        classes = (max(1, size) for size in class_sizes(counts))
        return auc_interval(float(value), next(classes), next(classes), confidence)
    if (mean := metric.rate.mean) is None:
        return None
    weights, squares = mean.moments(counts)
    rows, seen = effective_size(weights.whole, squares.whole), float(value)
    least, most = (0.0, 1.0) if mean.is_share else map(float, metric.reach)
    if least == -inf or most == inf:
        ends = _students(value, weights, squares, rows, confidence)
        return ends and (max(least, ends[0]), min(most, ends[1]))
    width, is_uneven = (most - least) or 1, corrected and squares != weights
    share = min(1.0, max(0.0, (seen - least) / width))
    if is_uneven or not mean.is_share:
        widest = (value - metric.reach[0]) * (metric.reach[1] - value)
        rows /= 1 if mean.is_share else _dispersion(value, widest, weights, rows, confidence)
        rows = _at_most_by_variance(rows, value, widest, weights, squares) if is_uneven else rows
    if corrected and rows:
        below, above = max(0.0, share - 0.5 / rows), min(1.0, share + 0.5 / rows)
        low, high = wilson(below, rows, confidence)[0], wilson(above, rows, confidence)[1]
    else:
        low, high = wilson(share, rows, confidence)
    return least + width * low, least + width * high


def _scatter(value: Fraction, moments: PowerSums) -> Fraction:
    """The sum of the squared distances from the value."""
    return moments.second - 2 * value * moments.first + value**2 * moments.whole


def _at_most_by_variance(
    rows: float, value: Fraction, widest: Fraction, weights: PowerSums, squares: PowerSums
) -> float:
    """No more rows than would give unweighted 0s and 1s the variance Σw²(y - value)² / (Σw)².

    That is Korn and Graubard's effective size. It is below Kish's if the heavy rows are far from
    the value, as when the rarer outcome was sampled less often.
    """
    scatter, most = _scatter(value, squares), widest * weights.whole**2
    return float(most / scatter) if 0 < most < scatter * Fraction(rows) else rows


def _dispersion(
    mean: Fraction, widest: Fraction, weights: PowerSums, rows: float, confidence: float
) -> float:
    """The values' variance, as a share of the `widest` that their range allows with this mean.

    As in Wilson's interval, z² more rows are imagined. They have that most, since a sample of equal
    values does not show that there are no others. Values at the two ends alone give 1.
    """
    if widest <= 0:
        return 1
    variance, z2 = max(Fraction(0), _scatter(mean, weights) / weights.whole), _z(confidence) ** 2
    return (rows * float(variance / widest) + z2) / (rows + z2)


def _students(
    mean: Fraction, weights: PowerSums, squares: PowerSums, rows: float, confidence: float
) -> Interval | None:
    """For values with no bound. Those that are all equal say nothing of their spread."""
    from scipy.special import stdtrit

    variance = float(_scatter(mean, squares) / weights.whole**2)
    if rows < 2 or variance * rows < 1e-13 * max(1, float(mean) ** 2):
        return None
    t = -float(stdtrit(rows - 1, max(1e-17, (1 - confidence) / 2)))
    half = t * sqrt(variance * rows / (rows - 1))
    return float(mean) - half, float(mean) + half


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
