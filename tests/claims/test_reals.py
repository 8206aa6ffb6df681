"""Real variables in each job, the advice to declare one, and claims with no connective."""

import json
from fractions import Fraction
from math import inf, nan

import numpy as np
import pytest
from click.testing import CliRunner

import bl_verify
from bl_verify import InputError
from bl_verify.claims.runner import claims
from bl_verify.cli import cli
from bl_verify.kernel.certificates.points import Example, confirm_counterexample
from bl_verify.kernel.rejection import Rejected
from bl_verify.language.arguments import Reader
from bl_verify.logic.logics import GODEL

REALS = ["x, y, A[]", "a, U[] > 0", "L >= 1"]


@pytest.mark.parametrize(
    ("claim", "values"),
    [
        ("x >= 0", {"x": -1}),
        ("x > -123456.789", {"x": -200000}),
        ("a * a <= a", {"a": 2}),
        ("x * x > 0 or a > L", {"x": 0, "a": 1, "L": 1}),
    ],
)
def test_a_counterexample_is_simple_and_replays(claim, values):
    results = bl_verify.prove(claim, real=REALS, logic="Product")
    assert results[0].counterexample.values == values
    assert bl_verify.eval(claim, str(results), real=REALS)[0].value is False


def test_eval_holds_a_value_to_its_range():
    assert bl_verify.eval("x * x", x="-sqrt(2)", real="x")[0].value == 2
    assert bl_verify.eval("X", X=1, a=7, real=REALS)[0].value == 1
    with pytest.raises(InputError, match=r"outside \(0,inf\)"):
        bl_verify.eval("a", a=0, real=REALS)


@pytest.mark.parametrize(
    ("formula", "logic", "least", "greatest"),
    [
        ("x * x - 2 * x", "Godel", (-1, True), (inf, False)),
        ("1 / (1 + a)", "BL", (0, False), (1, False)),
        ("(X & Y) - L", "BL", (-inf, False), (0, True)),
    ],
)
def test_bounds(formula, logic, least, greatest):
    (found,) = bl_verify.bound(formula, real=REALS, logic=logic)
    assert [(x.value, x.attained) for x in (found.least, found.greatest)] == [least, greatest]


def test_a_bound_in_terms_of_a_real():
    (found,) = bl_verify.bound("abs(X - x)", real=REALS, in_terms_of="x", logic="Godel")
    for x, value in ((-3, 4), (Fraction(1, 4), Fraction(3, 4)), (7, 7)):
        assert bl_verify.eval(found.greatest.value, x=x, real="x")[0].value == value


@pytest.mark.parametrize(
    ("text", "form"), [("abs(x) + x <= 4", "x <= 2"), ("min(L, X) + abs(a)", "a + X")]
)
def test_closed_forms(text, form):
    assert bl_verify.derive(text, real=REALS, logic="Godel")[0].closed_form == form


def test_arrays_are_held_to_their_ranges():
    function = bl_verify.vectorize("x * X + a", real=REALS, logic="Godel")
    assert list(function(np.array([-3.0, 5.0]), 0.5, 2)) == [0.5, 4.5]
    for bad in ((nan, 0, 1), (-inf, 0, 1), (1, 2, 1), (1, 0, [1, 0])):
        with pytest.raises(InputError, match="which is not in"):
            function(*bad)


def test_definitions(tmp_path):
    (above,) = bl_verify.standard_form(bias="S & min(1, L * E + 0 * x)", real=REALS, logic="Godel")
    assert (above.verdict, above.counterexample.values["L"]) == ("not-standard", 2)
    assert "`x` has no effect on the bias" in above.warnings
    (path := tmp_path / "a.bl").write_text(
        "var S, E\nreal L >= 1\nfairness lax: bias S & E / L\nfairness worst: bias S & E"
    )
    assert bl_verify.compare(path, logic="Product")[0].relation == "laxer"
    (other := tmp_path / "b.bl").write_text("var S, L\nfairness unit: bias S & L")
    assert "two ranges" in bl_verify.compare(path, other, logic="Product")[-2].reason


def test_an_audit_takes_a_value_for_a_real(tmp_path):
    (path := tmp_path / "a.bl").write_text("var S, E\nreal L >= 1\nfairness f: bias S & E / L")
    (table := tmp_path / "a.csv").write_text("g,p\n" + "a,1\nb,0\n" * 20)
    words = ["audit", str(table), "--group", "g", "--prediction", "p", "--definition", str(path)]
    assert "0.250" in CliRunner().invoke(cli, [*words, "--set", "L=4"]).output
    assert "outside [1,inf)" in CliRunner().invoke(cli, [*words, "--set", "L=1/2"]).output


def test_a_real_is_no_axis(tmp_path):
    with pytest.raises(InputError, match="an axis runs over"):
        bl_verify.derive("x * X", real="x", plot=tmp_path / "a.png", axes="x")


@pytest.mark.parametrize(
    ("kind", "said"), [("latex", r"a, U_{\cdot} \in (0, \infty)"), ("smtlib", "a in (0,inf)")]
)
def test_an_export_gives_the_ranges(kind, said, tmp_path):
    (path := tmp_path / "a.bl").write_text("real a, U[] > 0\nclaim c in BL: show a + U[1] > 0")
    assert said in CliRunner().invoke(cli, ["export", str(path), "--to", kind]).output


def test_a_certificate_holds_only_for_its_ranges(tmp_path):
    path, saved = tmp_path / "a.bl", tmp_path / "a.json"
    items = "\nclaim c in BL: show 1 / a > 0\nclaim d in BL for n in 1..: show U[n] > 0\n"
    path.write_text(f"real a, U[] > 0{items}refute e in BL: show a <= 5")
    assert all(x.certified for x in bl_verify.check(path, certificates=saved))
    assert bl_verify.recheck(saved, path).ok
    path.write_text(f"real a, U[] >= 0{items}")
    assert [x.verdict for x in bl_verify.recheck(saved, path)] == ["rejected"] * 2


def test_the_kernel_takes_no_point_outside_a_range():
    claim = Reader(real=REALS).claim("a > 0 and X <= 1", (), (GODEL,))
    for a, x in ((0, 0), (1, 2)):
        with pytest.raises(Rejected, match="outside its variable's range"):
            confirm_counterexample(claim, GODEL, Example(GODEL, {"a": a, "X": x}, ()))


@pytest.mark.parametrize(
    ("assumption", "declared"),
    [
        ("L >= 1", "L"),
        ("X < 1 and L > 1", "L"),
        ("x <= 0", "x"),
        ("X + Y >= 2", "X"),
        ("forall i in 1..2: U[i] >= 2", "U[]"),
        ("L = 1", None),
        ("L >= 1/2", None),
        ("L >= 1 and L & X <= X", None),
        ("abs(X - Y) <= 0", None),
        ("X < Y and Y < X", None),
    ],
)
def test_an_assumption_may_suggest_a_real(assumption, declared):
    words = ["prove", "X <= 1", "--assume", assumption, "--logic", "BL", "--format", "json"]
    (result,) = json.loads(CliRunner().invoke(cli, words).output)["results"]
    advice = [each.split("`real ")[1].partition("`")[0] for each in result.get("warnings", ())]
    assert advice == ([declared] if declared else [])


@pytest.mark.parametrize(("claim", "times"), [("x * X <= 1", 1), ("x * (X & X) <= 1", 4)])
def test_a_claim_with_no_connective_is_decided_once(claim, times, monkeypatch):
    asked, decide = [], claims.claim_validity
    monkeypatch.setattr(claims, "claim_validity", lambda *args: asked.append(1) or decide(*args))
    results = bl_verify.prove(claim, real="x")
    assert len(asked) == times
    assert [x.counterexample.tnorm for x in results[:3]] == ["Godel", "Product", "Lukasiewicz"]
