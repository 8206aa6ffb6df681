"""The question for a condition with no quantifier or function, in a logic of any kind."""

from __future__ import annotations

from bl_verify.logic.logics import MTL, DefinedTNorm, Logic
from bl_verify.logic.terms import Term
from bl_verify.prover.answers import Question
from bl_verify.prover.encodings.shape import Shape
from bl_verify.prover.leaves import Exclusion, Guess, WitnessSearch
from bl_verify.prover.routes import Route, continuous_routes


def routes(shape: Shape, logic: Logic, is_likely_true: bool = False) -> list[Route]:
    """The ways to decide the condition, cheapest first."""
    if isinstance(logic, DefinedTNorm) or logic == MTL:
        from bl_verify.prover.left_continuous.routes import routes_without_continuity

        return routes_without_continuity(shape, logic, is_likely_true)
    return continuous_routes(shape, logic, is_likely_true)


def plain_question(
    condition: Term, logic: Logic, *, finds: bool, polish: bool, guess: Guess = "meanwhile"
) -> Question:
    if finds:
        return WitnessSearch(condition, logic, routes, polish=polish, guess=guess)
    return Exclusion(condition, logic, routes)
