"""Arrays in, a frame out, and a scorer for scikit-learn."""

import math
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sklearn
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, KFold, cross_validate
from sklearn.tree import DecisionTreeClassifier

from bl_verify import InputError, audit, scorer

GROUPS, LABELS, PREDICTIONS = list("aabb"), [1, 0, 1, 1], [1, 1, 0, 1]


@pytest.mark.parametrize("kind", [list, tuple, np.array, pd.Series, pl.Series, pa.array])
def test_arrays(kind):
    result = audit(group=kind(GROUPS), prediction=kind(PREDICTIONS), label=kind(LABELS))
    table = {"group": GROUPS, "p": PREDICTIONS, "y": LABELS}
    assert result.groups == audit(table, group="group", prediction="p", label="y").groups


BOTH = {"label": GROUPS, "age": [20, 30, 20, 20]}
PAIRS = list(zip(*BOTH.values(), strict=True))


@pytest.mark.parametrize(
    "group", [BOTH, pd.DataFrame(BOTH), pl.DataFrame(BOTH), pa.table(BOTH), PAIRS, np.array(PAIRS)]
)
def test_several_arrays_give_intersections(group):
    result = audit(group=group, prediction=PREDICTIONS, label=LABELS)
    assert {name: of["n"] for name, of in result.groups.items()} == {
        "a / 20": 1,
        "a / 30": 1,
        "b / 20": 2,
    }


def test_a_series_keeps_its_name():
    ages = pd.Series(BOTH["age"], name="age")
    result = audit(group=ages, bins={"age": [25]}, prediction=PREDICTIONS, within=GROUPS)
    assert list(result.to_frame().index) == [
        ("a", "under 25"),
        ("a", "25 and over"),
        ("b", "under 25"),
    ]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"prediction": "p"}, "there is no table"),
        ({"prediction": [1, 0]}, "`prediction` must be one-dimensional, and as long"),
        ({"group": [None, "a", "b", "b"]}, "row 1: .*`group` has no value"),
    ],
)
def test_bad_arrays(given, message):
    with pytest.raises(InputError, match=message):
        audit(**{"group": GROUPS, "prediction": PREDICTIONS} | given)


def test_a_frame_has_nan_where_a_figure_is_undefined():
    frame = audit(group=GROUPS, prediction=PREDICTIONS, label=LABELS).to_frame()
    assert frame["positive_rate"].to_dict() == {"a": 1, "b": 0.5}
    assert math.isnan(frame.loc["b", "fpr"])
    assert frame["auc"].dtype == float


RANDOM = np.random.default_rng(0)
G = RANDOM.integers(0, 2, 200)
X = np.column_stack([G + RANDOM.normal(size=200) / 2])
Y = pd.Series(np.where(RANDOM.random(200) < 0.2 + 0.6 * G, "good", "bad"), index=range(200)[::-1])
W = RANDOM.random(200)


def test_cross_validate_routes_each_folds_groups_and_weights():
    scoring = {name: scorer(name, positive="good") for name in ("positive_rate_ratio", "tpr_gap")}
    params = {"sensitive_features": pd.Series(G), "sample_weight": W}
    with sklearn.config_context(enable_metadata_routing=True):
        model = DecisionTreeClassifier(max_depth=1).set_fit_request(sample_weight=False)
        found = cross_validate(
            model, X, Y, cv=KFold(2), scoring=scoring, params=params, return_estimator=True
        )
    chosen = found["estimator"][0].predict(X[:100]) == "good"

    def rates(rows):
        return sorted(np.average(chosen, weights=W[:100] * rows * (G[:100] == g)) for g in (0, 1))

    assert found["test_positive_rate_ratio"][0] == pytest.approx(np.divide(*rates(1)))
    assert found["test_tpr_gap"][0] == pytest.approx(
        np.subtract(*rates(Y.to_numpy()[:100] == "good"))
    )


@pytest.mark.parametrize("figure", ["equalized_odds_gap", "rawl"])
def test_a_search_picks_the_fairer_model(figure):
    made = pickle.loads(pickle.dumps(scorer(figure, positive="good", logic="Product")))
    grid = {"min_samples_leaf": [20, 100]}
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(DecisionTreeClassifier(), grid, scoring=made, cv=2)
        search.fit(X, Y, sensitive_features=G)
    scores = search.cv_results_["mean_test_score"]
    assert scores[0] < scores[1] == (figure == "rawl")


@pytest.mark.parametrize("model", [LogisticRegression(), DecisionTreeClassifier(max_depth=3)])
@pytest.mark.parametrize("options", [{}, {"positive": "bad"}])
def test_a_scorer_of_auc_takes_the_models_scores(model, options):
    scores = model.fit(X, Y).predict_proba(X)[:, 1]
    areas = [roc_auc_score(Y[g == G], scores[g == G]) for g in (0, 1)]
    with sklearn.config_context(enable_metadata_routing=True):
        found = scorer("auc_ratio", **options)(model, X, Y, sensitive_features=G)
    assert found == pytest.approx(min(areas) / max(areas))


def test_a_scorer_of_means_takes_a_regressions_errors():
    model = LinearRegression().fit(X, W)
    errors = abs(model.predict(X) - W)
    squared = scorer("mean_gap", value=lambda truth, guess: (truth - guess) ** 2)
    for made, values in (scorer("mean_gap"), errors), (squared, errors**2):
        with sklearn.config_context(enable_metadata_routing=True):
            found = made(model, X, W, sensitive_features=G)
        assert found == pytest.approx(-abs(values[G == 0].mean() - values[G == 1].mean()))
    with pytest.raises(InputError, match="is a function"):
        scorer("mean_gap", value="error")


def test_a_scorer_says_what_it_lacks():
    model = DummyClassifier().fit(X[:4], LABELS)
    with pytest.raises(InputError, match="enable_metadata_routing"):
        scorer("fpr_gap")(model, X[:4], LABELS)
    with sklearn.config_context(enable_metadata_routing=True):
        assert math.isnan(scorer("fpr_gap")(model, X[:4], LABELS, sensitive_features=GROUPS))
    with pytest.raises(InputError, match="choose from"):
        scorer("fpr")
    with pytest.raises(InputError, match="FixedThresholdClassifier"):
        scorer("fpr_gap", threshold=0.8)
    with pytest.raises(InputError, match="takes no `within`"):
        scorer("fpr_gap", within="site")
    with sklearn.config_context(enable_metadata_routing=True):
        words, three = ["x", "y", "x", "x"], [0, 1, 2, 2]
        given = {"X": X[:4], "sensitive_features": GROUPS}
        assert scorer("mean_gap")(model.fit(X[:4], words), y_true=words, **given) == -0.5
        with pytest.raises(InputError, match="two classes"):
            scorer("auc_gap")(model.fit(X[:4], three), y_true=three, **given)
    with pytest.raises(InputError, match="no logic"):
        scorer("rawl", logic="Prodcut")


@pytest.mark.parametrize("index", [[3, 2, 1, 0], [0, 1, 2, 9], [4, 5, 6, 7]])
@pytest.mark.parametrize("group", [pd.Series(GROUPS), pd.DataFrame({"g": GROUPS})])
def test_rows_are_not_paired_in_one_of_two_ways(group, index):
    prediction = pd.Series(PREDICTIONS, index)
    with pytest.raises(InputError, match=r"(?s)`prediction` differ.*by position.*by index"):
        audit(group=group, prediction=prediction, missing="drop")
    assert audit(group=group.set_axis(index), prediction=prediction).groups["a"]["cv"] == 0.5
    assert audit(group=group, prediction=prediction.to_numpy()).groups["a"]["cv"] == 0.5


@pytest.mark.parametrize("keyword", ["sensitive_features", "sample_weight"])
def test_a_scorer_does_not_choose_either(keyword):
    model, made = DummyClassifier().fit(X, Y), scorer("tpr_gap", positive="good")
    given = {"sensitive_features": G, "sample_weight": W}
    with sklearn.config_context(enable_metadata_routing=True):
        assert made(model, X, Y, **given | {keyword: pd.Series(given[keyword], Y.index)}) == 0
        with pytest.raises(InputError, match=rf"(?s)`y` and `{keyword}`.*position.*index"):
            made(model, X, Y, **given | {keyword: pd.Series(given[keyword])})
