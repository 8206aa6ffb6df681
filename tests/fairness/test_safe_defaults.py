"""`subgroups`, `individual` and `learn` stop where they would pass a table for a wrong reason."""

import json
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from bl_verify import InputError, SubgroupFairClassifier, individual, learn, subgroups

QUICK = {"gamma": 0.01, "rounds": 2, "effort": 0.01, "polish": 0, "family": "conjunction"}


def search(table, **more):
    asked = {"protected": "x", "prediction": "p", "metric": "positive_rate", "shuffles": 0}
    return subgroups(table, **asked | more)


def compare(table, **more):
    return individual(table, **{"prediction": "p", "features": "x", "scale": 0.001} | more)


def train(table, **more):
    return learn(table, **QUICK | {"protected": "x", "label": "p"} | more)


def table_of(cells):
    return {"x": list(cells), "p": [at % 2 for at in range(len(cells))]}


JOBS = [search, compare, train]
AGES = [str(20 + at % 50) for at in range(200)]


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize(
    ("cells", "row"),
    [
        (AGES + ["declined"] * 23, 201),
        ([*AGES, "65+"], 201),
        (AGES[:8] + ["declined"] * 200, 9),
        (["1", "2", "3 or more"] * 9, 3),
        ([f"${age},000" for age in AGES], 1),
        ([f"{age} years" for age in AGES], 1),
    ],
    ids=["a tenth", "one", "most", "few values", "money", "unit"],
)
def test_words_do_not_turn_numbers_into_categories(job, cells, row):
    with pytest.raises(InputError, match=rf'(?s)row {row}: .*not a number.*categorical="x"'):
        job(table_of(cells))


@pytest.mark.parametrize("job", JOBS)
def test_categories_may_be_mixed_or_twins_once_they_are_named(job):
    assert job(table_of(["1", "1", "declined", "Declined"] * 5), categorical="x").to_dict()


def test_a_word_in_a_row_that_is_left_out_counts_too():
    with pytest.raises(InputError, match="`declined`"):
        search({"x": [*AGES, "declined"], "p": [0, 1] * 100 + [None]}, missing="drop")


def test_with_the_words_left_out_the_range_is_found():
    table = {"x": AGES + ["n/a"] * 23, "p": [int(age) < 45 for age in AGES] + [True] * 23}
    assert search(table, missing="drop").worst["violation"] == 0.25


@pytest.mark.parametrize(
    "cells",
    [
        ["<25", "25-45", ">45", "NA"] * 5,
        ["1st", "2nd", "3rd", "3rd"] * 5,
        [f"region {at % 12}" for at in range(48)],
        pd.Categorical(["1", "2", "3+", "a", "A", "A"] * 5),
    ],
)
def test_real_categories_are_accepted(cells):
    assert search({"x": cells, "p": table_of(cells)["p"]}).worst["description"].startswith("x = ")


@pytest.mark.parametrize("job", JOBS)
def test_one_category_in_two_spellings(job):
    with pytest.raises(InputError, match=r"(?s)row 9: .*`White`, `white`.*categorical="):
        job(table_of(["white", "black"] * 4 + ["White"]))


@pytest.mark.parametrize(
    ("cells", "most"), [("aabb", 1 / 4), ("aaab", 3 / 16), ("a" * 15 + "b", 15 / 256)]
)
def test_a_gamma_that_nothing_can_exceed(cells, most):
    table = {"x": list(cells), "p": [cell == "b" for cell in cells]}
    assert search(table, gamma=0.99 * most).verdict == "refuted"
    for gamma in (most, 0.8):
        with pytest.raises(InputError, match=f"cannot fail: .* above {most:.3g}"):
            search(table, gamma=gamma)


def test_the_counted_rows_and_their_weights_bound_gamma():
    table = {"x": list("abab"), "p": [1, 0, 0, 0], "y": [0, 0, 1, 1], "w": [1, 1, 3, 3]}
    with pytest.raises(InputError, match=r"above 0\.125"):
        search(table, gamma=0.2, metric="fpr", label="y")
    weighed = {"gamma": 0.1, "label": "y", "sample_weight": "w"}
    with pytest.raises(InputError, match=r"above 0\.0625"):
        search(table, metric="fpr", **weighed)
    assert search(table, metric="equalized_odds", **weighed).verdict == "proved"


def test_a_single_group_is_no_gate():
    assert search(table_of("aaaa")).ok
    for job in (search, train):
        with pytest.raises(InputError, match="alike in every protected column"):
            job(table_of("aaaa"), gamma=0.01)


def test_only_the_gamma_of_the_model_must_be_able_to_fail():
    assert train(table_of("aabb"), gamma=[0.01, 0.5]).ok
    with pytest.raises(InputError, match=r"gamma 0\.5 cannot fail"):
        train(table_of("aabb"), gamma=[0.5, 0.01])


@pytest.mark.parametrize(
    "given",
    [
        {"features": "x"},
        {"features": "name"},
        {"features": "x", "scale": 0.05, "tolerance": 0.5},
        {"features": "x", "label": "p"},
        {"distances": np.ones((3, 3)) - np.eye(3)},
        {"distances": {"first": ["a"], "second": ["b"], "distance": [7]}, "id": "name"},
    ],
)
def test_distances_that_allow_any_predictions(given):
    table = {"name": list("abc"), "x": [30, 40, 70], "p": [0, 1, 0]}
    with pytest.raises(InputError, match=r"(?s)1 or more.*cannot fail.*scale"):
        individual(table, prediction="p", **given)


@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "chebyshev"])
def test_one_near_pair_is_enough_even_with_equal_predictions(distance):
    random, seen = np.random.default_rng(0), set()
    for _ in range(12):
        points = 5 * random.random((5, 2))
        norm = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf}[distance]
        near = any(np.linalg.norm(a - b, norm) < 1 for a, b in combinations(points, 2))
        table = {"x": points[:, 0], "z": points[:, 1], "p": [1] * 5}
        try:
            passed = compare(table, features="x,z", scale=1, distance=distance).ok
        except InputError:
            passed = False
        assert passed == near
        seen.add(passed)
    assert seen == {True, False}


def test_a_threshold_above_every_score_is_no_gate():
    table = {"x": list("aabb"), "p": [0.1, 0.2, 0.7, 0.8]}
    assert "nobody is predicted positive" in search(table, threshold=0.9).notes[0]
    for job in (partial(search, gamma=0.01), compare):
        assert not job(table, threshold=0.5).ok
        with pytest.raises(InputError, match="nobody is predicted positive"):
            job(table, threshold=0.9)


def test_equal_merit_is_no_check():
    with pytest.raises(InputError, match="same `x`, so the check of merit cannot fail"):
        individual(table_of([5] * 4), prediction="p", merit="x", label="p")


def people(count, emails):
    return table_of("aabb" * (count // 4)) | {"email": emails}


@pytest.mark.parametrize(
    "table",
    [
        people(200, [f"u{at}@example.org" for at in range(200)]),
        people(200, [f"u{at // 2}@example.org" for at in range(200)]),
        people(200, [f"u{at}@example.org" if at < 30 else "unknown" for at in range(200)]),
        people(8, [f"u{at}@example.org" for at in range(8)]),
    ],
    ids=["all", "twice each", "few are known", "small"],
)
def test_identifiers_stay_out_of_a_model(table, tmp_path):
    path = tmp_path / "model.json"
    for more in ({}, {"categorical": "email"}):
        with pytest.raises(InputError, match=r"(?s)`email` .* identifier.*exclude=.*features"):
            train(table, save=path, **more)
    assert not path.exists()
    with pytest.raises(InputError, match="identifier"):
        SubgroupFairClassifier(protected="x").fit(pd.DataFrame(table), table["p"])
    train(table, save=path, exclude="email")
    assert "example.org" not in path.read_text()
    train(table, save=path, features="x,email")
    assert "example.org" in path.read_text()


@pytest.mark.parametrize("cells", [[f"city {at % 50}" for at in range(200)], np.arange(200) / 7])
def test_measurements_and_many_categories_are_no_identifiers(cells):
    assert train(people(200, cells)).to_dict()["features"] == ["x", "email"]


def test_held_out_rows_that_fail_fail_the_run(run, tmp_path):
    """With so many features, the model evens out the groups by learning its rows by heart."""
    random = np.random.default_rng(0)
    group = random.random(600) < 0.5
    label = random.random(600) < np.where(group, 0.8, 0.2)
    table = pd.DataFrame(random.normal(size=(600, 40))).add_prefix("noise").assign(g=group, y=label)
    table.astype(float).to_csv(tmp_path / "t.csv", index=False)
    flags = "--protected g --label y --family conjunction --holdout 0.85 --rounds 9"
    command = "learn", tmp_path / "t.csv", *flags.split(), "--gamma", 0.005
    result = run(*command, "--format", "json")
    fields = json.loads(result.stdout)
    assert fields["reached"] and fields["held_out"]["chance"]["exceeds_chance"]
    assert (result.exit_code, fields["ok"], fields["held_out_failed"]) == (1, False, True)
    assert "Failed: gamma does not hold on the held-out rows" in run(*command).stdout


def test_a_held_out_violation_that_chance_explains_passes():
    random = np.random.default_rng(0)
    label, group = random.random((2, 200)) < 0.5
    table = {"x": group, "p": label, "s": label + random.normal(size=200)}
    learned = train(table, gamma=0.002, holdout=0.3, exclude="x", rounds=9)
    assert learned.to_dict()["held_out"]["violation"] > 0.002
    assert learned.ok
