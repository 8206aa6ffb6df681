import json
from pathlib import Path

import pytest

import bl_verify

TABLE = "name,x,team,y,p\nann,1,a,0,0.1\n\nbob,2,a,0,0.6\ncy,3,b,1,0.5\ndi,4,b,1,0.5\n"
FLAGS = ["individual", "t.csv", "--prediction", "p", "--probabilities"]


@pytest.fixture(autouse=True)
def _table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text(TABLE)


def pairs(run, *flags):
    result = run(*FLAGS, *flags, "--format", "json")
    checks = json.loads(result.stdout)["checks"]
    assert result.exit_code == any(check["violations"] for check in checks.values())
    return {
        name: [(p["favoured"], p["other"], round(p["excess"], 9)) for p in check["worst"]]
        for name, check in checks.items()
    }


@pytest.mark.parametrize(
    ("flags", "worst"),
    [
        (["--features", "x", "--scale", 0.9], []),
        (["--features", "x", "--scale", 0.2], [("bob", "ann", 0.3)]),
        (["--features", "x", "--weight", "x=0.15"], [("bob", "ann", 0.35), ("cy", "ann", 0.1)]),
        (["--features", "x", "--scale", 0.2, "--tolerance", 0.3], []),
        (["--features", "x", "--categorical", "x", "--scale", 0.45], [("bob", "ann", 0.05)]),
        (["--features", "team"], [("bob", "ann", 0.5)]),
        (["--merit", "x"], [("bob", "cy", 0.1), ("bob", "di", 0.1)]),
        (["--merit", "x", "--lower-is-better", "--top", 1], [("ann", "bob", 0.5)]),
    ],
)
def test_the_worst_pairs(run, flags, worst):
    assert list(pairs(run, "--id", "name", *flags).values()) == [worst]


def test_the_three_constraints_name_rows_by_their_lines(run):
    assert pairs(run, "--label", "y") == {
        "equal_false_positive_rates": [(4, 2, 0.5)],
        "equal_false_negative_rates": [],
        "positives_not_below_negatives": [(4, 5, 0.1), (4, 6, 0.1)],
    }
    text = run(*FLAGS, "--label", "y").stdout
    assert "line 4 line 2 0.6 vs 0.1 0.5" in " ".join(text.split())


def test_distances_can_be_given(run):
    Path("d.csv").write_text(
        "first,second,distance\nann,cy,0.3\ncy,ann,0.1\nann,bob,0.5\ndi,di,0\n"
    )
    assert pairs(run, "--id", "name", "--distances", "d.csv") == {"awareness": [("cy", "ann", 0.3)]}
    matrix = [[0, 1, 0.1], [1, 0, 0.1], [0.1, 0.1, 0]]
    table = {"p": [0.1, 0.6, 0.5]}
    outcome = bl_verify.individual(table, prediction="p", probabilities=True, distances=matrix)
    check = outcome.checks["awareness"]
    assert (check["pairs"], check["violations"], check["worst"][0]["favoured"]) == (3, 1, 3)


@pytest.mark.parametrize(
    "matrix", [[[0, 1], [1, 0]], [[-1] * 4] * 4, [[0, 1, 2, 3]] * 4, [["far"] * 4] * 4]
)
def test_a_bad_matrix_is_refused(matrix):
    with pytest.raises(bl_verify.InputError, match="matrix of distances"):
        bl_verify.individual("t.csv", prediction="p", probabilities=True, distances=matrix)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "nothing to check"),
        (["--merit", "team"], "not a number"),
        (["--merit", "x", "--id", "team"], "line 4: column `team` holds `a` a second time"),
        (["--features", "x", "--weight", "y=1"], "not in --features"),
        (["--features", "x", "--weight", "x"], "not a column and a number"),
        (["--features", "x", "--weight", "x=-1"], "must be a number above 0"),
        (["--features", "x", "--distances", "d.csv"], "exclude each other"),
        (["--label", "y", "--weight", "x=1"], "need --features"),
        (["--label", "y", "--scale", 2], "--scale needs"),
        (["--label", "y", "--lower-is-better"], "needs --merit"),
        (["--label", "y", "--tolerance", -1], "--tolerance must be"),
        (["--label", "y", "--top", 0], "--top must be"),
        (["--distances", "d.csv"], "give --id"),
        (
            ["--distances", "d.csv", "--id", "name"],
            "line 2: no row that is checked has the id `eve`",
        ),
    ],
)
def test_bad_input_is_refused(run, flags, cause):
    Path("d.csv").write_text("first,second,distance\nann,eve,1\n")
    result = run(*FLAGS, *flags)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_check_of_no_pairs_does_not_pass():
    with pytest.raises(bl_verify.InputError, match="no pair"):
        bl_verify.individual({"p": [0, 1], "m": [2, 2]}, prediction="p", merit="m")
