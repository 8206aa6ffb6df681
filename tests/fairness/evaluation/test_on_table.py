"""`eval --table`. test_own_rates.py holds it against an audit and a row-by-row evaluator."""

import json
from fractions import Fraction

import pandas as pd
import polars as pl
import pytest

import bl_verify
from bl_verify import InputError
from bl_verify.fairness.evaluation import averaging
from tests.audits import parsed

TABLE = parsed(
    "sex,age,income,C,Y,R,w / f,30,>50K,1,yes,0.1,1 / f,45,<=50K,0,yes,0.2,2 / "
    "m,45.0,>50K,1,no,0.7,3 / m,60,<=50K,1,no,0,0.5"
)


def value(expression, table=TABLE, **options):
    [result] = bl_verify.eval(expression, table=table, **{"logic": "Product"} | options)
    return result.reason or str(result.value)


@pytest.mark.parametrize(
    ("expression", "options", "expected"),
    [
        ("Pr(C | Y)", {}, "1/2"),
        ("Pr(C | Y)", {"sample_weight": "w"}, "1/3"),
        ("Pr(Y)", {"positive": "no", "sample_weight": "w"}, "7/13"),
        ("mean(R - Y)", {}, "-1/4"),
        ("mean(R | G)", {"column": {"G": "sex = f"}}, "3/20"),
        ("mean(X | G)", {"column": {"G": "SEX != 'F'", "X": "R"}}, "7/20"),
        ("Pr(G)", {"column": {"G": "age = 45"}}, "1/2"),
        ("Pr(G)", {"column": {"G": "age = 46"}}, "0"),
        ("Pr(G)", {"column": {"G": "age>=45"}}, "3/4"),
        ("Pr(G | C)", {"column": {"G": "income = >50K"}}, "2/3"),
        ("Pr(G | C)", {"column": {"G": "income=<=50K"}}, "1/3"),
        ("Pr(R + 0.1 = 0.3)", {"random": "R"}, "1/4"),
        ("K * Pr(R >= K) <= mean(R)", {"K": "1/5"}, "True"),
        ("Pr(C) & Pr(Y)", {"event": "C, Y"}, "3/8"),
        ("mean(R & R)", {}, "27/200"),
        ("mean(R & R)", {"logic": "Lukasiewicz"}, "1/10"),
        ("mean((R - mean(R))**2)", {}, "29/400"),
        ("mean(sqrt(R) | R = 0.2)", {}, "sqrt(1/5)"),
        ("mean(1 / R | R > 0)", {}, "115/21"),
        ("sup(Pr(C) & X for X)", {}, "3/4"),
        ("tpr(G)", {"imports": "axioms/rates.bl", "column": {"G": "sex = f"}}, "1/2"),
        ("if Pr(R > 0.9) > 0 then Pr(C | R > 0.9) else 1", {}, "1"),
        ("Pr(C | R > 0.9)", {}, "`Pr(C | R > 0.9)` has no value: nobody meets `R > 0.9`"),
        ("mean(C / R) + mean(R)", {}, "for somebody, `C / R` divides by zero"),
    ],
)
def test_values(expression, options, expected):
    assert value(expression, **options) == expected


@pytest.mark.parametrize(
    ("expression", "options", "message"),
    [
        ("Pr(C | G)", {}, "no column `G`"),
        ("K * Pr(C)", {}, "`K` has no value"),
        ("C", {}, "only inside `Pr` or `mean`"),
        ("Pr(sex)", {}, "which class is positive"),
        ("Pr(R)", {}, "only two classes"),
        ("mean(age)", {}, "holds 30, which is not between 0 and 1"),
        ("Pr(G)", {"column": {"G": "sex = x"}}, "no row has `x`"),
        ("Pr(G)", {"column": {"G": "sx = f"}}, "no column `sx`"),
        ("Pr(G)", {"column": {"G": "sex ="}}, "compares with nothing"),
        ("Pr(G)", {"column": {"G": "age > old"}}, "needs a number"),
        ("Pr(G)", {"column": "G=sex"}, "in a dict"),
        ("Pr(G)", {"columns": {"G": "C"}}, "did you mean `column`"),
        ("Pr(C)", {"event": "C", "C": 1}, "takes no value"),
        ("Pr(C)", {"sample_weight": "sex"}, "not a number"),
        ("sup(Pr(R >= X) for X)", {}, "quantifier's variable"),
        ("mean(R & R)", {}, "4 distinct rows; the limit is 3"),
        ("Pr(C)", {"table": None, "event": "C"}, "table=FILE"),
        ("X", {"table": None, "sample_weight": "w"}, "no table to apply to"),
    ],
)
def test_refusals(expression, options, message, monkeypatch):
    monkeypatch.setattr(averaging, "MOST_ONE_BY_ONE", 3)
    with pytest.raises(InputError, match=message):
        value(expression, **options)


def test_it_reads_what_an_audit_reads(tmp_path):
    frame = pd.DataFrame({"C": [True, False, True], "R": [0.1, 0.2, 0.6], "w": [1, 2, 0.5]})
    frame.to_csv(tmp_path / "t.csv", sep=";", decimal=",", index=False, encoding="utf-16")
    frame.astype({"R": "float32"}).to_parquet(tmp_path / "t.parquet")
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    frame.to_json(tmp_path / "t.jsonl", orient="records", lines=True)
    tables = [frame, pl.from_pandas(frame), *tmp_path.glob("t.*")]
    assert [value("mean(R | C)", of, sample_weight="w") for of in tables] == ["4/15"] * 6


@pytest.mark.parametrize("mark", ".,")
def test_long_numbers_keep_every_digit(mark):
    cells = ["0.12345678901234567890123", "0.5", "1e-40"]
    table = {"R": [cell.replace(".", mark) for cell in cells], "w": [str(2**70 + 1), "1", "1"]}
    expected = (Fraction(cells[0]) * (2**70 + 1) + sum(map(Fraction, cells[1:]))) / (2**70 + 3)
    assert value("mean(R)", table, sample_weight="w") == str(expected)


def test_the_command(run, tmp_path):
    (tmp_path / "t.csv").write_text("weight,sex,C\n3,f,1\n8,f,0\n1,m,\n")
    given = "eval", "Pr(C | G)", "--table", tmp_path / "t.csv", "--column", "G=sex = f"
    assert "has no value in this row" in run(*given).stderr
    result = run(*given, "--missing", "drop", "--sample-weight", "weight")
    assert "3/11 (0.2727)" in result.stdout and "left out 1 of 3 rows" in result.stdout
    found = json.loads(run(*given, "--missing", "drop", "--format", "json").stdout)
    assert (found["results"][0]["value"], found["rows"]) == ("1/2", 2)
    assert "give --sample-weight weight" in found["notes"][1]
    assert run("eval", "Pr(G | G, not G)", *given[2:]).exit_code == 1
    assert "--missing has no table" in run("eval", "X", "X=1", "--missing", "drop").stderr
    assert "gives no name a column" in run(*given[:4], "--column", "age >= 4").stderr


def test_a_variable_may_have_a_keywords_name():
    values = {"table": "1/2", "random": 0.5, "positive": 0.5, "column": 1}
    [result] = bl_verify.eval("table * random * positive * column", logic="Godel", **values)
    assert result.value == Fraction(1, 8)


def test_a_written_population_is_read_back_exactly(tmp_path):
    assume = "mean(R | G, Y) = 1/3 and mean(R | not G) = 2/7 and Pr(C | G) = 2/5"
    given = {"event": "G, C, Y", "random": "R", "write_population": (path := tmp_path / "p.csv")}
    claim = "Pr(C | G) = Pr(C | not G)"
    [result] = bl_verify.prove(claim, assume=assume, logic="Product", timeout=60, **given)
    replayed = [value(text, path, sample_weight="weight") for text in (assume, claim)]
    assert replayed == ["True", "False"] and "/" in path.read_text()
    columns = {"group": "G", "prediction": "C", "label": "Y", "score": "R"}
    groups = bl_verify.audit(path, sample_weight="weight", **columns).groups
    rates = [groups[name]["positive_rate"] for name in "10"]
    assert rates == [float(side) for _, side in result.sides]
    excess = Fraction(value("mean(R - Y | G)", path, sample_weight="weight"))
    assert groups["1"]["calibration"] == pytest.approx(excess, abs=1e-15)
    assert "sample_weight=" in bl_verify.audit(path, **columns).notes[0]
    with pytest.raises(InputError, match="not a number"):
        value("mean(R)", {"R": ["1/3"]}, random="R")


def test_a_family_is_a_column_for_each_index():
    table, total = {"G[1]": [1, 0], "G[2]": [1, 1]}, "sum(Pr(G[i]) for i in 1..2)"
    assert value(total, table, event="G[]") == "3/2"
    with pytest.raises(InputError, match="a family of columns"):
        value(total, table)
