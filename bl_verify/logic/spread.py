"""Points of [0,1], spread over other ranges: for a search that tries values."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction

from bl_verify.logic.variables import UNIT_INTERVAL, VariableRange

_FAR = 100


def spread(share: Fraction, range: VariableRange) -> Fraction:
    """A value in the range that rises with the share. Simple shares give simple values.

    For the positive reals, 0, 1/4, 1/2, 3/4 and 1 give 1/100, 1/3, 1, 3 and 100.
    """
    if range is UNIT_INTERVAL:
        return share
    low, high = range.low, range.high
    if low and high:
        value = low.number + share * (high.number - low.number)
        inward = (high.number - low.number) / _FAR * (1 if share == 0 else -1)
    elif end := low or high:
        inward = Fraction(1 if low else -1, _FAR)
        value = end.number + _odds(share) if low else end.number - _odds(1 - share)
    else:
        return _odds(2 * share - 1)
    return value if value in range else value + inward


def _odds(x: Fraction) -> Fraction:
    return x * _FAR if abs(x) == 1 else x / (1 - abs(x))


def spread_point(
    shares: Mapping[str, Fraction], ranges: Mapping[str, VariableRange]
) -> dict[str, Fraction]:
    return {name: spread(share, ranges[name]) for name, share in shares.items()}
