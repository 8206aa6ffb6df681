"""Rates as exact ratios of counts, and the measures that compare two sets of rows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from operator import sub
from typing import NamedTuple

from bl_verify.fairness.parity import gap, prule


class NoValue(NamedTuple):
    """Stands where a number has no value, and says why."""

    reason: str


NO_LABELS = NoValue("it needs the true labels (the option `label`)")
NO_PREDICTIONS = NoValue("it needs the predictions (the option `prediction`)")
NO_SCORES = NoValue("it needs the scores and the true labels (the options `score` and `label`)")
NO_CHANCES = NoValue("it needs scores from 0 to 1, which can be read as chances")
BY_ALTERNATIVE = NoValue("each alternative has its own")
BY_CLASS = NoValue("each class has its own")
NOT_GIVEN = (NO_LABELS, NO_PREDICTIONS, NO_SCORES, NO_CHANCES, BY_ALTERNATIVE, BY_CLASS)

Value = Fraction | NoValue
Amount = Fraction | int
# Some of prediction, label, score and value: the columns that a row has, or that a figure needs.
Roles = frozenset[str]


class Sums(NamedTuple):
    """The weights of some rows, added up. With probabilities for predictions, they are expected.

    The later ones weigh each row's value and its square, and likewise its score minus its label.
    """

    rows: Amount = 0
    predicted: Amount = 0
    positives: Amount = 0
    true_positives: Amount = 0
    value: Amount = 0
    value_squared: Amount = 0
    excess: Amount = 0
    excess_squared: Amount = 0


class Counts(NamedTuple):
    """A set of rows. Each weighs 1 or its sample weight; `squares` adds up the squares."""

    rows: int = 0
    weights: Sums = Sums()
    squares: Sums = Sums()

    def without(self, part: Counts) -> Counts:
        weights = Sums._make(map(sub, self.weights, part.weights))
        return Counts(
            self.rows - part.rows, weights, Sums._make(map(sub, self.squares, part.squares))
        )

    def swapped(self) -> Counts:
        """The same rows, each with the other prediction."""
        weights, squares = (
            of._replace(
                predicted=of.rows - of.predicted, true_positives=of.positives - of.true_positives
            )
            for of in (self.weights, self.squares)
        )
        return Counts(self.rows, weights, squares)


def total(parts: Iterable[Counts]) -> Counts:
    rows, *sums = zip(Counts(), *parts, strict=True)
    return Counts(sum(rows), *(Sums._make(map(sum, zip(*of, strict=True))) for of in sums))


class Rate(NamedTuple):
    """The mean of something over those rows that meet a condition.

    `terms` gives its sum and the rows' weight; `empty` is the reason when the latter is 0. If it is
    not just 0 or 1, `squared` gives the sum of its squares. It lies between `least` and 1. `needs`
    has the columns that it reads.
    """

    words: str
    heading: str
    needs: Roles
    terms: Callable[[Sums], tuple[Amount, Amount]]
    empty: str
    high_is_bad: bool = False
    squared: Callable[[Sums], Amount] | None = None
    least: int = 0

    def of(self, counts: Counts) -> Value:
        part, whole = self.terms(counts.weights)
        return Fraction(part, whole) if whole else self.why_empty(counts)

    def why_empty(self, counts: Counts) -> NoValue:
        if counts.rows and not counts.weights.rows:
            return NoValue("every row has the weight 0")
        return NoValue(self.empty)

    def size(self, counts: Counts) -> float:
        """The rows behind the rate. With weights, it is Kish's effective sample size."""
        whole, squares = self.terms(counts.weights)[1], self.terms(counts.squares)[1]
        return round(float(whole * whole / squares), 9) if squares else 0


_BOTH = frozenset({"label", "prediction"})
_SCORED = frozenset({"label", "score"})
_NO_ROWS = "there are no rows"
_NO_NEGATIVES, _NO_POSITIVES = "no row has a negative label", "no row has a positive label"


def _true_negatives(c: Sums) -> Amount:
    return c.rows - c.positives - c.predicted + c.true_positives


RATES = {
    "positive_rate": Rate(
        "positive rate",
        "positive rate",
        frozenset({"prediction"}),
        lambda c: (c.predicted, c.rows),
        _NO_ROWS,
    ),
    "fpr": Rate(
        "false positive rate",
        "FPR",
        _BOTH,
        lambda c: (c.predicted - c.true_positives, c.rows - c.positives),
        _NO_NEGATIVES,
        high_is_bad=True,
    ),
    "fnr": Rate(
        "false negative rate",
        "FNR",
        _BOTH,
        lambda c: (c.positives - c.true_positives, c.positives),
        _NO_POSITIVES,
        high_is_bad=True,
    ),
    "tpr": Rate(
        "true positive rate",
        "TPR",
        _BOTH,
        lambda c: (c.true_positives, c.positives),
        _NO_POSITIVES,
    ),
    "tnr": Rate(
        "true negative rate",
        "TNR",
        _BOTH,
        lambda c: (_true_negatives(c), c.rows - c.positives),
        _NO_NEGATIVES,
    ),
    "ppv": Rate(
        "positive predictive value",
        "PPV",
        _BOTH,
        lambda c: (c.true_positives, c.predicted),
        "no row is predicted positive",
    ),
    "npv": Rate(
        "negative predictive value",
        "NPV",
        _BOTH,
        lambda c: (_true_negatives(c), c.rows - c.predicted),
        "no row is predicted negative",
    ),
    "fdr": Rate(
        "false discovery rate",
        "FDR",
        _BOTH,
        lambda c: (c.predicted - c.true_positives, c.predicted),
        "no row is predicted positive",
        high_is_bad=True,
    ),
    "accuracy": Rate(
        "accuracy",
        "accuracy",
        _BOTH,
        lambda c: (c.true_positives + _true_negatives(c), c.rows),
        _NO_ROWS,
    ),
    "base_rate": Rate(
        "base rate",
        "base rate",
        frozenset({"label"}),
        lambda c: (c.positives, c.rows),
        _NO_ROWS,
    ),
    "calibration": Rate(
        "calibration",
        "calibration",
        _SCORED,
        lambda c: (c.excess, c.rows),
        _NO_ROWS,
        squared=lambda c: c.excess_squared,
        least=-1,
    ),
    # A mean is most often that of an error.
    "mean": Rate(
        "mean",
        "mean",
        frozenset({"value"}),
        lambda c: (c.value, c.rows),
        _NO_ROWS,
        high_is_bad=True,
        squared=lambda c: c.value_squared,
    ),
}
METRICS = {**{name: rate.words for name, rate in RATES.items()}, "auc": "area under the ROC curve"}
NEEDS = {**{name: rate.needs for name, rate in RATES.items()}, "auc": _SCORED}
# These may be negative. So they have no ratio, and are no truth values.
SIGNED = frozenset(name for name, rate in RATES.items() if rate.least < 0)


def size_behind(measure: str, counts: Counts) -> float:
    """The rows of a rate's denominator; for AUC, those of the smaller class."""
    return min(
        RATES[name].size(counts) for name in (("tpr", "fpr") if measure == "auc" else [measure])
    )


def both(measure: Callable[[Fraction, Fraction], Fraction], first: Value, second: Value) -> Value:
    """The measure of two values, or the first of them that is undefined."""
    if isinstance(first, NoValue):
        return first
    return second if isinstance(second, NoValue) else measure(first, second)


def disparities(own: Mapping[str, Value], other: Mapping[str, Value]) -> dict[str, Value]:
    """The measures of the paper's Section 2.1. Gaps are sizes, so they never cancel."""
    fpr, tpr, ppv = (both(gap, own[name], other[name]) for name in ("fpr", "tpr", "ppv"))
    ratios = (both(prule, own[name], other[name]) for name in ("fpr", "tpr"))
    return {
        "prule": both(prule, own["positive_rate"], other["positive_rate"]),
        "cv": both(gap, own["positive_rate"], other["positive_rate"]),
        "fpr_gap": fpr,
        "equal_opportunity_gap": tpr,
        "equalized_odds_gap": both(max, fpr, tpr),
        "equalized_odds_ratio": both(min, *ratios),
        "predictive_parity_gap": ppv,
        "disparate_mistreatment": both(lambda a, b: a + b, fpr, tpr),
    }
