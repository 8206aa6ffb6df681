"""In each text, `‸` is the cursor, and `⁁` the declaration that it leads to."""

from pathlib import Path

import pytest

from bl_verify.editor import names
from bl_verify.language.rereading import Rereader
from bl_verify.language.source import Source

PATH = Path("a.bl").resolve()


def at_the_cursor(marked):
    text = marked.replace("⁁", "")
    module = Rereader(None, {PATH: text.replace("‸", "")}).draft(PATH)
    return module, module.scope.source.place(text.index("‸"), text.index("‸"))


def found_in(marked):
    module, place = at_the_cursor(marked)
    return (name := names.word_at(place)) and names.declaration_of(module, name)


@pytest.mark.parametrize(
    "text",
    [
        "var Y, ⁁X claim c: show Y & X‸",
        "var ⁁m' claim c: show ‸m′",
        "var x def f(⁁x) = ‸x",
        "var ⁁x def f(x) = x claim c: show ‸x",
        "var i, ⁁B[] def f = sum(‸B[i] for i in 1..2)",
        "var i, B[] def f = sum(B[‸i] for ⁁i in 1..2)",
        "var n claim c for ⁁n in 1..: show ‸n > 0",
        "var m claim c for n in 1..3, ⁁m in 1..: show ‸m > n",
        "var n claim c for ⁁n, m in 1..: show m > ‸n",
        "var mu claim c: let ⁁mu = 1 have ‸mu show mu",
        "def ⁁R[i] = i def f = ‸R[1]",
        "var i claim c: let R[⁁i] = ‸i show R[1]",
        "var i, X claim a: show X claim b: using a(X = 1 / ‸i) for ⁁i in 1..2 show 1",
        "def a = 1 claim ⁁a: show a claim b: using ‸a show a",
        "def ⁁a = 1 claim a: show 1 claim b: using a show ‸a",
        "def f(x) = x fairness ⁁f: bias 0 claim c: show f(‸f)",
        "def ⁁f(x) = x fairness f: bias 0 claim c: show ‸f(f)",
        "var T tnorm ⁁T(x, y): conjunction x residuum y claim c in ‸T: show T",
        "var l lemma ⁁l in BL: l proof 1. l by MTL2 qed lemma m in BL: l proof 1. l by ‸l qed",
        'import "axioms/fairness.bl" def ⁁Rawl = 1 claim c: show ‸Rawl',
        "def ⁁f = 1\nclaim c: show ‸f & (",
    ],
)
def test_a_name_leads_to_what_it_means_there(text):
    assert found_in(text).name.start == text.replace("‸", "").index("⁁")


@pytest.mark.parametrize(
    "text", ["var show claim c: ‸show 1", "var X # ‸X", "var X def f = X & ‸ X", "def f = ‸Y"]
)
def test_other_places_lead_nowhere(text):
    assert not found_in(text)


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("# No.\n\n# Yes.\ndef ‸f(x) =\n  x  # No.\nvar X", "# Yes.\ndef f(x) =\n  x"),
        ("# No.\nvar X def ‸f = 1", "def f = 1"),
        ("lemma ‸l in BL: 1\nproof 1. 1 by MTL2 qed", "lemma l in BL: 1"),
    ],
)
def test_a_declaration_is_shown_as_it_is_written(text, written):
    assert found_in(text).written() == written


def test_axioms_and_shipped_tnorms_need_no_import():
    assert "axiom MTL2" in found_in("lemma l in BL: 1 proof 1. 1 by ‸MTL2 qed").written()
    assert "tnorm Hamacher" in found_in("claim c in ‸Hamacher(1): show 1").written()


@pytest.mark.parametrize(
    ("line", "offered", "left_out"),
    [
        ("claim d: show X & ‸", "X f fair show sqrt", "c Godel"),
        ("def g(own) = o‸", "own X", "c"),
        ("claim d: using c(X = X), ‸", "c", "X show"),
        ("claim d in Godel, ‸", "Product MTL Hamacher", "X"),
        ("claim d in BL for n in 1..: show ‸", "X", "Product"),
        ("lemma l in BL: X proof 1. X by ‸", "MTL2 mp", "X c"),
        ('import "ax‸', "axioms/fairness.bl", "X"),
        ("# ‸", "", "X show"),
    ],
)
def test_completions_suit_the_place(line, offered, left_out):
    text = f"var X\ndef f = 1\nclaim c: show X\nfairness fair: bias 0\n{line}"
    found = names.completions(*at_the_cursor(text)).keys()
    assert found >= set(offered.split()) and found.isdisjoint(left_out.split())


@pytest.mark.parametrize(("encoding", "character"), [("utf-8", 16), ("utf-16", 9), ("utf-32", 8)])
def test_positions_count_in_the_editors_own_text(encoding, character):
    from lsprotocol.types import Position

    from bl_verify.editor.positions import Positions

    text = "a\r\nb\r\ufeff𝑋\u2028o\u0308 & Y\n"
    source, positions = Source("", text), Positions(text, encoding)
    place = source.place(at := source.text.index("Y"), at + 1)
    assert positions.range(place).start == Position(2, character)
    assert positions.place(Position(2, character))[1:3] == place[1:3]
