"""A condition with calls of functions, and no quantifier."""

from __future__ import annotations

from bl_verify.kernel.laws import quantifiers as rules
from bl_verify.kernel.laws.functions import Calls
from bl_verify.kernel.sequents import LEAF
from bl_verify.logic.logics import Logic
from bl_verify.logic.populations import speaks_of_people
from bl_verify.logic.terms import (
    Term,
)
from bl_verify.prover.answers import (
    Answer,
    Found,
    Impossible,
    Question,
)
from bl_verify.prover.encodings.models import Witness
from bl_verify.prover.plain import plain_question

BY_CALLS = (rules.name_calls.step(), LEAF)


class WithCalls(Question):
    """A condition with no quantifier, in which each call of a function becomes a variable."""

    def __init__(self, condition: Term, logic: Logic, *, finds: bool, polish: bool) -> None:
        self._calls = Calls(condition)
        self._plain = plain_question(self._calls.condition, logic, finds=finds, polish=polish)

    def _answer(self) -> Answer:
        if isinstance(answer := self._plain.ask(), Found):
            return answer._replace(witness=with_functions(self._calls, answer.witness))
        if not isinstance(answer, Impossible):
            return answer
        is_restated = speaks_of_people(self._calls.condition)
        return answer._replace(plan=(BY_CALLS[0], *answer.plan) if is_restated else BY_CALLS)


def with_functions(calls: Calls, witness: Witness) -> Witness:
    return Witness(witness.tnorm, calls.with_functions(*witness))
