"""The linear relaxation on its own. Through the prover, another route could hide its faults."""

from functools import partial
from itertools import islice

import pytest

from bl_verify.base import budget
from bl_verify.kernel.laws.connectives import normalised
from bl_verify.kernel.laws.products import nonnegative_product
from bl_verify.kernel.plans import leaves
from bl_verify.kernel.rejection import Rejected
from bl_verify.kernel.sequents import Sequent
from bl_verify.language.arguments import read_term
from bl_verify.logic.logics import BL, PRODUCT
from bl_verify.logic.semantics import evaluate
from bl_verify.logic.terms import Op, apply
from bl_verify.prover.certificates.refuting import Refuting
from bl_verify.prover.encodings.shape import Shape
from bl_verify.prover.routes import Route, Way, linearised
from bl_verify.prover.solving.portfolio import core
from bl_verify.prover.witnesses.climbing import climb
from tests.budgets import last_reply, replies_of

TOTAL, MEAN = "sum(W[i] for i in 1..8)", "sum(W[i] * P[i] for i in 1..8)"
STEPS = "sum(~(P[i] <-> P[i + 1]) for i in 1..5)"
# Each is true with the first number, and false with the second.
CLAIMS = [
    ("1 - conj(~B[i] for i in 1..20) <= {} * sum(B[i] for i in 1..20)", 1, 0.99, False),
    (f"{TOTAL} = 1 implies {MEAN} <= {{}} * max(P[i] for i in 1..8)", 1, 0.99, False),
    (
        "abs((a & b & c) - (x & y & z)) <= {} * (abs(a - x) + abs(b - y) + abs(c - z))",
        1,
        0.9,
        False,
    ),
    ("(a <-> b) >= 0.8 and (b <-> c) >= 0.8 implies (a <-> c) >= {}", 0.64, 0.641, False),
    ("a > 0 and b > 0 implies 1 / a + 1 / b >= {}", 2, 2.01, False),
    ("a * a + b * b >= {} * a * b", 2, 2.01, False),
    (f"~(P[1] <-> P[6]) <= {{}} * {STEPS}", 1, 0.99, True),
    ("((a & b) & (c & d)) & (x & y) >= {} * ((a & c) & (x & b) & (y & d))", 1, 1.01, True),
]


def route_for(claim, logarithms, logic=PRODUCT):
    shape = Shape(normalised(apply(Op.NOT, read_term(claim))))
    way = Way.WITH_LOGARITHMS if logarithms else Way.PLAIN
    return Route(partial(linearised, shape, logic, way), proves=True)


def proves_only_the_first(true, false, *options):
    """The false claim gets all the rounds that the true one took, and some more."""
    *rounds, last = replies_of(route_for(true, *options))
    other = last_reply(route_for(false, *options), most=len(rounds) + 6)
    return not last.satisfiable and other.satisfiable


@pytest.mark.parametrize(("claim", "true", "false", "logarithms"), CLAIMS)
def test_it_proves_up_to_the_edge_and_no_further(claim, true, false, logarithms):
    assert proves_only_the_first(claim.format(true), claim.format(false), logarithms)


def test_in_bl_it_knows_only_what_every_tnorm_does():
    assert proves_only_the_first("w * (a & b) <= w * a", "w * (a & b) <= w * a * b", False, BL)


@pytest.mark.parametrize(("claim", "true", "false", "logarithms"), CLAIMS)
def test_its_plan_leaves_only_linear_arithmetic_to_a_certificate(claim, true, false, logarithms):
    encoding = last_reply(route_for(claim.format(true), logarithms)).encoding
    leaf = Sequent.denying(apply(Op.NOT, read_term(claim.format(true))), PRODUCT)
    with budget.timeout(120):
        plan = encoding.plan(partial(core, encoding))
        assert len(plan) <= len(encoding.plan(set))
        assert Refuting(*leaves(leaf, plan), replay=False).refutation()


def test_a_lemma_on_a_term_that_the_script_lacks_is_rejected():
    relaxation = last_reply(route_for("a * b <= a", False)).encoding.relaxation.relaxation
    stranger = relaxation.ring.polynomial(read_term("a / b"))
    with pytest.raises(Rejected):
        relaxation.state(nonnegative_product(stranger, stranger))


@pytest.mark.parametrize(
    "condition",
    [
        "sum(B[i] for i in 1..30) = 1 and conj(~B[i] for i in 1..30) > 0.36",
        "a * b + c = 0.7 and abs(a - 0.37) < 0.001 and (if b > 0.9 then c < 0.35 else False)",
    ],
)
def test_a_numeric_find_is_made_exact(condition):
    term = read_term(condition)
    found = filter(None, islice(climb(Shape(normalised(term)), PRODUCT), 2_000))
    assert any(evaluate(term, *witness) is True for witness in found)
