"""A condition as `and`, `or`, `forall` and `exists` over conditions with no quantifier.

Each step is an equivalence in every t-norm of the logic. The result is defined everywhere, and
agrees with the condition wherever that is defined.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import product

from bl_verify.base import budget
from bl_verify.kernel.definedness import total, within_unit
from bl_verify.kernel.laws.connectives import normalised
from bl_verify.kernel.rejection import require
from bl_verify.logic.binders import outermost
from bl_verify.logic.logics import BL, LUKASIEWICZ, Logic, extends
from bl_verify.logic.operations import OPERATIONS, Continuity
from bl_verify.logic.polarity import BOTH, DOWN, UP, polarities
from bl_verify.logic.quantifiers import Quantified, fresh_variable, fresh_variables
from bl_verify.logic.ranges import unit_valued
from bl_verify.logic.terms import (
    ALWAYS,
    BOOLEAN,
    NEVER,
    ONE,
    ZERO,
    Op,
    Term,
    all_of,
    apply,
    bottom_up,
    subterms,
    var,
)

# A condition and its negation.
_Both = tuple[Term, Term]
_Jumping = frozenset[Op]
_DUAL = {Op.AND: Op.OR, Op.OR: Op.AND}
_FROM_ABOVE, _FROM_BELOW = (
    frozenset(op for op in OPERATIONS if op.row.continuity is side)
    for side in (Continuity.FROM_ABOVE, Continuity.FROM_BELOW)
)
_OF_NOTHING = {Op.MIN: ONE, Op.MAX: ZERO}


def first_order(condition: Term, logic: Logic) -> Term:
    return _both(jumping_in(logic), condition)[0]


def jumping_in(logic: Logic) -> _Jumping:
    """Those of the conjunction, its powers and the residuum that need not be continuous."""
    if logic == LUKASIEWICZ:
        return frozenset()
    return _FROM_ABOVE if extends(logic, BL) else _FROM_ABOVE | _FROM_BELOW


def junctions(term: Term) -> tuple[Term, ...]:
    """For `subterms`: in the normal form, only these lead to a quantifier."""
    return term.args if term.op in _DUAL else ()


def with_quantifiers(root: Term, change: Callable[[Term], Term]) -> Term:
    """A normal form with each outermost quantifier changed."""

    def step(term: Term, args: list[Term]) -> Term:
        if term.op is Op.QUANTIFIED:
            return change(term)
        return apply(term.op, *args) if args else term

    return bottom_up(root, step, junctions)


def skolemised(root: Term, new: Callable[[], str]) -> Term:
    """A normal form with a free variable for each `exists` that is under no `forall`."""

    def opened(term: Term) -> Term:
        if term.value.op is Op.AND:
            return term
        return skolemised(Quantified.of(term, [var(new()) for _ in term.value.names]).body, new)

    return with_quantifiers(root, opened)


def cases(root: Term, most: int) -> list[Term]:
    """So many normal forms at most, with fewer quantifiers each, one of which holds if it does."""
    mixed = having_quantifiers(root)

    def step(term: Term, inner: list[list[Term]]) -> list[Term]:
        if inner and term.op is Op.OR:
            found = [*inner[0], *inner[1]]
        else:
            found = [all_of(each) for each in product(*inner)] if inner else [term]
        return found if len(found) <= most else [term]

    return bottom_up(root, step, lambda term: junctions(term) if term in mixed else ())


def containing(root: Term, part: Term) -> set[Term]:
    """The subterms that have this one inside them."""
    found: set[Term] = set()
    for term in subterms(root):
        if part in term.args or not found.isdisjoint(term.args):
            found.add(term)
    return found


def having_quantifiers(root: Term) -> set[Term]:
    found: set[Term] = set()
    for term in subterms(root, operands=outermost):
        if term.op is Op.QUANTIFIED or not found.isdisjoint(term.args):
            found.add(term)
    return found


@budget.remembered
def _both(jumping: _Jumping, condition: Term) -> _Both:
    budget.check()
    root = total(condition)
    mixed = having_quantifiers(root)

    def operands(term: Term) -> tuple[Term, ...]:
        return term.args if term in mixed and (term.op in BOOLEAN or term.op is Op.IF) else ()

    def step(term: Term, inner: list[_Both]) -> _Both:
        if term not in mixed:
            return term, term.args[0] if term.op is Op.NOT else apply(Op.NOT, term)
        if term.op is Op.QUANTIFIED:
            return _of_quantifier(jumping, term)
        return _of_junction(term.op, inner) if inner else _of_comparison(jumping, term)

    return bottom_up(root, step, operands)


def _of_junction(op: Op, inner: list[_Both]) -> _Both:
    def cases(test: _Both, yes: Term, no: Term) -> Term:
        return apply(Op.OR, apply(Op.AND, test[0], yes), apply(Op.AND, test[1], no))

    first, last = inner[0], inner[-1]
    match op:
        case Op.NOT:
            return first[1], first[0]
        case Op.IMPLIES:
            return apply(Op.OR, first[1], last[0]), apply(Op.AND, first[0], last[1])
        case Op.IFF:
            return cases(first, *last), cases(first, *last[::-1])
        case Op.IF:
            return cases(first, inner[1][0], last[0]), cases(first, inner[1][1], last[1])
    return apply(op, first[0], last[0]), apply(_DUAL[op], first[1], last[1])


def _of_quantifier(jumping: _Jumping, term: Term) -> _Both:
    op, variables, body, _ = Quantified.of(term, fresh_variables(term))
    holds, fails = _both(jumping, body)
    return Quantified(op, variables, holds).closed(), Quantified(
        _DUAL[op], variables, fails
    ).closed()


def _of_comparison(jumping: _Jumping, comparison: Term) -> _Both:
    """One with a quantifier somewhere in its sides."""
    x, y, both = comparison.args[0], comparison.args[-1], partial(_both, jumping)
    match comparison.op:
        case Op.HOLDS | Op.EQ | Op.NE:
            y = ONE if comparison.op is Op.HOLDS else y
            equal = both(apply(Op.AND, apply(Op.LE, x, y), apply(Op.LE, y, x)))
            return (equal[1], equal[0]) if comparison.op is Op.NE else equal
        case Op.GE:
            return both(apply(Op.LE, y, x))
        case Op.LT | Op.GT:
            return both(
                apply(Op.NOT, apply(Op.LE, *((y, x) if comparison.op is Op.LT else (x, y))))
            )
    for side, op, other in ((y, Op.MIN, x), (x, Op.MAX, y)):
        if side.op is Op.QUANTIFIED and side.value.op is op:
            return both(_bounds(other, side))
    parts = [t for t in subterms(comparison, operands=outermost) if t.op is Op.QUANTIFIED]
    if test := next((part for part in parts if part.is_condition), None):
        yes, no = (_replaced(comparison, {test: truth}) for truth in (ALWAYS, NEVER))
        return _of_junction(Op.IF, [both(test), both(yes), both(no)])
    return _without_an_extreme(jumping, comparison, parts)


def _without_an_extreme(jumping: _Jumping, comparison: Term, extremes: list[Term]) -> _Both:
    """A variable stands for one extreme. If the comparison is monotone, any bound serves."""
    names, both = {x: fresh_variable() for x in extremes}, partial(_both, jumping)
    polarity = polarities(subterms(root := normalised(_replaced(comparison, names))))
    signs = {x: polarity.get(name, UP) for x, name in names.items()}
    # Those that help the comparison to hold the further they are from their bounds.
    helping = [x for x in extremes if signs[x] == (UP if x.value.op is Op.MIN else DOWN)]
    closed = [x for x in helping if _passes_to_limits(root, polarity, names[x], jumping)]
    extreme = (closed or extremes)[0]
    value = names[extreme]
    named, bounds = _replaced(comparison, {extreme: value}), _bounds(value, extreme)

    def for_some(*conditions: Term) -> _Both:
        return both(Quantified(Op.OR, (value,), all_of(conditions)).closed())

    if closed:
        return both(_at_each_value(comparison, extreme))
    if extreme in helping:
        return for_some(bounds, named)
    if signs[extreme] == BOTH:
        other = fresh_variable()
        nearer = apply(Op.LE if extreme.value.op is Op.MIN else Op.GE, other, value)
        best = Quantified(Op.AND, (other,), apply(Op.IMPLIES, _bounds(other, extreme), nearer))
        holds, fails = (
            for_some(bounds, best.closed(), c)[0] for c in (named, apply(Op.NOT, named))
        )
        return holds, fails
    fails, holds = for_some(bounds, apply(Op.NOT, named))
    return holds, fails


def _passes_to_limits(
    root: Term, polarity: dict[Term, int], value: Term, jumping: _Jumping
) -> bool:
    """Whether the values at which a monotone `<=` holds are a closed set.

    In a limit, a residuum can only jump up, and a conjunction only down.
    """
    safe = {op: UP if op in _FROM_ABOVE else DOWN for op in jumping}
    around = containing(root, value)
    return all(polarity[term] == safe[term.op] for term in around if term.op in safe)


def _bounds(x: Term, extreme: Term) -> Term:
    """That x is at most an infimum, or at least a supremum."""
    op, variables, body, filter = _opened(extreme)
    relation = Op.LE if op is Op.MIN else Op.GE
    each = apply(relation, x, body)
    each = each if filter is ALWAYS else apply(Op.IMPLIES, filter, each)
    trivial = ALWAYS if x in unit_valued(x) else apply(relation, x, _OF_NOTHING[op])
    return all_of([trivial, Quantified(Op.AND, variables, each).closed()])


def _at_each_value(comparison: Term, extreme: Term) -> Term:
    """That it holds with each of the values that the extreme ranges over in its place."""
    op, variables, body, filter = _opened(extreme)
    value = body if filter is ALWAYS else apply(Op.IF, filter, body, _OF_NOTHING[op])
    return Quantified(Op.AND, variables, _replaced(comparison, {extreme: value})).closed()


def _opened(extreme: Term) -> Quantified:
    found = Quantified.of(extreme, fresh_variables(extreme))
    is_unit = found.body in unit_valued(found.body)
    return found if is_unit else found._replace(body=within_unit(found.body))


def _replaced(root: Term, replacements: dict[Term, Term]) -> Term:
    """Only outside the bodies of quantifiers."""

    def step(term: Term, args: list[Term]) -> Term:
        if term.op is Op.QUANTIFIED:
            return replacements.get(term, term)
        require(term.op is not Op.FOLD, "it has a fold")
        return Term(term.op, tuple(args), term.value)

    return bottom_up(root, step, outermost)
