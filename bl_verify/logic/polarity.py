"""Polarity: whether a greater value of a part helps a whole condition to hold, or a smaller one."""

from __future__ import annotations

from bl_verify.base.budget import paced
from bl_verify.logic.operations import BOTH as BOTH
from bl_verify.logic.operations import DOWN as DOWN
from bl_verify.logic.operations import UP as UP
from bl_verify.logic.terms import Op, Term

FLIPPED = {UP: DOWN, DOWN: UP, BOTH: BOTH}
# By a term's own polarity, and then by its trend in an operand.
_PASSED_ON = {sign: {UP: sign, DOWN: flipped, BOTH: BOTH} for sign, flipped in FLIPPED.items()}


def trends_of(term: Term) -> tuple[int, ...]:
    """How it follows each operand. A chain of one operation follows each of its operands alike."""
    trends = term.op.row.trends
    return trends if len(trends) == len(term.args) else (trends[:1] or (BOTH,)) * len(term.args)


def signs(term: Term, sign: int) -> list[int]:
    """The polarity of each operand, given the term's own."""
    for factor in term.args if term.op is Op.MUL else ():
        if factor.op is Op.CONST:
            return [sign if factor.value >= 0 else FLIPPED[sign]] * 2
    return [*map(_PASSED_ON[sign].__getitem__, trends_of(term))]


def polarities(terms: list[Term]) -> dict[Term, int]:
    """Of the `subterms` of a condition."""
    found = {terms[-1]: UP}
    for term in paced(terms[::-1]):
        if term.args:
            for arg, sign in zip(term.args, signs(term, found[term]), strict=True):
                found[arg] = found.get(arg, 0) | sign
    return found
