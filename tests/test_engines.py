"""An engine that meets an operation or a t-norm that it does not know says so."""

import re
from collections import Counter
from enum import StrEnum
from fractions import Fraction

import pytest

from bl_verify.base.errors import Unsupported
from bl_verify.closed_forms.connectives import in_arithmetic
from bl_verify.closed_forms.symbolic import to_sympy
from bl_verify.kernel.definedness import defined, total
from bl_verify.language.arguments import read_term
from bl_verify.language.explanation import fault
from bl_verify.language.printer import show
from bl_verify.logic.logics import PRODUCT, Component, TNorm
from bl_verify.logic.operations import DOWN, UP, Domain, Group, Row
from bl_verify.logic.polarity import signs
from bl_verify.logic.semantics import evaluate, trace
from bl_verify.logic.terms import ALWAYS, Op, Term, apply, var
from bl_verify.numeric import Vectorised
from bl_verify.prover.search import search
from tests.folders import ROOT

POINT = {"X": Fraction(3, 8), "Y": Fraction(1, 8)}
ENGINES = {
    "semantics": lambda term, tnorm: evaluate(term, tnorm, POINT),
    "numpy": lambda term, tnorm: Vectorised(term, tnorm, ["X", "Y"])(0.375, 0.125),
    "closed forms": in_arithmetic,
    "prover": lambda term, tnorm: search(apply(Op.LT, term, var("Y")), tnorm),
}
NEW_KIND = StrEnum("Kind", ["HAMACHER"]).HAMACHER


def new_operation(spelling, **fields):
    return Op(Row(spelling, **fields), spelling.upper())


NEW_OPERATION = new_operation("nand")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("high", [Fraction(1), Fraction(1, 2)])
@pytest.mark.parametrize("formula", ["X & Y", "X^2", "X -> Y", "!X", "X <-> Y", "e_inf(X, Y)"])
def test_a_new_kind_of_component(engine, high, formula):
    with pytest.raises(AssertionError, match="HAMACHER"):
        ENGINES[engine](read_term(formula), TNorm((Component(NEW_KIND, Fraction(0), high),)))


@pytest.mark.parametrize("engine", [*ENGINES.values(), lambda term, _: show(term)])
@pytest.mark.parametrize("operands", ["X", "XY"])
def test_a_new_operation(engine, operands):
    with pytest.raises(Unsupported, match="NAND"):
        engine(Term(NEW_OPERATION, tuple(map(var, operands))), PRODUCT)


def test_a_row_says_how_an_operation_is_written_and_where_it_is_defined():
    positive = Domain(
        ">", lambda x: x > 0, "is the logarithm of {}", "a number that is not positive"
    )
    log = new_operation("lg", trends=(UP,), group=Group.ARITHMETIC, domain=positive)
    term = apply(log, read_term("X - Y"))
    assert show(defined(term)) == "X - Y > 0"
    assert defined(apply(log, read_term("1 + X"))) is ALWAYS
    assert show(total(term)) == "if X - Y <= 0 then 0 else lg(X - Y)"
    assert signs(term, DOWN) == [DOWN]
    values = trace(term, PRODUCT, {"X": Fraction(0), "Y": Fraction(1, 2)})
    assert fault(values[term], values) == "`lg(X - Y)` is the logarithm of -1/2"
    with pytest.raises(Unsupported, match="LG"):
        to_sympy(term)


def test_a_class_name_has_one_meaning():
    texts = (file.read_text("utf-8") for file in (ROOT / "bl_verify").rglob("*.py"))
    names = Counter(name for text in texts for name in re.findall(r"(?m)^class (\w+)", text))
    assert names
    assert [name for name, count in names.items() if count > 1] == []
