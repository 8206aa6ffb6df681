"""An audit as sections: the plain answer, the tables, what to mind, and what passed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from bl_verify.base.flags import switch
from bl_verify.display.sections import Section, decimal
from bl_verify.fairness.audit import bias_tables, rate_tables
from bl_verify.fairness.audit.cautions import notes_with_parts
from bl_verify.fairness.audit.findings import Findings, GroupAudit
from bl_verify.fairness.audit.groups import PART_WORDS, place_of
from bl_verify.fairness.audit.overview import overviews
from bl_verify.fairness.audit.requirements import Compliance
from bl_verify.fairness.audit.summary import summary
from bl_verify.fairness.audit.values import NOT_GIVEN, NoValue
from bl_verify.fairness.fuzzy import AGGREGATES
from bl_verify.fairness.tables.names import listed

_MOST_FAILURES = 3


def sections(findings: Findings, verbose: bool) -> list[Section]:
    if verbose:
        body = [*overviews(findings), *_details(findings), *_details_of_parts(findings, True)]
        body += _present([rate_tables.bins(findings)])
    else:
        body = _brief(findings)
    return _present([summary(findings), *body, _cautions(findings, verbose), _outcomes(findings)])


def page_sections(findings: Findings) -> tuple[list[Section], list[Section], list[Section]]:
    """A page is read from the top: its answer, the tables above its pictures, and those below."""
    answer = _present([summary(findings), _outcomes(findings), _cautions(findings, True)])
    return answer, _tables(findings), [*_details(findings), *_details_of_parts(findings, False)]


def _present(parts: Iterable[Section | None]) -> list[Section]:
    return [part for part in parts if part]


def _with_rates(findings: Findings) -> list[Findings]:
    """The audits whose groups are listed in brief."""
    if "alternatives" in findings.parts:
        return []
    return [*findings.parts.get("marginals", {}).values(), findings]


def _tables(findings: Findings) -> list[Section]:
    rates = rate_tables.brief_rates(_with_rates(findings))
    return _present([*overviews(findings), *rates, rate_tables.bins(findings)])


def _brief(findings: Findings) -> list[Section]:
    *parts, last = _present([*_tables(findings), bias_tables.brief_biases(findings)])
    what = "each part's own audit" if findings.parts else "every interval, gap and logic"
    more = f"For {what} in full, give {switch('verbose', True)}."
    return [*parts, last._replace(paragraphs=[*last.paragraphs, more])]


def _details(findings: Findings, each_logic: bool = True) -> list[Section]:
    if "alternatives" in findings.parts or not findings.extremes:
        return []
    tables = rate_tables.extremes, rate_tables.all_rates, rate_tables.gaps
    biases = (
        bias_tables.all_biases(findings) if each_logic else [bias_tables.brief_biases(findings)]
    )
    return _present([*(table(findings) for table in tables), *biases])


def _details_of_parts(findings: Findings, each_logic: bool) -> list[Section]:
    found = []
    for part in findings.family[1:]:
        place = f"In {place_of(part.address[len(findings.address) :])}"
        answer = [
            text for of in _present([summary(part), _outcomes(part)]) for text in of.paragraphs
        ]
        own = [Section(paragraphs=answer), *overviews(part), *_details(part, each_logic)]
        found += [
            each._replace(title=f"{place}: {each.title}" if each.title else place)
            for each in _present([*own, _cautions(part, True)])
        ]
    return found


def _cautions(findings: Findings, verbose: bool) -> Section | None:
    plan, text = findings.plan, []
    groups = [(part, group) for part in _with_rates(findings) for group in part.counting]
    if small := [group.comparison.name for _, group in groups if group.too_small]:
        rows = "rows" if findings.columns.weight is None else "effective rows"
        text.append(
            f"- Too small to judge (*), with fewer than {plan.min_size:,} {rows} behind the "
            f"{findings.words}: {listed(small)}. Such a group still counts in gaps and gates."
        )
    causes: dict[tuple[str, str], list[str]] = defaultdict(list)
    for part, group in groups:
        for reason, headings in _undefined(part, group, verbose).items():
            causes[", ".join(headings), reason].append(group.comparison.name)
    text += [
        f"- Undefined for {listed(names)}: {headings}, because {reason}."
        for (headings, reason), names in causes.items()
    ]
    totals = (values["fair"] for values in findings.overall.values())
    if findings.has_biases and any(isinstance(total, NoValue) for total in totals):
        text.append("- An undefined bias does not count as fair, so the totals are undefined too.")
    text += [f"- {note[0].upper()}{note[1:]}." for note in notes_with_parts(findings)]
    return Section("Take care", paragraphs=text) if text else None


def _undefined(findings: Findings, group: GroupAudit, verbose: bool) -> dict[str, list[str]]:
    """For each reason, the headings of the group's cells that it leaves undefined."""
    cells = [
        *rate_tables.shown_cells(findings, group, verbose).items(),
        *(("bias", assessment.bias) for assessment in group.assessments.values()),
    ]
    headings: dict[str, list[str]] = defaultdict(list)
    for heading, value in dict.fromkeys(cells):
        if isinstance(value, NoValue) and value not in NOT_GIVEN:
            headings[value.reason].append(heading)
    return headings


def _outcomes(findings: Findings) -> Section | None:
    lines = [_requirement(findings, at, holds) for at, holds in enumerate(findings.held)]
    lines += [_gate(findings)] if findings.plan.gate else []
    return Section(paragraphs=lines) if lines else None


def _requirement(findings: Findings, at: int, holds: bool) -> str:
    start = f"{'passed' if holds else 'FAILED'}: `{findings.plan.requirements[at].text}`"
    if lost := _lost(findings):
        return f"{start}, {lost}"
    each = [(part, of) for part in findings.judged if (of := part.checked[at])]
    if not findings.parts:
        return f"{start}, as {_values(each[0][1])}."
    start += " holds" if holds else " must hold"
    return start + _by_part(findings, [(part, _values(of)) for part, of in each if not of.holds])


def _lost(findings: Findings) -> str | None:
    names = findings.all_lost
    return f"but every row of {listed(names, 5)} was left out." if names else None


def _values(checked: Compliance) -> str:
    if isinstance(checked.outcome, NoValue):
        return checked.outcome.reason
    each = (f"{name} is {float(of.value):.6g}" for name, of in checked.estimates.items())
    return " and ".join(each)


def _gate(findings: Findings) -> str:
    assert findings.plan.gate is not None
    aggregate, minimum = findings.plan.gate

    def values(part: Findings) -> str:
        logics = part.short_in or part.overall
        return ", ".join(f"{decimal(part.overall[name][aggregate])} in {name}" for name in logics)

    outcome = "FAILED" if findings.failing else "passed"
    start = f"{outcome}: {AGGREGATES[aggregate]} must be at least {float(minimum):.10g}"
    if lost := _lost(findings):
        return f"{start}, {lost}"
    if not findings.parts:
        return f"{start}, and is {values(findings)}."
    failures = [(part, f"it is {values(part)}") for part in findings.judged if part.short_in]
    return start + _by_part(findings, failures)


def _by_part(findings: Findings, failures: list[tuple[Findings, str]]) -> str:
    *others, last = [PART_WORDS[kind] for kind in findings.kinds if kind != "marginals"] or [""]
    scopes = [f"in each {' and '.join(filter(None, [', '.join(others), last]))}"] if last else []
    scopes += ["by each column alone and in the intersections"] * ("marginals" in findings.kinds)
    text = f" {', '.join(scopes)}."
    for part, why in failures[:_MOST_FAILURES]:
        text += f" In {findings.place_of(part)}, {why}."
    more = len(failures) - _MOST_FAILURES
    return f"{text} It fails in {more:,} more." if more > 0 else text
