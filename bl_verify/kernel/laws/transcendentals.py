"""The laws of `log`, `exp` and real powers, and the rule that makes each call an unknown.

A call is a point (u, v) of the curve v = exp(u): `log(x)` is (log x, x), `exp(x)` is (x, exp x),
and `x**t` is (t log x, x**t). Whole multiples of points add up to a point of the curve again, with
the sum of their u and the product of their v. Most laws speak of such a `point`. They hold where
each base, and each operand of a logarithm, is above 0.

A point is given as 0 or 1, and then a weight, a call, a weight, a call and so on. With 1, the
quotient in `log(x / y)` is taken apart, so that nothing is divided. Then x and y must be above 0.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import cache
from itertools import zip_longest
from math import factorial
from typing import NamedTuple

from bl_verify.base import limits
from bl_verify.kernel.laws.logics import plain_failure
from bl_verify.kernel.rejection import require
from bl_verify.kernel.sequents import Sequent, equal, implies, namer, plain_law, provided, rule
from bl_verify.logic.series import log_between
from bl_verify.logic.terms import (
    ONE,
    TRANSCENDENTAL,
    ZERO,
    Op,
    Term,
    all_of,
    bottom_up,
    chain,
    const,
    product_of,
    var,
)
from bl_verify.logic.variables import REALS, WHOLES, End, reals

HIGHEST_ORDER = 15
_RANGES = {
    Op.LOG: REALS,
    Op.EXP: reals(End(Fraction(0), is_strict=True)),
    Op.REAL_POW: reals(End(Fraction(0))),
}


@rule
def name_transcendentals(sequent: Sequent) -> list[Sequent]:
    """Each call is a variable. An exponential is above 0, and a real power just if its base is.

    A whole variable becomes a real one, since no more is used of it.
    """
    return [sequent.as_if(NamedCalls(plain_failure(sequent)).condition)]


class NamedCalls:
    """The `condition` with its `variables` in place of what they stand for."""

    def __init__(self, root: Term) -> None:
        self.variables: dict[Term, Term] = {}
        new, signs = namer(root), list[Term]()

        def step(term: Term, args: list[Term]) -> Term:
            if term.op not in TRANSCENDENTAL and term.range is not WHOLES:
                return Term(term.op, tuple(args), term.value)
            self.variables[term] = name = var(new(), _RANGES.get(term.op, REALS))
            if term.op is Op.REAL_POW:
                signs.append(equal(_below(ZERO, args[0]), _below(ZERO, name)))
            return name

        named = bottom_up(root, step)
        self.condition = all_of([*signs, named])


def coordinates(call: Term) -> tuple[Term, Term]:
    """Its u and its v."""
    require(call.op in TRANSCENDENTAL, "this is no logarithm, exponential or real power")
    if call.op is Op.LOG:
        return call, call.args[0]
    if call.op is Op.EXP:
        return call.args[0], call
    base, exponent = call.args
    return product_of(exponent, Term(Op.LOG, (base,))), call


class _CurvePoint(NamedTuple):
    """Where the `guard` holds, `top` and `bottom` are above 0, and u is log(top / bottom)."""

    guard: Term
    u: Term
    top: Term
    bottom: Term

    @classmethod
    def of(cls, apart: Term, *weighted: Term) -> _CurvePoint:
        logarithms, positive, sides = list[Term](), list[Term](), (list[Term](), list[Term]())
        for weight, call in zip(weighted[::2], weighted[1::2], strict=True):
            times, (u, v) = _whole(weight, -limits.EXPONENT, limits.EXPONENT), coordinates(call)
            parts = v.args if _whole(apart, 0, 1) and v.op is Op.DIV else (v,)
            logarithms.append(product_of(weight, u))
            positive += {Op.LOG: parts, Op.REAL_POW: call.args[:1]}.get(call.op, ())
            for part, is_below in zip(parts, (times < 0, times >= 0), strict=False):
                sides[is_below].append(_power(part, abs(times)))
        return cls(_above_zero(positive), _sum(logarithms), *(product_of(*each) for each in sides))

    def over(self, number: Term) -> _CurvePoint:
        """Its u is now too great by the number's logarithm."""
        return self._replace(bottom=product_of(number, self.bottom))


@plain_law
def keeps_order(number: Term, bits: Term, *point: Term) -> Term:
    """v compares with a number as u does with its logarithm, which is known to so many bits.

    At the number 1 that is exact. It then says that the logarithm is a function, that it rises,
    that it turns products into sums, and that `exp` undoes it.
    """
    low, high = _logarithm(number, bits)
    guard, u, top, bottom = _CurvePoint.of(*point).over(number)
    sides = ((u, low), (top, bottom)), ((high, u), (bottom, top))
    facts = (implies(Term(op, x), Term(op, y)) for x, y in sides for op in (Op.LE, Op.LT))
    return provided(guard, all_of(facts))


@plain_law
def bounds_the_logarithm(order: Term, number: Term, bits: Term, *point: Term) -> Term:
    """At the order 1 it is the tangent at a number c: log x <= x - 1, for x = v / c.

    Higher orders are Pade's approximants. An odd one is above log x, and an even one is below it
    from x = 1 on.
    """
    k, (low, high) = _whole(order, 1, HIGHEST_ORDER), _logarithm(number, bits)
    guard, u, top, bottom = _CurvePoint.of(*point).over(number)
    above, below = (_homogeneous(each, top, bottom) for each in approximant(k))
    if k % 2:
        sides = product_of(_minus(u, high), below), above
    else:
        sides = above, product_of(_minus(u, low), below)
        guard = all_of([guard, Term(Op.LE, (bottom, top))])
    return provided(guard, Term(Op.LE, sides))


@plain_law
def meets_its_tangent_once(*point: Term) -> Term:
    """log v < v - 1, unless v is 1."""
    guard, u, top, bottom = _CurvePoint.of(*point)
    is_below = _below(product_of(u, bottom), _minus(top, bottom))
    return provided(guard, Term(Op.OR, (is_below, equal(top, bottom))))


@cache
def approximant(order: int) -> tuple[list[int], list[int]]:
    """The coefficients, the constant first, of a numerator and a divisor that is above 0 for x > 0.

    With z = x - 1, it is z / (1 + z / (2 + z / (3 + 4z / (4 + 4z / (5 + 9z / …))))), cut short.
    """
    if order < 2:
        return ([-1, 1], [1, 0]) if order else ([0], [1])

    def following(last: list[int], earlier: list[int]) -> list[int]:
        rows = zip_longest(last, [0, *earlier], earlier, fillvalue=0)
        return [order * a + (order // 2) ** 2 * (b - c) for a, b, c in rows]

    above, below = map(following, approximant(order - 1), approximant(order - 2))
    return above, below


@plain_law
def bounds_the_exponential(order: Term, *point: Term) -> Term:
    """exp u is at least 1 + u + … + u^k / k!. But for an even k and u <= 0, it is at most that."""
    k = _whole(order, 1, HIGHEST_ORDER)
    guard, u, top, bottom = _CurvePoint.of(*point)
    series = _sum(product_of(const(Fraction(1, factorial(j))), _power(u, j)) for j in range(k + 1))
    sides = product_of(series, bottom), top
    rises, falls = Term(Op.LE, sides), Term(Op.LE, sides[::-1])
    if k % 2:
        return provided(guard, rises)
    cases = implies(Term(Op.LE, (ZERO, u)), rises), implies(Term(Op.LE, (u, ZERO)), falls)
    return provided(guard, all_of(cases))


@plain_law
def is_above_its_chord(first: Term, last: Term, bits: Term, *point: Term) -> Term:
    """Between two numbers, the logarithm is at least the line through lower bounds on it there."""
    (at_first, _), (at_last, _) = _logarithm(first, bits), _logarithm(last, bits)
    require(first.value < last.value, "the numbers are not in order")
    guard, u, top, bottom = _CurvePoint.of(*point)
    slope = (at_last.value - at_first.value) / (last.value - first.value)
    line = (
        product_of(const(slope), top),
        product_of(const(at_first.value - slope * first.value), bottom),
    )
    within = (
        Term(Op.LE, (product_of(first, bottom), top)),
        Term(Op.LE, (top, product_of(last, bottom))),
    )
    return implies(all_of([guard, *within]), Term(Op.LE, (_sum(line), product_of(u, bottom))))


@plain_law
def bernoulli(power: Term, other: Term = ONE) -> Term:
    """x**t lies below its tangent at y if t is in [0,1], and otherwise above.

    The `other` is y**t, or 1 for y = 1.
    """
    calls = [power] if other is ONE else [power, other]
    are_alike = all(each.op is Op.REAL_POW and each.args[1] is power.args[1] for each in calls)
    require(are_alike, "these are no real powers with one exponent")
    (x, t), y = power.args, ONE if other is ONE else other.args[0]
    sides = product_of(y, power), product_of(other, _sum([y, product_of(t, _minus(x, y))]))
    inside = all_of([Term(Op.LE, (ZERO, t)), Term(Op.LE, (t, ONE))])
    outside = Term(Op.OR, (Term(Op.LE, (t, ZERO)), Term(Op.LE, (ONE, t))))
    cases = implies(inside, Term(Op.LE, sides)), implies(outside, Term(Op.LE, sides[::-1]))
    return provided(_above_zero([x, y]), all_of(cases))


def _above_zero(terms: Iterable[Term]) -> Term:
    doubtful = (x for x in dict.fromkeys(terms) if not (x.op is Op.CONST and x.value > 0))
    return all_of(_below(ZERO, x) for x in doubtful)


def _whole(number: Term, least: int, most: int) -> int:
    is_whole = number.op is Op.CONST and number.value.denominator == 1
    require(is_whole and least <= number.value <= most, "a whole number is out of its range")
    return int(number.value)


def _logarithm(number: Term, bits: Term) -> tuple[Term, Term]:
    require(number.op is Op.CONST and number.value > 0, "this is no number above 0")
    low, high = log_between(number.value, _whole(bits, 0, limits.LOGARITHM_BITS))
    return const(low), const(high)


def _below(x: Term, y: Term) -> Term:
    return Term(Op.LT, (x, y))


def _homogeneous(coefficients: list[int], top: Term, bottom: Term) -> Term:
    """The polynomial at top / bottom, times the power of `bottom` that clears it."""
    last = len(coefficients) - 1
    return _sum(
        product_of(const(c), _power(top, j), _power(bottom, last - j))
        for j, c in enumerate(coefficients)
        if c
    )


def _sum(terms: Iterable[Term]) -> Term:
    return chain(Op.ADD, [*terms] or [ZERO])


def _minus(x: Term, y: Term) -> Term:
    return x if y is ZERO else Term(Op.SUB, (x, y))


def _power(x: Term, times: int) -> Term:
    return ONE if not times else x if times == 1 or x is ONE else Term(Op.POW, (x,), times)
