"""Is there a t-norm of the logic, and a point, at which a condition holds?

The condition must be defined at each point that is to count; see `definedness`.
"""

from __future__ import annotations

from functools import partial

from bl_verify.logic.binders import is_closed
from bl_verify.logic.logics import Logic
from bl_verify.logic.quantifiers import has_quantifier_or_call
from bl_verify.logic.terms import AVERAGES, Term, subterms
from bl_verify.prover.answers import Answer, Question
from bl_verify.prover.leaves import Guess
from bl_verify.prover.plain import plain_question


def question(
    condition: Term,
    logic: Logic,
    *,
    finds: bool = True,
    polish: bool = True,
    guess: Guess = "meanwhile",
    by_z3: bool = True,
) -> Question:
    """Unless it `finds`, it seeks no witness, and reals may be unbounded. `polish` simplifies one.

    Unless `by_z3`, quantifiers are decided by instances alone.
    """
    if has_quantifier_or_call(terms := subterms(condition)):
        averages = [term for term in terms if term.op in AVERAGES]
        if averages and all(map(is_closed, averages)):
            from bl_verify.prover.populations.search import WithPeople

            ask = partial(question, by_z3=by_z3)
            return WithPeople(condition, logic, ask, finds=finds, polish=polish)
        from bl_verify.prover.quantifiers.search import WithQuantifiers

        return WithQuantifiers(condition, logic, finds=finds, polish=polish and finds, by_z3=by_z3)
    return plain_question(condition, logic, finds=finds, polish=polish, guess=guess)


def search(condition: Term, logic: Logic, *, polish: bool = True) -> Answer:
    return question(condition, logic, polish=polish).ask()


def exclude(condition: Term, logic: Logic) -> Answer:
    """Prove that nothing meets the condition."""
    return question(condition, logic, finds=False).ask()
