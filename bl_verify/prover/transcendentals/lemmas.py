"""The laws that the search may state, each with its cost, and whether a model breaks it.

The cost stands for how much harder a law makes the leaf, and for how seldom a proof needs it.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, product

from bl_verify.base import budget
from bl_verify.kernel.laws import transcendentals as laws
from bl_verify.kernel.sequents import Step
from bl_verify.logic.terms import ONE, Op, Term, const
from bl_verify.prover.transcendentals.models import CurveModel, logarithm
from bl_verify.prover.transcendentals.sums import CallsOnCurve, Weighted, joined, negated

_1 = Fraction(1)
_ORDERS = (2, 3, 4, 5, 7)
# Each pattern of weights, its cost, and the most calls among which it is tried everywhere.
_PATTERNS = [
    ((1,), 1, math.inf),
    ((1, -1), 1.2, 40),
    ((1, 1), 2, 12),
    ((1, 1, -1), 2.5, 9),
    ((1, -2), 4, 6),
    ((1, 2), 5, 6),
    ((1, 1, 1), 5, 6),
    ((1, 1, -2), 4, 6),
    ((1, 1, -1, -1), 4, 6),
]
_NEAR_ONE, _MOST_POWERS = 1e-6, 20
_FOR_A_HELPER, _OF_A_FACTOR = 2.5, 3
# Of a logarithm. Floats hold a few factors of this size.
FARTHEST = 200


@dataclass(frozen=True)
class SameOrder:
    """`keeps_order`."""

    weighted: Weighted
    number: Fraction = _1
    bits: int = 0

    def step(self, curve: CallsOnCurve) -> Step:
        settings = const(self.number), const(self.bits)
        return laws.keeps_order.step(*settings, *curve.arguments(self.weighted))

    def is_broken_by(self, model: CurveModel) -> bool:
        if not (found := model.roughly(self.weighted)):
            return False
        (u, true, error), at = found, _float_logarithm(self.number)
        if self.bits:
            error += 2.0 ** (2 - self.bits)
            return (u < at - error and true >= at) or (u > at + error and true <= at)
        return (u > error) - (u < -error) != (true > error) - (true < -error)


@dataclass(frozen=True)
class Approximant:
    """`bounds_the_logarithm`. At the order 1 it is a tangent."""

    weighted: Weighted
    order: int = 1
    number: Fraction = _1
    bits: int = 0

    def step(self, curve: CallsOnCurve) -> Step:
        settings = const(self.order), const(self.number), const(self.bits)
        return laws.bounds_the_logarithm.step(*settings, *curve.arguments(self.weighted))

    def is_broken_by(self, model: CurveModel) -> bool:
        if not (found := model.roughly(self.weighted)):
            return False
        (u, true, error), at = found, _float_logarithm(self.number)
        sign = 1 if self.order % 2 else -1
        if sign * (u - true) <= error or (sign < 0 and true < at - error):
            return False
        x = math.exp(min(true - at, FARTHEST / self.order))
        above, below = (_at(each, x) for each in laws.approximant(self.order))
        margin = sign * (u - at - above / below)
        return margin > (2.0 ** (2 - self.bits) if self.bits else error)


@dataclass(frozen=True)
class StrictTangent:
    """`meets_its_tangent_once`."""

    weighted: Weighted

    def step(self, curve: CallsOnCurve) -> Step:
        return laws.meets_its_tangent_once.step(*curve.arguments(self.weighted))

    def is_broken_by(self, model: CurveModel) -> bool:
        if not (found := model.roughly(self.weighted)):
            return False
        u, true, error = found
        return abs(true) > _NEAR_ONE and u > math.expm1(min(true, FARTHEST)) - error


@dataclass(frozen=True)
class Taylor:
    """`bounds_the_exponential`."""

    weighted: Weighted
    order: int

    def step(self, curve: CallsOnCurve) -> Step:
        return laws.bounds_the_exponential.step(const(self.order), *curve.arguments(self.weighted))

    def is_broken_by(self, model: CurveModel) -> bool:
        if not (found := model.roughly(self.weighted)):
            return False
        u, true, error = found
        series = _at([1 / math.factorial(j) for j in range(self.order + 1)], max(-1e9, min(u, 1e9)))
        sign = 1 if self.order % 2 or u > 0 else -1
        bound = math.log(series) if series > 0 else -math.inf
        return sign * (u - true) > error and sign * (bound - true) > error


@dataclass(frozen=True)
class Chord:
    """`is_above_its_chord`."""

    weighted: Weighted
    first: Fraction
    last: Fraction
    bits: int

    def step(self, curve: CallsOnCurve) -> Step:
        settings = const(self.first), const(self.last), const(self.bits)
        return laws.is_above_its_chord.step(*settings, *curve.arguments(self.weighted))

    def is_broken_by(self, model: CurveModel) -> bool:
        if not (found := model.roughly(self.weighted)):
            return False
        (u, true, error), low, high = found, logarithm(self.first), logarithm(self.last)
        if not (low < high and low - error <= true <= high + error):
            return False
        along = math.expm1(true - low) / math.expm1(high - low)
        return u < low + along * (high - low) - error - 2.0 ** (2 - self.bits)


@dataclass(frozen=True)
class Bernoulli:
    """`bernoulli`."""

    power: Term
    other: Term = ONE

    def step(self, curve: CallsOnCurve) -> Step:
        return laws.bernoulli.step(self.power, self.other)

    def is_broken_by(self, model: CurveModel) -> bool:
        base = ONE if self.other is ONE else self.other.args[0]
        terms = *self.power.args, self.power, base, self.other
        x, t, p, y, q = values = [_1 if term is ONE else model.values[term] for term in terms]
        if not all(isinstance(each, Fraction) for each in values) or min(x, y) <= 0:
            return False
        gap = y * p - q * (y + t * (x - y))
        return bool((0 <= t <= 1 and gap > 0) or (not 0 < t < 1 and gap < 0))


CurveLemma = SameOrder | Approximant | StrictTangent | Taylor | Chord | Bernoulli


def exact_lemmas(curve: CallsOnCurve) -> dict[CurveLemma, float]:
    """Those that need no bounds on a number's logarithm, and their costs."""
    zeros = curve.relations.zeros
    found: dict[CurveLemma, float] = {
        SameOrder(each): 0.5 * _helping(curve, each) * _for_degree(each) for each in zeros
    }
    for weighted, cost in _sums(curve).items():
        degree = sum(abs(weight) for _, weight in weighted)
        cost *= _for_degree(weighted, free=2)
        found.setdefault(SameOrder(weighted), cost)
        for side in (weighted, negated(weighted)) if weighted not in zeros else ():
            found[Approximant(side)] = cost * (1 + degree / 4)
            found[StrictTangent(side)] = 1.5 * found[Approximant(side)]
            for order in _ORDERS if cost < 2 * _FOR_A_HELPER and degree <= 3 else ():
                for lemma in (Approximant(side, order), Taylor(side, order)):
                    found[lemma] = cost * degree * 4 * order
    powers = [call for call in curve.calls if call.op is Op.REAL_POW]
    for power, other in product(powers, [ONE, *powers] if len(powers) <= _MOST_POWERS else [ONE]):
        if other is ONE or (other is not power and other.args[1] is power.args[1]):
            found[Bernoulli(power, other)] = 1.1
    return found


def _sums(curve: CallsOnCurve) -> dict[Weighted, float]:
    found = {each: _helping(curve, each) for each in curve.written}
    points: list[Weighted] = [((at, 1),) for at in range(len(curve.calls))]
    points[curve.own : curve.own] = constants = [x for x in curve.relations.constants if len(x) > 1]
    for weights, cost, most in _PATTERNS:
        usable = points if len(points) <= most else points[: curve.own + len(constants)]
        for chosen in _choices(usable, weights) if len(usable) <= most else ():
            budget.check(50)
            if weighted := joined(zip(chosen, weights, strict=True)):
                found.setdefault(weighted, cost * _helping(curve, weighted))
    return {each: _OF_A_FACTOR * _helping(curve, each) for each in curve.with_a_factor} | found


def _choices(points: list[Weighted], weights: tuple[int, ...]) -> Iterator[tuple[Weighted, ...]]:
    """A point for each weight. Equal weights come together, and their order does not matter."""
    count = weights.count(weights[0])
    for first in combinations(points, count):
        others = [x for x in points if x not in first] if count < len(weights) else []
        for rest in combinations(others, len(weights) - count):
            yield *first, *rest


def _for_degree(weighted: Weighted, free: int = 4) -> float:
    """What a high power of the v adds to the cost."""
    highest = max(sum(max(0, sign * k) for _, k in weighted) for sign in (1, -1))
    return max(1, highest / free) ** 2


def _helping(curve: CallsOnCurve, weighted: Weighted) -> float:
    return _FOR_A_HELPER if weighted[-1][0] >= curve.own else 1


def _at(coefficients: Iterable[float], x: float) -> float:
    return sum(c * x**power for power, c in enumerate(coefficients))


def _float_logarithm(number: Fraction) -> float:
    return 0.0 if number is _1 else logarithm(number)
