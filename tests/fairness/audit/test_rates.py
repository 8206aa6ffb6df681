"""The further rates, and calibration, which alone has a sign."""

import numpy as np
import pytest
import sklearn
from sklearn.linear_model import LogisticRegression

from bl_verify import InputError, audit, scorer
from tests.audits import audited, parsed, said, table_of

SCORED = parsed("g,y,p,r / a,1,1,0.8 / a,0,1,0.8 / b,1,1,0.5 / b,0,0,0.5")


def test_the_other_rates_can_be_required():
    """Prompted by fairMLHealth issue 41."""
    table = table_of(a=(4, 8), b=(3, 8)) | {"y": [1, 1, 1, 0, 1, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 0]}
    names = {"npv_gap": "3/20", "fdr_gap": "5/12", "tnr_ratio": "4/5", "base_rate_gap": "1/8"}
    names["equalized_odds_ratio"] = "4/9"
    found = audited(table, label="y", require=[f"{name} = {of}" for name, of in names.items()])
    assert found.ok
    assert "NPV FDR" in said(found)
    low, high = found.to_dict()["equalized_odds"]["ratio_interval"]
    assert low < 4 / 9 < high
    assert not audited(table, label="y", require="npv_gap <= 0.1")


def test_is_the_score_calibrated():
    found = audited(SCORED, label="y", score="r", require="calibration_gap <= 0.3")
    assert [of["calibration"] for of in found.groups.values()] == [0.3, 0]
    assert found.groups["a"]["reliability"] == [{"score": 0.8, "base_rate": 0.5, "n": 2}]
    assert (found.ok, found.extremes["calibration"]["ratio"]) == (True, None)
    titles = [axes.get_title() for axes in found.figure().axes]
    assert {"a *\ncalibration 0.300", "b *\ncalibration 0"} <= set(titles)


def test_scores_too_high_and_too_low_do_not_cancel():
    table = SCORED | {"r": [0.8, 0.8, 0.1, 0.1]}
    found = audit(table, group="g", label="y", score="r", metric="calibration", fail_under=0.5)
    assert (found.exit_code, found.extremes["calibration"]["gap"]) == (1, 0.7)
    assert set(found.groups["a"]["bias"].values()) == {0.7}
    assert "`b` fares worst, if 0 is best: its calibration is -0.400" in said(found)
    apart = {"g": list("ab"), "y": [0, 1], "p": [0, 1], "r": [1, 0]}
    assert not audited(apart, label="y", score="r", require="calibration_gap <= 1.5")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"require": "calibration_ratio >= 0.8"}, "has a sign"),
        ({"require": "calibration_gap <= 10"}, "cannot fail"),
        ({"require": "calibration_gap <= 0.1", "score": None}, "needs the scores"),
        ({"require": "calibration_gap <= 0.1", "score": "points"}, "needs chances"),
        ({"metric": "calibration", "score": "points"}, "needs chances"),
        ({"metric": "calibration", "definition": "axioms/catalogue.bl:four_fifths"}, "negative"),
        ({"require": "tnr_gap <= fpr_gap"}, "cannot fail"),
        ({"require": "equalized_odds_ratio <= tpr_ratio"}, "cannot fail"),
    ],
)
def test_refusals(given, message):
    table = SCORED | {"points": [700, 600, 500, 400]}
    with pytest.raises(InputError, match=message):
        audited(table, **{"label": "y", "score": "r", "logic": "Product"} | given)


def test_scores_on_another_scale_have_an_auc_and_no_calibration():
    group = audited(SCORED | {"r": [700, 600, 500, 400]}, label="y", score="r").groups["a"]
    assert (group["auc"], group["calibration"], group["reliability"]) == (1, None, [])


@pytest.mark.parametrize("mean", [0.03, 0.5])
def test_the_intervals_of_calibration_hold_the_truth(mean):
    random, groups, size = np.random.default_rng(0), 200, 40
    scores = random.beta(4 * mean, 4 * (1 - mean), groups * size)
    columns = {"label": random.random(len(scores)) < scores / 2, "score": scores}
    found = audit(group=np.arange(len(scores)) // size, metric="calibration", **columns)
    ends = [of["intervals"]["calibration"] for of in found.groups.values()]
    assert np.mean([low <= mean / 2 <= high for low, high in ends]) >= 0.93
    assert np.mean([high - low for low, high in ends]) < 0.35
    assert found.extremes["calibration"]["gap_interval"][0] == 0


def test_scorers_of_the_further_rates():
    random = np.random.default_rng(0)
    x, groups = random.normal(size=(200, 1)), random.integers(0, 2, 200)
    y = x[:, 0] + groups + random.normal(size=200) > 0
    model = LogisticRegression().fit(x, y)
    scores = model.predict_proba(x)[:, 1]
    found = audit(group=groups, label=y, prediction=model.predict(x), score=scores).to_dict()
    expected = {
        "calibration_gap": -np.ptp([(scores - y)[groups == g].mean() for g in (0, 1)]),
        "npv_gap": -found["extremes"]["npv"]["gap"],
        "equalized_odds_ratio": found["equalized_odds"]["ratio"],
    }
    with sklearn.config_context(enable_metadata_routing=True):
        for name, value in expected.items():
            assert scorer(name)(model, x, y, sensitive_features=groups) == pytest.approx(value)
