"""The values that a term can have: which operands might leave their operation's domain."""

from __future__ import annotations

from bl_verify.base.budget import paced
from bl_verify.logic.intervals import UNIT, Interval, Span, is_within_unit
from bl_verify.logic.terms import ON_TRUTH_VALUES, ONE, ZERO, Op, Term, bits, subterms

_BITS = 256
_ALWAYS_IN_UNIT = ON_TRUTH_VALUES | {Op.QUANTIFIED}
_DECLARED = {Op.VAR, Op.ELEMENT}


def doubtful_operands(root: Term) -> dict[Term, list[Term]]:
    """For each term that can be undefined, the operands whose range does not rule that out."""
    ranges = intervals(root)
    doubtful = {}
    for term in ranges:
        if domain := term.op.row.domain:
            covers = is_within_unit if term.op in ON_TRUTH_VALUES else domain.covers
            if found := [arg for arg in term.args[domain.first :] if not covers(ranges[arg])]:
                doubtful[term] = found
    return doubtful


def unit_valued(root: Term) -> set[Term]:
    """The subformulas that are sure to lie in [0,1]."""
    return {term for term, span in intervals(root).items() if is_within_unit(span)}


def intervals(root: Term) -> dict[Term, Interval]:
    ranges: dict[Term, Interval] = {}
    for term in paced(subterms(root)):
        if term.is_condition:
            continue
        if term.op in _DECLARED:
            ranges[term] = term.value.range.span
        elif term.op in _ALWAYS_IN_UNIT:
            ranges[term] = UNIT
        elif term.op is Op.CONST:
            ranges[term] = term.value, term.value
        elif term.op is Op.FOLD:
            ranges[term] = _of_fold(term.value.op, ranges[term.args[-1]])
        else:
            ranges[term] = _range(term, [ranges[a] for a in term.args if not a.is_condition])
    return ranges


def _of_fold(op: Op, body: Interval) -> Interval:
    if op is Op.TNORM or (op is Op.MUL and is_within_unit(body)):
        return UNIT
    return body if op in (Op.MIN, Op.MAX) else None


def _range(term: Term, operands: list[Interval]) -> Interval:
    match term:  # Clamped, whatever its operand is.
        case Term(Op.MIN, (top, Term(Op.MAX, (bottom, _)))) if top is ONE and bottom is ZERO:
            return UNIT
    known = [span for span in operands if span is not None and _is_short(span)]
    image = term.op.row.image
    return image(*known) if image and len(known) == len(operands) else None


def _is_short(span: Span) -> bool:
    """Repeated squaring would make the ends themselves too long to compute with."""
    return span is UNIT or max(map(bits, span)) <= _BITS
