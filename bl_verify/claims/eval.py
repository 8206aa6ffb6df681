"""Exact values at a point."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from bl_verify.base import budget, limits
from bl_verify.base.errors import InputError, described, did_you_mean
from bl_verify.claims.logics import tnorms_of
from bl_verify.claims.results.outcome import Evaluations
from bl_verify.claims.results.result import Evaluation
from bl_verify.language import explanation
from bl_verify.language.arguments import Reader, Texts, names_at
from bl_verify.language.calls import names_of, spelled
from bl_verify.language.numbers import read_values
from bl_verify.language.printer import show
from bl_verify.language.scope import Definition
from bl_verify.logic.binders import outermost
from bl_verify.logic.items import DefCall, Fairness
from bl_verify.logic.logics import OneTNorm
from bl_verify.logic.populations import outside_averages
from bl_verify.logic.quantifiers import is_quantified
from bl_verify.logic.semantics import Undefined, trace
from bl_verify.logic.terms import AVERAGES, Op, Term, subterms, variable_ranges


class GivenPoint(NamedTuple):
    """As the caller gave them: the values are not yet read."""

    values: dict[str, object]
    sizes: dict[str, int | str]
    logic: Texts | None


def read_given(
    values: Mapping[str, object] | str | None,
    named: Mapping[str, object],
    size: Mapping[str, int | str] | None,
    logic: Texts | None,
) -> GivenPoint:
    """A printed counterexample brings its sizes and its t-norm, unless others are given."""
    sizes: Mapping[str, int | str] = {}
    if isinstance(values, str):
        from bl_verify.language.points import read_point

        values, sizes, printed_logic = read_point(values)
        logic = logic or printed_logic
    for given_as in (values, size):
        if given_as is not None and not hasattr(given_as, "items"):
            cause = f"values and sizes are given in a dict, not in {described(given_as)}"
            raise InputError(cause, hint='as in eval("X", {"X": 0.5}) or size={"n": 2}')
    return GivenPoint({**(values or {}), **named}, {**sizes, **(size or {})}, logic)


def at_point(expression: str, reader: Reader, given: GivenPoint) -> Evaluations:
    term = reader.term(expression, local=names_at(given.sizes))
    for part in (x for x in subterms(term) if x.op in AVERAGES):
        cause = f"`{show(part, 80)}` cannot be evaluated at a point: it speaks of a population"
        raise InputError(cause, hint="give its people with --table FILE")
    values = values_for(reader, term, given.values)
    tracer = trace_with_quantifiers if is_quantified(term) else trace
    return Evaluations(
        evaluation_of(term, tnorm, tracer(term, tnorm, values), reader.log.made)
        for tnorm in tnorms_of(given.logic, reader.tnorms)
    )


def values_for(reader: Reader, term: Term, values: Mapping[str, object]) -> dict[str, Any]:
    """Exact numbers, with one for each variable of the term."""
    ranges = variable_ranges(term)
    given = read_values(values, lambda x: ranges.get(x) or reader.range_of(x))
    for name in reader.written():
        if name in given and isinstance(reader.meaning(name), Definition | Fairness):
            hint = "leave this value out, or give the variable another name"
            raise InputError(f"`{name}` is defined by an import, so it takes no value", hint=hint)
    for name in ranges:
        if name not in given:
            unused = did_you_mean(name, given.keys() - ranges)
            raise InputError(f"`{name}` has no value", hint=unused or f"give one, as in {name}=1/2")
    return given


def trace_with_quantifiers(
    term: Term, tnorm: OneTNorm, values: Mapping[str, Any]
) -> dict[Term, Any]:
    from bl_verify.prover.quantifiers.evaluation import Point, Unevaluated

    try:
        with budget.timeout(limits.DEFAULT_TIMEOUT):
            return Point(tnorm, values).trace(term)
    except (Unevaluated, budget.Exhausted) as failure:
        cause = f"the value of a quantifier in {tnorm} was not found: {failure}"
        raise InputError(cause, hint="`bound` and `prove` take a longer --timeout") from None


def evaluation_of(
    term: Term, tnorm: OneTNorm, found: dict[Term, Any], calls: list[DefCall]
) -> Evaluation:
    """From the value of each subterm, but for those inside a quantifier or an average."""
    known = {part: None if isinstance(x, Undefined) else x for part, x in found.items()}
    outer = subterms(term, operands=lambda part: outside_averages(part) and outermost(part))
    parts = [part for part in outer if part is term or (part.args and part.op is not Op.HOLDS)]
    spellings = spelled(calls, set(outer))

    def rows(names: dict[Term, str] | None) -> tuple[tuple[str, Any], ...]:
        shown = parts[-limits.SUBFORMULAS_SHOWN :]
        return tuple((show(part, explanation.WIDTH, names), known[part]) for part in shown)

    return Evaluation(
        logic=str(tnorm),
        value=known[term],
        subformulas=rows(None),
        reason=_fault(found, term, spellings) if known[term] is None else None,
        definitions=tuple((text, known[part]) for text, part in spellings.items()),
        _own_subformulas=rows(names_of(spellings)) if spellings else (),
    )


def _fault(found: dict[Term, Any], term: Term, spellings: dict[str, Term]) -> str:
    return explanation.with_empty_mean(explanation.fault(found[term], found), spellings)
