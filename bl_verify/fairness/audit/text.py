"""An audit as sections: the plain answer, the tables, what to mind, and what passed."""

from __future__ import annotations

from collections import defaultdict

from bl_verify.base.flags import switch
from bl_verify.display.sections import Section, decimal
from bl_verify.fairness.audit import bias_tables, rate_tables
from bl_verify.fairness.audit.findings import Findings, GroupAudit
from bl_verify.fairness.audit.rates import NoValue
from bl_verify.fairness.audit.requirements import Compliance
from bl_verify.fairness.audit.summary import summary
from bl_verify.fairness.fuzzy import AGGREGATES
from bl_verify.fairness.tables.names import listed, quoted


def sections(findings: Findings, verbose: bool) -> list[Section]:
    body = _details(findings) if verbose else _brief(findings)
    parts = [summary(findings), *body, _cautions(findings, verbose), _outcomes(findings)]
    return [part for part in parts if part]


def page_sections(findings: Findings) -> tuple[list[Section], list[Section]]:
    """What stands above a page's picture, and what below. A page is read from the top."""
    opening = [summary(findings), _outcomes(findings), _cautions(findings, True)]
    return [part for part in opening if part], [part for part in _details(findings) if part]


def _brief(findings: Findings) -> list[Section | None]:
    biases = bias_tables.brief_biases(findings)
    more = f"For every interval, gap and logic in full, give {switch('verbose', True)}."
    biases = biases._replace(paragraphs=[*biases.paragraphs, more])
    return [rate_tables.strata(findings), rate_tables.brief_rates(findings), biases]


def _details(findings: Findings) -> list[Section | None]:
    parts = [
        rate_tables.strata(findings),
        rate_tables.extremes(findings),
        rate_tables.all_rates(findings),
        rate_tables.gaps(findings),
        *bias_tables.all_biases(findings),
    ]
    for name, stratum in findings.strata.items():
        for part in sections(stratum, True):
            title = f"In {quoted(name)}: {part.title}" if part.title else f"In {quoted(name)}"
            parts.append(part._replace(title=title))
    return parts


def _cautions(findings: Findings, verbose: bool) -> Section | None:
    plan, text = findings.plan, []
    if small := [group.comparison.name for group in findings.groups if group.too_small]:
        rows = "rows" if findings.columns.weight is None else "effective rows"
        text.append(
            f"- Too small to judge (*), with fewer than {plan.min_size:,} {rows} behind the "
            f"{findings.words}: {listed(small)}. They still count in the totals."
        )
    causes: dict[tuple[str, str], list[str]] = defaultdict(list)
    for group in findings.groups:
        for reason, headings in _undefined(findings, group, verbose).items():
            causes[", ".join(headings), reason].append(group.comparison.name)
    text += [
        f"- Undefined for {listed(names)}: {headings}, because {reason}."
        for (headings, reason), names in causes.items()
    ]
    if any(isinstance(values["fair"], NoValue) for values in findings.overall.values()):
        text.append("- An undefined bias does not count as fair, so the totals are undefined too.")
    text += [f"- {note[0].upper()}{note[1:]}." for note in findings.notes]
    return Section("Take care", paragraphs=text) if text else None


def _undefined(findings: Findings, group: GroupAudit, verbose: bool) -> dict[str, list[str]]:
    """For each reason, the headings of the group's cells that it leaves undefined."""
    cells = [
        *rate_tables.shown_cells(findings, group, verbose).items(),
        *(("bias", assessment.bias) for assessment in group.assessments.values()),
    ]
    headings: dict[str, list[str]] = defaultdict(list)
    for heading, value in dict.fromkeys(cells):
        if isinstance(value, NoValue):
            headings[value.reason].append(heading)
    return headings


def _outcomes(findings: Findings) -> Section | None:
    lines = [_requirement(findings, at) for at in range(len(findings.checked))]
    lines += [_gate(findings)] if findings.plan.gate else []
    return Section(paragraphs=lines) if lines else None


def _requirement(findings: Findings, at: int) -> str:
    holds, checked = findings.held[at], findings.checked[at]
    start = f"{'passed' if holds else 'FAILED'}: `{checked.requirement.text}`"
    if findings.lost:
        return f"{start}, {_lost(findings)}"
    if not findings.strata:
        return f"{start}, as {_values(checked)}."
    each = {name: stratum.checked[at] for name, stratum in findings.strata.items()}
    start += " holds" if holds else " must hold"
    return start + _by_stratum({name: _values(of) for name, of in each.items() if not of.holds})


def _lost(findings: Findings) -> str:
    return f"but every row of {listed(findings.lost, 5)} was left out."


def _values(checked: Compliance) -> str:
    if isinstance(checked.outcome, NoValue):
        return checked.outcome.reason
    each = (f"{name} is {float(of.value):.6g}" for name, of in checked.estimates.items())
    return " and ".join(each)


def _gate(findings: Findings) -> str:
    assert findings.plan.gate is not None
    aggregate, minimum = findings.plan.gate

    def values(part: Findings) -> str:
        logics = part.failing or part.overall
        return ", ".join(f"{decimal(part.overall[name][aggregate])} in {name}" for name in logics)

    outcome = "FAILED" if findings.failing else "passed"
    start = f"{outcome}: {AGGREGATES[aggregate]} must be at least {float(minimum):.10g}"
    if findings.lost:
        return f"{start}, {_lost(findings)}"
    if not findings.strata:
        return f"{start}, and is {values(findings)}."
    failing = {name: f"it is {values(of)}" for name, of in findings.strata.items() if of.failing}
    return start + _by_stratum(failing)


def _by_stratum(failures: dict[str, str]) -> str:
    told = [f" In {quoted(name)}, {why}." for name, why in list(failures.items())[:3]]
    more = f" It fails in {len(failures) - 3:,} more." if len(failures) > 3 else ""
    return f" in each stratum.{''.join(told)}{more}"
