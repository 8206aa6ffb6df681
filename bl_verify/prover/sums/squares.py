"""Which squares could have a given monomial. Each is that of a sum or difference of two parts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import combinations, permutations

from bl_verify.base import budget
from bl_verify.kernel.laws.polynomials import (
    Monomial,
    Polynomial,
    combined,
    constant,
    scaled,
    single,
)
from bl_verify.logic.terms import Op, Term, apply, bits
from bl_verify.prover.sums.atoms import Factor, Scope
from bl_verify.prover.sums.factors import FactorIndex, Pick, Signs
from bl_verify.prover.sums.facts import Facts

_LONGEST, _MOST_PARTS, _HIGHEST_DEGREE = 4, 40, 6
_MOST_RATIOS, _MOST_BITS = 12, 12


class _Square(Factor):
    """Of a * x + b * y. It is multiplied out only if it is used."""

    def __init__(self, x: Factor, y: Factor, a: int, b: int) -> None:
        self.atoms, self.relation, self.sources = x.atoms, Op.LE, ()
        self._parts = x, y, a, b
        self.degree, self.indices = 2 * max(x.degree, y.degree), (*x.indices, *y.indices)

    @cached_property
    def _root(self) -> Polynomial:
        x, y, a, b = self._parts
        return combined([*scaled(a, x.f), *scaled(b, y.f)])

    @cached_property
    def f(self) -> Polynomial:  # type: ignore[override]
        return self.atoms.ring.times(self._root, self._root)

    def spell(self) -> Term:
        return apply(Op.POW, self.atoms.spelled(self._root), value=2)


class Squares:
    """A part is a short sum in the claim, the mean of a linear fact, or a part of the monomial."""

    def __init__(self, facts: Facts, signs: Signs) -> None:
        self._atoms, self._ring, self._signs = facts.atoms, facts.ring, signs
        self._known: dict[Polynomial, Factor] = {}
        self._squares: dict[tuple[Factor, Factor, int, int], Factor] = {}
        self._found: dict[tuple[Monomial, Scope], list[Pick]] = {}
        self._ratios = self._ratios_in(facts)
        self._one = self._part(constant(1))
        parts = [*dict.fromkeys(self._parts_of(facts))][:_MOST_PARTS]
        self._parts = FactorIndex(facts, signs, map(self._part, parts))

    def _ratios_in(self, facts: Facts) -> list[Fraction]:
        """Those that the premises' coefficients suggest, and that would complete a square."""
        found: list[Fraction] = []
        for factor in (each for each in facts.known.values() if each.sources):
            for a, b in permutations(dict.fromkeys(abs(Fraction(c)) for _, c in factor.f), 2):
                found += [a / b, a / b / 2]
        return [x for x in dict.fromkeys(found) if x != 1 and bits(x) <= _MOST_BITS][:_MOST_RATIOS]

    def _part(self, f: Polynomial) -> Factor:
        if f not in self._known:
            self._known[f] = Factor(self._atoms, Op.NE, f)
        return self._known[f]

    def _parts_of(self, facts: Facts) -> Iterator[Polynomial]:
        ring = self._ring
        for term in facts.parts():
            if term.op in (Op.ADD, Op.SUB) and 1 < len(f := ring.polynomial(term)) <= _LONGEST:
                yield min(f, scaled(-1, f))
        for factor in facts.bearing():
            if len(factor.indices) == 1 and len(factor.f) == 2 and factor.relation is not Op.EQ:
                yield self._atoms.mean(factor.f, *factor.indices)

    def _square(self, x: Factor, y: Factor, b: int, a: int = 1) -> Factor:
        budget.spend(10)
        if a == 1 and (y, x, a, b) in self._squares:
            x, y = y, x
        if (x, y, a, b) not in self._squares:
            self._squares[x, y, a, b] = _Square(x, y, a, b)
        return self._squares[x, y, a, b]

    def _divisors(self, monomial: Monomial, scope: Scope) -> list[Pick]:
        """The parts that have a factor of the monomial. A sum in it may stand for its mean."""
        if (monomial, scope) not in self._found:
            atoms = [k for k in monomial if abs(k) not in self._atoms.lengths]
            sizes = range(1, len(atoms) + 1) if len(atoms) <= _HIGHEST_DEGREE else ()
            found = []
            for own in dict.fromkeys(x for size in sizes for x in combinations(atoms, size)):
                budget.spend(40)
                for scale in dict.fromkeys([self._atoms.as_means(own), own]):
                    if self._atoms.degree(own) and (rest := self._signs.quotient(monomial, scale)):
                        found.append(Pick(self._part(single(scale)), 1, *rest))
            found += (x for x in self._parts.matches(monomial, scope) if not x.extra)
            self._found[monomial, scope] = found
        return self._found[monomial, scope]

    def _pairs(self, monomial: Monomial, scope: Scope) -> Iterator[tuple[Factor, Pick]]:
        for x, first, rest, _ in self._divisors(monomial, scope):
            for y, second, left, _ in self._divisors(rest, scope):
                budget.spend(5)
                yield x, Pick(y, first * second, left, (len(x.f) + len(y.f) - 2) / 2)

    def across(self, monomial: Monomial, scope: Scope, sign: int) -> Iterator[Pick]:
        """Those in which it is a product of the two parts."""
        for x, (y, way, rest, extra) in self._pairs(monomial, scope):
            is_plain = sign * way > 0 and self._is_nonnegative(x) and self._is_nonnegative(y)
            if not is_plain and x is not y:
                yield Pick(self._square(x, y, sign * way), sign, rest, extra)

    def with_numbers(self, monomial: Monomial, scope: Scope, sign: int) -> Iterator[Pick]:
        """Likewise, where one part is 1 or a half."""
        for x, way, rest, _ in self._divisors(monomial, scope):
            for a in () if sign * way > 0 and self._is_nonnegative(x) else (1, 2):
                yield Pick(self._square(x, self._one, sign * way, a), sign, rest, len(x.f) - 1)

    def in_ratios(self, monomial: Monomial, scope: Scope, sign: int) -> Iterator[Pick]:
        """Likewise, with other coefficients."""
        with_one = ((self._one, each) for each in self._divisors(monomial, scope))
        for x, (y, way, rest, extra) in (*self._pairs(monomial, scope), *with_one):
            is_plain = sign * way > 0 and self._is_nonnegative(x) and self._is_nonnegative(y)
            for ratio in () if is_plain or x is y or extra else self._ratios:
                square = self._square(x, y, sign * way * ratio.denominator, ratio.numerator)
                yield Pick(square, sign, rest, 0)

    def weighted(self, monomial: Monomial, scope: Scope, sign: int) -> Iterator[Pick]:
        """Likewise, where one part has a positive atom more, and the square is divided by it."""
        ring = self._ring
        weights = [k for k in self._signs.known if self._signs.is_positive(k)]
        for atom in (k for k in weights if ring.indices[k] and {*ring.indices[k]} <= {*scope}):
            for x, (y, way, rest, extra) in self._pairs(monomial, scope):
                if x.indices and not y.indices:
                    square = self._square(
                        x, self._part(ring.times(y.f, single((atom,)))), sign * way
                    )
                    yield Pick(square, sign, ring.reduced([*rest, -atom]), extra)

    def _is_nonnegative(self, x: Factor) -> bool:
        return all(c > 0 and self._signs.is_nonnegative(monomial) for monomial, c in x.f)

    def along(self, monomial: Monomial, scope: Scope) -> Iterator[Pick]:
        """Those in which it is the square of one part. The other is a mean of that, or mirror."""
        for x, (y, way, rest, extra) in self._pairs(monomial, scope):
            if x is y and way > 0:
                for other in self._partners(x, rest):
                    yield Pick(self._square(x, self._part(other), -1), 1, rest, extra)
        for i, j in combinations(scope, 2):
            if self._ring.spans[i][1:] == self._ring.spans[j][1:]:
                yield from self._mirrored(monomial, i, j)

    def _partners(self, x: Factor, rest: Monomial) -> Iterator[Polynomial]:
        ring = self._ring
        yield from [()] * (len(x.f) > 1)
        yield constant(1)
        for index in x.indices:
            yield self._atoms.mean(x.f, index)
            if weight := tuple(k for k in rest if index in ring.indices[abs(k)]):
                yield ring.summed(ring.times(x.f, single(weight)), index)

    def _mirrored(self, monomial: Monomial, i: Term, j: Term) -> Iterator[Pick]:
        """It and the same with two indices swapped, less twice their geometric mean."""
        powers = Counter[int]()
        for way, each in ((1, single(monomial)), (-1, self._ring.renamed(monomial, {i: j, j: i}))):
            for atom in each[0][0]:
                powers[abs(atom)] += way if atom > 0 else -way
        if any(powers.values()) and not any(power % 2 for power in powers.values()):
            x, y = (
                tuple(sorted(k for k, power in powers.items() for _ in range(way * power // 2)))
                for way in (1, -1)
            )
            if found := self._signs.quotient(monomial, (*x, *x)):
                square = self._square(self._part(single(x)), self._part(single(y)), -1)
                yield Pick(square, 1, found[0], 0)
