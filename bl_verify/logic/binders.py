"""Terms that bind variables.

A bound variable is a number: how many bound variables were introduced after it (its de Bruijn
index). So `terms.substitute` can capture nothing. To work on a body, open it at free variables,
and bind those again afterwards.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from bl_verify.base.budget import check, remembered
from bl_verify.logic.terms import Op, Term, apply, bottom_up


class Binder(NamedTuple):
    """The `value` of a binding term: what joins the body's values, and names for printing."""

    op: Op
    names: tuple[str, ...]


BINDERS = frozenset({Op.FOLD, Op.QUANTIFIED})
_STRIDE = 500


class Named(NamedTuple):
    """In place of a `Binder`, while its variables still stand in the operands by name."""

    op: Op
    names: tuple[str, ...]
    variables: tuple[Term, ...]


def bound(root: Term) -> Term:
    """The term with the variables of each `Named` binder bound, in one pass however they nest."""
    new: dict[tuple[Term, int, int], Term] = {}
    scopes: dict[tuple[Term, int, int], int] = {}
    levels: dict[Term, int] = {}
    stack = [(root, 0, 0)]
    while stack:
        term, depth, scope = key = stack.pop()
        if key in new:
            continue
        if not term.args:
            new[key] = Term(Op.BOUND, (), depth - levels[term] - 1) if term in levels else term
            continue
        value = term.value
        if isinstance(value, Named):
            levels.update(zip(value.variables, count(depth)))
            scope, value = scopes.setdefault(key, len(scopes) + 1), Binder(*value[:2])
        depth += len(value.names) if term.op in BINDERS else 0
        inner = [(arg, depth, scope) for arg in term.args]
        if missing := [each for each in inner if each not in new]:
            stack += [key, *missing]
            continue
        args = tuple(new[each] for each in inner)
        is_same = args == term.args and value is term.value
        new[key] = term if is_same else apply(term.op, *args, value=value)
        if not len(new) % _STRIDE:
            check()
    return new[root, 0, 0]


@remembered
def opened(term: Term, values: tuple[Term, ...]) -> tuple[Term, ...]:
    """A binding term's operands, with these values for its variables."""
    new: dict[tuple[Term, int], Term] = {}
    stack = [(root, 0) for root in term.args]
    while stack:
        part, depth = key = stack.pop()
        if key in new:
            continue
        inner = depth + len(part.value.names) if part.op in BINDERS else depth
        if not part.args:
            is_own = part.op is Op.BOUND and part.value >= depth
            new[key] = values[depth - part.value - 1] if is_own else part
        elif missing := [(arg, inner) for arg in part.args if (arg, inner) not in new]:
            stack += [key, *missing]
        else:
            args = tuple(new[arg, inner] for arg in part.args)
            new[key] = part if args == part.args else apply(part.op, *args, value=part.value)
            if not len(new) % _STRIDE:
                check()
    return tuple(new[root, 0] for root in term.args)


def outermost(term: Term) -> tuple[Term, ...]:
    """For `subterms`: a term's operands, unless it binds variables in them."""
    return () if term.op in BINDERS else term.args


def rebuilt(term: Term, args: Sequence[Term]) -> Term:
    """For `bottom_up` over `outermost`: the term with these operands."""
    return term if term.op in BINDERS else apply(term.op, *args, value=term.value)


def is_closed(root: Term) -> bool:
    """Whether each bound variable in the term is bound in it."""

    def reach(term: Term, inner: list[int]) -> int:
        own = len(term.value.names) if term.op in BINDERS else 0
        return term.value + 1 if term.op is Op.BOUND else max([own, *inner]) - own

    return not bottom_up(root, reach)
