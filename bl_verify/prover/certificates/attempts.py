"""One attempt at a theorem: choosing the kernel's laws, and adding those that a model breaks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from math import floor

from bl_verify.base import budget
from bl_verify.kernel.certificates.inequalities import Monomial, Polynomial, number
from bl_verify.kernel.certificates.meanings import Aspect, Meanings, operands
from bl_verify.kernel.certificates.refutations import Atoms
from bl_verify.kernel.certificates.theorems import law
from bl_verify.kernel.laws.connectives import comparisons_of_indices
from bl_verify.kernel.laws.truth_values import factors
from bl_verify.logic.logics import BL, Logic, TNorm
from bl_verify.logic.terms import (
    COMPARISONS,
    LOGIC_DEPENDENT,
    ONE,
    ZERO,
    Op,
    Term,
    bits,
    const,
    subterms,
)
from bl_verify.logic.variables import UNIT_INTERVAL
from bl_verify.prover.certificates.arithmetic import Arithmetic
from bl_verify.prover.certificates.search import Search
from bl_verify.prover.certificates.writing import Cited, Stated

Model = dict[Monomial, Fraction]
_BY_ORDER = {Op.MEET, Op.JOIN, Op.MIN, Op.MAX, Op.IF}
_STEPS_A_CLAUSE = 150


def parts(term: Term) -> list[Term]:
    """The operands that a term's laws speak of."""
    return [] if term.range or term.op is Op.LOG_ABS else operands(term)


def value_in(model: Model, polynomial: Polynomial) -> Fraction:
    return sum((model[m] * c for m, c in polynomial if m in model), Fraction(0))


def uses_of_positions(theorem: Term, logic: Logic) -> list[bool]:
    """Whether to try with positions, without them or both, the likeliest first.

    They are for BL and for Product components, where values alone say too little, or say it with
    products.
    """
    terms = subterms(theorem, operands=parts)
    has_logarithms = isinstance(logic, TNorm) and logic.has_product and not logic.rescaling
    if not ((logic == BL or has_logarithms) and any(term.op in LOGIC_DEPENDENT for term in terms)):
        return [False]
    on_indices = comparisons_of_indices(terms)
    terms = subterms(theorem, operands=lambda term: () if term in on_indices else parts(term))
    of_order = _BY_ORDER | LOGIC_DEPENDENT | {Op.VAR}
    if all(t.is_condition or t.op in of_order or t in (ZERO, ONE) for t in terms):
        return [True]
    is_nonlinear = any(t.op is Op.MUL and Op.CONST not in (x.op for x in t.args) for t in terms)
    return [False, True] if is_nonlinear else [True, False]


class Attempt:
    """A refutation of the theorem's negation, in which each monomial is an unknown of its own.

    With `by_position`, a connective gets the laws of its value only once a model needs them.
    """

    def __init__(self, theorem: Term, meanings: Meanings, *, by_position: bool) -> None:
        self.meanings, self.supposition = meanings, ~meanings.literal(theorem)
        self.by_position, self.has_values = by_position, not by_position
        self.atoms = Atoms(meanings.wholes)
        self.terms: dict[Term, None] = {}
        self._stated: set[Cited] = set()
        self._positioned: dict[Term, None] = {}
        self._chains: dict[frozenset[tuple[Term, int]], Term] = {}
        components = meanings.tnorm.components if meanings.tnorm else ()
        self._ends = sorted({Fraction(0), Fraction(1), *(x for c in components for x in c[1:])})
        constants = [t.value for t in subterms(theorem) if t.op is Op.CONST]
        self.search = Search(Arithmetic(self.atoms, max(map(bits, [*constants, *self._ends]))))
        self.search.add([self.atoms.number(self.supposition)], None)
        self._describe(theorem)
        if not by_position:
            self._give_values()

    def _state(self, name: str, *terms: Term) -> None:
        if (stated := Cited(name, terms)) not in self._stated:
            self._stated.add(stated)
            for at, clause in enumerate(law(self.meanings, name, terms)):
                budget.spend(_STEPS_A_CLAUSE)
                self.search.add([self.atoms.number(x) for x in clause], Stated(stated, at, clause))

    def _describe(self, *roots: Term) -> None:
        found = subterms(*roots, operands=lambda term: () if term in self.terms else parts(term))
        new = [term for term in found if term not in self.terms]
        self.terms |= dict.fromkeys(new)
        if self.by_position:
            self._position(term for term in new if term.op in LOGIC_DEPENDENT)
        for term in budget.paced(new, 20):
            if self.has_values or term.op not in LOGIC_DEPENDENT:
                self._state("meaning", term)
            for x, operand in zip(term.args, parts(term), strict=False):
                if operand is not x:  # Clamping it is likely to change nothing.
                    for literal in self.meanings.value(x).equals(self.meanings.value(operand)):
                        self.search.doubt(self.atoms.number(literal))
            if term.op in (Op.TNORM, Op.POWER):
                twin = self._chains.setdefault(frozenset(factors(term).items()), term)
                if twin is not term:
                    self._state("regrouped", twin, term)
            sides = (*term.args, ONE)[:2] if term.op in COMPARISONS or term.op is Op.HOLDS else ()
            if self.by_position and sides and self._are_placed(sides):
                self._position(sides)
                self._state("order", *sides)

    def _are_placed(self, sides: Sequence[Term]) -> bool:
        """Whether a comparison is likely to bear on positions."""
        inner = subterms(*sides, operands=lambda t: parts(t) if t.op in _BY_ORDER else ())
        return any(term.op in LOGIC_DEPENDENT for term in inner) or all(
            term in self._positioned or term.op in _BY_ORDER or term.range is UNIT_INTERVAL
            for term in sides
        )

    def _position(self, terms: Iterable[Term]) -> None:
        def inner(term: Term) -> list[Term]:
            is_open = (
                term.op in _BY_ORDER or term.op in LOGIC_DEPENDENT or term.op in (Op.MUL, Op.DIV)
            )
            is_open &= term not in self._positioned
            return [x for x in parts(term) if not x.is_condition] if is_open else []

        marks = [] if self._positioned else [const(end) for end in self._ends]
        for pair in pairwise(marks):
            self._state("order", *pair)
        for term in budget.paced(subterms(*marks, *terms, operands=inner), 20):
            self._positioned[term] = None
            self._state("position", term)

    def solve(self) -> Model | None:
        """None if it is refuted; or else a model, to which `refine` may object."""
        return self.search.arithmetic.model() if self.search.solve() else None

    def refine(self, model: Model) -> bool:
        """Add laws that the model breaks, or may break. Say whether there were any."""
        budget.spend(10 * len(self.atoms.atoms) + 100 * len(model))
        for add_laws in (self._separate, self._tie, self._give_values):
            before = len(self._stated), len(self.atoms.atoms)
            add_laws(model)
            if before != (len(self._stated), len(self.atoms.atoms)):
                return True
        return False

    def _give_values(self, model: Model | None = None) -> None:
        self.has_values = True
        for term in self.terms:
            self._state("meaning", term)

    def placed(self, model: Model) -> list[tuple[Fraction, Fraction, Term]]:
        """The position and the value of each term that has both, by position."""
        value, position = self.meanings.value, self.meanings.position
        found = (
            (value_in(model, position(term).at), value_in(model, value(term)), term)
            for term in self._positioned
        )
        return sorted(found, key=lambda row: row[:2])

    def _tie(self, model: Model) -> None:
        """Values are in the order of positions."""
        for (p, x, one), (q, y, other) in pairwise(self.placed(model) if self.has_values else ()):
            if x > y or (p == q) != (x == y):
                self._state("order", one, other)

    def _separate(self, model: Model) -> None:
        """Indices are whole, and floors that differ do so by 1 at least."""
        unknowns = list(self.meanings.unknowns)
        wholes = [m for m in model if len(m) == 1 and m[0] in self.meanings.wholes]
        for aspect in (Aspect.VALUE, Aspect.FLOOR):
            found = sorted(
                [(), *(m for m in wholes if unknowns[m[0]][1] is aspect)],
                key=lambda m: model[m] if m else 0,
            )
            for one, other in pairwise(found):
                difference = Polynomial((m, c) for m, c in ((other, 1), (one, -1)) if m)
                gap = value_in(model, difference)
                if gap.denominator != 1 and (gap < 1 or aspect is Aspect.VALUE):
                    self.search.notice(abs(self.atoms.number(difference <= number(floor(gap)))))
