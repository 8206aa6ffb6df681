"""A claim with no connective means the same in every logic, so it is decided once."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from bl_verify.language.items import terms_of
from bl_verify.logic.items import Claim
from bl_verify.logic.logics import GODEL, PRODUCT, EveryTNorm, Logic
from bl_verify.logic.terms import LOGIC_DEPENDENT, Op, subterms
from bl_verify.prover.decisions import Decision


@dataclass
class _Shared:
    claim: Claim
    timeout: float
    decision: Decision
    reported: set[Logic]


# A claim's logics are checked one after another, so only the last claim is kept.
_last: list[_Shared] = []


def decided_once(
    claim: Claim, logic: Logic, timeout: float, decide: Callable[[Logic], Decision]
) -> Decision:
    """The claims that it uses must be proved in this logic."""
    for shared in _last[:]:
        if shared.claim is claim and shared.timeout == timeout and logic not in shared.reported:
            shared.reported.add(logic)
            return _in(logic, shared.decision)
    _last.clear()
    parts = subterms(*terms_of(*claim.statements, claim.general))
    folds = {part.value.op for part in parts if part.op is Op.FOLD}
    if not LOGIC_DEPENDENT.isdisjoint([*folds, *(part.op for part in parts)]):
        return decide(logic)
    # In Product logic, what is known of a conjunction is known of a product.
    decision = decide(PRODUCT if Op.MUL in folds and PRODUCT in claim.logics else logic)
    _last[:] = [_Shared(claim, timeout, decision, {logic})]
    return _in(logic, decision)


def _in(logic: Logic, decision: Decision) -> Decision:
    tnorm, example = GODEL if isinstance(logic, EveryTNorm) else logic, decision.counterexample
    return decision._replace(
        counterexample=example and replace(example, tnorm=str(tnorm)),
        evidence=tuple(each._replace(logic=logic) for each in decision.evidence),
    )
