"""The order in which a claim about sums, and other forms of it, go to the linear programme."""

from __future__ import annotations

from functools import cached_property, partial
from math import inf

from bl_verify.base import budget
from bl_verify.base.errors import TooLarge
from bl_verify.kernel.sequents import Sequent
from bl_verify.logic.terms import Op, Term
from bl_verify.prover.answers import Planned, joined
from bl_verify.prover.sums.cases import LEVELS, CaseSearch, opened
from bl_verify.prover.sums.closing import Closer, from_any
from bl_verify.prover.sums.conditions import Case
from bl_verify.prover.sums.equality import by_equality
from bl_verify.prover.sums.rewriting import Rewriting
from bl_verify.prover.sums.roots import by_squaring
from bl_verify.prover.sums.unknowns import SumsAsUnknowns

_LEVEL_FOR_EQUALITY, _LEVELS_AS_WRITTEN, _LEVELS_BEFORE_UNKNOWNS = 2, 3, 4


class SumSearch:
    """It can be resumed."""

    def __init__(self, sequent: Sequent, close: Closer) -> None:
        self._steps, self._sequent = opened(sequent)
        supposed = self._sequent.premises[len(sequent.premises) :]
        self._case = Case(tuple(each for each in supposed if each.op is Op.NOT))
        self._close, self._levels = close, 0
        self._unknowns = SumsAsUnknowns(self._sequent, self._case, close)
        self.is_rewritten = False
        self._proof: Planned | None = None
        self._searches: dict[tuple[tuple[Term, ...], Term], CaseSearch] = {}

    def proof(self, levels: int = LEVELS) -> Planned | None:
        """None if there is none among the candidates of so many levels."""
        try:
            while not self._proof and self._levels < min(levels, LEVELS):
                found = self._with(self._levels + 1)
                self._proof, self._levels = found and joined(*self._steps, found), self._levels + 1
        except TooLarge:
            self._levels = LEVELS
        return self._proof

    def _with(self, levels: int) -> Planned | None:
        sequent, programme = self._sequent, partial(self._programme, Case(()))
        proof = self._by_rewriting(levels)
        if not proof and (levels <= _LEVELS_AS_WRITTEN or not self.is_rewritten):
            proof = self._programme(self._case, sequent, levels)
        if not proof and levels == _LEVEL_FOR_EQUALITY:
            proof = by_equality(sequent, programme, self._close)
        if not proof and levels > (1 if self._unknowns.is_likely else _LEVELS_BEFORE_UNKNOWNS):
            proof = self._unknowns.proof()
        if not proof and levels > 1:
            proof = by_squaring(sequent, partial(programme, levels=levels), self._close)
        return proof

    def _programme(self, case: Case, sequent: Sequent, levels: int) -> Planned | None:
        if (key := (sequent.premises, sequent.goal)) not in self._searches:
            self._searches[key] = CaseSearch(sequent, self._close, case)
        return self._searches[key].proof(levels)

    @cached_property
    def _rewriting(self) -> Rewriting | None:
        try:
            with budget.allow(inf, extra=True):
                rewriting = Rewriting(self._sequent)
        except TooLarge:
            return None
        return rewriting if rewriting.is_useful else None

    def _by_rewriting(self, levels: int) -> Planned | None:
        if not (self._rewriting and (steps := self._rewriting.steps(self._close))):
            return None
        self.is_rewritten = True
        left, case = self._rewriting.sequent, self._case._replace(guesses_first=True)
        programme = partial(self._programme, case, left)
        proof = programme(1) or from_any(left, [left.premises], self._close) or programme(levels)
        return proof and joined(steps, proof)
