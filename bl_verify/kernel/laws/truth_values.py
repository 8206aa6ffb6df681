"""What the form of a term shows: that it lies in [0,1], and the factors of a conjunction."""

from __future__ import annotations

from bl_verify.logic.terms import CONNECTIVES, ONE, ZERO, Op, Term, is_plainly_unit, subterms
from bl_verify.logic.variables import UNIT_INTERVAL

CHAIN = {Op.TNORM, Op.POWER}


def is_truth_value(root: Term) -> bool:
    """Whether it lies in [0,1] by its very form."""

    def sources(term: Term) -> tuple[Term, ...]:
        if term.op is Op.FOLD and term.value.op in (Op.MIN, Op.MAX):
            return term.args[-1:]
        return term.args[term.op is Op.IF :] if term.op in (Op.MIN, Op.MAX, Op.IF) else ()

    return is_plainly_unit(root) or all(
        sources(term)
        or term.op in CONNECTIVES
        or term.range is UNIT_INTERVAL
        or term.op is Op.CALL
        or (term.op is Op.ELEMENT and term.value.range is UNIT_INTERVAL)
        or (term.op is Op.QUANTIFIED and not term.is_condition)
        or (term.op is Op.CONST and 0 <= term.value <= 1)
        or (term.op is Op.FOLD and term.value.op is Op.TNORM)
        for term in subterms(root, operands=sources)
    )


def clamped(x: Term) -> Term:
    return x if is_truth_value(x) else Term(Op.MIN, (ONE, Term(Op.MAX, (ZERO, x))))


def factors(root: Term) -> dict[Term, int]:
    """How often each factor occurs in a chain of `&` and powers."""
    counts = {root: 1}
    for term in reversed(subterms(root, operands=lambda t: t.args if t.op in CHAIN else ())):
        if term.op in CHAIN:
            times = counts.pop(term) * (term.value if term.op is Op.POWER else 1)
            for x in term.args:
                counts[x] = counts.get(x, 0) + times
    return counts
