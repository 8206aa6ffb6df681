"""What is true of folds over any range. The new variables of a law are its witnesses."""

from __future__ import annotations

from collections.abc import Sequence

from bl_verify.kernel.laws.normal_forms import NormalForms
from bl_verify.kernel.rejection import require
from bl_verify.kernel.sequents import Sequent, at_most, equal, implies, law, require_truth_values
from bl_verify.logic.folds import UNITS, Fold, IndexRange, fresh_indices, is_simple_fold, is_whole
from bl_verify.logic.logics import GODEL, LUKASIEWICZ, PRODUCT
from bl_verify.logic.quantifiers import Quantified
from bl_verify.logic.ranges import intervals, is_never_negative, unit_valued
from bl_verify.logic.terms import (
    ALWAYS,
    ONE,
    ZERO,
    Op,
    Term,
    all_of,
    apply,
    chain,
    const,
    subterms,
)
from bl_verify.logic.variables import UNIT_INTERVAL, WHOLES

_LONGEST_UNROLLED = 4
EXTREMES = (Op.MIN, Op.MAX, Op.AND, Op.OR)
# The `side` of a law.
ABOVE, BELOW = ONE, ZERO


def require_indices(*terms: Term) -> None:
    require(all(map(is_whole, terms)), "an index must be whole")


def _at(term: Term, indices: Sequence[Term], *kinds: Op) -> Fold:
    require(
        term.op is Op.FOLD and (not kinds or term.value.op in kinds), "this is another kind of term"
    )
    require(len(indices) == len(term.value.names), "it has another number of indices")
    require_indices(*indices)
    return Fold.of(term, indices)


def _at_new(
    sequent: Sequent, term: Term, witness: Sequence[Term], *kinds: Op, but: Term = ONE
) -> Fold:
    sequent.require_new(WHOLES, witness, term, but)
    return _at(term, witness, *kinds)


def _opened(term: Term, values: Sequence[Term]) -> Quantified:
    require(term.op is Op.QUANTIFIED, "this is no quantifier")
    require(len(values) == len(term.value.names), "it has another number of variables")
    require_truth_values(*values)
    return Quantified.of(term, values)


def member(fold: Fold) -> Term:
    """The body's value as the fold takes it: for a conjunction, as an operand."""
    return _as_operand(fold.body) if fold.op is Op.TNORM else fold.body


def _as_operand(term: Term) -> Term:
    return term if term in unit_valued(term) else apply(Op.POWER, term, value=1)


def trend(term: Term) -> int:
    """1 if further terms can only raise the fold, -1 if they can only lower it, and else 0."""
    op, body = term.value.op, term.args[-1]
    if op is Op.ADD:
        return int(is_never_negative(body))
    if op is Op.MUL:
        return -int(body in unit_valued(body))
    return 1 if op in (Op.MAX, Op.OR) else -1


@law
def bounds_its_member(_: Sequent, term: Term, *indices: Term) -> Term:
    """A fold with a `trend` is at least, or at most, each of its members."""
    fold = _at(term, indices)
    require(trend(term), "further members may raise this fold, or lower it")
    pair = (member(fold), term) if trend(term) > 0 else (term, member(fold))
    return implies(fold.domain, at_most(*pair))


@law
def is_reached(sequent: Sequent, term: Term, *witness: Term) -> Term:
    """A minimum or maximum is one of its members, and a quantifier is settled by one."""
    fold = _at_new(sequent, term, witness, *EXTREMES)
    reached = all_of([fold.domain, equal(term, fold.body)])
    if fold.op in UNITS:
        return apply(Op.OR, equal(term, UNITS[fold.op]), reached)
    return implies(fold.is_not_empty, reached)


@law
def bounds_its_body(sequent: Sequent, term: Term, *values: Term) -> Term:
    """Of a quantifier over [0,1], or an infimum or a supremum, at any truth values."""
    op, _, body, filter = _opened(term, values)
    body = body if body.is_condition else _as_operand(body)
    return implies(filter, at_most(*((term, body) if op in (Op.AND, Op.MIN) else (body, term))))


@law
def is_tight(sequent: Sequent, term: Term, value: Term, *witness: Term) -> Term:
    """Some instance settles a quantifier. A truth value past an infimum is past some instance."""
    sequent.require_new(UNIT_INTERVAL, witness, term, value)
    require_truth_values(value)
    op, _, body, filter = _opened(term, witness)
    if term.is_condition:
        return implies(*((body, term) if op is Op.AND else (term, body)))
    past = Op.GT if op is Op.MIN else Op.LT
    return implies(
        apply(past, value, term), all_of([filter, apply(past, value, _as_operand(body))])
    )


@law
def passes_its_unit(sequent: Sequent, term: Term, side: Term, *witness: Term) -> Term:
    """A sum is above 0, or below, only if a member is. A conjunction is below 1 likewise."""
    fold = _at_new(sequent, term, witness, Op.ADD, Op.TNORM, Op.MUL)
    require(fold.op is Op.ADD or trend(term), "its factors need not lie in [0,1]")
    past, unit = Op.GT if side is ABOVE else Op.LT, UNITS[fold.op]
    return implies(apply(past, term, unit), all_of([fold.domain, apply(past, member(fold), unit)]))


@law
def of_its_length(sequent: Sequent, term: Term) -> Term:
    """An empty fold is its unit, a short one is written out, and a sum has its members' bounds."""
    fold, forms, found = _at(term, fresh_indices(term, "length")), sequent.forms, []
    if not fold.is_simple:
        return ALWAYS
    (span,), length = fold.ranges, forms.length(fold.ranges[0])
    if length.op is Op.CONST and 0 < length.value <= _LONGEST_UNROLLED:
        found.append(equal(term, _members(term, span.first, int(length.value), forms)))
    elif fold.op in UNITS:
        found.append(implies(apply(Op.LE, length, ZERO), equal(term, UNITS[fold.op])))
    if fold.op is Op.ADD and (interval := intervals(fold.body)[fold.body]):
        low, high = (apply(Op.MUL, const(end), length) for end in interval)
        within = all_of([at_most(low, term), at_most(term, high)])
        found.append(implies(at_most(ZERO, length), within))
    return all_of(found)


def _members(term: Term, first: Term, count: int, forms: NormalForms) -> Term:
    members = (member(Fold.of(term, [forms.plus(first, at)])) for at in range(count))
    return chain(term.value.op, members)


@law
def in_this_logic(sequent: Sequent, term: Term) -> Term:
    """What a conjunction is in a base logic, as another kind of fold."""
    fold, logic = _at(term, fresh_indices(term, "logic")), sequent.logic
    if fold.op is Op.TNORM and logic == LUKASIEWICZ:
        doubt = fold._replace(op=Op.ADD, body=apply(Op.SUB, ONE, member(fold))).closed()
        return equal(term, apply(Op.MAX, ZERO, apply(Op.SUB, ONE, doubt)))
    if fold.op is Op.TNORM and logic == GODEL:
        least = fold._replace(op=Op.MIN, body=member(fold)).closed()
        return equal(term, apply(Op.IF, fold.is_not_empty, least, ONE))
    if fold.op is Op.MUL and logic == PRODUCT and trend(term):
        return equal(term, fold._replace(op=Op.TNORM).closed())
    return ALWAYS


@law
def logarithm_of_a_product(_: Sequent, term: Term) -> Term:
    """A product of members above 0 is above 0, and its logarithm is the sum of theirs.

    If they are only at least 0, it is 0.
    """
    fold = _at(term, fresh_indices(term, "logarithm"), Op.MUL)
    if not fold.is_simple:
        return ALWAYS
    are_above, are_at_least = (
        fold._replace(op=Op.AND, body=apply(op, ZERO, fold.body)).closed() for op in (Op.LT, Op.LE)
    )
    total = fold._replace(op=Op.ADD, body=apply(Op.LOG, fold.body)).closed()
    found = all_of([apply(Op.LT, ZERO, term), equal(apply(Op.LOG, term), total)])
    return apply(Op.IF, are_above, found, implies(are_at_least, equal(term, ZERO)))


def swapped(term: Term, forms: NormalForms) -> Term:
    """A total of totals of one kind, in the other order, if the inner range is always the same."""
    if not (is_simple_fold(term) and is_simple_fold(body := term.args[-1])):
        return term
    outer = Fold.of(term, fresh_indices(term, "outer"))
    inner = Fold.of(outer.body, fresh_indices(body, "inner"))
    is_triangle = outer.ranges[0].variable in subterms(*inner.ranges[0][1:])
    if is_triangle or outer.op is not inner.op or outer.op not in UNITS:
        return term
    return forms.canonical(inner._replace(body=outer._replace(body=inner.body).closed()).closed())


def _shifted(term: Term, forms: NormalForms) -> Term:
    """The same fold over other indices: those of its first element, or else from 1."""
    (index, *_) = indices = fresh_indices(term, "shift")
    fold = Fold.of(term, indices)
    if not fold.is_simple:
        return term
    ((_, first, last),), parts = fold.ranges, subterms(fold.body)
    shifts = (
        (sign, forms.plus(apply(sign, element.args[0], index), 0))
        for element in parts
        if element.op is Op.ELEMENT
        for sign in (Op.SUB, Op.ADD)
    )
    usable = (s for s in shifts if not any(t is index or t.op is Op.BOUND for t in subterms(s[1])))
    sign, shift = next(usable, (Op.SUB, ZERO if index in parts else forms.difference(ONE, first)))
    if sign is Op.SUB:
        old = forms.difference(index, shift)
        span = IndexRange(index, forms.plus(first, shift), forms.plus(last, shift))
    else:  # It counts backwards.
        old = forms.difference(shift, index)
        span = IndexRange(index, forms.difference(shift, last), forms.difference(shift, first))
    return forms.canonical(Fold(fold.op, (span,), Fold.of(term, [old]).body).closed())


def over(term: Term, first: Term, last: Term) -> Term:
    """A simple fold's body, over another range."""
    (index,) = fresh_indices(term, "over")
    return Fold.of(term, [index])._replace(ranges=(IndexRange(index, first, last),)).closed()


def ends(term: Term) -> tuple[Term, Term]:
    _, first, last = Fold.of(term, fresh_indices(term, "ends")).ranges[0]
    return first, last


def _is(term: Term, other: Term) -> Term:
    return ALWAYS if other is term else equal(term, other)


@law
def is_linear(sequent: Sequent, term: Term) -> Term:
    """A sum of sums is the sum of their sums, and a fixed factor can be taken out."""
    require(term.op is Op.FOLD, "this is no fold")
    return _is(term, sequent.forms.split(term))


@law
def swaps(sequent: Sequent, term: Term) -> Term:
    return _is(term, swapped(term, sequent.forms))


@law
def shifts(sequent: Sequent, term: Term) -> Term:
    require(term.op is Op.FOLD, "this is no fold")
    return _is(term, _shifted(term, sequent.forms))


@law
def splits(sequent: Sequent, term: Term, middle: Term) -> Term:
    """A simple fold is its part up to `middle`, joined with the rest."""
    require(_at(term, [middle]).is_simple, "this fold has a filter")
    forms = sequent.forms
    (first, last), after = ends(term), forms.plus(middle, 1)
    op, pieces = term.value.op, [(first, middle), (after, last)]
    slack = int(op in UNITS)  # Whether a piece may be empty.
    fits = all_of(at_most(start, forms.plus(stop, slack)) for start, stop in pieces)
    return implies(fits, equal(term, apply(op, *(_piece(term, *each, forms) for each in pieces))))


def _piece(term: Term, first: Term, last: Term, forms: NormalForms) -> Term:
    """The fold over another range, written out if that is short."""
    gap = forms.offset(last, first)
    if gap is not None and 0 <= gap < _LONGEST_UNROLLED:
        return _members(term, first, gap + 1, forms)
    return over(term, first, last)


@law
def rises_with_its_body(sequent: Sequent, low: Term, high: Term, *witness: Term) -> Term:
    """Of two sums or conjunctions over one range, one is the greater only if some member is."""
    one = _at_new(sequent, low, witness, Op.ADD, Op.TNORM, but=high)
    other = _at(high, witness, one.op)
    require(low.args[:-1] == high.args[:-1], "these folds have different ranges")
    exceeds = all_of([one.domain, apply(Op.GT, member(one), member(other))])
    return apply(Op.OR, at_most(low, high), exceeds)
