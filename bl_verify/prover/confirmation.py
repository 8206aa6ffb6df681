"""A search's plan counts only once the kernel has taken its steps, and z3 has closed each leaf."""

from __future__ import annotations

from math import inf

from bl_verify.base import budget
from bl_verify.kernel.plans import leaves
from bl_verify.kernel.rejection import require
from bl_verify.kernel.sequents import Plan, Sequent
from bl_verify.prover.evidence import Evidence
from bl_verify.prover.kept_plans import kept_plans


def confirm(obligation: Sequent, plan: Plan, evidence: Evidence) -> None:
    """Raise `Rejected` unless the obligation follows from what z3 has refuted."""
    refuted = {(each.leaf, each.logic) for each in evidence if each.answer == "unsat"}
    with budget.allow(inf, extra=True):
        for leaf in leaves(obligation, plan):
            require((leaf.failure, leaf.logic) in refuted, "a leaf is not closed")
    kept_plans().keep(obligation, lambda: plan)
