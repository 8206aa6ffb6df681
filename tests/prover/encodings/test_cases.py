"""Splitting into cases is exact: at a pinned point, a script has a model just if it should."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bl_verify.kernel.laws.connectives import normalised
from bl_verify.language.arguments import read_term
from bl_verify.logic.logics import LUKASIEWICZ
from bl_verify.logic.semantics import evaluate
from bl_verify.logic.terms import Op, all_of, apply, const, var
from bl_verify.prover.answers import Found
from bl_verify.prover.encodings.cases import ByCases
from bl_verify.prover.encodings.shape import Shape
from bl_verify.prover.search import search
from bl_verify.prover.solving.solver import Z3
from tests import strategies

FORMULAS = strategies.formulas("unit", max_leaves=12)
ORDERS = (Op.LE, Op.LT, Op.GE, Op.GT, Op.EQ)


def script(condition):
    return str(ByCases(Shape(normalised(condition))).script)


def check(condition, point):
    pinned = [apply(Op.EQ, var(name), const(x)) for name, x in point.items()]
    answer = Z3.ask(f"(reset){script(all_of([*pinned, condition]))}(check-sat)", 20)
    assert answer == ("sat" if evaluate(condition, LUKASIEWICZ, point) else "unsat")


@settings(max_examples=80)
@given(FORMULAS, FORMULAS, strategies.points(), st.sampled_from(ORDERS), st.sampled_from(ORDERS))
def test_it_agrees_with_the_exact_semantics(x, y, point, one, other):
    value = evaluate(x, LUKASIEWICZ, point)
    check(apply(one, x, y), point)
    for bound in (value, value - Fraction(1, 7), value + Fraction(1, 7)):
        check(apply(one, x, const(bound)), point)
    shared = apply(other, apply(Op.RESIDUUM, y, x), apply(Op.WEAK_NOT, x))
    check(apply(Op.AND, apply(one, x, const(value)), shared), point)


def test_a_bounded_formula_needs_no_unknown_but_its_variables():
    text = script(read_term("0.2 <= ~(a & (b -> c)) \\/ (d /\\ ~e) <= 0.7"))
    assert text.count("declare-const") == 5


@pytest.mark.parametrize("link", ["({} -> q{})", "~({} & q{})", "~~({} \\/ q{})"])
def test_the_script_of_a_deep_formula_grows_linearly(link):
    text = "p"
    for at in range(200):
        text = link.format(text, at)
    condition = read_term(f"{text} = 1/3")
    assert len(script(condition)) < 200 * 600
    assert isinstance(search(condition, LUKASIEWICZ, polish=False), Found)
