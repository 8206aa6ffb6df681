"""Proving the laws of a defined t-norm, which no engine takes before that."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from bl_verify.base import budget
from bl_verify.kernel.obligations import (
    Failure,
    Requisite,
    failures,
    is_continuous,
    is_e_inf,
    requisites,
    stating,
)
from bl_verify.logic.defined import at
from bl_verify.logic.logics import GODEL, DefinedTNorm, X, Y
from bl_verify.logic.terms import (
    ZERO,
    Op,
    Term,
    apply,
    bottom_up,
    subterms,
)
from bl_verify.prover.answers import Answer, Cases, Impossible
from bl_verify.prover.leaves import Exclusion, WitnessSearch
from bl_verify.prover.routes import continuous_routes

# Of the time-out, for each thing that a t-norm can do without: its continuity, and its `e_inf`.
_SHARE_FOR_EXTRAS = 1 / 8


class Asked(NamedTuple):
    """Whether a law can be undefined, or else whether it can fail."""

    law: Requisite
    failure: Failure
    answer: Answer


class Admission(NamedTuple):
    """`tnorm` is admitted if each answer is `Impossible`."""

    tnorm: DefinedTNorm
    asked: tuple[Asked, ...] = ()


_settled: dict[DefinedTNorm, Admission] = {}


def admission(tnorm: DefinedTNorm, seconds: float) -> Admission:
    """Each t-norm is decided once in a process, in a run of its own."""
    if tnorm.is_admitted or tnorm in _settled:
        return _settled.get(tnorm, Admission(tnorm))
    with budget.timeout(seconds):
        asked = _asked(tnorm)
        if all(isinstance(each.answer, Impossible) for each in asked):
            extras = _holds(is_continuous(tnorm)), _e_inf(tnorm)
            tnorm = replace(tnorm, is_admitted=True, is_continuous=extras[0], e_inf=extras[1])
        if not budget.is_exhausted():
            _settled[tnorm] = Admission(tnorm, asked)
    return Admission(tnorm, asked)


def _asked(tnorm: DefinedTNorm) -> tuple[Asked, ...]:
    wanted = [(law, x) for law in requisites(tnorm) for x in failures([stating(law.condition)])]
    questions = (WitnessSearch(x.condition, GODEL, continuous_routes) for _, x in wanted)
    answers = Cases(questions, budget.SECOND).answers()
    return tuple(Asked(*each, answer) for each, answer in zip(wanted, answers, strict=True))


def _holds(condition: Term) -> bool:
    found = failures([stating(condition)])
    questions = (Exclusion(each.condition, GODEL, continuous_routes) for each in found)
    with budget.optional(budget.share(_SHARE_FOR_EXTRAS)):
        return all(isinstance(each.ask(), Impossible) for each in questions)
    return False


def _e_inf(tnorm: DefinedTNorm) -> Term | None:
    """It is the limit of `x -> z` as z rises to `x & y`. A guess at that is used once proved."""
    reached = tnorm.conjunction
    guesses = (Y, apply(Op.MIN, X, Y), at(_from_below(tnorm.residuum), X, reached))
    formulas = (apply(Op.IF, apply(Op.EQ, reached, ZERO), ZERO, guess) for guess in guesses)
    return next((formula for formula in formulas if _holds(is_e_inf(tnorm, formula))), None)


def _from_below(residuum: Term) -> Term:
    """With each comparison as it is just below y, if the side with y rises with it."""
    on_right = {Op.LE: Op.LT, Op.GT: Op.GE}
    on_left = {Op.GE: Op.GT, Op.LT: Op.LE}

    def step(term: Term, args: list[Term]) -> Term:
        if term.op in on_right.keys() | on_left.keys() and Y in subterms(term):
            changed = on_right if Y in subterms(term.args[1]) else on_left
            return apply(changed.get(term.op, term.op), *args)
        return apply(term.op, *args, value=term.value)

    return bottom_up(residuum, step)
