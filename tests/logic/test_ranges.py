"""Ranges, and the signs that a term may have, against the values that it takes."""

from fractions import Fraction
from itertools import product
from random import Random

import pytest

from bl_verify.kernel.definedness import defined, total
from bl_verify.language.arguments import Reader
from bl_verify.logic.logics import GODEL
from bl_verify.logic.ranges import signs
from bl_verify.logic.semantics import evaluate
from bl_verify.logic.spread import spread
from bl_verify.logic.terms import ALWAYS, Op, apply, var
from bl_verify.logic.variables import UNIT_INTERVAL, End, range_named, reals

ENDS = [None, *(End(Fraction(x, 2), is_strict) for x in (-3, 0, 1, 2) for is_strict in (0, 1))]
RANGES = [UNIT_INTERVAL] + [
    reals(low, high)
    for low, high in product(ENDS, ENDS)
    if not (low and high and low[0] >= high[0])
]
VALUES = [Fraction(k, 4) for k in range(-8, 9)]


def sign(x):
    return (x > 0) - (x < 0)


def test_what_a_range_says_of_itself():
    inside = {each: {x for x in VALUES if x in each} for each in RANGES}
    for each in RANGES:
        assert range_named(each.key) is each
        assert each.signs == set(map(sign, inside[each]))
        spreads = [spread(Fraction(k, 8), each) for k in range(9)]
        assert all(x in each for x in (each.simplest, *spreads))
        assert spreads == sorted(set(spreads))
        assert all(each.lies_within(other) == (inside[each] <= inside[other]) for other in RANGES)


def test_a_certificate_can_name_no_empty_range():
    assert range_named("REAL=1") is None
    with pytest.raises(ValueError, match="no room"):
        range_named("REAL>1<1")


def test_each_value_has_one_of_the_signs():
    random = Random(0)

    def formula(depth):
        if not depth:
            return random.choice(names)
        op = random.choice([Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.MIN, Op.MAX, Op.NEG, Op.ABS, Op.POW])
        args = [formula(random.randrange(depth)) for _ in range(1 + (len(op.row.trends) > 1))]
        args += [formula(0)] * op.row.is_variadic
        return apply(op, *args, value=random.randrange(4) if op is Op.POW else None)

    for _ in range(300):
        names = [var(name, random.choice(RANGES)) for name in "xyz"]
        term = formula(3)
        for _ in range(6):
            point = {
                x.value.name: random.choice([*filter(x.range.__contains__, VALUES)]) for x in names
            }
            assert sign(evaluate(total(term), GODEL, point)) in signs(term)[term]


@pytest.mark.parametrize(
    ("text", "is_evident"),
    [
        ("1 / (a * a + x * x)", True),
        ("sqrt(e / a)", True),
        ("1 / prod(U[i] for i in 1..3)", True),
        ("1 / e", False),
        ("1 / (a - e)", False),
        ("sqrt(a * x)", False),
        ("a & 1", False),
    ],
)
def test_signs_settle_definedness(text, is_evident):
    term = Reader(real=["x", "e >= 0", "a, U[] > 0"]).term(text)
    assert (defined(term) is ALWAYS) == is_evident
