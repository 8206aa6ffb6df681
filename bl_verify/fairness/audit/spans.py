"""Bounds on a rate, as far as its form shows them."""

from __future__ import annotations

from fractions import Fraction
from itertools import product
from math import inf
from typing import Any

from bl_verify.fairness.audit.averages import KINDS
from bl_verify.fairness.audit.counts import GROUP
from bl_verify.fairness.summands import settled
from bl_verify.logic.populations import given_in, outside_averages
from bl_verify.logic.terms import NEVER, ON_TRUTH_VALUES, ONE, ZERO, Op, Term, bits, bottom_up

# Its ends are fractions, or else infinite.
Reach = tuple[Any, Any]
_UNIT, _ANY = (Fraction(0), Fraction(1)), (-inf, inf)
_MOST_BITS, _MOST_FACTORS = 256, 64


def reach_of(term: Term) -> Reach:
    """It holds wherever the term is defined."""
    return _UNIT if term.op is Op.PROBABILITY else bottom_up(term, _reach, outside_averages)


def _reach(term: Term, operands: list[Reach]) -> Reach:
    op = term.op
    if op is Op.CONST:
        return term.value, term.value
    if op is Op.MEAN:
        rows = ({**kind, GROUP: member} for kind, member in product(KINDS, (ZERO, ONE)))
        counted = (row for row in rows if settled(given_in(term), row) is not NEVER)
        each = [reach_of(settled(term.args[0], row)) for row in counted] or [_UNIT]
        lows, highs = zip(*each, strict=True)
        return min(lows), max(highs)
    if term.is_condition or term.range or op is Op.PROBABILITY or op in ON_TRUTH_VALUES:
        return _UNIT
    operands = operands[1:] if op is Op.IF else operands
    ends = [end for each in operands for end in each]
    if op is Op.POW and term.value <= _MOST_FACTORS and _are_short(ends):
        powers = [end**term.value for end in (*ends, *[0] * (ends[0] < 0 < ends[1]))]
        return Fraction(min(powers)), Fraction(max(powers))
    if op.row.image and _are_short(ends) and (found := op.row.image(*operands)):
        return found
    return _by_signs(term, operands)


def _are_short(ends: list[Any]) -> bool:
    return all(isinstance(end, Fraction) and bits(end) <= _MOST_BITS for end in ends)


def _by_signs(term: Term, operands: list[Reach]) -> Reach:
    """For operands with no bound, or a value that has none."""
    op, (lows, highs) = term.op, zip(*operands, strict=True)
    if op is Op.NEG:
        return -highs[0], -lows[0]
    if op is Op.ADD:
        return sum(lows), sum(highs)
    if op is Op.SUB:
        return lows[0] - highs[1], highs[0] - lows[1]
    if op is Op.MIN or op is Op.MAX or op is Op.IF:
        return (max if op is Op.MAX else min)(lows), (min if op is Op.MIN else max)(highs)
    if op is Op.LOG:
        return -inf, ZERO.value if highs[0] <= 1 else inf
    if op is Op.MUL or op is Op.DIV:
        signs = [1 if low >= 0 else -1 if high <= 0 else 0 for low, high in operands]
        return {1: (ZERO.value, inf), -1: (-inf, ZERO.value), 0: _ANY}[signs[0] * signs[1]]
    is_odd = op is Op.POW and term.value % 2 and lows[0] < 0
    return _ANY if is_odd else (ZERO.value, inf)
