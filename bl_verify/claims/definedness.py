"""Whether a definition or an expression has a value: the check with which every job starts."""

from __future__ import annotations

from bl_verify.claims.standard_form.questions import Questions
from bl_verify.logic.biases import has_truth_values
from bl_verify.logic.items import Fairness, Goal, Statement
from bl_verify.logic.logics import Logic
from bl_verify.logic.terms import Op, Term, apply
from bl_verify.prover.decisions import Decision, decide


def item_is_defined(item: Fairness, logic: Logic) -> Decision:
    """`proved` if each part is a truth value wherever the assumptions hold, and they can."""
    return Questions(item, logic).decision(has_truth_values(item))


def term_is_defined(term: Term, assumptions: tuple[Term, ...], logic: Logic) -> Decision:
    """The same for any value. A term equals itself wherever it is defined."""
    itself = apply(Op.IFF if term.is_condition else Op.EQ, term, term)
    return decide([Statement(assumptions, (Goal(itself),))], logic)
