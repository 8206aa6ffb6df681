"""Bounds on linear forms: values that meet them all, or the multipliers that show there are none.

This is the simplex of Dutertre and de Moura, "A Fast Linear-Arithmetic Solver for DPLL(T)". Rows
are kept in whole numbers. Values are whole multiples of a tiny unit, and a strict bound is moved
in by a margin. So a sum that is found is exact, and is false unless the margin was too wide.
"""

from __future__ import annotations

from collections.abc import Iterable
from math import gcd

from bl_verify.base import budget

# A bound, and the literal that set it.
Bound = tuple[int, int]
# Literals, each with the multiplier of its linear form.
Conflict = list[tuple[int, int]]
_PIVOTS_BEFORE_BLAND, _STEPS_A_ROW = 200, 10


class Simplex:
    """A basic variable b has `divisors[b] * b = sum(c * x for x, c in rows[b].items())`.

    Its entry in `values` is that sum. Any other variable has the divisor 1.
    """

    def __init__(self) -> None:
        self.values: list[int] = []
        self.divisors: list[int] = []
        self.lower: list[Bound | None] = []
        self.upper: list[Bound | None] = []
        self.rows: dict[int, dict[int, int]] = {}
        self.columns: list[set[int]] = []
        self.undo: list[tuple[list[Bound | None], int, Bound | None]] = []
        self._suspects: set[int] = set()

    def variable(self, form: Iterable[tuple[int, int]] = ()) -> int:
        """A new variable; with a form, one that equals that combination of others."""
        new = len(self.values)
        self.values.append(0)
        self.divisors.append(1)
        self.lower.append(None)
        self.upper.append(None)
        self.columns.append(set())
        if row := dict(form):
            self.rows[new] = row
            for x in row:
                self.columns[x].add(new)
            for x in [x for x in row if x in self.rows]:
                self.columns[x].discard(new)
                self._eliminate(new, x)
            self.values[new] = sum(c * self.values[x] for x, c in row.items())
        return new

    def bound(self, x: int, is_lower: bool, value: int, literal: int) -> Conflict | None:
        own, other = (self.lower, self.upper) if is_lower else (self.upper, self.lower)
        sign, old, opposite = 1 if is_lower else -1, own[x], other[x]
        if old and sign * (value - old[0]) <= 0:
            return None
        if opposite and sign * (value - opposite[0]) > 0:
            return [(literal, 1), (opposite[1], 1)]
        self.undo.append((own, x, old))
        own[x] = value, literal
        if x in self.rows:
            self._suspects.add(x)
        elif sign * (value - self.values[x]) > 0:
            self._move(x, value)
        return None

    def retract(self, count: int) -> None:
        """Keep only the first so many bounds."""
        while len(self.undo) > count:
            bounds, x, old = self.undo.pop()
            bounds[x] = old

    def _move(self, x: int, value: int) -> None:
        values, rows, change = self.values, self.rows, value - self.values[x]
        values[x] = value
        for basic in self.columns[x]:
            values[basic] += rows[basic][x] * change
        self._suspects |= self.columns[x]

    def check(self) -> Conflict | None:
        values, lower, upper, pivots = self.values, self.lower, self.upper, 0
        while self._suspects:
            self._suspects = {b for b in self._suspects if b in self.rows and self._fault(b)}
            if not self._suspects:
                break
            is_careful = pivots >= _PIVOTS_BEFORE_BLAND
            basic = min(self._suspects, key=None if is_careful else lambda b: len(self.rows[b]))
            sign, row = self._fault(basic), self.rows[basic]
            blocking = {x: (upper if c * sign > 0 else lower)[x] for x, c in row.items()}
            free = [x for x, bound in blocking.items() if not bound or bound[0] != values[x]]
            broken = (lower if sign > 0 else upper)[basic] or (0, 0)
            if not free:
                parts = [(bound[1], abs(row[x])) for x, bound in blocking.items() if bound]
                return [(broken[1], self.divisors[basic]), *parts]
            entering = min(free, key=None if is_careful else lambda x: len(self.columns[x]))
            self._pivot(basic, entering, broken[0])
            pivots += 1
            budget.check()
        return None

    def _fault(self, basic: int) -> int:
        """1 if it must rise, -1 if it must fall, and else 0."""
        value, low, high = self.values[basic], self.lower[basic], self.upper[basic]
        if low and value < low[0] * self.divisors[basic]:
            return 1
        return -1 if high and value > high[0] * self.divisors[basic] else 0

    def _pivot(self, leaving: int, entering: int, value: int) -> None:
        rows, columns, values = self.rows, self.columns, self.values
        old = rows.pop(leaving)
        for x in old:
            columns[x].discard(leaving)
        lead = old.pop(entering)
        sign = 1 if lead > 0 else -1
        row = rows[entering] = {x: -sign * c for x, c in old.items()}
        row[leaving] = sign * self.divisors[leaving]
        self.divisors[entering], self.divisors[leaving] = abs(lead), 1
        for x in row:
            columns[x].add(entering)
        values[leaving] = value
        changed, columns[entering] = columns[entering], set()
        for basic in changed:
            self._eliminate(basic, entering)
        changed.add(entering)
        for basic in changed:
            values[basic] = sum([c * values[x] for x, c in rows[basic].items()])
        self._suspects |= changed
        budget.spend(_STEPS_A_ROW * len(changed))

    def _eliminate(self, basic: int, gone: int) -> None:
        """Put the row of `gone` for it in that of `basic`."""
        row, columns, scale = self.rows[basic], self.columns, self.divisors[gone]
        factor = row.pop(gone)
        if scale != 1:
            self.divisors[basic] *= scale
            for x in row:
                row[x] *= scale
        for x, c in self.rows[gone].items():
            if x not in row:
                row[x] = factor * c
                columns[x].add(basic)
            elif total := row[x] + factor * c:
                row[x] = total
            else:
                del row[x]
                columns[x].discard(basic)
        if self.divisors[basic] != 1 and (common := gcd(self.divisors[basic], *row.values())) > 1:
            self.divisors[basic] //= common
            for x in row:
                row[x] //= common
