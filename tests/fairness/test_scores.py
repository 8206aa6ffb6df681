"""Every job that cuts scores refuses a threshold on another scale, a direction that is in doubt,
and a row of totals."""

import json

import pytest

import bl_verify

JOBS = {
    "audit": ["--group", "g", "--require", "positive_rate_ratio >= 0.8"],
    "subgroups": [
        "--protected",
        "g",
        "--metric",
        "positive_rate",
        "--gamma",
        0.01,
        "--shuffles",
        0,
    ],
    "individual": ["--features", "g"],
}
every_job = pytest.mark.parametrize("job", JOBS)


@pytest.fixture
def invoke(run, tmp_path):
    def on(job, rows, *flags):
        (tmp_path / "t.csv").write_text(rows.replace(" / ", "\n"))
        return run(job, tmp_path / "t.csv", "--prediction", "p", *JOBS[job], *flags)

    return on


@every_job
@pytest.mark.parametrize(
    ("scores", "wrong", "hint", "right"),
    [
        (["90%", "10%", "20%"], "50", "--threshold '50%'", "50%"),
        ([0.9, 0.1, 0.2], "50", "--threshold '50%'", "0.5"),
        ([90, 10, 20], "0.5", "--threshold 50", "50"),
        ([90, 0, 20, 30, 40], "50%", "--threshold 50", "50"),
        ([39, 0, 20, 30, 25], "0.5", "counts, give --threshold 1;", "1"),
        ([800, 400, 500], "60", "within the scores", "600"),
        ([0.4, 0.1, 0.2], "0.5", "nobody is predicted positive", "0.4"),
    ],
)
def test_a_threshold_on_another_scale(invoke, job, scores, wrong, hint, right):
    rows = "g,p / " + " / ".join(f"{'ab'[at > 1]},{score}" for at, score in enumerate(scores))
    refused = invoke(job, rows, "--threshold", wrong)
    assert (refused.exit_code, hint in refused.stderr) == (2, True)
    assert invoke(job, rows, "--threshold", right).exit_code == 1


@pytest.mark.parametrize(
    ("scores", "threshold", "rate"),
    [
        ([0, 0, 1, 30], 0.5, 0.5),
        ([-3, 0.2, 15, 40], 0.5, 0.5),
        ([620, 700, 710, 800], 600, 1),
        ([0.07, 0.06, 0.5, 0.01], "7%", 0.5),
    ],
)
def test_a_threshold_on_their_scale(scores, threshold, rate):
    found = bl_verify.audit(group=["a"] * 4, prediction=scores, threshold=threshold)
    assert found.groups["a"]["positive_rate"] == rate


def risks(good, bad):
    """A high score goes with the bad label: for 1 of 10 in `a`, and 9 of 10 in `b`."""
    rows = [f"a,0.1,{good}"] * 9 + [f"a,0.9,{bad}", f"b,0.1,{good}"] + [f"b,0.9,{bad}"] * 9
    return " / ".join(["g,p,y", *rows])


@every_job
@pytest.mark.parametrize("reading", [["--threshold", 0.5], ["--probabilities"]])
@pytest.mark.parametrize(
    ("rows", "flags"),
    [
        (risks(0, 1), ["--positive", 0]),
        (risks("no", "yes"), ["--positive", "no", "--label", "y"]),
        (risks(0, 1), ["--negative", 1, "--label", "y"]),
        (risks("repaid", "default"), ["--positive", "repaid", "--label", "y"]),
    ],
    ids=["unlabelled", "no", "negative", "words"],
)
def test_the_direction_of_a_score_is_not_guessed(invoke, job, reading, rows, flags):
    refused = invoke(job, rows, *reading, *flags)
    assert refused.exit_code == 2
    assert all(f"--favourable {way}" in refused.stderr for way in ("negative", "positive"))
    assert invoke(job, rows, *reading, *flags, "--favourable", "positive").exit_code == 1


def test_nor_for_an_auc():
    with pytest.raises(bl_verify.InputError, match="not clear which one `score` speaks for"):
        bl_verify.audit(group=["a", "b"], label=[0, 1], score=[0, 1], metric="auc", positive=0)


@pytest.mark.parametrize(("bad", "flags"), [(1, []), ("default", ["--positive", "default"])])
def test_risks_are_read_as_bad_news_when_that_is_said(invoke, bad, flags):
    flags = [*flags, "--label", "y", "--threshold", 0.5, "--favourable", "negative"]
    result = invoke("audit", risks(0 if bad == 1 else "repaid", bad), *flags, "--format", "json")
    a, b = json.loads(result.stdout)["groups"].values()
    assert (result.exit_code, a["positive_rate"], b["positive_rate"]) == (1, 0.9, 0.1)
    assert a["accuracy"] == b["accuracy"] == 1


@pytest.mark.parametrize(
    ("favourable", "rate", "ok"), [(None, 0.9, True), ("negative", 0.1, False)]
)
def test_the_other_jobs_take_the_favourable_class_too(favourable, rate, ok):
    table = {"g": ["a"] * 10 + ["b"] * 30, "p": [1] * 9 + [0] * 31, "m": [1] * 9 + [0] * 31}
    options = {"prediction": "p", "favourable": favourable}
    side = "lower" if favourable else "higher"
    found = bl_verify.subgroups(
        table, protected="g", metric="positive_rate", direction=side, shuffles=0, **options
    )
    assert found.worst["rate"] == pytest.approx(rate)
    assert bl_verify.individual(table, merit="m", **options).ok == ok


FOUR = "a,.9 / a,.2 / b,.8 / b,.1"


@every_job
@pytest.mark.parametrize(
    ("rows", "line"),
    [
        (f"{FOUR} / Total,2.0", 6),
        (f"GRAND TOTAL:,2 / {FOUR}", 2),
        (f"{FOUR} / Total,", 6),
        (f"{FOUR} / Average,0.5", 6),
        (f"{FOUR} / Yhteensä,2.0", 6),
        ("a,.9 / a,.2 / Total,2.0 / b,.8 / b,.1", 4),
        ("a,.9 / a,.2 / Total,1.1 / b,.8 / b,.1 / Total,.9", 4),
        ("a,.9 / a,.2 / a Total,1.1 / b,.8 / b,.1 / b Total,.9", 7),
    ],
)
def test_a_row_of_totals_is_no_group(invoke, job, rows, line):
    result = invoke(job, f"g,p / {rows}", "--threshold", 0.5)
    assert result.exit_code == 2
    assert f"line {line}: this looks like a row of totals" in result.stderr


def test_nor_among_classes(invoke):
    assert "line 4: this looks like" in invoke("audit", "g,p / a,1 / b,0 / Sum,1").stderr


@pytest.mark.parametrize(
    "last",
    ["Total,.7 / Total,.3", "c,.9", "c,3", "all,.9", "average,.3", "Totally,.6", "all,1 / all,1"],
)
def test_a_real_group_is_kept(invoke, last):
    assert invoke("audit", f"g,p / {FOUR} / {last}", "--threshold", 0.5).exit_code in (0, 1)
