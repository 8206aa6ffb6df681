"""Terms as polynomials, and back. Whatever is no sum, product or number is an atom."""

from __future__ import annotations

from bl_verify.base import budget
from bl_verify.base.errors import TooLarge
from bl_verify.kernel.laws.polynomials import (
    Coefficient,
    Monomial,
    Polynomial,
    combined,
    constant,
    degree,
    single,
    times,
)
from bl_verify.logic.terms import ZERO, Op, Term, chain, const, subterms

_SUMS = {Op.ADD: (1, 1), Op.SUB: (1, -1), Op.NEG: (-1,)}
# Of a product, before like terms are joined. Squaring again and again must not use up the memory.
_MOST_TERMS, _HIGHEST_DEGREE, _MOST_BITS, _MOST_BITS_IN_ALL = 100_000, 64, 200_000, 20_000_000
# A longer one is not begun once the budget has run out.
_FEW_TERMS = 1_000


def product(f: Polynomial, g: Polynomial) -> Polynomial:
    size = sum(max((_bits(c) for _, c in each), default=0) for each in (f, g))
    if (
        (count := len(f) * len(g)) > _MOST_TERMS
        or degree(f) + degree(g) > _HIGHEST_DEGREE
        or size > _MOST_BITS
        or count * size > _MOST_BITS_IN_ALL
    ):
        raise TooLarge("a product is too long to multiply out")
    (budget.check if count > _FEW_TERMS else budget.spend)(3 * count)
    return times(f, g)


def _bits(c: Coefficient) -> int:
    return c.numerator.bit_length() + c.denominator.bit_length()


class Ring:
    """Its `atoms` are numbered as they are met."""

    def __init__(self) -> None:
        self.atoms: list[Term] = []
        self._polynomials: dict[Term, Polynomial] = {}
        self._terms: dict[Polynomial, Term] = {}

    def polynomial(self, root: Term) -> Polynomial:
        known = self._polynomials

        def operands(term: Term) -> tuple[Term, ...]:
            return (
                term.args if (term.op is Op.MUL or term.op in _SUMS) and term not in known else ()
            )

        for term in () if root in known else budget.paced(subterms(root, operands=operands)):
            if term in known or term.op in _SUMS:
                continue
            if term.op is Op.MUL:
                known[term] = product(*map(self._sum, term.args))
            elif term.op is Op.CONST:
                known[term] = constant(term.value)
            else:
                known[term] = single((len(self.atoms),))
                self.atoms.append(term)
        return self._sum(root)

    def _sum(self, root: Term) -> Polynomial:
        """In one pass, however long it is. Its summands are known."""
        if root not in (known := self._polynomials):
            weights, parts = {root: 1}, list[tuple[Monomial, Coefficient]]()
            for term in reversed(subterms(root, operands=lambda t: () if t in known else t.args)):
                if term in known:
                    parts += [(monomial, weights[term] * c) for monomial, c in known[term]]
                else:
                    for arg, sign in zip(term.args, _SUMS[term.op], strict=True):
                        weights[arg] = weights.get(arg, 0) + sign * weights[term]
            known[root] = combined(parts)
        return known[root]

    def spelled(self, term: Term) -> Polynomial:
        """The term's polynomial, which from now on is written as this term."""
        self._terms.setdefault(f := self.polynomial(term), term)
        return f

    def term(self, f: Polynomial) -> Term:
        if f not in self._terms:
            factors = ([const(c)] * (c != 1 or not m) + [self.atoms[x] for x in m] for m, c in f)
            self._terms[f] = chain(Op.ADD, [chain(Op.MUL, each) for each in factors] or [ZERO])
        return self._terms[f]

    def logarithm(self, f: Polynomial) -> Polynomial:
        """Of its absolute value, where that is not 0. For one monomial, it is a sum."""
        factors = [f]
        if len(f) == 1:
            ((monomial, c),) = f
            factors = [constant(c)] * (c != 1) + [single((at,)) for at in monomial]
        logarithms = (Term(Op.LOG_ABS, (self.term(each),)) for each in factors)
        return combined(part for each in logarithms for part in self.polynomial(each))
