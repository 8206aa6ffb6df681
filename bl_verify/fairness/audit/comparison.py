"""Each group's measures, beside those of the rows that it is compared with."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from bl_verify.base.errors import InputError, did_you_mean
from bl_verify.base.progress import Progress
from bl_verify.fairness.audit.columns import Columns
from bl_verify.fairness.audit.definitions import BiasDefinition
from bl_verify.fairness.audit.extremes import FEW_LEFT, ONE_GROUP
from bl_verify.fairness.audit.groups import Values, name_of
from bl_verify.fairness.audit.rates import Rate
from bl_verify.fairness.audit.samples import NO_ROW_LEFT, AuditSample, pooled
from bl_verify.fairness.audit.values import NO_VALUES, NOT_GIVEN, NoValue, Value, both, disparities
from bl_verify.fairness.parity import prule
from bl_verify.fairness.tables.categories import value_of
from bl_verify.fairness.tables.names import listed, matches, quoted, tidy
from bl_verify.logic.terms import Term

if TYPE_CHECKING:
    from bl_verify.fairness.audit.group_curves import GroupCurves, Reliability
    from bl_verify.fairness.audit.roc import Curve

Measures = dict[str, Value | float]
_WORDS = {
    "rest": "all other rows",
    "all": "all rows",
    "highest": "the highest group",
    "furthest": "the group furthest from it",
}
_BY_RATE = ("highest", "furthest")
SET_ASIDE = NoValue("the group is under the least share (the option `min_share`)")


class Against(NamedTuple):
    """`kind` is one of `_WORDS`, or `group`. `name` is the one group that all are compared with."""

    kind: str
    name: str | None = None

    def partners(
        self,
        names: Sequence[str],
        samples: Sequence[AuditSample],
        values: Sequence[Value],
        aside: frozenset[int],
    ) -> list[int | None]:
        """For each group, the position of the one that it is compared with, by these values.

        No rate picks a group that is set `aside`.
        """
        if self.kind not in _BY_RATE:
            return [names.index(self.name) if self.name in names else None] * len(names)
        defined = {at: value for at, value in enumerate(values) if isinstance(value, Fraction)}
        known = {at: value for at, value in defined.items() if at not in aside}
        if not known:
            return [None] * len(names)
        # Of groups with the same rate, the largest stands for them.
        high = max(known, key=lambda at: (known[at], samples[at].used.rows))
        if self.kind == "highest":
            return [high] * len(names)
        others = (at for at in known if at != high)
        low = min(others, key=lambda at: (known[at], -samples[at].used.rows), default=high)
        middle = (known[low] + known[high]) / 2
        is_above = (at == high or defined.get(at, middle) > middle for at in range(len(names)))
        return [low if above else high for above in is_above]

    def __str__(self) -> str:
        if self.name is None:
            return _WORDS[self.kind]
        start = f"{_WORDS[self.kind]}," if self.kind in _WORDS else "the group"
        return f"{start} {quoted(self.name)}"


class GroupComparison(NamedTuple):
    """`own` and `other` have the rates and AUC; `between` has the measures that compare them.

    `partners` has the rates that a definition compares with, and `averages` its `Pr` and `mean`.
    Where a rate picks the other group, each of these picks its own.
    """

    name: str
    values: tuple[str, ...]
    sample: AuditSample
    other_sample: AuditSample
    own: dict[str, Value]
    other: dict[str, Value]
    partners: dict[str, Value]
    averages: dict[Term, Value]
    between: Measures
    curves: tuple[Curve, Curve] | None
    reliability: list[Reliability]


def find_group(given: str, names: Sequence[str]) -> int:
    found = matches(given, names)
    if not found:
        found = [at for at, name in enumerate(names) if _values(name) == _values(given)]
    if len(found) != 1:
        hint = did_you_mean(given, names) if not found else None
        cause = f"there is {'more than one' if found else 'no'} group {quoted(given)}"
        raise InputError(cause, hint=hint or f"the groups are {listed(names)}")
    return found[0]


def _values(name: str) -> list[str]:
    return [value_of(tidy(part)) for part in name.split(" / ")]


def read_against(given: str, names: Sequence[str]) -> Against:
    """`group:all` is a group that is called `all`; `rate:highest` is never a group."""
    if given in _BY_RATE and matches(given, names):
        hint = f"give --against group:{given} for that group, or else --against rate:{given}"
        raise InputError(f"`{given}` may be a group's name, or pick a group by its rate", hint=hint)
    if given in _WORDS or (given not in names and given.removeprefix("rate:") in _BY_RATE):
        return Against(given.removeprefix("rate:"))
    index = find_group(given if given in names else given.removeprefix("group:"), names)
    return Against("group", names[index])


def compare(
    groups: Mapping[Values, AuditSample],
    aside: frozenset[int],
    curves: GroupCurves | None,
    against: Against,
    columns: Columns,
    metric: str,
    definition: BiasDefinition,
    progress: Progress,
) -> tuple[Against, list[GroupComparison]]:
    """Whom these groups are compared with, and each one's comparison.

    The groups at the positions set `aside` are in no comparison, unless one is named.
    """
    metrics, whole = columns.metrics, pooled(groups.values(), columns.metrics)
    names, samples = list(map(name_of, groups)), [of.among(whole) for of in groups.values()]
    counting = [at for at in range(len(samples)) if at not in aside]
    everyone = pooled((samples[at] for at in counting), metrics) if aside else whole
    lacking, nobody = columns.lacking, AuditSample({}, metrics)
    lone = None if len(counting) > 1 else FEW_LEFT if aside else ONE_GROUP
    owns = [rates_of(sample, columns, lacking) for sample in samples]
    for own, area in zip(owns, curves.areas(), strict=True) if curves else ():
        own.setdefault("auc", area)
    by_rate = {
        name: against.partners(names, samples, [own[name] for own in owns], aside)
        for name in {metric, *(definition.rates if against.kind in _BY_RATE else ())}
    }
    picked_by = by_rate[metric]
    if against.kind in _BY_RATE and (rate := definition.compared_average):
        each = [_value_of(rate, nobody._replace(outside=sample)) for sample in samples]
        picked_by = against.partners(names, samples, each, aside)
    if against.kind == "highest" and (top := by_rate[metric][0]) is not None:
        against = against._replace(name=names[top])
    impacts = _impact_ratios([own["positive_rate"] for own in owns], aside, lone)
    found = []
    for at, (values, partner) in enumerate(zip(groups, by_rate[metric], strict=True)):
        progress(at, len(samples), names[at])
        if against.kind in ("rest", "all"):
            is_within = against.kind == "rest" and at not in aside
            theirs = everyone.without(samples[at]) if is_within else everyone
        else:
            theirs = nobody if partner is None else samples[partner]
        theirs = theirs.among(whole)
        own, other, areas, drawn = owns[at], rates_of(theirs, columns, lacking), None, None
        if curves:
            auc, areas, drawn = curves.compare(at, against.kind, partner, aside)
            other.setdefault("auc", auc)
        other = {name: _elsewhere(of, against, lone) for name, of in other.items()}
        partners = {name: other[name] for name in definition.rates}
        for name in by_rate.keys() & partners.keys():
            if (picked := by_rate[name][at]) is not None:
                partners[name] = _elsewhere(owns[picked][name], against, lone)
        beside = theirs if (chosen := picked_by[at]) is None else samples[chosen]
        both_sides = samples[at]._replace(outside=beside._replace(outside=None))
        averages = {
            term: lone or _value_of(of, both_sides) for term, of in definition.averages.items()
        }
        between: Measures = {"impact_ratio": impacts[at], **disparities(own, other)}
        no_area = own["auc"] if isinstance(own["auc"], NoValue) else other["auc"]
        between["abroca"], between["rbroca"] = (not lone and areas) or (no_area, no_area)
        pair = samples[at], theirs, own, other, partners, averages
        reliability = curves.reliability[at] if curves else []
        found.append(GroupComparison(names[at], values, *pair, between, drawn, reliability))
    return against, found


def rates_of(
    sample: AuditSample, columns: Columns, lacking: Mapping[str, NoValue]
) -> dict[str, Value]:
    """Each rate; and the AUC only if it has no value for lack of a column."""
    found = dict[str, Value]()
    for name, metric in columns.metrics.items():
        if lacking.get(name) is NO_VALUES:
            continue
        if name in lacking or sample.is_lost(metric.needs):
            found[name] = lacking.get(name, NO_ROW_LEFT)
        elif metric.rate:
            found[name] = metric.rate.of(sample.behind(name))
    return found


def _value_of(rate: Rate, sample: AuditSample) -> Value:
    return NO_ROW_LEFT if sample.is_lost(rate.needs) else rate.of(sample.having(rate.needs))


def _impact_ratios(values: list[Value], aside: frozenset[int], lone: NoValue | None) -> list[Value]:
    """Each positive rate over the highest."""
    known = [of for at, of in enumerate(values) if at not in aside and isinstance(of, Fraction)]
    highest = lone or max(known, default=ONE_GROUP)
    return [
        SET_ASIDE if at in aside and isinstance(of, Fraction) else both(prule, of, highest)
        for at, of in enumerate(values)
    ]


def _elsewhere(value: Value, against: Against, lone: NoValue | None) -> Value:
    """A lone group is no fairer for being equal to itself."""
    if not isinstance(value, NoValue):
        return lone or value
    if value in NOT_GIVEN:
        return value
    if lone is FEW_LEFT:
        return lone
    return NoValue(f"in what it is compared with ({against}), {value.reason}")
