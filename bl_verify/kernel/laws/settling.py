"""Making terms, in which an operand that is known settles what it can."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import reduce

from bl_verify.logic.logics import GODEL
from bl_verify.logic.ranges import intervals, unit_valued
from bl_verify.logic.semantics import value_given
from bl_verify.logic.terms import (
    ALWAYS,
    IRRATIONAL,
    LOGIC_DEPENDENT,
    NEVER,
    ONE,
    ZERO,
    Op,
    Term,
    bottom_up,
    const,
)

_TRUTHS = {ALWAYS: True, NEVER: False}


def are_unit(*terms: Term) -> bool:
    return all(term in unit_valued(term) for term in terms)


def times(*factors: Term) -> Term:
    return reduce(lambda x, y: settled(Op.MUL, x, y), factors, ONE)


def plus(*summands: Term) -> Term:
    return reduce(lambda x, y: settled(Op.ADD, x, y), summands, ZERO)


def indicator(condition: Term) -> Term:
    return settled(Op.IF, condition, ONE, ZERO)


def with_values(root: Term, values: Mapping[Term, Term]) -> Term:
    """With these terms for some of its variables."""

    def step(term: Term, args: list[Term]) -> Term:
        return settled(term.op, *args, value=term.value) if args else values.get(term, term)

    return bottom_up(root, step)


def settled(op: Op, *args: Term, value: object = None) -> Term:
    """The term `op(args)`, or a shorter one where a known operand settles it in every t-norm."""
    term = Term(op, args, value)
    known = {x: _TRUTHS.get(x, x.value) for x in args if x.op is Op.CONST or x in _TRUTHS}
    if not known:
        return args[1] if op is Op.IF and args[1] is args[2] else term
    is_plain = op not in LOGIC_DEPENDENT or known.keys() <= {ZERO, ONE}
    is_exact = (op.row.group or op in (Op.IF, Op.HOLDS)) and op not in IRRATIONAL
    if is_plain and is_exact and known.keys() >= {*args}:
        found = value_given(known, term, GODEL, {})
        if isinstance(found, bool):
            return ALWAYS if found else NEVER
        return const(found) if isinstance(found, Fraction) else term
    return _shortened(op, args) or term


def _shortened(op: Op, args: tuple[Term, ...]) -> Term | None:
    first, last = args[0], args[-1]
    if op is Op.IF:
        return args[2 - _TRUTHS[first]] if first in _TRUTHS else last if args[1] is last else None
    if op is Op.LE and (low := intervals(first)[first]) and (high := intervals(last)[last]):
        return ALWAYS if low[1] <= high[0] else NEVER if low[0] > high[1] else None
    if op is Op.IMPLIES:
        return settled(Op.OR, settled(Op.NOT, first), last)
    if op is Op.RESIDUUM:
        is_true = first is ZERO or last is ONE
        return ONE if is_true else last if first is ONE and are_unit(last) else None
    unit, absorbing = _UNITS.get(op, (None, None))
    for x, other in ((first, last), (last, first)):
        if x is absorbing:
            return x
        if x is unit and (op is not Op.TNORM or are_unit(other)):
            return other
    return first if op is Op.SUB and last is ZERO else None


# For a commutative operation: the operand that changes nothing, and the one that absorbs any other.
_UNITS: dict[Op, tuple[Term, Term | None]] = {
    Op.AND: (ALWAYS, NEVER),
    Op.OR: (NEVER, ALWAYS),
    Op.ADD: (ZERO, None),
    Op.MUL: (ONE, ZERO),
    Op.TNORM: (ONE, ZERO),
}
