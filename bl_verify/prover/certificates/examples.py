"""Points at which a condition holds, read from an attempt's models and replayed exactly."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from math import gcd, lcm
from operator import attrgetter

from bl_verify.base import limits
from bl_verify.base.errors import TooLarge
from bl_verify.logic.logics import GODEL, PRODUCT, Component, Kind, TNorm
from bl_verify.logic.semantics import evaluate
from bl_verify.logic.terms import Term, are_in_range, point_variables
from bl_verify.prover.certificates.attempts import Attempt, Model, value_in
from bl_verify.prover.encodings.models import Witness
from bl_verify.prover.witnesses.shrink import shrink

_MARGINS = (Fraction(1, 4), Fraction(1, 32), Fraction(1, 10**4), Fraction(1, 10**9))
_SHRINKING_TRIES = 30


def point_in(model: Model, attempt: Attempt, condition: Term) -> Witness | None:
    """A simple point at which the condition holds, if the model suggests one."""
    terms = sorted(point_variables(condition), key=attrgetter("value"))
    names = [term.value.name for term in terms]
    works = partial(_works, condition)
    for tnorm, values in _readings(model, attempt, terms):
        if works(found := Witness(tnorm, dict(zip(names, values, strict=True)))):
            return shrink(found, works, bool(attempt.meanings.tnorm), _SHRINKING_TRIES)
    return None


def _works(condition: Term, point: Witness) -> bool:
    tnorm, values = point
    if not isinstance(tnorm, TNorm):
        return False
    is_short = max(len(tnorm.components), len(tnorm.rescaling)) <= limits.COMPONENTS
    if is_short and tnorm.is_well_formed and are_in_range(values, condition):
        with suppress(TooLarge):
            return evaluate(condition, tnorm, values) is True
    return False


def _readings(
    model: Model, attempt: Attempt, terms: list[Term]
) -> Iterator[tuple[TNorm, list[Fraction]]]:
    meanings = attempt.meanings
    if attempt.by_position and meanings.tnorm == PRODUCT:
        yield from _powers_of_a_half(model, attempt, terms)
    tiny = attempt.search.arithmetic.margin
    near = {monomial: x.limit_denominator(10**8) for monomial, x in model.items()}
    for margin in _MARGINS:  # A strict inequality is given more room than the simplex leaves it.
        wider = {m: x + (model[m] - x) / tiny * margin for m, x in near.items()}
        values = [value_in(wider, meanings.value(term)) for term in terms]
        if attempt.by_position and not meanings.tnorm:
            yield from _in_cells(wider, attempt, terms, values)
        yield meanings.tnorm or GODEL, values
    yield meanings.tnorm or GODEL, [value_in(model, meanings.value(term)) for term in terms]


def _powers_of_a_half(
    model: Model, attempt: Attempt, terms: list[Term]
) -> Iterator[tuple[TNorm, list[Fraction]]]:
    """Positions are logarithms, to any base."""
    positions = {term: position for position, _, term in attempt.placed(model)}
    zero = min(positions.values())
    costs = [-positions.get(term, Fraction(0)) for term in terms]
    finite = [cost for cost in costs if -cost > zero]
    unit = Fraction(gcd(*(c.numerator for c in finite)) or 1, lcm(*(c.denominator for c in finite)))
    if all(0 <= cost / unit <= limits.EXPONENT for cost in finite):
        yield (
            PRODUCT,
            [Fraction(-cost > zero, 2 ** int(cost / unit * (-cost > zero))) for cost in costs],
        )


def _in_cells(
    model: Model, attempt: Attempt, terms: list[Term], values: list[Fraction]
) -> Iterator[tuple[TNorm, list[Fraction]]]:
    """Each cell becomes a Lukasiewicz component, as it is, and then rescaled to the values."""
    placed, position = attempt.placed(model), attempt.meanings.position
    floors = {
        term: value_in(model, position(term).floor or position(term).at) for *_, term in placed
    }
    ranks = {bottom: at for at, bottom in enumerate(sorted(set(floors.values())))}
    if count := len(ranks) - 1:
        ends = [Fraction(at, count) for at in range(count + 1)]
        cells = tuple(Component(Kind.LUKASIEWICZ, *ends[at : at + 2]) for at in range(count))
        spread = {t: (ranks[floors[t]] + p - floors[t]) / count for p, _, t in placed}
        yield TNorm(cells), [spread.get(term, x) for term, x in zip(terms, values, strict=True)]
        graph = sorted({(x, spread[term]) for _, x, term in placed if 0 < x < 1})
        yield TNorm(cells, tuple(graph)), values
