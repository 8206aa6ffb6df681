"""Putting derived families in place of a claim's own, whose members are truth values."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from bl_verify.logic.binders import outermost, rebuilt
from bl_verify.logic.folds import Fold, fresh_indices, is_power
from bl_verify.logic.instances import family_of, indices_of
from bl_verify.logic.quantifiers import Quantified, fresh_variables
from bl_verify.logic.terms import ALWAYS, ONE, ZERO, Op, Term, all_of, apply, bottom_up

# By a family's name: its member at some indices.
Families = Mapping[str, Callable[[Sequence[Term]], Term]]


class Filled(NamedTuple):
    """A term, and the condition that each member which was put into it lies in [0,1]."""

    term: Term
    in_unit: Term


def with_members(root: Term, families: Families, depth: int = 0) -> Filled:
    """Each binder is opened first, so a member's own folds can capture no index."""
    needs: list[Term] = []

    def step(term: Term, args: list[Term]) -> Term:
        if (indices := indices_of(term)) and family_of(term) in families:
            member = families[family_of(term)](indices)
            needs.append(all_of([apply(Op.LE, ZERO, member), apply(Op.LE, member, ONE)]))
            return member
        if term.op is Op.QUANTIFIED:  # No index depends on its variables.
            opened = Quantified.of(term, fresh_variables(term))
            filter, body = (with_members(x, families, depth) for x in (opened.filter, opened.body))
            needs.extend((filter.in_unit, body.in_unit))
            return opened._replace(filter=filter.term, body=body.term).closed(term.value.names)
        if term.op is Op.FOLD:  # Its ends and its filter speak only of indices.
            fold = Fold.of(term, fresh_indices(term, f"derived{depth}"))
            body = with_members(fold.body, families, depth + 1)
            if body.in_unit is ALWAYS or is_power(term):
                needs.append(body.in_unit)
            else:
                needs.append(fold._replace(op=Op.AND, body=body.in_unit).closed(term.value.names))
            return fold._replace(body=body.term).closed(term.value.names)
        return rebuilt(term, args)

    return Filled(bottom_up(root, step, outermost), all_of(dict.fromkeys(needs)))
