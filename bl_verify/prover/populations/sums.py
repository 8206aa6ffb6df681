"""A proof by the laws of sums, for what the means within cells do not settle."""

from __future__ import annotations

from functools import cached_property

from bl_verify.base import budget
from bl_verify.kernel.laws.weights import as_sums
from bl_verify.kernel.sequents import Sequent
from bl_verify.logic.items import Statement
from bl_verify.logic.sizes import SizeRange, Sizes
from bl_verify.prover.answers import Impossible
from bl_verify.prover.every_n.induction import FoldProver

_ANY_NUMBER = Sizes([SizeRange("n", 1, None)])


class WeightedSums:
    """It can be resumed."""

    def __init__(self, obligation: Sequent) -> None:
        self._obligation = obligation

    @cached_property
    def _prover(self) -> FoldProver:
        prover = FoldProver(Statement((), ()), _ANY_NUMBER, self._obligation.logic)
        prover.take_on(*as_sums(self._obligation))
        return prover

    def proof(self) -> Impossible | None:
        """It raises `Exhausted` if more steps might find one."""
        if obstacle := self._prover.prove():
            if not obstacle.is_final:
                raise budget.Exhausted
            return None
        plan = as_sums.step(), *self._prover.plans[-1]
        return Impossible("laws of sums, over the people", self._prover.evidence, plan)
