"""Warnings for a variable that ranges over [0,1], where its assumptions suggest a real one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from bl_verify.base import budget
from bl_verify.kernel.definedness import defined, in_unit
from bl_verify.language.printer import show
from bl_verify.logic.binders import outermost
from bl_verify.logic.instances import element, indices_of
from bl_verify.logic.logics import Logic
from bl_verify.logic.ranges import intervals
from bl_verify.logic.terms import (
    ON_TRUTH_VALUES,
    ONE,
    ZERO,
    Op,
    Term,
    all_of,
    apply,
    conjuncts,
    substitute,
    subterms,
    unit_variables,
)
from bl_verify.logic.variables import REALS
from bl_verify.prover.answers import Found
from bl_verify.prover.decisions import holds
from bl_verify.prover.search import search
from bl_verify.prover.solving.solver import run_of

_STEPS, _MOST_NAMES, _WIDTH = budget.SECOND / 2, 6, 60
_SIDES = {Op.LE: 1, Op.GE: -1}


def range_warnings(
    assumptions: Sequence[Term],
    others: Sequence[Term],
    logic: Logic,
    timeout: float,
    *,
    is_vacuous: bool,
) -> tuple[str, ...]:
    """Each is established by the prover. One that is not soon decided is not given."""
    tight = [] if is_vacuous else [*filter(_is_tight, conjuncts(all_of(assumptions)))]
    if not (is_vacuous or tight):
        return ()
    found: list[str] = []
    with run_of(timeout), budget.optional(_STEPS):
        numbers = _used_as_numbers(*assumptions, *others)
        if is_vacuous:
            found += _only_outside(all_of(assumptions), numbers, logic)
        pinned = (pair for each in tight for pair in _pinned(each, numbers, logic))
        for name, warning in pinned:
            numbers.remove(name)
            found.append(warning)
    return tuple(found)


def _is_tight(condition: Term) -> bool:
    """Whether it is a `<=` that the intervals of its sides leave no room in."""
    if condition.op not in _SIDES:
        return False
    spans = intervals(condition)
    low, high = (spans[side] for side in condition.args[:: _SIDES[condition.op]])
    return bool(low and high and low[0] >= high[1])


def _used_as_numbers(*roots: Term) -> list[str]:
    """The names in [0,1] that no connective takes, and that are not asserted."""
    parts = subterms(*roots)
    taken = (x for t in parts if t.op in ON_TRUTH_VALUES or t.op is Op.HOLDS for x in t.args)
    truth_values = {x.value.family for x in taken if x.range}
    names = dict.fromkeys(x.value.family for x in unit_variables(*roots))
    return [name for name in names if name not in truth_values]


def _widened(condition: Term, names: Sequence[str]) -> dict[Term, Term]:
    return {
        x: element(x.value.family, indices_of(x), REALS)
        for x in unit_variables(condition)
        if x.value.family in names
    }


def _is_met(condition: Term, widened: dict[Term, Term], logic: Logic) -> bool:
    wide = substitute(condition, widened)
    return isinstance(search(all_of([defined(wide), wide]), logic, polish=False), Found)


def _only_outside(premise: Term, numbers: list[str], logic: Logic) -> Iterator[str]:
    """As few names as will do are widened."""
    names = [name for name in numbers if _widened(premise, [name])]
    if names and _is_met(premise, _widened(premise, names), logic):
        for name in names[::-1] if len(names) <= _MOST_NAMES else ():
            fewer = [each for each in names if each != name]
            names = fewer if fewer and _is_met(premise, _widened(premise, fewer), logic) else names
        yield f"the assumptions can only be met outside [0,1]; {_advice(premise, names)}"


def _pinned(condition: Term, numbers: list[str], logic: Logic) -> Iterator[tuple[str, str]]:
    """An inequality that holds a variable at an end, and would not if that were real."""
    for x in subterms(condition, operands=outermost):
        if x.range and (name := x.value.family) in numbers:
            ends = (end for end in (ZERO, ONE) if holds(apply(Op.EQ, x, end), [condition], logic))
            beyond = all_of([condition, apply(Op.NOT, in_unit(x))])
            if (end := next(ends, None)) and _is_met(beyond, _widened(beyond, [name]), logic):
                fault = f"`{show(condition, _WIDTH)}` only leaves {x.value.name} = {end.value}"
                yield name, f"{fault}, since it ranges over [0,1]; {_advice(condition, [name])}"
                return


def _advice(condition: Term, names: list[str]) -> str:
    counts = {x.value.family: len(x.value.indices) for x in unit_variables(condition)}
    declared = [f"{x}[{',' * (counts[x] - 1)}]" if counts[x] else x for x in names[:_MOST_NAMES]]
    return f"for any number, declare `real {', '.join(declared)}`, or give --real"
