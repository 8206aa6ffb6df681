"""A population, or a part of it, as n people with weights. Each average is then a sum."""

from __future__ import annotations

from bl_verify.kernel.laws.averages import Unlinked, are_closed
from bl_verify.kernel.laws.normal_forms import NormalForms
from bl_verify.kernel.rejection import require
from bl_verify.kernel.sequents import Sequent, at_most, equal, rule
from bl_verify.logic.folds import Fold, IndexRange
from bl_verify.logic.instances import element
from bl_verify.logic.populations import attributes, given_in, probability
from bl_verify.logic.sizes import size_variable
from bl_verify.logic.terms import (
    AVERAGES,
    NEVER,
    ONE,
    ZERO,
    Op,
    Term,
    all_of,
    bottom_up,
    conjuncts,
    subterms,
    var,
)
from bl_verify.logic.variables import EVENTS, WHOLES, End, reals

_FAMILY, _PERSON, _SIZE = "$person", var("#person", WHOLES), size_variable(0)
_WEIGHT = element(f"{_FAMILY}_weight", [_PERSON], reals(End(ZERO.value, is_strict=True)))


@rule
def as_sums(sequent: Sequent) -> list[Sequent]:
    """There are n people, for some n from 1. Their weights are above 0, and add up to 1."""
    terms = subterms(failure := sequent.failure)
    require(are_closed(x for x in terms if x.op in AVERAGES), "an average has a bound variable")
    is_taken = any(
        x.op in (Op.FOLD, Op.ELEMENT)
        or (x.range and (x.range is WHOLES or x.value.family.startswith(_FAMILY)))
        for x in terms
    )
    require(not is_taken, "it already speaks of a size, or of these people")
    own = {x: element(f"{_FAMILY}{at}", [_PERSON]) for at, x in enumerate(attributes(failure))}

    def step(term: Term, args: list[Term]) -> Term:
        if term.op is Op.HOLDS and term.args[0].range is EVENTS:
            return args[0].args[0]
        if everybody := _said_of_everybody(term):
            return _for_each(Op.AND, bottom_up(everybody, step))
        if term in own:
            return _where(at_most(ONE, own[term]), ONE) if term.range is EVENTS else own[term]
        if term.op not in AVERAGES:
            return Term(term.op, tuple(args), term.value)
        subject, *given = args
        subject = _where(subject, ONE) if term.op is Op.PROBABILITY else subject
        if not given:
            return _total(subject)
        return Term(Op.DIV, tuple(_total(_where(all_of(given), x)) for x in (subject, ONE)))

    forms = NormalForms((1,))
    *premises, last = map(forms.normal, conjuncts(bottom_up(failure, step)))
    while last.op is Op.NOT and last.args[0].op is Op.IMPLIES:
        premise, conclusion = last.args[0].args
        premises, last = [*premises, premise], Term(Op.NOT, (conclusion,))
    premises, goal = (premises, last.args[0]) if last.op is Op.NOT else ([*premises, last], NEVER)
    everyone = forms.normal(equal(_total(ONE), ONE))
    return [Sequent(sequent.logic, forms, (at_most(ONE, _SIZE), everyone, *premises), goal)]


def is_known_filled(failure: Term, condition: Term) -> bool:
    """Whether one of its conjuncts says that somebody meets the condition."""
    share = probability(condition)
    forms = {Term(Op.GT, (share, ZERO)), Term(Op.LT, (ZERO, share))}
    if condition.op is Op.NOT:
        forms.add(Term(Op.LT, (probability(*condition.args), ONE)))
    return not forms.isdisjoint(conjuncts(failure))


@rule
def among(sequent: Sequent, condition: Term) -> list[Sequent]:
    """Those who meet a condition are a population too. An average over others is a variable."""
    require(is_known_filled(failure := sequent.failure, condition), "nobody may meet it")
    names, wanted = Unlinked(failure).names, conjuncts(condition)

    def step(term: Term, args: list[Term]) -> Term:
        if term.op not in AVERAGES:
            return Term(term.op, tuple(args), term.value)
        if not {*wanted} <= {*conjuncts(given_in(term))}:
            return names[term]
        pairs = zip(term.args[1:], args[1:], strict=True)
        return Term(
            term.op, (args[0], *(x for old, x in pairs if not {*conjuncts(old)} <= {*wanted}))
        )

    everybody = equal(probability(bottom_up(condition, step)), ONE)
    return [sequent.as_if(all_of([everybody, bottom_up(failure, step)]))]


def _where(condition: Term, value: Term) -> Term:
    return Term(Op.IF, (condition, value, ZERO))


def _total(value: Term) -> Term:
    weighted = _WEIGHT if value is ONE else Term(Op.MUL, (_WEIGHT, value))
    return _for_each(Op.ADD, weighted)


def _for_each(op: Op, body: Term) -> Term:
    return Fold(op, (IndexRange(_PERSON, ONE, _SIZE),), body).closed()


def _said_of_everybody(term: Term) -> Term | None:
    """The condition, if this says that its probability is 1; or its negation, for 0."""
    match term:
        case Term(Op.EQ | Op.GE, (Term(Op.PROBABILITY, (condition,)), end)) if end is ONE:
            return condition
        case Term(Op.EQ | Op.LE, (Term(Op.PROBABILITY, (condition,)), end)) if end is ZERO:
            return condition.args[0] if condition.op is Op.NOT else Term(Op.NOT, (condition,))
    return None
