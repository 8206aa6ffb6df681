"""Gaussian elimination: which vectors are linear combinations of earlier ones."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from bl_verify.base import budget
from bl_verify.kernel.laws.settling import plus, times
from bl_verify.logic.terms import ONE, Op, Term, const

_Combination = dict[Term, Fraction]


class LinearSpan:
    """Each vector has a name. At first it has only the one that is 1 everywhere, named `ONE`."""

    def __init__(self, length: int) -> None:
        # A vector, the position of its first entry that is not 0, and what it is made of.
        self._rows = [([Fraction(1)] * length, 0, {ONE: Fraction(1)})]

    def spelled(self, name: Term, vector: Sequence[Fraction]) -> Term | None:
        """It in terms of the earlier names. If there is no such term, it joins them."""
        rest, taken = list(vector), _Combination()
        for row, first, parts in self._rows:
            budget.check(4 * len(row))
            if factor := rest[first] / row[first]:
                rest = [x - factor * y for x, y in zip(rest, row, strict=True)]
                taken |= {x: taken.get(x, 0) + factor * c for x, c in parts.items()}
        if any(rest):
            first = next(at for at, x in enumerate(rest) if x)
            self._rows.append(
                (rest, first, {x: -c for x, c in taken.items()} | {name: Fraction(1)})
            )
            return None
        above = plus(*(times(const(c), x) for x, c in taken.items() if c > 0))
        below = [times(const(-c), x) for x, c in taken.items() if c < 0]
        return Term(Op.SUB, (above, plus(*below))) if below else above
