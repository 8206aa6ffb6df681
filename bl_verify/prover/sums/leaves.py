"""The linear programme for a leaf that multiplies, which has no index."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from bl_verify.base import budget
from bl_verify.kernel.sequents import Sequent
from bl_verify.logic.logics import Logic
from bl_verify.logic.terms import Term, conjuncts
from bl_verify.prover.answers import Impossible, Planned, Question
from bl_verify.prover.confirmation import confirm
from bl_verify.prover.kept_plans import kept_plans
from bl_verify.prover.sums.cases import CaseSearch
from bl_verify.prover.sums.conditions import Case

_FOR_A_FACT = budget.SECOND / 4


class LeafProgramme:
    """It can be resumed. `excluding` asks, with no programme, if a condition has no solution."""

    def __init__(
        self, condition: Term, logic: Logic, excluding: Callable[[Term], Question]
    ) -> None:
        self._denial, self._excluding = Sequent.denying(condition, logic), excluding

    @cached_property
    def _search(self) -> CaseSearch:
        return CaseSearch(self._denial, self._close, Case((conjuncts(self._denial.failure)[-1],)))

    def _close(self, sequent: Sequent) -> Planned | None:
        with budget.allow(_FOR_A_FACT):
            answer = self._excluding(sequent.failure).ask()
        budget.check()
        return Planned(answer.plan, answer.evidence) if isinstance(answer, Impossible) else None

    def answer(self) -> Impossible | None:
        """To those who ask, it is a leaf like any other. Its plan is kept for certificates."""
        if not (proof := self._search.proof()):
            return None
        confirm(self._denial, *proof)
        whole = self._denial.failure
        kept_plans().with_cases.add((whole, self._denial.logic))
        evidence = tuple(each._replace(condition=whole, leaf=whole) for each in proof.evidence)
        return Impossible("products and squares that cancel", evidence)
