"""The laws of folds, and induction. Each gives a condition that is true at every point.

An index is any whole number, and a family has some truth value at each.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from bl_verify.kernel.rejection import require
from bl_verify.kernel.sequents import equal, provided
from bl_verify.logic.folds import Fold, IndexRange
from bl_verify.logic.terms import (
    ALWAYS,
    NEVER,
    ONE,
    ZERO,
    Op,
    Term,
    all_of,
    apply,
    substitute,
    subterms,
    var,
)
from bl_verify.logic.variables import WHOLES, Variable

TOTALS = {Op.ADD: ZERO, Op.MUL: ONE, Op.TNORM: ONE}
EXTREMES = {Op.MIN: None, Op.MAX: None, Op.AND: ALWAYS, Op.OR: NEVER}


def is_index(root: Term) -> bool:
    """Whether it is whole by its very form."""
    ring = (Op.ADD, Op.SUB, Op.MUL)
    return all(
        term.op in ring
        or term.range is WHOLES
        or (term.op is Op.CONST and term.value.denominator == 1)
        for term in subterms(root, operands=lambda term: term.args if term.op in ring else ())
    )


def is_counter(term: Term) -> bool:
    return term.range is WHOLES and not term.args


def counters(term: Term) -> list[Term]:
    """A variable for each index of a fold, which occurs nowhere in it."""
    taken = {part.value.name for part in subterms(term) if part.range is WHOLES}
    names = (f"#{at}" for at in range(len(taken) + len(term.value.names)))
    free = [var(name, WHOLES) for name in names if name not in taken]
    return free[: len(term.value.names)]


def witness(term: Term) -> list[Term]:
    """The first indices at which an extreme is reached, or 0s if there are none."""
    require(term.op is Op.FOLD and term.value.op in EXTREMES, "only an extreme has a witness")
    return [
        Term(Op.VAR, (term,), Variable.of("witness", (at,), WHOLES))
        for at in range(len(term.value.names))
    ]


def _at(term: Term, indices: Sequence[Term]) -> Fold:
    require(len(indices) == len(witness(term)), "the fold has another number of indices")
    require(all(map(is_index, indices)), "an index must be whole")
    return Fold.of(term, indices)


def bounds(term: Term, *indices: Term) -> Term:
    """An extreme bounds each of its members."""
    fold = _at(term, indices)
    pair = (term, fold.body) if fold.op in (Op.MIN, Op.AND) else (fold.body, term)
    return provided(fold.domain, Term(Op.IMPLIES if term.is_condition else Op.LE, pair))


def reached(term: Term, *indices: Term) -> Term:
    """An extreme is one of its members, if it has one, as it may at these indices."""
    fold = _at(term, witness(term))
    is_reached = all_of([fold.domain, equal(term, fold.body)])
    if unit := EXTREMES[fold.op]:
        return Term(Op.OR, (equal(term, unit), is_reached))
    return provided(_at(term, indices).domain, is_reached)


def unfolded(term: Term) -> Term:
    """A total of nothing is its unit, and any other is its last member joined to the rest."""
    require(term.op is Op.FOLD and term.value.op in TOTALS, "only a total unfolds")
    fold = Fold.of(term, counters(term))
    op, ((index, first, last), *inner), body, passes = fold
    if inner:
        body = Fold(op, tuple(inner), body, passes).closed()
    elif passes is not ALWAYS:
        body = Term(Op.IF, (passes, body, TOTALS[op]))
    shorter = IndexRange(index, first, Term(Op.SUB, (last, ONE)))
    joined = fold._replace(ranges=(shorter, *inner)).closed(), substitute(body, {index: last})
    is_empty = Term(Op.LT, (last, first))
    return Term(Op.IF, (is_empty, equal(term, TOTALS[op]), equal(term, Term(op, joined))))


def instance(term: Term, values: Mapping[Term, Term]) -> Term:
    is_whole = all(is_counter(counter) and is_index(value) for counter, value in values.items())
    require(is_whole, "only a whole number can be put for a counter")
    return substitute(term, values)


def replaced(term: Term, counter: Term, one: Term, other: Term) -> Term:
    """Equal indices can be put for each other."""
    pair = instance(term, {counter: one}), instance(term, {counter: other})
    return provided(equal(one, other), equal(*pair))


def induction(condition: Term, counter: Term, start: Term) -> tuple[Term, Term, Term]:
    """A base case and a step, and what follows if both are true at every point."""
    require(counter not in subterms(start), "the start must not depend on the counter")
    has_begun = Term(Op.LE, (start, counter))
    following = instance(condition, {counter: apply(Op.ADD, counter, ONE)})
    step = provided(Term(Op.AND, (has_begun, condition)), following)
    return instance(condition, {counter: start}), step, provided(has_begun, condition)
