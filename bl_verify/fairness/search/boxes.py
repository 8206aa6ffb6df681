"""Boxes, the conjunctions over coded columns, and the state that their searches share.

A box has a row (lowest code, highest code) for each column. On a column of categories it holds
one code, or all.
"""

from __future__ import annotations

import math

import numpy as np

from bl_verify.fairness.attributes.cells import Floats, Ints, Mask, totals
from bl_verify.fairness.search.family import Budget

# A step is about one array element handled; a call into numpy costs as much as many of them.
_STEPS_PER_EFFORT = 1_500_000_000
_STEPS_PER_CALL = 4_000


class OutOfEffort(Exception):
    """The budget ran out."""


class BoxSearch:
    """The columns' shape, the heaviest box so far, and the steps spent."""

    def __init__(self, levels: Ints, ordered: Mask, depth: int, budget: Budget, cells: int) -> None:
        self.ordered, self.depth, self.budget = ordered, depth, budget
        self.everyone = np.column_stack([np.zeros_like(levels), levels - 1])
        self.box, self.weight = self.everyone, 0.0
        self.steps = 0
        self.allowed = budget.effort * (_STEPS_PER_EFFORT + 400 * cells * len(levels))

    def offer(self, weight: float, box: Ints) -> None:
        if weight > self.weight:
            self.box, self.weight = box.copy(), weight

    def spend(self, steps: int, calls: int = 1) -> None:
        self.steps += steps + calls * _STEPS_PER_CALL
        if self.steps > self.allowed or self.budget.late:
            raise OutOfEffort
        if math.isfinite(self.allowed):
            percent = int(100 * self.steps / self.allowed)
            self.budget.progress(percent, 100, "searching conjunctions")
        else:
            self.budget.progress(0, 1, "searching conjunctions until the time limit")

    def conditions(self, box: Ints) -> Ints:
        """The columns that the box restricts."""
        return np.flatnonzero((box != self.everyone).any(axis=1))


def outside(codes: Ints, box: Ints) -> Mask:
    """For each column and cell, whether the cell fails the box's condition on that column."""
    failed: Mask = (codes < box[:, :1]) | (codes > box[:, 1:])
    return failed


def climb(search: BoxSearch, codes: Ints, weights: Floats, start: Ints) -> Ints:
    """Improve a box one column at a time, each exactly, until no column helps."""
    box = start.copy()
    failed = outside(codes, box)
    failures = failed.sum(axis=0)
    weight = float(weights[failures == 0].sum())
    column, unchanged = 0, 0
    search.spend(codes.size)
    while unchanged < len(box):
        search.offer(weight, box)
        column, unchanged = (column + 1) % len(box), unchanged + 1
        used = search.conditions(box)
        if len(used) >= search.depth and column not in used:
            continue
        levels = search.everyone[column, 1] + 1
        search.spend(len(weights) + 2 * levels, calls=2)
        near = np.flatnonzero(failures == failed[column])
        sums = totals(codes[column, near], weights[near], levels)
        better, low, high = _best_condition(sums, search.ordered[column])
        if better > weight + 1e-12 * abs(weight):
            weight, box[column], unchanged = better, (low, high), 1
            failures -= failed[column]
            failed[column] = (codes[column] < low) | (codes[column] > high)
            failures += failed[column]
    search.offer(weight, box)
    return box


def single_conditions(search: BoxSearch, codes: Ints, weights: Floats) -> list[Ints]:
    """The heaviest box on each column alone, heaviest first."""
    weighed = []
    for column, (_, last) in enumerate(search.everyone):
        sums = totals(codes[column], weights, last + 1)
        weight, *ends = _best_condition(sums, search.ordered[column])
        box = search.everyone.copy()
        box[column] = ends
        search.offer(weight, box)
        weighed.append((weight, box))
    return [box for _, box in sorted(weighed, key=lambda pair: -pair[0])]


def _best_condition(sums: Floats, ordered: bool) -> tuple[float, int, int]:
    """The heaviest category or run of levels, and the widest of those that tie."""
    if not ordered:
        best, total = int(sums.argmax()), float(sums.sum())
        return (total, 0, len(sums) - 1) if total >= sums[best] else (float(sums[best]), best, best)
    prefix = np.concatenate([[0.0], np.cumsum(sums)])
    gains = prefix[1:] - np.minimum.accumulate(prefix[:-1])
    high = len(sums) - 1 - int(gains[::-1].argmax())
    return float(gains[high]), int(prefix[: high + 1].argmin()), high
