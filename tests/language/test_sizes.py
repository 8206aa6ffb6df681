"""Several sizes, from the text to each job's result."""

import json
from itertools import islice

import pytest

import bl_verify
from bl_verify.claims.runner.checks import load_files
from bl_verify.language.arguments import Reader
from bl_verify.logic.logics import GODEL
from bl_verify.logic.sizes import SizeRange, Sizes
from bl_verify.prover.every_n.verdicts import FoldProof
from tests.budgets import with_work

TOTAL = "sum(J[i, j] for i in 1..n for j in 1..m)"
HEAD = "var X, B[], G[], J[,], T[,,]\n"


@pytest.fixture
def file(tmp_path):
    def write(text):
        (path := tmp_path / "sizes.bl").write_text(HEAD + text, encoding="utf-8")
        return path

    return write


def test_sizes_come_small_ones_first_and_each_once():
    sizes = Sizes([SizeRange("n", 1, None), SizeRange("m", 0, 1)])
    assert list(islice(sizes.in_order(), 6)) == [(1, 0), (1, 1), (2, 0), (2, 1), (3, 0), (3, 1)]
    box = Sizes([SizeRange("n", 2, 5), SizeRange("m", 0, 1), SizeRange("k", 1, 3)])
    assert sorted(box.expanded()) == [
        (n, m, k) for n in (2, 3, 4, 5) for m in (0, 1) for k in (1, 2, 3)
    ]


@pytest.mark.parametrize(
    ("claim", "assume", "sizes", "verdict", "size"),
    [
        (f"{TOTAL} <= 12", (), "n in 1..3, m in 2..4", "proved", {}),
        (f"{TOTAL} <= 11", (), ["n in 1..3", "m in 2..4"], "refuted", {"n": 3, "m": 4}),
        (f"{TOTAL} <= 3 * n", (), "n in 1.. for m in 1..3", "proved", {}),
        ("m <= 40 * n", (), "n, m in 1..", "refuted", {"n": 1, "m": 41}),
        ("m <= 40 * n", (), "m, n in 1..", "refuted", {"m": 41, "n": 1}),
        ("n < 20 or m < 50", (), "n, m in 1..", "refuted", {"n": 20, "m": 50}),
        ("n < 5", "m = 3 * n + 7 and n >= 5", "n, m in 1..", "refuted", {"n": 5, "m": 22}),
        ("X = 0", "n < m and m < n + 1", "n, m in 1..", "vacuous", {}),
        ("m / m = n / n", (), "n in 1.., m in 0..", "ill-defined", {"n": 1, "m": 0}),
        ("n / (n * m) <= 1", (), "n in 0.., m in 1..", "ill-defined", {"n": 0, "m": 1}),
    ],
)
def test_a_verdict_names_each_size(claim, assume, sizes, verdict, size):
    (result,) = bl_verify.prove(claim, assume=assume, sizes=sizes, logic="Godel", timeout=120)
    data = result.to_dict()
    assert (result.verdict, data.get("counterexample", {}).get("sizes", {})) == (verdict, size)
    assert "n" not in data


def test_one_size_keeps_its_field():
    (result,) = bl_verify.prove("k < 3", sizes="k in 1..", logic="Godel")
    assert (result.n, result.to_dict()["counterexample"]["sizes"]) == (3, {"k": 3})


def test_a_printed_counterexample_replays():
    text = str(bl_verify.prove(f"{TOTAL} <= n", sizes="n, m in 1..", logic="Godel"))
    assert text.startswith("refuted in Godel for n = 1, m = 2 at J[1,1] = ")
    assert bl_verify.eval(f"{TOTAL} <= n", text)[0].value is False


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("claim c for n in 1.., n in 1..: show X", "bound twice"),
        ("claim c for n in 1.., k in 1..n: show X", "relate two sizes"),
        ("claim c for n in 1..40, m in 1..40: show X", "at most 1,000 sizes"),
        ("claim c for a, b, c, d, e, f, g in 1..: show X", "more sizes than the limit"),
        ("claim c for n, m in 1..: let m = X show m", "already used"),
        ("claim c: show T[1, 2]", "declared as `T\\[,,\\]`"),
        ("claim c: show T", "T\\[1, 2, 3\\]"),
        ("claim c: show J[1, 2, 3]", "not a variable with 3 indices"),
        ("claim c for n, m in 1..: show n >= 1 claim d for n in 1..: using c show X", "for `m`"),
        ("claim c for k in 1..: show k >= 1 claim d for n, m in 1..: using c show X", "for `k`"),
    ],
)
def test_what_is_refused(file, text, cause):
    with pytest.raises(bl_verify.InputError, match=cause):
        bl_verify.check(file(text))


@pytest.mark.parametrize(
    ("sizes", "use", "verdict"),
    [
        ("n in 1..3, m in 2..", "c", "proved"),
        ("m in 2.., n in 1..3", "c", "proved"),
        ("n in 2.., m in 1..3", "c(n = m, m = n)", "proved"),
        ("n in 2.., m in 1..3", "c", "unknown"),
        ("n in 1..3, m in 1..", "c", "unknown"),
        ("n in 1..3, m in 1..", "c(m = m + 1)", "proved"),
        ("n in 1..3, m in 2..", "c(n = 4)", "unknown"),
    ],
)
def test_each_size_of_a_used_claim_must_be_in_its_range(file, sizes, use, verdict):
    text = (
        f"claim c in Godel for n in 1..3, m in 2..: show n <= m + 1\nclaim d in Godel for {sizes}:"
    )
    _, result = bl_verify.check(file(f"{text} using {use} show X <= 1"), timeout=120)
    assert result.verdict == verdict


def test_certificates_cover_each_case_and_no_other_size(file, tmp_path):
    path, saved = (
        file(
            """claim cases in Godel for k in 1..4, n in 1..:
            assume forall i in 1..n: B[i] >= 1/2
            show max(B[i] for i in 1..n)**k >= 1/16
        refute point in Godel for k in 1..2, n in 1..: show k + n < 3"""
        ),
        tmp_path / "saved.jsonl",
    )
    assert bl_verify.check(path, certificates=saved, timeout=120).exit_code == 0
    first, second = bl_verify.recheck(saved, path)
    assert first.certified and second.counterexample.sizes == {"k": 1, "n": 2}
    text = saved.read_text(encoding="utf-8")
    for old, new in (
        ('"by cases"', "true"),
        ('"by cases"', "false"),
        ("[1,2]", "[3,2]"),
        ("[1,2]", "2"),
    ):
        assert old in text
        saved.write_text(text.replace(old, new), encoding="utf-8")
        assert "rejected" in [each.verdict for each in bl_verify.recheck(saved, path)]
    saved.write_text(text, encoding="utf-8")
    path.write_text(path.read_text().replace("1..4", "1..5"))
    assert bl_verify.recheck(saved, path)[0].verdict == "rejected"


def test_definitions_share_sizes_by_name(file):
    path = file(
        """fairness rows in Godel for n, m in 1..2: bias max(B[i] for i in 1..n)
        fairness same in Godel for m, n in 1..2: bias max(B[i] for i in 1..n)
        fairness columns in Godel for m, n in 1..2: bias max(B[i] for i in 1..m)"""
    )
    found = {(x.first, x.second): x for x in bl_verify.compare(path, logic="Godel")}
    assert found["rows", "same"].relation == "equal"
    assert found["rows", "columns"].first_smaller.sizes == {"n": 1, "m": 2}


def test_a_witness_has_the_sizes_under_their_own_names():
    least, most = (f"{word}(J[i, j] for i in 1..n for j in 1..m)" for word in ("min", "max"))
    given = {"discrimination": most, "sizes": "m, n in 1..2", "logic": "Godel"}
    (result,) = bl_verify.standard_form(bias=f"S & {least}", **given)
    assert result.witness == f"S & {least}"


def test_a_family_with_several_indices_may_be_one_array():
    text = "sum(J[i, j] * i * j**3 for i in 1..n for j in 1..m)"
    function = bl_verify.vectorize(text, size={"n": 2, "m": 3}, logic="Godel")
    assert function(J=[[0, 0, 1], [0, 1, 0]]) == function(J=[0, 0, 1, 0, 1, 0]) == 27 + 16
    with pytest.raises(bl_verify.InputError, match=r"starts with \(2, 3\)"):
        function(J=[[0, 0], [0, 1], [1, 0]])


def test_bound_and_derive_go_size_by_size(run):
    bounds = bl_verify.bound(TOTAL, sizes="n in 1..2", size={"m": 3}, logic="Godel")
    assert [(x.size, x.greatest.value) for x in bounds] == [
        ({"n": n, "m": 3}, 3 * n) for n in (1, 2)
    ]
    derived = run(
        "derive",
        "conj(B[i] for i in 1..n)",
        "--size",
        "n=2",
        "--logic",
        "Product",
        "--format",
        "json",
    )
    (result,) = json.loads(derived.stdout)["results"]
    assert (result["closed_form"], result["n"], result["size"]) == ("B[1] * B[2]", 2, {"n": 2})
    assert bl_verify.vectorize(TOTAL, size={"n": 1, "m": 2}, logic="Godel")(0.5, 0.25) == 0.75


@pytest.mark.parametrize(
    ("job", "given", "cause"),
    [
        (bl_verify.bound, {"sizes": "n in 1.."}, "has no last one"),
        (bl_verify.derive, {"sizes": "n in 1..2", "size": {"n": 1}}, "a value and a range"),
        (bl_verify.bound, {"size": {"n": "two"}}, "not a whole number"),
        (bl_verify.bound, {"size": 2}, "in a dict"),
        (bl_verify.bound, {"size": {"n": 2}, "in_terms_of": "n"}, "in terms of the size"),
        (bl_verify.derive, {"sizes": "n in 1..2", "axes": "X"}, "a picture shows one size"),
    ],
)
def test_sizes_that_a_job_cannot_take(job, given, cause):
    with pytest.raises(bl_verify.InputError, match=cause):
        job("X * sum(B[i] for i in 1..n)", **given)


@pytest.mark.parametrize(
    ("goal", "verdict"),
    [
        ("Rank[20 - n] <= 20", "unknown"),
        ("Rank[n - 1] < n", "proved"),
        ("forall i in 1..n: Rank[n - i] >= 0", "proved"),
        ("forall i in 1..n: Rank[20 - i] <= 20", "unknown"),
    ],
)
def test_no_index_of_a_derived_family_is_negative(file, goal, verdict):
    (claim,) = load_files([str(file(f"def Rank[i] = i claim c for n in 1..: show {goal}"))])[
        0
    ].items
    obstacle = with_work(2, FoldProof(claim.general, claim.sizes, GODEL).prove)
    assert (obstacle is None) == (verdict == "proved")


def test_a_large_claim_is_expanded_at_fewer_sizes():
    assume = "forall i, j, k, l in 1..n: J[i, j] + J[k, l] <= 1"
    assert len(Reader().claim("J[1, 2] <= 1/2", assume, (), "n in 6..").statements) < 8


def test_a_filtered_extreme_and_an_empty_mean_are_shown_as_written():
    claim = "forall k in 1..n: max(B[i] for i in 1..k if G[i] > 0) >= B[k]"
    (result,) = bl_verify.prove(claim, assume="G[1] = 1", sizes="n in 2..2", logic="Godel")
    assert "max(B[i] for i in 1..2 if G[i] > 0) >= B[2]` is false" in result.reason
    mean, zeros = (bl_verify.eval(x)[0].reason for x in ("mean(i for i in 1..0)", "0 / 0"))
    assert mean.startswith("`mean(i for i in 1..0)` divides") and "of nothing" in mean
    assert zeros == "`0 / 0` divides by zero"


def test_latex_names_each_range(file, tmp_path):
    bl_verify.export(
        file("claim c in BL for k in 1..3, n in 2..: show T[k, n, 1] <= 1"),
        to="latex",
        output=tmp_path / "out.tex",
    )
    text = (tmp_path / "out.tex").read_text(encoding="utf-8")
    assert r"for $k = 1, \ldots, 3$ and every $n \ge 2$" in text
