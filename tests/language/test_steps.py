"""Derived families, `let`, `have`, and `using` at every index."""

import json

import pytest

import bl_verify
from bl_verify import InputError
from bl_verify.claims.runner.checks import checks_of_item
from bl_verify.claims.runner.meanings import MeaningKeys, Unplaced, unplaced
from bl_verify.kernel.certificates.proofs import claims_behind
from bl_verify.language.modules import Loader
from bl_verify.language.printer import show
from bl_verify.logic.instances import at_size

HEAD = """var X, Y, let, have, B[], P[], J[,], M()
def Total(P[], n) = sum(P[i] for i in 1..n)
def Rest[i] = 1 - B[i]
def Twice[i] = 2 * P[i]
def Upto[i] = max(P[j] for j in 1..i)
def Turned[i, j] = J[j, i]
def Own = X
claim unit in Godel: show X <= 1
claim positive in Godel: assume X > 0 show 2 * X > X
claim total in Godel for n in 1..: show Total(P, n) <= n
"""


@pytest.fixture
def file(tmp_path):
    def saved(text):
        (tmp_path / "a.bl").write_text(HEAD + text)
        return tmp_path / "a.bl"

    return saved


@pytest.fixture
def result(file):
    def checked(text, **options):
        sizes = "" if text.startswith("for") else ":"
        return bl_verify.check(
            file(f"claim tried in Godel {sizes}{text}"), select="tried", **options
        )[-1]

    return checked


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("for n in 1..: show Total(Rest, n) = n - Total(B, n)", "proved"),
        ("show Turned[1, 2] = J[2, 1]", "proved"),
        ("show Turned[1, 2] = J[1, 2]", "refuted"),
        ("show ~Twice[1] >= 0", "ill-defined"),
        ("show forall j in 1..2: Upto[j] = P[j]", "refuted"),
        ("for n in 1..: using total(P = Rest) show Total(Rest, n) <= n", "proved"),
        ("for n in 1..: using total(P = Twice) show Total(Twice, n) <= n", "refuted"),
        ("let y = X show exists X: X < y", "refuted"),
        ("let X = 1/2 show Own = X", "refuted"),
        ("let let = 1 have have <= let show let", "proved"),
        ("let r = 1 / X let f(X) = X * r show X = 0 or f(X) = 1", "proved"),
        ("for n in 1..2: let m = n show forall n in 1..2: m = n", "refuted"),
        ("for n in 1..: let D[i] = P[i] / n show Total(D, n) <= 1", "proved"),
        ("let f(k) = B[k] let g(k) = f(k) show forall p in 0..1: g(p) <= 1", "proved"),
        ("for m in 0..1: let f(k) = B[k] show f(m) <= B[0]", "refuted"),
        ("have X > 0 show 1 / X > 0", "refuted"),
        ("have 1 / X > 0 show 1", "ill-defined"),
        ("have X <= 1 show Y < 1", "refuted"),
        ("have M(0) <= 1 show M(1) = 0", "refuted"),
        ("have M(X) < 1 show forall Z: Z <= Y", "refuted"),
        ("for n in 1..: have n < 12 show B[n] <= 1", "refuted"),
        ("using positive have X > 0 show 1", "refuted"),
        ("assume X > 1 have 0 show 0", "vacuous"),
        ("for n in 1..: using unit(X = Twice[i]) for i in 1..n show Twice[n] <= 1", "refuted"),
        ("using positive(X = P[i]) for i in 1..2 if P[i] > 0 show P[1] < 2", "proved"),
        ("using positive(X = P[i]) for i in 1..2 if P[i] > 0 show P[1] > 0", "refuted"),
        ("assume P[1] > 0 using positive(X = P[i]) for i in 1..2 show 1", "unknown"),
    ],
)
def test_verdicts(result, text, verdict):
    found = result(text, certify=True)
    assert found.verdict == verdict
    assert found.certified or verdict not in ("proved", "refuted")


def test_a_false_step_is_named_in_the_claims_own_words(result):
    found = result("let gap = X - Y\n have gap <= 1\n have gap <= Rest[1]\n show gap < 0")
    assert found.reason == "step 2: `gap <= Rest[1]` is false"
    assert found.line == HEAD.count("\n") + 3


def test_a_kept_result_follows_its_step_and_serves_no_show(file):
    texts = ["\nhave X < 1 show 1", "\n\n\nhave X < 1 show 1", "show X < 1 show 1"]
    claims = [Loader().load(file(f"claim c in Godel: {text}")).items[-1] for text in texts]
    checks = [check for claim in claims for check in checks_of_item(claim)]
    first, moved, shown = MeaningKeys().keys(checks)
    assert first == moved != shown
    kept = Unplaced(unplaced(checks[0])[0].run(5))
    assert kept.placed(checks[1]).line == HEAD.count("\n") + 4


def test_each_part_knows_only_what_comes_before_it(file):
    text = "claim c: have X < 2 using positive have X < 3 using positive(X = Y) show X < 4"
    parts = [x.statements[0] for x in claims_behind(Loader().load(file(text)).items[-1])]
    assert [(show(x.goals[0].condition), {*map(show, x.facts)}) for x in parts] == [
        ("X > 0", {"X < 2"}),
        ("Y > 0", {"X < 2", "2 * X > X", "X < 3"}),
        ("X < 2", set()),
        ("X < 3", {"X < 2", "2 * X > X"}),
        ("X < 4", {"X < 2", "2 * X > X", "X < 3", "2 * Y > Y"}),
    ]


@pytest.mark.parametrize(
    "use",
    ["total(P = Upto)", "total(P = Upto, n = j) for j in 1..n", "unit(X = Upto[i]) for i in 2..n"],
)
def test_a_use_says_the_same_at_an_unknown_size_as_written_out(file, use):
    claim = Loader().load(file(f"claim c for n in 3..: using {use} show 1")).items[-1]
    general, written = claim.general, claim.statements[0]
    again = at_size(general._replace(assumptions=general.facts), (3,))
    assert again.assumptions == written.facts


def test_an_index_is_not_taken_for_the_size(file):
    with pytest.raises(InputError, match="`total` needs a size"):
        bl_verify.check(file("claim c: using total for i in 1..2 if i > 1 show 1"))


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("have some >= 0 show S > 0", "add its assumptions"),
        ("using unit(X = some) show S > 0", "add its assumptions"),
        ("have half >= 0 show S <= 1/2", "its own membership"),
        ("have half >= 0 show some <= 1/2", "its own membership"),
        ("assume some >= 0 have some <= S show S > 0", "proved"),
        ("assume S > 0 and E > 0 have some > 0 show S + E > 0", "proved"),
        ("have half <= 1/2 show E <= 1/2", "refuted"),
    ],
)
def test_an_item_that_only_the_proof_names_cannot_change_the_claim(file, text, outcome):
    path = file(
        "var S, E fairness some: assume S > 0 bias S & E\n"
        f"fairness half: membership X / 2 bias S & E\nclaim tried in Godel: {text}"
    )
    if outcome in ("proved", "refuted"):
        assert bl_verify.check(path, select="tried")[-1].verdict == outcome
    else:
        with pytest.raises(InputError, match=outcome):
            bl_verify.check(path, select="tried")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("let M[i] = B[i] show M(X) <= 1", "`M` is an indexed variable"),
        ("let Total[i] = B[i] show Total(B, 1) <= 1", "`Total` is an indexed variable"),
        ("using unit(X = Q[i]) for i in 1..0 show 1", "`Q` is not declared"),
        ("using total(P = Q, n = i) for i in 1..0 show 1", "`Q` is not declared"),
    ],
)
def test_a_name_has_one_meaning_and_is_checked_wherever_it_stands(result, text, cause):
    with pytest.raises(InputError, match=cause):
        result(text)


def test_a_certificate_must_prove_each_step(file, tmp_path):
    path, saved = file("claim tried in Godel: have X <= 1 show 1"), tmp_path / "c.json"
    bl_verify.check(path, select="tried", certificates=saved)
    assert bl_verify.recheck(saved, path, select="tried").ok
    head, record = map(json.loads, saved.read_text().splitlines())
    del record["parts"][0]["proofs"][0]
    saved.write_text(f"{json.dumps(head)}\n{json.dumps(record)}\n")
    assert not bl_verify.recheck(saved, path, select="tried").ok


def test_other_jobs(file, tmp_path):
    path = file(
        "claim tried in Godel: let f(x) = x let R[i] = Rest[i] have f(R[1]) <= 1\n"
        "using total(P = Upto, n = i) for i in 1..2 if i > 1 show 1"
    )
    given = {"imports": path, "logic": "Godel"}
    assert bl_verify.eval("Total(Rest, 2)", {"B[1]": 0, "B[2]": 0.5}, **given)[0].value == 1.5
    assert list(bl_verify.vectorize("Rest[1]", **given).on({"B[1]": [0.25]})) == [0.75]
    with pytest.raises(InputError, match="needs an index"):
        bl_verify.vectorize("Rest", **given)
    bl_verify.export(path, to="latex", select="tried", output=tmp_path / "a.tex")
    text = " ".join((tmp_path / "a.tex").read_text().split())
    for part in (r"\mathit{Rest}_{i} :=", r"\mathit{Upto}_{i} :=", "f(x) := x", "Have", "for each"):
        assert part in text
