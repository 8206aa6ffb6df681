"""Proving a condition with `forall` impossible, by the instances that match its terms."""

from __future__ import annotations

from math import inf

from bl_verify.base import budget
from bl_verify.kernel.sequents import Plan
from bl_verify.logic.logics import Logic
from bl_verify.logic.terms import (
    Term,
)
from bl_verify.prover.answers import (
    Impossible,
    Question,
    is_late,
)
from bl_verify.prover.evidence import with_role
from bl_verify.prover.matching.equations import Daring
from bl_verify.prover.quantifiers.calls import WithCalls
from bl_verify.prover.quantifiers.instances import Instantiation
from bl_verify.prover.quantifiers.matched import Widening

_FIRST_TURN = budget.SECOND / 3
# Each series starts afresh. Quotients make a leaf much harder, so they have one of their own.
WIDENINGS = [
    Widening(Daring.SOLVING, 0),
    Widening(Daring.GUESSING, 0),
    Widening(Daring.GUESSING, 1),
    Widening(Daring.SOLVING, 0),
    Widening(Daring.SOLVING, 2),
    Widening(Daring.GUESSING, 1),
    Widening(Daring.SOLVING, 0),
]
WITH_QUOTIENTS = [Widening(Daring.DIVIDING, 0)]


class ByMatching:
    """Ever more of the instances that match, with no solution to guide their choice."""

    def __init__(self, matrix: Term, logic: Logic, widenings: list[Widening]) -> None:
        self._logic, self._widenings = logic, widenings
        self._instances = Instantiation(matrix, logic, by_matching=True)
        self._grounds = [matrix]
        self._asked: dict[int, tuple[Question, Plan]] = {}
        self._schedule = budget.Schedule(range(len(widenings)), _FIRST_TURN)

    def proof(self) -> Impossible | None:
        """It goes on from where it was, each time that it is given more steps."""
        for at in self._schedule:
            self._widen_to(at)
            if at in self._asked:
                with self._schedule.turn():
                    question, plan = self._asked[at]
                    if isinstance(answer := question.ask(), Impossible):
                        return on_instances(answer, plan)
                    if is_late(answer):
                        raise budget.Exhausted
        return None

    def _widen_to(self, at: int) -> None:
        if at + 1 == len(self._grounds):
            with budget.allow(inf, extra=True):
                self._instances.matched.widen(self._grounds[-1], self._widenings[at])
                ground = self._instances.ground()
            if any(self._instances.in_use.values()) and ground not in self._grounds:
                question = WithCalls(ground, self._logic, finds=False, polish=False)
                self._asked[at] = question, self._instances.plan
            self._grounds.append(ground)


def on_instances(answer: Impossible, plan: Plan) -> Impossible:
    method = f"{answer.method}, on instances of the quantifiers"
    return Impossible(method, with_role(answer.evidence, "instances"), plan + answer.plan)
