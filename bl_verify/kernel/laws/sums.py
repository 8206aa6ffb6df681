"""Several sums over one range, taken as one sum over its indices or over their pairs.

Each law holds whatever its coefficients are, so their choice cannot give a wrong verdict.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from operator import and_

from bl_verify.kernel.laws.folds import ends, swapped
from bl_verify.kernel.laws.normal_forms import NormalForms
from bl_verify.kernel.laws.polynomials import Coefficient, Monomial, Polynomial, combined, constant
from bl_verify.kernel.rejection import require
from bl_verify.kernel.sequents import Sequent, at_most, equal, implies, law, rule
from bl_verify.logic.binders import is_closed
from bl_verify.logic.folds import Fold, IndexRange, fresh_indices, is_simple_fold
from bl_verify.logic.ranges import is_never_negative
from bl_verify.logic.terms import (
    ALWAYS,
    NEVER,
    ONE,
    ZERO,
    Op,
    Term,
    all_of,
    apply,
    chain,
    const,
    substitute,
    subterms,
)
from bl_verify.logic.variables import REALS, WHOLES

# Sums over one range, each with a coefficient. A law takes each sum and then its coefficient.
Linear = dict[Term, Polynomial]
# For an argument that is left out.
NONE = NEVER
_BELOW = (Op.LT, Op.LE)


def is_sum(term: Term) -> bool:
    return is_simple_fold(term) and term.value.op is Op.ADD and is_closed(term)


def range_of(*sums: Term) -> tuple[Term, ...]:
    """The ends of the range that they share."""
    return sums[0].args[:2]


def known_sums(premises: Sequence[Term]) -> dict[Term, Term]:
    """The sums that a premise sets to a number."""
    sides = (x for each in premises if each.op is Op.EQ for x in (each.args, each.args[::-1]))
    return {x: y for x, y in sides if is_sum(x) and y.op is Op.CONST}


@rule
def multiply_out(sequent: Sequent) -> list[Sequent]:
    """Each sum is linear. In the goal, a sum that a premise sets to a number is that number."""
    forms, roots = sequent.forms, (sequent.goal, *sequent.premises)
    new = {x: forms.term(forms.polynomial(forms.split(x))) for x in subterms(*roots) if is_sum(x)}
    goal, *premises = (forms.canonical(substitute(root, new)) for root in roots)
    goal = forms.canonical(substitute(goal, known_sums(premises)))
    return [sequent._replace(premises=tuple(premises), goal=goal)]


@rule
def swap(sequent: Sequent, term: Term) -> list[Sequent]:
    """In the goal, a total of totals is taken in the other order."""
    return [sequent._replace(goal=substitute(sequent.goal, {term: swapped(term, sequent.forms)}))]


def _read(forms: NormalForms, terms: Sequence[Term], *alike: Term) -> Linear:
    sums, coefficients = terms[::2], terms[1::2]
    is_fit = all(is_sum(x) and range_of(x) == range_of(*sums) for x in (*sums, *alike))
    require(is_fit and not any(x.is_condition for x in terms), "these are no sums over one range")
    return dict(zip(sums, map(forms.polynomial, coefficients), strict=True))


@law
def has_a_weighted_mean(
    sequent: Sequent, witness: Term, weights: Term, value: Term, *linear: Term
) -> Term:
    """See `_Combination.weighted_mean`."""
    sequent.require_new(WHOLES, [witness], weights, value, *linear)
    require(value is NONE or (value.op is Op.CONST and weights is not NONE), "this is no value")
    total, number = (None if x is NONE else x for x in (weights, value))
    sums = _read(sequent.forms, linear, *filter(None, [total]))
    return _Combination(sums, witness, sequent.forms).weighted_mean(total, number) or ALWAYS


@law
def is_negative_somewhere(
    sequent: Sequent, witness: Term, other: Term, ratio: Term, count: Term, *terms: Term
) -> Term:
    """See `_Combination.is_negative_somewhere`. After `count` sums come those of the balance."""
    sequent.require_new(WHOLES, [witness, other], *terms)
    sequent.require_new(REALS, [ratio], *terms)
    forms, at = sequent.forms, 2 * int(count.value)
    combination = _Combination(_read(forms, terms[:at], *terms[at::2]), witness, forms)
    return combination.is_negative_somewhere(_read(forms, terms[at:]), other, ratio)


@law
def fails_at_a_pair(sequent: Sequent, widest: Term, total: Term, i: Term, j: Term) -> Term:
    """See `_Square.fails`. The pairs are those of the range of the `widest` sum."""
    sequent.require_new(WHOLES, [i, j], widest, total)
    require(is_sum(widest) and not total.is_condition, "this is no sum")
    return _Square(widest, [i, j], sequent.forms).fails(sequent.forms.polynomial(total))


class _Combination:
    """A `total` of sums over one range; and its `member` at a new index, which is its witness."""

    def __init__(self, linear: Linear, index: Term, forms: NormalForms) -> None:
        require(linear, "there is no sum")
        self.forms, self.index = forms, index
        self.fold = Fold.of(next(iter(linear)), [index])
        parts = (forms.times(c, forms.polynomial(each)) for each, c in linear.items())
        self.total = forms.term(combined(term for part in parts for term in part))
        parts = (forms.times(c, self.body_of(each)) for each, c in linear.items())
        self.member = combined(term for part in parts for term in part)

    def body_of(self, total: Term) -> Polynomial:
        return self.forms.polynomial(self.forms.canonical(Fold.of(total, [self.index]).body))

    def common_factors(self) -> Counter[int]:
        return reduce(and_, [Counter(m) for m, _ in self.member] or [Counter()])

    def weighted_mean(self, weights: Term | None, value: Term | None) -> Term | None:
        """With members w * x and no w below 0, the total is at least sum(w) times the least x.

        `weights` is the sum of the w, and has this `value`; without it, each w is 1. A factor
        that all members share is taken out too. None means that the w cannot be.
        """
        forms, common = self.forms, self.common_factors()
        match self.body_of(weights) if weights else constant(1):
            case ((weight, 1),) if Counter(weight) <= common:
                w = forms.term(((weight, 1),))
            case _:
                return None
        if not is_never_negative(w):
            return None
        rest = (common - Counter(weight)).elements()
        shared = [at for at in rest if self.index not in subterms(forms.atom(at))]
        taken = Counter([*weight, *shared])
        x = forms.term(
            combined((tuple(sorted((Counter(m) - taken).elements())), c) for m, c in self.member)
        )
        size = value or weights or forms.length(self.fold.ranges[0])
        scale = forms.term(forms.times(((tuple(sorted(shared)), 1),), forms.polynomial(size)))
        bound = all_of(
            [
                at_most(x if scale is ONE else apply(Op.MUL, scale, x), self.total),
                apply(Op.OR, at_most(ZERO, self.total), apply(Op.LT, x, ZERO)),
            ]
        )
        # 1 / d has the sign of d.
        signs = (forms.atom(at) for at in shared)
        signs = (k.args[1] if k.op is Op.DIV and k.args[0] is ONE else k for k in signs)
        bound = implies(all_of(at_most(ZERO, k) for k in signs), bound) if shared else bound
        law = implies(self.fold.is_not_empty, all_of([self.fold.domain, bound]))
        if weights:
            law = all_of([law, apply(Op.OR, at_most(weights, ZERO), apply(Op.LT, ZERO, w))])
        return implies(equal(weights, value), law) if weights and value else law

    def is_negative_somewhere(self, balance: Linear, index: Term, r: Term) -> Term:
        """If the members d add up to less than 0, and members e to 0, then some d < r * e.

        That holds for any r. Here it is the least d / e with e > 0, which is reached at `index`.
        """
        forms, d = self.forms, self.forms.term(self.member)
        is_negative = apply(Op.LT, self.total, ZERO)
        if not balance:
            return implies(is_negative, all_of([self.fold.domain, apply(Op.LT, d, ZERO)]))
        other = _Combination(balance, self.index, forms)
        e = forms.term(other.member)
        least = [self.fold.domain, apply(Op.LT, ZERO, e), equal(d, apply(Op.MUL, r, e))]
        below = [apply(Op.LT, e, ZERO), apply(Op.LT, d, apply(Op.MUL, r, e))]
        found = apply(
            Op.OR,
            all_of([equal(e, ZERO), apply(Op.LT, d, ZERO)]),
            all_of([*below, substitute(all_of(least), {self.index: index})]),
        )
        given = all_of([is_negative, equal(other.total, ZERO)])
        return implies(given, all_of([self.fold.domain, found]))


def indices_of(atom: Term) -> int:
    """How many it runs through: 2 for a sum of sums, and 1 for any other sum."""
    if not is_sum(atom):
        return 0
    return 1 + (is_simple_fold(body := atom.args[-1]) and body.value.op is Op.ADD)


class _Square:
    """All pairs of indices between two `ends`, which are those of one sum."""

    def __init__(self, total: Term, indices: list[Term], forms: NormalForms) -> None:
        self.forms, self.indices = forms, indices
        outer = Fold.of(total, fresh_indices(total, "square"))
        _, first, last = outer.ranges[0]
        if indices_of(total) == 2 and self._is_at_most(last, inner := ends(outer.body)[1]):
            last = inner
        self.ends = first, last

    def fails(self, total: Polynomial) -> Term:
        """If the sum of all d(i, j) is below 0, so is some d(i, j) + d(j, i); likewise for <=."""
        (i, j), value = self.indices, self.forms.term(total)
        member = chain(Op.ADD, [self._member(*each) for each in total] or [ZERO])
        both = apply(Op.ADD, member, substitute(member, {i: j, j: i}))
        signs = [implies(apply(op, value, ZERO), apply(op, both, ZERO)) for op in _BELOW]
        inside = Fold(Op.ADD, (IndexRange(i, *self.ends), IndexRange(j, *self.ends)), ONE).domain
        return implies(at_most(*self.ends), all_of([inside, *signs]))

    def _member(self, monomial: Monomial, c: Coefficient) -> Term:
        """What adds up to the monomial, over a square that is not empty."""
        free = [*self.indices]
        atoms = sorted(map(self.forms.atom, monomial), key=indices_of, reverse=True)
        factors = [self._opened(atom, free, []) for atom in atoms]
        length = self.forms.length(IndexRange(ONE, *self.ends))
        while free and length in factors:
            factors.remove(length)
            free.pop(0)
        # With an index to spare, only the diagonal counts; with both, only its first pair.
        i, j = self.indices
        where = [equal(i, j), equal(i, self.ends[0])][: len(free)]
        product = chain(Op.MUL, [const(c), *factors])
        return apply(Op.IF, all_of(where), product, ZERO) if where else product

    def _opened(self, total: Term, free: list[Term], around: list[Term]) -> Term:
        """A sum's member at the next `free` index, if its range is in the square; or else the sum.

        The indices `around` it are in the square.
        """
        if not (free and is_sum(total)):
            return total
        fold = Fold.of(total, free[:1])
        (span,), (first, last) = fold.ranges, self.ends
        starts_inside = any(self._is_at_most(low, span.first) for low in (first, *around))
        if not (starts_inside and any(self._is_at_most(span.last, x) for x in (last, *around))):
            return total
        index = free.pop(0)
        body = self._opened(fold.body, free, [index])
        return body if span[1:] == self.ends else apply(Op.IF, fold.domain, body, ZERO)

    def _is_at_most(self, low: Term, high: Term) -> bool:
        gap = self.forms.offset(high, low)
        return gap is not None and gap >= 0
