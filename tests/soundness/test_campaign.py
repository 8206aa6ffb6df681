"""The campaign finds nothing as things are, and notices each fault that is planted."""

import json
from collections import Counter
from fractions import Fraction

import pytest
from click.testing import CliRunner

from bl_verify.claims.runner import claims
from bl_verify.kernel import definedness, sequents
from bl_verify.kernel.laws import abstraction, continuity, first_order, polynomials, products
from bl_verify.kernel.laws import folds as laws
from bl_verify.kernel.rejection import Rejected
from bl_verify.language import expansion
from bl_verify.language.arguments import read_term
from bl_verify.logic import ranges, semantics
from bl_verify.logic.logics import BL
from bl_verify.logic.ranges import unit_valued
from bl_verify.logic.sizes import Sizes
from bl_verify.logic.terms import ALWAYS, Op, apply, const, substitutions, var
from bl_verify.prover import optimum
from bl_verify.prover.decisions import Decision
from bl_verify.prover.encodings import algebras
from bl_verify.prover.every_n import verdicts
from bl_verify.prover.left_continuous import routes as without_continuity
from bl_verify.prover.quantifiers import limits
from bl_verify.prover.verdicts import Counterexample, Verdict
from soundness.__main__ import main
from soundness.campaign import ROUTES, disagreements, run
from soundness.cases import Case
from soundness.engines import encodings
from soundness.families import FAMILIES
from soundness.laws import conditions
from soundness.mutation.probes import forgetting
from soundness.syntax import read
from soundness.trials import Trial
from tests.strategies import SIZE


@pytest.fixture(scope="module")
def forget():
    return forgetting()


@pytest.fixture
def monkeypatch(monkeypatch, forget):
    """No cache may hide a planted fault, or keep what came of it."""
    forget()
    yield monkeypatch
    forget()


def case(text, logic="BL", sizes=None, **more):
    return Case(conditions(text), logic, sizes, **more)


def noticing(case, routes, tally=None):
    """The routes, of these, that disagree. None may crash."""
    found = dict(disagreements(case, "0", 4, Counter() if tally is None else tally, routes))
    assert not any("crashed" in complaint for complaint in found.values()), found
    return set(found)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_slice_of_the_campaign(family):
    count = {"connectives": 40, "products": 10}.get(family, 3)
    tallies, _, reports = run(seed=0, numbers=range(count), families=[family])
    assert reports == []
    assert tallies[family]["proved"] + tallies[family]["refuted"]


def test_each_route_has_something_to_say():
    tally, of_claims = Counter(), ROUTES.keys() - {"kernel", "best"}
    for each in (
        case("X <= Y; X & Z <= Y & Z", "Lukasiewicz"),
        case("conj{B[i]} >= B[1]", "Godel", (1, 2)),
        case("log(1 + X) <= X / 2", "Godel"),
    ):
        assert not noticing(each, of_claims, tally)
    assert {route for route in ROUTES if tally[route]} == of_claims
    assert tally["certified"] == 1


def test_a_run_goes_on_from_its_log(tmp_path):
    log = tmp_path / "log.jsonl"
    batch = {"seed": 1, "numbers": [0, 1], **run(1, [0, 1], ["products"])._asdict()}
    log.write_text(json.dumps(batch | {"reports": ["an earlier one"]}) + "\n")
    result = CliRunner().invoke(main, ["--claims", "3", "--family", "products", "--log", str(log)])
    assert [json.loads(line)["numbers"] for line in log.read_text().splitlines()] == [[0, 1], [2]]
    assert result.output.splitlines()[1].split() == ["claims", "3", "3"]
    assert (result.exit_code, "1 disagreements" in result.output) == (1, True)


def test_a_thorough_run_skips_no_batch_that_was_not(tmp_path):
    log = tmp_path / "log.jsonl"
    log.write_text(json.dumps({"seed": 1, "numbers": [0], **run(1, [0], ["products"])._asdict()}))
    log.write_text(log.read_text() + "\n")
    words = ["--claims", "1", "--family", "products", "--log", str(log), "--thorough"]
    assert "this run drew 1 claims" in CliRunner().invoke(main, words).output


def rejecting(*_):
    raise Rejected("a limit is not reached")


def test_a_rejected_plan_is_noticed_though_the_verdict_is_right(monkeypatch):
    monkeypatch.setattr(verdicts.FoldProver, "prove", lambda _: None)
    monkeypatch.setattr(verdicts, "folded", rejecting)
    tally = Counter()
    assert noticing(case("sum{B[i]} <= 1", "Godel", (1, None)), ["kernel"], tally) == {"kernel"}
    assert tally["refuted"]
    assert noticing(case("sum{B[i]} <= 1", "Godel", (1, 2)), ["laws of folds"])


@pytest.mark.parametrize("used", [None, case("X <= 1")])
def test_no_excuse_covers_a_rejected_certificate(used, monkeypatch):
    monkeypatch.setattr("bl_verify.claims.certificates.certify.confirmed", rejecting)
    assert noticing(case("X <= 2", used=used), ["certificate"])


def test_the_campaign_catches_and_shrinks_a_planted_fault(monkeypatch):
    monkeypatch.setattr(algebras.OrdinalSum, "residuum", lambda *_: "1.0")
    found = (run(0, [number], ["connectives"]).reports for number in range(40))
    (report,) = next(filter(None, found))
    assert len(report.partition(" show ")[2]) < 30


def test_a_false_lemma_on_products_is_caught_though_the_verdict_is_right(monkeypatch):
    trial = Trial(case("X * Y <= Z", "Product"), "0", 4)
    assert not any(encodings(trial))
    monkeypatch.setattr(products, "product", lambda f, g: polynomials.times(f, g)[:1])
    assert any(encodings(trial))


def a_sum_is_at_most_29(_, term):
    return apply(Op.LE, term, const(29))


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


EVERY_N, HARMLESS = (1, None), Decision(Verdict.PROVED, "")
RISING, GROWING = "B[1] - B1[1] <= sum{B[i] - B1[i]}", "abs(n) / 1000"
# What is changed, a claim on which that shows, and the routes that must notice.
FAULTS = {
    "a wrong residuum in one component": (
        (algebras.OneComponent, "residuum", algebras.OrdinalSum.residuum),
        case("!!X <= X"),
        "points textbook",
    ),
    "a wrong exact semantics": (
        (semantics, "residuum", lambda *_: Fraction(0)),
        case("X -> X & X", "Lukasiewicz"),
        "semantics",
    ),
    "a counterexample that is none": (
        (Counterexample, "to_dict", lambda self: {"values": {"X": "1"}, "tnorm": self.tnorm}),
        case("X -> X & X", "Product"),
        "replay eval",
    ),
    "a real family that is taken for truth values": (
        (abstraction, "var", lambda name, *_: var(name)),
        case("Rany[n] <= 9 + n", sizes=EVERY_N),
        "textbook",
    ),
    "a bound that is taken to be strict": (
        (ranges, "_signs", lambda *_: frozenset({1})),
        case("rnonneg / rnonneg <= 1 or X = X"),
        "textbook",
    ),
    "a law that first fails at 30": (
        (laws.of_its_length, "_function", a_sum_is_at_most_29),
        case("sum{1} <= 29", sizes=EVERY_N),
        "points",
    ),
    "one size taken to start where the other does": (
        (Sizes, "least", property(lambda self: (self[-1].first,) * 2)),
        case("n / n > 1 or q >= 2", sizes=(0, None), second=(2, None)),
        "points textbook",
    ),
    "a sum that only rises": (
        (laws, "trend", lambda _: 1),
        case(RISING, sizes=EVERY_N),
        "points textbook",
    ),
    "a false vacuity": (
        (verdicts, "unless_always_vacuous", lambda *_: Decision(Verdict.VACUOUS, "")),
        case("n > 29; X <= 1", sizes=EVERY_N),
        "points",
    ),
    "definedness forgotten": (
        (definedness, "_fold_is_defined", lambda *_: ALWAYS),
        case("conj{i / 20} <= 1", sizes=EVERY_N),
        "points",
    ),
    "a fold proved at a fixed size": (
        (laws, "trend", lambda _: 1),
        case(RISING, sizes=(1, 3)),
        "laws_of_folds",
    ),
    "a claim used in another logic": (
        (claims, "home_logic", lambda used, _: used.logics[0]),
        case("X & X = X", "Product", used=case("X & X = X", "Godel")),
        "points textbook",
    ),
    "a claim used past its sizes": (
        (claims, "_needs", lambda *_: HARMLESS),
        case("n * X <= 12", sizes=EVERY_N, used=case("n * X <= 12", sizes=(1, 12))),
        "points",
    ),
    "a claim used outside [0,1]": (
        (claims, "_needs", lambda *_: HARMLESS),
        case("X + Y <= 1", used=case("X <= 1"), settings=(("X", read("X + Y")),)),
        "points textbook",
    ),
    "the order of quantifiers": (
        (first_order, "_of_quantifier", swapping),
        case("forall Y: exists X: X = Y", "Godel").reordered(),
        "textbook",
    ),
    "a variable captured": (
        (expansion, "var", lambda *_: var("Y")),
        Case((("def", "A", read("forall Y: A <= Y"), "Y"),), "Godel"),
        "textbook",
    ),
    "a jump overlooked": (
        (first_order, "_passes_to_limits", lambda *_: True),
        case("!inf(X for X if X > 0) <= 0", "Godel"),
        "textbook",
    ),
    "trial bounds believed": (
        (sequents, "unit_valued", unit_valued_under_trial_bounds),
        case(f"exists Z: Z < {GROWING} and Z > {GROWING} - 1/10 and Z & X <= X", sizes=EVERY_N),
        "textbook",
    ),
    "a root of what is not continuous": (
        (continuity, "_is_continuous", lambda *_: True),
        case("exists X: M(X) = ~X", "Godel"),
        "textbook",
    ),
    "continuity assumed in MTL": (
        (without_continuity, "routes_without_continuity", as_if_continuous),
        case("min(X, Y) <= X & (X -> Y)", "MTL"),
        "textbook",
    ),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_planted_fault_is_noticed(name, monkeypatch):
    fault, case, routes = FAULTS[name]
    if fault[0] is sequents:  # The search must choose what the kernel then lets pass.
        monkeypatch.setattr(limits, *fault[1:])
    monkeypatch.setattr(*fault)
    wanted = {route.replace("_", " ") for route in routes.split()}
    assert noticing(case, wanted) == wanted


@pytest.mark.parametrize(
    ("wrong", "routes"),
    [(None, set()), (Fraction(1, 4), {"textbook"}), (Fraction(3, 4), {"best"})],
)
def test_a_bound_must_hold_and_be_the_best(wrong, routes, monkeypatch):
    if wrong:
        found = optimum.Optimum(wrong, (wrong, wrong), attained=False)
        monkeypatch.setattr("bl_verify.claims.bound.job.supremum", lambda *_: found)
    bounded, tally = Case((read("min(X, !X)"),), "Lukasiewicz"), Counter()
    assert noticing(bounded, ["textbook", "best"], tally) == routes
    assert tally["best"]
