"""Interval arithmetic: from bounds on an operation's operands to bounds on its value."""

from __future__ import annotations

from fractions import Fraction
from math import floor, isqrt

# A least and a greatest value.
Span = tuple[Fraction, Fraction]
# None if nothing is known.
Interval = Span | None
UNIT = (Fraction(0), Fraction(1))
_GRID = 1_024
_BITS, _LARGEST_EXPONENT = 10, 40


def is_within_unit(span: Interval) -> bool:
    return span is UNIT or (span is not None and span[0] >= 0 and span[1] <= 1)


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the least denominator strictly between the two."""
    if low < 0 < high:
        return Fraction(0)
    if high <= 0:
        return -simplest_between(-high, -low)
    wholes = []
    while (whole := floor(low)) + 1 >= high and low != whole:
        wholes.append(whole)
        low, high = 1 / (high - whole), 1 / (low - whole)
    found = whole + Fraction(1, 1 if whole + 1 < high else floor(1 / (high - whole)) + 1)
    for whole in reversed(wholes):
        found = whole + 1 / found
    return found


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


def logarithm(x: Span) -> Interval:
    from bl_verify.logic.series import log_between

    return None if x[0] <= 0 else (log_between(x[0], _BITS)[0], log_between(x[1], _BITS)[1])


def exponential(x: Span) -> Interval:
    from bl_verify.logic.series import exp_between

    if x[1] > _LARGEST_EXPONENT:
        return None
    low = UNIT[0] if x[0] < -_LARGEST_EXPONENT else exp_between(x[0], _BITS)[0]
    return low, exp_between(max(x[1], Fraction(-_LARGEST_EXPONENT)), _BITS)[1]


def real_power(x: Span, t: Span) -> Interval:
    """Where the base is not above 0, it counts as 0."""
    if logarithms := logarithm(x):
        return exponential(product(logarithms, t))
    highest = real_power((UNIT[1], max(x[1], UNIT[1])), t) if t[0] >= 0 else None
    return highest and (UNIT[0], highest[1])


def least(*spans: Span) -> Span:
    lows, highs = zip(*spans, strict=True)
    return min(lows), min(highs)


def greatest(*spans: Span) -> Span:
    lows, highs = zip(*spans, strict=True)
    return max(lows), max(highs)


def hull(x: Span, y: Span) -> Span:
    return min(x[0], y[0]), max(x[1], y[1])
