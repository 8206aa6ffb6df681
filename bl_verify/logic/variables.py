"""What a variable is: its name, its range and, for a member of a family, its indices."""

from __future__ import annotations

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import ceil, floor
from typing import Any, NamedTuple

from bl_verify.logic.intervals import UNIT, Interval, simplest_between
from bl_verify.logic.signs import Signs

_MEMBER = re.compile(r"(.+)\[([0-9]+(?:,[0-9]+)*)\]")
_NUMBER = r"-?[0-9]+(?:/[1-9][0-9]*)?"
_BOUNDED = re.compile(rf"REAL(?:(>=?)({_NUMBER}))?(?:(<=?)({_NUMBER}))?")


class End(NamedTuple):
    """A bound of a range. If it `is_strict`, the number itself is outside."""

    number: Fraction
    is_strict: bool = False


@dataclass(frozen=True, eq=False)
class VariableRange:
    """The values that a variable may take. Each range is one object, so compare them with `is`.

    `key` is its name in certificates. No range is empty.
    """

    key: str
    low: End | None = None
    high: End | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return range_named, (self.key,)

    def __str__(self) -> str:
        if self.is_personal:
            return "an event" if self is EVENTS else "a random variable"
        low, high = self.low, self.high
        first = f"{'(' if low.is_strict else '['}{low.number}" if low else "(-inf"
        last = f"{high.number}{')' if high.is_strict else ']'}" if high else "inf)"
        return f"{first},{last}"

    def __contains__(self, x: Any) -> bool:
        low, high = self.low, self.high
        return bool(
            (not low or (x > low.number if low.is_strict else x >= low.number))
            and (not high or (x < high.number if high.is_strict else x <= high.number))
        )

    @cached_property
    def is_real(self) -> bool:
        """Whether it is `REALS`, with or without bounds."""
        return self.key.startswith("REAL")

    @cached_property
    def is_personal(self) -> bool:
        """Whether each person has a value of their own: see `populations`."""
        return self is EVENTS or self is RANDOM

    @cached_property
    def span(self) -> Interval:
        """Its two ends, if it has both."""
        if self is UNIT_INTERVAL:
            return UNIT
        return self.low and self.high and (self.low.number, self.high.number)

    @cached_property
    def signs(self) -> Signs:
        below, above = not self.low or self.low.number < 0, not self.high or self.high.number > 0
        return frozenset([-1] * below + [0] * (0 in self) + [1] * above)

    @cached_property
    def simplest(self) -> Fraction:
        """The value that a variable gets if any will do: a whole one, as near to 0 as can be."""
        ends = [end.number for end in (self.low, self.high) if end]
        near = [0, *(f(end) + step for end in ends for f, step in _NEXT_WHOLES)]
        if inside := [x for x in near if x in self]:
            return Fraction(min(inside, key=abs))
        return simplest_between(*ends)

    def lies_within(self, other: VariableRange) -> bool:
        """For ranges of values, not of indices."""

        if self.is_personal or other.is_personal:
            return self is other or (self is EVENTS and other is RANDOM)

        def is_as_tight(own: End | None, wide: End | None, side: int) -> bool:
            return not wide or bool(own and (side * own[0], own[1]) >= (side * wide[0], wide[1]))

        return is_as_tight(self.low, other.low, 1) and is_as_tight(self.high, other.high, -1)


_NEXT_WHOLES = (floor, 0), (floor, 1), (ceil, -1)
UNIT_INTERVAL = VariableRange("VAR", *map(End, UNIT))
REALS = VariableRange("REAL")
WHOLES = VariableRange("WHOLE")  # Of a size or an index.
EVENTS = VariableRange("EVENT", *map(End, UNIT))  # It is 0 or 1.
RANDOM = VariableRange("RANDOM", *map(End, UNIT))
_RANGES = {each.key: each for each in (UNIT_INTERVAL, REALS, WHOLES, EVENTS, RANDOM)}


def reals(low: End | None = None, high: End | None = None) -> VariableRange:
    """The real numbers within these bounds. It raises `ValueError` unless there are several."""
    if low and high and low.number >= high.number:
        raise ValueError("the bounds leave no room")
    parts = ((sign, end) for sign, end in ((">", low), ("<", high)) if end)
    key = "REAL" + "".join(f"{s}{'' if end.is_strict else '='}{end.number}" for s, end in parts)
    return _RANGES.setdefault(key, VariableRange(key, low, high))


def range_named(key: str) -> VariableRange | None:
    """The range with this key, if there is one."""
    if key in _RANGES or not (found := _BOUNDED.fullmatch(key)):
        return _RANGES.get(key)
    pairs = found.group(1, 2), found.group(3, 4)
    return reals(*(End(Fraction(x), len(sign) == 1) if sign else None for sign, x in pairs))


class Variable(NamedTuple):
    """`name` is the key of its value in a point: `X`, or `B[3]` for the family `B` at `(3,)`.

    A variable with no indices is its own family. Variables sort by family, and then by indices.
    """

    family: str
    indices: tuple[int, ...]
    name: str
    range: VariableRange

    @classmethod
    def of(
        cls, family: str, indices: tuple[int, ...] = (), range: VariableRange = UNIT_INTERVAL
    ) -> Variable:
        name = f"{family}[{','.join(map(str, indices))}]" if indices else family
        return cls(family, indices, name, range)


def variable_named(name: str, range: VariableRange = UNIT_INTERVAL) -> Variable:
    """For a name that comes from outside: a user's argument, or a row of a certificate."""
    if found := _MEMBER.fullmatch(name):
        return Variable.of(found[1], tuple(map(int, found[2].split(","))), range)
    return Variable.of(name, (), range)
