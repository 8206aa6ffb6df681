"""A term's value on any array, and the points at which it has none."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from bl_verify.base.errors import Unsupported
from bl_verify.logic.defined import formula_of
from bl_verify.logic.logics import DefinedTNorm, OneTNorm, X, Y
from bl_verify.logic.terms import CONNECTIVES, LOGIC_DEPENDENT, Op, Term, is_guarded, subterms
from bl_verify.logic.variables import VariableRange
from bl_verify.numeric.any_array.connectives import Connectives
from bl_verify.numeric.any_array.library import Library, Tensor
from bl_verify.numeric.connectives import CONDITIONS
from bl_verify.numeric.inputs import common_shape, nearest_float, within
from bl_verify.numeric.refusals import SLACK, fits, outside, undefined

_OPERATORS: dict[Op, Callable[..., Any]] = {
    Op.WEAK_NOT: lambda x: 1.0 - x,
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.MUL: operator.mul,
    Op.NEG: operator.neg,
    Op.ABS: operator.abs,
    **CONDITIONS,
}


def evaluate(
    term: Term,
    tnorm: OneTNorm,
    doubtful: Mapping[Term, list[Term]],
    library: Library,
    arrays: dict[str, Tensor],
    ranges: Mapping[str, VariableRange],
    blank_undefined: bool,
) -> Tensor:
    """Bad values are refused where they can be read. Under a compiler they give NaN, or False."""
    xp, shape = library.xp, common_shape(arrays)
    bad = xp.zeros_like(next(iter(arrays.values())), dtype=xp.bool)
    for name, array in arrays.items():
        beyond = ~within(ranges[name], array)
        if (at := library.first(beyond)) is not None:
            raise outside(ranges[name], name, at)
        bad = bad | beyond
    with np.errstate(all="ignore"):  # Some libraries compute with numpy.
        values = _values(term, tnorm, doubtful, library, arrays)
        for step, fault in _faults(term, doubtful, library, values).items():
            fault = xp.broadcast_to(fault, shape)
            if not blank_undefined and (at := library.first(fault)) is not None:
                raise undefined(step, f"index [{', '.join(map(str, at))}]" if at else "")
            bad = bad | fault
    if not term.is_condition:
        return library.where(bad, math.nan, values[term])
    if blank_undefined:
        return library.where(bad, math.nan, library.where(values[term], 1.0, 0.0))
    return values[term] & ~bad


def _values(
    term: Term,
    tnorm: OneTNorm,
    doubtful: Mapping[Term, list[Term]],
    library: Library,
    arrays: Mapping[str, Tensor],
) -> dict[Term, Tensor]:
    values: dict[Term, Tensor] = {}
    for step in subterms(term):
        args = [values[arg] for arg in step.args]
        if step in doubtful and step.op in CONNECTIVES:
            args = list(map(library.clip, args))
        if step.range:
            values[step] = arrays[step.value.name]
        elif step.op not in LOGIC_DEPENDENT:
            values[step] = _arithmetic(step, args, library)
        elif isinstance(tnorm, DefinedTNorm):
            formula, operands = (
                formula_of(step, tnorm),
                {X.value.name: args[0], Y.value.name: args[-1]},
            )
            values[step] = library.clip(_values(formula, tnorm, {}, library, operands)[formula])
        else:
            values[step] = Connectives(library, tnorm).apply(step, args)
    return values


def _arithmetic(step: Term, args: list[Tensor], library: Library) -> Tensor:
    match step.op:
        case Op.CONST:
            return library.constant(nearest_float(step.value))
        case Op.MEET | Op.MIN:
            return reduce(library.xp.minimum, args)
        case Op.JOIN | Op.MAX:
            return reduce(library.xp.maximum, args)
        case Op.DIV:
            return library.divide(*args)
        case Op.SQRT:
            return library.sqrt(*args)
        case Op.LOG:
            return library.log(*args)
        case Op.EXP:
            return library.exp(*args)
        case Op.REAL_POW:
            return library.power(*args)
        case Op.POW:
            return args[0] ** step.value
        case Op.IF:
            return library.where(*args)
        case op if op in _OPERATORS:
            return _OPERATORS[op](*args)
    raise Unsupported("evaluation on arrays", step.op)


def _faults(
    term: Term, doubtful: Mapping[Term, list[Term]], library: Library, values: Mapping[Term, Tensor]
) -> dict[Term, Tensor]:
    """For each term that can be undefined, innermost first: where it is, and no guard hides it."""
    if not doubtful:
        return {}
    steps, slack = subterms(term), max(SLACK, 8 * library.epsilon)
    reached = {term: library.constant(0.0) == 0}
    for step in reversed(steps):
        for at, arg in enumerate(step.args):
            here = reached[step]
            if at and is_guarded(step):
                guard = values[step.args[0]]
                here = here & (~guard if step.op is Op.OR or at == 2 else guard)
            reached[arg] = reached[arg] | here if arg in reached else here

    def is_outside(step: Term, operand: Term) -> Tensor:
        return ~fits(step, [values[x] for x in step.args], step.args.index(operand), slack)

    return {
        step: reached[step] & reduce(operator.or_, (is_outside(step, x) for x in doubtful[step]))
        for step in steps
        if step in doubtful
    }
