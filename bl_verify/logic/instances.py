"""A statement at one size, or with other terms for its variables."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from bl_verify.base.errors import TooLarge
from bl_verify.logic.folds import written_out
from bl_verify.logic.items import Fairness, Statement
from bl_verify.logic.populations import speaks_of_people
from bl_verify.logic.sizes import Size, size_values
from bl_verify.logic.terms import (
    Op,
    Term,
    apply,
    bottom_up,
    const,
    substitute,
    subterms,
)
from bl_verify.logic.variables import UNIT_INTERVAL, Variable, VariableRange


def term_at(term: Term, size: Size) -> Term:
    return written_out(substitute(term, size_values(size)))


def at_size(general: Statement, size: Size) -> Statement | None:
    """The statement written out for one size; None if it cannot be, or is past the limits."""

    def expanded(term: Term) -> Term:
        result = term_at(term, size)
        if any(part.op in (Op.FOLD, Op.ELEMENT) for part in subterms(result)):
            raise TooLarge("a range or an index is negative or too large")
        return result

    try:
        goals = tuple(goal._replace(condition=expanded(goal.condition)) for goal in general.goals)
        return Statement(tuple(map(expanded, general.assumptions)), goals, size)
    except TooLarge:
        return None


def for_any_size(general: Statement) -> Statement | str:
    """The statement, or why the laws of folds do not apply to it."""
    goals = (goal.condition for goal in general.goals)
    if speaks_of_people(*general.assumptions, *goals, *general.needs, *general.facts):
        return "a claim about a population is decided size by size, so its sizes need an end"
    return general


def changed(item: Fairness, change: Callable[[Term], Term]) -> Fairness:
    """The definition with each of its terms changed."""
    return replace(
        item,
        expression=change(item.expression),
        membership=change(item.membership),
        discrimination=change(item.discrimination),
        assumptions=tuple(map(change, item.assumptions)),
    )


def fairness_at(item: Fairness, size: Size) -> Fairness:
    """A definition with sizes, written out for one of them."""
    sized = changed(item, lambda term: term_at(term, size))
    return replace(sized, sizes=None)


def family_of(term: Term) -> str:
    """The name of a variable, an element or a call, without its indices or arguments."""
    name: str = term.value if term.op is Op.CALL else term.value.family
    return name


def indices_of(term: Term) -> tuple[Term, ...]:
    """Those of an element or a member. Any other term has none."""
    if term.range:
        return tuple(map(const, term.value.indices))
    return term.args if term.op is Op.ELEMENT else ()


def element(family: str, indices: Iterable[Term], range: VariableRange = UNIT_INTERVAL) -> Term:
    """A member, if the indices are known."""
    return apply(Op.ELEMENT, *indices, value=Variable.of(family, (), range))


def instance(root: Term, values: Mapping[Term, Term], families: Mapping[str, Variable]) -> Term:
    """The term with values for variables and for sizes, and with other families, at once."""

    def step(term: Term, args: list[Term]) -> Term:
        if term.op is Op.CALL and (new := families.get(term.value)):
            return apply(Op.CALL, *args, value=new.family)
        if (indices := indices_of(term)) and (new := families.get(term.value.family)):
            return element(new.family, args or indices, new.range)
        return values.get(term) or apply(term.op, *args, value=term.value)

    return bottom_up(root, step)
