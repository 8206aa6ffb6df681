"""The LaTeX export and the report, which show the same document."""

import re
import shutil
import subprocess
from html import unescape

import pytest

import bl_verify
from bl_verify.claims.export.latex import latex_document
from bl_verify.claims.results.result import Result
from bl_verify.claims.runner.checks import checks_of
from bl_verify.claims.typesetting.document import Document
from bl_verify.claims.typesetting.html import document_html
from tests.budgets import BEYOND_CERTIFICATES
from tests.claims.typesetting.test_formulas import FORMULAS, NAMES
from tests.library.shipped import ITEMS, MODULES

ODD = r"""100% $5 & a_b {c} \input{x} ^^M ~ # <script> "q" Dvořák δ≤ε 公 `\x{%}` """ + "w" * 300
DRAFT = f"""# {ODD}
import "axioms/fairness.bl"
import "proofs/lemmas.bl"
var S, E, X, delta, u_min, 公

# ---- Bounds ----

# Never used.
def Idle = X
def Slack(u_min) = Tolerance(delta, u_min)

# A remark that stands alone.

# What `delta` does.
claim bounded in Product, BL:
    assume u_min <= delta  # a low utility
    # step by step
    calc Slack(u_min) & u_min
      <= u_min
      <= delta + 公

# ---- The rest ----
claim again in Product: using bounded(u_min = 0) show 0 <= delta + 公
refute contraction in Hamacher(0): show X -> X & X
lemma twice in MTL: X |- X & X proof 1. X by hypothesis 2. X & X by pairing(1, 1) qed
# The end.
"""
needs_pdflatex = pytest.mark.skipif(
    not shutil.which("pdflatex"), reason="pdflatex is not installed"
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "draft.bl").write_text(DRAFT, "utf-8")
    return tmp_path


def exported(**options):
    return " ".join(bl_verify.export("draft.bl", to="latex", **options).text.split())


def compiled(text, folder):
    """The log of a run that met no error, no missing character and no line too long."""
    (folder / "main.tex").write_text(text, "ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "-draftmode", "main.tex"]
    done = subprocess.run(command, capture_output=True, cwd=folder)
    log = (folder / "main.log").read_text("latin-1")
    assert (done.returncode, re.findall(r"^(?:!|Missing char|Overfull).*", log, re.M)) == (0, [])
    return log


def test_the_document_follows_the_file():
    text = exported()
    expected = [
        r"\blfile{From \texttt{axioms/fairness.bl}}",
        r"\blitem{Definition}{Tolerance}",
        r"\blfile{\texttt{draft.bl}}",
        r"100\% \symbol{36}5 \& a\_b \{c\} \ensuremath{\backslash}input\{x\}",
        r"Dvo\v{r}\'{a}k",
        r"\bltitle{Bounds}",
        r"\blcomment{Never used.}",
        r"\mathrm{Slack}(u_{\min}) := \mathrm{Tolerance}(\delta, u_{\min})",
        r"\blprose{A remark that stands alone.}",
        r"\blitem{Claim}{bounded}{}\label{bl:bounded} \blcomment{What \texttt{delta} does.}",
        r"\blline{Assume}{$\displaystyle u_{\min} \le \delta$}{a low utility}",
        r"{step by step} \blline{$\le$}{$\displaystyle u_{\min}$}{}",
        r"\blverdict{Proved}{ in Product and BL.}",
        r"\blline{Using}{bounded with",
        r"\blverdict{Refuted}{ in Hamacher(0) at $X = ",
        r"\blline{2.}{$\displaystyle X \mathbin{\&} X$}{pairing(1, 1)}",
        r"\blprose{The end.}",
    ]
    places = [text.index(each) for each in expected]
    assert places == sorted(places) and text.isascii()
    assert "{T-norm}{Hamacher}" in text and "{Lemma}{pairing}" in text


def test_a_selection_has_only_what_it_needs():
    text = exported(select="again", fragment=True)
    assert re.findall(r"\\label\{bl:(\w+)", text) == ["Tolerance", "Slack", "bounded", "again"]
    assert text.count(r"\blverdict{") == 1 and "documentclass" not in text


@pytest.mark.parametrize(
    ("item", "options", "code", "said"),
    [
        ("claim c in Product: show X", [], 1, "Not as claimed: refuted"),
        ("refute c in Product: show X -> X", [], 1, "Not as claimed: proved"),
        ("lemma c in BL: X proof 1. X by MTL2 qed", [], 1, "Not as claimed: proof rejected"),
        ("claim c in BL: show X -> X", ["--timeout", "1e-9"], 3, "Undecided"),
    ],
)
def test_what_fails_is_marked_and_sets_the_exit_code(run, folder, item, options, code, said):
    (folder / "a.bl").write_text(f"var X {item}")
    outcome = run("export", "a.bl", "--to", "latex", *options)
    assert outcome.exit_code == code and said in outcome.stdout and "a.bl:1: c" in outcome.stderr


def test_a_verdict_stands_once_and_each_remark_names_its_logics(folder):
    (folder / "draft.bl").write_text("var S, M fairness f: discrimination ~M factor F_gen(S, E)")
    text = exported()
    assert r"\blline{Let}{the discrimination $\displaystyle E$ be $\displaystyle {\sim}M$}" in text
    assert text.count(r"\blverdict{") == 1 and r"Warning in G\"{o}del and Product: fair" in text
    assert r"$x \mathbin{\&} y$ is the t-norm" in text and r"\wedge" not in text


def test_a_remark_on_several_verdicts_stands_once(folder):
    (folder / "draft.bl").write_text("var S, E fairness f in Product, BL: bias E")
    text = exported()
    assert text.count(r"\blverdict{") == 2 and text.count("repairs it") == 1
    assert "A bias that repairs it in Product and BL is" in text


def test_a_long_line_breaks_at_its_loosest_sign(folder):
    side = "Tolerance(X, X) <= Tolerance(X, (X -> X) & X)"
    text = f'import "axioms/fairness.bl" var X claim c in Godel: show {side} iff {side} and X <= 1'
    (folder / "draft.bl").write_text(text)
    assert re.findall(r"(\S+)\\allowbreak", exported()) == [r"\;\Longleftrightarrow\;"]
    bl_verify.check("draft.bl", report="page.html")
    (line,) = re.findall("<section id=.*?>where<", (folder / "page.html").read_text("utf-8"))
    clauses = re.findall('class="clause">(.*?)</span>', line)
    assert len(clauses) == 2 and unescape(re.sub("<.*?>", "", clauses[0])).strip().endswith("⟺")


def test_a_name_of_ones_own_is_not_set_as_another(folder):
    (folder / "lib.bl").write_text("def Gap(X) = 1 - X def Twice(X) = 2 * Gap(X)")
    text = "var X, sqrt() def Gap(X) = X refute c in Godel: show Twice(X) <= Gap(sqrt(X))"
    (folder / "draft.bl").write_text(f'import "lib.bl" {text}')
    assert r"\mathrm{sqrt}(X)" in exported() and r"\sqrt" not in exported()
    bl_verify.check("draft.bl", report="page.html")
    words = unescape(re.sub("<.*?>", "", (folder / "page.html").read_text("utf-8")))
    assert "Gap(X):=Xin draft.bl" in words and "Gap(X):=1−Xin lib.bl" in words


def test_a_counterexample_reads_as_it_is_meant(folder):
    text = "var X, Y, M() refute c in Godel: show (X -> Y) >= 1/2"
    (folder / "draft.bl").write_text(f"{text} refute d in Godel: show sup(M(X) for X) <= M(0)")
    assert r"There $(X \to Y) = 0$" in exported() and "and elsewhere $M$ is " in exported()


def test_a_fragment_is_only_latex(run):
    assert run("export", "draft.bl", "--to", "smtlib", "--fragment").exit_code == 2


def test_the_report_shows_each_item_in_full(folder):
    bl_verify.check("draft.bl", report="page.html")
    page = (folder / "page.html").read_text("utf-8")
    assert ODD[:55] in unescape(page) and not re.search("<script|src=|https?:|url\\(", page)
    assert set(re.findall('href="(.*?)"', page)) == {
        f"#{i}" for i in re.findall('id="(.*?)"', page)
    }
    (section,) = re.findall('<section id="draft.bl-bounded">.*?<details>', page, re.S)
    words = unescape(re.sub("<.*?>", "", section))
    for part in (
        "What delta does.",
        "Assumeumin≤δa low utility",
        "whereSlack(umin):=",
        "≤δ+公",
    ):
        assert part in words
    assert (
        "Tolerance(Tol,E):=" in words
        and "Idle" not in words
        and "Proved in Product and BL." in words
    )


def test_certificates_are_shown_only_where_there_is_one(folder):
    text = f"var X, Y claim a in BL: show X & Y <= X claim b in Godel: show {BEYOND_CERTIFICATES}"
    (folder / "draft.bl").write_text(text)
    results = bl_verify.check("draft.bl", certificates="saved.jsonl", report="page.html")
    assert [result.certified for result in results] == [True, False]
    _, first, second = unescape((folder / "page.html").read_text("utf-8")).split("<section id=")
    record = (folder / "saved.jsonl").read_text().splitlines()[1].partition(',"file":')[0]
    assert "Proved, with a certificate," in first and record in first
    assert "Not certified" in second and "ertificate," not in second and '"parts"' not in second
    assert exported(certify=True).count("with a certificate") == 1
    assert "certif" not in exported()


def test_the_report_shows_what_was_checked_even_if_the_file_then_changes(folder):
    def edit(*progress):
        (folder / "draft.bl").write_text("var X claim bounded: show X + 12345")

    bl_verify.check("draft.bl", select="bounded[BL]", report="page.html", progress=edit)
    assert "12345" not in (folder / "page.html").read_text("utf-8")


@pytest.fixture(scope="module")
def library():
    """Its statements do not depend on its verdicts, which take long to find."""
    results = [
        Result(name=c.name, kind=c.kind, logic=c.logic, file=module.name, **PROVED)
        for module in MODULES
        for c in checks_of(module)
    ]
    return list(Document(MODULES, results).blocks())


PROVED = {"verdict": bl_verify.Verdict.PROVED, "ok": True, "method": "z3"}


def test_the_library_converts_to_mathml(library):
    page = document_html(library)
    assert page.count("<section id=") >= len(ITEMS) - 3
    assert not any("\\" in each for each in re.findall("<math.*?</math>", page))


@needs_pdflatex
def test_the_library_compiles(library, folder):
    compiled(latex_document(library, fragment=False), folder)


@needs_pdflatex
def test_fragments_compile_side_by_side_in_an_authors_paper(folder):
    deep, long = "1 / (1 + " * 200 + "X" + ")" * 200, " & ".join(["X"] * 3_000)
    wanted = [text for text in (*FORMULAS, *NAMES) if "⊥" not in text]
    definitions = [f"def f{at} = {text}" for at, text in enumerate([*wanted, deep, long])]
    names = (
        "x₂, a, b, c, d, m, m', n, i, S, E, X, Y, Z, Δ', delta, u_min, x12, Tol, FPR_a', y_hat_1"
    )
    names += ", base_rate, x__, équité_a, B[], U[,], M(), lambda_fair[]"
    text = "\n".join([f"var {names}", *definitions, "claim c in Godel: show X <= 1"])
    (folder / "odd $%.bl").write_text(text, "utf-8")
    bl_verify.export("odd $%.bl", to="latex", fragment=True, output="one.tex")
    bl_verify.export("draft.bl", to="latex", fragment=True, output="two.tex")
    own = r"\documentclass{article}\usepackage{amsmath,amsthm}\newtheorem{claim}{Claim}"
    compiled(own + r"\begin{document}\input{one}\input{two}\ref{bl:again}\end{document}", folder)
    assert r"\newlabel{bl:again}" in (folder / "main.aux").read_text()


def test_the_point_of_a_warning_is_typeset(folder):
    (folder / "draft.bl").write_text(
        "var S, PPV_women, delta fairness f in BL: discrimination PPV_women\n"
        "bias S & E & ~PPV_women & delta"
    )
    warning = exported().partition("bias falls")[2]
    assert r"$\mathit{PPV}_{\mathrm{women}}$ goes from" in warning and r"$\delta = " in warning
    assert "Godel" not in warning


def test_a_list_keeps_its_entries_and_lacking_letters_are_named(folder):
    (folder / "draft.bl").write_text(
        "var µ\n# Reasons:\n# - Dębski,\n#   at length\n# - two\nclaim c in BL: show µ -> µ",
        "utf-8",
    )
    written = bl_verify.export("draft.bl", to="latex", output="a.tex")
    assert str(written).endswith("its number: ę") and r"\mu" in written.text
    assert "bski, at length}" in written.text and r"\blcomment{- two}" in written.text


def test_a_definition_says_whom_it_compares_with(folder):
    (folder / "draft.bl").write_text("var S, E\nfairness f in Godel: bias S & E against highest")
    assert r"\blline{Against}{the group whose rate is the highest}" in exported()
