"""Each law of logarithms is true at random points, inside its guards and outside them."""

from collections import Counter
from contextlib import suppress
from fractions import Fraction
from random import Random

import pytest
import sympy

from bl_verify.base.errors import Unsettled
from bl_verify.kernel.definedness import total
from bl_verify.kernel.laws import transcendentals as laws
from bl_verify.language.arguments import Reader
from bl_verify.logic.logics import GODEL
from bl_verify.logic.semantics import evaluate
from bl_verify.logic.terms import ONE, Op, const

READER = Reader(real=["x, y, t"])
CALLS = [*map(READER.term, ["log(x)", "log(x / y)", "log(3)", "exp(t)", "exp(x - y)", "x**t"])]
VALUES = [Fraction(x) for x in ("-2", "-1/2", "0", "1/20", "1/2", "9/10", "1", "9/8", "2", "7")]


def point(random):
    pairs = [(const(random.choice((-2, -1, 1, 1, 3))), call) for call in random.sample(CALLS, 2)]
    return const(random.randint(0, 1)), *pairs[0], *(pairs[1] * random.randint(0, 1))


def number(random):
    return const(random.choice(VALUES[3:])), const(random.choice((0, 2, 30)))


def chord(random):
    return *map(const, sorted(random.sample(VALUES[3:], 2))), number(random)[1]


FACTS = {
    "order": lambda r: laws.keeps_order(*number(r), *point(r)),
    "log": lambda r: laws.bounds_the_logarithm(const(r.randint(1, 4)), *number(r), *point(r)),
    "strict": lambda r: laws.meets_its_tangent_once(*point(r)),
    "exp": lambda r: laws.bounds_the_exponential(const(r.randint(1, 4)), *point(r)),
    "chord": lambda r: laws.is_above_its_chord(*chord(r), *point(r)),
    "bernoulli": lambda r: laws.bernoulli(CALLS[-1], r.choice([ONE, READER.term("y**t")])),
}


@pytest.mark.parametrize("law", FACTS)
def test_a_law_is_true(law):
    random, guards = Random(0), Counter()
    for _ in range(150):
        fact, values = FACTS[law](random), {name: random.choice(VALUES) for name in "xyt"}
        with suppress(Unsettled):
            assert evaluate(total(fact), GODEL, values) is True, values
            guards[fact.op is Op.IMPLIES and evaluate(total(fact.args[0]), GODEL, values)] += 1
    assert min(guards[True], guards[False]) >= 10


@pytest.mark.parametrize("order", range(1, laws.HIGHEST_ORDER + 1))
def test_an_approximant_keeps_to_its_side(order):
    """It is 0 at 1, and its slope less 1 / x has the sign of -(1 - x)^order."""
    x = sympy.Poly(sympy.Symbol("x"))
    above, below = (sympy.Poly(each[::-1], x.gen) for each in laws.approximant(order))
    assert above(1) == 0
    assert min(below.coeffs()) > 0
    slope = x * (above.diff() * below - above * below.diff()) - below**2
    factor, rest = slope.div(-((1 - x) ** order))
    assert rest.is_zero
    assert factor.degree() == 0 < factor.LC()
