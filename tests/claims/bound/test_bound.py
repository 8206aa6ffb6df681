import csv
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bl_verify
from bl_verify.logic.intervals import simplest_between
from bl_verify.prover import optimum
from bl_verify.prover.answers import LATE

CASES = Path(__file__).parents[2] / "cases" / "bounds.tsv"
ROWS = list(csv.DictReader(CASES.read_text().splitlines(), delimiter="\t"))


def bound(expression, **given):
    return bl_verify.bound(expression, timeout=120, **given)[0]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['name']}-{row['logic']}")
def test_the_known_bounds(row):
    assume = [row["assume"]] if row["assume"] else []
    found = bound(row["expression"], assume=assume, logic=row["logic"]).to_dict()
    for side in ("least", "greatest"):
        limit = found[side]
        assert (limit["value"], limit["attained"]) == (row[side], row[f"{side}_attained"] == "yes")
        if limit["attained"]:
            reached = " and ".join([*assume, f"({row['expression']}) = {row[side]}"])
            assert bl_verify.eval(reached, limit["at"], logic=limit["tnorm"])[0].value is True


@pytest.mark.parametrize(
    ("expression", "assume", "logic", "greatest", "attained"),
    [
        ("1 / X", "X > 0", "Godel", "inf", False),
        ("X - X^2", (), "BL", "1", False),
        ("X", "X & X < 1/2", "Product", "sqrt(1/2)", False),
        ("X + Y", "X**2 + Y**2 <= 1", "Godel", "sqrt(2)", True),
        ("X & ~X", (), "Hamacher(0)", "1/3", True),
        ("inf(X \\/ Y \\/ !Y for Y) - X", (), "Lukasiewicz", "1/2", True),
        ("1000 * X - 7", "X <= 123/1001", "MTL", "115993/1001", True),
    ],
)
def test_other_kinds_of_supremum(expression, assume, logic, greatest, attained):
    found = bound(expression, assume=assume, logic=logic).to_dict()["greatest"]
    assert (found["value"], found["attained"]) == (greatest, attained)


@pytest.mark.parametrize(
    ("expression", "assume", "logic", "expected", "attained"),
    [
        ("X", "X & X <= K", "Product", "sqrt(K)", True),
        ("X", "X & X <= K", "BL", "1", False),
        ("S & E", "E <= K and S <= 0.7", "Lukasiewicz", "max(0, K - 0.3)", True),
        ("K -> X", "X <= 1/3", "Godel", "(if K <= 1/3 then 1 else 1/3)", True),
        ("X", "X < K", "Godel", "K", False),
    ],
)
def test_in_terms_of_a_parameter(expression, assume, logic, expected, attained):
    limit = bound(expression, assume=assume, logic=logic, in_terms_of="K").greatest
    assert bl_verify.prove(f"({limit.value}) = {expected}", logic="Godel")
    assert limit.attained is attained


def test_an_enclosure_is_undecided(monkeypatch):
    ask = optimum._Narrowing._ask

    def coarse(self, relation, number, **given):
        is_fine = not isinstance(number, Fraction) or number.denominator > 10**6
        return LATE if is_fine else ask(self, relation, number, **given)

    monkeypatch.setattr(optimum._Narrowing, "_ask", coarse)
    results = bl_verify.bound("X - X^3", logic="Product")
    limit = results[0].to_dict()["greatest"]
    low, high = map(Fraction, limit["between"])
    assert (results.exit_code, limit["value"]) == (3, None)
    assert low >= 0 and low**2 < Fraction(4, 27) < high**2
    assert "greatest   from " in str(results)


def test_faults_come_before_bounds():
    assert bound("1 / X", logic="Godel").verdict == "ill-defined"
    results = bl_verify.bound("X", assume="X > 1", logic="Godel")
    assert (results.exit_code, results[0].verdict, results[0].least) == (1, "vacuous", None)


def test_bad_input():
    with pytest.raises(bl_verify.InputError, match="only a formula has bounds"):
        bl_verify.bound("X <= Y")
    with pytest.raises(bl_verify.InputError, match="there is no variable `K`"):
        bl_verify.bound("X", in_terms_of="K")


@given(st.fractions(-3, 3, max_denominator=30), st.fractions(-3, 3, max_denominator=30))
def test_the_simplest_fraction(x, y):
    low, high = min(x, y), max(x, y) + Fraction(1, 50)
    found = simplest_between(low, high)
    assert low < found < high
    for denominator in range(1, found.denominator):
        assert Fraction(int(low * denominator // 1) + 1, denominator) >= high


def test_an_imported_item_stands_for_its_bias_and_brings_its_assumptions(tmp_path):
    (file := tmp_path / "mine.bl").write_text(
        "var S, E, B[] fairness mine: assume S <= 1/2 bias S & E\n"
        "fairness many for n in 1..: bias S & E & conj(B[i] for i in 1..n)"
    )
    given = {"imports": file, "logic": "Product"}
    assert bound("mine", **given).greatest.value == Fraction(1, 2)
    assert bound("E", assume="mine >= 1/4", **given).least.value == Fraction(1, 2)
    with pytest.raises(bl_verify.InputError, match="several sizes"):
        bound("many", **given)
