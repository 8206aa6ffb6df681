"""A formula over one or two variables, with a panel for each t-norm."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import ceil
from textwrap import fill
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from bl_verify.base import budget
from bl_verify.base.errors import InputError, did_you_mean
from bl_verify.base.limits import DEFAULT_TIMEOUT
from bl_verify.claims.logics import lawful
from bl_verify.display.figures import label, new_figure
from bl_verify.language.numbers import read_number, show_briefly
from bl_verify.language.refusals import require_arithmetic
from bl_verify.logic.biases import bias_of
from bl_verify.logic.items import Fairness
from bl_verify.logic.logics import BASE_LOGICS, Logic, OneTNorm
from bl_verify.logic.spread import spread_point
from bl_verify.logic.terms import (
    Op,
    Term,
    all_of,
    apply,
    as_condition,
    const,
    f_gen,
    named,
    variable_ranges,
    variables,
)
from bl_verify.logic.variables import VariableRange
from bl_verify.numeric import Array, Vectorised
from bl_verify.prover.answers import Found
from bl_verify.prover.search import search

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# With a power of 2, floats hold each point exactly, so ties and x + y = 1 fall on the grid.
_STEPS = 256
_GRID = np.linspace(0, 1, _STEPS + 1)
# Many definitions jump at 0 or 1, so those two get a strip that is wide enough to see.
_STRIP = 0.035
_EDGES = np.array([-_STRIP, *(_GRID[:-1] + 0.5 / _STEPS), 1 + _STRIP])
_ACROSS = 3
_BLANK, _BOUNDARY = "#d9d9d9", "#ff4d4d"


class Surface(NamedTuple):
    """What to draw. `names` are all its variables, the best two axes first."""

    title: str
    quantity: str
    term: Term
    assumptions: tuple[Term, ...]
    logics: tuple[Logic, ...]
    names: tuple[str, ...]
    generation_space: Term | None = None

    @property
    def ranges(self) -> dict[str, VariableRange]:
        terms = [self.term, *self.assumptions, *filter(None, [self.generation_space])]
        return variable_ranges(*terms)


class View(NamedTuple):
    """The variables on the axes, and the values that were chosen for others."""

    axes: tuple[str, ...]
    settings: dict[str, Any]


def surface_of(item: Fairness, quantity: str) -> Surface:
    """A definition's `bias` or `fairness`; by default over membership and discrimination."""
    s, e, bias = item.membership, item.discrimination, bias_of(item)
    term = bias if quantity == "bias" else apply(Op.STRONG_NOT, bias)
    names = [*variables(s)[:1], *variables(e, s, bias, *item.assumptions)]
    space = as_condition(f_gen(s, e))
    return Surface(
        item.name, quantity, term, item.assumptions, item.logics, (*dict.fromkeys(names),), space
    )


def view_of(surface: Surface, axes: Iterable[str], settings: Mapping[str, object]) -> View:
    require_arithmetic(all_of([*surface.assumptions, as_condition(surface.term)]), "drawn")
    axes, names = tuple(axes), surface.names
    for name in (*axes, *settings):
        if name not in names:
            hint = did_you_mean(name, names) or f"the variables are: {', '.join(names[:20])}"
            raise InputError(f"there is no variable `{name}` to draw or to set", hint=hint)
    if len(axes) > 2 or len(set(axes)) < len(axes):
        raise InputError("a picture has one axis or two different ones", hint="write --axes S,E")
    for name in settings.keys() & axes:
        raise InputError(
            f"`{name}` is on an axis, and so cannot be set", hint="keep one of the two"
        )
    ranges = surface.ranges
    for name in (name for name in axes if ranges[name].is_real):
        cause = f"`{name}` is real, and an axis runs over [0,1]"
        raise InputError(cause, hint=f"give it a value, as in --set {name}={ranges[name].simplest}")
    values = {name: read_number(name, value, ranges[name]) for name, value in settings.items()}
    free = (name for name in names if name not in settings and not ranges[name].is_real)
    return View(axes or (*free,)[:2], values)


def draw(surface: Surface, view: View) -> Figure:
    """BL has no single value, so it gets no panel; alone, it is drawn as the base logics."""
    tnorms = [lawful(each) for each in surface.logics if isinstance(each, OneTNorm)] or [
        *BASE_LOGICS
    ]
    fixed = _fixed_values(surface, view, tnorms[0])
    point = dict(zip(view.axes, (_GRID, _GRID[:, None]), strict=False))
    point |= {name: np.array(float(value)) for name, value in fixed.items()}
    grids = [_values(surface.term, surface, tnorm, point) for tnorm in tnorms]
    across, down = min(_ACROSS, len(tnorms)), ceil(len(tnorms) / _ACROSS)
    figure = new_figure(max(6.5, 1.2 + 3.7 * across), 1.1 + 3.6 * down)
    panels = [figure.add_subplot(down, across, at + 1) for at in range(len(tnorms))]
    for panel, tnorm in zip(panels, tnorms, strict=True):
        panel.set_title(fill(str(tnorm), 38), fontsize=11)
        panel.set_xlabel(label(view.axes[0]))
        panel.set_ylabel(label(view.axes[1] if view.axes[1:] else surface.quantity))
    known = np.concatenate([[0.0, 1.0], *(grid[np.isfinite(grid)] for grid in grids)])
    span = float(known.min()), float(known.max())
    keys = {}
    if len(view.axes) == 1:
        _draw_curves(panels, grids, span)
    else:
        keys = _draw_maps(figure, panels, grids, span, surface)
        if space := surface.generation_space:
            for panel, tnorm in zip(panels, tnorms, strict=True):
                keys |= _outline(panel, _values(space, surface, tnorm, point))
    _caption(figure, surface, fixed, keys)
    return figure


def _fixed_values(surface: Surface, view: View, tnorm: OneTNorm) -> dict[str, Any]:
    """A variable that is not set is amid its range, unless the assumptions need something else."""
    free = [name for name in surface.names if name not in (*view.axes, *view.settings)]
    ranges = surface.ranges
    values = view.settings | spread_point(dict.fromkeys(free, Fraction(1, 2)), ranges)
    if not free or not surface.assumptions:
        return values
    for pinned in (values, view.settings):
        rational = {name: x for name, x in pinned.items() if isinstance(x, Fraction)}
        equations = [apply(Op.EQ, named(k, ranges[k]), const(x)) for k, x in rational.items()]
        with budget.timeout(DEFAULT_TIMEOUT), budget.allow(budget.SECOND):
            answer = search(all_of([*surface.assumptions, *equations]), tnorm)
        if isinstance(answer, Found):
            return values | {n: x for n, x in answer.witness.values.items() if n in free}
    return values


def _values(term: Term, surface: Surface, tnorm: OneTNorm, point: dict[str, Any]) -> Array:
    """The term on the grid: NaN where it is undefined, or where an assumption fails."""
    value, met = (
        Vectorised(each, tnorm, list(point), surface.ranges).on(point, blank_undefined=True)
        for each in (term, all_of(surface.assumptions))
    )
    return np.where(met == 1, value, np.nan)


def _draw_curves(panels: list[Axes], grids: list[Array], span: tuple[float, float]) -> None:
    margin = 0.05 * (span[1] - span[0])
    for panel, grid in zip(panels, grids, strict=True):
        # Dots, since a line would join the two sides of a jump.
        panel.plot(_GRID, grid, ".", markersize=3, color="#0072b2")
        panel.plot(_GRID[::_STEPS], grid[::_STEPS], "o", markersize=5, color="#0072b2")
        panel.set(xlim=(-0.05, 1.05), ylim=(span[0] - margin, span[1] + margin))


def _draw_maps(
    figure: Figure,
    panels: list[Axes],
    grids: list[Array],
    span: tuple[float, float],
    surface: Surface,
) -> dict[str, Any]:
    from matplotlib import colormaps
    from matplotlib.patches import Patch

    is_region = surface.term.is_condition
    colours = colormaps["viridis"].resampled(2) if is_region else colormaps["viridis"]
    for panel, grid in zip(panels, grids, strict=True):
        panel.set(aspect="equal", facecolor=_BLANK)
        mesh = panel.pcolormesh(
            _EDGES, _EDGES, grid, cmap=colours, vmin=span[0], vmax=span[1], rasterized=True
        )
    keys = {}
    if is_region:
        keys = {"holds": Patch(color=colours(1.0)), "fails": Patch(color=colours(0.0))}
    else:
        figure.colorbar(mesh, ax=panels, label=surface.quantity, shrink=0.85)
    if any(np.isnan(grid).any() for grid in grids):
        keys["undefined, or outside the assumptions"] = Patch(color=_BLANK)
    return keys


def _outline(panel: Axes, inside: Array) -> dict[str, Any]:
    """The boundary of the generation space, with hatching on its outer side."""
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    if not (inside == 0).any():
        return {}
    outside = np.ma.masked_invalid(np.pad(1 - inside, 1, mode="edge"))
    at = [-_STRIP, *_GRID, 1 + _STRIP]
    hatched = panel.contourf(at, at, outside, [0.5, 1.5], colors="none", hatches=["/"])
    hatched.set(edgecolor=_BOUNDARY, linewidth=0)
    keys: dict[str, Any] = {}
    if (inside == 1).any():
        panel.contour(at, at, outside, [0.5], colors=_BOUNDARY, linewidths=1.3)
        keys["boundary of the generation space"] = Line2D([], [], color=_BOUNDARY)
    return keys | {"outside it: F_gen < 1": Patch(fill=False, hatch="///", color=_BOUNDARY)}


def _caption(figure: Figure, surface: Surface, fixed: dict[str, Any], keys: dict[str, Any]) -> None:
    width = int(10 * figure.get_figwidth())
    lines = [f"{surface.quantity.capitalize()} of {surface.title}"]
    if fixed:
        lines.append("at " + ", ".join(f"{name} = {show_briefly(x)}" for name, x in fixed.items()))
    figure.suptitle("\n".join(label(_cut(line, width)) for line in lines))
    if keys:
        columns = len(keys) if figure.get_figwidth() > 8 else 2
        figure.legend(keys.values(), keys, loc="outside lower center", ncols=columns, frameon=False)


def _cut(text: str, width: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= width else text[: width - 1] + "…"
