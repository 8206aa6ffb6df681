"""Plain z3, as the peer of a benchmark."""

from __future__ import annotations

import sys
from collections.abc import Callable

from bl_verify.logic.items import Claim
from bl_verify.logic.terms import Op, Term, apply
from bl_verify.prover.solving.solver import NoAnswer, Solver

PEER = Solver("z3")


def denial(claim: Claim) -> list[Term]:
    """Its assumptions, and that its goal fails."""
    (statement,) = claim.statements
    return [*statement.assumptions, apply(Op.NOT, statement.goals[0].condition)]


def seconds_in_z3(claim: Claim, text: str, cap: float, clock: Callable[[], float]) -> float | None:
    """For this script of its denial; or None. A wrong answer ends the benchmark."""
    PEER.ask("(reset)", 60)
    began = clock()
    try:
        answer = PEER.ask(text, cap)
    except NoAnswer:
        return None
    if answer not in ("unknown", "sat" if claim.refute else "unsat"):
        sys.exit(f"z3 says {answer} of {claim.name}")
    return None if answer == "unknown" else clock() - began
