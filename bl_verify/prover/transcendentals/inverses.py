"""Solving an equation for a variable that stands once in it, by undoing each operation."""

from __future__ import annotations

from collections import Counter
from fractions import Fraction

from bl_verify.logic.terms import ONE, Op, Term, apply, const, has_a_value, subterms

_LONGEST = 200


def solutions(left: Term, right: Term) -> dict[Term, Term]:
    """For each such variable, a value that is likely to make the sides equal. It may have none."""
    counts = Counter([left, right])
    for term in reversed(terms := subterms(left, right)):
        for arg in term.args:
            counts[arg] += counts[term]
    found: dict[Term, Term] = {}
    waiting = [(left, right), (right, left)] if len(terms) <= _LONGEST else []
    for term, value in waiting:
        if counts[term] == 1 and has_a_value(term):
            found[term] = value
        elif counts[term] == 1:
            waiting += zip(term.args, _undone(term, value), strict=False)
    return found


def _undone(term: Term, z: Term) -> list[Term]:
    """What each operand must be, given the other, for the term to be z."""
    match term.op, term.args:
        case Op.ADD, (x, y):
            return [apply(Op.SUB, z, y), apply(Op.SUB, z, x)]
        case Op.SUB, (x, y):
            return [apply(Op.ADD, z, y), apply(Op.SUB, x, z)]
        case Op.MUL, (x, y):
            return [apply(Op.DIV, z, y), apply(Op.DIV, z, x)]
        case Op.DIV, (x, y):
            return [apply(Op.MUL, z, y), apply(Op.DIV, x, z)]
        case Op.NEG | Op.WEAK_NOT, _:
            return [apply(term.op, z)]
        case Op.LOG | Op.EXP, _:
            return [apply(Op.EXP if term.op is Op.LOG else Op.LOG, z)]
        case Op.SQRT, _:
            return [apply(Op.MUL, z, z)]
        case Op.POW, _ if term.value:
            return [apply(Op.REAL_POW, z, const(Fraction(1, term.value)))]
        case Op.REAL_POW, (x, t):
            ratio = apply(Op.DIV, apply(Op.LOG, z), apply(Op.LOG, x))
            return [apply(Op.REAL_POW, z, apply(Op.DIV, ONE, t)), ratio]
        case Op.MIN | Op.MAX | Op.ABS, operands:
            return [z] * len(operands)
    return []
