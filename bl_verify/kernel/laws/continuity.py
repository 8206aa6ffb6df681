"""Witnesses that continuity gives: where two sides meet, and a value next to another."""

from __future__ import annotations

from enum import Flag, auto

from bl_verify.kernel.laws.first_order import containing, jumping_in
from bl_verify.kernel.laws.folds import ABOVE
from bl_verify.kernel.rejection import require
from bl_verify.kernel.sequents import Sequent, law, require_truth_values
from bl_verify.logic.binders import outermost
from bl_verify.logic.logics import Logic
from bl_verify.logic.operations import BOTH, DOWN, TRUTH_VALUES, UP, Continuity
from bl_verify.logic.polarity import trends_of
from bl_verify.logic.ranges import doubtful_operands
from bl_verify.logic.terms import (
    ALWAYS,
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

_MAY_BE_CONTINUOUS = (Continuity.ALWAYS, Continuity.FROM_BELOW)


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
    """Clamping into a closed domain is continuous. At the edge of any other, a value may jump."""
    doubtful, jumping = doubtful_operands(side), jumping_in(logic)
    return all(
        term.op.row.continuity in _MAY_BE_CONTINUOUS
        and term.op not in jumping
        and not (term in doubtful and (domain := term.op.row.domain) and not domain.is_closed)
        for term in containing(side, variable)
    )


def _tending(
    root: Term, sides: dict[Term, _Side], moving: set[Term], jumping: frozenset[Op]
) -> dict[Term, _Side]:
    """The subterms that tend to their value at the limit, as the variable does from its side."""
    found = dict(sides)
    for term in subterms(root, operands=outermost):
        if term not in moving:
            found[term] = _FIXED
        elif term.args and all(arg in found for arg in term.args):
            side = _side_of(term, [found[arg] for arg in term.args], jumping)
            found |= {} if side is None else {term: side}
    return found


def _side_of(term: Term, operands: list[_Side], jumping: frozenset[Op]) -> _Side | None:
    """An operation that may jump must be approached from the side on which it does not."""
    row, side = term.op.row, _FIXED
    if not row.continuity or row.domain not in (None, TRUTH_VALUES):
        return None
    for each, trend in zip(operands, trends_of(term), strict=True):
        side |= {UP: each, DOWN: each.flipped, BOTH: _EITHER}[trend]
    unsafe = _Side.ABOVE if row.continuity is Continuity.FROM_BELOW else _Side.BELOW
    return None if term.op in jumping and unsafe in side else side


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
