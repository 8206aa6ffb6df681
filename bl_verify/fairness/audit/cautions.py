"""Notes on what could mislead a reader of an audit."""

from __future__ import annotations

from fractions import Fraction

from bl_verify.display.sections import decimal
from bl_verify.fairness import fuzzy
from bl_verify.fairness.audit.findings import Findings, GroupAudit
from bl_verify.fairness.audit.rates import NoValue
from bl_verify.fairness.tables.names import listed, quoted

_MOST_FROM_STRATA = 5


def cautions(findings: Findings) -> list[str]:
    notes = _reversed_scores(findings.groups)
    notes += filter(None, [findings.plan.beyond_ratings(findings.groups)])
    if findings.lost:
        notes.append(f"no row of {listed(findings.lost, 5)} is left to judge, so no gate can pass")
    if not findings.strata:
        return notes + _small_memberships(findings) + _unsettled(findings)
    within = [
        f"in the stratum {quoted(name)}, {note}"
        for name, stratum in findings.strata.items()
        for note in stratum.notes
    ]
    if (more := len(within) - _MOST_FROM_STRATA) > 0:
        within[_MOST_FROM_STRATA:] = [f"the strata have {more:,} more notes, each in its own audit"]
    return notes + within


def _unsettled(findings: Findings) -> list[str]:
    notes = []
    for checked in findings.checked:
        if checked.is_close:
            ends = " and ".join(
                f"{name} may be from {decimal(low)} to {decimal(high)}"
                for name, (_, (low, high)) in checked.estimates.items()
            )
            notes.append(
                f"the sample cannot settle {quoted(checked.requirement.text)}: it "
                f"{'holds' if checked.holds else 'fails'} here, but not throughout the "
                f"{findings.plan.level} interval, as {ends}"
            )
        elif isinstance(checked.outcome, NoValue):
            notes.append(f"a requirement cannot pass while {checked.outcome.reason}")
    return notes


def _small_memberships(findings: Findings) -> list[str]:
    """Would the gate still pass, if each membership below a half were 1?"""
    plan = findings.plan
    if plan.gate is None or findings.failing or plan.by_shares:
        return []
    aggregate, minimum = plan.gate
    logics: list[str] = []
    blamed: dict[str, GroupAudit] = {}
    for logic in plan.logics:
        biases, rises = [], []
        for group in findings.groups:
            bias = full = group.assessments[str(logic)].bias
            if group.membership < Fraction(1, 2):
                full = plan.assess(Fraction(1), group.compared, logic).bias
            assert isinstance(bias, Fraction), "an undefined bias fails the gate"
            biases.append(full if isinstance(full, Fraction) else bias)
            rises += [(biases[-1], group)] if biases[-1] > bias else []
        if fuzzy.aggregate(biases, logic)[aggregate] < minimum:
            logics.append(str(logic))
            worst = [group for _, group in sorted(rises, key=lambda rise: -rise[0])]
            blamed |= {group.comparison.name: group for group in worst}
    if not logics:
        return []
    [(name, group), *others] = blamed.items()
    own, other = map(decimal, group.compared[:2])
    size = "small" if group.membership <= Fraction(1, 3) else "under a half"
    note = (
        f"the gate passes in {', '.join(logics)} only because the membership of {quoted(name)} is "
        f"{size} ({decimal(group.membership)}): its {findings.words} is {own} against {other}"
    )
    if others:
        note += f". The bias of {listed([other for other, _ in others], 4)} is discounted too"
    return [f"{note}. To count every group in full, leave out --membership"]


def _reversed_scores(audits: list[GroupAudit]) -> list[str]:
    areas = [audit.comparison.own["auc"] for audit in audits]
    known = [area for area in areas if not isinstance(area, NoValue)]
    if known and max(known) < Fraction(1, 2):
        return ["every AUC is below 0.5; check that a higher score speaks for the positive class"]
    return []
