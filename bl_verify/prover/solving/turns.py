"""Sharing the time among encodings and z3's tactics, none of which wins everywhere."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from math import ceil, inf
from time import monotonic
from typing import NamedTuple

from bl_verify.base.clock import Overdue, limit
from bl_verify.prover.encodings.encoder import TooManyViews
from bl_verify.prover.encodings.models import Model, read_model
from bl_verify.prover.encodings.script import Script
from bl_verify.prover.routes import Encoding, Refinable, Route
from bl_verify.prover.solving.solver import Z3, NoAnswer, OutOfTime

_LINEAR = ("smt",)
# Where most lemmas have no case split, z3's filter for relevance costs more than it saves.
_EVERY_ATOM = "(using-params smt :relevancy 0 :auto_config false)"
_NONLINEAR = ("qfnra-nlsat", "smt", "qfnra")
# nlqsat gives up on an `ite` that is a number, and its luck turns on the order of the unknowns.
_NLQSAT = [
    f"(then simplify blast-term-ite {step} simplify nlqsat)" for step in ("skip", "qe-light")
]
_QUANTIFIED = {False: ("qsat", "smt"), True: (*_NLQSAT, "smt")}
_FIRST_TURN_SECONDS = 0.1
_GROWTH = 3
# A longer script gets a longer turn.
_USUAL_LINES = 3_000
_MODEL_SECONDS = 10.0
# How far z3 may overrun its own time limit before its process is killed.
_GRACE_SECONDS = 0.15
_LONGEST_TURN_SECONDS = 2_000_000  # z3 counts milliseconds in 32 bits.


class Reply(NamedTuple):
    """What z3 said of a route's script. Until the next turn, it holds the model, if any.

    Unless `is_final`, lemmas will be added to the script, and z3 asked again.
    """

    route: Route
    encoding: Encoding
    satisfiable: bool
    is_final: bool = True


class Turns:
    """Iterating gives each route a turn, then longer ones, and yields each answer as it comes.

    A turn without an answer yields None. `reason` says why it all ended. A question that is put
    again with more time needs a `stretch`, or its first turns would end where they did before.
    """

    def __init__(
        self, routes: list[Route], deadline: float, *, pauses: bool = False, stretch: float = 1
    ) -> None:
        self._pauses, self._first_seconds = pauses, stretch * _FIRST_TURN_SECONDS
        self.reason: str | None = None
        self._deadline = deadline
        self._built: dict[Route, Encoding] = {}
        self._waiting: list[tuple[Route, str | None]] = [(route, None) for route in routes]
        self._later: list[tuple[Route, str | None]] = []

    def __iter__(self) -> Iterator[Reply | None]:
        seconds = self._first_seconds
        while self._waiting:
            if monotonic() >= self._deadline:
                built = [e for route, e in self._built.items() if route.proves]
                hard = any(encoding.script.nonlinear or encoding.lemmas for encoding in built)
                self.reason = f"the time ran out{' on nonlinear arithmetic' if hard else ''}"
                return
            yield from self._turn(*self._waiting.pop(0), seconds)
            if self._later and not self._waiting:
                self._waiting, self._later, seconds = self._later, [], seconds * _GROWTH

    def best_encoding(self) -> Encoding | None:
        """The encoding that asks the very question; if none was built, one that could prove."""
        proving = [route for route in self._built if route.proves]
        return self._built[max(proving, key=lambda route: route.exact)] if proving else None

    def _turn(self, route: Route, tactic: str | None, seconds: float) -> Iterator[Reply | None]:
        try:
            encoding = self._built[route] = self._built.get(route) or route.build()
            relaxation = encoding.relaxation
            if tactic is None:
                tactic, *others = _tactics(encoding.script)
                tactic = _EVERY_ATOM if relaxation and not relaxation.has_cases else tactic
                self._waiting += [(route, other) for other in others if route.exact]
            began, length = monotonic(), max(1, len(encoding.script) / _USUAL_LINES)
            until, pause = min(self._deadline, began + seconds * route.share * length), inf
            may_pause = self._pauses and seconds == self._first_seconds
            # A lone route has all the time, but yields once, to let the caller try something else.
            if not (self._waiting or self._later or (may_pause and relaxation)):
                until, pause = self._deadline, until - began if may_pause else inf
            while satisfiable := (yield from _is_satisfiable(encoding, tactic, until, pause)):
                if not relaxation:
                    break
                model = model_of(relaxation.asked())
                yield Reply(route, encoding, satisfiable, is_final=False)
                patience = min(self._deadline, max(until, monotonic() + seconds * route.share))
                if not _refined(relaxation, model, patience):
                    break
                began = monotonic()
            self._waiting = [turn for turn in self._waiting if turn[0] is not route]
            self._later = [turn for turn in self._later if turn[0] is not route]
            yield Reply(route, encoding, satisfiable)
            return
        except OutOfTime:
            # Where one query took most of the turn, the other search may suit it better.
            if relaxation and until - began > seconds * route.share / 3:
                tactic = _LINEAR[0] if tactic == _EVERY_ATOM else _EVERY_ATOM
            self._later.append((route, tactic))
        except NoAnswer as failure:
            self.reason = str(failure)
        except TooManyViews:
            self.reason = "too many values mix connectives with arithmetic"
        except Overdue:
            self.reason = "the time ran out"
        yield None


def _refined(relaxation: Refinable, model: Model, until: float) -> bool:
    if not relaxation.may_be_interrupted:
        return relaxation.refine(model)
    try:
        with limit(until):
            return relaxation.refine(model)
    except Overdue:
        raise OutOfTime from None


def _tactics(script: Script) -> tuple[str, ...]:
    if script.quantified:
        return _QUANTIFIED[script.nonlinear]
    return _NONLINEAR if script.nonlinear else _LINEAR


def _is_satisfiable(
    encoding: Encoding, tactic: str, until: float, pause: float
) -> Generator[None, None, bool]:
    began = monotonic()
    seconds = max(0.001, min(until - began, _LONGEST_TURN_SECONDS))
    check = f"(check-sat-using (try-for {tactic} {ceil(seconds * 1000)}))"
    answer = yield from Z3.check(str(encoding.script), check, seconds + _GRACE_SECONDS, pause)
    # Anything more than the bare word, such as an error before it, is no answer.
    if answer in ("sat", "unsat"):
        return answer == "sat"
    if monotonic() - began >= 0.9 * seconds:
        raise OutOfTime
    if answer == "unknown":
        raise NoAnswer("the solver gave up, or ran out of memory")
    raise NoAnswer(f"the solver failed: {answer[:200]}")


def model_text(wanted: list[str]) -> str:
    """The values of these terms, in the model that z3 has just found."""
    text = Z3.ask(f"(get-value ({' '.join([*wanted, '0.0'])}))", _MODEL_SECONDS)
    if "(error" in text:
        raise NoAnswer(f"the solver failed: {text[:200]}")
    return text


def model_of(wanted: list[str]) -> Model:
    return read_model(wanted, model_text(wanted))
