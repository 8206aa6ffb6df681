"""The search for lemmas of a monoid: paths of steps `a & c <= b & c` that a model breaks."""

from __future__ import annotations

from collections.abc import Iterator
from operator import add, sub
from typing import NamedTuple

from bl_verify.base import budget
from bl_verify.prover.encodings.models import Model

# How often each factor occurs; a factor is any value that is no conjunction.
Monomial = frozenset[tuple[str, int]]
_Vector = tuple[int, ...]
_MOST_STATES = 6_000


class Floor(NamedTuple):
    """That the monomial is at least `name`, or above it, if these conditions hold."""

    monomial: Monomial
    name: str
    is_strict: bool
    # The edge that a value must pass for that, and the value.
    passing: tuple[str, ...] = ()


class PathLemma(NamedTuple):
    """The path lists each part that is replaced, and then its replacement. The `ones` are 1."""

    floor: Floor
    path: tuple[str, ...]
    end: str
    ones: tuple[str, ...]


class Paths:
    """From a monomial with a floor, upwards, to one that the model puts below that floor.

    Factors that are 1 in the model are left out, on the condition that they are.
    """

    def __init__(self, names: dict[Monomial, str], model: Model) -> None:
        self._model, self._monomials = model, {name: each for each, name in names.items()}
        factors = {x for monomial in names for x, _ in monomial}
        self._factors = sorted(x for x in factors if model[x] < 1)
        known = [(self._vector(monomial), name) for monomial, name in names.items()]
        self._known = sorted(known, key=lambda each: model[each[1]])
        self.is_exhausted = False

    def _vector(self, monomial: Monomial) -> _Vector:
        counts = dict(monomial)
        return tuple(counts.get(x, 0) for x in self._factors)

    def lemmas(self, floors: list[Floor], length: int) -> Iterator[PathLemma]:
        """Those with so many steps at most. A higher floor goes first, and is not done again."""
        floors.sort(key=lambda floor: (self._model[floor.name], floor.is_strict), reverse=True)
        seen: set[_Vector] = set()
        self.is_exhausted = length > 0
        for floor in floors:
            if lemma := self._from(floor, length, seen):
                yield lemma
            if len(seen) > _MOST_STATES:
                self.is_exhausted = True
                return

    def _from(self, floor: Floor, length: int, seen: set[_Vector]) -> PathLemma | None:
        value, least = self._model, self._model[floor.name]
        paths: dict[_Vector, tuple[str, ...]] = {self._vector(floor.monomial): ()}
        for step in range(length + 1):
            further: dict[_Vector, tuple[str, ...]] = {}
            for state, path in paths.items():
                if state in seen or len(seen) > _MOST_STATES:
                    continue
                seen.add(state)
                budget.check(3 * len(self._known))
                for part, low in self._known:
                    if min(rest := tuple(map(sub, state, part)), default=0) < 0:
                        continue
                    if value[low] < least or (floor.is_strict and value[low] == least):
                        return self._lemma(floor, path, low)
                    self.is_exhausted &= step < length
                    budget.spend(2 * len(self._known) * (step < length))
                    for other, high in self._known if step < length else ():
                        if value[low] <= value[high] < 1:
                            further.setdefault(tuple(map(add, rest, other)), (*path, low, high))
            paths = further
        return None

    def _lemma(self, floor: Floor, path: tuple[str, ...], end: str) -> PathLemma:
        used = [floor.monomial, *(self._monomials[name] for name in (*path, end))]
        ones = sorted({x for monomial in used for x, _ in monomial if self._model[x] == 1})
        return PathLemma(floor, path, end, tuple(ones))
