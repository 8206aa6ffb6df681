"""Making a witness easy to read. Every change is replayed, so none can make it wrong."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import partial

from bl_verify.base.errors import Unsupported
from bl_verify.logic.logics import Component, TNorm
from bl_verify.logic.semantics import Number
from bl_verify.prover.encodings.models import Witness

_GRIDS = (1, 2, 3, 4, 5, 6, 8, 10, 20, 100, 1000, 10**6)
_MOST_DIGITS = 30
_SIMPLE = [Fraction(text) for text in ("0", "1", "1/2", "1/3", "2/3", "1/4", "3/4")]


def _denominator(x: Number) -> float:
    return x.denominator if isinstance(x, Fraction) else float("inf")


def _rounded(x: Number, grid: int) -> Fraction:
    return Fraction(round((x if isinstance(x, Fraction) else float(x)) * grid), grid)


def _sum(witness: Witness) -> TNorm:
    if not isinstance(witness.tnorm, TNorm):
        raise Unsupported("simplifying a t-norm", witness.tnorm)
    return witness.tnorm


def _mapped(witness: Witness, change: Callable[[Number], Number]) -> Witness | None:
    """The witness with every number changed, those of its t-norm too, if that is a t-norm."""
    components = [Component(k, change(a), change(b)) for k, a, b in _sum(witness).components]
    points = {(change(x), change(y)) for x, y in _sum(witness).graph}
    tnorm = TNorm(tuple(c for c in components if c.low != c.high), tuple(sorted(points))[1:-1])
    if not tnorm.is_well_formed:
        return None
    return Witness(tnorm, {name: change(value) for name, value in witness.values.items()})


def _swapped(witness: Witness, old: Number, new: Number) -> Witness | None:
    return _mapped(witness, lambda x: new if x == old else x)


def _numbers(witness: Witness) -> list[Number]:
    ends = [end for component in _sum(witness).components for end in component[1:]]
    return [*witness.values.values(), *ends, *(n for p in _sum(witness).rescaling for n in p)]


def _simpler(x: Number) -> list[Fraction]:
    nearby = [_rounded(x, grid) for grid in _GRIDS[4:]]
    if not 0 <= x <= 1:
        return _simpler_real(x, nearby)
    return [y for y in dict.fromkeys([*_SIMPLE, *nearby]) if y.denominator < _denominator(x)]


def _simpler_real(x: Number, nearby: list[Fraction]) -> list[Fraction]:
    """Small whole numbers first; then round ones of its own sign, and short fractions."""
    whole, sign = _rounded(x, 1), 1 if x > 0 else -1
    tens = [10**k for k in range(min(abs(int(whole)).bit_length() // 3 + 1, _MOST_DIGITS))]
    outward = [sign * ten * (abs(whole) // ten + more) for ten in tens[::-1][:3] for more in (0, 1)]
    wholes = [0, 1, -1, 2, -2, 3, -3, *(sign * ten for ten in tens[1:]), *outward]
    found = dict.fromkeys([*map(Fraction, wholes), *(_rounded(x, k) for k in _GRIDS[:4]), *nearby])
    return [y for y in found if not isinstance(x, Fraction) or _length(y) < _length(x)]


def _length(x: Fraction) -> tuple[int, int, int, bool]:
    """Of two numbers, the one that is lower in this order is the simpler."""
    size = digits = abs(x.numerator)
    while digits and not digits % 10:
        digits //= 10
    return x.denominator, sum(digits >= 10**k for k in (1, 2, 3)), size, x < 0


def roundings(witness: Witness, keep_tnorm: bool) -> Iterator[Witness]:
    """The witness on coarser grids, the coarsest first."""
    numbers = list(witness.values.values()) if keep_tnorm else _numbers(witness)
    finest = max(map(_denominator, numbers), default=1)
    for grid in (grid for grid in _GRIDS if grid < finest):
        if keep_tnorm:
            yield Witness(witness.tnorm, {n: _rounded(x, grid) for n, x in witness.values.items()})
        elif found := _mapped(witness, partial(_rounded, grid=grid)):
            yield found


def shrink(
    witness: Witness, works: Callable[[Witness], bool], keep_tnorm: bool, tries: int
) -> Witness:
    """A witness with fewer parts and smaller denominators, after at most so many replays."""

    def take_first(candidates: Iterable[Witness | None]) -> None:
        nonlocal witness, tries
        for candidate in filter(None, candidates):
            if tries <= 0:
                return
            tries -= 1
            if works(candidate):
                witness = candidate
                return

    before = None
    while witness != before and tries > 0:
        before = witness
        if not keep_tnorm:
            take_first(_with_a_part_less(witness))
            for old in dict.fromkeys(_numbers(witness)):
                take_first(_swapped(witness, old, new) for new in _simpler(old))
        for name, value in witness.values.items():
            if tries > 0:
                tnorm, values = witness
                take_first(Witness(tnorm, values | {name: new}) for new in _simpler(value))
    return witness


def _with_a_part_less(witness: Witness) -> Iterator[Witness]:
    components, points = _sum(witness).components, _sum(witness).rescaling
    for at in range(len(points)):
        yield witness._replace(tnorm=TNorm(components, points[:at] + points[at + 1 :]))
    for at in range(len(components)):
        yield witness._replace(tnorm=TNorm(components[:at] + components[at + 1 :], points))
