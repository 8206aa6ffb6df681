"""Checks of the numbers that a job is given."""

from __future__ import annotations

import math
from numbers import Integral, Real
from typing import SupportsFloat

from bl_verify.base.errors import InputError
from bl_verify.base.flags import option_name
from bl_verify.fairness.tensors import as_numpy


def whole(flag: str, given: object, least: int, most: int = 2**63 - 1) -> int:
    if (
        isinstance(given, bool)
        or not isinstance(given, Integral)
        or not least <= int(given) <= most
    ):
        span = f"from {least} up" if most == 2**63 - 1 else f"from {least} to {most:,}"
        raise InputError(f"{option_name(flag)} must be a whole number {span}, not {given!r}")
    return int(given)


def between(flag: str, given: object, high: float = math.inf, hint: str | None = None) -> float:
    """A number strictly between 0 and `high`."""
    if isinstance(given, bool) or not isinstance(given, Real) or not 0 < float(given) < high:
        span = "above 0" if high == math.inf else f"above 0 and below {high:,.0f}"
        raise InputError(f"{option_name(flag)} must be a number {span}, not {given!r}", hint=hint)
    return as_printed(given)


def as_printed(number: SupportsFloat) -> float:
    """A float means its digits at its own precision, as a cell does: `float32(0.1)` is 0.1."""
    number = as_numpy(number)
    is_numpy_float = getattr(getattr(number, "dtype", None), "kind", None) == "f"
    return float(str(number)) if is_numpy_float else float(number)
