"""What a variable is: its name, its range and, for a member of a family, its indices."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from bl_verify.logic.intervals import UNIT, Interval

_MEMBER = re.compile(r"(.+)\[([0-9]+(?:,[0-9]+)*)\]")


@dataclass(frozen=True, eq=False)
class VariableRange:
    """The values that a variable may take. Each range is one object, so compare them with `is`.

    `key` is its name in certificates. `span` has its least and greatest value, if it has both.
    """

    key: str
    span: Interval = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _range_of, (self.key,)


UNIT_INTERVAL = VariableRange("VAR", UNIT)
REALS = VariableRange("REAL")
WHOLES = VariableRange("WHOLE")  # Of a size or an index.
RANGES = {each.key: each for each in (UNIT_INTERVAL, REALS, WHOLES)}


def _range_of(key: str) -> VariableRange:
    return RANGES[key]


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
