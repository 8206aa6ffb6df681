"""A term is equal to its normal form, wherever what the ring needs is so."""

from fractions import Fraction
from functools import cache
from random import Random

import pytest

from bl_verify.kernel.laws.normal_forms import NormalForms
from bl_verify.kernel.laws.summation import SumRing
from bl_verify.logic.terms import ZERO, Op, apply, chain, const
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


def compare(text, random, sizes):
    """At a point for each size. It says at how many the ring's needs were met."""
    ring, compared = SumRing(forms := NormalForms()), 0
    written = forms.normal(term(text))
    f = ring.polynomial(written)
    parts = (chain(Op.MUL, [const(c), *map(ring.term, monomial)]) for monomial, c in f)
    normal = chain(Op.ADD, [ZERO, *parts])
    for n in sizes:
        grid = random.choice((1, 3))
        family = {x: cache(lambda *_, g=grid: Fraction(random.randint(0, g), g)) for x in "BCUX"}
        at = Reference(None, family | {"X": family["X"](), "n": n, "$k": random.randint(0, 3)})
        if all(map(at, ring.needs)):
            compared += 1
            assert at(written) == at(normal), (text, n)
    return compared


@pytest.mark.parametrize("seed", range(4))
def test_a_term_has_the_value_of_its_normal_form(seed):
    random = Random(seed)
    assert sum(compare(formula(random, [], 3), random, range(4)) for _ in range(45)) > 80


@pytest.mark.parametrize(
    "text",
    [
        "prod{1 + B[i]} - max(B[i] for i in 0..n)",
        "sum{C[i] / B[i]} + 1 / X",
        "1 / (1 + X) - 1 / (2 + X)",
        "sum{1 / (1 + B[i] - B[i] + X)} + 1 / (1 + X)",
        "(if X <= 0 then 1 else 0) + (if 0 <= X - B[1] then 2 else 0)",
        "(if X <= B[1] then 1 else 0) - (if B[1] <= X then 2 else 0)",
        "X + (if X <= B[1] then 1 else 0) - (if X = B[1] then 2 else 0)",
        "sum(B[i] for i in 4..n) + sum{1 + B[i]} + sum(1 + B[i] for i in 0..n)",
        "sum(B[i] for i in 3..n) + sum(C[i] for i in 1..n + 1)",
        "sum(B[i] for i in 2..n) + sum(C[i] for i in 1..n + 1)",
        "sum{if i <= k then 1 + B[i] else 0} + sum{if i + 1 <= k then B[i] else 0}",
        "sum{if k <= i then 1 + B[i] else 0} + sum{if 2 <= i then B[i] else 0}",
        "sum{sum(if i = j then 1 + U[i, j] else 0 for j in 1..k)}",
        "sum{if i = 0 then B[i] else 0} + sum{if i = n + 1 then C[i] else 0}",
        "sum{if i = 1 then B[i] else 0} + sum{if i = n then C[i] else 0}",
        "sum{if 2 * i = k then 1 + B[i] else 0}",
        "sum{if i = 1 + X then 1 + B[i] else 0}",
        "sum{if i = 2 then i * i * B[i] * (if k + 1 <= i then 1 else 0) else 0}",
    ],
)
def test_so_has_each_that_a_slip_would_get_wrong(text):
    assert compare(text, Random(0), [0, 1, 2, 3] * 5)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("sum{sum⟨U[i, j] * B[i]⟩}", "sum⟨sum{B[i] * U[i, j]}⟩"),
        ("sum{sum⟨U[i, j]⟩**2}", "sum⟨sum{sum(U[l, i] * U[l, j] for l in 1..n)}⟩"),
        ("sum{sum⟨B[i] * C[j]⟩}", "sum{C[i]} * sum{B[i]}"),
        ("sum{sum⟨if i = j then U[i, j] else 0⟩}", "sum{U[i, i]}"),
        ("sum{sum(U[i, j] for j in 1..i)}", "sum⟨sum(U[i, j] for i in j..n)⟩"),
        ("sum(B[i] for i in 1..n - 1) + B[n]", "sum{sum⟨if i = j then B[j] else 0⟩}"),
        ("sum{B[i] / sum⟨B[j]⟩}", "1"),
        ("sum{B[i]}", "B[1] + sum(B[i] for i in 2..n + 1) - B[n + 1]"),
        ("(if X < Y then 1 else 0)**2", "if Y <= X then 0 else 1"),
        ("if X = Y then 1 else 0", "if Y - X = 0 then 1 else 0"),
        ("1 / (X + Y)", "1 / (Y + X)"),
        ("if X < 1 and not (Y < 1 or X < 1) then 1 else 0", "0"),
    ],
)
def test_equal_sums_have_one_normal_form(one, other):
    ring = SumRing(NormalForms())
    assert ring.polynomial(ring.forms.normal(apply(Op.SUB, term(one), term(other)))) == ()


def test_an_atom_has_no_index_that_its_term_lacks():
    ring = SumRing(NormalForms())
    ring.polynomial(term("sum{1 / (B[i] - B[i] + 1 + X)}"))
    (((atom,), _),) = ring.polynomial(term("1 / (1 + X)"))
    assert ring.indices[atom] == ()
