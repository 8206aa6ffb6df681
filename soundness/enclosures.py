"""Values that are no fractions, as mpmath's intervals. It shares no code with the package."""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from mpmath.ctx_iv import MPIntervalContext

_iv = MPIntervalContext()
_iv.prec = 256
_LARGEST_EXPONENT = 5_000


class Beyond(Exception):
    """Neither fractions nor intervals give this value."""


def _interval(x: Any) -> Any:
    return x.interval if isinstance(x, Enclosed) else _iv.mpf(x.numerator) / x.denominator


def _arithmetic(function: Callable[[Any, Any], Any], *, swaps: bool = False) -> Any:
    def method(x: Any, y: Any) -> Enclosed:
        return Enclosed(function(*map(_interval, (y, x) if swaps else (x, y))))

    return method


def _comparison(function: Callable[[int, int], bool]) -> Any:
    def method(x: Any, y: Any) -> bool:
        gap = _interval(x) - _interval(y)
        if not (x is y or gap.a > 0 or gap.b < 0 or gap.a == gap.b):
            raise Beyond
        return function(0 if x is y else bool(gap.a > 0) - bool(gap.b < 0), 0)

    return method


class Enclosed:
    """It mixes with fractions. A comparison that its interval leaves open raises `Beyond`."""

    def __init__(self, interval: Any) -> None:
        self.interval = interval

    __add__ = __radd__ = _arithmetic(operator.add)
    __mul__ = __rmul__ = _arithmetic(operator.mul)
    __sub__, __rsub__ = _arithmetic(operator.sub), _arithmetic(operator.sub, swaps=True)
    __truediv__ = _arithmetic(operator.truediv)
    __rtruediv__ = _arithmetic(operator.truediv, swaps=True)
    __lt__, __le__, __eq__ = map(_comparison, (operator.lt, operator.le, operator.eq))
    __gt__, __ge__, __ne__ = map(_comparison, (operator.gt, operator.ge, operator.ne))

    def __neg__(self) -> Enclosed:
        return Enclosed(-self.interval)

    def __abs__(self) -> Enclosed:
        return Enclosed(abs(self.interval))

    def __hash__(self) -> int:
        raise Beyond

    def __str__(self) -> str:
        return _iv.nstr(self.interval, 20)


def log(x: Any) -> Any:
    return Fraction(0) if isinstance(x, Fraction) and x == 1 else Enclosed(_iv.log(_interval(x)))


def exp(x: Any) -> Any:
    if abs(x) > _LARGEST_EXPONENT:
        raise Beyond
    return Fraction(1) if isinstance(x, Fraction) and not x else Enclosed(_iv.exp(_interval(x)))


def power(x: Any, t: Any) -> Any:
    return Fraction(0) if x == 0 else exp(t * log(x))


def meets(x: Any, low: Fraction, high: Fraction) -> bool:
    """Whether it may lie between the two."""
    own = _interval(x)
    return bool(own.a <= _interval(high).b and _interval(low).a <= own.b)
