"""The family of conjunctions: for each column one category, one range of numbers, or nothing."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np

from bl_verify.fairness.attributes.cells import Attribute, Cells, Floats, Ints, Mask
from bl_verify.fairness.search.boxes import (
    BoxSearch,
    OutOfEffort,
    climb,
    outside,
    single_conditions,
)
from bl_verify.fairness.search.branching import prove
from bl_verify.fairness.search.family import Budget, Candidate, Heaviest, number

_CLIMBING_SHARE = 0.3
_CLIMBING_STEPS = 200_000_000
_CLIMBS_PER_COLUMN = 20
_FEW_BOXES = 100_000


@dataclass(frozen=True)
class Category:
    column: str
    equals: str

    def __str__(self) -> str:
        return f"{self.column} = {self.equals}"

    def holds(self, attribute: Attribute) -> Mask:
        return np.array([level == self.equals for level in attribute.levels])[attribute.codes]


@dataclass(frozen=True)
class Range:
    column: str
    at_least: float | None
    at_most: float | None

    def __str__(self) -> str:
        low, high = (end if end is None else number(end) for end in (self.at_least, self.at_most))
        if low == high:
            return f"{self.column} = {low}"
        if low and high:
            return f"{low} <= {self.column} <= {high}"
        return f"{self.column} >= {low}" if low else f"{self.column} <= {high}"

    def holds(self, attribute: Attribute) -> Mask:
        low = -np.inf if self.at_least is None else self.at_least
        high = np.inf if self.at_most is None else self.at_most
        return (low <= attribute.numbers) & (attribute.numbers <= high)


@dataclass(frozen=True)
class Conjunction:
    conditions: tuple[Category | Range, ...] = ()

    def __str__(self) -> str:
        return " and ".join(map(str, self.conditions)) or "everyone"

    def members(self, attributes: Mapping[str, Attribute]) -> Mask:
        inside = np.ones(len(next(iter(attributes.values())).codes), dtype=bool)
        for condition in self.conditions:
            inside &= condition.holds(attributes[condition.column])
        return inside

    def to_dict(self) -> dict[str, Any]:
        return {"conditions": [asdict(condition) for condition in self.conditions]}


class Conjunctions:
    """Conjunctions on at most `depth` columns, with at most `thresholds` cuts in each."""

    def __init__(
        self,
        rows: Sequence[Attribute],
        depth: int | None = None,
        thresholds: int | None = None,
        mass: Floats | None = None,
    ) -> None:
        self._exact = rows
        self._firsts = [_first_levels(attribute, thresholds, mass) for attribute in rows]
        self.cells = Cells([_binned(a, f) for a, f in zip(rows, self._firsts, strict=True)])
        self._codes = np.array([attribute.codes for attribute in self.cells.attributes])
        self._levels = np.array([len(firsts) for firsts in self._firsts])
        self._ordered = np.array([attribute.ordered for attribute in rows])
        self._depth = min(depth or len(rows), len(rows))
        choices = np.where(self._ordered, (self._levels + 1) / 2 * self._levels, self._levels + 1)
        self.log_size = float(np.log(choices).sum())

    def search(
        self,
        weights: Floats,
        signs: Sequence[int],
        budget: Budget,
        random: np.random.Generator,
        hints: Sequence[Candidate] = (),
    ) -> Heaviest:
        """Climb to some heavy boxes, so that the branch and bound can prune from the start."""
        search = BoxSearch(self._levels, self._ordered, self._depth, budget, len(self.cells))
        weightings = [sign * weights for sign in signs]
        boxes: list[Ints] = []
        starts = [self._starts(search, w, hints, random) for w in weightings]
        with suppress(OutOfEffort):
            for turn in zip(*starts, strict=True):
                boxes += map(partial(climb, search, self._codes), weightings, turn)
                if search.steps > min(_CLIMBING_STEPS, _CLIMBING_SHARE * search.allowed):
                    break
        bound = prove(search, self._codes, weightings)
        others = {box.tobytes(): box for box in boxes} if hints else {}
        runners_up = [self._candidate(box, weights) for box in others.values()]
        runners_up.sort(key=lambda candidate: -candidate.weight)
        return Heaviest([self._candidate(search.box, weights), *runners_up], bound)

    def _starts(
        self,
        search: BoxSearch,
        weights: Floats,
        hints: Sequence[Candidate],
        random: np.random.Generator,
    ) -> Iterator[Ints]:
        """The best single conditions, the hints, then boxes on two columns at a random cell."""
        singles = single_conditions(search, self._codes, weights)
        yield singles[0]
        yield from (hint.parameters.astype(np.intp) for hint in hints)
        columns = len(self._levels)
        if self.log_size < np.log(_FEW_BOXES + 10 * len(self.cells)):
            return
        yield from singles[1:]
        for _ in range(_CLIMBS_PER_COLUMN * columns if columns > 1 else 0):
            box, centre = search.everyone.copy(), self._codes[:, random.integers(len(self.cells))]
            for column in random.permutation(columns)[: min(2, self._depth)]:
                ends = random.integers(2) if self._ordered[column] else slice(None)
                box[column, ends] = centre[column]
            yield box

    def _candidate(self, box: Ints, weights: Floats) -> Candidate:
        inside = outside(self._codes, box).sum(axis=0) == 0
        return Candidate(abs(float(weights[inside].sum())), inside, box.astype(np.float64))

    def rule(self, candidate: Candidate, weights: Floats, rows: Sequence[Attribute]) -> Conjunction:
        """Drop each condition, and then each end of a range, that adds no weight."""
        box = candidate.parameters.astype(np.intp)
        weight = weights[candidate.inside].sum()
        for ends in (slice(0, 2), slice(0, 1), slice(1, 2)):
            for column, levels in enumerate(self._levels):
                wider = box.copy()
                wider[column, ends] = (0, levels - 1)[ends]
                if (wider != box).any() and (self._ordered[column] or ends == slice(0, 2)):
                    inside = self._candidate(wider, weights).inside
                    if np.sign(weight) * weights[inside].sum() >= abs(weight):
                        box = wider
        used = np.flatnonzero(box[:, 1] - box[:, 0] < self._levels - 1).tolist()
        return Conjunction(tuple(self._condition(c, box[c, 0], box[c, 1], rows[c]) for c in used))

    def _condition(self, column: int, low: int, high: int, rows: Attribute) -> Category | Range:
        levels, firsts = self._exact[column].levels, self._firsts[column]
        if isinstance(levels, tuple):
            return Category(rows.name, levels[low])
        at_least = float(levels[firsts[low]]) if low else None
        at_most = float(levels[firsts[high + 1] - 1]) if high + 1 < len(firsts) else None
        if len(rows.levels) == 2:
            at_least = at_most = float(levels[low])
        return Range(rows.name, at_least, at_most)


def _first_levels(attribute: Attribute, thresholds: int | None, mass: Floats | None) -> Ints:
    """The level at which each bin starts: every level, or those at evenly spaced quantiles."""
    levels = len(attribute.levels)
    if thresholds is None or not attribute.ordered or levels <= thresholds + 1:
        return np.arange(levels)
    order = slice(None) if mass is None else np.argsort(mass)  # Sums round alike in any order.
    below = np.cumsum(np.bincount(attribute.codes[order], None if mass is None else mass[order]))
    quantiles = np.arange(1, thresholds + 1) * below[-1] / (thresholds + 1)
    return np.unique(np.append(0, np.minimum(np.searchsorted(below, quantiles) + 1, levels - 1)))


def _binned(attribute: Attribute, firsts: Ints) -> Attribute:
    if isinstance(attribute.levels, tuple) or len(firsts) == len(attribute.levels):
        return attribute
    codes = np.searchsorted(firsts, attribute.codes, side="right") - 1
    return Attribute(attribute.name, codes, attribute.levels[firsts])
