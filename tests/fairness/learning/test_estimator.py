import copy
import json
import pickle
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from sklearn import config_context
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import check_estimator

from bl_verify import InputError, SubgroupFairClassifier, subgroups
from tests.folders import EXAMPLES, RELEASED

LOANS = pd.read_csv(EXAMPLES / "loans.csv")
X, Y = LOANS[["race", "gender", "income", "score"]], LOANS["repaid"].map({0: "no", 1: "yes"})
VERSION_1 = RELEASED / "fair_classifier_v1.json"


def fair(**given):
    defaults = {"protected": ["race", "gender"], "family": "conjunction", "gamma": 0.002}
    return SubgroupFairClassifier(**{**defaults, **given})


@pytest.fixture(scope="module")
def fitted():
    return fair().fit(X, Y)


@pytest.mark.filterwarnings("ignore")
def test_it_keeps_to_the_conventions_of_scikit_learn():
    quick = SubgroupFairClassifier(protected=0, gamma=0.5, rounds=1, effort=0.01)
    faulty = {"check_sample_weight_equivalence_on_dense_data": "it labels its two tables apart"}
    expected = faulty if sklearn.__version__.startswith("1.6.") else None
    results = check_estimator(quick, on_fail=None, expected_failed_checks=expected)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


def test_an_audit_confirms_the_violation(fitted):
    table = X.assign(label=Y, chance=fitted.predict_proba(X)[:, 1])
    found = subgroups(
        table, protected="race,gender", prediction="chance", label="label", probabilities=True
    )
    assert found.worst["violation"] == pytest.approx(fitted.violation_)
    assert fitted.reached_
    assert fitted.violation_ <= 0.002
    assert fitted.score(X, Y) > 0.7


def test_a_seed_gives_the_same_predictions_after_saving(fitted, tmp_path):
    fitted.save(tmp_path / "model.json")
    loaded = SubgroupFairClassifier.load(tmp_path / "model.json")
    assert loaded.predict_proba(X).tolist() == fitted.predict_proba(X).tolist()
    assert loaded.predict(X).tolist() == fitted.predict(X).tolist()
    assert loaded.predict(X, random_state=1).tolist() == fitted.predict(X, random_state=1).tolist()
    assert loaded.predict(X, random_state=1).tolist() != loaded.predict(X).tolist()


def test_the_order_of_rows_and_columns_does_not_matter(fitted):
    shuffled = X.sample(frac=1, random_state=0)
    again = fair().fit(shuffled, Y[shuffled.index])
    assert again.predict_proba(X).tolist() == fitted.predict_proba(X).tolist()
    distinct = X.drop_duplicates()
    assert (
        fitted.predict(distinct.iloc[::-1, ::-1])[::-1].tolist()
        == fitted.predict(distinct).tolist()
    )


def test_equal_rows_draw_with_their_probability(fitted):
    chances = fitted.predict_proba(X)[:, 1]
    row = abs(chances - 0.5).argmin()
    assert 0.1 < chances[row] < 0.9
    drawn = fitted.predict(X.iloc[[row] * 4000])
    assert (drawn == "yes").mean() == pytest.approx(chances[row], abs=0.03)


def test_frames_and_arrays_agree(fitted):
    expected = fitted.predict_proba(X).tolist()
    assert fitted.predict_proba(X.to_numpy()).tolist() == expected
    assert fair().fit(pl.from_pandas(X), Y).predict_proba(X).tolist() == expected
    assert fair(protected=[0, 1]).fit(X.to_numpy(), Y).predict_proba(X).tolist() == expected


@pytest.mark.parametrize("sensitive", [X["race"], X[["race"]], X["race"].tolist()])
def test_sensitive_features_are_protected_and_unseen(sensitive):
    numbers = X[["income", "score"]].to_numpy()
    model = fair(protected=None).fit(numbers, Y, sensitive_features=sensitive)
    chances = model.predict_proba(numbers)[Y == "no", 1]
    assert abs((chances - chances.mean())[X["race"][Y == "no"] == "black"].sum()) / 600 <= 0.002


@pytest.mark.parametrize("stand_in", [GaussianNB(), make_pipeline(StandardScaler(), LinearSVC())])
def test_another_classifier_can_stand_in(stand_in, tmp_path):
    model = fair(estimator=stand_in, rounds=20).fit(X, Y)
    assert model.reached_
    assert model.score(X, Y) > 0.65
    with pytest.raises(InputError, match="only a mixture of the built-in linear classifiers"):
        model.save(tmp_path / "model.json")


@pytest.mark.parametrize(
    ("given", "labels", "cause"),
    [
        ({"gamma": 1}, Y, "error: gamma must be a number above 0 and below 1"),
        ({}, np.zeros(600), "only one class"),
        ({}, Y[:5], "X has 600 rows, but y has 5"),
        ({"protected": "rase"}, Y, "did you mean `race`"),
        ({"protected": 9}, Y, "none is at position 9"),
        ({"protected": []}, Y, "at least one protected column"),
        ({"estimator": KNeighborsClassifier()}, Y, "takes `sample_weight`"),
        ({"estimator": LinearRegression()}, Y, "not a classifier"),
        ({"estimator": LinearSVC}, Y, "an instance"),
    ],
)
def test_bad_input_is_refused(given, labels, cause):
    with pytest.raises(InputError, match=cause):
        fair(**given).fit(X, labels)


def test_it_warns_when_gamma_is_missed_or_a_category_is_new(fitted):
    with pytest.warns(ConvergenceWarning, match="gamma 0.002 was not reached"):
        assert not fair(rounds=1).fit(X, Y).reached_
    with pytest.warns(UserWarning, match="`other`, which the model never saw"):
        copy.copy(fitted).set_params(allow_unseen=True).predict(X.assign(race="other"))


def test_an_unfitted_estimator_has_nothing_to_save(tmp_path):
    with pytest.raises(NotFittedError):
        fair().save(tmp_path / "model.json")


def test_a_version_1_file_opens_and_draws_as_it_always_did():
    model = SubgroupFairClassifier.load(VERSION_1)
    rows = {"income": [10, 50, 10, 50, 50, 50, 50, 50], "race": ["black"] * 2 + ["white"] * 6}
    assert model.predict_proba(rows)[:4, 1].tolist() == [0, 1, 0, 0.75]
    assert model.predict(rows).tolist() == [0, 1, 0, 1, 1, 1, 1, 0]


@pytest.mark.parametrize(
    "change",
    [
        {"terms": []},
        {"terms": [{"column": 3, "category": None}] * 3},
        {"terms": [{"column": "a", "category": c} for c in (None, "x", "y")]},
        {"classifiers": []},
        {"classifiers": [{"weight": 1, "threshold": 0, "coefficients": [1]}]},
        {"classifiers": [{"weight": 0.5, "threshold": 0, "coefficients": [1, 1, 1]}]},
        {"metric": "speed"},
        {"seed": -1},
        {"classes": [[0], [1]]},
    ],
)
def test_a_damaged_file_is_refused(change, tmp_path):
    (tmp_path / "model.json").write_text(json.dumps(json.loads(VERSION_1.read_text()) | change))
    with pytest.raises(InputError, match="damaged"):
        SubgroupFairClassifier.load(tmp_path / "model.json")


QUICK = {"gamma": 0.05, "rounds": 2, "effort": 0.01}


@pytest.mark.parametrize("names", [["income", "score"], ["x0", "x1"], None])
def test_loading_keeps_the_names_of_the_features(names, tmp_path):
    numbers = X[["income", "score"]].to_numpy()
    given = numbers if names is None else pd.DataFrame(numbers, columns=names)
    model = fair(protected=0, **QUICK).fit(given, Y)
    model.save(tmp_path / "model.json")
    for each in (model, SubgroupFairClassifier.load(tmp_path / "model.json")):
        assert list(getattr(each, "feature_names_in_", [])) == (names or [])


def test_a_fit_that_fails_changes_nothing(fitted):
    fresh, again = fair(), copy.deepcopy(fitted)
    for model in (fresh, again):
        with pytest.raises(InputError, match="only one class"):
            model.fit(X[["race", "gender"]], np.zeros(600))
    with pytest.raises(NotFittedError):
        fresh.predict(X)
    assert list(again.feature_names_in_) == list(X)
    assert again.predict(X).tolist() == fitted.predict(X).tolist()


@pytest.mark.parametrize(
    ("frame", "categories"),
    [
        (X, ["race", "gender"]),
        (pl.from_pandas(X), ["race", "gender"]),
        (X.astype({"race": "category"}), make_column_selector(dtype_include="category")),
    ],
)
def test_a_pipeline_may_ask_for_columns_by_name(frame, categories):
    encoder = OneHotEncoder(handle_unknown="ignore")
    steps = make_column_transformer((encoder, categories), (StandardScaler(), ["score"]))
    try:
        steps.fit(frame)
    except AttributeError:
        pytest.skip("this release of scikit-learn cannot select from this release of Polars")
    model = fair(estimator=make_pipeline(steps, LinearSVC()), **QUICK).fit(frame, Y)
    assert pickle.loads(pickle.dumps(model)).score(frame, Y) > 0.65
    inner = model._model.mixture.classifiers[-1].estimator
    assert "onehotencoder__race_black" in inner[0].get_feature_names_out()


def test_missing_values_go_to_an_estimator_that_takes_them():
    gaps = X.assign(score=X["score"].where(Y == "yes"), race=X["race"].where(X.index > 9))
    tree = DecisionTreeClassifier(max_depth=1)
    assert fair(estimator=tree, **QUICK).fit(gaps, Y).score(gaps, Y) == 1
    numbers = gaps[["income", "score"]].to_numpy()
    assert fair(estimator=tree, protected=None, **QUICK).fit(numbers, Y).score(numbers, Y) == 1
    assert get_tags(fair(estimator=tree)).input_tags.allow_nan
    with pytest.raises(InputError, match="contains NaN"):
        fair(estimator=GaussianNB(), **QUICK).fit(gaps, Y)
    with pytest.raises(InputError, match=r"(?s)has no value.*an `estimator` that takes NaN"):
        fair().fit(gaps, Y)


def test_a_search_may_stand_in_whatever_the_routing():
    trees = make_pipeline(StandardScaler(), DecisionTreeClassifier())
    search = GridSearchCV(trees, {"decisiontreeclassifier__max_depth": [1, 2]}, cv=2)
    with config_context(enable_metadata_routing=True):
        assert fair(estimator=search, **QUICK).fit(X, Y).score(X, Y) > 0.65


def test_narrow_floats_draw_alike_in_a_frame_and_in_its_array():
    frame = X[["income", "score"]].astype("float32") / 7
    model = fair(protected=0, gamma=0.002, rounds=6, effort=0.01)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(frame, Y)
    assert model.predict(frame.to_numpy()).tolist() == model.predict(frame).tolist()


def test_validation_chooses_only_a_margin_for_a_stand_in():
    model = fair(estimator=GaussianNB(), validate=True, **QUICK)
    assert model.fit(X, Y, sample_weight=X["income"]).score(X, Y) > 0.65


@pytest.mark.parametrize(
    ("weights", "cause"),
    [(-np.ones(600), "cannot be negative"), ([1], "has shape"), (Y == "yes", "of one class")],
)
def test_bad_weights_are_refused(weights, cause):
    with pytest.raises(InputError, match=cause):
        fair().fit(X, Y, sample_weight=weights)
