"""The plain answer: which group fares worst against which, and whether the sample can tell."""

from __future__ import annotations

from bl_verify.display.sections import Section, counted, decimal
from bl_verify.fairness.audit.extremes import Spread
from bl_verify.fairness.audit.findings import Findings, GroupAudit
from bl_verify.fairness.audit.intervals import Interval
from bl_verify.fairness.audit.rates import METRICS, NoValue
from bl_verify.fairness.tables.names import listed, quoted

# A mean is most often that of an error.
_HIGH_IS_BAD = ("fpr", "fnr", "mean")
_PROVISOS = {
    "positive_rate": ", if a positive prediction is the good outcome",
    "mean": ", if less is better",
}


def summary(findings: Findings) -> Section:
    columns = findings.columns
    size = f"{counted(findings.rows, 'row')} in {counted(len(findings.groups), 'group')}"
    weighted = "" if columns.weight is None else f", weighted by {quoted(columns.weight)}"
    opening = f"Audit of {findings.table}: {size} by {listed(columns.group)}{weighted}."
    parts = [opening, *_answer(findings), _errors(findings), _within(findings)]
    return Section(paragraphs=[part for part in parts if part])


def worst_and_best(measure: str, spread: Spread) -> tuple[str, str]:
    names = spread.lowest, spread.highest
    return names[::-1] if measure in _HIGH_IS_BAD else names


def worst_off(findings: Findings) -> GroupAudit | None:
    """The group that fares worst; or the best, if the worst is what all are compared with."""
    spread = findings.spread
    names = worst_and_best(findings.plan.metric, spread) if spread else ()
    return next((findings.group(name) for name in names if name != findings.against.name), None)


def _between(ends: Interval) -> str:
    return f"between {decimal(ends[0])} and {decimal(ends[1])}"


def _answer(findings: Findings) -> list[str]:
    metric, spread = findings.plan.metric, findings.spread
    whole = findings.extremes[metric].spread
    lacking = ""
    if isinstance(whole, NoValue):
        if spread is None:
            return [f"The {findings.words} cannot be compared: {whole.reason}."]
        lacking = f"Not every group has a {findings.words}: {whole.reason}. Of the others, "
    assert spread is not None
    worst, best = worst_and_best(metric, spread)
    own, other = (decimal(findings.group(name).comparison.own[metric]) for name in (worst, best))
    is_settled = findings.plan.favours_negative and metric == "positive_rate"
    proviso = "" if is_settled else _PROVISOS.get(metric, "")
    if not spread.gap:
        every = f"{lacking}each" if lacking else "Every group"
        text = f"{every} has the same {findings.words}, {own}."
    else:
        text = (
            f"{lacking}{quoted(worst)} fares worst{proviso}: its "
            f"{findings.words} is {own}, against {other} for {quoted(best)}. That is a gap of "
            f"{decimal(spread.gap)}, and a ratio of {decimal(spread.ratio)} "
            "(the lower over the higher)."
        )
    return [text, _certainty(findings, spread)]


def _certainty(findings: Findings, spread: Spread) -> str:
    if spread.surely_apart == (spread.lowest, spread.highest):
        text = "The sample can tell that this is more than chance."
    elif spread.surely_apart:
        low, high = map(quoted, spread.surely_apart)
        text = f"The sample cannot tell that from chance, but it shows that {low} is below {high}."
    elif spread.gap:
        text = "The sample cannot tell this from chance."
    else:
        text = "A sample cannot show that there is no gap at all."
    return (
        f"{text} With {findings.plan.level} confidence, the widest true gap is "
        f"{_between(spread.gap_interval)}, and the lowest ratio {_between(spread.ratio_interval)}."
    )


def _errors(findings: Findings) -> str:
    """Equal positive rates can hide unequal errors."""
    if findings.plan.metric != "positive_rate" or "fpr" not in findings.extremes:
        return ""
    found = ((name, findings.extremes[name].among_defined) for name in ("fpr", "fnr"))
    spreads = [(name, spread) for name, spread in found if spread and spread.gap]
    if not spreads:
        return ""
    spreads.sort(key=lambda pair: -pair[1].gap)
    name, spread = spreads[0]
    is_sure = spread.surely_apart == (spread.lowest, spread.highest)
    text = (
        f"Of the errors, the {METRICS[name]} differs most: {decimal(spread.high)} for "
        f"{quoted(spread.highest)}, against {decimal(spread.low)} for {quoted(spread.lowest)}, "
        f"which {'is more than' if is_sure else 'may be'} chance."
    )
    # The widest gap is often a small group's, and must not hide one that is certain.
    for name, spread in () if is_sure else spreads:
        if spread.surely_apart:
            low, high = map(quoted, spread.surely_apart)
            shown = f"{high} has a higher {METRICS[name]} than {low}"
            return f"{text} But the sample shows that {shown}."
    return text


def _within(findings: Findings) -> str:
    if not findings.strata:
        return ""
    start = f"Within each {listed(findings.columns.within)}"
    spreads = {name: of.spread for name, of in findings.strata.items() if of.spread}
    if not spreads:
        return f"{start}, no two groups can be compared."
    if len(spreads) < len(findings.strata):
        start += " that has two groups to compare"
    name, widest = max(spreads.items(), key=lambda pair: pair[1].gap)
    if not widest.gap:
        return f"{start}, there is no gap in the {findings.words}."
    worst, best = map(quoted, worst_and_best(findings.plan.metric, widest))
    clear = sum(spread.surely_apart is not None for spread in spreads.values())
    return (
        f"{start}, the gap in the {findings.words} is at most {decimal(widest.gap)}: that of "
        f"{worst} against {best} in {quoted(name)}. Taking each on its own, the sample can tell a "
        f"gap from chance in {clear:,} of {len(spreads):,}."
    )
