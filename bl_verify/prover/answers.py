"""The answers to one question: is there a t-norm of the logic, and a point, where this holds?"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from bl_verify.base import budget
from bl_verify.base.errors import TooLarge
from bl_verify.kernel.rejection import Rejected
from bl_verify.kernel.sequents import LEAF, Plan, Step
from bl_verify.prover.encodings.models import Witness
from bl_verify.prover.evidence import Evidence


class Cause(Enum):
    """Why a question was left open. The value is how that is said, with a place for details."""

    LATE = "the time ran out{}"
    SOLVABLE = "it has a solution"
    NOT_GUESSED = "no simple values meet it"
    GAVE_UP = "the solver gave up{}"
    SOLVER_FAILED = "the solver {}"
    TOO_LARGE = "{}"
    NOT_REPLAYED = "the solver found a solution, but {}"
    NO_INSTANCES = "no terms were found that serve as the witnesses of a quantifier{}"
    NO_LAWS = (
        "no laws of logarithms and powers were found that prove it, and no values that refute it"
    )
    REJECTED = (
        "A FAULT IN BL-VERIFY: the kernel rejects the proof that was found, as {}; please report it"
    )
    BEYOND_MEANS = (
        "it does not follow from what is known of the means of its random variables, and no "
        "counterexample was found\ntry: prove a step as its own claim, and name it with `using`"
    )
    UNSUPPORTED = "it has {}"
    NOT_IN_MTL = (
        "it holds for every continuous t-norm and every small chain that was tried, but no proof "
        "was found from the laws of MTL\ntry: prove a step as its own claim, and name it with "
        "`using`"
    )


class Found(NamedTuple):
    """A witness that was confirmed: by the exact semantics, unless `replayed` says otherwise."""

    witness: Witness
    method: str
    evidence: Evidence = ()
    replayed: str = "exactly"


class Impossible(NamedTuple):
    """The `plan` starts from the denial of the condition. The evidence closes its leaves."""

    method: str
    evidence: Evidence
    plan: Plan = (LEAF,)


class Planned(NamedTuple):
    """Steps, and what z3 said of their leaves."""

    plan: Plan = ()
    evidence: Evidence = ()


def joined(*parts: Planned | Step) -> Planned:
    proofs = [Planned((part,)) if isinstance(part, Step) else part for part in parts]
    steps = (step for each in proofs for step in each.plan)
    return Planned(tuple(steps), tuple(x for each in proofs for x in each.evidence))


class Undecided(NamedTuple):
    cause: Cause
    details: str = ""
    evidence: Evidence = ()

    @property
    def reason(self) -> str:
        return self.cause.value.format(self.details)


Answer = Found | Impossible | Undecided
LATE = Undecided(Cause.LATE)


def is_late(answer: Answer) -> bool:
    return isinstance(answer, Undecided) and answer.cause is Cause.LATE


class Question(ABC):
    """If its answer is late, it may be asked again, and then goes on from where it was."""

    def ask(self) -> Answer:
        try:
            return self._answer()
        except TooLarge as error:
            return Undecided(Cause.TOO_LARGE, error.cause)
        except Rejected as fault:
            return Undecided(Cause.REJECTED, str(fault))
        except budget.Exhausted:
            return self._late()

    @abstractmethod
    def _answer(self) -> Answer: ...

    def _late(self) -> Undecided:
        return LATE


class Cases:
    """Questions that take turns, until one has a solution or all have an answer."""

    def __init__(self, questions: Iterable[Question], steps: float) -> None:
        self._questions = dict(enumerate(questions))
        self._schedule = budget.Schedule(self._questions, steps)
        self._answers: list[Answer] = [LATE] * len(self._questions)

    def answers(self) -> list[Answer]:
        """Those that are not known yet are late."""
        try:
            for at in self._schedule:
                with self._schedule.turn():
                    self._answers[at] = answer = self._questions[at].ask()
                    if is_late(answer):
                        raise budget.Exhausted
                    if isinstance(answer, Found):
                        break
                    del self._questions[at]
        except budget.Exhausted:
            pass
        return self._answers
