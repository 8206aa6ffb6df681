"""An average as sums over the rows of a table: what each row adds to them."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from bl_verify.base.errors import TooLarge
from bl_verify.kernel.definedness import defined
from bl_verify.logic.logics import GODEL, OneTNorm
from bl_verify.logic.populations import given_in, outside_averages
from bl_verify.logic.semantics import Undefined, value_given
from bl_verify.logic.terms import (
    ALWAYS,
    AVERAGES,
    CONNECTIVES,
    IRRATIONAL,
    LOGIC_DEPENDENT,
    NEVER,
    ONE,
    ZERO,
    Op,
    Term,
    apply,
    const,
    subterms,
)
from bl_verify.logic.variables import EVENTS

_ROOT_SCALE = 10**30
_ON_FLOATS: dict[Op, Callable[..., float]] = {
    Op.LOG: math.log,
    Op.EXP: math.exp,
    Op.REAL_POW: math.pow,
}
# On 0 and 1, every logic is the classical one.
_CLASSICAL: dict[Op, Callable[..., Term]] = {
    Op.TNORM: lambda x, y: apply(Op.MEET, x, y),
    Op.E_INF: lambda x, y: apply(Op.MEET, x, y),
    Op.RESIDUUM: lambda x, y: apply(Op.JOIN, apply(Op.WEAK_NOT, x), y),
    Op.BIRESIDUUM: lambda x, y: apply(Op.IF, apply(Op.EQ, x, y), ONE, ZERO),
    Op.STRONG_NOT: lambda x: apply(Op.WEAK_NOT, x),
    Op.POWER: lambda x: x,
}


class Summands(NamedTuple):
    """Formulas in one row's values. The average is the sum of `summed` over that of `counted`.

    It is undefined if some row with a weight is `faulty`, which is 0 or 1.
    """

    counted: Term
    summed: Term
    faulty: Term


def summands_of(average: Term) -> Summands:
    """For an average with no other inside it."""
    subject, given = average.args[0], given_in(average)
    summed = apply(Op.IF, given, _indicator(subject) if subject.is_condition else subject, ZERO)
    return Summands(_indicator(given), summed, apply(Op.IF, defined(summed), ZERO, ONE))


def _indicator(condition: Term) -> Term:
    return apply(Op.IF, condition, ONE, ZERO)


def classical(root: Term) -> Term:
    """The same, with no connective that depends on the logic and has only events for operands."""
    new: dict[Term, Term] = {}
    crisp = {ZERO, ONE}
    for term in subterms(root):
        args = [new[arg] for arg in term.args]
        is_crisp = term.range is EVENTS or (term.op in CONNECTIVES and crisp >= set(term.args))
        crisp |= {term} if is_crisp else set()
        if is_crisp and term.op in LOGIC_DEPENDENT:
            new[term] = ONE if term.value == 0 else _CLASSICAL[term.op](*args)
        else:
            new[term] = Term(term.op, tuple(args), term.value)
    return new[root]


def settled(root: Term, values: Mapping[Term, Term]) -> Term:
    """With these values put in, and what they settle worked out. It is the same wherever the term
    is defined, but for the rounding of `nearly`."""
    new: dict[Term, Term] = {}
    for term in subterms(root):
        args = tuple(new[arg] for arg in term.args)
        new[term] = _settled(term, args) if args else values.get(term, term)
    return new[root]


@lru_cache(maxsize=1024)
def _settled(term: Term, args: tuple[Term, ...]) -> Term:
    known = [arg is ALWAYS if arg in (ALWAYS, NEVER) else None for arg in args]
    if term.op is Op.IF and (known[0] is not None or args[1] is args[2]):
        return args[1 if known[0] else 2]
    if term.op is Op.AND or term.op is Op.OR:
        for own, other in (0, 1), (1, 0):
            if known[own] is not None:
                return args[own if known[own] == (term.op is Op.OR) else other]
    if term.op is Op.MUL and ZERO in args:
        return ZERO
    each = (x.value if x.op is Op.CONST else of for x, of in zip(args, known, strict=True))
    operands = dict(zip(term.args, each, strict=True))
    if None in operands.values():
        return apply(term.op, *args, value=term.value)
    value = nearly(operands, term, GODEL, {})
    if term.is_condition:
        return ALWAYS if value is True else NEVER
    return ZERO if isinstance(value, Undefined) else const(value)


def nearly(
    operands: Mapping[Term, Any], term: Term, tnorm: OneTNorm, values: Mapping[str, Any]
) -> Any:
    """As `semantics.value_given`, with a fraction that is near an irrational value."""
    args = [operands[arg] for arg in term.args]
    if term.op not in IRRATIONAL or not all(isinstance(arg, Fraction) for arg in args):
        return value_given(operands, term, tnorm, values)
    if args[0] <= 0 and term.op is not Op.EXP:
        return value_given(operands, term, tnorm, values)
    if term.op is Op.SQRT:
        top, bottom = args[0].as_integer_ratio()
        return Fraction(math.isqrt(top * bottom * _ROOT_SCALE**2), bottom * _ROOT_SCALE)
    try:
        return Fraction(_ON_FLOATS[term.op](*args))
    except (OverflowError, ValueError):
        cause = "a value is beyond the range of floating point"
        raise TooLarge(cause, hint="scale the formula down") from None


def trace_around(
    term: Term,
    tnorm: OneTNorm,
    values: Mapping[str, Any],
    average: Callable[[Term], Any],
    step: Callable[..., Any] = value_given,
) -> dict[Term, Any]:
    """As `semantics.trace`, but it asks for the value of each `average`, and does not enter it."""
    found: dict[Term, Any] = {}
    for part in subterms(term, operands=outside_averages):
        found[part] = average(part) if part.op in AVERAGES else step(found, part, tnorm, values)
    return found
