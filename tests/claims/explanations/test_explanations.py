"""What an explanation says is true, and is said in the claim's own names."""

import re
from functools import cache
from pathlib import Path

import pytest

import bl_verify
from bl_verify.claims.explanations.job import Account
from bl_verify.claims.runner.checks import collect
from bl_verify.prover.kept_plans import keeping
from bl_verify.prover.solving.solver import run_of

SUMS = Path(__file__).parents[2] / "cases" / "sums.bl"
TEXT = SUMS.read_text("utf-8")
HEAD = TEXT[: TEXT.index("\nclaim ")]
RELATION = re.compile("[<>=]")


@cache
def checks():
    return {check.name: check for check in collect([str(SUMS)])}


@pytest.mark.parametrize("name", re.findall(r"^claim (\w+)", TEXT, re.MULTILINE))
def test_each_equation_and_inequality_is_proved_again(name, tmp_path):
    check = checks()[name]
    with keeping():
        result = check.run(120)
        with run_of(120):
            lines = Account(*check.subject, result).lines
    written = re.search(rf"^claim {name} .*\n(    .*\n)*", TEXT, re.MULTILINE)[0]
    assumed = " ".join(re.findall(r"assume .*?(?= show|\n)", written))
    claims = []
    for line in lines:
        formulas = {x for x in re.findall("`(.*?)`", line.text) if RELATION.search(x)}
        assert formulas <= {*line.given, *line.shown}
        given = "".join(f"({each}) implies " for each in line.given)
        indices = "".join(f"forall {x} in 1..n: " for x in "kl" if re.search(rf"\b{x}\b", given))
        claims += [f"{indices}{given}({each})" for each in line.shown]
    assert claims
    items = (
        f"claim again_{at} in BL for n in 1..: {assumed} show {x}" for at, x in enumerate(claims)
    )
    (file := tmp_path / "again.bl").write_text("\n".join([HEAD, *items]), "utf-8")
    assert [x.name for x in bl_verify.check(file, timeout=120) if not x.ok] == []


def explained(claim, logic="BL", **given):
    (result,) = bl_verify.prove(claim, logic=logic, explain=True, timeout=120, **given)
    return result.explanation


def test_the_margin_of_bhatia_and_davis_is_in_the_authors_names():
    (result,) = bl_verify.check(SUMS, select="bhatia", explain=True, timeout=120)
    mean = "mean((Most(P, n) - P[i]) * (P[i] - Least(P, n)) for i in 1..n)"
    assert f"- Variance(P, n) = {mean}`. No factor on the right is below 0." in str(
        result.explanation.steps
    )
    assert result.to_dict()["explanation"] == {"steps": [*result.explanation.steps], "unused": []}


@pytest.mark.parametrize(
    ("claim", "assume", "unused"),
    [
        ("X & Y <= Z", ["X <= Z", "Y > 0 and Z < 1"], ("Y > 0", "Z < 1")),
        ("X / Y >= 0", ["Y > 0", "X > 0"], ("X > 0",)),
        ("X <= Z", ["X <= Y", "Y <= Z"], ()),
    ],
)
def test_an_assumption_is_unused_only_if_the_claim_stands_without_it(claim, assume, unused):
    assert explained(claim, assume=assume).unused == unused
    kept = [x for each in assume for x in each.split(" and ") if x not in unused]
    assert bl_verify.prove(claim, assume=kept, logic="BL", timeout=120)[0].ok


@pytest.mark.parametrize(
    ("claim", "sizes", "words"),
    [
        (
            "conj(B[i] -> B[i + 1] for i in 1..n) <= (B[1] -> B[n + 1])",
            "n in 1..",
            "By induction on `n` from 1: `conj(",
        ),
        ("X^(n + 1) <= X^n", "n in 0..", "`n <= 0 implies X^n = 1`"),
        ("min(B[i] for i in 1..n) <= max(B[i] for i in 1..n)", "n in 1..", "It needs only `"),
        ("2 * abs(X - Y) * X <= X * X + (X - Y)**2", None, "Case 2: `"),
        ("(X -> Y) \\/ (Y -> X)", None, "by a case analysis of the connectives."),
        ("exists Z: Z & Y = X & Y", None, "It takes the quantifiers at `X`"),
        ("log(1 + X) <= X", None, "tangents"),
        ("abs(X - Z) <= abs(X - Y) + abs(Y - Z)", None, "so `X - Z <= abs(X - Y) + abs(Y - Z)`"),
        ("n >= 3 and X >= 1/2 implies n * X >= 3/2", "n in 1..", "It needs only `n >= 3` and"),
        ("X * Y >= 0", None, "`0 <= X * Y` holds by the signs of its parts."),
    ],
)
def test_each_kind_of_proof_is_told(claim, sizes, words):
    assert words in " ".join(explained(claim, sizes=sizes).steps)


@pytest.mark.parametrize("goal", ["Pr(Hired | Woman) <= 1", "Pr(Woman) > 0"])
def test_an_assumption_is_used_if_its_condition_is(goal, tmp_path):
    (file := tmp_path / "shares.bl").write_text(
        "event Hired, Woman, Good\n"
        f"claim c in BL: assume Pr(Good | Woman) >= 1/2 assume Pr(Good) < 1 show {goal}"
    )
    (result,) = bl_verify.check(file, explain=True, timeout=120)
    assert result.explanation.unused == ("Pr(Good) < 1",)


def test_only_what_is_proved_is_explained():
    assert explained("X <= Y") is None


def test_a_definition_is_explained_by_equation_5():
    (result,) = bl_verify.standard_form(
        factor="F_gen(S, E) & E", logic="BL", explain=True, timeout=120
    )
    assert result.explanation.steps[0].startswith("Equation 5 asks that `")


def test_a_report_and_latex_show_it(tmp_path):
    (file := tmp_path / "square.bl").write_text(
        "var X, Y\nclaim c in BL: show 2 * X * Y <= X**2 + Y**2"
    )
    bl_verify.check(file, explain=True, report=tmp_path / "page.html")
    bl_verify.export(file, to="latex", explain=True, output=tmp_path / "paper.tex")
    assert "The margin is <math" in (tmp_path / "page.html").read_text("utf-8")
    assert "The margin is $" in (tmp_path / "paper.tex").read_text("utf-8")
