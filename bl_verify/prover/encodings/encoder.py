"""A normalised condition as SMT-LIB, in a given algebra."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from itertools import combinations
from typing import Generic, TypeVar, cast

from bl_verify.base.budget import paced
from bl_verify.base.errors import Unsupported
from bl_verify.logic.terms import LOGIC_DEPENDENT, ONE, ZERO, Op, Term
from bl_verify.logic.variables import UNIT_INTERVAL
from bl_verify.prover.encodings.algebras import Algebra, Godel, V
from bl_verify.prover.encodings.script import call, number, scaled
from bl_verify.prover.encodings.shape import EXACT, Shape

W = TypeVar("W")

# Tying views costs the square of their number.
_MOST_VIEWS = 400
_FLATTENED = {Op.TNORM: Op.TNORM, Op.POWER: Op.TNORM} | {
    op: op for op in (Op.MIN, Op.MAX, Op.ADD, Op.AND, Op.OR)
}
_CONNECTED = {Op.NOT: "not", Op.IFF: "=", Op.IF: "ite"}


class TooManyViews(Exception):
    """The condition is too large for this encoding."""


class Encoder(Generic[V]):
    """Gives native formulas a value in the algebra, and arithmetic a real.

    Where one meets the other, a term has both: its real is the view of its value. With `bounds`
    off, every operation is exact, which suits nonlinear solvers better.
    """

    def __init__(self, shape: Shape, algebra: Algebra[V], *, bounds: bool) -> None:
        self.shape, self.algebra, self.script = shape, algebra, algebra.script
        self.values: dict[Term, V] = {ZERO: algebra.bottom, ONE: algebra.top}
        self.reals: dict[Term, str] = {ZERO: number(0), ONE: number(1)}
        self._truths: dict[Term, str] = {}
        self._numbers = Godel(self.script)
        self._absorbed = {
            arg
            for term in shape.terms
            for arg in term.args
            if term.op in _FLATTENED
            and _FLATTENED[term.op] is _FLATTENED.get(arg.op)
            and shape.uses[arg] == 1
        }
        for term in paced(shape.terms):
            if (
                term.range is not UNIT_INTERVAL
                and term not in self._absorbed
                and term not in (ZERO, ONE)
            ):
                self._encode(term, shape.polarity[term] if bounds else EXACT)
        self.script.require(self._truths[shape.root])
        self.viewed = [] if algebra.is_numeric else [t for t in self.values if t in self.reals]
        self._tie_views()
        algebra.finish()

    def _encode(self, term: Term, polarity: int) -> None:
        if term.is_condition:
            self._truths[term] = self.script.define(self._condition(term), "Bool")
        elif term.op in LOGIC_DEPENDENT:
            self.values[term] = self._connective(term, polarity)
        elif term in self.shape.native:
            self.values[term] = self._choice(term, polarity, self.algebra, self._value)
        elif term.op in (Op.MIN, Op.MAX, Op.IF):
            self.reals[term] = self._choice(term, polarity, self._numbers, self._real)
        else:
            self.reals[term] = self._arithmetic(term)

    def _operands(self, root: Term) -> Counter[Term]:
        """The operands of a chain of one associative operator, with their multiplicities."""
        found: Counter[Term] = Counter()
        stack = [(root, 1)]
        while stack:
            term, times = stack.pop()
            if term is root or term in self._absorbed:
                times *= term.value if term.op is Op.POWER else 1
                stack += [(arg, times) for arg in reversed(term.args)]
            else:
                found[term] += times
        return found

    def _value(self, term: Term) -> V:
        if term not in self.values:
            if self.algebra.is_numeric:
                return cast(V, self._real(term))
            self.values[term] = self.algebra.fresh()
        return self.values[term]

    def _real(self, term: Term) -> str:
        if term not in self.reals:
            if self.algebra.is_numeric and term in self.values:
                return cast(str, self.values[term])
            self.reals[term] = self.script.declare_unit()
        return self.reals[term]

    def _condition(self, term: Term) -> str:
        if term.op in (Op.LE, Op.EQ):
            if self.shape.native.issuperset(term.args):
                compare = self.algebra.at_most if term.op is Op.LE else self.algebra.equal
                return compare(*map(self._value, term.args))
            return f"({term.op.value} {self._real(term.args[0])} {self._real(term.args[1])})"
        if term.op in (Op.AND, Op.OR):
            return call(term.op.value, (self._truths[arg] for arg in self._operands(term)))
        if term.op in _CONNECTED:
            return f"({_CONNECTED[term.op]} {' '.join(self._truths[arg] for arg in term.args)})"
        raise Unsupported("the prover", term.op)

    def _connective(self, term: Term, polarity: int) -> V:
        match term:
            case Term(Op.TNORM | Op.POWER):
                factors = [(self._value(arg), times) for arg, times in self._operands(term).items()]
                return self.algebra.tnorm(factors, polarity)
            case Term(Op.RESIDUUM, (x, y)):
                return self.algebra.residuum(self._value(x), self._value(y), polarity)
            case Term(Op.E_INF, (s, e)):
                return self.algebra.e_inf(self._value(s), self._value(e))
        raise Unsupported("the prover", term.op)

    def _choice(self, term: Term, polarity: int, order: Algebra[W], get: Callable[[Term], W]) -> W:
        if term.op is Op.IF:
            return order.choose(self._truths[term.args[0]], get(term.args[1]), get(term.args[2]))
        extreme = order.minimum if term.op is Op.MIN else order.maximum
        return extreme([get(arg) for arg in self._operands(term)], polarity)

    def _arithmetic(self, term: Term) -> str:
        script = self.script
        match term:
            case Term(Op.CONST, _, constant):
                return number(constant)
            case Term(Op.VAR, _, variable):
                return script.declare_in(variable.range)
            case Term(Op.ADD):
                parts = (scaled(times, self._real(x)) for x, times in self._operands(term).items())
                return script.define(call("+", parts))
            case Term(Op.POW, (base,), times):
                return script.product([(self._real(base), times)])
            case Term(Op.SUB, (x, y)):
                return script.define(f"(- {self._real(x)} {self._real(y)})")
            case Term(Op.MUL, (x, y)) if Op.CONST in (x.op, y.op):
                return script.define(f"(* {self._real(x)} {self._real(y)})")
            case Term(Op.MUL, (x, y)):
                return script.product([(self._real(x), 1), (self._real(y), 1)])
            case Term(Op.DIV, (x, y)):
                top, bottom, quotient = self._real(x), self._real(y), script.declare()
                product = script.product([(quotient, 1), (bottom, 1)])
                script.require(f"(or (= {bottom} 0.0) (= {product} {top}))")
                return quotient
            case Term(Op.SQRT, (x,)):
                root = script.declare()
                self._is_root(root, script.product([(root, 2)]), x)
                return root
        raise Unsupported("the prover", term.op)

    def _is_root(self, root: str, square: str, x: Term) -> None:
        """Below 0, where it is undefined, the root counts as 0."""
        real = self._real(x)
        self.script.require(f"(and (>= {root} 0.0) (= {square} (ite (< {real} 0.0) 0.0 {real})))")

    def _tie_views(self) -> None:
        """Views are ordered as their values are. Any increasing bijection then links the two."""
        if len(self.viewed) > _MOST_VIEWS:
            raise TooManyViews
        for term in self.viewed[2:]:
            self.algebra.view(self.values[term], self.reals[term])
        for pair in paced(list(combinations(self.viewed, 2))):
            for x, y in (pair, pair[::-1]) if pair != (ZERO, ONE) else ():
                ordered = self.algebra.at_most(self.values[x], self.values[y])
                self.script.require(f"(= {ordered} (<= {self.reals[x]} {self.reals[y]}))")
