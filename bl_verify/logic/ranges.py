"""The values that a term can have: which operands might leave their operation's domain.

Intervals need two ends, so a real variable's bound mostly counts through the signs that it leaves.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from bl_verify.base.budget import paced
from bl_verify.logic import signs as rule
from bl_verify.logic.intervals import UNIT, Interval, Span, is_within_unit
from bl_verify.logic.signs import ANY, NOT_NEGATIVE, NOUGHT, Signs
from bl_verify.logic.terms import ON_TRUTH_VALUES, ONE, ZERO, Op, Term, bits, is_real, subterms
from bl_verify.logic.variables import REALS, End, VariableRange, reals

_BITS = 256
_ALWAYS_IN_UNIT = ON_TRUTH_VALUES | {Op.QUANTIFIED, Op.PROBABILITY}
_DECLARED = {Op.VAR, Op.ELEMENT}
# Any other operation may have each sign that its interval allows.
_RULES_OF_SIGNS: dict[Op, Callable[..., Signs]] = {
    Op.ADD: rule.total,
    Op.SUB: rule.difference,
    Op.MUL: rule.product,
    Op.DIV: rule.product,
    Op.NEG: rule.negation,
    Op.MIN: rule.least,
    Op.MAX: rule.greatest,
    Op.ABS: rule.magnitude,
    Op.SQRT: rule.root,
    Op.IF: rule.either,
    Op.EXP: lambda _: frozenset({1}),
    Op.REAL_POW: lambda base, _: rule.root(base),
}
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
    if not (doubtful and _has_declared_real(ranges)):
        return doubtful
    known = signs(root)
    for term, found in doubtful.items():
        if term.op not in ON_TRUTH_VALUES and (domain := term.op.row.domain):
            found[:] = [arg for arg in found if not all(map(domain.contains, known[arg]))]
    return {term: found for term, found in doubtful.items() if found}


def is_never_negative(root: Term) -> bool:
    """As far as its form shows."""
    return _is_not_negative(intervals(root)[root]) or _known_signs(root) <= NOT_NEGATIVE


def range_by_sign(root: Term) -> VariableRange:
    """The reals; or those on one side of 0, if its form shows that it lies there."""
    known = _known_signs(root)
    nought = End(ZERO.value, is_strict=0 not in known)
    return reals(low=nought) if -1 not in known else REALS if 1 in known else reals(high=nought)


def _known_signs(root: Term) -> Signs:
    return signs(root)[root] if _has_declared_real(intervals(root)) else ANY


def _has_declared_real(terms: Iterable[Term]) -> bool:
    """Signs count only then, because saved certificates rest on what was known without them."""
    return any(is_real(x) and not (x.range is REALS and x.value.name[0] == "$") for x in terms)


def signs(root: Term) -> dict[Term, Signs]:
    """Those that each subformula may have."""
    found: dict[Term, Signs] = {}
    for term, span in paced(list(intervals(root).items())):
        found[term] = _signs(term, [found[arg] for arg in term.args if not arg.is_condition])
        if span and term.op is not Op.FOLD:
            found[term] &= {*range((span[0] > 0) - (span[0] < 0), (span[1] > 0) + (span[1] >= 0))}
    return found


def _signs(term: Term, operands: list[Signs]) -> Signs:
    if term.op in _DECLARED:
        declared: Signs = term.value.range.signs
        return declared
    if term.op is Op.FOLD:
        return _signs_of_fold(term.value.op, operands[-1])
    if term.op is Op.POW:
        return rule.power(operands[0], term.value)
    if term.op is Op.MUL and term.args[0] is term.args[1]:
        return rule.power(operands[0], 2)
    return _RULES_OF_SIGNS[term.op](*operands) if term.op in _RULES_OF_SIGNS else ANY


def _signs_of_fold(op: Op, body: Signs) -> Signs:
    """Its range may be empty."""
    if op is Op.TNORM:
        return NOT_NEGATIVE
    if op is Op.MUL:
        return body | {1}
    return rule.total(body, body) | NOUGHT if op is Op.ADD else body | NOUGHT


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
    if term.op is Op.MEAN:  # The mean of nobody counts as 0.
        span = ranges[term.args[0]]
        return span and (min(span[0], ZERO.value), max(span[1], ZERO.value))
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
