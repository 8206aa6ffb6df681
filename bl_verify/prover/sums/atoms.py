"""What the search asks of a ring's atoms and polynomials: their degree, means and spelling."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property

from bl_verify.base import budget
from bl_verify.base.errors import TooLarge
from bl_verify.kernel.laws.polynomials import Monomial, Polynomial, combined, single
from bl_verify.kernel.laws.summation import NEAR, SumRing, is_sum
from bl_verify.logic.binders import outermost
from bl_verify.logic.terms import ONE, ZERO, Op, Term, apply, chain, const, substitute, subterms

# Indices, in the order of their names.
Scope = tuple[Term, ...]


def scope_of(indices: Iterable[Term]) -> Scope:
    return tuple(sorted({*indices}, key=lambda index: index.value.name))


def is_a_deviation(term: Term) -> bool:
    """Whether it is a member less something that has a sum, such as their mean."""
    if term.op is not Op.SUB:
        return False
    own, other = (subterms(x, operands=outermost) for x in term.args)
    has_a_member = any(x.op is Op.ELEMENT for x in own)
    return has_a_member and any(map(is_sum, other)) and all(x.op is not Op.ELEMENT for x in other)


class SearchRing(SumRing):
    """Its indices also come from `forall`s, so their ranges may be short."""

    def summed(self, f: Polynomial, index: Term) -> Polynomial:
        """Over a short range it is written out, as the kernel will do."""
        _, first, last = self.spans[index]
        if (gap := self.forms.offset(last, first)) is None or gap >= NEAR:
            return super().summed(f, index)
        members = ({index: self.forms.plus(first, at)} for at in range(gap + 1))
        return combined((m, c * d) for x in members for k, c in f for m, d in self.renamed(k, x))


class Abbreviating(SearchRing):
    """Here a deviation is an atom. What cancels so cancels in the kernel's ring too."""

    def _opens(self, term: Term) -> bool:
        return super()._opens(term) and not (is_a_deviation(term) and self.indices_in(term))

    def _reciprocal(self, term: Term, f: Polynomial) -> Polynomial:
        if any(map(is_a_deviation, subterms(term, operands=outermost))):
            raise TooLarge("a deviation is a divisor")
        return super()._reciprocal(term, f)


class AtomTable:
    def __init__(self, ring: SumRing) -> None:
        self.ring, self.lengths = ring, set[int]()
        self._lengths: dict[Term, Monomial] = {}
        self._degrees: dict[int, int] = {}
        self._totals: dict[tuple[Monomial, Scope], Polynomial] = {}

    def length(self, index: Term) -> Monomial:
        """Of its range, if that is a product such as n. Otherwise a sum is taken for its mean."""
        if index not in self._lengths:
            f = self.ring.polynomial(self.ring.forms.length(self.ring.spans[index]))
            self._lengths[index] = f[0][0] if len(f) == 1 else ()
        return self._lengths[index]

    def note_ranges(self) -> None:
        """Bring `lengths`, the atoms of the lengths of the ranges, up to date."""
        self.lengths.update(
            atom for span in self.ring.ranges for atom in self.length(self.ring.index(span))
        )

    def divided(self, monomial: Monomial, indices: Iterable[Term]) -> Monomial:
        """By the lengths of their ranges."""
        return self.ring.reduced([*monomial, *(-k for x in indices for k in self.length(x))])

    def mean(self, f: Polynomial, index: Term) -> Polynomial:
        return combined((self.divided(m, [index]), c) for m, c in self.total(f, (index,)))

    def as_means(self, monomial: Monomial) -> Monomial:
        sums = self.ring.sums
        ways = ((k, x) for k in monomial if abs(k) in sums for x in sums[abs(k)][0])
        lengths = (-n if atom > 0 else n for atom, index in ways for n in self.length(index))
        return self.ring.reduced([*monomial, *lengths])

    def total(self, f: Polynomial, scope: Scope) -> Polynomial:
        for monomial, _ in f:
            if (monomial, scope) not in self._totals:
                total = single(monomial)
                for index in reversed(scope):
                    total = self.ring.summed(total, index)
                budget.spend(60 * len(scope) ** 2)
                self._totals[monomial, scope] = total
        budget.spend(10 * len(f))
        return combined((m, c * d) for each, c in f for m, d in self._totals[each, scope])

    def degree(self, monomial: Monomial) -> int:
        """Lengths do not count, nor tests outside a sum. A reciprocal counts against it."""
        return sum(self._degrees[k] if k in self._degrees else self._degree(k) for k in monomial)

    def _degree(self, atom: int) -> int:
        if atom < 0:
            found = -self.degree((-atom,))
        elif atom in self.ring.sums:
            member = self.ring.sums[atom][1]
            found = self.degree(member) + any(k in self.ring.tests for k in member)
        else:
            found = int(atom not in self.lengths and atom not in self.ring.tests)
        self._degrees[atom] = found
        return found

    def _as_a_mean(self, atom: int, others: list[int]) -> Term:
        """A sum over one index takes the reciprocal of its length from the other factors."""
        match [self.length(index) for index in self.ring.sums.get(atom, ((), ()))[0]]:
            case [(length,)] if -length in others:
                others.remove(-length)
                return apply(Op.DIV, self.ring.term(atom), self.ring.term(length))
        return self.ring.term(atom)

    def spelled(self, f: Polynomial) -> Term:
        """With its positive parts first, and each reciprocal as a divisor."""
        total = None
        for monomial, c in sorted(f, key=lambda part: (part[1] < 0, not part[0])):
            left, top = [*monomial], [const(max(c, -c))] * (c * c != 1)
            for atom in (k for k in monomial if k > 0):
                top.append(self._as_a_mean(atom, left))
            divisors = (self.ring.term(-k) for k in left if k < 0)
            part = chain(Op.DIV, [chain(Op.MUL, top or [ONE]), *divisors])
            if total is None:
                total = part if c > 0 else apply(Op.NEG, part)
            else:
                total = apply(Op.ADD if c > 0 else Op.SUB, total, part)
        return total or ZERO


class Factor:
    """That 0 has the `relation` to f. `sources` are the premises that this should follow from.

    It is spelled as the `term`, with the `values` for its indices.
    """

    def __init__(
        self,
        atoms: AtomTable,
        relation: Op,
        f: Polynomial,
        term: Term | None = None,
        sources: tuple[Term, ...] = (),
        values: Mapping[Term, Term] | None = None,
    ) -> None:
        self.atoms, self.relation, self.f, self.sources = atoms, relation, f, sources
        self._term, self._values = term, values or {}

    @cached_property
    def indices(self) -> tuple[Term, ...]:
        """A term may have one that its polynomial has lost."""
        ring = self.atoms.ring
        found = [x for m, _ in self.f for k in m for x in ring.indices[abs(k)]]
        if self._term:
            found += (self._values.get(x, x) for x in ring.indices_in(self._term))
        return tuple(x for x in dict.fromkeys(found) if x in ring.spans)

    @cached_property
    def degree(self) -> int:
        return max((self.atoms.degree(monomial) for monomial, _ in self.f), default=0)

    def spell(self) -> Term:
        return substitute(self._term, self._values) if self._term else self.atoms.spelled(self.f)

    def at(self, values: Mapping[Term, Term]) -> Factor:
        """For one that is no instance itself."""
        ring = self.atoms.ring
        f = combined((m, c * d) for old, c in self.f for m, d in ring.renamed(old, values))
        return Factor(self.atoms, self.relation, f, self._term, self.sources, values)
