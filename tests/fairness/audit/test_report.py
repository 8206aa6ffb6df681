import csv
import gzip
import hashlib
from fractions import Fraction
from html import unescape
from html.parser import HTMLParser

import pytest

from bl_verify.base.errors import InputError
from bl_verify.base.version import VERSION
from bl_verify.display.sections import decimal
from bl_verify.fairness.audit.job import audit

NAMES = ["<script>alert(1)</script>", "=SUM(A1)", "\x1b[31mred", "$\\nosuch$", "[bold]x[/bold]"]
COLUMN = 'g"; DROP TABLE loaded; --<b>'


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.seen = set()
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.seen.add(tag)


def test_names_stay_text_everywhere(tmp_path):
    table = {COLUMN: NAMES * 2, "y": [1] * 5 + [0] * 4 + [1], "s": range(10)}
    result = audit(
        table,
        group=COLUMN,
        label="y",
        prediction="y",
        score="s",
        against=NAMES[3],
        report=tmp_path / "r.html",
        write_groups=tmp_path / "g.csv",
    )
    assert set(result.groups) == set(NAMES)
    assert "\x1b" not in str(result)
    assert "[bold]x[/bold]" in str(result)
    page = (tmp_path / "r.html").read_text()
    assert "img" in Tags(page).seen
    assert not {"script", "b"} & Tags(page + result._repr_html_()).seen
    with open(tmp_path / "g.csv", newline="") as stream:
        rows = {row["group"]: row for row in csv.DictReader(stream)}
    assert rows["'=SUM(A1)"]["positive_rate"] == "0.5"
    assert rows["[bold]x[/bold]"]["fpr"] == ""


def test_a_picture_of_many_groups_shows_the_most_biased(tmp_path):
    table = {"g": [f"g{n:02}" for n in range(40)] + ["z"] * 10, "p": [0] * 40 + [1] * 10}
    figure = audit(table, group="g", prediction="p").figure()
    names = [tick.get_text() for tick in figure.axes[0].get_yticklabels()]
    assert (len(names), names[-1]) == (30, "z *")
    assert "30 of 41 groups" in figure.subfigs[0].get_suptitle()


@pytest.mark.parametrize("output", ["report", "write_groups"])
def test_the_table_is_never_overwritten(tmp_path, output):
    path = tmp_path / "t.csv"
    path.write_text("g,p\na,1\nb,0\n")
    with pytest.raises(InputError, match="would be overwritten"):
        audit(path, group="g", prediction="p", **{output: path})
    assert path.read_text() == "g,p\na,1\nb,0\n"


def test_nothing_is_rounded_to_a_jump():
    values = 0, Fraction(1, 10**9), 0.25, 1 - 1e-9, 1.0, None
    assert list(map(decimal, values)) == ["0", "<0.001", "0.250", ">0.999", "1", "undefined"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_page_says_what_was_audited(run, tmp_path, pack):
    data = pack(b"g,p\na,0.9\na,0.2\nb,0.7\nb,0.1\n")
    (tmp_path / "t<b>.csv").write_bytes(data)
    text = "fairness mine in Product:\n    assume S > 0  # <i>\n    bias (S & E) * Tol"
    (tmp_path / "d.bl").write_text(f"var S, E, Tol\n{text}\n")
    own = ["--definition", f"{tmp_path}/d.bl:mine", "--set", "Tol=1/3"] if pack is bytes else []
    flags = "--group g --prediction p --threshold median --min-share 2% --fail-under 0.9"
    run("audit", tmp_path / "t<b>.csv", *flags.split(), *own, "--report", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text()
    assert not {"b", "i"} & Tags(page).seen
    words = " ".join(unescape(page).split())
    expected = ["t<b>.csv", hashlib.sha256(data).hexdigest(), f"bl-verify {VERSION}"]
    expected += ["--threshold median", "--min-share 0.02", "--fail-under 0.9", "standard form"]
    expected += [" ".join(text.split()), "--set Tol=1/3"] if own else ["WorstBias(S, E) = S & E"]
    assert [each for each in expected if each not in words] == []
    assert "the definition is " in words


def test_the_names_of_parts_stay_text(tmp_path):
    table = {COLUMN: NAMES * 2, "d": ["_x", "_x", NAMES[3]] * 3 + ["_x"], "y": NAMES * 2}
    table |= {NAMES[0]: NAMES * 2, NAMES[3]: NAMES[::-1] * 2}
    given = {"prediction": [NAMES[0], NAMES[3]], "each_class": True, "logic": "Product"}
    outputs = {"report": tmp_path / "r.html", "write_groups": tmp_path / "g.csv"}
    result = audit(table, group="d", label="y", verbose=True, **given, **outputs)
    assert "\x1b" not in str(result)
    assert not {"script", "b"} & Tags((tmp_path / "r.html").read_text()).seen
    assert ",'=SUM(A1)," in (tmp_path / "g.csv").read_text()
