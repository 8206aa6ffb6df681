"""The unknowns of a linear script that stand for monomials, and the lemmas about them."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from bl_verify.kernel.laws.polynomials import (
    Coefficient,
    Monomial,
    Polynomial,
    constant,
    degree,
    minus,
    single,
    times,
)
from bl_verify.logic.intervals import Interval
from bl_verify.prover.encodings.script import ZERO, Script, call, number

HIGHEST_DEGREE = 4
_number = cache(number)


class Role(NamedTuple):
    """What kind of value an atom is, and the variables, less their indices, that it depends on."""

    kind: str
    families: frozenset[str]


class Atom(NamedTuple):
    """A real of the script. Atoms of one `role` play the same part, each `at` its own index."""

    name: str
    role: Role
    at: int | None
    interval: Interval


class SignRule(NamedTuple):
    """If both factors are at least 0, so is their product; with `strict`, above 0.

    Every lemma about products is of this form, with the product multiplied out into unknowns.
    """

    left: Polynomial
    right: Polynomial
    strict: bool = False


class Unknowns:
    """`products` has each product's two factors. `comparisons` are pairs whose order matters."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.atoms: list[Atom] = []
        self.names: dict[Monomial, str] = {}
        self.products: dict[Polynomial, tuple[Polynomial, Polynomial]] = {}
        self.comparisons: dict[tuple[Polynomial, Polynomial], None] = {}
        self.abbreviations: dict[Polynomial, Polynomial] = {}
        self.lemmas: dict[SignRule, None] = {}
        self._atoms: dict[str, Polynomial] = {}
        self._nonnegative: set[Polynomial] = set()

    def atom(self, atom: Atom) -> Polynomial:
        if atom.name not in self._atoms:
            self.names[(len(self.atoms),)] = atom.name
            self._atoms[atom.name] = single((len(self.atoms),))
            self.atoms.append(atom)
        return self._atoms[atom.name]

    def text(self, f: Polynomial) -> str:
        parts = (self._term(monomial, coefficient) for monomial, coefficient in f)
        return call("+", parts) if f else ZERO

    def _term(self, monomial: Monomial, coefficient: Coefficient) -> str:
        if not monomial:
            return _number(coefficient)
        if monomial not in self.names:
            self.names[monomial] = self.script.declare()
        name = self.names[monomial]
        return name if coefficient == 1 else f"(* {_number(coefficient)} {name})"

    def product(self, f: Polynomial, g: Polynomial, of_f: Interval, of_g: Interval) -> Polynomial:
        """f * g, with McCormick's lemmas. The caller answers for the factors' intervals."""
        if not (degree(f) and degree(g)):
            return times(f, g)
        f, g = self._short(f, of_f), self._short(g, of_g)
        if (result := times(f, g)) not in self.products:
            self.products[result] = f, g
            for left in self._margins(f, of_f):
                for right in self._margins(g, of_g):
                    self.add(SignRule(left, right))
        return result

    def _short(self, f: Polynomial, interval: Interval) -> Polynomial:
        """A long factor becomes an atom, so that a chain of products stays a chain."""
        if len(f) <= 2 and degree(f) <= (HIGHEST_DEGREE // 2 if len(f) == 1 or not f[0][0] else 1):
            return f
        if f not in self.abbreviations:
            inner = [self.atoms[at] for monomial, _ in f for at in monomial]
            index = max((atom.at for atom in inner if atom.at is not None), default=None)
            role = Role("long", frozenset().union(*(atom.role.families for atom in inner)))
            name = self.script.declare()
            self.script.require(f"(= {name} {self.text(f)})")
            self.abbreviations[f] = self.atom(Atom(name, role, index, interval))
        return self.abbreviations[f]

    def _margins(self, f: Polynomial, interval: Interval) -> list[Polynomial]:
        """The distances to the interval's ends, which are asserted to be at least 0."""
        if interval is None:
            return []
        margins = [minus(f, constant(interval[0])), minus(constant(interval[1]), f)]
        for margin in margins:
            if margin not in self._nonnegative:
                self._nonnegative.add(margin)
                self.script.require(f"(>= {self.text(margin)} 0.0)")
        return margins

    def add(self, lemma: SignRule) -> None:
        if lemma in self.lemmas:
            return
        self.lemmas[lemma] = None
        left, right, strict = lemma
        sign = ">" if strict else ">="
        guards = [f for f in (left, right) if strict or f not in self._nonnegative]
        parts = [f"({sign} {self.text(f)} 0.0)" for f in (*guards, times(left, right))]
        self.script.require(call("=>", parts))
