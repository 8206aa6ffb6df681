import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bl_verify import InputError
from bl_verify.claims.runner.checks import collect
from bl_verify.language.arguments import read_term
from bl_verify.language.modules import Loader
from tests.folders import RELEASED

FORMAT_1 = RELEASED / "format_1.bl"
CLEAN = "# Gödel\nvar X, Y\n\nclaim c in Gödel:\n    show ¬X -> (X -> Y)\n"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def files(main, **others):
        for name, text in {"main": main, **others}.items():
            Path(f"{name}.bl").write_bytes(text.encode() if isinstance(text, str) else text)
        return "main.bl"

    return files


def goal(path):
    return Loader().load(path).items[-1].statements[0].goals[0]


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("ö", "o\u0308").replace("    ", "\t\u00a0").rstrip().encode(),
    ],
)
@pytest.mark.filterwarnings("ignore:.*is not UTF-8")
def test_a_file_as_people_save_it_reads_like_a_clean_one(write, data):
    assert goal(write(data)) == goal(write(CLEAN))


def test_line_breaks_carry_no_meaning(write):
    text = "var bias, factor def show(claim) = claim claim claim: show show(bias)\n&\nfactor"
    assert goal(write(text)).condition.args[0] is read_term("bias & factor")


def test_definitions_do_not_capture_names(write):
    text = """var X, i, B[]
        def outer(X) = inner(X & X) def inner(Y) = conj(Y & X & B[i] for i in 1..1)
        claim c: show outer(i)"""
    assert goal(write(text)).condition.args[0] is read_term("i & i & X & B[1]")


def test_imports_look_beside_the_file_and_then_in_the_library(write):
    text = 'import "axioms/fairness.bl" var X claim c: show Fairness(X)'
    assert goal(write(text)).condition.args[0] is read_term("!X")
    Path("axioms").mkdir()
    shutil.move(write("def Fairness(B) = ~B"), "axioms/fairness.bl")
    assert goal(write(text)).condition.args[0] is read_term("~X")


def test_own_names_hide_the_librarys(write):
    text = 'import "mine.bl" import "axioms/fairness.bl" claim c: show Fairness(X) & Fair'
    path = write(f"{text} var Fair", mine="var X def Fairness(B) = ~B")
    assert goal(path).condition.args[0] is read_term("~X & Fair")


@pytest.mark.parametrize(
    ("text", "others", "place", "cause", "hint"),
    [
        ("var Tol\nclaim c: show Toll", {}, "main.bl:2:15", "not declared", "`Tol`"),
        ('import "axioms/bl.bl" claim c: show X', {}, "main.bl:1:37", "not declared", "var X"),
        ("def unused(x) = y", {}, "main.bl:1:17", "not declared", "var y"),
        ("var X claim c in Goedl: show X", {}, "main.bl:1:18", "no logic", "`Godel`"),
        ("var X clam c: show X", {}, "main.bl:1:7", "cannot stand", "`claim`"),
        ("var X claim c: show X &\nclaim d: show X", {}, "main.bl:1:24", "too soon", "a name"),
        ("var X claim c: assume X &\nshow X", {}, "main.bl:2:6", "cannot", "unfinished"),
        ("var X claim c: show X assume X", {}, "main.bl:1:23", "cannot stand", "come before"),
        ("var if", {}, "main.bl:1:5", "cannot stand", "reserved"),
        ("var X, B[] claim c: show B", {}, "main.bl:1:26", "needs an index", "B[1]"),
        ("var X claim c: show X[1]", {}, "main.bl:1:21", "not an indexed", "X[]"),
        ("def f(x) = x claim c: show f", {}, "main.bl:1:28", "needs arguments", "f(x)"),
        ("def f(B[]) = B[1] claim c: show f(1)", {}, "main.bl:1:35", "bare name", "f(B[])"),
        ("def f(x) = f(x)", {}, "main.bl:1:12", "cannot use itself", "fold"),
        ("def f = g\ndef g = f", {}, "main.bl:", "cannot use itself", "fold"),
        ("def f(x, x) = x", {}, "main.bl:1:10", "already taken", "rename"),
        ("var f def f = 1", {}, "main.bl:1:11", "already declared", "rename"),
        ("def F_gen(a, b) = 1", {}, "main.bl:1:5", "predefined", "another name"),
        ("var abs()", {}, "main.bl:1:5", "predefined", "another name"),
        ("def f(min()) = 1", {}, "main.bl:1:7", "predefined", "another name"),
        ("claim c: show 1 claim c: show 1", {}, "main.bl:1:23", "already taken", "rename"),
        ("claim c: calc 0 <= 1 >= 0", {}, "main.bl:1:22", "says nothing", "`<=`"),
        ("claim c: calc 0 != 1", {}, "main.bl:1:17", "says nothing", "`<=`"),
        ("claim c for n in 3..2: show 1", {}, "main.bl:1:13", "between 1 and", "every size"),
        ("fairness f: expect standard", {}, "main.bl:1:10", "defines nothing", "`factor`"),
        ("fairness f: bias 0 factor 1", {}, "main.bl:1:20", "already has", "keep one"),
        ("fairness f: bias 0 expect standrd", {}, "main.bl:1:20", "not a verdict", "`standard`"),
        ("axiom a in K: 1", {}, "main.bl:1:12", "no proof system", "MTL"),
        ('import "axioms/fairnes.bl"', {}, "main.bl:1:8", "no file", "axioms/fairness.bl"),
        ('import "main.bl"', {}, "main.bl:1:8", "import each other", "third file"),
        ('import "a.bl"', {"a": '\nimport "main.bl"'}, "a.bl:2:8", "main.bl -> a.bl", "third"),
        (
            'import "a.bl" import "b.bl" claim c: show f',
            {"a": "def f = 1", "b": "def f = 0"},
            "main.bl:1:43",
            "another in b.bl",
            "rename",
        ),
        ("", {}, "main.bl", "nothing to check", "`claim`"),
        (b"\x89PNG\r\n\x1a\n\x00\xff", {}, "main.bl:1:1", "binary", "UTF-8"),
        (b"var X\n\x00", {}, "main.bl:2:1", "binary", "UTF-8"),
    ],
)
def test_bad_files(write, run, text, others, place, cause, hint):
    result = run("check", write(text, **others))
    assert (result.exit_code, result.stdout) == (2, "")
    first, *_, last = result.stderr.splitlines()
    assert first.startswith(place)
    assert cause in first
    assert last.startswith("help: ")
    assert hint in last


WORDS = re.findall(r'"[^"]*"|[\w.\']+|[^\w\s]+', re.sub("#.*", "", FORMAT_1.read_text("utf-8")))
edits = st.tuples(
    st.integers(0, len(WORDS) - 1), st.integers(0, 3), st.lists(st.sampled_from(WORDS), max_size=2)
)


@settings(max_examples=100)
@given(st.lists(edits, min_size=1, max_size=2) | st.binary(max_size=30))
@pytest.mark.filterwarnings("ignore:.*is not UTF-8")
def test_any_file_gives_checks_or_a_placed_error(tmp_path_factory, change):
    words = list(WORDS)
    for at, removed, added in change if isinstance(change, list) else ():
        words[at : at + removed] = added
    path = tmp_path_factory.getbasetemp() / "fuzzed.bl"
    path.write_bytes(change if isinstance(change, bytes) else " ".join(words).encode())
    try:
        assert collect([str(path)])
    except InputError as error:
        assert error.place.file == str(path)
        assert error.hint


def test_imports_may_be_nested_up_to_the_limit(tmp_path):
    for depth in range(101):
        (tmp_path / f"{depth}.bl").write_text(f'import "{depth + 1}.bl"')
    (tmp_path / "101.bl").write_text("def Deep = 1")
    assert "Deep" in Loader().load(tmp_path / "1.bl").scope.names
    with pytest.raises(InputError, match="deeper than the limit of 100"):
        Loader().load(tmp_path / "0.bl")
