"""Several thresholds for one column of scores, any of which may be the median."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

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


def median_of(scores: NDArray[Any], weights: NDArray[Any] | None) -> float:
    """Of one or more scores. Weights are positive, and a whole one is so many rows."""
    import numpy as np

    if weights is None:
        middle = [(len(scores) - 1) // 2, len(scores) // 2]
        low, high = np.partition(scores, middle)[middle].tolist()
    else:
        order = np.argsort(scores)
        below = np.cumsum(weights[order] / weights.max(), dtype=np.longdouble)
        halves = below[-1] / 2 * np.array([1 - _ROUNDING, 1 + _ROUNDING])
        low, high = scores[order[np.searchsorted(below, halves)]].tolist()
    # Halfway between 0.1 and 0.2 is 0.15, and between two neighbouring floats there is none.
    halfway = float(f"{low / 2 + high / 2:.15g}")
    return halfway if low < halfway < high else float(high)
