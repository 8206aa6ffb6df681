"""An ordinal sum's connectives as formulas of arithmetic in `X` and `Y`."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import assert_never

from bl_verify.logic.logics import DefinedTNorm, Kind, TNorm, X, Y
from bl_verify.logic.terms import ONE, Op, Term, all_of, apply, const, substitute

_plus, _minus, _times, _over = (partial(apply, op) for op in (Op.ADD, Op.SUB, Op.MUL, Op.DIV))
_if, _at_most, _below = (partial(apply, op) for op in (Op.IF, Op.LE, Op.LT))


def by_formulas(tnorm: TNorm) -> DefinedTNorm:
    """Outside each component, they are those of Godel logic."""
    conjunction = e_inf = apply(Op.MIN, X, Y)
    falling = Y  # The residuum, where Y is below X.
    for kind, *ends in tnorm.components:
        low, high = map(const, ends)
        length, x, y = const(high.value - low.value), _minus(X, low), _minus(Y, low)
        match kind:
            case Kind.LUKASIEWICZ:
                both = apply(Op.MAX, low, total := _minus(_plus(X, Y), high))
                ratio, least = _plus(_minus(high, X), Y), _if(_at_most(total, low), low, Y)
            case Kind.PRODUCT:
                both = _plus(low, _over(_times(x, y), length))
                ratio, least = _plus(low, _over(_times(y, length), x)), Y
            case _:
                assert_never(kind)
        inside = all_of(_at_most(*pair) for z in (X, Y) for pair in ((low, z), (z, high)))
        conjunction, falling = _if(inside, both, conjunction), _if(inside, ratio, falling)
        least = _if(_below(Y, low), Y, _if(_below(Y, high), least, high))
        e_inf = _if(all_of([_below(low, X), _below(X, high)]), least, e_inf)
    formulas = [conjunction, _if(_at_most(X, Y), ONE, falling), e_inf]
    if tnorm.rescaling:
        there, back = {z: _along(tnorm.graph, z) for z in (X, Y)}, [(y, x) for x, y in tnorm.graph]
        formulas = [_along(back, substitute(formula, there)) for formula in formulas]
    conjunction, residuum, e_inf = formulas
    return DefinedTNorm(str(tnorm), conjunction, residuum, True, is_continuous=True, e_inf=e_inf)


def _along(graph: Sequence[tuple[Fraction, Fraction]], z: Term) -> Term:
    result = None
    for (x0, y0), (x1, y1) in pairwise(graph):
        line = _plus(const(y0), _times(const((y1 - y0) / (x1 - x0)), _minus(z, const(x0))))
        result = _if(_at_most(z, const(x0)), result, line) if result else line
    return result or z
