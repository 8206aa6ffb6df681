import pickle
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given

from bl_verify.language.arguments import read_term
from bl_verify.logic.instances import element
from bl_verify.logic.logics import GODEL, PRODUCT
from bl_verify.logic.operations import DOWN, OPERATIONS, UP
from bl_verify.logic.polarity import trends_of
from bl_verify.logic.ranges import doubtful_operands, intervals, unit_valued
from bl_verify.logic.semantics import Undefined, evaluate, trace
from bl_verify.logic.terms import (
    BOOLEAN,
    Op,
    Term,
    apply,
    chain,
    const,
    member,
    named,
    substitute,
    subterms,
    var,
    variables,
)
from bl_verify.logic.variables import REALS, UNIT_INTERVAL, WHOLES, End, reals
from tests import strategies

X, Y = var("X"), var("Y")


def test_a_variable_keeps_its_range():
    ranges = [UNIT_INTERVAL, REALS, WHOLES, reals(End(Fraction(-1, 2), True))]
    found = [var("x", each) for each in ranges]
    assert len({*found}) == len(found)
    whole = apply(Op.MIN, *found)
    assert pickle.loads(pickle.dumps(whole)) is substitute(whole, {X: Y}) is whole
    assert [term.range for term in subterms(whole)] == [*ranges, None]


def test_a_member_is_one_term_however_it_is_made():
    assert read_term("U[1 + 1, 10]") is member("U", (2, 10)) is named("U[2,10]")
    assert named("U[2,10]").value == ("U", (2, 10), "U[2,10]", UNIT_INTERVAL)
    assert element("U", [const(2)], REALS) is member("U", (2,), REALS)
    assert named("B[2]").value < named("B[10]").value
    with pytest.raises(ValueError, match="has indices"):
        var("B[3]")


def test_equal_terms_are_one_object():
    assert apply(Op.TNORM, X, Y) is apply(Op.TNORM, var("X"), var("Y"))
    assert apply(Op.DIV, const(2), const(4)) is const(Fraction(1, 2))


def test_terms_are_immutable():
    with pytest.raises(AttributeError):
        X.value = "Y"


def test_operands_come_before_their_term_and_only_once():
    both = apply(Op.TNORM, Y, X)
    whole = apply(Op.RESIDUUM, both, both)
    assert subterms(whole) == [Y, X, both, whole]
    assert variables(whole) == ["Y", "X"]


def test_substitution_is_simultaneous():
    assert substitute(read_term("X -> Y & X"), {X: Y, Y: X}) is read_term("Y -> X & Y")


def test_depth_is_no_obstacle():
    deep = chain(Op.TNORM, [X] * 10_000)
    assert pickle.loads(pickle.dumps(deep)) is deep
    assert variables(substitute(deep, {X: Y})) == ["Y"]


@given(strategies.formulas("wild", max_leaves=8), strategies.tnorms(), strategies.points())
def test_ranges_hold_at_every_point(term, tnorm, point):
    values, doubtful = trace(term, tnorm, point), doubtful_operands(term)
    for part in unit_valued(term):
        assert isinstance(values[part], Undefined) or 0 <= values[part] <= 1
    for value in values.values():
        if isinstance(value, Undefined):
            assert value.operand in doubtful[value.term]


@pytest.mark.parametrize("op", [op for op in OPERATIONS if op.row.group], ids=lambda op: op.name)
def test_each_row_is_true(op):
    row, grid = op.row, [Fraction(k, 4) for k in (-9, -1, 0, 1, 4, 9)]
    grid = [False, True] if op in BOOLEAN else grid
    operands = (X, Y)[: 2 if row.is_variadic else len(row.trends)]
    term = Term(op, operands, 2 if op in (Op.POW, Op.POWER) else None)
    points = product(grid, repeat=len(operands))
    found = {at: evaluate(term, PRODUCT, dict(zip("XY", at, strict=False))) for at in points}
    values = {at: x for at, x in found.items() if not isinstance(x, Undefined)}
    assert (len(values) < len(found)) is bool(row.domain)
    for (here, x), (there, y) in product(values.items(), repeat=2):
        steps = list(zip(here, there, trends_of(term), strict=True))
        if all(a == b or trend == (UP if a < b else DOWN) for a, b, trend in steps):
            assert x <= y
        if span := row.image and row.image(*((min(a, b), max(a, b)) for a, b, _ in steps)):
            assert span[0] <= x <= span[1]


@pytest.mark.parametrize(
    ("text", "doubtful"),
    [
        ("!((X + Y) / 2)", False),
        ("!(X * Y)", False),
        ("!abs(X - Y)", False),
        ("X / (1 + Y)", False),
        ("!(X + Y)", True),
        ("!(X - Y)", True),
        ("!(X * (Y - 1))", True),
        ("!abs(X - 2)", True),
        ("!(X - 2)**2", True),
        ("!max(X, 2 * Y)", True),
        ("!min(X, Y - 1)", True),
        ("X / (Y - 1)", True),
    ],
)
def test_only_operands_that_can_go_wrong_are_doubtful(text, doubtful):
    assert bool(doubtful_operands(read_term(text))) is doubtful


SPANS = [(-7, -2), (-3, 5), (-5, 3), (2, 7), (Fraction(1, 4), Fraction(1, 2))]


@pytest.mark.parametrize(
    "shape", ["a + b", "a - b", "a * b", "a / b", "-a", "min(a, b)", "max(a, b)"]
)
def test_a_range_is_that_of_the_corners(shape):
    for (a, b), (c, d) in product(SPANS, SPANS):
        spans = {
            var("a"): read_term(f"{a} + {b - a} * X"),
            var("b"): read_term(f"{c} + {d - c} * Y"),
        }
        term = substitute(read_term(shape), spans)
        corners = [trace(term, GODEL, {"X": x, "Y": y})[term] for x in (0, 1) for y in (0, 1)]
        unbounded = shape == "a / b" and c < 0 < d
        assert intervals(term)[term] == (None if unbounded else (min(corners), max(corners)))


@pytest.mark.parametrize(
    ("text", "span"),
    [("abs(X - 3)", (0, 3)), ("abs(5 * X - 1)", (0, 4)), ("if X then 2 else -Y", (-1, 2))],
)
def test_other_ranges(text, span):
    assert intervals(read_term(text))[read_term(text)] == span
