"""The value of a function variable such as `M()`: some of its points, and a rule for the rest."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from bl_verify.base.errors import InputError

# `M(_)` says what M is everywhere else: a number, or this word.
ELSEWHERE, LINEAR = "_", "linear"


class Function(NamedTuple):
    """With `LINEAR`, straight lines join the points, and it is level beyond the outer ones."""

    name: str
    points: Mapping[tuple[Any, ...], Any]
    elsewhere: Any = None

    def at(self, arguments: Sequence[Any]) -> Any:
        point = tuple(arguments)
        for known, value in self.points.items():  # Equal numbers need not have one hash.
            if known == point:
                return value
        if self.elsewhere is None or (self.elsewhere == LINEAR and len(point) > 1):
            name = point_of(self.name, point)
            raise InputError(f"`{name}` has no value", hint=f"give one, as in '{name}=1/2'")
        if self.elsewhere != LINEAR:
            return self.elsewhere
        for (x0, y0), (x1, y1) in pairwise(graph := self.graph):
            if x0 < point[0] < x1:
                return y0 + (point[0] - x0) * (y1 - y0) / (x1 - x0)
        return graph[0 if point[0] < graph[0][0] else -1][1]

    @property
    def graph(self) -> list[tuple[Any, Any]]:
        """Its points with one argument, from left to right."""
        return sorted((point[0], y) for point, y in self.points.items() if len(point) == 1)

    def listed(self) -> dict[str, Any]:
        """As the values of a counterexample."""
        points = {point_of(self.name, point): y for point, y in sorted(self.points.items())}
        rest = {} if self.elsewhere is None else {point_of(self.name, [ELSEWHERE]): self.elsewhere}
        return points | rest


def point_of(function: str, arguments: Sequence[object] = ()) -> str:
    """The name of a function's value at some arguments. With none, the name of the function."""
    return f"{function}({', '.join(map(str, arguments))})"


def function_in(values: Mapping[str, Any], name: str) -> Function:
    found: Function = values.get(point_of(name), Function(name, {}))
    return found


def flattened(values: Mapping[str, Any]) -> dict[str, Any]:
    """The values, with each function's points listed."""
    parts = (x.listed() if isinstance(x, Function) else {name: x} for name, x in values.items())
    return {name: x for part in parts for name, x in part.items()}
