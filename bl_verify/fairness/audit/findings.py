"""An audit: every group's measures, its fuzzy bias and fairness, and their aggregates."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from bl_verify.base.progress import Progress
from bl_verify.fairness import fuzzy
from bl_verify.fairness.audit.cells import Counted, Key
from bl_verify.fairness.audit.columns import Columns
from bl_verify.fairness.audit.comparison import Against, GroupComparison, compare
from bl_verify.fairness.audit.counts import Counts
from bl_verify.fairness.audit.definitions import Assessment, BiasDefinition, Ties
from bl_verify.fairness.audit.extremes import (
    FEW_LEFT,
    Estimate,
    Extremes,
    Spread,
    equalized_odds,
    extremes_of,
)
from bl_verify.fairness.audit.groups import Address, Grouping, PartKind, place_of
from bl_verify.fairness.audit.intervals import Interval, interval_of
from bl_verify.fairness.audit.metrics import Metric, Metrics
from bl_verify.fairness.audit.requirements import (
    ODDS_GAP,
    ODDS_RATIO,
    Compliance,
    Requirement,
    check,
    estimates_of,
)
from bl_verify.fairness.audit.samples import AuditSample, pooled
from bl_verify.fairness.audit.values import NoValue, Value, both
from bl_verify.fairness.tables.bins import Ranges
from bl_verify.fairness.tables.names import listed, quoted
from bl_verify.fairness.tables.thresholds import ScoreCut
from bl_verify.logic.logics import OneTNorm
from bl_verify.logic.terms import Term

if TYPE_CHECKING:
    from bl_verify.claims.results.result import Result
    from bl_verify.fairness.belief_model import BeliefModel


class Gate(NamedTuple):
    """The aggregate that must reach `minimum` in every logic."""

    aggregate: str
    minimum: Fraction


class Rates(NamedTuple):
    """A group's metric and its comparison's, as truth values; and what else a definition uses.

    `named` has rates by their names, with a prime for the comparison's.
    """

    rate: Value
    other: Value
    named: Mapping[str, Value]
    averages: Mapping[Term, Value]


class AuditPlan(NamedTuple):
    """What to compute.

    `membership` is by group. The key None is for every group not named, and the value None for a
    group's share. `by_shares` says that the definition is about shares, and `keeps_shares` that
    they are the memberships for that reason alone.
    """

    metrics: Metrics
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
    min_share: Fraction = Fraction(0)
    favours_negative: bool = False
    by_shares: bool = False
    keeps_shares: bool = False

    @property
    def is_gated(self) -> bool:
        return bool(self.requirements or self.gate)

    @property
    def ties(self) -> Ties:
        return Ties(self.beliefs is not None, self.against.removeprefix("rate:") == "highest")

    def membership_of(self, group: str) -> Fraction | None:
        return self.membership.get(group, self.membership[None])

    @property
    def is_signed(self) -> bool:
        return self.metrics[self.metric].is_signed

    def words_for(self, measure: str) -> str:
        is_swapped = self.favours_negative and measure == "positive_rate"
        return "favourable rate" if is_swapped else self.metrics[measure].words

    @property
    def level(self) -> str:
        return f"{100 * self.confidence:.10g}%"

    def assess(self, membership: Fraction, rates: Rates, logic: OneTNorm) -> Assessment:
        between = partial(fuzzy.discrimination, logic=logic)
        measure = between if self.beliefs is None else self.beliefs.discrimination
        e = both(measure, rates.rate, rates.other)
        given = {"membership": membership, "discrimination": e}
        known = {**given, "rate": rates.rate, "other": rates.other}
        return self.definition.assess(known, rates.named, rates.averages, logic)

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
    """`assessments` are by logic. A group that is `left_out` is under the least share."""

    comparison: GroupComparison
    intervals: dict[str, Interval | None]
    too_small: bool
    left_out: bool
    membership: Fraction
    compared: Rates
    assessments: dict[str, Assessment]


class Findings(NamedTuple):
    """The audit of a table, or of the part of one at `address`, with those of its own `parts`.

    By logic, `overall` has the aggregates, and `at_most` those of the groups with a bias.
    `extremes` are by measure, and `estimates` by the names that requirements use. `among_large`
    is the spread without the groups that are too small. A requirement is not `checked` here if
    only the parts have its names.

    `lost` names the groups and strata that `--missing drop` hid from the gates, which then fail.
    `set_aside` names the groups under the least share, and `ungrouped` counts the rows with no
    group.
    """

    table: str
    columns: Columns
    plan: AuditPlan
    against: Against
    cut: ScoreCut | None
    everyone: AuditSample
    left_out: int
    ungrouped: int
    lost: list[str]
    set_aside: list[str]
    groups: list[GroupAudit]
    overall: dict[str, dict[str, Value]]
    at_most: dict[str, dict[str, Fraction]]
    extremes: dict[str, Extremes]
    estimates: dict[str, Estimate | NoValue]
    among_large: Spread | None
    checked: list[Compliance | None]
    parts: dict[PartKind, dict[str, Findings]]
    address: Address
    ranges: dict[str, Ranges]
    verdicts: list[Result]
    notes: list[str]

    @property
    def rows(self) -> int:
        return self.everyone.used.rows

    @property
    def measure(self) -> str:
        return _measure(self.columns, self.plan)

    def words_for(self, measure: str) -> str:
        words = self.plan.words_for(measure)
        return f"{words} {quoted(str(self.columns.value))}" if measure == "mean" else words

    @property
    def words(self) -> str:
        """What is compared."""
        return self.words_for(self.measure)

    @property
    def metric(self) -> Metric:
        return self.plan.metrics[self.measure]

    @property
    def is_undecided(self) -> bool:
        """Whether verifying the definition timed out."""
        return any(result.verdict == "unknown" for result in self.verdicts)

    @property
    def spread(self) -> Spread | None:
        """That of the measure, among the groups that have one."""
        return self.extremes[self.measure].among_defined if self.measure in self.extremes else None

    @property
    def counting(self) -> list[GroupAudit]:
        return [group for group in self.groups if not group.left_out]

    def group(self, name: str) -> GroupAudit:
        return next(group for group in self.groups if group.comparison.name == name)

    def of_everyone(self, rate: str) -> Value | None:
        """Over all the groups' rows; None if this audit has no such rate."""
        if rate not in self.extremes:
            return None
        return self.plan.metrics.rates[rate].of(self.everyone.behind(rate))

    @property
    def family(self) -> list[Findings]:
        """Itself, and each part at any depth, once."""
        return list({part.address: part for part in self._descent()}.values())

    def _descent(self) -> Iterator[Findings]:
        yield self
        for parts in self.parts.values():
            for part in parts.values():
                yield from part._descent()

    def place_of(self, part: Findings) -> str:
        """One of its family in words, to follow `in`. An audit with no parts needs none."""
        places = [place_of(part.address[len(self.address) :])]
        places += ["the intersections"] * ("marginals" in part.parts)
        places += ["all classes together"] * ("classes" in part.parts)
        return ", in ".join(filter(None, places))

    @property
    def kinds(self) -> list[PartKind]:
        """Of its parts, at any depth."""
        inner = (kind for of in self.parts.values() for kind in next(iter(of.values())).kinds)
        return list(dict.fromkeys([*self.parts, *inner]))

    @property
    def is_judged(self) -> bool:
        """Strata and alternatives are judged in place of the whole; other parts, beside it."""
        return self.parts.keys().isdisjoint(("strata", "alternatives"))

    @property
    def judged(self) -> list[Findings]:
        """What the gate and the requirements apply to."""
        return [part for part in self.family if part.is_judged]

    @property
    def has_biases(self) -> bool:
        """Whether the definition has its rates here, and not only in the parts."""
        needed = {self.plan.metric, *self.plan.definition.rates}
        if self.columns.each_class and self.plan.definition.averages:
            return False
        return needed <= self.extremes.keys() and "alternatives" not in self.parts

    @property
    def all_lost(self) -> list[str]:
        return sorted({name for part in self.family for name in part.lost})

    @property
    def held(self) -> list[bool]:
        """For each requirement, whether it holds."""
        each, lost = zip(*(part.checked for part in self.judged), strict=True), self.all_lost
        return [not lost and all(of.holds for of in parts if of) for parts in each]

    @property
    def short_in(self) -> list[str]:
        """The logics in which its own total misses the gate. An undefined value does."""
        if self.plan.gate is None or not self.has_biases:
            return []
        aggregate, minimum = self.plan.gate
        totals = ((logic, of[aggregate]) for logic, of in self.overall.items())
        return [logic for logic, total in totals if isinstance(total, NoValue) or total < minimum]

    @property
    def failing(self) -> list[str]:
        """The logics in which the gate is not passed."""
        if self.plan.gate is None:
            return []
        short = self.overall if self.all_lost else {n for of in self.judged for n in of.short_in}
        return [logic for logic in self.overall if logic in short]

    @property
    def passes(self) -> bool:
        return all(self.held) and not self.failing


def _measure(columns: Columns, plan: AuditPlan) -> str:
    """What the answer is about: the metric; but of all classes together, their accuracy."""
    is_accuracy = columns.each_class and plan.metric not in columns.measures
    return "accuracy" if is_accuracy and columns.label is not None else plan.metric


def findings_of(
    title: str,
    columns: Columns,
    grouping: Grouping,
    counted: Counted,
    classes: Mapping[str, Findings],
    plan: AuditPlan,
    against: Against,
    progress: Progress,
) -> Findings:
    """The audit of one part of a table, as yet with no parts but its `classes`, and no notes."""

    def sample_of(keys: Iterable[Key]) -> AuditSample:
        return pooled(map(counted.samples.__getitem__, keys), plan.metrics)

    samples = {values: sample_of(keys) for values, keys in grouping.members.items()}
    everyone, measure = pooled(samples.values(), plan.metrics), _measure(columns, plan)
    is_small = partial(_is_under, plan.min_share, everyone)
    aside = frozenset(at for at, sample in enumerate(samples.values()) if is_small(sample))
    excused = [name for name, keys in grouping.lost.items() if keys and is_small(sample_of(keys))]
    against, compared = compare(
        samples, aside, grouping.curves, against, columns, measure, plan.definition, progress
    )
    rest = pooled((of.sample for at, of in enumerate(compared) if at not in aside), plan.metrics)
    audits = [
        _audit_group(found, everyone if at in aside else rest, plan, measure, at in aside)
        for at, found in enumerate(compared)
    ]
    counting = [audit for audit in audits if not audit.left_out]
    extremes, estimates = _extremes(
        counting, map(plan.metrics.__getitem__, columns.measures), plan.confidence, bool(aside)
    )
    ungrouped = sample_of(grouping.ungrouped).present.rows
    overall, at_most = _aggregates(counting, plan)
    return Findings(
        table=title,
        columns=columns,
        plan=plan,
        against=against,
        cut=counted.cut,
        everyone=everyone,
        left_out=ungrouped + everyone.present.rows - everyone.used.rows,
        ungrouped=ungrouped,
        lost=[name for name in grouping.lost if name not in excused],
        set_aside=[*(audit.comparison.name for audit in audits if audit.left_out), *excused],
        groups=audits,
        overall=overall,
        at_most=at_most,
        extremes=extremes,
        estimates=estimates,
        among_large=_among_large(counting, plan.metrics[measure], plan.confidence),
        checked=[_check(of, estimates, classes.values(), plan) for of in plan.requirements],
        parts={"classes": dict(classes)} if classes else {},
        address=(),
        ranges={},
        verdicts=[],
        notes=[],
    )


def _is_under(least: Fraction, everyone: AuditSample, sample: AuditSample) -> bool:
    """By weight. Missing values must not make a group small, so where there are any, it must be
    small with their rows and without, and where a row may have no weight, in rows too."""
    if not least:
        return False
    own, whole = sample.present, everyone.present
    pairs = (own, whole), (sample.used, everyone.used)
    shares = [(part.weights.rows, total.weights.rows) for part, total in pairs]
    shares += [(own.rows, whole.rows)] if own.rows > sample.used.rows else []
    return all(part < least * total for part, total in shares)


def _check(
    requirement: Requirement,
    estimates: Mapping[str, Estimate | NoValue],
    classes: Iterable[Findings],
    plan: AuditPlan,
) -> Compliance | None:
    """Of all classes together, it must hold of their true accuracy, beside each class's rates."""
    if estimates.keys() >= set(requirement.names):
        return check(requirement, estimates, plan.logics)
    if estimates.keys().isdisjoint(requirement.names):
        return None
    each = [check(requirement, {**of.estimates, **estimates}, plan.logics) for of in classes]
    return min(each, key=lambda checked: checked.holds, default=None)


def _share(sample: AuditSample, everyone: AuditSample, plan: AuditPlan) -> Fraction:
    """Of the rows; for a definition that is about shares, of those that its rate counts."""
    if plan.by_shares and (rate := plan.metrics[plan.metric].rate) and rate.mean:
        part, whole = (rate.mean.weight(of.behind(plan.metric)) for of in (sample, everyone))
    else:
        part, whole = sample.used.weights.rows, everyone.used.weights.rows
    return Fraction(part, whole or 1)


def _audit_group(
    found: GroupComparison, everyone: AuditSample, plan: AuditPlan, measure: str, left_out: bool
) -> GroupAudit:
    membership = plan.membership_of(found.name)
    membership = _share(found.sample, everyone, plan) if membership is None else membership
    named = {name: found.own[name] for name in found.partners}
    named |= {f"{name}'": value for name, value in found.partners.items()}
    own, other = _as_truth_values(found.own[plan.metric], found.other[plan.metric], plan)
    rates = Rates(own, other, named, found.averages)
    assessments = {str(logic): plan.assess(membership, rates, logic) for logic in plan.logics}
    intervals = {
        name: None
        if isinstance(v, NoValue)
        else interval_of(plan.metrics[name], v, found.sample.behind(name), plan.confidence)
        for name, v in found.own.items()
    }
    too_small = plan.metrics[measure].size(found.sample.behind(measure)) < plan.min_size
    return GroupAudit(found, intervals, too_small, left_out, membership, rates, assessments)


def _as_truth_values(own: Value, other: Value, plan: AuditPlan) -> tuple[Value, Value]:
    """Two values with a sign are moved up until the higher is 1. In every logic, the discrimination
    between them is then their gap, up to 1. Two that pass 1 are scaled down, which keeps their
    ratio."""
    if isinstance(own, NoValue) or isinstance(other, NoValue):
        return own, other
    top, is_signed = max(own, other), plan.metrics[plan.metric].is_signed or min(own, other) < 0
    if not is_signed and top <= 1:
        return own, other
    if plan.beliefs or "rate" in plan.definition.inputs.values():
        outside = NoValue(f"the {plan.words_for(plan.metric)} or its comparison's is outside [0,1]")
        return outside, outside
    if is_signed:
        return max(Fraction(0), 1 + own - top), max(Fraction(0), 1 + other - top)
    return own / top, other / top


def _values(audits: Iterable[GroupAudit], measure: str) -> dict[str, tuple[Value, Counts]]:
    groups = (audit.comparison for audit in audits)
    return {group.name: (group.own[measure], group.sample.behind(measure)) for group in groups}


def _extremes(
    audits: list[GroupAudit], metrics: Iterable[Metric], confidence: float, some_left_out: bool
) -> tuple[dict[str, Extremes], dict[str, Estimate | NoValue]]:
    rates, extremes = {}, {}
    for metric in metrics:
        rates[metric.name] = _values(audits, metric.name)
        extremes[metric.name] = extremes_of(metric, rates[metric.name], confidence)
    odds = equalized_odds(rates, confidence) if "fpr" in rates else None
    if some_left_out and len(audits) < 2:
        extremes = dict.fromkeys(extremes, Extremes(FEW_LEFT, None))
        odds = odds and (FEW_LEFT, FEW_LEFT)
    estimates = estimates_of({name: of.spread for name, of in extremes.items()})
    if odds:
        estimates[ODDS_GAP], estimates[ODDS_RATIO] = odds
    return extremes, estimates


def _among_large(audits: list[GroupAudit], metric: Metric, confidence: float) -> Spread | None:
    large = [audit for audit in audits if not audit.too_small]
    if len(large) == len(audits):
        return None
    return extremes_of(metric, _values(large, metric.name), confidence).among_defined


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
        if known and not lacking:
            overall[str(logic)] = {**fuzzy.aggregate(known, logic)}
            continue
        reason = NoValue(f"the bias of {listed(lacking, 5)} is undefined") if lacking else FEW_LEFT
        overall[str(logic)] = dict.fromkeys(fuzzy.AGGREGATES, reason)
        if known:
            at_most[str(logic)] = fuzzy.aggregate(known, logic)
    return overall, at_most
