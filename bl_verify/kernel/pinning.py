"""Exact values put into a term. An irrational one is a variable that a condition pins down."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import Any

from bl_verify.kernel.definedness import within_unit
from bl_verify.kernel.laws.settling import indicator, plus, settled, times, with_values
from bl_verify.logic.functions import ELSEWHERE, LINEAR, Function, function_in
from bl_verify.logic.populations import PEOPLE, attributes
from bl_verify.logic.quantifiers import fresh_variable
from bl_verify.logic.terms import (
    AVERAGES,
    ONE,
    ZERO,
    Op,
    Term,
    all_of,
    apply,
    bottom_up,
    const,
    has_a_value,
)


class Pins:
    """`condition` holds at exactly one point of the variables that were made."""

    def __init__(self, new: Callable[[], Term] = fresh_variable) -> None:
        self._new = new
        self._terms: dict[Any, Term] = {}
        self._conditions: list[Term] = []

    @property
    def condition(self) -> Term:
        return all_of(self._conditions)

    def exact(self, number: Any) -> Term:
        if isinstance(number, Fraction):
            return const(number)
        if not number.is_algebraic:
            spelled: Term = number.as_term(self.exact)
            return spelled
        if number not in self._terms:
            from bl_verify.logic.algebraic import enclosure

            x, is_unit = self._new(), 0 <= number <= 1
            coefficients, low, high = enclosure(number)
            if not is_unit:
                x = apply(Op.ADD, const(low), apply(Op.MUL, const(high - low), x))
            value = reduce(
                lambda rest, c: apply(Op.ADD, apply(Op.MUL, rest, x), c), map(const, coefficients)
            )
            between = apply(Op.LE, const(low), x), apply(Op.LE, x, const(high))
            self._conditions += [*between, apply(Op.EQ, value, ZERO)]
            self._terms[number] = x
        return self._terms[number]

    def at(self, root: Term, values: Mapping[str, Any]) -> Term:
        """The term with the people and each function put in, and each variable that has a value."""

        def step(term: Term, args: list[Term]) -> Term:
            if has_a_value(term) and term.value.name in values:
                return self.exact(values[term.value.name])
            if term.op is Op.CALL:
                return _as_formula(function_in(values, term.value), args, self.exact)
            return Term(term.op, tuple(args), term.value)

        if people := values.get(PEOPLE):
            columns = {x: people.column(x.value) for x in attributes(root)}
            rows = [
                (self.exact(weight), {x: self.exact(each[at]) for x, each in columns.items()})
                for at, weight in enumerate(people.weights)
            ]
            root = over_rows(root, rows)
        return bottom_up(root, step)


def over_rows(root: Term, rows: Sequence[tuple[Term, Mapping[Term, Term]]]) -> Term:
    """Each average as a quotient of sums. A row has a weight, and its people's values."""

    def step(term: Term, args: list[Term]) -> Term:
        if term.op not in AVERAGES:
            return Term(term.op, tuple(args), term.value)
        subject = indicator(args[0]) if term.op is Op.PROBABILITY else args[0]
        parts = (settled(Op.IF, all_of(args[1:]), x, ZERO) for x in (subject, ONE))
        sums = (plus(*(times(w, with_values(x, row)) for w, row in rows)) for x in parts)
        return settled(Op.DIV, *sums)

    return bottom_up(root, step)


def _as_formula(
    function: Function, arguments: Sequence[Term], exact: Callable[[Any], Term]
) -> Term:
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
