"""A workbook or JSON Lines gives the same numbers as its CSV."""

import csv
import datetime
import gzip
import json

import openpyxl
import pytest

from bl_verify import InputError, audit
from tests.folders import EXAMPLES

COLUMNS = {"group": "region", "prediction": "invited", "label": "qualified", "score": "score"}
with open(EXAMPLES / "hiring.csv") as stream:
    HEADER, *ROWS = csv.reader(stream)
ROWS = [[*row[:2], float(row[2]), int(row[3]), row[4] == "1"] for row in ROWS]
LINES = "".join(json.dumps(dict(zip(HEADER, row, strict=True))) + "\n" for row in ROWS)


@pytest.fixture(scope="module")
def expected():
    return audit(EXAMPLES / "hiring.csv", **COLUMNS).groups


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            sheet.sheet_state = "hidden" if name == "hidden" else "visible"
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "t.xlsx")
        return tmp_path / "t.xlsx"

    return save


@pytest.mark.parametrize(
    "rows",
    [
        [HEADER, *ROWS],
        [
            ["Spring round; draft"],
            [],
            *([None, *row] for row in (HEADER, *ROWS[:9], [], *ROWS[9:])),
        ],
    ],
    ids=["clean", "title, margin and blank rows"],
)
def test_a_workbook(workbook, expected, rows):
    result = audit(workbook(data=rows), **COLUMNS)
    assert (result.groups, result.notes) == (expected, [])


def test_which_sheet(workbook, expected, run):
    few = [HEADER, *ROWS[:20]]
    path = workbook(about=[["region"], ["where"]], hidden=few, data=[HEADER, *ROWS], old=few)
    with pytest.raises(InputError, match=r"(?s)`data`, `old` each have the columns.*sheet=NAME"):
        audit(path, **COLUMNS)
    flags = "--group", "region", "--prediction", "invited", "--sheet"
    assert "20 rows" in run("audit", path, *flags, "OLD").stdout
    path = workbook(about=[["region"], ["where"]], hidden=few, data=[HEADER, *ROWS])
    result = audit(path, **COLUMNS)
    assert result.groups == expected
    assert result.notes[0].startswith("read the sheet `data`, and not `about`")
    assert "did you mean `data`" in run("audit", path, *flags, "date").stderr
    assert "needs a workbook" in run("audit", EXAMPLES / "hiring.csv", *flags, "data").stderr


def test_cells_are_named_as_the_sheet_shows_them(workbook):
    cells = [7, 1.5, "007", True, datetime.datetime(2024, 3, 1), 'a "b", c']
    result = audit(workbook(s=[["g", "p"], *([c, 1] for c in cells)]), group="g", prediction="p")
    assert set(result.groups) == {"7", "1.5", "007", "TRUE", "2024-03-01", 'a "b", c'}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[], ["g", "p"], ["a", 1], [], ["b", "#DIV/0!"]], r"t.xlsx:5: .*`p` has no value"),
        ([], "this table is empty"),
        ([["g", "p"], *[[]] * 7000, {16_000: "stray"}], "limit"),
    ],
)
def test_a_bad_sheet(workbook, rows, message):
    with pytest.raises(InputError, match=message):
        audit(workbook(s=rows), group="g", prediction="p")


@pytest.mark.parametrize(
    "content",
    [
        LINES.encode(),
        gzip.compress(LINES.encode()),
        ("\n" + LINES.replace("\n", "\r\n\r\n")).encode("utf-8-sig"),
        LINES.encode("utf-16"),
        LINES.replace('"invited": 1', '"invited": "yes", "more": {"a": [1]}').encode(),
    ],
    ids=["clean", "gzip", "BOM and blank lines", "UTF-16", "mixed types"],
)
def test_json_lines(tmp_path, expected, content):
    (tmp_path / "t").write_bytes(content)
    assert audit(tmp_path / "t", **COLUMNS).groups == expected


def test_any_key_of_any_line_is_a_column(tmp_path):
    key = "a/b~'\".*"
    lines = [{"p": 1}] * 30_000 + [{key: "2024-1-2", "p": 1, "P": 0}, {key: None, "p": 0}]
    (tmp_path / "t.jsonl").write_text("\n".join(map(json.dumps, lines)))
    result = audit(tmp_path / "t.jsonl", group=key, prediction="p", missing="drop")
    assert (result.rows, result.groups["2024-1-2"]["positive_rate"]) == (1, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"g": "a", "p": 1}\n{"g": "b", "p":\n{"g": "a", "p": 1}\n', r"t:\d: .*not JSON"),
        ('{"g": "a", "p": 1}\n{"g": "b"}\n', "row 2: .*`p` has no value"),
        ('{"g": "a", "p": 1}\n[1]\n', "row 2: .*has no value"),
        ('[{"g": "a", "p": 1}]', "one JSON document"),
        ('{\n  "g": ["a"]\n}', "one JSON document"),
    ],
)
def test_bad_json(tmp_path, text, message):
    (tmp_path / "t").write_text(text)
    with pytest.raises(InputError, match=message):
        audit(tmp_path / "t", group="g", prediction="p")
