import json
import pickle
from fractions import Fraction as F

import numpy as np
import pytest

from bl_verify.base.errors import InputError
from bl_verify.fairness.audit.job import audit
from bl_verify.fairness.belief_model import load_beliefs
from bl_verify.fairness.stakeholders.fit_beliefs import fit_beliefs
from tests.folders import EXAMPLES, RELEASED

VERSION_1 = RELEASED / "belief_model_v1.json"
RATINGS = EXAMPLES / "ratings.csv"
TABLE = {"g": ["a"] * 10 + ["b"] * 30, "p": [1] * 4 + [0] * 6 + [1, 0] * 15}


def cases(count, belief):
    random = np.random.default_rng(0)
    prule, cv = random.uniform(0.3, 1, count), random.uniform(0, 0.3, count)
    return {"prule": prule, "cv": cv, "rating": belief(1 - prule, cv)}


def test_version_1_still_loads():
    model = load_beliefs(VERSION_1)
    assert model.discrimination(F(77, 200), F(1, 2)) == F(69, 400)
    assert model.discrimination(F(1, 3), F(2, 6)) == 0


def test_the_network_learns_what_a_line_cannot():
    ratings = cases(40, lambda ratio, gap: np.maximum(0, 2 * ratio - 0.6))
    network, line = (fit_beliefs(ratings, model=m).to_dict() for m in ("network", "linear"))
    assert network["held_out_error"] < 0.02 < line["held_out_error"] < line["baseline_error"]


def test_a_case_is_held_out_with_all_its_ratings():
    noise = cases(6, lambda ratio, gap: np.array([0.9, 0.1, 0.2, 0.8, 0.1, 0.7]))
    found = fit_beliefs({name: np.tile(column, 5) for name, column in noise.items()}).to_dict()
    assert found["training_error"] < 0.1 < found["held_out_error"]
    assert found["disagreement"] == pytest.approx(0)


def test_the_order_of_the_rows_changes_nothing():
    ratings = cases(8, lambda ratio, gap: ratio / 2 + gap)
    backwards = {name: column[::-1] for name, column in ratings.items()}
    first, second = (fit_beliefs(r, model="linear").to_dict() for r in (ratings, backwards))
    assert first == second
    assert first["held_out_error"] == pytest.approx(0, abs=1e-9)


def test_a_saved_model_supplies_discrimination(run, tmp_path):
    beliefs = fit_beliefs(RATINGS)
    result = run("fit-beliefs", RATINGS, "--save", tmp_path / "m.json")
    assert result.stdout == f"{beliefs}\n"
    e = beliefs.discrimination(0.4, 0.5)
    assert 0.1 < e < 0.4
    for model in (beliefs, tmp_path / "m.json"):
        group = audit(TABLE, group="g", prediction="p", beliefs=model).groups["a"]
        assert list(group["discrimination"].values()) == [e] * 3
        assert group["bias"]["Product"] == e


def test_no_gate_passes_on_extrapolation():
    options = {"group": "g", "prediction": "p", "beliefs": VERSION_1}
    assert not audit(TABLE, **options).to_dict()["notes"]
    assert "extrapolates" in audit({"g": ["a", "b"], "p": [0, 1]}, **options).to_dict()["notes"][0]
    options |= {"gate": "rawl", "logic": "Product", "membership": 0.9}
    assert audit(TABLE, **options, fail_under=0.101)
    assert not audit({"g": ["a", "b"], "p": [0, 1]}, **options, fail_under=1)
    with pytest.raises(InputError, match="would pass on a guess: `a`, `b` differs"):
        audit({"g": ["a"] * 99 + ["b"], "p": [1] + [0] * 99}, **options, fail_under=0.101)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,rating\n1,1,1\n", "need the columns"),
        ("prule,cv,rating\n1,0,0\n0.5,0.1,7\n", r"csv:3: .*not between 0 and 1"),
        ("rate,other_rate,rating\n0.1,0.2,0\n0.2,0.1,1\n1,1,0\n", "distinct cases, not 2"),
    ],
)
def test_bad_ratings(tmp_path, text, message):
    (tmp_path / "r.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        fit_beliefs(tmp_path / "r.csv")


def changed(**fields):
    return json.dumps(json.loads(VERSION_1.read_text()) | fields).encode()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pickle.dumps({}), "pickles are never loaded"),
        (VERSION_1.read_bytes()[:60], "not valid JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[]", "not a bl-verify belief model"),
        (changed(format="bl-verify fair classifier"), "but a bl-verify fair classifier"),
        (changed(version=2), "upgrade"),
        (changed(at_parity=float("nan")), "finite"),
        (changed(at_parity=10**400), "damaged"),
        (changed(layers=[]), "one output"),
        (changed(layers=[{"weights": [[1], [1]]}]), "'offsets' is missing"),
        (changed(layers=[{"weights": [[1], ["1"]], "offsets": [0]}]), "2 × n numbers"),
        (changed(layers=7), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_models(tmp_path, content, message):
    (tmp_path / "m.json").write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_beliefs(tmp_path / "m.json")
