"""What a search for products knows of a relaxation: its products, comparisons and ratios."""

from __future__ import annotations

from typing import Any, NamedTuple

from bl_verify.kernel.laws.polynomials import Polynomial, degree, times
from bl_verify.logic.intervals import UNIT, Interval
from bl_verify.logic.ranges import intervals
from bl_verify.logic.terms import ZERO, Op, Term, as_stored, has_a_value, subterms
from bl_verify.logic.variables import REALS
from bl_verify.prover.products.relaxation import Relaxation

_EXTREMES = (Op.MIN, Op.MAX, Op.TNORM)
_MOST_FAMILIES = 8


class Role(NamedTuple):
    """What kind of value an atom is, and the variables, less their indices, that it depends on."""

    kind: str
    families: frozenset[str]


class Atom(NamedTuple):
    """Atoms of one `role` play the same part, each `at` its own index."""

    role: Role
    at: int | None
    interval: Interval


class Unknowns:
    """`products` has each product's two factors. `comparisons` are pairs whose order matters."""

    def __init__(self, relaxation: Relaxation[Any], is_product: bool) -> None:
        self.names, self._relaxation = relaxation.names, relaxation
        self._factors, self._of = relaxation.factors, relaxation.ring.polynomial
        self.products: dict[Polynomial, tuple[Polynomial, Polynomial]] = {}
        self.factors: list[tuple[Term, Term]] = []
        self.comparisons: dict[tuple[Polynomial, Polynomial], None] = {}
        self.abbreviations = {
            self._of(term): self._of(new)
            for new, term in self._factors.stands_for.items()
            if new.range is REALS
        }
        own = {*self._factors.new.values()}
        for term in relaxation.numeric:
            self._note(term, is_own=term in own)
        self.ratios = self._outer_ratios(is_product)
        self.atoms = self._atoms()

    def _note(self, term: Term, *, is_own: bool) -> None:
        if term.op in (Op.LE, Op.EQ) and is_own:
            self._compare(*term.args)
        elif term.op in _EXTREMES or (term.op is Op.IF and not term.is_condition):
            for part in self._relaxation.parts(term)[term.op is Op.IF :]:
                self._compare(term, part)
        elif term.op is Op.SQRT:
            self.comparisons[self._product(term, term), self._of(term.args[0])] = None
        elif term.op is Op.DIV:
            self._undo(self._product(term, term.args[1]), *term.args)
        elif term.op is Op.MUL:
            result, ratio = self._product(*term.args), self._factors.stands_for.get(term.args[0])
            if ratio and ratio.op is Op.RESIDUUM and not is_own:
                self._undo(result, *ratio.args[::-1])

    def _compare(self, left: Term, right: Term) -> None:
        self.comparisons[self._of(left), self._of(right)] = None

    def _undo(self, undone: Polynomial, top: Term, bottom: Term) -> None:
        """`undone` is a ratio times its bottom."""
        self.comparisons[undone, self._of(top)] = None
        self._compare(top, bottom)

    def _product(self, x: Term, y: Term) -> Polynomial:
        result = times(f := self._of(x), g := self._of(y))
        if degree(f) and degree(g) and result not in self.products:
            self.products[result] = f, g
            self.factors.append((x, y))
        return result

    def _outer_ratios(self, is_product: bool) -> list[Polynomial]:
        """The ratios, and their products and extremes, that arithmetic or a comparison uses."""
        new, ratios, used = self._factors.new, set[Term](), list[Term]()
        for term in new:
            is_ratio = term.op is Op.RESIDUUM and is_product and term.args[1] is not ZERO
            is_joined = term.op in (*_EXTREMES, Op.POWER) and not ratios.isdisjoint(term.args)
            if is_ratio or is_joined or term.op is Op.DIV:
                ratios.add(term)
            if term not in ratios or len(term.args) > 2:
                used += [new[arg] for arg in term.args if arg in ratios]
        named = (x for x in used if x in self._relaxation.numeric or not x.args)
        return [f for f in dict.fromkeys(map(self._of, named)) if f]

    def _atoms(self) -> list[Atom]:
        stands_for, atoms = self._factors.stands_for, self._relaxation.ring.atoms
        spans = intervals(self._factors.condition) | self._factors.spans

        def operands(term: Term) -> tuple[Term, ...]:
            return (stands_for[term],) if term in stands_for else term.args

        found: dict[Term, tuple[frozenset[str], int | None]] = {}
        for term in subterms(*stands_for.values(), *atoms, operands=operands):
            if has_a_value(term) and term not in stands_for:
                family, indices, *_ = term.value
                found[term] = frozenset([family]), indices[0] if indices else None
            else:
                inner = [found[arg] for arg in operands(term)]
                families = frozenset[str]().union(*(each for each, _ in inner))
                index = max((at for _, at in inner if at is not None), default=None)
                found[term] = families if len(families) <= _MOST_FAMILIES else frozenset(), index
        kinds = {new: "long" if new.range is REALS else "ratio" for new in stands_for}
        return [
            Atom(
                Role(kinds.get(x) or as_stored(x)[0], found[x][0]), found[x][1], spans.get(x, UNIT)
            )
            for x in atoms
        ]
