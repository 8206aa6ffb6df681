"""The arrays of PyTorch, JAX and the like, as the plain numpy arrays that they hold."""

from __future__ import annotations

import math
from typing import Any


def as_numpy(given: Any) -> Any:
    """A tensor's values, at their own precision, with no gradient. Anything else is unchanged."""
    if isinstance(given, list | tuple):
        holds_tensors = any(map(_is_tensor_type, set(map(type, given))))
        return list(map(as_numpy, given)) if holds_tensors else given
    is_bfloat = str(getattr(given, "dtype", "")).endswith("bfloat16")
    if not is_bfloat and not _is_tensor_type(type(given)):
        return given
    import numpy as np

    if hasattr(given, "detach"):
        given = given.detach().cpu().to_dense()
        given = given.float() if is_bfloat else given
    array = np.asarray(given)
    if is_bfloat:
        levels, codes = np.unique(array.astype(np.float64), return_inverse=True)
        array = np.array(list(map(_widened, levels.tolist())))[codes].reshape(array.shape)
    return array[()]


def as_column(given: Any) -> Any:
    """Like `as_numpy`; and a matrix, a frame or a nested list of one column is that column."""
    given = as_numpy(given)
    if isinstance(given, list | tuple):
        is_nested = given and all(map(_holds_one, given))
        return [as_numpy(row)[0] for row in given] if is_nested else given
    if tuple(getattr(given, "shape", ()))[1:] != (1,):
        return given
    if hasattr(given, "iloc"):
        return given.iloc[:, 0]
    if hasattr(given, "column_names"):
        return given.column(0)
    return given.A1 if hasattr(given, "A1") else given[:, 0]


def _holds_one(row: object) -> bool:
    return len(row) == 1 if isinstance(row, list | tuple) else getattr(row, "shape", ()) == (1,)


def _is_tensor_type(kind: type) -> bool:
    is_array = hasattr(kind, "detach") or hasattr(kind, "__array_namespace__")
    return is_array and not kind.__module__.startswith("numpy")


def _widened(value: float) -> float:
    """numpy has no bfloat16. As any narrow float, it reaches both its digits and its own value."""
    if not math.isfinite(value):
        return value
    for digits in range(1, 5):
        fraction, exponent = math.frexp(short := float(f"{value:.{digits}g}"))
        if math.ldexp(round(fraction * 256), exponent - 8) == value:
            return max(short, value)
    return value
