"""Notes on what could mislead a reader of an audit."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction

from bl_verify.display.sections import counted, decimal
from bl_verify.fairness import fuzzy
from bl_verify.fairness.audit.findings import AuditPlan, Findings, GroupAudit
from bl_verify.fairness.audit.groups import place_of
from bl_verify.fairness.audit.values import NoValue
from bl_verify.fairness.tables.categories import dropped_notes
from bl_verify.fairness.tables.names import listed, quoted
from bl_verify.fairness.tables.table import Table

_MOST_FROM_PARTS = 5


def cautions(findings: Findings) -> list[str]:
    """On this audit alone, and not on its parts."""
    notes = _reversed_scores(findings.groups)
    notes += filter(None, [findings.plan.beyond_ratings(findings.counting)])
    if findings.lost:
        notes.append(f"no row of {listed(findings.lost, 5)} is left to judge, so no gate can pass")
    if findings.is_judged:
        notes += _small_memberships(findings)
        notes += [
            f"a requirement cannot pass while {checked.outcome.reason}"
            for checked in filter(None, findings.checked)
            if isinstance(checked.outcome, NoValue)
        ]
    return notes


def notes_with_parts(findings: Findings) -> list[str]:
    """An audit's own notes, and the first of those that only some of its parts have."""
    sources: dict[str, list[Findings]] = defaultdict(list)
    for part in findings.family[1:]:
        for note in dict.fromkeys(part.notes):
            sources[note] += [] if note in findings.notes else [part]
    within = [
        f"in {place_of(first.address[len(findings.address) :], in_full=True)}"
        f"{f' and {len(others):,} more' if others else ''}, {note}"
        for note, (first, *others) in ((note, of) for note, of in sources.items() if of)
    ]
    if (more := len(within) - _MOST_FROM_PARTS) > 0:
        within[_MOST_FROM_PARTS:] = [f"the parts have {more:,} more notes, each in its own audit"]
    return findings.notes + within + _unsettled(findings)


def set_aside_note(findings: Findings) -> str | None:
    """On the groups under the least share, in this audit or in any of its parts."""
    names = [*dict.fromkeys(name for part in findings.family for name in part.set_aside)]
    if not names:
        return None
    whole = "the rows" if findings.columns.weight is None else "the weight"
    least = f"under {100 * float(findings.plan.min_share):.10g}% of {whole}"
    if "strata" in findings.kinds:
        least += " in the table or in a stratum, and there"
    else:
        least += ", and so"
    note = (
        f"{listed(names, 8)} {'has' if len(names) == 1 else 'each have'} {least} "
        f"{'is' if len(names) == 1 else 'are'} left out of the comparisons and the gates"
    )
    if rows := sum(
        group.comparison.sample.used.rows for group in findings.groups if group.left_out
    ):
        note += f"; that leaves out {rows:,} of {findings.rows:,} rows"
        note += " from the intersections" if "marginals" in findings.kinds else ""
    return note


def gap_notes(table: Table, findings: Findings, gaps: Mapping[str, int]) -> list[str]:
    """On the rows that `--missing drop` left out, from the number that lack each column."""
    columns, used, left_out = findings.columns, findings.rows, findings.left_out
    notes = dropped_notes(table, used, used + left_out, sorted(gaps))
    if columns.marginals and findings.ungrouped:
        notes[0] += "; each group column on its own still has the rows with a value in it"
    return notes + [
        f"column {quoted(column)} has no value in {counted(rows, 'row')}; each figure uses the "
        "rows that have its columns"
        for column, rows in sorted(gaps.items())
        if column not in (*columns.group, columns.weight)
        and (rows > left_out or (len(gaps) > 1 and len(columns.roles) > 1))
    ]


def tie_notes(findings: Findings) -> list[str]:
    """On a threshold that does not part the rows as one would expect."""
    if findings.cut is None:
        return []
    median, one_sided, tied, above = findings.cut
    if one_sided or tied < 2:
        return [one_sided] if one_sided else []
    note = f"{tied:,} rows have the median score, {median:.15g}, and all count as positive"
    return [note if above is None else f"{note}; for the rows above it, give --threshold {above!r}"]


def unturned_notes(plan: AuditPlan) -> list[str]:
    """`--favourable negative` turns the positive rate round, and no formula of a user's own."""
    own = [(name, of.needs) for name, of in plan.metrics.asked.items() if of.source]
    own += [(plan.definition.item.name, of.needs) for of in plan.definition.averages.values()]
    names = [*dict.fromkeys(name for name, needs in own if "prediction" in needs)]
    note = f"in {listed(names)}, `C` is still the positive prediction, which is the bad outcome"
    return [note] if names and plan.favours_negative else []


def _unsettled(findings: Findings) -> list[str]:
    """For each requirement whose outcome could be chance, with the first such audit's figures."""
    notes, judged = [], findings.judged
    for at, requirement in enumerate(findings.plan.requirements):
        close = [(part, of) for part in judged if (of := part.checked[at]) and of.is_close]
        if not close:
            continue
        (part, checked), others = close[0], len(close) - 1
        ends = " and ".join(
            f"{name} may be from {decimal(span[0])} to {decimal(span[1])}"
            for name, (_, span) in checked.estimates.items()
            if span
        )
        place = findings.place_of(part)
        notes.append(
            f"the sample cannot settle {quoted(requirement.text)}: it "
            f"{'holds' if checked.holds else 'fails'} {f'in {place}' if place else 'here'}, but "
            f"not throughout the {findings.plan.level} interval, as {ends}"
            + (f"; nor can it in {counted(others, 'other part')}" if others else "")
        )
    return notes


def _small_memberships(findings: Findings) -> list[str]:
    """Would the gate still pass, if each membership below a half were 1?"""
    plan = findings.plan
    if not plan.gate or not findings.has_biases or findings.short_in or findings.lost:
        return []
    if plan.by_shares:
        return []
    aggregate, minimum = plan.gate
    logics: list[str] = []
    blamed: dict[str, GroupAudit] = {}
    for logic in plan.logics:
        biases, rises = [], []
        for group in findings.counting:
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
    own, other = (decimal(of[plan.metric]) for of in (group.comparison.own, group.comparison.other))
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
