"""The rules that lead from clauses to a contradiction.

Atoms and clauses are numbered from 1 as they are made, and -a is the negation of the atom a.

    sum       inequalities that add up, with positive multipliers, to a false one are not all true
    times     if two polynomials are at least 0, or both above 0, then so is their product
    follows   a clause is true if, when it is denied, some clauses force literals until one fails
"""

from __future__ import annotations

from collections.abc import Sequence

from bl_verify.base import budget, limits
from bl_verify.kernel.certificates.inequalities import Clause, Literal, Polynomial, Summands, number
from bl_verify.kernel.rejection import Rejected, require
from bl_verify.logic.terms import Term

TRUE = 1
# The length, degree and bits of a factor. Squaring again and again must not use up the memory.
_LARGEST_FACTOR = (300, 24, 60_000)
# Upper bounds on the bytes that a clause, an atom or a summand takes, and each number within it.
_ENTRY_BYTES, _NUMBER_BYTES = 250, 40


def _bytes(summands: Summands) -> int:
    return sum([_ENTRY_BYTES + 8 * len(monomial) + c.bit_length() // 7 for monomial, c in summands])


class Atoms:
    """The atoms of one refutation. `wholes` are the unknowns whose values are whole numbers."""

    def __init__(self, wholes: set[int]) -> None:
        self.wholes = wholes
        self.numbers: dict[Summands | Term, int] = {(): TRUE}
        self.atoms: dict[int, Summands | Term] = {TRUE: ()}
        self._room = limits.REFUTATION_MEGABYTES * 10**6

    def require_room(self, size: int) -> None:
        if size > self._room:
            raise Rejected(f"it is over the limit of {limits.REFUTATION_MEGABYTES} MB of clauses")

    def take_room(self, size: int) -> None:
        """The atoms and the clauses of a refutation share one limit."""
        self.require_room(size)
        self._room -= size

    def number(self, literal: Literal) -> int:
        atom, holds = literal
        key = atom if isinstance(atom, Term) else atom.primitive()
        if (at := self.numbers.get(key)) is None:
            if isinstance(key, tuple) and not key[-1][0]:  # A constant; it would come first.
                return TRUE if holds == (key[0][1] > 0) else -TRUE
            self.take_room(_ENTRY_BYTES + (0 if isinstance(key, Term) else _bytes(key)))
            at = self.numbers[key] = len(self.numbers) + 1
            self.atoms[at] = key
        return at if holds else -at

    def is_whole(self, f: Summands) -> bool:
        return bool(self.wholes) and all(self.wholes.issuperset(monomial) for monomial, _ in f)

    def inequality(self, literal: int) -> tuple[Summands, bool]:
        """A polynomial that the literal says is at least 0, and whether it says above 0."""
        atom = self.atoms[abs(literal)]
        if isinstance(atom, Term):
            raise Rejected("this atom is no inequality")
        if literal > 0:
            return atom, False
        negated = tuple([(monomial, -c) for monomial, c in atom])
        if self.is_whole(atom):
            return (*negated, ((), -1)), False  # A whole number above 0 is at least 1.
        return negated, True

    def product(self, one: int, other: int) -> Literal:
        """What follows from two literals by multiplying them."""
        (f, f_is_strict), (g, g_is_strict) = self.inequality(one), self.inequality(other)
        x, y = Polynomial(f), Polynomial(g)
        require(x.is_within(*_LARGEST_FACTOR) and y.is_within(*_LARGEST_FACTOR), "it is too large")
        self.require_room(len(f) * _bytes(g) + len(g) * _bytes(f))
        return number(0) < x * y if f_is_strict and g_is_strict else number(0) <= x * y


class Refutation:
    """Clauses that are all true at some point, if there is one where the supposition is."""

    def __init__(self, atoms: Atoms, supposition: Literal) -> None:
        self.atoms = atoms
        self.clauses: dict[int, Sequence[int]] = {}
        self.facts = {TRUE}
        self.is_done = False
        self.state([supposition])

    def _add(self, clause: Sequence[int]) -> None:
        self.atoms.take_room(_ENTRY_BYTES + _NUMBER_BYTES * len(clause))
        self.clauses[len(self.clauses) + 1] = clause
        self.facts.update(clause if len(clause) == 1 else ())
        self.is_done |= not clause

    def state(self, law: Clause) -> None:
        self._add([self.atoms.number(literal) for literal in law])

    def times(self, one: int, other: int) -> None:
        self._add([-one, -other, self.atoms.number(self.atoms.product(one, other))])

    def sum(self, literals: Sequence[int], multipliers: Sequence[int]) -> None:
        require(all(m > 0 for m in multipliers), "a multiplier must be positive")
        made = {x: self.atoms.inequality(x) for x in budget.paced([*{*literals}])}
        parts = [made[literal] for literal in literals]
        scaled = zip(budget.paced(parts), multipliers, strict=True)
        total = Polynomial((monomial, m * c) for (f, _), m in scaled for monomial, c in f)
        constant = total.coefficients.pop((), 0)
        require(not total.coefficients, "the unknowns do not cancel")
        is_strict = any(is_strict for _, is_strict in parts)
        require(constant < 0 or (constant == 0 and is_strict), "the sum is not false")
        self._add([-literal for literal in literals])

    def follows(self, clause: Sequence[int], reasons: Sequence[int]) -> None:
        """A clause of one literal is a fact from then on, and need not be named as a reason."""
        forced = {-literal for literal in clause}
        for reason in budget.paced(reasons, stride=8):
            left = {x for x in self.clauses[reason] if -x not in forced and -x not in self.facts}
            if not left:
                return self._add(clause)
            require(len(left) == 1, "a reason forces nothing")
            forced |= left
        raise Rejected("the reasons lead to no contradiction")
