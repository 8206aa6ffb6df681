import csv
import json
import re
import runpy
import subprocess
import sys

import pytest

import bl_verify
from bl_verify.closed_forms import derivation
from tests.folders import CASES, EXAMPLES


def confirm(result, kind, expression, s="S", e="E", assume=()):
    """Check with `prove` and `eval` whatever the result shows."""
    written = re.sub(r"\b[SE]\b", lambda name: f"({s if name[0] == 'S' else e})", expression)
    worst, generator = f"({s}) & ({e})", f"F_gen({s}, {e})"
    bias = {"factor": f"{worst} & ", "imbalance": f"({s}) & ", "bias": ""}[kind] + f"({written})"

    def proved(claim):
        return bl_verify.prove(claim, assume=assume, logic=result["logic"])

    if result["verdict"] == "convertible":
        witness = f"({result['witness']})"
        assert proved(f"{witness} <= {generator} and {worst} & {witness} = {bias}")
    if "region" in result:
        factor = written if kind == "factor" else "True"
        assert proved(f"({result['region']}) iff ({factor}) <= {generator}")
    if result["verdict"] == "not-standard":
        point = result["counterexample"]
        assert bl_verify.eval(f"{bias} > {worst}", point["values"], logic=point["tnorm"])[0].value


def test_the_known_definitions(run):
    with (CASES / "standard_form.tsv").open(encoding="utf-8", newline="") as file:
        cases = list(csv.DictReader(file, delimiter="\t"))
    assert cases
    for case in cases:
        options = [
            f"--{k}={case[k]}" for k in ("membership", "discrimination", "assume") if case[k]
        ]
        done = run(
            "standard-form", f"--{case['kind']}", case["expression"], *options, "--format=json"
        )
        results = json.loads(done.stdout)["results"]
        expected = [case[logic] for logic in ("Godel", "Product", "Lukasiewicz", "BL")]
        assert [result["verdict"] for result in results] == expected, case["name"]
        assert done.exit_code == ("not-standard" in expected)
        for result in results:
            assert "region" in result or (case["kind"], result["verdict"]) != (
                "factor",
                "convertible",
            )
            s, e = case["membership"] or "S", case["discrimination"] or "E"
            confirm(result, case["kind"], case["expression"], s, e, case["assume"] or ())


@pytest.mark.parametrize(
    ("kind", "expression", "verdicts"),
    [
        ("factor", "F_gen(S, E) & B", "standard standard standard standard"),
        ("factor", "~E", "convertible convertible standard convertible"),
        ("bias", "B & E & F_gen(S, E) & S", "standard standard standard standard"),
        ("bias", "S & (S -> F_gen(S, E) & E & S)", "standard standard standard standard"),
        ("bias", "S^2 & E & F_gen(S, E)", "standard standard standard standard"),
        ("imbalance", "S -> E & S", "convertible convertible convertible convertible"),
        ("imbalance", "E", "convertible convertible convertible convertible"),
        ("imbalance", "S -> E & B", "convertible not-standard not-standard not-standard"),
        ("bias", "S * E * B", "convertible convertible not-standard not-standard"),
        ("bias", "S & E /\\ B", "convertible convertible convertible convertible"),
    ],
)
def test_verdicts_and_what_they_show(kind, expression, verdicts):
    results = bl_verify.standard_form(**{kind: expression}).to_dict()["results"]
    assert [result["verdict"] for result in results] == verdicts.split()
    for result in results:
        confirm(result, kind, expression)


def test_the_region_is_derived_in_a_tnorm_and_as_written_in_bl():
    regions = [result.region for result in bl_verify.standard_form(factor="True")]
    assert regions == ["E <= S", "S > 0 or E = 0", "E = 0 or S + E > 1", "1 <= F_gen(S, E)"]


def test_a_form_past_the_limit_costs_neither_verdict_nor_region(monkeypatch):
    monkeypatch.setattr(derivation.limits, "CLOSED_FORM_SYMBOLS", 2)
    [result] = bl_verify.standard_form(factor="B", logic="Godel", closed_form=True)
    assert (result.ok, result.region, result.closed_form) == (True, "B <= F_gen(S, E)", None)
    assert "past the limit" in result.reason


def test_a_witness_too_long_to_write_is_described_and_never_cut(tmp_path):
    lines = ["def d0(x) = x", *(f"def d{k + 1}(x) = d{k}(x) /\\ d{k}(x)" for k in range(16))]
    (tmp_path / "deep.bl").write_text("\n".join(lines))
    bias = "S & E /\\ d16(A) /\\ d16(B) /\\ d16(C)"
    [result] = bl_verify.standard_form(bias=bias, imports=tmp_path / "deep.bl", logic="Lukasiewicz")
    assert (result.verdict, result.witness) == ("convertible", None)
    assert "F_gen(S, E) & (S & E -> b)" in result.reason


def test_strict_shows_a_point_where_equation_5_fails(run):
    assert run("standard-form", "--factor", "B").exit_code == 0
    assert run("standard-form", "--factor", "F_gen(S, E)", "--strict").exit_code == 0
    done = run("standard-form", "--factor", "B", "--strict", "--format", "json")
    assert done.exit_code == 1
    for result in json.loads(done.stdout)["results"]:
        point = result["counterexample"]
        assert (result["verdict"], result["ok"]) == ("convertible", False)
        assert bl_verify.eval("B > F_gen(S, E)", point["values"], logic=point["tnorm"])[0].value


def test_the_closed_form_comes_on_request(run):
    arguments = "standard-form", "--factor", "F_gen(S, E) & ~B", "--logic", "Product"
    assert "bias:" not in run(*arguments).stdout
    assert "bias: S * E * (1 - B)" in run(*arguments, "--closed-form").stdout


def test_sympy_and_numpy_are_imported_only_when_needed():
    program = (
        "import sys, bl_verify; assert bl_verify.standard_form(bias='S * E', logic='Product');"
        "sys.exit(bool({'sympy', 'numpy'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


WARNINGS = ["always 0", "no effect", "only be 0 or 1", "bias falls", "Proposition 1"]


@pytest.mark.parametrize(
    ("definition", "logic", "expected"),
    [
        ({"factor": "F_gen(S, E) & ~B"}, "Lukasiewicz", []),
        ({"factor": "F_gen(S, E) & !(B & S -> E)"}, "BL", ["always 0"]),
        ({"factor": "True", "assume": "S + E <= 1"}, "Lukasiewicz", ["always 0"]),
        ({"factor": "B -> B"}, "Lukasiewicz", ["no effect"]),
        ({"bias": "S & B"}, "Lukasiewicz", ["no effect"]),
        ({"factor": "B", "assume": "B = 0.9"}, "Lukasiewicz", []),
        ({"factor": "B"}, "Product", ["only be 0 or 1"]),
        ({"factor": "~E"}, "Godel", ["only be 0 or 1", "bias falls"]),
        ({"factor": "~E", "assume": "E <= 1/2"}, "Product", ["only be 0 or 1"]),
        ({"bias": "S & ~E", "discrimination": "abs(a - b)"}, "Lukasiewicz", ["bias falls"]),
        ({"imbalance": "S -> S & E"}, "Product", ["only be 0 or 1"]),
        ({"imbalance": "S -> E"}, "Product", ["only be 0 or 1", "Proposition 1"]),
        ({"imbalance": "E"}, "Lukasiewicz", ["Proposition 1"]),
    ],
)
def test_warnings(definition, logic, expected):
    [result] = bl_verify.standard_form(**definition, logic=logic)
    assert [w for w in WARNINGS if any(w in text for text in result.warnings)] == expected


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ([], 2, "the definition is missing"),
        (["--bias", "S", "--factor", "S"], 2, "more than once"),
        (["--factor", "F_gem(S, E)"], 2, "<factor>:1:1: error: there is no function `F_gem`"),
        (["--factor", "E > 0.2"], 2, "this is a condition"),
        (["--bias", "S + E"], 1, "outside [0,1], where a truth value must lie\n  at <bias>:1:1"),
        (["--factor", "E / Tol"], 1, "divides by zero\n  at <factor>:1:5"),
        (["--factor", "1", "--membership", "A + B"], 1, "at <membership>:1:1"),
        (["--factor", "1", "--assume", "S > 1"], 1, "vacuous in BL"),
        (["--factor", "1", "--timeout", "1e-9"], 3, "unknown in BL"),
    ],
)
def test_faults_get_their_cause_and_place(run, arguments, code, message):
    done = run("standard-form", *arguments)
    assert done.exit_code == code
    assert message in (done.stderr if code == 2 else done.stdout)


def test_a_typo_in_a_file_gets_its_place(run, tmp_path):
    (tmp_path / "typo.bl").write_text("var S, E, Tol\nfairness mine:\n    factor Toll -> E\n")
    done = run("check", tmp_path / "typo.bl")
    assert done.exit_code == 2
    assert "typo.bl:3:12" in done.stderr and "did you mean `Tol`" in done.stderr


def test_the_walk_ends_in_a_verified_definition(capsys):
    results = bl_verify.check(EXAMPLES / "new_definition.bl")
    verdicts = [r.verdict for r in results if r.kind == "fairness" and r.logic == "Product"]
    assert results and verdicts == ["not-standard", "standard", "convertible", "standard"]
    runpy.run_path(str(EXAMPLES / "new_definition.py"), run_name="__main__")
    output = capsys.readouterr().out
    for line in ("not-standard at", "tautology", "standard in Product: S * E * (1 - B)"):
        assert line in output


@pytest.mark.parametrize("logic", ["Godel", "Product", "Lukasiewicz"])
@pytest.mark.parametrize(
    "parts",
    [{"discrimination": "~E"}, {"membership": "E", "discrimination": "S"}, {"membership": "S & X"}],
)
def test_a_witness_and_a_region_can_be_pasted_back(parts, logic):
    (first,) = bl_verify.standard_form(factor="True", logic=logic, **parts)
    assert first.verdict == "convertible"
    assert bl_verify.standard_form(factor=first.witness, logic=logic, strict=True, **parts)
    assert bl_verify.standard_form(
        factor="True", assume=first.region, logic=logic, strict=True, **parts
    )


@pytest.mark.parametrize(
    ("bias", "assume", "logic", "witness"),
    [
        ("S * E", "S > 0", "Product", "1"),
        ("E * ~B * S", "S > 0", "Product", "~B"),
        ("min(S, B, E)", "E <= S", "Godel", "B"),
        ("S + E - 1", "S + E > 1", "Lukasiewicz", "1"),
    ],
)
def test_a_conjunction_in_arithmetic_is_standard_too(bias, assume, logic, witness):
    (result,) = bl_verify.standard_form(bias=bias, assume=assume, logic=logic, strict=True)
    assert (result.verdict, result.ok, result.witness) == ("standard", True, witness)


def test_a_stored_expectation_of_convertible_still_passes(tmp_path):
    (tmp_path / "old.bl").write_text(
        "var S, E fairness old in Product: assume S > 0 bias S * E expect convertible"
    )
    assert bl_verify.check(tmp_path)


@pytest.mark.parametrize("tie", ["B = S * E", "B = min(S, 1/2)", "B <= S * E and S * E <= B"])
def test_a_variable_that_is_tied_to_others_is_not_called_idle(tie):
    (result,) = bl_verify.standard_form(factor="~B", assume=tie, logic="Product")
    assert not [warning for warning in result.warnings if "no effect" in warning]
