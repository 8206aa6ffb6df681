"""An audit's parts side by side: a line for each alternative, class, marginal or stratum."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from bl_verify.display.sections import WIDTH, Section, decimal
from bl_verify.fairness.audit.extremes import Spread
from bl_verify.fairness.audit.findings import Findings, GroupAudit
from bl_verify.fairness.audit.groups import PART_WORDS, PartKind
from bl_verify.fairness.audit.rate_tables import heading, marked_name, span
from bl_verify.fairness.audit.values import NoValue
from bl_verify.fairness.tables.names import listed, quoted

_ERRORS = ("tpr", "fpr")


class Widest(NamedTuple):
    """The widest gap in a measure among the audits that a gate would judge, and the lowest ratio.

    `is_partial` if some group there has no value, so that the true gap may be wider.
    """

    part: Findings
    spread: Spread
    ratio: Fraction | None
    is_partial: bool

    @property
    def groups(self) -> tuple[GroupAudit, GroupAudit]:
        return self.part.group(self.spread.lowest), self.part.group(self.spread.highest)


def widest(findings: Findings, measure: str, *, among_large: bool = False) -> Widest | None:
    """`among_large` is for the metric, and leaves out the groups that are too small to judge."""
    each = [(part, part.extremes[measure]) for part in findings.judged if measure in part.extremes]
    spreads = (
        (part, part.among_large)
        if among_large and any(group.too_small for group in part.counting)
        else (part, of.among_defined)
        for part, of in each
    )
    known = [(part, spread) for part, spread in spreads if spread]
    if not known:
        return None
    ratios = [spread.ratio for _, spread in known if spread.ratio is not None]
    is_partial = any(isinstance(of.spread, NoValue) for _, of in each)
    return Widest(*max(known, key=lambda pair: pair[1].gap), min(ratios, default=None), is_partial)


def overviews(findings: Findings) -> list[Section]:
    return [_overview(findings, kind) for kind in findings.parts]


def _overview(findings: Findings, kind: PartKind) -> Section:
    parts, plan = findings.parts[kind], findings.plan
    lines = [{PART_WORDS[kind]: name} | _line(part, kind) for name, part in parts.items()]
    if kind != "strata" and all(part.rows == findings.rows for part in parts.values()):
        lines = [{key: cell for key, cell in line.items() if key != "rows"} for line in lines]
    header = [*max(lines, key=len).keys()]
    if sum(2 + max(len(key), *(len(of.get(key, "")) for of in lines)) for key in header) > WIDTH:
        header.remove(f"{plan.level} interval")
    rows = [[line.get(key, "") for key in header] for line in lines]
    titles = {
        "alternatives": "for each alternative",
        "classes": "for each class against the rest",
        "marginals": "by each column alone",
        "strata": f"within each {listed(findings.columns.within)}",
    }
    text = "The gap is the highest group's rate minus the lowest's"
    text += "." if plan.is_signed else ", and the ratio is the lowest over the highest."
    if inner := next(iter(parts.values())).kinds:
        text += f" Each is the worst in any {' or '.join(PART_WORDS[each] for each in inner)}"
        text += ", or in the intersections." if "marginals" in inner else "."
    if any(cell.startswith(">=") for row in rows for cell in row[1:]):
        text += " With >= or <=, some group has no such rate, and the figure is that of the others."
    if any(line[key].endswith(" *") for line in lines for key in ("lowest", "highest")):
        text += " A group with * is too small to judge."
    for part in parts.values() if kind == "alternatives" else ():
        if part.cut and "median" in part.columns.thresholds:
            column = quoted(part.columns.predictions[0])
            text += f" The median of {column} is {part.cut.threshold:.15g}."
    checks = [f"Check {at} is `{of.text}`." for at, of in enumerate(plan.requirements, 1)]
    title = f"The {findings.words_for(plan.metric)} {titles[kind]}"
    return Section(title, header, rows, [" ".join([text, *checks])])


def _line(part: Findings, kind: PartKind) -> dict[str, str]:
    plan = part.plan
    line = {"rows": f"{part.rows:,}"}
    if kind == "alternatives" and "accuracy" in part.extremes:
        line["accuracy"] = decimal(part.of_everyone("accuracy"))
    found = widest(part, plan.metric)
    spread = found.spread if found else None
    names = map(marked_name, found.groups) if found and found.spread.gap else ("", "")
    line |= dict(zip(("lowest", "highest"), names, strict=True))
    line["gap"] = _gap(found)
    line[f"{plan.level} interval"] = span(spread and spread.gap_interval)
    if not plan.is_signed:
        is_bound = found and found.is_partial and found.ratio
        line["ratio"] = ("<=" if is_bound else "") + decimal(found and found.ratio)
    if kind in ("alternatives", "classes") and plan.metric == "positive_rate":
        for name in _ERRORS if part.columns.label is not None else ():
            line[f"{heading(part, name)} gap"] = _gap(widest(part, name))
    verdicts = {f"check {at}": holds for at, holds in enumerate(part.held, 1)}
    verdicts |= {"gate": not part.failing} if plan.gate else {}
    return line | {key: "passed" if holds else "FAILED" for key, holds in verdicts.items()}


def _gap(found: Widest | None) -> str:
    if found is None:
        return "undefined"
    return (">=" if found.is_partial else "") + decimal(found.spread.gap)
