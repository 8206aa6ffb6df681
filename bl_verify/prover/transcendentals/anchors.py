"""Laws at numbers. Each number is chosen for a model, so that the model breaks the law."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from bl_verify.base import budget, limits
from bl_verify.logic.intervals import simplest_between
from bl_verify.logic.series import exp_between, log_between
from bl_verify.logic.terms import bits
from bl_verify.prover.transcendentals.lemmas import (
    FARTHEST,
    Approximant,
    Chord,
    CurveLemma,
    SameOrder,
)
from bl_verify.prover.transcendentals.models import CurveModel
from bl_verify.prover.transcendentals.sums import Weighted, negated

_1 = Fraction(1)
# Between the logarithms of a model's v and of a number.
_LONGEST_STRIDE = Fraction(8)
# Of a constant's logarithm. A number in a certificate may have only so many digits.
_FARTHEST_CONSTANT = 4_000
_SIMPLE_BITS, _MOST_BITS, _STEPS_AN_ANCHOR = 12, 48, 1_000


class Anchors:
    """It remembers the numbers of each sum, since a chord joins two."""

    def __init__(self) -> None:
        self._numbers: dict[Weighted, set[Fraction]] = {}

    def against(self, model: CurveModel, weighted: Weighted, *, closely: bool) -> list[CurveLemma]:
        """The numbers lie between v and exp(u), one next to each: `closely` so, for a constant."""
        if not (point := model.exactly(weighted)) or not (gap := _gap(*point)):
            return []
        budget.spend(_STEPS_AN_ANCHOR)
        (u, v), width = point, min(abs(gap), _1) / (1_000 if closely else 16)
        precision = (width.denominator // width.numerator).bit_length() + 4
        finest = limits.LOGARITHM_BITS if closely and model.is_exact else _MOST_BITS
        is_near = closely and abs(u) < _FARTHEST_CONSTANT
        far = u if is_near else u - gap + max(-_LONGEST_STRIDE, min(gap, _LONGEST_STRIDE))
        reach = max(abs(far), abs(u - gap))
        if precision > finest or reach > (_FARTHEST_CONSTANT if closely else FARTHEST):
            return []
        inward = 1 + width if gap > 0 else 1 / (1 + width)
        end = exp_between(far, precision + 8)[0] / (1 + (inward - 1) / 4)
        near = v if bits(v) <= _SIMPLE_BITS else simplest_between(*sorted([v, v * inward]))
        numbers = [*dict.fromkeys([near, simplest_between(*sorted([end / inward, end]))])]
        if gap > 0:
            return [Approximant(weighted, 1, c, precision * (c != 1)) for c in numbers]
        orders = [SameOrder(weighted, c, precision * (c != 1)) for c in numbers]
        # That of the reciprocal is no line, but it holds all the way down to 0.
        tangent = Approximant(negated(weighted), 1, 1 / near, precision * (near != 1))
        chords = self._chords(weighted, near, v, precision) if reach <= FARTHEST else ()
        return [*orders, *chords, tangent]

    def _chords(self, weighted: Weighted, c: Fraction, v: Fraction, bits: int) -> Iterator[Chord]:
        """Those over v, from the number c to the next ones that were chosen before."""
        known = self._numbers.setdefault(weighted, {_1})
        yield Chord(weighted, c, min((x for x in known if x > v), default=2 * c), bits)
        if c == v:
            yield Chord(weighted, max((x for x in known if x < c), default=c / 2), c, bits)
        known.add(c)


def _gap(u: Fraction, v: Fraction) -> Fraction | None:
    """About u - log v, unless that is 0 as far as can be told."""
    precision = 32
    while precision <= limits.LOGARITHM_BITS:
        low, high = log_between(v, precision)
        if u != low and abs(u - low) > 256 * (high - low):
            return u - low
        precision *= 4
    return None
