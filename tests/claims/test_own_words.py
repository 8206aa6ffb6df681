"""Results name the author's definitions and links, and `eval` reads them as they are printed."""

from fractions import Fraction
from pathlib import Path

import pytest

import bl_verify
from bl_verify import InputError
from bl_verify.claims.runner import claims
from bl_verify.language.points import PrintedPoint, read_point
from bl_verify.prover.decisions import TOO_LATE

DEFINITIONS = """var S, E, X, Y, B[], M()
def Total(B[], n) = sum(B[i] for i in 1..n)
def Mean(B[], n) = Total(B, n) / n
def Harm(F) = S & E & F
def Big(x) = x >= 1/2
def Ratio(x, y) = x / y
def Twice(M(), x) = M(M(x))
"""


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("own.bl").write_text(DEFINITIONS)


def result_of(item):
    Path("a.bl").write_text(f'import "own.bl"\n{item}')
    return bl_verify.check("a.bl", timeout=120)[-1]


@pytest.mark.parametrize(
    ("item", "called"),
    [
        ("claim c in BL: assume Big(Harm(Y)) show Harm(X) = X", "Harm(X); Harm(Y); Big(Harm(Y))"),
        ("claim c in Godel: show Harm(Y) <= 1 show X <= Harm(X)", "Harm(X)"),
        ("claim c in Godel for n in 2..3: show Mean(B, n) < 1", "Mean(B, n); Total(B, 2)"),
        ("claim c in Godel for n in 1..: show Total(B, n) <= 9", "Total(B, n)"),
        (
            "claim c in Godel for n in 2..3: show Total(B, n) - Total(B, n - 1) < 1 or n = 2",
            "Total(B, n); Total(B, 3 - 1)",
        ),
        ("claim c in Godel: show Ratio(X, Y) >= 0", "Ratio(X, Y)"),
        ("claim c in Godel: show Twice(M, X) <= X", "Twice(M, X)"),
        ("claim c in MTL: show X /\\ Y <= X & (X -> Y) \\/ Harm(0)", "Harm(0)"),
        ("fairness c in Godel: bias Harm(X) \\/ Y", "Harm(X)"),
    ],
)
def test_each_value_is_that_of_the_call_at_the_printed_counterexample(item, called):
    result = result_of(item)
    assert "; ".join(call for call, _ in result.definitions) == called
    printed = str(bl_verify.Results([result])).partition("a.bl:2: c: ")[2]
    for call, value in result.definitions:
        assert f"\n  {call} " in printed
        assert bl_verify.eval(call, printed, imports="own.bl")[0].value == value


def test_beside_a_fairness_item_a_call_has_its_membership():
    result = result_of(
        "fairness f in Godel: membership Y bias 0\nclaim c in Godel: show Harm(X) <= f"
    )
    values = result.counterexample.values
    assert "S" not in values and result.definitions == (("Harm(X)", min(values.values())),)


def test_formulas_have_the_names_but_sides_need_no_import():
    result = bl_verify.prove("X <= Harm(X) / 2", imports="own.bl", logic="Godel")[0]
    assert result.reason == "`X <= Harm(X) / 2` is false"
    data = result.to_dict()
    assert [side["formula"] for side in data["sides"]] == ["(S & E & X) / 2"]
    assert [call["formula"] for call in data["definitions"]] == ["Harm(X)"]
    assert "definitions" not in bl_verify.prove("X", logic="Godel")[0].to_dict()


def test_eval_gives_each_call(run):
    words = "Big(Harm(X)) S = 1, E = 1/2, X = 1/2 --import own.bl --logic Product"
    rows = [line.rsplit(None, 1) for line in run("eval", *words.split()).stdout.splitlines()[1:]]
    assert rows == [["S & E", "1/2"], ["Harm(X)", "1/4"], ["Big(Harm(X))", "false"]]
    (found,) = bl_verify.eval("Harm(1)", "S = 1, E = 1/2", imports="own.bl", logic="Godel")
    assert found.definitions == (("Harm(1)", Fraction(1, 2)),)


@pytest.mark.parametrize(
    ("text", "point"),
    [
        ("X = 1/2, m' = 0", ({"X": "1/2", "m'": "0"}, {}, None)),
        ("at at = 1 U[1, 2]=1 - 1/2,", ({"at": "1", "U[1, 2]": "1 - 1/2"}, {}, None)),
        (
            "M(0, sqrt(1/2)) = root(2*x**3 - 1, 1), M(_) = linear",
            ({"M(0, sqrt(1/2))": "root(2*x**3 - 1, 1)", "M(_)": "linear"}, {}, None),
        ),
        ("for n = 2 at B[1] = 0", ({"B[1]": "0"}, {"n": "2"}, None)),
        ("a.bl:3: c: ill-defined in Godel, Product at X = 0", ({"X": "0"}, {}, "Godel, Product")),
        ("refuted in BL\n  with the t-norm Product\n  `X = 1` is false", ({}, {}, "Product")),
        ("refuted in BL at X = 0 with the t-norm Product", ({"X": "0"}, {}, "Product")),
        ("ill-defined in Godel, BL, Product at X = 0", ({"X": "0"}, {}, "Godel, Product")),
        ("refuted in BL at X = 0", ({"X": "0"}, {}, None)),
        (
            "refuted in Godel at X = 0\nrefuted in BL at X = 1\n  with the t-norm Product",
            ({"X": "0"}, {}, "Godel"),
        ),
    ],
)
def test_a_printed_counterexample_is_read(text, point):
    assert read_point(text) == PrintedPoint(*point)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("X = about 0.333333", "rounded"),
        ("X = 0, X = 1", "already has"),
        ("X = , Y = 1", "`X` has no value"),
        ("= 1", "name must come"),
        ("proved in BL", "no variable's value"),
    ],
)
def test_other_text_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        bl_verify.eval("X", text)


@pytest.mark.parametrize("sizes", ["", "for n in 1.."])
def test_an_unknown_chain_names_its_stuck_link(sizes, monkeypatch):
    def stuck_on_the_second(claim, logic):
        is_stuck = any(goal.link == 2 for goal in claim.statements[0].goals)
        return TOO_LATE if is_stuck else decide(claim, logic)

    decide = claims.claim_validity
    monkeypatch.setattr(claims, "claim_validity", stuck_on_the_second)
    result = result_of(f"claim c in Godel {sizes}:\ncalc 0\n<= Harm(X)\n<= X\n<= 1")
    link = "link 2" if sizes else "link 2: `Harm(X) <= X`"
    assert (result.verdict, result.line) == ("unknown", 5)
    assert result.reason.startswith(f"{link} is the first that was not proved")
