"""The kernel's literals as bounds for the simplex, in which each monomial is a variable."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterator
from fractions import Fraction
from math import gcd, lcm
from typing import NamedTuple

from bl_verify.kernel.certificates.inequalities import Monomial
from bl_verify.kernel.certificates.refutations import Atoms
from bl_verify.prover.certificates.simplex import Conflict, Simplex

_MARGIN = 1 << 24


class _Bound(NamedTuple):
    """The literal's polynomial is `size` times the variable, or its negative, plus a constant."""

    variable: int
    is_lower: bool
    value: int
    size: int


class Arithmetic:
    """`digits` is the bit length of the longest constant, which the margin must stay far below."""

    def __init__(self, atoms: Atoms, digits: int) -> None:
        self.atoms, self.simplex = atoms, Simplex()
        self.unit = 720_720_000 * _MARGIN << (64 + 3 * digits)
        self.margin = Fraction(_MARGIN, self.unit)
        self.bounds: dict[int, _Bound] = {}
        self.monomials: dict[Monomial, int] = {}
        self._forms: dict[tuple[tuple[Monomial, int], ...], int] = {}
        # For each variable, the literals that bound it from below, from the weakest on.
        self._ladders: dict[int, list[tuple[int, int]]] = {}

    def learn(self, atom: int) -> Iterator[Conflict]:
        """Take in a new atom, and say how it stands to its neighbours on the same form."""
        summands = self.atoms.atoms[atom]
        if not isinstance(summands, tuple) or not summands:
            return
        constant = 0 if summands[0][0] else summands[0][1]
        linear = summands[bool(constant) :]
        size = gcd(*[c for _, c in linear])
        sign = 1 if linear[0][1] > 0 else -1
        x = self._variable(
            linear if sign * size == 1 else tuple([(m, sign * c // size) for m, c in linear])
        )
        is_strict = not self.atoms.is_whole(summands)
        least = (constant + (not is_strict)) * self.unit // size + is_strict * _MARGIN
        self.bounds[atom] = _Bound(x, sign > 0, sign * (-constant * self.unit // size), size)
        self.bounds[-atom] = _Bound(x, sign < 0, -sign * least, size)
        rung = self.bounds[sign * atom].value, sign * atom
        ladder = self._ladders.setdefault(x, [])
        ladder.insert(at := bisect(ladder, rung), rung)
        for _, other in ladder[max(at - 1, 0) : at + 2]:
            for above, below in ((rung[1], -other), (other, -rung[1])):
                if above != -below and self.bounds[above].value > self.bounds[below].value:
                    yield [(above, 1), (below, 1)]

    def _variable(self, form: tuple[tuple[Monomial, int], ...]) -> int:
        if form not in self._forms:
            for monomial, _ in form:
                if monomial not in self.monomials:
                    self.monomials[monomial] = self.simplex.variable()
            row = [(self.monomials[m], c) for m, c in form]
            self._forms[form] = self.simplex.variable(row) if len(row) > 1 else row[0][0]
        return self._forms[form]

    def is_met(self, literal: int) -> bool:
        x, is_lower, value, _ = self.bounds[literal]
        excess = self.simplex.values[x] - value * self.simplex.divisors[x]
        return excess >= 0 if is_lower else excess <= 0

    def multipliers(self, conflict: Conflict) -> list[int]:
        """Those of the literals' own polynomials."""
        common = lcm(*(self.bounds[literal].size for literal, _ in conflict))
        whole = [times * common // self.bounds[literal].size for literal, times in conflict]
        return [each // gcd(*whole) for each in whole]

    def model(self) -> dict[Monomial, Fraction]:
        values, divisors = self.simplex.values, self.simplex.divisors
        found = {m: Fraction(values[x], divisors[x] * self.unit) for m, x in self.monomials.items()}
        return found | {(): Fraction(1)}
