"""With `--missing drop`, each figure uses the rows that have its columns."""

import numpy as np
import pandas as pd
import pytest

from bl_verify import InputError, individual, subgroups
from tests.audits import FOUR_FIFTHS, audited, parsed, said, table_of

# The table is counted in one way if it has only classes, and in another if it has numbers.
WAYS = [{}, {"probabilities": True}]


@pytest.mark.parametrize("way", WAYS)
def test_rejected_applicants_have_no_label(way):
    table = table_of(a=(90, 100), b=(40, 100))
    table["y"] = [at % 2 if chosen else None for at, chosen in enumerate(table["p"])]
    result = audited(table, label="y", missing="drop", require=FOUR_FIFTHS, **way)
    assert (result.exit_code, result.rows, result.to_dict()["rows_left_out"]) == (1, 200, 0)
    assert result.extremes["positive_rate"]["ratio"] == 40 / 90
    b = result.groups["b"]
    assert (b["ppv"], b["rows_used"]["ppv"], b["rows_used"]["positive_rate"]) == (0.5, 40, 100)
    assert "column `y` has no value in 70 rows" in result.notes[0]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("gate", [{"require": FOUR_FIFTHS}, {"fail_under": 0.5}])
@pytest.mark.parametrize(
    ("last", "options", "name"),
    [
        ("c,,x,1", {}, "c"),
        ("c,1,x,", {"sample_weight": "w"}, "c"),
        ("c,1,,1", {"within": "d"}, "c"),
        (",1,y,1", {"within": "d"}, "y"),
        ("c,1,,1", {"group": "g,d"}, "c"),
    ],
)
def test_a_group_that_is_lost_entirely_fails_the_gate(way, gate, last, options, name):
    rows = "g,p,d,w / a,1,x,1 / a,0,x,1 / b,1,x,1 / b,0,x,1"
    options = {"missing": "drop", **options, **gate, **way}
    assert audited(parsed(f"{rows} / a,,x,1 / ,1,x,1"), **options)
    result = audited(parsed(f"{rows} / {last}"), verbose=True, **options)
    assert result.exit_code == 1
    assert f"`{name}`" in said(result)


def test_a_group_with_no_label_fails_only_a_gate_on_errors():
    table = parsed("g,p,y / a,1,1 / a,0,0 / b,1,1 / b,0,0 / c,1, / c,0,")
    gates = [FOUR_FIFTHS, "fpr_gap <= 0.1", "auc_gap <= 0.1"]
    result = audited(table, label="y", score="p", missing="drop", require=gates)
    assert [of["holds"] for of in result.requirements] == [True, False, False]
    assert result.groups["c"]["undefined"]["auc"] == "every row lacks a value that it needs"


def test_no_other_job_drops_rows_for_a_label_that_it_does_not_need():
    table = table_of(a=(9, 10), b=(4, 10))
    table["y"] = [at % 2 if chosen else None for at, chosen in enumerate(table["p"])]
    options = {"prediction": "p", "label": "y", "missing": "drop"}
    found = subgroups(table, protected="g", metric="positive_rate", shuffles=0, **options)
    assert found.worst["violation"] == pytest.approx(0.125)
    with pytest.raises(InputError, match="no value in `y` would be left out of the other checks"):
        individual(table, features="g", **options)
    assert individual(table, **options)


@pytest.mark.parametrize("weighted", [{}, {"sample_weight": "w"}])
def test_each_figure_is_that_of_the_rows_with_its_columns(weighted):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({name: random.integers(0, 2, 600) for name in "gdpy"}, dtype=float)
    frame[["s", "v", "w"]] = random.random((600, 3)).round(2)
    frame = frame.mask(random.random(frame.shape) < 0.15)
    roles = {"prediction": "p", "label": "y", "score": "s", "value": "v"}
    found = audited(frame, **roles, **weighted, within="d", missing="drop")
    parts = [(found, frame), (found.strata["1.0"], frame[frame["d"] == 1])]
    for metric, needed in {"positive_rate": "p", "fpr": "py", "auc": "ys", "mean": "v"}.items():
        own = {role: name if name in needed else None for role, name in roles.items()}
        for result, rows in parts:
            complete = rows.dropna(subset=["g", *needed, *weighted.values()])
            alone = audited(complete, **own, **weighted, metric=metric)
            for name, group in alone.groups.items():
                ours = result.groups[name]
                assert ours["rows_used"][metric] == group["n"]
                assert ours["intervals"][metric] == pytest.approx(group["intervals"][metric])
                assert ours["comparison"][metric] == pytest.approx(group["comparison"][metric])
