"""The clauses that say what a term means, in terms of its operands.

Here every term has a value: an operand is clamped into [0,1], and a quotient by 0, the root of a
negative number and an extreme of nothing are 0. The obligations demand a proof that this never
matters. Each clause is true at every point, in every t-norm of the logic, once positions are chosen
as `tnorms` says. In MTL, only values have clauses.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

from bl_verify.base.budget import paced
from bl_verify.kernel.certificates import tnorms
from bl_verify.kernel.certificates.inequalities import Clauses, Literal, Polynomial, number, when
from bl_verify.kernel.certificates.tnorms import AllTNorms, Line, OneTNorm, Spot, same
from bl_verify.kernel.laws.truth_values import CHAIN, clamped, factors, is_truth_value
from bl_verify.kernel.rejection import Rejected, require
from bl_verify.logic.logics import BL, MTL, PRODUCT, Logic, TNorm
from bl_verify.logic.terms import (
    CONNECTIVES,
    LOGIC_DEPENDENT,
    ONE,
    ZERO,
    Op,
    Term,
    bounds_on,
    const,
    is_real,
    subterms,
)
from bl_verify.logic.variables import WHOLES

_RING = {Op.ADD, Op.SUB, Op.NEG, Op.WEAK_NOT, Op.MUL, Op.DIV, Op.POW}
# A larger polynomial is given an unknown of its own: its length, degree and bits.
_WRITTEN_OUT = (64, 12, 30_000)


class Aspect(IntEnum):
    """What an unknown says of its term. `RESCALED` is the value's image under a rescaling."""

    VALUE = 0
    POSITION = 1
    FLOOR = 2
    RESCALED = 3


def operands(term: Term) -> list[Term]:
    return [clamped(x) if term.op in CONNECTIVES else x for x in term.args]


class Meanings:
    """The unknowns of one certificate, and the clauses on them."""

    def __init__(self, logic: Logic) -> None:
        self.tnorm = logic if isinstance(logic, TNorm) else None
        self.has_positions = logic != MTL
        require(self.tnorm or logic in (BL, MTL), f"the formulas of {logic} are not spelled out")
        self.unknowns: dict[tuple[Term, Aspect], int] = {}
        self.wholes: set[int] = set()
        self._values: dict[Term, Polynomial] = {}
        self._literals: dict[Term, Literal] = {}

    def number(self, term: Term, aspect: Aspect) -> int:
        at = self.unknowns.setdefault((term, aspect), len(self.unknowns))
        if aspect is Aspect.FLOOR or (aspect is Aspect.VALUE and term.range is WHOLES):
            self.wholes.add(at)
        return at

    def unknown(self, term: Term, aspect: Aspect) -> Polynomial:
        return _alone(self.number(term, aspect))

    def value(self, root: Term) -> Polynomial:
        """Short arithmetic is written out, and anything else is an unknown."""
        if root in self._values:
            return self._values[root]

        def unwritten(term: Term) -> list[Term]:
            return operands(term) if term.op in _RING and term not in self._values else []

        for term in paced(subterms(root, operands=unwritten)):
            if term not in self._values:
                written = self._arithmetic(term)
                if not (written and written.is_within(*_WRITTEN_OUT)):
                    written = self.unknown(term, Aspect.VALUE)
                self._values[term] = written
        return self._values[root]

    def _arithmetic(self, term: Term) -> Polynomial | None:
        """The term as a polynomial in its operands' values, if it is one."""
        match term.op, [self.value(x) for x in operands(term)] if term.op in _RING else []:
            case Op.CONST, []:
                return number(term.value)
            case Op.ADD, [x, y]:
                return x + y
            case Op.SUB, [x, y]:
                return x - y
            case Op.NEG, [x]:
                return number(0) - x
            case Op.WEAK_NOT, [x]:
                return number(1) - x
            case Op.MUL, [x, y]:
                return x * y
            case Op.DIV, [x, y] if list(y.coefficients) == [()]:
                return x * number(1 / Fraction(y.coefficients[()]))
            case Op.POW, [x] if term.value < 2:
                return x if term.value else number(1)
            case Op.POW, [_]:
                halves = term.value // 2, term.value - term.value // 2
                x, y = (self.value(Term(Op.POW, term.args, half)) for half in halves)
                return x * y
        return None

    def position(self, term: Term) -> Spot:
        if self.tnorm:
            return Spot(number(0) if term is ONE else self.unknown(term, Aspect.POSITION))
        if term is ONE:
            return Spot(number(0), number(0))
        floor = self.unknown(term, Aspect.FLOOR)
        return Spot(floor if term is ZERO else self.unknown(term, Aspect.POSITION), floor)

    def literal(self, term: Term) -> Literal:
        """A comparison is an inequality, and any other condition an atom of its own."""
        if term not in self._literals:
            self._literals[term] = self._literal(term)
        return self._literals[term]

    def _literal(self, term: Term) -> Literal:
        holds = True
        while term.op is Op.NOT:
            term, holds = term.args[0], not holds
        match term:
            case Term(Op.LE, (x, y)) | Term(Op.GE, (y, x)):
                literal = self.value(x) <= self.value(y)
            case Term(Op.LT, (x, y)) | Term(Op.GT, (y, x)):
                literal = self.value(x) < self.value(y)
            case Term(Op.HOLDS, (x,)) if is_truth_value(x):
                literal = number(1) <= self.value(x)
            case _:
                literal = Literal(term, True)
        return literal if holds else ~literal

    def of_condition(self, term: Term) -> Clauses:
        """How a condition that is an atom of its own depends on its operands."""
        z = self.literal(term)
        match term.op, [self.literal(x) for x in term.args if x.is_condition]:
            case Op.AND, parts:
                yield from _just_if_all(z, parts)
            case Op.OR, parts:
                yield from _just_if_all(~z, [~p for p in parts])
            case Op.IMPLIES, [p, q]:
                yield from _just_if_all(~z, [p, ~q])
            case Op.IFF, [p, q]:
                yield from ([~z, ~p, q], [~z, p, ~q], [z, p, q], [z, ~p, ~q])
            case Op.IF, [c, p, q]:
                yield from ([~z, ~c, p], [~z, c, q], [z, ~c, ~p], [z, c, ~q])
            case Op.EQ | Op.NE | Op.HOLDS, []:
                x, y = map(self.value, (*term.args, ONE)[:2])
                yield from _just_if_all(~z if term.op is Op.NE else z, x.equals(y))

    def of_value(self, term: Term) -> Clauses:
        """How a formula's value depends on those of its operands."""
        z = self.value(term)
        yield from self._on_any_line(term, self._point)
        if written := self._arithmetic(term):
            yield from when([], z.equals(written))
        elif is_real(term):
            yield from when([], [*map(self.literal, bounds_on(term, term.value.range))])
        elif term.op is Op.DIV:
            x, y = map(self.value, term.args)
            for is_not_zero in (y < number(0), number(0) < y):
                yield from when([is_not_zero], x.equals(z * y))
            yield from when(y.equals(number(0)), z.equals(number(0)))
        elif term.op is Op.SQRT:
            x = self.value(term.args[0])
            yield from when([], [number(0) <= z])
            yield from when([number(0) <= x], x.equals(z * z))
            yield from when([x < number(0)], [z <= number(0)])
        elif term.op is Op.ABS:
            x = self.value(term.args[0])
            yield from when([number(0) <= x], z.equals(x))
            yield from when([x < number(0)], z.equals(number(0) - x))
        elif term.op in LOGIC_DEPENDENT and not self.tnorm:
            yield from _connective(term, AllTNorms(self._point(ONE)), self._point)
        elif term.op in LOGIC_DEPENDENT and self.tnorm:
            point = self._rescaled if self.tnorm.rescaling else self._point
            for each in [term, *operands(term), ZERO] if self.tnorm.rescaling else []:
                yield from self._rescaling(each, self.tnorm)
            line = OneTNorm(self.tnorm, lambda end: Spot(number(end)), is_logarithmic=False)
            yield from _connective(term, line, point)

    def _point(self, term: Term) -> Spot:
        return Spot(self.value(term))

    def _rescaled(self, term: Term) -> Spot:
        return Spot(self.unknown(term, Aspect.RESCALED))

    def _rescaling(self, term: Term, tnorm: TNorm) -> Clauses:
        x, y = self.value(term), self._rescaled(term).at
        for (x0, y0), (x1, y1) in pairwise(tnorm.graph):
            straight = number(y0) + (x - number(x0)) * number((y1 - y0) / (x1 - x0))
            yield from when([number(x0) <= x, x <= number(x1)], y.equals(straight))

    def of_position(self, term: Term) -> Clauses:
        """How a formula's position depends on those of its operands."""
        require(self.has_positions, "in MTL, a value has no position")
        z = self.position(term)
        yield from self._on_any_line(term, self.position)
        if z.floor:
            yield from when([], [z.floor <= z.at, z.at < z.floor + number(1)])
        if term.op in LOGIC_DEPENDENT and not self.tnorm:
            yield from _connective(term, AllTNorms(self.position(ONE)), self.position)
        elif term.op in LOGIC_DEPENDENT and self.tnorm and not self.tnorm.rescaling:
            line = OneTNorm(self.tnorm, lambda x: self.position(const(x)), is_logarithmic=True)
            yield from _connective(term, line, self.position)
        elif term.op in (Op.MUL, Op.DIV) and self.tnorm == PRODUCT:  # A position is a logarithm.
            x, y = (self.position(each).at for each in term.args)
            zero = self.position(ZERO).at
            result = x + y if term.op is Op.MUL else x - y
            yield from when([zero < x, zero < y], [zero < z.at, *z.at.equals(result)])

    def _on_any_line(self, term: Term, point: Callable[[Term], Spot]) -> Clauses:
        """What depends on order alone."""
        z = point(term)
        if is_truth_value(term):
            yield from when([], [point(ZERO).at <= z.at, z.at <= point(ONE).at])
        if term.op is Op.IF:
            condition = self.literal(term.args[0])
            yield from when([condition], same(z, point(term.args[1])))
            yield from when([~condition], same(z, point(term.args[2])))
        elif term.op in (Op.MEET, Op.MIN, Op.JOIN, Op.MAX):
            is_least = term.op in (Op.MEET, Op.MIN)
            pairs = [(z, x) if is_least else (x, z) for x in map(point, operands(term))]
            yield [upper.at <= lower.at for lower, upper in pairs]
            for lower, upper in pairs:
                yield [lower.at <= upper.at]
                yield from _floors_rise(lower, upper)

    def order(self, one: Term, other: Term) -> Clauses:
        """Positions are in the order of values."""
        for x, y in ((one, other), (other, one)):
            by_position = self.position(x).at <= self.position(y).at
            yield from _just_if_all(self.value(x) <= self.value(y), [by_position])
        yield from _floors_rise(self.position(one), self.position(other))

    def regrouped(self, one: Term, other: Term) -> Clauses:
        """`&` is associative and commutative."""
        if not (one.op in CHAIN and other.op in CHAIN and factors(one) == factors(other)):
            raise Rejected("these are not conjunctions of the same factors")
        yield from when([], self.value(one).equals(self.value(other)))
        yield from when([], same(self.position(one), self.position(other)))


@lru_cache(maxsize=1_024)
def _alone(unknown: int) -> Polynomial:
    return Polynomial([((unknown,), 1)])


def _just_if_all(z: Literal, parts: list[Literal]) -> Clauses:
    yield from when([z], parts)
    yield from when(parts, [z])


def _floors_rise(one: Spot, other: Spot) -> Clauses:
    for x, y in ((one, other), (other, one)):
        if x.floor and y.floor:
            yield from when([x.at <= y.at], [x.floor <= y.floor])


def _connective(term: Term, line: Line, point: Callable[[Term], Spot]) -> Clauses:
    z = point(term)
    match term.op, [point(x) for x in operands(term)]:
        case Op.TNORM, [x, y]:
            yield from tnorms.conjunction(line, z, x, y)
        case Op.POWER, [x] if term.value < 2:
            yield from when([], same(z, x if term.value else line.one))
        case Op.POWER, [x]:
            yield from tnorms.conjunction(line, z, x, x, term.value - 1)
        case Op.RESIDUUM, [x, y]:
            yield from tnorms.residuum(line, z, x, y)
        case Op.STRONG_NOT, [x]:
            yield from tnorms.residuum(line, z, x, point(ZERO))
        case Op.BIRESIDUUM, [x, y]:  # One of its two residua is 1.
            yield from ([x.at < y.at, *clause] for clause in tnorms.residuum(line, z, x, y))
            yield from ([y.at < x.at, *clause] for clause in tnorms.residuum(line, z, y, x))
        case Op.E_INF, [s, e]:
            yield from tnorms.e_inf(line, z, s, e)
