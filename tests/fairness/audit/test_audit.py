import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, precision_score, recall_score, roc_auc_score

from bl_verify.base.errors import InputError
from bl_verify.fairness.audit import cells, group_curves, groups
from bl_verify.fairness.audit.job import audit
from bl_verify.fairness.audit.metrics import built_in

COLUMNS = ("--group", "group", "--prediction", "predicted", "--label", "label")
LOGICS = ("Godel", "Product", "Lukasiewicz")
THREE = "a,1,1 / a,0,1 / b,1,1 / b,0,0 / c,1,0 / c,0,0 / c,1,0 / c,0,0"


@pytest.fixture
def command(run, tmp_path):
    """Audit rows of group,label,predicted[,score], separated by slashes."""

    def invoke(rows, *flags):
        scored = rows.split(" / ")[0].count(",") == 3
        header = "group,label,predicted" + ",score" * scored
        (tmp_path / "t.csv").write_text("\n".join([header, *rows.split(" / ")]))
        return run("audit", tmp_path / "t.csv", *COLUMNS, *["--score", "score"] * scored, *flags)

    return invoke


@pytest.fixture
def found(command):
    def invoke(rows, *flags):
        result = command(rows, *flags, "--format", "json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    return invoke


def test_adult(shared):
    expected = json.loads((shared / "data" / "adult.expected.json").read_text())
    columns = {"group": "group", "prediction": "predicted", "label": "label"}
    result = audit(shared / "data" / "adult.csv", score="score", **columns)
    assert (result.rows, list(result.groups)) == (16_281, list(expected))
    for name, figures in expected.items():
        assert {key: result.groups[name][key] for key in figures} == pytest.approx(
            figures, abs=1e-9
        )


def test_empty_denominator(found):
    """Prompted by AIF360 issue 307 and aequitas issue 57."""
    a, b = found("a,1,1 / a,1,0 / b,0,1 / b,1,1")["groups"].values()
    assert (a["fpr"], a["intervals"]["fpr"], a["fnr"], b["fpr"]) == (None, None, 0.5, 1)
    assert a["undefined"]["fpr"] == "no row has a negative label"
    assert b["equalized_odds_gap"] is None
    assert "compared with (all other rows)" in b["undefined"]["equalized_odds_gap"]


def test_an_undefined_rate_does_not_count_as_fair(found, command):
    rows = "a,1,1 / b,0,0 / c,0,0"
    result = found(rows, "--metric", "fpr")
    assert result["groups"]["a"]["fair"] == dict.fromkeys(LOGICS)
    assert result["groups"]["b"]["fair"] == dict.fromkeys(LOGICS, 1)
    assert result["overall"]["Product"] == {"rawl": None, "unbias": None, "fair": None}
    assert result["overall_at_most"]["Product"]["fair"] == 1
    gated = command(rows, "--metric", "fpr", "--fail-under", "0")
    assert gated.exit_code == 1
    assert "because no row has a negative label" in " ".join(gated.stdout.split())


def test_gaps_do_not_cancel(found):
    """Prompted by AIF360 issue 528."""
    a = found("a,0,1 / a,1,0 / b,0,0 / b,1,1")["groups"]["a"]
    assert a["fpr_gap"] == a["equal_opportunity_gap"] == a["equalized_odds_gap"] == 1
    assert (a["disparate_mistreatment"], a["predictive_parity_gap"]) == (2, 1)


def test_words_for_classes(found):
    """Prompted by fairlearn issue 339."""
    a, b = found("a,yes,yes / a,no,yes / b,yes,no / b,no,no")["groups"].values()
    assert (a["positive_rate"], b["positive_rate"], a["cv"], a["prule"]) == (1, 0, 1, 0)


@pytest.mark.parametrize(
    ("rows", "words", "remedy"),
    [
        ("a,1,1 / ,0,1 / b,0,0 / b,1,1", ["`group`", "line 3"], ["--missing", "drop"]),
        ("a,1,1 / ,0,1 / b,0,0 / b,1,1", ["`group`", "t.csv:3:"], ["--missing", "group"]),
        ("a,low,high / b,high,low", ["`high`, `low`"], ["--positive", "high"]),
        ("a,1,0.9 / a,0,0.2 / b,1,0.6 / b,0,0.7", ["`predicted`"], ["--threshold", "0.5"]),
        ("a,1,0.9 / a,0,0.2 / b,1,0.6 / b,0,0.7", ["line 2"], ["--probabilities"]),
    ],
)
def test_a_doubt_names_the_flag_that_settles_it(command, rows, words, remedy):
    """Prompted by fairlearn issues 1155 and 339, and aequitas issue 84."""
    result = command(rows)
    assert (result.exit_code, result.stdout) == (2, "")
    assert all(word in result.stderr for word in [*words, remedy[0]])
    assert command(rows, *remedy).exit_code == 0


def test_a_group_with_one_class(found):
    """Prompted by fairlearn issue 972."""
    a, b = found("a,1,1,0.9 / a,1,0,0.4 / b,0,0,0.2 / b,1,1,0.8")["groups"].values()
    assert (a["auc"], a["abroca"], a["rbroca"], b["auc"], b["abroca"]) == (None,) * 3 + (1, None)
    assert (a["positive_rate"], a["fnr"], a["ppv"]) == (0.5, 0.5, 1)


def test_crossing_curves_and_tied_scores(found):
    rows = "a,1,1,0.9 / a,0,1,0.6 / a,0,0,0.4 / a,1,0,0.1 / b,1,1,0.5 / b,0,1,0.5"
    for group in found(rows)["groups"].values():
        assert (group["auc"], group["abroca"]) == (0.5, 0.25)
        assert group["rbroca"] == pytest.approx(0.403426409720)


def test_a_tiny_group(found, command):
    """Prompted by fairlearn issue 999."""
    rows = "a,1,1 / a,0,0 / b,1,1 / b,0,1"
    a = found(rows)["groups"]["a"]
    assert a["intervals"]["positive_rate"] == pytest.approx([0.095, 0.905], abs=5e-4)
    assert a["too_small"]
    assert "Too small to judge" in command(rows).stdout
    assert not found(rows, "--min-size", "2")["groups"]["a"]["too_small"]
    assert found(rows, "--min-size", "2", "--metric", "fpr")["groups"]["a"]["too_small"]


@pytest.mark.parametrize(
    ("against", "words", "cv"),
    [
        ("rest", "all other rows", [5 / 6, 1 / 6, 3 / 4]),
        ("all", "all rows", [5 / 8, 1 / 8, 3 / 8]),
        ("B", "the group `b`", [1 / 2, 0, 1 / 2]),
        ("group:c", "the group `c`", [1, 1 / 2, 0]),
    ],
)
def test_compared_with_whom(found, command, against, words, cv):
    """Prompted by fairlearn issue 460."""
    result = found(THREE, "--against", against)
    assert [group["cv"] for group in result["groups"].values()] == cv
    assert result["compared_with"] == words
    assert f"compared with {words}" in command(THREE, "--against", against).stdout


def test_one_group_has_nothing_to_be_compared_with(found):
    result = found("a,1,1,0.9 / a,0,0,0.1")
    assert result["groups"]["a"]["cv"] is result["overall"]["Godel"]["fair"] is None


def test_the_fuzzy_layer(found):
    result = found(THREE, "--membership", "share")
    a = result["groups"]["a"]
    assert list(a["discrimination"].values()) == [5 / 6] * 3
    assert list(a["bias"].values()) == [1 / 4, 5 / 24, 1 / 12]
    assert list(a["fair"].values()) == [0, 0, 11 / 12]
    assert result["overall"]["Lukasiewicz"] == {"rawl": 3 / 4, "unbias": 2 / 3, "fair": 2 / 3}


@pytest.mark.parametrize(
    ("rows", "flags"),
    [
        (" / ".join(["a,1,1"] + ["a,1,0"] * 2 + ["b,1,1"] * 2 + ["b,1,0"] * 4), []),
        ("a,1,0.1 / a,1,0.2 / b,1,0.3 / b,1,0", ["--probabilities"]),
        ("a,1,0 / b,1,0", []),
    ],
)
def test_equal_rates_are_exactly_fair(found, rows, flags):
    result = found(rows, *flags, "--fail-under", "1")
    assert result["groups"]["a"]["prule"] == 1
    assert [of["fair"] for of in result["overall"].values()] == [1, 1, 1]


def test_membership_and_discrimination_that_add_up_to_exactly_one(found):
    rows = " / ".join(["a,1,1"] * 8 + ["a,1,0"] * 2 + ["b,1,1"] + ["b,1,0"] * 9)
    flags = "--membership", "0.3", "--membership", "b=0.31", "--logic", "lukasiewicz"
    a, b = found(rows, *flags)["groups"].values()
    assert (a["bias"], b["bias"]) == ({"Lukasiewicz": 0}, {"Lukasiewicz": 0.01})


@pytest.mark.parametrize(
    ("flags", "exit_code"),
    [
        ("--fail-under 2/3 --logic Lukasiewicz", 0),
        ("--fail-under 0.6667 --logic Lukasiewicz", 1),
        ("--fail-under 0.5", 1),
        ("--fail-under 0.5 --gate rawl", 0),
    ],
)
def test_gate(command, flags, exit_code):
    result = command(THREE, "--membership", "share", *flags.split())
    assert result.exit_code == exit_code
    assert result.stdout.splitlines()[-1].startswith(["passed", "FAILED"][exit_code])


@pytest.mark.parametrize("against", ["rest", "all", "x / 0"])
def test_intersections_agree_with_scikit_learn(against):
    random = np.random.default_rng(0)
    u, v, y = random.choice(["x", "y"], 400), random.integers(0, 3, 400), random.random(400) < 0.4
    s = np.round(random.random(400) + y / 3, 1)
    table = {"u": u, "v": v, "y": y, "s": s, "p": s >= 0.7}
    shared = {"group": "u,v", "label": "y", "against": against}
    scored = audit(table, prediction="s", threshold=0.7, score="s", **shared).groups
    counted = audit(table, prediction="p", **shared).groups
    assert list(scored) == list(counted) == [f"{a} / {b}" for a in "xy" for b in range(3)]
    for name, group in scored.items():
        own = (u == group["values"]["u"]) & (v == int(group["values"]["v"]))
        other = {"rest": ~own, "all": own | True}.get(against, (u == "x") & (v == 0))
        for figures, rows in ((group, own), (group["comparison"], other)):
            pair = y[rows], table["p"][rows]
            assert [figures[key] for key in ("tpr", "ppv", "accuracy", "auc")] == pytest.approx(
                [f(*pair) for f in (recall_score, precision_score, accuracy_score)]
                + [roc_auc_score(y[rows], s[rows])]
            )
        assert all(counted[name][key] == group[key] for key in ("fpr", "fnr", "prule", "bias"))


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.sampled_from("abc"), *[st.integers(0, 1)] * 3), min_size=1, max_size=8),
    st.sampled_from(list(built_in())),
    st.sampled_from(["rest", "all"]),
)
def test_every_null_has_a_reason(rows, metric, against):
    table = dict(zip("gyps", zip(*rows, strict=True), strict=True))
    columns = {"group": "g", "label": "y", "prediction": "p", "score": "s", "value": "s"}
    result = audit(table, metric=metric, against=against, **columns)
    for group in json.loads(json.dumps(result.to_dict(), allow_nan=False))["groups"].values():
        nulls = {k for k, v in group.items() if v is None or v == dict.fromkeys(LOGICS)}
        assert nulls == set(group["undefined"])
    totals = result.overall["Godel"]["fair"]
    assert (totals is None) == ("does not count as fair" in " ".join(str(result).split()))


def test_two_intersections_never_share_a_name():
    values = ["a", "b", "a / b", "a /", "/ b", "/", '"a', 'b"', '"a / b"']
    assert len({groups.name_of([x, y]) for x in values for y in values}) == len(values) ** 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "fpr"}, "needs the true labels"),
        ({"score": "p"}, "needs the true labels"),
        ({"metric": "auc", "label": "p"}, "needs the scores"),
        ({"metric": "f1"}, "choose from"),
        ({"against": "nobody"}, "no group `nobody`"),
        ({"membership": {"nobody": 1}}, "no group `nobody`"),
        ({"membership": 1.5}, "outside"),
        ({"logic": "BL"}, "no single value"),
        ({"fail_under": 80}, "outside"),
        ({"fail_under": float("nan")}, "not a number"),
        ({"gate": "rawl"}, "fail_under=X"),
        ({"confidence": 95}, "above 0 and below 1"),
        ({"set": {"Tol": 0.1}}, "definition="),
        ({"plot": "x.doc"}, "format"),
        ({"group": []}, "no column"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        audit({"g": ["a", "b"], "p": [0, 1]}, **{"group": "g", "prediction": "p"} | options)


def test_limits(command, monkeypatch):
    monkeypatch.setattr(group_curves, "MOST_CURVE_POINTS", 3)
    assert "over the limit" in command("a,1,1,0.1 / b,0,0,0.2").stderr
    monkeypatch.setattr(cells, "MOST_GROUPS", 2)
    for flags in ([], ["--threshold", "1"]):
        assert "gives 3 groups; the limit is 2" in command(THREE, *flags).stderr


def test_a_long_column_of_scores_is_no_prediction():
    table = {"g": np.zeros(60_000), "p": np.append([0, 1], np.linspace(0.5, 0.9, 59_998))}
    with pytest.raises(InputError, match=r"(?s)row 3: .*holds `0.5`.*threshold="):
        audit(table, group="g", prediction="p")


def test_a_plain_audit_imports_no_heavy_library(tmp_path):
    script = (
        "import sys; from bl_verify.fairness.audit.job import audit;"
        "print(audit('-', group='g', prediction='p').to_dict()['rows'], sorted(sys.modules.keys()"
        " & {'numpy', 'pandas', 'scipy', 'sklearn', 'sympy', 'matplotlib', 'z3'}))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], input="g,p\na,1\nb,0\n", capture_output=True, text=True
    )
    assert done.stdout == "2 []\n", done.stderr
