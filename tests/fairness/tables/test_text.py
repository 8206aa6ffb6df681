"""From a text file's bytes to its rows: encodings, quotes, the header, and temporary copies."""

import errno
import gzip
import json
import random
import tempfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bl_verify.base.errors import InputError
from bl_verify.fairness.tables import delimited, lines, plain
from bl_verify.fairness.tables.files import TableFile
from bl_verify.fairness.tables.quotes import standard_rows
from bl_verify.fairness.tables.table import open_table


@pytest.fixture
def saved(tmp_path):
    def write(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def cells(path, column="g", wanted=("g", "p"), **options):
    with open_table(path, wanted, options) as table:
        table.load(table.columns([*wanted, column]))
        distinct, codes = table.cells(table.column(column))
    return [distinct[code] for code in codes]


def table_of(names):
    return "g,p\n" + "".join(f"{name},{at % 2}\n" for at, name in enumerate(names))


@pytest.mark.parametrize("above", [0, 9000])
@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", "Москва Казань Новосибирск"),
        ("cp1250", "Łódź Kraków Gdańsk mężczyzna"),
        ("cp1252", "Müller Größe männlich"),
        ("cp1253", "Αθήνα άνδρας γυναίκα"),
        ("gbk", "汉族 回族 北京 上海"),
        ("cp949", "서울 부산 대구"),
        ("cp932", "東京 大阪 さくら"),
        ("utf-16-le", "上海 Москва"),
        ("utf-8", "+AGE- ~{<:~} \x1b$B$3\x1b(B"),
        ("utf-8", "é"),
    ],
)
def test_names_survive_their_encoding(saved, encoding, names, above):
    names = ["other"] * above + names.split() * 5
    assert cells(saved(table_of(names).encode(encoding))) == names


@pytest.mark.parametrize(
    ("encoding", "names"), [("cp1252", "José María Muñoz"), ("cp1251", "Москва Казань женщина")]
)
def test_numbers_do_not_drown_out_the_names(saved, encoding, names):
    names, numbers = names.split() * 20, random.Random(0)
    rows = [["g", "p", *(f"x{at}" for at in range(39))]]
    rows += [[name, *(f"{numbers.random():.2f}" for _ in range(40))] for name in names]
    assert cells(saved("\n".join(map(",".join, rows)).encode(encoding))) == names


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("gbk", "男 女"),
        ("cp949", "남성 여성"),
        ("cp932", "男性 女性"),
        ("cp1251", "муж жен"),
        ("cp1250", "Plzeň Brno České"),
        ("cp1252", "José María Muñoz"),
    ],
)
@pytest.mark.parametrize("rest", ["", ",Private,Married,Bachelors,yes,no" * 2])
def test_nor_do_repeats_or_english_words(saved, encoding, names, rest):
    names = names.split() * 100
    assert cells(saved(table_of(names).replace("\n", f"{rest}\n").encode(encoding))) == names


def test_a_guessed_encoding_is_named_in_a_note(saved, run):
    path = saved(table_of(["Müller", "Größe"]).encode("cp1252"))
    command = "audit", path, "--group", "g", "--prediction", "p", "--format", "json"
    [note] = json.loads(run(*command).stdout)["notes"]
    assert "Windows-1252" in note
    assert "--encoding" in note
    assert json.loads(run(*command, "--encoding", "cp1252").stdout)["notes"] == []
    assert "table.csv:2:2: error: " in run(*command, "--encoding", "UTF8").stderr
    saved(table_of(["Müller", "Größe"]).encode("utf-8-sig"))
    assert json.loads(run(*command).stdout)["notes"] == []


@pytest.mark.parametrize("end", ["\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_the_encoding_is_found_wherever_the_blocks_end(saved, monkeypatch, encoding, end):
    text = table_of(["other"] * 9 + ["😊上é"] * 40).replace("\n", end)
    file = TableFile("table", saved(text.encode(encoding)), "text")
    monkeypatch.setattr(lines.limits, "LINE_CHARACTERS", 10)
    monkeypatch.setattr(lines, "_EXCERPT", 200)
    for size in range(1, 40):
        monkeypatch.setattr(lines, "_BLOCK", size)
        assert "".join(lines.examine(file, None).lines()) == text


def test_a_late_stray_byte_in_utf_8_is_pointed_at(saved):
    rows = 200_000
    path = saved(("g,p\n" + "José,1\n" * rows).encode() + b"caf\xe9,0\n")
    with pytest.raises(InputError, match=f"csv:{rows + 2}:4: .* not text in the encoding utf-8"):
        cells(path)


@pytest.mark.parametrize(("real", "given"), [("cp1251", "cp1252"), ("utf-8", "latin-1")])
def test_a_header_in_another_encoding(saved, real, given):
    path = saved("пол,p\nм,1\n".encode(real))
    with pytest.raises(InputError, match=r"(?s)read in the encoding .* lacks `пол`.*`encoding`"):
        cells(path, "пол", ["пол", "p"], encoding=given)
    assert cells(path, "пол", ["пол", "p"], encoding=real) == ["м"]


SWALLOWED = [
    ('g,p,note\na,1,ok\nb,1,"\nb,0,"\n', 3, 2),
    ('g,p,note\r\na,1,ok\r\nb,1,"\r\n\r\nb,0,"', 3, 2),
    ('g,p,note\n"Doe, J",1,"see\nb,0,6"\n', 2, 1),
    ('g,p,note,\na,1,"x,\nb,0,y",\n', 2, 1),
    ('g,p\n"a,1\nb",0\nc,1\n', 3, 2),
    ('Title\ng;note;p\na;"x;yes\nb;y";no\n', 2, 1),
    ('\ufeffg,p,"note\na,1,x"\nb,0,y\n', 2, 1),
    ('g\tp\tnote\na\t1\t"see email\n' + "b\t0\tok\n" * 500 + "c\t1\t5'11\"\nd\t0\t\n", 503, 2),
]


@pytest.mark.parametrize(("text", "apart", "joined"), SWALLOWED, ids=range(len(SWALLOWED)))
def test_quotes_that_swallow_rows_stop_the_job(saved, text, apart, joined):
    with pytest.raises(InputError, match=r'(?s)opens on line \d.*quotes="stray".*"multiline"'):
        cells(saved(text))
    assert len(cells(saved(text), quotes="stray")) == apart
    assert len(cells(saved(text), quotes="multiline")) == joined


def test_a_stray_quote_before_a_separator(saved):
    with pytest.raises(InputError, match="opens on line 2 and closes on line 3"):
        cells(saved('g,p,note\na,1,"see email, please\nb,0,5\'11"\n'))


def test_the_command_has_a_flag_for_each_reading(saved, run):
    command = "audit", saved(SWALLOWED[0][0]), "--group", "g", "--prediction", "p"
    assert run(*command).exit_code == 2
    assert json.loads(run(*command, "--quotes", "stray", "--format", "json").stdout)["rows"] == 3


@pytest.mark.parametrize(
    "text",
    [
        'g,p,note\na,1,"one\ntwo"\nb,0,x\n',
        'g,p,note\na,1,"Dear all,\nthanks, again, bye"\nb,0,x\n',
        'g,address,p\na,"1 Main St\nSpringfield, IL",1\nb,x,0\n',
        'g,address,p\na,"Flat 1, Main St\nSpringfield, IL",1\nb,x,0\n',
        'g,p,"long\nname"\na,1,x\nb,0,y\n',
        "g,p,note\na,1,5'11\"\nb,0,6'2\"\n",
        'g,p,note\na,1,"x\n"\nb,0,"y,"\n',
    ],
)
def test_a_real_cell_of_several_lines_is_read(saved, text):
    assert cells(saved(text)) == ["a", "b"]


def test_stray_quotes_are_text_and_others_still_enclose(saved):
    path = saved('g,p,x,note\n"a, ""b""",1,,"see\nc,0,","\n')
    assert cells(path, quotes="stray") == ['a, "b"', "c"]
    assert cells(path, "note", quotes="stray") == ['"see', '"']


@given(st.text('a,""\n', max_size=12))
def test_no_cell_of_several_lines_passes_for_plain(text):
    rows = standard_rows(text.splitlines(keepends=True), ",", strict=False)
    joins = any("\n" in cell for row in rows for cell in row)
    assert joins <= plain._may_leave_a_quote_open(text.encode(), b",")


@pytest.mark.parametrize("title", ["A title\n", "\n", "made,today\n", "p\n"])
def test_a_header_below_the_limit_is_pointed_at(saved, title):
    assert cells(saved(title * 50 + "g,p\na,1\n")) == ["a"]
    with pytest.raises(InputError, match=r"csv:52: .*header, but 51 lines .* limit is 50"):
        cells(saved(title * 51 + '"G",p\na,1\n'))


def test_a_value_is_not_taken_for_a_late_header(saved):
    with pytest.raises(InputError, match="there is no column `male`"):
        cells(saved(table_of(["male"] * 99)), "male", ["male", "p"])


@pytest.mark.parametrize("above", ["a,1\nb,0\n", "g,guess\nc,1\n"])
def test_rows_above_the_header_are_not_lost(saved, above):
    with pytest.raises(InputError, match="row of the table, but the header is on line 3"):
        cells(saved(above + "g,p\nm,1\nz,0\n"))


def test_details_above_the_header_get_a_note(saved):
    with open_table(saved("exported,2024\ng,p\nm,1\n"), ["g", "p"]) as table:
        assert table.notes == ["the header is on line 2, so the rows above it are left out"]


@pytest.mark.parametrize(
    "content",
    [b"Title\ng,p\na,1\n", gzip.compress(b"g,p\na,1\n", mtime=0), '{"g": 1}'.encode("utf-16")],
)
def test_a_failed_temporary_file_is_not_blamed_on_the_table(saved, monkeypatch, tmp_path, content):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    with pytest.raises(InputError, match=r"(?s)gone: error: cannot write a temporary.*TMPDIR"):
        cells(saved(content))


def test_a_full_disk_is_named(saved, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(delimited, "rewrite", full)
    with pytest.raises(InputError, match="temporary copy of the table: No space left"):
        cells(saved("Title\ng,p\na,1\n"))
