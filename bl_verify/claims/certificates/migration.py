"""Reading a part of the kind `theorems`, which release 0.1.0 wrote."""

from __future__ import annotations

from typing import Any

from bl_verify.kernel.certificates.first_release import confirm_theorems, left_open
from bl_verify.kernel.certificates.proofs import confirm, obligations_of
from bl_verify.kernel.rejection import Rejected
from bl_verify.logic.items import Claim
from bl_verify.logic.logics import Logic


def confirm_first_release(
    claim: Claim, logic: Logic, *, folded: bool, terms: Any, proofs: Any
) -> None:
    """What the part leaves open is proved anew, and the kernel checks that too."""
    confirm_theorems(claim, logic, folded=folded, terms=terms, proofs=proofs)
    for each in left_open(claim):
        from bl_verify.prover.certificates.producer import Disproved, NotFound, claim_proof

        try:
            proof = claim_proof(each, logic)
        except (NotFound, Disproved):
            cause = "nothing shows that each member of its `forall` or `exists` is defined"
            raise Rejected(cause) from None
        confirm(obligations_of(each, logic, folded=proof["folded"]), proof)
