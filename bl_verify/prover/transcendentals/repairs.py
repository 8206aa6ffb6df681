"""Points that no solver can suggest: where `log(x) = 1`, say, since x is then no root."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

from bl_verify.base.errors import TooLarge
from bl_verify.logic.polarity import UP, polarities
from bl_verify.logic.semantics import Undefined, evaluate
from bl_verify.logic.terms import (
    ONE,
    Op,
    Term,
    apply,
    const,
    has_transcendentals,
    point_variables,
    subterms,
)
from bl_verify.prover.encodings.models import Witness

_MOST_COMPARISONS, _MOST_VARIABLES, _LONGEST = 8, 3, 200


class Repairs:
    """For a normalised condition. Each repair solves a comparison's two sides for one variable."""

    def __init__(self, root: Term) -> None:
        terms = subterms(root)
        polarity = polarities(terms)
        wanted = [term for term in terms if term.op in (Op.EQ, Op.LE) and polarity[term] & UP]
        wanted.sort(key=lambda term: (not has_transcendentals(term), term.op is not Op.EQ))
        self._solved = {each: _solutions(each) for each in wanted[:_MOST_COMPARISONS]}
        self.has_equations = any(x.op is Op.EQ and has_transcendentals(x) for x in self._solved)
        self._is_of_use = any(map(has_transcendentals, self._solved))

    def of(self, point: Witness) -> Iterator[Witness]:
        """The point with each comparison that fails there made exact, in a few ways."""
        for choice in range(_MOST_VARIABLES if self._is_of_use else 0):
            with suppress(TooLarge):
                if (values := self._repaired(point, choice)) is not point.values:
                    yield point._replace(values=values)

    def _repaired(self, point: Witness, choice: int) -> dict[str, Any]:
        (tnorm, values), fixed = point, set[Term]()
        for comparison, solutions in self._solved.items():
            free = [x for x in solutions if x not in fixed]
            if free and evaluate(comparison, tnorm, values) is False:
                variable = free[min(choice, len(free) - 1)]
                value = evaluate(solutions[variable], tnorm, values)
                if not isinstance(value, Undefined) and value in variable.value.range:
                    values = values | {variable.value.name: value}
            fixed.update(point_variables(comparison) if comparison.op is Op.EQ else ())
        return values


def _solutions(comparison: Term) -> dict[Term, Term]:
    """For each variable that stands once in it, the value that makes its sides equal."""
    x, y = comparison.args
    found: dict[Term, Term] = {}
    counts = Counter({comparison: 1})
    for term in reversed(terms := subterms(comparison)):
        for arg in term.args:
            counts[arg] += counts[term]
    waiting = [(x, y), (y, x)] if len(terms) <= _LONGEST else []
    for term, value in waiting:
        if term.range and counts[term] == 1:
            found[term] = value
        elif counts[term] == 1:
            waiting += zip(term.args, _undone(term, value), strict=False)
    return found


def _undone(term: Term, z: Term) -> list[Term]:
    """What each operand must be, given the other, for the term to be z."""
    match term.op, term.args:
        case Op.ADD, (x, y):
            return [apply(Op.SUB, z, y), apply(Op.SUB, z, x)]
        case Op.SUB, (x, y):
            return [apply(Op.ADD, z, y), apply(Op.SUB, x, z)]
        case Op.MUL, (x, y):
            return [apply(Op.DIV, z, y), apply(Op.DIV, z, x)]
        case Op.DIV, (x, y):
            return [apply(Op.MUL, z, y), apply(Op.DIV, x, z)]
        case Op.LOG, _:
            return [apply(Op.EXP, z)]
        case Op.EXP, _:
            return [apply(Op.LOG, z)]
        case Op.SQRT, _:
            return [apply(Op.MUL, z, z)]
        case Op.POW, _ if term.value:
            return [apply(Op.REAL_POW, z, const(Fraction(1, term.value)))]
        case Op.REAL_POW, (x, t):
            ratio = apply(Op.DIV, apply(Op.LOG, z), apply(Op.LOG, x))
            return [apply(Op.REAL_POW, z, apply(Op.DIV, ONE, t)), ratio]
        case Op.MIN | Op.MAX, operands:
            return [z] * len(operands)
    return []
