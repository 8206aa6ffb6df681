"""Each group's measures, beside those of the rows that it is compared with."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from bl_verify.base.errors import InputError, did_you_mean
from bl_verify.base.progress import Progress
from bl_verify.fairness.audit import rates
from bl_verify.fairness.audit.columns import Columns
from bl_verify.fairness.audit.extremes import ONE_GROUP
from bl_verify.fairness.audit.groups import Groups, name_of
from bl_verify.fairness.audit.rates import METRICS, RATES, NoValue, Value
from bl_verify.fairness.audit.samples import NO_ROW_LEFT, AuditSample, pooled
from bl_verify.fairness.tables.categories import value_of
from bl_verify.fairness.tables.names import listed, matches, quoted, tidy

if TYPE_CHECKING:
    from bl_verify.fairness.audit.roc import Curve

Measures = dict[str, Value | float]
_WORDS = {
    "rest": "all other rows",
    "all": "all rows",
    "highest": "the highest group",
    "furthest": "the group furthest from it",
}
_BY_RATE = ("highest", "furthest")
_ERRORS = ("fpr", "fnr")


class Against(NamedTuple):
    """`kind` is one of `_WORDS`, or `group`. `name` is the one group that all are compared with."""

    kind: str
    name: str | None = None

    def partners(
        self, names: Sequence[str], samples: Sequence[AuditSample], values: Sequence[Value]
    ) -> list[int | None]:
        """For each group, the position of the one that it is compared with, by these values."""
        if self.kind not in _BY_RATE:
            return [names.index(self.name) if self.name in names else None] * len(names)
        known = {at: value for at, value in enumerate(values) if isinstance(value, Fraction)}
        if not known:
            return [None] * len(names)
        # Of groups with the same rate, the largest stands for them.
        high = max(known, key=lambda at: (known[at], samples[at].used.rows))
        if self.kind == "highest":
            return [high] * len(names)
        others = (at for at in known if at != high)
        low = min(others, key=lambda at: (known[at], -samples[at].used.rows), default=high)
        middle = (known[low] + known[high]) / 2
        is_above = (at == high or known.get(at, middle) > middle for at in range(len(names)))
        return [low if above else high for above in is_above]

    def __str__(self) -> str:
        if self.name is None:
            return _WORDS[self.kind]
        start = f"{_WORDS[self.kind]}," if self.kind in _WORDS else "the group"
        return f"{start} {quoted(self.name)}"


class GroupComparison(NamedTuple):
    """`own` and `other` have the rates and AUC; `between` has the measures that compare them.

    `other_errors` has the FPR and FNR that a definition compares with. Where a rate picks the
    other group, each of these picks its own.
    """

    name: str
    values: tuple[str, ...]
    sample: AuditSample
    other_sample: AuditSample
    own: dict[str, Value]
    other: dict[str, Value]
    other_errors: dict[str, Value]
    between: Measures
    curves: tuple[Curve, Curve] | None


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
    groups: Groups, against: Against, columns: Columns, metric: str, progress: Progress
) -> tuple[Against, list[GroupComparison]]:
    """Whom these groups are compared with, and each one's comparison."""
    names, samples = [name_of(values) for values in groups.samples], list(groups.samples.values())
    everyone, curves = pooled(samples), None
    owns = [_rates(sample, columns) for sample in samples]
    if groups.scored:
        from bl_verify.fairness.audit.group_curves import GroupCurves

        curves = GroupCurves(groups.scored, len(samples))
        owns = [
            own | {"auc": own.get("auc", of)} for own, of in zip(owns, curves.areas(), strict=True)
        ]
    by_rate = {
        name: against.partners(names, samples, [own[name] for own in owns])
        for name in {metric, *(_ERRORS if against.kind in _BY_RATE else ())}
    }
    if against.kind == "highest" and (top := by_rate[metric][0]) is not None:
        against = against._replace(name=names[top])
    found = []
    for at, (values, partner) in enumerate(zip(groups.samples, by_rate[metric], strict=True)):
        progress(at, len(samples), names[at])
        if against.kind in ("rest", "all"):
            theirs = everyone.without(samples[at]) if against.kind == "rest" else everyone
        else:
            theirs = AuditSample({}) if partner is None else samples[partner]
        own, other, areas, drawn = owns[at], _rates(theirs, columns), None, None
        if curves:
            auc, areas, drawn = curves.compare(at, against.kind, partner)
            other.setdefault("auc", auc)
        other = {name: _elsewhere(of, against, len(samples)) for name, of in other.items()}
        errors = {name: other[name] for name in _ERRORS}
        for name in by_rate.keys() & errors.keys():
            if (picked := by_rate[name][at]) is not None:
                errors[name] = _elsewhere(owns[picked][name], against, len(samples))
        between: Measures = {**rates.disparities(own, other)}
        lacking = own["auc"] if isinstance(own["auc"], NoValue) else other["auc"]
        between["abroca"], between["rbroca"] = (len(samples) > 1 and areas) or (lacking, lacking)
        pair = samples[at], theirs, own, other, errors
        found.append(GroupComparison(names[at], values, *pair, between, drawn))
    return against, found


def _rates(sample: AuditSample, columns: Columns) -> dict[str, Value]:
    """Each rate; and the AUC only if it has no value for lack of a column."""
    lacking, found = columns.lacking, dict[str, Value]()
    for name in METRICS:
        if name == "mean" and columns.value is None:
            continue
        if name in lacking or sample.is_lost(name):
            found[name] = lacking.get(name, NO_ROW_LEFT)
        elif name in RATES:
            found[name] = RATES[name].of(sample.behind(name))
    return found


def _elsewhere(value: Value, against: Against, groups: int) -> Value:
    """A lone group is no fairer for being equal to itself."""
    if not isinstance(value, NoValue):
        return value if groups > 1 else ONE_GROUP
    if value in rates.NOT_GIVEN:
        return value
    return NoValue(f"in what it is compared with ({against}), {value.reason}")
