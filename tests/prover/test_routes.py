"""Each encoding on its own. Through the prover, a faulty one could hide behind an earlier one."""

from fractions import Fraction
from functools import partial

import pytest

import bl_verify
from bl_verify.kernel.laws.connectives import normalised
from bl_verify.language.arguments import read_term
from bl_verify.language.logics import read_logics
from bl_verify.logic.logics import BL, GODEL
from bl_verify.logic.semantics import evaluate
from bl_verify.logic.terms import Op, all_of, apply, as_condition, variables
from bl_verify.prover import routes as encodings
from bl_verify.prover.encodings.shape import Shape
from bl_verify.prover.plain import routes
from bl_verify.prover.routes import Route
from bl_verify.prover.solving.portfolio import Portfolio
from bl_verify.prover.witnesses.replay import readings
from soundness.laws import LOGICS, laws_of
from tests.budgets import last_reply as solve

ROUNDS = 8


def replays(condition, encoding):
    unused = dict.fromkeys(variables(condition), Fraction(0))
    witnesses = readings(encoding)
    return any(evaluate(condition, tnorm, unused | values) is True for tnorm, values in witnesses)


@pytest.mark.parametrize("law", laws_of("connectives"), ids=lambda law: law.text)
def test_each_route_keeps_its_promise(law):
    *assumed, goal = (as_condition(read_term(part)) for part in law.text.split(";"))
    failure = all_of([*assumed, apply(Op.NOT, goal)])
    shape = Shape(normalised(failure))
    for letter, logic in zip(law.letters, read_logics(LOGICS), strict=True):
        for route in routes(shape, logic):
            if route.exact or (route.proves and letter == "r"):
                outcome = solve(route, most=ROUNDS)
                assert outcome.satisfiable is (letter == "r"), (logic, outcome.encoding.method)
                if route.exact and outcome.satisfiable:
                    assert replays(failure, outcome.encoding), (logic, outcome.encoding.method)


@pytest.mark.parametrize(
    ("method", "logic", "claim"),
    [
        ("linear arithmetic", "Lukasiewicz", "X & Y <= 0.5 * X + Y / 2"),
        ("linear arithmetic", "Product", "X * (1 - 1/2) <= X"),
        ("logarithms", "Product", "X^9 & Y <= X"),
        ("logarithms", "Product", "!X <= ~X"),
        (
            "logarithms, with arithmetic left opaque",
            "Product",
            "~X & 0.3 <= min(~X, Y * Y + 0) \\/ 0.3",
        ),
        ("nonlinear arithmetic", "Product", "X & Y = X * Y"),
        ("one component", "BL", "X & (X -> Y) = Y & (Y -> X)"),
        ("one component", "BL", "X > Y or (X & Z <= Y and X & X <= Y)"),
        ("levels and costs", "BL", "X <= ((X -> Y) -> Y) -> Y -> Y & X -> X iff True"),
    ],
)
def test_the_cheapest_sound_encoding_is_used(method, logic, claim):
    (result,) = bl_verify.prove(claim, logic=logic)
    assert (result.verdict, result.method) == ("proved", f"z3: {method}")


def test_what_holds_in_bl_holds_in_a_rescaled_product():
    shape = Shape(normalised(read_term("not (X & Y -> X)")))
    _, through_bl = routes(shape, *read_logics("Product rescaled(1/2:1/4)"))
    assert through_bl.proves
    assert not solve(through_bl).satisfiable


@pytest.mark.parametrize(
    ("claim", "theory"),
    [
        ("2 * X + X**1 > Y", "LRA"),
        ("X * Y > X**1", "NRA"),
        ("X**2 > Y", "NRA"),
        ("X / Y > 1", "NRA"),
    ],
)
def test_a_script_declares_its_theory(claim, theory):
    encoding = encodings.direct(Shape(normalised(read_term(claim))), GODEL)
    assert str(encoding.script).startswith(f"(set-logic QF_{theory})\n")


@pytest.mark.parametrize(("count", "found"), [(1, False), (2, True)])
def test_plain_sums_have_unknown_ends(count, found):
    condition = read_term("X & X < X and Y & Y < Y and X & Y = X and X^2 = X^3 and X & X = 0.3")
    outcome = solve(Route(partial(encodings.plain_sum, Shape(normalised(condition)), count)))
    assert outcome.satisfiable is found
    assert not found or replays(condition, outcome.encoding)


def test_too_many_views_are_refused():
    condition = read_term("conj(~B[i] for i in 1..500) > 0.5")
    exact = [route for route in routes(Shape(normalised(condition)), BL) if route.exact]
    portfolio = Portfolio(exact)
    assert portfolio.run(pytest.fail) is None
    assert "too many values" in portfolio.failure.reason


def test_levels_add_up_the_costs_of_a_chain_of_equivalences():
    """As minima, the links would each split cases, and 32 of them would time out."""
    short = "(X <-> Y) & (Y <-> Z) > W"
    spelled = "((X -> Y) & (Y -> X)) & ((Y -> Z) & (Z -> Y)) > W"
    one, other = (encodings.levels(Shape(normalised(read_term(t)))) for t in (short, spelled))
    assert str(one.script) == str(other.script)
