import json
import runpy

import pytest

import bl_verify
from bl_verify.base.errors import InputError
from bl_verify.fairness.audit.job import audit
from tests.folders import EXAMPLES, RELEASED

DEFINITIONS = """
import "axioms/fairness.bl"
var S, E, Tol, M, M', Share

fairness tolerant in Product:
    assume S > 0
    factor Tolerance(Tol, E)
fairness only_large in BL:
    assume S > 1/2
    bias S & E
fairness one_sided in Lukasiewicz:
    membership 1
    discrimination max(0, M' - M)
    bias max(0, M' - M)
fairness renamed in Product:
    membership Share
    bias Share & E

def Careless(S, E) = E
def Imbalance(S, E) = S -> S & E
def Doubled(E) = 2 * E
def Ratio(S, E) = S & (1/8 / (S - 1/4))
def Shadowed(S, E, Careless) = S & E & Careless
"""
# a is a quarter of the rows, with a positive rate of 2/5 against 1/2.
TABLE = {"g": ["a"] * 10 + ["b"] * 30, "p": [1] * 4 + [0] * 6 + [1, 0] * 15}


@pytest.fixture
def audited(tmp_path):
    (tmp_path / "own.bl").write_text(DEFINITIONS)

    def invoke(name, **options):
        definition = f"{tmp_path / 'own.bl'}:{name}"
        return audit(TABLE, group="g", prediction="p", definition=definition, **options)

    return invoke


def verdicts(result):
    return [entry["verdict"] for entry in result.to_dict()["definition"]["results"]]


@pytest.mark.parametrize(("tolerance", "bias"), [(0.1, 0.2), (0.2, 0.2), ("0.2000001", 0)])
def test_a_tolerance_is_met_exactly(audited, tolerance, bias):
    result = audited("tolerant", set={"Tol": tolerance})
    assert result.groups["a"]["bias"] == {"Product": bias}
    assert verdicts(result) == ["standard"]


def test_a_definition_that_is_not_standard_runs_and_says_so(audited):
    result = audited("Careless", logic="Product")
    assert result.groups["a"]["bias"] == {"Product": 0.2}
    assert verdicts(result) == ["not-standard"]
    assert "NOT in standard form" in str(result)


@pytest.mark.parametrize(
    ("name", "options"),
    [("Imbalance", {"kind": "imbalance"}), ("renamed", {}), ("Shadowed", {"set": {"Careless": 1}})],
)
def test_the_worst_case_in_other_words(audited, name, options):
    worst = audit(TABLE, group="g", prediction="p", logic="Product")
    assert audited(name, logic="Product", **options).overall == worst.overall


def test_a_definition_that_is_not_verified_in_time_does_not_pass(audited):
    result = audited("Careless", logic="Product", timeout=1e-9, fail_under=0)
    assert (verdicts(result), result.ok, result.exit_code) == (["unknown"], False, 3)


def test_a_definition_may_compare_the_rates_itself(audited):
    a, b = audited("one_sided").groups.values()
    assert (a["membership"], a["bias"], b["bias"]) == (1, {"Lukasiewicz": 0.1}, {"Lukasiewicz": 0})


@pytest.mark.parametrize(
    ("name", "reason"),
    [("only_large", "assumption"), ("Doubled", "outside [0,1]"), ("Ratio", "divides by zero")],
)
def test_where_a_definition_says_nothing(audited, name, reason):
    result = audited(name, fail_under=0.1, logic="Godel", membership="share")
    assert result.groups["a"]["fair"] == {"Godel": None}
    assert reason in result.groups["a"]["undefined"]["bias"]["Godel"]
    assert not result.ok
    assert reason in " ".join(str(result).split())


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("tolerant", {}, 'set={"Tol": VALUE}'),
        ("tolerant", {"set": {"Toll": 0.1}}, "did you mean `Tol`"),
        ("tolerant", {"set": {"Tol": 2}}, "outside"),
        ("tolerant", {"set": {"Tol": 0.1, "S": 1}}, "give `membership`"),
        ("tolerant", {"kind": "bias"}, "its own kind"),
        ("tolerent", {}, "did you mean `tolerant`"),
        ("Rawl", {}, "indexed variables"),
        ("one_sided", {"membership": 0.5}, "no effect"),
    ],
)
def test_refused(audited, name, options, message):
    with pytest.raises(InputError, match=message):
        audited(name, **options)


def test_from_the_command_line(run):
    table = EXAMPLES / "hiring.csv", "--group", "region", "--prediction", "invited"
    shipped = "--definition", "axioms/fairness.bl:Tolerance", "--kind", "factor"
    result = run(
        "audit", *table, *shipped, "--set", "Tol=1", "--logic", "product", "--format", "json"
    )
    assert json.loads(result.stdout)["overall"]["Product"]["fair"] == 1
    for settings in (["Tol"], ["Tol=0.1", "--set", "Tol=0.2"]):
        assert run("audit", *table, *shipped, "--set", *settings).exit_code == 2


def test_appendix_c():
    table = runpy.run_path(str(EXAMPLES / "appendix_c.py"))["applicants"]()
    options = {"group": "group", "prediction": "hired", "set": {"B": 0.1, "Rated": 0.19}}
    definition = f"{EXAMPLES / 'business_necessity.bl'}:with_given_discrimination"
    result = audit(table, definition=definition, membership="share", **options)
    assert "tautology" in str(result)
    group = result.groups["protected"]
    assert (group["prule"], round(group["cv"], 2), group["membership"]) == (0.77, 0, 0.05)
    assert list(group["discrimination"].values()) == [0.19] * 3
    assert list(group["fair"].values()) == [1, 1, 1]


ONE_SIDED = "def E = max(0, M' - M)"


@pytest.mark.parametrize(
    ("text", "verdict", "discrimination"),
    [
        ("def Mine(S, M, M') = S & Discrimination(M, M')", "convertible", 0.2),
        ("def Mine(S, m, m', M, M') = S & ~((m -> M') & (m' -> M))", "convertible", 0.2),
        ("def Mine(S, M, M') = S & ~(M & M')", "not-standard", 0.2),
        ("fairness Mine: bias S & ~(M' -> M)", "convertible", 0.2),
        ("fairness Mine: assume M = M' bias E", "standard", 0.2),
        (f"{ONE_SIDED} def Mine(S) = S & E", "convertible", 0.1),
        (f"{ONE_SIDED} def Mine(S, E) = S & E", "convertible", 0.2),
        ("def E = Unset def Mine(S, M, M') = S & ~(M <-> M')", "convertible", 0.2),
        ("def S = 1 def Mine(E) = S & E", "standard", 0.2),
    ],
)
def test_what_is_verified_is_what_is_run(tmp_path, text, verdict, discrimination):
    free = [name for name in ("S", "E", "M", "M'", "Unset") if f"def {name} " not in text]
    file = tmp_path / "own.bl"
    file.write_text(f'import "axioms/fairness.bl" var {", ".join(free)} {text}')
    result = audit(TABLE, group="g", prediction="p", definition=f"{file}:Mine", logic="Product")
    assert verdicts(result) == [verdict]
    if "assume" not in text:
        assert result.groups["a"]["discrimination"] == {"Product": discrimination}


def test_a_believed_discrimination_is_not_tied_to_the_rates(tmp_path):
    (tmp_path / "own.bl").write_text("def Mine(S, M, M') = S & ~(M <-> M')")
    given = {"definition": f"{tmp_path}/own.bl:Mine", "beliefs": RELEASED / "belief_model_v1.json"}
    result = audit(TABLE, group="g", prediction="p", logic="Product", **given)
    assert verdicts(result) == ["not-standard"]


ERRORS = {
    "g": list("aaaabbbb"),
    "y": [0, 0, 1, 1, 0, 0, 1, 1],
    "p": [0, 1, 0, 1, 0, 0, 1, 1],
}


def test_the_catalogues_equalized_odds_sees_what_parity_does_not():
    def biases(name, **given):
        definition = f"axioms/catalogue.bl:{name}"
        found = bl_verify.audit(
            ERRORS, group="g", prediction="p", definition=definition, logic="Lukasiewicz", **given
        )
        return [group["bias"]["Lukasiewicz"] for group in found.to_dict()["groups"].values()]

    assert biases("difference", membership=1) == [0, 0]
    assert biases("equalized_odds", label="y", membership=1) == [0.5, 0.5]
    with pytest.raises(bl_verify.InputError, match="need the true classes"):
        biases("equalized_odds")


def test_an_audit_runs_in_an_imported_t_norm(tmp_path):
    (file := tmp_path / "mine.bl").write_text(
        "tnorm Mine(x, y): conjunction x * y residuum if x <= y then 1 else y / x"
    )
    given = {"group": "g", "prediction": "p", "label": "y", "metric": "accuracy"}
    found = bl_verify.audit(ERRORS, **given, logic="Mine, Product", imports=file).to_dict()
    first, _ = found["groups"].values()
    assert first["bias"] == {"Mine": 0.5, "Product": 0.5}
