"""The exact values of a term with quantifiers at one point, for which the prover is asked."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from bl_verify.kernel.definedness import defined
from bl_verify.kernel.pinning import Pins
from bl_verify.logic.logics import OneTNorm
from bl_verify.logic.quantifiers import Quantified, primed_variables
from bl_verify.logic.semantics import Undefined, trace
from bl_verify.logic.terms import ALWAYS, Op, Term, all_of, apply, as_condition
from bl_verify.prover.answers import Found, Undecided
from bl_verify.prover.optimum import infimum, supremum
from bl_verify.prover.search import search


class Unevaluated(Exception):
    """A quantifier was not decided. The message says why."""


class Point:
    """`instances` has the values that decided a false `forall`, a true `exists` or a fault."""

    def __init__(self, tnorm: OneTNorm, values: Mapping[str, Any]) -> None:
        self._tnorm, self._values = tnorm, values
        self.instances: dict[Term, dict[str, Any]] = {}
        # For a quantifier with a fault: the values of that fault's term and operand.
        self._faults: dict[Term, dict[Term, Any]] = {}

    def trace(self, term: Term) -> dict[Term, Any]:
        """As `semantics.trace`, with the term and operand of its fault inside a quantifier."""
        found = trace(term, self._tnorm, self._values, self._value)
        at_fault = (x for x in self._faults if found.get(x) is found[term])
        return next((self._faults[x] for x in at_fault), {}) | found

    def _value(self, term: Term) -> Any:
        op, bound, body, filter = Quantified.of(term, primed_variables(term, self._values))
        whole = body if body.is_condition else apply(Op.POWER, body, value=1)
        whole = whole if filter is ALWAYS else apply(Op.IMPLIES, filter, as_condition(whole))
        sound = defined(whole)
        if sound is not ALWAYS and self._is_met(apply(Op.NOT, sound), term, bound):
            inner = Point(self._tnorm, {**self._values, **self.instances[term]})
            found = inner.trace(whole)
            if isinstance(fault := found[whole], Undefined):
                self._faults[term] = {part: found[part] for part in fault}
                for nested in (x for x in inner.instances if found.get(x) is fault):
                    self.instances[term] |= inner.instances[nested]
                return fault
            raise Unevaluated("the solver's fault did not replay")
        if op is Op.AND:
            return not self._is_met(apply(Op.NOT, body), term, bound)
        if op is Op.OR:
            return self._is_met(body, term, bound)
        pins = Pins()
        body, filter = pins.at(body, self._values), pins.at(filter, self._values)
        extreme = infimum if op is Op.MIN else supremum
        optimum = extreme(body, all_of([pins.condition, filter]), self._tnorm)
        if optimum and optimum.value is None:
            raise Unevaluated(optimum.reason)
        return optimum.value if optimum else Fraction(op is Op.MIN)

    def _is_met(self, condition: Term, term: Term, bound: tuple[Term, ...]) -> bool:
        pins = Pins()
        pinned = pins.at(condition, self._values)
        answer = search(all_of([pins.condition, pinned]), self._tnorm)
        if isinstance(answer, Undecided):
            raise Unevaluated(answer.reason)
        if isinstance(answer, Found):
            values = answer.witness.values
            self.instances[term] = {
                x.value.name: values.get(x.value.name, Fraction(0)) for x in bound
            }
        return isinstance(answer, Found)
