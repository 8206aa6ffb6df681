"""The plain answer: which group fares worst against which, and whether the sample can tell."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from bl_verify.display.sections import Section, counted, decimal
from bl_verify.fairness.audit.cautions import set_aside_note
from bl_verify.fairness.audit.extremes import Spread
from bl_verify.fairness.audit.findings import Findings, GroupAudit
from bl_verify.fairness.audit.groups import place_of
from bl_verify.fairness.audit.intervals import Interval
from bl_verify.fairness.audit.overview import Widest, widest
from bl_verify.fairness.audit.values import NoValue
from bl_verify.fairness.parity import prule
from bl_verify.fairness.tables.names import listed, quoted

_PROVISOS = {
    "positive_rate": ", if a positive prediction is the good outcome",
    "base_rate": ", if a positive label is the good outcome",
    "calibration": ", if 0 is best",
    "mean": ", if less is better",
}
_IF_BEST = {"high": ", if more is better", "low": ", if less is better", "zero": ", if 0 is best"}


class Headline(NamedTuple):
    """The two groups that the answer is about, and whether the sample tells them apart."""

    worse: GroupAudit
    better: GroupAudit
    is_sure: bool

    @property
    def is_solid(self) -> bool:
        return self.is_sure and not self.worse.too_small and not self.better.too_small


def summary(findings: Findings) -> Section:
    columns = findings.columns
    size = f"{counted(findings.rows, 'row')} in {counted(len(findings.groups), 'group')}"
    weighted = "" if columns.weight is None else f", weighted by {quoted(columns.weight)}"
    title = place_of(findings.address, in_full=True) or findings.table
    opening = f"Audit of {title}: {size} by {listed(columns.group)}{weighted}."
    if findings.cut and "median" in columns.thresholds:
        opening += (
            f" A prediction is positive from the median of {quoted(columns.predictions[0])} up, "
            f"which is {findings.cut.threshold:.15g}."
        )
    aside = set_aside_note(findings)
    parts = [opening, *_answers(findings), _classes(findings), _strata(findings)]
    parts += [*_alternatives(findings), f"{aside}." if aside else ""]
    return Section(paragraphs=[part for part in parts if part])


def headline(findings: Findings) -> Headline | None:
    """The extreme groups; but where one is too small to judge, a pair with a surer gap."""
    spread, large = findings.spread, findings.among_large
    if spread is None:
        return None
    pair = spread.lowest, spread.highest
    is_sure = spread.surely_apart == pair
    if any(findings.group(name).too_small for name in pair):
        surer = (large and large.surely_apart) or spread.surely_apart
        pair, is_sure = surer or pair, bool(surer)
    return Headline(*_worse_and_better(findings, *pair), is_sure)


def _worse_and_better(findings: Findings, low: str, high: str) -> tuple[GroupAudit, GroupAudit]:
    pair, best = (findings.group(low), findings.group(high)), _best(findings)
    is_high_worse = best == "low"
    if best == "zero":
        is_high_worse = sum(_value(findings, group) for group in pair) >= 0
    return (pair[1], pair[0]) if is_high_worse else pair


def _best(findings: Findings) -> str:
    """The positive rate is already that of the good outcome."""
    rate = findings.metric.rate
    is_turned = findings.plan.favours_negative and findings.metric.source is not None
    return rate.best(favours_negative=is_turned) if rate else "high"


def worst_off(findings: Findings) -> GroupAudit | None:
    """The group that fares worst; or the best, if the worst is what all are compared with."""
    pair = found[:2] if (found := headline(findings)) else ()
    return next((of for of in pair if of.comparison.name != findings.against.name), None)


def _value(findings: Findings, group: GroupAudit) -> Fraction:
    value = group.comparison.own[findings.measure]
    assert isinstance(value, Fraction), "a group with no value is no extreme"
    return value


def _between(ends: Interval) -> str:
    return f"between {decimal(ends[0])} and {decimal(ends[1])}"


def _answers(findings: Findings) -> list[str]:
    """For these groups and each marginal's. A solid finding goes before one on a tiny group."""
    if findings.measure not in findings.extremes or "alternatives" in findings.parts:
        return []
    marginals = list(findings.parts.get("marginals", {}).values())
    first, own = findings, headline(findings)
    if own is None or own.worse.too_small or own.better.too_small:
        solid = (part for part in marginals if (of := headline(part)) and of.is_solid)
        first = next(solid, findings)
    if not marginals:
        return [*_answer(findings), _errors(findings)]

    def start(part: Findings) -> str:
        return "In the intersections, " if part is findings else f"By {_alone(part)}, "

    others = (part for part in (findings, *marginals) if part is not first)
    answer = _answer(first, start(first))
    return [*answer, _errors(first), *(start(part) + _in_brief(part) for part in others)]


def _alone(marginal: Findings) -> str:
    return place_of(marginal.address[-1:])


def _answer(findings: Findings, start: str = "") -> list[str]:
    measure, words, spread = findings.measure, findings.words, findings.spread
    whole = findings.extremes[measure].spread
    found, before = headline(findings), ""
    if isinstance(whole, NoValue):
        if found is None:
            return [_sentence(f"{start}the {words} cannot be compared: {whole.reason}.")]
        before = _sentence(f"{start}not every group has a {words}: {whole.reason}. ")
        start = "of the others, "
    assert spread is not None and found is not None
    own, other = (_value(findings, group) for group in found[:2])
    if own == other:
        same = f"{'each' if before else 'every group'} has the same {words}, {decimal(own)}."
        return [before + _sentence(start + same), _certainty(findings, spread, found)]
    is_settled = findings.plan.favours_negative and measure == "positive_rate"
    proviso = "" if is_settled else _PROVISOS.get(measure, "")
    proviso = _IF_BEST[_best(findings)] if findings.metric.source else proviso
    text = (
        f"{start}{_fares(findings, found)}{proviso}: its {words} is {decimal(own)}, against "
        f"{decimal(other)} for {quoted(found.better.comparison.name)}. That is a gap of "
        f"{decimal(abs(own - other))}"
    )
    if spread.ratio is not None:
        text += f", and a ratio of {decimal(prule(own, other))} (the lower over the higher)"
    return [before + _sentence(f"{text}."), _certainty(findings, spread, found)]


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:]


def _is_about(found: Headline, spread: Spread | None) -> bool:
    names = {group.comparison.name for group in found[:2]}
    return spread is not None and names == {spread.lowest, spread.highest}


def _fares(findings: Findings, found: Headline) -> str:
    name = quoted(found.worse.comparison.name)
    if _is_about(found, findings.spread):
        return f"{name} fares worst"
    if _is_about(found, findings.among_large):
        return f"of the groups large enough to judge, {name} fares worst"
    return f"{name} fares worse than {quoted(found.better.comparison.name)}"


def _in_brief(findings: Findings) -> str:
    if (found := headline(findings)) is None:
        return "no two groups can be compared."
    own, other = (_value(findings, group) for group in found[:2])
    if own == other:
        return f"there is no gap in the {findings.words}."
    is_signed = findings.spread is None or findings.spread.ratio is None
    ratio = "" if is_signed else f", a ratio of {decimal(prule(own, other))}"
    return (
        f"{_fares(findings, found)}: {decimal(own)} against {decimal(other)} for "
        f"{quoted(found.better.comparison.name)}{ratio}, which {_chance(found.is_sure)}."
    )


def _chance(is_sure: bool) -> str:
    return "is more than chance" if is_sure else "may be chance"


def _certainty(findings: Findings, spread: Spread, found: Headline) -> str:
    if spread.gap_interval is None:
        return f"The gap in the {findings.words} has no interval, so this may be chance."
    if found.is_sure:
        text = "The sample can tell that this is more than chance."
    elif spread.surely_apart:
        low, high = map(quoted, spread.surely_apart)
        text = f"The sample cannot tell that from chance, but it shows that {low} is below {high}."
    elif spread.gap:
        text = "The sample cannot tell this from chance."
    else:
        text = "A sample cannot show that there is no gap at all."
    if not _is_about(found, spread):
        small = [name for name in (spread.lowest, spread.highest) if findings.group(name).too_small]
        text += f" With {listed(small)}, too small to judge, the gap is {decimal(spread.gap)}."
    text += (
        f" With {findings.plan.level} confidence, the widest true gap is "
        f"{_between(spread.gap_interval)}"
    )
    if spread.ratio_interval:
        text += f", and the lowest ratio {_between(spread.ratio_interval)}"
    return f"{text}."


def _errors(findings: Findings) -> str:
    """Equal positive rates can hide unequal errors."""
    if findings.measure != "positive_rate" or "fpr" not in findings.extremes:
        return ""
    found = ((name, findings.extremes[name].among_defined) for name in ("fpr", "fnr"))
    spreads = [(name, spread) for name, spread in found if spread and spread.gap]
    if not spreads:
        return ""
    spreads.sort(key=lambda pair: -pair[1].gap)
    name, spread = spreads[0]
    is_sure = spread.surely_apart == (spread.lowest, spread.highest)
    text = (
        f"Of the errors, the {findings.words_for(name)} differs most: {decimal(spread.high)} for "
        f"{quoted(spread.highest)}, against {decimal(spread.low)} for {quoted(spread.lowest)}, "
        f"which {_chance(is_sure)}."
    )
    # The widest gap is often a small group's, and must not hide one that is certain.
    for name, spread in () if is_sure else spreads:
        if spread.surely_apart:
            low, high = map(quoted, spread.surely_apart)
            shown = f"{high} has a higher {findings.words_for(name)} than {low}"
            return f"{text} But the sample shows that {shown}."
    return text


def _where(findings: Findings, found: Widest) -> str:
    """Whose gap it is, and in which part."""
    spread, place = found.spread, findings.place_of(found.part)
    return f"that of {quoted(spread.lowest)} against {quoted(spread.highest)} in {place}"


def _widest_of(parts: Mapping[str, Findings], measure: str) -> tuple[dict[str, Widest], str]:
    """Each part's widest gap. If that of a group too small to judge would hide a sure one, such
    groups are left out, and words say so."""
    found = {name: of for name, part in parts.items() if (of := widest(part, measure))}
    on_small = (of for of in found.values() if any(group.too_small for group in of.groups))
    if any(of.part.measure == measure for of in on_small):
        each = ((name, widest(part, measure, among_large=True)) for name, part in parts.items())
        large = {name: of for name, of in each if of}
        if any(of.spread.surely_apart for of in large.values()):
            return large, " among the groups large enough to judge"
    return found, ""


def _classes(findings: Findings) -> str:
    classes, metric = findings.parts.get("classes", {}), findings.plan.metric
    sentences = []
    for measure in (metric, "tpr") if metric == "positive_rate" else (metric,):
        each, among = _widest_of(classes, measure)
        if found := max(each.values(), key=lambda of: of.spread.gap, default=None):
            words, spread = findings.words_for(measure) + among, found.spread
            chance = _chance(spread.surely_apart == (spread.lowest, spread.highest))
            sentences.append(
                f"the widest gap in the {words} is {decimal(spread.gap)}: "
                f"{_where(findings, found)}, which {chance}."
                if spread.gap
                else f"there is no gap in the {words}."
            )
    if not sentences:
        return "Taking each class against the rest, no two groups can be compared." * bool(classes)
    first, *others = sentences
    return " ".join([f"Taking each class against the rest, {first}", *map(_sentence, others)])


def _strata(findings: Findings) -> str:
    strata = findings.parts.get("strata", {})
    if not strata or findings.measure not in findings.extremes:
        return ""
    start = f"Within each {listed(findings.columns.within)}"
    spreads = {name: of.spread for name, of in strata.items() if of.spread}
    if not spreads:
        return f"{start}, no two groups can be compared."
    if len(spreads) < len(strata):
        start += " that has two groups to compare"
    name, spread = max(spreads.items(), key=lambda pair: pair[1].gap)
    if not spread.gap:
        return f"{start}, there is no gap in the {findings.words}."
    pair = _worse_and_better(strata[name], spread.lowest, spread.highest)
    worst, best = (quoted(group.comparison.name) for group in pair)
    clear = sum(spread.surely_apart is not None for spread in spreads.values())
    return (
        f"{start}, the gap in the {findings.words} is at most {decimal(spread.gap)}: that of "
        f"{worst} against {best} in {quoted(name)}. Taking each on its own, the sample can tell a "
        f"gap from chance in {clear:,} of {len(spreads):,}."
    )


def _alternatives(findings: Findings) -> list[str]:
    parts, metric = findings.parts.get("alternatives", {}), findings.plan.metric
    if not parts:
        return []
    each, among = _widest_of(parts, metric)
    start, words = f"Of the {len(parts):,} alternatives", findings.words_for(metric) + among
    gaps = {name: of.spread.gap for name, of in each.items()}
    if not gaps:
        text = f"{start}, none has two groups whose {words} can be compared."
    elif len(set(gaps.values())) == 1 and len(gaps) == len(parts):
        text = f"{start}, each has the same gap in the {words}, {decimal(max(gaps.values()))}."
    else:
        least, most = min(gaps.values()), max(gaps.values())
        text = (
            f"{start}, the gap in the {words} is narrowest for {_having(gaps, least)}, at "
            f"{decimal(least)}, and widest for {_having(gaps, most)}, at {decimal(most)}."
        )
    found = {name: part.of_everyone("accuracy") for name, part in parts.items()}
    if accuracies := {name: of for name, of in found.items() if isinstance(of, Fraction)}:
        best = max(accuracies.values())
        text += f" Accuracy is highest for {_having(accuracies, best)}, at {decimal(best)}."
    if not findings.plan.is_gated:
        return [text]
    passing = [name for name, part in parts.items() if part.passes]
    if len(passing) == len(parts):
        return [text, "Each of them passes."]
    verb = "passes" if len(passing) == 1 else "pass"
    said = f"{len(passing):,} of them {verb}: {listed(passing)}."
    return [text, said if passing else "None of them passes."]


def _having(values: dict[str, Fraction], value: Fraction) -> str:
    return listed([name for name, of in values.items() if of == value], 3)
