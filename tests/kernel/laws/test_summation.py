"""A term is equal to its normal form, wherever what the ring needs is so."""

from fractions import Fraction
from functools import cache
from random import Random

import pytest

from bl_verify.kernel.laws.normal_forms import NormalForms
from bl_verify.kernel.laws.summation import SumRing
from bl_verify.logic.terms import Op, apply
from bl_verify.prover.sums.atoms import Atoms
from tests.kernel.certificates.reference import Reference
from tests.kernel.laws.steps import term

RANGES = ["1..n"] * 6 + ["2..n", "0..n", "1..n + 1", "3..n - 1", "1..2", "2..1", "1..k", "n..n + 1"]


def index(random, around):
    return random.choice([*around * 4, "1", "2", "k", "n"])


def condition(random, around, depth):
    if depth and random.random() < 0.2:
        left, right = (condition(random, around, 0) for _ in "lr")
        return random.choice([f"({left} and {right})", f"({left} or {right})", f"not {left}"])
    relation = random.choice(["=", "!=", "<", "<=", ">", ">="])
    if random.random() < 0.6:
        shift = random.choice(["", "", " + 1"])
        return f"{index(random, around)} {relation} {index(random, around)}{shift}"
    return f"{formula(random, around, 0)} {relation} {formula(random, around, 0)}"


def formula(random, around, depth):
    def part():
        return formula(random, around, depth - 1)

    kind = random.choice("sssss++**-/itpa" if depth else "BBBCUUXni2")
    if kind == "s" and len(around) < 3:
        name = "ijl"[len(around)]
        dependent = [x.format(i) for i in around for x in ("1..{}", "{} + 1..n", "0..{}")]
        body = formula(random, [*around, name], depth - 1)
        return f"sum({body} for {name} in {random.choice(RANGES + dependent)})"
    if depth:
        return {
            "/": lambda: f"({part()} * {(x := part())} / {random.choice([x, part()])})",
            "i": lambda: f"(if {condition(random, around, 1)} then {part()} else {part()})",
            "t": lambda: f"(if {condition(random, around, 1)} then {part()} else 0)",
            "p": lambda: f"({part()})**2",
            "a": lambda: f"abs({part()})",
        }.get(kind, lambda: f"({part()} {kind.replace('s', '*')} {part()})")()
    at = index(random, around)
    members = {"B": f"B[{at}]", "C": f"C[{at} + 1]", "U": f"U[{at}, {index(random, around)}]"}
    return (members | {"i": at}).get(kind, kind)


@pytest.mark.parametrize("seed", range(4))
def test_a_term_has_the_value_of_its_normal_form(seed):
    random, compared = Random(seed), 0
    for _ in range(45):
        forms = NormalForms()
        ring, text = SumRing(forms), formula(random, [], 3)
        written = forms.normal(term(text))
        normal = Atoms(ring).spelled(ring.polynomial(written))
        for n in range(4):
            grid = random.choice((1, 3))
            family = {
                x: cache(lambda *_, g=grid: Fraction(random.randint(0, g), g)) for x in "BCUX"
            }
            at = Reference(None, family | {"X": family["X"](), "n": n, "$k": random.randint(0, 3)})
            if all(map(at, ring.needs)):
                compared += 1
                assert at(written) == at(normal), (text, n)
    assert compared > 80


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("sum{sum⟨U[i, j] * B[i]⟩}", "sum⟨sum{B[i] * U[i, j]}⟩"),
        ("sum{sum⟨U[i, j]⟩**2}", "sum⟨sum{sum(U[l, i] * U[l, j] for l in 1..n)}⟩"),
        ("sum{sum⟨B[i] * C[j]⟩}", "sum{C[i]} * sum{B[i]}"),
        ("sum{sum⟨if i = j then U[i, j] else 0⟩}", "sum{U[i, i]}"),
        ("sum{sum(U[i, j] for j in 1..i)}", "sum⟨sum(U[i, j] for i in j..n)⟩"),
        ("sum{B[i] / sum⟨B[j]⟩}", "1"),
        ("sum{B[i]}", "B[1] + sum(B[i] for i in 2..n + 1) - B[n + 1]"),
        ("(if X < Y then 1 else 0)**2", "if Y <= X then 0 else 1"),
    ],
)
def test_equal_sums_have_one_normal_form(one, other):
    ring = SumRing(NormalForms())
    assert ring.polynomial(ring.forms.normal(apply(Op.SUB, term(one), term(other)))) == ()
