"""Proving what has quantifiers over [0,1]: their exceptions, and instances that rule out points."""

from __future__ import annotations

from bl_verify.kernel.certificates import quantifiers
from bl_verify.kernel.certificates.meanings import is_truth_value
from bl_verify.logic.binders import outermost, rebuilt
from bl_verify.logic.quantifiers import Quantified, for_all, fresh_variables, is_quantified
from bl_verify.logic.terms import (
    ALWAYS,
    NEVER,
    ONE,
    ZERO,
    Op,
    Term,
    all_of,
    bottom_up,
    substitute,
    subterms,
    var,
)
from bl_verify.prover.certificates.attempts import Attempt, parts
from bl_verify.prover.certificates.book import Book, Fails
from bl_verify.prover.certificates.writing import Law
from bl_verify.prover.encodings.shape import DOWN, UP
from bl_verify.prover.every_n.polarity import polarities
from bl_verify.prover.quantifiers.instances import Instantiation

_MOST_ROUNDS = 20


class _Names:
    """A variable for each quantifier and each exception, so that a point can be replayed."""

    def __init__(self) -> None:
        self._names: dict[Term, Term] = {}

    def __call__(self, root: Term) -> Term:
        def step(term: Term, args: list[Term]) -> Term:
            if term.op not in (Op.QUANTIFIED, Op.CALL):
                return rebuilt(term, args)
            name = self._names.setdefault(term, var(f"#{len(self._names)}"))
            return Term(Op.HOLDS, (name,)) if term.is_condition else name

        return bottom_up(root, step, lambda term: () if term.op is Op.CALL else outermost(term))

    def undone(self, root: Term) -> Term:
        return substitute(root, {x: t for t, x in self._names.items() if not t.is_condition})


def with_instances(book: Book, theorem: Term, work: float) -> Attempt | None:
    """An attempt that succeeds, if instances are found for it. No quantifier may hold another."""
    failure, named = Term(Op.NOT, (theorem,)), _Names()
    signs = {t: s for t, s in polarities(failure, UP).items() if t.op is Op.QUANTIFIED}
    if is_quantified(*(part for term in signs for part in term.args)):
        return None
    laws, each_member = list[Law](), dict[Term, Term]()
    for term, sign in signs.items():
        by_members, by_exceptions = (UP, DOWN) if term.value.op in (Op.AND, Op.MIN) else (DOWN, UP)
        if sign & by_exceptions:
            laws += [Law("tightest", (term, bound)) for bound in _bounds(term, theorem)]
        if sign & by_members:
            bound = fresh_variables(term)
            each_member[for_all(bound, named(quantifiers.covers(term, *bound)))] = term
    given = named(all_of([failure, *(law.condition for law in laws)]))
    instances = Instantiation(all_of([given, *each_member]))
    for _ in range(_MOST_ROUNDS):
        try:
            if not book.refute(Term(Op.NOT, (instances.ground(),)), work, replay=True):
                return None
        except Fails as found:
            if not instances.rule_out(found.point):
                return None
        else:
            for statement, chosen in instances.chosen.items():
                term = each_member[statement]
                laws += [Law("covers", (term, *map(named.undone, each))) for each in chosen]
            return book.refute(theorem, work, laws)
    return None


def _bounds(term: Term, theorem: Term) -> list[Term]:
    """What is likely to be the quantifier's value."""
    if term.is_condition:
        return [ALWAYS if term.value.op is Op.AND else NEVER]
    others = [t for t in subterms(theorem, operands=parts) if not is_quantified(t)]
    count = len(term.value.names)
    at_the_ends = [Quantified.of(term, [end] * count).body for end in (ZERO, ONE)]
    found = (t for t in [*others, *at_the_ends] if is_truth_value(t))
    return list(dict.fromkeys(found))
