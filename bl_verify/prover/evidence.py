"""What an answer rests on: the scripts that z3 was given, and what it said."""

from __future__ import annotations

from typing import Literal, NamedTuple

from bl_verify.logic.logics import Logic
from bl_verify.logic.terms import Term


class Obligation(NamedTuple):
    """A script that asks whether a condition can hold, and z3's answer.

    It is `settled` if that answer decides the question. `role` says why the question was asked.
    `leaf` is the condition as it was encoded: with no fold, function or `exists` left, say.
    """

    condition: Term
    logic: Logic
    method: str
    script: str
    answer: Literal["sat", "unsat", "unknown"]
    settled: bool
    leaf: Term
    role: str = ""


Evidence = tuple[Obligation, ...]


def with_role(evidence: Evidence, role: str) -> Evidence:
    return tuple(obligation._replace(role=role) for obligation in evidence)
