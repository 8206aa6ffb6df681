"""The order of strictness as a Hasse diagram, with a panel for each logic."""

from __future__ import annotations

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from math import ceil
from statistics import fmean
from typing import TYPE_CHECKING

from bl_verify.claims.compare.outcome import BiasComparison
from bl_verify.display.figures import label, new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Definitions with equal biases share a node.
_Node = tuple[str, ...]
_INCHES_A_LETTER, _ROW = 0.085, 0.85
_KEY = "A line joins a stricter definition, above, to a laxer one. A dotted one is undecided."


class _Order:
    def __init__(self, results: Sequence[BiasComparison]) -> None:
        node = {name: (name,) for each in results for name in (each.first, each.second)}
        self.node: dict[str, _Node] = dict(node)
        for each in (each for each in results if each.relation == "equal"):
            merged = tuple(dict.fromkeys([*self.node[each.first], *self.node[each.second]]))
            self.node |= dict.fromkeys(merged, merged)
        self.below: dict[_Node, set[_Node]] = {each: set() for each in self.node.values()}
        self.undecided = []
        for each in results:
            one, other = self.node[each.first], self.node[each.second]
            if each.relation in ("stricter", "laxer") and one != other:
                high, low = (one, other) if each.relation == "stricter" else (other, one)
                self.below[high].add(low)
            elif not each:
                self.undecided.append((one, other))

    def above(self, low: _Node) -> list[_Node]:
        return [high for high in self.below if low in self.covered(high)]

    def rows(self) -> list[list[_Node]]:
        """From the strictest down. Under different assumptions, relations may go in a circle."""
        higher = {node: self.above(node) for node in self.below}
        try:
            ordered = list(TopologicalSorter(higher).static_order())
        except CycleError:
            ordered = list(higher)
        depth: dict[_Node, int] = {}
        for node in ordered:
            depth[node] = max((depth.get(high, 0) + 1 for high in higher[node]), default=0)
        return [
            [node for node in higher if depth[node] == row] for row in sorted({*depth.values()})
        ]

    def covered(self, high: _Node) -> list[_Node]:
        lower = self.below[high]
        return sorted(lower.difference(*(self.below[low] for low in lower)))


def order_figure(results: Sequence[BiasComparison]) -> Figure:
    logics = list(dict.fromkeys(each.logic for each in results))
    orders = [_Order([each for each in results if each.logic == logic]) for logic in logics]
    rows = [order.rows() for order in orders]
    widest = max(sum(map(_width, row)) for each in rows for row in each)
    width, height = max(4.0, widest + 0.6), _ROW * max(map(len, rows)) + 0.9
    across = min(len(logics), 2)
    down = ceil(len(logics) / across)
    figure = new_figure(max(7.5, across * width), down * height + 0.4)
    for at, (logic, order) in enumerate(zip(logics, orders, strict=True)):
        panel = figure.add_subplot(down, across, at + 1)
        panel.set_title(label(logic), fontsize=11)
        _draw(panel, order, rows[at], width)
    figure.supxlabel(_KEY, fontsize=9)
    return figure


def _width(node: _Node) -> float:
    return _INCHES_A_LETTER * (max(map(len, node)) + 2) + 0.3


def _draw(panel: Axes, order: _Order, rows: list[list[_Node]], width: float) -> None:
    place: dict[_Node, tuple[float, float]] = {}
    for level, row in enumerate(rows):
        # Each stands under those above it, so that few lines cross.
        pull = {n: fmean([place.get(up, (0, 0))[0] for up in order.above(n)] or [0]) for n in row}
        gap = (width - sum(map(_width, row))) / (len(row) + 1)
        x = gap
        for node in sorted(row, key=pull.__getitem__):
            place[node] = x + _width(node) / 2, -level
            x += _width(node) + gap
    lines = [(high, low, "-") for high in place for low in order.covered(high)]
    for one, other, style in [*lines, *((*pair, ":") for pair in order.undecided)]:
        bend = 0.25 * (abs(place[one][1] - place[other][1]) != 1)
        line = {"arrowstyle": "-", "linestyle": style, "connectionstyle": f"arc3,rad={bend}"}
        panel.annotate("", place[one], place[other], arrowprops={**line, "color": "#555"}, zorder=1)
    box = {"boxstyle": "round,pad=0.4", "facecolor": "#eaf1fb", "edgecolor": "#4a6fa5"}
    for node, point in place.items():
        text = "\n= ".join(map(label, node))
        panel.text(*point, text, ha="center", va="center", fontsize=9, bbox=box, zorder=2)
    panel.set(xlim=(0, width), ylim=(0.4 - len(rows), 0.6), xticks=[], yticks=[])
