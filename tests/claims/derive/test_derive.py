import json

import pytest
import sympy

import bl_verify
from bl_verify.base.budget import Exhausted
from bl_verify.closed_forms import derivation
from bl_verify.prover.answers import Cause, Undecided

GAP, SPACE = "~(m <-> m')", "F_gen(S, E) = 1"
# The paper's Table 2 and Appendix D, corrected: Godel, Product and Lukasiewicz.
TABLE_2 = {
    GAP: [
        "if m = m' then 0 else 1 - min(m, m')",
        "if m = 0 and m' = 0 then 0 else 1 - min(m, m') / max(m, m')",
        "abs(m - m')",
    ],
    "e_inf(S, E)": ["min(S, E)", "if S > 0 then E else 0", "if S + E > 1 then E else 0"],
    "F_gen(S, E)": [
        "if E <= S then 1 else S",
        "if S > 0 or E = 0 then 1 else 0",
        "if S + E > 1 then 1 else 1 - E",
    ],
    SPACE: ["E <= S", "S > 0 or E = 0", "E > 1 - S or E = 0"],
}


@pytest.mark.parametrize("expression", TABLE_2)
def test_table_2_is_regenerated(run, expression):
    done = run("derive", expression, "--format", "json")
    results = json.loads(done.stdout)["results"]
    assert done.exit_code == 0
    assert [result["logic"] for result in results] == ["Godel", "Product", "Lukasiewicz"]
    same = "iff" if expression == SPACE else "="
    for result, known in zip(results, TABLE_2[expression], strict=True):
        form = result["closed_form"]
        assert bl_verify.prove(f"({form}) {same} ({known})", logic="BL")
        assert bl_verify.prove(f"({form}) {same} ({expression})", logic=result["logic"])
        assert form.count("if") <= known.count("if") and len(form) <= len(known) + 1
        assert ("cases" in result["latex"]) == ("if" in form)


def test_text_and_latex(run):
    assert run("derive", GAP, "--logic", "Lukasiewicz").stdout == "Lukasiewicz   abs(m - m')\n"
    assert r"\left|m - m'\right|" in run("derive", GAP, "--latex", "--logic=Lukasiewicz").stdout
    assert run("derive", "-X + 1", "--logic", "BL").stdout == "BL   1 - X\n"


def test_imported_definitions(run):
    done = run("derive", "WorstBias(A, B)", "--import", "axioms/fairness.bl", "--logic", "Product")
    assert done.stdout == "Product   A * B\n"


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["X / Y"], 1, "`X / Y` divides by zero\n  at <expression>:1:5"),
        (["X + Y & Z"], 1, "outside [0,1], where a truth value must lie\n  at <expression>:1:1"),
        (["X", "--assume", "X > 1"], 1, "vacuous in Godel"),
        (["X & Y", "--logic", "BL"], 2, "no single closed form"),
        (["F_gem(S, E)"], 2, "did you mean `F_gen`"),
        (["X", "--timeout", "0"], 2, "must be more than 0"),
        (["X <-> Y", "--timeout", "1e-9"], 3, "the time ran out"),
        (["conj(B[i] for i in 1..600)"], 3, "past the limit of 500 symbols"),
    ],
)
def test_no_answer_comes_with_its_reason(run, arguments, code, message):
    done = run("derive", *arguments)
    assert done.exit_code == code
    assert message in (done.stderr if code == 2 else done.stdout)


@pytest.mark.parametrize(
    ("expression", "m", "n", "value"),
    [
        ("~(m <-> n)", 0, 0, 0),
        ("~(m <-> n)", 0, 1, 1),
        ("m^2 -> n", 0, 0, 1),
        ("(m -> n) -> m * m", 0, 0, 0),
        ("(m -> n) -> m * m", 1, 0, 1),
        ("if m > 0 and n > 0 then min(1, n / m, m**2 / n) else 1/2", 0, 1, sympy.Rational(1, 2)),
    ],
)
def test_sympy_is_right_at_zero_in_any_order(expression, m, n, value):
    form = bl_verify.derive(expression, logic="Product")[0].to_sympy()
    assert form.subs([("m", m), ("n", n)]) == form.subs([("n", n), ("m", m)]) == value
    numbers = {sympy.Symbol("m"): sympy.Integer(m), sympy.Symbol("n"): sympy.Integer(n)}
    assert form.xreplace(numbers) == value


def test_names_that_mean_something_to_sympy_stay_variables():
    form = bl_verify.derive("E & I & S", logic="Product")[0].to_sympy()
    assert form == sympy.Mul(*sympy.symbols("E I S"))


def test_a_failure_has_no_sympy_form_and_no_latex():
    failed = bl_verify.derive("X / Y", logic="Godel")
    assert not failed and failed._repr_latex_() is None
    with pytest.raises(bl_verify.InputError, match="divides by zero"):
        failed[0].to_sympy()


def test_a_notebook_gets_latex():
    assert r"\text{Product} && X \cdot Y" in bl_verify.derive("X & Y")._repr_latex_()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("modules", [None, "math", "numpy"])
@pytest.mark.parametrize(("formula", "value"), [("X -> Y", 1), ("~(X <-> Y)", 0)])
def test_a_guarded_quotient_can_be_lambdified(formula, value, modules):
    import sympy

    (derived,) = bl_verify.derive(formula, logic="Product")
    function = sympy.lambdify(sympy.symbols("X Y"), derived.to_sympy(), modules)
    assert function(0.0, 0.0) == value and function(0.5, 0.25) == function(2e-30, 1e-30) == 0.5


def test_the_callers_decimal_context_changes_nothing():
    from decimal import ROUND_UP, Inexact, localcontext

    def texts():
        small = bl_verify.eval("(X / 3)**99", X="1/7", logic="Godel")
        return bl_verify.derive("X & 0.12345", logic="Product")[0].closed_form, str(small)

    usual = texts()
    with localcontext(prec=3, rounding=ROUND_UP, traps=[Inexact], capitals=0, Emin=-9):
        assert texts() == usual and usual[0] == "0.12345 * X"


RATIO_M, RATIO_N = (
    f"(if {x} = {x}' then 1 else min({x}, {x}') / max({x}, {x}'))" for x in ("M", "N")
)


@pytest.mark.parametrize(
    ("expression", "form"),
    [
        ("F_gen(S, ~(A*B <-> C*D)) = 1", "S > 0 or A * B = C * D"),
        ("S & ~((M <-> M') & (N <-> N'))", f"S * (1 - {RATIO_M} * {RATIO_N})"),
        ("F_gen(S, ~((M <-> M') & (N <-> N'))) = 1", "S > 0 or (M = M' and N = N')"),
    ],
)
def test_several_ratios(expression, form):
    [result] = bl_verify.derive(expression, logic="Product", timeout=120).to_dict()["results"]
    assert (result["closed_form"], result["simplified"]) == (form, True)
    assert "reason" not in result


@pytest.mark.parametrize("fault", ["late", "unproved"])
def test_a_form_left_unsimplified_says_so(monkeypatch, tmp_path, fault):
    def search(*_, polish):
        if fault == "late":
            raise Exhausted
        return Undecided(Cause.GAVE_UP)

    monkeypatch.setattr(derivation, "search", search)
    results = bl_verify.derive("X & (X -> Y)", logic="Product", report=tmp_path / "form.html")
    [data] = results.to_dict()["results"]
    assert (data["verdict"], data["simplified"]) == ("proved", False)
    assert data["closed_form"] == "X * (if X <= Y then 1 else Y / X)"
    assert data["reason"].startswith("not fully simplified: ")
    assert ("the time ran out" in data["reason"]) is (fault == "late")
    assert str(results).splitlines()[1].strip() == f"({data['reason']})"
    assert data["reason"] in (tmp_path / "form.html").read_text("utf-8")
    assert data["reason"] in results._repr_html_()
    assert results._repr_latex_() is results[0]._repr_latex_() is None
