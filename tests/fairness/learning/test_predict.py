"""`predict` knows a category in any case, and a person by their id."""

import json

import numpy as np
import pandas as pd
import pytest

from bl_verify import InputError, SubgroupFairClassifier, predict
from bl_verify.fairness.attributes.terms import LinearTerm
from bl_verify.fairness.learning.mixture import LinearClassifier, Mixture, TrainedMixture
from bl_verify.fairness.search.settings import Criterion

CHANCES = {"white": 0.5, "native american": 1.0, "b": 0.25, "B": 0.75}


@pytest.fixture
def model(tmp_path):
    terms = [LinearTerm("race", category) for category in CHANCES]
    cuts = [LinearClassifier(np.array([*CHANCES.values()]), cut) for cut in (0, 0.25, 0.5, 0.75)]
    mixture = Mixture(terms, cuts, np.full(4, 0.25))
    TrainedMixture(mixture, ["race"], Criterion(), 0.01, 0, 0).save(tmp_path / "model.json")
    return tmp_path / "model.json"


def test_case_and_spacing_do_not_matter_unless_the_model_has_both(model):
    table = {"race": ["White", "WHITE ", "white", "Native  American", "b", "B"]}
    outcome = predict(model, table)
    assert (outcome.probabilities, outcome.notes) == ([0.5, 0.5, 0.5, 1, 0.25, 0.75], [])
    estimator = SubgroupFairClassifier.load(model)
    assert estimator.predict_proba(pd.DataFrame(table))[:, 1].tolist() == outcome.probabilities


def test_a_new_category_is_an_error_unless_it_is_allowed(model, run, tmp_path):
    (table := tmp_path / "t.csv").write_text("race\nwhite\nwhtie\n")
    refused = run("predict", model, table)
    assert refused.exit_code == 2
    for part in ("t.csv:3", "`whtie`, which the model never saw", "`white`?", "--allow-unseen"):
        assert part in refused.stderr
    fields = json.loads(run("predict", model, table, "--allow-unseen", "--format", "json").stdout)
    assert fields["probabilities"] == [0.5, 0]
    assert "`whtie`" in fields["notes"][0]
    with pytest.raises(InputError, match="allow_unseen=True"):
        SubgroupFairClassifier.load(model).predict(pd.read_csv(table))


def test_with_an_id_each_person_keeps_their_draw(model):
    people = pd.DataFrame({"race": "white", "who": range(400)})

    def draws(table, **more):
        drawn = predict(model, table, id="who", **more).predictions
        return dict(zip(table["who"], drawn, strict=True))

    first = draws(people)
    assert 170 < sum(first.values()) < 230
    assert draws(people.sample(frac=1, random_state=0)) == first
    assert draws(people[7::9].astype({"who": float})).items() <= first.items()
    assert draws(people, seed=1) != first


@pytest.mark.parametrize(("ids", "message"), [("aba", "`a` a second time"), ("ab ", "no value")])
def test_an_id_names_each_row_once(model, ids, message):
    with pytest.raises(InputError, match=f"row 3: .*{message}"):
        predict(model, {"race": ["white"] * 3, "who": list(ids)}, id="who")
