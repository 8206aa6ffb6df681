from fractions import Fraction

import pytest

import bl_verify
from bl_verify.claims.compare.figure import _Order

ITEMS = """
var S, E, T, B[]
fairness worst in Product: bias S & E
fairness same in BL: bias E & S
fairness squared in Product, Godel: bias S & E & E
fairness halved in Product: bias (S & E) / 2
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "items.bl").write_text(ITEMS)
    return tmp_path / "items.bl"


def relations(results):
    return {(r.first, r.second, r.logic): r.relation for r in results}


def test_each_relation_in_the_logics_that_both_have(file):
    assert relations(bl_verify.compare(file)) == {
        ("worst", "same", "Product"): "equal",
        ("worst", "squared", "Product"): "stricter",
        ("worst", "halved", "Product"): "stricter",
        ("same", "squared", "Product"): "stricter",
        ("same", "squared", "Godel"): "equal",
        ("same", "halved", "Product"): "stricter",
        ("squared", "halved", "Product"): "incomparable",
    }


def test_the_points_replay(file):
    (found,) = bl_verify.compare(file, select="squared or halved").to_dict()["results"]
    for key, sign in (("first_smaller", "<"), ("first_greater", ">")):
        point = found[key]
        claim = f"(S & E & E) {sign} (S & E) / 2"
        assert bl_verify.eval(claim, point["values"], logic=point["tnorm"])[0].value is True


def test_a_plain_discrimination_is_the_others(file):
    results = bl_verify.compare(file, "axioms/catalogue.bl", select="halved or worst_case_bias")
    (result,) = results
    assert (result.relation, result.first_greater) == ("laxer", None)
    assert set(result.first_smaller.values) == {"S", "M", "M'"}
    assert all(isinstance(x, Fraction) for x in result.first_smaller.values.values())


def test_what_cannot_be_compared_does_not_pass(tmp_path):
    (file := tmp_path / "odd.bl").write_text(
        """var S, E
        fairness low in Godel: assume E < 1/2 bias S & E
        fairness high in Godel: assume E > 1/2 bias S & E
        fairness broken in Godel: bias S / E"""
    )
    results = bl_verify.compare(file, select="low or high"), bl_verify.compare(file)
    assert [each.exit_code for each in results] == [3, 1]
    assert "vacuous" in results[0][0].reason and "divides by zero" in results[1][1].reason


def test_items_with_sizes(tmp_path):
    (file := tmp_path / "sizes.bl").write_text(
        """var S, E, B[]
        fairness greatest in Godel for n in 1..: bias max(B[i] for i in 1..n)
        fairness least in Godel for n in 1..: bias min(B[i] for i in 1..n)"""
    )
    results = bl_verify.compare(file)
    assert results[0].relation == "stricter" and "greater at n = 2" in str(results)


def test_the_picture_has_only_the_covering_lines(file, tmp_path):
    results = bl_verify.compare(file, logic="Product", plot=tmp_path / "order.svg")
    assert "squared" in (tmp_path / "order.svg").read_text()
    assert _Order(results).rows() == [[("worst", "same")], [("squared",), ("halved",)]]


def test_too_few_items(file):
    with pytest.raises(bl_verify.InputError, match="only one `fairness` item matches `halved`"):
        bl_verify.compare(file, select="halved")


@pytest.mark.parametrize(("rate", "is_said"), [("P", True), ("M", False)])
def test_rates_with_other_names_are_pointed_out(file, rate, is_said):
    file.write_text(
        "var S, M, P fairness a in Product: discrimination M^2 bias S & E\n"
        f"fairness b in Product: discrimination ~{rate} bias S & E"
    )
    results = bl_verify.compare(file)
    assert results[0].relation == "incomparable" and results.exit_code == 0
    assert ("share no variable" in str(results)) == is_said
