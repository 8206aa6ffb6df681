"""A rate: a formula in averages over a group's rows, and what follows from that formula."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Any, Literal

from bl_verify.fairness.audit.averages import Average
from bl_verify.fairness.audit.counts import (
    LABEL,
    PREDICTION,
    ROLES,
    SCORE,
    VALUE,
    Counts,
    Roles,
    Statistic,
    Sums,
    added,
)
from bl_verify.fairness.audit.spans import Reach, reach_of
from bl_verify.fairness.audit.values import NoValue, Value
from bl_verify.fairness.summands import classical, nearly, settled, trace_around
from bl_verify.language.printer import show
from bl_verify.language.refusals import fault_of
from bl_verify.logic.logics import GODEL, OneTNorm
from bl_verify.logic.populations import outside_averages
from bl_verify.logic.semantics import Undefined, value_given
from bl_verify.logic.terms import (
    AVERAGES,
    ONE,
    ZERO,
    Op,
    Term,
    apply,
    bottom_up,
    const,
    substitute,
    subterms,
)

# For trials: how many people have each prediction and label, and the score that they have.
_People = Iterable[tuple[int, int, int, Fraction]]
_LOW, _HIGH = Fraction(1, 100), Fraction(99, 100)


class Rate:
    """`term` is in the names of `counts`. Messages put the `written` ones in their place."""

    def __init__(self, term: Term, written: Mapping[Term, Term] | None = None) -> None:
        self.needs: Roles = frozenset(ROLES[x] for x in subterms(term) if x in ROLES)
        self.term = classical(term)
        self._written = written or {}
        parts = subterms(self.term, operands=outside_averages)
        self.averages = {x: self._average(x) for x in parts if x.op in AVERAGES}
        one = self.term if self.term in self.averages else _as_one_mean(self.term)
        # Only a share or a mean has an interval.
        self.mean = None if one is None else self.averages.get(one) or self._average(one)
        self.reads_inside = any(each.reads_inside for each in self.averages.values())
        self.reads_outside = any(each.reads_outside for each in self.averages.values())

    def _average(self, term: Term) -> Average:
        return Average(term, substitute(term, self._written) if self._written else None)

    @property
    def statistics(self) -> list[Statistic]:
        found = [x for each in self.averages.values() for x in each.statistics(for_interval=False)]
        found += self.mean.statistics(for_interval=True) if self.mean else ()
        return list(dict.fromkeys(found))

    def of(self, counts: Counts) -> Value:
        if self.term in self.averages:
            return self.averages[self.term].of(counts)
        known = {term: each.of(counts) for term, each in self.averages.items()}
        value: Value = value_with(self.term, GODEL, {}, known, self._written, is_rounded=True)
        return value

    def size(self, counts: Counts) -> float:
        """The group's rows behind it; with several averages, the fewest behind any."""
        sizes = (each.size(counts) for each in self.averages.values() if each.reads_inside)
        return min(sizes, default=counts.effective_rows)

    @cached_property
    def reach(self) -> Reach:
        return reach_of(self.mean.term if self.mean else self.term)

    @cached_property
    def is_signed(self) -> bool:
        """Whether it is negative for some stark trial. Its form alone does not show that
        `1 - F1` never is. Whoever relies on this must still allow for a negative value."""
        return self.reach[0] < 0 and any(value < 0 for value in self._stark_values())

    @cached_property
    def passes_one(self) -> bool:
        """Whether it is above 1 for some stark trial."""
        return self.reach[1] > 1 and any(value > 1 for value in self._stark_values())

    def _stark_values(self) -> Iterator[Fraction]:
        """Where nearly all of the group, or of the others, are of one or two kinds."""
        rows = list(product((0, 1), (0, 1), (_LOW, _HIGH)))
        sums = {(row, n): self._sums([(n, *row)]) for row in rows for n in (1, 1000)}

        def mostly(*heavy: tuple[int, int, Fraction]) -> Counts:
            found = added(sums[row, 1000 if row in heavy else 1] for row in rows)
            return Counts(1, found, found)

        even, trials = mostly(), (mostly(a, b) for a, b in product(rows, rows) if a >= b)
        values = (
            self.of(inside._replace(outside=outside))
            for stark in trials
            for inside, outside in [(stark, even), (even, stark)][: 1 + self.reads_outside]
        )
        return (value for value in values if isinstance(value, Fraction))

    def best(self, *, favours_negative: bool) -> Literal["high", "low", "zero"]:
        """Where a group would want it: where right predictions take it, or else good news."""
        right, wrong, positive, negative = (
            self._trial(sizes) for sizes in ((3, 1, 1, 3), (1, 3, 3, 1), (1, 3, 1, 3), (3, 1, 3, 1))
        )
        if right != wrong:
            return "high" if right > wrong else "low"
        if self.is_signed and right == 0 and "label" in self.needs:
            return "zero"
        return (
            "high" if positive == negative or (positive > negative) != favours_negative else "low"
        )

    def _trial(self, sizes: tuple[int, ...]) -> Fraction:
        """For so many true negatives, false positives, false negatives and true positives."""
        kinds = [(c, y, _HIGH if c else _LOW) for y in (0, 1) for c in (0, 1)]
        inside, outside = (
            self._sums((n, *kind) for n, kind in zip(each, kinds, strict=True))
            for each in (sizes, (2, 2, 2, 2))
        )
        value = self.of(Counts(1, inside, inside, Counts(1, outside, outside)))
        return value if isinstance(value, Fraction) else Fraction(0)

    def _sums(self, people: _People) -> Sums:
        """Their value is their error."""
        found, statistics = [], [each for each in self.statistics if each.power == 1]
        for n, c, y, score in people:
            numbers: dict[Term, Any] = {
                PREDICTION: c,
                LABEL: y,
                SCORE: score,
                VALUE: abs(score - y),
            }
            row = {name: const(x) for name, x in numbers.items()}
            further = {each: n * settled(each.formula, row).value for each in statistics}
            found.append(Sums(n, n * c, n * y, n * c * y, further))
        return added(found)


def value_with(
    term: Term,
    logic: OneTNorm,
    values: Mapping[str, Any],
    averages: Mapping[Term, Value],
    written: Mapping[Term, Term] | None = None,
    *,
    is_rounded: bool = False,
) -> Any:
    """The term's value, from those of its variables and its averages; or `NoValue`."""

    def average(part: Term) -> Any:
        return Undefined(part, part) if isinstance(averages[part], NoValue) else averages[part]

    value = trace_around(term, logic, values, average, nearly if is_rounded else value_given)[term]
    if not isinstance(value, Undefined):
        return value
    if value.term in averages:
        return averages[value.term]
    return NoValue(f"`{show(substitute(value.term, written or {}), 80)}` {fault_of(value.term)}")


def _as_one_mean(root: Term) -> Term | None:
    """If it only adds and scales averages over the same people, it is a mean itself."""
    parts = subterms(root, operands=outside_averages)
    givens = [part.args[1:] for part in parts if part.op in AVERAGES]
    if len({frozenset(each) for each in givens}) != 1:
        return None

    def subject(term: Term, inner: list[Term | None]) -> Term | None:
        if term.op in AVERAGES:
            return term.args[0] if term.op is Op.MEAN else apply(Op.IF, term.args[0], ONE, ZERO)
        args, is_number = [x for x in inner if x], [arg.op is Op.CONST for arg in term.args]
        is_linear = term.op in (Op.CONST, Op.ADD, Op.SUB, Op.NEG, Op.WEAK_NOT)
        is_linear |= term.op is Op.MUL and any(is_number)
        is_linear |= term.op is Op.DIV and is_number[1]
        if not is_linear or len(args) < len(inner):
            return None
        return (
            apply(Op.SUB, ONE, *args)
            if term.op is Op.WEAK_NOT
            else Term(term.op, (*args,), term.value)
        )

    found = bottom_up(root, subject, outside_averages)
    return found and apply(Op.MEAN, found, *givens[0])
