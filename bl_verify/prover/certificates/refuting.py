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
from bl_verify.logic.logics import BL, DefinedTNorm, Logic
from bl_verify.logic.terms import LOGIC_DEPENDENT, Term, subterms
from bl_verify.prover.certificates.attempts import Attempt, uses_of_positions
from bl_verify.prover.certificates.examples import point_in
from bl_verify.prover.certificates.writing import TermRows, steps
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
    attempt: Attempt | None = None


class Refuting:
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
            with budget.allow(inf, extra=True):
                way.attempt = Attempt(way.theorem, Meanings(way.logic), by_position=way.by_position)
        while (model := way.attempt.solve()) is not None:
            with budget.allow(inf, extra=True):
                if way.attempt.refine(model):
                    continue
                is_replayed = self._replay and not way.via
                if is_replayed and (point := point_in(model, way.attempt, self._leaf.failure)):
                    raise Fails(point)
            return None
        return way.attempt


def _ways(leaf: Sequent) -> Iterator[_Way]:
    """The likeliest first."""
    choices: list[list[Inference]] = [[]]
    depends = any(term.op in LOGIC_DEPENDENT for term in subterms(leaf.failure))
    if isinstance(leaf.logic, DefinedTNorm):
        wider = [[logics.one_component], [logics.in_bl]]
        choices = [[logics.spell_out], *(wider if depends else [])]
    elif depends and leaf.logic == BL:
        choices = [[logics.one_component], []]
    for rules in choices:
        via = [rule.step().rule for rule in rules]
        try:
            theorem, logic = theorem_of(leaf, via)
        except (Rejected, InputError):
            continue
        yield from (_Way(via, theorem, logic, each) for each in uses_of_positions(theorem, logic))


def _written(way: _Way, attempt: Attempt) -> dict[str, Any]:
    rows = TermRows([way.theorem])
    found = steps(attempt.search, attempt.supposition, attempt.meanings, rows)
    proofs = [["refutation", *rows(way.theorem), found]]
    return ({"via": way.via} if way.via else {}) | {"terms": rows.rows, "proofs": proofs}
