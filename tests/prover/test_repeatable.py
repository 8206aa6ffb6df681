"""A result depends neither on the clock nor, once z3 has forgotten, on what it did before."""

from itertools import count

import pytest

import bl_verify
from bl_verify.base import budget
from bl_verify.language.arguments import read_term
from bl_verify.logic.logics import GODEL
from bl_verify.prover.answers import Found
from bl_verify.prover.search import search
from bl_verify.prover.solving.solver import Z3

CONDITION = "abs(a - b) + abs(c - d) + min(a, e, f) = max(b, c) + 0.13 and a != b and f > 0"


def ask(text):
    Z3.forget()
    return search(read_term(text), GODEL, polish=False)


def test_the_witness_is_the_same_whatever_came_before():
    first = ask(CONDITION)
    assert isinstance(first, Found)
    for size in range(2, 12):
        search(read_term(f"sum(abs(B[i] - 0.3) for i in 1..{size}) = max(B[1], B[2])"), GODEL)
        assert ask(CONDITION) == first


@pytest.mark.parametrize(
    ("claim", "logic", "sizes"),
    [
        ("sum(B[i] * B[i] for i in 1..n) <= 9", "BL", "n in 1.."),
        ("1 - conj(~B[i] for i in 1..40) <= sum(B[i] for i in 1..40) * 0.9", "Product", None),
        ("!!(X & Y) = !!X & !!Y", "MTL", None),
    ],
)
def test_a_slow_machine_gives_the_same_result(claim, logic, sizes, monkeypatch):
    def result():
        Z3.forget()
        (found,) = bl_verify.prove(claim, logic=logic, sizes=sizes, timeout=1e7)
        return found.verdict, found.method, found.counterexample, found.n

    result()  # What a process does only once is not charged again.
    quick = result()
    monkeypatch.setattr(budget, "perf_counter", count().__next__)  # A second at each reading.
    assert result() == quick
    assert quick[0] == "refuted"
