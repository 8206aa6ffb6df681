"""Declaring real variables, and what `using` and imports make of their ranges."""

import pytest

import bl_verify
from bl_verify import InputError
from bl_verify.claims.cells import NotebookCells
from bl_verify.language.arguments import Reader

HEAD = """var X, P[]
real x, A[]
real a, U[] > 0
real 0 < p < 1
claim unit in BL: show X <= 1
claim positive in BL: show a > 0
claim any in BL: show x * x >= 0
claim units in BL for n in 1..: show P[n] <= 1
claim positives in BL for n in 1..: show U[n] > 0
"""


@pytest.fixture
def checked(tmp_path):
    def results(text, library=HEAD):
        (tmp_path / "library.bl").write_text(library)
        (tmp_path / "a.bl").write_text(f'import "library.bl"\n{text}')
        return bl_verify.check(tmp_path / "a.bl")

    return results


@pytest.mark.parametrize(
    ("declaration", "spelled"),
    [
        ("x", "(-inf,inf)"),
        ("y, x ≥ 0", "[0,inf)"),
        ("x < -1/2", "(-inf,-1/2)"),
        ("0.5 < x, U[] <= 1e1", "(1/2,10]"),
        ("2 >= x > -2", "(-2,2]"),
        ("1 <= x", "[1,inf)"),
    ],
)
def test_a_bound_holds_for_each_name(declaration, spelled):
    assert str(Reader(real=declaration).term("x").range) == spelled


@pytest.mark.parametrize(
    ("real", "expression", "message"),
    [
        ("x > y", "x", "the bound of a `real` is a number"),
        ("x > 0, y > 1", "x", "start another `real`"),
        ("1 <= x <= 1", "x", "no room"),
        ("0 < x > 1", "x", "both lower bounds"),
        ("x != 0", "x", "`!=` is no bound"),
        ("x > 1/0", "x", "division by zero"),
        ("M()", "1", "cannot be `real`"),
        (["x", "x > 0"], "x", "already declared"),
        ([1], "x", "is text"),
        ("U[]", "U", "needs an index"),
        ("x", "forall x: x <= 1", "a quantifier ranges over [0,1]"),
        ("x", "sup(x for x) = 1", "a quantifier ranges over [0,1]"),
    ],
)
def test_what_is_refused(real, expression, message):
    with pytest.raises(InputError) as caught:
        bl_verify.prove(expression, real=real)
    assert message in str(caught.value)


def test_the_word_is_not_reserved(checked):
    text = "var real\ndef f(real) = real\nclaim c in BL: show f(real) <= 1 and real\nreal y\n"
    assert checked(text)[0].counterexample.values.keys() == {"real"}
    assert checked("real real > 1\nclaim c in BL: show real > 1").ok


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (": using unit(X = x) show x <= 1", "refuted"),
        (": using unit(X = p) show p <= 1", "proved"),
        (": assume 0 <= x <= 1 using unit(X = x) show x <= 1", "proved"),
        (": using positive(a = X) show X > 0", "refuted"),
        (": using positive(a = X + 1) show X + 1 > 0", "proved"),
        (": using any(x = -5 * a) show a > 0", "proved"),
        (": using any(x = 1 / X) show a > 0", "unknown"),
        ("for n in 1..: using units(P = U) show U[n] <= 1", "refuted"),
        ("for n in 1..: using positives(U = P) show P[n] > 0", "refuted"),
        ("for n in 1..: assume A[n] > 1 using positives(U = A) show A[n] > 0", "proved"),
        ("for n in 1..: let D[i] = A[i] using positives(U = D) show A[n] > 0", "refuted"),
        (": show x & X <= X", "ill-defined"),
        (": show 1 / x != 0", "ill-defined"),
        (": assume a <= 0 show X", "vacuous"),
    ],
)
def test_a_range_must_be_shown(text, verdict, checked):
    assert checked(f"claim c in BL {text}")[0].verdict == verdict


@pytest.mark.parametrize(
    "text",
    [
        "real a\nclaim c in BL: using positive show a > 0",
        "real X\nclaim c in BL: using unit show X <= 1",
        "var U[]\nclaim c in BL for n in 1..: using positives show U[n] > 0",
    ],
)
def test_a_name_that_is_not_set_has_this_files_range(text, checked):
    assert checked(text)[0].verdict == "refuted"


@pytest.mark.parametrize(
    "text",
    [
        "var x\nclaim c in BL: show f = x",
        "real S\ndef g = S\nfairness d: bias S & min(1, abs(g))",
        "real x > 0\nclaim c in BL: show item <= x",
    ],
)
def test_a_name_has_one_range_in_an_item(text, checked):
    with pytest.raises(InputError, match="has two ranges"):
        checked(text, "real x\ndef f = x\nfairness item: bias min(1, abs(x))")


def test_a_faulty_declaration_is_reported_once(checked):
    with pytest.raises(InputError) as caught:
        checked("real y, z > w\nclaim c: show y <= z\nreal 2 < u, v < 1\nclaim d: show u <= v")
    assert str(caught.value).count("error:") == 2


def test_a_cell_replaces_one_name_of_a_list():
    cells = NotebookCells()
    cells.run("1", "real 1 < x, y", 5)
    cells.run("2", "real y < 0", 5)
    assert cells.run("3", "claim c in BL: show y < 0 < 1 < x", 5).ok
