"""An audit's rates and gaps as tables, with plain words for what they mean."""

from __future__ import annotations

import re

from bl_verify.display.sections import Section, decimal
from bl_verify.fairness.audit.extremes import Estimate, Spread
from bl_verify.fairness.audit.findings import Findings, GroupAudit
from bl_verify.fairness.audit.intervals import Interval
from bl_verify.fairness.audit.requirements import ODDS_GAP, ODDS_RATIO
from bl_verify.fairness.audit.values import NOT_GIVEN, NoValue
from bl_verify.fairness.tables.names import listed, quoted

_USUAL = ("positive_rate", "fpr", "fnr", "ppv", "calibration", "mean", "auc")
_OF_SCORES = ("auc", "abroca", "rbroca", "calibration")
_GAPS = {
    "impact_ratio": "impact ratio",
    "prule": "p%-rule",
    "cv": "CV",
    "equal_opportunity_gap": "opportunity",
    "equalized_odds_gap": "odds",
    "predictive_parity_gap": "predictive",
    "abroca": "ABROCA",
    "rbroca": "RBROCA",
}
_MEANINGS = {
    "positive_rate": "The positive rate is the share of rows that are predicted positive.",
    "fpr": "FPR is the share of negative cases that are predicted positive.",
    "fnr": "FNR is the share of positive cases that are missed.",
    "ppv": "PPV is the share of positive predictions that are right.",
    "tpr": "TPR is the share of positive cases that are found.",
    "tnr": "TNR is the share of negative cases that are predicted negative.",
    "npv": "NPV is the share of negative predictions that are right.",
    "fdr": "FDR is the share of positive predictions that are wrong.",
    "accuracy": "Accuracy is the share of predictions that are right.",
    "base_rate": "The base rate is the share of rows whose label is positive.",
    "calibration": "Calibration is the mean score minus the share of positive cases: above 0, the "
    "scores are too high.",
    "impact_ratio": "The impact ratio is a group's positive rate over the highest.",
    "auc": "AUC is the chance that a positive case scores above a negative one.",
    "prule": "The p%-rule is the smaller positive rate over the larger, so 1 is parity.",
    "cv": "CV is their difference, so 0 is parity.",
    "equal_opportunity_gap": "Next are the gaps of equal opportunity (in FNR), equalized odds "
    "(the larger of those in FNR and FPR) and predictive parity (in PPV).",
    "abroca": "ABROCA is the area between the ROC curves; RBROCA weighs it against their height.",
}
_SWAPPED = {
    "impact_ratio": "The impact ratio is a group's favourable rate over the highest.",
    "positive_rate": "The favourable rate is the share of rows that are predicted negative.",
    "prule": "The p%-rule is the smaller favourable rate over the larger, so 1 is parity.",
}


def heading(findings: Findings, measure: str) -> str:
    if measure == "positive_rate":
        return findings.plan.words_for(measure)
    metrics = findings.plan.metrics
    return metrics[measure].heading if measure in metrics else _GAPS[measure]


def shown_rates(findings: Findings) -> list[str]:
    """The usual rates that the given columns allow, and those that are asked for or used."""
    plan, averages = findings.plan, {of.term for of in findings.plan.definition.averages.values()}
    required = (name for of in plan.requirements for name in of.measures.values())
    shown = {*_USUAL, findings.measure, *required, *plan.metrics.asked, *plan.definition.rates}
    shown |= {name for name, rate in plan.metrics.rates.items() if rate.term in averages}
    return [name for name in findings.extremes if name in shown]


def shown_cells(findings: Findings, group: GroupAudit, verbose: bool) -> dict[str, object]:
    """A group's rates and gaps, by their headings."""
    names = [*shown_rates(findings), *_shown_gaps(findings, verbose)]
    return {heading(findings, name): _value(group, name) for name in names}


def _value(group: GroupAudit, name: str) -> object:
    return (group.comparison.own if name in group.comparison.own else group.comparison.between)[
        name
    ]


def _cell(group: GroupAudit, name: str) -> str:
    return "-" if group.left_out and name in _GAPS else decimal(_value(group, name))


def marked_name(group: GroupAudit) -> str:
    mark = " (left out)" if group.left_out else " *" * group.too_small
    return group.comparison.name + mark


def _meanings(findings: Findings, names: list[str]) -> list[str]:
    meanings = _MEANINGS | (_SWAPPED if findings.plan.favours_negative else {})
    sentences = [meanings[name] for name in names if name in meanings]
    sources = (of.source for name, of in findings.plan.metrics.asked.items() if name in names)
    own = [f"`{_one_line(source).removeprefix('def ')}`" for source in sources if source]
    return [" ".join(sentences)] * bool(sentences) + [f"- {each}" for each in own]


def _one_line(text: str) -> str:
    return " ".join(re.sub("#.*", "", text).split())


def span(ends: Interval | None) -> str:
    if ends is None:
        return ""
    return f"{ends[0]:z.3f}{' to ' if ends[0] < 0 else '-'}{ends[1]:z.3f}"


def _shown_gaps(findings: Findings, verbose: bool) -> list[str]:
    between = findings.groups[0].comparison.between
    has_impact = findings.columns.marginals or findings.against.kind == "highest"
    has_impact &= findings.measure == "positive_rate"
    names = _GAPS if verbose else (*["impact_ratio"] * has_impact, "abroca", "rbroca")
    return [name for name in names if between[name] not in NOT_GIVEN]


def _rows_of(findings: Findings, group: GroupAudit) -> list[str]:
    counts = group.comparison.sample.used
    effective = f"{counts.effective_rows:,.0f}"
    return [f"{counts.rows:,}", *([] if findings.columns.weight is None else [effective])]


def _start(findings: Findings) -> list[str]:
    return ["group", "rows", *([] if findings.columns.weight is None else ["effective"])]


def _weighing(findings: Findings) -> list[str]:
    text = "The intervals use the effective rows: as many unweighted ones would tell as much."
    return [] if findings.columns.weight is None else [text]


def brief_rates(audits: list[Findings]) -> list[Section]:
    """For each grouping of one table: a line for each group, with one rate's interval. The figures
    of the scores have tables of their own. The last table of each kind explains them."""
    rates, scores = [], []
    for findings in audits:
        shown = [*_shown_gaps(findings, False), *shown_rates(findings)]
        first = [name for name in shown if name == findings.measure]
        names = first + [name for name in shown if name not in (*first, *_OF_SCORES)]
        by = f" by {listed(findings.columns.group)}" if findings.columns.marginals else ""
        is_last = findings is audits[-1]
        table = _brief_rates(findings, names)._replace(title=f"Rates{by}")
        text = _meanings(findings, names) + _weighing(findings) if is_last else []
        rates.append(table._replace(paragraphs=text))
        if names := [name for name in _OF_SCORES if name in shown and name not in first]:
            header = ["group", *(heading(findings, name) for name in names)]
            rows = [[marked_name(of), *(_cell(of, n) for n in names)] for of in findings.groups]
            text = _meanings(findings, names) if is_last else []
            scores.append(Section(f"Scores{by}", header, rows, text))
    return rates + scores


def _brief_rates(findings: Findings, names: list[str]) -> Section:
    header = [heading(findings, name) for name in names]
    has_interval = bool(names) and findings.plan.metrics[names[0]].has_interval
    header[1:1] = [f"{findings.plan.level} interval"] if has_interval else []
    rows = []
    for group in findings.groups:
        cells = [_cell(group, name) for name in names]
        cells[1:1] = [span(group.intervals[names[0]])] if has_interval else []
        rows.append([marked_name(group), *_rows_of(findings, group), *cells])
    header = [*_start(findings), *header]
    return Section("", header, rows + _ungrouped(findings, len(header)))


def _ungrouped(findings: Findings, width: int) -> list[list[str]]:
    row = ["(no group)", f"{findings.ungrouped:,}", *[""] * (width - 2)]
    return [row] if findings.ungrouped else []


def bins(findings: Findings) -> Section | None:
    """A code for "unknown", such as 999, shows here."""
    rows = [
        [f"{column}: {name}", f"{least:.15g}", f"{greatest:.15g}"]
        for column, ranges in findings.ranges.items()
        for name, (least, greatest) in ranges.items()
    ]
    title = f"The values in each bin of {', '.join(map(quoted, findings.ranges))}"
    return Section(title, ["bin", "least", "greatest"], rows) if rows else None


def all_rates(findings: Findings) -> Section:
    names, rows = shown_rates(findings), []
    for group in findings.groups:
        start = [marked_name(group), *_rows_of(findings, group)]
        rows.append([*start, *(decimal(group.comparison.own[name]) for name in names)])
        rows.append([*[""] * len(start), *(span(group.intervals[name]) for name in names)])
    rows += _ungrouped(findings, len(rows[0]))
    title = f"Rates, each above its {findings.plan.level} confidence interval"
    header = [*_start(findings), *(heading(findings, name) for name in names)]
    return Section(title, header, rows, _meanings(findings, names) + _weighing(findings))


def gaps(findings: Findings) -> Section | None:
    if not (names := _shown_gaps(findings, True)):
        return None
    rows = [
        [marked_name(group), *(_cell(group, name) for name in names)] for group in findings.counting
    ]
    header = ["group", *(_GAPS[name] for name in names)]
    return Section(f"Against {findings.against}", header, rows, _meanings(findings, names))


def _spread_cells(spread: Spread | None) -> list[str]:
    if spread is None:
        return ["", "", "undefined", "", "undefined", ""]
    names = [spread.lowest, spread.highest] if spread.gap else ["", ""]
    gap, ratio = decimal(spread.gap), "" if spread.ratio is None else decimal(spread.ratio)
    return [*names, gap, span(spread.gap_interval), ratio, span(spread.ratio_interval)]


def extremes(findings: Findings) -> Section:
    found = {name: findings.extremes[name] for name in shown_rates(findings)}
    rows = [
        [heading(findings, name), *_spread_cells(of.among_defined)] for name, of in found.items()
    ]
    text = (
        "The gap is the highest rate minus the lowest, and the ratio the lowest over the highest."
    )
    if any(of.among_defined and isinstance(of.spread, NoValue) for of in found.values()):
        text += " Groups whose rate is undefined are left out here."
    odds = [findings.estimates.get(name) for name in (ODDS_GAP, ODDS_RATIO)]
    if known := [each for each in odds if isinstance(each, Estimate)]:
        cells = (cell for each in known for cell in (decimal(each.value), span(each.interval)))
        rows.append(["equalized odds", "", "", *cells])
        text += " Equalized odds takes the worse of FPR and TPR, in each."
    interval = f"{findings.plan.level} interval"
    header = ["rate", "lowest", "highest", "gap", interval, "ratio", interval]
    return Section("The extreme groups", header, rows, [text])
