"""Numbers cut into bins. A cut belongs to the bin above it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise

from bl_verify.base.errors import InputError
from bl_verify.fairness.tables.names import quoted
from bl_verify.fairness.tables.numbers import is_missing, number

_FEW_VALUES = 12
# The least and the greatest number in each bin that has any.
Ranges = dict[str, tuple[float, float]]


def read_cuts(given: object) -> dict[str, list[float]]:
    """Each column's cuts, from a list of numbers or a text such as `25,45`."""
    if not isinstance(given, Mapping):
        raise InputError("--bins must name a column", hint="give --bins age=25,45")
    return {str(column): _cuts(str(column), cuts) for column, cuts in given.items()}


def _cuts(column: str, given: object) -> list[float]:
    parts = given.split(",") if isinstance(given, str) else given
    spelled = [number(str(part), "point") for part in parts] if isinstance(parts, Iterable) else []
    cuts = [cut for cut in spelled if cut is not None]
    if not cuts or cuts != spelled or any(low >= high for low, high in pairwise(cuts)):
        cause = f"the cuts of {quoted(column)} must be a list of rising, finite numbers"
        hint = "the first and last bins have no end: for three bins, give --bins age=25,45"
        raise InputError(f"{cause}, not {quoted(str(given))}", hint=hint)
    return cuts


def bin_names(cuts: Sequence[float]) -> list[str]:
    ends = [_spelled(cut) for cut in cuts]
    inner = [f"{low} to under {high}" for low, high in pairwise(ends)]
    return [f"under {ends[0]}", *inner, f"{ends[-1]} and over"]


def _spelled(cut: float) -> str:
    return repr(cut).removesuffix(".0")


def suggest_bins(column: str, names: Collection[str]) -> list[str]:
    """A note, if a column's categories are many numbers."""
    if len(names) <= _FEW_VALUES:
        return []
    spelled = [number(name, "point") for name in names if not is_missing(name.strip("()"))]
    values = sorted({value for value in spelled if value is not None})
    if len(values) <= _FEW_VALUES or len(values) < 0.9 * len(spelled):
        return []
    cuts = ",".join(_spelled(values[len(values) * third // 3]) for third in (1, 2))
    name = column if re.fullmatch(r"\w+", column) else "COL"
    return [
        f"column {quoted(column)} has {len(values):,} numbers, and each is a group of its own; "
        f"to compare ranges, cut it into bins, as with --bins {name}={cuts}"
    ]
