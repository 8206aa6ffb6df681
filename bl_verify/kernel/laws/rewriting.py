"""Equals in place of equals, also inside folds."""

from __future__ import annotations

from bl_verify.kernel.laws.folds import ends
from bl_verify.kernel.rejection import require
from bl_verify.kernel.sequents import Sequent, rule
from bl_verify.logic.binders import outermost, rebuilt
from bl_verify.logic.folds import UNITS, Fold, fresh_indices, is_simple_fold, is_whole
from bl_verify.logic.terms import ALWAYS, Op, Term, apply, bottom_up, substitute


def _replaced(root: Term, equation: Term) -> Term:
    require(equation.op is Op.EQ, "this is no equation")
    old, new = equation.args
    require(not is_whole(old), "an index must stay whole")
    return substitute(root, {old: new})


def _at_each_index(root: Term, premise: Term, depth: int = 0) -> Term:
    """In each fold over the premise's range. Where its guard fails, a member stays as it is.

    Not in a minimum or a maximum: an empty one is taken to lie in its body's interval.
    """

    def step(term: Term, args: list[Term]) -> Term:
        if term.op is not Op.FOLD:
            return rebuilt(term, args)
        fold = Fold.of(term, indices := fresh_indices(term, f"rewrite{depth}"))
        body = _at_each_index(fold.body, premise, depth + 1)
        if is_simple_fold(term) and fold.op in UNITS and ends(term) == ends(premise):
            said = Fold.of(premise, indices).body
            guard, equation = said.args if said.op is Op.IMPLIES else (ALWAYS, said)
            if (changed := _replaced(body, equation)) is not body:
                body = changed if guard is ALWAYS else apply(Op.IF, guard, changed, body)
        return fold._replace(body=body).closed()

    return bottom_up(root, step, outermost)


@rule
def rewrite(sequent: Sequent, premise: Term) -> list[Sequent]:
    """Put the right side of an equation for its left, in the goal and in the other premises.

    The equation may hold at each index of a range, or at those that meet a guard.
    """
    require(premise in sequent.premises, "this is no premise")
    is_indexed = is_simple_fold(premise) and premise.value.op is Op.AND
    put = _at_each_index if is_indexed else _replaced

    def rewritten(root: Term) -> Term:
        return sequent.forms.canonical(put(root, premise))

    premises = tuple(x if x is premise else rewritten(x) for x in sequent.premises)
    return [sequent._replace(premises=premises, goal=rewritten(sequent.goal))]
