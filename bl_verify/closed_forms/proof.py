"""Proving a closed form equal to its input, with the prover's own statement of the t-norms."""

from __future__ import annotations

from collections.abc import Iterable

from bl_verify.base import budget
from bl_verify.closed_forms.connectives import written_out
from bl_verify.kernel.sequents import equal
from bl_verify.logic.items import Goal, Statement
from bl_verify.logic.logics import Logic, OneTNorm
from bl_verify.logic.terms import CONNECTIVES, Op, Term, apply, chain, var
from bl_verify.prover.decisions import Validity, holds
from bl_verify.prover.verdicts import Verdict

# Of the time-out.
_SHARE_FOR_ONE_QUERY = 0.15


def is_proved(
    term: Term,
    form: Term,
    assumptions: tuple[Term, ...],
    steps: Iterable[tuple[Term, int]],
    logic: Logic,
) -> bool:
    """Whether the form is proved to be defined, and to equal the term, under the assumptions.

    One query usually settles it. A large one in Product logic may not end, and then the proof is
    by induction on the term. `steps` has each subterm that was written out, with its number of
    operands. What remains to prove is that the term is defined and that each connective was
    written out rightly, since z3 has already proved each simplification that followed.
    """
    statement = Statement(assumptions, (Goal(equal(term, form)),))
    with budget.allow(budget.share(_SHARE_FOR_ONE_QUERY)):
        verdict = Validity([statement], logic).decide().verdict
    if verdict is not Verdict.UNKNOWN:
        return verdict is Verdict.PROVED
    if not isinstance(logic, OneTNorm):
        return holds(equal(term, form), assumptions, logic)
    rules = dict.fromkeys(_rule(step, count, logic) for step, count in steps if _is_written(step))
    return holds(equal(term, term), assumptions, logic) and all(
        holds(rule, (), logic) for rule in rules
    )


def _is_written(term: Term) -> bool:
    return term.op in CONNECTIVES or term.op is Op.HOLDS


def _rule(term: Term, count: int, tnorm: OneTNorm) -> Term:
    """That the term's connective equals its arithmetic, whatever its operands are."""
    operands = [var(f"x{at}") for at in range(count)]
    if term.op is Op.TNORM:
        general = chain(Op.TNORM, operands)
    else:
        general = apply(term.op, *operands, value=term.value)
    return equal(general, written_out(term, operands, tnorm))
