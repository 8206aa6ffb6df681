"""The laws of products. Each takes polynomials, and gives clauses that are true at every point.

A solver's script takes the clauses as they are. In a plan, they are one condition.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from bl_verify.kernel.laws.polynomials import Polynomial, combined, constant, minus
from bl_verify.kernel.laws.ring import Ring, product
from bl_verify.kernel.rejection import require
from bl_verify.kernel.sequents import LAWS, RULES, Sequent, Step, provided
from bl_verify.logic.terms import ZERO, Op, Term, all_of


class Sign(NamedTuple):
    """That a polynomial is at least 0, or above 0."""

    f: Polynomial
    is_strict: bool = False


class Clause(NamedTuple):
    guards: Sequence[Sign]
    conclusion: Sign


class ProductLemma(NamedTuple):
    """A law's name and its arguments: all that a search may choose."""

    law: str
    args: tuple[Polynomial, ...]

    def clauses(self, ring: Ring) -> list[Clause]:
        return _LAWS[self.law](ring, *self.args)

    def step(self, ring: Ring) -> Step:
        return Step(self.law, tuple(map(ring.term, self.args)))


_LAWS: dict[str, Callable[..., list[Clause]]] = {}
_ONE = constant(1)


def _law(function: Callable[..., list[Clause]]) -> Callable[..., ProductLemma]:
    def stated(sequent: Sequent, *terms: Term) -> list[Sequent]:
        require(not any(term.is_condition for term in terms), "a condition is no polynomial")
        ring = Ring()
        clauses = function(ring, *[ring.spelled(term) for term in terms])

        def condition(sign: Sign) -> Term:
            return Term(Op.LT if sign.is_strict else Op.LE, (ZERO, ring.term(sign.f)))

        parts = (provided(all_of(map(condition, guards)), condition(x)) for guards, x in clauses)
        return [sequent.knowing(all_of(parts))]

    _LAWS[name := function.__name__], RULES[name] = function, stated
    LAWS.add(name)
    return lambda *args: ProductLemma(name, args)


@_law
def nonnegative_product(_: Ring, f: Polynomial, g: Polynomial) -> list[Clause]:
    """If two polynomials are at least 0, so is their product, multiplied out."""
    return [Clause([Sign(f), Sign(g)], Sign(product(f, g)))]


@_law
def positive_product(_: Ring, f: Polynomial, g: Polynomial) -> list[Clause]:
    """If two polynomials are above 0, so is their product, multiplied out."""
    return [Clause(_positive(f, g), Sign(product(f, g), True))]


@_law
def logarithms_add(ring: Ring, f: Polynomial, g: Polynomial, h: Polynomial) -> list[Clause]:
    """The logarithm of a positive product h is the sum of those of its factors."""
    require(h == product(f, g), "this is not their product")
    whole, parts = ring.logarithm(h), combined([*ring.logarithm(f), *ring.logarithm(g)])
    sides = [(whole, parts), (parts, whole)] if whole != parts else []
    return [Clause(_positive(h), Sign(minus(*pair))) for pair in sides]


@_law
def logarithms_rise(ring: Ring, f: Polynomial, g: Polynomial) -> list[Clause]:
    """Of two positive values, the greater has the greater logarithm."""
    gaps = ((minus(x, y), minus(*map(ring.logarithm, (x, y)))) for x, y in ((f, g), (g, f)))
    return [
        Clause([*_positive(f, g), Sign(gap, is_strict)], Sign(ratio, is_strict))
        for gap, ratio in gaps
        for is_strict in (False, True)
    ]


@_law
def union_bound(ring: Ring, whole: Polynomial, *parts: Polynomial) -> list[Clause]:
    """A value that is at least a product of truth values falls short by at most their sum."""
    shortfalls = [minus(_ONE, f) for f in parts]
    least = combined(each for f in parts for each in ring.logarithm(f))
    guards = [*_positive(whole, *parts), *map(Sign, shortfalls)]
    guards.append(Sign(minus(ring.logarithm(whole), least)))
    total = combined(each for f in shortfalls for each in f)
    return [Clause(guards, Sign(minus(total, minus(_ONE, whole))))]


def _positive(*values: Polynomial) -> list[Sign]:
    return [Sign(f, True) for f in values]
