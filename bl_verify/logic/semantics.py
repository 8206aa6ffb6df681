"""The exact meaning of terms in one t-norm. Every other engine is tested against this one.

Numbers are fractions. Irrational ones (see `irrationals` and `transcendentals`) work too, through
the same operators.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from importlib import import_module
from itertools import pairwise
from math import isqrt
from typing import Any, NamedTuple, assert_never

from bl_verify.base import limits
from bl_verify.base.budget import paced
from bl_verify.base.errors import TooLarge, Unsupported
from bl_verify.logic.binders import outermost
from bl_verify.logic.defined import formula_of
from bl_verify.logic.functions import function_in
from bl_verify.logic.logics import (
    GODEL,
    LUKASIEWICZ,
    PRODUCT,
    Component,
    DefinedTNorm,
    Kind,
    OneTNorm,
    TNorm,
    X,
    Y,
)
from bl_verify.logic.populations import PEOPLE, Column
from bl_verify.logic.terms import (
    AVERAGES,
    LOGIC_DEPENDENT,
    Op,
    Term,
    bits,
    is_guarded,
    subterms,
)

# A Fraction, or an `irrationals.Irrational`, which mixes with fractions.
Number = Any
_ZERO, _ONE = Fraction(0), Fraction(1)


class Undefined(NamedTuple):
    """In place of a value: `term` has an `operand` outside its domain.

    If nobody meets what is given in an average, both are that average.
    """

    term: Term
    operand: Term


def conjunction(tnorm: TNorm, x: Number, y: Number) -> Number:
    """Inside a component, its own t-norm scaled to fit; anywhere else, the minimum."""
    if not (component := _component(tnorm, x, y)):
        return min(x, y)
    kind, low, high = component
    match kind:
        case Kind.LUKASIEWICZ:
            return max(low, x + y - high)
        case Kind.PRODUCT:
            return x * y if tnorm is PRODUCT else low + (x - low) * (y - low) / (high - low)
    assert_never(kind)


def residuum(tnorm: TNorm, x: Number, y: Number) -> Number:
    """The greatest z with x & z <= y."""
    if x <= y:
        return _ONE
    if not (component := _component(tnorm, x, y)):
        return y
    kind, low, high = component
    match kind:
        case Kind.LUKASIEWICZ:
            return high - x + y
        case Kind.PRODUCT:
            return y / x if tnorm is PRODUCT else low + (high - low) * (y - low) / (x - low)
    assert_never(kind)


def e_inf(tnorm: TNorm, s: Number, e: Number) -> Number:
    """The least d with s & d >= s & e."""
    for kind, low, high in tnorm.components:
        if low < s < high:
            match kind:
                case Kind.LUKASIEWICZ:
                    return low if e >= low and s + e - high <= low else min(e, high)
                case Kind.PRODUCT:
                    return min(e, high)
            assert_never(kind)
    return min(s, e)


def power(tnorm: TNorm, x: Number, times: int) -> Number:
    """x & x & … & x, which is 1 for no factors."""
    if times == 0:
        return _ONE
    if not (component := _component(tnorm, x, x)):
        return x
    kind, low, high = component
    match kind:
        case Kind.LUKASIEWICZ:
            return max(low, high - times * (high - x))
        case Kind.PRODUCT:
            return low + (high - low) * _raised((x - low) / (high - low), times)
    assert_never(kind)


def _component(tnorm: TNorm, x: Number, y: Number) -> Component | None:
    if tnorm is PRODUCT or tnorm is LUKASIEWICZ:
        return tnorm.components[0]
    for component in tnorm.components:
        if component.low <= x <= component.high and component.low <= y <= component.high:
            return component
    return None


def along(graph: list[tuple[Fraction, Fraction]], x: Number) -> Number:
    """The value at x of the function that joins these points by straight lines."""
    (x0, y0), (x1, y1) = next(segment for segment in pairwise(graph) if x <= segment[1][0])
    return y0 + (x - x0) * (y1 - y0) / (x1 - x0)


def _connective(term: Term, tnorm: TNorm, args: list[Number]) -> Number:
    """A connective that depends on the logic, in a t-norm with its rescaling left out."""
    match term.op:
        case Op.TNORM:
            return conjunction(tnorm, *args)
        case Op.POWER:
            return power(tnorm, args[0], term.value)
        case Op.RESIDUUM:
            return residuum(tnorm, *args)
        case Op.BIRESIDUUM:
            return conjunction(tnorm, residuum(tnorm, *args), residuum(tnorm, *args[::-1]))
        case Op.STRONG_NOT:
            return residuum(tnorm, args[0], _ZERO)
        case Op.E_INF:
            return e_inf(tnorm, *args)
    raise Unsupported("exact evaluation", term.op)


def _square_root(x: Number) -> Number:
    if isinstance(x, Fraction):
        root = Fraction(isqrt(x.numerator), isqrt(x.denominator))
        if root * root == x:
            return root
    elif not x.is_algebraic:
        return x.square_root()
    from bl_verify.logic.algebraic import square_root

    return square_root(x)


def _transcendental(name: str) -> Callable[..., Number]:
    """Its module is loaded when it is first called."""
    return lambda *args: getattr(import_module("bl_verify.logic.transcendentals"), name)(*args)


IN_EVERY_LOGIC: dict[Op, Callable[..., Any]] = {
    Op.MEET: min,
    Op.JOIN: max,
    Op.WEAK_NOT: lambda x: 1 - x,
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.MUL: operator.mul,
    Op.DIV: operator.truediv,
    Op.NEG: operator.neg,
    Op.ABS: abs,
    Op.SQRT: _square_root,
    Op.LOG: _transcendental("logarithm"),
    Op.EXP: _transcendental("exponential"),
    Op.REAL_POW: _transcendental("real_power"),
    Op.MIN: lambda *xs: min(xs),
    Op.MAX: lambda *xs: max(xs),
    Op.HOLDS: lambda x: x == 1,
    Op.EQ: operator.eq,
    Op.NE: operator.ne,
    Op.LT: operator.lt,
    Op.LE: operator.le,
    Op.GT: operator.gt,
    Op.GE: operator.ge,
    Op.NOT: operator.not_,
    Op.AND: operator.and_,
    Op.OR: operator.or_,
    Op.IMPLIES: lambda p, q: not p or q,
    Op.IFF: operator.eq,
}
_SETTLED = {(Op.AND, False): False, (Op.IMPLIES, False): True, (Op.OR, True): True}


def _value(term: Term, tnorm: OneTNorm, args: list[Any], values: Mapping[str, Number]) -> Any:
    op = term.op
    if PEOPLE in values:
        if op in AVERAGES:
            return _average(term, args, values[PEOPLE].weights)
        if any(isinstance(arg, Column) for arg in args):
            rows = _rows(args, len(values[PEOPLE].weights))
            return Column(_checked(_value(term, tnorm, list(row), values)) for row in rows)
    # A guard that settles the matter hides whatever is undefined behind it.
    if args and isinstance(args[0], bool) and is_guarded(term):
        if op is Op.IF:
            return args[1] if args[0] else args[2]
        if (op, args[0]) in _SETTLED:
            return _SETTLED[op, args[0]]
    for arg in args:
        if isinstance(arg, Undefined):
            return arg
    if domain := op.row.domain:
        for at in domain.among(range(len(args))):
            if not (domain.contains(args[at]) or (domain.is_of_base and args[0] == 0 < args[1])):
                return Undefined(term, term.args[at])
    if op in IN_EVERY_LOGIC:
        return IN_EVERY_LOGIC[op](*args)
    if op in LOGIC_DEPENDENT:
        return _in_tnorm(term, tnorm, args)
    if op is Op.POW:
        return _raised(args[0], term.value)
    if op is Op.CALL:
        return function_in(values, term.value).at(args)
    raise Unsupported("exact evaluation", op)


def _rows(args: list[Any], count: int) -> Iterable[tuple[Any, ...]]:
    columns = (arg if isinstance(arg, Column) else [arg] * count for arg in args)
    return paced(list(zip(*columns, strict=True)))


def _average(term: Term, args: list[Any], weights: Sequence[Number]) -> Any:
    """What is given guards the subject, and each condition the next, as with `and`."""
    total = mass = _ZERO
    for weight, (subject, *given) in zip(weights, _rows(args, len(weights)), strict=True):
        found = next((each for each in given if each is not True), None)
        if found is False:
            continue
        if isinstance(value := found or subject, Undefined):
            return value
        total, mass = (
            total + weight * (Fraction(value) if isinstance(value, bool) else value),
            mass + weight,
        )
    return total / mass if mass != 0 else Undefined(term, term)


def _checked(value: Any) -> Any:
    _check_size(value)
    return value


def _in_tnorm(term: Term, tnorm: OneTNorm, args: list[Number]) -> Number:
    if isinstance(tnorm, DefinedTNorm):
        return evaluate(
            formula_of(term, tnorm), GODEL, {X.value.name: args[0], Y.value.name: args[-1]}
        )
    if not tnorm.rescaling:
        return _connective(term, tnorm, args)
    result = _connective(term, tnorm, [along(tnorm.graph, arg) for arg in args])
    return along([(y, x) for x, y in tnorm.graph], result)


def _raised(x: Number, times: int) -> Number:
    _check_size(x, times)
    return x**times


def _check_size(x: Any, times: int = 1) -> None:
    if type(x) is Fraction and (bits(x) - 1) * times > limits.NUMBER_BITS:
        cause = f"an exact value would be over the limit of {limits.NUMBER_BITS:,} bits"
        raise TooLarge(cause, hint="use smaller exponents, or values with fewer digits")


def trace(
    term: Term,
    tnorm: OneTNorm,
    values: Mapping[str, Number],
    quantified: Callable[[Term], Any] | None = None,
) -> dict[Term, Any]:
    """The value of every subterm: a number, a Boolean, or `Undefined`.

    No arithmetic gives the value of a quantifier, so `quantified` is asked for that.
    """
    found: dict[Term, Any] = {}
    for part in paced(subterms(term, operands=outermost if quantified else None)):
        if quantified and part.op is Op.QUANTIFIED:
            found[part] = quantified(part)
        else:
            found[part] = value_given(found, part, tnorm, values)
    return found


def value_given(
    operands: Mapping[Term, Any], term: Term, tnorm: OneTNorm, values: Mapping[str, Number]
) -> Any:
    """The term's value, once those of its operands are known."""
    if not term.args:
        if term.op is Op.CONST:
            return term.value
        if term.range:
            if term.range.is_personal:
                return values[PEOPLE].column(term.value)
            return values[term.value.name]
    value = _value(term, tnorm, [operands[arg] for arg in term.args], values)
    _check_size(value)
    return value


def evaluate(term: Term, tnorm: OneTNorm, values: Mapping[str, Number]) -> Any:
    """The term's value: a number, a Boolean, or `Undefined`."""
    return trace(term, tnorm, values)[term]
