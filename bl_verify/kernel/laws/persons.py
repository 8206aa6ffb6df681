"""A comparison of averages fails only if it fails for some one person."""

from __future__ import annotations

from collections.abc import Iterator

from bl_verify.kernel.laws.averages import Unlinked
from bl_verify.kernel.laws.settling import indicator, with_values
from bl_verify.kernel.laws.structure import halves
from bl_verify.kernel.sequents import Sequent, at_most, implies, provided, rule
from bl_verify.logic.binders import outermost
from bl_verify.logic.polarity import DOWN, UP, polarities
from bl_verify.logic.populations import attributes, given_in, has_average, somebody_meets
from bl_verify.logic.terms import (
    ALWAYS,
    AVERAGES,
    COMPARISONS,
    ONE,
    ZERO,
    Op,
    Term,
    all_of,
    bottom_up,
    conjuncts,
    substitute,
    subterms,
    var,
)
from bl_verify.logic.variables import EVENTS

_MOST_COMPARISONS = 8


def _linear(term: Term) -> tuple[Term, ...]:
    """Operands in which it is linear, all at once."""
    if term.op is Op.MUL:
        return term.args[1:] if has_average(subterms(term.args[1])) else term.args[:1]
    if term.op is Op.DIV:
        return term.args[:1]
    return term.args if term.op in (Op.ADD, Op.SUB, Op.NEG) else ()


class Singled(Unlinked):
    """It also has a person for each of the first comparisons in the last conjunct."""

    def __init__(self, root: Term) -> None:
        super().__init__(root)
        polarity, facts = polarities(subterms(root)), list[Term]()
        parts = subterms(conjuncts(root)[-1], operands=_conditions_in)
        for whole in [x for x in parts if x.op in COMPARISONS][:_MOST_COMPARISONS]:
            for comparison in (whole.op is not Op.EQ and halves(whole)) or [whole]:
                if polarity[whole] & UP and comparison.op is not Op.EQ:
                    facts += self._of_somebody(comparison, is_met=True)
                if polarity[whole] & DOWN and comparison.op is not Op.NE:
                    facts += self._of_somebody(comparison, is_met=False)
        self.condition = all_of([self.condition, *facts])

    def _of_somebody(self, comparison: Term, *, is_met: bool) -> Iterator[Term]:
        """If each person who counts were on the other side, so would their mean be."""
        found = [x for x in subterms(*comparison.args, operands=_linear) if x.op in AVERAGES]
        if not found:
            return
        given, person = given_in(found[0]), dict[Term, Term]()
        if (is_filled := somebody_meets(given)) is not ALWAYS and is_filled.args[
            0
        ] not in self.names:
            return
        for x in attributes(self._root):
            own = var(self._new())
            person[x] = indicator(at_most(ONE, own)) if x.range is EVENTS else own

        def own_value(term: Term) -> Term:
            return with_values(substitute(term, self.names), person)

        def lifted(term: Term, args: list[Term]) -> Term:
            if term.op in AVERAGES and given_in(term) is given:
                return term.args[0] if term.op is Op.MEAN else indicator(term.args[0])
            if term.op in (Op.MUL, Op.DIV):
                is_last = term.op is Op.MUL and has_average(subterms(term.args[1]))
                args = [term.args[0], *args] if is_last else [*args, term.args[1]]
            return Term(term.op, tuple(args), term.value) if args else term

        sides = tuple(bottom_up(side, lifted, _linear) for side in comparison.args)
        for_all, for_one = (
            x if is_met else Term(Op.NOT, (x,)) for x in (comparison, Term(comparison.op, sides))
        )
        yield own_value(provided(is_filled, implies(for_all, all_of([given, for_one]))))
        for x in self.averages:
            if x.op is Op.PROBABILITY and given_in(x) is ALWAYS:
                some, every = Term(Op.LT, (ZERO, x)), at_most(ONE, x)
                yield own_value(Term(Op.IF, (x.args[0], some, Term(Op.NOT, (every,)))))


def _conditions_in(term: Term) -> list[Term]:
    return [] if term.op in COMPARISONS else [x for x in outermost(term) if x.is_condition]


@rule
def person_by_person(sequent: Sequent) -> list[Sequent]:
    """Each average is a variable. A comparison that is linear in some has a person who meets it."""
    return [sequent.as_if(Singled(sequent.failure).condition)]
