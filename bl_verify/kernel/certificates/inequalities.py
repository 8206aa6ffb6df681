"""Polynomials with exact coefficients, and the literals and clauses that compare them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm
from typing import Any, NamedTuple

from bl_verify.logic.terms import Term

Rational = int | Fraction
# The numbers of the unknowns that are multiplied, in order. The constant's monomial is ().
Monomial = tuple[int, ...]
Summands = tuple[tuple[Monomial, int], ...]


class Polynomial:
    """A coefficient, never 0, for each of some monomials. Comparing two gives a `Literal`."""

    __slots__ = ("_primitive", "coefficients")

    def __init__(self, summands: Iterable[tuple[Monomial, Rational]]) -> None:
        found: dict[Monomial, Rational] = {}
        for monomial, coefficient in summands:
            if total := found.pop(monomial, 0) + coefficient:
                found[monomial] = total
        self.coefficients = found
        self._primitive: Summands | None = None

    def __iter__(self) -> Iterator[tuple[Monomial, Rational]]:
        return iter(self.coefficients.items())

    def __add__(self, other: Polynomial) -> Polynomial:
        return self._plus(1, other)

    def __sub__(self, other: Polynomial) -> Polynomial:
        return self._plus(-1, other)

    def _plus(self, sign: int, other: Polynomial) -> Polynomial:
        result = Polynomial(())
        result.coefficients = found = self.coefficients.copy()
        for monomial, coefficient in other.coefficients.items():
            if total := found.pop(monomial, 0) + sign * coefficient:
                found[monomial] = total
        return result

    def __mul__(self, other: Polynomial) -> Polynomial:
        return Polynomial((tuple(sorted(m + n)), c * d) for m, c in self for n, d in other)

    def __le__(self, other: Polynomial) -> Literal:
        return Literal(other - self, True)

    def __lt__(self, other: Polynomial) -> Literal:
        return Literal(self - other, False)

    def equals(self, other: Polynomial) -> list[Literal]:
        return [self <= other, other <= self]

    def primitive(self) -> Summands:
        """Its positive multiple whose coefficients are whole, and have no common factor."""
        if self._primitive is None:
            found: dict[Monomial, Any] = self.coefficients
            if Fraction in map(type, found.values()):
                below = lcm(*[c.denominator for c in found.values()])
                found = {m: c.numerator * below // c.denominator for m, c in found.items()}
            if (above := gcd(*found.values())) > 1:
                found = {m: c // above for m, c in found.items()}
            self._primitive = tuple(sorted(found.items()))
        return self._primitive

    def is_within(self, length: int, degree: int, bits: int) -> bool:
        return len(self.coefficients) <= length and all(
            len(m) <= degree and (c.numerator * c.denominator).bit_length() <= bits for m, c in self
        )


@lru_cache(maxsize=64, typed=True)
def number(value: Rational) -> Polynomial:
    return Polynomial([((), value.numerator if value.denominator == 1 else value)])


class Literal(NamedTuple):
    """That an atom holds, or fails. A polynomial holds where it is at least 0."""

    atom: Polynomial | Term
    holds: bool

    def __invert__(self) -> Literal:
        return Literal(self.atom, not self.holds)


# At least one of its literals is true.
Clause = list[Literal]
Clauses = Iterator[Clause]


def when(conditions: list[Literal], consequences: list[Literal]) -> Clauses:
    """If all the conditions are true, so is each consequence."""
    unless = [~condition for condition in conditions]
    return ([*unless, consequence] for consequence in consequences)
