"""How the biases of two definitions stand to each other."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from time import perf_counter

from bl_verify.base import budget, limits
from bl_verify.base.errors import InputError
from bl_verify.claims.compare.outcome import BiasComparison, Relation
from bl_verify.claims.definedness import item_is_defined
from bl_verify.claims.logics import admitted
from bl_verify.claims.results.result import Result
from bl_verify.claims.results.text import describe
from bl_verify.claims.standard_form.questions import Questions
from bl_verify.language.reals import require_one_range
from bl_verify.logic.biases import bias_of, has_truth_values, tied
from bl_verify.logic.instances import changed
from bl_verify.logic.items import Fairness
from bl_verify.logic.logics import Logic
from bl_verify.logic.sizes import SizeRange, Sizes, size_variable
from bl_verify.logic.terms import Op, Term, apply, substitute, variables
from bl_verify.prover.decisions import TOO_LATE, Decision
from bl_verify.prover.solving.solver import run_of
from bl_verify.prover.verdicts import Verdict

# By whether the first's bias is never smaller, and whether it is never greater.
_RELATIONS: dict[tuple[bool, bool], Relation] = {
    (True, True): "equal",
    (True, False): "stricter",
    (False, True): "laxer",
    (False, False): "incomparable",
}


def compared(
    items: dict[str, Fairness],
    logic: Logic,
    timeout: float,
    defined: dict[tuple[str, Logic], Decision],
) -> BiasComparison:
    """Over the points that meet the assumptions of both. `defined` keeps each item's own check."""
    began, (first, second) = perf_counter(), items
    result = BiasComparison(first=first, second=second, logic=str(logic), relation="unknown")
    if isinstance(ready := admitted(logic, timeout), str):
        return replace(result, reason=ready)
    for name, item in items.items():
        if (name, logic) not in defined:
            with run_of(timeout):
                defined[name, logic] = item_is_defined(item, ready)
    faults = [name for name in items if defined[name, logic].verdict is not Verdict.PROVED]
    if faults:
        name = min(faults, key=lambda x: defined[x, logic].verdict is not Verdict.ILL_DEFINED)
        return _without_bias(result, name, items[name], defined[name, logic])
    sizes, other = _shared_sizes(items[first].sizes, items[second])
    (one, other), _ = tied(items[first], other)
    try:
        require_one_range(x for y in (one, other) for x in (has_truth_values(y), *y.assumptions))
    except InputError as error:
        return replace(result, reason=error.cause)
    if sizes and not sizes.has(sizes.least):
        return replace(result, reason="they are stated for no size in common")
    if sizes and sizes.bounded_count > limits.SIZES:
        return replace(result, reason=f"together they have more than {limits.SIZES:,} sizes")
    both = replace(one, assumptions=(*one.assumptions, *other.assumptions), sizes=sizes)
    at_least, at_most = _both_ways(Questions(both, ready), bias_of(one), bias_of(other), timeout)
    points = [
        each.fields(None, {}, sizes)["counterexample"] if each.verdict is Verdict.REFUTED else None
        for each in (at_least, at_most)
    ]
    result = replace(
        result,
        first_smaller=points[0],
        first_greater=points[1],
        seconds=perf_counter() - began,
    )
    for decision, claim in ((at_least, "never smaller"), (at_most, "never greater")):
        if decision.verdict is Verdict.UNKNOWN:
            reason = f"it is not decided whether the first is {claim}: {decision.reason}"
            return replace(result, reason=reason)
        if decision.verdict not in (Verdict.PROVED, Verdict.REFUTED):
            return replace(
                result, reason=f"together they are {decision.verdict}: {decision.reason}"
            )
    reason_apart = _unrelated(one, other) if all(points) else None
    return replace(result, relation=_RELATIONS[not points[0], not points[1]], reason=reason_apart)


def _both_ways(ask: Questions, one: Term, other: Term, timeout: float) -> list[Decision]:
    """Whether the one is at least the other, and whether it is at most the other."""
    found = dict.fromkeys((Op.GE, Op.LE), TOO_LATE)
    with run_of(timeout), suppress(budget.Exhausted):
        schedule = budget.Schedule(found, budget.share(1 / 3))
        for relation in schedule:
            with schedule.turn():
                found[relation] = ask.decision(apply(relation, one, other))
                if found[relation].is_late:
                    budget.check()
    return list(found.values())


def _without_bias(
    result: BiasComparison, name: str, item: Fairness, decision: Decision
) -> BiasComparison:
    """The pair has no relation, for the reason that `check` gives of this item."""
    fields = decision.fields(item.place, item.places, item.sizes)
    own = Result(name=name, kind="fairness", logic=result.logic, ok=False, **fields)
    return replace(
        result,
        relation="ill-defined" if own.verdict is Verdict.ILL_DEFINED else "unknown",
        counterexample=own.counterexample,
        reason=f"`{name}` is " + "\n".join(describe(own)),
    )


def _unrelated(one: Fairness, other: Fairness) -> str | None:
    """Two definitions may be incomparable only because their rates have other names."""
    first, second = variables(one.discrimination), variables(other.discrimination)
    if not (first and second) or {*first} & {*second}:
        return None
    return (
        f"their discriminations share no variable: one has `{first[0]}`, and the other "
        f"`{second[0]}`; give the same rates the same names"
    )


def _shared_sizes(own: Sizes | None, other: Fairness) -> tuple[Sizes | None, Fairness]:
    """The sizes of both, and the other in terms of those. A size is shared by its name.

    If each has one, it is shared whatever its names are.
    """
    if not (own and other.sizes):
        return own or other.sizes, other
    spans, moved = {span.name: span for span in own}, {}
    for at, span in enumerate(other.sizes):
        name = own[0].name if len(own) == len(other.sizes) == 1 else span.name
        known = spans.setdefault(name, span)
        lasts = [each.last for each in (known, span) if each.last is not None]
        spans[name] = SizeRange(name, max(known.first, span.first), min(lasts, default=None))
        moved[size_variable(at)] = size_variable([*spans].index(name))
    return Sizes(spans.values()), changed(other, lambda term: substitute(term, moved))
