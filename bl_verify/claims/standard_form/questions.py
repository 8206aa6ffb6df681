"""Asking the prover about a definition, under its assumptions and for each of its sizes."""

from __future__ import annotations

from typing import NamedTuple

from bl_verify.base import budget
from bl_verify.claims.runner.claims import claim_validity, unless_claim_is_vacuous
from bl_verify.logic.instances import at_size, for_any_size
from bl_verify.logic.items import Claim, Fairness, Goal, Statement
from bl_verify.logic.logics import Logic
from bl_verify.logic.terms import Term
from bl_verify.prover.decisions import TOO_LATE, Decision, proof_of
from bl_verify.prover.evidence import Evidence
from bl_verify.prover.verdicts import Verdict

_TOO_LARGE = Decision(Verdict.UNKNOWN, "z3", "at one of its sizes, it is past the limits")


class Questions(NamedTuple):
    item: Fairness
    logic: Logic

    def validity(self, condition: Term) -> Decision:
        try:
            claim = self.claim(condition)
        except budget.Exhausted:
            return TOO_LATE
        return claim_validity(claim, self.logic) if claim else _TOO_LARGE

    def decision(self, condition: Term) -> Decision:
        """The same, but assumptions that cannot be met make it vacuous."""
        decision = self.validity(condition)
        try:
            if decision.verdict is Verdict.PROVED and (claim := self.claim(condition)):
                return unless_claim_is_vacuous(decision, claim, self.logic)
        except budget.Exhausted:
            return TOO_LATE
        return decision

    def proof(self, condition: Term) -> Evidence | None:
        """This spends no time on a counterexample, if it can help it."""
        if not self.item.sizes:
            return proof_of(condition, self.item.assumptions, self.logic)
        decision = self.validity(condition)
        return decision.evidence if decision.verdict is Verdict.PROVED else None

    def claim(self, condition: Term) -> Claim | None:
        general, sizes = Statement(self.item.assumptions, (Goal(condition),)), self.item.sizes
        if not sizes:
            return Claim(self.item.name, None, (), (general,))
        found = [at_size(general, size) for size in sizes.expanded()]
        statements = tuple(filter(None, found))
        claim = Claim(
            self.item.name, None, (), statements, sizes=sizes, general=for_any_size(general)
        )
        return None if None in found else claim
