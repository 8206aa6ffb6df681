"""Atoms that are multiples of one another, as `abs(c * x - c * y)` is of `abs(x - y)`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations
from operator import and_

from bl_verify.kernel.laws.polynomials import Polynomial, combined, scaled
from bl_verify.kernel.laws.summation import SumRing, is_sum
from bl_verify.kernel.sequents import equal
from bl_verify.logic.binders import outermost
from bl_verify.logic.terms import ONE, Op, Term, apply, subterms
from bl_verify.prover.sums.atoms import AtomTable

_HOMOGENEOUS = Op.ABS, Op.SQRT, Op.MIN, Op.MAX, Op.LOG


def normal_operands(goal: Term, atoms: AtomTable) -> Iterator[Term]:
    """That each operand with a sum is its normal form, which z3 could not see."""
    calls = (x for x in subterms(goal, operands=outermost) if x.op in _HOMOGENEOUS)
    for operand in (arg for call in calls for arg in call.args) if goal.op is Op.EQ else ():
        normal = atoms.spelled(atoms.ring.polynomial(operand))
        if {*filter(is_sum, subterms(operand))} - {*subterms(normal)}:
            yield equal(operand, normal)


def multiples(terms: Sequence[Term], atoms: AtomTable) -> Iterator[Term]:
    """Equations between those of the terms that have the same operation."""
    ring, calls = atoms.ring, (term for term in terms if term.op in _HOMOGENEOUS)
    forms = {x: _factored([*map(ring.polynomial, x.args)], x.op, ring) for x in calls}
    for pair in combinations(forms, 2):
        one, other = sorted(pair, key=lambda term: -len(forms[term][0][0][0]))
        (scale, shape), (base, same) = forms[one], forms[other]
        if one.op is other.op and shape == same and any(m for f in shape for m, _ in f):
            ((monomial, c),), ((divisor, d),) = scale, base
            ratio = ring.reduced([*monomial, *(-k for k in divisor)]), c / Fraction(d)
            yield equal(one, _scaled(other, atoms.spelled((ratio,))))


def _factored(
    operands: list[Polynomial], op: Op, ring: SumRing
) -> tuple[Polynomial, frozenset[Polynomial]]:
    """What they have in common that is made of single variables, and what is left of them."""
    parts = [part for f in operands for part in f] or [((), 1)]
    common = reduce(
        and_, (Counter(k for k in m if _is_a_parameter(abs(k), ring)) for m, _ in parts)
    )
    size = max(abs(Fraction(c)) for _, c in parts)
    left = [
        combined((tuple(sorted((Counter(m) - common).elements())), c / size) for m, c in f)
        for f in operands
    ]
    left += [scaled(-1, f) for f in left if op is Op.ABS]
    return ((tuple(sorted(common.elements())), size),), frozenset(left)


def _is_a_parameter(atom: int, ring: SumRing) -> bool:
    return atom not in ring.sums and ring.term(atom).op is Op.VAR


def _scaled(term: Term, factor: Term) -> Term:
    """Its value, were its operands multiplied by a factor above 0."""
    if factor is ONE:
        return term
    if term.op is Op.LOG:
        return apply(Op.ADD, apply(Op.LOG, factor), term)
    return apply(Op.MUL, apply(Op.SQRT, factor) if term.op is Op.SQRT else factor, term)
