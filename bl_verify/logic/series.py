"""Rational bounds on a logarithm or an exponential, from a series and its remainder.

Each sum is taken twice in whole numbers: once rounded down, and once rounded up. Saved certificates
rest on these bounds, so a released one must go on coming out the same.
"""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache

from bl_verify.base import limits
from bl_verify.base.errors import TooLarge

_SPARE_BITS = 16


def log_between(x: Fraction, bits: int) -> tuple[Fraction, Fraction]:
    """For x > 0. They are multiples of 2^-bits, a few of those apart; at 1 both are 0."""
    top, bottom = x.as_integer_ratio()
    if top < bottom:
        below, above = log_between(1 / x, bits)
        return -above, -below
    doublings = (top // bottom).bit_length() - 1
    spare, bottom = _SPARE_BITS + doublings.bit_length(), bottom << doublings
    of_rest = _atanh(top - bottom, top + bottom, bits + spare)
    of_two = _atanh(1, 3, bits + spare)
    low, high = (2 * (rest + doublings * two) for rest, two in zip(of_rest, of_two, strict=True))
    return Fraction(low >> spare, 1 << bits), Fraction(_up(high, 1 << spare), 1 << bits)


@lru_cache(maxsize=256)
def _atanh(top: int, bottom: int, bits: int) -> tuple[int, int]:
    """z + z^3/3 + z^5/5 + …, times 2^bits, for z = top / bottom in [0, 1/3].

    That is half the logarithm of (1 + z) / (1 - z). The rest is under twice its first power.
    """
    least, most = (top << bits) // bottom, _up(top << bits, bottom)
    low_square, high_square = least * least, most * most
    low, high, odd = 0, 0, 1
    while most > 1:
        low, high, odd = low + least // odd, high + _up(most, odd), odd + 2
        least, most = least * low_square >> 2 * bits, -(-most * high_square >> 2 * bits)
    return low, high + 2 * most


def exp_between(x: Fraction, bits: int) -> tuple[Fraction, Fraction]:
    """They are above 0, and agree to about so many significant bits; at 0 both are 1."""
    require_moderate(x)
    if x < 0:
        below, above = exp_between(-x, bits)
        return 1 / above, 1 / below
    top, bottom = x.as_integer_ratio()
    halvings = (2 * top // bottom).bit_length()
    bits += halvings + _SPARE_BITS
    low_x, high_x = (top << bits - halvings) // bottom, _up(top << bits - halvings, bottom)
    # Now x is at most 1/2, so what is left out of 1 + x + x^2/2 + … is under twice its first term.
    low, high, least, most, count = 0, 0, 1 << bits, 1 << bits, 0
    while most > 1:
        low, high, count = low + least, high + most, count + 1
        least, most = least * low_x // (count << bits), _up(most * high_x, count << bits)
    high += 2 * most
    for _ in range(halvings):
        low, high = low * low >> bits, -(-high * high >> bits)
    return Fraction(low, 1 << bits), Fraction(high, 1 << bits)


def require_moderate(exponent: Fraction) -> None:
    if abs(exponent) > limits.EXPONENT:
        cause = f"a value would be beyond the limit of exp({limits.EXPONENT:,}), or its reciprocal"
        raise TooLarge(cause, hint="use smaller exponents, or compare their logarithms")


def _up(top: int, bottom: int) -> int:
    return -(-top // bottom)
