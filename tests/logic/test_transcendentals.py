"""Logarithms and powers at exact points, held to mpmath."""

import pickle
from fractions import Fraction
from random import Random

import mpmath
import pytest

import bl_verify
from bl_verify.base.errors import TooLarge, Unsettled
from bl_verify.language.numbers import read_number, show_number
from bl_verify.logic.series import exp_between, log_between


def value(text, **values):
    return bl_verify.eval(text, values, logic="Product")[0].value


def precise(x):
    return mpmath.mpf(x.numerator) / x.denominator


@pytest.mark.parametrize("bits", [0, 1, 10, 64, 300])
def test_the_series_enclose_the_value_closely(bits):
    random = Random(bits)
    with mpmath.workprec(1_500):
        for _ in range(150):
            x = Fraction(*(random.randint(1, 2 ** random.choice((2, 8, 90))) for _ in range(2)))
            x = random.choice([x, x, 1 + x / 2**100, Fraction(2) ** random.randint(-9, 9)])
            low, high = log_between(x, bits)
            assert precise(low) <= mpmath.log(precise(x)) <= precise(high)
            assert (high - low) * 2**bits <= 2
            for exponent in (x, -x) if x < 500 else ():
                low, high = exp_between(exponent, bits)
                assert precise(low) <= mpmath.exp(precise(exponent)) <= precise(high)
                assert (high - low) * 2**bits <= low


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("log(1)", "0"),
        ("exp(0)", "1"),
        ("4**(1/2)", "2"),
        ("(8/27)**(-2/3)", "9/4"),
        ("(1009**2)**(1/2)", "1009"),
        ("0**(1/2)", "0"),
        ("0**0", "1"),
        ("(-2)**3", "-8"),
        ("exp(log(5/7))", "5/7"),
        ("log(exp(1/3) * exp(2/3))", "1"),
        ("log(8) / log(2)", "3"),
        ("sqrt(2) * 2**(1/2)", "2"),
        ("2**(1/3) * 4**(1/3)", "2"),
        ("sqrt(exp(2))", "exp(1)"),
        ("exp(2 * log(1 + exp(1))) - exp(2)", "1 + 2*exp(1)"),
        ("-log(0.8)", "log(5/4)"),
        ("1 / (2 + exp(-1))", "1/(2 + exp(-1))"),
        ("exp(-1) -> exp(-3)", "exp(-2)"),
        ("12**(1/2)", "2*3**(1/2)"),
        ("log(1009) + log(1013) + log(1022117) / 2", "log(1009) + log(1013) + log(1022117)/2"),
    ],
)
def test_a_value_is_exact_and_reads_back(text, wanted):
    found = value(text)
    assert show_number(found) == wanted
    assert found == read_number("x", wanted) == pickle.loads(pickle.dumps(found))


@pytest.mark.parametrize(
    "text",
    [
        "log(2) + log(3) = log(6)",
        "1 / (1 + exp(-1/3)) + 1 / (1 + exp(1/3)) = 1",
        "exp(1) > 2.718281828459045235360287471352662497757 > sqrt(1 + sqrt(2))",
        "exp(1) < 2.718281828459045235360287471352662497758",
        "0 < exp(-9000) < exp(-8999)",
        "log(1 + 1e-300) < 1e-300",
        "min(log(3), sqrt(2), exp(1)) = log(3)",
        "(1 + 1e-9)**(1e9 + 1/2) > exp(1)",
    ],
)
def test_comparisons(text):
    assert value(text) is True


@pytest.mark.parametrize("text", ["log(0)", "log(-1)", "0**(-1)", "0**X", "(-8)**(1/3)"])
def test_outside_the_domain(text):
    assert value(text, X=0) is None


@pytest.mark.parametrize("relation", ["=", "<", "<=", "!="])
def test_what_intervals_leave_open_counts_neither_way(relation):
    with pytest.raises(Unsettled):
        value(f"log(1009 * 1013) {relation} log(1009) + log(1013)")


@pytest.mark.parametrize(
    "text",
    [
        "exp(10**9)",
        "exp(-(10**9))",
        "2**(1e9 + 1/2)",
        "exp(exp(exp(exp(2))))",
        "exp(9000)**9000 > 1",
        "log(1 + " * 40 + "1" + ")" * 40,
    ],
)
def test_past_the_limits(text):
    with pytest.raises(TooLarge):
        value(text)


def test_a_function_is_read_at_an_equal_number_of_another_form():
    half = "(1 / (1 + exp(-1)) + 1 / (1 + exp(1))) / 2"
    assert value(f"M({half})", **{"M(1/2)": 1, "M(_)": 0}) == 1
