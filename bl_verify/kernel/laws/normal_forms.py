"""One spelling for equal indices and for equal folds, and the algebra of sums."""

from __future__ import annotations

from collections import Counter
from fractions import Fraction
from functools import cached_property, reduce
from hashlib import sha256
from math import prod

from bl_verify.kernel.laws.polynomials import (
    Monomial,
    Polynomial,
    combined,
    constant,
    degree,
    minus,
    scaled,
    single,
    times,
)
from bl_verify.logic.binders import BINDERS, Binder, outermost, rebuilt
from bl_verify.logic.folds import UNITS, Fold, IndexRange, fresh_indices, is_simple_fold
from bl_verify.logic.ranges import unit_valued
from bl_verify.logic.sizes import Size, size_variable
from bl_verify.logic.terms import (
    ALWAYS,
    BOOLEAN,
    ONE,
    ZERO,
    Op,
    Term,
    apply,
    as_stored,
    bottom_up,
    chain,
    const,
    subterms,
)

_RING = {Op.ADD, Op.SUB, Op.NEG, Op.WEAK_NOT, Op.MUL, Op.POW, Op.DIV}
_MOST_MONOMIALS, _HIGHEST_POWER, _MOST_BITS = 40, 4, 20_000


def _has_a_long_number(f: Polynomial) -> bool:
    """Squaring it again and again would use up the memory."""
    return any(max(abs(c.numerator), c.denominator).bit_length() > _MOST_BITS for _, c in f)


def _with_simple_totals(root: Term, depth: int = 0) -> Term:
    """Each sum, product or conjunction over one range at a time; its unit where a filter fails."""

    def step(term: Term, args: list[Term]) -> Term:
        if term.op is not Op.FOLD:
            return rebuilt(term, args)
        fold = Fold.of(term, fresh_indices(term, f"simple{depth}"))
        body = _with_simple_totals(fold.body, depth + 1)
        if fold.op not in (Op.ADD, Op.TNORM, Op.MUL):
            return fold._replace(body=body).closed()
        if fold.filter is not ALWAYS:
            body = apply(Op.IF, _rising(fold.filter), body, UNITS[fold.op])
        for span in reversed(fold.ranges):
            body = Fold(fold.op, (span,), body).closed()
        return body

    is_simple = all(is_simple_fold(term) for term in subterms(root) if term.op is Op.FOLD)
    return root if is_simple else bottom_up(root, step, outermost)


def _rising(test: Term) -> Term:
    """`i > j` is spelled `j < i`."""
    turned = {Op.GT: Op.LT, Op.GE: Op.LE}.get(test.op)
    return apply(turned, *test.args[::-1]) if turned else test


class NormalForms:
    """Arithmetic as polynomials, whose atoms are numbered by a digest of their spelling.

    So a normal form does not depend on which others were made before it.

    With a `least_size`, a form is equal to its term only where each size is at least that.
    """

    def __init__(self, least_size: Size = ()) -> None:
        self.least_size = least_size
        self._atoms: dict[int, Term] = {}
        self._digests: dict[Term, int] = {}
        self._polynomials: dict[Term, Polynomial] = {}
        self._canonical: dict[Term, Term] = {}

    def polynomial(self, root: Term) -> Polynomial:
        def operands(term: Term) -> tuple[Term, ...]:
            return term.args if term.op in _RING and term not in self._polynomials else ()

        for term in () if root in self._polynomials else subterms(root, operands=operands):
            if term not in self._polynomials:
                found = self._expanded(term, [self._polynomials[arg] for arg in operands(term)])
                if found is None or len(found) > _MOST_MONOMIALS:
                    found = self._atom(term)
                self._polynomials[term] = found
        return self._polynomials[root]

    def _expanded(self, term: Term, args: list[Polynomial]) -> Polynomial | None:
        match term.op, args:
            case Op.CONST, _:
                return constant(term.value)
            case Op.ADD, [f, g]:
                return combined([*f, *g])
            case Op.SUB, [f, g]:
                return minus(f, g)
            case Op.NEG, [f]:
                return scaled(-1, f)
            case Op.WEAK_NOT, [f] if term.args[0] in unit_valued(term.args[0]):
                return minus(constant(1), f)
            case Op.MUL | Op.POW | Op.DIV, _ if any(map(_has_a_long_number, args)):
                return None
            case Op.MUL, [f, g] if degree(f) + degree(g) <= 2 * _HIGHEST_POWER:
                return self.times(f, g)
            case Op.POW, [f] if term.value * degree(f) <= _HIGHEST_POWER >= term.value:
                return reduce(self.times, [f] * term.value, constant(1))
            case Op.DIV, [f, (((), number),)]:
                return scaled(1 / Fraction(number), f)
            case Op.DIV, [f, ((factors, 1),)] if factors[1:] and self._least_product(factors):
                reciprocals = (apply(Op.DIV, ONE, self._atoms[size]) for size in factors)
                return reduce(self.times, map(self._atom, reciprocals), f)
            case Op.DIV, [f, _] if term.args[0] is not ONE:
                return self.times(f, self._atom(apply(Op.DIV, ONE, term.args[1])))
        return None

    @cached_property
    def _least(self) -> dict[int, int]:
        """By the atom of each size."""
        return {self._digest(size_variable(at)): n for at, n in enumerate(self.least_size)}

    @cached_property
    def _reciprocals(self) -> dict[int, int]:
        """By the atom of each size that is not 0."""
        sizes = (size_variable(at) for at, least in enumerate(self.least_size) if least)
        return {self._digest(n): self._digest(apply(Op.DIV, ONE, n)) for n in sizes}

    def _least_product(self, monomial: Monomial) -> int | None:
        """Its least value, if it is a product of distinct sizes."""
        is_of_sizes = len(self._least.keys() & monomial) == len(monomial)
        return prod(self._least[size] for size in monomial) if is_of_sizes else None

    def times(self, f: Polynomial, g: Polynomial) -> Polynomial:
        """A size that is not 0 cancels against its reciprocal."""
        pairs = [x for x in self._reciprocals.items() if any(x[1] in m for m, _ in (*f, *g))]
        if not pairs:
            return times(f, g)

        def cancelled(monomial: Monomial) -> Monomial:
            both = Counter(x for pair in pairs for x in pair * min(map(monomial.count, pair)))
            return tuple((Counter(monomial) - both).elements())

        return combined((cancelled(monomial), c) for monomial, c in times(f, g))

    def is_at_least(self, whole: Term, number: int) -> bool:
        """Whether that is evident: the term adds a number to products of distinct sizes."""
        total: int | Fraction = 0
        for monomial, c in self.polynomial(whole):
            if (least := self._least_product(monomial)) is None or (monomial and c != 1):
                return False
            total += c * least
        return total >= number

    def _atom(self, term: Term) -> Polynomial:
        self._atoms[number := self._digest(term)] = term
        return single((number,))

    def _digest(self, root: Term) -> int:
        known = self._digests
        for term in () if root in known else subterms(root, operands=self._undigested):
            if term not in known:
                kind, value = as_stored(term)
                if isinstance(value, Binder):
                    value = value.op.name, value.names
                elif term.op is Op.CONST:
                    value = [*map(hex, value.as_integer_ratio())]
                text = ascii((kind, value, [known[arg] for arg in term.args]))
                known[term] = int.from_bytes(sha256(text.encode()).digest())
        return known[root]

    def _undigested(self, term: Term) -> tuple[Term, ...]:
        return () if term in self._digests else term.args

    def atom(self, number: int) -> Term:
        return self._atoms[number]

    def term(self, f: Polynomial) -> Term:
        parts = [self._product(c, [self._atoms[at] for at in monomial]) for monomial, c in f]
        return chain(Op.ADD, parts[::-1] or [ZERO])

    def _product(self, coefficient: int | Fraction, factors: list[Term]) -> Term:
        """A factor 1 / d becomes a division, as it was most likely written."""
        divisors = [x.args[1] for x in factors if x.op is Op.DIV and x.args[0] is ONE]
        others = [x for x in factors if not (x.op is Op.DIV and x.args[0] is ONE)]
        top = chain(
            Op.MUL, others if others and coefficient == 1 else [const(coefficient), *others]
        )
        return chain(Op.DIV, [top, *divisors])

    def plus(self, whole: Term, number: int | Term) -> Term:
        other = const(number) if isinstance(number, int) else number
        return self.term(self.polynomial(apply(Op.ADD, whole, other)))

    def difference(self, one: Term, other: Term) -> Term:
        return self.term(minus(self.polynomial(one), self.polynomial(other)))

    def offset(self, one: Term, other: Term) -> int | None:
        """one - other, if that is a number."""
        difference = self.difference(one, other)
        return int(difference.value) if difference.op is Op.CONST else None

    def length(self, span: IndexRange) -> Term:
        """How many indices a range has, unless that comes out negative."""
        return self.plus(self.difference(span.last, span.first), 1)

    def normal(self, root: Term) -> Term:
        return self.canonical(_with_simple_totals(root))

    def canonical(self, root: Term) -> Term:
        """The same value, with bound variables unnamed and indices in their normal form."""
        if root in (new := self._canonical):
            return new[root]
        for term in subterms(root, operands=lambda t: () if t in new else t.args):
            if term not in new:
                args, value = [new[arg] for arg in term.args], term.value
                if term.op is Op.ELEMENT:
                    args = [self.plus(index, 0) for index in args]
                elif term.op is Op.FOLD:
                    args[:-2] = (self.plus(end, 0) for end in args[:-2])
                if term.op in BINDERS:
                    value = Binder(value.op, ("i",) * len(value.names))
                elif term.op in BOOLEAN:
                    value = None
                new[term] = apply(term.op, *args, value=value)
        return new[root]

    def split(self, total: Term, depth: int = 0) -> Term:
        """A sum over one range, as sums of products from which all else has been taken out."""
        (index, *_) = indices = fresh_indices(total, f"split{depth}")
        fold = Fold.of(total, indices)
        if fold.op is not Op.ADD or not fold.is_simple:
            return total

        def inner(term: Term, args: list[Term]) -> Term:
            if term.op is Op.FOLD:
                return self.split(term, depth + 1)
            return rebuilt(term, args)

        length = self.length(fold.ranges[0])
        count = length if self.is_at_least(length, 0) else apply(Op.MAX, ZERO, length)
        parts = []
        for monomial, c in self.polynomial(bottom_up(fold.body, inner, outermost)):
            factors = [self._atoms[at] for at in monomial]
            varying = [x for x in factors if index in subterms(x)]
            rest = fold._replace(body=self._product(1, varying)).closed() if varying else count
            parts.append(self._product(c, [*(x for x in factors if x not in varying), rest]))
        return self.canonical(chain(Op.ADD, parts or [ZERO]))
