"""Alternatives, classes, marginals and strata: each part is the audit of a table of its own."""

import csv
import json

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.tree import DecisionTreeClassifier

from bl_verify import InputError, audit, scorer
from bl_verify.fairness.audit import cells, row_cells
from bl_verify.fairness.tables.database import Database
from tests.audits import FOUR_FIFTHS, audited, parsed, said, table_of

THREE_CLASSES = parsed("g,y,p / a,x,x / a,y,z / a,z,y / b,x,x / b,y,y / b,z,z")
FIGURES = "rows", "accuracy", "groups", "extremes", "equalized_odds", "overall", "requirements"


def random_table(gaps=0.0):
    random, size = np.random.default_rng(0), 400
    table = pd.DataFrame({name: random.choice([*of], size) for name, of in KINDS.items()})
    table[["r", "s", "w"]] = random.random((size, 3)).round(2)
    return table.mask(random.random(table.shape) < gaps)


KINDS = {"g": "ab", "h": "uuuvvvw", "d": "de", "y": "01", "p": "01", "q": "001"}
KINDS |= dict.fromkeys(["true", "one", "two"], "tyn")


def figures(result):
    found = result.to_dict()
    return {key: found[key] for key in (*FIGURES, "gate", "groups_left_out")}


@pytest.mark.parametrize(
    ("given", "alone", "gaps"),
    [
        ({"prediction": "p,q"}, {"q": {"prediction": "q"}}, 0.05),
        (
            {"prediction": ["r", "s"], "threshold": [0.3, "80%"], "score": "r"},
            {"s at 80%": {"prediction": "s", "threshold": 0.8, "score": "r"}},
            0,
        ),
        (
            {"prediction": "r,s", "probabilities": True, "sample_weight": "w"},
            {"s": {"prediction": "s", "probabilities": True, "sample_weight": "w"}},
            0.05,
        ),
    ],
)
def test_an_alternatives_marginals_stratum_is_a_plain_audit(given, alone, gaps):
    table, [(name, own)] = random_table(gaps), alone.items()
    shared = {"label": "y", "missing": "drop", "logic": "Product", "min_share": 0.15}
    shared |= {"require": FOUR_FIFTHS, "fail_under": 0.9, "gate": "rawl"}
    found = audit(table, group="g,h", within="d", marginals=True, **given, **shared)
    part = found.alternatives[name]
    for ours, group in (part, "g,h"), (part.marginals["h"], "h"):
        theirs = audit(table[table.d == "e"], group=group, **own, **shared)
        assert figures(ours.strata["e"]) == figures(theirs)
    assert found.groups["a / u"]["undefined"]["fpr"] == "each alternative has its own"


def test_a_class_is_a_two_class_audit_in_every_part():
    table = random_table()
    shared = {"sample_weight": "w", "logic": "Product", "require": "tpr_gap <= 0.1"}
    parts = {"within": "d", "marginals": True, "each_class": True}
    found = audit(table, group="g,h", prediction="one,two", label="true", **parts, **shared)
    two, rows = found.alternatives["two"], table[table.d == "d"]
    assert list(two.classes) == ["n", "t", "y"]
    rows = rows.assign(p=rows.two == "t", y=rows["true"] == "t")
    expected = figures(audited(rows, label="y", **shared))
    assert figures(two.classes["t"].marginals["g"].strata["d"]) == expected
    assert figures(two.marginals["g"].strata["d"].classes["t"]) == expected
    assert found.to_frame().index.names == ["alternative", "class", "marginal", "stratum", "group"]


@pytest.mark.parametrize(
    "given",
    [
        {"prediction": "p,q"},
        {"prediction": "r,s", "threshold": "0.3,0.6"},
        {"prediction": "r,s", "threshold": "0.3,median", "sample_weight": "w"},
        {"prediction": "one,two", "label": "true", "each_class": True},
    ],
)
def test_the_table_is_read_once(monkeypatch, given):
    scans, scan = [], Database.scan
    monkeypatch.setattr(Database, "scan", lambda *a, **k: scans.append(a) or scan(*a, **k))
    audit(random_table(), group="g,h", marginals=True, within="d", logic="Product", **given)
    assert len(scans) == 1


def test_thresholds_count_alike_with_the_rows_kept_and_without(monkeypatch):
    table = random_table(0.05).assign(r=random_table().r, s=random_table().s - 0.1)
    given = {"prediction": "r,s", "threshold": [0.7, "median", 0.3], "label": "y"}
    given |= {"missing": "drop", "require": "positive_rate_gap <= 0.9"}
    with monkeypatch.context() as patch:
        patch.setattr(row_cells, "cells_of_rows", None)
        tallied = audited(table, within="d", logic="Product", **given).to_dict()
    monkeypatch.setattr(cells, "_MOST_TALLIED", 0)
    assert audited(table, within="d", logic="Product", **given).to_dict() == tallied


def test_which_model(command, tmp_path):
    """Prompted by aequitas issue 71."""
    table = table_of(a=(6, 10), b=(2, 10))
    table |= {"new": [1, 0] * 10, "y": table["p"]}
    flags = "--prediction", "new", "--label", "y", "--require", FOUR_FIFTHS
    result = command(table, *flags, "--write-groups", tmp_path / "g.csv")
    lines = [line.split() for line in result.stdout.splitlines()]
    assert ["p", "1", "b", "*", "a", "*", "0.400"] in [line[:7] for line in lines]
    assert [(of[0], of[-1]) for of in lines if of[-1:] in (["passed"], ["FAILED"])] == [
        ("p", "FAILED"),
        ("new", "passed"),
    ]
    assert result.exit_code == 1
    with open(tmp_path / "g.csv", newline="") as stream:
        rows = [(r["alternative"], r["group"], r["positive_rate"]) for r in csv.DictReader(stream)]
    assert rows == [("p", "a", "0.6"), ("p", "b", "0.2"), ("new", "a", "0.5"), ("new", "b", "0.5")]
    axes = audited(table, prediction=["p", "new"], label="y").figure().axes[0]
    assert {text.get_text(): text.xy for text in axes.texts} == {"p": (0.4, 1), "new": (0, 0.5)}


def test_which_cut(command):
    table = parsed("g,p / a,0.9 / a,0.4 / b,0.7 / b,0.35")
    done = command(table, "--threshold", "0.3", "--threshold", "0.8", "--format", "json")
    found = json.loads(done.stdout)["alternatives"]
    assert {name: of["extremes"]["positive_rate"]["gap"] for name, of in found.items()} == {
        "0.3": 0,
        "0.8": 0.5,
    }
    gated = command(table, "--threshold", "0.3,0.5", "--require", FOUR_FIFTHS)
    assert (gated.exit_code, "everybody is predicted positive" in gated.stderr) == (2, True)


@pytest.mark.parametrize(
    ("given", "names"),
    [
        (np.array([0.25, 0.5]), ["0.25", "0.5"]),
        ("0.5, 60%,Median", ["0.5", "60%", "median"]),
        ([0.5, "50%"], []),
        (range(2), ["0", "1"]),
    ],
)
def test_ways_to_give_thresholds(given, names):
    assert list(audited(random_table(), prediction="r", threshold=given).alternatives) == names


def test_models_as_arrays():
    models = {"old": [1, 1, 0, 0], "new": [1, 0, 1, 0]}
    for given in models, pd.DataFrame(models):
        found = audit(group=list("aabb"), prediction=given, require=FOUR_FIFTHS)
        assert {name: of.ok for name, of in found.alternatives.items()} == {
            "old": False,
            "new": True,
        }
    with pytest.raises(InputError, match="one-dimensional"):
        audit(group=list("aabb"), prediction=np.eye(4)[:, :2])


def test_three_classes(command):
    """Prompted by pycaret issue 2455."""
    flags = "--label", "y", "--each-class"
    found = json.loads(command(THREE_CLASSES, *flags, "--format", "json").stdout)
    assert [group["accuracy"] for group in found["groups"].values()] == [1 / 3, 1]
    assert (found["accuracy"], list(found["extremes"])) == (2 / 3, ["accuracy"])
    assert {of["gap"] for of in found["classes"]["x"]["extremes"].values()} == {0}
    assert found["classes"]["y"]["extremes"]["tpr"]["gap"] == 1
    assert "true positive rate is 1: that of `a` against `b` in the class `y`" in said(
        command(THREE_CLASSES, *flags).stdout
    )
    assert "--each-class" in command(THREE_CLASSES, "--label", "y").stderr


@pytest.mark.parametrize(
    "gate",
    [
        {"require": "accuracy_gap <= 0.7"},
        {"require": "accuracy_gap <= 0.7 and positive_rate_gap <= 0.1"},
        {"require": "accuracy_gap <= 0.7 or positive_rate_gap >= 0.1"},
        {"metric": "accuracy", "fail_under": 0.3, "gate": "rawl", "logic": "Lukasiewicz"},
    ],
)
def test_a_gate_on_accuracy_is_on_the_true_accuracy_too(gate):
    table = parsed("g,y,p / a,x,y / a,y,z / a,z,x / b,x,x / b,y,y / b,z,z")
    found = audited(table, label="y", each_class=True, **gate)
    assert all(found.classes.values())
    assert (found.exit_code, "In all classes together" in said(found)) == (1, True)


def test_a_class_that_only_another_model_predicts_is_not_held_against_this_one():
    table = THREE_CLASSES | {"p": THREE_CLASSES["y"], "q": [*THREE_CLASSES["y"][:-1], "stray"]}
    given = {"label": "y", "each_class": True, "require": "tpr_gap <= 0.1"}
    right, wrong = audit(table, group="g", prediction="p,q", **given).alternatives.values()
    assert (right.ok, list(right.classes)) == (True, ["x", "y", "z"])
    assert (wrong.ok, list(wrong.classes)) == (False, ["stray", "x", "y", "z"])


@pytest.mark.parametrize("kind", [dict, pd.DataFrame])
@pytest.mark.parametrize("keyword", ["group", "within", "prediction"])
def test_named_arrays_beside_a_table_are_not_taken_for_its_own_columns(keyword, kind):
    given = {"group": "g", "prediction": "p", keyword: kind({"q": random_table().y})}
    with pytest.raises(InputError, match=f"`{keyword}` must be a column's name"):
        audit(random_table(), **given)


def test_a_scorer_takes_the_worst_class():
    x, truth = np.arange(6)[:, None], np.array(THREE_CLASSES["y"])
    model = DecisionTreeClassifier().fit(x, THREE_CLASSES["p"])
    with sklearn.config_context(enable_metadata_routing=True):
        for figure, value in {"tpr_gap": -1, "tnr_ratio": 0.5, "rawl": 1}.items():
            made = scorer(figure, each_class=True)
            assert made(model, x, truth, sensitive_features=THREE_CLASSES["g"]) == value


def test_a_class_that_a_group_lacks_fails_a_gate_on_its_errors():
    table = parsed("g,y,p / a,x,x / a,y,y / b,x,x / b,y,y / b,z,z")
    found = audited(table, label="y", each_class=True, require="tpr_gap <= 0.1", verbose=True)
    assert [of.ok for of in found.classes.values()] == [True, True, False]
    assert "In the class `z`, `tpr_gap` is undefined: in `a`, no row has a positive" in said(found)
    assert not audited(table, label="y", each_class=True, metric="tpr", fail_under=0.5)


def test_classes_are_matched_by_value_and_none_is_one():
    table = {
        "g": list("aabb"),
        "y": ["None", "1", "Mild", "NA"],
        "p": ["none", "1.0", "mild ", "2"],
    }
    with pytest.raises(InputError, match=r"row 4: .*`y` has no value"):
        audited(table, label="y", each_class=True)
    found = audited(table, label="y", each_class=True, missing="drop")
    assert (list(found.classes), found.accuracy) == (["1", "2", "Mild", "None"], 1)
    assert "column `p` has `2`, which no row of `y` has" in found.notes


SEX_AND_RACE = pd.DataFrame(
    [("f", "u", at < 4) for at in range(10)]
    + [(*group, at < 5) for group in ("fv", "mu", "mv") for at in range(10)]
    + [("f", None, False)] * 10,
    columns=["sex", "race", "p"],
)


def test_sex_race_and_both(tmp_path):
    given = {"group": ["sex", "race"], "marginals": True, "missing": "drop", "require": FOUR_FIFTHS}
    found = audited(SEX_AND_RACE, report=tmp_path / "r.html", **given)
    sex, race = found.marginals.values()
    assert (found.rows, sex.rows, race.rows) == (40, 50, 40)
    assert [of.to_dict()["rows_without_group"] for of in (found, sex, race)] == [10, 0, 10]
    assert [of["impact_ratio"] for of in sex.groups.values()] == [0.6, 1]
    assert (found.exit_code, sex.ok, race.ok) == (1, False, True)
    assert audited(SEX_AND_RACE, **given | {"marginals": False})
    assert said(found).count("impact ratio f") == 2
    assert said(found).count("(no group) 10") == 2
    page = (tmp_path / "r.html").read_text()
    assert page.count("<h2>Rates by <code>") == 3
    assert list(found.to_frame().index.unique("marginal")) == ["sex / race", "sex", "race"]


def test_a_named_group_in_marginals():
    given = {"group": "sex,race", "marginals": True, "missing": "drop"}
    found = audited(SEX_AND_RACE, against=("m", "v"), membership={"f": 0.5}, **given)
    assert found.marginals["race"].to_dict()["compared_with"] == "the group `v`"
    assert [of["membership"] for of in found.marginals["sex"].groups.values()] == [0.5, 1]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"threshold": "0,5"}, "comma in `0,5`"),
        ({"threshold": "1,000"}, "comma in"),
        ({"threshold": "mean"}, "finite number or `median`"),
        ({"threshold": "median", "probabilities": True}, "exclude each other"),
        ({"threshold": np.linspace(0, 1, 201)}, "201 alternatives; the limit is 200"),
        ({"prediction": [0, 1]}, "must be a column's name"),
        ({"prediction": ["p", "q", "p"]}, "must be a column's name"),
        ({"prediction": pd.DataFrame({"p": [0]})}, "must be a column's name"),
        ({"prediction": "p,r"}, "column `r` holds .*threshold="),
        ({"prediction": "id", "each_class": True}, "400 classes; the limit is 100"),
        ({"prediction": "one", "label": "y", "each_class": True}, "which no row of `y` has"),
        ({"prediction": "same", "each_class": True}, "fewer than two classes"),
        ({"each_class": True, "threshold": 0.5}, "exclude each other"),
        ({"each_class": True, "positive": 0}, "exclude each other"),
        ({"each_class": True, "favourable": "negative"}, "exclude each other"),
    ],
)
def test_refusals(given, message):
    with pytest.raises(InputError, match=f"(?s){message}"):
        audited(random_table().assign(id=range(400), same=1), **given)


def test_scores_are_no_classes():
    with pytest.raises(InputError, match=r"(?s)2,000 classes.*threshold="):
        audited({"g": [0] * 2000, "p": np.linspace(0, 1, 2000)}, each_class=True)


@pytest.mark.parametrize("given", [{"prediction": "p,q"}, {"each_class": True}])
def test_too_many_combinations(monkeypatch, given):
    monkeypatch.setattr(cells, "MOST_IN_ALL", 33)
    assert audited(random_table(), group="g,h", marginals=True, within="d").rows == 400
    with pytest.raises(InputError, match=r"(66|99) groups in all; the limit is 33"):
        audited(random_table(), group="g,h", marginals=True, within="d", **given)
