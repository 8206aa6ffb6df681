"""Is there a population, with a t-norm of the logic and a point, at which a condition holds?"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial
from math import inf
from typing import TYPE_CHECKING, NamedTuple, Protocol

from bl_verify.base import budget
from bl_verify.base.errors import TooLarge
from bl_verify.kernel.laws.averages import Linked
from bl_verify.kernel.sequents import Sequent
from bl_verify.logic.logics import Logic
from bl_verify.logic.terms import Term, subterms
from bl_verify.logic.variables import RANDOM
from bl_verify.prover.answers import (
    LATE,
    Answer,
    Cause,
    Found,
    Impossible,
    Question,
    Undecided,
    is_late,
)
from bl_verify.prover.confirmation import confirm
from bl_verify.prover.encodings.models import Witness
from bl_verify.prover.populations.fewest import SmallTables
from bl_verify.prover.populations.tables import Kind, Tables
from bl_verify.prover.populations.ways import Restatement, restatements

if TYPE_CHECKING:
    from bl_verify.prover.populations.sums import WeightedSums

_FIRST_TURN, _TO_POLISH = budget.SECOND / 8, 2 * budget.SECOND
_MOST_ROWS, _ROUNDS_PAST_THE_LIMIT = 32, 2
# A longer condition gets longer turns, as each restatement of it costs more.
_USUAL_LENGTH = 40
_METHODS = {
    "chain_rule": "by the chain rule",
    "by_cells": "by cells",
    "person_by_person": "person by person",
}


class Asking(Protocol):
    """The question for a condition with no average."""

    def __call__(self, condition: Term, logic: Logic, *, finds: bool, polish: bool) -> Question: ...


class _Turn(NamedTuple):
    """`take` gives None if it has no answer, and raises `Exhausted` if it wants more steps."""

    take: Callable[[], Answer | None]
    share: float = 1


class WithPeople(Question):
    """No average of the condition may have a bound variable."""

    def __init__(
        self, condition: Term, logic: Logic, ask: Asking, *, finds: bool, polish: bool
    ) -> None:
        self.condition, self.logic, self._finds, self._polish = condition, logic, finds, polish
        self._ask = cache(partial(ask, logic=logic))
        self._tables = Tables(condition, partial(ask, finds=False, polish=False))
        self._has_random = any(x.range is RANDOM for x in self._tables.attributes)
        self._patterns: list[Kind] = []
        # Once the cells have a solution, or are too many, no other order of them can prove it.
        self._is_past_cells = self._is_exact = self._is_too_large = False
        self._obstacle: Undecided | None = None
        self._last_late = LATE

    @cached_property
    def _schedule(self) -> budget.Schedule[_Turn]:
        ways = restatements(self.condition, self.logic)
        turns = [_Turn(partial(self._by, way), way.share) for way in ways]
        if self._finds and not self._polish:
            turns.insert(0, _Turn(self._with_everybody))
        if self._finds:
            turns.append(_Turn(self._by_guesses))
        turns.append(_Turn(self._by_sums, 8))
        if self._finds and self._has_random:
            turns += [_Turn(partial(self._by_rows, copies), 1 / 2) for copies in (1, 2)]
        length = len(subterms(self.condition)) / _USUAL_LENGTH
        return budget.Schedule(turns, _FIRST_TURN * max(1, length))

    def _answer(self) -> Answer:
        for take, share in self._schedule:
            if self._is_too_large and self._schedule.rounds >= _ROUNDS_PAST_THE_LIMIT:
                break
            with self._schedule.turn(share, even_alone=self._is_too_large):
                answer = take()
            if not self._schedule.was_cut_short and answer:
                return self._finished(answer)
        return self._obstacle or Undecided(Cause.GAVE_UP)

    def _late(self) -> Undecided:
        return self._last_late

    def _finished(self, answer: Answer) -> Answer:
        if isinstance(answer, Impossible):
            confirm(Sequent.denying(self.condition, self.logic), answer.plan, answer.evidence)
        elif isinstance(answer, Found) and self._polish:
            with budget.allow(_TO_POLISH, extra=True):
                small = SmallTables(self._tables, self._patterns)
                answer = answer._replace(witness=small.polished(answer.witness))
        evidence = (each._replace(condition=self.condition) for each in answer.evidence)
        return answer._replace(evidence=tuple(evidence))

    def _asked(self, condition: Term, *, finds: bool) -> Answer:
        answer = self._ask(condition, finds=finds, polish=finds and self._polish).ask()
        if isinstance(answer, Undecided) and is_late(answer):
            self._last_late = answer if self._last_late is LATE else self._last_late
            raise budget.Exhausted
        return answer

    def _by(self, way: Restatement) -> Answer | None:
        if self._is_past_cells and way.links:
            return None
        try:
            with budget.allow(inf, extra=True):
                made = way.made()
        except TooLarge as error:
            self._is_past_cells = self._is_too_large = True
            self._obstacle = Undecided(Cause.TOO_LARGE, error.cause)
            return None
        if isinstance(made, Linked) and not self._patterns:
            self._patterns, self._is_exact = self._tables.patterns(made), made.is_exact
        answer = self._asked(made.condition, finds=self._finds and way.links)
        if isinstance(answer, Impossible):
            method = ", ".join(filter(None, [answer.method, _METHODS.get(way.step.rule)]))
            return Impossible(method, answer.evidence, (way.step, *answer.plan))
        if not isinstance(made, Linked):
            return None
        if isinstance(answer, Found):
            if found := self._replayed(answer, partial(self._tables.of_cells, made)):
                return found._replace(method=f"{found.method}, {_METHODS[way.step.rule]}")
            answer = Undecided(Cause.SOLVABLE)
        if answer.cause is not Cause.SOLVABLE:
            self._obstacle = self._obstacle or answer
        elif not made.is_exact:
            self._is_past_cells, self._obstacle = True, Undecided(Cause.BEYOND_MEANS)
        elif not self._finds:
            return answer
        return None

    def _replayed(self, found: Found, read: Callable[[Witness], Witness]) -> Found | None:
        with budget.allow(_TO_POLISH, extra=True):
            witness = read(found.witness)
            return found._replace(witness=witness) if self._tables.holds(witness) else None

    @cached_property
    def _guesses(self) -> Iterator[Witness | None]:
        return SmallTables(self._tables, self._patterns).guesses(self.logic)

    def _by_guesses(self) -> Found | None:
        while True:
            budget.check()
            with budget.allow(inf, extra=True):
                found = next(self._guesses, False)
            if isinstance(found, Witness):
                return Found(found, "trying small populations")
            if found is False:
                return None

    def _with_everybody(self) -> Found | None:
        """One person of each kind meets most assumptions of parity."""
        witness = self._tables.of_each_kind(self.logic)
        is_found = witness and self._tables.holds(witness)
        return Found(witness, "trying small populations") if witness and is_found else None

    def _by_sums(self) -> Impossible | None:
        return (
            None
            if self._is_exact or (self._is_too_large and not self._has_random)
            else self._sums.proof()
        )

    @cached_property
    def _sums(self) -> WeightedSums:
        from bl_verify.prover.populations.sums import WeightedSums

        return WeightedSums(Sequent.denying(self.condition, self.logic))

    def _by_rows(self, copies: int) -> Found | None:
        """So many rows for each pattern of events, whose values and weights are unknown."""
        if self._is_exact or not 0 < copies * len(self._patterns) <= _MOST_ROWS:
            return None
        condition, read = self._tables.of_unknown_rows(self._patterns * copies)
        answer = self._asked(condition, finds=True)
        return self._replayed(answer, read) if isinstance(answer, Found) else None
