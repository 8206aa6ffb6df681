from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bl_verify.fairness import fuzzy
from bl_verify.fairness.parity import gap, prule
from bl_verify.logic.logics import BASE_LOGICS, PRODUCT

truth = st.fractions(0, 1, max_denominator=12)


def test_judge():
    assert list(fuzzy.judge(F(9, 10), F(3, 5), F(4, 5)).values()) == [
        (F(2, 5), F(2, 5), 0),
        (F(1, 4), F(9, 40), 0),
        (F(1, 5), F(1, 10), F(9, 10)),
    ]


@given(truth, truth, truth)
def test_the_usual_measures_are_discriminations(s, rate, other):
    found = fuzzy.judge(s, rate, other)
    assert found["Product"].discrimination == 1 - prule(rate, other)
    assert found["Lukasiewicz"].discrimination == gap(rate, other)


def test_aggregates():
    biases = [F(1, 10), F(1, 5), F(1, 2)]
    assert [tuple(fuzzy.aggregate(biases, logic).values()) for logic in BASE_LOGICS] == [
        (F(1, 2), F(1, 2), 0),
        (F(1, 2), F(9, 25), 0),
        (F(1, 2), F(1, 5), F(1, 5)),
    ]


def test_a_product_too_long_for_fractions():
    bias = F(1, 1000) + F(1, 3**400)
    found = fuzzy.aggregate([bias] * 400, PRODUCT)
    assert found == {"rawl": 1 - bias, "unbias": pytest.approx(0.999**400), "fair": 0}


def test_no_file_in_the_working_folder_stands_in(tmp_path, monkeypatch):
    (tmp_path / "axioms").mkdir()
    (tmp_path / "axioms" / "fairness.bl").write_text("def Fairness(B) = 1")
    monkeypatch.chdir(tmp_path)
    fuzzy.shipped_module.cache_clear()
    fuzzy.shipped.cache_clear()
    assert fuzzy.fairness(F(1, 2), PRODUCT) == 0
