"""Numbers as people write them: with a decimal comma, thousands marks or a per cent sign."""

from __future__ import annotations

import math
import re
import struct
from fractions import Fraction

from bl_verify.fairness.tables.names import loose

_NO_VALUE = frozenset({"", "na", "n/a", "#n/a", "nan", "-nan", "null", "none", "<na>", "?"})
_PLAIN = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?")
_SWAP_MARKS = str.maketrans(",.", ".,")


def is_missing(cell: str) -> bool:
    """Whether a cell that should hold a number or a class says that it has none."""
    return loose(cell) in _NO_VALUE


def number(cell: str, decimal: str) -> float | None:
    """The finite number that a cell spells, when the decimal mark is `point` or `comma`."""
    digits = digits_of(cell, decimal)
    return float(digits) if digits and math.isfinite(float(digits)) else None


def digits_of(cell: str, decimal: str) -> str | None:
    """That number as Python writes one, with all its digits."""
    text = (cell.strip().lower() if cell.isascii() else loose(cell)).replace("−", "-")
    if decimal == "comma":
        text = text.translate(_SWAP_MARKS)
    digits = text.removesuffix("%").rstrip()
    if _GROUPED.fullmatch(digits):
        digits = digits.replace(",", "")
    if text.endswith("%"):
        digits += "e-2"
    return digits if len(digits) <= 1000 and _PLAIN.fullmatch(digits) else None


def fraction(cell: str) -> Fraction | None:
    """Only for a saved population: in another table, 1/3 may be a date."""
    return Fraction(cell) if re.fullmatch("[0-9]{1,300}/[1-9][0-9]{0,299}", cell) else None


def unwidened(value: float) -> float:
    """0.1 for 0.10000000149011612, which is what Python makes of the 32-bit float 0.1."""
    if value.is_integer() or not abs(value) < 2**24 or _narrowed(value) != value:
        return value
    shortened = (float(f"{value:.{digits}g}") for digits in range(1, 10))
    return next(short for short in shortened if _narrowed(short) == value)


def _narrowed(value: float) -> float:
    return float(struct.unpack("f", struct.pack("f", value))[0])


def any_number(cell: str) -> float | None:
    """The number that a cell spells with either decimal mark; the point comes first."""
    value = number(cell, "point")
    return number(cell, "comma") if value is None else value
