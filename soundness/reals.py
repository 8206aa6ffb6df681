"""Real variables. Each name has its bounds once and for all, so a tree need not carry them."""

from __future__ import annotations

import re
from fractions import Fraction
from random import Random

from soundness.forms import FORMS

_BOUNDS = {
    "any": (),
    "nonneg": ((">=", "0"),),
    "pos": ((">", "0"),),
    "large": ((">=", "1"),),
    "minus": (("<", "-1/2"),),
    "inner": ((">", "0"), ("<", "1")),
    "wide": ((">=", "-1"), ("<", "2")),
}
# `rpos` and `spos` are positive, and so is each member of `Rpos` and `Spos`.
SCALARS = tuple(letter + kind for kind in _BOUNDS for letter in "rs")
FAMILIES = tuple(name.capitalize() for name in SCALARS)
_BY_NAME = {name: _BOUNDS[name[1:]] for name in (*SCALARS, *FAMILIES)}
_SIZES = [
    Fraction(x) for x in ("0", "1/64", "1/4", "1/2", "3/4", "1", "3/2", "2", "3", "8", "1024")
]


def is_real(name: str) -> bool:
    """Of a variable, or of a member such as `Rpos[2]`."""
    return name.partition("[")[0] in _BY_NAME


def bounds_of(name: str) -> tuple[tuple[str, str], ...]:
    return _BY_NAME[name.partition("[")[0]]


def is_allowed(name: str, value: Fraction) -> bool:
    bounds = bounds_of(name) if is_real(name) else ((">=", "0"), ("<=", "1"))
    return all(FORMS[relation].value(value, Fraction(end)) for relation, end in bounds)


def drawn(name: str, random: Random) -> Fraction:
    """Of either sign and any size, and often at an end."""
    return random.choice([x for size in _SIZES for x in (size, -size) if is_allowed(name, x)])


def declarations(text: str) -> list[str]:
    """What follows `real`, for each such name in the text."""
    found = []
    for name in sorted(_BY_NAME.keys() & {*re.findall(r"\w+", text)}):
        *first, last = [" ".join(bound) for bound in _BY_NAME[name]] or [""]
        before = "".join(f"{x.split()[1]} {x.split()[0].replace('>', '<')} " for x in first)
        found.append(f"{before}{name}{'[]' * (name in FAMILIES)} {last}".strip())
    return found
