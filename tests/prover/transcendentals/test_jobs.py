"""`log`, `exp` and real powers in each job. tests/cases/logarithms.bl has the plain verdicts."""

import json
import math
import subprocess
import sys

import array_api_strict as strict
import numpy as np
import pytest

import bl_verify
from bl_verify import InputError
from bl_verify.kernel.laws import transcendentals as laws
from bl_verify.language.arguments import read_term
from bl_verify.language.printer import show
from bl_verify.logic.terms import Op
from tests.folders import EXAMPLES

REALS = ["x, y", "a, b > 0", "t >= 0"]
FILE = """
real x, y
real a, b, U[] > 0
var X, Y, P[], M()
claim tangent in BL: show b * (log(a) - log(b)) <= a - b and exp(x) >= exp(y) * (1 + x - y)
claim numbers in BL: show 0.223 < -log(0.8) < 0.2232 and X <= X**(1/3)
claim named in Product:
    assume x = log(a) and a >= 2 show x > 0.69 and -log(exp(-X) & exp(-Y)) = X + Y
claim function in MTL: show M(exp(-X) * exp(-Y)) = M(exp(-X - Y))
claim witness in BL: show exists Z: 1 - X <= Z <= exp(-X)
claim induction in Product for n in 1..:
    show conj(~P[i] for i in 1..n) <= exp(-sum(P[i] for i in 1..n))
refute irrational in BL: show log(a) != 1
refute at_a_size in BL for n in 1..:
    show log(sum(U[i] for i in 1..n)) <= max(log(U[i]) for i in 1..n) + 1
"""


def proved(text, **more):
    return bl_verify.prove(text, **{"real": REALS, "logic": "BL", "timeout": 120} | more)[0]


@pytest.mark.parametrize(
    ("text", "op"),
    [
        ("X**2", Op.POW),
        ("X**(4/2)", Op.POW),
        ("X**(-(1 + 1) + 3)", Op.POW),
        ("X**(1/2)", Op.REAL_POW),
        ("X**(-1)", Op.REAL_POW),
        ("(X**Y)**(1 - Y)", Op.REAL_POW),
        ("log(exp(-X))", Op.LOG),
    ],
)
def test_it_is_read_and_printed(text, op):
    assert (term := read_term(text)).op is op
    assert read_term(show(term)) is term


def test_the_words_are_not_reserved(tmp_path):
    (path := tmp_path / "own.bl").write_text(
        "var X, log def exp(X) = X / 2 claim c in BL: show exp(log) <= 1/2 and log(1) = 0"
    )
    assert bl_verify.check(path)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("log(X) <= 0", "`log(X)` is the logarithm of 0"),
        ("X**Y <= 1", "`X**Y` is a real power of 0, and its exponent is not above 0"),
        ("x**(1/2) >= 0", "`x**(1/2)` is a real power of -1"),
        ("exp(X) & Y <= 1", "`exp(X)` is exp(1), which is outside [0,1]"),
    ],
)
def test_what_is_ill_defined(text, reason):
    assert (result := proved(text)).verdict == "ill-defined"
    assert result.reason.startswith(reason)


def test_a_tnorm_has_no_logarithm(tmp_path):
    (path := tmp_path / "t.bl").write_text("tnorm T(x, y): conjunction x * y**x residuum 1")
    with pytest.raises(InputError, match="cannot be defined by a real power"):
        bl_verify.check(path)


def test_a_huge_value_is_the_reason():
    result = proved("exp(10**9) < 5")
    assert (result.verdict, "exp(10,000)" in result.reason) == ("unknown", True)
    assert proved("exp(10**9) > 5")


def test_certificates_are_rechecked_and_a_changed_number_is_noticed(tmp_path, run, monkeypatch):
    (path := tmp_path / "a.bl").write_text(FILE)
    saved = tmp_path / "a.json"
    results = bl_verify.check(path, certificates=saved, timeout=120)
    assert [result.name for result in results if not (result.ok and result.certified)] == []
    assert run("recheck", saved, path).exit_code == 0
    monkeypatch.setattr(laws, "log_between", lambda x, bits: (1 - 1 / x, x - 1))
    assert run("recheck", saved, path).exit_code == 1


def test_the_scripts_go_to_cvc5_and_to_files(tmp_path, run):
    pytest.importorskip("cvc5")
    (path := tmp_path / "a.bl").write_text(
        "var X claim c in BL: show log(1 + X) <= X refute d in BL: show log(1 + X) <= X / 2"
    )
    results = bl_verify.check(path, cross_check=True, timeout=120)
    assert [result.cross_check[:6] for result in results] == ["agrees", "agrees"]
    assert "with laws of logarithms" in run("export", path, "--to", "smtlib").stdout
    assert r"\log(1 + X)" in run("export", path, "--to", "latex").stdout


@pytest.mark.parametrize(
    ("text", "assume", "least", "greatest"),
    [
        ("log(1 + X)", [], ("0", True), ("log(2)", True)),
        ("1 / (1 + exp(-x))", [], ("0", False), ("1", False)),
        ("log(a)", [], ("-inf", False), ("inf", False)),
        ("a / b", ["abs(log(a / b)) <= 1/2"], ("exp(-1/2)", True), ("exp(1/2)", True)),
    ],
)
def test_bound(text, assume, least, greatest):
    found = bl_verify.bound(text, assume=assume, real=REALS, logic="BL", timeout=120)[0].to_dict()
    sides = (found[side] for side in ("least", "greatest"))
    assert [(side["value"], side["attained"]) for side in sides] == [least, greatest]


def test_no_formula_is_fitted_to_a_bound():
    (found,) = bl_verify.bound("log(1 + X * Y)", in_terms_of="Y", logic="BL")
    assert (found.verdict, "no formula is fitted" in found.reason) == ("unknown", True)


def test_derive():
    (found,) = bl_verify.derive("exp(-X) & Y**(1/3)", logic="Product", timeout=120)
    assert found.closed_form == "exp(-X) * Y**(1/3)"
    assert float(found.to_sympy().subs({"X": 1, "Y": 0.125})) == pytest.approx(math.exp(-1) / 2)


@pytest.mark.parametrize("array", [np.asarray, strict.asarray])
def test_arrays(array):
    text = "(if X > 0 then log(X) else 1) + X**Y + 1 / (1 + exp(1000 * Y))"
    function = bl_verify.vectorize(text, logic="Product")
    given = {"X": array([0.25, 0.0, 0.5, 0.0]), "Y": array([0.5, 1.0, 0.0, 0.0])}
    found = np.from_dlpack(function.on(given, blank_undefined=True))
    np.testing.assert_allclose(found, [math.log(0.25) + 0.5, 1, math.log(0.5) + 1.5, math.nan])
    with pytest.raises(InputError, match="real power"):
        function.on(given)


def test_eval_shows_a_decimal_and_takes_its_own_values(run):
    assert "log(4/5), about -0.223144" in run("eval", "log(0.8)", "--logic", "Godel").stdout
    found = run("eval", "log(X)", "X=exp(-1/2)", "--logic", "Godel", "--format", "json")
    assert json.loads(found.stdout)["results"][0]["value"] == "-1/2"


def test_standard_form():
    given = {"logic": "Product", "timeout": 120}
    assert bl_verify.standard_form(bias="S & E & exp(-E)", **given)[0].verdict == "convertible"
    assert bl_verify.standard_form(bias="S & E**(1/2)", **given)[0].verdict == "not-standard"


def test_an_audit_runs_a_definition(tmp_path):
    (path := tmp_path / "d.bl").write_text("var S, E def Soft(S, E) = S & (1 - exp(-E))")
    columns = {"group": "gender", "prediction": "invited", "logic": "Product"}
    audit = bl_verify.audit(EXAMPLES / "hiring.csv", definition=f"{path}:Soft", **columns)
    group = audit.to_dict()["groups"]["f"]
    wanted = 1 - math.exp(-group["discrimination"]["Product"])
    assert 0 < group["bias"]["Product"] == pytest.approx(wanted)


def test_a_claim_without_them_loads_nothing_of_theirs():
    code = "import sys, bl_verify; bl_verify.prove('X * Y <= X'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "bl_verify.prover.plain" in loaded
    assert not any(word in loaded for word in ("transcendentals", "logic.series", "mpmath"))
