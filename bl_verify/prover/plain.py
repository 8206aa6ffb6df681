"""The question for a condition with no quantifier or function, in a logic of any kind."""

from __future__ import annotations

from bl_verify.logic.logics import MTL, DefinedTNorm, Logic
from bl_verify.logic.populations import has_average
from bl_verify.logic.terms import Term, has_transcendentals, subterms
from bl_verify.prover.answers import Question
from bl_verify.prover.encodings.shape import Shape
from bl_verify.prover.leaves import Exclusion, Guess, WitnessSearch
from bl_verify.prover.routes import Route, continuous_routes


def routes(shape: Shape, logic: Logic, is_likely_true: bool = False) -> list[Route]:
    """The ways to decide the condition, cheapest first."""
    if isinstance(logic, DefinedTNorm) or logic == MTL:
        from bl_verify.prover.left_continuous.routes import routes_without_continuity

        usual = routes_without_continuity(shape, logic, is_likely_true)
    else:
        usual = continuous_routes(shape, logic, is_likely_true)
    if is_likely_true or shape.depends_on_logic or not shape.multiplies:
        return usual
    from bl_verify.prover.inequalities import with_routes_for_inequalities

    return with_routes_for_inequalities(shape, logic, usual)


def plain_question(
    condition: Term, logic: Logic, *, finds: bool, polish: bool, guess: Guess = "meanwhile"
) -> Question:
    if has_average(subterms(condition)):
        from bl_verify.prover.populations.search import WithPeople

        return WithPeople(condition, logic, plain_question, finds=finds, polish=polish)
    if has_transcendentals(condition):
        from bl_verify.prover.transcendentals.search import WithTranscendentals

        return WithTranscendentals(condition, logic, finds=finds, polish=polish, guess=guess)
    if finds:
        return WitnessSearch(condition, logic, routes, polish=polish, guess=guess)
    return Exclusion(condition, logic, routes)
