"""Branch and bound for the heaviest box.

A node is a set of boxes: each column has a range for the box's lowest code and one for its
highest. Cells that no box of the node tells apart are merged, and the sum of the positive weights
that remain bounds the node.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bl_verify.fairness.attributes.cells import Floats, Ints, Mask, group, renumber, totals
from bl_verify.fairness.search import grids
from bl_verify.fairness.search.boxes import BoxSearch, OutOfEffort, outside

_LARGEST_GRID = 1 << 23
_SMALL_WORK = 100_000
_FEW_CHOICES = 80

# The columns of `BoxSet.ranges`.
_LOW_FROM, _LOW_TO, _HIGH_FROM, _HIGH_TO = range(4)


class BoxSet(NamedTuple):
    """`used` marks the columns that count towards the depth. The cells may not be merged yet."""

    bound: float
    ranges: Ints
    used: Mask
    codes: Ints
    weights: Floats

    @property
    def widest(self) -> Ints:
        return self.ranges[:, [_LOW_FROM, _HIGH_TO]]

    @property
    def undecided(self) -> Ints:
        return np.flatnonzero((self.ranges[:, ::2] < self.ranges[:, 1::2]).any(axis=1))

    def narrowed(self, column: int, ranges: Sequence[int], *, used: bool = True) -> BoxSet:
        child = self._replace(ranges=self.ranges.copy(), used=self.used.copy())
        child.ranges[column], child.used[column] = ranges, used
        return child


def prove(search: BoxSearch, codes: Ints, weightings: Sequence[Floats]) -> float:
    """Search every box under each weighting, and give a weight that none exceeds.

    That is the best box's own weight, unless the budget runs out first.
    """
    ranges, unused = np.tile(search.everyone, 2), np.zeros(len(codes), dtype=bool)
    stack = [BoxSet(_positive(w), ranges, unused, codes, w) for w in reversed(weightings)]
    while stack:
        node = stack.pop()
        if node.bound <= search.weight:
            continue
        try:
            stack += sorted(_children(search, node), key=lambda child: child.bound)
        except OutOfEffort:
            return max(search.weight, node.bound, *(waiting.bound for waiting in stack))
    return search.weight


def _positive(weights: Floats) -> float:
    return float(np.maximum(weights, 0).sum())


def _children(search: BoxSearch, node: BoxSet) -> Iterator[BoxSet]:
    search.spend(3 * node.codes.size + 4 * len(node.weights), calls=6 + len(node.codes))
    spare = search.depth - int(node.used.sum())
    if not spare:
        node = node._replace(ranges=node.ranges.copy())
        node.ranges[~node.used] = search.everyone[~node.used].repeat(2, axis=1)
    node = _merged(node)
    search.offer(float(node.weights.sum()), node.widest)
    if node.bound <= search.weight or not len(node.undecided):
        return
    if _solved_as_grid(search, node, spare):
        return
    unused = [column for column in node.undecided.tolist() if not node.used[column]]
    categories = [column for column in unused if not search.ordered[column]]
    if categories:
        column = max(categories, key=lambda column: search.everyone[column, 1])
        yield _ignoring(search, node, column)
        yield from _each_category(search, node, column)
    elif len(unused) > spare:
        yield _ignoring(search, node, unused[0])
        yield node.narrowed(unused[0], node.ranges[unused[0]])
    else:
        yield from _halves(node)


def _merged(node: BoxSet) -> BoxSet:
    """Drop the cells that are in no box, and give one code to those that every box admits."""
    kept = np.flatnonzero(~outside(node.codes, node.widest).any(axis=0))
    codes = node.codes.take(kept, axis=1)
    low, high = node.ranges[:, _LOW_TO, None], node.ranges[:, _HIGH_FROM, None]
    codes = np.where((low <= codes) & (codes <= high), low, codes)
    cell, example = group(codes[node.undecided], len(kept))
    weights = totals(cell, node.weights[kept])
    codes = codes.take(example, axis=1)
    certain = ((low <= codes) & (codes <= high)).all(axis=0)
    bound = _positive(weights[~certain]) + float(weights[certain].sum())
    return node._replace(bound=bound, codes=codes, weights=weights)


def _ignoring(search: BoxSearch, node: BoxSet, column: int) -> BoxSet:
    return node.narrowed(column, search.everyone[column].repeat(2).tolist(), used=False)


def _each_category(search: BoxSearch, node: BoxSet, column: int) -> Iterator[BoxSet]:
    bounds = totals(node.codes[column], np.maximum(node.weights, 0))
    promising = np.flatnonzero(bounds > search.weight).tolist()
    search.spend(node.codes.size, calls=len(promising))
    order = np.argsort(node.codes[column], kind="stable")
    codes, weights = node.codes.take(order, axis=1), node.weights[order]
    edges = np.searchsorted(codes[column], np.arange(len(bounds) + 1))
    for code in promising:
        cells = slice(edges[code], edges[code + 1])
        child = node.narrowed(column, [code] * 4)
        yield child._replace(bound=bounds[code], codes=codes[:, cells], weights=weights[cells])


def _halves(node: BoxSet) -> Iterator[BoxSet]:
    """Halve the range of the threshold on which the most weight depends."""
    ranges = node.ranges
    doubtful = np.stack(
        [node.codes < ranges[:, _LOW_TO, None], node.codes > ranges[:, _HIGH_FROM, None]], axis=1
    )
    stakes = np.where(ranges[:, ::2] < ranges[:, 1::2], doubtful @ np.abs(node.weights), -1)
    column, side = divmod(int(stakes.argmax()), 2)
    first, last = ranges[column, 2 * side : 2 * side + 2].tolist()
    codes = node.codes[column, doubtful[column, side]]
    middle = min(max(int(np.median(codes)) - side, first), last - 1) if len(codes) else first
    for half in ((first, middle), (middle + 1, last)):
        ends = ranges[column].tolist()
        ends[2 * side : 2 * side + 2] = half
        ends[_LOW_TO] = min(ends[_LOW_TO], ends[_HIGH_TO])
        ends[_HIGH_FROM] = max(ends[_HIGH_FROM], ends[_LOW_FROM])
        if ends[_LOW_FROM] <= ends[_HIGH_TO]:
            yield node.narrowed(column, ends)


def _solved_as_grid(search: BoxSearch, node: BoxSet, spare: int) -> bool:
    """Finish the node as a dense grid, if that is likely to be quicker than branching."""
    laid_out, size = [], 1
    for column in node.undecided.tolist():
        present, entries = renumber(node.codes[column], search.everyone[column, 1] + 1)
        laid_out.append((_axis(search, node, column, present), entries))
        size *= len(present)
        if size > min(_LARGEST_GRID, _SMALL_WORK + 16 * len(node.weights)):
            return False
    laid_out.sort(key=lambda pair: (pair[0].choices, pair[0].column))
    axes = [axis for axis, _ in laid_out]
    work = math.prod(axis.choices for axis in axes[:-1]) * axes[-1].size
    if work > _SMALL_WORK and any(a.ordered and a.choices > _FEW_CHOICES for a in axes[:-1]):
        return False
    index = np.zeros(len(node.weights), dtype=np.intp)
    for axis, entries in laid_out:
        index = index * axis.size + entries
    grids.solve(search, axes, totals(index, node.weights, size), node.widest, spare)
    return True


def _axis(search: BoxSearch, node: BoxSet, column: int, present: Ints) -> grids.Axis:
    ordered, cost = bool(search.ordered[column]), int(not node.used[column])
    low_from, low_to, high_from, high_to = node.ranges[column]
    lows, highs = np.minimum(present, low_to), np.maximum(present, high_from)
    if ordered:
        lows[0], highs[-1] = low_from, high_to
    last_start = min(int(np.searchsorted(present, low_to)), len(present) - 1)
    first_end = max(int(np.searchsorted(present, high_from, side="right")) - 1, 0)
    return grids.Axis(column, ordered, lows, highs, last_start, first_end, cost)
