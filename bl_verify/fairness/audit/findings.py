"""An audit: every group's measures, its fuzzy bias and fairness, and their aggregates."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from bl_verify.base.progress import Progress
from bl_verify.fairness import fuzzy
from bl_verify.fairness.audit.columns import Columns
from bl_verify.fairness.audit.comparison import Against, GroupComparison, compare
from bl_verify.fairness.audit.definitions import Assessment, BiasDefinition, Inputs, Ties
from bl_verify.fairness.audit.extremes import (
    Estimate,
    Extremes,
    Spread,
    equalized_odds_gap,
    extremes_of,
)
from bl_verify.fairness.audit.groups import Groups
from bl_verify.fairness.audit.intervals import Interval, interval_of
from bl_verify.fairness.audit.rates import METRICS, RATES, NoValue, Value, both, size_behind
from bl_verify.fairness.audit.requirements import ODDS, Compliance, Requirement, check, estimates_of
from bl_verify.fairness.audit.samples import AuditSample, pooled
from bl_verify.fairness.tables.names import listed, quoted
from bl_verify.logic.logics import OneTNorm

if TYPE_CHECKING:
    from bl_verify.claims.results.result import Result
    from bl_verify.fairness.belief_model import BeliefModel


class Gate(NamedTuple):
    """The aggregate that must reach `minimum` in every logic."""

    aggregate: str
    minimum: Fraction


class Rates(NamedTuple):
    """A group's rates that a definition may use, each followed by its comparison's."""

    rate: Value
    other: Value
    fpr: Value
    other_fpr: Value
    fnr: Value
    other_fnr: Value


class AuditPlan(NamedTuple):
    """What to compute.

    `membership` is by group. The key None is for every group not named, and the value None for a
    group's share. `by_shares` says that the definition is about shares, and `keeps_shares` that
    they are the memberships for that reason alone.
    """

    metric: str
    against: str
    membership: Mapping[str | None, Fraction | None]
    logics: tuple[OneTNorm, ...]
    definition: BiasDefinition
    beliefs: BeliefModel | None
    confidence: float
    min_size: int
    gate: Gate | None
    requirements: list[Requirement]
    favours_negative: bool = False
    by_shares: bool = False
    keeps_shares: bool = False

    @property
    def ties(self) -> Ties:
        return Ties(self.beliefs is not None, self.against.removeprefix("rate:") == "highest")

    def membership_of(self, group: str) -> Fraction | None:
        return self.membership.get(group, self.membership[None])

    def words_for(self, measure: str) -> str:
        is_swapped = self.favours_negative and measure == "positive_rate"
        return "favourable rate" if is_swapped else METRICS[measure]

    @property
    def level(self) -> str:
        return f"{100 * self.confidence:.10g}%"

    def assess(self, membership: Fraction, rates: Rates, logic: OneTNorm) -> Assessment:
        between = partial(fuzzy.discrimination, logic=logic)
        measure = between if self.beliefs is None else self.beliefs.discrimination
        e = both(measure, rates.rate, rates.other)
        return self.definition.assess(Inputs(membership, e, *rates), logic)

    def beyond_ratings(self, groups: Iterable[GroupAudit]) -> str | None:
        """A sentence on the groups for which the belief model has seen no such case, if any."""
        beyond = {
            group.comparison.name: None
            for group in groups
            if self.beliefs
            and isinstance(rate := group.compared.rate, Fraction)
            and isinstance(other := group.compared.other, Fraction)
            and not self.beliefs.covers(rate, other)
        }
        cause = "differs from its comparison more than any rated case"
        return (
            f"{listed([*beyond], 5)} {cause}, so the belief model extrapolates" if beyond else None
        )


class GroupAudit(NamedTuple):
    """`assessments` are by logic."""

    comparison: GroupComparison
    intervals: dict[str, Interval | None]
    too_small: bool
    membership: Fraction
    compared: Rates
    assessments: dict[str, Assessment]


class Findings(NamedTuple):
    """By logic, `overall` has the aggregates, and `at_most` those of the groups with a bias.

    `extremes` are by measure, and `estimates` by the names that requirements use. `lost` names
    the groups and strata that `--missing drop` hid from the gates, which then fail.
    """

    table: str
    columns: Columns
    plan: AuditPlan
    against: Against
    rows: int
    left_out: int
    lost: list[str]
    groups: list[GroupAudit]
    overall: dict[str, dict[str, Value]]
    at_most: dict[str, dict[str, Fraction]]
    extremes: dict[str, Extremes]
    estimates: dict[str, Estimate | NoValue]
    checked: list[Compliance]
    strata: dict[str, Findings]
    verdicts: list[Result]
    notes: list[str]

    @property
    def words(self) -> str:
        """What is compared."""
        is_mean = self.plan.metric == "mean"
        words = self.plan.words_for(self.plan.metric)
        return f"{words} {quoted(str(self.columns.value))}" if is_mean else words

    @property
    def is_undecided(self) -> bool:
        """Whether verifying the definition timed out."""
        return any(result.verdict == "unknown" for result in self.verdicts)

    @property
    def spread(self) -> Spread | None:
        """That of the metric, among the groups that have one."""
        return self.extremes[self.plan.metric].among_defined

    def group(self, name: str) -> GroupAudit:
        return next(group for group in self.groups if group.comparison.name == name)

    @property
    def judged(self) -> list[Findings]:
        """What the gate and the requirements apply to: each stratum, or else the whole table."""
        return list(self.strata.values()) or [self]

    @property
    def held(self) -> list[bool]:
        """For each requirement, whether it holds."""
        each = zip(*(part.checked for part in self.judged), strict=True)
        return [not self.lost and all(checked.holds for checked in parts) for parts in each]

    @property
    def failing(self) -> list[str]:
        """The logics in which the gate is not passed. An undefined value does not pass."""
        if self.plan.gate is None:
            return []
        aggregate, minimum = self.plan.gate
        return [
            logic
            for logic in self.overall
            if self.lost
            or any(
                isinstance(value, NoValue) or value < minimum
                for value in (part.overall[logic][aggregate] for part in self.judged)
            )
        ]


def findings_of(
    title: str,
    columns: Columns,
    groups: Groups,
    plan: AuditPlan,
    against: Against,
    progress: Progress,
) -> Findings:
    """The audit of one part of a table, as yet with no parts, verdicts or cautions of its own."""
    everyone = pooled(groups.samples.values())
    against, compared = compare(groups, against, columns, plan.metric, progress)
    audits = [_audit_group(found, everyone, plan) for found in compared]
    extremes, estimates = _extremes(audits, columns, plan.confidence)
    return Findings(
        title,
        columns,
        plan,
        against,
        everyone.used.rows,
        groups.left_out,
        groups.lost,
        audits,
        *_aggregates(audits, plan),
        extremes,
        estimates,
        [check(requirement, estimates, plan.logics) for requirement in plan.requirements],
        {},
        [],
        groups.notes,
    )


def _share(sample: AuditSample, everyone: AuditSample, plan: AuditPlan) -> Fraction:
    """Of the rows; for a definition that is about shares, of those that its rate counts."""
    if plan.by_shares and plan.metric in RATES:
        terms = RATES[plan.metric].terms
        part, whole = (terms(of.behind(plan.metric).weights)[1] for of in (sample, everyone))
    else:
        part, whole = sample.used.weights.rows, everyone.used.weights.rows
    return Fraction(part, whole or 1)


def _audit_group(found: GroupComparison, everyone: AuditSample, plan: AuditPlan) -> GroupAudit:
    membership = plan.membership_of(found.name)
    membership = _share(found.sample, everyone, plan) if membership is None else membership
    errors = (of[name] for name in ("fpr", "fnr") for of in (found.own, found.other_errors))
    rates = Rates(found.own[plan.metric], found.other[plan.metric], *errors)
    assessments = {str(logic): plan.assess(membership, rates, logic) for logic in plan.logics}
    intervals = {
        name: None
        if isinstance(v, NoValue)
        else interval_of(name, v, found.sample.behind(name), plan.confidence)
        for name, v in found.own.items()
    }
    too_small = size_behind(plan.metric, found.sample.behind(plan.metric)) < plan.min_size
    return GroupAudit(found, intervals, too_small, membership, rates, assessments)


def _extremes(
    audits: list[GroupAudit], columns: Columns, confidence: float
) -> tuple[dict[str, Extremes], dict[str, Estimate | NoValue]]:
    groups = [audit.comparison for audit in audits]
    rates = {
        name: {g.name: (g.own[name], g.sample.behind(name)) for g in groups}
        for name in columns.measures
    }
    extremes = {name: extremes_of(name, of, confidence) for name, of in rates.items()}
    estimates = estimates_of({name: of.spread for name, of in extremes.items()})
    if "fpr" in rates:
        estimates[ODDS] = equalized_odds_gap(rates, confidence)
    return extremes, estimates


def _aggregates(
    audits: list[GroupAudit], plan: AuditPlan
) -> tuple[dict[str, dict[str, Value]], dict[str, dict[str, Fraction]]]:
    """One undefined bias leaves the aggregates undefined; the other groups still bound them."""
    overall: dict[str, dict[str, Value]] = {}
    at_most = {}
    for logic in plan.logics:
        biases = {audit.comparison.name: audit.assessments[str(logic)].bias for audit in audits}
        known = [bias for bias in biases.values() if not isinstance(bias, NoValue)]
        lacking = [name for name, bias in biases.items() if isinstance(bias, NoValue)]
        if not lacking:
            overall[str(logic)] = {**fuzzy.aggregate(known, logic)}
            continue
        reason = NoValue(f"the bias of {listed(lacking, 5)} is undefined")
        overall[str(logic)] = dict.fromkeys(fuzzy.AGGREGATES, reason)
        if known:
            at_most[str(logic)] = fuzzy.aggregate(known, logic)
    return overall, at_most
