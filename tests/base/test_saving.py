"""Which files a run may replace, and what a refused run leaves."""

import os
import shutil
import sys

import pytest

import bl_verify
from tests.folders import RELEASED

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and /dev")
SUBGROUPS = "t.csv --protected g --label y"
AUDIT = "audit t.csv --group g --prediction p"
WRITERS = [
    f"{AUDIT} --write-groups",
    f"{AUDIT} --plot",
    "fit-beliefs t.csv --save",
    f"subgroups {SUBGROUPS} --prediction p --write-members",
    f"learn {SUBGROUPS} --gamma 0.1 --save",
    f"learn {SUBGROUPS} --gamma 0.1 --write-predictions",
    f"learn {SUBGROUPS} --gamma 0.1 --plot",
    "predict model.json t.csv --write-predictions",
    "check t.csv --junit",
]
BAD_NAMES = {
    "absent/out.png": "its folder does not exist",
    ".": "it is a folder",
    "proofs.bl": "must not replace a .bl file",
    "./t.csv": "this file is an input",
}


@pytest.fixture(autouse=True)
def empty_table(tmp_path, monkeypatch):
    """Reading it would give another error."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").touch()


@pytest.mark.parametrize("name", BAD_NAMES)
@pytest.mark.parametrize("command", WRITERS)
def test_a_bad_name_is_refused_first(run, command, name):
    result = run(*command.split(), name)
    assert result.exit_code == 2
    assert BAD_NAMES[name] in result.stderr


def test_two_outputs_cannot_share_a_name(run):
    result = run(*AUDIT.split(), "--write-groups", "out.png", "--plot", "./out.png")
    assert "two outputs have this name" in result.stderr


@pytest.mark.parametrize("command", [AUDIT, "check t.csv"])
def test_a_report_is_a_page_in_a_folder_that_exists(run, command):
    assert "end the name in .html" in run(*command.split(), "--report", "out.csv").stderr
    assert "does not exist" in run(*command.split(), "--report", "absent/out.html").stderr


CLAIMS = "var X, Y\nclaim one in Godel: show X & Y <= X\nclaim two in Godel: show X <= 1\n"
LEMMA = "var X, Y\nlemma left in MTL: X & Y -> X proof 1. X & Y -> X by MTL2 qed\n"
ROWS = "g,p\na,1\na,0\nb,1\nb,0\n"


@pytest.fixture
def work(tmp_path):
    (tmp_path / "a.bl").write_text(CLAIMS + LEMMA.partition("\n")[2])
    (tmp_path / "t.csv").write_text(ROWS)
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "defs.txt").write_text("def Twice(X) = X & X")
    (tmp_path / "uses.bl").write_text('import "defs.txt"\nclaim c in Godel: show Twice(1)')
    if os.name == "posix":
        (tmp_path / "link").symlink_to("defs.txt")
    os.link(tmp_path / "t.csv", tmp_path / "same.csv")
    shutil.copy(RELEASED / "certified_1.jsonl", tmp_path / "c.jsonl")
    shutil.copy(RELEASED / "certified_1.jsonl", tmp_path / "proofs")
    shutil.copy(RELEASED / "fair_classifier_v1.json", tmp_path / "model")
    for name, text in {
        "theirs.xml": "<testsuites/>",
        "index.html": "<html>",
        "paper.tex": "A",
    }.items():
        (tmp_path / name).write_text(text)
    for name in ("kept.xml", "kept.csv"):
        (tmp_path / name).write_text("final")
        (tmp_path / name).chmod(0o444)
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("recheck --junit c.jsonl a.bl", "is not a JUnit report"),
        ("check --junit t.csv nosuch.bl", "is not a JUnit report"),
        ("check --junit t.csv a.bl", "is not a JUnit report"),
        ("check --junit proofs a.bl", "is not a JUnit report"),
        ("check --junit notes.txt nosuch.bl", "cannot read"),
        ("check --junit theirs.xml --report index.html nosuch.bl", "cannot read"),
        ("check --junit theirs.xml --report index.html --jobs 0", "--jobs"),
        ("check --certificates c.jsonl nosuch.bl", "cannot read"),
        ("check --certificates notes.txt a.bl", "is not a file of certificates"),
        ("check --certificates model a.bl", "is not a file of certificates"),
        ("export --to latex -o paper.tex nosuch.bl", "cannot read"),
        ("export --to smtlib -o new/ nosuch.bl", "cannot read"),
        ("export --to smtlib -o absent/new/ a.bl", "cannot make this folder"),
        ("export --to latex -o notes.txt/ a.bl", "it is a file"),
        ("check uses.bl --junit defs.txt", "is an input"),
        pytest.param("check uses.bl --junit link", "is an input", marks=posix),
        ("export uses.bl --to smtlib -o defs.txt", "is an input"),
        (f"{AUDIT} --import defs.txt --write-groups defs.txt", "is an input"),
        (f"{AUDIT} --write-groups same.csv", "is an input"),
        (f"{AUDIT} --write-groups model", "is not a CSV table"),
        (f"{AUDIT} --write-groups kept.csv", "it is read-only"),
        ("check a.bl --junit kept.xml", "it is read-only"),
    ],
)
def test_a_refused_run_changes_no_file(run, work, command, cause):
    before = contents(work)
    done = run(*command.split())
    assert done.exit_code == 2 and cause in done.stderr
    assert contents(work) == before and not (work / "new").exists()


def test_a_table_given_by_keyword_or_on_standard_input_is_an_input(work, monkeypatch):
    with (work / "t.csv").open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        for table in ("-", "t.csv"):
            with pytest.raises(bl_verify.InputError, match="is an input"):
                bl_verify.audit(table=table, group="g", prediction="p", write_groups="t.csv")
        assert (work / "t.csv").read_text() == ROWS
        bl_verify.audit("-", group="g", prediction="p", write_groups="other.csv")
    assert (work / "other.csv").exists()


@pytest.mark.parametrize("name", ["theirs.xml", "notes.txt", "new.csv", "new.2026-01-01", "link"])
def test_an_ordinary_output_is_replaced_again_and_again(run, work, name):
    for item in ("one", "two"):
        assert run("check", "a.bl", "-k", item, "--junit", name).exit_code == 0
        assert f'"{item}[Godel]"' in (work / name).read_text()
    assert (work / "link").is_symlink() == (os.name == "posix")


@posix
def test_a_private_file_stays_private(run, work):
    (work / "theirs.xml").chmod(0o600)
    run("check", "a.bl", "--junit", "theirs.xml")
    assert (work / "theirs.xml").stat().st_mode & 0o777 == 0o600


@posix
def test_standard_output_is_written_to_and_not_replaced(work, capfd):
    os.write(1, b"earlier\n")
    bl_verify.check("a.bl", junit="/dev/stdout")
    assert capfd.readouterr().out.startswith("earlier\n<?xml")


def test_a_model_that_is_saved_from_python_keeps_to_the_rule(work):
    classifier = bl_verify.SubgroupFairClassifier.load("model")
    for name in ("t.csv", "proofs", "a.bl", "kept.xml"):
        with pytest.raises(bl_verify.InputError):
            classifier.save(name)
    classifier.save("model")


def test_outputs_are_replaced_together_or_not_at_all(work, monkeypatch):
    def refuse(*_):
        raise bl_verify.InputError("no page")

    before = contents(work)
    monkeypatch.setattr("bl_verify.claims.pictures.files.supplement_page", refuse)
    with pytest.raises(bl_verify.InputError):
        bl_verify.check("a.bl", junit="theirs.xml", report="index.html")
    assert contents(work) == before


@pytest.mark.parametrize("fault", ["--timeout=0", "--timeout=soon", "--no-such-option"])
@pytest.mark.parametrize(
    ("command", "file", "notice"),
    [
        ("prove X --logic Godel --report", "r.html", "This run failed"),
        ("check a.bl --report", "r.html", "This run failed"),
        ("check a.bl --junit", "r.xml", 'type="bad input"'),
        ("recheck c.jsonl a.bl --junit", "r.xml", 'type="bad input"'),
        ("export a.bl --to latex -o", "r.tex", "\\errmessage"),
        ("export a.bl --to latex --fragment -o", "r.tex", "\\errmessage"),
        ("export a.bl --to metamath -o", "r.mm", "bl-verify failed"),
        ("export a.bl --to smtlib -o", "r.smt2", "bl-verify failed"),
    ],
)
def test_an_earlier_report_says_that_the_run_failed(run, work, command, file, notice, fault):
    name, *words = [*command.split(), file]
    assert run(name, *words).exit_code != 2
    assert run(name, fault, *words).exit_code == 2
    assert notice in (work / file).read_text() and "Godel" not in (work / file).read_text()
    assert run(name, *words).exit_code != 2
    assert notice not in (work / file).read_text()


@pytest.mark.parametrize(
    "job",
    [
        lambda **given: bl_verify.prove("X &", **given),
        lambda **given: bl_verify.derive("X &", **given),
        lambda **given: bl_verify.standard_form(**given),
        lambda **given: bl_verify.audit("t.csv", group="absent", prediction="p", **given),
    ],
)
def test_so_does_an_earlier_page_in_python(work, job):
    bl_verify.prove("X <= 1", logic="Godel", report="r.html")
    with pytest.raises(bl_verify.InputError):
        job(report="r.html")
    assert "This run failed" in (work / "r.html").read_text()


def test_no_earlier_script_stays_in_a_folder(run, work):
    def exported(*words):
        run("export", "a.bl", "--to", "smtlib", "-o", "out", *words)
        return sorted(path.name for path in (work / "out").iterdir())

    assert len(exported()) == 3
    (work / "out" / "007-mine.smt2").write_text("(check-sat)")
    shutil.copy(work / "out" / "001-one-Godel.smt2", work / "out" / "copy.smt2")
    assert exported("-k", "two") == ["001-two-Godel.smt2", "007-mine.smt2", "copy.smt2"]
    for fault in ("nosuch.bl", "--no-such-option"):
        exported()
        assert exported(fault) == ["007-mine.smt2", "copy.smt2"]


def test_an_export_in_a_folder_keeps_to_the_rule(run, work):
    for _ in range(2):
        assert run("export", "a.bl", "--to", "latex", "-o", "out/").exit_code == 0
    assert run("export", "nosuch.bl", "--to", "latex", "-o", "out").exit_code == 2
    assert "\\errmessage" in (work / "out" / "statements.tex").read_text()


def test_files_that_have_no_numbers_are_told_apart_by_name(run, tmp_path, monkeypatch):
    """So it is on Windows with pipes and devices, and on some network drives."""

    def unnumbered(stat):
        def call(*args, **kwargs):
            mode, _, _, *rest = stat(*args, **kwargs)
            return os.stat_result((mode, 0, 0, *rest))

        return call

    (tmp_path / "a.bl").write_text(CLAIMS)
    (tmp_path / "out.xml").touch()
    with monkeypatch.context() as patch:
        patch.setattr(os, "stat", unnumbered(os.stat))
        patch.setattr(os, "fstat", unnumbered(os.fstat))
        assert run("check", "a.bl", "--junit", "out.xml").exit_code == 0
        assert "this file is an input" in run(*AUDIT.split(), "--write-groups", "./t.csv").stderr
    assert "<testcase" in (tmp_path / "out.xml").read_text()


@pytest.mark.skipif(os.name != "nt", reason="other systems replace a file that is open")
def test_a_file_that_is_held_open_stays_and_is_named(run, tmp_path):
    (tmp_path / "a.bl").write_text(CLAIMS)
    with open("out.xml", "w"):
        result = run("check", "a.bl", "--junit", "out.xml")
    assert result.exit_code == 2 and "close it there" in result.stderr
    assert sorted(os.listdir()) == ["a.bl", "out.xml", "t.csv"]
