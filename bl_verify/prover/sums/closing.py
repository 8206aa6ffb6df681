"""What the linear programme leaves to the laws of folds and z3."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from bl_verify.kernel.laws import structure
from bl_verify.kernel.sequents import Sequent
from bl_verify.logic.terms import Op, Term, conjuncts, has_transcendentals, subterms
from bl_verify.prover.answers import Planned, joined

Closer = Callable[[Sequent], Planned | None]


def from_any(sequent: Sequent, ways: Iterable[Sequence[Term]], close: Closer) -> Planned | None:
    """From the first of these lists of premises that will do."""
    for premises in dict.fromkeys(map(tuple, ways)):
        if proof := close(sequent._replace(premises=premises)):
            return joined(structure.given.step(*premises), proof)
    return None


def light(premises: Iterable[Term]) -> list[Term]:
    """Those with no logarithm and no `forall`, either of which makes a leaf much dearer."""
    parts = (part for each in premises for part in conjuncts(each))
    return [
        x for x in parts if not has_transcendentals(x) and not any(map(_is_forall, subterms(x)))
    ]


def _is_forall(term: Term) -> bool:
    return term.op is Op.FOLD and term.is_condition
