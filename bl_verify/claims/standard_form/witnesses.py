"""Factors that show a definition to be in standard form, and repairs for one that is not."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from bl_verify.base import budget
from bl_verify.claims.standard_form.factors import as_input, factor_of, with_conjunctions
from bl_verify.claims.standard_form.questions import Questions
from bl_verify.closed_forms.length import symbols
from bl_verify.logic.biases import bias_of
from bl_verify.logic.binders import outermost
from bl_verify.logic.items import Fairness
from bl_verify.logic.logics import BL, Logic, extends
from bl_verify.logic.terms import ONE, ZERO, Op, Term, all_of, apply, f_gen, substitute, subterms
from bl_verify.prover.evidence import Evidence, with_role
from bl_verify.prover.witnesses.guesses import at_a_few_points

_MOST_PARTS, _SHARE_TO_GUESS, _POINTS = 12, 1 / 10, 48


def equation_5(item: Fairness, factor: Term) -> Term:
    return apply(Op.LE, factor, f_gen(item.membership, item.discrimination))


def worst_case(item: Fairness) -> Term:
    return apply(Op.TNORM, item.membership, item.discrimination)


def best_factor(item: Fairness) -> Term:
    """The greatest one that meets Equation 5 and adds no bias. If any gives the bias, this does."""
    quotient = apply(Op.RESIDUUM, worst_case(item), bias_of(item))
    return apply(Op.MEET, f_gen(item.membership, item.discrimination), quotient)


def gives_the_bias(item: Fairness, factor: Term) -> Term:
    return apply(Op.EQ, apply(Op.TNORM, worst_case(item), factor), bias_of(item))


def evident_factors(item: Fairness, logic: Logic) -> list[Term]:
    """No factor at all, and the one that shows once this logic's conjunction is written `&`."""
    parts = ("expression", "membership", "discrimination")
    rewritten: dict[str, Any] = {p: with_conjunctions(getattr(item, p), logic) for p in parts}
    return [ONE, *filter(None, [factor_of(replace(item, **rewritten))])]


def _proved(ask: Questions, factor: Term, role: str) -> tuple[Term, Evidence] | None:
    evidence: Evidence = ()
    for part in (gives_the_bias(ask.item, factor), equation_5(ask.item, factor)):
        if (proof := ask.proof(part)) is None:
            return None
        evidence += with_role(proof, role)
    return factor, evidence


def _is_seen_to_fail(ask: Questions, factor: Term) -> bool:
    item, logic = ask
    serves = all_of([gives_the_bias(item, factor), equation_5(item, factor)])
    fails = all_of([*item.assumptions, apply(Op.NOT, serves)])
    return not item.sizes and bool(at_a_few_points(fails, logic, _POINTS))


def witness(ask: Questions) -> tuple[Term, Evidence] | None:
    """A factor, short if possible, that is proved to meet Equation 5 and give the same bias."""
    item, logic = ask
    factor, bias, worst = factor_of(item), bias_of(item), worst_case(item)
    generator = f_gen(item.membership, item.discrimination)
    quotient = apply(Op.RESIDUUM, worst, bias)
    sure = apply(Op.TNORM, generator, factor if factor and as_input(factor, item) else quotient)
    sure = sure if extends(logic, BL) else best_factor(item)
    parts = subterms(item.expression, operands=outermost)
    parts = [part for part in parts if not part.is_condition][:_MOST_PARTS]
    guesses = [*parts, *(apply(Op.TNORM, generator, part) for part in parts)]
    guesses += [] if factor else [bias, quotient, substitute(bias, {worst: generator})]
    shorter = sorted((guess for guess in guesses if symbols(guess) < symbols(sure)), key=symbols)
    evident = [] if factor else evident_factors(item, logic)
    # Guesses get a part of the budget, so that enough is left for the one that always serves.
    with budget.optional(budget.share(_SHARE_TO_GUESS)):
        for guess in dict.fromkeys([*evident, ZERO, ONE, generator, *shorter]):
            budget.check()
            with budget.allow(budget.share(_SHARE_TO_GUESS / 8)):
                is_likely = as_input(guess, item) and not _is_seen_to_fail(ask, guess)
                if is_likely and (found := _proved(ask, guess, "the witness")):
                    return found
    return _proved(ask, sure, "the witness")


def repair(ask: Questions) -> tuple[Term, Term] | None:
    """The greatest bias that has a standard form and is no greater; and where it is less.

    It is offered only once a factor for it is proved.
    """
    item, logic = ask
    bias, worst = bias_of(item), worst_case(item)
    if extends(logic, BL):
        repaired, differs = apply(Op.MIN, bias, worst), apply(Op.GT, bias, worst)
    else:
        repaired = apply(Op.TNORM, worst, best_factor(item))
        differs = apply(Op.GT, bias, repaired)
    mended = replace(item, kind="bias", expression=repaired)
    proved = _proved(Questions(mended, logic), best_factor(item), "the repair")
    return (repaired, differs) if proved else None
