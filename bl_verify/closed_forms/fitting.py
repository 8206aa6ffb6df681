"""The shortest form that agrees with a term at the points of the sample."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from itertools import combinations
from operator import or_

from bl_verify.closed_forms.algebra import Polynomials
from bl_verify.closed_forms.branches import Branching
from bl_verify.closed_forms.extrema import Extrema
from bl_verify.closed_forms.length import has_cases, length, shortest
from bl_verify.closed_forms.regions import Comparison, comparisons, distinct, links, separating
from bl_verify.closed_forms.sample import Order, Points, Sample
from bl_verify.logic.terms import (
    ONE,
    ZERO,
    Op,
    Term,
    apply,
    chain,
    const,
    point_variables,
)

# With more branches or cases than this, the term reads better in its own shape.
_MOST_BRANCHES, _MOST_CASES = 16, 8
_MOST_SPLITS = 40


class Fitting:
    """The search for one term, at those points of the sample at which it is defined."""

    def __init__(
        self, target: Term, sample: Sample, algebra: Polynomials, extrema: Extrema
    ) -> None:
        self._target, self._sample, self._algebra, self._extrema = target, sample, algebra, extrema
        self._branching = Branching(sample, algebra, extrema)
        self._points = sample.defined(target)
        self._levels: list[list[Term]] = []
        self._comparisons: list[Comparison] = []
        self._without_cases: dict[Points, Term | None] = {}

    def in_own_shape(self) -> Term:
        pruned = self._branching.pruned(self._target, self._points)
        return pruned if self._sample.agree(pruned, self._target, self._points) else self._target

    def best(self) -> Term:
        """The term in its own shape, or built anew from its branches if that is no longer."""
        own = self.in_own_shape()
        if not self._points:
            return ZERO if not self._target.is_condition else own
        values = set(self._sample.column(self._target)) - {None}
        if len(values) == 1 and not self._target.is_condition:
            return min(const(*values), own, key=length)
        self._survey()
        if self._target.is_condition:
            holds = self._sample.holds(self._target)
            anew = separating(
                self._comparisons, holds, self._points ^ holds, self._algebra.position
            )
        else:
            cases = _MOST_CASES if has_cases(own) else 1
            anew = self._by_cases(self._points, cases, length(own) + 1)
        fits = anew and self._sample.agree(anew, self._target, self._points)
        return anew if anew and fits and length(anew) <= length(own) else own

    def _survey(self) -> None:
        """Collect the branches, fine and coarse, and the comparisons that may tell them apart."""
        sides = []
        for finely in (True, False):
            found = self._branching.split(self._target, self._points, finely=finely)
            sides += self._branching.boundaries(self._target, found)
            taken = found.get(self._target, {})
            branches = [self._branching.pruned(branch, at) for branch, at in taken.items()]
            level = sorted(dict.fromkeys([ZERO, ONE, *branches]), key=length)
            if len(needed := self._needed(level, self._points)) <= _MOST_BRANCHES and needed:
                self._levels.append(level)
                for pair in combinations(needed if finely else (), 2):
                    sides += self._algebra.boundaries(*pair)
        sides += [(x, end) for x in point_variables(self._target) for end in (ZERO, ONE)]
        self._comparisons = comparisons(self._sample, sides, self._points)

    def _matches(self, form: Term) -> Points:
        return self._sample.order(form, self._target).equal

    def _needed(self, branches: list[Term], points: Points) -> list[Term]:
        """Few of the branches that give the value at each point between them; none if none do."""
        if self._target.is_condition:
            return []
        kept = {branch: at for branch in branches if (at := self._matches(branch) & points)}
        if reduce(or_, kept.values(), 0) != points:
            return []
        for branch in sorted(kept, key=lambda b: (kept[b].bit_count(), -length(b))):
            if reduce(or_, (at for b, at in kept.items() if b is not branch), 0) == points:
                del kept[branch]
        return list(kept)

    def _by_cases(self, points: Points, cases: int, bound: int) -> Term | None:
        """A list of at most so many cases, if one is found that is shorter than the bound."""
        whole = self._in_one(points)
        forms = [whole]
        bound = min(bound, length(whole)) if whole else bound
        if cases > 1 and bound > _SHORTEST_CASES:
            firsts = [
                (apply(Op.IF, test, form, ZERO), rest)
                for test in dict.fromkeys(self._first_tests(points))
                if (rest := points & ~self._sample.holds(test)) not in (0, points)
                and (form := self._in_one(points ^ rest))
            ]
            firsts = [(first, rest) for first, rest in firsts if length(first) < bound]
            firsts.sort(key=lambda first: (length(value := first[0].args[1]), value is not ONE))
            forms += [_otherwise(first, self._in_one(rest)) for first, rest in firsts]
            firsts.sort(key=lambda first: self._outlook(*first))
            for first, rest in firsts[: 2 if cases > _MOST_CASES - 2 else 1]:
                bound = min([bound, *map(length, filter(None, forms))])
                later = self._by_cases(rest, cases - 1, bound - length(first) + length(ZERO))
                forms.append(_otherwise(first, later))
        return shortest(forms)

    def _outlook(self, first: Term, rest: Points) -> int:
        """A guess at the length of a form that starts with this case."""
        needed = (self._needed(level, rest) for level in self._levels)
        return length(first) + min(sum(length(b) + _CASE for b in each) for each in needed)

    def _first_tests(self, points: Points) -> Iterator[Term]:
        """The regions in which one branch is needed, and the simplest ways to split the points."""
        for level in self._levels:
            needed = self._needed(level, points)
            for branch in needed:
                others = reduce(or_, (self._matches(b) for b in needed if b is not branch), 0)
                outside = points & ~self._matches(branch)
                if test := separating(
                    self._comparisons, points & ~others, outside, self._algebra.position
                ):
                    yield test
        splits = list(distinct(self._comparisons, points).values())
        yield from (split.term for split in splits[:_MOST_SPLITS])

    def _in_one(self, points: Points) -> Term | None:
        """A form without cases."""
        if points not in self._without_cases:
            forms = [b for level in self._levels for b in level if not points & ~self._matches(b)]
            built = []
            for level in self._levels if not forms or length(forms[0]) > _CASE else ():
                orders = {branch: self._sample.order(branch, self._target) for branch in level}
                extreme = self._extrema.fit(orders, points)
                built += [extreme] if extreme else self._quotients(level, points)
            fitting = (form for form in built + forms if not points & ~self._matches(form))
            self._without_cases[points] = shortest(fitting)
        return self._without_cases[points]

    def _quotients(self, level: list[Term], points: Points) -> list[Term]:
        """Branches such as a/b and b/a as one quotient of extrema, or as 1 less such a quotient."""
        branches = self._needed(level, points)
        if sum(self._algebra.fraction(branch)[1] is not ONE for branch in branches) < 2:
            return []
        forms = []
        for turn in (lambda x: x, lambda x: apply(Op.SUB, ONE, x)):
            tops, bottoms = zip(*(self._algebra.fraction(turn(b)) for b in branches), strict=True)
            top = self._extreme_of(dict(zip(branches, tops, strict=True)), points)
            bottom = top and self._extreme_of(dict(zip(branches, bottoms, strict=True)), points)
            forms += [turn(apply(Op.DIV, top, bottom))] if top and bottom else []
        return forms

    def _extreme_of(self, parts: dict[Term, Term], points: Points) -> Term | None:
        """A form without cases that is each branch's part wherever that branch is taken."""
        orders = dict.fromkeys(parts.values(), Order())
        for branch, wanted in parts.items():
            taken = self._matches(branch)
            for part, before in orders.items():
                here = zip(before, self._sample.order(part, wanted), strict=True)
                orders[part] = Order(*(old & ~taken | new & taken for old, new in here))
        return self._extrema.fit(orders, points)


def _otherwise(first: Term, rest: Term | None) -> Term | None:
    test, value, _ = first.args
    if rest and rest.op is Op.IF and rest.args[1] is value:
        return apply(Op.IF, chain(Op.OR, [test, *links(rest.args[0], Op.OR)]), *rest.args[1:])
    return rest and apply(Op.IF, test, value, rest)


_SHORTEST_CASES = length(apply(Op.IF, apply(Op.EQ, ZERO, ZERO), ZERO, ZERO))
_CASE = _SHORTEST_CASES - 2 * length(ZERO)
