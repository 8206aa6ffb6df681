"""Exact arithmetic on irrational numbers, by intervals that are narrowed on demand.

Intervals settle that two numbers differ. They also settle that they are equal, by Liouville's
inequality: an algebraic number of degree at most D and height at most h is 0, or at least 2^(-D h)
from 0. Its height is the logarithm of Weil's, which adds up over sums (plus 1) and products.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import total_ordering
from math import ceil, floor, isqrt, prod
from typing import Any

from bl_verify.base import limits
from bl_verify.base.budget import check
from bl_verify.base.errors import TooLarge

# Two whole numbers, between which a number lies once it is multiplied by 2^bits.
Ends = tuple[int, int]
_HASHED_BITS = 16
_SPELLINGS = {"+": "({} + {})", "*": "{} * {}", "1/": "(1 / ({}))", "sqrt": "sqrt({})"}


@total_ordering
class Irrational:
    """It mixes with fractions, and any result that is rational is a `Fraction`.

    It lies in the field of its `generators`, each of which is listed with a bound on its degree.
    """

    height: int
    generators: frozenset[tuple[object, int]]
    # One that need not be has an arithmetic of its own: see `transcendentals`.
    is_algebraic = True

    @property
    def rational_square(self) -> Fraction | None:
        """Its square, if that is plainly a fraction."""
        return None

    def ends(self, bits: int) -> Ends:
        """With more bits, they close in on the number."""
        raise NotImplementedError

    def square_root(self) -> Any:
        return _compound("sqrt", self)

    def __add__(self, other: Any) -> Any:
        return _compound("+", self, other) if is_algebraic(other) else NotImplemented

    def __mul__(self, other: Any) -> Any:
        if not is_algebraic(other):
            return NotImplemented
        return self if other == 1 else _compound("*", self, other)

    def __rtruediv__(self, other: Any) -> Any:
        return other * _compound("1/", self)

    def __pow__(self, times: int) -> Any:
        if times < 2:
            return self if times else Fraction(1)
        half = self ** (times // 2)
        return half * half * self ** (times % 2)

    def __radd__(self, other: Any) -> Any:
        return self + other

    def __rmul__(self, other: Any) -> Any:
        return self * other

    def __truediv__(self, other: Any) -> Any:
        return self * (Fraction(1) / other)

    def __neg__(self) -> Any:
        return self * -1

    def __abs__(self) -> Any:
        return -self if self < 0 else self

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __eq__(self, other: object) -> bool:
        if not is_algebraic(other):
            return NotImplemented
        return self is other or (isinstance(other, Irrational) and not _order(self, other))

    def __lt__(self, other: Any) -> bool:
        if not is_algebraic(other):
            return NotImplemented
        return self is not other and _order(self, other) < 0

    def __hash__(self) -> int:
        def agree(low: int, high: int, bits: int) -> bool:
            return low >> bits - _HASHED_BITS == high >> bits - _HASHED_BITS

        low, _, bits = _narrowed(self, agree)
        return hash(low >> bits - _HASHED_BITS)

    def __float__(self) -> float:
        low, _, bits = _narrowed(self, lambda low, high, _: (high - low) << 60 <= abs(low))
        return float(Fraction(low, 1 << bits))

    def __repr__(self) -> str:
        return str(self)


def is_algebraic(number: object) -> bool:
    return not isinstance(number, Irrational) or number.is_algebraic


class _Compound(Irrational):
    """An operation that is left undone, since its result's polynomial could be very long."""

    def __init__(self, op: str, operands: tuple[Any, ...]) -> None:
        self.op, self.operands = op, operands
        self.height = 1 + sum(map(_height, operands))
        self.generators = _generators(*operands)
        if op == "sqrt":
            self.generators |= {(object(), 2)}
        self._known: dict[int, Ends] = {}

    def _parts(self, is_wanted: Callable[[_Compound], bool]) -> list[_Compound]:
        """Operands before what is made of them: the height rises with each operation."""
        found, stack = {}, [self]
        while stack:
            if id(part := stack.pop()) not in found and is_wanted(part):
                found[id(part)] = part
                stack += [x for x in part.operands if isinstance(x, _Compound)]
        return sorted(found.values(), key=lambda part: part.height)

    def ends(self, bits: int) -> Ends:
        if bits not in self._known:
            for part in self._parts(lambda part: bits not in part._known):
                check()
                part._known[bits] = part._of_operands(bits)
        return self._known[bits]

    def _of_operands(self, bits: int) -> Ends:
        match self.op, [_ends(x, bits) for x in self.operands]:
            case "+", [(a, b), (c, d)]:
                return a + c, b + d
            case "*", [(a, b), (c, d)]:
                corners = a * c, a * d, b * c, b * d
                return min(corners) >> bits, (max(corners) >> bits) + 1
            case "sqrt", [(a, b)]:
                return isqrt(max(a, 0) << bits), isqrt(b << bits) + 1
        low, high, finer = _narrowed(self.operands[0], lambda a, b, at: at >= bits and a * b > 0)
        one = 1 << bits + finer
        return one // high, one // low + 1

    def __str__(self) -> str:
        texts: dict[int, str] = {}
        for part in self._parts(lambda _: True):
            operands = (texts.get(id(x)) or str(x) for x in part.operands)
            texts[id(part)] = _SPELLINGS[part.op].format(*operands)
        return texts[id(self)]


def _compound(op: str, *operands: Any) -> Any:
    """A fraction of this height is the nearest one to a narrow interval, so one test finds it."""
    number = _Compound(op, operands)
    if number.height > limits.ALGEBRAIC_BITS:
        cause = f"an irrational value would be over the limit of {limits.ALGEBRAIC_BITS:,} bits"
        raise TooLarge(cause, hint="use fewer irrational values, or simpler ones")
    low, _, bits = _narrowed(number, lambda a, b, at: (b - a) << 2 * number.height + 1 < 1 << at)
    nearest = Fraction(low, 1 << bits).limit_denominator(1 << number.height)
    return number if _order(number, nearest) else nearest


def _order(x: Any, y: Any) -> int:
    """The sign of x - y."""
    apart = prod(degree for _, degree in _generators(x, y)) * (_height(x) + _height(y) + 1)
    for bits in _precisions():
        (a, b), (c, d) = _ends(x, bits), _ends(y, bits)
        if b < c or d < a:
            return -1 if b < c else 1
        if (max(b, d) - min(a, c)).bit_length() + apart <= bits:
            break
    return 0


def _narrowed(x: Irrational, suffices: Callable[[int, int, int], bool]) -> tuple[int, int, int]:
    return next(found for bits in _precisions() if suffices(*(found := (*x.ends(bits), bits))))


def _precisions() -> Iterator[int]:
    bits = 64
    while bits <= limits.INTERVAL_BITS:
        yield bits
        bits *= 2
    cause = f"two irrational values agree to the limit of {limits.INTERVAL_BITS:,} bits"
    raise TooLarge(cause, hint="use fewer irrational values, or simpler ones")


def _ends(x: Any, bits: int) -> Ends:
    if isinstance(x, Irrational):
        return x.ends(bits)
    scaled = Fraction(x) * (1 << bits)
    return floor(scaled), ceil(scaled)


def _height(x: Any) -> int:
    if isinstance(x, Irrational):
        return x.height
    return max(int(part).bit_length() for part in x.as_integer_ratio())


def _generators(*numbers: Any) -> frozenset[tuple[object, int]]:
    return frozenset().union(*(x.generators for x in numbers if isinstance(x, Irrational)))
