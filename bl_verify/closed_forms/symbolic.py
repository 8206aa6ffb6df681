"""A closed form as a sympy expression.

The symbols carry no assumptions: sympy would delete the case at 0 for a positive one, and only a
plain one is found by its name in `subs`.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import sympy

from bl_verify.base.errors import Unsupported
from bl_verify.logic.ranges import doubtful_operands
from bl_verify.logic.terms import Op, Term, bottom_up, has_a_value, subterms

_OPERATIONS: dict[Op, Callable[..., Any]] = {
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.MUL: operator.mul,
    Op.DIV: operator.truediv,
    Op.NEG: operator.neg,
    Op.ABS: partial(sympy.Abs, evaluate=False),
    Op.SQRT: sympy.sqrt,
    Op.LOG: sympy.log,
    Op.EXP: sympy.exp,
    Op.REAL_POW: sympy.Pow,
    Op.MIN: partial(sympy.Min, evaluate=False),
    Op.MAX: partial(sympy.Max, evaluate=False),
    Op.HOLDS: lambda x: sympy.Eq(x, 1),
    Op.EQ: sympy.Eq,
    Op.NE: sympy.Ne,
    Op.LT: sympy.Lt,
    Op.LE: sympy.Le,
    Op.GT: sympy.Gt,
    Op.GE: sympy.Ge,
    Op.NOT: sympy.Not,
    Op.AND: sympy.And,
    Op.OR: sympy.Or,
    Op.IMPLIES: lambda p, q: ~p | q,
    Op.IFF: lambda p, q: (p & q) | (~p & ~q),
}


def to_sympy(form: Term) -> Any:
    """An expression that has the form's value wherever the form is defined."""
    # sympy compares, and `lambdify` computes, a quotient even in a case that does not apply. So
    # behind a guard, a divisor is 1 in place of 0. A `Piecewise` divisor would be folded away.
    parts = subterms(form)
    guarded = any(t.op in (Op.IF, Op.AND, Op.OR, Op.IMPLIES) for t in parts)
    doubtful = doubtful_operands(form) if guarded else {}

    def step(term: Term, args: list[Any]) -> Any:
        match term.op, args:
            case Op.VAR, _ if has_a_value(term):
                return sympy.Symbol(term.value.name)
            case Op.CONST, _:
                return sympy.Rational(*term.value.as_integer_ratio())
            case Op.POW, [base]:
                return base**term.value
            case Op.DIV, [top, bottom] if term in doubtful:
                return top / (bottom + sympy.Heaviside(bottom, 1) * sympy.Heaviside(-bottom, 1))
            case Op.IF, [test, yes, no] if term.is_condition:
                return (test & yes) | (~test & no)
            case Op.IF, [test, yes, no]:
                rest = no.args if isinstance(no, sympy.Piecewise) else [(no, True)]
                return sympy.Piecewise((yes, test), *rest)
        if term.op not in _OPERATIONS:
            raise Unsupported("sympy", term.op)
        return _OPERATIONS[term.op](*args)

    return bottom_up(form, step)
