"""Which link of an undecided `calc` chain is stuck."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from bl_verify.base import budget
from bl_verify.language.calls import names_of, spelled
from bl_verify.language.explanation import WIDTH
from bl_verify.language.printer import show
from bl_verify.logic.items import Claim, Statement
from bl_verify.logic.terms import subterms
from bl_verify.prover.decisions import Decision
from bl_verify.prover.solving.solver import run_of
from bl_verify.prover.verdicts import Verdict

_SHARE_OF_THE_TIME = 1 / 4


def with_stuck_link(
    decision: Decision, claim: Claim, decide: Callable[[Claim], Decision], timeout: float
) -> Decision:
    """An induction takes the links together. Then each is tried alone, in a little more time."""
    goals, goal, how = claim.statements[0].goals, decision.goal, "is not decided"
    if goal is None:
        with run_of(timeout * _SHARE_OF_THE_TIME):
            stuck = (
                x for at, x in enumerate(goals) if len(goals) == 1 or not _holds(claim, at, decide)
            )
            goal, how = next(stuck, None), "is the first that was not proved on its own"
    if goal is None or not goal.link:
        return decision._replace(goal=goal)
    text = ""
    if decision.goal or not claim.sizes:  # Otherwise the term is only that of the first size.
        calls = (call for call in claim.calls if call.size == decision.size)
        names = names_of(spelled(calls, set(subterms(goal.condition))))
        text = f": `{show(goal.condition, WIDTH, names)}`"
    return decision._replace(goal=goal, reason=f"link {goal.link}{text} {how}\n{decision.reason}")


def _holds(claim: Claim, at: int, decide: Callable[[Claim], Decision]) -> bool:
    def alone(statement: Statement) -> Statement:
        return statement._replace(goals=statement.goals[at : at + 1])

    general = alone(claim.general) if isinstance(claim.general, Statement) else claim.general
    with suppress(budget.Exhausted):
        part = replace(claim, statements=tuple(map(alone, claim.statements)), general=general)
        return decide(part).verdict is Verdict.PROVED
    return False
