"""The products that could cancel a monomial, and then those for the monomials that they bring in.

It starts from the denial of the goal. What needs few factors and brings in little comes first.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial, reduce
from heapq import heappop, heappush
from itertools import combinations, count, product
from math import inf
from typing import NamedTuple

from bl_verify.base import budget
from bl_verify.kernel.laws.polynomials import Monomial, Polynomial, scaled, single
from bl_verify.logic.folds import is_whole
from bl_verify.logic.terms import ONE, ZERO, Op, Term, apply
from bl_verify.prover.sums.atoms import Factor, Scope, scope_of
from bl_verify.prover.sums.facts import Facts
from bl_verify.prover.sums.products import Offer, Products, Wish
from bl_verify.prover.sums.programme import Signed
from bl_verify.prover.sums.views import Views

_LONGEST, _MOST_BITS, _DEAREST, _MOST_STRICT = 120, 60, 20, 5


class SumCandidate(NamedTuple):
    """The sum over its `scope` of the product of its factors and of the monomial `rest`."""

    factors: tuple[Factor, ...]
    rest: Monomial
    scope: Scope


class Candidates:
    """`grow` can be called again after the budget has run out."""

    def __init__(self, facts: Facts) -> None:
        self.facts, self._atoms, self._ring = facts, facts.atoms, facts.ring
        self._products, self._views = Products(facts), Views(facts)
        self.signs = self._products.signs
        self.columns: dict[int, Signed] = {}
        self.made: list[SumCandidate] = []
        self._waiting: list[tuple[float, int, Callable[[float], None]]] = []
        self._order = count()
        self._seen: set[object] = set()
        self._rows: set[tuple[Monomial, int]] = set()
        self._guesses: set[Factor] = set()
        self._unequals: dict[tuple[Term, Term], Factor] = {}
        self._start()

    def _start(self) -> None:
        known = [x for x in self.facts.known.values() if not (x.f and is_whole(x.spell()))]
        wanted = [x for x in known if x in self.facts.wanted]
        given = [x for x in known if x.sources and x not in wanted]
        self._degree = max([1, *(x.degree for x in wanted + given)])
        for cost, factors in ((0, wanted), (3 if wanted else 0, given)):
            for factor in factors:
                self._seed(cost, (factor,))
                if divisors := self._divisors(factor):
                    self._seed(cost + 1, (factor,), divisors)
        strict = [x for x in wanted if x.relation is Op.LT and not x.indices]
        for factor in (x for x in strict if len(x.f) <= 6):
            atoms = {k: None for monomial, _ in factor.f for k in monomial}
            terms = {k: self._ring.term(k) for k in atoms if k not in self._ring.sums}
            roots = [k for k, term in terms.items() if term.op in (Op.SQRT, Op.ABS)]
            self._seed(2 if roots or len(factor.f) <= 2 else 4, (factor, factor))
            for atom in roots:
                self._seed(2, (factor,), (atom,))
        if 1 < len(strict) <= _MOST_STRICT:
            self._seed(3, tuple(strict))

    def _divisors(self, factor: Factor) -> Monomial:
        """What clears it of the reciprocals of positive atoms, lengths aside."""
        most = Counter[int]()
        for monomial, _ in factor.f:
            most |= Counter(-k for k in monomial if k < 0 and -k not in self._atoms.lengths)
        return tuple(sorted(filter(self.signs.is_positive, most.elements())))

    def _seed(self, cost: float, factors: tuple[Factor, ...], rest: Monomial = ()) -> None:
        candidate = SumCandidate(
            factors, rest, scope_of(x for each in factors for x in each.indices)
        )
        degree = max(self._degree, sum(x.degree for x in factors) + self._atoms.degree(rest))
        for way in (1, -1) if factors[0].relation is Op.EQ else (1,):
            self._later(cost, partial(self._add, candidate, way, degree, is_seed=True))

    def _later(self, cost: float, job: Callable[[float], None]) -> None:
        if cost <= _DEAREST:
            heappush(self._waiting, (cost, next(self._order), job))

    def grow(self, size: int) -> None:
        """Until there are so many, if there are."""
        while self._waiting and len(self.made) < size:
            budget.check(15)
            cost, _, job = heappop(self._waiting)
            with budget.allow(inf, extra=True):
                job(cost)

    def take(self, guess: Factor) -> None:
        """With each product of lengths and divisors that the goal may have."""
        self._guesses.add(guess)
        for denial in self.facts.wanted:
            total = self._atoms.total(guess.f, scope := scope_of(guess.indices))
            for (row, _), (own, _) in product(denial.f, total):
                found = self.signs.quotient(row, own)
                if found and all(self._is_a_scale(atom) for atom in found[0]):
                    self._add(SumCandidate((guess,), found[0], scope), 1, 0, _DEAREST, is_seed=True)

    def _is_a_scale(self, atom: int) -> bool:
        return abs(atom) in self._atoms.lengths or (atom < 0 and self.signs.is_positive(atom))

    def _add(
        self, candidate: SumCandidate, way: int, degree: int, cost: float, *, is_seed: bool = False
    ) -> None:
        """A zero is taken this `way`. What follows from it is dearer above this `degree`."""
        factors, rest, scope = candidate
        f = self._atoms.total(reduce(self._ring.times, (x.f for x in factors), single(rest)), scope)
        budget.spend(150)
        sizes = (max(abs(c.numerator), c.denominator).bit_length() for _, c in f)
        if max(sizes, default=0) > _MOST_BITS or not (is_seed or 0 < len(f) <= _LONGEST):
            return
        relations = {each.relation for each in factors}
        is_strict = relations <= {Op.LT} and all(map(self.signs.is_positive, rest))
        relation = Op.EQ if Op.EQ in relations else Op.LT if is_strict else Op.LE
        # Of two guesses with one total, either may be the one that is true.
        if self._is_new(_primitive(f), relation, *self._guesses.intersection(factors)):
            self.columns[len(self.made)] = Signed(f, relation, 1 + len(factors) + len(f) / 20)
            self.made.append(candidate)
        if relation is not Op.EQ and scope and {*factors}.isdisjoint(self._unequals.values()):
            self._set_apart(candidate, degree, cost)
        new = [x for x in ((m, -way if c > 0 else way) for m, c in f) if x not in self._rows]
        strange = sum((m, -sign) not in self._rows for m, sign in new)
        step = 0 if is_seed else (0.5 if relation is Op.EQ else 1) + min(strange, 8) / 4
        self._rows.update(new)
        for row, sign in new:
            self._later(cost + step, partial(self._cancel, row, sign, degree))

    def _is_new(self, *key: object) -> bool:
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def _set_apart(self, candidate: SumCandidate, degree: int, cost: float) -> None:
        """A sum of what is at least 0 stays so without a named member, or without its diagonal."""
        spans, ways = self._ring.spans, list[tuple[float, Sequence[tuple[Term, Term]]]]()
        for index in candidate.scope:
            named = self.facts.named.get(spans[index][1:], [])
            ways += [(1, [(index, x)]) for x in named]
            ways += [(3, [(index, x) for x in pair]) for pair in combinations(named, 2)]
        for i, j in combinations(candidate.scope, 2):
            if (span := spans[i][1:]) == spans[j][1:]:
                ways += [
                    (1.5, [(i, j)]),
                    *((1.5, [(i, x), (j, x)]) for x in self.facts.named.get(span, ())),
                ]
        for extra, apart in ways:
            factors = (*candidate.factors, *(self._unequal(*pair) for pair in apart))
            self._later(
                cost + extra, partial(self._add, candidate._replace(factors=factors), 1, degree)
            )

    def _unequal(self, x: Term, y: Term) -> Factor:
        if (x, y) not in self._unequals:
            term = apply(Op.IF, apply(Op.NE, x, y), ONE, ZERO)
            self._unequals[x, y] = Factor(self._atoms, Op.LE, self._ring.polynomial(term), term)
        return self._unequals[x, y]

    def _cancel(self, row: Monomial, sign: int, degree: int, cost: float) -> None:
        for extra, wish in self._views.of(row, sign):
            if self._is_new(wish):
                for more, way in self._products.ways:
                    self._later(cost + extra + more, partial(self._grant, way, wish, degree))

    def _grant(
        self, way: Callable[[Wish], Iterator[Offer]], wish: Wish, degree: int, cost: float
    ) -> None:
        """An offer comes the later, the higher its degree is and the more indices it brings in."""
        for factors, rest, extra, sign in way(wish):
            budget.spend(25)
            if self._is_new(frozenset(Counter(factors).items()), rest, wish.scope, sign):
                more = scope_of(x for each in factors for x in each.indices if x not in wish.scope)
                own = sum(each.degree for each in factors) + self._atoms.degree(rest)
                extra += max(own - degree, 0) + len(more) / 2
                rest = self._atoms.divided(rest, more) if more else rest
                candidate = SumCandidate(factors, rest, scope_of([*wish.scope, *more]))
                self._later(cost + extra, partial(self._add, candidate, sign, degree))


def _primitive(f: Polynomial) -> Polynomial:
    return scaled(abs(1 / Fraction(f[0][1])), f) if f and abs(f[0][1]) != 1 else f
