"""The exact supremum or infimum of a formula: narrowed down, guessed, and then proved both ways."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, count
from math import inf
from typing import Any, NamedTuple

from bl_verify.base import budget
from bl_verify.base.errors import TooLarge
from bl_verify.kernel.pinning import Pins
from bl_verify.logic.intervals import simplest_between
from bl_verify.logic.logics import Logic, OneTNorm
from bl_verify.logic.quantifiers import Quantified, fresh_variable, is_quantified
from bl_verify.logic.ranges import intervals
from bl_verify.logic.semantics import evaluate
from bl_verify.logic.terms import (
    ALWAYS,
    ZERO,
    Op,
    Term,
    all_of,
    apply,
    const,
    has_transcendentals,
    is_real,
    point_variables,
    var,
)
from bl_verify.logic.variables import REALS
from bl_verify.prover.answers import LATE, Answer, Found, Impossible, Undecided
from bl_verify.prover.encodings.models import Witness
from bl_verify.prover.quantifiers.parameters import exception, hint
from bl_verify.prover.search import search

# Each time that the enclosure gets this narrow, an irrational value is guessed.
_WIDTHS = [Fraction(1, 10**digits) for digits in (8, 12, 18, 26, 40, 60)]
_ROUNDS_BEFORE_ASKING, _FEW_VARIABLES, _STEPS_TO_ASK = 2, 4, budget.SECOND / 3
# Of the time-out, for one guess. A hard one must leave time for others.
_SHARE_FOR_A_GUESS = 1 / 5
_ANY_NUMBER = var("#number", REALS)
_NOT_EXACT = "no exact value in this range was proved to be the best bound"
_LARGE, _HUGE = 10**6, 10**100


class Optimum(NamedTuple):
    """`value` is exact, or infinite; if it is None, only that it lies `between` two is proved."""

    value: Any
    between: tuple[Any, Any]
    attained: bool | None = None
    at: Witness | None = None
    reason: str | None = None
    # One in which the value is attained or approached.
    tnorm: OneTNorm | None = None


def supremum(
    formula: Term, premise: Term, logic: Logic, guesses: Iterable[Any] = ()
) -> Optimum | None:
    """Over the points that meet the premise, and the t-norms of the logic; None if none does.

    The formula must be defined at each of them.
    """
    narrowing = _Narrowing(formula, premise, logic)
    try:
        return narrowing.run(list(guesses))
    except _Stuck as stuck:
        return Optimum(None, (narrowing.low, narrowing.high), reason=str(stuck))
    except budget.Exhausted:
        return Optimum(None, (narrowing.low, narrowing.high), reason=LATE.reason)


def infimum(
    formula: Term, premise: Term, logic: Logic, guesses: Iterable[Any] = ()
) -> Optimum | None:
    found = supremum(apply(Op.NEG, formula), premise, logic, (-x for x in guesses))
    return found and found._replace(
        value=None if found.value is None else -found.value,
        between=(-found.between[1], -found.between[0]),
    )


class _Stuck(Exception):
    """The message says why the value is not exact."""


class _Narrowing:
    """The supremum is proved to lie from `low` to `high`, which are fractions or infinite."""

    def __init__(self, formula: Term, premise: Term, logic: Logic) -> None:
        self.formula, self.premise, self.logic = formula, premise, logic
        self.low: Any
        self.high: Any
        self.low, self.high = -inf, inf
        self._best: Witness | None = None
        self._tried: set[Any] = set()
        self._is_algebraic = not has_transcendentals(formula, premise)

    def run(self, guesses: list[Any]) -> Optimum | None:
        answer = search(self.premise, self.logic, polish=False)
        if isinstance(answer, Impossible):
            return None
        if isinstance(answer, Undecided):
            raise _Stuck(answer.reason)
        self._best = answer.witness
        self.low, self.high = intervals(self.formula).get(self.formula) or (-inf, inf)
        for guess in guesses:
            if found := self._settled(guess, polish=False):
                return found
        if found := self._bracketed():
            return found
        if not self._is_algebraic:
            return self._with_transcendentals()
        widths, span = list(_WIDTHS), (self.low, self.high)
        for rounds in count():
            for guess in self._guesses(span if rounds == _ROUNDS_BEFORE_ASKING else None):
                if found := self._settled(guess):
                    return found
            if not (widths and (width := self.high - self.low)):
                if found := self._settled(self.high):
                    return found
                break
            if width < widths[0]:
                from bl_verify.logic.algebraic import recognised

                widths = [each for each in widths if each <= width]
                if (root := recognised(self.low, self.high)) and (found := self._settled(root)):
                    return found
            self._exceeds(simplest_between(self.low + width * 2 / 5, self.high - width * 2 / 5))
        raise _Stuck(_NOT_EXACT)

    def _with_transcendentals(self) -> Optimum:
        from bl_verify.prover.transcendentals.extremes import likely_bounds

        assert self._best
        while True:
            likely = likely_bounds(self.formula, self.premise, self._best, self.low, self.high)
            for guess in chain(likely, self._guesses(None)):
                if found := self._settled(guess):
                    return found
            if (width := self.high - self.low) < _WIDTHS[0]:
                raise _Stuck(_NOT_EXACT)
            self._exceeds(simplest_between(self.low + width * 2 / 5, self.high - width * 2 / 5))

    def _guesses(self, span: tuple[Fraction, Fraction] | None) -> Iterator[Any]:
        """The simplest fraction that is left; and given a span, what z3 says the supremum is."""
        ends = [end for end in (self.high, self.low) if end not in self._tried]
        inside = [simplest_between(self.low, self.high)] if self.low < self.high else []
        for guess in sorted([*ends, *inside], key=lambda x: x.denominator)[:1]:
            # One question just below it rules out most guesses, too high or too low.
            near = guess - Fraction(1, 1000 * guess.denominator**2)
            if near <= self.low or (self._exceeds(near) and self.low <= guess):
                yield guess
        if span and span[0] < span[1] and (found := self._asked_outright(*span)) is not None:
            yield found

    def _asked_outright(self, low: Fraction, high: Fraction) -> Any:
        """z3 can do that for a few variables: for a point that none beats, or else the supremum."""
        free = point_variables(self.premise, self.formula)
        if not (self._best and 0 < len(free) <= _FEW_VARIABLES) or any(map(is_real, free)):
            return None
        share = fresh_variable()
        scaled = apply(Op.DIV, apply(Op.SUB, self.formula, const(low)), const(high - low))
        greatest = Quantified(Op.MAX, tuple(free), scaled, self.premise).closed()
        reached = all_of([self.premise, apply(Op.EQ, share, scaled), apply(Op.LE, greatest, share)])
        for condition in (reached, apply(Op.EQ, share, greatest)):
            with budget.allow(_STEPS_TO_ASK):
                answer = hint(condition, self._best.tnorm)
            if isinstance(answer, Found):
                return low + (high - low) * answer.witness.values[share.value.name]
            if isinstance(answer, Undecided):
                break
        return None

    def _bracketed(self) -> Optimum | None:
        """Make both ends finite, unless there is no bound."""
        trial = Fraction(1)
        while self.high == inf and self._exceeds(max(trial, 2 * self.low)):
            if (trial > _LARGE or not self._is_algebraic) and "no bound" not in self._tried:
                self._tried.add("no bound")
                with budget.allow(budget.share(_SHARE_FOR_A_GUESS)):
                    if self._is_unbounded():
                        return Optimum(inf, (inf, inf), attained=False)
            if (trial := 2 * trial**2) > _HUGE:
                raise _Stuck("no bound was found, nor a proof that there is none")
        trial = Fraction(1)
        while self.low == -inf:
            self._exceeds(min(self.high, Fraction(0)) - trial)
            trial = 2 * trial**2
        return None

    def _ask(self, relation: Op, number: Any, *, polish: bool = False) -> Answer:
        pins = Pins()
        condition = all_of([self.premise, apply(relation, self.formula, pins.exact(number))])
        return search(all_of([pins.condition, condition]), self.logic, polish=polish)

    def _exceeds(self, number: Fraction) -> bool:
        if isinstance(answer := self._compared(number), Undecided):
            raise _Stuck(answer.reason)
        return isinstance(answer, Found)

    def _compared(self, number: Any) -> Answer:
        """Ask for a greater value, and move an end to suit the answer."""
        answer = self._ask(Op.GT, number)
        if isinstance(answer, Found):
            self._best = answer.witness
            known = [x for x in (number, self._value(answer.witness)) if isinstance(x, Fraction)]
            self.low = max([self.low, *known])
        elif isinstance(answer, Impossible) and isinstance(number, Fraction):
            self.high = min(self.high, number)
        return answer

    def _value(self, witness: Witness) -> Any:
        if is_quantified(self.formula) or witness.is_irrational:
            return None
        try:
            return evaluate(self.formula, *witness)
        except TooLarge:
            return None

    def _settled(self, guess: Any, *, polish: bool = True) -> Optimum | None:
        """The guess, if no value is greater, and some value reaches it or comes as near as any."""
        if guess in self._tried or not (self.low == -inf or self.low <= guess):
            return None
        self._tried.add(guess)
        with budget.allow(budget.share(_SHARE_FOR_A_GUESS)), suppress(budget.Exhausted):
            return self._proved(guess, polish)
        return None

    def _proved(self, guess: Any, polish: bool) -> Optimum | None:
        if guess != self.high and not isinstance(self._compared(guess), Impossible):
            return None
        reached = self._ask(Op.GE, guess, polish=polish and isinstance(guess, Fraction))
        if isinstance(reached, Found):
            return Optimum(
                guess, (guess, guess), True, reached.witness, tnorm=reached.witness.tnorm
            )
        if isinstance(reached, Impossible) and self._is_approached(guess):
            return Optimum(guess, (guess, guess), False, tnorm=self._best and self._best.tnorm)
        return None

    def _is_unbounded(self) -> bool:
        if not self._is_algebraic:
            return self._reaches_each_below(None)
        return self._always_passes(ALWAYS, self.formula, _ANY_NUMBER)

    def _reaches_each_below(self, bound: Any) -> bool:
        from bl_verify.prover.transcendentals.extremes import reaches_each

        assert self._best
        return self.low > -inf and reaches_each(
            self.formula, self.premise, self._best, self.low, bound
        )

    def _is_approached(self, bound: Any) -> bool:
        if not self._is_algebraic:
            return self._reaches_each_below(bound)
        pins, gap = Pins(), fresh_variable()
        exact = pins.exact(bound)
        given = all_of([pins.condition, apply(Op.GT, gap, ZERO)])
        return self._always_passes(given, apply(Op.ADD, self.formula, gap), exact)

    def _always_passes(self, given: Term, x: Term, bound: Term) -> bool:
        """Whether x passes the bound at some point, for any values of what is given and of that."""
        passes = all_of([self.premise, apply(Op.GT, x, bound)])
        shared = point_variables(given, bound)
        likely = [self._best.tnorm] if self._best else []
        return isinstance(exception(given, passes, shared, self.logic, likely), Impossible)
