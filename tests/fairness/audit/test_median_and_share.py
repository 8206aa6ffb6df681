"""`--threshold median` and `--min-share`. Neither may let a gate pass that should not."""

import json

import numpy as np
import pandas as pd
import pytest

from bl_verify import InputError, audit
from bl_verify.fairness.tables.thresholds import median_cut
from tests.audits import FOUR_FIFTHS, audited, parsed, said, table_of

GATES = [{"require": FOUR_FIFTHS}, {"fail_under": 0.9, "gate": "rawl", "logic": "Product"}]
STRAY = table_of(a=(500, 1000), b=(480, 1000), c=(0, 1))


def test_a_score_and_no_decision(command):
    table = parsed("g,p / a,0.9 / a,0.7 / a,0.2 / b,0.8 / b,0.3 / b,0.1")
    found = json.loads(command(table, "--threshold", "median", "--format", "json").stdout)
    assert [of["positive_rate"] for of in found["groups"].values()] == [2 / 3, 1 / 3]
    assert found["threshold"] == 0.5
    assert "median of `p` up, which is 0.5." in said(audited(table, threshold="median"))
    assert "The median of `p` is 0.5." in said(audited(table, threshold=["median", 0.8]))


def test_a_weighted_median_is_that_of_repeated_rows():
    random = np.random.default_rng(0)
    for size in [*range(1, 9)] * 20:
        scores, weights = random.integers(0, 6, size) / 10, random.integers(1, 4, size)
        expected = pytest.approx(np.median(np.repeat(scores, weights)))
        repeated = median_cut("p", np.repeat(scores, weights), None)
        assert median_cut("p", scores, weights / 10).threshold == repeated.threshold == expected
        assert median_cut("p", scores, weights) == repeated
    assert median_cut("p", np.array([1, np.nextafter(1, 2)]), None).threshold > 1


@pytest.mark.parametrize("gate", GATES)
def test_one_row_that_counts_as_many_is_a_tie_at_the_median(gate):
    table = parsed("g,p,w / a,1,40 / a,5,40 / b,1,38 / b,3,40")
    with pytest.raises(InputError, match="40 rows of `p` are at its median"):
        audited(table, threshold="median", sample_weight="w", **gate)
    assert audited(table | {"w": [4, 4, 3.9, 4]}, threshold="median", sample_weight="w", **gate)


def test_each_model_has_its_own_median_and_its_own_ties():
    table = {"g": list("aaaabbbb"), "p": [1, 3, 3, 5] * 2, "q": [10, 30, 50, 50, 10, 30, 30, 30]}
    given = {"group": "g", "prediction": "p,q", "threshold": "median"}
    found = audit(table, **given).to_dict()["alternatives"]
    assert {name: of["threshold"] for name, of in found.items()} == {"p": 3, "q": 30}
    with pytest.raises(InputError, match="4 rows of `q` are at its median, 30"):
        audit(table, **given, require=FOUR_FIFTHS)


@pytest.mark.parametrize("cell", ["x", "inf", ""])
def test_a_bad_score_under_a_median_is_placed(tmp_path, cell):
    path = tmp_path / "t.csv"
    path.write_text(f"g,p\na,1\na,2\nb,{cell}\nb,4\n")
    with pytest.raises(InputError, match="line 4"):
        audit(path, group="g", prediction="p", threshold="median")


def test_rows_with_no_weight_or_no_score_do_not_move_the_median():
    table = parsed("g,p,w / a,1,1 / a,4,1 / b,2,1 / b,3,1 / b,9,0 / b,9, / a,,5")
    found = audited(table, threshold="median", sample_weight="w", missing="drop")
    assert found.to_dict()["threshold"] == 2.5


@pytest.mark.parametrize("gate", GATES)
def test_a_gate_does_not_rest_on_how_ties_at_the_median_fall(gate):
    table = {"g": list("aaaabbbb"), "p": [1, 3, 5, 5, 1, 3, 3, 3]}
    assert "4 rows have the median score, 3" in audited(table, threshold="median").notes[0]
    with pytest.raises(InputError, match=r"(?s)passes if they are positive.*=3.0.*=5.0"):
        audited(table, threshold="median", **gate)
    assert audited(table | {"p": [1, 3, 3, 5] * 2}, threshold="median", **gate)
    assert audited(table | {"p": [1, 5, 5, 5] * 2}, threshold="median", **gate)
    assert not audited(table | {"p": [1, 1, 1, 3, 3, 3, 3, 5]}, threshold="median", **gate)
    with pytest.raises(InputError, match="also the lowest score"):
        audited(table | {"p": [1, 1, 5, 5, 1, 1, 1, 1]}, threshold="median", **gate)


@pytest.mark.parametrize("share", ["0.02", "2%"])
def test_one_stray_row_need_not_fail_the_gate(command, share):
    assert command(STRAY, "--require", FOUR_FIFTHS).exit_code == 1
    done = command(STRAY, "--require", FOUR_FIFTHS, "--min-share", share)
    assert done.exit_code == 0
    assert "`c` has under 2% of the rows, and so is left out" in said(done.stdout.split("\n\n")[0])
    assert "c (left out) 1 0" in said(done.stdout)
    assert "positive_rate_ratio is 0.96" in done.stdout


@pytest.mark.parametrize("against", ["rest", "all", "highest", "furthest"])
def test_the_other_groups_figures_are_as_if_it_were_not_there(against):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.random((200, 3)).round(2), columns=["s", "y", "w"])
    table = table.assign(g=["c"] * 4 + ["a", "b", "d", "d"] * 49, y=table.y > 0.5)
    table = table.assign(p=(table.s > 0.5) | (table.g == "c"))
    given = {"label": "y", "score": "s", "sample_weight": "w", "against": against}
    found = audited(table, min_share=0.05, membership="share", **given)
    without = audited(table[table.g != "c"], membership="share", **given)
    assert (found.extremes, found.overall) == (without.extremes, without.overall)
    ours, theirs = found.to_frame().drop("c"), without.to_frame()
    pd.testing.assert_frame_equal(ours, theirs, check_dtype=False, atol=1e-9)
    assert (found.groups["c"]["left_out"], found.to_dict()["groups_left_out"]) == (True, ["c"])


@pytest.mark.parametrize("gate", GATES)
@pytest.mark.parametrize("against", ["rest", "all", "highest", "a", "b"])
@pytest.mark.parametrize("size", [8, 2])
def test_fewer_than_two_groups_left_pass_nothing(gate, against, size):
    table = table_of(a=(size // 2, size), b=(1, 2), c=(1, 2))
    found = audited(table, min_share=0.4, against=against, verbose=size == 8, **gate)
    assert found.exit_code == 1
    assert "cannot be compared: fewer than two groups reach the least share" in said(found)


def test_a_share_is_of_the_weight_and_reaching_it_counts():
    table = parsed("g,p,w / a,1,49 / b,1,49 / c,0,2")
    assert not audited(table, sample_weight="w", min_share=0.02, require=FOUR_FIFTHS)
    assert audited(table, sample_weight="w", min_share=0.021, require=FOUR_FIFTHS)


@pytest.mark.parametrize("gate", GATES)
@pytest.mark.parametrize("column", ["p", "w", "d"])
def test_missing_values_do_not_make_a_group_small(gate, column):
    given = {"sample_weight": "w", "within": "d", "missing": "drop", "min_share": 0.02} | gate
    for size, passes in (100, False), (1, True):
        table = pd.DataFrame(table_of(a=(50, 100), b=(50, 100), c=(0, size)), dtype=object)
        table = table.assign(w=1.0, d="x")
        table.loc[table.g == "c", column] = None
        found = audited(table, **given)
        assert (found.ok, "`c`" in said(found)) == (passes, True)


@pytest.mark.parametrize("share", [2, -0.1, 0.6, "many", float("nan"), "200%", True])
def test_a_bad_share(share):
    with pytest.raises(InputError, match=r"min_share must be a share from 0 to 0.5"):
        audited(STRAY, min_share=share)
