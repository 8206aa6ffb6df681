"""Trying a claim at single sizes: the first few, those that it suggests, and ever larger ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, partial
from itertools import islice, product, takewhile
from math import ceil, inf, prod
from typing import NamedTuple

from bl_verify.base import budget, limits
from bl_verify.logic.binders import outermost
from bl_verify.logic.folds import ON_NUMBERS, truth_of
from bl_verify.logic.instances import at_size
from bl_verify.logic.items import Statement
from bl_verify.logic.logics import Logic
from bl_verify.logic.sizes import Size, SizeRange, Sizes, size_values
from bl_verify.logic.terms import (
    ALWAYS,
    IRRATIONAL,
    Op,
    Term,
    all_of,
    conjuncts,
    substitute,
    subterms,
)
from bl_verify.logic.variables import WHOLES
from bl_verify.prover.decisions import Decision, Validity
from bl_verify.prover.leaves import Guess
from bl_verify.prover.verdicts import Verdict

_MOST_SUGGESTED, _LARGEST_DOUBLE, _SOON = 12, 4_096, 128
# With several sizes: how many of the first are tried, and how many numbers in every combination.
_MOST_SMALL, _MOST_COMBINED = 36, 4
# What is quick to work out, at any size.
_PLAIN = ON_NUMBERS - IRRATIONAL - {Op.POW}
_FIRST_TURN, _TO_NARROW = budget.SECOND / 3, budget.SECOND


class _Trial(NamedTuple):
    size: Size
    guess: Guess


class SizeSearch:
    """Seeks a counterexample at size after size. It can be resumed.

    `cleared` has the sizes at which there is none. After the smallest sizes, the middling ones are
    tried at simple values only.
    """

    def __init__(
        self, sizes: Sizes, first: Sequence[Statement], general: Statement | None, logic: Logic
    ) -> None:
        self._sizes, self._general, self._logic = sizes, general, logic
        self._statements: dict[Size, Statement | None] = {each.size: each for each in first}
        self._first = [*self._statements]
        self.is_allowed = partial(_is_allowed, _on_size_alone(general) if general else ALWAYS)
        self._volume = partial(_volume, _nested(sizes, general))
        self.cleared: set[Size] = set()
        self.undecided: set[Size] = set()

    @cached_property
    def _schedule(self) -> budget.Schedule[_Trial]:
        sizes, first, general = self._sizes, self._first, self._general
        volume = self._volume
        promising = {*_promising(sizes, first, general, volume)} - {*first} if general else ()
        larger = sorted(filter(self.is_allowed, promising), key=lambda n: (volume(n), n))
        # If the assumptions rule out the first sizes, the least that they allow are tried too.
        with budget.allow(inf, extra=True):
            paced = zip(sizes.in_order(), budget.paced(range(limits.INDEX)), strict=False)
            allowed = (n for n, _ in paced if self.is_allowed(n))
            least = [n for n in islice(allowed, len(sizes) ** 2) if n not in first + larger]
        # What fails at one of the sizes in between mostly fails at a later one too.
        soon, put_off = max(3, 2 ** len(sizes)), volume(first[-1]) + _SOON
        later = sorted(
            first[soon:] + larger, key=lambda n: put_off if n in first[soon:-1] else volume(n)
        )
        guessed = [n for n in larger if volume(n) <= _SOON * len(sizes) ** 2]
        if general and sizes[1:]:  # There are many, so those that the claim suggests go first.
            suggested = {*_suggested(general, max(first[-1]))}
            corners = {*_corners(sizes)}
            guessed.sort(key=lambda n: (n not in corners, suggested.isdisjoint(n)))
        attempts = [
            *map(self._attempt, first[:soon]),
            *(_Trial(n, "only") for n in guessed),
            *map(self._attempt, least + later),
        ]
        return budget.Schedule(attempts, _FIRST_TURN)

    def _attempt(self, size: Size) -> _Trial:
        return _Trial(size, "meanwhile" if size in self._first else "first")

    def run(self) -> Decision | None:
        """The decision at the smallest size that was found to give a point."""
        for size, guess in self._schedule:
            with self._schedule.turn(1 + self._volume(size) / 200):
                if found := self._at(size, guess):
                    return self._narrowed(found)
                if guess != "only" and size in self.undecided:
                    budget.check()
        return None

    @property
    def unwritten(self) -> list[Size]:
        """The sizes at which the claim has no meaning, or is past the limits."""
        return [size for size, statement in self._statements.items() if statement is None]

    def _at(self, size: Size, guess: Guess) -> Decision | None:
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

    def _narrowed(self, found: Decision) -> Decision:
        """Each size in turn, while the others are held: by guesses, and then by the solver."""
        for is_guessed, steps in ((True, _FIRST_TURN), (False, _TO_NARROW)):
            for at in range(len(self._sizes)):
                with budget.optional(steps):
                    for smaller in self._halving(found.size, at, is_guessed=is_guessed):
                        found = smaller
        return found

    def _halving(self, size: Size, at: int, *, is_guessed: bool) -> Iterator[Decision]:
        """Halve the way down to the last value that was cleared."""

        def moved(value: int) -> Size:
            return *size[:at], value, *size[at + 1 :]

        in_line = (n[at] for n in self.cleared if n == moved(n[at]) and n < size)
        below, above = max(in_line, default=self._sizes[at].first - 1), size[at]
        while above - below > 1:
            budget.check()
            _, guess = self._attempt(moved(middle := (below + above) // 2))
            smaller = None
            with budget.optional(budget.steps_left() / 2):
                smaller = self._at(moved(middle), "only" if is_guessed else guess)
            below, above = (below, middle) if smaller else (middle, above)
            yield from [smaller] if smaller else []


def _nested(sizes: Sizes, general: Statement | None) -> list[list[int]]:
    """For each fold, the positions of the sizes that it speaks of."""
    if not general:
        return [list(range(len(sizes)))]
    roots = (*general.assumptions, *(goal.condition for goal in general.goals))
    folds = (x for x in subterms(*roots, operands=outermost) if x.op is Op.FOLD and sizes[1:])
    parts = ({*subterms(fold)} for fold in folds)
    return [[at for at, n in enumerate(sizes.variables) if n in each] for each in parts]


def _volume(nested: list[list[int]], size: Size) -> int:
    """About how many members a fold has at most."""
    return max(*size, *(prod(max(1, size[at]) for at in each) for each in nested), 1)


def _on_size_alone(general: Statement) -> Term:
    """The first assumptions, for as long as they speak of the size and nothing else."""

    def is_on_size(part: Term) -> bool:
        return all(term.range is WHOLES or term.op in _PLAIN for term in subterms(part))

    return all_of(takewhile(is_on_size, conjuncts(all_of(general.assumptions))))


def _is_allowed(condition: Term, size: Size) -> bool:
    return truth_of(substitute(condition, size_values(size))) is not False


def _promising(
    sizes: Sizes, first: Sequence[Size], general: Statement, volume: Callable[[Size], int]
) -> Iterator[Size]:
    """Larger ones. With several sizes, some grow while the others stay at their first or second."""
    largest = min(max(n[at] for n in first) for at, span in enumerate(sizes) if span.last is None)
    suggested = [*_suggested(general, largest)]
    doubles = (1 << k for k in range(largest.bit_length(), _LARGEST_DOUBLE.bit_length()))
    found = {*sizes.expanded(), *islice(sizes.in_order(), _MOST_SMALL if sizes[1:] else 0)}
    for value in (*suggested, *doubles):
        found.add(tuple(span.nearest(value) for span in sizes))
        for lead, past in product(range(len(sizes)), (0, 1)):
            wanted = (value if at == lead else n + past for at, n in enumerate(sizes.least))
            found.add(tuple(map(SizeRange.nearest, sizes, wanted)))
    combined = product(suggested[:_MOST_COMBINED], repeat=len(sizes))
    found.update(islice(filter(sizes.has, combined), _MOST_SMALL))
    found.update(_corners(sizes) if sizes[1:] else ())
    return (n for n in found if volume(n) <= max([_LARGEST_DOUBLE, *suggested]))


def _corners(sizes: Sizes) -> Iterator[Size]:
    """Each size at its first, or at its last. One with no last is then just past every end."""
    past = max(span.last or span.first for span in sizes) + 1
    return islice(product(*((span.first, span.nearest(past)) for span in sizes)), _MOST_SMALL)


def _suggested(general: Statement, largest: int) -> Iterator[int]:
    parts = subterms(*general.assumptions, *(goal.condition for goal in general.goals))
    numbers = [abs(term.value) for term in parts if term.op is Op.CONST]
    numbers += [Fraction(term.value) for term in parts if term.op in (Op.POWER, Op.POW)]
    # 0.95 suggests 20, since 20 doubts of 0.05 add up to 1.
    sizes = [x if x >= 1 else 1 / min(x, 1 - x) for x in numbers if x]
    for size in [*dict.fromkeys(ceil(x) for x in sizes if largest <= x + 1)][:_MOST_SUGGESTED]:
        yield from (n for n in (size, size + 1) if n <= limits.INDEX)
