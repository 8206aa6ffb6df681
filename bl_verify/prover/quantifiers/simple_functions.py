"""Functions that often meet what is assumed of all values, and so may give a counterexample."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from bl_verify.logic.functions import LINEAR, Function, point_of

_0, _HALF, _1 = Fraction(0), Fraction(1, 2), Fraction(1)
_RISING = Function("", {(_0,): _0, (_1,): _1}, LINEAR)
_FALLING = Function("", {(_0,): _1, (_1,): _0}, LINEAR)
_ALIKE = [
    *(Function("", {}, value) for value in (_0, _1, _HALF)),
    _RISING,
    _FALLING,
    Function("", {(_0,): _1}, _0),
]
_UNLIKE = [(_RISING, _FALLING), (_FALLING, _RISING)]
_RARER = [
    Function("", {(_0,): _0, (_1,): _HALF}, LINEAR),
    # Concave or convex, and not straight.
    Function("", {(_0,): _0, (_HALF,): _1}, LINEAR),
    Function("", {(_HALF,): _0, (_1,): _1}, LINEAR),
    Function("", {(_0,): _0, (_HALF,): _HALF, (_1,): _0}, LINEAR),
    Function("", {(_0,): _HALF, (_HALF,): _0, (_1,): _HALF}, LINEAR),
    # Each meets the triangle inequality, and the second is symmetric.
    Function("", {(_0, _1): _0}, _HALF),
    Function("", {(_0, _1): _1, (_1, _0): _1}, _HALF),
]


def simple_functions(arities: dict[str, int]) -> Iterator[dict[str, Function]]:
    """All alike, or with the first unlike the others."""
    unlike = _UNLIKE if len(arities) > 1 else []
    for first, other in [*((x, x) for x in _ALIKE), *unlike, *((x, x) for x in _RARER)]:
        found = [(other if at else first)._replace(name=name) for at, name in enumerate(arities)]
        if all(len(point) == arities[each.name] for each in found for point in each.points):
            yield {point_of(each.name): each for each in found}
