"""The points of a certificate: one that meets a claim's assumptions, or a counterexample.

The producer's own solver is asked first, since it is quick and has no history.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from bl_verify.base import budget
from bl_verify.kernel.certificates.points import Example, obligations_at, premise_at
from bl_verify.kernel.rejection import Rejected
from bl_verify.kernel.sequents import Sequent
from bl_verify.logic.items import Claim, Statement
from bl_verify.logic.logics import BL, Logic, OneTNorm, TNorm
from bl_verify.logic.populations import has_average
from bl_verify.logic.quantifiers import has_quantifier_or_call, is_quantified
from bl_verify.logic.sizes import Size
from bl_verify.logic.terms import Term, subterms
from bl_verify.prover.answers import Found
from bl_verify.prover.certificates.producer import NotFound, proof_of
from bl_verify.prover.certificates.refuting import Fails, Refuting
from bl_verify.prover.search import search
from bl_verify.prover.solving.solver import Z3
from bl_verify.prover.witnesses.counterexamples import as_listed

_STEPS, _LARGEST = budget.SECOND / 10, 300
_MOST_SIZES = 200


def point_that_meets(claim: Claim, logic: Logic) -> tuple[Term, Example]:
    """The assumptions at some size, and the point."""
    for size in _sizes(claim):
        try:
            premise = premise_at(claim, size)
        except Rejected:
            continue
        if found := point_of(premise, logic, size, by_z3=True):
            return premise, found
    raise NotFound("no point was found that meets the assumptions")


def _sizes(claim: Claim) -> Iterator[Size]:
    yield from (statement.size for statement in claim.statements)
    if claim.sizes and not claim.sizes.is_bounded and isinstance(claim.general, Statement):
        after = len(claim.statements)
        yield from islice(claim.sizes.in_order(), after, after + _MOST_SIZES * len(claim.sizes))
        yield from (tuple(span.nearest(2**k) for span in claim.sizes) for k in range(8, 13))


def point_of(condition: Term, logic: Logic, size: Size, *, by_z3: bool) -> Example | None:
    """It is sought by the producer's solver, and perhaps then `by_z3`."""
    terms = subterms(condition)
    is_plain = not (has_quantifier_or_call(terms) or has_average(terms))
    if is_plain and len(terms) <= _LARGEST and (logic == BL or isinstance(logic, TNorm)):
        try:
            with budget.optional(_STEPS):
                if Refuting(Sequent.denying(condition, logic), replay=True).refutation():
                    return None
        except Fails as found:
            return Example(*found.point, size)
    if by_z3:
        Z3.forget()
        if isinstance(answer := search(condition, logic), Found):
            return Example(answer.witness.tnorm, as_listed(answer.witness.values, condition), size)
    budget.check()
    return None


def with_proof(condition: Term, example: Example) -> Example:
    """With a proof that the condition holds there, if it has a quantifier."""
    if not (is_quantified(condition) and isinstance(example.tnorm, OneTNorm)):
        return example
    return example._replace(
        proof=proof_of(obligations_at(condition, example.tnorm, example.values))
    )
