"""An audit's picture: rates with intervals, ROC curves with the area between, and bias by logic."""

from __future__ import annotations

from fractions import Fraction
from math import ceil
from typing import TYPE_CHECKING, Any

import numpy as np

from bl_verify.display.figures import label, new_figure
from bl_verify.display.sections import decimal
from bl_verify.fairness.audit.findings import Findings, GroupAudit
from bl_verify.fairness.audit.rate_tables import heading, shown_rates
from bl_verify.fairness.audit.roc import Curve

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure, SubFigure

_MOST_GROUPS, _MOST_CURVES, _CURVES_ACROSS = 30, 10, 5
_OWN, _OTHER, _AREA = "#0072b2", "#555555", "#e69f00"


def draw(findings: Findings) -> Figure:
    groups = _most_biased(findings.groups, _MOST_GROUPS)
    curved = _most_biased([group for group in groups if group.comparison.curves], _MOST_CURVES)
    band = 1.4 + 0.3 * len(groups)
    heights = [band, *([0.6 + 2.7 * ceil(len(curved) / _CURVES_ACROSS)] if curved else []), band]
    figure = new_figure(12, sum(heights))
    grid = figure.add_gridspec(len(heights), 1, height_ratios=heights)
    top, *middle, bottom = (figure.add_subfigure(grid[row]) for row in range(len(heights)))
    against = label(str(findings.against).replace("`", ""))
    _title(top, f"Rates with {findings.plan.level} intervals; | marks {against}", groups, findings)
    _draw_rates(top, groups, findings)
    for panel in middle:
        _title(
            panel,
            f"ROC curves of each group (blue) and {against} (grey)",
            curved,
            findings,
            _MOST_CURVES,
        )
        _draw_curves(panel, curved)
    compared = heading(findings, findings.plan.metric)
    _title(bottom, f"Bias (dark) and discrimination (light) in {compared}", groups, findings)
    _draw_biases(bottom, groups, list(findings.overall))
    return figure


def _most_biased(groups: list[GroupAudit], most: int) -> list[GroupAudit]:
    """At most so many groups, in their own order."""

    def total_bias(index: int) -> float:
        biases = (assessment.bias for assessment in groups[index].assessments.values())
        return -sum(float(bias) for bias in biases if isinstance(bias, Fraction))

    return [groups[index] for index in sorted(sorted(range(len(groups)), key=total_bias)[:most])]


def _title(
    panel: SubFigure,
    text: str,
    shown: list[GroupAudit],
    findings: Findings,
    most: int = _MOST_GROUPS,
) -> None:
    if len(shown) < len(findings.groups):
        text += f"; {len(shown)} of {len(findings.groups):,} groups"
        if len(shown) == most:
            text += ", those with the most bias"
    if any(group.too_small for group in shown):
        text += "; * is too small to judge"
    panel.suptitle(text, fontweight="bold", fontsize=11)


def _name(group: GroupAudit, width: int) -> str:
    name = group.comparison.name
    return label(name if len(name) <= width else name[: width - 1] + "…") + " *" * group.too_small


def _group_axes(panel: SubFigure, groups: list[GroupAudit], titles: list[str]) -> list[Axes]:
    """Plots side by side, with a line for each group."""
    row: list[Axes] = list(panel.subplots(1, len(titles), sharey=True, squeeze=False)[0])
    row[0].set_yticks(range(len(groups)), [_name(group, 36) for group in groups])
    row[0].set_ylim(len(groups) - 0.5, -0.5)
    for axes, title in zip(row, titles, strict=True):
        axes.set_title(title, fontsize=10)
        axes.grid(axis="x", alpha=0.3)
        axes.set_axisbelow(True)
        axes.spines[["top", "right"]].set_visible(False)
    return row


def _say_undefined(axes: Axes, line: int) -> None:
    style: dict[str, Any] = {"va": "center", "ha": "center", "color": _OTHER, "style": "italic"}
    axes.text(0.5, line, "undefined", transform=axes.get_yaxis_transform(), **style)


def _draw_rates(panel: SubFigure, groups: list[GroupAudit], findings: Findings) -> None:
    names = shown_rates(findings)
    row = _group_axes(panel, groups, [heading(findings, name) for name in names])
    for axes, name in zip(row, names, strict=True):
        for line, group in enumerate(groups):
            own, other = group.comparison.own[name], group.comparison.other[name]
            ends = group.intervals[name]
            if ends is None or not isinstance(own, Fraction):
                _say_undefined(axes, line)
                continue
            axes.plot(ends, [line, line], color=_OWN)
            axes.plot(float(own), line, "o", color=_OWN, clip_on=False)
            if isinstance(other, Fraction):
                axes.plot(float(other), line, "|", color=_OTHER, markersize=13, clip_on=False)
        low, high = axes.get_xlim()
        axes.set_xlim(max(low, -0.02), min(high, 1.02))
        axes.locator_params(axis="x", nbins=4)


def _draw_curves(panel: SubFigure, groups: list[GroupAudit]) -> None:
    across = min(len(groups), _CURVES_ACROSS)
    for position, group in enumerate(groups, 1):
        axes = panel.add_subplot(ceil(len(groups) / across), across, position)
        if group.comparison.curves:
            _draw_pair(axes, *group.comparison.curves)
        between = group.comparison.between
        areas = f"ABROCA {decimal(between['abroca'])}, RBROCA {decimal(between['rbroca'])}"
        axes.set_title(f"{_name(group, 28)}\n{areas}", fontsize=9)
        axes.set(xlabel="FPR", ylabel="TPR" if position % across == 1 or across == 1 else "")
        axes.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1], aspect="equal")


def _draw_pair(axes: Axes, own: Curve, other: Curve) -> None:
    fpr = np.linspace(0, 1, 1001)
    axes.fill_between(
        fpr, np.interp(fpr, *own), np.interp(fpr, *other), color=_AREA, alpha=0.5, linewidth=0
    )
    axes.plot(*other, color=_OTHER, linewidth=1)
    axes.plot(*own, color=_OWN, linewidth=1.4)


def _draw_biases(panel: SubFigure, groups: list[GroupAudit], logics: list[str]) -> None:
    for axes, logic in zip(_group_axes(panel, groups, logics), logics, strict=True):
        axes.set_xlim(0, 1.12)
        for line, group in enumerate(groups):
            _, discrimination, bias, _ = group.assessments[logic]
            if not isinstance(discrimination, Fraction) or not isinstance(bias, Fraction):
                _say_undefined(axes, line)
                continue
            axes.barh(line, float(discrimination), 0.7, color=_OWN, alpha=0.2)
            axes.barh(line, float(bias), 0.45, color=_OWN)
            axes.text(float(bias) + 0.01, line, decimal(bias), va="center", fontsize=9)
