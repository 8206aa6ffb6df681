"""Points that no solver can suggest: where `log(x) = 1`, say, since x is then no root."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product
from typing import Any

from bl_verify.base.errors import TooLarge
from bl_verify.logic.polarity import UP, polarities
from bl_verify.logic.semantics import Undefined, evaluate
from bl_verify.logic.terms import (
    TRANSCENDENTAL,
    Op,
    Term,
    has_transcendentals,
    point_variables,
    subterms,
)
from bl_verify.prover.encodings.models import Witness
from bl_verify.prover.transcendentals.inverses import solutions

_MOST_COMPARISONS, _MOST_VARIABLES, _MOST_CONSTANTS, _MOST_MOVED = 8, 3, 6, 4
_DIGITS = (3, 9, 20, 50, 150, 500)


class Repairs:
    """For a normalised condition."""

    def __init__(self, root: Term) -> None:
        self._terms = terms = subterms(root)
        polarity = polarities(terms)
        wanted = [term for term in terms if term.op in (Op.EQ, Op.LE) and polarity[term] & UP]
        wanted.sort(key=lambda term: (not has_transcendentals(term), term.op is not Op.EQ))
        self._solved = {each: solutions(*each.args) for each in wanted[:_MOST_COMPARISONS]}
        on_calls = [*filter(has_transcendentals, self._solved)]
        self._choices = range(_MOST_VARIABLES if on_calls else 0)
        self.has_equations = any(each.op is Op.EQ for each in on_calls)

    def of(self, point: Witness) -> Iterator[Witness]:
        """The point with each comparison that fails there solved for a variable, in a few ways."""
        for choice in self._choices:
            with suppress(TooLarge):
                if (values := self._repaired(point, choice)) is not point.values:
                    yield point._replace(values=values)

    def at_constants(self, point: Witness) -> Iterator[Witness]:
        """The point with one variable at a number of the condition, such as `exp(-1)`."""
        calls = [x for x in self._terms if x.op in TRANSCENDENTAL]
        numbers = (call for call in islice(calls, _MOST_COMPARISONS) if not point_variables(call))
        for number, name in islice(product(numbers, point.values), _MOST_CONSTANTS):
            with suppress(TooLarge):
                if not isinstance(value := evaluate(number, *point), Undefined):
                    yield point._replace(values=point.values | {name: value})

    def at_extremes(self, point: Witness) -> Iterator[Witness]:
        """The point with one variable ever nearer to an end of its range, as a logarithm needs."""
        calls = (term for term in self._terms if term.op in TRANSCENDENTAL)
        moved = point_variables(*calls)[:_MOST_MOVED]
        for digits, variable in product(_DIGITS, moved):
            tiny, within = Fraction(1, 10**digits), variable.value.range
            for end, side in ((within.low, 1), (within.high, -1)):
                value = end.number + side * tiny if end else -side / tiny
                yield point._replace(values=point.values | {variable.value.name: value})

    def _repaired(self, point: Witness, choice: int) -> dict[str, Any]:
        (tnorm, values), fixed = point, set[Term]()
        for comparison, solved in self._solved.items():
            free = [x for x in solved if x not in fixed]
            if free and evaluate(comparison, tnorm, values) is False:
                variable = free[min(choice, len(free) - 1)]
                value = evaluate(solved[variable], tnorm, values)
                if not isinstance(value, Undefined) and value in variable.value.range:
                    values = values | {variable.value.name: value}
            fixed.update(point_variables(comparison) if comparison.op is Op.EQ else ())
        return values
