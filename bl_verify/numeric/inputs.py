"""The arrays given for variables: read as doubles, broadcast, and held to their ranges."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from itertools import combinations
from math import prod
from types import EllipsisType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bl_verify.base.errors import InputError, did_you_mean
from bl_verify.logic.variables import UNIT_INTERVAL, VariableRange, variable_named
from bl_verify.numeric.refusals import not_real, outside

Array = NDArray[Any]
# As unsigned integers, the doubles in [0,1] are exactly those up to this, bar -0.0.
_BITS_OF_ONE = np.float64(1).view(np.uint64)


def usage(names: tuple[str, ...]) -> str:
    return f"the variables are: {', '.join(names[:20]) or 'none'}{', …' if len(names) > 20 else ''}"


def read_arrays(
    names: tuple[str, ...], given: Mapping[str, ArrayLike], read: Callable[[str, Any], Array]
) -> dict[str, Array]:
    """An array for each name, in order. `B` may stand for all of `B[1]`, `B[2]` and so on."""
    _require_one_pairing(given)
    arrays = {name: read(name, values) for name, values in given.items()}
    for name in arrays.keys() - names:
        members = sorted((m for m in names if m.startswith(f"{name}[")), key=variable_named)
        if not members:
            hint = did_you_mean(name, names) or usage(names)
            raise InputError(f"there is no variable `{name}`", hint=hint)
        if arrays.keys() & members:
            raise InputError(f"`{name}` is given both whole and in part", hint=usage(names))
        for member, at in zip(members, _positions(name, members, arrays[name], names), strict=True):
            index: tuple[int | EllipsisType, ...] = (*at, ...)
            arrays[member] = arrays[name][index]
    for name in names:
        if name not in arrays:
            raise InputError(f"`{name}` has no value", hint=usage(names))
    return {name: arrays[name] for name in names}


def _positions(
    family: str, members: list[str], array: Array, names: tuple[str, ...]
) -> list[tuple[int, ...]]:
    """Where each member is: along the first axis, or with an axis for each of its indices."""
    indices = zip(*(variable_named(member).indices for member in members), strict=True)
    box = tuple(len({*each}) for each in indices)
    is_table = len(box) > 1 and prod(box) == len(members)
    for shape in [(len(members),), *([box] if is_table else [])]:
        if tuple(array.shape[: len(shape)]) == shape:
            return list(np.ndindex(shape))
    cause = f"`{family}` needs one row for each of its {len(members)} variables"
    cause += f", or a shape that starts with {box}" if is_table else ""
    raise InputError(f"{cause}, but has the shape {array.shape}", hint=usage(names))


def common_shape(arrays: dict[str, Array]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*{array.shape for array in arrays.values()})
    except ValueError:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise InputError(f"these shapes do not broadcast: {shapes}") from None


def flattened(array: Array, shape: tuple[int, ...]) -> Array:
    """The array broadcast to the shape, in one dimension. A single value is not copied."""
    if array.size == 1:
        return np.broadcast_to(array.reshape(()), prod(shape))
    return np.broadcast_to(array, shape).reshape(-1)


def _require_one_pairing(given: Mapping[str, Any]) -> None:
    """pandas pairs rows by label, and numpy by position. Where both can, they must agree."""
    series = [(n, s.index) for n, s in given.items() if hasattr(type(s), "iloc") and s.ndim == 1]
    for (first, index), (second, other) in combinations(series, 2):
        if not index.equals(other) and not set(index).isdisjoint(other):
            cause = f"the indexes of `{first}` and `{second}` differ, so rows pair in two ways"
            hint = (
                "to pair them by position, give each one's `.to_numpy()`; to pair them by index, "
                "give one the other's order, with `.reindex(other.index)`"
            )
            raise InputError(cause, hint=hint)


def doubles(name: str, given: ArrayLike, landmarks: Iterable[float] = ()) -> Array:
    """A narrow float that prints as one of the `landmarks` is that number, as in numpy's `>=`."""
    try:
        if np.ma.is_masked(given) or (array := np.asarray(given)).dtype.kind not in "biufO":
            raise TypeError
        wide = np.asarray(array, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise not_real(name) from None
    if array.dtype in (np.float16, np.float32):
        for number in landmarks:
            if 0 < number < 1 and float(str(narrow := array.dtype.type(number))) == number:
                wide[array == narrow] = number
    return wide


def require_within(range: VariableRange, name: str, part: Array, whole: Array) -> None:
    """Refuse the whole array unless each value in this part of it is in the range."""
    is_unit = range is UNIT_INTERVAL and part.size
    if is_unit and np.maximum.reduce(part.view(np.uint64), axis=None) <= _BITS_OF_ONE:
        return
    if not within(range, part).all():
        at = tuple(np.argwhere(~within(range, whole))[0])
        raise outside(range, name, at, whole[at])


def within(range: VariableRange, x: Any) -> Any:
    """Where an array of any library has values in the range. No range has NaN or an infinity."""
    low, high = range.low, range.high
    least = nearest_float(low.number) if low else -np.inf
    most = nearest_float(high.number) if high else np.inf
    above = x >= least if low and not low.is_strict else x > least
    return above & (x <= most if high and not high.is_strict else x < most)


def nearest_float(number: Fraction) -> float:
    return float(number) if abs(number) < 10**308 else np.inf if number > 0 else -np.inf


def are_plain(values: Iterable[Any]) -> bool:
    """Whether these are surely no arrays of another library, which spares numpy's users a look."""
    kinds: set[type] = set()
    for value in values:
        kinds.update(map(type, value) if isinstance(value, list | tuple) else [type(value)])
    return kinds <= {np.ndarray, np.float64, float, int, bool, list, tuple}
