"""Exact points that meet the assumptions, and the values of connective-free terms at them.

A set of points is a bit mask, so trying out a form costs a few operations on integers.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import islice
from random import Random
from typing import Any, NamedTuple

from bl_verify.base import budget, limits
from bl_verify.base.errors import TooLarge, Unsupported
from bl_verify.logic.logics import GODEL
from bl_verify.logic.semantics import IN_EVERY_LOGIC, evaluate
from bl_verify.logic.spread import spread, spread_point
from bl_verify.logic.terms import COMPARISONS, IRRATIONAL, Op, Term, apply, subterms
from bl_verify.logic.variables import VariableRange

Points = int
# A term's value at each point: a fraction, a Boolean, or None where it is undefined.
Column = list[Any]
_POINTS, _DRAWS, _NEIGHBOURS = 96, 600, 64
_STEPS = 120


class Order(NamedTuple):
    """Where one column is below, at and above another. Where either is undefined, it is none."""

    below: Points = 0
    equal: Points = 0
    above: Points = 0


def _order(left: Column, right: Column, start: int, known: Order) -> Order:
    masks = list(known)
    for at in range(start, len(left)):
        x, y = left[at], right[at]
        if x is not None and y is not None:
            gap = x.numerator * y.denominator - y.numerator * x.denominator
            masks[1 if gap == 0 else 0 if gap < 0 else 2] |= 1 << at
    return Order(*masks)


class Sample:
    """`misleading` holds comparisons that went wrong at an irrational point, which is not kept."""

    def __init__(self, ranges: dict[str, VariableRange], premise: Term) -> None:
        self._ranges, self._premise = ranges, premise
        self._points = _draws(ranges, _POINTS)
        self.misleading: set[Term] = set()
        self._columns: dict[Term, Column] = {}
        self._orders: dict[tuple[Term, Term], tuple[int, Order]] = {}
        if not all(self.column(premise)):
            self._points = _draws(ranges, _DRAWS)
            self._columns.clear()
            met = zip(self._points, self.column(premise), strict=True)
            self._points = [point for point, meets in met if meets][:_POINTS]
            self._columns.clear()
        for end in (Fraction(0), Fraction(1)):
            corner = spread_point(dict.fromkeys(ranges, end), ranges)
            if evaluate(premise, GODEL, corner) is True:
                self.add(corner, with_neighbours=True)

    def add(self, values: Mapping[str, Fraction], *, with_neighbours: bool) -> None:
        """Add a point. A neighbour differs from it in one variable."""
        point = {x: values.get(x, spread(Fraction(1, 2), own)) for x, own in self._ranges.items()}
        self._points.append(point)
        random = Random(len(self._points))
        for name in random.sample(list(values), min(len(values), _NEIGHBOURS) * with_neighbours):
            share = Fraction(random.randrange(1, _STEPS), _STEPS)
            near = point | {name: spread(share, self._ranges[name])}
            self._points += [near] if evaluate(self._premise, GODEL, near) is True else []

    def distrust(self, form: Term, values: Mapping[str, Any]) -> bool:
        """Mark the form's comparisons whose sides meet at this point. Was any of them new?"""
        known = len(self.misleading)

        def meets(comparison: Term) -> bool:
            return evaluate(apply(Op.EQ, *comparison.args), GODEL, values) is True

        comparisons = [term for term in subterms(form) if term.op in COMPARISONS]
        self.misleading |= budget.watched(lambda: set(filter(meets, comparisons)))
        return len(self.misleading) > known

    def column(self, root: Term) -> Column:
        budget.check()
        if not self._is_known(root):
            for term in subterms(root, operands=lambda t: () if self._is_known(t) else t.args):
                if not self._is_known(term):
                    self._extend(term)
        return self._columns[root]

    def defined(self, term: Term) -> Points:
        return sum(1 << at for at, x in enumerate(self.column(term)) if x is not None)

    def holds(self, condition: Term) -> Points:
        return sum(1 << at for at, x in enumerate(self.column(condition)) if x)

    def order(self, left: Term, right: Term) -> Order:
        start, known = self._orders.get((left, right), (0, Order()))
        if start < len(self._points):
            known = _order(self.column(left), self.column(right), start, known)
            self._orders[left, right] = len(self._points), known
        return known

    def agree(self, left: Term, right: Term, points: Points) -> bool:
        return not points & ~self.order(left, right).equal

    def _is_known(self, term: Term) -> bool:
        return term in self._columns and len(self._columns[term]) == len(self._points)

    def _extend(self, term: Term) -> None:
        budget.check()
        column = self._columns.setdefault(term, [])
        start = len(column)
        if term.range:
            column += [point[term.value.name] for point in self._points[start:]]
        elif term.op is Op.CONST:
            column += [term.value] * (len(self._points) - start)
        else:
            rows = zip(*(self._columns[arg][start:] for arg in term.args), strict=True)
            column += [_value(term, row) for row in rows]


def _draws(ranges: dict[str, VariableRange], count: int) -> list[dict[str, Fraction]]:
    shares = dict.fromkeys(islice(_random_points(len(ranges)), count))
    return [spread_point(dict(zip(ranges, each, strict=True)), ranges) for each in shares]


def _random_points(size: int) -> Iterator[tuple[Fraction, ...]]:
    """In turn: anywhere, on boundaries, near 1, on ties, near 0 and on boundaries again."""
    random = Random(0)
    while True:
        a, b = (random.randrange(1, _STEPS) for _ in range(2))
        near = max(3, _STEPS // max(2, size))
        edges = [0, 0, _STEPS, _STEPS, a, _STEPS - a, b]
        inside, high, low = range(1, _STEPS), range(_STEPS - near, _STEPS), range(1, near)
        for steps in (inside, edges, high, [a, a, _STEPS - a, b], low, edges[1:], inside):
            yield tuple(Fraction(random.choice(steps), _STEPS) for _ in range(size))


def _value(term: Term, args: tuple[Any, ...]) -> Any:
    op, first = term.op, args[0]
    if first is None:
        return None
    if op is Op.IF:
        return args[1] if first else args[2]
    if op is Op.AND:
        return first and args[1]
    if op in (Op.OR, Op.IMPLIES):
        return first is (op is Op.OR) or args[1]
    if any(arg is None for arg in args):
        return None
    if op in (Op.POW, Op.MUL, Op.DIV):
        bits = max(first.numerator.bit_length(), first.denominator.bit_length()) - 1
        if bits * (term.value or 1) > limits.NUMBER_BITS:
            raise TooLarge(f"an exact value would be over the limit of {limits.NUMBER_BITS:,} bits")
    if op is Op.POW:
        return first**term.value
    if op not in IN_EVERY_LOGIC or op in IRRATIONAL:
        raise Unsupported("a closed form", op)
    return None if op is Op.DIV and not args[1] else IN_EVERY_LOGIC[op](*args)
