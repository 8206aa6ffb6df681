import tomllib
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest

from bl_verify.claims.runner import claims
from bl_verify.kernel import definedness, sequents
from bl_verify.kernel.laws import continuity, first_order, polynomials
from bl_verify.kernel.laws import folds as laws
from bl_verify.language import expansion
from bl_verify.language.arguments import read_term
from bl_verify.logic.folds import SIZE
from bl_verify.logic.logics import BL, GODEL, PRODUCT
from bl_verify.logic.ranges import unit_valued
from bl_verify.logic.terms import ALWAYS, Op, apply, const, substitutions, var
from bl_verify.prover import optimum
from bl_verify.prover.decisions import Decision
from bl_verify.prover.encodings import algebras
from bl_verify.prover.every_n import verdicts
from bl_verify.prover.left_continuous import routes as without_continuity
from bl_verify.prover.products import unknowns
from bl_verify.prover.quantifiers import limits
from bl_verify.prover.verdicts import Verdict
from soundness import routes
from soundness.campaign import run
from soundness.folds import routes as at_sizes
from soundness.folds.generator import SizedCase
from soundness.folds.trees import Tree, node, read
from soundness.general import generator, trees
from soundness.general import routes as general
from soundness.generator import Case
from soundness.routes import Comparison


@pytest.mark.parametrize(
    ("family", "numbers"),
    [
        ("connectives", range(80)),
        ("products", range(20)),
        ("folds", range(20)),
        ("using", range(10)),
        ("quantifiers", range(6)),
        ("growth", range(10, 17)),
        ("monoids", range(5)),
    ],
    ids=str,
)
def test_a_slice_of_the_campaign(family, numbers):
    tallies, reports = run(seed=0, numbers=numbers, families=[family])
    assert reports == []
    assert tallies[family]["proved"]
    assert tallies[family]["refuted"]


def test_the_campaign_catches_and_shrinks_a_planted_fault(monkeypatch):
    monkeypatch.setattr(algebras.OrdinalSum, "residuum", lambda *_: "1.0")
    _, reports = run(seed=0, numbers=range(25), families=["connectives"])
    assert reports
    assert all(len(report.partition(" show ")[2]) < 30 for report in reports)


def test_the_textbook_encoding_catches_a_wrong_proof_in_bl(monkeypatch):
    monkeypatch.setattr(routes, "_PROVED_AGAIN", 1)
    monkeypatch.setattr(algebras.OneComponent, "residuum", algebras.OrdinalSum.residuum)
    comparison = Comparison(Case(read_term("!!X <= X"), (), BL), "0", Counter())
    assert {"semantics", "textbook"} <= {route for route, _ in comparison.disagreements()}


def test_a_false_lemma_on_products_is_caught_though_the_verdict_is_right(monkeypatch):
    monkeypatch.setattr(routes, "_THEIR_SECONDS", 10)
    case = Case(read_term("X * Y <= Z"), (), PRODUCT)
    assert not [*Comparison(case, "0", Counter()).disagreements()]
    comparison = Comparison(case, "0", Counter())
    monkeypatch.setattr(unknowns, "times", lambda f, g: polynomials.times(f, g)[:1])
    assert {route for route, _ in comparison.disagreements()} == {"encodings"}


def sized(text, logic=BL, sizes=(1, None), **more):
    return SizedCase(tuple(map(read, text.split(";"))), logic, sizes, **more)


def a_sum_is_at_most_29(_, term):
    return apply(Op.LE, term, const(29))


X, Y = (Tree(Op.VAR, value=name) for name in "XY")
HARMLESS = Decision(Verdict.PROVED, "")
FAULTS = {
    "a law that first fails at 30": (
        (laws.of_its_length, "_function", a_sum_is_at_most_29),
        sized("sum(1 for i in 1..n) <= 29"),
    ),
    "a sum that only rises": (
        (laws, "trend", lambda _: 1),
        sized("B[1] - B1[1] <= sum(B[i] - B1[i] for i in 1..n)"),
    ),
    "a false vacuity": (
        (verdicts, "unless_always_vacuous", lambda *_: Decision(Verdict.VACUOUS, "")),
        sized("n > 29; X <= 1"),
    ),
    "definedness forgotten": (
        (definedness, "_fold_is_defined", lambda *_: ALWAYS),
        sized("conj(i / 20 for i in 1..n) <= 1"),
    ),
    "a fold proved at a fixed size": (
        (laws, "trend", lambda _: 1),
        sized("B[1] - B1[1] <= sum(B[i] - B1[i] for i in 1..n)", sizes=(1, 3)),
    ),
    "a claim used in another logic": (
        (claims, "home_logic", lambda used, _: used.logics[0]),
        sized("X & X = X", PRODUCT, None, used=sized("X & X = X", GODEL, None)),
    ),
    "a claim used past its sizes": (
        (claims, "_needs", lambda *_: HARMLESS),
        sized("n * X <= 12", used=sized("n * X <= 12", sizes=(1, 12))),
    ),
    "a claim used outside [0,1]": (
        (claims, "_needs", lambda *_: HARMLESS),
        sized(
            "X + Y <= 1",
            sizes=None,
            used=sized("X <= 1", sizes=None),
            settings=(("X", node(Op.ADD, X, Y)),),
        ),
    ),
}


@pytest.mark.parametrize("name", FAULTS)
def test_single_sizes_catch_a_planted_fault(name, monkeypatch):
    fault, case = FAULTS[name]
    monkeypatch.setattr(at_sizes, "_OUR_SECONDS", 30)
    monkeypatch.setattr(*fault)
    assert any(at_sizes.SizeComparison(case, "0", Counter()).disagreements())


def general_case(text, logic):
    return generator.Case(trees.read(f"({text.replace('ANY', '(<= 0 1)')})"), logic)


def as_if_continuous(shape, _, is_likely_true):
    return without_continuity.continuous_routes(shape, BL, is_likely_true)


def swapping(is_continuous, term, of_quantifier=first_order._of_quantifier):
    """It takes `exists X: forall Y` for `forall Y: exists X`."""
    if term.value.op is Op.OR and term.args[-1].op is Op.QUANTIFIED:
        return of_quantifier(is_continuous, read_term("forall Y: exists X: X = Y"))
    return of_quantifier(is_continuous, term)


def unit_valued_under_trial_bounds(root):
    wide = substitutions([root], {SIZE: read_term("2000 * N - 1000")})
    return {term for term, bounded in wide.items() if bounded in unit_valued(bounded)}


GENERAL_FAULTS = {
    "the order of quantifiers": (
        (first_order, "_of_quantifier", swapping),
        general_case("(forall Y (exists X (= X Y)))", "Godel"),
    ),
    "a variable captured": (
        (expansion, "var", lambda _: var("Y")),
        general_case("(def A (forall Y (<= A Y)) Y)", "Godel"),
    ),
    "a jump overlooked": (
        (first_order, "_passes_to_limits", lambda *_: True),
        general_case("(<= (! (inf X X (> X 0))) 0)", "Godel"),
    ),
    "trial bounds believed": (
        (sequents, "unit_valued", unit_valued_under_trial_bounds),
        general_case(
            "(exists Z (and (and (< Z g) (> Z (- g 1/10))) (<= (& Z X) X)))".replace(
                "g", "(/ (abs n) 1000)"
            ),
            "BL",
        ),
    ),
    "a root of what is not continuous": (
        (continuity, "_CONTINUOUS", set(Op)),
        general_case("(exists X (= (M X) (~ X)))", "Godel"),
    ),
    "continuity assumed in MTL": (
        (without_continuity, "routes_without_continuity", as_if_continuous),
        general_case("(<= (min X Y) (& X (-> X Y)))", "MTL"),
    ),
}


@pytest.fixture
def patient(monkeypatch):
    monkeypatch.setattr(general, "_OUR_SECONDS", 30)
    monkeypatch.setattr(general, "_THEIR_SECONDS", 30)
    first_order._both.cache_clear()
    yield
    first_order._both.cache_clear()


@pytest.mark.parametrize("name", GENERAL_FAULTS)
def test_the_textbooks_quantifiers_catch_a_planted_fault(name, monkeypatch, patient):
    fault, case = GENERAL_FAULTS[name]
    if fault[0] is sequents:  # The search must choose what the kernel then lets pass.
        monkeypatch.setattr(limits, *fault[1:])
    monkeypatch.setattr(*fault)
    found = general.GeneralComparison(case, "0", Counter()).disagreements()
    assert "textbook" in dict(found)


@pytest.mark.parametrize("wrong", [None, Fraction(1, 4), Fraction(3, 4)])
def test_a_bound_must_hold_and_be_the_best(wrong, monkeypatch, patient):
    if wrong:
        found = optimum.Optimum(wrong, (wrong, wrong), attained=False)
        monkeypatch.setattr("bl_verify.claims.bound.job.supremum", lambda *_: found)
    case, tally = general_case("(min X (! X))", "Lukasiewicz"), Counter()
    assert any(general.BoundComparison(case, "0", tally).disagreements()) == bool(wrong)
    assert tally["bounds confirmed to be the best"]


def test_mutation_testing_names_files_that_exist():
    root = Path(__file__).parents[1]
    settings = tomllib.loads((root / "pyproject.toml").read_text())["tool"]["mutmut"]
    paths = settings["only_mutate"] + settings["pytest_add_cli_args_test_selection"]
    assert [path for path in paths if not (root / path).is_file()] == []
