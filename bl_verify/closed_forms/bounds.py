"""A best bound as a formula in a parameter: fitted to its exact values, and then proved."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from typing import Any

from bl_verify.base import budget
from bl_verify.closed_forms.curves import Piece, borders, pieces_through, value_at
from bl_verify.closed_forms.derivation import NoClosedForm, closed_form
from bl_verify.closed_forms.length import length
from bl_verify.kernel.definedness import defined
from bl_verify.logic.intervals import simplest_between
from bl_verify.logic.logics import GODEL, Logic, OneTNorm
from bl_verify.logic.quantifiers import fresh_variable
from bl_verify.logic.spread import spread
from bl_verify.logic.terms import (
    ZERO,
    Op,
    Term,
    all_of,
    apply,
    const,
    has_transcendentals,
    substitute,
)
from bl_verify.prover.answers import Answer, Impossible, Undecided
from bl_verify.prover.optimum import infimum, supremum
from bl_verify.prover.quantifiers.parameters import exception
from bl_verify.prover.search import search

_FIRST = [Fraction(1, 2), Fraction(1, 3), Fraction(2, 3), Fraction(1, 5), Fraction(4, 5)]
_MOST_SAMPLES = 120


def bound_in_terms_of(
    parameter: Term, formula: Term, premise: Term, logic: Logic, *, is_upper: bool
) -> tuple[Term, bool | None]:
    """It is the best bound at each value of the parameter for which the premise can be met.

    The second result is whether it is attained at each of them, if that is decided.
    """
    if has_transcendentals(formula, premise):
        raise NoClosedForm(
            "no formula is fitted to `log`, `exp` or a real power; `prove` takes one"
        )
    return _Curve(parameter, formula, premise, logic, is_upper).proved()


class _Curve:
    def __init__(self, k: Term, formula: Term, premise: Term, logic: Logic, is_upper: bool) -> None:
        self.k, self.formula, self.premise, self.logic = k, formula, premise, logic
        self.is_upper, self.range = is_upper, k.value.range
        self.ends = [end.number for end in (self.range.low, self.range.high) if end]
        # The bound at some values of the parameter; None where the premise cannot be met.
        self.samples: dict[Fraction, Any] = {}
        self.is_missed = False
        self.tnorms: dict[OneTNorm, None] = {}
        self.pieces: list[Piece] = []

    def proved(self) -> tuple[Term, bool | None]:
        for k in _FIRST:
            self._sample(spread(k, self.range))
        while len(self.samples) < _MOST_SAMPLES:
            known = len(self.samples)
            form = self._form()
            answer, attained = self._fault(form)
            if isinstance(answer, Impossible):
                return self._tidied(form), attained
            if isinstance(answer, Undecided):
                raise NoClosedForm(answer.reason)
            self._sample_around(answer.witness.values.get(self.k.value.name, self.range.simplest))
            if len(self.samples) == known:
                break
        raise NoClosedForm("no formula was found that fits it; try it at single values")

    def _sample(self, k: Fraction) -> None:
        if k in self.samples or k not in self.range:
            return
        formula, premise = (substitute(x, {self.k: const(k)}) for x in (self.formula, self.premise))
        near = sorted(self.pieces, key=lambda piece: max(piece.first - k, k - piece.last))
        guesses = (value_at(piece.term, k) for piece in near[:2] if piece.is_confirmed)
        likely = [each for each in guesses if each is not None]
        found = (supremum if self.is_upper else infimum)(formula, premise, self.logic, likely)
        if found and (found.value is None or isinstance(found.value, float)):
            raise NoClosedForm(
                f"at {self.k.value.name} = {k}, {found.reason or 'there is no bound'}"
            )
        self.samples[k] = found and found.value
        self.is_missed |= bool(found and not found.attained)
        self.tnorms |= {found.tnorm: None} if found and found.tnorm else {}
        inside = {k: y for k, y in self.samples.items() if y is not None and k not in self.ends}
        self.pieces = pieces_through(inside, self.k)

    def _sample_around(self, found: Any) -> None:
        """The point, if it is simple or exceptional, and those halfway to its neighbours."""
        k = found if isinstance(found, Fraction) else Fraction(float(found)).limit_denominator(999)
        marks = self._marks(k)
        below = max((x for x in marks if x < k), default=k)
        above = min((x for x in marks if x > k), default=k)
        self._sample(k)
        for low, high in ((below, k), (k, above)) if below < k < above else ():
            self._sample(_middle(low, high))

    def _marks(self, *more: Fraction) -> list[Fraction]:
        """The samples and the range's ends, in order. For an end that it lacks, a value far out."""
        known = [*self.samples, *more]
        far = 3 * (1 + max(map(abs, known)))
        missing = [x for x, end in ((-far, self.range.low), (far, self.range.high)) if not end]
        return sorted({*self.samples, *self.ends, *missing})

    def _form(self) -> Term:
        self._confirm()
        pieces = [piece for piece in self.pieces if piece.is_confirmed] or self.pieces
        edges = borders(pieces)
        for k in (*self.ends, *(edge.value for edge in edges if edge.op is Op.CONST)):
            self._sample(k)
        form = pieces[-1].term if pieces else ZERO
        for piece, edge in zip(pieces[-2::-1], edges[::-1], strict=True):
            is_left = edge.op is not Op.CONST or self._fits(piece.term, edge.value)
            form = apply(Op.IF, apply(Op.LE if is_left else Op.LT, self.k, edge), piece.term, form)
        for k, y in self.samples.items():
            if isinstance(y, Fraction) and not self._fits(form, k):
                form = apply(Op.IF, apply(Op.EQ, self.k, const(k)), const(y), form)
        return form

    def _confirm(self) -> None:
        """Take more points beside those that no piece explains, for a few rounds."""
        for _ in range(3):
            lone = {piece.first for piece in self.pieces if not piece.is_confirmed}
            for low, high in pairwise(self._marks()):
                if {low, high} & lone & {p.first for p in self.pieces if not p.is_confirmed}:
                    self._sample(_middle(low, high))

    def _fits(self, term: Term, k: Fraction) -> bool:
        return self.samples.get(k) is None or bool(value_at(term, k) == self.samples[k])

    def _fault(self, form: Term) -> tuple[Answer, bool | None]:
        """A value of the parameter at which the form is no bound, or not the best one."""
        within, short = (Op.LE, Op.SUB) if self.is_upper else (Op.GE, Op.ADD)
        is_bound = all_of([defined(form), apply(within, self.formula, form)])
        answer = search(all_of([self.premise, apply(Op.NOT, is_bound)]), self.logic)
        if not isinstance(answer, Impossible):
            return answer, None
        if not self.is_missed:
            with budget.allow(budget.share(1 / 4)):
                missed = self._nowhere(apply(Op.EQ, self.formula, form))
            if isinstance(missed, Impossible):
                return missed, True
        gap = fresh_variable()
        near = apply(Op.NOT, apply(within, self.formula, apply(short, form, gap)))
        return self._nowhere(near, gap), False if self.is_missed else None

    def _nowhere(self, condition: Term, *positive: Term) -> Answer:
        """A value of the parameter at which the premise can be met, but not with the condition."""
        possible = all_of([*(apply(Op.GT, x, ZERO) for x in positive), self.premise])
        impossible, shared = all_of([self.premise, condition]), [self.k, *positive]
        return exception(possible, impossible, shared, self.logic, self.tnorms)

    def _tidied(self, form: Term) -> Term:
        """With `min` and `max` for cases, where that is proved to be the same."""
        if form.op is Op.IF:
            with suppress(NoClosedForm), budget.timeout(budget.seconds_left() / 2):
                tidy = closed_form(form, (), GODEL)
                return min(tidy, form, key=length)
        return form


def _middle(low: Fraction, high: Fraction) -> Fraction:
    return simplest_between((2 * low + high) / 3, (low + 2 * high) / 3)
