"""The same table, however it is saved, gives the same columns; a doubtful one gives an error."""

import csv
import gzip
import os
import threading

import numpy as np
import pytest

from bl_verify.base.errors import InputError
from bl_verify.fairness.tables import limits
from bl_verify.fairness.tables.rows import read_rows
from bl_verify.fairness.tables.table import open_table
from bl_verify.fairness.tables.tally import tally

CLEAN = "group,score,predicted,label\nSão,0.25,0,1\nb,0.5,1,0\nSão,0.75,1,1\n"
EXPECTED = (["São", "b", "São"], [0.25, 0.5, 0.75], [0, 1, 1], [True, False, True])
NAMES = ["group", "score", "predicted", "label"]


def read(source, **options):
    with open_table(source, NAMES, options) as table:
        return columns_of(table)


def columns_of(table):
    group, score, predicted, label = table.columns(NAMES)
    rows = read_rows(
        table, categorical=[group], numeric=[score], binary=[label], prediction=predicted
    )
    codes, names = rows.categorical[group]
    columns = rows.numeric[score], rows.prediction, rows.binary[label]
    return [names[code] for code in codes], *(column.tolist() for column in columns)


def count(source, **options):
    with open_table(source, NAMES, options) as table:
        return tally_of(table)


def tally_of(table):
    group, predicted, label = table.columns("group,predicted,label")
    return tally(table, [group], [predicted, label], predicted)


@pytest.fixture
def saved(tmp_path):
    def write(content, name="table.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def classes(yes, no):
    return (
        CLEAN.replace(",0,1", f",{no},{yes}")
        .replace(",1,0", f",{yes},{no}")
        .replace(",1,1", f",{yes},{yes}")
    )


SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("0.25", '"0,25"')
    .replace("0.5", '"0,5"')
    .replace("0.75", '"0,75"'),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "bom": "\ufeff" + CLEAN,
    "bom before a quote": '\ufeff"group"' + CLEAN[5:],
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16-be": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "utf-32": CLEAN.encode("utf-32"),
    "cp1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "blank rows": CLEAN.replace("\n", "\n\n"),
    "rows of spaces": CLEAN.replace("\n", "\n  \n"),
    "rows of separators": CLEAN.replace("\n", "\n,,,\n"),
    "title": "My report\n\n" + CLEAN,
    "padded title": "My report,,,\n" + CLEAN,
    "title that is a column's name": "Group\n" + CLEAN,
    "title with an open quote": '"Audit of 2024\n' + CLEAN,
    "export details": "exported,2024\nrows,3\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "two header rows": "who,model,model,truth\n" + CLEAN,
    "names in another case": CLEAN.replace("group,score", " GROUP ,Score\xa0"),
    "spaces": CLEAN.replace(",", " , "),
    "spaces around quotes": CLEAN.replace(",0.5", ',  "0.5" '),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator in rows only": CLEAN.replace("1\n", "1,\n"),
    "trailing separator in the header only": CLEAN.replace("\n", ",\n", 1),
    "accent spelled twice": CLEAN.replace("ã", "a\u0303", 1),
    "yes and no": classes("yes", "No"),
    "TRUE and FALSE": classes("TRUE", "FALSE"),
    "floats": classes("1.0", "0.0"),
    "signs": classes("+1", "-1"),
    "exponents and per cents": CLEAN.replace("0.25", "2.5E-1").replace("0.5", "50%"),
}


@pytest.mark.parametrize("way", SAVED)
def test_saved_another_way(saved, way):
    with open_table(saved(SAVED[way]), NAMES) as table:
        counts = tally_of(table).counts
        assert columns_of(table) == EXPECTED
    assert counts == {("São", 0, 1): 1, ("b", 1, 0): 1, ("São", 1, 1): 1}


@pytest.mark.parametrize("name", ["d[1].csv", "d*.csv", "it's.csv", "label=9/t.csv", "t.gz"])
def test_a_path_is_only_a_path(saved, name):
    if "*" in name and os.name == "nt":
        pytest.skip("Windows allows no such name")
    saved(CLEAN.replace("São", "other"), "d1.csv")
    assert read(saved(CLEAN, name)) == EXPECTED


def test_frames_and_parquet(saved, tmp_path):
    pandas, polars = pytest.importorskip("pandas"), pytest.importorskip("polars")
    frame = polars.read_csv(saved(CLEAN))
    frame.write_parquet(tmp_path / "t.parquet")
    typed = pandas.read_csv(saved(CLEAN)).astype(
        {"group": "category", "score": "float32", "label": bool, "predicted": "Int8"}
    )
    columns = dict(zip(NAMES, EXPECTED, strict=True))
    for source in (frame, frame.lazy(), frame.to_arrow(), typed, columns, tmp_path / "t.parquet"):
        assert read(source) == EXPECTED


def test_whatever_pandas_holds_becomes_text():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"score": 0, "predicted": 1, "label": 1, "unused": [1j] * 3000})
    late = [1] * 2999 + ["a"]
    assert read(frame.assign(group=late))[0] == list(map(str, late))
    assert set(
        read(frame.assign(group=pandas.cut(frame.index, [-1.0, 9.0])), missing="group")[0]
    ) == {
        "(-1.0, 9.0]",
        "(missing)",
    }
    rounded = pandas.Series([1] * 1501 + [0.4] + [0] * 1498, dtype=object)
    with pytest.raises(InputError, match=r"row 1502: .*holds `0.4`"):
        read(frame.assign(group="a", predicted=rounded))
    columns = dict(frame[:2]) | {"group": pandas.Series(["None", pandas.NA], dtype="string")}
    assert read(columns, missing="drop")[0] == ["None"]


def test_a_frames_error_names_the_row():
    columns = dict(zip(NAMES, EXPECTED, strict=True)) | {"score": np.array([0.1, np.nan, 0.3])}
    with pytest.raises(InputError, match=r"row 2: error: column `score` has no value"):
        read(columns)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
def test_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=(CLEAN.encode(),)).start()
    assert read(tmp_path / "pipe") == EXPECTED


REFUSED = [
    ("", "is empty"),
    (CLEAN.partition("\n")[0], "no rows"),
    (CLEAN.replace("score", "scores"), "no column `score`.*did you mean `scores`"),
    (CLEAN.replace("\n", ",label\n", 1).replace("1\n", "1,1\n"), "both called `label`"),
    (CLEAN + "c,0.1,1,1,9\n", r"csv:5: .*this row has 5"),
    (CLEAN + "\nc,0.1\n", r"csv:6: .*this row has 2"),
    (CLEAN.replace("b,", '"b,'), r"csv:3: .*quotes"),
    (CLEAN.replace("\n", "\r\n").replace("0\r\n", '"0"x\n'), r"csv:3: .*quotes"),
    (CLEAN.replace("b,", ","), r"csv:3: .*`group` has no value.*missing=.drop.*missing=.group"),
    ("Title\n\n" + CLEAN.replace("b,", " ,"), r"csv:5: .*`group` has no value"),
    (CLEAN.replace("São", '"S\no"', 1).replace("b,", ","), r"csv:4: .*`group` has no value"),
    (CLEAN.replace("1,0\n", "1,NA\n"), r"csv:3: .*`label` has no value"),
    (CLEAN.replace("1,0\n", "0.9,0\n"), r"csv:3: .*`predicted` holds `0.9`.*threshold=T.*`prob"),
    (CLEAN + "Total,1.5,1,2\n", r"csv:5: .*`label` holds `2`"),
    (classes("high", "low"), r"csv:2: .*`high`, `low`.*positive="),
    (classes("2", "1"), "positive="),
    (b"PK\x03\x04rest", "spreadsheet"),
    (b"PAR1\x15 cut short", "cannot read this table"),
    (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "damaged"),
    (CLEAN.encode() + b"\x81\x01\x02,1,1,1\n", r"csv:5:1: .*`encoding`"),
]


@pytest.mark.parametrize(("content", "message"), REFUSED)
@pytest.mark.parametrize("route", [read, lambda path: (count(path), read(path))])
def test_refused(saved, content, message, route):
    with pytest.raises(InputError, match=f"(?s){message}"):
        route(saved(content))


@pytest.mark.parametrize(
    ("cells", "options", "outcome"),
    [
        (["1,234", "2,500"], {}, "decimal=.comma.*decimal=.point"),
        (["1,234", "2,500"], {"decimal": "comma"}, [1.234, 2.5]),
        (["1,234", "2,500"], {"decimal": "point"}, [1234, 2500]),
        (["1,234", "0,5"], {}, [1.234, 0.5]),
        (["1,234", "2.5"], {}, [1234, 2.5]),
        (["1,234,567", "1,234"], {}, [1234567, 1234]),
        (["1.234,5", "7"], {}, [1234.5, 7]),
        (["1.234", "0,5"], {"decimal": "comma"}, [1234, 0.5]),
        (["0.5", "0,5"], {}, "not clear"),
        (["1.234", "2,500"], {}, "not clear"),
        (["1.234", "0,5"], {}, "not clear"),
        (["0.5", "0,5"], {"decimal": "comma"}, "holds `0.5`, but its decimal mark is a comma"),
        (["−１.５", " 2 "], {}, [-1.5, 2]),
        (["1", "1_0"], {}, "not a number"),
        (["1", "+-1"], {}, "not a number"),
        (["1", "inf"], {}, "not a number"),
        (["1", "1e999"], {}, "not a number"),
        (["1", "#DIV/0!"], {}, "not a number"),
        (["1", "NaN"], {}, "no value"),
        (["1", "n/a"], {"missing": "drop"}, [1]),
    ],
)
def test_numbers(saved, cells, options, outcome):
    path = saved("group,score,predicted,label\n" + "".join(f'a,"{c}",1,1\n' for c in cells))
    if isinstance(outcome, str):
        with pytest.raises(InputError, match=outcome):
            read(path, **options)
    else:
        assert read(path, **options)[1] == outcome


@pytest.mark.parametrize(
    ("predicted", "label", "options", "outcome"),
    [
        ("low high", "high low", {"positive": "HIGH"}, ([0, 1], [1, 0])),
        ("low low", "high low", {"positive": "high"}, ([0, 0], [1, 0])),
        ("0 1", ">50K <=50K", {"positive": ">50K"}, ([0, 1], [1, 0])),
        ("hire pass", "good bad", {"positive": ["hire", "good"]}, ([1, 0], [1, 0])),
        ("1 1", "2 1", {"positive": 2}, ([0, 0], [1, 0])),
        ("1 1", "yes no", {"positive": 0}, ([0, 0], [0, 1])),
        ("0 1", "yes no", {"positive": "no"}, ([1, 0], [0, 1])),
        ("0 1", "good bad", {"negative": "bad"}, ([0, 1], [1, 0])),
        ("0 1 1", "a b c", {"positive": "a", "negative": ["b", "c"]}, ([0, 1, 1], [1, 0, 0])),
        ("0.5 0.4", "1 0", {"threshold": 0.5}, ([1, 0], [1, 0])),
        ("0.5 0.4", "1 0", {"probabilities": True}, ([0.5, 0.4], [1, 0])),
        ("0.5 1.4", "1 0", {"probabilities": True}, "1.4, which is not between 0 and 1"),
        ("0 1", "2 1", {"positive": 2}, "not clear"),
        ("0 1 1", "a b a.", {"positive": "a"}, "holds `a.`.*negative="),
        ("0 1", "low high", {"positive": "hihg"}, "not clear"),
        ("0 1", "1 0", {"positive": "high"}, "is in no row"),
        ("0 1 -1", "1 0 0", {}, "holds `-1`"),
        ("0 1", "1 0", {"threshold": float("nan")}, "finite"),
        ("0 1", "1 0", {"threshold": 1, "probabilities": True}, "exclude each other"),
    ],
)
def test_classes(predicted, label, options, outcome):
    columns = {"predicted": predicted.split(), "label": label.split()}
    columns |= {"group": ["a"] * len(label.split()), "score": [0] * len(label.split())}
    if isinstance(outcome, str):
        with pytest.raises(InputError, match=f"(?s){outcome}"):
            read(columns, **options)
    else:
        assert read(columns, **options)[2:] == outcome


def test_names_of_groups_stay_as_written(saved):
    names = ["1.10", "1.1", "007", "NA", "#1", "yes", "'; DROP TABLE loaded; --"]
    for written in (names, [*names, 'a "b" c']):
        path = saved("group,score,predicted,label\n" + "".join(f"{n},0,1,1\n" for n in written))
        assert read(path)[0] == written


def test_a_late_oddity_is_seen(saved):
    path = saved(CLEAN + "b,0,0,0\n" * 50_000 + '"c,d",0.4,0.6,0\n')
    with pytest.raises(InputError, match=r"csv:50005: .*holds `0.6`"):
        count(path)


def test_missing_values_are_dropped_or_grouped_only_when_asked(saved):
    path = saved(CLEAN + ",0,1,1\n(missing),0,1,1\n")
    dropped = count(path, missing="drop")
    assert (dropped.counts.total(), dropped.partial) == (4, {(None, True, True): 1})
    assert read(path, missing="group")[0][3:] == ["((missing))", "(missing)"]


def test_near_twins_are_pointed_out(saved):
    assert "`B`, `b`" in count(saved(CLEAN + "B,0,1,1\n")).notes[0]


def test_inferred_columns_and_lines(saved):
    with open_table(
        saved("Title\nx,y,z\n1,a,\n\n2.5,c,4\n7,b,5\n"), ["x"], {"missing": "drop"}
    ) as t:
        rows = read_rows(t, inferred=t.names)
        assert t.lines() == [3, 5, 6]
    assert rows.kept.tolist() == [False, True, True]
    assert {name: list(v) for name, v in rows.numeric.items()} == {"x": [2.5, 7], "z": [4, 5]}
    assert rows.categorical["y"].names == ["b", "c"]


def test_a_name_may_hold_a_comma_or_differ_only_in_case(saved):
    with open_table(saved('"a,b",a,b,B\n1,2,3,4\n'), ["a,b"]) as table:
        assert table.columns(["a,b", "B, A"]) == ["a,b", "B", "a"]


def test_a_row_of_data_is_never_taken_for_the_header(saved):
    with open_table(saved("g,p\na,1\nb,0\n"), ["a", "1"]) as table:
        assert table.names == ["g", "p"]


def test_limits(saved, monkeypatch):
    with pytest.raises(InputError, match="line is over the limit"):
        read(saved(CLEAN + "x" * (limits.LINE_CHARACTERS + 1)))
    with pytest.raises(InputError, match="columns; the limit is"):
        read(saved(",".join(f"c{i}" for i in range(limits.COLUMNS + 1))))
    monkeypatch.setattr(limits, "FILE_BYTES", 10_000)
    for content in (CLEAN * 1000, gzip.compress(CLEAN.encode() * 1000)):
        with pytest.raises(InputError, match="over the limit"):
            read(saved(content))


def test_what_is_no_table(tmp_path):
    for source in (tmp_path / "absent.csv", tmp_path, 7, {"group": [1], "score": [1, 2]}, {}):
        with pytest.raises(InputError):
            read(source)


def two_classes(*rows):
    return "group,score,predicted,label\n" + "".join(f"a,0,{row}\n" for row in rows)


@pytest.mark.parametrize("route", [read, count])
def test_a_slip_is_not_taken_for_the_negative_class(saved, route):
    path = saved(two_classes("high,high", "hgih,high", "high,low"))
    with pytest.raises(InputError, match=r"(?s)`low`.*`hgih`.*negative="):
        route(path, positive="high")
    assert read(path, positive="high", negative=["low", "hgih"])[2] == [1, 0, 1]


def test_a_word_for_no_value_is_a_class_once_it_is_named(saved):
    path = saved(two_classes("fraud,None", "none,fraud", ",fraud"))
    columns = read(path, positive="fraud", negative="none", missing="drop")
    assert columns[2:] == ([1, 0], [False, True])


def test_a_row_of_totals_is_suspected(saved):
    with pytest.raises(InputError, match="remove the row if it is a total"):
        read(saved(two_classes("1,1", "0,0", "1,0", "2,1")))


@pytest.mark.parametrize(
    ("cells", "options", "outcome"),
    [
        (["45.000", "900"], {}, None),
        (["45.000", "1.200.000"], {}, None),
        (["45.000", "900"], {"decimal": "comma"}, [45_000, 900]),
        (["45.000", "900"], {"decimal": "point"}, [45, 900]),
        (["1.000", "0.000"], {}, [1, 0]),
        (["1.125", "2.5"], {}, [1.125, 2.5]),
    ],
)
def test_a_point_between_semicolons_may_mark_thousands(saved, cells, options, outcome):
    path = saved("group;score;predicted;label\n" + "".join(f"a;{c};1;1\n" for c in cells))
    if outcome is None:
        with pytest.raises(InputError, match=r"(?s)csv:2: .*decimal=.comma"):
            read(path)
    else:
        assert read(path, **options)[1] == outcome


def test_long_codes_are_not_merged_into_one_number():
    for codes in ([2**53, 2**53 + 1], [str(2**70), str(2**70 + 1)]):
        with open_table({"code": codes}) as table, pytest.raises(InputError, match="categorical="):
            read_rows(table, inferred=["code"])
    with open_table({"code": [2**53, 2**60]}) as table:
        assert read_rows(table, inferred=["code"]).numeric["code"].tolist() == [2**53, 2**60]


def test_the_limit_of_the_csv_module_is_the_callers_own(saved):
    path = saved("Title\n" + CLEAN.replace("b,", "b" * 200_000 + ","))
    before = csv.field_size_limit(3)
    try:
        assert len(read(path)[0][1]) == 200_000
        assert csv.field_size_limit() == 3
    finally:
        csv.field_size_limit(before)


def test_standard_input_may_be_closed(monkeypatch):
    monkeypatch.setattr("sys.stdin", None)
    with pytest.raises(InputError, match="standard input: error: this stream is closed"):
        read("-")
