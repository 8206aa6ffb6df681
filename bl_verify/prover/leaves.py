"""Questions with no quantifier, function or fold, which the encodings and z3 decide."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from math import inf
from typing import TYPE_CHECKING, Literal

from bl_verify.base import budget
from bl_verify.base.errors import TooLarge
from bl_verify.kernel.sequents import Sequent
from bl_verify.logic.logics import BASE_LOGICS, MTL, PRODUCT, EveryTNorm, Logic, OneTNorm, TNorm
from bl_verify.logic.terms import Op, Term
from bl_verify.prover.answers import Answer, Cause, Found, Impossible, Question, Undecided
from bl_verify.prover.encodings.models import Witness
from bl_verify.prover.encodings.shape import Shape, shape_of
from bl_verify.prover.kept_plans import kept_plans
from bl_verify.prover.routes import Route, base_logic_routes, plain_sum
from bl_verify.prover.solving.portfolio import Portfolio, Reply, asked, core
from bl_verify.prover.witnesses.guesses import Guesses, at_a_few_points, at_small_numbers
from bl_verify.prover.witnesses.replay import Confirmation
from bl_verify.prover.witnesses.shrink import shrink

if TYPE_CHECKING:
    from bl_verify.prover.sums.leaves import LeafProgramme

_FIRST_GUESSES, _SHARE_TO_GUESS = budget.SECOND / 8, 0.2
_BEFORE_PROGRAMME, _SHARE_FOR_PROGRAMME, _MOST_TERMS = budget.SECOND / 2, 0.2, 300
_TO_POLISH = budget.SECOND
# How many subterms may be evaluated to shrink a witness.
_REPLAY_OPERATIONS = 20_000

# When to look for a witness without the solver. "briefly" is a few points first, and "meanwhile".
Guess = Literal["meanwhile", "first", "briefly", "only", "never"]
# The routes for a condition in a logic, given whether it is likely to have no solution.
Routes = Callable[[Shape, Logic, bool], list[Route]]


class _Leaf(Question):
    """If it is `alone`, no linear programme takes turns with the routes."""

    def __init__(
        self, condition: Term, logic: Logic, routes: Routes, *, alone: bool = False
    ) -> None:
        # The steps that it has had: before it was last asked, and for the programme.
        self._spent = self._began = self._programmed = 0.0
        self._is_alone = alone
        self.condition, self.logic, self._routes = condition, logic, routes
        self._portfolio: Portfolio | None = None

    @cached_property
    def shape(self) -> Shape:
        return shape_of(self.condition)

    @property
    def suits_a_programme(self) -> bool:
        is_plain = not self.shape.depends_on_logic or self.logic == PRODUCT
        is_curved = self.shape.multiplies or self.shape.depends_on_logic
        return is_plain and is_curved and len(self.shape.terms) <= _MOST_TERMS

    @cached_property
    def programme(self) -> LeafProgramme:
        from bl_verify.prover.sums.leaves import LeafProgramme

        excluding = partial(Exclusion, logic=self.logic, routes=self._routes, alone=True)
        return LeafProgramme(self.condition, self.logic, excluding)

    def _by_programme(self) -> Impossible | None:
        """It has a share of the steps, once z3 has had many."""
        before = budget.spent()
        due = _SHARE_FOR_PROGRAMME * (self._spent + before - self._began - _BEFORE_PROGRAMME)
        if self._is_alone or due <= self._programmed or not self.suits_a_programme:
            return None
        try:
            with suppress(budget.Exhausted), budget.allow(due - self._programmed):
                return self.programme.answer()
        finally:
            self._programmed += budget.spent() - before
        return None

    def ask(self) -> Answer:
        self._began = budget.spent()
        try:
            return super().ask()
        finally:
            self._spent += budget.spent() - self._began

    def _impossible(self, reply: Reply) -> Impossible:
        evidence = asked(self.condition, self.logic, reply.encoding, "unsat")
        if plan := reply.encoding.plan:
            leaf = Sequent.denying(self.condition, self.logic)
            kept_plans().keep(leaf, partial(plan, partial(core, reply.encoding)))
        return Impossible(reply.encoding.method, evidence)

    def _late(self) -> Undecided:
        portfolio = self._portfolio or Portfolio(())
        return portfolio.late(self.condition, self.logic)

    def _undecided(self, portfolio: Portfolio, otherwise: Undecided) -> Undecided:
        evidence = portfolio.evidence(self.condition, self.logic, "unknown")
        return (portfolio.failure or otherwise)._replace(evidence=evidence)


class Exclusion(_Leaf):
    """It only seeks a proof that nothing meets the condition, which may have unbounded reals."""

    def _answer(self) -> Answer:
        if not self._portfolio:
            routes = self._routes(self.shape, self.logic, True)
            self._portfolio = Portfolio(route for route in routes if route.proves)
        answer = self._portfolio.run(self._judged, self._by_programme, pauses=False)
        return answer or self._undecided(self._portfolio, Undecided(Cause.GAVE_UP))

    def _judged(self, reply: Reply) -> Answer | None:
        if not reply.satisfiable:
            return self._impossible(reply)
        if reply.route.exact or (reply.is_final and reply.encoding.is_faithful):
            evidence = asked(self.condition, self.logic, reply.encoding, "sat", settled=False)
            return Undecided(Cause.SOLVABLE, evidence=evidence)
        return None


class WitnessSearch(_Leaf):
    """It seeks a witness too, which `polish` makes simple."""

    def __init__(
        self,
        condition: Term,
        logic: Logic,
        routes: Routes,
        *,
        polish: bool = True,
        guess: Guess = "meanwhile",
    ) -> None:
        super().__init__(condition, logic, routes)
        self._polish, self._guess = polish, guess
        self._confirmation = Confirmation(condition)
        self._unreplayed: str | None = None
        self._guessed = 0.0

    @cached_property
    def _guesses(self) -> Guesses:
        return Guesses(self.condition, self.shape, self.logic)

    @property
    def _is_curved(self) -> bool:
        """Whether any point will do that lies on some equations, which may not be linear."""
        is_free = not (self._polish or self._guess == "never" or self.shape.depends_on_logic)
        return is_free and self.shape.multiplies and any(x.op is Op.EQ for x in self.shape.terms)

    def _answer(self) -> Answer:
        answer = self._first_answer()
        return self._polished(answer) if isinstance(answer, Found) and self._polish else answer

    def _first_answer(self) -> Answer:
        if self._guess == "only":
            found = self._guesses.at_simple_values()
            return Found(*found) if found else Undecided(Cause.NOT_GUESSED)
        if not self._portfolio:
            if self._guess == "briefly" and (point := at_a_few_points(self.condition, self.logic)):
                return Found(point, "trying simple values")
            if self._is_curved and (point := at_small_numbers(self.condition, self.logic)):
                return Found(point, "trying simple values")
            if self._guess == "first":
                with budget.allow(budget.steps_left() / 3):
                    if guessed := self._guessing():
                        return guessed
            self._portfolio = Portfolio(self._routes(self.shape, self.logic, False))
        meanwhile = None if self._guess == "never" else self._meanwhile
        if answer := self._portfolio.run(self._judged, meanwhile):
            return answer
        otherwise = Undecided(Cause.NOT_IN_MTL if self.logic == MTL else Cause.GAVE_UP)
        if self._unreplayed:
            otherwise = Undecided(Cause.NOT_REPLAYED, self._unreplayed)
        return self._undecided(self._portfolio, otherwise)

    def _meanwhile(self) -> Answer | None:
        return self._guessing() or self._by_programme()

    def _guessing(self) -> Found | None:
        """What is hard for a solver may be easy to stumble on."""
        before = budget.spent()
        due = _FIRST_GUESSES + _SHARE_TO_GUESS * (self._spent + before - self._began)
        with budget.allow(due - self._guessed):
            found = self._guesses.next_found()
        self._guessed += budget.spent() - before
        if not found:
            return None
        # It is a solution of each script that could have proved.
        portfolio = self._portfolio or Portfolio(())
        return Found(*found, portfolio.evidence(self.condition, self.logic, "sat"))

    def _judged(self, reply: Reply) -> Answer | None:
        if not reply.satisfiable:
            return self._impossible(reply) if reply.route.proves else None
        if reply.route.refutes and (witness := self._witness(reply)):
            evidence = asked(self.condition, self.logic, reply.encoding, "sat")
            return Found(witness, reply.encoding.method, evidence)
        return None

    def _witness(self, reply: Reply) -> Witness | None:
        if reply.route.exact:
            self._unreplayed = "none that can be written exactly"
        try:
            with budget.allow(inf, extra=True):
                if reply.is_final or self._confirmation.is_solution(reply.encoding):
                    return self._confirmation.confirmed(reply.encoding, self._keeps)
        except TooLarge as error:
            self._unreplayed = error.cause
        return None

    def _keeps(self, tnorm: OneTNorm) -> bool:
        """Whether the t-norm was asked for, or is as simple as can be."""
        return tnorm == self.logic or tnorm in BASE_LOGICS or not isinstance(tnorm, TNorm)

    def _polished(self, found: Found) -> Found:
        if isinstance(self.logic, EveryTNorm):
            with budget.optional(_TO_POLISH):
                found = self._in_simplest_tnorm(found)
        keep, tries = self._keeps(found.witness.tnorm), _REPLAY_OPERATIONS // len(self.shape.terms)
        with budget.allow(_TO_POLISH, extra=True):
            witness = shrink(found.witness, self._confirmation.is_seen_to_work, keep, tries)
        return found._replace(witness=witness)

    def _in_simplest_tnorm(self, found: Found) -> Found:
        """Prefer a base logic, then a plain ordinal sum, to a rescaled one."""
        stages = [] if found.witness.tnorm in BASE_LOGICS else [base_logic_routes(self.shape)]
        if isinstance(tnorm := found.witness.tnorm, TNorm) and tnorm.rescaling:
            stages += [[Route(partial(plain_sum, self.shape, n), refutes=True)] for n in (1, 2, 3)]
        for stage in stages:
            if isinstance(answer := Portfolio(stage).run(self._judged), Found):
                return answer
        return found
