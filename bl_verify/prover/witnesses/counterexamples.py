"""A witness as a counterexample to a statement as it was written."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from bl_verify.base import budget
from bl_verify.kernel.definedness import defined
from bl_verify.language.numbers import show_point
from bl_verify.logic.binders import outermost
from bl_verify.logic.functions import Function, function_in, point_of
from bl_verify.logic.items import Statement
from bl_verify.logic.populations import ANYBODY, PEOPLE, attributes, speaks_of_people
from bl_verify.logic.quantifiers import is_quantified
from bl_verify.logic.semantics import Undefined, trace
from bl_verify.logic.terms import ALWAYS, Op, Term, all_of, apply, has_a_value, subterms
from bl_verify.prover.encodings.models import Witness
from bl_verify.prover.verdicts import Counterexample

# The values of its parts only explain a counterexample, and may be far harder to find.
_FOR_QUANTIFIERS = 3 * budget.SECOND


def as_listed(given: Mapping[str, Any], *roots: Term) -> dict[str, Any]:
    """A value for each variable and each function of these terms, in order of their names.

    If they speak of people, the population comes last.
    """
    parts = subterms(*roots)
    listed = sorted(t.value for t in parts if has_a_value(t))
    values = {each.name: given.get(each.name, each.range.simplest) for each in listed}
    for name in sorted({t.value for t in parts if t.op is Op.CALL}):
        function = function_in(given, name)
        rest = Fraction(0) if function.elsewhere is None else function.elsewhere
        values[point_of(name)] = function._replace(elsewhere=rest)
    if speaks_of_people(*roots):
        values[PEOPLE] = given.get(PEOPLE, ANYBODY).listing(attributes(*roots))
    return values


class Replay:
    """`value` is that of "the assumptions imply this goal", or None if it was not found.

    `parts` has those of its subterms. `instances` is a remark on the bound variables.
    """

    def __init__(self, statement: Statement, goal: Term, witness: Witness) -> None:
        self._tnorm, given = witness
        whole = [*statement.assumptions, *(each.condition for each in statement.goals)]
        self._values = as_listed(given, *whole)
        claim = apply(Op.IMPLIES, all_of(statement.assumptions), goal)
        self.instances = ""
        self.parts: dict[Term, Any] = {}
        self.value: Any
        if is_quantified(*whole):
            self.value = self._with_quantifiers(claim, goal)
        else:
            self.parts = trace(claim, self._tnorm, self._values)
            self.value = self.parts[claim]
            self._keep_points_that_matter()

    @property
    def counterexample(self) -> Counterexample:
        return Counterexample.at(self._values, self._tnorm)

    def _keep_points_that_matter(self) -> None:
        for key, function in self._values.items():
            if isinstance(function, Function):
                calls = (t for t in self.parts if t.op is Op.CALL and t.value == function.name)
                points = {
                    tuple(self.parts[x] for x in call.args): self.parts[call]
                    for call in calls
                    if not isinstance(self.parts[call], Undefined)
                }
                self._values[key] = Function(function.name, points)

    def _with_quantifiers(self, claim: Term, goal: Term) -> Any:
        """The search has shown that the claim is false here, if it is defined."""
        from bl_verify.prover.quantifiers.evaluation import Point, Unevaluated

        here = Point(self._tnorm, self._values)
        try:
            with budget.allow(_FOR_QUANTIFIERS, extra=True):
                self.parts = here.trace(claim)
        except (Unevaluated, budget.Exhausted):
            if (sound := defined(claim)) is ALWAYS:
                return False
            try:
                return False if here.trace(sound)[sound] is True else None
            except Unevaluated:
                budget.check()
                return None
        is_fault = isinstance(self.parts[claim], Undefined)
        parts = subterms(claim if is_fault else goal, operands=outermost)
        parts = [t for t in parts if not is_fault or self.parts[t] is self.parts[claim]]
        found = [show_point(here.instances[t]) for t in parts if t in here.instances]
        self.instances = f", where {'; '.join(found[:4])}" if found else ""
        return self.parts[claim]
