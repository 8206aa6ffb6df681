import pytest

import bl_verify
from bl_verify.language.arguments import Reader
from bl_verify.logic.logics import LUKASIEWICZ
from bl_verify.prover.every_n.induction import FoldProver
from tests.budgets import with_work

SUM, MIN, MAX = (f"{fold}(B[i] for i in 1..n)" for fold in ("sum", "min", "max"))
PAIRS = "for i in 1..n for j in 1..n"
CONJ = "conj(B[i] for i in 1..n)"


def total(body):
    return f"sum({body} for i in 1..n)"


def for_all(claim, logic="BL", sizes="n in 1..", **options):
    imports = "axioms/fairness.bl" if "(B, n)" in claim else ()
    (result,) = bl_verify.prove(claim, logic=logic, sizes=sizes, imports=imports, **options)
    return result


@pytest.mark.parametrize(
    ("logic", "claim"),
    [
        ("Godel", "Fair(B, n) <= Unbias(B, n) <= Rawl(B, n)"),
        ("Product", "Fair(B, n) <= Unbias(B, n) <= Rawl(B, n)"),
        ("Lukasiewicz", "Fair(B, n) <= Unbias(B, n) <= Rawl(B, n)"),
        ("BL", "Unbias(B, n) <= Rawl(B, n)"),
        ("Lukasiewicz", f"Fair(B, n) = max(0, 1 - {SUM})"),
        ("Product", f"Unbias(B, n) >= 1 - {SUM}"),
        ("BL", f"{MIN} <= {SUM} / n <= {MAX}"),
        ("BL", f"{CONJ} <= B[1] and {CONJ} <= B[n]"),
        ("BL", f"{SUM} / n -> 1"),
        ("BL", f"{MIN}^1 >= X implies {CONJ} >= X^n"),
        ("BL", "2 * sum(i for i in 1..n) = n * (n + 1)"),
        ("BL", f"sum(B[i] - {MIN} for i in 1..n) >= 0"),
        ("BL", "conj(X for i in 2..n) & X = X^n"),
        ("BL", f"sum({MAX} - B[i] for i in 1..n) >= 0"),
        ("BL", f"{CONJ} & {MIN} <= {MAX}"),
        ("BL", f"{SUM} + 1 > {CONJ} * {SUM} / n"),
        ("BL", "sum(1 / i for i in 1..n) > 0"),
        ("BL", "sum(B[i] * 0.9**i for i in 1..n) < 9"),
        ("BL", "X < 1 implies sum(X**i for i in 0..n) <= 1 / (1 - X)"),
        ("BL", "sum(1 / (i * (i + 1)) for i in 1..n) < 1"),
        ("BL", "exists Z: forall i in 1..n: abs(Z - B[i]) <= 1/2"),
        ("BL", f"sum(B[i] for i in 1..n if i != 1) + B[1] = {SUM}"),
        ("BL", f"conj(B[i] for i in 1..n if i != 2) >= {CONJ}"),
        ("BL", f"sum(B[i] - B[j] {PAIRS}) = 0"),
        ("BL", f"sum(U[i, j] {PAIRS} if i < j) <= sum(U[i, j] {PAIRS})"),
        ("BL", f"{SUM} / n = {MAX} implies {MIN} = {MAX}"),
        ("BL", f"sum((B[i] - {SUM} / n)**2 for i in 1..n) <= n / 4"),
        (
            "BL",
            f"{total('W[i]')} = 1 implies {total('W[i] * B[i]')}**2 <= {total('W[i] * B[i]**2')}",
        ),
        (
            "BL",
            f"{SUM} = {total('C[i]')} implies "
            f"{total('abs(B[i] - C[i])')} = 2 * {total('max(0, B[i] - C[i])')}",
        ),
    ],
)
def test_proved_for_every_n(logic, claim):
    result = for_all(claim, logic, timeout=60)
    assert result.verdict == "proved", result.reason
    assert "induction" in result.method


@pytest.mark.parametrize(
    "claim",
    [
        f"{SUM} <= 20",
        "n != 50",
        "X = 0.99 implies X^n > 0",
        "1 / (n - 30) != 0",
        "conj(i / 20 for i in 1..n) >= 0",
        "sum(1 / (i - 30) for i in 1..n) * 0 = 0",
        f"{MAX} >= B[30] or n > 20 or n < 15",
        f"{SUM} = sum(B[i] for i in 1..n) and sum(1 for i in 20..n) = 0",
        f"sum(B[i] - {MIN} for i in 1..n) <= 20",
        f"sum({MAX} - B[i] for i in 1..n) <= 20",
        "sum(sum(B[j] for j in 1..n) for i in 1..n) <= 100",
        "sum(max(B[i] - B[j] for j in 1..n) for i in 1..n) <= 20 or n < 9",
        "max(i * B[i] for i in 1..n) <= 20",
        "min(-i * B[i] for i in 1..n) >= -20",
        "max(i * B[i] for i in 1..n) <= 1 or n < 20",
        f"{SUM} = sum(~B[i] for i in 1..n) or n < 20",
        f"{SUM} <= {MAX} or n < 20",
        "sum(1 - 2 / i for i in 1..n) < 0 or n < 20",
        "sum(B[i] - (if i = 1 then 99 else 0) for i in 1..n) >= 0 or n < 20",
        "sum(1 for i in 3..n) = n - 1 or n < 20",
        "sum((if n < 20 then 0 else 1) for i in 1..n) <= max(0, n - 19)",
        "sum(n * B[i] for i in 1..n) <= 100",
        f"sum(B[i] for i in 1..n if i != 20) = {SUM}",
        f"sum(B[i] - B[j] {PAIRS} if i < j) = 0 or n < 20",
        f"{SUM} <= {MIN} + (n - 2) * {MAX} or n < 20",
        "sum(B[n] - B[i] for i in 1..n) <= 20",
        "sum(B[i + 1] - B[i] for i in 1..n) <= 1 - n / 1000 or n < 20",
    ],
)
def test_a_claim_that_fails_only_for_large_n_never_passes(claim):
    assert for_all(claim, "Lukasiewicz", "n in 1..3").verdict == "proved"
    parsed = Reader().claim(claim, (), (LUKASIEWICZ,), "n in 1..")
    assert with_work(0.25, FoldProver(parsed.general, parsed.sizes, LUKASIEWICZ).prove)


@pytest.mark.parametrize(
    ("claim", "verdict", "size"),
    [
        (f"{SUM} <= 9", "refuted", 10),
        (f"{SUM} <= 99", "refuted", 100),
        ("n != 50", "refuted", 50),
        ("sum(B[i] * 0.9**i for i in 1..n) <= 8", "refuted", 21),
        ("X = 0.95 implies X^n > 0", "refuted", 20),
        ("1 / (n - 30) != 0", "ill-defined", 30),
        ("conj(i / 20 for i in 1..n) >= 0", "ill-defined", 21),
    ],
)
def test_a_large_counterexample_is_found_and_replays(claim, verdict, size):
    result = for_all(claim, "Lukasiewicz", timeout=60)
    assert result.verdict == verdict and size <= result.n < 2 * size
    values = result.counterexample.values
    (replay,) = bl_verify.eval(claim, values, size={"n": result.n}, logic="Lukasiewicz")
    assert replay.value is (False if verdict == "refuted" else None)


@pytest.mark.parametrize(
    "claim", ["X^(2000 - n) <= 1", "B[2000 - n] <= 1", "max(B[i] for i in n..20) <= 1"]
)
def test_what_has_no_meaning_at_a_large_size_is_not_proved(claim):
    assert for_all(claim, sizes="n in 1..", timeout=0.5).verdict == "unknown"


def test_an_unknown_names_a_size_with_no_meaning():
    assert "cannot be written out for n = 21" in for_all("B[20 - n] <= 1", timeout=60).reason


def test_a_drift_between_neighbours_is_found():
    drift = "min(B[i] <-> B[i + 1] for i in 1..30) >= 0.99"
    claim = "(B[1] <-> B[31]) >= 0.8"
    (result,) = bl_verify.prove(claim, assume=drift, logic="Product", timeout=60)
    assert result.verdict == "refuted"


def test_an_unknown_says_what_failed_and_what_to_try():
    result = for_all(f"{SUM} <= 1e9", assume="n > 1", timeout=2)
    failed, *tried, advice = result.reason.splitlines()
    assert "the step from n to n + 1" in failed and advice.startswith("try: ")
    assert tried[0].startswith("there is no counterexample for n = 2") and "holds" not in tried[0]


def test_the_sizes_that_are_assumed_are_tried():
    assert for_all("X <= Y", assume="n * n = 1369", timeout=60).n == 37


def test_a_claim_that_may_be_vacuous_says_so():
    result = for_all("X <= 1", assume="n > 1e9", timeout=1)
    assert result.verdict == "unknown" and "may be vacuous" in result.reason


@pytest.mark.parametrize(
    "claim",
    [
        "n > 1",
        "sum(1 for i in 3..n) = n - 1",
        "max((if i = 1 then 2 else 0) for i in 1..n) <= 1 or n = 1",
        f"{SUM} >= 1",
        f"sum(B[i] - {MIN} for i in 1..n) = 0",
        "sum(max(B[i] - B[j] for j in 1..n) for i in 1..n) = 0",
        f"{MIN} = B[n]",
        f"{MIN} = B[1]",
    ],
)
def test_a_claim_that_fails_for_small_n_is_refuted(claim):
    assert for_all(claim).verdict == "refuted"


def test_assumptions_guard_the_body_of_a_fold():
    assert for_all("sum(B[i] / X for i in 1..n) >= 0", assume="X > 0").verdict == "proved"


def test_an_assumption_about_the_size_is_not_fixed():
    assert for_all("n > 21", assume="n = 20 or n > 21").n == 20
    assert for_all(f"{SUM} < 10", assume=f"{SUM} >= 10 or n = 1").n == 10


def test_the_base_case_is_at_the_first_size():
    assert for_all("sum(1 for i in 1..n) = n", sizes="n in 3..").verdict == "proved"


def test_the_first_failing_size_is_named():
    result = for_all(f"{SUM} <= 3")
    assert (result.verdict, result.n) == ("refuted", 4)
    assert list(result.counterexample.values) == ["B[1]", "B[2]", "B[3]", "B[4]"]


def test_a_counterexample_replays_with_its_size(run):
    claim = f"{CONJ} = {MIN}"
    result = for_all(claim, "Product")
    values = [f"{name}={x}" for name, x in result.counterexample.values.items()]
    replay = run("eval", claim, *values, "--size", f"n={result.n}", "--logic", "Product")
    assert replay.stdout.endswith("false\n")


def test_a_hard_bounded_claim_falls_back_on_induction():
    result = for_all(f"Unbias(B, n) >= 1 - {SUM}", "Product", "n in 1..12")
    assert (result.verdict, result.sizes) == ("proved", "n in 1..12")


def test_a_bounded_check_says_so():
    result = for_all(f"{SUM} <= 3", sizes="n in 1..3")
    assert (result.verdict, result.sizes) == ("proved", "n in 1..3")
    assert "1..3 only" in result.method


@pytest.mark.parametrize(
    ("assume", "sizes", "verdict"),
    [
        (f"{MAX} <= 0.2", "n in 1..", "proved"),
        (f"{MAX} <= 0.2 and n >= 3", "n in 1..4", "proved"),
        (f"{MAX} < 0", "n in 1..", "vacuous"),
        (f"{MAX} < 0", "n in 1..4", "vacuous"),
        (f"{MIN} <= 0.2 and n >= 30", "n in 1..", "proved"),
    ],
)
def test_assumptions(assume, sizes, verdict):
    assert for_all(f"{CONJ} <= 0.2", assume=assume, sizes=sizes).verdict == verdict


def test_families_whose_names_differ_by_a_digit_stay_apart():
    """The unknowns for elements are numbered, and B1 with a 1 must not be B with an 11."""
    others = " + ".join(f"C[n + {k}]" for k in range(9))
    assert for_all(f"B[n] * 0 + B1[n] + 0 * ({others}) <= B[n + 1]").verdict == "refuted"
