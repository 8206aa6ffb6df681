"""What a best bound needs if there is a logarithm in it, where z3 takes no quantifier."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

from bl_verify.base.errors import TooLarge
from bl_verify.kernel.pinning import Pins
from bl_verify.logic.intervals import simplest_between
from bl_verify.logic.quantifiers import is_quantified
from bl_verify.logic.semantics import evaluate
from bl_verify.logic.terms import (
    ALWAYS,
    Op,
    Term,
    all_of,
    apply,
    are_in_range,
    bits,
    bounds_on,
    const,
    substitute,
    var,
)
from bl_verify.logic.transcendentals import exponential, logarithm
from bl_verify.logic.variables import REALS
from bl_verify.prover.decisions import holds
from bl_verify.prover.encodings.models import Witness
from bl_verify.prover.transcendentals.inverses import solutions
from bl_verify.prover.witnesses.shrink import roundings

_TARGET = var("#target", REALS)
_MOST_VARIABLES = 3
# The usual forms of a bound, as functions of a fraction, each with its inverse.
_FORMS: list[tuple[Callable[[Fraction], Any], Callable[[float], float]]] = [
    (logarithm, math.exp),
    (exponential, math.log),
    (lambda q: q * logarithm(Fraction(2)), lambda x: x / math.log(2)),
    (lambda q: exponential(q) - 1, math.log1p),
    (lambda q: 1 / (1 + exponential(q)), lambda x: math.log(1 / x - 1)),
    (lambda q: 1 - 2 / (1 + exponential(q)), lambda x: 2 * math.atanh(x)),
]


def likely_bounds(
    formula: Term, premise: Term, best: Witness, low: Fraction, high: Fraction
) -> Iterator[Any]:
    """Values between the two: at simple points near the best one, and of a simple form."""
    width = high - low
    for point in () if is_quantified(formula, premise) else [*roundings(best, True), best]:
        numbers = [x for x in point.values.values() if isinstance(x, Fraction)]
        is_simple = max((x.denominator for x in numbers), default=1) ** 2 * width < 1
        with suppress(TooLarge):
            if is_simple and are_in_range(point.values, formula, premise):
                is_met = evaluate(premise, *point) is True
                if is_met and low <= (value := evaluate(formula, *point)) <= high:
                    yield value
    for sign in (1, -1):
        for form, inverse in _FORMS:
            with suppress(ArithmeticError, ValueError, TooLarge):
                first, last = sorted(Fraction(inverse(float(sign * end))) for end in (low, high))
                # It must be too simple to be there by chance.
                if first < last and 4 ** bits(q := simplest_between(first, last)) * 64 < 1 / (
                    last - first
                ):
                    yield sign * form(q)


def reaches_each(formula: Term, premise: Term, point: Witness, low: Fraction, high: Any) -> bool:
    """Whether it is proved to reach each value between the two, as one variable of the point moves.

    `high` is None if there is no end.
    """
    solved = [each for each in solutions(formula, _TARGET).items() if each[0] is not _TARGET]
    for variable, value in solved[:_MOST_VARIABLES] if high is None or low < high else ():
        pins, others = Pins(), {k: x for k, x in point.values.items() if k != variable.value.name}
        below = ALWAYS if high is None else apply(Op.LT, _TARGET, pins.exact(high))
        there = [
            *bounds_on(variable, variable.value.range),
            premise,
            apply(Op.GE, formula, _TARGET),
        ]
        claim = pins.at(substitute(all_of(there), {variable: value}), others)
        given = pins.condition, apply(Op.LT, const(low), _TARGET), below
        if holds(claim, given, point.tnorm):
            return True
    return False
