import operator
from fractions import Fraction as F

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import bl_verify
from bl_verify.base import limits
from bl_verify.base.errors import TooLarge
from bl_verify.language.numbers import read_truth_value
from bl_verify.logic.algebraic import real_root, square_root

SPELLINGS = ["sqrt(1/2)", "sqrt(1/3)", "sqrt(2/9)", "root(2*x**3 - 1, 1)", "root(x**2 + x - 1, 2)"]
numbers = st.sampled_from([*SPELLINGS, "1/3", "1"]).map(lambda text: read_truth_value("X", text))


@settings(max_examples=40)
@given(numbers, numbers, st.sampled_from(["add", "sub", "mul", "truediv", "lt", "ge", "eq"]))
def test_operations_match_floats(x, y, name):
    op = getattr(operator, name)
    assert float(op(x, y)) == pytest.approx(float(op(float(x), float(y))), abs=1e-12)


def test_identities_are_exact():
    x, cube = (read_truth_value("X", text) for text in ("sqrt(1/2)", "root(2*x**3 - 1, 1)"))
    assert x * x == x**2 == cube**3 == F(1, 2)
    assert (x + cube) - cube == abs(-x) == 2 * x**3 == x
    assert x * 0 == 0
    assert F(70710678118654752, 10**17) < x < F(70710678118654753, 10**17)


@pytest.mark.parametrize("text", SPELLINGS)
def test_spellings_round_trip(text):
    assert str(read_truth_value("X", text)) == text


def test_roots_count_from_the_lowest():
    cubic = [F(2), F(-1), F(-4), F(2)]  # (2x - 1)(x² - 2)
    roots = [real_root(cubic, rank) for rank in range(5)]
    assert list(map(str, roots)) == ["None", "-sqrt(2)", "1/2", "sqrt(2)", "None"]


ROOTS = [square_root(F(p)) for p in (2, 3, 5, 7, 11, 13)]


def test_a_long_sum_of_roots_is_exact():
    total, backwards = sum(ROOTS), sum(reversed(ROOTS))
    assert float(total) == pytest.approx(sum(map(float, ROOTS)), abs=1e-12)
    assert total == backwards
    assert hash(total) == hash(backwards)
    assert total != backwards + F(1, 10**100)
    assert total - F(1, 10**100) < backwards < total + F(1, 10**100)


def test_a_rational_result_is_a_fraction():
    total = sum(ROOTS)
    results = [total - sum(ROOTS[::-1]) + F(1, 3), total / (3 * total), 0 * total + F(1, 3)]
    assert [(type(x), x) for x in results] == [(F, F(1, 3))] * 3


def test_a_long_result_equals_the_root_that_it_is():
    x = sum(ROOTS) - sum(ROOTS[1:])
    assert x == ROOTS[0] == x
    assert {ROOTS[0]: "found"}[x] == "found"
    assert square_root(sum(ROOTS) ** 2) == sum(ROOTS)


@pytest.mark.parametrize("count", [6, 40])
def test_intervals_settle_a_claim_with_many_roots(count):
    total = " + ".join(f"sqrt({k})" for k in range(2, 2 + 2 * count, 2))
    (result,) = bl_verify.prove(f"{total} <= X", logic="Godel", timeout=120)
    assert result.verdict == "refuted"
    (result,) = bl_verify.prove(f"{total} >= 12 * X", logic="Godel", timeout=120)
    assert (result.verdict, result.method) == ("proved", "z3: products of inequalities")
    (found,) = bl_verify.eval(f"{total} > 12", logic="Godel")
    assert found.value is True


def test_equality_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "INTERVAL_BITS", 1_024)
    roots = [square_root(F(p)) for p in sympy.primerange(60)]
    with pytest.raises(TooLarge, match="agree to the limit"):
        assert sum(roots) == sum(roots[::-1])


def test_a_reciprocal_is_spelled_with_no_factor():
    total = sum(square_root(F(p)) for p in sympy.primerange(12))
    assert str(1 / total) == f"(1 / ({total}))"
