"""The exact value of each `Pr` and `mean` over a table's people.

Whole columns are computed at once. Where that cannot be exact, as for a logarithm, the exact
semantics takes the distinct rows one by one.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from bl_verify.base.errors import InputError, TooLarge
from bl_verify.claims.eval import trace_with_quantifiers
from bl_verify.fairness.evaluation.people import TablePeople
from bl_verify.fairness.summands import classical, summands_of, trace_around
from bl_verify.language.printer import show
from bl_verify.logic.logics import OneTNorm
from bl_verify.logic.populations import PEOPLE, Population, attributes, personal_terms
from bl_verify.logic.quantifiers import is_quantified
from bl_verify.logic.semantics import Undefined, trace
from bl_verify.logic.terms import (
    AVERAGES,
    IRRATIONAL,
    LOGIC_DEPENDENT,
    Op,
    Term,
    const,
    has_a_value,
    substitute,
    substitutions,
    subterms,
)
from bl_verify.numeric.exact import ExactRows

MOST_ONE_BY_ONE, MOST_IRRATIONAL = 100_000, 200
_ONE_BY_ONE = LOGIC_DEPENDENT | IRRATIONAL | AVERAGES | {Op.CALL}


def trace_on(
    people: TablePeople, term: Term, tnorm: OneTNorm, values: Mapping[str, Any]
) -> dict[Term, Any]:
    """As `semantics.trace`. Inside an average, it has only what explains a fault."""
    averages: dict[Term, Any] = {}
    faults: dict[Undefined, dict[Term, Any]] = {}
    for average in (part for part in subterms(term) if part.op in AVERAGES):
        if any(part.op is Op.BOUND for part in subterms(average)):
            cause = "a quantifier's variable cannot stand inside `Pr` or `mean` on a table"
            raise InputError(cause, hint="give it a value, and evaluate again for each")
        known = {x: values[x.value.name] for x in subterms(average) if has_a_value(x)} | averages
        found = _average(people, average, known, tnorm, values)
        if isinstance(value := averages.setdefault(average, found[average]), Undefined):
            faults.setdefault(value, found)
    if is_quantified(term):
        found = _around_quantifiers(term, averages, tnorm, values)
    else:
        found = trace_around(term, tnorm, values, averages.__getitem__)
    return (faults.get(found[term], {}) if isinstance(found[term], Undefined) else {}) | found


def _around_quantifiers(
    term: Term, averages: dict[Term, Any], tnorm: OneTNorm, values: Mapping[str, Any]
) -> dict[Term, Any]:
    for average, value in averages.items():
        if not isinstance(value, Fraction):
            cause = f"`{show(average, 80)}` is no fraction here, so no quantifier can take it"
            raise InputError(cause, hint="evaluate it alone first")
    new = substitutions([term], {average: const(value) for average, value in averages.items()})
    found = trace_with_quantifiers(new[term], tnorm, values)
    known = {old: part.value for old, part in new.items() if part.op is Op.CONST}
    return found | known | {old: found[part] for old, part in new.items() if part in found}


def _average(
    people: TablePeople,
    average: Term,
    known: Mapping[Term, Any],
    tnorm: OneTNorm,
    values: Mapping[str, Any],
) -> dict[Term, Any]:
    """`known` has the values of its variables, and of the averages inside it."""
    numbers = {part: const(value) for part, value in known.items() if isinstance(value, Fraction)}
    plain = classical(substitute(average, numbers))
    inner = subterms(*plain.args)
    if not any(part.op in _ONE_BY_ONE or has_a_value(part) for part in inner):
        rows = ExactRows(people.rows, lambda name: people.columns[name.value.name])
        whole, total, faulty = (rows.number(x).times(people.weights) for x in summands_of(plain))
        if rows.exact and not faulty.total(people.rows):
            weight = whole.total(people.rows)
            value = total.total(people.rows) / weight if weight else Undefined(average, average)
            return {average: value}
    return trace(average, tnorm, {**values, PEOPLE: _distinct(people, average)})


def _distinct(people: TablePeople, average: Term) -> Population:
    columns = {x.value.name: people.columns[x.value.name] for x in attributes(average)}
    each = (people.weights, *columns.values())
    weights = Counter[tuple[int, ...]]()
    for weight, *row in zip(
        *(np.broadcast_to(x.tops, people.rows).tolist() for x in each), strict=True
    ):
        weights[tuple(row)] += weight
    is_irrational = any(part.op in IRRATIONAL for part in personal_terms(average))
    if len(weights) > (most := MOST_IRRATIONAL if is_irrational else MOST_ONE_BY_ONE):
        cause = (
            f"`{show(average, 80)}` must be computed row by row, and there are {len(weights):,} "
            f"distinct rows; the limit is {most:,}"
        )
        raise TooLarge(cause, hint="round the scores; or make it a rate of an audit, which rounds")
    values = {
        name: [Fraction(row[at], column.bottom) for row in weights]
        for at, (name, column) in enumerate(columns.items())
    }
    return Population.of(values, weights.values())
