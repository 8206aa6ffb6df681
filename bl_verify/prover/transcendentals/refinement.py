"""Choosing laws for one case of a leaf. In each round z3 finds a solution, and a law rules it out.

Three ways take turns, and share their solutions. Two of them drop a law again once the others rule
out each solution that it does. So the leaf stays small, which a nonlinear solver needs.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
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
from bl_verify.prover.transcendentals.lemmas import Anchors, CurveLemma, exact_lemmas
from bl_verify.prover.transcendentals.models import CurveModel, RelaxedSolution
from bl_verify.prover.transcendentals.sums import CallsOnCurve
from bl_verify.prover.witnesses.replay import readings

_FIRST_TURN, _MOST_ROUNDS, _FORKS_A_ROUND = budget.SECOND / 10, 400, 3
_STEPS_A_TEST = 4
# Any law costs a round, besides its own cost.
_ANY_COST = 3


class _Relaxed(WitnessSearch):
    """Its solution only suggests a law or a point, so it need be neither exact nor simple."""

    def __init__(self, condition: Term, logic: Logic) -> None:
        super().__init__(condition, logic, routes, polish=False, guess="never")

    def _witness(self, reply: Reply) -> Witness | None:
        if reply.route.exact or self._confirmation.is_solution(reply.encoding):
            return next(iter(readings(reply.encoding)), None)
        return None


@dataclass
class _Course:
    """It has `chosen` some laws, and had others `before` the last round.

    One that goes `by_numbers` takes only cheap laws, and tangents and chords at numbers.
    """

    by_numbers: bool = False
    drops: bool = True
    chosen: tuple[CurveLemma, ...] = ()
    before: tuple[CurveLemma, ...] = ()
    banned: frozenset[CurveLemma] = frozenset()
    rounds: int = 0
    asked: tuple[NamedCalls, Question] | None = None
    is_forked: bool = False


class Refinement(Question):
    """`replayed` may make a true witness of a solution, and `meanwhile` may guess one."""

    def __init__(
        self,
        case: Sequent,
        replayed: Callable[[Found], Found | None],
        meanwhile: Callable[[], Found | None],
    ) -> None:
        self._case, self._replayed, self._meanwhile = case, replayed, meanwhile
        self._schedule = budget.Schedule(
            [_Course(), _Course(by_numbers=True), _Course(drops=False)], _FIRST_TURN
        )
        self._models: list[CurveModel] = []
        # For each lemma: how many models it was held against, and a bit for each that breaks it.
        self._broken: dict[CurveLemma, tuple[int, int]] = {}
        self._anchors, self._at_numbers = Anchors(), dict[CurveLemma, float]()
        self._forks = 0

    @cached_property
    def _curve(self) -> CallsOnCurve:
        return CallsOnCurve(self._case.failure)

    @cached_property
    def _exact(self) -> dict[CurveLemma, float]:
        return exact_lemmas(self._curve)

    def _answer(self) -> Answer:
        for way in self._schedule:
            with self._schedule.turn(even_alone=True):
                if answer := self._run(way):
                    return answer
            if self._schedule.was_cut_short and (found := self._meanwhile()):
                return found
        return Undecided(Cause.NO_LAWS)

    def _run(self, way: _Course) -> Answer | None:
        while way.rounds < _MOST_ROUNDS:
            budget.check()
            steps = [lemma.step(self._curve) for lemma in way.chosen]
            if not way.asked:
                sequent = self._case
                for step in steps:
                    (sequent,) = taken(sequent, step)
                named = NamedCalls(sequent.failure)
                way.asked, way.is_forked = (named, _Relaxed(named.condition, sequent.logic)), False
            began = budget.spent()
            answer = way.asked[1].ask()
            if isinstance(answer, Impossible):
                return answer._replace(plan=(*steps, name_transcendentals.step(), LEAF))
            if isinstance(answer, Undecided):
                if not is_late(answer) or budget.spent() - began > self._schedule.steps / 2:
                    self._fork(way)
                if is_late(answer):
                    raise budget.Exhausted
                return None
            with budget.allow(inf, extra=True):
                if found := self._replayed(answer):
                    return found
                solution = RelaxedSolution(self._curve, way.asked[0].variables, answer.witness)
                way.asked, way.before, way.rounds = None, way.chosen, way.rounds + 1
                models = [*filter(None, [solution.tightened(), solution.model])]
                if not any([self._rules_out(model, way) for model in models]):  # noqa: C419
                    return None
        return None

    def _fork(self, way: _Course) -> None:
        """The last laws have made the leaf hard, so another way goes on without them."""
        new = frozenset(way.chosen) - {*way.before}
        if new and not way.is_forked and self._forks < _FORKS_A_ROUND * (self._schedule.rounds + 1):
            self._forks, way.is_forked = self._forks + 1, True
            self._schedule.add(replace(way, chosen=way.before, banned=way.banned | new, asked=None))

    def _rules_out(self, model: CurveModel, way: _Course) -> bool:
        """Add the law that it breaks which is the best for its cost, unless a new one does so."""
        self._models.append(model)
        latest = 1 << len(self._models) - 1
        if any(self._breakers(x) & latest for x in way.chosen if x not in way.before):
            return True
        costs = {x: c for x, c in self._exact.items() if c < 2 or not way.by_numbers}
        budget.spend(_STEPS_A_TEST * len(costs))
        barred = way.banned.union(way.chosen)
        broken = [x for x in costs if x not in barred and x.is_broken_by(model)]
        broken += [
            x for x in self._anchored(model, way.by_numbers or not broken) if x not in barred
        ]
        if not broken:
            return False

        def cost(lemma: CurveLemma) -> float:
            return self._exact.get(lemma) or self._at_numbers[lemma] * (1 if way.by_numbers else 3)

        best = max(
            broken, key=lambda x: (self._breakers(x) | latest).bit_count() / (cost(x) + _ANY_COST)
        )
        self._broken[best] = len(self._models), self._breakers(best) | latest
        kept = [*way.chosen, best]
        for lemma in sorted(way.chosen, key=cost, reverse=True) if way.drops else ():
            if not self._breakers(lemma) & ~self._of_any(x for x in kept if x != lemma):
                kept.remove(lemma)
        way.chosen = tuple(kept)
        return True

    def _anchored(self, model: CurveModel, everywhere: bool) -> list[CurveLemma]:
        """Lemmas at numbers: for each sum that is a constant, and perhaps for the others."""
        curve, found = self._curve, list[CurveLemma]()
        constants = curve.relations[1]
        others = [*curve.written, *(((at, 1),) for at in range(curve.own))] if everywhere else []
        for weighted in dict.fromkeys([*constants, *others]):
            for lemma in self._anchors.against(model, weighted, closely=weighted in constants):
                self._at_numbers.setdefault(lemma, 2.5 if weighted[1:] else 3)
                found.append(lemma)
        return found

    def _breakers(self, lemma: CurveLemma) -> int:
        seen, bits = self._broken.get(lemma, (0, 0))
        budget.spend(_STEPS_A_TEST * (len(self._models) - seen))
        for at in range(seen, len(self._models)):
            bits |= lemma.is_broken_by(self._models[at]) << at
        self._broken[lemma] = len(self._models), bits
        return bits

    def _of_any(self, lemmas: Iterable[CurveLemma]) -> int:
        bits = 0
        for lemma in lemmas:
            bits |= self._breakers(lemma)
        return bits
