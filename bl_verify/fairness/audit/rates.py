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
NOT_GIVEN = (NO_LABELS, NO_PREDICTIONS, NO_SCORES)

Value = Fraction | NoValue
Amount = Fraction | int


class Sums(NamedTuple):
    """The weights of some rows, added up. With probabilities for predictions, they are expected.

    The last two weigh each row's value, and its square.
    """

    rows: Amount = 0
    predicted: Amount = 0
    positives: Amount = 0
    true_positives: Amount = 0
    value: Amount = 0
    value_squared: Amount = 0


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
    """`terms` gives the numerator and denominator; `empty` is the reason when the latter is 0."""

    words: str
    terms: Callable[[Sums], tuple[Amount, Amount]]
    empty: str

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


RATES = {
    "positive_rate": Rate("positive rate", lambda c: (c.predicted, c.rows), "there are no rows"),
    "fpr": Rate(
        "false positive rate",
        lambda c: (c.predicted - c.true_positives, c.rows - c.positives),
        "no row has a negative label",
    ),
    "fnr": Rate(
        "false negative rate",
        lambda c: (c.positives - c.true_positives, c.positives),
        "no row has a positive label",
    ),
    "tpr": Rate(
        "true positive rate",
        lambda c: (c.true_positives, c.positives),
        "no row has a positive label",
    ),
    "ppv": Rate(
        "positive predictive value",
        lambda c: (c.true_positives, c.predicted),
        "no row is predicted positive",
    ),
    "accuracy": Rate(
        "accuracy",
        lambda c: (c.rows - c.positives - c.predicted + 2 * c.true_positives, c.rows),
        "there are no rows",
    ),
    "mean": Rate("mean", lambda c: (c.value, c.rows), "there are no rows"),
}
METRICS = {**{name: rate.words for name, rate in RATES.items()}, "auc": "area under the ROC curve"}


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
    return {
        "prule": both(prule, own["positive_rate"], other["positive_rate"]),
        "cv": both(gap, own["positive_rate"], other["positive_rate"]),
        "fpr_gap": fpr,
        "equal_opportunity_gap": tpr,
        "equalized_odds_gap": both(max, fpr, tpr),
        "predictive_parity_gap": ppv,
        "disparate_mistreatment": both(lambda a, b: a + b, fpr, tpr),
    }
