import os
from pathlib import Path

import pytest

import bl_verify

FALSE = "var X claim wrong in Godel: show X"


@pytest.fixture(autouse=True)
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("d", "far/inner"):
        os.makedirs(folder)
    Path("d/a.bl").write_text("claim fine in Godel: show True")
    Path("far/inner/b.bl").write_text(FALSE)


def files(path):
    return [Path(result.file).as_posix() for result in bl_verify.check(path)]


def test_a_link_to_a_folder_is_followed_once(run):
    for link, target in {"d/link": "../far", "d/twin": "../far", "far/back": "../d"}.items():
        os.symlink(target, link)
    for link, target in {"d/here": ".", "d/self": "self", "d/gone": "absent"}.items():
        os.symlink(target, link)
    assert files("d") == ["d/a.bl", "d/link/inner/b.bl"]
    assert run("check", "d").exit_code == 1


def test_more_links_in_a_row_than_a_path_may_have():
    for at in range(50):
        os.mkdir(f"s{at}")
        os.symlink(f"../s{at + 1}" if at < 49 else "../far", f"s{at}/next")
    assert bl_verify.check("s0").exit_code == 1


def test_two_dots_after_a_link_lead_where_the_system_says():
    os.symlink("../far/inner", "d/link")
    assert [result.name for result in bl_verify.check("d/link/..")] == ["wrong"]


@pytest.mark.parametrize("name", [".draft.bl", "LOUD.BL", "folder.bl/c.bl"])
def test_an_odd_name_is_checked(name):
    Path("d", name).parent.mkdir(exist_ok=True)
    Path("d", name).write_text(FALSE)
    assert f"d/{name}" in files("d")


def test_a_link_to_a_file_that_is_gone_is_refused():
    os.symlink("absent.bl", "d/c.bl")
    with pytest.raises(bl_verify.InputError, match="cannot read this file"):
        bl_verify.check("d")


def test_what_other_programs_leave_is_passed_over():
    for name in (".#a.bl", "._a.bl", ".ipynb_checkpoints/a.bl", "env/pyvenv.cfg", "env/a.bl"):
        Path("d", name).parent.mkdir(exist_ok=True)
        Path("d", name).write_text(FALSE)
    assert files("d") == ["d/a.bl"]
    assert files("d/.ipynb_checkpoints") == ["d/.ipynb_checkpoints/a.bl"]
