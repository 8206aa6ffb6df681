"""Putting other families in place of a claim's own, whose members have a range."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from bl_verify.logic.binders import outermost, rebuilt
from bl_verify.logic.folds import Fold, fresh_indices, is_power
from bl_verify.logic.instances import family_of, indices_of
from bl_verify.logic.quantifiers import Quantified, fresh_variables
from bl_verify.logic.terms import ALWAYS, Op, Term, all_of, apply, bottom_up, bounds_on
from bl_verify.logic.variables import VariableRange

# By a family's name: its member at some indices.
Families = Mapping[str, Callable[[Sequence[Term]], Term]]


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
