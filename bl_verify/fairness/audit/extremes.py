"""The groups with the lowest and highest value of a measure, and how far apart they truly are.

The extreme groups are chosen from the data, so that pair's own interval would see gaps in noise.
Instead every pair gets an interval, recovered from its two groups' intervals (MOVER). The true gap
is at least every pair's, so its lower end is the largest lower end, with the risk shared among all
pairs (Bonferroni). It is also one fixed pair's, so its upper end is the largest upper end, with no
sharing. Ratios are alike.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from math import comb, hypot, inf, sqrt
from typing import NamedTuple

from bl_verify.fairness.audit.counts import Counts
from bl_verify.fairness.audit.intervals import Interval, interval_of
from bl_verify.fairness.audit.metrics import Metric, built_in
from bl_verify.fairness.audit.values import NoValue, Value
from bl_verify.fairness.parity import prule
from bl_verify.fairness.tables.names import listed

ONE_GROUP = NoValue("there is only one group")
FEW_LEFT = NoValue("fewer than two groups reach the least share (the option `min_share`)")


class Spread(NamedTuple):
    """`lowest` and `highest` name two groups, whose values are `low` and `high`.

    `surely_apart` is a lower and a higher group that the sample tells apart: these, if it can.
    Values that have a sign have no ratio. Not every rate of a user's own has intervals.
    """

    lowest: str
    highest: str
    low: Fraction
    high: Fraction
    ratio: Fraction | None
    ratio_interval: Interval | None = None
    gap_interval: Interval | None = None
    surely_apart: tuple[str, str] | None = None

    @property
    def gap(self) -> Fraction:
        return self.high - self.low


class Extremes(NamedTuple):
    """A group with no value could be an extreme; `among_defined` is the spread of the others."""

    spread: Spread | NoValue
    among_defined: Spread | None


class Estimate(NamedTuple):
    value: Fraction
    interval: Interval | None


class _Reach(NamedTuple):
    """A group's value, and one end of its interval."""

    value: float
    end: float
    group: int


def extremes_of(
    metric: Metric, groups: Mapping[str, tuple[Value, Counts]], confidence: float
) -> Extremes:
    known = _known(groups)
    spread = _spread(metric, known, confidence) if len(known) > 1 else None
    if lacking := {name: v for name, (v, _) in groups.items() if isinstance(v, NoValue)}:
        reason = next(iter(lacking.values())).reason
        return Extremes(NoValue(f"in {listed(list(lacking), 5)}, {reason}"), spread)
    return Extremes(spread or ONE_GROUP, spread)


def equalized_odds(
    rates: Mapping[str, Mapping[str, tuple[Value, Counts]]], confidence: float
) -> tuple[Estimate, Estimate] | tuple[NoValue, NoValue]:
    """The larger of the gaps in FPR and TPR, and the lesser of their ratios.

    The two rates share the risk of an interval that shows too great a difference.
    """
    gaps, ratios = [], []
    for name in ("fpr", "tpr"):
        spread = extremes_of(built_in()[name], rates[name], confidence).spread
        if isinstance(spread, NoValue):
            return spread, spread
        shared = _spread(built_in()[name], _known(rates[name]), (1 + confidence) / 2)
        assert spread.ratio is not None and spread.ratio_interval and shared.ratio_interval
        assert spread.gap_interval and shared.gap_interval
        gaps.append((spread.gap, shared.gap_interval[0], spread.gap_interval[1]))
        ratios.append((spread.ratio, spread.ratio_interval[0], shared.ratio_interval[1]))
    (gap, low, high), (ratio, least, most) = (
        [pick(pair) for pair in zip(*of, strict=True)] for pick, of in ((max, gaps), (min, ratios))
    )
    return Estimate(gap, (low, high)), Estimate(ratio, (least, most))


def _known(groups: Mapping[str, tuple[Value, Counts]]) -> dict[str, tuple[Fraction, Counts]]:
    return {name: (v, counts) for name, (v, counts) in groups.items() if isinstance(v, Fraction)}


def _spread(
    metric: Metric, groups: Mapping[str, tuple[Fraction, Counts]], confidence: float
) -> Spread:
    names, values = list(groups), [value for value, _ in groups.values()]

    least, floats = min(values), [*map(float, values)]
    is_signed = metric.is_signed or least < 0
    ratio = None if is_signed else prule(least, max(values))

    def ends(level: float) -> tuple[list[_Reach], list[_Reach]]:
        found = (interval_of(metric, *group, level, corrected=True) for group in groups.values())
        each = [(at, floats[at], of) for at, of in enumerate(found) if of]
        lower = [_Reach(v, low if is_signed else max(0.0, low), at) for at, v, (low, _) in each]
        return lower, [_Reach(v, high, at) for at, v, (_, high) in each]

    lower, upper = ends(confidence)
    # Rates that share rows are not independent, as the intervals of pairs take them to be.
    if len(lower) < len(groups) or (metric.rate and metric.rate.reads_outside):
        first, *_, last = sorted(range(len(values)), key=values.__getitem__)
        return Spread(names[first], names[last], values[first], values[last], ratio)
    possibly = list(_pairs(upper, lower))
    lower, upper = ends(1 - (1 - confidence) / comb(len(groups), 2))
    surely = list(_pairs(lower, upper))
    # Of groups with the same value, the surest stands for them.
    low = min(upper, key=lambda reach: (values[reach.group], reach.end))
    others = (reach for reach in lower if reach.group != low.group)
    high = max(others, key=lambda reach: (values[reach.group], reach.end))
    surest = max(surely, key=_least_gap)
    apart = next((pair for pair in ((high, low), surest) if _least_gap(pair) > 0), None)
    most_gap = max(a.value - b.value + _error(a, b) for a, b in possibly)
    ratios = None
    if not is_signed:
        least_ratio = min(_least_ratio(b, a) for a, b in possibly)
        ratios = least_ratio, 1 / max(1.0, *(_least_ratio(a, b) for a, b in surely))
    return Spread(
        names[low.group],
        names[high.group],
        values[low.group],
        values[high.group],
        ratio,
        ratios,
        (max(0.0, _least_gap(surest)), min(float(metric.reach[1] - metric.reach[0]), most_gap)),
        apart and (names[apart[1].group], names[apart[0].group]),
    )


def _pairs(high: Sequence[_Reach], low: Sequence[_Reach]) -> Iterator[tuple[_Reach, _Reach]]:
    """The pairs of two groups in which the first could be furthest above the second."""
    below = _frontier(low, -1)
    return ((a, b) for a in _frontier(high, 1) for b in below if a.group != b.group)


def _frontier(reaches: Iterable[_Reach], sign: int) -> list[_Reach]:
    """Those that no two others pass in both value and end; one of two may be the pair's other."""
    kept: list[_Reach] = []
    furthest = [-inf, -inf]
    for reach in sorted(reaches, reverse=sign > 0):
        if sign * reach.end > furthest[0]:
            kept.append(reach)
            furthest = sorted([furthest[1], sign * reach.end])
    return kept


def _error(a: _Reach, b: _Reach) -> float:
    return hypot(a.value - a.end, b.value - b.end)


def _least_gap(pair: tuple[_Reach, _Reach]) -> float:
    return pair[0].value - pair[1].value - _error(*pair)


def _least_ratio(a: _Reach, b: _Reach) -> float:
    """The least r at which a - r b is no more than its error, from a's lower and b's upper end."""
    above, below = a.end * (2 * a.value - a.end), b.end * (2 * b.value - b.end)
    cross = a.value * b.value
    whole = cross + sqrt(max(0.0, cross**2 - above * below))
    return above / whole if whole > 0 else 0.0
