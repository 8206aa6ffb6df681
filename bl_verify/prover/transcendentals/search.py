"""Is there a t-norm of the logic, and a point, at which a condition with `log` or `exp` holds?

To those who ask, it is a leaf like any other: the plan that it rests on is kept for certificates.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, cached_property, partial
from itertools import chain

from bl_verify.base import budget
from bl_verify.base.errors import TooLarge, Unsettled
from bl_verify.kernel.laws.disjunctions import demands, each_way, ways_to_fail
from bl_verify.kernel.laws.logics import normalise
from bl_verify.kernel.sequents import Plan, Sequent, Step
from bl_verify.logic.logics import BASE_LOGICS, Logic
from bl_verify.logic.terms import (
    Term,
    has_transcendentals,
    simplest_point,
    substitute,
    subterms,
    var,
)
from bl_verify.logic.variables import REALS, WHOLES
from bl_verify.prover.answers import Answer, Cases, Cause, Found, Impossible, Undecided, is_late
from bl_verify.prover.confirmation import confirm
from bl_verify.prover.encodings.models import Witness
from bl_verify.prover.evidence import Evidence
from bl_verify.prover.kept_plans import kept_plans
from bl_verify.prover.leaves import Guess, WitnessSearch
from bl_verify.prover.transcendentals.certifying import for_a_certificate
from bl_verify.prover.transcendentals.refinement import Refinement
from bl_verify.prover.transcendentals.repairs import Repairs
from bl_verify.prover.witnesses.guesses import at_a_few_points
from bl_verify.prover.witnesses.shrink import roundings

_FIRST_TURN, _LAST_GUESSES = budget.SECOND / 4, 2 * budget.SECOND
_WITH_LAWS = "with laws of logarithms and powers"
_TRIES_PAST_LIMITS, _TRIES_AT_EXTREMES = 40, (12, 48)
_MOST_SPLITS = 11


class WithTranscendentals(WitnessSearch):
    """Unless it `finds`, a witness only shows that there is no proof."""

    def __init__(
        self, condition: Term, logic: Logic, *, finds: bool, polish: bool, guess: Guess
    ) -> None:
        self._denial, self._finds = Sequent.denying(condition, logic), finds
        self._tries, self._is_past_limits = 0, True
        self._excess: TooLarge | None = None
        # A script that z3 has found a solution of.
        self._solvable: Evidence = ()
        wholes = (term for term in subterms(condition) if term.range is WHOLES)
        real = substitute(condition, {x: var(f"#{x.value.name}", REALS) for x in wholes})
        super().__init__(real, logic, lambda *_: [], polish=polish and finds, guess=guess)

    @cached_property
    def _outline(self) -> list[Step | Sequent]:
        """A plan, with each case in the place of its own steps."""
        outline: list[Step | Sequent] = [normalise.step()]
        waiting, splits = normalise(self._denial), 0
        while waiting:
            case = waiting.pop()
            choices = (x for x in demands(case.failure) if ways_to_fail(x))
            demand = next(filter(has_transcendentals, choices), None)
            if demand and (splits := splits + len(ways_to_fail(demand)) - 1) <= _MOST_SPLITS:
                outline.append(each_way.step(demand))
                waiting += reversed(each_way(case, demand))
            else:
                outline.append(case)
        return outline

    @property
    def _sequents(self) -> list[Sequent]:
        return [*dict.fromkeys(each for each in self._outline if isinstance(each, Sequent))]

    @cached_property
    def _cases(self) -> Cases:
        meanwhile = (lambda: None) if self._guess == "never" else self._guessing
        found = (Refinement(case, self._replayed, meanwhile) for case in self._sequents)
        return Cases(found, _FIRST_TURN)

    @cached_property
    def _repairs(self) -> Repairs:
        return Repairs(self.shape.root)

    def _answer(self) -> Answer:
        answer = super()._answer()
        if not isinstance(answer, Found):
            return answer
        if not self._finds:
            return Undecided(Cause.SOLVABLE)
        evidence = self._of_the_whole(answer.evidence or self._solvable)
        return answer._replace(evidence=evidence, replayed="exactly, with rigorous intervals")

    def _first_answer(self) -> Answer:
        if self._guess == "only":
            return super()._first_answer()
        if self._guess == "briefly" and (point := at_a_few_points(self.condition, self.logic)):
            return Found(point, "trying simple values")
        if self._guess == "first":
            with budget.allow(budget.steps_left() / 3):
                if guessed := self._guessing():
                    return guessed
        answers = self._cases.answers()
        if all(isinstance(answer, Impossible) for answer in answers):
            return self._proved([x for x in answers if isinstance(x, Impossible)])
        others = (answer for answer in answers if not isinstance(answer, Impossible))
        best = max(others, key=lambda answer: (isinstance(answer, Found), is_late(answer)))
        if isinstance(best, Undecided) and not is_late(best) and self._finds:
            if self._is_past_limits and self._excess:
                raise self._excess
            with budget.allow(_LAST_GUESSES):
                found = self._guesses.next_found()
            if found:
                return Found(*found)
            budget.check()
        return best

    def _proved(self, answers: list[Impossible]) -> Impossible:
        plans = dict(zip(self._sequents, (answer.plan for answer in answers), strict=True))

        def whole_plan(of_case: Callable[[Sequent], Plan]) -> Plan:
            parts = ([each] if isinstance(each, Step) else of_case(each) for each in self._outline)
            return tuple(chain.from_iterable(parts))

        evidence = tuple(each for answer in answers for each in answer.evidence)
        confirm(self._denial, whole_plan(plans.__getitem__), evidence)
        reworked = cache(lambda case: for_a_certificate(case, plans[case]))
        kept_plans().keep(self._denial, partial(whole_plan, reworked))
        methods = ", ".join(dict.fromkeys(answer.method for answer in answers))
        return Impossible(f"{methods}, {_WITH_LAWS}", self._of_the_whole(evidence))

    def _of_the_whole(self, evidence: Evidence) -> Evidence:
        whole = self._denial.failure
        return tuple(
            each._replace(condition=whole, leaf=whole, method=f"{each.method}, {_WITH_LAWS}")
            for each in evidence
        )

    def _replayed(self, solution: Found) -> Found | None:
        """A witness at or near a solution, whose unknowns may be off the curve."""
        self._tries, self._solvable = self._tries + 1, solution.evidence
        values = simplest_point(self.condition)
        values |= {name: x for name, x in solution.witness.values.items() if name in values}
        point = Witness(solution.witness.tnorm, values)
        near = [point] if not point.is_irrational else [*roundings(point, keep_tnorm=True)][::-3]
        is_due = self._repairs.has_equations or self._tries.bit_count() == 1
        repaired = self._repairs.of(near[0]) if is_due else ()
        at_constants = self._repairs.at_constants(near[0]) if self._tries in (1, 8) else ()
        witness = next(filter(self._works, chain(near, repaired, at_constants)), None)
        if not witness and self._tries in _TRIES_AT_EXTREMES:
            extremes = self._repairs.at_extremes(near[0])
            witness = next(filter(self._confirmation.is_seen_to_work, extremes), None)
        return witness and solution._replace(witness=witness)

    def _works(self, point: Witness) -> bool:
        """If each of the first points is past a limit, it raises that: the claim itself is."""
        try:
            works = self._confirmation.works(point)
        except Unsettled:
            works = False
        except TooLarge as excess:
            self._excess = excess
            if self._is_past_limits and self._tries >= _TRIES_PAST_LIMITS:
                raise
            return False
        self._is_past_limits = False
        return works

    def _in_simplest_tnorm(self, found: Found) -> Found:
        if found.witness.tnorm in BASE_LOGICS:
            return found
        others = (found.witness._replace(tnorm=tnorm) for tnorm in BASE_LOGICS)
        works = filter(self._confirmation.is_seen_to_work, others)
        return found._replace(witness=next(works, found.witness))
