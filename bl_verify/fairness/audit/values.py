"""A figure's value, or why it has none; and the measures that compare two sets of rows."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import NamedTuple

from bl_verify.fairness.parity import gap, prule


class NoValue(NamedTuple):
    """Stands where a number has no value, and says why."""

    reason: str


NO_LABELS = NoValue("it needs the true labels (the option `label`)")
NO_PREDICTIONS = NoValue("it needs the predictions (the option `prediction`)")
NO_SCORES = NoValue("it needs the scores and the true labels (the options `score` and `label`)")
NO_VALUES = NoValue("it needs the values (the option `value`)")
NO_CHANCES = NoValue("it needs scores from 0 to 1, which can be read as chances")
BY_ALTERNATIVE = NoValue("each alternative has its own")
BY_CLASS = NoValue("each class has its own")
NOT_GIVEN = (NO_LABELS, NO_PREDICTIONS, NO_SCORES, NO_VALUES, NO_CHANCES, BY_ALTERNATIVE, BY_CLASS)

Value = Fraction | NoValue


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
