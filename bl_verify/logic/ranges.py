"""Interval arithmetic: which operands might leave [0,1], and which divisors might be 0."""

from __future__ import annotations

from fractions import Fraction
from math import isqrt

from bl_verify.base.budget import paced
from bl_verify.logic.terms import ON_TRUTH_VALUES, ONE, ZERO, Op, Term, bits, subterms
from bl_verify.logic.variables import UNIT_INTERVAL

# The least and the greatest value that a formula can have, or None if nothing is known.
Interval = tuple[Fraction, Fraction] | None
UNIT: Interval = UNIT_INTERVAL.span
_GRID = 1_024
_BITS = 256
_ALWAYS_IN_UNIT = ON_TRUTH_VALUES | {Op.QUANTIFIED}


def doubtful_operands(root: Term) -> dict[Term, list[Term]]:
    """For each term that can be undefined, the operands whose range does not rule that out."""
    ranges = intervals(root)
    doubtful = {}
    for term in ranges:
        if term.op in ON_TRUTH_VALUES:
            if found := [arg for arg in term.args if not _within_unit(ranges[arg])]:
                doubtful[term] = found
        elif term.op is Op.DIV and _may_be_zero(ranges[term.args[1]]):
            doubtful[term] = [term.args[1]]
        elif term.op is Op.SQRT and not ((span := ranges[term.args[0]]) and span[0] >= 0):
            doubtful[term] = [term.args[0]]
    return doubtful


def unit_valued(root: Term) -> set[Term]:
    """The subformulas that are sure to lie in [0,1]."""
    return {term for term, span in intervals(root).items() if _within_unit(span)}


def intervals(root: Term) -> dict[Term, Interval]:
    ranges: dict[Term, Interval] = {}
    for term in paced(subterms(root)):
        if term.range or term.op is Op.ELEMENT:
            ranges[term] = term.value.range.span
        elif term.op in _ALWAYS_IN_UNIT and not term.is_condition:
            ranges[term] = UNIT
        elif term.op is Op.FOLD and not term.is_condition:
            ranges[term] = _of_fold(term.value.op, ranges[term.args[-1]])
        elif not term.is_condition:
            ranges[term] = _range(term, [ranges[a] for a in term.args if not a.is_condition])
    return ranges


def _of_fold(op: Op, body: Interval) -> Interval:
    if op is Op.TNORM or (op is Op.MUL and _within_unit(body)):
        return UNIT
    return body if op in (Op.MIN, Op.MAX) else None


def _within_unit(span: Interval) -> bool:
    return span is UNIT or (span is not None and span[0] >= 0 and span[1] <= 1)


def _may_be_zero(span: Interval) -> bool:
    return span is None or span[0] <= 0 <= span[1]


def _range(term: Term, operands: list[Interval]) -> Interval:
    if term.op is Op.CONST:
        return term.value, term.value
    match term:  # Clamped, whatever its operand is.
        case Term(Op.MIN, (top, Term(Op.MAX, (bottom, _)))) if top is ONE and bottom is ZERO:
            return UNIT
    known = [span for span in operands if span is not None and _is_short(span)]
    if len(known) < len(operands):
        return None
    lows, highs = [low for low, _ in known], [high for _, high in known]
    match term.op, known:
        case Op.ADD, [(a, b), (c, d)]:
            return a + c, b + d
        case Op.SUB, [(a, b), (c, d)]:
            return a - d, b - c
        case Op.MUL, [(a, b), (c, d)]:
            return min(a * c, a * d, b * c, b * d), max(a * c, a * d, b * c, b * d)
        case Op.DIV, [(a, b), (c, d)] if not _may_be_zero((c, d)):
            return min(a / c, a / d, b / c, b / d), max(a / c, a / d, b / c, b / d)
        case Op.NEG, [(a, b)]:
            return -b, -a
        case Op.ABS, [(a, b)]:
            return Fraction(0), max(-a, b)
        case Op.POW, [span] if _within_unit(span):
            return UNIT
        case Op.SQRT, [(a, b)]:
            low, high = _root_below(a), _root_below(b)
            return low, high if high**2 >= b else high + Fraction(1, _GRID)
        case Op.MIN, _:
            return min(lows), min(highs)
        case Op.MAX, _:
            return max(lows), max(highs)
        case Op.IF, _:
            return min(lows), max(highs)
    return None


def _root_below(x: Fraction) -> Fraction:
    return Fraction(isqrt(max(int(x * _GRID**2), 0)), _GRID)


def _is_short(span: tuple[Fraction, Fraction]) -> bool:
    """Repeated squaring would make the ends themselves too long to compute with."""
    return max(map(bits, span)) <= _BITS
