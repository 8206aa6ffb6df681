"""Polarity: whether a greater value of a part helps a whole condition to hold, or a smaller one."""

from __future__ import annotations

from bl_verify.base.budget import paced
from bl_verify.logic.terms import Op, Term

UP, DOWN, BOTH = 1, 2, 3
FLIPPED = {UP: DOWN, DOWN: UP, BOTH: BOTH}
_RISING = {Op.TNORM, Op.POWER, Op.MEET, Op.JOIN, Op.ADD, Op.MIN, Op.MAX, Op.AND, Op.OR}
_FALLING = {Op.STRONG_NOT, Op.WEAK_NOT, Op.NEG, Op.NOT}


def signs(term: Term, sign: int) -> list[int]:
    """The polarity of each operand, given the term's own."""
    flipped = FLIPPED[sign]
    match term.op, term.args:
        case op, args if op in _RISING:
            return [sign] * len(args)
        case op, _ if op in _FALLING:
            return [flipped]
        case Op.RESIDUUM | Op.IMPLIES | Op.LE | Op.LT, _:
            return [flipped, sign]
        case Op.SUB | Op.GE | Op.GT, _:
            return [sign, flipped]
        case Op.IF, _:
            return [BOTH, sign, sign]
        case Op.MUL, (Term(Op.CONST, _, factor), _) | (_, Term(Op.CONST, _, factor)):
            return [sign if factor >= 0 else flipped] * 2
    return [BOTH] * len(term.args)


def polarities(terms: list[Term]) -> dict[Term, int]:
    """Of the `subterms` of a condition."""
    found = {terms[-1]: UP}
    for term in paced(terms[::-1]):
        for arg, sign in zip(term.args, signs(term, found[term]), strict=True):
            found[arg] = found.get(arg, 0) | sign
    return found
