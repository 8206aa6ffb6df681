"""An audit's fuzzy figures as tables, each logic with the rule of thumb that it amounts to."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from typing import TYPE_CHECKING

from bl_verify.display.sections import Section, counted, decimal
from bl_verify.fairness.audit.findings import Findings, GroupAudit
from bl_verify.fairness.audit.rate_tables import heading, marked_name
from bl_verify.fairness.audit.rule_of_thumb import rule_of_thumb
from bl_verify.fairness.audit.summary import worst_off
from bl_verify.fairness.audit.values import NoValue
from bl_verify.fairness.fuzzy import AGGREGATES
from bl_verify.fairness.tables.names import quoted
from bl_verify.language.printer import show

if TYPE_CHECKING:
    from bl_verify.claims.results.result import Result

_READINGS = {
    "Lukasiewicz": "Lukasiewicz reads the gap",
    "Product": "Product the ratio",
    "Godel": "Godel only the lower rate",
}
_DISCRIMINATION = {
    "Godel": "1 minus the smaller rate, or 0 for equal rates",
    "Product": "1 minus the ratio of the rates",
    "Lukasiewicz": "the difference of the rates",
}
_VERDICTS = {
    "standard": "is in standard form",
    "convertible": "is not in standard form as written, but a standard form has the same bias",
    "not-standard": "is NOT in standard form, and cannot be put in it: its bias can exceed S & E",
    "unknown": "could not be verified in time, so it may not be in standard form",
    "vacuous": "is not verified: its assumptions never hold",
    "ill-defined": "is not verified: it is ill-defined for some values",
}


_TOTALS = {
    "rawl": "Rawl: 1 minus the worst bias",
    "unbias": "Unbias: no group has bias",
    "fair": "Fair: fair to every group",
}


def brief_biases(findings: Findings) -> Section | None:
    """All the logics in one table. The totals are for those who gave a gate or a definition."""
    logics, plan = list(findings.overall), findings.plan
    if not findings.has_biases or not findings.counting:
        said = verdicts(findings.verdicts)
        return (
            Section(f"The definition `{plan.definition.item.name}`", (), (), said) if said else None
        )
    is_own, in_full = plan.definition.is_own, bool(plan.definition.is_own or plan.gate)
    is_discounted = is_own or set(plan.membership.values()) != {1}
    rows = [
        [marked_name(group), *[_membership(group)] * is_discounted]
        + [decimal(group.assessments[logic].bias) for logic in logics]
        for group in findings.counting
    ]
    text = f"{_compared(findings)} "
    if is_own or plan.beliefs:
        text += " ".join(_explanation(findings))
    else:
        text += f"Its bias is how far its {findings.words} differs, either way"
        if is_discounted:
            text += f", discounted by its membership, which is {_memberships(findings)}"
        text += f". {_why_they_differ(findings)}"
    title, paragraphs = "Bias in each logic (0 is none)", [text.strip()]
    if in_full:
        rows += [
            [label, *[""] * is_discounted, *(decimal(of[key]) for of in findings.overall.values())]
            for key, label in _TOTALS.items()
        ]
        title += ", and three totals (1 is best)"
        paragraphs += [*verdicts(findings.verdicts), *_rules_of_thumb(findings)]
    return Section(title, ["group", *["membership"] * is_discounted, *logics], rows, paragraphs)


def _why_they_differ(findings: Findings) -> str:
    logics = findings.overall.keys()
    if findings.plan.is_signed:
        return f"As the {findings.words} has a sign, every logic reads the gap."
    if logics == _READINGS.keys():
        return f"The logics are three scales for one finding: {', '.join(_READINGS.values())}."
    known = (f"{name} takes {_DISCRIMINATION[name]}." for name in logics if name in _DISCRIMINATION)
    return " ".join(["Each logic is one scale for that.", *known])


def all_biases(findings: Findings) -> list[Section]:
    if not findings.has_biases or not findings.counting:
        return []
    text = [_compared(findings), *_explanation(findings)]
    text = [" ".join(text), *verdicts(findings.verdicts), *_rules_of_thumb(findings)]
    return [
        Section("Bias and fairness, as truth values from 0 to 1", paragraphs=text),
        *(_logic(findings, logic) for logic in findings.overall),
        _overall(findings),
    ]


def _compared(findings: Findings) -> str:
    is_by_rate = findings.against.kind in ("highest", "furthest")
    if is_by_rate and findings.plan.definition.has_own_rates:
        return f"Each of a group's rates is compared with the {findings.against.kind} of any group."
    return f"Each group is compared with {findings.against}."


def _memberships(findings: Findings) -> str:
    plan = findings.plan
    whole = "the rows" if findings.columns.weight is None else "the weight"
    share = f"its share of {whole}" + (" that the rate counts" if plan.by_shares else "")
    usual = share if (given := plan.membership[None]) is None else f"{float(given):.10g}"
    return usual if len(plan.membership) == 1 else f"as given, or else {usual}"


def _membership(group: GroupAudit) -> str:
    each = {decimal(assessment.membership) for assessment in group.assessments.values()}
    return each.pop() if len(each) == 1 else "by logic"


def _rules_of_thumb(findings: Findings) -> list[str]:
    """For the group that fares worst. Logics that agree share a sentence."""
    group = worst_off(findings)
    if group is None:
        return []
    logics: dict[str, list[str]] = defaultdict(list)
    for logic in findings.plan.logics:
        if rule := rule_of_thumb(findings, group, logic):
            logics[rule].append(str(logic))
    rules = [f"- In {', '.join(names)} logic, {rule}." for rule, names in logics.items()]
    return [f"As a rule of thumb, for {quoted(group.comparison.name)}:", *rules] if rules else []


def _explanation(findings: Findings) -> list[str]:
    plan = findings.plan
    item, supplied = plan.definition.item, plan.definition.inputs.values()
    membership = _memberships(findings)
    source = ", as the belief model rates it" if plan.beliefs else ""
    discrimination = f"how far the group's {findings.words} is from its comparison's{source}"
    if not plan.definition.is_input(item.membership):
        membership = f"`{show(item.membership, 80)}`"
    if not plan.definition.is_input(item.discrimination):
        discrimination = f"`{show(item.discrimination, 80)}`"
    text = [f"A group's membership S is {membership}. Discrimination E is {discrimination}."]
    if "rate" in supplied:
        text[0] += f" The two rates are the group's {findings.words} and its comparison's."
    if plan.definition.is_own:
        settings = ", ".join(f"{n} = {value}" for n, value in plan.definition.settings.items())
        named = f"the {item.kind} `{item.name}`" + (f" with {settings}" if settings else "")
        text.append(f"Bias comes from {named}, and fairness is its strong negation.")
    else:
        text[0] += " Bias is the worst case, S & E: discrimination, discounted by membership."
        text[0] += " Fairness is how true it is that there is none. The logics differ in all three."
    return text


def verdicts(results: Iterable[Result]) -> list[str]:
    """What verifying the definition found, with the logics that agree in one sentence."""
    logics: dict[str, list[str]] = defaultdict(list)
    for result in results:
        said = f"the definition {_VERDICTS[result.verdict]}"
        if result.witness:
            said += f", with the factor `{result.witness}`"
        elif result.counterexample and (values := result.counterexample.to_dict()["values"]):
            said += ", as at " + ", ".join(f"{name} = {value}" for name, value in values.items())
        for sentence in (said, *(f"take care: {warning}" for warning in result.warnings)):
            logics[sentence].append(result.logic)
    return [f"- In {', '.join(names)}, {sentence}." for sentence, names in logics.items()]


def _logic(findings: Findings, logic: str) -> Section:
    plan = findings.plan
    rows = [
        [marked_name(group), *map(decimal, group.assessments[logic])] for group in findings.counting
    ]
    title = f"{logic} logic"
    is_usual = plan.definition.is_input(plan.definition.item.discrimination)
    if logic in _DISCRIMINATION and is_usual and not plan.beliefs and not plan.is_signed:
        title += f": discrimination is {_DISCRIMINATION[logic]}"
    header = ["group", "membership", "discrimination", "bias", "fair"]
    return Section(title, header, rows, [_reading(findings, logic)])


def _reading(findings: Findings, logic: str) -> str:
    """What one logic's table says, in a sentence or two."""
    assessed = {g.comparison.name: g.assessments[logic] for g in findings.counting}
    biases = {name: a.bias for name, a in assessed.items() if isinstance(a.bias, Fraction)}
    if not biases:
        return "No group can be judged."
    worst = max(biases, key=biases.__getitem__)
    if biases[worst]:
        fully = sum(1 for bias in biases.values() if not bias)
        text = f"Fully fair to {fully:,} of {counted(len(assessed), 'group')}. "
        text += f"The largest bias is that of {quoted(worst)}{_direction(findings, worst)}."
        if assessed[worst].fair == 0 and biases[worst] < 1:
            text += " Here a little bias makes fairness 0, so read bias for the degree."
        return text
    text = "No group has any bias" if len(biases) == len(assessed) else "No defined bias is above 0"
    if not any(assessed[name].discrimination for name in biases):
        return f"{text}."
    if logic == "Lukasiewicz" and not findings.plan.definition.is_own:
        return f"{text}: here discrimination up to 1 - S passes, which is much for a small group."
    return f"{text}: the definition lets this much discrimination pass."


def _direction(findings: Findings, name: str) -> str:
    """Bias has no sign, so say which way the group differs."""
    metric = findings.plan.metric
    found = findings.group(name).comparison
    own, other = found.own[metric], found.other[metric]
    if isinstance(own, NoValue) or isinstance(other, NoValue) or own == other:
        return ""
    side, rate = "higher" if own > other else "lower", heading(findings, metric)
    return f", whose {rate} is {side} ({decimal(own)} against {decimal(other)})"


def _overall(findings: Findings) -> Section:
    rows = [[logic, *map(decimal, values.values())] for logic, values in findings.overall.items()]
    rows += [
        [f"{logic}, at most", *map(decimal, values.values())]
        for logic, values in findings.at_most.items()
    ]
    text = (
        '1 is best. Rawl is 1 minus the largest bias. Unbias is the truth of "no group has bias", '
        'to which every group\'s bias counts. Fair is the truth of "it is fair to every group".'
    )
    return Section("All groups together", ["logic", *AGGREGATES.values()], rows, [text])
