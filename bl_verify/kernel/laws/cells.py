"""The cells of a population: people whom some averages cannot tell apart by events or tests.

A test is a `<=` with a random variable in it. The people are split by one event or test after
another, for as long as any average still has one. So the cells follow the conditions that are used.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import NamedTuple

from bl_verify.base import budget, limits
from bl_verify.base.errors import TooLarge
from bl_verify.kernel.laws.settling import are_unit, settled
from bl_verify.logic.terms import (
    ALWAYS,
    NEVER,
    ONE,
    ZERO,
    Op,
    Term,
    chain,
    subterms,
)
from bl_verify.logic.variables import EVENTS, RANDOM

_HIGHEST_POWER = 8


class Averaged(NamedTuple):
    """A formula, and the condition under which its mean is taken."""

    subject: Term
    given: Term


@dataclass(eq=False)
class Block:
    """Some of the people, and what is left of each average that any of them may count in.

    With a `pivot`, its `halves` have those who meet that and those who do not; else it is a cell.
    All of its people meet its `tests`. `events` is one of the ways to get here.
    """

    parts: dict[int, Averaged]
    tests: tuple[Term, ...] = ()
    events: dict[Term, bool] = field(default_factory=dict)
    pivot: Term | None = None
    halves: tuple[Block, ...] = ()


def blocks_of(averages: Sequence[Averaged], order: Sequence[Term]) -> list[Block]:
    """Each after its halves, so the last has everyone. The pivots in `order` are taken first."""
    new = _with_tests([*(term for each in averages for term in each), *order])
    first = [x for x in subterms(*(new[each] for each in order)) if _is_pivot(x)]
    parts = {at: Averaged(new[x], new[y]) for at, (x, y) in enumerate(averages)}
    known: dict[object, Block] = {}
    found: dict[Block, None] = {}
    stack, work = [Block(_live(parts))], 0
    while stack:
        if (block := stack[-1]).pivot or block in found:
            found[stack.pop()] = None
            continue
        terms = subterms(*(term for each in block.parts.values() for term in each))
        present = set(terms)
        events = (x for x in terms if x.range is EVENTS)
        pivots = (x for each in (first, events, filter(_is_pivot, terms)) for x in each)
        if not (pivot := next((x for x in pivots if x in present), None)):
            found[stack.pop()] = None
            continue
        budget.check(10 * len(terms))
        block.pivot, block.halves = (
            pivot,
            tuple(
                known.setdefault((*each.parts.items(), each.tests), each)
                for each in _halves(block, pivot, terms)
            ),
        )
        stack += reversed(block.halves)
        if len(known) >= 2 * limits.CELLS or (work := work + len(terms)) > limits.CELL_OPERATIONS:
            raise TooLarge(
                f"its conditions split the people into too many cells: the limit is "
                f"{limits.CELLS:,}, and fewer if the conditions are long"
            )
    return list(found)


def _is_pivot(term: Term) -> bool:
    if term.op is not Op.LE:
        return term.range is EVENTS
    return any(part.range is RANDOM for part in subterms(term))


def _live(parts: Mapping[int, Averaged]) -> dict[int, Averaged]:
    return {at: each for at, each in parts.items() if each.given is not NEVER}


def _halves(block: Block, pivot: Term, terms: list[Term]) -> Iterator[Block]:
    for is_met in (True, False):
        values = (NEVER, ALWAYS) if pivot.is_condition else (ZERO, ONE)
        new = {pivot: values[is_met]}
        for term in terms:
            if term is not pivot and not new.keys().isdisjoint(term.args):
                new[term] = settled(term.op, *[new.get(x, x) for x in term.args], value=term.value)
        parts = {at: Averaged(new.get(x, x), new.get(y, y)) for at, (x, y) in block.parts.items()}
        if pivot.is_condition:
            test = pivot if is_met else Term(Op.LT, pivot.args[::-1])
            yield Block(_live(parts), (*block.tests, test), block.events)
        else:
            yield Block(_live(parts), block.tests, block.events | {pivot: is_met})


def _with_tests(roots: list[Term]) -> dict[Term, Term]:
    """Each subterm, so spelled that a cell leaves a polynomial in random variables, if it can."""
    new: dict[Term, Term] = {}
    varying: set[Term] = set()
    for term in budget.paced(subterms(*roots)):
        args = [new[arg] for arg in term.args]
        if term.range is RANDOM or not varying.isdisjoint(term.args):
            varying.add(term)
            if term.op is Op.DIV and term.args[1] not in varying:
                new[term] = settled(Op.MUL, args[0], settled(Op.DIV, ONE, args[1]))
            elif found := _by_tests(term, args):
                new[term] = found
        if term not in new:
            new[term] = settled(term.op, *args, value=term.value) if args else term
    return new


def _by_tests(term: Term, args: list[Term]) -> Term | None:
    def at_most(x: Term, y: Term) -> Term:
        return Term(Op.LE, (x, y))

    def extreme(is_least: bool, x: Term, y: Term) -> Term:
        return Term(Op.IF, (at_most(x, y), *((x, y) if is_least else (y, x))))

    match term.op, args:
        case Op.GE, [x, y]:
            return at_most(y, x)
        case Op.LT | Op.GT, [x, y]:
            return Term(Op.NOT, (at_most(x, y) if term.op is Op.GT else at_most(y, x),))
        case Op.EQ | Op.NE | Op.HOLDS, [x, *rest]:
            y = (*rest, ONE)[0]
            equal = Term(Op.AND, (at_most(x, y), at_most(y, x)))
            return Term(Op.NOT, (equal,)) if term.op is Op.NE else equal
        case Op.ABS, [x]:
            return Term(Op.IF, (at_most(ZERO, x), x, Term(Op.NEG, (x,))))
        case Op.MIN | Op.MAX, _:
            return reduce(partial(extreme, term.op is Op.MIN), args)
        case Op.MEET | Op.JOIN, [x, y] if are_unit(*term.args):
            return extreme(term.op is Op.MEET, x, y)
        case Op.WEAK_NOT, [x] if are_unit(*term.args):
            return Term(Op.SUB, (ONE, x))
        case Op.POW, [x] if 1 <= term.value <= _HIGHEST_POWER:
            return chain(Op.MUL, [x] * term.value)
    return None
