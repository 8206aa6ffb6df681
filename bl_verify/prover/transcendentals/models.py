"""What a solution of the leaf with unknowns makes of each call: a point, mostly off the curve."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

from bl_verify.base import budget
from bl_verify.base.errors import TooLarge
from bl_verify.kernel.laws.transcendentals import coordinates
from bl_verify.logic.semantics import Undefined, value_given
from bl_verify.logic.series import exp_between, log_between
from bl_verify.logic.terms import TRANSCENDENTAL, Op, Term, subterms
from bl_verify.prover.encodings.models import Witness
from bl_verify.prover.transcendentals.sums import CallsOnCurve, Weighted

_BITS, _LARGEST, _HALVINGS = 64, 1e100, 6
_STEPS_A_TERM, _STEPS_A_CALL = 10, 100
_MOST_TO_RESET, _NOISE = 12, 2**50


class CurveModel:
    """`values` has those of the calls and their parts."""

    def __init__(self, curve: CallsOnCurve, values: dict[Term, Any], *, is_exact: bool) -> None:
        self.is_exact = is_exact
        self._sums: dict[Weighted, tuple[float, float, float] | None] = {}
        self.values, self._points = values, dict[int, tuple[Fraction, Fraction]]()
        for at, call in enumerate(curve.calls):
            u, v = (values[each] for each in coordinates(call))
            operand = v if call.op is Op.EXP else values[call.args[0]]
            if Undefined not in map(type, (u, v, operand)) and min(v, operand) > 0:
                self._points[at] = u, v
        self._floats = {at: (as_float(u), logarithm(v)) for at, (u, v) in self._points.items()}

    def roughly(self, weighted: Weighted) -> tuple[float, float, float] | None:
        """The sum's u, the logarithm of its v, and their rounding error. None outside its guard."""
        if weighted not in self._sums:
            self._sums[weighted] = self._roughly(weighted)
        return self._sums[weighted]

    def _roughly(self, weighted: Weighted) -> tuple[float, float, float] | None:
        u = true = size = 0.0
        for at, weight in weighted:
            if not (point := self._floats.get(at)):
                return None
            x, y = weight * point[0], weight * point[1]
            u, true, size = u + x, true + y, size + abs(x) + abs(y)
        return u, true, size * 1e-14

    def exactly(self, weighted: Weighted) -> tuple[Fraction, Fraction] | None:
        """The sum's u and its v."""
        if not all(at in self._points for at, _ in weighted):
            return None
        parts = [(*self._points[at], weight) for at, weight in weighted]
        u, v = sum(k * u for u, _, k in parts), math.prod(v**k for _, v, k in parts)
        return Fraction(u), Fraction(v)


class RelaxedSolution:
    """Values for the variables, and for the `unknowns` of some calls. Any other is about right."""

    def __init__(self, curve: CallsOnCurve, unknowns: Mapping[Term, Term], found: Witness) -> None:
        self._curve, self._tnorm = curve, found.tnorm
        near = {name: _near(x) for name, x in found.values.items()}
        self._terms = subterms(curve.root, *(x for call in curve.calls for x in coordinates(call)))
        self._given = {
            term: near.get(variable.value.name, variable.value.range.simplest)
            for term in self._terms
            if (variable := unknowns.get(term, term)).range
        }
        self._values = self._with({})

    @property
    def model(self) -> CurveModel:
        return CurveModel(self._curve, self._values, is_exact=True)

    @property
    def has_a_negative_divisor(self) -> bool:
        """In the operand of a logarithm that is defined."""
        operands = (call.args[0] for call in self._curve.calls if call.op is Op.LOG)
        parts = ([self._values[x] for x in each.args] for each in operands if each.op is Op.DIV)
        return any(all(type(x) is Fraction and x < 0 for x in pair) for pair in parts)

    def tightened(self) -> CurveModel | None:
        """Another solution, with the same variables and with the calls nearer to the curve.

        It breaks fewer laws, so those are more likely the ones that a proof needs.
        """
        calls = [term for term in self._given if term.op in TRANSCENDENTAL]
        shares, best = dict.fromkeys(calls, Fraction(1)), None

        def takes(changed: dict[Term, Fraction]) -> bool:
            nonlocal shares, best
            with suppress(TooLarge):
                if (values := self._with(shares | changed))[self._curve.root] is True:
                    shares, best = shares | changed, values
                    return True
            return False

        for call in calls if len(calls) <= _MOST_TO_RESET else ():
            if sum(map(bool, shares.values())) > 1:
                takes({call: Fraction(0)})
        off, low, high = [call for call in calls if shares[call]], Fraction(0), Fraction(1)
        for _ in range(_HALVINGS):
            middle = (low + high) / 2 if low else high / 4
            low, high = (low, middle) if takes(dict.fromkeys(off, middle)) else (middle, high)
        return CurveModel(self._curve, best, is_exact=False) if best else None

    def _with(self, shares: Mapping[Term, Fraction]) -> dict[Term, Any]:
        """Each of these calls keeps only a share of its error."""
        values: dict[Term, Any] = {}
        budget.spend(_STEPS_A_TERM * len(self._terms) + _STEPS_A_CALL * len(self._curve.calls))
        for term in self._terms:
            if term in shares:
                values[term] = self._nearer(term, shares[term], [values[x] for x in term.args])
            elif term in self._given:
                values[term] = self._given[term]
            elif term.op in TRANSCENDENTAL or term.op is Op.SQRT:
                values[term] = _nearly(term, [values[arg] for arg in term.args])
            elif term.op in (Op.LE, Op.EQ) and _agree(*(values[arg] for arg in term.args)):
                values[term] = True
            else:
                values[term] = value_given(values, term, self._tnorm, {})
        return values

    def _nearer(self, call: Term, share: Fraction, operands: list[Any]) -> Any:
        given, before = self._given[call], [self._values[arg] for arg in call.args]
        if share == 1 and operands == before:
            return given
        true, was_true = _nearly(call, operands), _nearly(call, before)
        if isinstance(true, Undefined) or isinstance(was_true, Undefined):
            return given
        if call.op is Op.LOG:
            return true + share * (given - was_true)
        return true * (1 + share * (given / was_true - 1)) if was_true else given


def as_float(x: Fraction) -> float:
    return float(x) if abs(x) < _LARGEST else _LARGEST if x > 0 else -_LARGEST


def logarithm(x: Fraction) -> float:
    return math.log1p(x - 1) if 1 < 2 * x < 4 else math.log(x.numerator) - math.log(x.denominator)


def _agree(x: Any, y: Any) -> bool:
    """As far as the rounding of calls lets one tell."""
    return type(x) is type(y) is Fraction and abs(x - y) * _NOISE <= min(abs(x), abs(y)) + 1


def _near(x: Any) -> Fraction:
    return x if isinstance(x, Fraction) else Fraction(x.ends(_BITS)[0], 1 << _BITS)


def _nearly(term: Term, operands: list[Any]) -> Any:
    x, outside = operands[0], Undefined(term, term.args[0])
    if Undefined in map(type, operands) or (term.op is not Op.EXP and x < 0):
        return outside
    if term.op is Op.SQRT:
        top, bottom = x.as_integer_ratio()
        return Fraction(math.isqrt(top * bottom << 2 * _BITS), bottom << _BITS)
    if term.op is not Op.EXP and not x:
        return outside if term.op is Op.LOG else x
    if term.op is Op.LOG:
        return log_between(x, _BITS)[0]
    exponent = x if term.op is Op.EXP else operands[1] * log_between(x, _BITS)[0]
    return outside if abs(exponent) > 1_000 else exp_between(exponent, _BITS)[0]
