"""The columns that an audit reads, and which measures they allow."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from bl_verify.base.errors import InputError
from bl_verify.fairness.audit.rates import NO_LABELS, NO_PREDICTIONS, NO_SCORES, RATES, NoValue
from bl_verify.fairness.audit.requirements import NAMES, Requirement
from bl_verify.fairness.audit.samples import NEEDS
from bl_verify.fairness.tables.names import quoted
from bl_verify.fairness.tables.reading import texts
from bl_verify.fairness.tables.table import Table

_WORDS = {
    "prediction": "the predictions",
    "label": "the true labels",
    "score": "the scores",
    "value": "the values to average",
}


class Columns(NamedTuple):
    """`bins` has the cuts of those columns of `group` and `within` that are numbers."""

    group: list[str]
    within: list[str]
    bins: dict[str, list[float]]
    prediction: str | None
    label: str | None
    score: str | None
    value: str | None
    weight: str | None

    @property
    def categories(self) -> list[str]:
        return [*self.within, *self.group]

    @property
    def roles(self) -> dict[str, str]:
        """The columns that only some figures need, by their keywords."""
        return {role: column for role in _WORDS if (column := getattr(self, role)) is not None}

    @property
    def lacking(self) -> dict[str, NoValue]:
        """The measures that need a column that is not given."""
        needs = {"auc": NO_SCORES} if self.score is None else {}
        for name in RATES.keys() - {"mean"}:
            if self.prediction is None:
                needs[name] = NO_PREDICTIONS
            elif self.label is None and name != "positive_rate":
                needs[name] = NO_LABELS
        return needs

    @property
    def measures(self) -> list[str]:
        """The others."""
        lacking = {*self.lacking, *(["mean"] if self.value is None else [])}
        return [name for name in (*RATES, "auc") if name not in lacking]

    @property
    def wanted(self) -> list[str | None]:
        return [*self.categories, *self._single]

    @property
    def _single(self) -> tuple[str | None, ...]:
        return self.prediction, self.label, self.score, self.value, self.weight

    def as_spelled_in(self, table: Table) -> Columns:
        group, within = table.columns(self.group), table.columns(self.within)
        for column in set(group) & set(within):
            cause = f"{quoted(column)} is both --group and --within"
            raise InputError(cause, hint="a stratum must have several groups to compare")
        bins = {table.column(name): cuts for name, cuts in self.bins.items()}
        for column in bins.keys() - {*group, *within}:
            cause = f"--bins is for {quoted(column)}, which makes no groups or strata"
            raise InputError(cause, hint="name that column in --group or --within too")
        single = (None if name is None else table.column(name) for name in self._single)
        return Columns(group, within, bins, *single)


def asked_columns(named: Mapping[str, Any], bins: dict[str, list[float]]) -> Columns:
    """As the caller spells them, from `audit`'s keywords."""
    if not (group := list(texts(named["group"]))):
        raise InputError("no column is given for the groups", hint="give --group COL")
    single = (named[keyword] for keyword in (*_WORDS, "sample_weight"))
    return Columns(group, list(texts(named["within"])), bins, *single)


def check_needs(
    columns: Columns, metric: str, requirements: Iterable[Requirement], reading: Mapping[str, Any]
) -> None:
    """Refuse an option whose column is not given."""
    if columns.prediction is None and columns.value is not None and metric == "positive_rate":
        raise InputError("there are values, but no predictions", hint="give --metric mean")
    needs: dict[str, Iterable[str]] = {
        "an audit" if metric == "positive_rate" else f"--metric {metric}": NEEDS[metric],
        "--score": () if columns.score is None else ("label",),
        "--threshold": () if reading.get("threshold") is None else ("prediction",),
        "--probabilities": ("prediction",) if reading.get("probabilities") else (),
    }
    for requirement in requirements:
        needs |= {f"`{name}`": NEEDS[NAMES[name]] for name in requirement.names}
    for needy, roles in needs.items():
        for role in sorted(roles):
            if getattr(columns, role) is None:
                raise InputError(f"{needy} needs {_WORDS[role]}", hint=f"give --{role} COL")
