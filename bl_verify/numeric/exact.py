"""Terms on arrays of exact numbers, and their exact sums.

An array has one denominator. Its numerators are machine integers while they fit, and else Python's.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from math import lcm
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bl_verify.base.errors import TooLarge, Unsupported
from bl_verify.logic.terms import COMPARISONS, Op, Term, subterms

DIGITS = 15
_LIMB = 31
_MACHINE = 1 << 2 * _LIMB
# A result is rounded past so many bits, in one row or in all together. A product may always have
# those of a few floats in full.
_MOST_BITS, _MOST_BITS_IN_ALL, _ALWAYS_SHORT = 1 << 16, 1 << 26, 1 << 12
_Floats = NDArray[np.float64]


class Fractions(NamedTuple):
    """`tops / bottom`, where no numerator is further from 0 than `bound`."""

    tops: NDArray[Any]
    bottom: int
    bound: int

    @classmethod
    def of(cls, numbers: Sequence[Fraction | Decimal]) -> Fractions:
        ratios = [number.as_integer_ratio() for number in numbers]
        bottom = lcm(*{below for _, below in ratios})
        tops = [above * (bottom // below) for above, below in ratios]
        bound = max(map(abs, tops), default=0)
        return cls(np.array(tops, np.int64 if bound < _MACHINE else object), bottom, bound)

    @classmethod
    def whole(cls, numbers: NDArray[Any], bottom: int = 1) -> Fractions:
        """From Booleans, or from floats that are whole."""
        bound = int(max(numbers.max(initial=0), -int(numbers.min(initial=0))))
        if bound < _MACHINE:
            return cls(numbers.astype(np.int64), bottom, bound)
        return cls(np.array([*map(int, numbers.tolist())], object), bottom, bound)

    @classmethod
    def rounded(cls, numbers: _Floats) -> Fractions:
        """To `DIGITS` decimals."""
        with np.errstate(over="ignore"):
            scaled = np.rint(numbers * 10.0**DIGITS)
        if not np.isfinite(scaled).all():
            raise TooLarge("a row's value is too large to add up", hint="scale the formula down")
        return cls.whole(scaled, 10**DIGITS)

    @classmethod
    def printed(cls, numbers: _Floats) -> Fractions:
        """Each float as its printed digits, so that 0.1 is 1/10."""
        for places in range(0, DIGITS + 1, 3):
            if all(_has_places(part, places).all() for part in (numbers[:99], numbers)):
                return cls.whole(np.rint(numbers * 10.0**places), 10**places)
        digits, each = _shortest(numbers)
        most = max(0, int(each.max()))
        powers = np.array([10**k for k in range(most - int(each.min()) + 1)], object)
        bound = (int(np.abs(numbers).max()) + 1) * 10**most
        return cls(digits.astype(object) * powers[most - each], 10**most, bound)

    @property
    def floats(self) -> _Floats:
        tops = self.tops if self.bottom < _MACHINE else self.tops.astype(object)
        try:
            return np.asarray(tops / self.bottom, np.float64)
        except OverflowError:
            raise TooLarge("a row's value is too large", hint="scale the formula down") from None

    def at(self, rows: Any) -> Fractions:
        return self._replace(tops=self.tops[rows])

    def held(self, bound: int) -> NDArray[Any]:
        """Its numerators, in a type that has room for a result as large as this."""
        return self.tops if bound < _MACHINE else self.tops.astype(object, copy=False)

    def times(self, other: Fractions) -> Fractions:
        bound = max(self.bound, 1) * max(other.bound, 1)
        return Fractions(self.held(bound) * other.held(bound), self.bottom * other.bottom, bound)

    def total(self, rows: int) -> Fraction:
        """Of so many rows. One number stands for them all."""
        tops = np.broadcast_to(self.held(self.bound * rows), rows)
        return Fraction(int(tops.sum()), self.bottom)


def _has_places(numbers: _Floats, places: int) -> NDArray[np.bool_]:
    with np.errstate(over="ignore"):
        scaled = np.rint(numbers * 10.0**places)
    found: NDArray[np.bool_] = (scaled / 10.0**places == numbers) & (abs(scaled) <= 10.0**DIGITS)
    return found


def _shortest(numbers: _Floats) -> tuple[NDArray[Any], NDArray[Any]]:
    """The digits of each `repr`, and how many of them are decimals.

    Dekker's product gives `x * 10**places` exactly, as two floats. The first whole number that is
    within half of x's spacing has its digits. What is near a tie is left to `repr` itself.
    """
    is_done = _has_places(numbers, DIGITS)
    digits = np.rint(np.where(is_done, numbers, 0) * 10.0**DIGITS).astype(np.int64)
    each = np.full(len(numbers), DIGITS)
    rows = np.flatnonzero(~is_done & (numbers < 1) & (np.frexp(numbers)[0] > 0.5))
    for places in range(DIGITS + 1, 23):
        x, scale = numbers[rows], 10.0**places
        (a, b), (c, d), high = _halves(x), _halves(scale), x * scale
        rest = (high - np.rint(high)) + ((a * c - high + a * d + b * c) + b * d)
        error, reach = abs(rest - np.rint(rest)), np.spacing(x) / 2 * scale
        is_found = error < 0.999 * np.minimum(reach, 0.5)
        found = rows[is_found]
        digits[found] = sum(np.rint(part[is_found]).astype(np.int64) for part in (high, rest))
        each[found], is_done[found] = places, True
        rows = rows[error > 1.001 * reach]
    for row in np.flatnonzero(~is_done).tolist():
        front, _, exponent = repr(float(numbers[row])).partition("e")
        whole, _, decimals = front.partition(".")
        digits[row], each[row] = int(whole + decimals), len(decimals) - int(exponent or 0)
    return digits, each


def _halves(x: Any) -> tuple[Any, Any]:
    """Two floats of 26 bits that add up to x."""
    wide = x * (2.0**27 + 1)
    high = wide - (wide - x)
    return high, x - high


_ONE = Fractions.of([Fraction(1)])


def _aligned(numbers: Sequence[Fractions]) -> tuple[list[NDArray[Any]], int, int]:
    """Their numerators over one denominator; that; and a bound on their sum."""
    bottom = lcm(*(x.bottom for x in numbers))
    bound = sum(max(x.bound, 1) * (bottom // x.bottom) for x in numbers)
    each = ((x.held(bound), bottom // x.bottom) for x in numbers)
    return [tops if factor == 1 else tops * factor for tops, factor in each], bottom, bound


_ON_NUMERATORS: dict[Op, Callable[..., Any]] = {
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.NEG: operator.neg,
    Op.ABS: abs,
    **dict.fromkeys((Op.MIN, Op.MEET), lambda *xs: reduce(np.minimum, xs)),
    **dict.fromkeys((Op.MAX, Op.JOIN), lambda *xs: reduce(np.maximum, xs)),
    **{op: getattr(operator, op.name.lower()) for op in COMPARISONS},
}
_ON_CONDITIONS: dict[Op, Callable[..., Any]] = {
    Op.NOT: operator.invert,
    Op.AND: operator.and_,
    Op.OR: operator.or_,
    Op.IMPLIES: lambda p, q: ~p | q,
    Op.IFF: operator.eq,
}
_ON_FLOATS: dict[Op, Callable[..., Any]] = {
    Op.SQRT: lambda x: np.sqrt(np.maximum(x, 0)),
    Op.LOG: lambda x: np.log(np.where(x > 0, x, 1)),
    Op.EXP: np.exp,
    Op.REAL_POW: lambda x, t: np.where(x > 0, x, 1) ** t * (x > 0),
    Op.DIV: lambda x, y: x / np.where(y == 0, 1, y),
    Op.MUL: operator.mul,
}


class ExactRows:
    """Evaluates terms on some rows, from each variable's column. No logic is chosen.

    Where a term is undefined, its value is arbitrary. An irrational value, or one that would be too
    long, is rounded, and then the rows are no longer `exact`.
    """

    def __init__(self, rows: int, column: Callable[[Term], Fractions]) -> None:
        self.exact = True
        self._column, self._most_bits = column, min(_MOST_BITS, _MOST_BITS_IN_ALL // max(rows, 1))
        self._found: dict[Term, Any] = {}

    def number(self, formula: Term) -> Fractions:
        for term in subterms(formula):
            if term not in self._found:
                self._found[term] = self._value(term, [self._found[arg] for arg in term.args])
        found: Fractions = self._found[formula]
        return found

    def _value(self, term: Term, args: list[Any]) -> Any:
        op = term.op
        if op is Op.CONST:
            return Fractions.of([term.value])
        if op is Op.VAR:
            return self._column(term)
        if op in _ON_CONDITIONS:
            return _ON_CONDITIONS[op](*args)
        if op is Op.IF and term.is_condition:
            return np.where(*args)
        if op is Op.IF:
            tops, *scale = _aligned(args[1:])
            return Fractions(np.where(args[0], *tops), *scale)
        if op is Op.HOLDS or op is Op.WEAK_NOT:
            op, args = Op.EQ if op is Op.HOLDS else Op.SUB, [_ONE, *args]
        if op in _ON_NUMERATORS:
            tops, *scale = _aligned(args)
            found = _ON_NUMERATORS[op](*tops)
            return found if op in COMPARISONS else Fractions(found, *scale)
        return self._product(term, args) or self._rounded(term, args)

    def _product(self, term: Term, args: list[Fractions]) -> Fractions | None:
        """None if it is no product, quotient or power, or is too long."""
        lengths = [max(x.bottom, x.bound).bit_length() for x in args]
        longest = max(self._most_bits, _ALWAYS_SHORT)
        if term.op is Op.MUL and sum(lengths) <= longest:
            return args[0].times(args[1])
        if term.op is Op.POW and lengths[0] * term.value <= longest:
            return reduce(Fractions.times, args * int(term.value) or [_ONE])
        if term.op is not Op.DIV:
            return None
        divisors, bottom = set(args[1].tops.tolist()) - {0}, 1
        for divisor in divisors:
            if (bottom := lcm(bottom, divisor)).bit_length() > self._most_bits:
                return None
        bound = bottom * args[1].bottom
        tops = args[1].held(max(bound, args[1].bound))
        return args[0].times(Fractions(bound // np.where(tops == 0, 1, tops), bottom, bound))

    def _rounded(self, term: Term, args: list[Fractions]) -> Fractions:
        if term.op not in _ON_FLOATS and term.op is not Op.POW:
            raise Unsupported("exact evaluation on arrays", term.op)
        self.exact, floats = False, [x.floats for x in args]
        with np.errstate(all="ignore"):
            is_power = term.op is Op.POW
            found = floats[0] ** term.value if is_power else _ON_FLOATS[term.op](*floats)
        return Fractions.rounded(found)


class CellTotals:
    """For each of some cells, the sum of its rows' numbers. Rows may come in any order."""

    def __init__(self, cells: int) -> None:
        self._cells = cells
        # By denominator, and by the power of 2 that a part stands for.
        self._parts: dict[tuple[int, int | None], NDArray[Any]] = {}

    def add(self, cell: NDArray[Any], numbers: Fractions, weights: Fractions | None = None) -> None:
        """Machine integers are multiplied and added in parts, so that none overflows."""
        bottom = numbers.bottom * (weights.bottom if weights else 1)
        if numbers.tops.dtype == object:
            self._add(cell, numbers.tops * weights.tops if weights else numbers.tops, bottom, None)
            return
        parts = list(_limbs(numbers.tops, numbers.bound, 0))
        if weights:
            parts = [
                limb
                for weight, most, shift in _limbs(weights.tops, weights.bound, 0)
                for tops, bound, own in parts
                for limb in _limbs(weight * tops, most * bound, shift + own)
            ]
        for tops, _, shift in parts:
            self._add(cell, tops, bottom, shift)

    def _add(self, cell: NDArray[Any], tops: NDArray[Any], bottom: int, shift: int | None) -> None:
        if (bottom, shift) not in self._parts:
            self._parts[bottom, shift] = np.zeros(self._cells, tops.dtype)
        spread = tops if len(tops) == len(cell) else np.repeat(tops, len(cell))
        np.add.at(self._parts[bottom, shift], cell, spread)

    def totals(self) -> tuple[list[int], int]:
        """Their numerators, and the one denominator."""
        bottom, tops = lcm(*(own for own, _ in self._parts)), np.zeros(self._cells, object)
        for (own, shift), part in self._parts.items():
            tops += part.astype(object) * (bottom // own << (shift or 0))
        return list(tops.tolist()), bottom


def _limbs(tops: NDArray[Any], bound: int, shift: int) -> Iterator[tuple[NDArray[Any], int, int]]:
    """Short parts of the numbers, each with its bound and the power of 2 that it stands for."""
    if bound <= 1 << _LIMB:
        yield tops, bound, shift
    else:
        yield tops & ((1 << _LIMB) - 1), 1 << _LIMB, shift
        yield tops >> _LIMB, (bound >> _LIMB) + 1, shift + _LIMB
