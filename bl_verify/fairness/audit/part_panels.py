"""Pictures of an audit's parts side by side."""

from __future__ import annotations

from collections import Counter, defaultdict
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

from bl_verify.fairness.audit.findings import Findings
from bl_verify.fairness.audit.groups import PART_WORDS, PartKind
from bl_verify.fairness.audit.overview import widest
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

if TYPE_CHECKING:
    from matplotlib.figure import SubFigure

_FAILED = "#d55e00"
_MARKERS = "osD^vP*X<>"


def part_panels(findings: Findings) -> list[Panel]:
    """A marginal has its own rates drawn, and needs none."""
    found = []
    if "alternatives" in findings.parts:
        words = findings.words_for(findings.plan.metric)
        title = f"{_merit(findings)[1].capitalize()} against the widest gap in the {words}"
        found.append(Panel(title, 7.5, 4.5, partial(_draw_trade_off, findings)))
    for kind, parts in findings.parts.items():
        if kind == "marginals":
            continue
        names = _widest_first(findings, kind)[:MOST_LINES]
        title = f"The {findings.words_for(findings.plan.metric)} in each {PART_WORDS[kind]}"
        if len(names) < len(parts):
            title += f"; the {len(names)} of {len(parts):,} with the widest gaps"
        shown = {name: part for name, part in parts.items() if name in names}
        height = max(3.0, height_of(len(shown)))
        found.append(Panel(title, 8.5, height, partial(_draw_parts, shown)))
    return found


def _widest_first(findings: Findings, kind: PartKind) -> list[str]:
    gaps = {name: widest(part, findings.plan.metric) for name, part in findings.parts[kind].items()}
    return sorted(gaps, key=lambda name: -of.spread.gap if (of := gaps[name]) else 1)


def _merit(findings: Findings) -> tuple[str, str]:
    """What a gap is traded against, and its words. With no labels there is no accuracy."""
    if findings.columns.label is not None:
        return "accuracy", "accuracy"
    return "positive_rate", f"overall {findings.words_for('positive_rate')}"


def _draw_trade_off(findings: Findings, panel: SubFigure) -> None:
    axes, plan, (merit, words) = panel.subplots(), findings.plan, _merit(findings)
    points: dict[tuple[float, float], list[str]] = defaultdict(list)
    undrawn = []
    for name, part in findings.parts["alternatives"].items():
        found, height = widest(part, plan.metric), part.of_everyone(merit)
        if found is None or not isinstance(height, Fraction):
            undrawn.append(name)
            continue
        x, y = float(found.spread.gap), float(height)
        colour, marker = (OWN, "o") if part.passes else (_FAILED, "X")
        if found.spread.gap_interval:
            axes.plot(found.spread.gap_interval, [y, y], color=colour, alpha=0.35)
        axes.plot(x, y, marker, color=colour, markersize=8, clip_on=False)
        points[x, y].append(name)
    for point, names in points.items() if len(points) <= MOST_LINES else ():
        text = shortened(", ".join(names), 36)
        axes.annotate(text, point, xytext=(6, 5), textcoords="offset points", fontsize=9)
    legend = f"a line is its {plan.level} interval" + "; a cross fails a check" * plan.is_gated
    if undrawn:
        legend += f"; undefined for {shortened(', '.join(undrawn), 40)}"
    axes.set(xlabel=f"widest gap, narrower to the left\n({legend})", ylabel=words)
    axes.margins(0.1, 0.15)
    axes.set_xlim(left=0)
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)


def _draw_parts(parts: dict[str, Findings], panel: SubFigure) -> None:
    """A line for each part: its groups' rates, and its widest gap."""
    first = next(iter(parts.values()))
    plan = first.plan
    titles = [
        "each group",
        f"widest gap{' in any part' * bool(first.parts)}, {plan.level} interval",
    ]
    has_rates = all(plan.metric in part.extremes for part in parts.values())
    names = [shortened(name, 36) for name in parts]
    *rates, gaps = axes_with_lines(panel, names, titles if has_rates else titles[1:])
    for line, part in enumerate(parts.values()):
        if (found := widest(part, plan.metric)) is None:
            say_undefined(gaps, line)
            continue
        if found.spread.gap_interval:
            gaps.plot(found.spread.gap_interval, [line, line], color=OWN)
        gaps.plot(float(found.spread.gap), line, "o", color=OWN, clip_on=False)
    gaps.set_xlim(left=0)
    gaps.locator_params(axis="x", nbins=5)
    points, sizes = defaultdict(list), Counter[str]()
    for line, part in enumerate(parts.values()):
        for group in part.counting:
            if isinstance(value := group.comparison.own[plan.metric], Fraction):
                points[group.comparison.name].append((float(value), line))
                sizes[group.comparison.name] += group.comparison.sample.used.rows
    largest = dict(sizes.most_common(len(_MARKERS)))
    named = [name for name in points if name in largest]
    for axes in rates:
        for name in points.keys() - largest.keys():
            axes.plot(*zip(*points[name], strict=True), ".", color=OTHER, alpha=0.4)
        marks = [
            axes.plot(*zip(*points[name], strict=True), marker, color=f"C{at}", fillstyle="none")[0]
            for at, (name, marker) in enumerate(zip(named, _MARKERS, strict=False))
        ]
        if marks:
            labels = [shortened(name, 24) for name in named]
            gaps.legend(marks, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
