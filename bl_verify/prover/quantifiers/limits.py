"""Which roots and neighbours are worth taking as instances of a `forall`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice

from bl_verify.kernel.laws.continuity import has_a_neighbour, has_a_root
from bl_verify.kernel.laws.first_order import containing
from bl_verify.kernel.laws.folds import ABOVE, BELOW
from bl_verify.kernel.sequents import Fact, Sequent
from bl_verify.logic.binders import outermost
from bl_verify.logic.quantifiers import Quantified
from bl_verify.logic.ranges import unit_valued
from bl_verify.logic.terms import ALWAYS, COMPARISONS, ONE, ZERO, Op, Term, substitute, subterms

_MOST_ROOTS, _MOST_NEIGHBOURS = 3, 2
# The sides of t from which `x REL t` can have another truth than at t; and those for `t REL x`.
_OPEN_SIDES = {
    **dict.fromkeys((Op.LT, Op.GE), ((BELOW,), (ABOVE,))),
    **dict.fromkeys((Op.GT, Op.LE), ((ABOVE,), (BELOW,))),
    **dict.fromkeys((Op.EQ, Op.NE), ((BELOW, ABOVE),) * 2),
}


def by_continuity(context: Sequent, opened: Quantified, new: Callable[[], Term]) -> Iterator[Fact]:
    """For a quantifier with one variable. The first argument of each fact is its new variable."""
    if len(opened.variables) > 1:
        return
    (bound,), body = opened.variables, opened.body
    moving, unit = containing(body, bound) | {bound}, unit_valued(body) | {ZERO, ONE}
    parts = subterms(body, operands=outermost)
    comparisons = [term for term in parts if term.op in COMPARISONS and term in moving]
    equations = ((term, new()) for term in comparisons if term.op in (Op.EQ, Op.NE))
    roots = (has_a_root(context, x, *substitute(term, {bound: x}).args) for term, x in equations)
    yield from islice((fact for fact in roots if fact.condition is not ALWAYS), _MOST_ROOTS)
    limits = dict.fromkeys(
        (other, side)
        for term in comparisons
        for own, other, sides in zip(term.args, term.args[::-1], _OPEN_SIDES[term.op], strict=True)
        if own is bound and other in unit and other not in moving
        for side in sides
    )
    for limit, side in islice(limits, _MOST_NEIGHBOURS):
        yield has_a_neighbour(context, (x := new()), limit, side, substitute(body, {bound: x}))
