"""The search for one case of a leaf. In each round z3 finds a solution, and a law rules it out.

Several courses take turns, and share their solutions. Each keeps its leaf small, which a nonlinear
solver needs.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf

from bl_verify.base import budget
from bl_verify.kernel.laws.transcendentals import NamedCalls, name_transcendentals
from bl_verify.kernel.plans import taken
from bl_verify.kernel.sequents import LEAF, Sequent
from bl_verify.logic.logics import Logic
from bl_verify.logic.terms import Term
from bl_verify.prover.answers import Answer, Cause, Found, Impossible, Question, Undecided, is_late
from bl_verify.prover.encodings.models import Witness
from bl_verify.prover.leaves import WitnessSearch
from bl_verify.prover.plain import routes
from bl_verify.prover.solving.portfolio import Reply
from bl_verify.prover.transcendentals.choice import Option, Options, Preference
from bl_verify.prover.transcendentals.models import RelaxedSolution
from bl_verify.prover.transcendentals.sums import CallsOnCurve
from bl_verify.prover.witnesses.replay import readings

_FIRST_TURN, _MOST_ROUNDS, _FORKS_A_ROUND = budget.SECOND / 10, 400, 3
# Those whose proofs are the easiest to certify come first.
_PREFERENCES = [
    Preference(takes_logarithms=True),
    Preference(starts_up_to=1),
    Preference(by_numbers=True),
    Preference(goes_far=True),
    Preference(cost_of_order=8),
    Preference(goes_far=True, drops=False),
]


class _Relaxed(WitnessSearch):
    """Its solution only suggests a law or a point, so it need be neither exact nor simple."""

    def __init__(self, condition: Term, logic: Logic) -> None:
        super().__init__(condition, logic, routes, polish=False)

    def _guessing(self) -> None:
        return None

    def _witness(self, reply: Reply) -> Witness | None:
        if reply.route.exact or self._confirmation.is_solution(reply.encoding):
            return next(iter(readings(reply.encoding)), None)
        return None


@dataclass
class _Course:
    """It has `chosen` some laws, and had others `before` the last round."""

    preference: Preference
    chosen: tuple[Option, ...] = ()
    before: tuple[Option, ...] = ()
    banned: frozenset[Option] = frozenset()
    rounds: int = 0
    is_forked: bool = False


class Refinement(Question):
    """`replayed` may make a true witness of a solution, and `meanwhile` may guess one."""

    def __init__(
        self,
        case: Sequent,
        replayed: Callable[[Found], Found | None] = lambda _: None,
        meanwhile: Callable[[], Found | None] = lambda: None,
        preferences: Sequence[Preference] = _PREFERENCES,
    ) -> None:
        self._case, self._replayed, self._meanwhile = case, replayed, meanwhile
        self._open: dict[frozenset[Option], tuple[list[Option], NamedCalls, Question]] = {}
        self._preferences, self._forks = preferences, 0

    @cached_property
    def _curve(self) -> CallsOnCurve:
        return CallsOnCurve(self._case.failure)

    @cached_property
    def _options(self) -> Options:
        return Options(self._curve)

    @cached_property
    def _schedule(self) -> budget.Schedule[_Course]:
        usable = (x for x in self._preferences if self._curve.of_products or not x.takes_logarithms)
        firsts = {each: self._options.first(each) for each in usable}
        courses = (_Course(each, first, first) for each, first in firsts.items())
        return budget.Schedule(courses, _FIRST_TURN)

    def _answer(self) -> Answer:
        for course in self._schedule:
            with self._schedule.turn(even_alone=True):
                if answer := self._run(course):
                    return answer
            if self._schedule.was_cut_short and (found := self._meanwhile()):
                return found
        return Undecided(Cause.NO_LAWS)

    def _run(self, course: _Course) -> Answer | None:
        while course.rounds < _MOST_ROUNDS:
            budget.check()
            began = budget.spent()
            named, answer = self._asked(course.chosen)
            if isinstance(answer, Impossible):
                return answer
            if isinstance(answer, Undecided):
                if not is_late(answer) or budget.spent() - began > self._schedule.steps / 2:
                    self._fork(course)
                if is_late(answer):
                    raise budget.Exhausted
                return None
            with budget.allow(inf, extra=True):
                if found := self._replayed(answer):
                    return found
                solution = RelaxedSolution(self._curve, named.variables, answer.witness)
                if self._curve.takes_quotients_apart and solution.has_a_negative_divisor:
                    self._curve.takes_quotients_apart = False
                    self._open.clear()
                    continue
                models = filter(None, [solution.tightened(), solution.model])
                chosen = self._options.ruling_out(
                    models, course.chosen, course.preference, course.banned
                )
            if chosen is None:
                return None
            course.before, course.chosen = course.chosen, chosen
            course.rounds, course.is_forked = course.rounds + 1, False
        return None

    def _asked(self, chosen: tuple[Option, ...]) -> tuple[NamedCalls, Answer]:
        """A question that was cut short goes on from where it was, whichever course asks it."""
        if (key := frozenset(chosen)) not in self._open:
            sequent = self._case
            for option in chosen:
                (sequent,) = taken(sequent, option.lemma.step(self._curve))
            named = NamedCalls(sequent.failure)
            self._open[key] = [*chosen], named, _Relaxed(named.condition, sequent.logic)
        stated, named, question = self._open[key]
        if not is_late(answer := question.ask()):
            del self._open[key]
        if isinstance(answer, Impossible):
            steps = (option.lemma.step(self._curve) for option in stated)
            answer = answer._replace(plan=(*steps, name_transcendentals.step(), LEAF))
        return named, answer

    def _fork(self, course: _Course) -> None:
        """The last laws have made the leaf hard, so another course goes on without them."""
        new = frozenset(course.chosen) - {*course.before}
        has_room = self._forks < _FORKS_A_ROUND * (self._schedule.rounds + 1)
        if new and has_room and not course.is_forked:
            self._forks, course.is_forked = self._forks + 1, True
            self._schedule.add(replace(course, chosen=course.before, banned=course.banned | new))
