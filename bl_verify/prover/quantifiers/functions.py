"""Function variables: each call as a variable of its own, and a known function as a formula."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import combinations, pairwise
from typing import Any

from bl_verify.base.budget import paced
from bl_verify.logic.functions import ELSEWHERE, LINEAR, Function, point_of
from bl_verify.logic.quantifiers import fresh_variable
from bl_verify.logic.semantics import evaluate
from bl_verify.logic.terms import Op, Term, all_of, apply, bottom_up, subterms
from bl_verify.prover.definedness import total, within_unit
from bl_verify.prover.encodings.models import Witness


class Calls:
    """`condition` has a variable for each call, and says that equal arguments give equal values.

    That loses nothing and adds nothing, if no call has a bound variable.
    """

    def __init__(self, condition: Term) -> None:
        self._calls: dict[Term, Term] = {}

        def step(term: Term, args: list[Term]) -> Term:
            new = Term(term.op, tuple(args), term.value)
            if term.op is Op.CALL:
                return self._calls.setdefault(new, fresh_variable(term.value))
            return new

        parts = [bottom_up(total(condition), step)]
        for (one, x), (other, y) in paced(list(combinations(self._calls.items(), 2))):
            if one.value == other.value and len(one.args) == len(other.args):
                same = all_of(
                    apply(Op.EQ, *pair) for pair in zip(one.args, other.args, strict=True)
                )
                parts.append(apply(Op.IMPLIES, same, apply(Op.EQ, x, y)))
        self.condition = all_of(parts)

    def with_functions(self, witness: Witness) -> Witness:
        """A witness of the condition as it was, with the points that it has calls at."""
        values = dict(witness.values)
        points: dict[str, dict[tuple[Any, ...], Any]] = {}
        for call, variable in self._calls.items():
            known = dict.fromkeys((t.value for t in subterms(call) if t.op is Op.VAR), Fraction(0))
            at = tuple(evaluate(x, witness.tnorm, known | witness.values) for x in call.args)
            points.setdefault(call.value, {})[at] = values.pop(variable.value, Fraction(0))
        functions = {point_of(name): Function(name, each) for name, each in points.items()}
        return Witness(witness.tnorm, values | functions)


def functions_of(*roots: Term) -> dict[str, int]:
    """Each function's name, and the most arguments that it is given."""
    calls = sorted((t for t in subterms(*roots) if t.op is Op.CALL), key=lambda t: len(t.args))
    return {call.value: len(call.args) for call in calls}


def has_calls_inside(root: Term) -> bool:
    """Whether some call has a bound variable."""
    calls = (term for term in subterms(root) if term.op is Op.CALL)
    return any(term.op is Op.BOUND for term in subterms(*calls))


def as_formula(function: Function, arguments: Sequence[Term], exact: Callable[[Any], Term]) -> Term:
    """Its value at these arguments. `exact` gives the term for a number."""
    if function.elsewhere is None or (function.elsewhere == LINEAR and len(arguments) > 1):
        function._replace(elsewhere=None).at([ELSEWHERE])  # It raises the error.
    if function.elsewhere != LINEAR:
        result = exact(function.elsewhere)
        for point, value in function.points.items():
            if len(point) == len(arguments):
                pairs = zip(arguments, map(exact, point), strict=True)
                here = all_of(apply(Op.EQ, *pair) for pair in pairs)
                result = apply(Op.IF, here, exact(value), result)
        return result
    (x,), graph = arguments, function.graph
    result = exact(graph[0][1])
    for (x0, y0), (x1, y1) in pairwise([*graph, (graph[-1][0] + 1, graph[-1][1])]):
        rise = apply(Op.MUL, exact((y1 - y0) / (x1 - x0)), apply(Op.SUB, x, exact(x0)))
        result = apply(Op.IF, apply(Op.GE, x, exact(x0)), apply(Op.ADD, exact(y0), rise), result)
    return within_unit(result)
