"""Several thresholds for one column of scores, any of which may be the median."""

from __future__ import annotations

import re
from collections.abc import Iterable
from math import inf
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from bl_verify.base.errors import InputError
from bl_verify.fairness.tables.names import quoted
from bl_verify.fairness.tables.reading import read_threshold
from bl_verify.fairness.tensors import as_numpy

if TYPE_CHECKING:
    from numpy.typing import NDArray

Threshold = float | Literal["median"]
# Texts whose comma may be a decimal mark or a thousands mark, and so need not part two thresholds.
_ONE_NUMBER = r"[-+]?\d+,\d+ ?%?|(.*,)?[-+]?0,\d+%?(,.*)?|[-+]?\d{1,3}(,\d{3})+\.\d*|.*,0\d.*"
# Where scores pass this, they may be percentages, and a threshold below 1 a slip.
PERCENT_FROM = 10
# Sums of weights that differ by less than this share are equal but for rounding.
_ROUNDING = 1e-12


class ScoreCut(NamedTuple):
    """Where scores were cut. `one_sided` says so if that puts every row in one class.

    For a median, `tied` counts the rows that have that very score, and `above` is the next score.
    """

    threshold: float
    one_sided: str | None
    tied: int = 0
    above: float | None = None

    @property
    def splits_a_tie(self) -> bool:
        """Whether several rows could as well have been negative."""
        return self.tied > 1 and self.above is not None


def read_thresholds(given: Any) -> dict[str, Threshold]:
    """By name, from nothing, one or several. A text may list several, with commas."""
    if given is None:
        return {}
    given = as_numpy(given)
    is_several = isinstance(given, Iterable) and getattr(given, "ndim", 1) > 0
    names: dict[Threshold, str] = {}
    for each in given if is_several and not isinstance(given, str | bytes) else [given]:
        for part in _parts(each) if isinstance(each, str) else [as_numpy(each)]:
            if isinstance(part, str) and part.lower() == "median":
                names.setdefault("median", "median")
            else:
                names.setdefault(read_threshold(part, " or `median`"), str(part))
    return {name: threshold for threshold, name in names.items()}


def _parts(text: str) -> list[str]:
    if re.fullmatch(_ONE_NUMBER, text.strip()):
        cause = f"the comma in {quoted(text)} may be within a number, or between thresholds"
        hint = "write a number with a point, and repeat --threshold for each one"
        raise InputError(cause, hint=hint)
    return [part.strip() for part in text.split(",")]


def median_cut(column: str, scores: NDArray[Any], weights: NDArray[Any] | None) -> ScoreCut:
    """Of one or more scores. Weights are positive, and a whole one is so many rows.

    Without weights, the scores are reordered, which saves a copy of them.
    """
    median, one_sided = _median(scores, weights), None
    if scores.min() == median:
        one_sided = (
            f"everybody is predicted positive, because the median {median:.15g} is also the "
            f"lowest score in column {quoted(column)}"
        )
    above, is_tied = float(scores.min(where=scores > median, initial=inf)), scores == median
    tied = is_tied.sum() if weights is None or (weights % 1).any() else weights[is_tied].sum()
    return ScoreCut(median, one_sided, int(tied), None if above == inf else above)


def _median(scores: NDArray[Any], weights: NDArray[Any] | None) -> float:
    import numpy as np

    if weights is None:
        middle = [(len(scores) - 1) // 2, len(scores) // 2]
        scores.partition(middle)
        low, high = scores[middle].tolist()
    else:
        order = np.argsort(scores)
        below = np.cumsum(weights[order] / weights.max(), dtype=np.longdouble)
        halves = below[-1] / 2 * np.array([1 - _ROUNDING, 1 + _ROUNDING])
        low, high = scores[order[np.searchsorted(below, halves)]].tolist()
    # Halfway between 0.1 and 0.2 is 0.15, and between two neighbouring floats there is none.
    halfway = float(f"{low / 2 + high / 2:.15g}")
    return halfway if low < halfway < high else float(high)
