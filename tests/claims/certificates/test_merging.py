"""A run adds to a file of certificates, and loses no proof that is still of use."""

import json
import shutil
from pathlib import Path

import pytest

import bl_verify
from tests.folders import RELEASED

CLAIMS = "var X, Y\nclaim one in Godel: show X & Y <= X\nclaim two in Godel: show X & Y <= Y\n"
SAVED = Path("c.jsonl")
PYTEST = ["-p", "no:hypothesispytest", "-p", "no:unraisableexception"]


@pytest.fixture(autouse=True)
def first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.bl").write_text(CLAIMS)
    assert bl_verify.check("a.bl", certificates=SAVED)
    return SAVED.read_text()


def names():
    return [json.loads(line)["name"] for line in SAVED.read_text().splitlines()[1:]]


@pytest.mark.parametrize("options", [{}, {"select": "one"}, {"timeout": 1e-9}])
def test_a_selection_or_a_time_out_changes_nothing(first, options):
    bl_verify.check("a.bl", certificates=SAVED, **options)
    assert SAVED.read_text() == first


@pytest.mark.parametrize(("option", "code"), [("-kone", 0), ("--bl-timeout=1e-9", 1)])
def test_nor_does_it_under_pytest(first, option, code):
    assert pytest.main([*PYTEST, "a.bl", option, f"--bl-certificates={SAVED}"]) == code
    assert SAVED.read_text() == first


@pytest.mark.parametrize("text", ["", "def test_x(): pass"])
def test_pytest_does_not_replace_a_test(text):
    Path("test_x.py").write_text(text)
    assert pytest.main([*PYTEST, "--bl-certificates", "test_x.py"]) == 2
    assert Path("test_x.py").read_text() == text


def test_a_changed_item_replaces_its_own_record_from_any_working_folder(monkeypatch):
    Path("a.bl").write_text(CLAIMS.replace("<= X", "<= 1"))
    Path("inner").mkdir()
    with monkeypatch.context() as patch:
        patch.chdir("inner")
        bl_verify.check("../a.bl", select="one", certificates=".." / SAVED)
    assert names() == ["one", "two"] and bl_verify.recheck(SAVED, "a.bl")


def test_an_item_of_the_same_name_in_another_file_keeps_its_record():
    Path("other").mkdir()
    Path("other/a.bl").write_text("var X claim one in Godel: show X <= 1")
    bl_verify.check("other", certificates=SAVED)
    assert names() == ["one", "one", "two"] and bl_verify.recheck(SAVED, ".")


def test_a_renamed_item_that_times_out_keeps_its_proof():
    Path("a.bl").write_text(CLAIMS.replace("one", "three"))
    assert bl_verify.check("a.bl", certificates=SAVED, timeout=1e-9).exit_code == 3
    assert bl_verify.recheck(SAVED, "a.bl")


def test_records_that_name_no_file_stay():
    shutil.copy(RELEASED / "certified_1.jsonl", SAVED)
    shutil.copy(RELEASED / "certified_1.bl", "stored.bl")
    bl_verify.check("a.bl", "stored.bl", select="one or ratio", certificates=SAVED)
    bl_verify.check("stored.bl", select="arithmetic", certificates=SAVED, timeout=1e-9)
    assert len(names()) == 23 and bl_verify.recheck(SAVED, "stored.bl")


def test_a_damaged_file_keeps_its_whole_lines(first):
    SAVED.write_text(first[:-20])
    bl_verify.check("a.bl", select="two", certificates=SAVED)
    assert SAVED.read_text() == first


def test_a_file_of_a_later_version_is_left_alone(first):
    SAVED.write_text(later := first.replace('"version": 1', '"version": 2'))
    with pytest.raises(bl_verify.InputError, match="has version 2"):
        bl_verify.check("a.bl", certificates=SAVED)
    assert SAVED.read_text() == later
