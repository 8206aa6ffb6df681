"""Witnesses that continuity gives: where two sides meet, and a value next to another."""

from __future__ import annotations

from enum import Flag, auto

from bl_verify.kernel.laws.first_order import containing, jumping_in
from bl_verify.kernel.laws.folds import ABOVE
from bl_verify.kernel.rejection import require
from bl_verify.kernel.sequents import Sequent, law, require_truth_values
from bl_verify.logic.binders import outermost
from bl_verify.logic.logics import Logic
from bl_verify.logic.ranges import doubtful_operands
from bl_verify.logic.terms import (
    ALWAYS,
    ARITHMETIC,
    COMPARISONS,
    ONE,
    ZERO,
    Op,
    Term,
    all_of,
    apply,
    substitute,
    subterms,
)
from bl_verify.logic.variables import UNIT_INTERVAL

_CONTINUOUS = ARITHMETIC | {Op.MEET, Op.JOIN, Op.WEAK_NOT, Op.TNORM, Op.POWER}
_RISING = {Op.MEET, Op.JOIN, Op.MIN, Op.MAX, Op.ADD, Op.TNORM, Op.POWER}


class _Side(Flag):
    """Where a term may be while it tends to its value at the limit. A fixed one is on no side."""

    BELOW = auto()
    ABOVE = auto()

    @property
    def flipped(self) -> _Side:
        return {_Side.BELOW: _Side.ABOVE, _Side.ABOVE: _Side.BELOW}.get(self, self)


_FIXED, _EITHER = _Side(0), _Side.BELOW | _Side.ABOVE


@law
def has_a_root(sequent: Sequent, variable: Term, left: Term, right: Term) -> Term:
    """Two sides that are continuous in a new variable meet, unless one is below at both ends.

    That is the intermediate value theorem. It says nothing of sides that may jump.
    """
    sequent.require_new(UNIT_INTERVAL, [variable])
    require(not (left.is_condition or right.is_condition), "a side is a condition")
    if not all(_is_continuous(side, variable, sequent.logic) for side in (left, right)):
        return ALWAYS

    def at(value: Term, relation: Op) -> Term:
        return substitute(apply(relation, left, right), {variable: value})

    below, above = (apply(Op.AND, at(ZERO, each), at(ONE, each)) for each in (Op.LT, Op.GT))
    return apply(Op.OR, at(variable, Op.EQ), apply(Op.OR, below, above))


def _is_continuous(side: Term, variable: Term, logic: Logic) -> bool:
    around, doubtful = containing(side, variable), doubtful_operands(side)
    may_jump = any(term.op is Op.DIV and term in doubtful for term in around)
    return not may_jump and {term.op for term in around} <= _CONTINUOUS - jumping_in(logic)


def _tending(
    root: Term, sides: dict[Term, _Side], moving: set[Term], jumping: frozenset[Op]
) -> dict[Term, _Side]:
    """The subterms that tend to their value at the limit, as the variable does from its side."""
    found = dict(sides)
    for term in subterms(root, operands=outermost):
        if term not in moving:
            found[term] = _FIXED
        elif term.args and all(arg in found for arg in term.args):
            side = _side_of(term.op, [found[arg] for arg in term.args], jumping)
            found |= {} if side is None else {term: side}
    return found


def _side_of(op: Op, operands: list[_Side], jumping: frozenset[Op]) -> _Side | None:
    """Every conjunction is continuous from below, and every residuum from above."""
    first, last = operands[0], operands[-1]
    if op in _RISING:
        side = _FIXED
        for each in operands:
            side |= each
        return None if op in jumping and _Side.ABOVE in side else side
    match op:
        case Op.RESIDUUM:
            side = first.flipped | last
            return None if op in jumping and _Side.BELOW in side else side
        case Op.SUB:
            return first | last.flipped
        case Op.NEG | Op.WEAK_NOT:
            return first.flipped
        case Op.MUL | Op.POW | Op.ABS:
            return _EITHER
    return None


@law
def has_a_neighbour(sequent: Sequent, variable: Term, limit: Term, side: Term, body: Term) -> Term:
    """A new variable lies on this side of a truth value, unless that is the end of [0,1].

    It is so near that the comparisons in the body whose sides tend to their values at the limit
    keep the strict order that they have there.
    """
    sequent.require_new(UNIT_INTERVAL, [variable], limit)
    require_truth_values(limit)
    start, past, end = (_Side.ABOVE, Op.GT, ONE) if side is ABOVE else (_Side.BELOW, Op.LT, ZERO)
    moving = containing(body, variable) | {variable}
    tending = _tending(body, {variable: start}, moving, jumping_in(sequent.logic))
    strict = [
        apply(op, *term.args)
        for term in subterms(body, operands=outermost)
        if term.op in COMPARISONS and term in moving and all(x in tending for x in term.args)
        for op in (Op.LT, Op.GT)
    ]
    stay = (apply(Op.IMPLIES, substitute(each, {variable: limit}), each) for each in strict)
    return apply(Op.OR, apply(Op.EQ, limit, end), all_of([apply(past, variable, limit), *stay]))
