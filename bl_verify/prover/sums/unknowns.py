"""Sums as unknowns: z3 does the algebra, from how they are related and from Cauchy-Schwarz.

That serves where the hard part is outside the sums, as with their roots and quotients.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from itertools import combinations, product, starmap
from math import inf
from typing import NamedTuple

from bl_verify.base import budget
from bl_verify.base.errors import TooLarge
from bl_verify.kernel.laws import structure
from bl_verify.kernel.laws.folds import ends
from bl_verify.kernel.laws.polynomials import Polynomial, scaled, single
from bl_verify.kernel.laws.signs import Summand
from bl_verify.kernel.laws.summation import is_sum
from bl_verify.kernel.rejection import Rejected
from bl_verify.kernel.sequents import Sequent, Step, at_most, equal
from bl_verify.logic.binders import outermost
from bl_verify.logic.folds import Fold
from bl_verify.logic.ranges import signs
from bl_verify.logic.terms import (
    ONE,
    ZERO,
    Op,
    Term,
    apply,
    const,
    product_of,
    square_of,
    substitute,
    subterms,
)
from bl_verify.prover.answers import Planned, joined
from bl_verify.prover.sums.atoms import Factor, is_a_deviation
from bl_verify.prover.sums.closing import Closer, as_unknowns, by_cancelling, identity, light, shown
from bl_verify.prover.sums.conditions import Case
from bl_verify.prover.sums.facts import Facts

_MOST_TOTALS, _MOST_PAIRS, _MOST_BELIEFS = 12, 6, 60
_Way = Callable[[Sequent, Closer], Planned | None]
# Conditions, each with the way to prove it.
_Beliefs = dict[Term, _Way]


class _WeightedSquare(NamedTuple):
    """A sum's member `at` an index is a weight times the square of the base."""

    at: Term
    weight: Term
    base: Term


def _totals(*roots: Term) -> list[Term]:
    return [*filter(is_sum, subterms(*roots, operands=outermost))]


def _atoms_of(*polynomials: Polynomial) -> set[int]:
    return {abs(k) for f in polynomials for monomial, _ in f for k in monomial}


def _factors(term: Term) -> list[Term]:
    match term:
        case Term(Op.MUL, (x, y)):
            return [*_factors(x), *_factors(y)]
        case Term(Op.DIV, (x, y)):
            # As a weight times a square.
            return [*_factors(x), y, *[Term(Op.DIV, (ONE, y))] * 2]
        case Term(Op.POW, (x,), 2):
            return [x, x]
    return [term]


def _is_nonnegative(term: Term) -> bool:
    return signs(term)[term] <= {0, 1}


class SumsAsUnknowns:
    def __init__(self, sequent: Sequent, case: Case, close: Closer) -> None:
        self._sequent, self._case, self._close = sequent, case, close
        self._premises = tuple(dict.fromkeys(light(sequent.premises)))
        self._totals = _totals(sequent.goal, *self._premises)

    @cached_property
    def is_likely(self) -> bool:
        """Whether a sum is under a root, in a divisor or in a filter."""
        roots = self._sequent.goal, *self._premises
        parts = subterms(*roots, operands=outermost)
        hidden = [x.args[-1] for x in parts if x.op in (Op.SQRT, Op.DIV)]
        hidden += (x.args[0] for x in subterms(*self._totals) if x.op is Op.IF)
        return bool(_totals(*hidden))

    def proof(self) -> Planned | None:
        """With no inequality of Cauchy and Schwarz, or with one."""
        if not 1 < len(self._totals) <= _MOST_TOTALS:
            return None
        return next(filter(None, map(self._from, self._ways)), None)

    def _from(self, beliefs: _Beliefs) -> Planned | None:
        """They are proved only if they would do."""
        sequent, found = self._sequent, list[Planned | Step]()
        if not (last := as_unknowns(sequent, [*self._premises, *beliefs], self._close)):
            return None
        for belief, prove in beliefs.items():
            try:
                proof = prove(sequent._replace(goal=belief), self._close)
            except (Rejected, TooLarge):  # The kernel may take a sum over another range.
                proof = None
            if not proof:
                return self._from({x: way for x, way in beliefs.items() if x is not belief})
            found += [structure.cut.step(belief), structure.given.step(*sequent.premises), proof]
        return joined(*found, last)

    @cached_property
    def _facts(self) -> Facts:
        return Facts(self._sequent, self._case)

    @cached_property
    def _ways(self) -> list[_Beliefs]:
        found = list[_Beliefs]()
        with suppress(TooLarge), budget.allow(inf, extra=True):
            pairs = sorted(self._pairs(), key=self._strangeness)[:_MOST_PAIRS]
            for more in ({}, *starmap(self._cauchy_schwarz, pairs)):
                found.append(self._beliefs(more))
        return [each for each in found if len(each) <= _MOST_BELIEFS]

    def _beliefs(self, more: _Beliefs) -> _Beliefs:
        atoms, ring, found = self._facts.atoms, self._facts.ring, dict(more)
        forms = {x: ring.polynomial(x) for x in [*self._totals, *_totals(*more)]}
        for total, f in forms.items():
            if (normal := ring.forms.canonical(atoms.spelled(f))) is not total:
                found[equal(total, normal)] = identity
        found |= self._added_up(_atoms_of(*forms.values()))
        found |= dict.fromkeys(self._of_named_members(), shown)
        return {ring.forms.canonical(belief): way for belief, way in found.items()}

    @cached_property
    def _at_each_index(self) -> list[Factor]:
        return [x for x in self._facts.known.values() if len(x.indices) == 1]

    def _added_up(self, moments: set[int]) -> Iterator[tuple[Term, _Way]]:
        """Each fact, with any weight that brings in no other sum."""
        atoms, ring = self._facts.atoms, self._facts.ring
        weighted = ((x, w) for x in self._at_each_index for w in self._weights(x, moments))
        for fact, weight in weighted:
            f = atoms.total(ring.times(ring.polynomial(weight), fact.f), fact.indices)
            sums = {k for k in _atoms_of(f) if k in ring.sums}
            for sign in (1, -1)[: 1 + (fact.relation is Op.EQ)] if sums and sums <= moments else ():
                member = fact.spell() if sign > 0 else apply(Op.NEG, fact.spell())
                way = self._as_a_sum(fact.indices, weight, member)
                yield at_most(ZERO, atoms.spelled(scaled(sign, f))), way

    def _weights(self, fact: Factor, moments: set[int]) -> list[Term]:
        """Those that make a monomial of it a member of one of these sums."""
        atoms, ring, found = self._facts.atoms, self._facts.ring, [ONE]
        parts = [Counter(k for k in m if ring.indices[abs(k)]) for m, _ in fact.f]
        for indices, member in (ring.sums[k] for k in sorted(moments) if k in ring.sums):
            for part in (x for x in parts if indices == fact.indices and x <= Counter(member)):
                found.append(atoms.spelled(single(tuple((Counter(member) - part).elements()))))
        return [x for x in dict.fromkeys(found) if _is_nonnegative(x)]

    def _as_a_sum(self, indices: Sequence[Term], *factors: Term) -> _Way:
        """For a margin that adds up these factors, none of which is below 0."""
        ring = self._facts.ring
        spans = tuple(ring.spans[x] for x in indices)
        summand = Summand(spans, tuple(at_most(ZERO, x) for x in factors))
        return partial(by_cancelling, summands=[ring.forms.canonical(summand.term)])

    def _of_named_members(self) -> Iterator[Term]:
        """What the premises say of them, and that none is above its sum."""
        ring, own = self._facts.ring, {*subterms(self._sequent.failure)}
        named = {span: [x for x in names if x in own] for span, names in self._facts.named.items()}
        for fact in (x for x in self._at_each_index if x.sources):
            (index,) = fact.indices
            for name in named.get(ring.spans[index][1:], ()):
                yield apply(fact.relation, ZERO, fact.at({index: name}).spell())
        for total in self._totals:
            for name in named.get(ends(total), ()):
                if _is_nonnegative(member := Fold.of(total, [name]).body):
                    yield at_most(member, total)

    @cached_property
    def _members(self) -> list[tuple[Term, Term]]:
        """Each sum's index, and its member there."""
        indices = {total: self._facts.ring.index(ends(total)) for total in self._totals}
        return [(index, Fold.of(total, [index]).body) for total, index in indices.items()]

    @cached_property
    def _squares(self) -> list[_WeightedSquare]:
        found = []
        for index, member in self._members:
            powers = Counter(x for x in _factors(member) if index in subterms(x))
            weight = product_of(*(x for x, power in powers.items() if power % 2))
            base = product_of(*(x for x, power in powers.items() for _ in range(power // 2)))
            found += [] if base is ONE else [_WeightedSquare(index, weight, base)]
        return [*dict.fromkeys(found)]

    def _pairs(self) -> Iterator[tuple[_WeightedSquare, Term]]:
        """A square, with the base of another that has its weight, or a condition, also centred."""
        for one, other in combinations(self._squares, 2):
            if (one.at, one.weight) == (other.at, other.weight):
                yield one, other.base
        parts = subterms(*(member for _, member in self._members), operands=outermost)
        tests = dict.fromkeys(x.args[0] for x in parts if x.op is Op.IF)
        for square, test in product(self._squares, tests):
            index, weight, base = square
            if self._facts.ring.indices_in(test) == (index,):
                value = apply(Op.IF, test, ONE, ZERO)
                part, whole = (self._total(index, x) for x in (product_of(weight, value), weight))
                yield from [] if is_a_deviation(base) else [(square, value)]
                yield square, apply(Op.SUB, product_of(whole, value), part)

    def _strangeness(self, pair: tuple[_WeightedSquare, Term]) -> int:
        """How many of its families the goal does not speak of."""
        own, wanted = (
            {x.value.family for x in subterms(*roots) if x.op is Op.ELEMENT}
            for roots in ((pair[0].base, pair[1]), (self._sequent.goal,))
        )
        return len(own - wanted)

    def _total(self, index: Term, member: Term) -> Term:
        return Fold(Op.ADD, (self._facts.ring.spans[index],), member).closed()

    def _cauchy_schwarz(self, square: _WeightedSquare, y: Term) -> _Beliefs:
        """Its margin is a sum of squares over two indices, by Lagrange's identity."""
        ring, (i, weight, x) = self._facts.ring, square
        members = product_of(x, y), square_of(x), square_of(y)
        xy, xx, yy = (self._total(i, product_of(weight, each)) for each in members)
        j = ring.index(ring.spans[i][1:], [i])
        other_weight, other_x, other_y = (substitute(each, {i: j}) for each in (weight, x, y))
        minor = apply(Op.SUB, product_of(x, other_y), product_of(other_x, y))
        way = self._as_a_sum((i, j), const(Fraction(1, 2)), weight, other_weight, square_of(minor))
        return {ring.forms.canonical(at_most(square_of(xy), product_of(xx, yy))): way}
