"""Making terms, in which an operand that is known settles what it can."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import partial, reduce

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
    return reduce(partial(settled, Op.MUL), factors or [ONE])


def plus(*summands: Term) -> Term:
    return reduce(partial(settled, Op.ADD), [x for x in summands if x is not ZERO] or [ZERO])


def indicator(condition: Term) -> Term:
    return settled(Op.IF, condition, ONE, ZERO)


def with_values(root: Term, values: Mapping[Term, Term]) -> Term:
    """With these terms for some of its variables."""

    def step(term: Term, args: list[Term]) -> Term:
        return settled(term.op, *args, value=term.value) if args else values.get(term, term)

    return bottom_up(root, step)


def settled(op: Op, *args: Term, value: object = None) -> Term:
    """The term `op(args)`, or a shorter one where a known operand settles it in every t-norm."""
    if shorter := _shortened(op, args):
        return shorter
    term = Term(op, args, value)
    if all(x.op is Op.CONST or x in _TRUTHS for x in args) and _is_computed(op, args):
        found = value_given({x: _TRUTHS.get(x, x.value) for x in args}, term, GODEL, {})
        if isinstance(found, bool):
            return ALWAYS if found else NEVER
        return const(found) if isinstance(found, Fraction) else term
    return term


def _is_computed(op: Op, args: tuple[Term, ...]) -> bool:
    """Whether its value at these numbers is a fraction that no t-norm changes."""
    if op in LOGIC_DEPENDENT:
        return {*args} <= {ZERO, ONE}
    return bool(op.row.group or op is Op.HOLDS) and op not in IRRATIONAL


def _shortened(op: Op, args: tuple[Term, ...]) -> Term | None:
    first, last = args[0], args[-1]
    if op in _UNITS:
        unit, absorbing = _UNITS[op]
        if absorbing in args:
            return absorbing
        other = last if first is unit else first if last is unit else None
        return other if other and (op is not Op.TNORM or are_unit(other)) else None
    if op is Op.IF:
        return args[2 - _TRUTHS[first]] if first in _TRUTHS else last if args[1] is last else None
    if op is Op.NOT:
        return NEVER if first is ALWAYS else ALWAYS if first is NEVER else None
    if op is Op.IMPLIES and (first in _TRUTHS or last in _TRUTHS):
        return settled(Op.OR, settled(Op.NOT, first), last)
    if op is Op.LE and Op.CONST in (first.op, last.op):
        if (low := intervals(first)[first]) and (high := intervals(last)[last]):
            return ALWAYS if low[1] <= high[0] else NEVER if low[0] > high[1] else None
    elif op is Op.RESIDUUM:
        is_true = first is ZERO or last is ONE
        return ONE if is_true else last if first is ONE and are_unit(last) else None
    return first if op is Op.SUB and last is ZERO else None


# For a commutative operation: the operand that changes nothing, and the one that absorbs any other.
_UNITS: dict[Op, tuple[Term, Term | None]] = {
    Op.AND: (ALWAYS, NEVER),
    Op.OR: (NEVER, ALWAYS),
    Op.ADD: (ZERO, None),
    Op.MUL: (ONE, ZERO),
    Op.TNORM: (ONE, ZERO),
}
