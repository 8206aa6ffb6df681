"""The connectives that depend on the logic, on one block of doubles; and the conditions.

Operands have one length, at most `BLOCK`. Each function returns its result, which it may have
written to `out`. The base logics avoid `where` and extrema with a scalar, which are slow.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, assert_never

import numpy as np

from bl_verify.base.errors import Unsupported
from bl_verify.logic.logics import GODEL, LUKASIEWICZ, PRODUCT, Kind, TNorm
from bl_verify.logic.semantics import IN_EVERY_LOGIC
from bl_verify.logic.terms import COMPARISONS, Op, Term
from bl_verify.numeric.inputs import Array

# Small enough that intermediate arrays stay in the processor's cache.
BLOCK = 32_768
_ZEROS, _ONES = np.zeros(BLOCK), np.ones(BLOCK)
# These serve the arrays of any library.
CONDITIONS: dict[Op, Callable[..., Any]] = {
    **{op: IN_EVERY_LOGIC[op] for op in (*COMPARISONS, Op.HOLDS, Op.AND, Op.OR, Op.IFF)},
    Op.NOT: lambda p: ~p,
    Op.IMPLIES: lambda p, q: ~p | q,
}


def connective(term: Term, tnorm: TNorm, args: list[Array], out: Array) -> Any:
    if tnorm.rescaling:
        xs, ys = np.array(tnorm.graph, dtype=float).T
        moved = [np.interp(arg, xs, ys) for arg in args]
        return np.interp(connective(term, TNorm(tnorm.components), moved, out), ys, xs)
    x, y = args[0], args[-1]
    match term.op:
        case Op.TNORM:
            return _conjunction(tnorm, x, y, out)
        case Op.POWER:
            return _power(tnorm, x, term.value)
        case Op.RESIDUUM:
            return _residuum(tnorm, x, y, out)
        case Op.BIRESIDUUM if tnorm == LUKASIEWICZ:
            return np.subtract(1.0, np.abs(x - y, out=out), out=out)
        case Op.BIRESIDUUM:
            return _residuum(tnorm, np.maximum(x, y), np.minimum(x, y), out)
        case Op.STRONG_NOT if tnorm == LUKASIEWICZ:
            return np.subtract(1.0, x, out=out)
        case Op.STRONG_NOT if tnorm in (GODEL, PRODUCT):
            return (x == 0.0).astype(float)
        case Op.STRONG_NOT:
            return _residuum(tnorm, x, _ZEROS[: len(x)], out)
        case Op.E_INF:
            return _e_inf(tnorm, x, y, out)
    raise Unsupported("evaluation on arrays", term.op)


def _conjunction(tnorm: TNorm, x: Array, y: Array, out: Array) -> Any:
    if tnorm == PRODUCT:
        return np.multiply(x, y, out=out)
    if tnorm == GODEL:
        return np.minimum(x, y, out=out)
    lower, upper = np.minimum(x, y), np.maximum(x, y)
    if tnorm == LUKASIEWICZ:
        # In this order, x & 1 is exactly x.
        upper -= 1.0
        lower += upper
        # But 0.9 & 0.1 would be 3e-17, which twice the rounded x + y - 1 cuts to 0.
        np.subtract(np.add(x, y, out=upper), 1.0, out=upper)
        np.minimum(lower, np.add(upper, upper, out=upper), out=lower)
        return np.maximum(lower, _ZEROS[: len(x)], out=out)
    result = lower
    for kind, low, high in _floats(tnorm):
        match kind:
            case Kind.LUKASIEWICZ:
                inside = np.maximum(lower + (upper - high), low)
            case Kind.PRODUCT:
                inside = low + (lower - low) * ((upper - low) / (high - low))
            case _:
                assert_never(kind)
        result = np.where((low < lower) & (upper < high), inside, result)
    return result


def _residuum(tnorm: TNorm, x: Array, y: Array, out: Array) -> Any:
    if tnorm == LUKASIEWICZ:
        return np.minimum(np.add(1.0 - x, y, out=out), _ONES[: len(x)], out=out)
    if tnorm == PRODUCT:
        # abs is for x = -0.0; fmin turns the NaN of 0/0 into 1.
        return np.fmin(np.abs(y / x, out=out), _ONES[: len(x)], out=out)
    if tnorm == GODEL:
        return np.maximum(y, (x <= y).astype(float), out=out)
    result = y
    for kind, low, high in _floats(tnorm):
        match kind:
            case Kind.LUKASIEWICZ:
                inside = (high - x) + y
            case Kind.PRODUCT:
                inside = low + (high - low) * ((y - low) / (x - low))
            case _:
                assert_never(kind)
        result = np.where((low <= y) & (x < high), np.minimum(inside, high), result)
    return np.where(x <= y, 1.0, result)


def _e_inf(tnorm: TNorm, s: Array, e: Array, out: Array) -> Any:
    if tnorm == PRODUCT:
        return np.multiply(e, (s > 0.0).astype(float), out=out)
    if tnorm == LUKASIEWICZ:
        return np.multiply(e, ((s + e > 1.0) | (s == 1.0)).astype(float), out=out)
    result: Array = np.minimum(s, e, out=out)
    for kind, low, high in _floats(tnorm):
        inside = np.minimum(e, high)
        match kind:
            case Kind.LUKASIEWICZ:
                inside = np.where((low <= e) & (s + e <= low + high), low, inside)
            case Kind.PRODUCT:
                pass
            case _:
                assert_never(kind)
        result = np.where((low < s) & (s < high), inside, result)
    return result


def _power(tnorm: TNorm, x: Array, times: int) -> Any:
    if times <= 1:
        return x if times else _ONES[: len(x)]
    if tnorm == PRODUCT:
        return x**times
    if tnorm == LUKASIEWICZ:
        return np.maximum(1.0 - times * (1.0 - x), _ZEROS[: len(x)])
    result = x
    for kind, low, high in _floats(tnorm):
        match kind:
            case Kind.LUKASIEWICZ:
                inside = np.maximum(high - times * (high - x), low)
            case Kind.PRODUCT:
                inside = low + (high - low) * ((x - low) / (high - low)) ** times
            case _:
                assert_never(kind)
        result = np.where((low < x) & (x < high), inside, result)
    return result


def _floats(tnorm: TNorm) -> list[tuple[Kind, float, float]]:
    return [(kind, float(low), float(high)) for kind, low, high in tnorm.components]
