import json
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import bl_verify
from bl_verify import InputError
from bl_verify.claims import watch as watching

LOGICS = """var X
tnorm T(x, y): conjunction min(x, y) residuum if x <= y then 1 else y
claim a: show X <= 1
claim b in T, Product: show X <= 1
"""


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_each_change_decides_only_what_it_changed(monkeypatch):
    monkeypatch.setattr(watching, "_POLL_SECONDS", 0.01)
    Path("own").mkdir()
    Path("own/a.bl").write_text('import "../lib.bl"\nclaim a: show f\nclaim b: show 1')

    def after(name, text):
        Path(name).write_text(text)
        found = next(rounds)
        return found.decided, [(x.name, x.line, x.ok) for x in found]

    with closing(bl_verify.watch("own", logic="BL")) as rounds:
        assert "there is no file" in next(rounds).cause
        assert after("lib.bl", "def f = 0") == (2, [("a", 2, False), ("b", 3, True)])
        assert after("lib.bl", "def f = 1/2 < 1") == (1, [("a", 2, True), ("b", 3, True)])
        moved = 'import "../lib.bl"\n\nclaim b: show 1\nclaim c: show f'
        assert after("own/a.bl", moved) == (0, [("b", 3, True), ("c", 4, True)])
        Path("own/b.bl").write_text("claim d: show )")
        assert next(rounds).place.line == 1
        assert after("own/b.bl", "claim d: show 2 < 1")[0] == 1


def test_the_command_prints_each_round(run, monkeypatch):
    Path("a.bl").write_text(LOGICS)
    results = bl_verify.check("a.bl", logic="Godel")

    def rounds(*paths, progress, **given):
        progress(0, 1, "a")
        yield InputError("a slip")
        yield watching.Round(results, 1)
        raise KeyboardInterrupt

    monkeypatch.setattr("bl_verify.cli.watching.watch", rounds)
    done = run("check", "a.bl", "--watch")
    assert (done.exit_code, done.stdout) == (130, f"{results}\n")
    assert "a slip" in done.stderr and "1 decided; waiting" in done.stderr
    assert json.loads(run("check", "--watch", "--format", "json").stdout) == results.to_dict()


@pytest.mark.parametrize("words", ["absent.bl", "--junit a.xml", "--logic Goedl", "--timeout 0"])
def test_what_no_save_can_mend_ends_the_command(run, words):
    Path("a.bl").write_text(LOGICS)
    assert run("check", "a.bl", "--watch", *words.split()).exit_code == 2


def test_logic_chooses_among_each_items_own(run):
    Path("a.bl").write_text(LOGICS)
    chosen = bl_verify.check("a.bl", logic=["product", "T"])
    assert [f"{x.name} {x.logic}" for x in chosen] == ["T T", "a Product", "b T", "b Product"]
    assert "1 check: 1 as claimed" in run("check", "a.bl", "--logic", "Gödel, MTL").stdout
    refused = run("check", "a.bl", "--logic", "MTL")
    assert refused.exit_code == 2 and "no item is stated in MTL" in refused.stderr


def test_the_command_ends_once_nobody_reads_it():
    Path("a.bl").write_text("lemma l in BL: 1 proof 1. 1 by A1 qed")
    unread, output = os.pipe()
    os.close(unread)
    with open(output, "wb") as stdout:
        command = [sys.executable, "-m", "bl_verify", "check", "--watch", "a.bl"]
        done = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, timeout=120)
    assert (done.returncode, done.stderr) == (1, b"")
