"""Why a condition fails at a point, from the values that the exact semantics found there."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from bl_verify.language.numbers import show_briefly
from bl_verify.language.printer import show
from bl_verify.language.refusals import OF_NOTHING, fault_of, likely_slip
from bl_verify.logic.binders import outermost
from bl_verify.logic.populations import Column, given_in
from bl_verify.logic.semantics import Undefined
from bl_verify.logic.terms import AVERAGES, COMPARISONS, ON_TRUTH_VALUES, ZERO, Op, Term, subterms

WIDTH = 200
_MOST_SIDES = 12


def compared(condition: Term) -> list[Term]:
    """The formulas that are compared, or that must be 1 (with their operands)."""
    shown: list[Term] = []
    for term in subterms(condition, operands=lambda t: [a for a in outermost(t) if a.is_condition]):
        if term.op is Op.HOLDS:
            shown += [*_operands(term.args[0]), term.args[0]]
        elif term.op in COMPARISONS:
            shown += term.args
    return [term for term in dict.fromkeys(shown) if term.args]


def _operands(term: Term) -> tuple[Term, ...]:
    return () if term.op in AVERAGES else outermost(term)


def sides(condition: Term, values: dict[Term, Any]) -> tuple[tuple[str, Any], ...]:
    worth = [term for term in compared(condition) if not isinstance(values[term], Undefined)]
    return tuple((show(term, WIDTH), values[term]) for term in worth[-_MOST_SIDES:])


def fault(undefined: Undefined, values: dict[Term, Any]) -> str:
    term, operand = undefined
    if term.op in AVERAGES:
        return f"`{show(term, WIDTH)}` has no value: nobody meets `{show(given_in(term), WIDTH)}`"
    if not isinstance(found := values[operand], Column):
        return _outside_its_domain(undefined, found)
    found = next(x for x, own in zip(found, values[term], strict=True) if own == undefined)
    return f"for somebody, {_outside_its_domain(undefined, found)}"


def _outside_its_domain(undefined: Undefined, found: Any) -> str:
    term, operand = undefined
    if term.op not in ON_TRUTH_VALUES:
        return f"`{show(term, WIDTH)}` {fault_of(term, show_briefly(found))}"
    value = f" {show_briefly(found)}, which is" if operand.args else ""
    cause = f"`{show(operand, WIDTH)}` is{value} outside [0,1], where a truth value must lie"
    return f"{cause} ({slip})" if (slip := likely_slip(term)) else cause


def with_empty_mean(reason: str, spellings: Mapping[str, Term]) -> str:
    """A mean of nothing expands to `0 / 0`. If there is one, the reason names it."""
    nothing = Term(Op.DIV, (ZERO, ZERO))
    plain = f"`{show(nothing)}` {fault_of(nothing)}"
    for text in (text for text, term in spellings.items() if term is nothing):
        remark = f" {OF_NOTHING}" if text.startswith("mean(") else ""
        return reason.replace(plain, f"`{text}` {fault_of(nothing)}{remark}")
    return reason
