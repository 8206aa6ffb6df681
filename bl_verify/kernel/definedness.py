"""When a term is defined, as a condition; and a twin of the term that always is."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial

from bl_verify.kernel.rejection import require
from bl_verify.logic.binders import outermost
from bl_verify.logic.folds import Fold, fresh_indices, is_power
from bl_verify.logic.operations import BY_SPELLING, TRUTH_VALUES
from bl_verify.logic.populations import (
    everybody_meets,
    given_in,
    has_average,
    is_personal,
    somebody_meets,
)
from bl_verify.logic.quantifiers import Quantified, fresh_variables
from bl_verify.logic.ranges import doubtful_operands
from bl_verify.logic.terms import (
    ALWAYS,
    AVERAGES,
    ON_TRUTH_VALUES,
    ONE,
    ZERO,
    Op,
    Term,
    all_of,
    apply,
    as_condition,
    bottom_up,
    is_guarded,
    subterms,
)

_OTHERS_IN_DOUBT = {Op.FOLD, Op.ELEMENT, Op.QUANTIFIED, *AVERAGES}
_NEGATIONS = {Op.NE: Op.EQ, Op.GT: Op.LE}


def in_unit(x: Term) -> Term:
    return apply(Op.AND, apply(Op.LE, ZERO, x), apply(Op.LE, x, ONE))


def _lies_in_domain(x: Term, of: Term) -> Term:
    if (domain := of.op.row.domain) is None:
        return ALWAYS
    if domain.is_of_base:
        at_the_edge = apply(Op.AND, apply(Op.GE, x, ZERO), apply(Op.GT, of.args[1], ZERO))
        return apply(Op.OR, apply(Op.GT, x, ZERO), at_the_edge)
    return in_unit(x) if domain is TRUTH_VALUES else apply(BY_SPELLING[domain.relation], x, ZERO)


def defined(root: Term, depth: int = 0, *, only_bars: bool = False) -> Term:
    """The condition that each operand lies in its operation's domain, wherever it is reached.

    Its own guards come first, so the condition itself is defined everywhere.
    """
    doubtful = {} if only_bars else doubtful_operands(root)

    def step(term: Term, inner: list[Term]) -> Term:
        if term.op is Op.FOLD:
            return _fold_is_defined(term, depth, only_bars)
        if term.op is Op.QUANTIFIED:
            return _quantified_is_defined(term, depth, only_bars)
        if term.op is Op.ELEMENT:
            return ALWAYS if only_bars else _are_natural(term.args)
        if term.op in AVERAGES:
            return _average_is_defined(term, inner)
        if term.op is Op.IF and inner[1:] != [ALWAYS, ALWAYS]:
            inner = [inner[0], apply(Op.IF, term.args[0], *inner[1:])]
        elif is_guarded(term) and term.op is not Op.IF and inner[1] is not ALWAYS:
            guard = Op.OR if term.op is Op.OR else Op.IMPLIES
            inner = [inner[0], apply(guard, term.args[0], inner[1])]
        own = [_lies_in_domain(x, term) for x in doubtful.get(term, ())]
        return all_of(dict.fromkeys([*inner, *own]))

    if only_bars and not has_average(subterms(root)):
        return ALWAYS
    if doubtful or any(term.op in _OTHERS_IN_DOUBT for term in subterms(root)):
        return bottom_up(root, step, outermost)
    return ALWAYS


def conditions_are_met(root: Term) -> Term:
    """That somebody meets what is given in each average, wherever that is reached."""
    return defined(root, only_bars=True)


def _average_is_defined(term: Term, inner: list[Term]) -> Term:
    """What is given is defined for everyone, somebody meets it, and for those the subject is."""
    subject, *given = inner
    parts = []
    for at, sound in enumerate(given):
        if sound is not ALWAYS:
            before = all_of(term.args[1 : at + 1])
            parts.append(everybody_meets(sound if not at else apply(Op.IMPLIES, before, sound)))
    if is_personal(subject) and given:
        subject = apply(Op.IMPLIES, given_in(term), subject)
    return all_of([*parts, somebody_meets(given_in(term)), everybody_meets(subject)])


def _quantified_is_defined(term: Term, depth: int, only_bars: bool) -> Term:
    """Its body must be defined at every value that the filter lets through."""
    _, variables, body, filter = Quantified.of(term, fresh_variables(term))
    value = body if body.is_condition else apply(Op.POWER, body, value=1)
    whole = value if filter is ALWAYS else apply(Op.IMPLIES, filter, as_condition(value))
    inner = defined(whole, depth + 1, only_bars=only_bars)
    return (
        inner if inner is ALWAYS else Quantified(Op.AND, variables, inner).closed(term.value.names)
    )


def _fold_is_defined(term: Term, depth: int, only_bars: bool) -> Term:
    fold = Fold.of(term, fresh_indices(term, f"defined{depth}"))

    def throughout(condition: Term, part: Fold) -> Term:
        if condition is ALWAYS or not part.ranges:
            return condition
        return part._replace(op=Op.AND, body=condition).closed(term.value.names[: len(part.ranges)])

    if only_bars:
        return throughout(defined(fold.body, depth + 1, only_bars=True), fold)
    unfiltered = fold._replace(filter=ALWAYS)
    parts = [
        throughout(_are_natural(ends), unfiltered._replace(ranges=fold.ranges[:at]))
        for at, (_, *ends) in enumerate(fold.ranges)
    ]
    parts.append(throughout(defined(fold.filter, depth + 1), unfiltered))
    value = apply(Op.POWER, fold.body, value=1) if fold.op is Op.TNORM else fold.body
    body = defined(value, depth + 1)
    # The base of a power is evaluated even if the exponent is 0.
    parts.append(body if is_power(term) else throughout(body, fold))
    return all_of([*parts, fold.is_not_empty if fold.op in (Op.MIN, Op.MAX) else ALWAYS])


def _are_natural(wholes: Iterable[Term]) -> Term:
    """No size or index is negative, so only a minus sign can make one of these so."""

    def may_be_negative(root: Term) -> bool:
        return any(t.op is Op.SUB or (t.op is Op.CONST and t.value < 0) for t in subterms(root))

    return all_of(apply(Op.LE, ZERO, whole) for whole in wholes if may_be_negative(whole))


def within_unit(x: Term) -> Term:
    return apply(Op.MIN, ONE, apply(Op.MAX, ZERO, x))


def total(root: Term) -> Term:
    """The same wherever it is defined, and defined everywhere outside its quantifiers' bodies."""
    return _mended(root, doubtful_operands(root), outermost)


def clamped(root: Term) -> Term:
    """The term with each doubtful operand forced into [0,1]: the same wherever it is defined.

    Encodings constrain operands to [0,1] everywhere. Without this, an operand behind a guard
    would cut off points at which it is never evaluated, and a false claim could be proved.
    """
    doubtful = doubtful_operands(root).items()
    return _mended(root, {term: found for term, found in doubtful if term.op in ON_TRUTH_VALUES})


def _mended(
    root: Term,
    doubtful: dict[Term, list[Term]],
    operands: Callable[[Term], Iterable[Term]] | None = None,
) -> Term:
    """A doubtful operand is forced into a closed domain. Outside any other, the value is 0."""

    def step(term: Term, args: list[Term]) -> Term:
        if term.op is Op.QUANTIFIED and not args:
            return term
        require(len(args) == len(term.args), "it has a fold")
        if term in doubtful and (domain := term.op.row.domain):
            if not domain.is_closed:
                is_outside = apply(
                    _NEGATIONS[BY_SPELLING[domain.relation]], args[domain.first], ZERO
                )
                return apply(Op.IF, is_outside, ZERO, apply(term.op, *args))
            force = within_unit if domain is TRUTH_VALUES else partial(apply, Op.MAX, ZERO)
            pairs = zip(term.args, args, strict=True)
            args = [force(new) if old in doubtful[term] else new for old, new in pairs]
        return Term(term.op, tuple(args), term.value)

    return bottom_up(root, step, operands) if doubtful else root
