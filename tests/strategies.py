"""Hypothesis strategies for terms, t-norms and points.

Validating a strategy costs more than drawing from it, so each is built once.
"""

from fractions import Fraction
from functools import cache
from itertools import chain, cycle

from hypothesis import strategies as st

from bl_verify.logic.logics import BASE_LOGICS, Component, Kind, TNorm
from bl_verify.logic.sizes import size_variable
from bl_verify.logic.terms import ONE, ZERO, Op, apply, as_condition, const, f_gen, var

SIZE = size_variable(0)
NAMES = ("X", "Y", "Z")
CONSTANTS = [Fraction(text) for text in ("1/2", "1/4", "3/4", "1/3", "1/5")]
RELATIONS = [Op.EQ, Op.NE, Op.LT, Op.LE, Op.GT, Op.GE]
# Those of UTF-8. Asked by that name, hypothesis would first encode every one of them.
CHARACTERS = st.characters(exclude_categories=["Cs"])
_KINDS = st.sampled_from([*Kind, None])


def _applied(ops, *operands):
    return st.builds(apply, st.sampled_from(ops), *operands)


def _raised(op, base):
    return st.builds(lambda x, k: apply(op, x, value=k), base, st.integers(0, 3))


def _connectives(inner):
    binary = [Op.TNORM, Op.RESIDUUM, Op.TNORM, Op.RESIDUUM, Op.MEET, Op.JOIN, Op.BIRESIDUUM]
    return [
        _applied(binary, inner, inner),
        _applied([Op.TNORM, Op.RESIDUUM, Op.E_INF], inner, inner),
        _applied([Op.STRONG_NOT], inner),
        _raised(Op.POWER, inner),
        st.builds(f_gen, inner, inner),
    ]


def _within_unit(inner):
    return [
        _applied([Op.WEAK_NOT], inner),
        _applied([Op.MIN, Op.MAX], inner, inner),
        st.builds(lambda x, y: apply(Op.ABS, apply(Op.SUB, x, y)), inner, inner),
        st.builds(lambda x, y: apply(Op.DIV, apply(Op.ADD, x, y), const(2)), inner, inner),
        _applied([Op.IF], _applied(RELATIONS, inner, inner), inner, inner),
    ]


def _any_arithmetic(inner):
    return [
        _applied([Op.ADD, Op.SUB, Op.MUL, Op.DIV], inner, inner),
        _applied([Op.NEG, Op.ABS], inner),
        _raised(Op.POW, inner),
    ]


@cache
def formulas(kind="unit", names=NAMES, max_leaves=6):
    """`pure`: connectives only. `unit`: also constants, `~`, `if` and linear arithmetic that stays
    in [0,1], so it is defined everywhere. `wild`: any arithmetic, so it may be ill-defined."""
    layers = {
        "pure": [_connectives],
        "unit": [_connectives, _within_unit],
        "wild": [_connectives, _within_unit, _any_arithmetic],
    }[kind]
    leaves = [*map(var, names)] * 4 + [ZERO, ONE]
    leaves += [] if kind == "pure" else map(const, CONSTANTS)
    return st.recursive(
        st.sampled_from(leaves),
        lambda inner: st.one_of(*(part for layer in layers for part in layer(inner))),
        max_leaves=max_leaves,
    )


@cache
def conditions(kind="unit", names=NAMES, max_leaves=5):
    formula = formulas(kind, names, max_leaves)
    return st.recursive(
        _applied(RELATIONS, formula, formula) | formula.map(as_condition),
        lambda inner: (
            _applied([Op.AND, Op.OR, Op.IMPLIES, Op.IFF], inner, inner) | _applied([Op.NOT], inner)
        ),
        max_leaves=3,
    )


@cache
def _inner_points(most):
    eighths = st.sampled_from([Fraction(k, 8) for k in range(1, 8)])
    return st.lists(eighths, unique=True, max_size=most).map(sorted)


@cache
@st.composite
def ordinal_sums(draw, rescaled=True):
    """Up to three components, with ends on the grid of eighths."""
    ends = [Fraction(0), *draw(_inner_points(2)), Fraction(1)]
    kinds = [draw(_KINDS) for _ in ends[1:]]
    spans = zip(kinds, ends, ends[1:], strict=False)
    points = zip(draw(_inner_points(2)), draw(_inner_points(2)), strict=False) if rescaled else ()
    return TNorm(tuple(Component(*span) for span in spans if span[0]), tuple(points))


@cache
def tnorms(rescaled=True):
    return st.sampled_from(BASE_LOGICS) | ordinal_sums(rescaled)


@cache
def _value_or_edge(dyadic, edges):
    """One draw: a sixteenth, another fraction or the position of an edge, with equal chances."""
    grid = [Fraction(k, 16) for k in range(17)]
    fractions = sorted({Fraction(k, d) for d in range(1, 31) for k in range(d + 1)})
    kinds = zip(cycle(grid), grid * edges if dyadic else fractions, cycle(range(edges)))
    return st.sampled_from(list(chain.from_iterable(kinds)))


@cache
@st.composite
def points(draw, names=NAMES, dyadic=False):
    """Values inside [0,1] and on the boundaries: 0, 1, ties, and x + y = 1.

    With `dyadic`, each is a multiple of 1/16, which a float holds exactly.
    """
    values = []
    for _ in names:
        edges = [Fraction(0), Fraction(1), *values, *(1 - x for x in values)]
        drawn = draw(_value_or_edge(dyadic, len(edges)))
        values.append(drawn if isinstance(drawn, Fraction) else edges[drawn])
    return dict(zip(names, values, strict=True))
