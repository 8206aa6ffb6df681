"""Trying a claim at single sizes: the first few, those that it suggests, and ever larger ones."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import takewhile
from math import ceil
from time import monotonic

from bl_verify.base import clock, limits
from bl_verify.logic.folds import ON_NUMBERS, SIZE, truth_of
from bl_verify.logic.instances import at_size
from bl_verify.logic.items import Statement
from bl_verify.logic.terms import ALWAYS, Op, Term, all_of, conjuncts, const, substitute, subterms
from bl_verify.prover.decisions import Decision
from bl_verify.prover.verdicts import Verdict

_MOST_SUGGESTED, _LARGEST_DOUBLE, _SOON = 12, 4_096, 128
# What is quick to work out, at any size.
_PLAIN = ON_NUMBERS - {Op.POW, Op.SQRT}
_FIRST_SECONDS, _GROWTH, _SECONDS_TO_NARROW = 0.3, 3, 1.5


class SizeSearch:
    """Asks one question at size after size, until the answer is a point. It can be resumed.

    `cleared` has the sizes at which there is none. After the smallest sizes, the middling ones get
    a glance, at simple values only.
    """

    def __init__(
        self,
        first: Sequence[Statement],
        general: Statement | None,
        ask: Callable[[Statement, float, bool], Decision],
        deadline: float,
    ) -> None:
        self._general, self._ask, self._deadline = general, ask, deadline
        self._statements: dict[int, Statement | None] = {each.size or 0: each for each in first}
        largest = max(self._statements)
        self.is_allowed = partial(_is_allowed, _on_size_alone(general) if general else ALWAYS)
        promising = {n for n in _promising(general, largest) if largest < n} if general else ()
        larger = sorted(filter(self.is_allowed, promising))
        has_begun = any(map(self.is_allowed, self._statements))
        self._unsought = range(0) if has_begun else range(largest + 1, limits.INDEX + 1)
        # What fails at one of the sizes in between mostly fails at a later one too.
        between = [*self._statements][3:-1]
        self.waiting = sorted(
            [*self._statements, *larger], key=lambda n: largest + _SOON if n in between else n
        )
        self._smallest = [*self._statements][:3]
        self._unseen = [n for n in larger if n <= _SOON]
        self._turns: Counter[int] = Counter()
        self.cleared: dict[int, Decision] = {}
        self.undecided: dict[int, Decision] = {}

    def _seek_the_least(self, deadline: float) -> None:
        """If the assumptions rule out the first sizes, the least that they allow is tried too."""
        while self._unsought and monotonic() < deadline:
            size, self._unsought = self._unsought[0], self._unsought[1:]
            if self.is_allowed(size):
                self._unsought = range(0)
                if size not in self.waiting and size not in self._statements:
                    self.waiting.insert(0, size)

    def run(self, deadline: float) -> Decision | None:
        """The decision at the smallest size that was found to give a point."""
        self._seek_the_least((monotonic() + deadline) / 2)
        while self.waiting and monotonic() < deadline:
            # A hard size must leave time for the others, so each gets a short turn at first.
            size = min(self.waiting, key=lambda n: self._turns[n])
            is_opening = size in self._smallest and not self._turns[size]
            if is_glance := bool(self._unseen) and not is_opening:
                size = self._unseen.pop(0)
            seconds = _FIRST_SECONDS * (1 + size / 200) * _GROWTH ** self._turns[size]
            self._turns[size] += not is_glance
            latest = self._deadline if is_glance else deadline  # A glance has no second turn.
            decision = self._at(size, min(latest, monotonic() + seconds), is_glance=is_glance)
            if decision and decision.counterexample:
                return self._narrowed(decision, size, deadline)
        return None

    @property
    def unwritten(self) -> list[int]:
        """The sizes at which the claim has no meaning, or is past the limits."""
        return [size for size, statement in self._statements.items() if statement is None]

    def _at(self, size: int, deadline: float, *, is_glance: bool = False) -> Decision | None:
        try:
            with clock.limit(deadline):
                if size not in self._statements and self._general:
                    self._statements[size] = at_size(self._general, size)
        except clock.Overdue:
            return None
        statement = self._statements[size]
        decision = self._ask(statement, deadline, is_glance) if statement else None
        if decision and decision.verdict is Verdict.UNKNOWN:
            self.undecided[size] = decision
            if decision.is_late:
                return None
        elif decision and not decision.counterexample:
            self.cleared[size] = decision
            self.undecided.pop(size, None)
        self.waiting = [each for each in self.waiting if each != size]
        return decision

    def _narrowed(self, found: Decision, size: int, deadline: float) -> Decision:
        """Halve the way down to the last size that was cleared: by glances, then by the solver."""
        for is_glance, seconds, latest in (
            (True, _FIRST_SECONDS, self._deadline),
            (False, _SECONDS_TO_NARROW, deadline),
        ):
            until = min(latest, monotonic() + seconds)
            below = max((n for n in self.cleared if n < size), default=min(self._statements) - 1)
            while size - below > 1 and monotonic() < until:
                middle = (below + size) // 2
                decision = self._at(middle, (monotonic() + until) / 2, is_glance=is_glance)
                if decision and decision.counterexample:
                    found, size = decision, middle
                else:
                    below = middle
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
