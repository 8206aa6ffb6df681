"""Predictions from scores: the threshold must be on their scale, and their direction clear."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from bl_verify.base.errors import InputError, Place
from bl_verify.fairness.arguments import as_printed
from bl_verify.fairness.tables.classes import swaps_classes
from bl_verify.fairness.tables.names import quoted
from bl_verify.fairness.tables.table import Table
from bl_verify.fairness.tables.thresholds import PERCENT_FROM

_Floats = NDArray[np.float64]
# How many standard errors below 0 a correlation must be, to show that scores run the other way.
_BEYOND_CHANCE = 3


def reaching(table: Table, column: str, scores: _Floats, threshold: float) -> NDArray[np.bool_]:
    """Which scores reach the threshold. A missing one does not."""
    return scores >= _least_positive(threshold, table.declared(column).bits)


def check_threshold(table: Table, column: str, scores: _Floats, threshold: float) -> str | None:
    """Refuse one on another scale. If it puts every row in one class, a sentence says so."""
    scores = scores[~np.isnan(scores)]
    if not len(scores):
        return None
    low, high = float(scores.min()), float(scores.max())
    positives = np.count_nonzero(reaching(table, column, scores, threshold))
    span = f"column {quoted(column)} runs from {low:.15g} to {high:.15g}"
    is_one_sided = positives in (0, len(scores))
    if (is_one_sided and not _is_near(threshold, low, high)) or _is_a_fraction(threshold, scores):
        cause = f"the threshold {threshold:.15g} is not on the scale of the scores: {span}"
        raise InputError(cause, Place(table.name), _rescaled(threshold, low, high))
    who, side = ("everybody", "at or below") if positives else ("nobody", "above")
    sentence = (
        f"{who} is predicted positive, because the threshold {threshold:.15g} is {side} every "
        f"score: {span}"
    )
    return sentence if is_one_sided else None


def require_both_sides(table: Table, one_sided: str | None) -> None:
    """For a gate: where everyone has the same prediction, any groups are treated alike."""
    if one_sided:
        hint = "no check of fairness can fail then; give a --threshold that lies within the scores"
        raise InputError(one_sided, Place(table.name), hint)


def require_direction(
    table: Table, column: str, scores: _Floats, labels: NDArray[np.bool_] | None
) -> None:
    """A higher score speaks for the positive class. Naming another class as positive does not turn
    the scores round, so where it may have been meant to, the user must say."""
    reading = table.reading
    if reading.favourable == "positive" or not (reading.positive or reading.negative):
        return
    if swaps_classes(table) and reading.favourable is None:
        cause = f"the classes are swapped, so it is not clear which one {quoted(column)} speaks for"
        change = "leave the classes as they are"
    elif labels is not None and _runs_against(scores, labels):
        cause = f"column {quoted(column)} is lower where the label is positive, beyond chance"
        change = "name the other class as the positive one"
    else:
        return
    hint = (
        f"if a high score is bad news, as a risk is, {change} and give --favourable negative; "
        "if it is good news, and speaks for the class that you named, give --favourable positive"
    )
    raise InputError(cause, Place(table.name), hint)


def _runs_against(scores: _Floats, labels: NDArray[np.bool_]) -> bool:
    if not len(scores) or labels.all() or not labels.any() or scores.min() == scores.max():
        return False
    correlation = np.corrcoef(scores / np.abs(scores).max(), labels)[0, 1]
    return bool(correlation * np.sqrt(len(scores)) < -_BEYOND_CHANCE)


def _is_near(threshold: float, low: float, high: float) -> bool:
    """Scores in [0,1] take any threshold there; others, one within a factor of 2 of them."""
    if low >= 0 and high <= 1:
        return 0 <= threshold <= 1
    return min(low / 2, 2 * low) <= threshold <= max(high / 2, 2 * high) or threshold == 0


def _is_a_fraction(threshold: float, scores: _Floats) -> bool:
    """Whether it is a fraction of 1 and they are percentages, though a few may be below it."""
    if not (0 < threshold < 1 and scores.min() >= 0 and PERCENT_FROM < scores.max() <= 100):
        return False
    return bool((scores > 1).mean() >= 0.75 and np.median(scores) > 10)


def _rescaled(threshold: float, low: float, high: float) -> str:
    if threshold > 1 and low <= threshold / 100 <= high:
        return f"for a percentage, give --threshold '{threshold:.15g}%'"
    if low <= threshold * 100 <= high:
        return f"if the scores are percentages, give --threshold {threshold * 100:.15g}"
    if low < threshold < high:
        return "if the scores are counts, give --threshold 1; otherwise, give one on their scale"
    return "give a --threshold that lies within the scores"


def _least_positive(threshold: float, bits: int) -> float:
    """A narrow float reaches the threshold if its digits do, or its exact binary value does."""
    if bits == 64:
        return threshold
    with np.errstate(all="ignore"):
        nearest = np.float16(threshold) if bits == 16 else np.float32(threshold)
    if max(float(nearest), as_printed(nearest)) < threshold:
        return threshold
    return min(threshold, as_printed(np.float32(nearest)))
