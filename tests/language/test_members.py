"""`mean`, and filters on values."""

from fractions import Fraction
from itertools import chain, product
from statistics import mean

import pytest

import bl_verify
from bl_verify import InputError
from bl_verify.claims.typesetting.formulas import latex
from bl_verify.language.arguments import Reader
from bl_verify.logic.folds import written_out
from bl_verify.logic.logics import PRODUCT
from bl_verify.logic.semantics import Undefined, evaluate
from bl_verify.logic.terms import const, substitute
from tests.strategies import SIZE

HALF = Fraction(1, 2)
HIGH = "for i in 1..n if G[i] >= 1/2"


def starts(g):
    return [g[: at + 1] for at in range(len(g))]


def inverses(g):
    return [1 / x for x in g if x]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("mean(G[i] for i in 1..n)", mean),
        ("mean(G[i] for i in 3..n)", lambda g: mean(g[2:])),
        ("mean(G[i] * G[j] for i, j in 1..n)", lambda g: mean(g) ** 2),
        ("mean(G[j] for i in 1..n for j in 1..i)", lambda g: mean(chain(*starts(g)))),
        ("mean(G[i] for i in 1..n if i != 2)", lambda g: mean(g[::2])),
        ("mean(1 / G[i] for i in 1..n if G[i] > 0)", lambda g: mean(inverses(g))),
        ("sum(1 / G[i] for i in 1..n if G[i] > 0)", lambda g: sum(inverses(g))),
        ("min(1 / G[i] for i in 1..n if G[i] > 0)", lambda g: min(inverses(g))),
        ("max(-1 / G[i] for i in 1..n if G[i] > 0)", lambda g: -min(inverses(g))),
        (f"min(G[i] {HIGH})", lambda g: min(x for x in g if x)),
        (f"max(1 - G[i] {HIGH})", lambda g: max(1 - x for x in g if x)),
        (f"prod(G[i] {HIGH})", lambda g: HALF ** g.count(HALF)),
        (f"conj(2 * G[i] - 1 {HIGH})", lambda g: HALF not in g),
        (f"disj(2 * G[i] - 1 {HIGH})", lambda g: 1 in g),
        ("sum(G[i - 2] for i in 1..n if i > 2 and G[i] = 1)", lambda g: g[0] * (g[2:] == [1])),
        ("sum(1 for i in 1..n if i > 2 and G[i - 2] = 1)", lambda g: g[:-2].count(1)),
        ("sum(1 for i in 1..3 if (i <= n and i > 2 and G[i - 2] = 1))", lambda g: g[:-2].count(1)),
    ],
)
def test_the_value_is_the_same_at_a_known_size_and_at_an_unknown_one(text, wanted):
    general = Reader().term(text, local={"n": SIZE})
    for n in (1, 2, 3):
        terms = (
            Reader().term(text, local={"n": const(n)}),
            written_out(substitute(general, {SIZE: const(n)})),
        )
        for g in product((Fraction(0), HALF, Fraction(1)), repeat=n):
            try:
                value = wanted(list(g))
            except ValueError:
                value = None
            for term in terms:
                found = evaluate(term, PRODUCT, {f"G[{at}]": x for at, x in enumerate(g, 1)})
                assert (None if isinstance(found, Undefined) else found) == value, g


@pytest.mark.parametrize(
    ("claim", "sizes", "verdict"),
    [
        ("mean(B[i] for i in 1..n) <= 1", "1..", "proved"),
        ("mean(B[i] for i in 1..n) < 1", "1..2", "refuted"),
        ("mean(B[i] for i in 1..n) <= 1", "0..", "ill-defined"),
        ("mean(B[i] for i in 4..n) <= 1", "1..", "ill-defined"),
        (f"sum(B[i] {HIGH}) <= 2 * sum(G[i] * B[i] for i in 1..n)", "1..", "proved"),
        (f"sum(B[i] {HIGH}) <= 1.99 * sum(G[i] * B[i] for i in 1..n)", "1..", "refuted"),
        (f"G[1] < 1/2 or min(B[i] {HIGH}) <= B[1]", "1..", "proved"),
        (f"G[1] <= 0.49 or min(B[i] {HIGH}) <= B[1]", "1..2", "ill-defined"),
        (f"conj(B[i] + G[i] {HIGH}) <= 1", "1..2", "ill-defined"),
    ],
)
def test_verdicts(claim, sizes, verdict):
    (result,) = bl_verify.prove(claim, sizes=f"n in {sizes}", logic="Godel", certify=True)
    assert result.verdict == verdict
    assert result.certified or verdict == "ill-defined"


def test_a_fold_of_nothing_is_named_and_placed():
    for word in ("mean", "min", "max"):
        (result,) = bl_verify.prove(f"1 >= {word}(B[i] {HIGH})", sizes="n in 1..1", logic="BL")
        assert "of nothing has no value" in result.reason
        assert result._place.column == 6


def test_the_other_jobs():
    high = "(B[i] for i in 1..2 if B[i] >= 1/2)"
    given = {"assume": "B[1] >= 1/2", "logic": "Godel"}
    least = bl_verify.vectorize(f"min{high}", logic="Godel")
    assert list(least.on({"B[1]": [0.25, 0.5], "B[2]": [0.75, 1]})) == [0.75, 0.5]
    assert bl_verify.bound(f"mean{high}", **given)[0].to_dict()["least"]["value"] == "1/2"
    form = bl_verify.derive(f"min{high}", **given)[0].closed_form
    assert bl_verify.prove(f"({form}) = min{high}", **given).ok
    assert latex("mean(B[i] for i in 1..n)") == r"\operatorname*{mean}_{i=1}^{n} B_{i}"
    bias = "S & E & mean(1 - B[i] for i in 1..n)"
    (form,) = bl_verify.standard_form(bias=bias, sizes="n in 1..2", logic="Godel")
    assert form.verdict != "unknown"


def test_mean_is_not_reserved(tmp_path):
    (tmp_path / "a.bl").write_text("def mean(x, y) = x\n")
    text = "mean(mean(i for i in 1..2), 0)"
    assert bl_verify.eval(text, imports=tmp_path / "a.bl", logic="Godel")[0].value == 1.5
    assert bl_verify.prove("mean <= 1", logic="Godel").ok
    with pytest.raises(InputError, match="`mean` takes one formula"):
        bl_verify.prove("mean(X, Y) <= 1")
