"""What the linear programme leaves to the laws of folds and z3."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from bl_verify.kernel.laws import signs, structure
from bl_verify.kernel.laws.abstraction import abstract
from bl_verify.kernel.sequents import Sequent
from bl_verify.logic.terms import ZERO, Op, Term, apply, conjuncts, has_transcendentals, subterms
from bl_verify.prover.answers import Planned, joined

Closer = Callable[[Sequent], Planned | None]


def from_any(sequent: Sequent, ways: Iterable[Sequence[Term]], close: Closer) -> Planned | None:
    """From the first of these lists of premises that will do."""
    for premises in dict.fromkeys(map(tuple, ways)):
        if proof := close(sequent._replace(premises=premises)):
            return joined(structure.given.step(*premises), proof)
    return None


def shown(sequent: Sequent, close: Closer) -> Planned | None:
    plain = [x for x in sequent.premises if not has_transcendentals(x)]
    return from_any(sequent, [plain, sequent.premises], close)


def as_unknowns(sequent: Sequent, premises: Sequence[Term], close: Closer) -> Planned | None:
    """From these premises, with no law of folds."""
    (bare,) = abstract(sequent._replace(premises=tuple(premises)))
    proof = close(bare)
    return proof and joined(structure.given.step(*premises), abstract.step(), proof)


def by_cancelling(sequent: Sequent, close: Closer, summands: Sequence[Term] = ()) -> Planned | None:
    """The margin of its goal has the normal form of the summands."""
    goal = sequent.goal
    excess = apply(Op.LT, ZERO, apply(Op.SUB, *goal.args[:: 1 if goal.op is Op.LE else -1]))
    found: list[Planned] = []
    for side in signs.by_signs(sequent, excess, *summands):
        if side.goal is excess:  # That is the denial of the goal.
            proof = as_unknowns(side, side.premises[-1:], close)
        else:
            proof = shown(side._replace(premises=side.premises[:-1]), close)
        if not proof:
            return None
        found.append(proof)
    return joined(signs.by_signs.step(excess, *summands), *found)


def identity(sequent: Sequent, close: Closer) -> Planned | None:
    """The two sides of its goal have one normal form."""
    first, second = (sequent._replace(goal=half) for half in structure.halves(sequent.goal))
    proofs = by_cancelling(first, close), by_cancelling(second, close)
    return proofs[0] and proofs[1] and joined(structure.both.step(), proofs[0], proofs[1])


def light(premises: Iterable[Term]) -> list[Term]:
    """Those with no logarithm and no `forall`, either of which makes a leaf much dearer."""
    parts = (part for each in premises for part in conjuncts(each))
    return [
        x for x in parts if not has_transcendentals(x) and not any(map(_is_forall, subterms(x)))
    ]


def _is_forall(term: Term) -> bool:
    return term.op is Op.FOLD and term.is_condition
