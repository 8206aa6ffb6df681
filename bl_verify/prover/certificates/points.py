"""The points of a certificate: one that meets a claim's assumptions, or a counterexample.

The producer's own solver is asked first, since it finds the same point on each run.
"""

from __future__ import annotations

from collections.abc import Iterator

from bl_verify.kernel.certificates.inequalities import Rejected
from bl_verify.kernel.certificates.theorems import require_known
from bl_verify.kernel.certificates.verdicts import UNSETTLED, Example
from bl_verify.logic.instances import at_size
from bl_verify.logic.items import Claim, Statement
from bl_verify.logic.logics import Logic
from bl_verify.logic.quantifiers import is_quantified
from bl_verify.logic.terms import Op, Term, all_of, apply, subterms
from bl_verify.prover.answers import Found
from bl_verify.prover.certificates.book import FIRST_WORK, Book, Fails
from bl_verify.prover.certificates.producer import NotFound, is_written_out
from bl_verify.prover.certificates.search import OutOfWork
from bl_verify.prover.search import search

_WORK, _LARGEST = 2 * FIRST_WORK, 300
_MOST_SIZES = 200


def point_that_meets(claim: Claim, logic: Logic) -> Example:
    for statement in _statements(claim):
        premise = all_of(statement.assumptions)
        if found := _point(premise, logic, statement.size, by_z3=True):
            return found
    raise NotFound("no point was found that meets the assumptions")


def counterexample(claim: Claim, logic: Logic, size: int | None, *, by_z3: bool) -> Example | None:
    """At this size. It is sought by the producer's solver, and perhaps then `by_z3`."""
    for statement in (each for each in claim.statements if each.size == size):
        goals = all_of(goal.condition for goal in statement.goals)
        return _point(
            all_of([*statement.assumptions, apply(Op.NOT, goals)]), logic, size, by_z3=by_z3
        )
    return None


def _statements(claim: Claim) -> Iterator[Statement]:
    yield from claim.statements
    if claim.sizes and claim.sizes.last is None and isinstance(claim.general, Statement):
        after = claim.sizes.first + len(claim.statements)
        sizes = [*range(after, after + _MOST_SIZES), *(2**k for k in range(8, 13))]
        yield from filter(None, (at_size(claim.general, size) for size in sizes))


def _point(condition: Term, logic: Logic, size: int | None, *, by_z3: bool) -> Example | None:
    try:
        require_known(condition)
        if is_quantified(condition):
            raise NotFound(UNSETTLED)
        is_small = is_written_out(condition) and len(subterms(condition)) <= _LARGEST
        if is_small and Book(logic).refute(Term(Op.NOT, (condition,)), _WORK, replay=True):
            return None
    except Fails as found:
        return Example(*found.point, size)
    except (OutOfWork, Rejected):
        pass
    if by_z3 and isinstance(answer := search(condition, logic), Found):
        return Example(*answer.witness, size)
    return None
