"""Polynomials in numbered atoms, with exact coefficients."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

Coefficient = int | Fraction
# Its atoms in order, with repeats. The empty one is the number 1.
Monomial = tuple[int, ...]
# Its monomials in order, each with a coefficient that is not 0.
Polynomial = tuple[tuple[Monomial, Coefficient], ...]


def constant(number: Coefficient) -> Polynomial:
    return combined([((), number)])


def single(monomial: Monomial) -> Polynomial:
    return ((monomial, 1),)


def combined(terms: Iterable[tuple[Monomial, Coefficient]]) -> Polynomial:
    total: dict[Monomial, Coefficient] = {}
    for monomial, coefficient in terms:
        total[monomial] = total[monomial] + coefficient if monomial in total else coefficient
    # Whole coefficients become `int`, which is many times as fast.
    return tuple(
        sorted((m, c.numerator if c.denominator == 1 else c) for m, c in total.items() if c)
    )


def scaled(factor: Coefficient, f: Polynomial) -> Polynomial:
    return combined((monomial, factor * c) for monomial, c in f)


def minus(f: Polynomial, g: Polynomial) -> Polynomial:
    return combined([*f, *((monomial, -c) for monomial, c in g)])


def merged(one: Monomial, other: Monomial) -> Monomial:
    return tuple(sorted(one + other))


def times(f: Polynomial, g: Polynomial) -> Polynomial:
    return combined((merged(m, k), c * d) for m, c in f for k, d in g)


def degree(f: Polynomial) -> int:
    return max((len(monomial) for monomial, _ in f), default=0)
