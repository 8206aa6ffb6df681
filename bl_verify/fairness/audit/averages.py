"""One `Pr` or `mean` of a rate, as sums that `Counts` has."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import product
from typing import Any, NamedTuple

from bl_verify.fairness.audit.counts import (
    GROUP,
    LABEL,
    PREDICTION,
    SCORE,
    VALUE,
    Amount,
    Counts,
    Statistic,
    Sums,
    effective_size,
)
from bl_verify.fairness.audit.values import NoValue, Value
from bl_verify.fairness.summands import settled, summands_of
from bl_verify.language.printer import show
from bl_verify.logic.populations import given_in
from bl_verify.logic.terms import ONE, ZERO, Op, Term, subterms

NO_ROWS = NoValue("there are no rows")
NO_NEGATIVES = NoValue("no row has a negative label")
NO_POSITIVES = NoValue("no row has a positive label")
# A row's prediction and label.
KINDS = [{PREDICTION: c, LABEL: y} for y, c in product((ZERO, ONE), repeat=2)]
# By the kinds of row that a condition counts.
_NOBODY: dict[tuple[Amount, ...] | None, NoValue] = {
    (1, 1, 1, 1): NO_ROWS,
    (1, 1, 0, 0): NO_NEGATIVES,
    (0, 0, 1, 1): NO_POSITIVES,
    (1, 0, 1, 0): NoValue("no row is predicted negative"),
    (0, 1, 0, 1): NoValue("no row is predicted positive"),
}


class RowFormula:
    """A formula in a row's values. If it reads only events, `by_kind` has its value for each of the
    `KINDS` of row."""

    def __init__(self, formula: Term) -> None:
        self.formula = formula
        self.by_kind: tuple[Amount, ...] | None = None
        if {SCORE, VALUE}.isdisjoint(subterms(formula)):
            values = (settled(formula, kind).value for kind in KINDS)
            self.by_kind = tuple(x.numerator if x.denominator == 1 else x for x in values)
        self.is_zero = self.by_kind == (0, 0, 0, 0)

    def total(self, sums: Sums, power: int = 1) -> Amount:
        if self.by_kind is None:
            return sums.further.get(Statistic(self.formula, power), 0)
        neither, c, y, both = self.by_kind if power == 1 else (x**power for x in self.by_kind)
        found: Amount = 0
        for at, factor in enumerate((neither, c - neither, y - neither, both - c - y + neither)):
            if factor:
                amount: Any = sums[at]
                found += amount if factor == 1 else factor * amount
        return found


# Most rates have their conditions in common.
_row_formula = lru_cache(maxsize=256)(RowFormula)


class _RowFormulas(NamedTuple):
    """The `Summands` of the rows in the group, or of those outside it."""

    counted: RowFormula
    summed: RowFormula
    faulty: RowFormula


class PowerSums(NamedTuple):
    """Over the rows that an average counts: the sums of 1, of its subject, and of that squared."""

    whole: Amount
    first: Amount
    second: Amount


class Average:
    """`term` is in the names of `counts`. Messages spell it as it was `written`."""

    def __init__(self, term: Term, written: Term | None = None) -> None:
        self.term, self._written = term, written or term
        self.is_share = term.op is Op.PROBABILITY
        summands = summands_of(term)
        self.inside, self.outside = (
            _RowFormulas._make(_row_formula(settled(each, {GROUP: member})) for each in summands)
            for member in (ONE, ZERO)
        )

    @cached_property
    def reads_outside(self) -> bool:
        return not (self.outside.counted.is_zero and self.outside.faulty.is_zero)

    @cached_property
    def reads_inside(self) -> bool:
        return not (self.inside.counted.is_zero and self.inside.faulty.is_zero)

    def statistics(self, *, for_interval: bool) -> Iterator[Statistic]:
        for side in self.inside, self.outside:
            yield from (Statistic(each.formula) for each in side if each.by_kind is None)
            if for_interval and not self.is_share and side.summed.by_kind is None:
                yield Statistic(side.summed.formula, 2)

    def _sides(self, counts: Counts) -> list[tuple[_RowFormulas, Counts]]:
        if self.reads_outside:
            assert counts.outside is not None, "a sample has what its rates read"
            return [(self.inside, counts), (self.outside, counts.outside)]
        return [(self.inside, counts)]

    def of(self, counts: Counts) -> Value:
        whole: Amount = 0
        part: Amount = 0
        for side, rows in self._sides(counts):
            if not side.faulty.is_zero and side.faulty.total(rows.weights):
                return NoValue(f"`{show(self._written, 80)}` has a row where it is undefined")
            whole += side.counted.total(rows.weights)
            part += side.summed.total(rows.weights)
        return Fraction(part, whole) if whole else self.why_empty(counts)

    def why_empty(self, counts: Counts) -> NoValue:
        if not self.reads_outside:
            if counts.rows and not counts.weights.rows:
                return NoValue("every row has the weight 0")
            if found := _NOBODY.get(self.inside.counted.by_kind):
                return found
        return NoValue(f"no row meets `{show(given_in(self._written), 80)}`")

    def weight(self, counts: Counts) -> Amount:
        """Of the group's rows that it counts."""
        return self.inside.counted.total(counts.weights)

    def size(self, counts: Counts) -> float:
        """The number of those rows. With weights, it is Kish's effective sample size."""
        return effective_size(self.weight(counts), self.inside.counted.total(counts.squares))

    def moments(self, counts: Counts) -> tuple[PowerSums, PowerSums]:
        """By the rows' weights, and by the squares of those."""
        sides = self._sides(counts)

        def by(is_squared: bool) -> PowerSums:
            whole: Amount = 0
            first = second = whole
            for side, rows in sides:
                sums = rows.squares if is_squared else rows.weights
                whole += side.counted.total(sums)
                first += side.summed.total(sums)
                second = first if self.is_share else second + side.summed.total(sums, 2)
            return PowerSums(whole, first, second)

        weighted = by(False)
        is_plain = all(rows.weights == rows.squares for _, rows in sides)
        return weighted, weighted if is_plain else by(True)
