"""A comparison, one side of which is an extreme or a residuum, in terms of its operands."""

from __future__ import annotations

from bl_verify.logic.logics import LUKASIEWICZ, PRODUCT, Logic
from bl_verify.logic.terms import ONE, Op, Term, apply, chain

GREATEST, LEAST = (Op.MAX, Op.JOIN), (Op.MIN, Op.MEET)
_RESIDUA = (Op.RESIDUUM, Op.BIRESIDUUM)


def as_extreme(term: Term) -> Term:
    match term.op, term.args:
        case Op.ABS, (x,):
            return apply(Op.MAX, x, apply(Op.NEG, x))
        case Op.BIRESIDUUM, (x, y):
            return apply(Op.MIN, apply(Op.RESIDUUM, x, y), apply(Op.RESIDUUM, y, x))
    return term


def taken_apart(op: Op, low: Term, high: Term, logic: Logic, *, may_split: bool) -> Term | None:
    """For `<` or `<=`. It says the same if both sides are truth values, wherever one must be."""
    if low.op is Op.WEAK_NOT and low.args[0].op in _RESIDUA:
        return apply(op, apply(Op.SUB, ONE, high), low.args[0])
    if high.op is Op.WEAK_NOT and high.args[0].op in _RESIDUA:
        return apply(op, high.args[0], apply(Op.SUB, ONE, low))
    below, above = as_extreme(low), as_extreme(high)
    if below.op in GREATEST:
        return chain(Op.AND, (apply(op, x, high) for x in below.args))
    if above.op in LEAST:
        return chain(Op.AND, (apply(op, low, x) for x in above.args))
    if below.op in LEAST and may_split:
        return chain(Op.OR, (apply(op, x, high) for x in below.args))
    if above.op in GREATEST and may_split:
        return chain(Op.OR, (apply(op, low, x) for x in above.args))
    if logic in (PRODUCT, LUKASIEWICZ):
        if op is Op.LE and high.op is Op.RESIDUUM:
            return apply(op, _with(low, high.args[0], logic), high.args[1])
        if op is Op.LT and low.op is Op.RESIDUUM:
            return apply(op, low.args[1], _with(high, low.args[0], logic))
    return None


def _with(x: Term, y: Term, logic: Logic) -> Term:
    """Their conjunction, where that is above 0."""
    return apply(Op.MUL, x, y) if logic == PRODUCT else apply(Op.SUB, apply(Op.ADD, x, y), ONE)
