"""A proof by the laws of sums, for what the means within cells do not settle."""

from __future__ import annotations

from functools import cached_property

from bl_verify.base import budget
from bl_verify.kernel.laws.weights import among, as_sums, is_known_filled
from bl_verify.kernel.sequents import Sequent, Step
from bl_verify.logic.items import Statement
from bl_verify.logic.populations import given_in
from bl_verify.logic.sizes import SizeRange, Sizes
from bl_verify.logic.terms import AVERAGES, Op, Term, conjuncts, subterms
from bl_verify.prover.answers import Impossible
from bl_verify.prover.every_n.induction import FoldProver

_ANY_NUMBER = Sizes([SizeRange("n", 1, None)])


def _shared_condition(failure: Term) -> Term | None:
    """What is given in each average, apart from those that only say that somebody meets it."""
    averages = [term for term in subterms(failure) if term.op in AVERAGES]
    for condition in dict.fromkeys(given_in(each) for each in averages if each.args[1:]):
        own = {*conjuncts(condition)}
        others = [x for x in averages if not own <= {*conjuncts(given_in(x))}]
        are_guards = all(
            own <= {*conjuncts(x.args[0])} or Term(Op.NOT, x.args) is condition for x in others
        )
        if are_guards and is_known_filled(failure, condition):
            return condition
    return None


class WeightedSums:
    """It can be resumed."""

    def __init__(self, obligation: Sequent) -> None:
        self._steps, self._obligation = list[Step](), obligation
        if condition := _shared_condition(obligation.failure):
            self._steps, (self._obligation,) = [among.step(condition)], among(obligation, condition)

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
        plan = *self._steps, as_sums.step(), *self._prover.plans[-1]
        return Impossible("laws of sums, over the people", self._prover.evidence, plan)
