"""A search in floats for a point where a condition holds. Its finds are made exact, to be replayed.

A population of points is changed at random, and those that come nearest to a solution are kept.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import count
from typing import Any

import numpy as np

from bl_verify.base import budget
from bl_verify.logic.logics import OneTNorm
from bl_verify.logic.semantics import evaluate
from bl_verify.logic.terms import (
    ONE,
    ZERO,
    Op,
    Term,
    apply,
    bottom_up,
    chain,
    conjuncts,
    const,
    subterms,
    variable_ranges,
)
from bl_verify.logic.terms import variables as names_in
from bl_verify.logic.variables import End, VariableRange
from bl_verify.numeric import Array, Vectorised
from bl_verify.prover.encodings.models import Witness
from bl_verify.prover.encodings.shape import Shape
from bl_verify.prover.witnesses.symmetry import families

_POPULATION, _KEPT, _GENERATIONS = 256, 8, 60
# A strict inequality must hold by this much, and a point that is nearer than `_NEAR` is tried.
_MARGIN, _NEAR = const(Fraction(1, 10**7)), 1e-9
# Breaking an assumption must cost more than it can gain for the goal.
_ASSUMPTION_WEIGHT = const(30)
_STEPS_A_GENERATION, _STEPS_A_NAME, _STEPS_A_TERM = 1_500, 120, 20
_FAR = 1e9
_GRIDS = (1, 2, 4, 10, 20, 100, 10**3, 10**4, 10**6, 10**9)


class _Box:
    """The ranges of the variables, one in each row. An end that is not theirs is moved inward."""

    def __init__(self, ranges: list[VariableRange]) -> None:
        self.is_real = np.array([each.is_real for each in ranges], dtype=bool).reshape(-1, 1)
        ends = np.array([(_inside(x.low, 1), _inside(x.high, -1)) for x in ranges]).reshape(-1, 2)
        self._low, self._high = ends[:, :1], ends[:, 1:]

    def clip(self, points: Array, rows: Any = slice(None)) -> Array:
        low, high = self._low[rows], self._high[rows]
        inside: Array = np.clip(np.nan_to_num(points), low.clip(-_FAR), high.clip(max=_FAR))
        return inside

    def spread(self, shares: Array) -> Array:
        """As `logic.spread` does."""
        if not self.is_real.any():
            return shares
        low, high = self._low, self._high
        with np.errstate(all="ignore"):
            up, down, both = (x / (1.01 - np.abs(x)) for x in (shares, 1 - shares, 2 * shares - 1))
            has_low, has_high = np.isfinite(low), np.isfinite(high)
            found = np.where(has_low, low + up, np.where(has_high, high - down, both))
            return self.clip(np.where(has_low & has_high, low + shares * (high - low), found))


def _inside(end: End | None, inward: int) -> float:
    if not end:
        return -inward * np.inf
    number = float(end.number)
    return number + inward * end.is_strict * _NEAR * max(1, abs(number))


def climb(shape: Shape, tnorm: OneTNorm) -> Iterator[Witness | None]:
    """Candidates without end, and None after each generation."""
    ranges = variable_ranges(shape.root).values()
    if any(end and abs(end.number) >= _FAR / 2 for x in ranges for end in (x.low, x.high)):
        return
    parts = conjuncts(shape.root)
    weighted = [apply(Op.MUL, _ASSUMPTION_WEIGHT, _distance(part)) for part in parts[:-1]]
    names, box = names_in(shape.root), _Box([*ranges])
    distance = Vectorised(chain(Op.ADD, [*weighted, _distance(parts[-1])]), tnorm, names)
    equations = [part for part in parts if part.op is Op.EQ]
    row = {name: at for at, name in enumerate(names)}
    totals = [([row[x] for x in xs], total) for xs, total in filter(None, map(_total, equations))]
    gaps = [Vectorised(apply(Op.SUB, *e.args), tnorm) for e in equations if not _total(e)]
    groups, ranks = np.zeros((2, len(names)), dtype=int)
    for number, members in enumerate(families(shape), 1):
        rows = [row[member.value.name] for member in members]
        groups[rows], ranks[rows] = number, range(len(rows))
    random, size = np.random.default_rng(0), len(shape.terms)
    for generation in count() if names else ():
        if generation % _GENERATIONS == 0:
            kept = box.spread(random.random((len(names), _KEPT)))
        points = np.hstack([kept, _offspring(kept, groups, ranks, box, random)])
        for rows, total in totals:
            points[rows] = box.clip(total * points[rows] / (points[rows].sum(0) + 1e-300), rows)
        for gap in (gap for gap in gaps if gap.variables):
            _close(gap, points, row, box, random)
        budget.spend(_STEPS_A_GENERATION + _STEPS_A_NAME * len(names) + _STEPS_A_TERM * size)
        found = distance.on(dict(zip(names, points, strict=True)), blank_undefined=True)
        best = np.argsort(found, kind="stable")[:_KEPT]
        kept = points[:, best]
        if found[best[0]] < _NEAR:
            yield from _exact(dict(zip(names, kept[:, 0], strict=True)), equations, tnorm)
            kept = box.spread(random.random(kept.shape))
        yield None


def _distance(condition: Term) -> Term:
    """A formula that is 0 where the condition holds, and grows with the distance from there."""

    def excess(x: Term, y: Term) -> Term:
        return apply(Op.MAX, ZERO, apply(Op.SUB, x, y))

    def step(term: Term, inner: list[tuple[Term, Term]]) -> tuple[Term, Term]:
        """The distances to where it holds, and to where it fails."""
        true, false = [each for each, _ in inner], [each for _, each in inner]
        match term:
            case Term(Op.LE, (x, y)):
                return excess(x, y), excess(apply(Op.ADD, y, _MARGIN), x)
            case Term(Op.EQ, (x, y)):
                gap = apply(Op.ABS, apply(Op.SUB, x, y))
                return excess(gap, const(Fraction(1, 10**12))), excess(_MARGIN, gap)
            case Term(Op.NOT):
                return false[0], true[0]
            case Term(Op.AND):
                return chain(Op.ADD, true), apply(Op.MIN, *false)
            case Term(Op.OR):
                return apply(Op.MIN, *true), chain(Op.ADD, false)
            case Term(Op.IFF):
                return either(true[1], false[1], inner[0]), either(false[1], true[1], inner[0])
            case Term(Op.IF) if term.is_condition:
                return either(true[1], true[2], inner[0]), either(false[1], false[2], inner[0])
        return term, term

    def either(yes: Term, no: Term, test: tuple[Term, Term]) -> Term:
        return apply(Op.MIN, apply(Op.ADD, test[0], yes), apply(Op.ADD, test[1], no))

    return bottom_up(condition, step)[0]


def _total(equation: Term) -> tuple[list[str], float] | None:
    """The variables and the number of an equation such as `W[1] + W[2] = 1`."""
    for side, other in (equation.args, equation.args[::-1]):
        if other.op is Op.CONST and all(t.op is Op.ADD or t.range for t in subterms(side)):
            return names_in(side), float(min(abs(other.value), 10**9))
    return None


def _offspring(
    kept: Array, groups: Array, ranks: Array, box: _Box, random: np.random.Generator
) -> Array:
    """Each changes one variable, a few, a family or all: a little, to a corner, to one value,
    or to a geometric progression along the family."""
    size, shape = _POPULATION, (len(groups), _POPULATION)
    parents = kept[:, random.integers(kept.shape[1], size=size)]
    one = random.integers(len(groups), size=size)
    chosen = np.choose(
        random.integers(4, size=size),
        [
            np.arange(len(groups))[:, None] == one,
            random.random(shape) < np.maximum(0.1, 2 / len(groups)),
            groups[:, None] == groups[one],
            np.full(shape, True),
        ],
    )
    step = 10 ** random.uniform(-4, 0, size)
    stride = step * np.where(box.is_real, np.maximum(1, np.abs(parents)), 1)
    changed = np.choose(
        random.integers(7, size=size),
        [
            parents + stride * random.standard_normal(shape),
            parents + stride * random.standard_normal(size),
            parents * np.exp(3 * step * random.standard_normal(size)),
            box.spread(np.broadcast_to(random.integers(2, size=size), shape)),
            box.spread(np.broadcast_to(random.random(size), shape)),
            np.broadcast_to(parents[one, np.arange(size)], shape),
            (1 - step) ** np.abs(ranks[:, None] - ranks.max() * random.integers(2, size=size)),
        ],
    )
    return box.clip(np.where(chosen, changed, parents))


def _close(
    gap: Vectorised, points: Array, row: dict[str, int], box: _Box, random: np.random.Generator
) -> None:
    """Move one variable, in place, by a secant step towards where the gap is 0."""
    columns = {name: points[row[name]] for name in gap.variables}
    name = gap.variables[random.integers(len(gap.variables))]
    here = columns[name]
    below = box.clip(here - 1e-3, row[name])
    near = np.where(below == here - 1e-3, below, box.clip(here + 1e-3, row[name]))
    first, second = (gap.on(columns | {name: x}, blank_undefined=True) for x in (here, near))
    with np.errstate(all="ignore"):
        root = here - first * (near - here) / (second - first)
    here[:] = np.where(np.isfinite(root), box.clip(root, row[name]), here)


def _exact(point: dict[str, float], equations: list[Term], tnorm: OneTNorm) -> Iterator[Witness]:
    """The point on ever finer grids, with one variable of each equation moved to meet it."""
    for grid in _GRIDS:
        values = {name: Fraction(round(x * grid), grid) for name, x in point.items()}
        taken: set[str] = set()
        for equation in equations:
            names = [name for name in names_in(equation) if name not in taken]
            taken.update(names)
            for name in sorted(names, key=lambda name: abs(point[name] - 0.5))[:3]:
                if (root := _root(equation, name, values, tnorm)) is not None:
                    values[name] = root
                    break
        yield Witness(tnorm, values)


def _root(
    equation: Term, name: str, values: dict[str, Fraction], tnorm: OneTNorm
) -> Fraction | None:
    """By one secant step, which is exact if the equation is linear in this variable."""
    here, gap = values[name], apply(Op.SUB, *equation.args)
    near = here + (1 if here < ONE.value else -1) * _MARGIN.value
    first, second = (evaluate(gap, tnorm, values | {name: x}) for x in (here, near))
    if not (isinstance(first, Fraction) and isinstance(second, Fraction)) or first == second:
        return None
    root: Fraction = here - first * (near - here) / (second - first)
    return root if root in variable_ranges(equation)[name] else None
