"""Choosing the cases in which to clear the divisors of a comparison: those that models take."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from bl_verify.kernel.laws.quotients import operands_in_a_case
from bl_verify.logic.semantics import IN_EVERY_LOGIC
from bl_verify.logic.terms import COMPARISONS, ZERO, Op, Term, bottom_up, subterms


def comparisons_of_quotients(condition: Term) -> list[Term]:
    quotients: set[Term] = set()
    for term in (terms := subterms(condition)):
        if term.op is Op.DIV or (not term.is_condition and not quotients.isdisjoint(term.args)):
            quotients.add(term)
    return [x for x in terms if x.op in COMPARISONS and not quotients.isdisjoint(x.args)]


def cases_taken(comparisons: list[Term], value: Callable[[Term], Any]) -> Iterator[list[Term]]:
    """The arguments of `cleared`, for each comparison that has a divisor in the model's case."""

    def step(term: Term, parts: list[Any]) -> Any:
        if not term.is_condition:
            return value(term)
        return parts[2 - parts[0]] if term.op is Op.IF else IN_EVERY_LOGIC[term.op](*parts)

    def holds(test: Term) -> bool:
        return bool(bottom_up(test, step, lambda term: term.args if term.is_condition else ()))

    for comparison in comparisons:
        inner = subterms(*comparison.args, operands=operands_in_a_case(holds))
        true = [term.args[0] for term in inner if term.op is Op.IF and holds(term.args[0])]
        if divisors := [term.args[1] for term in inner if term.op is Op.DIV]:
            negative = (Term(Op.LT, (x, ZERO)) for x in divisors if value(x) < 0)
            yield [*comparison.args, *true, *negative]
