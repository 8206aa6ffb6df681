"""The laws of sums that are taken together, with no induction to fall back on."""

import pytest

from bl_verify.language.arguments import Reader
from bl_verify.logic.logics import PRODUCT
from bl_verify.prover.every_n.induction import FoldProver
from tests.budgets import with_work


def total(body):
    return f"sum({body} for i in 1..n)"


W, V, WP, WQ, VP = map(total, ["W[i]", "V[i]", "W[i] * P[i]", "W[i] * Q[i]", "V[i] * P[i]"])
MOST, LEAST = "max(P[i] for i in 1..n)", "min(P[i] for i in 1..n)"
DISTANCE = total("abs(W[i] - V[i])")
VARIANCE = total(f"(P[i] - {total('P[i]')} / n)**2")
GAPS = "sum(abs(P[i] - P[j]) for i in 1..n for j in 1..n{})".format
P, SQUARES = total("P[i]"), total("P[i]**2")
WEIGHTED_GAPS = "sum(W[i] * W[j] * abs(P[i] - P[j]) for i in 1..n for j in 1..n)"
WITHOUT = f"n > 1 implies (forall k in 1..n: {P} / n - sum(P[i] for i in 1..n if i != k) / (n - 1)"


def is_proved(claim, sizes="n in 1.."):
    seconds = 1 if WEIGHTED_GAPS in claim else 1 / 2
    parsed = Reader().claim(claim, (), (PRODUCT,), sizes)
    return not with_work(seconds, FoldProver(parsed.general, parsed.sizes, PRODUCT).prove)


@pytest.fixture(autouse=True)
def no_guesses(monkeypatch):
    monkeypatch.setattr(FoldProver, "_candidates", lambda *_: [])


@pytest.mark.parametrize(
    "claim",
    [
        f"{W} = 1 implies conj(P[i] for i in 1..n) <= {WP}",
        f"{W} = 1 implies (exists i in 1..n: P[i] >= {WP})",
        f"{W} = 1 implies ({WP} <-> {WQ}) >= min(P[i] <-> Q[i] for i in 1..n)",
        f"{W} = 1 and {V} = 1 implies abs({WP} - {VP}) <= {MOST} - {LEAST}",
        f"{W} = {V} implies {WP} - {VP} <= {DISTANCE} / 2",
        f"{VARIANCE} / n <= 1 / 4",
        "conj(U[i, j] for i in 1..n for j in 1..n) = conj(U[i, j] for j in 1..n for i in 1..n)",
        f"2 * {GAPS(' if i < j')} = {GAPS('')}",
        f"n > 1 implies {GAPS(' if i != j')} / (n * (n - 1)) <= {MOST} - {LEAST}",
        f"{P} > 0 implies {GAPS('')} / (2 * n * {P}) <= 1 - 1 / n",
        f"{W} = 1 implies {WEIGHTED_GAPS} <= {MOST} - {LEAST}",
        f"sum((P[i] - P[j])**2 for i in 1..n - 1 for j in i + 1..n) = n * {SQUARES} - {P}**2",
        "sum(U[i, j] for i in 1..n for j in 1..i) = sum(U[i, j] for j in 1..n for i in j..n)",
        f"{LEAST} > 0 implies {P} * {total('1 / P[i]')} >= n * n",
        f"forall k in 1..n: abs(P[k] - {P} / n) <= {total('abs(P[k] - P[i])')} / n",
        f"{WITHOUT} <= 1 / n)",
        f"{total('P[-i + n + 1]')} = {P}",
        "n > 1 implies sum(1 for i in 1..n + 2 if i != 2) = sum(1 for i in 1..n + 1)",
    ],
)
def test_a_true_claim_is_proved(claim):
    assert is_proved(claim)


@pytest.mark.parametrize(
    "claim",
    [
        f"{W} = 2 implies {WP} <= {MOST}",
        f"{W} = 1 implies (exists i in 1..n: P[i] > {WP})",
        f"{W} = 1 implies sum(W[i] * P[i] for i in 0..n) <= {MOST}",
        f"{W} = 1 implies (X - Y) * {WP} <= (X - Y) * {MOST}",
        f"{total('(W[i] - V[i])')} = 1 implies {total('(W[i] - V[i]) * P[i]')} <= {MOST}",
        f"{total('(i - 2)')} = 0 implies {total('(i - 2) * P[i]')} = 0",
        f"{W} = {V} implies {WP} - {VP} <= 0.499 * {DISTANCE}",
        f"{VARIANCE} / n <= 0.249",
        "sum(U[i, j] for i in 1..n for j in 1..i) = sum(U[i, j] for j in 1..n for i in 1..j)",
        f"{P} > 0 implies {GAPS('')} / (2 * n * {P}) < 1 - 1 / n",
        f"{W} = 2 implies {WEIGHTED_GAPS} <= {MOST} - {LEAST}",
        "sum(1 for i in 1..n for j in 1..i + 1) <= n * (n + 1) / 2 + n - 1",
        "sum(1 for i in 1..n for j in i - 1..n) <= n * (n + 1) / 2 + n - 1",
        "sum(1 for i in 2..n for j in 2..n) > 0",
        "sum(1 for i in 3..n for j in 3..n) = (n - 2) * (n - 2)",
        f"forall k in 1..n + 1: P[k] <= {P}",
        f"{WITHOUT} < 1 / n)",
        "P[-n + 20] <= 1",
    ],
)
def test_a_nearly_true_claim_is_not(claim):
    """Each true claim above is proved with as much work, on any machine."""
    assert not is_proved(claim)


@pytest.mark.parametrize("rows", ["n - 1..n", "1..n - n"])
def test_a_forall_may_have_a_short_range(rows):
    premise = f"(forall k in {rows}: {total('U[k, i]')} = 1)"
    assert not is_proved(f"{premise} implies {total('U[n, i]')} <= 1 / 2", "n in 3..")


def test_a_size_cancels_only_if_it_cannot_be_zero():
    claim = f"{total('(if n = 0 then 0 else 1) * P[i]')} + 1 <= {total('P[i] + 1 / n')}"
    assert is_proved(claim)
    assert not is_proved(claim, "n in 0..")
