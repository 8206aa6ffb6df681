"""From a sequent with folds to one without: each fold and each element becomes an unknown."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from bl_verify.base import budget
from bl_verify.kernel.laws.normal_forms import NormalForms
from bl_verify.kernel.sequents import Sequent, implies, namer, rule
from bl_verify.logic.binders import is_closed, outermost
from bl_verify.logic.folds import is_whole
from bl_verify.logic.instances import indices_of
from bl_verify.logic.ranges import range_by_sign, unit_valued
from bl_verify.logic.sizes import Size
from bl_verify.logic.terms import (
    COMPARISONS,
    ONE,
    Op,
    Term,
    all_of,
    apply,
    bottom_up,
    chain,
    is_real,
    subterms,
    var,
)
from bl_verify.logic.variables import UNIT_INTERVAL

Element = tuple[str, tuple[Term, ...]]


@rule
def abstract(sequent: Sequent) -> list[Sequent]:
    """Of the unknowns, only this is known besides the premises.

    An element keeps its family's range, and a fold of reals its sign. Elements at equal indices are
    equal, and whole numbers that differ do so by 1 at least.
    """
    return [sequent.as_if(_abstracted(sequent.failure, sequent.forms.least_size))]


@budget.remembered
def _abstracted(failure: Term, least_size: Size) -> Term:
    forms = NormalForms(least_size)
    whole = forms.canonical(failure)
    whole = all_of([whole, *_congruences(whole, forms)])
    whole = all_of([whole, *_gaps(whole)])
    unit, new = unit_valued(whole), namer(whole)

    def step(term: Term, args: list[Term]) -> Term:
        if term.op is not Op.ELEMENT and (args or not term.args):
            return apply(term.op, *args, value=term.value)
        if term.is_condition:
            return apply(Op.LE, ONE, var(new()))
        if is_real(term):
            return var(new(), term.value.range)
        return var(new(), UNIT_INTERVAL if term in unit else range_by_sign(term))

    return bottom_up(whole, step, in_sight)


def in_sight(term: Term) -> tuple[Term, ...]:
    """As `outermost`; but a quantifier over [0,1] stays one, unless a fold has its variable."""
    if term.op is not Op.QUANTIFIED:
        return outermost(term)
    parts = subterms(term, operands=lambda t: () if t.op is Op.FOLD else t.args)
    return term.args if all(is_closed(t) for t in parts if t.op is Op.FOLD) else ()


def element_of(term: Term) -> Element | None:
    return (term.value.family, indices) if (indices := indices_of(term)) else None


def _congruences(whole: Term, forms: NormalForms) -> Iterator[Term]:
    found = [(e, t) for t in subterms(whole, operands=in_sight) if (e := element_of(t))]
    for ((family, these), x), ((other, those), y) in combinations(found, 2):
        budget.check(10)
        # A certificate may name a whole `B[1]`, which is another variable than the claim's.
        if family == other and x.value.range is y.value.range and len(these) == len(those):
            pairs = list(zip(these, those, strict=True))
            if not any(forms.offset(*pair) for pair in pairs):
                same = all_of(apply(Op.EQ, *pair) for pair in pairs)
                yield implies(same, apply(Op.EQ, x, y))


def _gaps(whole: Term) -> Iterator[Term]:
    for term in subterms(whole, operands=outermost):
        if term.op in COMPARISONS and all(map(is_whole, term.args)):
            x, y = term.args
            apart = (apply(Op.LE, apply(Op.ADD, a, ONE), b) for a, b in ((x, y), (y, x)))
            yield chain(Op.OR, [apply(Op.EQ, x, y), *apart])
