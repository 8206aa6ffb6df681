"""What the kernel's terms and unknowns are at one point, from the exact semantics."""

from fractions import Fraction
from functools import cache, lru_cache
from itertools import product
from math import lcm, log2, prod

from bl_verify.kernel.certificates.meanings import Aspect
from bl_verify.logic.folds import Fold
from bl_verify.logic.logics import BL, Kind
from bl_verify.logic.semantics import along, conjunction, evaluate
from bl_verify.logic.terms import CONNECTIVES, Op, Term, const
from bl_verify.logic.variables import WHOLES

SMALL = Fraction(1, 2**10)


class Reference:
    """`values` has the variables and the counters; a family is a function of its indices."""

    def __init__(self, tnorm, values):
        self.tnorm, self.values, self.known = tnorm, values, {}

    def __call__(self, term):
        if term not in self.known:
            self.known[term] = self._value(term)
        return self.known[term]

    def _value(self, term):
        if term.op is Op.FOLD:
            return self._folded(term.value.op, [self(body) for _, body in self._members(term)])
        if term.range is WHOLES and term.args:
            reached = (at for at, x in self._members(*term.args) if self(x) == self(*term.args))
            return next((at[term.value.indices[0]].value for at in reached), 0)
        if term.range and term.value.indices:
            return self.values[term.value.family](*term.value.indices)
        if not term.args:
            return term.value if term.op is Op.CONST else Fraction(self.values[term.value.name])
        args = [self(arg) for arg in term.args]
        if term.op is Op.ELEMENT:
            return self.values[term.value.name](*map(int, args))
        if term.op is Op.DIV and args[1] == 0:
            return Fraction(0)
        args = [min(1, max(0, x)) for x in args] if term.op in CONNECTIVES else args
        return _applied(term.op, term.value, self.tnorm, *args)

    def _members(self, term):
        for at in product(map(const, range(-2, 7)), repeat=len(term.value.names)):
            fold = Fold.of(term, at)
            if self(fold.domain):
                yield at, fold.body

    def _folded(self, op, members):
        if op is not Op.TNORM:
            by = {Op.ADD: sum, Op.MUL: prod, Op.AND: all, Op.OR: any}.get(op)
            return by(members) if by else {Op.MIN: min, Op.MAX: max}[op](members, default=0)
        total = Fraction(1)
        for x in members:
            total = conjunction(self.tnorm, total, min(1, max(0, x)))
        return total

    def unknowns(self, meanings, logic):
        """Each unknown's value, with positions chosen as the kernel's `tnorms` says they can be."""
        terms = {term for term, _ in meanings.unknowns}
        ends = [end for component in self.tnorm.components for end in component[1:]]
        scaled = {term: self._rescaled(self(term)) for term in terms}
        cells = sorted({self._cell(x)[0] for x in (0, 1, *ends, *scaled.values())})
        found = []
        for term, aspect in meanings.unknowns:
            cell, height = self._cell(x := scaled[term])
            floor = cells.index(cell) - cells.index((1, 0))
            position = floor + height if logic == BL else self._position(x)
            aspects = {Aspect.VALUE: self(term), Aspect.RESCALED: x, Aspect.FLOOR: floor}
            found.append(aspects.get(aspect, position))
        # Floats are quicker, and are exact for short binary fractions.
        is_short = all(2**14 % Fraction(x).denominator == 0 for x in found)
        return [*map(float, found)] if is_short else found

    def _rescaled(self, x):
        return along(self.tnorm.graph, x) if 0 <= x <= 1 else x

    def _cell(self, x):
        for kind, low, high in self.tnorm.components:
            if low < x < high and kind is Kind.LUKASIEWICZ:
                return (low, 0), (x - low) / (high - low)
            if low < x < high:
                return (low, 1), 1 + SMALL * Fraction(log2((x - low) / (high - low)))
        return (x, 0), 0

    def _position(self, x):
        for kind, low, high in self.tnorm.components:
            if kind is Kind.PRODUCT and low < x and (x < high or (low, high) == (0, 1)):
                return high - 1 + SMALL * Fraction(log2((x - low) / (high - low)))
        return x - 1

    def is_true(self, literal, unknowns):
        atom, holds = literal
        if isinstance(atom, Term):
            return self(atom) == holds
        return (sum([c * prod([unknowns[at] for at in m]) for m, c in _whole(atom)]) >= 0) == holds


@lru_cache(maxsize=10_000, typed=True)
def _applied(op, value, tnorm, *args):
    leaves = [Term(Op.HOLDS, (const(x),)) if isinstance(x, bool) else const(x) for x in args]
    return evaluate(Term(op, tuple(leaves), value), tnorm, {})


@cache
def _whole(polynomial):
    common = lcm(*(c.denominator for _, c in polynomial))
    return [(monomial, int(c * common)) for monomial, c in polynomial]
