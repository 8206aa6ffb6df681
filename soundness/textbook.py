"""The textbook z3 encoding: a real for each variable, an if-then-else for each connective.

It shares no code with the prover. BL is an ordinal sum of one more Lukasiewicz component than
there are variables, which is enough only for claims with no constants, `~`, arithmetic or `e_inf`.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import Any

import z3

from bl_verify.logic.logics import GODEL, LUKASIEWICZ, PRODUCT, Component, Kind, Logic, TNorm
from bl_verify.logic.terms import Op, Term, bottom_up, variables

ZERO, ONE = z3.RealVal(0), z3.RealVal(1)


def _min(x: Any, y: Any) -> Any:
    return z3.If(x <= y, x, y)


def _max(x: Any, y: Any) -> Any:
    return z3.If(x <= y, y, x)


def _spans(logic: TNorm) -> list[tuple[Kind, Any, Any]]:
    return [(kind, z3.RealVal(low), z3.RealVal(high)) for kind, low, high in logic.components]


def _tnorm(logic: TNorm, x: Any, y: Any) -> Any:
    if logic == PRODUCT:
        return x * y
    if logic == LUKASIEWICZ:
        return _max(ZERO, x + y - 1)
    result = _min(x, y)
    for kind, a, b in _spans(logic):
        inside = {
            Kind.PRODUCT: a + (x - a) * (y - a) / (b - a),
            Kind.LUKASIEWICZ: _max(a, x + y - b),
        }[kind]
        result = z3.If(z3.And(a <= x, x <= b, a <= y, y <= b), inside, result)
    return result


def _residuum(logic: TNorm, x: Any, y: Any) -> Any:
    if logic in (GODEL, PRODUCT, LUKASIEWICZ):
        return z3.If(x <= y, ONE, {GODEL: y, PRODUCT: y / x, LUKASIEWICZ: 1 - x + y}[logic])
    result = y
    for kind, a, b in _spans(logic):
        inside = {Kind.PRODUCT: a + (b - a) * (y - a) / (x - a), Kind.LUKASIEWICZ: b - x + y}[kind]
        result = z3.If(z3.And(a <= y, x <= b), inside, result)
    return z3.If(x <= y, ONE, result)


def _e_inf(logic: TNorm, s: Any, e: Any) -> Any:
    """The least d with s & d >= s & e is e, or else an idempotent: try them from the top down."""
    result = e
    for d in [s, *(end for _, a, b in _spans(logic) for end in (a, b)), ZERO]:
        result = z3.If(z3.And(d < result, _tnorm(logic, s, d) >= _tnorm(logic, s, e)), d, result)
    return result


def _rescale(graph: list[tuple[Fraction, Fraction]], x: Any) -> Any:
    result = ONE
    for (x0, y0), (x1, y1) in reversed(list(pairwise(graph))):
        line = z3.RealVal(y0) + z3.RealVal((y1 - y0) / (x1 - x0)) * (x - z3.RealVal(x0))
        result = z3.If(x <= z3.RealVal(x1), line, result)
    return result


_PLAIN: dict[Op, Callable[..., Any]] = {
    Op.MEET: _min,
    Op.JOIN: _max,
    Op.MIN: lambda *xs: reduce(_min, xs),
    Op.MAX: lambda *xs: reduce(_max, xs),
    Op.WEAK_NOT: lambda x: 1 - x,
    Op.ABS: lambda x: _max(x, -x),
    Op.IF: z3.If,
    Op.HOLDS: lambda x: x == 1,
    Op.DIV: operator.truediv,
    Op.IFF: operator.eq,
    Op.NOT: z3.Not,
    Op.AND: z3.And,
    Op.OR: z3.Or,
    Op.IMPLIES: z3.Implies,
    **{
        op: getattr(operator, op.name.lower())
        for op in (Op.ADD, Op.SUB, Op.MUL, Op.NEG, Op.EQ, Op.NE, Op.LT, Op.LE, Op.GT, Op.GE)
    },
}


def _connective(term: Term, logic: TNorm, args: list[Any]) -> Any:
    if logic.rescaling:
        inner = [_rescale(logic.graph, arg) for arg in args]
        back = [(y, x) for x, y in logic.graph]
        return _rescale(back, _connective(term, TNorm(logic.components), inner))
    match term.op:
        case Op.TNORM:
            return _tnorm(logic, *args)
        case Op.POWER:
            return reduce(lambda x, y: _tnorm(logic, x, y), args * term.value or [ONE])
        case Op.RESIDUUM:
            return _residuum(logic, *args)
        case Op.BIRESIDUUM:
            return _tnorm(logic, _residuum(logic, *args), _residuum(logic, *args[::-1]))
        case Op.STRONG_NOT:
            return _residuum(logic, args[0], ZERO)
        case Op.E_INF:
            return _e_inf(logic, *args)
    raise NotImplementedError(term.op)


def script(claim: Term, logic: Logic) -> str:
    """SMT-LIB text that is unsatisfiable when the claim, which must be well defined, holds."""
    reals = {name: z3.Real(f"v{at}") for at, name in enumerate(variables(claim))}
    if isinstance(logic, TNorm):
        tnorm = logic
    else:
        ends = [Fraction(k, len(reals) + 1) for k in range(len(reals) + 2)]
        tnorm = TNorm(tuple(Component(Kind.LUKASIEWICZ, *span) for span in pairwise(ends)))

    def step(term: Term, args: list[Any]) -> Any:
        match term.op:
            case Op.VAR:
                return reals[term.value.name]
            case Op.CONST:
                return z3.RealVal(term.value)
            case Op.POW:
                return reduce(operator.mul, args * term.value or [ONE])
        return _PLAIN[term.op](*args) if term.op in _PLAIN else _connective(term, tnorm, args)

    solver = z3.Solver()
    solver.add(*(z3.And(x >= 0, x <= 1) for x in reals.values()), z3.Not(bottom_up(claim, step)))
    return str(solver.sexpr())
