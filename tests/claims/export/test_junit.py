import re
from xml.etree import ElementTree

import pytest

import bl_verify
from bl_verify.claims.export.junit import junit_results
from bl_verify.display.page import page

CLAIMS = """var X, Y
claim contraction in Godel, Product:
    show X -> X & X
lemma slip in MTL: X proof
    1. X by MTL2
qed
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "claims.bl").write_text(CLAIMS)
    return tmp_path


# Of what junit-10.xsd allows, the part that we use: each element's attributes and children.
COUNTS = {"name", "tests", "failures", "errors", "time"}
ALLOWED = {
    "testsuites": (COUNTS, {"testsuite"}),
    "testsuite": (COUNTS | {"file"}, {"testcase"}),
    "testcase": ({"name", "classname", "time"}, {"failure", "error", "system-out"}),
    "failure": ({"type", "message"}, set()),
    "error": ({"type", "message"}, set()),
    "system-out": (set(), set()),
}


def report():
    root = ElementTree.parse("report.xml").getroot()
    for element in root.iter():
        attributes, children = ALLOWED[element.tag]
        assert set(element.attrib) <= attributes and {each.tag for each in element} <= children
        assert re.fullmatch(r"\d+(\.\d{1,3})?", element.get("time", "0"))
    assert all(set(suite.attrib) >= COUNTS for suite in root)
    return root


def test_a_case_for_each_check(run, folder):
    (folder / "more.bl").write_text("claim fine in BL: show True")
    assert run("check", ".", "--junit", "report.xml").exit_code == 1
    root = report()
    assert [root.get(key) for key in ("tests", "failures", "errors")] == ["4", "2", "0"]
    assert [(s.get("name"), s.get("tests")) for s in root] == [("claims.bl", "3"), ("more.bl", "1")]
    passed, refuted, rejected = root[0]
    assert (passed.get("name"), len(passed)) == ("contraction[Godel]", 0)
    assert refuted[0].attrib == {"type": "refuted", "message": "refuted in Product at X = 1/2"}
    assert refuted[0].text.startswith("claims.bl:3: contraction: refuted in Product")
    assert rejected[0].get("type") == "rejected" and rejected[0].text.startswith("claims.bl:5: ")


def test_unknown_does_not_pass(folder):
    bl_verify.check("claims.bl", select="Godel", timeout=1e-9, junit=folder / "report.xml")
    assert report().get("errors") == "1" and report().find(".//error").get("type") == "unknown"


def test_bad_input_replaces_an_older_report(run, folder):
    run("check", "claims.bl", "-k", "Godel", "--junit", "report.xml")
    (folder / "claims.bl").write_text("claim broken: show \x1b")
    assert run("check", "claims.bl", "--junit", "report.xml").exit_code == 2
    assert report().get("errors") == "1" and "claims.bl:1:20" in report().find(".//error").text


@pytest.mark.parametrize(
    "option", ["--timeout=0", "--report=page.txt", "--report=absent/a.html", "--scheduler=no://"]
)
def test_a_bad_option_replaces_an_older_report(run, folder, option):
    (folder / "report.xml").write_text(junit_results([]))
    assert run("check", "claims.bl", "--junit", "report.xml", option).exit_code == 2
    assert report().find(".//error").get("type") == "bad input"


def test_an_older_report_is_gone_before_the_work_begins(folder):
    (folder / "report.xml").write_text(junit_results([]))
    (folder / "page.html").write_text(page("all as claimed"))

    def interrupt(*_):
        assert "has not finished" in (folder / "page.html").read_text()
        assert report().find(".//error").get("type") == "unfinished"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        bl_verify.check("claims.bl", junit="report.xml", report="page.html", progress=interrupt)
    assert report().get("errors") == "1"


def test_users_text_stays_text(run, folder):
    (folder / "claims.bl").rename(folder / "<a b='&'>\x1b.bl")
    run("check", ".", "--junit", "report.xml")
    assert report()[0].get("name") == "<a b='&'>\\x1b.bl"


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("claims.bl", "must not replace"),
        ("other.BL", "must not replace"),
        ("absent/report.xml", "folder does not exist"),
        ("", "cannot write"),
        (".", "is a folder"),
    ],
)
def test_a_bad_output_is_refused(run, folder, output, cause):
    outcome = run("check", "claims.bl", "--junit", output)
    assert outcome.exit_code == 2 and cause in outcome.stderr
    assert (folder / "claims.bl").read_text() == CLAIMS


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("<b>.bl", "&lt;b&gt;.bl: error"),
        ("--timeout=0", "time-out"),
        ("--junit=absent/a.xml", "folder does not exist"),
        ("--scheduler=no://", "no Dask scheduler"),
    ],
)
def test_bad_input_replaces_an_older_page(run, folder, argument, cause):
    (folder / "page.html").write_text(page("all as claimed"))
    assert run("check", "claims.bl", "--report", "page.html", argument).exit_code == 2
    assert cause in (folder / "page.html").read_text()


def test_a_file_that_is_refused_as_a_page_is_kept(run, folder):
    for name, path in (("notes.txt", "claims.bl"), ("input.html", "input.html")):
        (folder / name).write_text(CLAIMS)
        assert run("check", path, "--report", name).exit_code == 2
        assert (folder / name).read_text() == CLAIMS
