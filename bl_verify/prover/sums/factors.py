"""The facts at given indices, found by the monomials that they have; and the signs of atoms."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from bl_verify.base import budget
from bl_verify.kernel.laws.polynomials import Monomial, Polynomial, single
from bl_verify.logic.terms import Op, Term
from bl_verify.prover.sums.atoms import Factor, Scope
from bl_verify.prover.sums.facts import Facts

_MOST_INSTANCES, _MOST_SHIFTS = 1_300, 2


class Pick(NamedTuple):
    """A factor times the `rest` has the monomial that was sought, with a coefficient of this sign.

    It is less likely to serve by so much `extra`.
    """

    factor: Factor
    sign: int
    rest: Monomial
    extra: float


class Signs:
    """Which atoms are at least 0, and which are above. A reciprocal has the sign of its divisor."""

    def __init__(self, facts: Facts) -> None:
        self._atoms, self._derives = facts.atoms, facts.case.is_hopeful
        self.known: dict[int, Factor] = {}
        self._nonzero: dict[int, tuple[Term, ...]] = {}

    def _set(
        self, atom: int, relation: Op, sources: tuple[Term, ...], term: Term | None = None
    ) -> None:
        if atom in self._nonzero:
            relation, sources = Op.LT, (*sources, *self._nonzero[atom])
        if not (old := self.known.get(atom)) or (old.relation, relation) == (Op.LE, Op.LT):
            self.known[atom] = Factor(self._atoms, relation, single((atom,)), term, sources)

    def learn(self, factors: Sequence[Factor]) -> None:
        """From each that says that one product is not 0, or is at least a number."""
        short = [each for each in factors if len(each.f) <= 2]
        for factor in short:
            if factor.relation is Op.NE and len(factor.f) == 1:
                self._nonzero |= {abs(atom): factor.sources for atom in factor.f[0][0]}
        for factor in short * 2:
            number = dict(factor.f).get((), 0)
            parts = [(m, c) for m, c in factor.f if m]
            if len(parts) != 1 or factor.relation is Op.NE:
                continue
            ((monomial, c),) = parts
            if factor.relation is Op.EQ and c < 0:
                c, number = -c, -number
            others = [k for k in monomial if not self.is_positive(k)]
            if c > 0 and number <= 0 and len(others) == 1:
                relation = Op.LT if number or factor.relation is Op.LT else Op.LE
                is_the_atom = factor.f == single((abs(others[0]),)) and not factor.indices
                self._set(
                    abs(others[0]),
                    relation,
                    factor.sources,
                    factor.spell() if is_the_atom else None,
                )

    def of(self, atom: int) -> Factor | None:
        atom, sums = abs(atom), self._atoms.ring.sums
        if atom not in self.known and self._derives and atom in sums:
            found = [self.of(k) for k in sums[atom][1]]
            if self.is_nonnegative(sums[atom][1]):
                is_strict = all(x and x.relation is Op.LT for x in found)
                sources = tuple(each for x in found if x for each in x.sources)
                self._set(atom, Op.LT if is_strict else Op.LE, sources)
        return self.known.get(atom)

    def is_positive(self, atom: int) -> bool:
        return (sign := self.of(atom)) is not None and sign.relation is Op.LT

    def is_nonnegative(self, monomial: Monomial) -> bool:
        return all(self.of(k) or monomial.count(k) % 2 == 0 for k in monomial)

    def quotient(self, monomial: Monomial, divisor: Monomial) -> tuple[Monomial, int] | None:
        """With how many positive atoms, lengths aside, it has to cancel."""
        rest, shifts = [*monomial], 0
        for atom in divisor:
            if atom in rest:
                rest.remove(atom)
            elif self.is_positive(atom):
                rest.append(-atom)
                shifts += abs(atom) not in self._atoms.lengths
            else:
                return None
        return (tuple(sorted(rest)), shifts) if shifts <= _MOST_SHIFTS else None


class FactorIndex:
    """Some factors: at the indices of a scope, at one more of each range, and at the named ones."""

    def __init__(self, facts: Facts, signs: Signs, factors: Iterable[Factor]) -> None:
        self._ring, self._signs, self._factors = facts.ring, signs, [*factors]
        self._named, self._lengths = facts.named, facts.atoms.lengths
        self._tables: dict[Scope, dict[int, list[tuple[Factor, Monomial, int]]]] = {}
        self._at: dict[tuple[Factor, Scope], Factor] = {}
        self._made: dict[tuple[Op, Polynomial], Factor] = {}

    def instances(self, scope: Scope) -> list[Factor]:
        return [*dict.fromkeys(x for factor in self._factors for x in self._of(factor, scope))]

    def _of(self, factor: Factor, scope: Scope) -> Iterator[Factor]:
        ring, choices = self._ring, []
        for span in (ring.spans[x][1:] for x in factor.indices):
            own = [x for x in scope if ring.spans[x][1:] == span]
            choices.append([*own, ring.index(span, own), *self._named.get(span, ())])
        for values in islice(product(*choices), _MOST_INSTANCES):
            if (factor, values) not in self._at:
                budget.spend(40)
                made = factor.at(dict(zip(factor.indices, values, strict=True)))
                self._at[factor, values] = self._made.setdefault((made.relation, made.f), made)
            if self._at[factor, values].f:
                yield self._at[factor, values]

    def _table(self, scope: Scope) -> dict[int, list[tuple[Factor, Monomial, int]]]:
        """By each atom but the lengths; and under 0, the monomials that have no other."""
        if scope not in self._tables:
            table = defaultdict(list)
            for factor in self.instances(scope):
                for own, c in factor.f:
                    for atom in {k: None for k in own if abs(k) not in self._lengths} or [0]:
                        table[atom].append((factor, own, 1 if c > 0 else -1))
            self._tables[scope] = table
        return self._tables[scope]

    def matches(self, monomial: Monomial, scope: Scope, *, by_numbers: bool = False) -> list[Pick]:
        """Those with a monomial that shares an atom with this one; or else that is a number."""
        table, quotient = self._table(scope), self._signs.quotient
        rows = dict.fromkeys(x for k in ([0] if by_numbers else monomial) for x in table.get(k, ()))
        budget.spend(10 + 4 * len(rows))
        return [
            Pick(x, sign, *found) for x, own, sign in rows if (found := quotient(monomial, own))
        ]
