"""A gate passes only a table that meets its rule, and only if it could have failed."""

import json
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

from bl_verify import InputError
from tests.audits import FOUR_FIFTHS, audited, said, table_of
from tests.folders import EXAMPLES

LOGICS = ("Godel", "Product", "Lukasiewicz")
STEPS = table_of(a=(60, 100), b=(52, 100), c=(45, 100))
SHUT_OUT = table_of(a=(450, 450), b=(450, 450), c=(0, 100))
EQUAL = table_of(a=(5, 10), b=(5, 10))


def rule(name):
    return f"axioms/catalogue.bl:{name}"


def column(result, key):
    return [group[key] for group in result.groups.values()]


@pytest.mark.parametrize("logic", LOGICS)
def test_a_small_group_counts_in_full(command, logic):
    assert command(SHUT_OUT, "--fail-under", 0.8, "--gate", "rawl", "--logic", logic).exit_code == 1


@pytest.mark.parametrize(
    ("membership", "expected"),
    [
        (None, [1, 1, 1]),
        ("share", [0.45, 0.45, 0.1]),
        ({"c": "share", "a": 0.5}, [0.5, 1, 0.1]),
        ({None: "share", "c": 1}, [0.45, 0.45, 1]),
    ],
)
def test_memberships(membership, expected):
    assert column(audited(SHUT_OUT, membership=membership), "membership") == expected


def test_against_the_highest_gives_impact_ratios(command):
    found = json.loads(command(STEPS, "--against", "highest", "--format", "json").stdout)
    assert [of["prule"] for of in found["groups"].values()] == pytest.approx([1, 52 / 60, 0.75])
    assert found["compared_with"] == "the highest group, `a`"


def test_against_the_furthest():
    assert column(audited(STEPS, against="furthest"), "cv") == pytest.approx([0.15, 0.08, 0.15])


def test_the_highest_is_by_the_metric_and_in_each_stratum():
    table = {"g": [*"aaaabbbb"], "y": [0, 0, 1, 1] * 2, "p": [1, 1, 1, 0, 0, 0, 1, 1]}
    table["d"] = [*"xy"] * 4
    for metric, name in (("positive_rate", "a"), ("tpr", "b"), ("auc", "b")):
        found = audited(table, label="y", score="p", metric=metric, against="highest")
        assert found.to_dict()["compared_with"] == f"the highest group, `{name}`"
        assert found.groups[name]["abroca"] == 0
    strata = audited(table, label="y", metric="accuracy", within="d", against="highest").strata
    assert [column(of, "bias")[0]["Product"] for of in strata.values()] == [0.5, 1]


def test_a_group_may_be_called_highest():
    table = table_of(highest=(1, 4), lowest=(2, 4))
    with pytest.raises(InputError, match=r"group:highest.*rate:highest"):
        audited(table, against="highest")
    assert column(audited(table, against="group:highest"), "cv") == [0, 0.25]
    assert column(audited(table, against="rate:highest"), "cv") == [0.25, 0]
    assert column(audited(table, definition=rule("four_fifths"), logic="Godel"), "cv") == [0.25, 0]


@pytest.mark.parametrize("against", ["rest", "all", "highest", "furthest", "a"])
def test_a_lone_group_passes_no_gate(against):
    assert audited(table_of(a=(1, 2)), against=against, fail_under=0.5).exit_code == 1


@pytest.mark.parametrize("logic", LOGICS)
@pytest.mark.parametrize(
    ("table", "exit_code"),
    [(STEPS, 1), (table_of(a=(90, 100), b=(40, 100)), 1), (table_of(a=(60, 100), b=(48, 100)), 0)],
)
def test_four_fifths_is_of_the_highest_rate(command, logic, table, exit_code):
    flags = "--definition", rule("four_fifths"), "--fail-under", 0.9, "--logic", logic
    assert command(table, *flags).exit_code == exit_code


@pytest.mark.parametrize(
    ("name", "against"), [("four_fifths", "rest"), ("four_fifths", "b"), ("gamma_subgroup", "all")]
)
def test_a_rule_keeps_its_own_comparison(command, name, against):
    result = command(STEPS, "--definition", rule(name), "--against", against)
    assert (result.exit_code, "is stated `against" in result.stderr) == (2, True)


def within(rates, limit):
    return all(abs(a - b) <= limit for a, b in combinations(rates, 2))


def in_ratio(rates):
    return 5 * min(rates) >= 4 * max(rates)


TENTH = Fraction(1, 10)
PAIRWISE = {
    "four_fifths": lambda rates, *_: in_ratio(rates),
    "difference": lambda rates, *_: within(rates, TENTH),
    "differential": lambda rates, *_: in_ratio(rates) and in_ratio([1 - r for r in rates]),
    "equalized_odds": lambda _, fprs, tprs: within(fprs, TENTH) and within(tprs, TENTH),
}


@pytest.mark.parametrize("name", PAIRWISE)
def test_the_catalogues_rules_hold_between_every_pair_in_every_logic(name):
    """Each stratum is a table of four groups, with 20 rows of each label."""
    hits = np.random.default_rng(0).integers(0, 4, (24, 4, 2))
    hits = hits + np.arange(24)[:, None, None] % 3 * 6 + 1
    d, g, y, at = np.indices((*hits.shape, 20)).reshape(4, -1)
    table = {"d": d, "g": g, "y": y, "p": at < hits[d, g, y]}
    strata = audited(table, label="y", within="d", definition=rule(name)).strata
    verdicts = set()
    for counts, stratum in zip(hits.tolist(), strata.values(), strict=True):
        errors = ([Fraction(of[label], 20) for of in counts] for label in (0, 1))
        holds = PAIRWISE[name]([Fraction(sum(of), 40) for of in counts], *errors)
        assert [of["fair"] == 1 for of in stratum.overall.values()] == [holds] * 3
        verdicts.add(holds)
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    ("table", "exit_code"),
    [(table_of(a=(60, 100), b=(40, 100)), 1), (table_of(a=(500, 995), b=(0, 5)), 0)],
)
def test_a_rule_about_shares_keeps_them(table, exit_code):
    result = audited(table, definition=rule("gamma_subgroup"), fail_under=1)
    assert result.exit_code == exit_code
    assert column(result, "membership") == [of / result.rows for of in column(result, "n")]


def test_those_shares_are_of_the_rows_that_the_rate_counts():
    table = {"g": [*"aaaabbbb"], "y": [0, 1, 1, 1, 0, 0, 0, 1], "p": [1, 0] * 4}
    options = {"definition": rule("SubgroupViolation"), "logic": "Product", "metric": "fpr"}
    assert column(audited(table, label="y", **options), "membership") == [0.25, 0.75]


def test_a_share_does_not_cancel_a_broken_rule_unasked():
    table = table_of(a=(60, 100), b=(40, 100))
    options = {"definition": rule("gamma_subgroup"), "fail_under": 1, "logic": "Lukasiewicz"}
    with pytest.raises(InputError, match="share of the rows cancels it"):
        audited(table, **options)
    assert audited(table, membership="share", **options)
    assert audited(table_of(a=(51, 100), b=(50, 100)), **options)


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("positive_rate_gap <= 10", "cannot fail"),
        ("positive_rate_gap <= 1", "cannot fail"),
        ("positive_rate_ratio >= 0", "cannot fail"),
        ("positive_rate_ratio >= 0.8 or positive_rate_ratio < 0.9", "cannot fail"),
        ("positive_rate_ratio + positive_rate_gap <= 1", "cannot fail"),
        ("positive_rate_gap -> 1", "cannot fail"),
        (f"{FOUR_FIFTHS} and positive_rate_gap <= 10", "cannot fail, whatever `positive_rate_gap`"),
        ("positive_rate_ratio >= 80", "no table can meet"),
    ],
)
def test_a_foregone_requirement_is_refused(command, condition, cause):
    result = command(EQUAL, "--require", condition)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


@pytest.mark.parametrize(
    "condition",
    [
        "positive_rate_gap < 1",
        "100 * positive_rate_gap <= 10",
        "0.8 <= positive_rate_ratio <= 1.25",
        "0 <= positive_rate_gap <= 0.1",
        "positive_rate_gap != 1/3",
    ],
)
def test_a_requirement_that_could_fail_passes(condition):
    assert audited(EQUAL, require=condition)


NECESSITY = {"definition": f"{EXAMPLES / 'business_necessity.bl'}:business_necessity"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"fail_under": 0}, "never under 0"),
        ({"fail_under": 1, "membership": 0}, "Fair is at least 1"),
        ({"fail_under": 0.8, "membership": 0.2, "gate": "rawl"}, "Rawl is at least 0.8"),
        ({"fail_under": 0.8, "membership": {"a": 0.1, "b": 0.2}, "gate": "rawl"}, "at least 0.8"),
        ({"fail_under": 0.6, "membership": 0.2, "logic": "Lukasiewicz"}, "at least 0.6"),
        ({"fail_under": 1, "set": {"B": 0.1}, **NECESSITY}, "is always 0"),
        ({"fail_under": 1, "definition": rule("gamma_subgroup"), "membership": 1}, "at least 1"),
    ],
)
def test_a_gate_that_cannot_fail_is_refused(options, cause):
    with pytest.raises(InputError, match=f"this gate cannot fail: .*{cause}"):
        audited(EQUAL, **options)


@pytest.mark.parametrize(
    "options",
    [
        {"fail_under": 0.001},
        {"fail_under": 0.81, "membership": 0.2, "gate": "rawl"},
        {"fail_under": 0.8, "membership": {"a": 0.1}, "gate": "rawl"},
        {"fail_under": 0.61, "membership": 0.2, "logic": "Lukasiewicz"},
        {"set": {"B": 0.1}, "logic": "Product", **NECESSITY},
    ],
)
def test_a_gate_that_could_fail_passes(options):
    assert audited(EQUAL, **options)


@pytest.mark.parametrize(
    ("item", "can_fail"),
    [
        ("bias 0 * E", False),
        ("bias max(0, M - M') against highest", False),
        ("bias max(0, M - M')", True),
        ("bias if E = 1/3 then 1 else 0", True),
    ],
)
def test_the_prover_tells_whether_a_definition_can_fail(tmp_path, command, item, can_fail):
    (tmp_path / "own.bl").write_text(f"var S, E, M, M' fairness mine in Product: {item}")
    result = command(EQUAL, "--definition", tmp_path / "own.bl", "--fail-under", 1)
    assert result.exit_code == (0 if can_fail else 2)
    assert ("is always 0" in result.stderr) != can_fail


def test_a_flag_is_bad_news():
    table = table_of(a=(5, 100), b=(45, 100)) | {"y": [0, 1] * 100}
    usual = audited(table, label="y")
    result = audited(table, label="y", favourable="negative", require="positive_rate_ratio >= 0.5")
    assert (result.ok, column(result, "positive_rate")) == (True, [0.95, 0.55])
    assert result.extremes["positive_rate"]["ratio"] == 55 / 95
    assert "`b` fares worst: its favourable rate is 0.550" in said(result)
    low, high = usual.groups["a"]["intervals"]["positive_rate"]
    assert result.groups["a"]["intervals"]["positive_rate"] == pytest.approx([1 - high, 1 - low])
    for rate in ("fpr", "fnr", "tpr", "ppv", "accuracy"):
        assert result.extremes[rate] == usual.extremes[rate]
