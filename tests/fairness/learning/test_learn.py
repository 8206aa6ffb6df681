import json
from pathlib import Path

import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import bl_verify
from bl_verify.fairness.attributes.cells import Attribute
from bl_verify.fairness.learning.population import TrainingRows
from tests.folders import EXAMPLES, RELEASED

LOANS = EXAMPLES / "loans.csv"
GIVEN = {"protected": "race,gender", "label": "repaid", "exclude": "applicant,approved"}
GIVEN |= {"family": "conjunction", "gamma": 0.002}
FLAGS = [word for name, value in GIVEN.items() for word in (f"--{name}", value)]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_probabilities_give_the_figures_and_the_model_gives_them_again(run):
    outputs = ["--save", "m.json", "--write-predictions", "p.csv", "--format", "json"]
    result = run("learn", LOANS, *FLAGS, *outputs)
    learned, table = json.loads(result.stdout), pd.read_csv(LOANS).join(pd.read_csv("p.csv"))
    chances, labels = table["probability"], table["repaid"]
    assert (result.exit_code, learned["reached"]) == (0, True)
    assert learned["features"] == ["race", "gender", "age", "income", "debt", "score"]
    assert [learned[key] for key in ("error", "fpr", "fnr")] == pytest.approx(
        [abs(chances - labels).mean(), chances[labels == 0].mean(), 1 - chances[labels == 1].mean()]
    )
    audit = bl_verify.subgroups(
        table, protected="race,gender", prediction="probability", label="repaid", probabilities=True
    )
    assert audit.worst["violation"] == pytest.approx(learned["violation"])
    assert learned["violation"] <= 0.002
    assert learned["error"] < learned["logistic_regression"]["training"]["error"]

    new = pd.read_csv(LOANS).drop(columns="repaid").iloc[:, ::-1].rename(columns=str.upper)
    new.to_csv("new.csv", sep=";", decimal=",", index=False)
    assert run("predict", "m.json", "new.csv", "--write-predictions", "q.csv").exit_code == 0
    again = pd.read_csv("q.csv")
    assert again["probability"].tolist() == chances.tolist()
    sure = chances.isin([0, 1])
    assert again["prediction"][sure].tolist() == chances[sure].tolist()


@pytest.mark.parametrize("family", ["conjunction", "linear"])
def test_the_order_of_the_rows_does_not_matter(family):
    given = GIVEN | {"family": family, "holdout": 0.3, "effort": 0.02, "rounds": 12}
    first, second = (bl_verify.learn(pd.read_csv(LOANS)[::step], **given) for step in (1, -1))
    assert first.to_dict() == second.to_dict()
    assert first.probabilities.tolist() == second.probabilities[::-1].tolist()


def test_held_out_rows_and_other_gammas_are_reported_and_drawn():
    learned = bl_verify.learn(LOANS, holdout=0.25, plot="frontier.png", **GIVEN)
    fields = learned.to_dict()
    assert (fields["training"]["rows"], fields["held_out"]["rows"]) == (450, 150)
    assert [trial["gamma"] for trial in fields["gammas"]] == [0.002, 0.003, 0.004, 0.006, 0.001]
    assert "On the 150 held-out rows" in str(learned)
    assert Path("frontier.png").read_bytes().startswith(b"\x89PNG")
    rival, ours, _ = learned.figure().axes[1].lines
    assert fields["held_out"]["error"] in ours.get_ydata()
    assert fields["logistic_regression"]["held_out"]["error"] in rival.get_ydata()
    alone = bl_verify.learn(LOANS, holdout=0.25, **GIVEN)
    assert alone.probabilities.tolist() == learned.probabilities.tolist()


def test_the_held_out_result_comes_first_and_the_json_keeps_its_meaning():
    learned = bl_verify.learn(LOANS, holdout=0.25, **GIVEN | {"gamma": 0.05})
    fields = learned.to_dict()
    error = fields["held_out"]["error"]
    assert str(learned).startswith(f"On 150 held-out rows, the error is {error:.4f}")
    assert fields["error"] == fields["training"]["error"] != error


def test_equalized_odds_bounds_both_weighted_rates(run):
    table = pd.read_csv(LOANS).assign(w=lambda rows: rows["age"] % 4 * 1000)
    table.to_csv("t.csv", index=False)
    flags = ["--metric", "equalized_odds", "--sample-weight", "w", "--save", "m.json"]
    learned = json.loads(run("learn", "t.csv", *FLAGS, *flags, "--format", "json").stdout)
    table["p"] = bl_verify.predict("m.json", table).probabilities
    given = {"protected": "race,gender", "prediction": "p", "label": "repaid", "shuffles": 0}
    given |= {"probabilities": True, "sample_weight": "w"}
    each = [bl_verify.subgroups(table, metric=m, **given).upper_bound for m in ("fpr", "fnr")]
    assert learned["violation"] == pytest.approx(max(each))
    assert max(each) <= 0.002
    wrong = abs(table["p"] - table["repaid"])
    assert learned["error"] == pytest.approx(wrong @ table["w"] / table["w"].sum())
    assert learned["error"] < 0.35
    assert (learned["training"]["rows"], "w" in learned["features"]) == (sum(table.w > 0), False)


def test_the_validated_choice_is_used_and_reported():
    learned = bl_verify.learn(LOANS, validate=True, rounds=4, **GIVEN | {"gamma": 0.02})
    chosen = learned.to_dict()["validation"]
    assert learned.to_dict()["violation"] <= (1 - chosen["margin"]) * 0.02
    assert f"that has an error of {chosen['error']:.4f}" in " ".join(str(learned).split())
    assert learned.classifier.validate


def test_nothing_of_the_held_out_rows_reaches_the_validated_model():
    table = pd.DataFrame({"x": range(60), "g": [0, 1, 1] * 20, "w": [1.0, 3, 2, 9] * 15})
    table["y"] = (table["x"] * 7 % 25 + table["x"] + 9 * table["g"] > 45).astype(int)
    given = {"protected": "g", "label": "y", "sample_weight": "w", "family": "conjunction"}
    given |= {"gamma": 0.1, "rounds": 1, "validate": True}
    whole = bl_verify.learn(table, holdout=0.3, **given)
    x = [Attribute.of_numbers("x", table["x"].to_numpy(float))]
    training, _ = TrainingRows(x, x, table["y"].to_numpy(bool), table["w"].to_numpy()).split(0.3, 0)
    alone = bl_verify.learn(table[table["x"].isin(training.features[0].numbers)], **given)
    assert whole.to_dict()["validation"] == alone.to_dict()["validation"]
    assert (
        whole.to_dict()["logistic_regression"]["threshold"]
        == alone.to_dict()["logistic_regression"]["threshold"]
    )
    assert (
        whole.probabilities.tolist()
        == alone.classifier.predict_proba(table[["x", "g"]])[:, 1].tolist()
    )


def test_a_gamma_that_is_missed_is_said_plainly(run):
    result = run("learn", LOANS, *FLAGS, "--rounds", 1)
    assert result.exit_code == 1
    assert result.stdout.startswith("Gamma 0.002 was NOT reached")


def test_a_protected_column_need_not_be_a_feature():
    given = GIVEN | {"features": "income,debt,race", "exclude": "race"}
    learned = bl_verify.learn(LOANS, estimator=DecisionTreeClassifier(max_depth=3), **given)
    table = pd.read_csv(LOANS)[["debt", "income"]]
    assert learned.reached
    assert bl_verify.predict(learned, table).probabilities == learned.probabilities.tolist()
    assert (
        bl_verify.predict(learned, table).predictions == learned.classifier.predict(table).tolist()
    )


def test_gaps_and_new_categories_are_never_silent(run):
    Path("t.csv").write_text("g,x,y\na,1,0\na,,1\nb,3,1\nb,0,0\na,4,1\n")
    flags = ["t.csv", "--protected", "g", "--label", "y", "--gamma", 0.1, "--save", "m.json"]
    assert "line 3" in run("learn", *flags).stderr
    result = run("learn", *flags, "--missing", "drop", "--write-predictions", "p.csv")
    assert "left out" in result.stdout
    assert Path("p.csv").read_text() == 'probability\n0.0\n""\n1.0\n0.0\n1.0\n'
    new = {"g": ["c", None], "x": [9, 1]}
    outcome = bl_verify.predict("m.json", new, missing="drop", allow_unseen=True)
    assert outcome.predictions == [1, None]
    assert "`c`, which the model never saw" in str(outcome)


def test_a_column_of_names_is_pointed_out():
    named = {"features": "applicant,income", "exclude": (), "rounds": 1}
    learned = bl_verify.learn(pd.read_csv(LOANS)[:50], **GIVEN | named)
    assert "`applicant` has 50 categories in 50 rows" in str(learned)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        *[(["--gamma", g], "--gamma must be a number above 0 and below 1") for g in (0, 1, "nan")],
        (["--gamma", "tight"], "--gamma takes numbers"),
        (["--holdout", 1], "--holdout must be"),
        (["--holdout", 0.0001], "leaves the held-out rows with none"),
        (["--holdout", 0.99, "--validate"], "--validate needs 5 training rows of each class"),
        (["--sample-weight", "repaid"], "given to both --label and --sample-weight"),
        (["--rounds", 0], "--rounds must be"),
        (["--polish", -1], "--polish must be"),
        (["--features", "repaid"], "given to both --label and --features"),
        (["--protected", "repaid"], "given to both --label and --protected"),
        (["--features", "approved"], "no column is left"),
        (["--exclude", "scor"], "did you mean `score`"),
        (["--plot", "f.bmp"], "picture's format"),
        (["--save", "out", "--write-predictions", "out"], "two outputs have this name"),
        (["--save", "."], "it is a folder"),
    ],
)
def test_bad_flags_are_refused(run, flags, cause):
    result = run("learn", LOANS, *FLAGS, *flags)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_one_class_is_refused():
    with pytest.raises(bl_verify.InputError, match="`repaid` has only one class"):
        bl_verify.learn(pd.read_csv(LOANS).assign(repaid=0), **GIVEN)


def test_predict_names_what_is_wrong(run):
    model = RELEASED / "fair_classifier_v1.json"
    Path("t.csv").write_text("race,incom\nblack,3\n")
    assert "did you mean `incom`" in run("predict", model, "t.csv").stderr
    assert "not valid JSON" in run("predict", "t.csv", model).stderr
    with pytest.raises(bl_verify.InputError, match="not a trained model"):
        bl_verify.predict(bl_verify.SubgroupFairClassifier(), LOANS)


def test_communities(shared):
    table = pd.read_csv(shared / "data" / "communities.csv").drop(columns="predicted")
    given = {"protected": (shared / "data" / "communities.protected.txt").read_text().split()}
    given |= {"label": "label", "family": "linear"}
    learned = bl_verify.learn(table, gamma=0.01, effort=0.2, **given)
    assert learned.to_dict()["error"] <= 0.138
    table = table.copy().assign(p=learned.probabilities)
    given |= {"prediction": "p", "probabilities": True, "shuffles": 0, "seed": 9, "effort": 0.5}
    assert bl_verify.subgroups(table, **given).worst["violation"] <= 0.0102


def test_on_communities_it_is_no_worse_than_its_rival(shared):
    given = {"protected": (shared / "data" / "communities.protected.txt").read_text().split()}
    given |= {"label": "label", "exclude": "predicted", "polish": 0, "effort": 0.02, "rounds": 10}
    learned = bl_verify.learn(shared / "data" / "communities.csv", gamma=0.005, **given).to_dict()
    assert learned["reached"]
    assert learned["error"] <= learned["logistic_regression"]["training"]["error"]
