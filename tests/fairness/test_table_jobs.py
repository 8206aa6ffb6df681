"""What all the jobs on tables have in common."""

import decimal
import json
import warnings

import matplotlib
import numpy as np
import pytest
from sklearn.base import clone

import bl_verify

TABLE = {"g": list("aabb"), "y": [0, 1, 0, 1], "p": [1, 1, 0, 1], "s": [0.1, 0.9, 0.2, 0.8]}
LEARN = {"protected": "g", "label": "y", "gamma": 0.1, "effort": 0.01, "rounds": 3, "polish": 0}


@pytest.mark.parametrize(
    "command",
    [
        "audit --group g --prediction p",
        "subgroups --protected g --prediction p --label y --shuffles 0",
        "learn --protected g --label y --gamma 0.1 --effort 0.01 --rounds 3",
        "individual --prediction p --label y",
    ],
)
def test_rows_left_out_are_named_beside_the_json(run, tmp_path, command):
    (tmp_path / "t.csv").write_text("g,y,p\na,0,1\na,1,1\nb,0,0\nb,1,1\nb,0,\n")
    result = run(*command.split(), tmp_path / "t.csv", "--missing", "drop", "--format", "json")
    [note] = json.loads(result.stdout)["notes"]
    assert note.startswith("left out 1 of 5 rows")
    assert f"warning: {note}" in result.stderr


def test_a_keyword_that_would_have_no_effect_is_refused():
    with pytest.raises(TypeError, match="threshold"):
        bl_verify.learn(TABLE, threshold=0.5, **LEARN)
    with pytest.raises(TypeError, match="positive"):
        bl_verify.fit_beliefs(TABLE, positive=1)


@pytest.mark.parametrize("given", [{"min_size": "30"}, {"min_size": -1}, {"confidence": "0.9"}])
def test_a_setting_must_be_a_number(given):
    with pytest.raises(bl_verify.InputError, match="must be a"):
        bl_verify.audit(TABLE, group="g", prediction="p", **given)


def test_scores_that_speak_for_the_other_class_get_a_note():
    columns = {"group": "g", "prediction": "p", "label": "y", "score": "s"}
    assert bl_verify.audit(TABLE, **columns).notes == []
    swapped = bl_verify.audit(TABLE, positive=0, favourable="positive", **columns)
    assert "below 0.5" in swapped.notes[0]


def test_a_learned_classifier_refits_as_it_was_trained():
    settings = clone(bl_verify.learn(TABLE, **LEARN).classifier).get_params()
    assert [settings[name] for name in ("effort", "rounds", "polish")] == [0.01, 3, 0]


def test_gammas_with_near_outcomes_share_a_label():
    [panel] = bl_verify.learn(TABLE, **LEARN | {"gamma": [0.12, 0.1]}).figure().axes
    assert [text.get_text() for text in panel.texts] == ["0.1, 0.12"]


def test_the_hint_for_a_missing_code_keeps_its_row():
    table, columns = TABLE | {"g": [1, 1, None, 2]}, {"prediction": "p", "label": "y"}
    with pytest.raises(bl_verify.InputError, match='`categorical="g"` and `missing="group"`'):
        bl_verify.subgroups(table, protected="g", **columns)
    found = bl_verify.subgroups(table, protected="g", categorical="g", missing="group", **columns)
    assert found.to_dict()["rows"] == 4


def every_job(folder):
    """What each job says, and the files that they draw."""
    tiny = TABLE | {"s": [1e-200, 0.9, 0.2, 1e-310], "t": np.float32([0.12345678, 1, 0, 0.5])}
    ratings = {"prule": [1, 0.5, 0.2], "cv": [0, 0.1, 1e-300], "rating": [0, 0.4, 1]}
    scores = {"prediction": "t", "threshold": tiny["t"][0], "label": "y"}
    learned = bl_verify.learn(tiny, **LEARN)
    outcomes = [
        bl_verify.audit(tiny, group="g", score="s", **scores),
        bl_verify.subgroups(tiny, protected="g,s", depth=1, shuffles=0, **scores),
        bl_verify.individual(tiny, features="s", **scores),
        bl_verify.fit_beliefs(ratings, model="linear"),
        bl_verify.hooker_williams([0.5, 0.9], delta=0.2, plot=folder / "plot.png"),
        learned,
        bl_verify.predict(learned, tiny),
    ]
    return [(str(each), each.to_dict()) for each in outcomes], (folder / "plot.png").read_bytes()


def settings():
    random = np.random.get_state()[1].tolist(), np.random.get_state()[2]
    drawing = matplotlib.rcParams.copy()
    return np.geterr(), np.get_printoptions(), random, drawing, list(warnings.filters)


def test_the_callers_settings_neither_matter_nor_change(tmp_path):
    usual = every_job(tmp_path)
    assert usual[1].startswith(b"\x89PNG")
    with (
        np.errstate(all="raise"),
        np.printoptions(legacy="1.13"),
        decimal.localcontext(prec=1, traps=[decimal.Inexact, decimal.FloatOperation]),
        matplotlib.rc_context({"text.usetex": True, "savefig.facecolor": "black"}),
        warnings.catch_warnings(action="error"),
    ):
        before = settings()
        assert every_job(tmp_path) == usual
        assert settings() == before


def test_what_python_is_told_names_no_flag(tmp_path):
    (tmp_path / "t.csv").write_bytes(b"g,y,p\n" + b"Jos\xe9,0,1\nb,0,0\nb,1,0\n" * 6)
    learned = bl_verify.learn(tmp_path / "t.csv", **LEARN)
    for outcome in (
        learned,
        bl_verify.predict(learned, tmp_path / "t.csv"),
        bl_verify.audit(tmp_path / "t.csv", group="g", prediction="p"),
        bl_verify.subgroups(
            tmp_path / "t.csv", protected="g", prediction="p", label="y", shuffles=0
        ),
        bl_verify.individual(tmp_path / "t.csv", prediction="p", label="y"),
    ):
        assert "`encoding`" in outcome.notes[0]
        assert "--" not in f"{outcome} {outcome.to_dict()}"
    with pytest.raises(bl_verify.InputError, match="vanishes=True or vanishes=False"):
        bl_verify.choose_logic()
