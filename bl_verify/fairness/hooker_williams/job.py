"""`hooker_williams`: the criteria of the paper's Section 4.4, for given utilities."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from itertools import islice

from bl_verify.base import limits
from bl_verify.base.replacing import PICTURE
from bl_verify.base.saving import FilePath, writes
from bl_verify.display.figures import default_style, picture_format, save_figure
from bl_verify.fairness.defaults import numpy_defaults
from bl_verify.fairness.fuzzy import exact_truth_value
from bl_verify.fairness.hooker_williams.criteria import welfare
from bl_verify.fairness.hooker_williams.outcome import HookerWilliams
from bl_verify.fairness.tensors import as_column


@numpy_defaults()
@writes(plot=PICTURE)
def hooker_williams(
    utilities: Iterable[float | Fraction | str],
    *,
    delta: float | Fraction | str,
    plot: FilePath | None = None,
) -> HookerWilliams:
    """Compute hw, HW and FairHW exactly. The utilities and `delta` lie in [0,1].

    `plot` draws HW and FairHW over the utilities of two people, at this `delta`.
    """
    if plot is not None:
        picture_format(plot)
    utilities, delta = as_column(utilities), as_column(delta)
    given = islice(utilities.split() if isinstance(utilities, str) else utilities, limits.INDEX + 1)
    exact = [exact_truth_value(f"utility {n}", utility) for n, utility in enumerate(given, 1)]
    outcome = HookerWilliams(welfare(exact, exact_truth_value("delta", delta)))
    if plot is not None:
        with default_style():
            save_figure(outcome.figure(), plot)
    return outcome
