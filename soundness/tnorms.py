"""T-norms: what a spelling says, and random ones."""

from __future__ import annotations

import re
from fractions import Fraction
from functools import cache, lru_cache
from itertools import combinations_with_replacement, pairwise, product
from random import Random
from typing import NamedTuple

BASE_LOGICS, EVERY = ("Godel", "Product", "Lukasiewicz"), ("BL", "MTL")
_NONLINEAR = ("Hamacher(0)", "Hamacher(2)", "SugenoWeber(1)", "SugenoWeber(-1/2)")
_NUMBER = r"-?[0-9./]+"
Graph = list[tuple[Fraction, Fraction]]


class TNorm(NamedTuple):
    """An ordinal sum has `components`, and a `graph` if it is rescaled.

    A chain is extended to [0,1] as by Jenei and Montagna: each element stands for the values down
    to the one before. `cells` has (x0, x1, y0, y1, z) where x & y is z on (x0, x1] × (y0, y1].
    """

    name: str
    parameter: Fraction = Fraction(0)
    components: tuple[tuple[str, Fraction, Fraction], ...] = ()
    graph: Graph | None = None
    cells: tuple[tuple[Fraction, ...], ...] = ()
    # With s and e, these are all that `e_inf(s, e)` can be. None if that is not known.
    idempotents: tuple[Fraction, ...] | None = None


@lru_cache(maxsize=4_096)
def tnorm_of(spelling: str) -> TNorm:
    name, _, rest = spelling.partition("(")
    if name in ("NilpotentMinimum", "Hamacher", "SugenoWeber"):
        return TNorm(name, Fraction(rest[:-1] or 0))
    if name == "Chain":
        entries = re.findall(f"({_NUMBER})&({_NUMBER})=({_NUMBER})", spelling)
        table = {(Fraction(x), Fraction(y)): Fraction(z) for x, y, z in entries}
        table |= {(y, x): z for (x, y), z in table.items()}
        elements = sorted({Fraction(0), *(x for x, _ in table), *table.values()})
        below = {high: low for low, high in pairwise(elements)}
        lower = sorted((x, y, z) for (x, y), z in table.items() if z < min(x, y))
        return TNorm(name, cells=tuple((below[x], x, below[y], y, z) for x, y, z in lower))
    spans = re.findall(r"(Lukasiewicz|Product)(?:\[(.*?),(.*?)\])?", name)
    components = tuple((kind, Fraction(a or 0), Fraction(b or 1)) for kind, a, b in spans)
    corners = re.findall(f"({_NUMBER}):({_NUMBER})", f"0:0 {rest} 1:1")
    graph = [(Fraction(x), Fraction(y)) for x, y in corners]
    ends = {along(inverse(graph), end) for _, *span in components for end in span}
    idempotents = tuple(sorted({Fraction(0), *ends} - {1}))
    return TNorm("sum", Fraction(0), components, graph if rest else None, (), idempotents)


def inverse(graph: Graph) -> Graph:
    return [(y, x) for x, y in graph]


def along(graph: Graph, x: Fraction) -> Fraction:
    """On straight lines between the points, which are level beyond the ends."""
    for (x0, y0), (x1, y1) in pairwise(graph):
        if x0 <= x <= x1:
            return y0 + (x - x0) * (y1 - y0) / (x1 - x0)
    return graph[0 if x < graph[0][0] else -1][1]


def drawn(kind: str, random: Random) -> str:
    """A `base` logic, an ordinal `sum`, a `chain` or a `nonlinear` t-norm; else the one named."""
    match kind:
        case "base" | "nonlinear":
            return random.choice(BASE_LOGICS if kind == "base" else _NONLINEAR)
        case "sum":
            kinds = ["Lukasiewicz"] * 3 + ["Product", ""]
            ends = pairwise(_ends(random.randint(0, 3), random))
            spans = [f"{name}[{a},{b}]" for a, b in ends if (name := random.choice(kinds))]
            count = random.choice((0, 0, 0, 0, 1, 2)) if spans else 0
            corners = zip(_ends(count, random)[1:-1], _ends(count, random)[1:-1], strict=True)
            rescaling = f" rescaled({', '.join(f'{x}:{y}' for x, y in corners)})" if count else ""
            return (" + ".join(spans) or "Godel") + rescaling
        case "chain":
            size = random.choice((3, 4, 4, 5, 5, 6))
            table, at = random.choice(_chains(size)), _ends(size - 2, random)
            pairs = combinations_with_replacement(range(1, size - 1), 2)
            return f"Chain({', '.join(f'{at[x]}&{at[y]}={at[table[x, y]]}' for x, y in pairs)})"
    return kind


def some_of(logic: str, random: Random) -> list[str]:
    """Some of the t-norms that a verdict in this logic speaks of."""
    kinds = {"BL": "sum base sum", "MTL": "chain NilpotentMinimum sum chain base"}
    return [drawn(kind, random) for kind in kinds[logic].split()] if logic in EVERY else [logic]


def _ends(inner: int, random: Random) -> list[Fraction]:
    return [Fraction(k, 8) for k in (0, *sorted(random.sample(range(1, 8), inner)), 8)]


@cache
def _chains(size: int) -> list[dict[tuple[int, int], int]]:
    """Every t-norm on 0, 1, ..., size - 1: there are 2 on 3 elements, then 6, 22 and 94."""
    inner, every = range(1, size - 1), range(size)
    tables = [{(x, y): min(x, y) for x, y in product(every, repeat=2)}]
    for x, y in combinations_with_replacement(inner, 2):
        tables = [
            table | {(x, y): z, (y, x): z}
            for table in tables
            for z in range(max(table[x - 1, y], table[x, y - 1]), x + 1)
        ]
    triples = list(product(inner, repeat=3))
    return [t for t in tables if all(t[t[x, y], z] == t[x, t[y, z]] for x, y, z in triples)]
