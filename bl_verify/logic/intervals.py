"""Interval arithmetic: from bounds on an operation's operands to bounds on its value."""

from __future__ import annotations

from fractions import Fraction
from math import isqrt

# A least and a greatest value.
Span = tuple[Fraction, Fraction]
# None if nothing is known.
Interval = Span | None
UNIT = (Fraction(0), Fraction(1))
_GRID = 1_024


def is_within_unit(span: Interval) -> bool:
    return span is UNIT or (span is not None and span[0] >= 0 and span[1] <= 1)


def total(x: Span, y: Span) -> Span:
    return x[0] + y[0], x[1] + y[1]


def difference(x: Span, y: Span) -> Span:
    return x[0] - y[1], x[1] - y[0]


def product(x: Span, y: Span) -> Span:
    corners = [a * b for a in x for b in y]
    return min(corners), max(corners)


def quotient(x: Span, y: Span) -> Interval:
    return None if y[0] <= 0 <= y[1] else product(x, (1 / y[1], 1 / y[0]))


def power(x: Span) -> Interval:
    return UNIT if is_within_unit(x) else None


def negation(x: Span) -> Span:
    return -x[1], -x[0]


def magnitude(x: Span) -> Span:
    return UNIT[0], max(-x[0], x[1])


def root(x: Span) -> Span:
    low, high = (Fraction(isqrt(max(int(end * _GRID**2), 0)), _GRID) for end in x)
    return low, high if high**2 >= x[1] else high + Fraction(1, _GRID)


def least(*spans: Span) -> Span:
    lows, highs = zip(*spans, strict=True)
    return min(lows), min(highs)


def greatest(*spans: Span) -> Span:
    lows, highs = zip(*spans, strict=True)
    return max(lows), max(highs)


def hull(x: Span, y: Span) -> Span:
    return min(x[0], y[0]), max(x[1], y[1])
