"""Choosing lemmas: those that the last model breaks, and their like at every other index.

Nothing here bears on soundness, since the kernel's laws are true whatever their factors are. So the
model may be read in floats.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise, product, starmap
from math import inf, prod
from typing import Any

from bl_verify.base.budget import paced
from bl_verify.kernel.laws.polynomials import (
    Coefficient,
    Monomial,
    Polynomial,
    combined,
    constant,
    degree,
    merged,
    minus,
    scaled,
    single,
    times,
)
from bl_verify.kernel.laws.products import ProductLemma, nonnegative_product, positive_product
from bl_verify.prover.products.unknowns import Unknowns

Factors = tuple[Polynomial, Polynomial]
# For a monomial that is split into a part and the rest, pairs of factors whose product holds it.
Source = Callable[[Monomial, Monomial], Iterable[Factors]]

TINY = 1e-12
_ROUNDS_TO_GROW, _HIGHEST_DEGREE = 4, 4
_FEW, _MOST_THRESHOLDS, _MOST_FACTS = 12, 8, 12


class Choice:
    """One round. `values` are the model's, by name."""

    def __init__(
        self,
        unknowns: Unknowns,
        values: Mapping[str, Any],
        round: int,
        stated: Container[object],
        in_full: bool,
    ) -> None:
        self.unknowns, self.round, self._stated, self._in_full = unknowns, round, stated, in_full
        self._tiny = TINY if float in map(type, values.values()) else 0
        self._highest = _HIGHEST_DEGREE * (2 if in_full else 1)
        self.values = {m: values[name] for m, name in unknowns.names.items()} | {(): 1}
        numbered: dict[Hashable, int] = {}
        self._role = [numbered.setdefault(atom.role, len(numbered)) for atom in unknowns.atoms]
        self._players = Counter(self._role)
        self._ends, self._roles = cache(self._ends_of), cache(self._roles_of)
        self.splits = {m: self._splits(m) for m in unknowns.names if len(m) > 1}
        self.wrong = [
            m for m in self.splits if abs(self.values[m] - self._true_value(m)) > self._tiny
        ]
        self.cofactors: dict[Monomial, list[Monomial]] = defaultdict(list)
        self.at_index: dict[int | None, list[tuple[Monomial, Monomial]]] = defaultdict(list)
        for monomial, splits in self.splits.items():
            self.at_index[self._index(monomial)] += splits
            for part, rest in splits:
                self.cofactors[rest].append(part)
        self.definitions = {x[0][0]: minus(x, f) for f, x in unknowns.abbreviations.items()}
        facts = [minus(*pair) for pair in unknowns.comparisons]
        facts += [f for pair in unknowns.products.values() for f in pair if len(f) > 1]
        self.facts: dict[Monomial, list[Polynomial]] = defaultdict(list)
        for fact in dict.fromkeys([*facts, *self.definitions.values()]):
            for monomial, _ in fact:
                self.facts[monomial].append(fact)
        self.thresholds = self._thresholds(facts)
        self._linked = _connected([m for m, _ in fact if m] for fact in facts if len(fact) <= 4)
        self._strangers = False
        # A number that a factor is held against, or that scales one side of a comparison.
        levels = (x for m in self.cofactors for x in self.thresholds.get(m, ()) if not degree(x))
        numbers = [Fraction(c) for x in levels for _, c in x]
        numbers += [-Fraction(f[0][1]) / f[1][1] for f in facts if len(f) == 2 and f[0][0]]
        self.ratios = [*dict.fromkeys(min(c, 1 / c) for c in numbers if c > 0 and c != 1)][:3]

    def lemmas(self, *, may_grow: bool) -> list[ProductLemma]:
        """Those of the first tier that cuts the model off.

        The first brings in no new unknown, so it soon runs dry. Only then does the script grow,
        and only around the claim's own products.
        """
        roles = set(map(self._roles, self.wrong))
        suspects = [monomial for monomial in self.splits if self._roles(monomial) in roles]
        products = {monomial for f in self.unknowns.products for monomial, _ in f}
        products.update(monomial for monomial in self.facts if self._in_full)
        own = [monomial for monomial in suspects if monomial in products]
        found = [
            *self._from([self._at_ends, self._at_thresholds, self._times_facts], suspects),
            *self._from([self._with_common_factor, self._in_ratio, self._squares], own),
        ]
        self._strangers = True
        found = found or self._from([self._with_common_factor, self._in_ratio, self._squares], own)
        found += self._from([self._two_facts], own) if self._in_full else []
        if not may_grow or (found and (self.round + 1) % _ROUNDS_TO_GROW):
            return found
        if self._in_full:
            found += self._from([self._times_facts], own, new=1)
            found += self._from([self._completed_squares], own, new=3)
        return found + (
            self._from([self._at_thresholds, self._squares], own, new=inf)
            or self._from([self._definition_times], suspects, new=inf)
            or self._from([self._side_by_side], own, new=inf)
            or self._from([self._times_facts], own, new=inf)
            or ([] if found else self._from([self._tangents], suspects))
        )

    def _from(
        self, sources: list[Source], monomials: list[Monomial], *, new: float = 0
    ) -> list[ProductLemma]:
        """A lemma may bring in so many `new` monomials."""
        alike: dict[Hashable, list[Factors]] = defaultdict(list)
        for monomial in paced(monomials, 20):
            for split, source in product(self.splits[monomial], sources):
                for f, g in source(*split):
                    if self._fits(f, g, new):
                        alike[self._pattern((f, g))].append((f, g))
        lemmas = (
            (positive_product if strict else nonnegative_product)(scaled(left, f), scaled(right, g))
            for group in paced(list(alike.values()), 20)
            for left, right, strict in dict.fromkeys(filter(None, starmap(self._broken, group)))
            for f, g in group
        )
        return [lemma for lemma in lemmas if lemma not in self._stated]

    def _fits(self, f: Polynomial, g: Polynomial, new: float) -> bool:
        for (m, _), (k, _) in product(f, g):
            if merged(m, k) not in self.values and (new := new - 1) < 0:
                return False
        return True

    def _broken(self, f: Polynomial, g: Polynomial) -> tuple[int, int, bool] | None:
        """The signs of the factors, if the model gives their product another."""
        x, y = self.value(f), self.value(g)
        z = sum(c * d * self._value(merged(m, k)) for m, c in f for k, d in g)
        left, right = (1 if value >= -self._tiny else -1 for value in (x, y))
        if abs(z) <= self._tiny:
            return (left, right, True) if abs(x * y) > self._tiny else None
        if abs(x) <= self._tiny:
            left = -right if z > 0 else right
        elif abs(y) <= self._tiny:
            right = -left if z > 0 else left
        return (left, right, False) if left * right * z < 0 else None

    def value(self, f: Polynomial) -> float:
        return sum(c * self._value(monomial) for monomial, c in f)

    def _value(self, monomial: Monomial) -> float:
        known = self.values.get(monomial)
        return self._true_value(monomial) if known is None else known

    def _true_value(self, monomial: Monomial) -> float:
        return prod(self.values[(at,)] for at in monomial)

    def _roles_of(self, monomial: Monomial) -> Hashable:
        return tuple(sorted(self._role[at] for at in monomial))

    def _pattern(self, factors: Factors) -> Hashable:
        """What a lemma looks like with the indices left out."""
        return tuple(frozenset((self._roles(m), c) for m, c in f) for f in factors)

    def _index(self, monomial: Monomial) -> int | None:
        atoms = (self.unknowns.atoms[at] for at in monomial if not self._is_lone((at,)))
        return max((atom.at for atom in atoms if atom.at is not None), default=None)

    def _is_lone(self, monomial: Monomial) -> bool:
        """Whether it is a parameter or an aggregate, rather than one of a family."""
        return all(self._players[self._role[at]] <= 2 for at in monomial)

    def _splits(self, monomial: Monomial) -> list[tuple[Monomial, Monomial]]:
        splits = []
        for size in range(1, len(monomial)):
            for part in dict.fromkeys(combinations(monomial, size)):
                rest = tuple((Counter(monomial) - Counter(part)).elements())
                is_single = self._in_full and 1 in (size, len(rest))
                if is_single or (part in self.values and rest in self.values):
                    splits.append((part, rest))
        return splits or [(monomial[:1], monomial[1:])]

    def _thresholds(self, facts: list[Polynomial]) -> dict[Monomial, list[Polynomial]]:
        """For each monomial, the numbers and parameters that a chain of comparisons ties it to."""
        # In a link, the other monomial is like `sign * this + offset`.
        links: dict[Monomial, list[tuple[Monomial, Fraction, Fraction]]] = defaultdict(list)
        numbers: dict[Monomial, list[Fraction]] = defaultdict(list)
        for fact in facts:
            offset, rest = (fact[0][1], fact[1:]) if fact and not fact[0][0] else (0, fact)
            match rest:
                case ((monomial, c),) if offset:
                    numbers[monomial].append(Fraction(-offset) / c)
                case ((one, c), (other, d)) if abs(c) == abs(d):
                    links[one].append((other, Fraction(-c) / d, Fraction(-offset) / d))
                    links[other].append((one, Fraction(-d) / c, Fraction(-offset) / c))
        found: dict[Monomial, list[Polynomial]] = {}
        for start in (m for m in [*numbers, *links] if m not in found):
            group, as_start = [start], {start: (Fraction(1), Fraction(0))}
            for monomial in group:
                sign, shift = as_start[monomial]
                for other, slope, gap in links[monomial]:
                    if other not in as_start:
                        group.append(other)
                        as_start[other] = slope * sign, slope * shift + gap
            levels = [(m, constant(c)) for m in group for c in numbers[m]]
            levels += [(m, single(m)) for m in group if self._is_lone(m)]
            of_start = dict.fromkeys(
                scaled(as_start[m][0], minus(level, constant(as_start[m][1])))
                for m, level in levels
            )
            known = [*of_start][:_MOST_THRESHOLDS]
            by_position = {
                (sign, shift): [minus(scaled(sign, x), constant(-shift)) for x in known]
                for sign, shift in set(as_start.values())
            }
            found |= {monomial: by_position[as_start[monomial]] for monomial in group}
        return found

    def _ends_of(self, monomial: Monomial) -> list[Polynomial]:
        """The monomial less each number that is likely to bound it."""
        intervals = [self.unknowns.atoms[at].interval for at in monomial]
        known = [interval for interval in intervals if interval]
        corners = [prod(ends) for ends in product(*known)] if len(known) == len(intervals) else [1]
        ends: list[Coefficient] = [0, min(corners), max(corners)]
        return [minus(single(monomial), constant(end)) for end in dict.fromkeys(ends)]

    def _times_ends(self, factors: Iterable[Polynomial], rest: Monomial) -> Iterator[Factors]:
        usable = (f for f in factors if f and degree(f) + len(rest) <= self._highest)
        return product(usable, self._ends(rest))

    def _at_ends(self, part: Monomial, rest: Monomial) -> Iterator[Factors]:
        return self._times_ends(self._ends(part) if part <= rest else (), rest)

    def _at_thresholds(self, part: Monomial, rest: Monomial) -> Iterator[Factors]:
        """With `E <= 0.1` somewhere, S * E is held against 0.1 * S."""
        thresholds = self.thresholds.get(part, [])
        return self._times_ends((minus(single(part), each) for each in thresholds), rest)

    def _times_facts(self, part: Monomial, rest: Monomial) -> Iterator[Factors]:
        """A comparison times a factor that most of its terms already have."""

        def fits(fact: Polynomial) -> bool:
            present = (m for m, _ in fact if m and merged(m, rest) in self.values)
            if len(fact) > _FEW and len(self.cofactors[rest]) < len(fact) // 2:
                return False
            # Each of those terms would suggest the same lemma, so only the first does.
            return next(present) == part and len(fact) - len([*present]) <= 1 + max(
                2, len(fact) // 2
            )

        return self._times_ends(filter(fits, self.facts[part][:_MOST_FACTS]), rest)

    def _two_facts(self, part: Monomial, rest: Monomial) -> Iterator[Factors]:
        """One comparison times another."""
        return product(self.facts[part][:_FEW], self.facts[rest][:_FEW] if part <= rest else ())

    def _completed_squares(self, part: Monomial, rest: Monomial) -> Iterator[Factors]:
        """(x - 1/2)**2 * z, where a comparison has (x**2 - x) * z."""
        whole = merged(part, rest)
        for fact in map(dict, self.facts[whole]) if len(part) == 1 and part[0] in rest else ():
            if linear := fact.get(rest):
                root = combined([(part, 2 * fact[whole]), ((), linear)])
                yield root, root
                if others := tuple((Counter(rest) - Counter(part)).elements()):
                    yield times(root, root), single(others)

    def _definition_times(self, part: Monomial, rest: Monomial) -> Iterator[Factors]:
        """A sum that was abbreviated, multiplied out by a parameter."""
        if part in self.definitions and self._is_lone(rest):
            return self._times_ends([self.definitions[part]], rest)
        return iter(())

    def _partners(self, part: Monomial, rest: Monomial) -> list[Monomial]:
        """What else the rest is multiplied by. At first, only what the claim compares with it."""
        linked = self._linked.get(part)
        others = [
            other
            for other in self.cofactors[rest]
            if other != part and (self._strangers or (linked and self._linked.get(other) is linked))
        ]
        if len(others) <= _FEW:
            return others
        index = self._index(part)
        return [other for other in others if self._index(other) in (index, None)][:_FEW]

    def _with_common_factor(self, part: Monomial, rest: Monomial) -> Iterator[Factors]:
        """x * z against y * z."""
        others = self._partners(part, rest)
        return self._times_ends((minus(single(part), single(other)) for other in others), rest)

    def _in_ratio(self, part: Monomial, rest: Monomial) -> Iterator[Factors]:
        """x * z against c * y * z, for the numbers c of the claim."""
        return self._times_ends(
            (
                combined([(one, 1), (other, -ratio)])
                for partner in self._partners(part, rest)
                for one, other in ((part, partner), (partner, part))
                for ratio in self.ratios
            ),
            rest,
        )

    def _side_by_side(self, part: Monomial, rest: Monomial) -> Iterator[Factors]:
        """x * z against y * w, by way of y * z."""
        beside = self.at_index[self._index(merged(part, rest))]
        for other, its_rest in beside if len(beside) <= 2 * _FEW else ():
            if part < rest and other < its_rest and not {other, its_rest} & {part, rest}:
                yield from self._times_ends([minus(single(part), single(other))], rest)
                yield from self._times_ends([minus(single(rest), single(its_rest))], other)

    def _squares(self, part: Monomial, rest: Monomial) -> Iterator[Factors]:
        """(x - y)**2, where x**2 is there."""
        others = self._partners(part, rest) if part == rest else [rest]
        for other in others if merged(part, part) in self.values else ():
            if 2 * len(other) <= self._highest:
                yield (difference := minus(single(part), single(other))), difference

    def _tangents(self, part: Monomial, rest: Monomial) -> Iterator[Factors]:
        """The planes through a simple point near the model."""
        if part <= rest:
            left, right = (
                minus(
                    single(m), constant(Fraction(self._value(m)).limit_denominator(self.round + 2))
                )
                for m in (part, rest)
            )
            yield left, right
            yield from self._times_ends([left], rest)
            yield from self._times_ends([right], part)


def _connected(links: Iterable[list[Monomial]]) -> dict[Monomial, list[Monomial]]:
    """For each monomial, the one list of all those that some chain of links joins it to."""
    groups: dict[Monomial, list[Monomial]] = {}
    for link in links:
        for one, other in pairwise(link):
            small, large = sorted((groups.setdefault(m, [m]) for m in (one, other)), key=len)
            if small is not large:
                large += small
                groups |= dict.fromkeys(small, large)
    return groups
