"""Verdicts: is a statement well defined, does it hold, and can its assumptions be met?"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from math import inf
from typing import Any, NamedTuple

from bl_verify.base import budget
from bl_verify.base.errors import Place, TooLarge
from bl_verify.kernel.definedness import defined
from bl_verify.kernel.obligations import Failure, failures
from bl_verify.language import explanation
from bl_verify.language.printer import show
from bl_verify.logic.items import Goal, Statement
from bl_verify.logic.logics import Logic
from bl_verify.logic.semantics import Undefined
from bl_verify.logic.sizes import Size, Sizes
from bl_verify.logic.terms import ALWAYS, Op, Term, all_of, apply
from bl_verify.prover.answers import LATE, Cases, Cause, Found, Impossible, Undecided
from bl_verify.prover.evidence import Evidence, with_role
from bl_verify.prover.leaves import Guess
from bl_verify.prover.search import exclude, question
from bl_verify.prover.verdicts import Counterexample, Verdict, point_fields
from bl_verify.prover.witnesses.counterexamples import Replay

_DEFINED, _GOAL, _MET = "definedness", "a goal", "whether the assumptions can be met"
_FIRST_TURN = budget.SECOND / 2


class Decision(NamedTuple):
    """`goal` is the one that failed or is undecided; `operand`, the one that is ill-defined."""

    verdict: Verdict
    method: str
    reason: str | None = None
    counterexample: Counterexample | None = None
    sides: tuple[tuple[str, Any], ...] = ()
    goal: Goal | None = None
    operand: Term | None = None
    size: Size = ()
    evidence: Evidence = ()
    # Whether it is undecided only because the budget ran out.
    is_late: bool = False

    @classmethod
    def undecided(cls, answer: Undecided, doubt: str = "") -> Decision:
        return cls(Verdict.UNKNOWN, "z3", doubt + answer.reason, is_late=answer.cause is Cause.LATE)

    def after(self, evidence: Evidence) -> Decision:
        """This decision, resting on some earlier evidence too."""
        return self._replace(evidence=(*evidence, *self.evidence))

    def fields(
        self, place: Place | None, places: dict[Term, Place], sizes: Sizes | None = None
    ) -> dict[str, Any]:
        """This decision as the fields of a `Result`, for an item at `place`."""
        return {
            "verdict": self.verdict,
            "method": self.method,
            "reason": self.reason,
            **point_fields(self.counterexample, self.size, sizes),
            "sides": self.sides,
            "sizes": sizes and str(sizes),
            "file": place and place.file,
            "line": self.goal.line if self.goal and self.goal.line else place and place.line,
            "_place": places.get(self.operand) if self.operand else None,
            "_evidence": self.evidence,
        }


TOO_LATE = Decision.undecided(LATE)


def decide(statements: Iterable[Statement], logic: Logic) -> Decision:
    """Decide statements that must all hold. They are vacuous if none's assumptions can be met."""
    statements = list(statements)
    decision = Validity(statements, logic).decide()
    if decision.verdict is Verdict.PROVED:
        return unless_vacuous(decision, statements, logic)
    return decision


def proof_of(condition: Term, assumptions: Iterable[Term], logic: Logic) -> Evidence | None:
    """The evidence that the condition is defined and true under the assumptions, if it is found."""
    claim = apply(Op.IMPLIES, all_of(assumptions), condition)
    evidence: Evidence = ()
    with suppress(budget.Exhausted):
        for part, role in ((defined(claim), _DEFINED), (claim, _GOAL)):
            if part is not ALWAYS:
                answer = exclude(apply(Op.NOT, part), logic)
                if not isinstance(answer, Impossible):
                    return None
                evidence += with_role(answer.evidence, role)
        return evidence
    return None


def holds(condition: Term, assumptions: Iterable[Term], logic: Logic) -> bool:
    return proof_of(condition, assumptions, logic) is not None


class Validity:
    """Is there a point where something is undefined, or else one where a goal fails?"""

    def __init__(
        self, statements: list[Statement], logic: Logic, guess: Guess = "meanwhile"
    ) -> None:
        self._statements, self._logic, self._guess = statements, logic, guess

    @cached_property
    def _questions(self) -> list[Failure]:
        return failures(self._statements)

    @cached_property
    def _cases(self) -> Cases:
        found = (question(each, self._logic, guess=self._guess) for *_, each in self._questions)
        return Cases(found, _FIRST_TURN)

    def decide(self) -> Decision:
        """If the decision is late, this goes on from where it was when it is called again."""
        try:
            return self._decision()
        except budget.Exhausted:
            return TOO_LATE
        except RecursionError:
            return Decision(Verdict.UNKNOWN, "z3", "its quantifiers are nested too deeply")

    def _decision(self) -> Decision:
        asked = list(zip(self._questions, self._cases.answers(), strict=True))
        evidence = tuple(
            each
            for (statement, goal, _), answer in asked
            for each in with_role(answer.evidence, _role(_GOAL if goal else _DEFINED, statement))
        )
        for (statement, goal, _), answer in asked:
            if isinstance(answer, Found):
                with budget.allow(inf, extra=True):
                    failed = failure(statement, goal, answer)
                return failed.after(tuple(each for each in evidence if each.settled))
        is_late = any(isinstance(x, Undecided) and x.cause is Cause.LATE for _, x in asked)
        for (statement, goal, _), answer in asked:
            if isinstance(answer, Undecided):
                unknown = Decision.undecided(answer, "" if goal else "it may be ill-defined: ")
                unknown = unknown._replace(goal=goal, size=statement.size, is_late=is_late)
                return unknown.after(evidence)
        methods = dict.fromkeys(
            a.method for (_, goal, _), a in asked if goal and isinstance(a, Impossible)
        )
        return Decision(Verdict.PROVED, f"z3: {'; '.join(methods)}", evidence=evidence)


def _role(role: str, statement: Statement) -> str:
    size = " by ".join(map(str, statement.size))
    return f"{role}, at size {size}" if size else role


def unless_vacuous(proved: Decision, statements: list[Statement], logic: Logic) -> Decision:
    """The decision stands if some point meets some statement's assumptions."""
    premises = [all_of(statement.assumptions) for statement in statements]
    if ALWAYS in premises:
        return proved
    answers = Cases((question(x, logic, polish=False) for x in premises), _FIRST_TURN).answers()
    evidence = proved.evidence + tuple(
        obligation
        for statement, answer in zip(statements, answers, strict=True)
        for obligation in with_role(answer.evidence, _role(_MET, statement))
    )
    if any(isinstance(answer, Found) for answer in answers):
        return proved._replace(evidence=tuple(each for each in evidence if each.settled))
    for answer in answers:
        if isinstance(answer, Undecided):
            return Decision.undecided(answer, "it may be vacuous: ").after(evidence)
    reason = "no values meet the assumptions, so it says nothing"
    return Decision(Verdict.VACUOUS, "z3", reason, evidence=evidence)


def failure(statement: Statement, goal: Goal | None, found: Found) -> Decision:
    """Replay the witness on the statement as it was written, and say what goes wrong."""
    premise = all_of(statement.assumptions)
    for each in [goal] if goal else statement.goals:
        try:
            replay = Replay(statement, each.condition, found.witness)
        except TooLarge as error:
            return Decision(Verdict.UNKNOWN, "z3", error.cause, goal=each)
        replayed = Decision(
            Verdict.REFUTED,
            f"z3: {found.method}; replayed {found.replayed}",
            counterexample=replay.counterexample,
            size=statement.size,
        )
        if isinstance(undefined := replay.value, Undefined):
            return replayed._replace(
                verdict=Verdict.ILL_DEFINED,
                reason=explanation.fault(undefined, replay.parts) + replay.instances,
                goal=None if isinstance(replay.parts.get(premise), Undefined) else each,
                operand=undefined.operand,
            )
        if goal and replay.value is False:
            text = show(goal.condition, explanation.WIDTH)
            what = "is not 1" if goal.condition.op is Op.HOLDS else "is false"
            reason = f"{goal.label}`{text}` {what}"
            sides = explanation.sides(goal.condition, replay.parts) if replay.parts else ()
            return replayed._replace(reason=reason + replay.instances, sides=sides, goal=goal)
    return Decision(Verdict.UNKNOWN, "z3", "the solver's counterexample did not replay")
