"""Claims about sums that the linear programme does not prove as they stand."""

import pytest

import bl_verify
from bl_verify.language.modules import Loader
from bl_verify.prover.every_n.induction import FoldProver
from bl_verify.prover.every_n.verdicts import FoldProof
from tests.budgets import with_work

HEAD = """
import "axioms/inequality.bl"
real U[], V[], c > 0
real A[], B[]
def Scaled[i] = c * U[i]
def Moved[i] = U[i] + (if i = 1 then c else 0) - (if i = 2 then c else 0)
def Both[i] = A[i] + B[i]
def Gives(n) = V[1] = U[1] + c and V[2] = U[2] - c and (forall i in 3..n: V[i] = U[i])
def Far(U[], n) = sum(abs(U[i] - 1) for i in 1..n)
def Norm(A[], n) = sqrt(sum(A[i]**2 for i in 1..n))
def Variance(A[], n) = mean((A[i] - mean(A[j] for j in 1..n))**2 for i in 1..n)
def Tail(n) = sum(1 for i in 1..n if A[i] - mean(A[j] for j in 1..n) >= c) / n
def Share(A[], k, n) = exp(c * A[k]) / sum(exp(c * A[i]) for i in 1..n)
def Spread(U[], n) = GeneralisedEntropy(U, 2, n)
"""
TRANSFER = "assume Gives(n) and V[1] <= V[2] show Spread(V, n) <= Spread(U, n)"
# A true claim, and a change that makes it false.
CLAIMS = [
    (TRANSFER, "3..n", "4..n"),
    ("assume U[1] + c <= U[2] - c show Far(Moved, n) <= Far(U, n)", "U[2] - c", "U[2] + c"),
    ("show MeanLogDeviation(Scaled, n) = MeanLogDeviation(U, n)", "c * U[i]", "c + U[i]"),
    ("assume forall i, j in 1..n: U[i] = U[j] show Theil(U, n) = 0", "j in 1..n", "j in 2..n"),
    ("assume Spread(U, n) <= 0 show forall i, j in 1..n: U[i] = U[j]", "<= 0", ">= 0"),
    (
        "assume (forall i in 1..n: V[i] = c * U[i]) and Gini(V, n) <= 0.3 show Gini(U, n) <= 0.3",
        "= c * U",
        "= c + U",
    ),
    (
        "show sum(abs(c * U[i] / U[i]) for i in 1..n) <= sum(abs(c * V[i] / V[i]) for i in 0..n)",
        "0..n",
        "2..n",
    ),
    ("show Norm(Both, n) <= Norm(A, n) + Norm(B, n)", "+ Norm", "+ 0.99 * Norm"),
    (
        "assume Variance(B, n) <= 1 and Variance(U, n) <= 1 "
        "show Tail(n) * (Variance(A, n) + c**2) <= Variance(A, n)",
        "+ c**2",
        "+ 2 * c**2",
    ),
    ("show Tail(n) <= Variance(A, n) / (Variance(A, n) + c**2)", "+ c**2", "+ 1.01 * c**2"),
    (
        "show sqrt(Variance(Both, n)) <= sqrt(Variance(A, n)) + sqrt(Variance(B, n))",
        ") + s",
        ") - s",
    ),
    (
        "assume forall i in 1..n: abs(A[i] - B[i]) <= 1 "
        "show Share(A, 1, n) <= exp(2 * c) * Share(B, 1, n)",
        "exp(2 * c)",
        "exp(c)",
    ),
    (
        "assume forall i in 1..n: A[i] <= B[i] + c "
        "show sum(exp(-B[i]) for i in 1..n) / sum(exp(-A[i]) for i in 1..n) <= exp(c)",
        "<= exp(c)",
        "<= exp(c / 2)",
    ),
]


def text_of(claim):
    return f"{HEAD}claim it in Product for n in 2..: {claim}\n"


def checked(claim, folder, **options):
    (path := folder / "it.bl").write_text(text_of(claim))
    (result,) = bl_verify.check(path, **options)
    return result


def is_proved(text, path):
    path.write_text(text)
    claim = Loader().load(path).items[-1]
    return not with_work(3 / 4, FoldProof(claim.general, claim.sizes, claim.logics[0]).prove)


@pytest.mark.parametrize(("claim", "old", "new"), CLAIMS)
def test_it_is_proved_and_its_false_twin_is_not(claim, old, new, tmp_path, monkeypatch):
    monkeypatch.setattr(FoldProver, "_candidates", lambda *_: [])
    assert is_proved(text_of(claim), tmp_path / "true.bl")
    assert not is_proved(text_of(claim).replace(old, new), tmp_path / "false.bl")


def test_a_rewritten_proof_is_explained(tmp_path):
    result = checked(TRANSFER, tmp_path, explain=True)
    assert "Put the right side for the left in `forall i in 1..n: " in str(result.explanation)


def test_an_explanation_has_only_the_facts_that_z3_needs(tmp_path):
    claim = "assume forall i in 1..n: A[i] * B[i] >= 0 "
    claim += "show Norm(Both, n) <= Norm(A, n) + Norm(B, n)"
    result = checked(claim, tmp_path, explain=True)
    assert str(result.explanation).count("First show") == 1
    assert result.explanation.unused == ("forall i in 1..n: A[i] * B[i] >= 0",)


def test_the_exponential_of_an_assumption_is_not_called_a_tangent(tmp_path):
    claim = "assume forall i in 1..n: A[i] <= B[i] + c "
    claim += "show sum(exp(A[i]) for i in 1..n) / sum(exp(B[i]) for i in 1..n) <= exp(c)"
    result = checked(claim, tmp_path, explain=True)
    assert "The signs need `forall i in 1..n: exp(A[i]) <= " in str(result.explanation)


def test_an_assumption_is_not_called_a_tangent(tmp_path):
    claim = "assume (forall i in 1..n: exp(A[i]) <= B[i] or A[0] > 0) and A[0] < 0 "
    claim += "show sum(exp(A[i]) for i in 1..n) <= sum(B[i] for i in 1..n)"
    result = checked(claim, tmp_path, explain=True)
    assert result.ok and "tangents" not in str(result.explanation)


def test_a_rewritten_assumption_is_needed(tmp_path):
    claim = "assume (forall i in 1..n: V[i] = c * U[i]) and Gini(V, n) <= 0.3 and c < 7 "
    result = checked(claim + "show Gini(U, n) <= 0.3", tmp_path, explain=True)
    assert result.explanation.unused == ("c < 7",)


def test_summands_that_cancel_only_for_the_search_are_no_fault(tmp_path):
    (path := tmp_path / "it.bl").write_text(
        "var B[], C[] claim it in Product for n in 1..: show "
        "sum(0.99 * (if i = j then B[j] else 1) for i in 1..n for j in 2..n) <= 1 + C[n] * B[n]"
    )
    claim = Loader().load(path).items[-1]
    obstacle = with_work(1, FoldProof(claim.general, claim.sizes, claim.logics[0]).prove)
    assert obstacle and "FAULT" not in str(obstacle)


def test_a_leaf_is_certified_where_the_size_makes_a_sign_evident(tmp_path):
    claim = "assume forall i, j in 1..n: U[i] = U[j] show Gini(U, n) = 0"
    result = checked(claim, tmp_path, certify=True)
    assert result.certified
