"""Derived families: their indices, and putting them in place of a claim's own families."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from bl_verify.logic.binders import outermost, rebuilt
from bl_verify.logic.folds import POWER_NAMES, Fold, IndexRange, fresh_indices, is_power
from bl_verify.logic.instances import family_of, indices_of
from bl_verify.logic.quantifiers import Quantified, fresh_variables
from bl_verify.logic.terms import (
    ALWAYS,
    ONE,
    ZERO,
    Op,
    Term,
    all_of,
    apply,
    as_condition,
    bottom_up,
    bounds_on,
    is_guarded,
    substitute,
    subterms,
    var,
)
from bl_verify.logic.variables import WHOLES, VariableRange

# By a family's name: its member at some indices.
Families = Mapping[str, Callable[[Sequence[Term]], Term]]
_Multiples = dict[Term, Fraction]


class Filled(NamedTuple):
    """A term, and the condition that each member which was put into it lies in its range."""

    term: Term
    in_range: Term


def needs_of(x: Term, range: VariableRange) -> list[Term]:
    """What must be shown of a formula that is put for a variable: at least, that it is defined."""
    return bounds_on(x, range) or ([apply(Op.EQ, x, x)] if x.args else [])


def with_members(root: Term, families: Families, depth: int = 0) -> Filled:
    """Each binder is opened first, so a member's own folds can capture no index."""
    needs: list[Term] = []

    def step(term: Term, args: list[Term]) -> Term:
        if (indices := indices_of(term)) and family_of(term) in families:
            member = families[family_of(term)](indices)
            needs.append(all_of(needs_of(member, term.value.range)))
            return member
        if term.op is Op.QUANTIFIED:  # No index depends on its variables.
            opened = Quantified.of(term, fresh_variables(term))
            filter, body = (with_members(x, families, depth) for x in (opened.filter, opened.body))
            needs.extend((filter.in_range, body.in_range))
            return opened._replace(filter=filter.term, body=body.term).closed(term.value.names)
        if term.op is Op.FOLD:  # Its ends and its filter speak only of indices.
            fold = Fold.of(term, fresh_indices(term, f"derived{depth}"))
            body = with_members(fold.body, families, depth + 1)
            if body.in_range is ALWAYS or is_power(term):
                needs.append(body.in_range)
            else:
                needs.append(fold._replace(op=Op.AND, body=body.in_range).closed(term.value.names))
            return fold._replace(body=body.term).closed(term.value.names)
        return rebuilt(term, args)

    return Filled(bottom_up(root, step, outermost), all_of(dict.fromkeys(needs)))


def at_natural_indices(
    member: Term, indices: Sequence[Term], ranges: Mapping[Term, IndexRange]
) -> Term:
    """A member that is undefined where an index is negative, as that of any other family is."""
    doubtful = [x for x in indices if x.args and not _is_natural(x, ranges)]
    reached = subterms(member, operands=_always_reached) if doubtful else []
    checked = {index for term in reached if term.op is Op.ELEMENT for index in term.args}
    for index in (each for each in doubtful if each not in checked):
        span = IndexRange(var("#natural", WHOLES), ONE, index)
        undefined = Fold(Op.MUL, (span,), ZERO).closed(POWER_NAMES)
        otherwise = as_condition(undefined) if member.is_condition else undefined
        member = apply(Op.IF, apply(Op.LE, ZERO, index), member, otherwise)
    return member


def _always_reached(term: Term) -> tuple[Term, ...]:
    return term.args[:1] if is_guarded(term) else outermost(term)


def _is_natural(index: Term, ranges: Mapping[Term, IndexRange]) -> bool:
    """Whether that is evident, once each fold's index is put at the end that makes it least."""
    for variable, (_, first, last) in reversed([*ranges.items()]):
        if variable in subterms(index) and (found := bottom_up(index, _multiples)):
            index = substitute(index, {variable: first if found[variable] > 0 else last})
    return (found := bottom_up(index, _multiples)) is not None and min(found.values()) >= 0


def _multiples(term: Term, args: list[_Multiples | None]) -> _Multiples | None:
    """Of each variable and of 1, if the term is their sum."""
    match term.op, args:
        case Op.CONST, _:
            return {ONE: term.value}
        case _, []:
            return {term: Fraction(1)}
        case Op.ADD | Op.SUB, [dict(f), dict(g)]:
            sign = 1 if term.op is Op.ADD else -1
            return {x: f.get(x, 0) + sign * g.get(x, Fraction(0)) for x in f | g}
        case Op.MUL, [dict(f), dict(g)] if [ONE] in ([*f], [*g]):
            number, other = (f, g) if [*f] == [ONE] else (g, f)
            return {x: number[ONE] * c for x, c in other.items()}
    return None
