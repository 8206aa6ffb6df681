"""One run reports each error of a file, and none that only follows from another."""

import pickle
from pathlib import Path

import pytest

import bl_verify
from bl_verify import InputError
from bl_verify.base import limits
from bl_verify.claims.cells import NotebookCells
from bl_verify.language.modules import Loader
from bl_verify.language.parser import parse
from bl_verify.language.recovery import item_spans
from bl_verify.language.source import Source
from tests.folders import RELEASED

# Each error is marked by a `‸` before its place.
CASES = {
    "syntax and names": "var X\nclaim a: show X & ‸)\nclaim b: show ‸Y\nclaim c: show X ‸$ X",
    "within an expression": "var X claim a: show ‸A & ‸f(X, ‸C) -> ‸X[‸j]",
    "each clause": "var X claim a in ‸Goedl, ‸Prodct:\n assume ‸(X < 1) & X\n using ‸b\n show X^‸X",
    "syntax of each clause": "var X\nclaim a:\n assume X ‸X\n assume X\n show (X ‸]\n show X &‸",
    "syntax of a fairness item": "fairness f:\n assume S ‸S\n factor E &\n  bias -> ‸)",
    "syntax of each step": "var X\nlemma l in BL: X proof\n1. X ‸X by a\n2. X by ‸)\nqed",
    "a clause out of place": "var X\nclaim a:\n show X\n ‸assume X\n assume X",
    "an unfinished item": "var X\nclaim a: show X &‸\n\nclaim b: show ‸Y",
    "misspelled items": "var X\n‸clam a: show X\n‸theorem b: show X\nclaim c: using a show X & ‸Y",
    "a misspelled def": "var X\n‸dfe f(x) = x\nclaim c: show f(X) & ‸Y",
    "undeclared once": "claim a: show ‸X & X\nclaim b: show X & ‸Y",
    "an unparsed var": "var X ‸Y, B[]\nclaim a: show X & Y & B[1] & ‸Z",
    "an unparsed def": "def f(x) = ‸)\ndef g = f(1)\nclaim a: show g & f(1, 2)",
    "a def that hides": 'import "axioms/fairness.bl"\ndef Fairness = ‸)\nclaim a: show Fairness',
    "a def with a bad name": "def f = ‸Y\ndef g = f\nclaim a: show g\nclaim b: show f",
    "a def that is used twice": "def f = ‸(1 < 2) & 1\nclaim a: show f\nclaim b: show f",
    "two cycles": "def f = ‸f\ndef g(x) = ‸g(x)\nclaim a: show f & g(1)",
    "defined twice": "def f(x) = x\ndef ‸f = 1\nclaim a: show f & f(1)\nclaim ‸a: show ‸Y",
    "predefined": "def ‸sum(x, y) = x + y\nclaim a: show sum(1, 0)",
    "an unknown function": "var B[] claim a: show ‸Rawls(B, 2) & ‸avg(B[i] for i in 1..‸m)",
    "a used claim": "claim a: show ‸X\nclaim b: using a show 1\nclaim c: using b, ‸d show 1",
    "an unparsed claim": "claim a: show ‸)\nclaim b: using a(X = 1) show 1",
    "a fairness item": "fairness f: bias S & ‸Y\nfairness g: bias ‸)\nclaim a: show f <= g",
    "a t-norm": "tnorm T(x, y): conjunction ‸z residuum ‸w\nclaim a in T: show 1",
    "an unparsed t-norm": "tnorm T(x, y): conjunction ‸)\nclaim a in T, ‸U: show 1",
    "bad sizes": "var B[] claim a for ‸n in 2..1: show B[n] & ‸Y",
    "lets": "claim a: let x = ‸Y let f(y) = x let z = 1 have f(x) & z & ‸Z show ‸z[1]",
    "a late let": "var x claim a: assume x let ‸x = 1 show x\nclaim b: assume y let ‸y = 1 show y",
    "a let of itself": "var x claim a: let ‸x = x show x\nclaim b for n in 1..: let ‸n = 1 show n",
    "syntax of steps": "claim a:\n let x ‸1\n let y = ‸)\n have 1 ‸1\n show 1\n ‸have 1",
    "derived families": "def R[i] = ‸R[i]\ndef Q[i] = i\nclaim a: show ‸Q & ‸Q(1) & ‸Q[1, 2]",
    "a family through a call": "def f(P[]) = P[1]\ndef R[i] = f(‸R)",
    "an idle index": "var X claim a: show X\nclaim b: using a(X = 1) for ‸i in 1..2 show 1",
    "a missing import": 'import ‸"none.bl"\nvar X\nclaim a in T: using b show f(Y) & ‸X[1]',
    "an unparsed import": "import ‸none\nclaim a: show f(Y)",
}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def marked(name, text):
    """Save the text without its marks, and give their places."""
    Path(name).write_text(text.replace("‸", ""), "utf-8")
    return [
        (name, row, at - line[:at].count("‸") + 1)
        for row, line in enumerate(text.split("\n"), 1)
        for at, character in enumerate(line)
        if character == "‸"
    ]


def error_of(*paths):
    with pytest.raises(InputError) as caught:
        bl_verify.check(*paths)
    return caught.value


def places(error):
    return [each.place[:3] for each in error.errors]


@pytest.mark.parametrize("case", CASES)
def test_each_error_is_reported_and_no_other(case):
    expected = marked("a.bl", CASES[case])
    assert places(error_of("a.bl")) == expected


def test_an_imported_files_errors_come_once_and_hide_none_of_the_importers():
    shared = marked("lib.bl", "var X\ndef f = ‸)\ndef g = ‸Y\ndef h(x) = x\nclaim c: show ‸Z")
    first = marked("a.bl", 'import "lib.bl"\nclaim a: using c show f & g & ‸h & ‸W')
    second = marked("b.bl", 'import "a.bl" import "lib.bl"\nclaim b: using a, c show f & ‸V')
    assert places(error_of("a.bl", "b.bl")) == [*shared, *first, *second]
    assert places(error_of("absent.bl", "lib.bl")) == [("absent.bl", None, None), *shared]
    with pytest.raises(InputError) as caught:
        bl_verify.prove("h(1)", imports="lib.bl")
    assert places(caught.value) == shared


def test_the_exception_is_the_first_error_and_prints_them_all(run):
    marked("a.bl", "claim a: show X\nclaim b: show )")
    error = pickle.loads(pickle.dumps(error_of("a.bl")))
    first, second = error.errors
    assert type(error) is InputError and first.errors == (first,)
    assert (error.cause, error.place, error.hint) == (first.cause, first.place, first.hint)
    result = run("check", "a.bl", "--junit", "a.xml")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr == f"{first}\n\n{second}\n\n2 errors\n"
    assert "a.bl:2:15" in Path("a.xml").read_text()


@pytest.mark.parametrize("line", ["claim c{0}: show )", "claim c{0}: show X{0}", "def f{0} = f{0}"])
def test_the_search_stops_at_the_limit(line):
    marked("a.bl", "\n".join(map(line.format, range(3 * limits.ERRORS))))
    *errors, last = error_of("a.bl").errors
    assert len(errors) == limits.ERRORS and "stops at the limit" in last.cause


def test_past_a_limit_on_expansion_only_names_are_checked(monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION", 5)
    long = "X & X & X & X & X"
    expected = marked("a.bl", f"var X claim a: show ‸{long} claim b: show {long} & ‸Y")
    assert places(error_of("a.bl")) == expected


def test_a_draft_keeps_the_items_that_rest_on_no_error():
    marked(
        "a.bl",
        "var X\ndef f = )\nclaim a: show f\nclaim b: using a show X\nclaim c: show X\n"
        "lemma l in BL: Y proof 1. X by A1 qed\nlemma m in BL: X proof 1. X by l qed",
    )
    assert [item.name for item in Loader().draft("a.bl").items] == ["c"]


def test_a_notebook_cell_reports_each_error():
    for text in ("claim a: show )\nclaim b: show )", "claim a: show X\nclaim b: show Y"):
        with pytest.raises(InputError) as caught:
            NotebookCells().run("cell", text, 1)
        assert places(caught.value) == [("cell", 1, 15), ("cell", 2, 15)]


@pytest.mark.parametrize("name", ["format_1.bl", "format_1_names.bl"])
def test_a_sound_file_is_cut_only_between_items(name):
    source = Source(name, (RELEASED / name).read_text("utf-8"))
    parts = [node for span in item_spans(source) for node in parse(source, "file", span).children]
    whole = parse(source, "file").children
    assert [(x.kind, x.start, x.end) for x in parts] == [(x.kind, x.start, x.end) for x in whole]
