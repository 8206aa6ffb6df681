import json
from pathlib import Path

import pandas as pd
import pytest

import bl_verify
from tests.folders import EXAMPLES

LOANS, POST = EXAMPLES / "loans.csv", EXAMPLES / "gerrymandering.csv"
ON_POST = ["--protected", "race,gender", "--prediction", "predicted", "--label", "label"]
ON_LOANS = ["--protected", "race,gender,age", "--prediction", "approved", "--label", "repaid"]
QUICK = ["--shuffles", "0"]


def found(run, *args):
    result = run("subgroups", *args, "--format", "json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def assert_reproduces(worst, members, labels, predictions):
    inside = predictions[(members == 1) & (labels == 0)]
    base_rate = predictions[labels == 0].mean()
    violation = len(inside) / len(labels) * abs(inside.mean() - base_rate)
    figures = [worst[key] for key in ("size", "rate", "base_rate", "violation")]
    assert figures == pytest.approx([members.sum(), inside.mean(), base_rate, violation])


@pytest.mark.parametrize("metric", ["fpr", "fnr", "positive_rate", "equalized_odds"])
@pytest.mark.parametrize("family", ["conjunction", "linear"])
def test_the_gerrymander_is_found(run, metric, family):
    result = found(
        run, POST, *ON_POST, *QUICK, "--metric", metric, "--family", family, "--effort", 0.02
    )
    assert result["worst"]["violation"] == (1 / 8 if metric == "positive_rate" else 1 / 16)
    assert (result["worst"]["size"], result["worst"]["base_rate"]) == (2, 0.5)
    assert result["optimal"] is (family == "conjunction")


def test_each_attribute_alone_is_fair_and_the_limit_is_stated(run):
    text = " ".join(run("subgroups", POST, *ON_POST, "--depth", 1).stdout.split())
    assert "No subgroup was found" in text
    assert "no worse among all conjunctions on at most 1 column" in text


@pytest.mark.parametrize(("direction", "rate"), [("higher", 1), ("lower", 0)])
def test_either_direction_can_be_asked_for(run, direction, rate):
    worst = found(run, POST, *ON_POST, *QUICK, "--direction", direction)["worst"]
    assert (worst["rate"], worst["direction"]) == (rate, direction)


def test_eight_rows_could_be_chance_and_six_hundred_are_not(run):
    assert found(run, POST, *ON_POST)["chance"]["exceeds_chance"] is False
    assert found(run, LOANS, *ON_LOANS)["chance"]["exceeds_chance"] is True


@pytest.mark.parametrize("family", ["conjunction", "linear"])
def test_the_members_give_the_figures_and_the_bias_of_audit(run, tmp_path, family):
    flags = ["--family", family, "--effort", 0.05, "--write-members", tmp_path / "members.csv"]
    worst = found(run, LOANS, *ON_LOANS, *QUICK, *flags)["worst"]
    table = pd.read_csv(LOANS).join(pd.read_csv(tmp_path / "members.csv"))
    assert_reproduces(worst, table["member"], table["repaid"], table["approved"])
    audit = bl_verify.audit(
        table,
        group="member",
        prediction="approved",
        label="repaid",
        metric="fpr",
        membership="share",
    )
    for key in ("discrimination", "bias", "fair"):
        assert worst[key] == pytest.approx(audit.groups["1"][key])


@pytest.mark.parametrize("family", ["conjunction", "linear"])
def test_the_order_of_the_rows_does_not_matter(family):
    table = pd.read_csv(LOANS)
    given = {"protected": "race,age,income", "prediction": "score", "label": "repaid"}
    given |= {"family": family, "probabilities": True, "effort": 0.02, "shuffles": 19}
    first = bl_verify.subgroups(table, **given)
    second = bl_verify.subgroups(table[::-1], **given)
    assert first.to_dict() == second.to_dict()
    assert first.members.tolist() == second.members[::-1].tolist()


@pytest.mark.parametrize(
    ("flags", "code", "said"),
    [
        (["--gamma", 0.0625], 0, "Passed"),
        (["--gamma", 0.06], 1, "Failed"),
        (["--gamma", 0.1, "--family", "linear", "--effort", 0.01], 3, "Undecided"),
    ],
)
def test_gamma_is_a_gate(run, flags, code, said):
    result = run("subgroups", POST, *ON_POST, *QUICK, *flags)
    assert (result.exit_code, said in result.stdout) == (code, True)


def test_a_time_limit_gives_the_best_so_far_and_a_bound(run):
    result = found(run, LOANS, *ON_LOANS, *QUICK, "--timeout", 1e-9)
    assert (result["optimal"], result["timed_out"]) == (False, True)
    truth = found(run, LOANS, *ON_LOANS, *QUICK)["worst"]["violation"]
    assert 0 < result["worst"]["violation"] <= truth <= result["upper_bound"]


def test_equalized_odds_is_the_worse_of_two_rates_and_says_which(run):
    flipped = pd.read_csv(LOANS).eval("repaid = 1 - repaid").eval("approved = 1 - approved")
    given = {"protected": "race,gender,age", "prediction": "approved", "label": "repaid"}
    both = bl_verify.subgroups(flipped, metric="equalized_odds", shuffles=19, **given)
    alone = found(run, LOANS, *ON_LOANS, *QUICK)["worst"]
    assert (both.worst["metric"], both.worst["violation"]) == ("fnr", alone["violation"])
    assert "Its false negative rate is" in str(both)
    assert both.to_dict()["chance"]["exceeds_chance"]


@pytest.mark.parametrize("family", [{"thresholds": 3}, {"family": "linear", "effort": 0.02}])
def test_weights_give_the_figures_of_repeated_rows(family):
    table = pd.read_csv(LOANS).assign(w=lambda rows: rows["age"] % 4)
    given = {"protected": "race,gender,age", "prediction": "approved", "label": "repaid"}
    given |= {"shuffles": 0, **family}
    weighted = bl_verify.subgroups(table, sample_weight="w", **given)
    repeated = bl_verify.subgroups(table.loc[table.index.repeat(table["w"])], **given)
    for key in ("violation", "rate", "base_rate", "others_rate", "share", "bias", "summary"):
        assert weighted.worst[key] == pytest.approx(repeated.worst[key]), key
    assert len(weighted.members) == 600
    given |= {"sample_weight": "debt", "shuffles": 0 if "family" in family else 19}
    forwards, backwards = (bl_verify.subgroups(table[::step], **given) for step in (1, -1))
    assert forwards.to_dict() == backwards.to_dict()
    assert "counts by its weight in `w`" in str(weighted)


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ([1, -1, 1], "a weight cannot be negative"),
        ([1, None, 1], "has no value"),
        ([0, 0, 1], "every row with a weight above 0 is positive"),
    ],
)
def test_bad_weights_are_refused(weights, cause):
    table = {"g": ["a", "b", "b"], "p": [0, 1, 1], "y": [0, 0, 1], "w": weights}
    with pytest.raises(bl_verify.InputError, match=cause):
        bl_verify.subgroups(table, protected="g", prediction="p", label="y", sample_weight="w")


def test_codes_can_be_read_as_categories():
    table = {"code": [1, 2, 3, 4], "predicted": [1, 1, 0, 0]}
    given = {"protected": "code", "prediction": "predicted", "metric": "positive_rate"}
    assert bl_verify.subgroups(table, **given).worst["description"] == "code >= 3"
    assert bl_verify.subgroups(table, categorical="code", **given).worst["size"] == 1


def test_one_bad_cell_does_not_turn_numbers_into_categories():
    table = {"age": [*map(str, range(29)), "abt 30"], "p": [0, 1] * 15}
    given = {"protected": "age", "prediction": "p", "metric": "positive_rate", "shuffles": 0}
    with pytest.raises(bl_verify.InputError, match="row 30: error: column `age` holds `abt 30`"):
        bl_verify.subgroups(table, **given)
    assert bl_verify.subgroups(table, categorical="age", **given).worst["size"] == 1


def test_a_row_left_out_keeps_its_place_and_names_stay_text(run, tmp_path):
    table = tmp_path / "t.csv"
    table.write_text("g,label,predicted\n<b>\x1b[1m,0,1\n,0,1\nb,0,0\nb,1,1\n")
    given = {"protected": "g", "prediction": "predicted", "label": "label", "missing": "drop"}
    outcome = bl_verify.subgroups(table, write_members=tmp_path / "m.csv", **given)
    assert (tmp_path / "m.csv").read_text() == 'member\n1\n""\n0\n0\n'
    assert "left out" in str(outcome)
    assert "\x1b" not in str(outcome)
    assert "<b>" not in outcome._repr_html_()


@pytest.mark.parametrize(
    "rows",
    ["a,1,1\n,0,1\nb,0,0", "a,1,high\nb,0,low", "a,1,0.9\nb,0,0.2", "a,1,1\nb,0,0,0", ""],
)
def test_bad_tables_get_the_errors_of_audit(run, tmp_path, rows):
    (table := tmp_path / "t.csv").write_text(f"group,label,predicted\n{rows}\n")
    columns = ["group", "--prediction", "predicted", "--label", "label"]
    ours, audit = (
        run("subgroups", table, "--protected", *columns),
        run("audit", table, "--group", *columns),
    )
    assert (ours.exit_code, ours.stderr) == (2, audit.stderr)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--gamma", 0], "--gamma must be a number above 0 and below 1"),
        (["--timeout", "nan"], "--timeout must be a number above 0"),
        (["--effort", "inf"], "--effort must be"),
        (["--depth", 0], "--depth must be a whole number from 1 up"),
        (["--depth", 2, "--family", "linear"], "--depth limits conjunctions"),
        (["--shuffles", 5], "too few"),
        (["--seed", -1], "--seed must be"),
        (["--logic", "BL"], "no single value"),
        (["--protected", "predicted"], "given to both --prediction and --protected"),
        (["--sample-weight", "label"], "given to both --label and --sample-weight"),
        (["--protected", "rase"], "did you mean `race`"),
        (["--categorical", "label"], "not a column in use"),
        (["--write-members", "post.csv"], "would be overwritten"),
        (["--write-members", "nowhere/members.csv"], "its folder does not exist"),
    ],
)
def test_bad_flags_are_refused(run, flags, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("post.csv").write_text(POST.read_text())
    result = run("subgroups", "post.csv", *ON_POST, *flags)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_rate_of_error_needs_both_labels():
    table, given = (
        {"g": ["a", "b"], "p": [0, 1], "y": [1, 1]},
        {"protected": "g", "prediction": "p"},
    )
    with pytest.raises(bl_verify.InputError, match="needs the true labels"):
        bl_verify.subgroups(table, **given)
    with pytest.raises(bl_verify.InputError, match="`y` has only one class"):
        bl_verify.subgroups(table, label="y", **given)


def test_communities(run, shared, tmp_path):
    data = shared / "data"
    protected = ",".join((data / "communities.protected.txt").read_text().split())
    flags = ["--protected", protected, *ON_POST[2:], "--family", "linear", "--effort", 0.1, *QUICK]
    worst = found(run, data / "communities.csv", *flags, "--write-members", tmp_path / "m.csv")[
        "worst"
    ]
    assert worst["violation"] >= 0.038
    table, members = pd.read_csv(data / "communities.csv"), pd.read_csv(tmp_path / "m.csv")
    assert_reproduces(worst, members["member"], table["label"], table["predicted"])
