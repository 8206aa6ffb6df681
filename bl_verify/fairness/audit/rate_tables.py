"""An audit's rates and gaps as tables, with plain words for what they mean."""

from __future__ import annotations

from bl_verify.display.sections import Section, decimal
from bl_verify.fairness.audit.extremes import Estimate, Spread
from bl_verify.fairness.audit.findings import Findings, GroupAudit
from bl_verify.fairness.audit.intervals import Interval
from bl_verify.fairness.audit.rates import NOT_GIVEN, RATES, NoValue
from bl_verify.fairness.audit.requirements import ODDS
from bl_verify.fairness.tables.names import listed

_HEADINGS = {
    "fpr": "FPR",
    "fnr": "FNR",
    "tpr": "TPR",
    "ppv": "PPV",
    "accuracy": "accuracy",
    "mean": "mean",
    "auc": "AUC",
}
_GAPS = {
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
    "auc": "AUC is the chance that a positive case scores above a negative one.",
    "prule": "The p%-rule is the smaller positive rate over the larger, so 1 is parity.",
    "cv": "CV is their difference, so 0 is parity.",
    "equal_opportunity_gap": "Next are the gaps of equal opportunity (in FNR), equalized odds "
    "(the larger of those in FNR and FPR) and predictive parity (in PPV).",
    "abroca": "ABROCA is the area between the ROC curves; RBROCA weighs it against their height.",
}
_SWAPPED = {
    "positive_rate": "The favourable rate is the share of rows that are predicted negative.",
    "prule": "The p%-rule is the smaller favourable rate over the larger, so 1 is parity.",
}


def heading(findings: Findings, measure: str) -> str:
    return _HEADINGS.get(measure) or findings.plan.words_for(measure)


def shown_rates(findings: Findings) -> list[str]:
    """The usual rates that the given columns allow, and the one that is compared."""
    usual = {"positive_rate", "fpr", "fnr", "ppv", "mean", "auc", findings.plan.metric}
    return [name for name in findings.columns.measures if name in usual]


def shown_cells(findings: Findings, group: GroupAudit, verbose: bool) -> dict[str, object]:
    """A group's rates and gaps, by their headings."""
    found = group.comparison
    rates = {heading(findings, name): found.own[name] for name in shown_rates(findings)}
    return rates | {_GAPS[name]: found.between[name] for name in _shown_gaps(findings, verbose)}


def marked_name(group: GroupAudit) -> str:
    return group.comparison.name + (" *" if group.too_small else "")


def _meanings(findings: Findings, names: list[str]) -> list[str]:
    meanings = _MEANINGS | (_SWAPPED if findings.plan.favours_negative else {})
    sentences = [meanings[name] for name in names if name in meanings]
    return [" ".join(sentences)] if sentences else []


def _span(ends: Interval | None) -> str:
    return f"{ends[0]:.3f}-{ends[1]:.3f}" if ends else ""


def _shown_gaps(findings: Findings, verbose: bool) -> list[str]:
    between = findings.groups[0].comparison.between
    names = _GAPS if verbose else ("abroca", "rbroca")
    return [name for name in names if between[name] not in NOT_GIVEN]


def _rows_of(findings: Findings, group: GroupAudit) -> list[str]:
    counts = group.comparison.sample.used
    effective = f"{RATES['positive_rate'].size(counts):,.0f}"
    return [f"{counts.rows:,}", *([] if findings.columns.weight is None else [effective])]


def _start(findings: Findings) -> list[str]:
    return ["group", "rows", *([] if findings.columns.weight is None else ["effective"])]


def _weighing(findings: Findings) -> list[str]:
    text = "The intervals use the effective rows: as many unweighted ones would tell as much."
    return [] if findings.columns.weight is None else [text]


def brief_rates(findings: Findings) -> Section:
    """A line for each group, with the interval of the compared rate only."""
    metric, rows = findings.plan.metric, []
    for group in findings.groups:
        cells = {h: decimal(value) for h, value in shown_cells(findings, group, False).items()}
        first = {heading(findings, metric): cells.pop(heading(findings, metric))}
        cells = first | {f"{findings.plan.level} interval": _span(group.intervals[metric])} | cells
        rows.append([marked_name(group), *_rows_of(findings, group), *cells.values()])
    meanings = _meanings(findings, [*shown_rates(findings), *_shown_gaps(findings, False)])
    return Section("Rates", [*_start(findings), *cells], rows, meanings + _weighing(findings))


def all_rates(findings: Findings) -> Section:
    names, rows = shown_rates(findings), []
    for group in findings.groups:
        start = [marked_name(group), *_rows_of(findings, group)]
        rows.append([*start, *(decimal(group.comparison.own[name]) for name in names)])
        rows.append([*[""] * len(start), *(_span(group.intervals[name]) for name in names)])
    title = f"Rates, each above its {findings.plan.level} confidence interval"
    header = [*_start(findings), *(heading(findings, name) for name in names)]
    return Section(title, header, rows, _meanings(findings, names) + _weighing(findings))


def gaps(findings: Findings) -> Section | None:
    if not (names := _shown_gaps(findings, True)):
        return None
    rows = [
        [marked_name(group), *(decimal(group.comparison.between[name]) for name in names)]
        for group in findings.groups
    ]
    header = ["group", *(_GAPS[name] for name in names)]
    return Section(f"Against {findings.against}", header, rows, _meanings(findings, names))


def _spread_cells(spread: Spread | None) -> list[str]:
    if spread is None:
        return ["", "", "undefined", "", "undefined", ""]
    names = [spread.lowest, spread.highest] if spread.gap else ["", ""]
    gap, ratio = decimal(spread.gap), decimal(spread.ratio)
    return [*names, gap, _span(spread.gap_interval), ratio, _span(spread.ratio_interval)]


def _spread_header(findings: Findings) -> list[str]:
    interval = f"{findings.plan.level} interval"
    return ["lowest", "highest", "gap", interval, "ratio", interval]


def extremes(findings: Findings) -> Section:
    found = {heading(findings, name): findings.extremes[name] for name in shown_rates(findings)}
    rows = [[name, *_spread_cells(of.among_defined)] for name, of in found.items()]
    text = (
        "The gap is the highest rate minus the lowest, and the ratio the lowest over the highest."
    )
    if any(of.among_defined and isinstance(of.spread, NoValue) for of in found.values()):
        text += " Groups whose rate is undefined are left out here."
    if isinstance(odds := findings.estimates.get(ODDS), Estimate):
        rows.append(["equalized odds", "", "", decimal(odds.value), _span(odds.interval), "", ""])
        text += " The gap of equalized odds is the larger of those in FPR and FNR."
    return Section("The extreme groups", ["rate", *_spread_header(findings)], rows, [text])


def strata(findings: Findings) -> Section | None:
    if not findings.strata:
        return None
    rows = [
        [name, f"{part.rows:,}", f"{len(part.groups):,}", *_spread_cells(part.spread)]
        for name, part in findings.strata.items()
    ]
    title = f"The {findings.words} within each {listed(findings.columns.within)}"
    return Section(title, ["stratum", "rows", "groups", *_spread_header(findings)], rows)
