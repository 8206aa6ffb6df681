"""What an audit can compare: the rates of axioms/rates.bl, the AUC, and a user's own rates."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache, cached_property
from typing import NamedTuple

from bl_verify.fairness.audit.counts import Counts, Roles, Statistic
from bl_verify.fairness.audit.rates import Rate
from bl_verify.fairness.audit.spans import Reach
from bl_verify.fairness.fuzzy import shipped_module
from bl_verify.language.arguments import Reader

# Each one's words, and its heading where that differs.
_WORDS = {
    "positive_rate": ("positive rate",),
    "fpr": ("false positive rate", "FPR"),
    "fnr": ("false negative rate", "FNR"),
    "tpr": ("true positive rate", "TPR"),
    "tnr": ("true negative rate", "TNR"),
    "ppv": ("positive predictive value", "PPV"),
    "npv": ("negative predictive value", "NPV"),
    "fdr": ("false discovery rate", "FDR"),
    "accuracy": ("accuracy",),
    "base_rate": ("base rate",),
    "calibration": ("calibration",),
    "mean": ("mean",),
}
# A `def mean` would hide the function.
_DEFINED_AS = {"mean": "mean_value"}
_SCORED: Roles = frozenset({"label", "score"})


class Metric(NamedTuple):
    """Only the AUC has no `rate`. `source` is the `def` of a user's own."""

    name: str
    words: str
    heading: str
    rate: Rate | None
    source: str | None = None

    @property
    def needs(self) -> Roles:
        return self.rate.needs if self.rate else _SCORED

    @property
    def reach(self) -> Reach:
        return self.rate.reach if self.rate else (Fraction(0), Fraction(1))

    @property
    def is_signed(self) -> bool:
        """It then has no ratio, and is no truth value."""
        return bool(self.rate and self.rate.is_signed)

    @property
    def has_interval(self) -> bool:
        return self.rate is None or self.rate.mean is not None

    def size(self, counts: Counts) -> float:
        """The rows of a rate's denominator; for AUC, those of the smaller class."""
        return self.rate.size(counts) if self.rate else min(class_sizes(counts))


class Metrics(Mapping[str, Metric]):
    """Those of one audit, by name. `asked` names the ones that `--rate` gave.

    `hidden` has further rates to count for, which are not listed: a definition's averages.
    """

    def __init__(self, asked: Iterable[Metric] = (), hidden: Iterable[Rate] = ()) -> None:
        self.asked = {metric.name: metric for metric in asked}
        self._all = built_in() | self.asked
        self.rates = {name: of.rate for name, of in self._all.items() if of.rate}
        self._counted = [*self.rates.values(), *hidden]
        self.needs = {_SCORED, *(rate.needs for rate in self._counted)}
        self.reads_outside = any(rate.reads_outside for rate in self.rates.values())

    def __getitem__(self, name: str) -> Metric:
        return self._all[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)

    @cached_property
    def needs_only_scores(self) -> bool:
        """Whether some rate has a use for scores with no labels."""
        return any("score" in needs and "label" not in needs for needs in self.needs)

    def statistics(self, roles: Iterable[str]) -> list[Statistic]:
        """What must be added up for the rates that these columns allow."""
        given = frozenset(roles)
        rates = (rate for rate in self._counted if rate.needs <= given)
        return list(dict.fromkeys(each for rate in rates for each in rate.statistics))


@cache
def built_in() -> dict[str, Metric]:
    reader = Reader(modules=[shipped_module("rates.bl")], event="A")
    found = {
        name: Metric(name, of[0], of[-1], Rate(reader.term(f"{_DEFINED_AS.get(name, name)}(A)")))
        for name, of in _WORDS.items()
    }
    return found | {"auc": Metric("auc", "area under the ROC curve", "AUC", None)}


def built_in_rate(name: str) -> Rate:
    rate = built_in()[name].rate
    assert rate is not None, "the AUC is no rate"
    return rate


def class_sizes(counts: Counts) -> tuple[float, float]:
    """The effective numbers of rows with a positive and with a negative label."""
    return built_in_rate("tpr").size(counts), built_in_rate("fpr").size(counts)
