"""The columns that an audit reads, and which measures they allow."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from bl_verify.base.errors import InputError
from bl_verify.fairness.audit.metrics import Metrics
from bl_verify.fairness.audit.requirements import Requirement
from bl_verify.fairness.audit.values import (
    BY_ALTERNATIVE,
    BY_CLASS,
    NO_CHANCES,
    NO_LABELS,
    NO_PREDICTIONS,
    NO_SCORES,
    NO_VALUES,
    NoValue,
)
from bl_verify.fairness.tables.names import quoted
from bl_verify.fairness.tables.reading import refuse_probabilities, texts
from bl_verify.fairness.tables.table import Table
from bl_verify.fairness.tables.thresholds import Threshold

MOST_ALTERNATIVES = 200

_WORDS = {
    "prediction": "the predictions",
    "label": "the true labels",
    "score": "the scores",
    "value": "the values to average",
}


class Alternative(NamedTuple):
    """One way to predict: a column, and where to cut it if it has scores."""

    prediction: str | None
    threshold: Threshold | None


class Columns(NamedTuple):
    """`bins` has the cuts of those columns of `group` and `within` that are numbers.

    `has_chances` says that the scores lie in [0,1], and `metrics` has what may be measured.
    """

    group: list[str]
    within: list[str]
    bins: dict[str, list[float]]
    predictions: list[str]
    thresholds: dict[str, Threshold]
    each_class: bool
    marginals: bool
    label: str | None
    score: str | None
    value: str | None
    weight: str | None
    metrics: Metrics
    has_chances: bool = True

    @property
    def categories(self) -> list[str]:
        return [*self.within, *self.group]

    @property
    def alternatives(self) -> dict[str, Alternative]:
        """Each is named by what sets it apart from the others."""
        found = {}
        for column in self.predictions:
            for name, threshold in self.thresholds.items() or [("", None)]:
                parts = [column] * (len(self.predictions) > 1) + [name] * (len(self.thresholds) > 1)
                found[" at ".join(parts)] = Alternative(column, threshold)
        return found or {"": Alternative(None, None)}

    def only(self, alternative: Alternative) -> Columns:
        prediction, threshold = alternative
        return self._replace(
            predictions=[] if prediction is None else [prediction],
            thresholds={name: of for name, of in self.thresholds.items() if of == threshold},
        )

    @property
    def roles(self) -> dict[str, str]:
        """The columns that only some figures need, by their keywords. The first prediction stands
        for all."""
        given = next(iter(self.predictions), None), self.label, self.score, self.value
        return {role: of for role, of in zip(_WORDS, given, strict=True) if of is not None}

    @property
    def lacking(self) -> dict[str, NoValue]:
        """The measures that need a column that is not given, or that only a part's audit has."""
        found, given = {}, self.roles.keys()
        for name, needs in ((name, of.needs) for name, of in self.metrics.items()):
            if "value" in needs - given:
                found[name] = NO_VALUES
            elif "score" in needs - given:
                found[name] = NO_SCORES
            elif "prediction" in needs - given:
                found[name] = NO_PREDICTIONS
            elif "label" in needs - given:
                found[name] = NO_LABELS
            elif "prediction" in needs and max(len(self.predictions), len(self.thresholds)) > 1:
                found[name] = BY_ALTERNATIVE
            # Accuracy means the same for any number of classes.
            elif self.each_class and name != "accuracy" and needs - {"value"}:
                found[name] = BY_CLASS
            elif "score" in needs and name != "auc" and not self.has_chances:
                found[name] = NO_CHANCES
        return found

    @property
    def measures(self) -> list[str]:
        """The others."""
        lacking = self.lacking
        return [name for name in self.metrics if name not in lacking]

    @property
    def wanted(self) -> list[str | None]:
        return [
            *self.categories,
            *self.predictions,
            self.label,
            self.score,
            self.value,
            self.weight,
        ]

    def as_spelled_in(self, table: Table) -> Columns:
        group, within = table.columns(self.group), table.columns(self.within)
        for column in set(group) & set(within):
            cause = f"{quoted(column)} is both --group and --within"
            raise InputError(cause, hint="a stratum must have several groups to compare")
        bins = {table.column(name): cuts for name, cuts in self.bins.items()}
        for column in bins.keys() - {*group, *within}:
            cause = f"--bins is for {quoted(column)}, which makes no groups or strata"
            raise InputError(cause, hint="name that column in --group or --within too")
        predictions = table.columns(self.predictions)
        if (count := len(predictions) * max(1, len(self.thresholds))) > MOST_ALTERNATIVES:
            cause = f"there are {count:,} alternatives; the limit is {MOST_ALTERNATIVES:,}"
            raise InputError(cause, hint="give fewer predictions or thresholds")
        single = {role: getattr(self, role) for role in ("label", "score", "value", "weight")}
        spelled: dict[str, Any] = {k: table.column(v) for k, v in single.items() if v is not None}
        spelled["marginals"] = self.marginals and len(group) > 1
        return self._replace(
            group=group, within=within, bins=bins, predictions=predictions, **spelled
        )


def asked_columns(
    named: Mapping[str, Any],
    bins: dict[str, list[float]],
    thresholds: dict[str, Threshold],
    metrics: Metrics,
    *,
    each_class: bool,
    marginals: bool,
) -> Columns:
    """As the caller spells them, from `audit`'s keywords."""
    group, within, predictions = (list(texts(named[k])) for k in ("group", "within", "prediction"))
    if not group:
        raise InputError("no column is given for the groups", hint="give --group COL")
    given = group, within, bins, predictions, thresholds, each_class, marginals
    single = named["label"], named["score"], named["value"], named["sample_weight"]
    return Columns(*given, *single, metrics)


def check_needs(
    columns: Columns, metric: str, requirements: Iterable[Requirement], reading: Mapping[str, Any]
) -> None:
    """Refuse an option whose column is not given, or that another rules out."""
    if not columns.predictions and columns.value is not None and metric == "positive_rate":
        raise InputError("there are values, but no predictions", hint="give --metric mean")
    if columns.thresholds:
        refuse_probabilities(reading)
    if columns.each_class:
        _refuse_two_class_options(columns, reading)
    metrics = columns.metrics
    needs: dict[str, Iterable[str]] = {
        **{f"the rate `{name}`": of.needs for name, of in metrics.asked.items()},
        "an audit" if metric == "positive_rate" else f"--metric {metric}": metrics[metric].needs,
        "--score": () if columns.score is None or metrics.needs_only_scores else ("label",),
        "--threshold": ("prediction",) if columns.thresholds else (),
        "--probabilities": ("prediction",) if reading.get("probabilities") else (),
        "--each-class": ("prediction",) if columns.each_class else (),
    }
    for requirement in requirements:
        needs |= {f"`{name}`": metrics[of].needs for name, of in requirement.measures.items()}
    for needy, roles in needs.items():
        require_columns(columns, needy, roles)


def require_columns(columns: Columns, needy: str, roles: Iterable[str]) -> None:
    for role in sorted(roles):
        if role not in columns.roles:
            raise InputError(f"{needy} needs {_WORDS[role]}", hint=f"give --{role} COL")


def _refuse_two_class_options(columns: Columns, reading: Mapping[str, Any]) -> None:
    given = {
        "--threshold": columns.thresholds,
        "--probabilities": reading.get("probabilities"),
        "--score": columns.score is not None,
        "--positive": texts(reading.get("positive")),
        "--negative": texts(reading.get("negative")),
        "--favourable": reading.get("favourable") == "negative",
    }
    for flag in filter(given.__getitem__, given):
        hint = "each class in turn is the positive one; leave out one of the two"
        raise InputError(f"{flag} and --each-class exclude each other", hint=hint)
