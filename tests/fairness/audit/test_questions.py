"""The questions that users bring: who fares worst, does it pass, and can the sample tell."""

import json
from collections import Counter

import pytest

from bl_verify import InputError, audit
from bl_verify.fairness.audit.intervals import wilson
from tests.audits import FOUR_FIFTHS, audited, said, table_of

SHUT_OUT = table_of(large=(475, 950), small=(0, 50))


def test_a_small_group_is_shut_out(command):
    result = command(SHUT_OUT, "--require", FOUR_FIFTHS)
    assert result.exit_code == 1
    assert result.stdout.endswith(f"FAILED: `{FOUR_FIFTHS}`, as positive_rate_ratio is 0.\n")
    gate = "--gate", "rawl", "--fail-under", "0.9", "--against", "large"
    assert command(SHUT_OUT, *gate).exit_code == 1
    gated = command(SHUT_OUT, *gate, "--membership", "share")
    assert gated.exit_code == 0
    assert "only because the membership of `small` is small (0.050)" in said(gated.stdout)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (table_of(large=(475, 950), small=(24, 50)), {"logic": "Product", "fail_under": 0.9}),
        (table_of(large=(475, 950), small=(25, 50)), {"fail_under": 1}),
        (SHUT_OUT, {"fail_under": 0.99}),
        (SHUT_OUT, {"fail_under": 0.5, "logic": "Lukasiewicz"}),
    ],
)
def test_a_gate_that_owes_nothing_to_membership_has_no_warning(table, options):
    assert audited(table, gate="rawl", against="large", membership="share", **options).notes == []


def test_nearly_equal():
    result = audited(table_of(a=(500, 1000), b=(501, 1000)), require=FOUR_FIFTHS)
    assert result.to_dict()["requirements"] == [{"condition": FOUR_FIFTHS, "holds": True}]
    assert (result.ok, result.notes) == (True, [])
    assert "cannot tell this from chance" in said(result)


def test_the_worst_pair():
    result = audited(table_of(a=(60, 100), b=(53, 100), c=(46, 100)), require=FOUR_FIFTHS)
    found = result.extremes["positive_rate"]
    assert (found["lowest"], found["highest"], found["gap"]) == ("c", "a", 0.14)
    assert found["ratio"] == pytest.approx(0.766667, abs=1e-6)
    assert "`c` fares worst" in said(result)
    assert "0.460, against 0.600 for `a`" in said(result)
    assert "cannot settle" in result.notes[0]
    assert "it fails here" in result.notes[0]


def test_a_tiny_extreme_does_not_borrow_the_certainty_of_others():
    result = audited(table_of(a=(700, 1000), b=(500, 1000), c=(0, 1)))
    assert "Of the groups large enough to judge, `b` fares worst" in said(result)
    assert "more than chance. With `c`, too small to judge, the gap is 0.700" in said(result)
    result = audited(table_of(a=(700, 1000), b=(500, 1000), c=(0, 1)), min_size=1)
    assert "cannot tell that from chance, but it shows that `b` is below `a`" in said(result)


@pytest.mark.parametrize(
    ("condition", "holds", "is_close"),
    [
        (FOUR_FIFTHS, True, True),
        ("positive_rate_ratio > 0.8", False, True),
        ("positive_rate_gap <= 1/10", True, True),
        ("positive_rate_gap <= 0.5 and positive_rate_ratio >= 0.3", True, False),
        ("positive_rate_gap = 0.12", False, True),
        ("0.8 -> positive_rate_ratio", True, True),
        ("positive_rate_ratio & positive_rate_ratio >= 0.62", False, True),
        ("1 / (positive_rate_gap - 0.1) > 0", False, True),
    ],
)
def test_a_requirement_is_decided_exactly(condition, holds, is_close):
    result = audited(table_of(a=(40, 100), b=(50, 100)), require=[condition])
    assert (result.ok, any("cannot settle" in note for note in result.notes)) == (holds, is_close)


def test_an_undefined_value_never_passes():
    table = {"g": list("aabbcc"), "y": [1, 1, 0, 1, 0, 1], "p": [1, 0, 1, 0, 1, 0]}
    conditions = ["fpr_gap < 1", "not fpr_gap = 1", "equalized_odds_gap < 1", "fnr_gap >= 1/2"]
    result = audited(table, label="y", require=[*conditions, "fnr_gap >= 1/2 or fpr_ratio > 0"])
    assert [of["holds"] for of in result.requirements] == [False, False, False, True, False]
    fpr = result.extremes["fpr"]
    assert (fpr["gap"], fpr["among_defined"]["gap"]) == (None, 0)
    assert fpr["undefined"] == "in `a`, no row has a negative label"
    assert not audited(table_of(a=(1, 2)), require="positive_rate_gap < 1")


def test_weights(command):
    """Prompted by fairlearn issue 1400."""
    table = {"g": "aabb", "p": [1, 0, 1, 0], "w": [3, 1, 2, 2]}
    found = json.loads(command(table, "--sample-weight", "w", "--format", "json").stdout)
    a, b = found["groups"].values()
    assert (a["positive_rate"], b["positive_rate"], a["effective_n"], a["n"]) == (0.75, 0.5, 1.6, 2)
    assert a["intervals"]["positive_rate"] == pytest.approx(wilson(0.75, 1.6, 0.95))
    assert b["intervals"]["positive_rate"] == pytest.approx([0.095, 0.905], abs=1e-3)
    refused = command(table | {"w": [3, 1, -2, 2]}, "--sample-weight", "w")
    assert refused.exit_code == 2
    assert "line 4: column `w` holds -2" in refused.stderr


@pytest.mark.parametrize("scale", ["", "e-200", "e200"])
def test_equal_weighted_rates_are_exactly_fair(scale):
    weights = [f"{weight}{scale}" for weight in (0.1, 0.2, 0.7, 30.3, 70.7)]
    table = {"g": list("aaabb"), "p": [1, 1, 0, 1, 0], "w": weights}
    assert audited(table, sample_weight="w", fail_under=1, require="positive_rate_gap = 0")


def test_a_group_with_no_weight_has_no_rate():
    table = {"g": list("aabb"), "p": [1, 0, 1, 0], "w": [0, 0, 2, 2]}
    result = audited(table, sample_weight="w", label="p", score="p", verbose=True)
    assert result.groups["a"]["undefined"]["positive_rate"] == "every row has the weight 0"
    assert "cannot be compared" in said(result)


def test_a_weighted_table_of_one_class_has_no_curve():
    table = {"g": ["a", "b"], "p": [1, 1], "w": [1, 2]}
    assert audited(table, sample_weight="w", label="p", score="p").groups["a"]["auc"] is None


def departments(**strata):
    tables = [table_of(**groups) for groups in strata.values()]
    names = [name for name, table in zip(strata, tables, strict=True) for _ in table["g"]]
    return {"d": names} | {key: [cell for table in tables for cell in table[key]] for key in "gp"}


def test_strata(command):
    """Prompted by mlr3fairness issue 66."""
    table = departments(x={"m": (64, 80), "w": (16, 20)}, y={"m": (4, 20), "w": (16, 80)})
    gates = "--require", "positive_rate_gap <= 0.01", "--fail-under", "1"
    assert command(table, *gates).exit_code == 1
    result = command(table, *gates, "--within", "d", "--format", "json")
    found = json.loads(result.stdout)
    assert (result.exit_code, found["extremes"]["positive_rate"]["gap"]) == (0, 0.36)
    assert [of["extremes"]["positive_rate"]["gap"] for of in found["strata"].values()] == [0, 0]
    assert "Within each `d`, there is no gap" in command(table, "--within", "d").stdout


@pytest.mark.parametrize("gate", [{"require": FOUR_FIFTHS}, {"fail_under": 1}])
def test_one_stratum_fails_what_the_whole_table_passes(gate):
    table = departments(x={"m": (8, 10), "w": (2, 10)}, y={"m": (2, 10), "w": (8, 10)})
    assert audited(table, **gate)
    result = audited(table, within="d", **gate)
    assert (result.exit_code, result.strata["x"].exit_code) == (1, 1)
    assert "in each stratum. In `x`," in said(result)


@pytest.mark.parametrize("columns", [{}, {"label": "p", "score": "p"}])
def test_a_stratum_may_lack_a_named_group(columns):
    table = departments(x={"a": (1, 2), "b": (1, 2)}, y={"b": (1, 2), "c": (1, 4)})
    result = audited(table, within="d", against="a", membership={"a": 1}, verbose=True, **columns)
    assert result.strata["x"].groups["a"]["membership"] == 1
    assert "(the group `a`), there are no rows" in result.strata["y"].groups["c"]["undefined"]["cv"]
    assert "In `y`: Rates" in str(result)


AGES = {"g": range(18, 91), "p": [1] * 7 + [0] * 66}


def test_a_number_as_the_group(command):
    """Prompted by fairlearn pull request 157."""
    found = json.loads(command(AGES, "--bins", "G=25,45,1000", "--format", "json").stdout)
    sizes = {name: group["n"] for name, group in found["groups"].items()}
    assert list(sizes.items()) == [
        ("under 25", 7),
        ("25 to under 45", 20),
        ("45 to under 1000", 46),
    ]
    assert found["notes"] == []
    assert "--bins g=42,66" in said(command(AGES).stdout)
    assert 'bins={"g": [42, 66]}' in audited(AGES).notes[0]


@pytest.mark.parametrize(("missing", "last"), [("drop", []), ("group", ["(missing)"])])
def test_a_missing_number_has_no_bin(missing, last):
    table, bins = {"g": ["1,5", "NA", "2,5"], "p": [1, 0, 1]}, {"g": [2.5]}
    with pytest.raises(InputError, match="row 2"):
        audited(table, bins=bins)
    found = audited(table, bins=bins, missing=missing).groups
    assert list(found) == ["under 2.5", "2.5 and over", *last]


@pytest.mark.parametrize(("threshold", "words"), [(0.95, "nobody"), (0, "everybody")])
def test_a_threshold_beyond_every_score(threshold, words):
    [note] = audited({"g": ["a", "b"], "p": [0.1, 0.9]}, threshold=threshold).notes
    assert note.startswith(f"{words} is predicted positive, because the threshold {threshold} is")
    assert note.endswith("runs from 0.1 to 0.9")


def test_a_mean_needs_no_prediction():
    table = {"g": list("ab") * 200, "e": [0.1, 0.2, 0.12, 0.22] * 100}
    result = audit(table, group="g", metric="mean", value="e", require="mean_gap = 0.1")
    assert (result.ok, list(result.extremes), result.groups["a"]["mean"]) == (True, ["mean"], 0.11)
    assert result.groups["a"]["intervals"]["mean"] == pytest.approx([0.11, 0.11], abs=0.01)
    assert "`b` fares worst, if less is better" in said(result)
    assert result.figure().axes[0].get_title() == "mean"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"require": "positive_ratio >= 0.8"}, "did you mean `positive_rate_ratio`"),
        ({"require": "fpr_gap <= 0.1"}, "`fpr_gap` needs the true labels"),
        ({"require": "positive_rate_ratio"}, "in quotes"),
        ({"require": "1 > 0"}, "compares no gap"),
        ({"require": "positive_rate_gap <="}, "<require>"),
        ({"prediction": None}, "needs the predictions"),
        ({"prediction": None, "value": "p"}, 'metric="mean"'),
        ({"metric": "mean"}, "needs the values"),
        ({"metric": "mean", "value": "x"}, "row 2: .*7, which is not between 0 and 1"),
        ({"bins": {"x": [3]}}, "makes no groups"),
        ({"bins": {"g": [3]}}, "not a number"),
        ({"bins": [3]}, "must name a column"),
        *(({"bins": {"x": c}}, "rising") for c in (3, [], [2, 1], [1, 1], ["a"], [float("inf")])),
        ({"within": "G"}, "is both"),
        ({"label": [0, 1]}, "must be a column's name"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        audited({"g": ["a", "b"], "p": [0, 1], "x": [0, 7]}, **options)


@pytest.mark.parametrize(
    ("logic", "bias", "rule"),
    [
        ("Lukasiewicz", "S & E", "a gap of up to 0.950 counts as fair"),
        ("Godel", "S & E", "any gap at all counts as unfair, though the widest has a bias of only"),
        ("Product", "S & E & !~(1/5 -> E)", "a ratio down to 0.800 counts as fair"),
        ("Product", "0 * S * E", "any gap counts as fair"),
        ("Product", "S \\/ E", "not even equal rates count as fair"),
        (
            "Product",
            "max(0, M' - M - 0.1)",
            "against 0.500, a positive rate from 0.400 to 1 counts",
        ),
        ("Lukasiewicz[0,1/2]", "S & E", "any gap at all counts as unfair"),
    ],
)
def test_the_rule_of_thumb_comes_from_the_definition(tmp_path, logic, bias, rule):
    (tmp_path / "own.bl").write_text(f"def Mine(S, E, M, M') = {bias}")
    own = {} if bias == "S & E" else {"definition": f"{tmp_path}/own.bl:Mine"}
    text = said(audited(SHUT_OUT, logic=logic, membership="share", verbose=not own, **own))
    assert "for `small`:" in text
    assert f" logic, {rule}" in text


def test_five_groups_fit_a_screen():
    table = table_of(**{f"group {k}": (10 * k, 100) for k in range(1, 6)})
    table["y"] = [0, 1] * 250
    brief, full = (str(audited(table, label="y", verbose=v)).splitlines() for v in (False, True))
    assert len(brief) <= 40 < len(full)
    assert max(map(len, brief)) <= 100
    assert brief[1].startswith("`group 1` fares worst")


def test_a_doubtful_gap_in_the_errors_does_not_hide_a_certain_one():
    cells = {("a", 0, 1): 200, ("a", 0, 0): 800, ("b", 0, 1): 50, ("b", 0, 0): 950}
    cells |= {("a", 1, 1): 2, ("b", 1, 1): 1, ("b", 1, 0): 1}
    group, label, prediction = zip(*Counter(cells).elements(), strict=True)
    text = " ".join(str(audit(group=group, label=label, prediction=prediction)).split())
    assert "may be chance. But the sample shows that `a` has a higher false positive rate" in text


@pytest.mark.parametrize(("given", "shown"), [({"against": "highest"}, True), ({}, False)])
def test_impact_ratios(given, shown):
    result = audited(table_of(a=(60, 100), b=(52, 100), c=(45, 100)), **given)
    for key in ("impact_ratio", *["prule"] * shown):
        assert [of[key] for of in result.groups.values()] == [1, 52 / 60, 0.75]
    assert ("c 100 0.450 0.356-0.548 0.750" in said(result)) == shown


def test_a_flag_is_bad_news():
    result = audited(table_of(a=(5, 100), b=(45, 100)), favourable="negative")
    assert (
        result.groups["b"]["impact_ratio"] == result.extremes["positive_rate"]["ratio"] == 55 / 95
    )
    assert "`b` fares worst: its favourable rate is 0.550" in said(result)


@pytest.mark.parametrize("gap", [[], [None]])
def test_a_code_for_unknown_shows_in_its_bin(gap):
    """Prompted by Fair-Code issue 431."""
    ages = [-999, *range(18, 91), 999, *gap]
    table = {"g": ages, "p": [at % 2 for at in range(len(ages))]}
    result = audited(table, bins={"g": [25, 45, 2000]}, missing="group")
    assert result.to_dict()["bins"]["g"] == {
        "under 25": {"least": -999, "greatest": 24},
        "25 to under 45": {"least": 25, "greatest": 44},
        "45 to under 2000": {"least": 45, "greatest": 999},
    }
    assert "under 25 -999 24" in said(result)


@pytest.mark.parametrize(
    "asked",
    [{"verbose": True}, {"fail_under": 0.5}, {"definition": "axioms/catalogue.bl:four_fifths"}],
)
def test_the_totals_come_only_when_asked_for(asked):
    text = said(audited(SHUT_OUT))
    assert "Lukasiewicz reads the gap, Product the ratio" in text
    assert not any(word in text for word in ("Rawl", "Unbias", "rule of thumb", "membership"))
    assert "Unbias" in said(audited(SHUT_OUT, logic="Product", **asked))


@pytest.mark.parametrize(
    ("groups", "headline"),
    [
        ({"b": (500, 1000), "c": (0, 20)}, "Of the groups large enough to judge, `b` fares worst"),
        ({"b": (500, 1000), "c": (1, 1)}, "Of the groups large enough to judge, `b` fares worst"),
        ({"b": (1, 25), "c": (0, 1)}, "`b` fares worse than `a`"),
        ({"b": (690, 1000), "c": (0, 20)}, "`c` fares worst"),
    ],
)
def test_the_headline_is_about_a_gap_that_the_sample_can_tell(groups, headline):
    assert str(audited(table_of(a=(700, 1000), **groups))).splitlines()[1].startswith(headline)


def test_so_is_that_of_an_audit_with_parts():
    table = table_of(a=(140, 200), b=(60, 200), c=(0, 1))
    table |= {"h": [at % 20 for at in range(401)], "q": [1, 0] * 200 + [0]}
    marginals = audited(table, group="g,h", marginals=True, logic="Product")
    assert str(marginals).splitlines()[1].startswith("By `g` alone, of the groups large enough")
    text = said(audited(table, prediction="p,q"))
    assert "large enough to judge is narrowest for `q`, at 0, and widest for `p`, at 0.400" in text
