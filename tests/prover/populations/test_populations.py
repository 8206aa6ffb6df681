import json
from collections import Counter
from fractions import Fraction

import pytest

import bl_verify
from bl_verify.base import limits
from bl_verify.kernel.certificates.points import Example, confirm_counterexample
from bl_verify.kernel.laws import cells, settling
from bl_verify.kernel.plans import leaves
from bl_verify.kernel.rejection import Rejected
from bl_verify.kernel.sequents import LEAF, Sequent, Step
from bl_verify.language.arguments import Reader
from bl_verify.logic.logics import BL, GODEL
from bl_verify.logic.populations import PEOPLE, Population
from bl_verify.logic.terms import ALWAYS, Op
from bl_verify.prover.populations.ways import restatements
from soundness.people import PeopleCase
from soundness.populations import complaints

NAMES = {"event": "G, Z, Y, C, A[]", "random": "R, Q"}
SIMPSON = "Pr(C | G, Z) > Pr(C | not G, Z) and Pr(C | G, not Z) > Pr(C | not G, not Z)"


def prove(text, *assume, logic="BL", **more):
    return bl_verify.prove(text, assume=assume, logic=logic, **NAMES, **more)[0]


def read(text):
    return Reader(**NAMES).term(text)


@pytest.mark.parametrize(
    ("assumed", "goal", "method"),
    [
        ("Pr(C | G) > Pr(C)", "Pr(G | C) > Pr(G)", "by the chain rule"),
        ("True", "Pr(C or Y) = Pr(C) + Pr(Y) - Pr(C, Y)", "by cells"),
        ("True", "Pr(forall i in 1..40: A[i]) <= Pr(A[1])", "by cells"),
        ("True", "mean((R - mean(R))**2) <= mean(R) * (1 - mean(R))", "by cells"),
        ("Pr(R >= K) > 0", "mean(R | R >= K) >= mean(R)", "by the chain rule"),
        ("Pr(abs(R - Q) <= K) = 1", "abs(mean(R) - mean(Q)) <= K", "person by person"),
        ("True", "forall U: U * Pr(R >= U) <= mean(R)", "person by person"),
        (
            "(forall U: Pr(R >= U) <= M(U)) and (forall U: M(U) <= Pr(Q >= U))",
            "Pr(R >= K) <= Pr(Q >= K)",
            "on instances",
        ),
        ("Pr(R > 0) > 0", "mean(1 / R | R > 0) * mean(R | R > 0) >= 1", "laws of sums"),
    ],
)
def test_a_proof_is_certified(assumed, goal, method):
    result = prove(goal, assumed, certify=True)
    assert (result.verdict, result.certified) == ("proved", True) and method in result.method


@pytest.mark.parametrize(
    ("assumed", "goal", "verdict", "people"),
    [
        (SIMPSON, "Pr(C | G) >= Pr(C | not G)", "refuted", 9),
        ("True", "abs(Pr(C, Y) - Pr(C) * Pr(Y)) <= 0.2499", "refuted", 2),
        ("Pr(G) = 0.123", "Pr(C) > 0", "refuted", 1000),
        ("True", "mean(R**2) <= mean(R)**2", "refuted", 2),
        ("True", "exists U: Pr(C) < U < Pr(C or Y)", "refuted", 1),
        ("True", "Pr(C | G) <= 1", "ill-defined", 1),
        ("True", "mean(1 / R) >= 1", "ill-defined", 1),
    ],
)
def test_a_counterexample_has_the_fewest_people(assumed, goal, verdict, people):
    result = prove(goal, assumed)
    assert (result.verdict, sum(result.counterexample.population.counts)) == (verdict, people)


@pytest.mark.parametrize(
    ("assumed", "goal", "verdict"),
    [
        ("exists U: Pr(C | R >= U) = 1", "Pr(R = 1) > 0", "refuted"),
        ("not (forall U: Pr(C | R >= U) < 1)", "Pr(R = 1) > 0", "refuted"),
        ("Pr(G) = 1 or (exists U: Pr(C | R >= U) = 1)", "Pr(G) = 1 or Pr(R = 1) > 0", "refuted"),
        ("(forall U: Pr(C | R >= U) < 1) implies K > 1", "Pr(R = 1) > 0", "refuted"),
        ("exists U: Pr(C | R > U) = 1", "Pr(C, R > 0) > 0", "proved"),
        ("forall U: Pr(C | R >= U) = 1", "Pr(R >= 1) > 0", "proved"),
    ],
)
def test_an_assumed_value_needs_somebody_only_at_that_value(assumed, goal, verdict):
    assert prove(goal, assumed, logic="Godel").verdict == verdict


def test_a_fault_of_one_person_is_named_inside_a_quantifier():
    result = prove("forall U: Pr(1 / R >= U) >= 0", logic="Godel")
    assert result.verdict == "ill-defined"
    assert "for somebody, `1 / R` divides by" in result.reason


def test_a_quantified_assumption_is_certified_to_hold_in_a_table_of_several_people():
    assumed = "not (forall U: not (Pr(G) > 0 and Pr(G | G >= U, G) = 1))"
    assert prove("Pr(G >= 1 | G) > 0", assumed, logic="Godel", certify=True).certified


def test_each_of_two_quantifiers_keeps_its_own_fault():
    first, second = "mean(1 / (R - U)) != 7", "U > 0.5 implies mean(sqrt(1 / (R - U))) >= 0"
    result = prove(f"(forall U: {first}) and (forall U: {second})", logic="Product")
    assert "for somebody, `1 / (R - U)` divides by" in result.reason
    first, second = "U < 0.5 implies sqrt(U - 0.5) >= 0", "U >= 0.5 implies 1 / (U - 0.5) > 0"
    result = prove(f"(forall U: {first}) and (forall U: {second})", logic="Product")
    assert result.reason.endswith("is the root of -1/2, where U = 0")
    nested = prove(f"forall V: V = 1 implies (forall U: {first} and U <= V)", logic="Product")
    assert "U = 0" in nested.reason and "V = 1" in nested.reason


def test_an_assumption_that_nobody_can_meet_is_vacuous():
    assert prove("Pr(C) = 0", "Pr(C | G, not G) >= 0").verdict == "vacuous"


def test_a_table_in_json_text_and_csv(tmp_path):
    path = tmp_path / "people.csv"
    results = bl_verify.prove(
        "mean(R | G) < mean(R | not G)",
        assume="Pr(G) = 1/3 and Pr(R = 1/2) = 1",
        logic="Godel",
        write_population=path,
        **NAMES,
    )
    assert results.to_dict()["results"][0]["counterexample"]["population"] == [
        {"weight": "1/3", "G": 1, "R": "1/2"},
        {"weight": "2/3", "G": 0, "R": "1/2"},
    ]
    assert "  people   G   R\n  1        1   1/2\n  2        0   1/2\n" in str(results)
    assert path.read_text() == "weight,G,R\n1,1,0.5\n2,0,0.5\n"


def test_an_audit_of_the_saved_table_shows_the_same_rates(tmp_path):
    path = tmp_path / "people.csv"
    result = prove("Pr(C | G) >= Pr(C | not G)", SIMPSON, write_population=path)
    audit = bl_verify.audit(path, prediction="C", group="G", sample_weight="weight").to_dict()
    rates = {name: each["positive_rate"] for name, each in audit["groups"].items()}
    assert [rates["1"], rates["0"]] == pytest.approx([float(x) for _, x in result.sides])


def test_no_file_is_written_without_people(tmp_path):
    assert prove("Pr(C) <= 1", write_population=tmp_path / "people.csv")
    assert not [*tmp_path.iterdir()]


def test_cost_follows_the_conditions_that_are_used():
    condition = read("Pr(G | forall i in 1..200: A[i]) < Pr(C)")
    assert len(restatements(condition, BL)[0].made().cells) == 6


def test_past_the_limit_it_is_unknown(monkeypatch):
    monkeypatch.setattr(limits, "CELLS", 4)
    most = "sum(A[i] for i in 1..5) >= 3"
    result = prove(f"Pr({most}, C) - Pr({most}) * Pr(C) <= 1/4", timeout=600)
    assert result.verdict == "unknown" and "the limit is 4" in result.reason
    assert prove("Pr(exists i in 1..5: A[i]) <= sum(Pr(A[i]) for i in 1..5)")


def test_bounds():
    (found,) = bl_verify.bound("Pr(C, Y)", assume="Pr(C | Y) = 1/2", logic="Godel", **NAMES)
    assert (found.least.value, found.least.attained) == (0, False)
    assert (found.greatest.value, found.greatest.population.counts) == (Fraction(1, 2), [1, 1])


def test_definitions_are_compared_and_rechecked(tmp_path):
    (path := tmp_path / "a.bl").write_text(
        """event G, C
        fairness rest in Lukasiewicz: assume 0 < Pr(G) < 1 membership 1
            discrimination abs(Pr(C | G) - Pr(C | not G)) factor F_gen(S, E)
        fairness all in Lukasiewicz: assume 0 < Pr(G) < 1 membership 1
            discrimination abs(Pr(C | G) - Pr(C)) factor F_gen(S, E)
        claim bayes in BL: assume Pr(G) > 0 show Pr(C | G) * Pr(G) = Pr(C, G)
        claim used in BL: assume Pr(C, not G) > 0 using bayes(G = C and not G, C = True)
            show Pr(True | C and not G) = 1
        refute equal in BL: show Pr(C) = Pr(G)"""
    )
    (pair,) = bl_verify.compare(path, logic="Lukasiewicz")
    assert pair.relation == "stricter" and pair.first_greater.population
    saved = tmp_path / "a.json"
    assert bl_verify.check(path, certificates=saved).exit_code == 0
    again = bl_verify.recheck(saved, path)
    assert again.exit_code == 0 and again[-1].counterexample.population.counts == [1]
    assert json.dumps(again.to_dict())


@pytest.mark.parametrize(
    ("columns", "weights"),
    [({"G": [Fraction(1, 2)]}, [1]), ({"G": [1, 0]}, [1, -1]), ({"C": [1]}, [1]), ({"G": []}, [])],
)
def test_the_kernel_rejects_people_who_cannot_be(columns, weights):
    claim = Reader(**NAMES).claim("mean(G * (1 - G)) = 0 and Pr(G) <= 1", (), (BL,))
    example = Example(GODEL, {PEOPLE: Population.of(columns, weights)}, ())
    with pytest.raises(Rejected, match="its people"):
        confirm_counterexample(claim, BL, example)


@pytest.mark.parametrize(
    ("text", "steps", "reason"),
    [
        ("Pr(G) > 0", [], "does not apply to a population"),
        ("Pr(G) > 0", [Step("abstract")], "does not apply to a population"),
        ("X > 0", [Step("either", (read("Pr(G) > 0"),))], "speaks of people"),
        (
            "forall U: Pr(R >= U) < 1",
            [Step("instance", (read("forall U: Pr(R >= U) < 1"), read("mean(R)").args[0]))],
            "has no meaning",
        ),
    ],
)
def test_no_other_rule_may_take_a_persons_value(text, steps, reason):
    with pytest.raises(Rejected, match=reason):
        list(leaves(Sequent.denying(read(text), BL), (*steps, LEAF)))


def test_the_campaign_notices_a_planted_fault(monkeypatch):
    def faulty(op, *args, value=None):
        return ALWAYS if op is Op.OR else settling.settled(op, *args, value=value)

    def found(event):
        """Restatements are remembered, so each run has an event of its own."""
        case = PeopleCase((("=", ("Pr", ("or", "G", event)), "1"),), "Godel")
        return [*complaints(case, "0", 1, Counter(), thorough=True)]

    assert not found("C")
    monkeypatch.setattr(cells, "settled", faulty)
    assert any("(points)" in each for each in found("D"))
