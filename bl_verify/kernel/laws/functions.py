"""Function variables: each call as a variable of its own."""

from __future__ import annotations

from fractions import Fraction
from itertools import combinations
from typing import Any

from bl_verify.base.budget import paced
from bl_verify.kernel.definedness import total
from bl_verify.kernel.sequents import namer
from bl_verify.logic.functions import Function, point_of
from bl_verify.logic.logics import OneTNorm
from bl_verify.logic.semantics import evaluate
from bl_verify.logic.terms import Op, Term, all_of, apply, bottom_up, simplest_point, subterms, var


class Calls:
    """`condition` has a variable for each call, and says that equal arguments give equal values.

    That loses nothing and adds nothing, if no call has a bound variable.
    """

    def __init__(self, condition: Term) -> None:
        self._calls: dict[Term, Term] = {}
        name = namer(condition)

        def step(term: Term, args: list[Term]) -> Term:
            new = Term(term.op, tuple(args), term.value)
            if term.op is Op.CALL:
                return self._calls.get(new) or self._calls.setdefault(new, var(name()))
            return new

        parts = [bottom_up(total(condition), step)]
        for (one, x), (other, y) in paced(list(combinations(self._calls.items(), 2))):
            if one.value == other.value and len(one.args) == len(other.args):
                same = all_of(
                    apply(Op.EQ, *pair) for pair in zip(one.args, other.args, strict=True)
                )
                parts.append(apply(Op.IMPLIES, same, apply(Op.EQ, x, y)))
        self.condition = all_of(parts)

    def with_functions(self, tnorm: OneTNorm, given: dict[str, Any]) -> dict[str, Any]:
        """Values for the condition as it was, with the points that it has calls at."""
        values = dict(given)
        points: dict[str, dict[tuple[Any, ...], Any]] = {}
        for call, variable in self._calls.items():
            known = simplest_point(call)
            at = tuple(evaluate(x, tnorm, known | given) for x in call.args)
            points.setdefault(call.value, {})[at] = values.pop(variable.value.name, Fraction(0))
        functions = {point_of(name): Function(name, each) for name, each in points.items()}
        return values | functions


def functions_of(*roots: Term) -> dict[str, int]:
    """Each function's name, and the most arguments that it is given."""
    calls = sorted((t for t in subterms(*roots) if t.op is Op.CALL), key=lambda t: len(t.args))
    return {call.value: len(call.args) for call in calls}


def has_calls_inside(root: Term) -> bool:
    """Whether some call has a bound variable."""
    calls = (term for term in subterms(root) if term.op is Op.CALL)
    return any(term.op is Op.BOUND for term in subterms(*calls))
