"""Whether a condition holds whatever the table is: a few trials, and then the prover."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from bl_verify.base.errors import TooLarge
from bl_verify.kernel.definedness import defined, in_unit
from bl_verify.logic.items import Goal, Statement
from bl_verify.logic.logics import GODEL, OneTNorm
from bl_verify.logic.semantics import evaluate
from bl_verify.logic.terms import Op, Term, all_of, apply


def always_holds(
    condition: Term,
    assumptions: Iterable[Term],
    logics: Sequence[OneTNorm],
    trials: Sequence[Mapping[str, Fraction]],
    timeout: float,
) -> bool | None:
    """In each logic, wherever the assumptions hold; None if the prover cannot tell in time.

    A trial that fails spares starting the prover, as it does for nearly every real gate.
    """
    claim = apply(Op.IMPLIES, all_of(assumptions), condition)
    try:
        if any(evaluate(claim, logic, trial) is False for trial in trials for logic in logics):
            return False
    except TooLarge:
        pass
    from bl_verify.claims.runner.execution import seconds_allowed
    from bl_verify.prover.decisions import Validity
    from bl_verify.prover.solving.solver import run_of

    answer: bool | None = True
    for logic in logics:
        with run_of(seconds_allowed(timeout)):
            verdict = Validity([Statement((), (Goal(claim),))], logic).decide().verdict
        if verdict == "unknown":
            answer = None
        elif verdict != "proved":
            return False
    return answer


def is_within_unit(rate: Term, timeout: float) -> bool:
    """Whether the prover shows that it lies in [0,1], in each population where it is defined."""
    return always_holds(in_unit(rate), [defined(rate)], [GODEL], [], timeout) is True
