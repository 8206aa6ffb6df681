"""Refuting a leaf with the producer's own solver, and writing that down for the kernel."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from typing import Any

from bl_verify.base import budget
from bl_verify.base.errors import InputError
from bl_verify.kernel.certificates.meanings import Meanings
from bl_verify.kernel.certificates.proofs import theorem_of
from bl_verify.kernel.laws import logics
from bl_verify.kernel.rejection import Rejected
from bl_verify.kernel.sequents import Inference, Sequent
from bl_verify.logic.logics import BL, MTL, DefinedTNorm, Logic
from bl_verify.logic.terms import LOGIC_DEPENDENT, Term, subterms
from bl_verify.prover.certificates.attempts import (
    Attempt,
    comparisons_of_quotients,
    uses_of_positions,
)
from bl_verify.prover.certificates.examples import point_in
from bl_verify.prover.certificates.writing import Cited, TermRows, steps
from bl_verify.prover.encodings.models import Witness

_FIRST_TURN = budget.SECOND / 25


class Fails(Exception):
    """The leaf has a solution: this point, which the exact semantics has confirmed."""

    def __init__(self, point: Witness) -> None:
        self.point = point


@dataclass
class _Way:
    """The rules `via` which the leaf becomes a theorem in a logic, and an attempt at that."""

    via: list[str]
    theorem: Term
    logic: Logic
    by_position: bool
    clears: bool = False
    attempt: Attempt | None = None


class Closing:
    """It can be resumed. With `replay`, it raises `Fails` if a model gives a counterexample."""

    def __init__(self, leaf: Sequent, *, replay: bool) -> None:
        self._leaf, self._replay = leaf, replay
        self._schedule = budget.Schedule(_ways(leaf), _FIRST_TURN)

    def refutation(self) -> dict[str, Any] | None:
        """None if each attempt ends in a model."""
        for way in self._schedule:
            with self._schedule.turn():
                if attempt := self._refuted(way):
                    with budget.allow(inf, extra=True):
                        return _written(way, attempt)
        return None

    def _refuted(self, way: _Way) -> Attempt | None:
        if not way.attempt:
            if (lemmas := _lemmas(way)) is None:
                return None
            with budget.allow(inf, extra=True):
                meanings = Meanings(way.logic)
                how = {"by_position": way.by_position, "clears": way.clears}
                way.attempt = Attempt(way.theorem, meanings, lemmas, **how)
        attempt = way.attempt
        while (model := attempt.solve()) is not None:
            # Replaying each model would take longer than most proofs do.
            is_due = not attempt.rounds & (attempt.rounds - 1)
            with budget.allow(inf, extra=True):
                goes_on = attempt.refine(model)
                is_replayed = self._replay and not way.via and (is_due or not goes_on)
                if is_replayed and (point := point_in(model, attempt, self._leaf.failure)):
                    raise Fails(point)
            if not goes_on:
                return None
        return attempt


def _ways(leaf: Sequent) -> Iterator[_Way]:
    """The likeliest first."""
    choices: list[list[Inference]] = [[]]
    depends = any(term.op in LOGIC_DEPENDENT for term in subterms(leaf.failure))
    if isinstance(leaf.logic, DefinedTNorm):
        wider = [[logics.one_component], [logics.in_bl], [logics.in_mtl, logics.normalise]]
        choices = [[logics.spell_out], *(wider if depends else [])]
    elif depends and leaf.logic in (BL, MTL):
        choices = [[logics.one_component], []] if leaf.logic == BL else [[logics.normalise]]
    for rules in choices:
        via = [rule.step().rule for rule in rules]
        try:
            theorem, logic = theorem_of(leaf, via)
        except (Rejected, InputError):
            continue
        yield from (_Way(via, theorem, logic, each) for each in uses_of_positions(theorem, logic))
        if comparisons_of_quotients(theorem):
            yield _Way(via, theorem, logic, by_position=False, clears=True)


def _lemmas(way: _Way) -> list[Cited] | None:
    """In MTL, the laws of an ordered monoid with which z3 refutes it, if it does."""
    if way.logic != MTL or not way.via:
        return []
    from bl_verify.prover.left_continuous.routes import laws_that_refute

    found = laws_that_refute(way.theorem.args[0])
    return None if found is None else [Cited(*each) for each in found]


def _written(way: _Way, attempt: Attempt) -> dict[str, Any]:
    rows = TermRows([way.theorem])
    found = steps(attempt.search, attempt.supposition, attempt.meanings, rows)
    proofs = [["refutation", *rows(way.theorem), found]]
    return ({"via": way.via} if way.via else {}) | {"terms": rows.rows, "proofs": proofs}
