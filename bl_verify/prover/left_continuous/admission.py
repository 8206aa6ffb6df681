"""Proving the laws of a defined t-norm, which no engine takes before that."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import starmap
from typing import NamedTuple

from bl_verify.base import budget
from bl_verify.logic.defined import at
from bl_verify.logic.logics import GODEL, DefinedTNorm, X, Y
from bl_verify.logic.terms import (
    ALWAYS,
    ONE,
    ZERO,
    Op,
    Term,
    all_of,
    apply,
    bottom_up,
    subterms,
    var,
)
from bl_verify.prover.answers import Answer, Cases, Impossible
from bl_verify.prover.definedness import defined, in_unit
from bl_verify.prover.leaves import Exclusion, WitnessSearch
from bl_verify.prover.routes import continuous_routes

_Z = var("z")
RESIDUATION = "the residuum is its own"
# Of the time-out, for each thing that a t-norm can do without: its continuity, and its `e_inf`.
_SHARE_FOR_EXTRAS = 1 / 8


class Requisite(NamedTuple):
    name: str
    statement: str
    condition: Term


class Asked(NamedTuple):
    """Whether a law can be undefined, or else whether it can fail."""

    law: Requisite
    is_on_definedness: bool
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
            extras = _is_continuous(tnorm), _e_inf(tnorm)
            tnorm = replace(tnorm, is_admitted=True, is_continuous=extras[0], e_inf=extras[1])
        if not budget.is_exhausted():
            _settled[tnorm] = Admission(tnorm, asked)
    return Admission(tnorm, asked)


def _asked(tnorm: DefinedTNorm) -> tuple[Asked, ...]:
    wanted = [
        (law, is_on_definedness, condition)
        for law in starmap(Requisite, _laws(tnorm))
        for is_on_definedness, condition in ((True, defined(law.condition)), (False, law.condition))
        if condition is not ALWAYS
    ]
    questions = (WitnessSearch(apply(Op.NOT, x), GODEL, continuous_routes) for *_, x in wanted)
    answers = Cases(questions, budget.SECOND).answers()
    return tuple(Asked(*each[:2], x) for each, x in zip(wanted, answers, strict=True))


def _holds(condition: Term) -> bool:
    parts = (x for x in (defined(condition), condition) if x is not ALWAYS)
    questions = (Exclusion(apply(Op.NOT, x), GODEL, continuous_routes) for x in parts)
    with budget.optional(budget.share(_SHARE_FOR_EXTRAS)):
        return all(isinstance(each.ask(), Impossible) for each in questions)
    return False


def _laws(tnorm: DefinedTNorm) -> Iterator[tuple[str, str, Term]]:
    """Each law's name, its statement, and its condition. The later ones rest on the first two."""

    def both(x: Term, y: Term) -> Term:
        return at(tnorm.conjunction, x, y)

    conjunction, residuum = tnorm.conjunction, tnorm.residuum
    yield "the conjunction is a truth value", "0 <= x & y <= 1", in_unit(conjunction)
    yield "1 is the unit", "x & 1 = x", apply(Op.EQ, both(X, ONE), X)
    yield "it is commutative", "x & y = y & x", apply(Op.EQ, conjunction, both(Y, X))
    rises = apply(Op.IMPLIES, apply(Op.LE, Y, _Z), apply(Op.LE, conjunction, both(X, _Z)))
    yield "it is monotone", "y <= z implies x & y <= x & z", rises
    associates = apply(Op.EQ, both(conjunction, _Z), both(X, both(Y, _Z)))
    yield "it is associative", "(x & y) & z = x & (y & z)", associates
    yield "the residuum is a truth value", "0 <= (x -> y) <= 1", in_unit(residuum)
    adjoint = apply(Op.IFF, apply(Op.LE, both(X, _Z), Y), apply(Op.LE, _Z, residuum))
    yield RESIDUATION, "x & z <= y iff z <= (x -> y)", adjoint


def _is_continuous(tnorm: DefinedTNorm) -> bool:
    """A left-continuous t-norm is continuous just if `x & (x -> y)` is the minimum."""
    falls_short = apply(Op.LT, at(tnorm.conjunction, X, tnorm.residuum), Y)
    return _holds(apply(Op.NOT, apply(Op.AND, apply(Op.LE, Y, X), falls_short)))


def _e_inf(tnorm: DefinedTNorm) -> Term | None:
    """It is the limit of `x -> z` as z rises to `x & y`. A guess at that is used once proved."""
    reached = tnorm.conjunction
    for guess in (Y, apply(Op.MIN, X, Y), at(_from_below(tnorm.residuum), X, reached)):
        guess = apply(Op.IF, apply(Op.EQ, reached, ZERO), ZERO, guess)
        reaches = apply(Op.GE, at(reached, X, _Z), reached)
        laws = [
            in_unit(guess),
            apply(Op.IMPLIES, reaches, apply(Op.LE, guess, _Z)),
            apply(Op.IMPLIES, apply(Op.LT, guess, _Z), reaches),
        ]
        if _holds(all_of(laws)):
            return guess
    return None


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
