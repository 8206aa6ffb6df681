"""A product of sums, seen as one sum: over any of their indices, or with a member left out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, islice, product

from bl_verify.base import budget
from bl_verify.kernel.laws.polynomials import Monomial, single
from bl_verify.logic.terms import Term
from bl_verify.prover.sums.atoms import Scope, scope_of
from bl_verify.prover.sums.facts import Facts
from bl_verify.prover.sums.products import Wish

_MOST_OPEN, _MOST_VIEWS = 3, 40


class Views:
    def __init__(self, facts: Facts) -> None:
        self._atoms, self._ring = facts.atoms, facts.ring
        ring, atoms = facts.ring, facts.spoken_of()
        self._openings: dict[int, list[tuple[Scope, Monomial]]] = {}
        # Whether some fact has a sum that depends on an index.
        self._has_inner_sums = any(ring.indices[k] and k in ring.sums for k in atoms)
        # For an index and a named value of it: each atom at that value, and at the index.
        self._members: dict[tuple[Term, Term], dict[int, int]] = defaultdict(dict)
        for atom in (k for k in atoms if len(ring.indices[k]) == 1 and k not in ring.tests):
            (index,), (general,) = ring.moved(ring.indices[atom], (atom,), ())
            for name in facts.named.get(ring.spans[index][1:], ()):
                match ring.renamed((general,), {index: name}):
                    case (((member,), 1),):
                        self._members[index, name] |= {member: general, -member: -general}

    def of(self, row: Monomial, sign: int) -> Iterator[tuple[float, Wish]]:
        """What would give the row with this sign, and how unlikely each is to be needed."""
        ring = self._ring
        for scope, monomial in self.opened(row):
            is_partial = any(k in ring.sums and ring.indices[k] for k in monomial)
            extra = max(len(scope) - 1, 0) / 4 + 2 * (is_partial and not self._has_inner_sums)
            yield extra, Wish(monomial, scope, sign)
        for (index, _), general in self._members.items():
            if not general.keys().isdisjoint(row):
                yield 0.5, Wish(ring.reduced(general.get(k, k) for k in row), (index,), -sign)

    def opened(self, row: Monomial) -> Iterator[tuple[Scope, Monomial]]:
        for choice in islice(product(*map(self._of_atom, row)), _MOST_VIEWS):
            if sum(len(indices) for indices, _ in choice) <= _MOST_OPEN:
                scope, atoms = list[Term](), list[int]()
                for indices, member in choice:
                    if indices:
                        indices, member = self._ring.moved(indices, member, scope)
                    scope, atoms = [*scope, *indices], [*atoms, *member]
                budget.spend(60 + 40 * len(scope))
                yield scope_of(scope), self._ring.reduced(atoms)

    def _of_atom(self, atom: int) -> list[tuple[Scope, Monomial]]:
        if atom not in self._openings:
            found: list[tuple[Scope, Monomial]] = [((), (atom,))]
            bound, member = self._ring.sums.get(atom, ((), ()))
            for size in range(min(len(bound), _MOST_OPEN), 0, -1):
                for kept in combinations(bound, size):
                    f = self._atoms.total(single(member), tuple(x for x in bound if x not in kept))
                    found += [(kept, f[0][0])] if len(f) == 1 else []
            self._openings[atom] = found
        return self._openings[atom]
