"""Putting one question to z3 in several encodings and with several tactics, in turns.

None of them wins everywhere.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, NamedTuple

from bl_verify.base import budget
from bl_verify.logic.logics import Logic
from bl_verify.logic.terms import Term
from bl_verify.prover.answers import Answer, Cause, Undecided
from bl_verify.prover.encodings.encoder import TooManyViews
from bl_verify.prover.encodings.models import read_model
from bl_verify.prover.encodings.script import Script
from bl_verify.prover.evidence import Evidence, Obligation
from bl_verify.prover.routes import Encoding, Route
from bl_verify.prover.solving.solver import Z3, GaveUp, NoAnswer

_LINEAR = "(using-params smt :arith.solver 6)"
# Where most lemmas have no case split, z3's filter for relevance costs more than it saves.
_EVERY_ATOM = "(using-params smt :arith.solver 6 :relevancy 0 :auto_config false)"
_NONLINEAR = ("qfnra-nlsat", "smt", "qfnra")
# nlqsat gives up on an `ite` that is a number, and its luck turns on the order of the unknowns.
_NLQSAT = [
    f"(then simplify blast-term-ite {step} simplify nlqsat)" for step in ("skip", "qe-light")
]
_QUANTIFIED = {
    False: ("(then simplify blast-term-ite qsat)", "qsat", "smt"),
    True: (*_NLQSAT, "smt"),
}
_FIRST_TURN = budget.SECOND / 10
# A longer script gets a longer turn.
_USUAL_CHARACTERS = 60_000


class Reply(NamedTuple):
    """What z3 said of a route's script. Until it is asked again, it holds the model, if any.

    Unless `is_final`, lemmas will be added to the script, and z3 asked again.
    """

    route: Route
    encoding: Encoding
    satisfiable: bool
    is_final: bool = True


# It makes an answer of a reply, or else lets the turns go on.
Judge = Callable[[Reply], Answer | None]
_Meanwhile = Callable[[], Answer | None]


@dataclass
class _Attempt:
    route: Route
    tactic: str | None = None


class Portfolio:
    """`failure` is why the last route ended without a reply, if one did."""

    def __init__(self, routes: Iterable[Route]) -> None:
        self.failure: Undecided | None = None
        self._schedule = budget.Schedule(map(_Attempt, routes), _FIRST_TURN)
        self._built: dict[Route, Encoding] = {}
        self._replied: set[Route] = set()

    def run(
        self, judge: Judge, meanwhile: _Meanwhile | None = None, *, pauses: bool = True
    ) -> Answer | None:
        """The first answer, or None if each route ends without one. It can be run again.

        `meanwhile` is called after each turn in which z3 did not reply. If it `pauses`, even a lone
        route's first turn ends for that.
        """
        for attempt in self._schedule:
            if attempt.route in self._replied:
                continue
            try:
                answer = self._turn(attempt, judge, meanwhile if pauses else None)
            except NoAnswer as failure:
                cause = Cause.GAVE_UP if isinstance(failure, GaveUp) else Cause.SOLVER_FAILED
                answer, self.failure = None, Undecided(cause, str(failure))
            except TooManyViews:
                details = "too many values mix connectives with arithmetic"
                answer, self.failure = None, Undecided(Cause.TOO_LARGE, details)
            if not answer and meanwhile and attempt.route not in self._replied:
                answer = meanwhile()
            if answer:
                return answer
        return None

    def _turn(self, attempt: _Attempt, judge: Judge, meanwhile: _Meanwhile | None) -> Answer | None:
        route, schedule = attempt.route, self._schedule
        encoding = self._built[route] = self._built.get(route) or route.build()
        relaxation = encoding.relaxation
        if attempt.tactic is None:
            first, *others = (route.tactic,) if route.tactic else _tactics(encoding.script)
            attempt.tactic = _EVERY_ATOM if relaxation and not relaxation.has_cases else first
            for other in others if route.exact else ():
                schedule.add(_Attempt(route, other))
        tactic, began = attempt.tactic, budget.spent()
        weight = route.share * max(1, len(str(encoding.script)) / _USUAL_CHARACTERS)
        pauses = bool(meanwhile) and not schedule.rounds
        # A lone route's pause makes z3 start again, which on a long script costs too much.
        if meanwhile and pauses and len(schedule) == 1 and weight > route.share and not relaxation:
            if answer := meanwhile():
                return answer
            pauses = False
        with schedule.turn(weight, even_alone=pauses):
            while (satisfiable := Z3.is_satisfiable(str(encoding.script), tactic)) and relaxation:
                model = read_model(relaxation.asked(), Z3.values(relaxation.asked()))
                if answer := judge(Reply(route, encoding, satisfiable, is_final=False)):
                    return answer
                with budget.allow(max(budget.steps_left(), schedule.steps * weight), extra=True):
                    if not relaxation.refine(model):
                        break
                began = budget.spent()
        if schedule.was_cut_short:
            # Where one query took most of the turn, the other search may suit it better.
            if relaxation and budget.spent() - began > schedule.steps * route.share / 3:
                attempt.tactic = _LINEAR if tactic == _EVERY_ATOM else _EVERY_ATOM
            return None
        with schedule.turn(weight):
            answer = judge(Reply(route, encoding, satisfiable))
            self._replied.add(route)
            return answer
        return None

    def late(self, condition: Term, logic: Logic) -> Undecided:
        built = (encoding for route, encoding in self._built.items() if route.proves)
        is_hard = any(encoding.is_nonlinear for encoding in built)
        details = " on nonlinear arithmetic" if is_hard else ""
        return Undecided(Cause.LATE, details, self.evidence(condition, logic, "unknown"))

    def evidence(
        self, condition: Term, logic: Logic, answer: Literal["sat", "unknown"]
    ) -> Evidence:
        """The script that asks the very question; if none was built, one that could prove."""
        if not (proving := [route for route in self._built if route.proves]):
            return ()
        return asked(condition, logic, self._built[max(proving, key=lambda x: x.exact)], answer)


def asked(
    condition: Term,
    logic: Logic,
    encoding: Encoding,
    answer: Literal["sat", "unsat", "unknown"],
    *,
    settled: bool = True,
) -> Evidence:
    question = condition, logic, encoding.method, str(encoding.script)
    return (Obligation(*question, answer, settled and answer != "unknown", condition),)


def core(encoding: Encoding, lines: list[int]) -> Container[int]:
    """Of these lines of a script with no model, those that z3 needs to see that."""
    has_cases = not encoding.relaxation or encoding.relaxation.has_cases
    with suppress(NoAnswer):
        names = Z3.core(encoding.script.naming(lines), _LINEAR if has_cases else _EVERY_ATOM)
        return lines if names is None else {int(name[1:]) for name in names}
    return lines


def _tactics(script: Script) -> tuple[str, ...]:
    if script.quantified:
        return _QUANTIFIED[script.nonlinear]
    return _NONLINEAR if script.nonlinear else (_LINEAR,)
