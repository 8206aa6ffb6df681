"""Which polynomials in sums are worth taking as one sum over pairs of indices."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import reduce
from operator import and_

from bl_verify.kernel.laws.normal_forms import NormalForms
from bl_verify.kernel.laws.polynomials import Monomial, Polynomial, combined
from bl_verify.kernel.laws.sums import fails_at_a_pair, indices_of, is_sum
from bl_verify.kernel.sequents import Fact, Sequent
from bl_verify.logic.terms import ONE, Op, Term, var
from bl_verify.logic.variables import WHOLES

_MOST_DIVISORS = 3


def on_pairs(context: Sequent, margins: list[Polynomial], unit: Term) -> Iterator[Fact]:
    """A law for some multiple of each margin on which pairs have a bearing.

    The `unit` is 1, or a sum of weights that is, which is put in wherever an index is to spare.
    """
    forms = context.forms
    for label, margin in enumerate(_multiplied_out(each, forms) for each in margins):
        monomials = [[*map(forms.atom, monomial)] for monomial, _ in margin]
        if max(counts := [sum(map(indices_of, each)) for each in monomials], default=0) >= 2:
            widest = max((x for each in monomials for x in each), key=indices_of)
            parts = (
                reduce(forms.times, [forms.polynomial(unit)] * (2 - count), combined([part]))
                for part, count in zip(margin, counts, strict=True)
            )
            total = forms.term(combined(x for part in parts for x in part))
            indices = (var(f"$pair{label}.{at}", WHOLES) for at in (0, 1))
            yield fails_at_a_pair(context, widest, total, *indices)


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
