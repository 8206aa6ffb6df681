"""Roots of polynomials, for counterexamples such as X = sqrt(1/2), on sympy's polynomials.

A root is an irreducible polynomial and an interval that holds exactly one of its roots. Arithmetic
gives a root again while the degree stays low. Past that, factoring can take any time at all, and
`irrationals` takes over.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from math import ceil, floor, prod
from typing import Any

import mpmath
import sympy

from bl_verify.base import limits
from bl_verify.base.errors import TooLarge
from bl_verify.logic.irrationals import Ends, Irrational

_X, _Y = sympy.symbols("x y")
_Interval = tuple[Fraction, Fraction]
_LOW_DEGREE = 16


def real_root(coefficients: Sequence[Fraction], rank: int) -> Fraction | Algebraic | None:
    """The polynomial's `rank`-th distinct real root, from the lowest as 1, if it has so many.

    The coefficients start with the highest power's.
    """
    roots = _real_roots(sympy.Poly([sympy.Rational(c) for c in coefficients], _X))
    return sorted(roots)[rank - 1] if 1 <= rank <= len(roots) else None


def square_root(number: Fraction | Irrational) -> Any:
    """Of a number that is at least 0."""
    if isinstance(number, Irrational) and not _is_low(number, 2):
        return number.square_root()
    roots = _real_roots(sympy.Poly(_polynomial(number, _X**2), _X))
    return next(root for root in roots if root >= 0 and root**2 == number)


def recognised(low: Fraction, high: Fraction) -> Algebraic | None:
    """An irrational number between the two whose polynomial is too short to be there by chance."""
    width = high - low
    digits = len(str(width.denominator)) - len(str(width.numerator))
    if abs(low) < 1000 * width:
        return None
    with mpmath.workdps(7 * digits):
        x, tolerance = (mpmath.mpf(q.numerator) / q.denominator for q in (low, 100 * width))
        for degree in range(2, 7):
            largest = int(10 ** ((digits - 2) / (degree + 1)))
            found = mpmath.findpoly(x, degree, maxcoeff=largest, tol=largest * tolerance)
            for root in _real_roots(sympy.Poly(found, _X)) if found else ():
                if isinstance(root, Algebraic) and low <= root <= high:
                    return root
    return None


def enclosure(number: Irrational) -> tuple[tuple[int, ...], Fraction, Fraction]:
    """Its polynomial, the highest power first, and two ends with no other root between them."""
    if not isinstance(number, Algebraic):
        cause = f"the polynomial of an irrational value would be of a degree over {_LOW_DEGREE}"
        raise TooLarge(cause, hint="use fewer irrational values, or simpler ones")
    return number._coefficients, *number._interval


def _real_roots(polynomial: Any) -> list[Fraction | Algebraic]:
    _check_degree(polynomial.degree())
    roots: list[Fraction | Algebraic] = []
    whole = polynomial.clear_denoms(convert=True)[1].primitive()[1]
    if max(int(c).bit_length() for c in whole.all_coeffs()) > limits.ALGEBRAIC_BITS:
        cause = f"an irrational value would be over the limit of {limits.ALGEBRAIC_BITS:,} bits"
        raise TooLarge(cause, hint="use values with fewer digits")
    for factor, _ in whole.factor_list()[1]:
        coefficients = tuple(int(c) for c in factor.all_coeffs())
        if len(coefficients) == 2:
            roots.append(Fraction(-coefficients[1], coefficients[0]))
            continue
        for rank, (ends, _) in enumerate(factor.intervals(), 1):
            low, high = (Fraction(int(end.p), int(end.q)) for end in ends)
            roots.append(Algebraic(coefficients, rank, (low, high)))
    return roots


def _check_degree(degree: int) -> None:
    if degree > limits.ALGEBRAIC_DEGREE:
        cause = f"an irrational value would be over the limit of degree {limits.ALGEBRAIC_DEGREE}"
        raise TooLarge(cause, hint="use fewer irrational values, or simpler ones")


class Algebraic(Irrational):
    """The `rank`-th real root of a primitive irreducible polynomial of degree 2 or more."""

    def __init__(self, coefficients: tuple[int, ...], rank: int, interval: _Interval) -> None:
        self._coefficients, self._rank, self._interval = coefficients, rank, interval
        # Landau's inequality bounds the height.
        self.height = ceil(sum(map(abs, coefficients)).bit_length() / _degree(self))
        self.generators = frozenset({((coefficients, rank), _degree(self))})

    @property
    def rational_square(self) -> Fraction | None:
        match self._coefficients:
            case (a, 0, c):
                return Fraction(-c, a)
        return None

    def ends(self, bits: int) -> Ends:
        while (width := self._interval[1] - self._interval[0]) * (1 << bits) > 1:
            known = width.denominator.bit_length() - width.numerator.bit_length()
            if not (known > 8 and self._by_newton(min(known * 3 // 2, bits) + 3)):
                _narrow(self)
        low, high = (end * (1 << bits) for end in self._interval)
        return floor(low), ceil(high)

    def _by_newton(self, bits: int) -> bool:
        """Narrow the interval to about so many bits, if a change of sign confirms the step."""
        (low, high), scale = self._interval, 1 << bits
        top = floor((low + high) / 2 * scale)
        slopes = [c * (_degree(self) - at) for at, c in enumerate(self._coefficients[:-1])]
        top -= _scaled(self._coefficients, top, scale) // (_scaled(slopes, top, scale) or 1)
        left, right = (_scaled(self._coefficients, top + step, scale) > 0 for step in (-2, 2))
        new = Fraction(top - 2, scale), Fraction(top + 2, scale)
        if is_confirmed := left != right and low <= new[0] and new[1] < high:
            self._interval = new
        return is_confirmed

    def __str__(self) -> str:
        if square := self.rational_square:
            return f"{'-' if self._rank == 1 else ''}sqrt({square})"
        return f"root({_polynomial(self, _X)}, {self._rank})"

    __hash__ = Irrational.__hash__

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Algebraic):
            return super().__eq__(other)
        return (self._coefficients, self._rank) == (other._coefficients, other._rank)

    def __lt__(self, other: Any) -> bool:
        if isinstance(other, Irrational) and not isinstance(other, Algebraic):
            return super().__lt__(other)
        if self == other:
            return False
        while _overlap(self._interval, _interval(other)):
            _narrow(self, other)
        return self._interval[1] < _interval(other)[0]

    def __add__(self, other: Any) -> Any:
        if isinstance(other, Irrational) and not _is_low(other, _degree(self)):
            return super().__add__(other)
        return _combine(self, other, operator.add, _polynomial(other, _X - _Y))

    def __mul__(self, other: Any) -> Any:
        if isinstance(other, Irrational) and not _is_low(other, _degree(self)):
            return super().__mul__(other)
        if other == 0:
            return Fraction(0)
        numerator = sympy.expand(_Y ** _degree(other) * _polynomial(other, _X / _Y))
        return _combine(self, other, operator.mul, numerator)

    def __pow__(self, times: int) -> Any:
        own = _polynomial(self, _Y)
        relation = _X - sympy.rem(_Y**times, own, _Y)
        if not relation.has(_Y):
            return Fraction(*map(int, (_X - relation).as_numer_denom()))
        if not _is_low(self, 1):
            return super().__pow__(times)
        self._exclude_zero()
        roots = _real_roots(sympy.Poly(sympy.resultant(own, relation, _Y), _X))
        return _single_out(roots, lambda: [end**times for end in self._interval], self)

    def _exclude_zero(self) -> None:
        while _overlap(self._interval, (Fraction(0), Fraction(0))):
            _narrow(self)

    def __rtruediv__(self, other: Any) -> Any:
        self._exclude_zero()
        roots = _real_roots(sympy.Poly(self._coefficients[::-1], _X))
        return other * _single_out(roots, lambda: [1 / end for end in self._interval], self)


def _is_low(number: Irrational, times: int) -> bool:
    """Whether it is a root whose degree, so many times over, is low."""
    return isinstance(number, Algebraic) and _degree(number) * times <= _LOW_DEGREE


def _scaled(coefficients: Sequence[int], top: int, bottom: int) -> int:
    """A polynomial's value at top / bottom, times the power of `bottom` that makes it whole."""
    return reduce(lambda rest, c: rest * top + c[1] * bottom ** c[0], enumerate(coefficients), 0)


def _degree(number: Any) -> int:
    return len(number._coefficients) - 1 if isinstance(number, Algebraic) else 1


def _polynomial(number: Any, at: Any) -> Any:
    """The number's minimal polynomial, at a sympy expression."""
    if not isinstance(number, Algebraic):
        return number.denominator * at - number.numerator
    return sum(c * at**power for power, c in enumerate(reversed(number._coefficients)))


def _interval(number: Any) -> _Interval:
    return number._interval if isinstance(number, Algebraic) else (number, number)


def _overlap(one: _Interval, other: _Interval) -> bool:
    return one[0] <= other[1] and other[0] <= one[1]


def _narrow(*numbers: Any) -> None:
    """Halve each interval. Its ends are rational, so they are never roots."""
    for number in numbers:
        if isinstance(number, Algebraic):
            low, high = number._interval
            middle = (low + high) / 2
            same = (_polynomial(number, low) > 0) == (_polynomial(number, middle) > 0)
            number._interval = (middle, high) if same else (low, middle)


def _combine(a: Algebraic, b: Any, op: Callable[[Any, Any], Any], relation: Any) -> Any:
    """`op(a, b)`, given a polynomial in x and y that is 0 at x = op(a, b), y = a."""
    roots = _real_roots(sympy.Poly(sympy.resultant(_polynomial(a, _Y), relation, _Y), _X))
    return _single_out(roots, lambda: [op(p, q) for p in a._interval for q in _interval(b)], a, b)


def _single_out(roots: list[Any], corners: Callable[[], list[Fraction]], *operands: Any) -> Any:
    """The one root that stays between the corners as the operands' intervals shrink."""
    while True:
        bounds = min(corners()), max(corners())
        roots = [root for root in roots if _overlap(_interval(root), bounds)]
        if len(roots) <= 1:
            break
        _narrow(*roots, *operands)
    # Numbers that are made of the same few roots are then known to lie in one small field.
    shared = frozenset().union(*(x.generators for x in operands if isinstance(x, Algebraic)))
    if isinstance(root := roots[0], Algebraic) and prod(d for _, d in shared) <= _degree(root):
        root.generators = shared
    return root
