"""The laws of an ordered monoid. Each is true at every point, in every left-continuous t-norm."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

from bl_verify.kernel.laws.truth_values import clamped, factors
from bl_verify.kernel.rejection import require
from bl_verify.kernel.sequents import equal, plain_law, provided
from bl_verify.logic.terms import ONE, Op, Term, all_of

T = TypeVar("T", bound=Hashable)


def _at_most(x: Term, y: Term) -> Term:
    require(not (x.is_condition or y.is_condition), "a condition is no truth value")
    return Term(Op.LE, (clamped(x), clamped(y)))


@plain_law
def adjoint(term: Term, z: Term) -> Term:
    """`x & z <= y` just if `z <= x -> y`."""
    require(term.op is Op.RESIDUUM, "this is no residuum")
    x, y = term.args
    return equal(_at_most(Term(Op.TNORM, (x, z)), y), _at_most(z, term))


@plain_law
def reaches(term: Term, z: Term) -> Term:
    """With s, each z above `e_inf(s, e)` reaches `s & e`, and none below it."""
    require(term.op is Op.E_INF, "this is no `e_inf`")
    is_below = _at_most(z, term)
    does = _at_most(Term(Op.TNORM, term.args), Term(Op.TNORM, (term.args[0], z)))
    return all_of([provided(does, _at_most(term, z)), Term(Op.OR, (is_below, does))])


@plain_law
def powers(low: Term, high: Term) -> Term:
    """Equal powers are in the order of their bases."""
    require(low.op is high.op is Op.POWER and low.value == high.value, "these are no equal powers")
    return provided(_at_most(*low.args, *high.args), _at_most(low, high))


def leads_to(
    start: Mapping[T, int], end: Mapping[T, int], path: Iterable[Mapping[T, int]], ones: set[T]
) -> bool:
    """Whether `end` is among the factors of `start`, once each part of the path is replaced by the
    next. The factors in `ones` do not count."""
    first, last, *parts = (
        Counter({x: k for x, k in each.items() if x not in ones}) for each in (start, end, *path)
    )
    for low, high in zip(parts[::2], parts[1::2], strict=True):
        if not low <= first:
            return False
        first = first - low + high
    return last <= first


@plain_law
def monotone(start: Term, end: Term, ones: Term, *path: Term) -> Term:
    """A conjunction rises when some factors are replaced by no less, or are left out."""
    first, last, units, *parts = map(factors, (start, end, ones, *path))
    require(leads_to(first, last, parts, {*units, ONE}), "this path does not lead there")
    steps = (_at_most(low, high) for low, high in zip(path[::2], path[1::2], strict=True))
    return provided(all_of([*(_at_most(ONE, x) for x in units), *steps]), _at_most(start, end))
