"""The campaign's own syntax, evaluator and textbook encoding, held against each other."""

import subprocess
import sys
from fractions import Fraction
from random import Random

import pytest

from soundness import tnorms
from soundness.evaluator import Point
from soundness.expansion import all_of, defined, expanded
from soundness.families import FAMILIES
from soundness.forms import FORMS, Beyond, Sort
from soundness.generator import Generator, point
from soundness.laws import conditions, laws_of
from soundness.syntax import read, spelled
from soundness.trees import as_condition, is_condition, operands, parts, word_of, words
from soundness.trials import holds
from tests.folders import ROOT

FILES = sorted(path.stem for path in (ROOT / "soundness" / "laws").glob("*.txt"))


def test_each_law_is_drawn_and_reads_back_as_it_is_spelled():
    assert set(FILES) <= {seeds for family in FAMILIES.values() for seeds in family.seeds}
    for part in (part for name in FILES for law in laws_of(name) for part in law.parts):
        text = spelled(part, [])
        if (
            text.count(" for ") == text.count(" in ") < 2
            and " if " not in text
            and "pow" not in words(part)
        ):
            assert as_condition(read(text)) == part


@pytest.mark.parametrize("name", [name for name in FAMILIES if not FAMILIES[name].people])
def test_no_condition_is_drawn_in_place_of_a_formula(name):
    for seed in range(60):
        case = Generator(FAMILIES[name], Random(seed)).case()
        for tree, *_ in (part for root in case.parts for part in parts(root)):
            if form := FORMS.get(word_of(tree)):
                wanted = form.takes is Sort.CONDITION
                assert all(is_condition(x) == wanted for x in operands(tree)), case


@pytest.mark.parametrize("kind", ["base", "sum", "chain", "nonlinear", "NilpotentMinimum"])
def test_the_evaluator_and_the_textbook_agree(kind):
    random = Random(kind)
    for tnorm in {tnorms.drawn(kind, random) for _ in range(4)}:
        for _ in range(3):
            at = Point(tnorm, values := point("XYZ", random))
            trees = [expanded(read(x)) for x in ("X & Y", "X -> Y", "Z <-> X^2", "M(Y | Z)")]
            claim = all_of(*(("=", tree, str(at(tree))) for tree in trees))
            assert holds(claim, tnorm, values, 30), (tnorm, values)


@pytest.mark.parametrize(
    "tnorm", ["Godel", "Lukasiewicz[1/4,3/4]", "Lukasiewicz[0,1/2] rescaled(1/4:1/2)"]
)
def test_e_inf_is_among_the_idempotents_and_its_operands(tnorm):
    (claim,) = conditions("X & e_inf(X, Y) >= X & Y and (X & Z >= X & Y implies e_inf(X, Y) <= Z)")
    assert holds(expanded(claim), tnorm, {}, 30)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("X = 0 or 1 / X > 0", True),
        ("1 / X > 0 or X = 0", None),
        ("(if X > 0 then 2 & X else 0) = 1", False),
        ("(X + 2)^0", None),
        ("exists i in 1..n: 1 / (2 - i) > 0", None),
        ("min(B[i] for i in 3..n) = 0", None),
        ("conj(B[i] for i in 3..n) + sum{i} = 4", True),
        ("B[n - 3] = 0", None),
    ],
)
def test_what_is_defined(text, value):
    tree, values = expanded(*conditions(text), {"n": 2}), {"X": Fraction(0)}
    assert Point("Product", values)(tree) is value
    assert holds(defined(tree), "Product", values, 30) is (value is not None)


def test_a_level_family_has_short_folds():
    assert expanded(read("sum(B[i] for i in 2..n)"), {"n": 10**7}, level=True) == (
        "*",
        "9999999",
        "B[1]",
    )
    with pytest.raises(Beyond):
        expanded(read("sum(i for i in 1..n)"), {"n": 10**7}, level=True)


def test_they_share_no_code_with_the_package():
    code = "import sys, soundness.generator, soundness.textbook; exit('bl_verify' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0
