"""An audit's picture: its parts, rates with intervals, curves of the scores, and bias by logic."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from math import ceil
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np

from bl_verify.display.figures import label, new_figure
from bl_verify.display.sections import decimal
from bl_verify.fairness.audit.findings import Findings, GroupAudit
from bl_verify.fairness.audit.panel import (
    MOST_LINES,
    OTHER,
    OWN,
    Panel,
    axes_with_lines,
    height_of,
    say_undefined,
    shortened,
)
from bl_verify.fairness.audit.part_panels import part_panels
from bl_verify.fairness.audit.rate_tables import heading, shown_rates
from bl_verify.fairness.audit.roc import Curve

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure, SubFigure

_MOST_CURVES, _CURVES_ACROSS, _RATES_ACROSS = 10, 5, 7
_AREA, _LEFT_OUT = "#e69f00", "#999999"


def draw(bands: list[Panel], width: float = 12) -> Figure:
    heights = [band.height for band in bands]
    figure = new_figure(width, sum(heights))
    grid = figure.add_gridspec(len(heights), 1, height_ratios=heights)
    for row, band in enumerate(bands):
        panel = figure.add_subfigure(grid[row])
        panel.suptitle(fill(label(band.title), int(9 * width)), fontweight="bold", fontsize=11)
        band.draw(panel)
    return figure


def panels(findings: Findings) -> list[Panel]:
    found = part_panels(findings)
    if "alternatives" not in findings.parts and findings.extremes:
        for part in (*findings.parts.get("marginals", {}).values(), findings):
            names = shown_rates(part)
            across = ceil(len(names) / ceil(len(names) / _RATES_ACROSS)) if names else 1
            found += (_rates(part, names[at : at + across]) for at in range(0, len(names), across))
    found += _curves(findings)
    if findings.has_biases and findings.counting:
        groups = _most_biased(findings.counting, MOST_LINES)
        compared = heading(findings, findings.plan.metric)
        definition = findings.plan.definition
        is_usual = (
            definition.is_input(definition.item.discrimination) or not definition.has_own_rates
        )
        about = f"in {compared}" if is_usual else f"by {definition.item.name}"
        title = f"Bias (dark) and discrimination (light) {about}"
        drawing = partial(_draw_biases, groups, list(findings.overall))
        found.append(Panel(_title(title, groups, findings), 7.5, height_of(len(groups)), drawing))
    return found


def _against(findings: Findings) -> str:
    return str(findings.against).replace("`", "")


def _rates(findings: Findings, names: list[str]) -> Panel:
    groups, columns = _most_biased(findings.groups, MOST_LINES), findings.columns
    title = "Rates" + (f" by {' and '.join(columns.group)}," if columns.marginals else "")
    title += f" with {findings.plan.level} intervals; | marks {_against(findings)}"
    title += "; grey is left out" * any(group.left_out for group in groups)
    drawing = partial(_draw_rates, groups, findings, names)
    width = max(6.5, 2.5 + 1.25 * len(names))
    return Panel(_title(title, groups, findings), width, height_of(len(groups)), drawing)


def _curves(findings: Findings) -> Iterator[Panel]:
    kinds = (
        (
            f"ROC curves of each group (blue) and {_against(findings)} (grey)",
            [group for group in findings.counting if group.comparison.curves],
            _draw_roc,
        ),
        (
            "Reliability: the base rate at each score; on the diagonal, scores are true chances",
            [group for group in findings.counting if group.comparison.reliability],
            _draw_reliability,
        ),
    )
    for title, drawable, drawing in kinds:
        if groups := _most_biased(drawable, _MOST_CURVES):
            height = 0.6 + 2.7 * ceil(len(groups) / _CURVES_ACROSS)
            title = _title(title, groups, findings, _MOST_CURVES)
            width = max(6.5, 2.0 * min(len(groups), _CURVES_ACROSS))
            yield Panel(title, width, height, partial(_draw_squares, groups, drawing))


def _most_biased(groups: list[GroupAudit], most: int) -> list[GroupAudit]:
    """At most so many groups, in their own order. Those that are left out are the first to go."""

    def rank(index: int) -> tuple[bool, float]:
        biases = (assessment.bias for assessment in groups[index].assessments.values())
        return groups[index].left_out, -sum(float(b) for b in biases if isinstance(b, Fraction))

    return [groups[index] for index in sorted(sorted(range(len(groups)), key=rank)[:most])]


def _title(text: str, shown: list[GroupAudit], findings: Findings, most: int = MOST_LINES) -> str:
    if len(shown) < len(findings.counting):
        text += f"; {len(shown)} of {len(findings.groups):,} groups"
        if len(shown) == most and findings.has_biases:
            text += ", those with the most bias"
    return text + "; * is too small to judge" * any(group.too_small for group in shown)


def _name(group: GroupAudit, width: int) -> str:
    return shortened(group.comparison.name, width) + " *" * group.too_small


def _draw_rates(
    groups: list[GroupAudit], findings: Findings, names: list[str], panel: SubFigure
) -> None:
    titles = [heading(findings, name) for name in names]
    row = axes_with_lines(panel, [_name(group, 36) for group in groups], titles)
    for axes, name in zip(row, names, strict=True):
        for line, group in enumerate(groups):
            own, other = group.comparison.own[name], group.comparison.other[name]
            ends, colour = group.intervals[name], _LEFT_OUT if group.left_out else OWN
            if not isinstance(own, Fraction):
                say_undefined(axes, line)
                continue
            if ends:
                axes.plot(ends, [line, line], color=colour)
            axes.plot(float(own), line, "o", color=colour, clip_on=False)
            if isinstance(other, Fraction):
                axes.plot(float(other), line, "|", color=OTHER, markersize=13, clip_on=False)
        (low, high), (least, most) = axes.get_xlim(), findings.plan.metrics[name].reach
        axes.set_xlim(max(low, float(least) - 0.02), min(high, float(most) + 0.02))
        axes.locator_params(axis="x", nbins=4 if len(names) < 5 else 2)


def _draw_squares(
    groups: list[GroupAudit], drawing: Callable[[Axes, GroupAudit], str], panel: SubFigure
) -> None:
    """A unit square for each group. The `drawing` gives a line for its title."""
    across = min(len(groups), _CURVES_ACROSS)
    for position, group in enumerate(groups):
        axes = panel.add_subplot(ceil(len(groups) / across), across, position + 1)
        axes.set_title(f"{_name(group, 24)}\n{drawing(axes, group)}", fontsize=8)
        axes.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1], aspect="equal")
        if position % across:
            axes.set_ylabel("")


def _draw_roc(axes: Axes, group: GroupAudit) -> str:
    if group.comparison.curves:
        _draw_pair(axes, *group.comparison.curves)
    axes.set(xlabel="FPR", ylabel="TPR")
    between = group.comparison.between
    return f"ABROCA {decimal(between['abroca'])}\nRBROCA {decimal(between['rbroca'])}"


def _draw_pair(axes: Axes, own: Curve, other: Curve) -> None:
    fpr = np.linspace(0, 1, 1001)
    axes.fill_between(
        fpr, np.interp(fpr, *own), np.interp(fpr, *other), color=_AREA, alpha=0.5, linewidth=0
    )
    axes.plot(*other, color=OTHER, linewidth=1)
    axes.plot(*own, color=OWN, linewidth=1.4)


def _draw_reliability(axes: Axes, group: GroupAudit) -> str:
    scores, rates, rows = np.array(group.comparison.reliability).T
    axes.plot([0, 1], [0, 1], color=OTHER, linewidth=1, linestyle="--")
    axes.plot(scores, rates, color=OWN, linewidth=1.2)
    axes.scatter(scores, rates, 4 + 36 * rows / rows.max(), color=OWN, zorder=3)
    axes.set(xlabel="score", ylabel="base rate")
    return f"calibration {decimal(group.comparison.own['calibration'])}"


def _draw_biases(groups: list[GroupAudit], logics: list[str], panel: SubFigure) -> None:
    row = axes_with_lines(panel, [_name(group, 36) for group in groups], logics)
    for axes, logic in zip(row, logics, strict=True):
        axes.set_xlim(0, 1.2)
        axes.set_xticks([0, 0.5, 1])
        for line, group in enumerate(groups):
            _, discrimination, bias, _ = group.assessments[logic]
            if not isinstance(discrimination, Fraction) or not isinstance(bias, Fraction):
                say_undefined(axes, line)
                continue
            axes.barh(line, float(discrimination), 0.7, color=OWN, alpha=0.2)
            axes.barh(line, float(bias), 0.45, color=OWN)
            axes.text(float(bias) + 0.01, line, decimal(bias), va="center", fontsize=9)
