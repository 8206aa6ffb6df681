"""Atoms that are multiples of one another, once the families that premises define are put in.

So `abs(C[i] - C[j])` is `c * abs(B[i] - B[j])`, if each `C[i]` is `c * B[i] + d`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations, permutations
from operator import and_

from bl_verify.kernel.laws.polynomials import Polynomial, combined, scaled
from bl_verify.kernel.laws.summation import SumRing, is_sum
from bl_verify.kernel.sequents import equal
from bl_verify.logic.binders import is_closed, outermost
from bl_verify.logic.folds import Fold, fresh_indices, is_simple_fold
from bl_verify.logic.terms import ONE, Op, Term, apply, bottom_up, subterms
from bl_verify.prover.sums.atoms import AtomTable

_HOMOGENEOUS = Op.ABS, Op.SQRT, Op.MIN, Op.MAX, Op.LOG


def _definitions(premises: Sequence[Term]) -> dict[str, tuple[Term, int]]:
    """By family: a premise that gives each member by a formula, and the side that has that."""
    found: dict[str, tuple[Term, int]] = {}
    for premise in (x for x in premises if is_simple_fold(x) and x.args[-1].op is Op.EQ):
        (index,) = fresh_indices(premise, "definition")
        sides = Fold.of(premise, [index]).body.args
        for at, (member, formula) in enumerate(permutations(sides)):
            if member.op is Op.ELEMENT and member.args == (index,) and premise.value.op is Op.AND:
                parts = (x for x in subterms(formula) if x.op is Op.ELEMENT)
                if all(x.value.family != member.value.family for x in parts):
                    found.setdefault(member.value.family, (premise, 1 - at))
                    break
    return found


class Likeness:
    def __init__(self, premises: Sequence[Term], atoms: AtomTable) -> None:
        self._defined, self._atoms, self._ring = _definitions(premises), atoms, atoms.ring
        self.sources = tuple(premise for premise, _ in self._defined.values())

    def _polynomial(self, root: Term) -> Polynomial:
        def unfolded(term: Term, args: list[Term]) -> Term:
            if term.op is Op.ELEMENT and term.value.family in self._defined:
                premise, side = self._defined[term.value.family]
                formula = Fold.of(premise, args[:1]).body.args[side]
                is_flat = is_closed(args[0]) or all(x.op is not Op.FOLD for x in subterms(formula))
                return formula if is_flat else term
            return apply(term.op, *args, value=term.value)

        return self._ring.polynomial(bottom_up(root, unfolded))

    def operands(self, goal: Term) -> Iterator[Term]:
        """That each operand with a sum is its normal form, which z3 could not see."""
        calls = (x for x in subterms(goal, operands=outermost) if x.op in _HOMOGENEOUS)
        for operand in (arg for call in calls for arg in call.args) if goal.op is Op.EQ else ():
            normal = self._atoms.spelled(self._polynomial(operand))
            if {*filter(is_sum, subterms(operand))} - {*subterms(normal)}:
                yield equal(operand, normal)

    def equations(self, terms: Sequence[Term]) -> Iterator[Term]:
        """Between those of the terms that have the same operation."""
        atoms, calls = self._atoms, (term for term in terms if term.op in _HOMOGENEOUS)
        forms = {x: _factored([*map(self._polynomial, x.args)], x.op, self._ring) for x in calls}
        for pair in combinations(forms, 2):
            one, other = sorted(pair, key=lambda term: -len(forms[term][0][0][0]))
            (scale, shape), (base, same) = forms[one], forms[other]
            if one.op is other.op and shape == same and any(m for f in shape for m, _ in f):
                ((monomial, c),), ((divisor, d),) = scale, base
                ratio = atoms.ring.reduced([*monomial, *(-k for k in divisor)]), c / Fraction(d)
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
