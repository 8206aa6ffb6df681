"""A band of an audit's picture, and the axes that most bands have: a line for each name."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from bl_verify.display.figures import label

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import SubFigure

MOST_LINES = 30
OWN, OTHER = "#0072b2", "#555555"


class Panel(NamedTuple):
    """Its size is in inches. `width` is the least at which it reads well."""

    title: str
    width: float
    height: float
    draw: Callable[[SubFigure], None]


def height_of(lines: int) -> float:
    return 1.4 + 0.3 * lines


def shortened(name: str, width: int) -> str:
    return label(name if len(name) <= width else name[: width - 1] + "…")


def axes_with_lines(panel: SubFigure, names: list[str], titles: list[str]) -> list[Axes]:
    """Plots side by side, with a line for each name."""
    row: list[Axes] = list(panel.subplots(1, len(titles), sharey=True, squeeze=False)[0])
    row[0].set_yticks(range(len(names)), names)
    row[0].set_ylim(len(names) - 0.5, -0.5)
    for axes, title in zip(row, titles, strict=True):
        axes.set_title(title, fontsize=10)
        axes.grid(axis="x", alpha=0.3)
        axes.set_axisbelow(True)
        axes.spines[["top", "right"]].set_visible(False)
    return row


def say_undefined(axes: Axes, line: int) -> None:
    style: dict[str, Any] = {"va": "center", "ha": "center", "color": OTHER, "style": "italic"}
    axes.text(0.5, line, "undefined", transform=axes.get_yaxis_transform(), **style)
