"""The laws that instances and near misses start from. Nothing relies on their being true.

Each file here has a law on each line: any assumptions, each before a `;`, and the goal. Before it
may stand its verdict in each of `LOGICS` (proved, refuted, vacuous, or `.` for none), and its least
size, as in `0..`, if that is not 1.

Any formula may be put for a, b, c and d, any condition for p, and for g a term that lies in [0,1]
only while the size is small. The binders' u, v and w get the names of free variables, which they
may then capture. `sum{B[i]}` is short for `sum(B[i] for i in 1..n)`; `sum⟨B[j]⟩` is that with j.
`sum⟦B[j]⟧` runs through `1..q`, where q is a second size.
"""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from soundness.syntax import read
from soundness.trees import Tree, as_condition

LOGICS = (
    "Godel",
    "Product",
    "Lukasiewicz",
    "BL",
    "Lukasiewicz[0,1/4] + Product[1/2,1]",
    "Product[1/8,1/2] + Lukasiewicz[1/2,3/4]",
    "Lukasiewicz rescaled(1/4:1/2)",
)
_SHORT = dict.fromkeys("{⟨⟦", "(")
_SHORT |= {"}": " for i in 1..n)", "⟩": " for j in 1..n)", "⟧": " for j in 1..q)"}
_ROW = re.compile(r"^(?:([prv.]{7}) +)?(?:(\d)\.\. +)?([^#\n].*)", re.MULTILINE)


class Law(NamedTuple):
    letters: str
    first: int
    text: str
    parts: tuple[Tree, ...]


def conditions(text: str) -> tuple[Tree, ...]:
    for sign, meaning in _SHORT.items():
        text = text.replace(sign, meaning)
    return tuple(as_condition(read(part)) for part in text.split(";"))


@cache
def laws_of(name: str) -> list[Law]:
    rows = _ROW.findall(Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8"))
    return [Law(letters, int(first or 1), text, conditions(text)) for letters, first, text in rows]
