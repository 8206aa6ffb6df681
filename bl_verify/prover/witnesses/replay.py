"""Believing a solver's model only once the exact semantics has confirmed it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from importlib import import_module
from typing import Any, TypeVar

from bl_verify.base import budget
from bl_verify.base.errors import TooLarge
from bl_verify.language.logics import check_spelling
from bl_verify.logic.logics import OneTNorm, TNorm
from bl_verify.logic.semantics import Number, value_given
from bl_verify.logic.terms import Op, Term, has_a_value, subterms
from bl_verify.prover.encodings.models import Witness, read_model
from bl_verify.prover.routes import Encoding
from bl_verify.prover.solving.solver import Z3
from bl_verify.prover.witnesses.shrink import roundings

T = TypeVar("T")
_STEPS_AN_IRRATIONAL_TERM = 4_000
# What its operands must be, for a condition to be true or false.
_NEEDS = {
    (Op.NOT, True): (False,),
    (Op.NOT, False): (True,),
    (Op.AND, True): (True, True),
    (Op.OR, False): (False, False),
    (Op.IMPLIES, False): (True, False),
}


def readings(encoding: Encoding) -> Iterable[Witness]:
    """The witnesses that the model suggests, which z3 has just found for this encoding."""
    text = Z3.values(encoding.wanted)
    if "root-obj" not in text:
        return encoding.witnesses(read_model(encoding.wanted, text))
    return watched(lambda: list(encoding.witnesses(read_model(encoding.wanted, text))))


class Confirmation:
    """One condition at witness after witness, each of which may differ little from the last.

    It has no quantifier, and calls no function.
    """

    def __init__(self, condition: Term) -> None:
        self._condition = condition
        # The last witness at which it held: its t-norm, and each subterm's value.
        self._tnorm: OneTNorm | None = None
        self._known: dict[Term, Any] = {}

    def confirmed(self, encoding: Encoding, keeps: Callable[[OneTNorm], bool]) -> Witness | None:
        """The first reading of the model, or better a rounding of it, at which the condition holds.

        `keeps` says which t-norms must not be rounded.
        """
        for witness in self._readings(encoding):
            rounded = roundings(witness, keeps(witness.tnorm))
            if found := next(filter(self.is_seen_to_work, rounded), None):
                return found
            if self.works(witness):
                return witness
        return None

    def is_solution(self, encoding: Encoding) -> bool:
        """Whether the condition holds at the model as it stands."""
        return any(map(self.is_seen_to_work, self._readings(encoding)))

    def is_seen_to_work(self, witness: Witness) -> bool:
        """Whether the condition holds there, as far as the budget and the limits on size tell."""
        try:
            budget.check()
            return self.works(witness)
        except (TooLarge, budget.Exhausted):
            return False

    @cached_property
    def _terms(self) -> list[Term]:
        return subterms(self._condition)

    @cached_property
    def _demands(self) -> dict[Term, bool]:
        """Parts that must be true, or false, for the condition to hold. It is one of them."""
        demands = {self._condition: True}
        for term in filter(demands.__contains__, reversed(self._terms)):
            demands.update(zip(term.args, _NEEDS.get((term.op, demands[term]), ()), strict=False))
        return demands

    def _readings(self, encoding: Encoding) -> Iterator[Witness]:
        unused = {t.value.name: t.value.range.simplest for t in self._terms if has_a_value(t)}
        return (Witness(tnorm, unused | values) for tnorm, values in readings(encoding))

    def works(self, witness: Witness) -> bool:
        """Whether the condition holds there. It raises `TooLarge` if a limit keeps that open."""
        if isinstance(witness.tnorm, TNorm):
            check_spelling(witness.tnorm)
            if not witness.tnorm.is_well_formed:
                return False
        if not witness.has_roots:
            return self._holds(*witness)
        budget.spend(_STEPS_AN_IRRATIONAL_TERM * len(self._terms))
        return watched(partial(self._holds, *witness))

    def _holds(self, tnorm: OneTNorm, values: dict[str, Number]) -> bool:
        """It stops at the first demand that fails, and skips what has not changed."""
        known = self._known if tnorm == self._tnorm else {}
        changed: set[Term] = set()
        found, demands = dict(known), self._demands
        for term in budget.paced(self._terms):
            if known and term.args and changed.isdisjoint(term.args):
                continue
            value = value_given(found, term, tnorm, values)
            if value is not known.get(term):
                is_outside = term.range and value not in term.range
                if is_outside or value is not demands.get(term, value):
                    return False
                found[term] = value
                changed.add(term)
        self._tnorm, self._known = tnorm, found
        return True


def watched(job: Callable[[], T]) -> T:
    """Arithmetic on irrational numbers can take any time at all."""
    import_module("bl_verify.logic.algebraic")  # An import must not be cut short.
    return budget.watched(job)
