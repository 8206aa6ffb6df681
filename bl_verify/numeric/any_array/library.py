"""An array library, with the type and the device of one call, and arithmetic that is safe in it.

`where` gives the branch not taken a gradient of 0, and 0 × ∞ is NaN. So no operation may have an
infinite slope, even at a point where its value is not used.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from array_api_compat import array_namespace, device, is_array_api_obj, is_numpy_array

from bl_verify.base.errors import InputError
from bl_verify.numeric.inputs import doubles
from bl_verify.numeric.refusals import not_real

Tensor = Any


class Library:
    def __init__(self, arrays: Sequence[Tensor]) -> None:
        try:
            self.xp: Any = array_namespace(*arrays)
        except TypeError:
            kinds = ", ".join(sorted({type(array).__module__.split(".")[0] for array in arrays}))
            cause = f"these arrays are of different libraries: {kinds}"
            raise InputError(cause, hint="use one library; numpy mixes with any") from None
        xp = self.xp
        floats = [array.dtype for array in arrays if xp.isdtype(array.dtype, "real floating")]
        self._dtype = xp.result_type(*floats) if floats else xp.asarray(0.0).dtype
        self._device = device(arrays[0])
        self._limits = xp.finfo(self._dtype)
        self.epsilon = float(self._limits.eps)

    def read(self, name: str, given: Any) -> Tensor:
        if _is_foreign(given):
            if not self.xp.isdtype(given.dtype, ("bool", "integral", "real floating")):
                raise not_real(name)
            return self.xp.astype(given, self._dtype)
        if isinstance(given, list | tuple) and any(map(_is_foreign, given)):
            rows = [self.read(name, row) for row in given]
            if len({tuple(row.shape) for row in rows}) > 1:
                raise InputError(f"the rows of `{name}` have different shapes")
            return self.xp.stack(rows)
        return self.constant(np.array(doubles(name, given)))

    def constant(self, value: Any) -> Tensor:
        return self.xp.asarray(value, dtype=self._dtype, device=self._device)

    def where(self, condition: Tensor, then: Tensor | float, otherwise: Tensor | float) -> Tensor:
        both = (self.constant(x) if isinstance(x, float | int) else x for x in (then, otherwise))
        return self.xp.where(condition, *both)

    def clip(self, x: Tensor, low: float = 0.0, high: float = 1.0) -> Tensor:
        """Unlike a maximum, this keeps the whole gradient at the ends."""
        return self.where(x < low, low, self.where(x > high, high, x))

    def sqrt(self, x: Tensor) -> Tensor:
        """0, with no slope, from 0 down."""
        return self.where(x > 0, self.xp.sqrt(self.where(x > 0, x, 1.0)), 0.0)

    def log(self, x: Tensor) -> Tensor:
        """0, with no slope, from 0 down."""
        return self.xp.log(self.where(x > 0, x, 1.0))

    def exp(self, x: Tensor) -> Tensor:
        """Where it overflows, it has no slope."""
        overflows = x >= math.log(float(self._limits.max)) - 1e-3
        return self.where(overflows, math.inf, self.xp.exp(self.where(overflows, 0.0, x)))

    def power(self, x: Tensor, exponent: Tensor) -> Tensor:
        """0, with no slope, from a base of 0 down."""
        return self.where(x > 0, self.where(x > 0, x, 1.0) ** exponent, 0.0)

    def divide(self, top: Tensor, bottom: Tensor) -> Tensor:
        """Where `bottom` is 0, some finite value.

        The slope is computed from the square of `bottom`, which a saturated sigmoid is small
        enough to lose. So both sides are first scaled until a small `bottom` is near 1.
        """
        xp, smallest = self.xp, float(self._limits.smallest_normal)
        bottom = self.where(bottom == 0, 1.0, bottom)
        size = self.where(xp.abs(bottom) < self.epsilon, xp.abs(bottom), 1.0)
        scale = 2.0 ** -xp.floor(xp.log2(self.clip(size, smallest)))
        # No float holds the slope at a subnormal divisor. This rounding is exact, and stops it.
        top, bottom = (
            self.where(size < smallest, xp.round(x / self.epsilon) * self.epsilon, x)
            for x in (top * scale, bottom * scale)
        )
        return top / bottom

    def first(self, flags: Tensor) -> tuple[int, ...] | None:
        """The first place that is true. None if there is none, or a compiler hides the values."""
        xp = self.xp
        try:
            if not xp.any(flags):
                return None
        except (TypeError, ValueError, RuntimeError):  # Each library has its own.
            return None
        flat = xp.reshape(xp.astype(flags, xp.int8), (math.prod(flags.shape),))
        return tuple(map(int, np.unravel_index(int(xp.argmax(flat)), tuple(flags.shape))))


def library_of(values: Sequence[Any]) -> Library | None:
    """That of the arrays among these, or in lists among them; None if all are numpy's."""
    parts = (x for v in values for x in (v if isinstance(v, list | tuple) else [v]))
    foreign = list(filter(_is_foreign, parts))
    return Library(foreign) if foreign else None


def _is_foreign(value: Any) -> bool:
    return is_array_api_obj(value) and not is_numpy_array(value)
