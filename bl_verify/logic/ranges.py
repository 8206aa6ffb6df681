"""The values that a term can have: which operands might leave their operation's domain."""

from __future__ import annotations

from bl_verify.base.budget import paced
from bl_verify.logic.intervals import UNIT, Interval, Span, is_within_unit
from bl_verify.logic.terms import ON_TRUTH_VALUES, ONE, ZERO, Op, Term, bits, subterms

_BITS = 256
_ALWAYS_IN_UNIT = ON_TRUTH_VALUES | {Op.QUANTIFIED}
_DECLARED = {Op.VAR, Op.ELEMENT}
_set_interval = vars(Term)["interval"].__set__


def doubtful_operands(root: Term) -> dict[Term, list[Term]]:
    """For each term that can be undefined, the operands whose range does not rule that out."""
    ranges = intervals(root)
    doubtful = {}
    for term in ranges:
        if domain := term.op.row.domain:
            covers = is_within_unit if term.op in ON_TRUTH_VALUES else domain.covers
            if domain.is_of_base and covers(ranges[term.args[1]]):
                covers = _is_not_negative
            if found := [arg for arg in domain.among(term.args) if not covers(ranges[arg])]:
                doubtful[term] = found
    return doubtful


def _is_not_negative(span: Interval) -> bool:
    return span is not None and span[0] >= 0


def unit_valued(root: Term) -> set[Term]:
    """The subformulas that are sure to lie in [0,1]."""
    return {term for term, span in intervals(root).items() if is_within_unit(span)}


def intervals(root: Term) -> dict[Term, Interval]:
    """For each subformula. A term keeps its own, once that is known."""
    ranges: dict[Term, Interval] = {}
    for term in paced(subterms(root)):
        if not term.is_condition:
            try:
                ranges[term] = term.interval
            except AttributeError:
                _set_interval(term, ranges.setdefault(term, _interval(term, ranges)))
    return ranges


def _interval(term: Term, ranges: dict[Term, Interval]) -> Interval:
    if term.op in _DECLARED:
        declared: Interval = term.value.range.span
        return declared
    if term.op in _ALWAYS_IN_UNIT:
        return UNIT
    if term.op is Op.CONST:
        return term.value, term.value
    if term.op is Op.FOLD:
        return _of_fold(term.value.op, ranges[term.args[-1]])
    found = _range(term, [ranges[a] for a in term.args if not a.is_condition])
    return UNIT if found == UNIT else found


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
