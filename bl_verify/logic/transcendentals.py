"""Exact arithmetic on logarithms, exponentials and real powers.

A number is a sum of monomials in a normal form, so `log(2) + log(3)` is `log(6)`, and `4**(1/2)` is
the fraction 2. Two numbers are equal if their forms show it, and in order if intervals do. In any
other case a comparison raises `Unsettled`, and so never counts.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from enum import IntEnum
from fractions import Fraction
from functools import lru_cache, reduce, total_ordering
from math import floor, gcd, prod
from typing import Any, NamedTuple

from bl_verify.base import budget, limits
from bl_verify.base.errors import TooLarge, Unsettled
from bl_verify.logic import intervals
from bl_verify.logic.intervals import Span
from bl_verify.logic.irrationals import Irrational
from bl_verify.logic.series import exp_between, log_between, require_moderate
from bl_verify.logic.terms import ONE, Op, Term, apply, chain, const

_PRIMES = [p for p in range(2, 1_000) if all(p % q for q in range(2, min(p, 32)))]
_THEIR_PRODUCT = prod(_PRIMES)
_FIRST_BITS, _MOST_PRODUCTS, _LONGEST_POWER_BITS = 64, 256, 20_000
_DEEPEST, _LARGEST, _SHORT_BITS = 30, 100_000, 40
_STEPS_A_MONOMIAL, _STEPS_A_SERIES = 25, 100
_HINT = "use fewer logarithms and powers, or simpler ones"


class _Sort(IntEnum):
    LOGARITHM = 0
    BRACKET = 1  # a sum that is not multiplied out
    ALGEBRAIC = 2


class _Base(NamedTuple):
    """The `operand` is a sum, unless this is an algebraic number."""

    sort: _Sort
    operand: Any


_Sum = frozenset[tuple["_Monomial", Fraction]]


class _Monomial(NamedTuple):
    """A product of whole powers and an exponential. A base with a negative power is not 0."""

    powers: frozenset[tuple[_Base, int]] = frozenset()
    exponent: _Sum = frozenset()


_UNIT = _Monomial()
_Terms = Mapping[_Monomial, Fraction]


@total_ordering
class Transcendental(Irrational):
    """A number whose normal form is no fraction. It may be algebraic all the same, or rational."""

    is_algebraic = False

    def __init__(self, terms: _Terms) -> None:
        self.terms = terms

    def square_root(self) -> Any:
        return real_power(self, Fraction(1, 2))

    def __add__(self, other: Any) -> Any:
        longer, shorter = sorted((self.terms, _terms_of(other)), key=len, reverse=True)
        return _number(_plus(dict(longer), shorter.items()))

    def __mul__(self, other: Any) -> Any:
        f, g = self.terms, _terms_of(other)
        if len(f) > 1 < len(g) and len(f) * len(g) > _MOST_PRODUCTS:
            f, g = _bracketed(f), _bracketed(g)
        return _number(_times(f, g))

    def __truediv__(self, other: Any) -> Any:
        return self * _number(_reciprocal(_terms_of(other)))

    def __rtruediv__(self, other: Any) -> Any:
        return other * _number(_reciprocal(self.terms))

    def __eq__(self, other: object) -> bool:
        is_number = isinstance(other, int | Fraction | Irrational)
        return is_number and not _sign(self - other)

    def __lt__(self, other: Any) -> bool:
        return _sign(self - other) < 0

    def __hash__(self) -> int:
        """Of its form. Equal numbers may have different ones, so no lookup may rest on this."""
        return hash(frozenset(self.terms.items()))

    def between(self, bits: int) -> Span:
        """Bounds that agree to so many significant bits, as far as the limit on those allows."""
        for low, high in _narrowing(self.terms):
            if (high - low) * 2**bits <= abs(low):
                break
        return low, high

    def __float__(self) -> float:
        largest = Fraction(10**308)
        return float(min(max(sum(self.between(60)) / 2, -largest), largest))

    def as_term(self, algebraic: Callable[[Any], Term]) -> Term:
        """`algebraic` gives the term for such a number."""
        return _term_of(self.terms.items(), algebraic)

    def __str__(self) -> str:
        return _spelled(self.terms.items())


def logarithm(x: Any) -> Any:
    """Of a number above 0."""
    terms = _terms_of(x)
    (monomial, c), *others = terms.items()
    if others or monomial.powers:
        return Transcendental(_alone(_Sort.LOGARITHM, _operand(terms)))
    found = dict(monomial.exponent)
    for whole, sign in ((c.numerator, 1), (c.denominator, -1)):
        parts = _factors(whole).items()
        _plus(found, ((_logarithm_of(factor), Fraction(sign * times)) for factor, times in parts))
    return _number(found)


def exponential(x: Any) -> Any:
    terms = _terms_of(x)
    low, high = next(_narrowing(terms))
    require_moderate(max(low, -high, Fraction(0)))
    return _number(_raised_from(terms))


def real_power(x: Any, t: Any) -> Any:
    """Of a base above 0; or of 0, with an exponent above 0."""
    if x == 0:
        return Fraction(0)
    if isinstance(x, Fraction) and isinstance(t, Fraction):
        x, t = _with_exact_root(x, t)
    return exponential(t * logarithm(x))


def _with_exact_root(x: Fraction, t: Fraction) -> tuple[Fraction, Fraction]:
    """A large factor is not split, so a perfect power must be recognised here."""
    root = Fraction(*(_whole_root(whole, t.denominator) for whole in x.as_integer_ratio()))
    return (root, Fraction(t.numerator)) if root != 1 and root**t.denominator == x else (x, t)


def _whole_root(whole: int, degree: int) -> int:
    """Rounded down, by Newton's method."""
    if degree >= whole.bit_length():
        return 1
    root = 1 << -(-whole.bit_length() // degree)
    while (lower := ((degree - 1) * root + whole // root ** (degree - 1)) // degree) < root:
        budget.check(whole.bit_length() / 10)
        root = lower
    return root


def _factors(whole: int) -> Counter[int]:
    """Its small primes, and what is left."""
    found = Counter[int]()
    common = gcd(whole, _THEIR_PRODUCT)
    for prime in _PRIMES:
        if common == 1:
            break
        common //= gcd(common, prime)
        while whole % prime == 0:
            times = 1
            while whole % prime ** (2 * times) == 0:
                times *= 2
            whole, found[prime] = whole // prime**times, found[prime] + times
    return found + Counter([whole] * (whole > 1))


@lru_cache(maxsize=1_024)
def _logarithm_of(whole: int) -> _Monomial:
    (monomial,) = _alone(_Sort.LOGARITHM, frozenset({(_UNIT, Fraction(whole))}))
    return monomial


def _alone(sort: _Sort, operand: Any, power: int = 1) -> _Terms:
    return {_Monomial(frozenset({(_Base(sort, operand), power)})): Fraction(1)}


def _terms_of(x: Any) -> _Terms:
    if isinstance(x, Transcendental):
        return x.terms
    if not isinstance(x, Irrational):
        return {_UNIT: Fraction(x)} if x else {}
    if square := x.rational_square:
        root = real_power(square, Fraction(1, 2))
        return _terms_of(root if x > 0 else -root)
    return _alone(_Sort.ALGEBRAIC, x)


def _number(terms: _Terms) -> Any:
    return terms.get(_UNIT, Fraction(0)) if terms.keys() <= {_UNIT} else Transcendental(terms)


def _plus(found: dict[_Monomial, Fraction], more: Iterable[tuple[_Monomial, Fraction]]) -> _Terms:
    """It adds in place."""
    for monomial, c in more:
        budget.spend(_STEPS_A_MONOMIAL)
        if total := found.pop(monomial, 0) + c:
            found[monomial] = total
    return found


def _times(f: _Terms, g: _Terms) -> _Terms:
    found: dict[_Monomial, Fraction] = {}
    for one, c in f.items():
        for other, d in g.items():
            if (c.numerator * c.denominator).bit_length() > limits.NUMBER_BITS:
                cause = f"an exact value would be over the limit of {limits.NUMBER_BITS:,} bits"
                raise TooLarge(cause, hint=_HINT)
            _plus(found, ((monomial, c * d * e) for monomial, e in _joined(one, other).items()))
    return found


def _joined(one: _Monomial, other: _Monomial) -> _Terms:
    if _UNIT in (one, other):
        return {other if one == _UNIT else one: Fraction(1)}
    powers = Counter(dict(one.powers))
    powers.update(dict(other.powers))
    whole = frozenset(each for each in powers.items() if each[1])
    if not (one.exponent and other.exponent):
        return {_Monomial(whole, one.exponent or other.exponent): Fraction(1)}
    rest = _raised_from(_plus(dict(one.exponent), other.exponent))
    return _times({_Monomial(whole): Fraction(1)}, rest)


def _raised_from(exponent: _Terms) -> _Terms:
    """The exponential. Each whole multiple of a logarithm in it comes out as a power."""
    rest, factors = dict(exponent), list[Any]()
    for monomial, c in exponent.items():
        match [*monomial.powers], floor(c):
            case [(_Base(_Sort.LOGARITHM, operand), 1)], times if times and not monomial.exponent:
                if abs(times) * _length(operand) <= _LONGEST_POWER_BITS:
                    _plus(rest, [(monomial, Fraction(-times))])
                    power = _number(dict(operand)) ** abs(times)
                    factors.append(power if times > 0 else 1 / power)
    left = _number({_Monomial(exponent=_operand(rest)): Fraction(1)})
    return _terms_of(prod(factors, start=left))


def _length(total: _Sum) -> int:
    """About how many bits each further factor of it adds to a power."""
    bits = sum((c.numerator * c.denominator).bit_length() for _, c in total)
    return bits if {monomial for monomial, _ in total} == {_UNIT} else 100 * bits


def _reciprocal(terms: _Terms) -> _Terms:
    """Of a number that is not 0."""
    ((monomial, c),) = _bracketed(terms).items()
    powers = frozenset((base, -power) for base, power in monomial.powers)
    negated = {each: -d for each, d in monomial.exponent}
    return _times({_Monomial(powers): 1 / c}, _raised_from(negated))


def _bracketed(terms: _Terms) -> _Terms:
    return terms if len(terms) == 1 else _alone(_Sort.BRACKET, _operand(terms))


def _operand(terms: _Terms) -> _Sum:
    """Whatever walks a number recurses into its operands, so their nesting is limited."""
    depth, size = _extent(total := frozenset(terms.items()))
    if depth > _DEEPEST or size > _LARGEST:
        raise TooLarge("a value's logarithms and powers are nested too deeply", hint=_HINT)
    return total


@lru_cache(maxsize=4_096)
def _extent(total: _Sum) -> tuple[int, int]:
    """Its depth, and how many monomials it has when it is written out."""
    inner = [_extent(monomial.exponent) for monomial, _ in total if monomial.exponent]
    bases = (base for monomial, _ in total for base, _ in monomial.powers)
    inner += [_extent(base.operand) for base in bases if base.sort is not _Sort.ALGEBRAIC]
    return 1 + max((x for x, _ in inner), default=0), len(total) + sum(x for _, x in inner)


def _sign(x: Any) -> int:
    if not isinstance(x, Transcendental):
        return int(x > 0) - int(x < 0)
    for attempt, (low, high) in enumerate(_narrowing(x.terms)):
        if low > 0 or high < 0:
            return 1 if low > 0 else -1
        if not attempt and _vanishes(x.terms):
            return 0
    raise _unsettled()


def _unsettled() -> Unsettled:
    cause = f"two values with logarithms agree to the limit of {limits.LOGARITHM_BITS:,} bits"
    return Unsettled(cause, hint="they may be equal, which `prove` can show")


def _vanishes(terms: _Terms) -> bool:
    """Whether nothing is left once its divisors are cleared and its brackets multiplied out."""
    for _ in range(_DEEPEST):
        brackets = {x for m in terms for x, _ in m.powers if x.sort is _Sort.BRACKET}
        if not brackets or len(terms) > _MOST_PRODUCTS:
            break
        outer = max(brackets, key=lambda base: (_extent(base.operand), hash(base)))
        powers = {monomial: dict(monomial.powers).get(outer, 0) for monomial in terms}
        lowest, found = min(0, *powers.values()), dict[_Monomial, Fraction]()
        if len(outer.operand) ** min(max(powers.values()) - lowest, 9) > _MOST_PRODUCTS:
            break
        for monomial, power in powers.items():
            rest: _Terms = {
                monomial._replace(powers=monomial.powers - {(outer, power)}): terms[monomial]
            }
            factors = [dict(outer.operand)] * (power - lowest)
            _plus(found, reduce(_times, factors, rest).items())
        terms = found
    return not terms


def _narrowing(terms: _Terms) -> Iterator[Span]:
    """Ever closer bounds, at least one pair."""
    bits, is_bounded = _FIRST_BITS, False
    while bits <= limits.LOGARITHM_BITS:
        if span := _of_sum(terms.items(), bits):
            is_bounded = True
            yield span
        bits *= 2
    if not is_bounded:
        raise _unsettled()


def _of_sum(summands: Iterable[tuple[_Monomial, Fraction]], bits: int) -> Span | None:
    """None if so many bits do not keep a divisor, or the operand of a logarithm, away from 0."""
    low = high = Fraction(0)
    for monomial, c in summands:
        budget.spend(_STEPS_A_SERIES * (bits // _FIRST_BITS) * (1 + len(monomial.powers)))
        if not (span := _of_monomial(monomial, bits)):
            return None
        below, above = _outward(intervals.product(span, (c, c)), bits)
        low, high = low + below, high + above
    return low, high


@lru_cache(maxsize=8_192)
def _of_monomial(monomial: _Monomial, bits: int) -> Span | None:
    began = budget.spent()
    try:
        spans = [_of_power(base, power, bits) for base, power in monomial.powers]
        exponent = _of_sum(monomial.exponent, bits)
    finally:  # The steps that a run takes must not depend on what was kept from earlier ones.
        budget.spend(began - budget.spent())
    if not exponent or None in spans or exponent[1] - exponent[0] > 1:
        return None
    scale = exp_between(exponent[0], bits)[0], exp_between(exponent[1], bits)[1]
    return _outward(reduce(intervals.product, filter(None, spans), scale), bits)


def _of_power(base: _Base, power: int, bits: int) -> Span | None:
    if base.sort is _Sort.ALGEBRAIC:
        low, high = base.operand.ends(bits)
        span: Span | None = Fraction(low, 1 << bits), Fraction(high, 1 << bits)
    else:
        span = _of_sum(base.operand, bits)
    if span and base.sort is _Sort.LOGARITHM:
        ends = span
        span = None if ends[0] <= 0 else _of_logarithm(ends, bits)
    if span and power < 0:
        span = intervals.quotient((Fraction(1), Fraction(1)), span)
    if not span:
        return None
    found = Fraction(1), Fraction(1)
    for digit in f"{abs(power):b}":
        found = intervals.product(found, found)
        found = _outward(intervals.product(found, span) if digit == "1" else found, bits)
    return found


def _of_logarithm(span: Span, bits: int) -> Span:
    return log_between(span[0], bits)[0], log_between(span[1], bits)[1]


def _outward(span: Span, bits: int) -> Span:
    """With so many significant bits."""
    return _down(span[0], bits), -_down(-span[1], bits)


def _down(x: Fraction, bits: int) -> Fraction:
    top, bottom = x.as_integer_ratio()
    if abs(size := top.bit_length() - bottom.bit_length()) > limits.NUMBER_BITS:
        raise TooLarge(
            f"a value would be over the limit of {limits.NUMBER_BITS:,} bits", hint=_HINT
        )
    if size >= bits:
        return Fraction(top // (bottom << size - bits) << size - bits)
    return Fraction((top << bits - size) // bottom, 1 << bits - size)


def _term_of(
    summands: Iterable[tuple[_Monomial, Fraction]], algebraic: Callable[[Any], Term]
) -> Term:
    """Its parts are in the order of their spellings, since certificates count subterms."""
    parts = []
    for monomial, c in sorted(summands, key=lambda each: _spelled_product(*each)):
        factors = [const(c)] * (c != 1)
        for each in sorted(monomial.powers, key=lambda x: _spelled_power(*x)):
            (sort, operand), power = each
            x = algebraic(operand) if sort is _Sort.ALGEBRAIC else _term_of(operand, algebraic)
            x = apply(Op.LOG, x) if sort is _Sort.LOGARITHM else x
            x = apply(Op.POW, x, value=abs(power)) if abs(power) > 1 else x
            factors.append(x if power > 0 else apply(Op.DIV, ONE, x))
        if monomial.exponent:
            factors.append(apply(Op.EXP, _term_of(monomial.exponent, algebraic)))
        parts.append(chain(Op.MUL, factors or [ONE]))
    return chain(Op.ADD, parts)


def _spelled(summands: Iterable[tuple[_Monomial, Fraction]]) -> str:
    """In the language itself. What is added comes before what is taken away."""
    terms = _with_one_logarithm(dict(summands))
    parts = sorted((c < 0, _spelled_product(monomial, abs(c))) for monomial, c in terms.items())
    text = "".join(f" {'-' if is_negative else '+'} {part}" for is_negative, part in parts)
    return text[3:] if text[1] == "+" else f"-{text[3:]}"


def _with_one_logarithm(terms: _Terms) -> _Terms:
    """`2*log(2) - log(5)` as `log(4/5)`, if that is short."""
    wholes: dict[_Monomial, Fraction] = {}
    for monomial, c in terms.items():
        match [*monomial.powers]:
            case [(_Base(_Sort.LOGARITHM, operand), 1)] if not monomial.exponent:
                number = _number(dict(operand))
                if isinstance(number, Fraction) and c.denominator == 1 and abs(c) <= _SHORT_BITS:
                    wholes[monomial] = number ** int(c)
    product = Fraction(prod(wholes.values()))
    if len(wholes) < 2 or (product.numerator * product.denominator).bit_length() > _SHORT_BITS:
        return terms
    rest = {monomial: c for monomial, c in terms.items() if monomial not in wholes}
    joined = _alone(_Sort.LOGARITHM, frozenset({(_UNIT, product)}))
    return rest | dict(joined) if rest.keys().isdisjoint(joined) else terms


def _spelled_product(monomial: _Monomial, c: Fraction) -> str:
    above, below, rest = list[str](), list[str](), []
    for base, power in monomial.powers:
        (above if power > 0 else below).append(_spelled_power(base, power))
    for each, d in monomial.exponent:
        match [*each.powers]:
            case [(_Base(_Sort.LOGARITHM, operand), 1)] if not each.exponent:
                text = _spelled(operand)
                above.append(f"{text if text.isdigit() else f'({text})'}**({d})")
            case _:
                rest.append((each, d))
    above = sorted(above) + [f"exp({_spelled(rest)})" for _ in rest[:1]]
    top, bottom = (f"{Decimal(whole):f}" for whole in c.as_integer_ratio())
    product = "*".join([top] * (top != "1" or not above) + above)
    return "/".join([product, *[bottom] * (bottom != "1"), *sorted(below)])


def _spelled_power(base: _Base, power: int) -> str:
    """With no regard to the power's sign."""
    text = f"({base.operand if base.sort is _Sort.ALGEBRAIC else _spelled(base.operand)})"
    text = f"log{text}" if base.sort is _Sort.LOGARITHM else text
    return text + f"**{abs(power)}" * (abs(power) > 1)
