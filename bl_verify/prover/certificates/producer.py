"""Turning the prover's plans into proofs that the kernel can check with no solver."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from bl_verify.base import budget
from bl_verify.base.errors import TooLarge
from bl_verify.kernel import obligations
from bl_verify.kernel.certificates import proofs
from bl_verify.kernel.certificates.points import Example
from bl_verify.kernel.plans import leaves
from bl_verify.kernel.sequents import LEAF, Plan, Sequent, Step
from bl_verify.logic.items import Claim, Statement
from bl_verify.logic.logics import DefinedTNorm, Logic
from bl_verify.logic.populations import has_average
from bl_verify.logic.quantifiers import has_quantifier_or_call, is_quantified
from bl_verify.logic.terms import Term, has_transcendentals, subterms
from bl_verify.prover.answers import Impossible, is_late
from bl_verify.prover.certificates.leaves import Closing
from bl_verify.prover.certificates.refuting import Fails
from bl_verify.prover.certificates.writing import TermRows
from bl_verify.prover.kept_plans import keeping, kept_plans
from bl_verify.prover.leaves import Exclusion
from bl_verify.prover.plain import routes
from bl_verify.prover.search import exclude, question

if TYPE_CHECKING:
    from bl_verify.prover.populations.plans import Planner

# For a plan as it was found, before it is pruned; and for each way, before the other has a turn.
_UNPRUNED, _FIRST_TURN = budget.SECOND / 4, budget.SECOND
# The programme's first turn at a leaf, and how many times as long the lemmas' is.
_FOR_A_PROGRAMME, _LEMMAS_FIRST = budget.SECOND / 6, 6
_NO_REFUTATION = "no products of inequalities were found that prove it"
# Of the time-out, for each thing that a t-norm can do without.
_SHARE_FOR_EXTRAS = 1 / 8


class NotFound(Exception):
    """The search ended with nothing. The message says what was looked for."""


class Disproved(Exception):
    """The claim is false or undefined at this point, as the exact semantics has confirmed."""

    def __init__(self, example: Example) -> None:
        self.example = example


class _ProofWriter:
    """The proof of some obligations. It can be resumed.

    If they have folds, `search` is the prover's own search for plans, where that has not been run.
    """

    def __init__(self, wanted: list[Sequent], search: Callable[[], None] | None = None) -> None:
        self.wanted, self._search = wanted, search
        self.plans: list[Plan] = []
        self._pruned: dict[int, Plan] = {}
        self._ways: dict[tuple[Term, Logic], budget.Schedule[Closing | Exclusion]] = {}
        self._restated: dict[int, budget.Schedule[Planner]] = {}
        self._refutations: dict[tuple[Term, Logic], dict[str, Any]] = {}

    def proof(self) -> dict[str, Any]:
        for at in range(len(self.plans), len(self.wanted)):
            if not (plan := self._of_folds(at) if self._search else self._of_instances(at)):
                raise NotFound(_NO_REFUTATION)
            self.plans.append(plan)
        rows = TermRows([each.failure for each in self.wanted])
        pairs = zip(self.wanted, self.plans, strict=True)
        keys = dict.fromkeys((x.failure, x.logic) for each in pairs for x in leaves(*each))
        return {
            "terms": rows.rows,
            "plans": [[[rule, *rows(*args)] for rule, args in plan] for plan in self.plans],
            "leaves": [self._refutations[key] for key in keys],
        }

    def _of_folds(self, at: int) -> Plan | None:
        from bl_verify.prover.certificates.pruning import pruned

        obligation = self.wanted[at]
        if at not in self._pruned:
            if self._search and not kept_plans().plan(obligation):
                self._search()
            plan = _found(obligation)
            with budget.optional(_UNPRUNED):
                if closed := self._closed(obligation, plan):
                    return closed
            self._pruned[at] = pruned(obligation, plan)
        return self._closed(obligation, self._pruned[at])

    def _of_instances(self, at: int) -> Plan | None:
        """A quantifier that z3 was given as it stands needs instances."""
        obligation = self.wanted[at]
        if not has_quantifier_or_call(terms := subterms(obligation.failure)):
            if has_average(terms):
                return self._of_people(at)
            return self._closed(obligation, (LEAF,), replay=True)
        known = kept_plans().plan(obligation)
        if not known or any(is_quantified(x.failure) for x in leaves(obligation, known())):
            answer = question(obligation.failure, obligation.logic, finds=False, by_z3=False).ask()
            if is_late(answer):
                raise budget.Exhausted
            if not isinstance(answer, Impossible):
                raise NotFound("no instances of its quantifiers were found that prove it")
        return self._closed(obligation, _found(obligation))

    def _of_people(self, at: int) -> Plan | None:
        """What z3 found easiest need not be easiest to certify, so each restatement has turns."""
        from bl_verify.prover.populations.plans import plans_for

        obligation = self.wanted[at]
        if at not in self._restated:
            self._restated[at] = budget.Schedule(plans_for(obligation), _FIRST_TURN)
        for way, share in (schedule := self._restated[at]):
            with schedule.turn(share), suppress(TooLarge):
                if (plan := way()) and (closed := self._closed(obligation, plan)):
                    return closed
        return None

    def _closed(
        self, obligation: Sequent, plan: Plan, *, replay: bool = False, is_inner: bool = False
    ) -> Plan | None:
        """The plan, with the lemmas that each of its leaves needs."""
        steps, ends = list[Step](), leaves(obligation, plan)
        for step in plan:
            if step != LEAF:
                steps.append(step)
                continue
            if is_quantified((leaf := next(ends)).failure):
                return None
            if has_transcendentals(leaf.failure):
                denial = Sequent.denying(leaf.failure, leaf.logic)
                if not (inner := self._closed(denial, _by_laws_of_logarithms(denial))):
                    return None
                steps += inner
                continue
            if not (own := self._of_leaf(leaf, replay=replay, is_inner=is_inner)):
                return None
            steps += own
        return tuple(steps)

    def _of_leaf(self, leaf: Sequent, *, replay: bool, is_inner: bool) -> Plan | None:
        """By its lemmas. If it multiplies, a linear programme takes turns with that search."""
        key, denial = (leaf.failure, leaf.logic), Sequent.denying(leaf.failure, leaf.logic)
        if key in kept_plans().with_cases:
            from bl_verify.prover.certificates.pruning import at_sizes

            plan = at_sizes(denial, iter(_found(denial)), leaf.forms)
            here = denial._replace(forms=leaf.forms)
            return None if is_inner else self._closed(here, tuple(plan), is_inner=True)
        if key not in self._ways:
            ways: list[Closing | Exclusion] = [Closing(leaf, replay=replay)]
            ways += [] if is_inner else [Exclusion(*key, routes)]
            self._ways[key] = budget.Schedule(ways, _FOR_A_PROGRAMME)
        for way in (schedule := self._ways[key]):
            with schedule.turn(1 if isinstance(way, Exclusion) else _LEMMAS_FIRST):
                if isinstance(way, Exclusion):
                    if way.suits_a_programme and way.programme.answer():
                        return self._of_leaf(leaf, replay=replay, is_inner=False)
                elif closed := way.closed():
                    del self._ways[key]
                    self._refutations[closed.failure, closed.logic or leaf.logic] = (
                        closed.refutation
                    )
                    return closed.plan
        return None


def _by_laws_of_logarithms(denial: Sequent) -> Plan:
    if not kept_plans().plan(denial) and is_late(exclude(denial.failure, denial.logic)):
        raise budget.Exhausted
    return _found(denial)


def _found(obligation: Sequent) -> Plan:
    if not (plan := kept_plans().plan(obligation)):
        raise NotFound("no plan was found for it")
    return plan()


def proof_of(wanted: list[Sequent]) -> dict[str, Any]:
    """For obligations with no fold."""
    try:
        with keeping():
            return _ProofWriter(wanted).proof()
    except Fails:
        raise NotFound("what it rests on is false") from None


@keeping()
def claim_proof(claim: Claim, logic: Logic) -> dict[str, Any]:
    """By the plans that the prover has found for it. It may be `Disproved`.

    A claim of bounded sizes is also tried in the other way: written out, or with its folds.
    """

    @cache
    def writer(folded: bool | str) -> _ProofWriter:
        wanted = proofs.obligations_of(claim, logic, folded=folded)
        return _ProofWriter(wanted, _searching(claim, logic, folded) if folded else None)

    is_bounded = not claim.sizes or claim.sizes.is_bounded
    ways: list[bool | str] = [False] * is_bounded
    if isinstance(claim.general, Statement):
        ways += [proofs.BY_CASES, True] if claim.sizes and claim.sizes.is_mixed else [True]
    if len(ways) > 1 and all(map(kept_plans().plan, writer(True).wanted)):
        ways.reverse()
    schedule, obstacle = budget.Schedule(ways, _FIRST_TURN), _NO_REFUTATION
    for folded in schedule:
        with schedule.turn():
            try:
                return {"folded": folded, **writer(folded).proof()}
            except NotFound as failure:
                obstacle = str(failure)
            except Fails as found:
                failed = obligations.failures(list(claim.statements))[len(writer(folded).plans)]
                raise Disproved(Example(*found.point, failed.statement.size)) from None
    raise NotFound(obstacle)


def _searching(claim: Claim, logic: Logic, folded: bool | str) -> Callable[[], None]:
    from bl_verify.prover.every_n.verdicts import CaseProofs, FoldProof

    @cache
    def prover() -> FoldProof | CaseProofs:
        assert isinstance(claim.general, Statement)
        if folded == proofs.BY_CASES and claim.sizes:
            return CaseProofs(claim.general, claim.sizes, logic)
        return FoldProof(claim.general, claim.sizes, logic)

    def search() -> None:
        if obstacle := prover().prove():
            budget.check()
            raise NotFound(f"no laws of folds were found that prove {obstacle.step}")

    return search


def tnorm_proofs(tnorm: DefinedTNorm) -> dict[str, Any]:
    """Of its laws; and of its continuity and its `e_inf`, if it was admitted with them."""
    laws = (each.condition for each in obligations.requisites(tnorm))
    found = {"laws": proof_of(proofs.in_arithmetic(*laws))}
    extras: dict[str, Any] = {}
    if tnorm.is_continuous:
        with budget.optional(budget.share(_SHARE_FOR_EXTRAS)), suppress(NotFound):
            extras["continuous"] = proof_of(proofs.in_arithmetic(obligations.is_continuous(tnorm)))
    if tnorm.e_inf:
        with budget.optional(budget.share(_SHARE_FOR_EXTRAS)), suppress(NotFound):
            proof = proof_of(proofs.in_arithmetic(obligations.is_e_inf(tnorm, tnorm.e_inf)))
            rows = TermRows(proofs.formulas_of(tnorm))
            extras["e_inf"] = [rows.rows, *rows(tnorm.e_inf), proof]
    return found | extras
