from dataclasses import replace
from fractions import Fraction as F
from functools import cache

import pytest
from hypothesis import given, settings

from bl_verify.base.errors import InputError, TooLarge
from bl_verify.language.arguments import read_term
from bl_verify.language.logics import read_tnorms
from bl_verify.logic.defined import chain_tnorm, completed
from bl_verify.logic.logics import BASE_LOGICS, GODEL, PRODUCT
from bl_verify.logic.semantics import Undefined, evaluate
from tests import strategies

parsed = cache(read_term)


def value(text, tnorm=GODEL, **values):
    return evaluate(parsed(text), tnorm, values)


@pytest.mark.parametrize(
    ("text", "godel", "product", "lukasiewicz"),
    [
        ("0.1 & 0.2", "1/10", "1/50", "0"),
        ("0.7 & 0.8", "7/10", "14/25", "1/2"),
        ("0.2 -> 0.1", "1/10", "1/2", "9/10"),
        ("0 -> 0", "1", "1", "1"),
        ("!0.25", "0", "0", "3/4"),
        ("!0", "1", "1", "1"),
        ("~(3/5 <-> 4/5)", "2/5", "1/4", "1/5"),
        ("0.75^3", "3/4", "27/64", "1/4"),
        ("0^0", "1", "1", "1"),
        ("e_inf(1/4, 1/2)", "1/4", "1/2", "0"),
        ("e_inf(1/2, 1/2)", "1/2", "1/2", "0"),
        ("e_inf(0, 1/2)", "0", "0", "0"),
        ("F_gen(1/4, 1/2)", "1/4", "1", "1/2"),
        ("(0.2 /\\ 0.3) + (0.2 \\/ 0.4)", "3/5", "3/5", "3/5"),
    ],
)
def test_base_logics(text, godel, product, lukasiewicz):
    assert [str(value(text, tnorm)) for tnorm in BASE_LOGICS] == [godel, product, lukasiewicz]


@pytest.mark.parametrize(
    ("logic", "text", "expected"),
    [
        ("Lukasiewicz[0,1/2] + Product[1/2,1]", "3/8 & 3/8", "1/4"),
        ("Lukasiewicz[0,1/2] + Product[1/2,1]", "3/4 & 3/4", "5/8"),
        ("Lukasiewicz[0,1/2] + Product[1/2,1]", "1/4 & 3/4", "1/4"),
        ("Lukasiewicz[0,1/2] + Product[1/2,1]", "3/4 -> 5/8", "3/4"),
        ("Lukasiewicz[0,1/2] + Product[1/2,1]", "e_inf(1/4, 3/4)", "1/2"),
        ("Product[1/4,3/4]", "(1/2)^2", "3/8"),
        ("Lukasiewicz rescaled(2/3:1/2)", "!(1/2)", "3/4"),
    ],
)
def test_ordinal_sums(logic, text, expected):
    assert str(value(text, *read_tnorms(logic))) == expected


LAWS = [
    "X & Y = Y & X",
    "X & (Y & Z) = X & Y & Z",
    "X & 1 = X and X & 0 = 0",
    "X <= Y implies X & Z <= Y & Z",
    "X & Z <= Y iff Z <= (X -> Y)",
    "X & (X -> Y) = min(X, Y)",
    "X^3 = X & X & X and X^1 = X",
    "!X = (X -> 0) and (X <-> Y) = (X -> Y) & (Y -> X)",
    "X & e_inf(X, Y) = X & Y",
    "X & Z >= X & Y implies e_inf(X, Y) <= Z",
    "e_inf(X, Y) = 0 or X & (0.999 * e_inf(X, Y)) < X & Y",
]


@settings(max_examples=400)
@given(strategies.tnorms(), strategies.points())
def test_each_logic_is_a_continuous_tnorm_with_its_residuum(tnorm, point):
    assert [law for law in LAWS if value(law, tnorm, **point) is not True] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.1 + 0.2 = 0.3", True),
        ("-2**2 + abs(-3) * max(1, 2, 0) - min(3, 1) / 4", F(7, 4)),
        ("0**0", 1),
        ("1/2 and 1", False),
        ("(1 < 2 iff 2 > 1) and not 1 != 1 and 1 >= 1", True),
        ("if 0 > 0 then 1/0 else 1/2", F(1, 2)),
        ("if 1 > 0 then 1/2 else !2", F(1, 2)),
        ("0 > 0 and 1/0 > 1", False),
        ("0 = 0 or 1/0 > 1", True),
        ("0 > 0 implies 1/0 > 1", True),
        ("1 > 0 implies 0 > 1", False),
    ],
)
def test_arithmetic_conditions_and_guards(text, expected):
    assert value(text) == expected


@pytest.mark.parametrize(
    ("text", "operand"),
    [
        ("1/(1 - 1)", "1 - 1"),
        ("1 & 2", "2"),
        ("~(-1)", "-1"),
        ("2 /\\ 0", "2"),
        ("2^0", "2"),
        ("e_inf(1, 1.5)", "1.5"),
        ("1/0 > 1 and 0 > 0", "0"),
        ("1 > 0 and 1/0 > 1", "0"),
        ("0 > 0 or 1/0 > 1", "0"),
        ("0 > 0 iff 1/0 > 1", "0"),
        ("if 1/0 > 1 then 1 else 1", "0"),
        ("0 * (1/0)", "0"),
    ],
)
def test_undefined(text, operand):
    found = value(text)
    assert isinstance(found, Undefined)
    assert found.operand is read_term(operand)


@pytest.mark.parametrize(
    "text", ["(X^10000)^10000", "(X**10000)**10000", " * ".join(["X**10000"] * 15)]
)
def test_huge_values_are_refused(text):
    with pytest.raises(TooLarge):
        value(text, PRODUCT, X=F(1, 3))


def test_a_kept_formula_of_e_inf_does_not_serve_a_tnorm_that_lacks_it():
    term, chain = read_term("e_inf(1/2, 1/2)"), chain_tnorm(completed({}))
    assert evaluate(term, chain, {}) == F(1, 2)
    with pytest.raises(InputError, match="no formula"):
        evaluate(term, replace(chain, e_inf=None), {})
