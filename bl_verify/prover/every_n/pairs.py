"""A polynomial in sums, taken as one sum over pairs of indices. docs/method.md has the argument."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import reduce
from operator import and_

from bl_verify.logic.binders import is_closed
from bl_verify.logic.folds import Fold, IndexRange, fresh_indices, is_simple_fold
from bl_verify.logic.terms import ONE, ZERO, Op, Term, all_of, apply, chain, const, substitute
from bl_verify.prover.every_n import laws
from bl_verify.prover.every_n.normal_forms import NormalForms
from bl_verify.prover.products.polynomials import Coefficient, Monomial, Polynomial, combined

_MOST_DIVISORS, _BELOW = 3, (Op.LT, Op.LE)


def is_sum(term: Term) -> bool:
    return is_simple_fold(term) and term.value.op is Op.ADD and is_closed(term)


def fail_at_a_pair(margins: list[Polynomial], unit: Term, forms: NormalForms) -> Iterator[Term]:
    """A law for some multiple of each margin on which pairs have a bearing.

    The `unit` is 1, or a sum of weights that is, which is put in wherever an index is to spare.
    """
    for label, margin in enumerate(_multiplied_out(each, forms) for each in margins):
        monomials = [[*map(forms.atom, monomial)] for monomial, _ in margin]
        if max(counts := [sum(map(_indices, each)) for each in monomials], default=0) >= 2:
            widest = max((x for each in monomials for x in each), key=_indices)
            parts = (
                reduce(forms.times, [forms.polynomial(unit)] * (2 - count), combined([part]))
                for part, count in zip(margin, counts, strict=True)
            )
            yield _Square(widest, label, forms).law(combined(x for part in parts for x in part))


def _multiplied_out(margin: Polynomial, forms: NormalForms) -> Polynomial:
    """With no divisor, and no factor that all its monomials share."""
    for _ in range(_MOST_DIVISORS):
        atoms = ((at, forms.atom(at)) for monomial, _ in margin for at in monomial)
        divisors = ((at, x.args[1]) for at, x in atoms if x.op is Op.DIV and x.args[0] is ONE)
        if not (found := next(divisors, None)):
            break
        at, divisor = found
        others = forms.times(tuple(x for x in margin if at not in x[0]), forms.polynomial(divisor))
        margin = combined([*others, *((_without(m, [at]), c) for m, c in margin if at in m)])
    common = reduce(and_, [Counter(m) for m, _ in margin] or [Counter()])
    shared = [at for at in common.elements() if not is_sum(forms.atom(at))]
    return combined((_without(m, shared), c) for m, c in margin)


def _without(monomial: Monomial, factors: list[int]) -> Monomial:
    return tuple(sorted((Counter(monomial) - Counter(factors)).elements()))


def _indices(atom: Term) -> int:
    """How many it runs through: 2 for a sum of sums, and 1 for any other sum."""
    if not is_sum(atom):
        return 0
    return 1 + (is_simple_fold(body := atom.args[-1]) and body.value.op is Op.ADD)


class _Square:
    """All pairs of indices between two `ends`, which are those of one sum."""

    def __init__(self, total: Term, label: int, forms: NormalForms) -> None:
        self.forms = forms
        self.indices = [Term(Op.WHOLE, (), f"#pair{label}.{at}") for at in (0, 1)]
        outer = Fold.of(total, fresh_indices(total, "square"))
        _, first, last = outer.ranges[0]
        if _indices(total) == 2 and self._is_at_most(last, inner := laws.ends(outer.body)[1]):
            last = inner
        self.ends = first, last

    def law(self, total: Polynomial) -> Term:
        """If the sum of all d(i, j) is below 0, so is some d(i, j) + d(j, i); likewise for <=."""
        (i, j), value = self.indices, self.forms.term(total)
        member = chain(Op.ADD, [self._member(*each) for each in total] or [ZERO])
        both = apply(Op.ADD, member, substitute(member, {i: j, j: i}))
        signs = [laws.implies(apply(op, value, ZERO), apply(op, both, ZERO)) for op in _BELOW]
        inside = Fold(Op.ADD, (IndexRange(i, *self.ends), IndexRange(j, *self.ends)), ONE).domain
        return laws.implies(laws.at_most(*self.ends), all_of([inside, *signs]))

    def _member(self, monomial: Monomial, c: Coefficient) -> Term:
        """What adds up to the monomial, over a square that is not empty."""
        free = [*self.indices]
        atoms = sorted(map(self.forms.atom, monomial), key=_indices, reverse=True)
        factors = [self._opened(atom, free, []) for atom in atoms]
        length = self.forms.length(IndexRange(ONE, *self.ends))
        while free and length in factors:
            factors.remove(length)
            free.pop(0)
        # With an index to spare, only the diagonal counts; with both, only its first pair.
        i, j = self.indices
        where = [laws.equal(i, j), laws.equal(i, self.ends[0])][: len(free)]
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
