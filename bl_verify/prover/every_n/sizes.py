"""Trying a claim at single sizes: the first few, those that it suggests, and ever larger ones."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property, partial
from itertools import islice, takewhile
from math import ceil, inf
from typing import NamedTuple

from bl_verify.base import budget, limits
from bl_verify.logic.folds import ON_NUMBERS, SIZE, truth_of
from bl_verify.logic.instances import at_size
from bl_verify.logic.items import Statement
from bl_verify.logic.logics import Logic
from bl_verify.logic.terms import (
    ALWAYS,
    IRRATIONAL,
    Op,
    Term,
    all_of,
    conjuncts,
    const,
    substitute,
    subterms,
)
from bl_verify.prover.decisions import Decision, Validity
from bl_verify.prover.leaves import Guess
from bl_verify.prover.verdicts import Verdict

_MOST_SUGGESTED, _LARGEST_DOUBLE, _SOON = 12, 4_096, 128
# What is quick to work out, at any size.
_PLAIN = ON_NUMBERS - IRRATIONAL - {Op.POW}
_FIRST_TURN, _TO_NARROW = budget.SECOND / 3, budget.SECOND


class _Trial(NamedTuple):
    size: int
    guess: Guess


class SizeSearch:
    """Seeks a counterexample at size after size. It can be resumed.

    `cleared` has the sizes at which there is none. After the smallest sizes, the middling ones are
    tried at simple values only.
    """

    def __init__(self, first: Sequence[Statement], general: Statement | None, logic: Logic) -> None:
        self._general, self._logic = general, logic
        self._statements: dict[int, Statement | None] = {each.size or 0: each for each in first}
        self._first = [*self._statements]
        self.is_allowed = partial(_is_allowed, _on_size_alone(general) if general else ALWAYS)
        self.cleared: set[int] = set()
        self.undecided: set[int] = set()

    @cached_property
    def _schedule(self) -> budget.Schedule[_Trial]:
        first, general, last = self._first, self._general, self._first[-1]
        promising = {n for n in _promising(general, last) if last < n} if general else ()
        larger = sorted(filter(self.is_allowed, promising))
        # If the assumptions rule out the first sizes, the least that they allow is tried too.
        with budget.allow(inf, extra=True):
            allowed = filter(self.is_allowed, budget.paced(range(first[0], limits.INDEX + 1)))
            least = [n for n in islice(allowed, 1) if n not in first + larger]
        # What fails at one of the sizes in between mostly fails at a later one too.
        later = sorted(first[3:] + larger, key=lambda n: last + _SOON if n in first[3:-1] else n)
        attempts = [
            *map(self._attempt, first[:3]),
            *(_Trial(n, "only") for n in larger if n <= _SOON),
            *map(self._attempt, least + later),
        ]
        return budget.Schedule(attempts, _FIRST_TURN)

    def _attempt(self, size: int) -> _Trial:
        return _Trial(size, "meanwhile" if size in self._first else "first")

    def run(self) -> Decision | None:
        """The decision at the smallest size that was found to give a point."""
        for size, guess in self._schedule:
            with self._schedule.turn(1 + size / 200):
                if found := self._at(size, guess):
                    return self._narrowed(found, size)
                if guess != "only" and size in self.undecided:
                    budget.check()
        return None

    @property
    def unwritten(self) -> list[int]:
        """The sizes at which the claim has no meaning, or is past the limits."""
        return [size for size, statement in self._statements.items() if statement is None]

    def _at(self, size: int, guess: Guess) -> Decision | None:
        """The decision, if it has a counterexample."""
        if size not in self._statements and self._general:
            self._statements[size] = at_size(self._general, size)
        if not (statement := self._statements.get(size)) or size in self.cleared:
            return None
        decision = Validity([statement._replace(facts=())], self._logic, guess).decide()
        if decision.verdict is Verdict.UNKNOWN:
            self.undecided.add(size)
        elif not decision.counterexample:
            self.cleared.add(size)
            self.undecided.discard(size)
        return decision if decision.counterexample else None

    def _narrowed(self, found: Decision, size: int) -> Decision:
        """Halve the way down to the last size that was cleared: by guesses, then by the solver."""
        for is_guessed, steps in ((True, _FIRST_TURN), (False, _TO_NARROW)):
            below = max((n for n in self.cleared if n < size), default=self._first[0] - 1)
            with budget.optional(steps):
                while size - below > 1:
                    budget.check()
                    middle, guess = self._attempt((below + size) // 2)
                    with budget.optional(budget.steps_left() / 2):
                        if smaller := self._at(middle, "only" if is_guessed else guess):
                            found, size = smaller, middle
                    below = below if size == middle else middle
        return found


def _on_size_alone(general: Statement) -> Term:
    """The first assumptions, for as long as they speak of the size and nothing else."""

    def is_on_size(part: Term) -> bool:
        return all(term is SIZE or term.op in _PLAIN for term in subterms(part))

    return all_of(takewhile(is_on_size, conjuncts(all_of(general.assumptions))))


def _is_allowed(condition: Term, size: int) -> bool:
    return truth_of(substitute(condition, {SIZE: const(size)})) is not False


def _promising(general: Statement, largest: int) -> Iterator[int]:
    parts = subterms(*general.assumptions, *(goal.condition for goal in general.goals))
    numbers = [abs(term.value) for term in parts if term.op is Op.CONST]
    numbers += [Fraction(term.value) for term in parts if term.op in (Op.POWER, Op.POW)]
    # 0.95 suggests 20, since 20 doubts of 0.05 add up to 1.
    sizes = [x if x >= 1 else 1 / min(x, 1 - x) for x in numbers if x]
    for size in [*dict.fromkeys(ceil(x) for x in sizes if largest <= x + 1)][:_MOST_SUGGESTED]:
        yield from (n for n in (size, size + 1) if n <= limits.INDEX)
    size = 1 << largest.bit_length()
    while size <= _LARGEST_DOUBLE:
        yield size
        size *= 2
