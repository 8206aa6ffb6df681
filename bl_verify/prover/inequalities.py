"""More routes for nonlinear arithmetic with no connective, as in a problem set's inequalities.

Whether z3's nlsat ends soon turns on the order of the unknowns, and on how quotients are written.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial

from bl_verify.kernel.laws.connectives import normalised
from bl_verify.kernel.laws.quotients import numerator
from bl_verify.kernel.sequents import namer
from bl_verify.logic.logics import GODEL, Logic, OneTNorm
from bl_verify.logic.ranges import signs
from bl_verify.logic.terms import ONE, ZERO, Op, Term, all_of, bottom_up, is_real, var, variables
from bl_verify.prover.encodings.models import Witness
from bl_verify.prover.encodings.shape import Shape
from bl_verify.prover.products.divisors import comparisons_of_quotients
from bl_verify.prover.routes import Encoding, Route, direct

_NLSAT = "qfnra-nlsat"
_BY_DEGREE = f"(using-params {_NLSAT} :variable_ordering_strategy 1)"
_SHUFFLED = f"(using-params {_NLSAT} :shuffle_vars true :seed 1)"
_MULTIPLIED_OUT = "(then (using-params simplify :som true :som_blowup 1000) smt)"
_FEW_UNKNOWNS, _FEW_QUOTIENTS = 8, 12


def with_routes_for_inequalities(shape: Shape, logic: Logic, usual: list[Route]) -> list[Route]:
    """Over the reals, plain nlsat has a short turn first, and soon a very long one.

    So what z3 alone decides takes little longer here.
    """
    has_reals, is_small = any(map(is_real, shape.terms)), shape.unknowns <= _FEW_UNKNOWNS
    tnorm = logic if isinstance(logic, OneTNorm) else GODEL
    exact = Route(partial(_in, tnorm, shape, partial(direct, shape, GODEL)), True, True, exact=True)
    briefly = exact._replace(tactic=_NLSAT, share=8)
    if not is_small:
        return [briefly, *usual] if has_reals else usual
    cleared = []
    if 0 < sum(term.op is Op.DIV for term in shape.terms) <= _FEW_QUOTIENTS:
        build = partial(_in, tnorm, shape, cache(partial(_with_divisors_cleared, shape)))
        cleared = [Route(build, True, True, share=6, tactic=_NLSAT)]
        cleared += [cleared[0]._replace(tactic=_MULTIPLIED_OUT, share=1 / 4)]
    reordered = [exact._replace(tactic=x, share=5) for x in (_SHUFFLED, _BY_DEGREE)]
    if not has_reals:
        return [*usual, *(each._replace(share=each.share / 4) for each in (*cleared, *reordered))]
    return [briefly, *cleared, briefly._replace(share=24), *reordered, *usual]


def _in(tnorm: OneTNorm, shape: Shape, build: Callable[[], Encoding]) -> Encoding:
    """With its witnesses in this t-norm, and with values for the shape's own variables only."""
    encoding, own = build(), variables(shape.root)
    return encoding._replace(
        witnesses=lambda model: (
            Witness(tnorm, {name: values[name] for name in own if name in values})
            for _, values in encoding.witnesses(model)
        )
    )


def _with_divisors_cleared(shape: Shape) -> Encoding:
    """Where its divisors are above 0, a comparison is one of polynomials; elsewhere it is free."""
    new, compared = namer(shape.root), {*comparisons_of_quotients(shape.root)}

    def step(term: Term, args: list[Term]) -> Term:
        if term not in compared:
            return Term(term.op, tuple(args), term.value)
        top, case = numerator(Term(Op.SUB, tuple(args)))
        plain, known = Term(term.op, (top, ZERO)), signs(all_of(case))
        if doubts := [x for x in case if x.op is not Op.LT or known[x.args[1]] != {1}]:
            return Term(Op.IF, (all_of(doubts), plain, Term(Op.LE, (ONE, var(new())))))
        return plain

    encoding = direct(Shape(normalised(bottom_up(shape.root, step))), GODEL)
    return encoding._replace(method="nonlinear arithmetic, with divisors cleared")
