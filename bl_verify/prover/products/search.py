"""The search for products of inequalities: round by round, the laws that the last model breaks."""

from __future__ import annotations

from contextlib import suppress
from itertools import product
from typing import Any

from bl_verify.base.errors import TooLarge
from bl_verify.kernel.laws.polynomials import Polynomial, degree, minus
from bl_verify.kernel.laws.products import nonnegative_product
from bl_verify.kernel.laws.quotients import cleared
from bl_verify.logic.logics import PRODUCT, Logic
from bl_verify.logic.terms import Op, Term, subterms
from bl_verify.prover.encodings.algebras import Algebra, AnyTNorm
from bl_verify.prover.encodings.models import Model
from bl_verify.prover.products.divisors import cases_taken, comparisons_of_quotients
from bl_verify.prover.products.lemmas import Choice
from bl_verify.prover.products.logarithms import Logarithms
from bl_verify.prover.products.relaxation import Relaxation
from bl_verify.prover.products.unknowns import Unknowns

_MOST_ROUNDS, _ROUNDS_WITH_LOGARITHMS = 40, 15
_MOST_TERMS, _HIGHEST_DEGREE = 8, 6


def _is_long(f: Polynomial) -> bool:
    """So that a chain of products stays a chain."""
    return len(f) > 2 or degree(f) > (2 if len(f) == 1 or (f and not f[0][0]) else 1)


def _is_very_long(f: Polynomial) -> bool:
    return len(f) > _MOST_TERMS or degree(f) > _HIGHEST_DEGREE


class ProductSearch:
    """For a normalised condition. If it is multiplied out `in_full`, divisors are cleared too."""

    def __init__(
        self, root: Term, logic: Logic, algebra: Algebra[Any], *, logarithms: bool, in_full: bool
    ) -> None:
        self._in_full = in_full
        is_long = _is_very_long if self._in_full else _is_long
        self.relaxation = relaxation = Relaxation(root, logic, algebra, is_long)
        self._unknowns = unknowns = Unknowns(relaxation, logic == PRODUCT)
        self._round, self.is_faithful = 0, False
        self._quotients = comparisons_of_quotients(relaxation.shape.root) if self._in_full else []
        for factors in unknowns.factors:  # McCormick's lemmas.
            for margins in product(*map(relaxation.margins, factors)):
                relaxation.state(nonnegative_product(*margins))
        self._logarithms = None
        if logarithms:
            self._logarithms = Logarithms(unknowns, relaxation.ring)
            for lemma in self._logarithms.first():
                relaxation.state(lemma)

    @property
    def has_cases(self) -> bool:
        """Whether most of its constraints hold only in some case, as those on ratios do."""
        return bool(self._logarithms or self._unknowns.ratios)

    @property
    def is_nonlinear(self) -> bool:
        return bool(self._unknowns.products)

    def asked(self) -> list[str]:
        return list(dict.fromkeys(self.relaxation.names.values()))

    def refine(self, model: Model) -> bool:
        rounded = {name: float(min(max(x, -(10**30)), 10**30)) for name, x in model.items()}
        with suppress(TooLarge):  # Another route may need no such lemma.
            found = self._clears(model) or self._cuts(rounded)
            # Near an irrational point, a model may be wrong by less than floats can tell.
            return found or (self._in_full and self._cuts(model))
        return False

    def _cuts(self, values: Model) -> bool:
        relaxation, before = self.relaxation, len(self.relaxation.stated)
        choice = Choice(self._unknowns, values, self._round, relaxation.stated, self._in_full)
        self.is_faithful = not choice.wrong and not isinstance(relaxation.algebra, AnyTNorm)
        most = _ROUNDS_WITH_LOGARITHMS if self._logarithms else _MOST_ROUNDS
        if self.is_faithful or self._round >= most:
            return False
        lemmas = choice.lemmas(may_grow=not self._logarithms)
        lemmas += self._logarithms.broken(choice.value) if self._logarithms else ()
        for lemma in lemmas:
            relaxation.state(lemma)
        self._round += 1
        return len(relaxation.stated) > before

    def _clears(self, model: Model) -> bool:
        relaxation, of = self.relaxation, self.relaxation.ring.polynomial

        def value(term: Term) -> Any:
            return sum(c * (model[relaxation.names[m]] if m else 1) for m, c in of(term))

        cases = cases_taken(self._quotients, value)
        new = [args for args in cases if cleared.step(*args) not in relaxation.stated]
        for args in new:
            last = [x for x in subterms(relaxation.clear(*args)) if x.op is Op.GE][-1]
            self._unknowns.comparisons[minus(*map(of, last.args)), ()] = None
        return bool(new)
