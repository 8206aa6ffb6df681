"""The verdict on a defined t-norm."""

from __future__ import annotations

from bl_verify.kernel.obligations import RESIDUATION
from bl_verify.logic.logics import DefinedTNorm
from bl_verify.prover.answers import Found, Undecided
from bl_verify.prover.decisions import Decision, failure
from bl_verify.prover.evidence import with_role
from bl_verify.prover.left_continuous.admission import admission
from bl_verify.prover.verdicts import Counterexample, Verdict

_NO_RESIDUUM = "; correct the residuum, if the conjunction is left-continuous and so has one"


def decide_tnorm(tnorm: DefinedTNorm, seconds: float) -> tuple[Decision, DefinedTNorm]:
    """The t-norm is admitted if the decision is `proved`."""
    tnorm, asked = admission(tnorm, seconds)
    evidence = tuple(
        each for law, _, answer in asked for each in with_role(answer.evidence, f"that {law.name}")
    )
    for law, (statement, goal, _), answer in asked:
        if isinstance(answer, Found):
            found = failure(statement, goal, answer)
            reason = f"it is not so that {law.name}: `{law.statement}` fails"
            reason += _NO_RESIDUUM if law.name == RESIDUATION else ""
            example = found.counterexample
            decision = Decision(
                found.verdict,
                found.method,
                reason if found.verdict is Verdict.REFUTED else found.reason,
                example and Counterexample(example.values, str(tnorm)),
            )
            return decision.after(tuple(each for each in evidence if each.settled)), tnorm
    for law, _, answer in asked:
        if isinstance(answer, Undecided):
            doubt = f"it is not decided whether {law.name}: "
            return Decision.undecided(answer, doubt).after(evidence), tnorm
    method = "z3: the laws of a t-norm, and residuation" if asked else "its table"
    return Decision(Verdict.PROVED, method, evidence=evidence), tnorm
