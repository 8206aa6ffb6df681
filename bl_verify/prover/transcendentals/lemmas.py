"""The laws that the search may state, each with its cost, and whether a model breaks it.

The cost stands for how much harder a law makes the leaf, and for how seldom a proof needs it.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import combinations, product
from typing import NamedTuple

from bl_verify.base import budget, limits
from bl_verify.kernel.laws import transcendentals as laws
from bl_verify.kernel.sequents import Step
from bl_verify.logic.intervals import simplest_between
from bl_verify.logic.series import exp_between, log_between
from bl_verify.logic.terms import ONE, Op, Term, bits, const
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
_FOR_A_HELPER = 2.5
# Of a logarithm, and of the way from one anchor to the next.
_FARTHEST, _LONGEST_STRIDE = 200, Fraction(8)
_SIMPLE_BITS, _MOST_BITS, _STEPS_AN_ANCHOR = 12, 48, 1_000


class SameOrder(NamedTuple):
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


class Approximant(NamedTuple):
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
        x = math.exp(min(true - at, _FARTHEST / self.order))
        above, below = (_at(each, x) for each in laws.approximant(self.order))
        margin = sign * (u - at - above / below)
        return margin > (2.0 ** (2 - self.bits) if self.bits else -error)


class Taylor(NamedTuple):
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
        return sign * (u - true) > error and sign * (bound - true) > -error


class Chord(NamedTuple):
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


class Bernoulli(NamedTuple):
    """`bernoulli`."""

    power: Term
    other: Term = ONE

    def step(self, curve: CallsOnCurve) -> Step:
        return laws.bernoulli.step(*self)

    def is_broken_by(self, model: CurveModel) -> bool:
        base = ONE if self.other is ONE else self.other.args[0]
        terms = *self.power.args, self.power, base, self.other
        x, t, p, y, q = values = [_1 if term is ONE else model.values[term] for term in terms]
        if not all(isinstance(each, Fraction) for each in values) or min(x, y) <= 0:
            return False
        gap = y * p - q * (y + t * (x - y))
        return bool((0 <= t <= 1 and gap > 0) or (not 0 < t < 1 and gap < 0))


CurveLemma = SameOrder | Approximant | Taylor | Chord | Bernoulli


def exact_lemmas(curve: CallsOnCurve) -> dict[CurveLemma, float]:
    """Those that need no bounds on a number's logarithm, and their costs."""
    zeros, _ = curve.relations
    found: dict[CurveLemma, float] = {
        SameOrder(each): 0.5 * _helping(curve, each) for each in zeros
    }
    for weighted, cost in _sums(curve).items():
        degree = sum(abs(weight) for _, weight in weighted)
        highest = max(sum(max(0, sign * k) for _, k in weighted) for sign in (1, -1))
        cost *= max(1, highest / 2) ** 2
        found.setdefault(SameOrder(weighted), cost)
        for side in (weighted, negated(weighted)) if weighted not in zeros else ():
            found[Approximant(side)] = cost * (1 + degree / 4)
            for order in _ORDERS if cost < 2 * _FOR_A_HELPER and degree <= 3 else ():
                for lemma in (Approximant(side, order), Taylor(side, order)):
                    found[lemma] = cost * degree * 4 * order
    powers = [call for call in curve.calls if call.op is Op.REAL_POW]
    for power, other in product(powers, [ONE, *powers]):
        if other is ONE or (other is not power and other.args[1] is power.args[1]):
            found[Bernoulli(power, other)] = 1.1
    return found


def _sums(curve: CallsOnCurve) -> dict[Weighted, float]:
    found = {each: _helping(curve, each) for each in curve.written}
    points: list[Weighted] = [((at, 1),) for at in range(len(curve.calls))]
    points[curve.own : curve.own] = constants = [x for x in curve.relations[1] if len(x) > 1]
    for weights, cost, most in _PATTERNS:
        usable = points if len(points) <= most else points[: curve.own + len(constants)]
        for chosen in _choices(usable, weights) if len(usable) <= most else ():
            budget.spend(50)
            if weighted := joined(zip(chosen, weights, strict=True)):
                found.setdefault(weighted, cost * _helping(curve, weighted))
    return found


def _choices(points: list[Weighted], weights: tuple[int, ...]) -> Iterator[tuple[Weighted, ...]]:
    """A point for each weight. Equal weights come together, and their order does not matter."""
    count = weights.count(weights[0])
    for first in combinations(points, count):
        for rest in combinations([x for x in points if x not in first], len(weights) - count):
            yield *first, *rest


def _helping(curve: CallsOnCurve, weighted: Weighted) -> float:
    return _FOR_A_HELPER if weighted[-1][0] >= curve.own else 1


class Anchors:
    """Lemmas at numbers, which are chosen for each model so that it breaks them."""

    def __init__(self) -> None:
        self._numbers: dict[Weighted, set[Fraction]] = {}

    def against(self, model: CurveModel, weighted: Weighted, *, closely: bool) -> list[CurveLemma]:
        """The numbers lie between v and exp(u), one next to each: `closely` so, for a constant."""
        if not (point := model.exactly(weighted)) or not (gap := _gap(*point)):
            return []
        budget.spend(_STEPS_AN_ANCHOR)
        (u, v), width = point, min(abs(gap), _1) / (1_000 if closely else 16)
        precision = (width.denominator // width.numerator).bit_length() + 4
        finest = limits.LOGARITHM_BITS if closely and model.is_exact else _MOST_BITS
        far = u - gap + max(-_LONGEST_STRIDE, min(gap, _LONGEST_STRIDE))
        if precision > finest or max(abs(far), abs(u - gap)) > _FARTHEST:
            return []
        inward = 1 + width if gap > 0 else 1 / (1 + width)
        end = exp_between(far, precision + 8)[0] / (1 + (inward - 1) / 4)
        near = v if bits(v) <= _SIMPLE_BITS else simplest_between(*sorted([v, v * inward]))
        numbers = [*dict.fromkeys([near, simplest_between(*sorted([end / inward, end]))])]
        if gap > 0:
            return [Approximant(weighted, 1, c, precision * (c != 1)) for c in numbers]
        orders = [SameOrder(weighted, c, precision * (c != 1)) for c in numbers]
        return [*orders, *self._chords(weighted, near, v, precision)]

    def _chords(self, weighted: Weighted, c: Fraction, v: Fraction, bits: int) -> Iterator[Chord]:
        """Those over v, from the number c to the next ones that were chosen before."""
        known = self._numbers.setdefault(weighted, {_1})
        yield Chord(weighted, c, min((x for x in known if x > v), default=2 * c), bits)
        if c == v:
            yield Chord(weighted, max((x for x in known if x < c), default=c / 2), c, bits)
        known.add(c)


def _gap(u: Fraction, v: Fraction) -> Fraction | None:
    """About u - log v, unless that is 0 as far as can be told."""
    precision = 32
    while precision <= limits.LOGARITHM_BITS:
        low, high = log_between(v, precision)
        if u != low and abs(u - low) > 256 * (high - low):
            return u - low
        precision *= 4
    return None


def _at(coefficients: Iterable[float], x: float) -> float:
    return sum(c * x**power for power, c in enumerate(coefficients))


def _float_logarithm(number: Fraction) -> float:
    return 0.0 if number is _1 else logarithm(number)
