"""A condition as a linear script, in which each product is an unknown that lemmas close in on."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce

from bl_verify.kernel.laws.polynomials import Polynomial, combined, constant, minus
from bl_verify.logic.intervals import UNIT, Interval
from bl_verify.logic.polarity import DOWN, UP
from bl_verify.logic.ranges import intervals
from bl_verify.logic.terms import ONE, ZERO, Op, Term, as_stored
from bl_verify.logic.variables import UNIT_INTERVAL
from bl_verify.prover.encodings.algebras import Algebra, AnyTNorm, V
from bl_verify.prover.encodings.encoder import Encoder
from bl_verify.prover.encodings.models import Model
from bl_verify.prover.encodings.shape import Shape
from bl_verify.prover.products.lemmas import Choice
from bl_verify.prover.products.logarithms import Logarithms
from bl_verify.prover.products.unknowns import Atom, Role, SignRule, Unknowns

_MOST_ROUNDS, _ROUNDS_WITH_LOGARITHMS = 40, 15
_Factor = tuple[Polynomial, Interval]


class Relaxation(Encoder[V]):
    """With `is_product`, the logic is Product, whose connectives are products too."""

    def __init__(
        self, shape: Shape, algebra: Algebra[V], *, is_product: bool, logarithms: bool
    ) -> None:
        self.unknowns = Unknowns(algebra.script)
        self._is_product = is_product
        self._intervals = intervals(shape.root)
        self._polynomials: dict[Term, Polynomial] = {ZERO: (), ONE: constant(1)}
        self._origins = _origins(shape)
        self._ratios: dict[Term, None] = {}
        self._round = 0
        self.is_faithful = False
        super().__init__(shape, algebra, bounds=True)
        self._logarithms = Logarithms(self.unknowns, self._outer_ratios()) if logarithms else None

    @property
    def has_cases(self) -> bool:
        """Whether most of its constraints hold only in some case, as those on ratios do."""
        return bool(self._logarithms or self._ratios)

    @property
    def lemmas(self) -> tuple[SignRule, ...]:
        return tuple(self.unknowns.lemmas)

    def asked(self) -> list[str]:
        """The names whose values `refine` needs."""
        costs = self._logarithms.costs.values() if self._logarithms else ()
        return list(dict.fromkeys([*self.unknowns.names.values(), *costs]))

    def refine(self, model: Model) -> bool:
        """Add lemmas that the model breaks. False means that there is no point in going on."""
        values = {name: float(min(max(x, -(10**30)), 10**30)) for name, x in model.items()}
        choice = Choice(self.unknowns, values, self._round)
        self.is_faithful = not choice.wrong and not isinstance(self.algebra, AnyTNorm)
        if self.is_faithful or self._round >= (
            _ROUNDS_WITH_LOGARITHMS if self._logarithms else _MOST_ROUNDS
        ):
            return False
        lemmas = choice.lemmas(may_grow=not self._logarithms)
        is_cut_off = bool(self._logarithms and self._logarithms.refine(choice.value, values))
        for lemma in lemmas:
            self.unknowns.add(lemma)
        self._round += 1
        return is_cut_off or bool(lemmas)

    def _polynomial(self, term: Term) -> Polynomial:
        if term not in self._polynomials:
            self._polynomials[term] = self._atom(term, self._real(term))
        return self._polynomials[term]

    def _atom(self, term: Term, name: str) -> Polynomial:
        families, index = self._origins[term]
        role = Role(as_stored(term)[0], families)
        return self.unknowns.atom(Atom(name, role, index, self._intervals[term]))

    def _factor(self, term: Term) -> _Factor:
        return self._polynomial(term), self._intervals[term]

    def _compare(self, left: Polynomial, right: Polynomial) -> None:
        self.unknowns.comparisons[left, right] = None

    def _encode(self, term: Term, polarity: int) -> None:
        super()._encode(term, polarity)
        if not self.algebra.is_numeric and self.shape.native.issuperset(term.args):
            return  # Asking for their numbers would only make more views.
        if term.op in (Op.LE, Op.EQ):
            self._compare(*map(self._polynomial, term.args))
        elif term.op in (Op.MIN, Op.MAX) or (term.op is Op.TNORM and not self._is_product):
            operands = self._operands(term)
            for operand in operands:
                self._compare(self._polynomial(term), self._polynomial(operand))
            if any(operand in self._ratios for operand in operands):
                self._ratios[term] = None
        elif term.op is Op.IF and not term.is_condition:
            for branch in term.args[1:]:
                self._compare(self._polynomial(term), self._polynomial(branch))

    def _arithmetic(self, term: Term) -> str:
        match term:
            case Term(Op.CONST, _, number):
                result = constant(number)
            case Term(Op.ADD):
                parts = self._operands(term).items()
                result = combined((m, k * c) for x, k in parts for m, c in self._polynomial(x))
            case Term(Op.SUB, (x, y)):
                result = minus(self._polynomial(x), self._polynomial(y))
            case Term(Op.MUL, (x, y)):
                result, _ = self._times(self._factor(x), self._factor(y))
            case Term(Op.POW, (base,), times):
                result, _ = self._product([(base, times)])
            case Term(Op.DIV, (x, y)):
                result = self._atom(term, self.script.declare())
                top, undone = self._undone(result, term, x, y)
                self.script.require(f"(or (= {self._real(y)} 0.0) (= {undone} {top}))")
            case Term(Op.SQRT, (x,)):
                result = self._atom(term, root := self.script.declare())
                factor = result, self._intervals[term]
                square, _ = self._times(factor, factor)
                self._compare(square, self._polynomial(x))
                self._is_root(root, self.unknowns.text(square), x)
            case _:
                return super()._arithmetic(term)
        return self._named(term, result)

    def _named(self, term: Term, result: Polynomial) -> str:
        self._polynomials[term] = result
        return self.script.define(self.unknowns.text(result))

    def _undone(self, ratio: Polynomial, term: Term, top: Term, bottom: Term) -> tuple[str, str]:
        """A ratio's top, and the ratio times its bottom."""
        undone, _ = self._times((ratio, self._intervals[term]), self._factor(bottom))
        self._compare(undone, self._polynomial(top))
        self._compare(self._polynomial(top), self._polynomial(bottom))
        self._ratios[term] = None
        return self._real(top), self.unknowns.text(undone)

    def _connective(self, term: Term, polarity: int) -> V:
        if not self._is_product:
            return super()._connective(term, polarity)
        return self._in_product_logic(term, polarity)  # type: ignore[return-value]

    def _in_product_logic(self, term: Term, polarity: int) -> str:
        match term:
            case Term(Op.TNORM | Op.POWER):
                operands = self._operands(term)
                if any(operand in self._ratios for operand in operands):
                    self._ratios[term] = None
                return self._named(term, self._product(operands.items(), UNIT)[0])
            case Term(Op.RESIDUUM, (x, y)) if y is not ZERO:
                name = self.script.declare_unit()
                top, undone = self._undone(self._atom(term, name), term, y, x)
                if polarity & UP:
                    self.script.require(f"(<= {undone} {top})")
                if polarity & DOWN:
                    is_ratio = f"(and (> {self._real(x)} {top}) (>= {undone} {top}))"
                    self.script.require(f"(or (>= {name} 1.0) {is_ratio})")
                return name
        return str(super()._connective(term, polarity))

    def _product(self, powers: Iterable[tuple[Term, int]], within: Interval = None) -> _Factor:
        """A power is made by repeated squaring."""
        factors: list[_Factor] = []
        for base, times in powers:
            factor = self._polynomial(base), within or self._intervals[base]
            while times:
                factors += [factor] if times % 2 else []
                if times := times // 2:
                    factor = self._times(factor, factor)
        return reduce(self._times, factors) if factors else (constant(1), UNIT)

    def _times(self, left: _Factor, right: _Factor) -> _Factor:
        (f, of_f), (g, of_g) = left, right
        result = self.unknowns.product(f, g, of_f, of_g)
        if not (of_f and of_g):
            return result, None
        if of_f[0] >= 0 <= of_g[0] and of_f[1] <= 1 >= of_g[1]:
            return result, UNIT
        corners = [x * y for x in of_f for y in of_g]
        return result, (min(corners), max(corners)) if max(map(abs, corners)) < 10**9 else None

    def _outer_ratios(self) -> list[Polynomial]:
        """The ratios, and their products and extremes, that arithmetic or a comparison uses."""
        users = (t for t in self.shape.terms if t not in self._ratios or len(t.args) > 2)
        used = (arg for term in users for arg in term.args if arg in self._ratios)
        return [f for f in dict.fromkeys(map(self._polynomial, used)) if f]


def _origins(shape: Shape) -> dict[Term, tuple[frozenset[str], int | None]]:
    """For each term, the families of its variables, and the highest of their indices."""
    found: dict[Term, tuple[frozenset[str], int | None]] = {}
    for term in shape.terms:
        if term.range is UNIT_INTERVAL:
            family, indices, *_ = term.value
            found[term] = frozenset([family]), indices[0] if indices else None
        else:
            inner = [found[arg] for arg in term.args]
            families = frozenset[str]().union(*(each for each, _ in inner))
            index = max((at for _, at in inner if at is not None), default=None)
            found[term] = families if len(families) <= 8 else frozenset(), index
    return found
