"""One attempt at a theorem: choosing the kernel's laws, and adding those that a model breaks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from math import floor

from bl_verify.base import budget
from bl_verify.kernel.certificates.inequalities import Monomial, Polynomial, number
from bl_verify.kernel.certificates.meanings import OF_THE_TNORM, Aspect, Meanings, factors, operands
from bl_verify.kernel.certificates.quotients import operands_in_a_case
from bl_verify.kernel.certificates.refutations import Atoms
from bl_verify.kernel.certificates.theorems import law
from bl_verify.kernel.laws.connectives import comparisons_of_indices
from bl_verify.logic.logics import BL, PRODUCT, Logic, TNorm
from bl_verify.logic.terms import COMPARISONS, ONE, ZERO, Op, Term, bits, chain, const, subterms
from bl_verify.logic.variables import UNIT_INTERVAL
from bl_verify.prover.certificates.arithmetic import Arithmetic
from bl_verify.prover.certificates.products import Products
from bl_verify.prover.certificates.search import Search
from bl_verify.prover.certificates.writing import Cited, Stated, Times

Model = dict[Monomial, Fraction]
_BY_ORDER = {Op.MEET, Op.JOIN, Op.MIN, Op.MAX, Op.IF}
_FEW_RATIOS, _STEPS_A_CLAUSE = 6, 150


def parts(term: Term) -> list[Term]:
    """The operands that a term's laws speak of."""
    return [] if term.range else operands(term)


def value_in(model: Model, polynomial: Polynomial) -> Fraction:
    return sum((model[m] * c for m, c in polynomial if m in model), Fraction(0))


def uses_of_positions(theorem: Term, logic: Logic) -> list[bool]:
    """Whether to try with positions, without them or both, the likeliest first.

    They are for BL and for Product components, where values alone say too little, or say it with
    products.
    """
    terms = subterms(theorem, operands=parts)
    has_logarithms = isinstance(logic, TNorm) and logic.has_product and not logic.rescaling
    if not ((logic == BL or has_logarithms) and any(term.op in OF_THE_TNORM for term in terms)):
        return [False]
    on_indices = comparisons_of_indices(terms)
    terms = subterms(theorem, operands=lambda term: () if term in on_indices else parts(term))
    of_order = _BY_ORDER | OF_THE_TNORM | {Op.VAR}
    if all(t.is_condition or t.op in of_order or t in (ZERO, ONE) for t in terms):
        return [True]
    is_nonlinear = any(t.op is Op.MUL and Op.CONST not in (x.op for x in t.args) for t in terms)
    return [False, True] if is_nonlinear else [True, False]


def comparisons_of_quotients(theorem: Term) -> list[Term]:
    quotients: set[Term] = set()
    for term in (terms := subterms(theorem)):
        is_one = term.op is Op.DIV and term.args[1].op is not Op.CONST
        if is_one or (not term.is_condition and not quotients.isdisjoint(term.args)):
            quotients.add(term)
    return [x for x in terms if x.op in COMPARISONS and not quotients.isdisjoint(x.args)]


class Attempt:
    """A refutation of the theorem's negation. `lemmas` are laws that are given beforehand.

    With `by_position`, a connective gets the laws of its value only once a model needs them. If it
    `clears`, comparisons of quotients are multiplied out in the cases that models take.
    """

    def __init__(
        self,
        theorem: Term,
        meanings: Meanings,
        lemmas: Sequence[Cited],
        *,
        by_position: bool,
        clears: bool,
    ) -> None:
        self.meanings, self.supposition = meanings, ~meanings.literal(theorem)
        self.by_position, self.has_values = by_position, not by_position
        self.atoms, self.rounds = Atoms(meanings.wholes), 0
        self._quotients = comparisons_of_quotients(theorem) if clears else []
        self.terms: dict[Term, None] = {}
        self._stated: set[Cited] = set()
        self._positioned: dict[Term, None] = {}
        self._are_chained = False
        self._chains: dict[frozenset[tuple[Term, int]], Term] = {}
        components = meanings.tnorm.components if meanings.tnorm else ()
        self._ends = sorted({Fraction(0), Fraction(1), *(x for c in components for x in c[1:])})
        conditions = {lemma: lemma.condition for lemma in lemmas}
        constants = [t.value for t in subterms(theorem, *conditions.values()) if t.op is Op.CONST]
        self.search = Search(Arithmetic(self.atoms, max(map(bits, [*constants, *self._ends]))))
        self._products = Products(meanings, self.search.arithmetic)
        self.search.add([self.atoms.number(self.supposition)], None)
        self._take(lemmas, theorem)
        if not by_position:
            self._give_values()

    def _take(self, lemmas: Iterable[Cited], *roots: Term) -> None:
        """Add laws that are conditions, and the laws of their parts."""
        conditions = {each: each.condition for each in lemmas if each not in self._stated}
        self._stated.update(conditions)
        for lemma, condition in conditions.items():
            clause = [self.meanings.literal(condition)]
            self.search.add([self.atoms.number(clause[0])], Stated(lemma, 0, clause))
        self._describe(*roots, *conditions.values())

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
            self._position(term for term in new if term.op in OF_THE_TNORM)
        for term in budget.paced(new, 20):
            if self.has_values or term.op not in OF_THE_TNORM:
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
        return any(term.op in OF_THE_TNORM for term in inner) or all(
            term in self._positioned or term.op in _BY_ORDER or term.range is UNIT_INTERVAL
            for term in sides
        )

    def _position(self, terms: Iterable[Term]) -> None:
        def inner(term: Term) -> list[Term]:
            is_open = term.op in _BY_ORDER or term.op in OF_THE_TNORM or term.op in (Op.MUL, Op.DIV)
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
        self.rounds += 1
        budget.spend(10 * len(self.atoms.atoms) + 100 * len(model))
        for add_laws in (
            self._separate,
            self._clear,
            self._tie,
            self._give_values,
            self._chain_ratios,
        ):
            before = len(self._stated), len(self.atoms.atoms)
            add_laws(model)
            if before != (len(self._stated), len(self.atoms.atoms)):
                return True
        lemmas = self._products.broken(self.terms)
        for one, other, product in lemmas:
            self.search.add([-one, -other, product], Times(one, other))
            if self._products.is_derived(one):
                self.search.doubt(one)
        return bool(lemmas)

    def _give_values(self, model: Model | None = None) -> None:
        """A power is cut in halves, since the kernel multiplies two values at a time."""
        self.has_values = True
        waiting = list(self.terms)
        for term in waiting:
            self._state("meaning", term)
            if term.op in (Op.POW, Op.POWER) and term.value > 1:
                low, high = term.value // 2, term.value - term.value // 2
                halves = tuple(Term(term.op, term.args, times) for times in (low, high))
                waiting += [half for half in halves if half not in self.terms]
                self._halve(term, halves)

    def _halve(self, term: Term, halves: tuple[Term, ...]) -> None:
        tnorm = self.meanings.tnorm
        if term.op is Op.POW:
            self._describe(*halves)
            if self.by_position and tnorm == PRODUCT:  # So that it has a logarithm.
                twin = Term(Op.MUL, tuple(x if x.value > 1 else x.args[0] for x in halves))
                self._position([term, twin])
                self._state("order", term, twin)
        elif term.value > 2 and tnorm and tnorm.has_product:
            self._describe(Term(Op.TNORM, halves))

    def _chain_ratios(self, model: Model) -> None:
        """Hold each ratio against the conjunction of others that are added up, or that are few.

        Positions then give its order, and products what that means for the distances from 1.
        """
        if not (self.by_position and self.meanings.tnorm) or self._are_chained:
            return
        self._are_chained, value = True, self.meanings.value
        kinds = (Op.RESIDUUM, Op.BIRESIDUUM, Op.TNORM)
        ratios = {m: t for t in self.terms if t.op in kinds for m, _ in value(t)}
        plain = [term for term in ratios.values() if term.op is not Op.TNORM]
        groups = [(t, [x for x in plain if x is not t]) for t in plain if len(plain) <= _FEW_RATIOS]
        for term in [term for term in self.terms if term.op in COMPARISONS]:
            difference = value(term.args[0]) - value(term.args[1])
            sides = (
                [ratios[m] for m, c in difference if m in ratios and c * s > 0] for s in (1, -1)
            )
            few, many = sorted(sides, key=len)
            groups += [(whole, many) for whole in few if len(few) <= 2]
        self._describe(*(Term(Op.LE, (chain(Op.TNORM, g), t)) for t, g in groups if len(g) > 1))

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

    def _clear(self, model: Model) -> None:
        def holds(condition: Term) -> bool:
            return self.atoms.number(self.meanings.literal(condition)) in self.search.true

        found = []
        for comparison in self._quotients:
            inner = subterms(*comparison.args, operands=operands_in_a_case(holds))
            true = [term.args[0] for term in inner if term.op is Op.IF and holds(term.args[0])]
            divisors = [term.args[1] for term in inner if term.op is Op.DIV]
            negative = (x for x in divisors if value_in(model, self.meanings.value(x)) < 0)
            true += [Term(Op.LT, (x, ZERO)) for x in negative]
            found += [Cited("cleared", (*comparison.args, *true))] if divisors else []
        self._take(found)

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
