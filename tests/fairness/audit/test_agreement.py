"""Extremes, weights and strata against fairlearn and scikit-learn, on seeded random tables."""

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.metrics import accuracy_score, precision_score, recall_score, roc_auc_score

from bl_verify import audit
from bl_verify.fairness.audit import sums

COLUMNS = {"group": "g", "prediction": "p", "label": "y", "logic": "Product"}


def exactly(value):
    return pytest.approx(value, abs=1e-9)


def random_table(seed):
    random, size = np.random.default_rng(seed), 500
    table = pd.DataFrame({"g": random.choice(list("abc"), size), "d": random.integers(0, 2, size)})
    table["y"] = random.integers(0, 2, size)
    table["s"] = np.round(0.7 * random.random(size) + 0.3 * table.y, 2)
    table["p"] = (table.s > 0.5).astype(int)
    table["w"] = random.lognormal(size=size) * (random.random(size) > 0.1)
    return table


@pytest.mark.parametrize(
    ("seed", "weight", "within"), [(0, None, None), (1, "w", None), (2, None, "d"), (3, "w", "d")]
)
def test_fairlearn(seed, weight, within):
    table = random_table(seed)
    table["w"] *= table.g.map({"a": 1e-9, "b": 1, "c": 1e6})
    rates = {
        "positive_rate": metrics.selection_rate,
        "fpr": metrics.false_positive_rate,
        "fnr": metrics.false_negative_rate,
    }
    weights = weight and table[weight]
    theirs = metrics.MetricFrame(
        metrics=rates,
        y_true=table.y,
        y_pred=table.p,
        sensitive_features=table.g,
        control_features=within and table.d.astype(str),
        sample_params=weight and {name: {"sample_weight": weights} for name in rates},
    )
    ours = audit(table, sample_weight=weight, within=within, **COLUMNS)
    frame = ours.to_frame()[list(rates)]
    assert list(frame.index) == list(theirs.by_group.index)
    assert frame.to_numpy() == exactly(theirs.by_group.to_numpy())
    for key, expected in ("gap", theirs.difference()), ("ratio", theirs.ratio()):
        parts = ours.strata.values() or [ours]
        found = [[part.extremes[name][key] for name in rates] for part in parts]
        assert np.array(found) == exactly(np.atleast_2d(expected))
    odds = metrics.equalized_odds_difference(
        table.y, table.p, sensitive_features=table.g, sample_weight=weights
    )
    assert ours.to_dict()["equalized_odds"]["gap"] == exactly(odds)


def test_weighted_areas_means_and_chances_in_strata():
    table = random_table(4)
    given = {"prediction": "s", "probabilities": True, "score": "s", "value": "s", "within": "d"}
    ours = audit(table, sample_weight="w", **COLUMNS | given)
    parts = [(ours, table), *((ours.strata[str(d)], rows) for d, rows in table.groupby("d"))]
    for part, rows in parts:
        for name, group in part.groups.items():
            for found, of in (
                (group, rows[rows.g == name]),
                (group["comparison"], rows[rows.g != name]),
            ):
                assert found["auc"] == exactly(roc_auc_score(of.y, of.s, sample_weight=of.w))
                assert found["mean"] == exactly(np.average(of.s, weights=of.w))
                assert found["ppv"] == exactly(np.average(of.y, weights=of.w * of.s))


def test_batches_add_up_exactly(monkeypatch):
    given = COLUMNS | {"prediction": "s", "probabilities": True, "score": "s", "sample_weight": "w"}
    whole = audit(random_table(0), **given).to_dict()
    monkeypatch.setattr(sums, "_BATCH", 77)
    assert audit(random_table(0), **given).to_dict() == whole


def test_whole_weights_are_repeated_rows():
    table = random_table(5).assign(w=lambda rows: rows.index % 4)
    weighted = audit(table, sample_weight="w", score="s", **COLUMNS).to_frame()
    repeated = audit(table.loc[table.index.repeat(table.w)], score="s", **COLUMNS).to_frame()
    same = ["fpr", "accuracy", "auc", "abroca", "rbroca", "prule", "membership", "bias_Product"]
    assert weighted[same].to_numpy() == exactly(repeated[same].to_numpy())


def test_both_ways_of_reading_rows_agree(tmp_path):
    table = random_table(6)
    table.loc[::50, "g"] = None
    table.to_csv(tmp_path / "plain.csv")
    table.to_csv(tmp_path / "commas.csv", sep=";", decimal=",")
    given = {"sample_weight": "w", "score": "s", "within": "s", "bins": {"s": [0.5]}}
    plain, commas = (
        audit(tmp_path / name, missing="drop", **COLUMNS | given).to_dict()
        for name in ("plain.csv", "commas.csv")
    )
    assert plain == commas
    assert (plain["rows_left_out"], list(plain["strata"])) == (10, ["under 0.5", "0.5 and over"])


@pytest.mark.parametrize(("seed", "weight"), [(7, None), (8, "w")])
def test_the_further_rates_of_alternatives_and_marginals(seed, weight):
    table = random_table(seed)
    given = {"group": "g,d", "prediction": "s", "threshold": [0.4, "median"], "score": "s"}
    found = audit(table, marginals=True, sample_weight=weight, **COLUMNS | given)
    for ours in found.alternatives.values():
        table["p"] = (table.s >= ours.to_dict()["threshold"]).astype(int)
        weights = weight and table[weight]
        assert ours.accuracy == exactly(accuracy_score(table.y, table.p, sample_weight=weights))
        for part, groups in (ours, table[["g", "d"]]), (ours.marginals["g"], table.g):
            odds = metrics.equalized_odds_ratio(
                table.y, table.p, sensitive_features=groups, sample_weight=weights
            )
            assert part.to_dict()["equalized_odds"]["ratio"] == exactly(odds)
        by_group = pd.DataFrame({g: further_rates(of, weight) for g, of in table.groupby("g")}).T
        part = ours.marginals["g"]
        assert part.to_frame()[by_group.columns].to_numpy() == exactly(by_group.to_numpy())
        for name, values in by_group.items():
            assert part.extremes[name]["gap"] == exactly(values.max() - values.min())


def further_rates(rows, weight):
    weights = weight and rows[weight]
    return {
        "tnr": metrics.true_negative_rate(rows.y, rows.p, sample_weight=weights),
        "npv": precision_score(rows.y, rows.p, pos_label=0, sample_weight=weights),
        "fdr": 1 - precision_score(rows.y, rows.p, sample_weight=weights),
        "base_rate": np.average(rows.y, weights=weights),
        "calibration": np.average(rows.s - rows.y, weights=weights),
    }


def test_reliability_curves():
    table = random_table(9).assign(w=lambda rows: rows.index % 3)
    found = audit(table, score="s", sample_weight="w", **COLUMNS)
    for name, rows in table.loc[table.index.repeat(table.w)].groupby("g"):
        curve = pd.DataFrame(found.groups[name]["reliability"])[["base_rate", "score"]]
        assert exactly(np.array(calibration_curve(rows.y, rows.s, n_bins=10))) == curve.to_numpy().T


@pytest.mark.parametrize("weight", [None, "w"])
def test_each_class(weight):
    table, random = random_table(10), np.random.default_rng(0)
    table[["y", "p"]] = random.integers(0, 4, (len(table), 2))
    found = audit(table, each_class=True, sample_weight=weight, **COLUMNS)
    for name, rows in table.groupby("g"):
        given = {"y_true": rows.y, "y_pred": rows.p, "sample_weight": weight and rows[weight]}
        assert found.groups[name]["accuracy"] == exactly(accuracy_score(**given))
        for rate, score in ("ppv", precision_score), ("tpr", recall_score):
            ours = [part.groups[name][rate] for part in found.classes.values()]
            assert ours == exactly(score(**given, average=None).tolist())
