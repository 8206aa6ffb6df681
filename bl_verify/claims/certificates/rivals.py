"""Ruling out `standard` for a definition that is not written with a factor.

Such a definition is standard if an evident factor serves, and only otherwise convertible. So each
evident factor needs a point where it fails. A record need not give one that is easy to find.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from random import Random

from bl_verify.base import budget
from bl_verify.claims.certificates.demands import Subject
from bl_verify.claims.standard_form.factors import factor_of
from bl_verify.claims.standard_form.questions import Questions
from bl_verify.claims.standard_form.witnesses import equation_5, evident_factors, gives_the_bias
from bl_verify.kernel.certificates.points import Example, confirm_counterexample
from bl_verify.kernel.rejection import Rejected
from bl_verify.logic.items import Claim, Fairness
from bl_verify.logic.logics import BASE_LOGICS, Logic, OneTNorm
from bl_verify.logic.sizes import Size
from bl_verify.logic.spread import spread
from bl_verify.logic.terms import variable_ranges
from bl_verify.logic.variables import VariableRange
from bl_verify.prover.verdicts import Verdict

_POINTS = 2_000
_VALUES = [Fraction(n, 1000) for n in (0, 1, 10, 100, 250, 333, 500, 667, 750, 900, 990, 1000)]


def rivals_of(subject: Subject, verdict: str) -> list[list[Claim]]:
    """For each factor that must be ruled out, the claims that would all hold if it served."""
    item, logic = subject
    if verdict != Verdict.CONVERTIBLE or not isinstance(item, Fairness) or factor_of(item):
        return []
    claim = Questions(item, logic).claim
    return [
        list(filter(None, [claim(equation_5(item, factor)), claim(gives_the_bias(item, factor))]))
        for factor in dict.fromkeys(evident_factors(item, logic))
    ]


def failure_of(rival: list[Claim], logic: Logic, given: list[Example]) -> Example | None:
    """A point, given or guessed, at which the kernel finds one of the claims false."""
    for example in chain(given, _guesses(rival, logic, given)):
        budget.check()
        for claim in rival:
            with suppress(Rejected):
                confirm_counterexample(claim, logic, example)
                return example
    return None


def _guesses(rival: list[Claim], logic: Logic, given: list[Example]) -> Iterator[Example]:
    """The same on each run. Some stay near a given point, which may meet narrow assumptions."""
    names: dict[Size, dict[str, VariableRange]] = {}
    for statement in (each for claim in rival for each in claim.statements):
        terms = [*statement.assumptions, *(goal.condition for goal in statement.goals)]
        names.setdefault(statement.size, {}).update(variable_ranges(*terms))
    draw, tnorms = Random(0), [logic] if isinstance(logic, OneTNorm) else BASE_LOGICS
    for _ in range(_POINTS if names else 0):
        size, near = draw.choice([*names]), draw.choice([{}, *(each.values for each in given)])
        values = {
            name: near[name]
            if name in near and draw.random() < 0.7
            else spread(draw.choice(_VALUES), names[size][name])
            for name in sorted(names[size])
        }
        yield Example(draw.choice(tnorms), values, size)
