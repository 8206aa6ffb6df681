"""Values for the variables of a `forall`, at which its body speaks of terms that are known.

A trigger is a call or an element with one of those variables. Each is matched with a known one, or
left to bring in a new one. Variables that are in no trigger are matched through the comparisons.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bl_verify.base import budget
from bl_verify.logic.binders import is_closed
from bl_verify.logic.instances import indices_of
from bl_verify.logic.terms import (
    ALWAYS,
    COMPARISONS,
    ONE,
    ZERO,
    Op,
    Term,
    apply,
    substitute,
    subterms,
)
from bl_verify.prover.matching.equations import Assignment, Daring, Equation, Wildcards, head_of
from bl_verify.prover.matching.spelling import Spellings, unclamped

_MOST_STEPS, _MOST_COMPARISONS, _MOST_FOUND = budget.SECOND / 4, 24, 400


class Match(NamedTuple):
    """`new` has the calls or elements that it brings in; `said`, the body there, as spelled."""

    values: tuple[Term, ...]
    new: tuple[Term, ...]
    said: Term


def is_trigger(term: Term) -> bool:
    return term.op is Op.CALL or bool(indices_of(term))


class KnownTerms:
    """The calls, elements and comparisons that there are to match, each in one spelling."""

    def __init__(self, terms: Iterable[Term] = ()) -> None:
        self.spelled = Spellings()
        self._by_head: dict[object, dict[Term, Term]] = defaultdict(dict)
        self._comparisons: list[Term] = []
        self.add(terms)

    def add(self, terms: Iterable[Term]) -> None:
        for term in terms:
            if is_trigger(term) and is_closed(term := unclamped(term)):
                self._by_head[head_of(term)].setdefault(self.spelled(term), term)
            elif _is_compared(term) and len(self._comparisons) < _MOST_COMPARISONS:
                self._comparisons += [unclamped(term)] if is_closed(term) else []

    def matches(
        self, variables: Sequence[Term], body: Term, daring: Daring, most_new: int
    ) -> list[Match]:
        """Those that say something, and are found within a fixed amount of work.

        Each brings in at most so many new terms. Those with the fewest and simplest come first.
        """
        body, unknowns = unclamped(body), Wildcards(variables, self.spelled, daring)
        parts = [x for x in subterms(body) if is_trigger(x) or _is_compared(x)]
        parts = [x for x in parts if unknowns.within(x) and is_closed(x)]
        triggers = sorted(filter(is_trigger, parts), key=lambda x: len(subterms(x)))
        covered = {x for trigger in triggers for x in unknowns.within(trigger)}
        others = [
            x for x in parts if _is_compared(x) and not covered.issuperset(unknowns.within(x))
        ]
        search = _MatchSearch(unknowns, [(x, self._equations(x)) for x in (*triggers, *others)])
        # A comparison is left unmatched at no cost, and equations are solved all together first.
        together = [_balanced(x) for x in others if x.op in (Op.EQ, Op.NE)]
        found: dict[Term, Match] = {}
        for spare in range(min(most_new, max(0, len(triggers) - 1)) + 1):
            with budget.optional(_MOST_STEPS):
                for values in search.assignments(variables, spare, together):
                    said = self.spelled(substitute(body, dict(zip(variables, values, strict=True))))
                    if said is not ALWAYS and said not in found:
                        found[said] = Match(values, self._new_in(said), said)
                    if len(found) >= _MOST_FOUND:
                        break
        # Its spelling need not show that a call at a quotient is the one that it was matched with.
        most_new += daring is Daring.DIVIDING
        return sorted((x for x in found.values() if len(x.new) <= most_new), key=_novelty)

    def _new_in(self, said: Term) -> tuple[Term, ...]:
        triggers = (x for x in subterms(said) if is_trigger(x) and is_closed(x))
        return tuple(x for x in triggers if x not in self._by_head[head_of(x)])

    def _equations(self, pattern: Term) -> list[list[Equation]]:
        """For each known term that it may be, what must then be equal."""
        if is_trigger(pattern):
            known = self._by_head[head_of(pattern)].values()
            return [list(zip(pattern.args, indices_of(x) or x.args, strict=True)) for x in known]
        sides = [each for x in self._comparisons for each in (_sides(x), _sides(x)[::-1])]
        own = [[_balanced(pattern)]] if pattern.op in (Op.EQ, Op.NE) else []
        return [*own, *(list(zip(_sides(pattern), each, strict=True)) for each in sides)]


class _MatchSearch(NamedTuple):
    unknowns: Wildcards
    patterns: list[tuple[Term, list[list[Equation]]]]

    def assignments(
        self, variables: Sequence[Term], spare: int, first: list[Equation]
    ) -> Iterator[tuple[Term, ...]]:
        """Each once. So many triggers are `spare`: they need no match."""
        seen: set[tuple[object, ...]] = set()
        stack: list[tuple[int, int, Assignment]] = [(0, spare, {})]
        stack += [(0, spare, each) for each in self.unknowns.solutions(first, {}) if each]
        while stack:
            at, spare, known = stack.pop()
            values = tuple(known[x] for x in variables if x in known)
            is_complete = len(values) == len(variables)
            if (key := (is_complete or (at, spare), *map(known.get, variables))) in seen:
                continue
            seen.add(key)
            if is_complete:
                yield values
            elif at < len(self.patterns):
                pattern, options = self.patterns[at]
                cost = int(is_trigger(pattern))
                stack += [(at + 1, spare - cost, known)] if spare >= cost else []
                for equations in reversed(options):
                    stack += [(at + 1, spare, x) for x in self.unknowns.solutions(equations, known)]


def _novelty(match: Match) -> tuple[int, int, int]:
    parts = subterms(*match.new)
    return len(match.new), differences(parts), len(parts)


def differences(parts: Iterable[Term]) -> int:
    """How many subtract. A value that does is seldom the one that is wanted."""
    return sum(x.op is Op.SUB or (x.op is Op.CONST and x.value < 0) for x in parts)


def _is_compared(term: Term) -> bool:
    return term.op in COMPARISONS or (term.op is Op.HOLDS and bool(term.args[0].args))


def _sides(comparison: Term) -> tuple[Term, ...]:
    return (*comparison.args, ONE)[:2]


def _balanced(equation: Term) -> Equation:
    return apply(Op.SUB, *equation.args), ZERO
