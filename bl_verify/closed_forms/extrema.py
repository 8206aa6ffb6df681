"""Recognising `min`, `max` and `abs`: forms that switch between branches without any case."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from operator import and_, or_

from bl_verify.closed_forms.algebra import Polynomials
from bl_verify.closed_forms.length import length, shortest
from bl_verify.closed_forms.regions import links
from bl_verify.closed_forms.sample import Order, Points
from bl_verify.logic.terms import ONE, ZERO, Op, Term, apply, chain, const

_DUAL = {Op.MIN: Op.MAX, Op.MAX: Op.MIN}
_MOST_REARRANGED = 40


class Extrema:
    def __init__(self, algebra: Polynomials) -> None:
        self._algebra = algebra
        self._written: dict[tuple[Op, frozenset[Term]], Term] = {}

    def fit(self, orders: dict[Term, Order], points: Points) -> Term | None:
        """Minima and maxima of branches that equal a target, given how each compares with it."""
        usable = {b: o for b, o in orders.items() if not points & ~(o.below | o.equal | o.above)}
        mirrored = {branch: Order(*reversed(order)) for branch, order in usable.items()}
        forms = []
        for outer, table in ((Op.MAX, usable), (Op.MIN, mirrored)):
            if groups := _minima(table, points):
                forms.append(self._nested(outer, groups))
        return shortest(forms)

    def _nested(self, outer: Op, groups: list[list[Term]]) -> Term:
        """max(min(a, b), min(a, c)) is min(a, max(b, c)), and so with the two exchanged."""
        inner = _DUAL[outer]
        common = max((b for g in groups for b in g), key=lambda b: sum(b in g for g in groups))
        rests = [[b for b in group if b is not common] for group in groups if common in group]
        if len(rests) == 1 or not all(rests):
            return self.of(outer, [self.of(inner, group) for group in groups])
        others = [group for group in groups if common not in group]
        first = self.of(inner, [common, self._nested(outer, rests)])
        return self.of(outer, [first, self._nested(outer, others)]) if others else first

    def of(self, op: Op, operands: list[Term]) -> Term:
        """The shortest way found to write the least, or the greatest, of the operands."""
        key = op, frozenset(operands)
        if key not in self._written:
            plain = self._plain(op, operands)
            small = plain.op is op and len(plain.args) <= _MOST_REARRANGED
            others = self._rearranged(op, list(plain.args)) if small else ()
            self._written[key] = min([plain, *map(self._algebra.tidy, others)], key=length)
        return self._written[key]

    def _plain(self, op: Op, operands: list[Term]) -> Term:
        flat = dict.fromkeys(link for operand in operands for link in links(operand, op))
        first, *rest = sorted(flat, key=self._algebra.position)
        return apply(op, first, *rest) if rest else first

    def _rearranged(self, op: Op, operands: list[Term]) -> Iterator[Term]:
        """With what the operands share taken outside; two may also make an absolute value."""
        tidy = self._algebra.tidy
        if len(operands) == 2:
            half = const(Fraction(1, 2))
            middle = apply(Op.MUL, half, apply(Op.ADD, *operands))
            gap = apply(Op.MUL, half, apply(Op.SUB, *operands))
            if self._algebra.depends_on(middle).isdisjoint(self._algebra.depends_on(gap)):
                yield apply(Op.ADD if op is Op.MAX else Op.SUB, middle, self.absolute(gap))
        sums = [self._algebra.monomials(x) for x in operands]
        for shift in dict.fromkeys([_common_part(sums, exactly) for exactly in (True, False)]):
            if shift is not ZERO:
                above = [tidy(apply(Op.SUB, x, shift)) for x in operands]
                yield apply(Op.ADD, shift, self._factored(op, above))
            below = [tidy(apply(Op.SUB, shift, x)) for x in operands]
            yield apply(Op.SUB, shift, self._factored(_DUAL[op], below))
        yield self._factored(op, operands)

    def _factored(self, op: Op, operands: list[Term]) -> Term:
        """With the number and the variables that divide every operand taken outside."""
        nonzero = [x for x in operands if x is not ZERO]
        if not nonzero:
            return ZERO
        first, *others = map(self._algebra.factors, nonzero)
        shared = [x for x in first if x.range and all(x in other for other in others)]
        numbers = {abs(c) for x in nonzero for c in self._algebra.monomials(x).values()}
        scale = chain(Op.MUL, [const(numbers.pop() if len(numbers) == 1 else 1), *shared])
        if scale is ONE:
            return self._plain(op, operands)
        inside = [self._algebra.tidy(apply(Op.DIV, x, scale)) for x in operands]
        return apply(Op.MUL, scale, self._plain(op, inside))

    def absolute(self, x: Term) -> Term:
        """`abs(x)`, with the sign inside that reads best."""
        both = [self._algebra.tidy(x), self._algebra.tidy(apply(Op.NEG, x))]
        return apply(Op.ABS, min(both, key=self._algebra.position))


def _common_part(sums: list[dict[Term, Fraction]], exactly: bool) -> Term:
    """The monomials that all the sums have: with one coefficient, or else with one sign."""
    parts = []
    for monomial in sums[0]:
        numbers = {each.get(monomial, Fraction(0)) for each in sums}
        if len(numbers) == 1 or (not exactly and min(numbers) * max(numbers) > 0):
            parts.append(apply(Op.MUL, const(min(numbers, key=abs)), monomial))
    return chain(Op.ADD, parts or [ZERO])


def _minima(orders: dict[Term, Order], points: Points) -> list[list[Term]] | None:
    """Groups of branches whose minimum never exceeds the target, and between them reach it."""

    def stays_below(group: list[Term]) -> bool:
        return not reduce(and_, (orders[branch].above for branch in group), points)

    def reaches(group: list[Term]) -> Points:
        return points & ~reduce(or_, (orders[branch].below for branch in group), 0)

    groups: list[list[Term]] = []
    left = points
    while left:
        group = [branch for branch, order in orders.items() if not order.below & left & -left]
        if not stays_below(group):
            return None
        for branch in sorted(group, key=lambda b: (-length(b), -orders[b].below.bit_count())):
            if stays_below(rest := [b for b in group if b is not branch]):
                group = rest
        groups.append(group)
        left &= ~reaches(group)
    for group in sorted(groups, key=lambda g: -sum(map(length, g))):
        if not points & ~reduce(or_, (reaches(g) for g in groups if g is not group), 0):
            groups.remove(group)
    return groups
