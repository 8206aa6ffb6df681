"""The producer finds certificates of true claims, and counterexamples to false ones."""

import csv

import pytest

import bl_verify
from bl_verify.base import budget
from bl_verify.kernel.certificates.points import confirm_counterexample
from bl_verify.kernel.certificates.proofs import confirm_claim, obligations_of
from bl_verify.language.arguments import Reader
from bl_verify.language.logics import read_logics
from bl_verify.language.printer import show
from bl_verify.logic.logics import BL
from bl_verify.prover.certificates.producer import Disproved, claim_proof
from bl_verify.prover.certificates.pruning import pruned
from bl_verify.prover.every_n.induction import FoldProver
from bl_verify.prover.left_continuous.monoid import Monoid
from bl_verify.prover.products.search import ProductSearch
from bl_verify.prover.quantifiers.instances import Instantiation
from bl_verify.prover.solving.solver import Z3
from tests.folders import ROOT


def is_certified(text, logic, *assumptions, sizes=None):
    """True with a certificate that the kernel accepts, and False with a counterexample."""
    (logic,) = logics = read_logics(logic)
    claim = Reader().claim(text, list(assumptions), logics, sizes)
    try:
        with budget.timeout(120):
            found = claim_proof(claim, logic)
    except Disproved as failure:
        return not confirm_counterexample(claim, logic, failure.example)
    confirm_claim(claim, logic, [found])
    return True


def test_the_outside_corpus(shared):
    with open(shared / "cases" / "corpus.tsv", encoding="utf-8") as rows:
        for row in csv.DictReader(rows, delimiter="\t"):
            assert is_certified(row["formula"], row["logic"]) is (row["expected"] == "proved"), row


def test_theorems_1_to_3_in_all_four_logics():
    selected = "(theorem_1[ or theorem_2[ or theorem_3[)"
    path = ROOT / "proofs" / "section_3_3_theorems.bl"
    results = bl_verify.check(path, select=selected, certify=True, timeout=120)
    assert [(result.verdict, result.certified) for result in results] == [("proved", True)] * 12


@pytest.mark.parametrize(
    ("text", "logic", "holds"),
    [
        ("(X \\/ Y)^50 <-> X^50 \\/ Y^50", "BL", True),
        (
            "A & B & C & D & E & F & G & H & I & J = J & A & I & B & H & C & G & D & F & E",
            "BL",
            True,
        ),
        ("X^50 <= X^51", "Product", False),
        ("!B -> ~B", "BL", False),
        ("(X -> X & Y) >= Y", "Product[0,1/3] + Lukasiewicz[1/2,1]", True),
        ("X & Y < X or X = 0 or Y = 1", "Product[0,1/3] + Lukasiewicz[1/2,1]", False),
        ("X < 1e-40 implies 3 * X < 3.0000001e-40", "Godel", True),
        ("(X + Y)**2 >= 4 * X * Y", "BL", True),
        ("~(a <-> c) <= ~(a <-> b) + ~(b <-> c)", "Product", True),
        ("1 - conj(~B[i] for i in 1..12) <= sum(B[i] for i in 1..12)", "Product", True),
        ("X <= 1/2 implies X & X <= X / 3 + X * X", "Product[0,1/2] + Lukasiewicz[1/2,1]", False),
        ("X <= 1/2 implies X & X = 2 * X * X", "Product[0,1/2] + Lukasiewicz[1/2,1]", True),
        ("X * Y <= X / 2", "Godel", False),
    ],
)
def test_powers_sums_and_products(text, logic, holds):
    assert is_certified(text, logic) is holds


@pytest.mark.parametrize(
    ("text", "logic", "assumptions"),
    [
        ("conj(~B[i] for i in 1..n) = max(0, 1 - sum(B[i] for i in 1..n))", "Lukasiewicz", []),
        ("(X -> Y)^n \\/ (Y -> X)^n", "BL", []),
        ("sum(B[i] for i in 1..2 * n) >= sum(B[i] for i in 1..n)", "Godel", []),
        (
            "sum(W[i] * P[i] for i in 1..n) <= max(P[i] for i in 1..n)",
            "BL",
            ["sum(W[i] for i in 1..n) = 1"],
        ),
    ],
)
def test_every_n(text, logic, assumptions):
    assert is_certified(text, logic, *assumptions, sizes="n in 1..")


def test_a_proof_that_the_prover_has_planned_is_not_searched_for_again(monkeypatch, tmp_path):
    prove, calls = FoldProver.prove, []
    monkeypatch.setattr(FoldProver, "prove", lambda self: calls.append(self) or prove(self))
    claim = "conj(~B[i] for i in 1..n) <= 1 - max(B[i] for i in 1..n)"
    (result,) = bl_verify.prove(claim, logic="BL", sizes="n in 1..", certify=True, timeout=120)
    assert result.certified and len(set(calls)) == 1


@pytest.mark.parametrize(
    ("search", "text", "logic"),
    [
        (
            ProductSearch,
            "~(a <-> e) <= ~(a <-> b) + ~(b <-> c) + ~(c <-> d) + ~(d <-> e)",
            "Product",
        ),
        (Monoid, "(X -> Y) & (Y -> Z) <= (X -> Z)", "MTL"),
        (Instantiation, "exists Z: Z <= X and X & Z >= X & X & Y", "BL"),
    ],
)
def test_nor_are_its_lemmas_or_its_instances(search, text, logic, monkeypatch):
    begin, calls = search.__init__, []
    monkeypatch.setattr(search, "__init__", lambda *x, **y: calls.append(0) or begin(*x, **y))
    counts = []
    for certify in (False, True):
        Z3.forget()
        calls.clear()
        (result,) = bl_verify.prove(text, logic=logic, certify=certify, timeout=120)
        counts.append(len(calls))
    assert result.certified and counts[0] == counts[1] > 0


@pytest.mark.parametrize(
    ("text", "logic"),
    [
        ("(X & (X -> Y)) * Z = min(X, Y) * Z", "BL"),
        ("(X & Y) * (X & Z) <= X * X", "MTL"),
        ("(X & (X -> Y)) * Z <= Y * Z", "MTL"),
        ("((X -> Y) & (Y -> Z)) * W <= (X -> Z) * W", "MTL"),
    ],
)
def test_products_of_connectives_in_every_tnorm(text, logic):
    assert is_certified(text, logic)


def test_divisors_that_are_too_many_to_clear_leave_the_other_ways_open(monkeypatch):
    monkeypatch.setattr("bl_verify.kernel.laws.ring._MOST_TERMS", 12)
    parts = {"X": "(1 + Y + Z)", "Y": "(1 + X + Z)", "Z": "(1 + X + Y)"}
    total = " + ".join(f"{x} / {divisor}" for x, divisor in parts.items())
    each = (f"{x} <= W * {divisor}" for x, divisor in parts.items())
    assert is_certified(f"{total} <= 3 * W", "Godel", *each)


def test_a_plan_is_pruned_to_what_it_needs():
    text = "max(B[i] for i in 1..n) >= min(B[i] for i in 1..n)"
    claim = Reader().claim(text, ["sum(C[i] for i in 1..n) = 1", "X > 0"], (BL,), "n in 1..")
    prover = FoldProver(claim.general, claim.sizes, BL)
    assert not prover.prove()
    obligation, plan = obligations_of(claim, BL, folded=True)[-1], prover.plans[-1]
    given, *rest = pruned(obligation, plan)
    assert [show(each) for each in given.args] == ["n >= 1"]
    assert len(rest) == 4 < len(plan) - 1  # Two laws, the abstraction and the leaf.


def test_a_chain_in_bl_is_certified_in_one_component():
    links = " & ".join(f"(p{i} <-> p{i + 1})" for i in range(16))
    claim = Reader().claim(f"{links} -> (p0 <-> p16)", [], (BL,), None)
    assert [leaf["via"] for leaf in claim_proof(claim, BL)["leaves"]] == [["one_component"]]
