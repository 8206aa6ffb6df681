"""Arithmetic on sympy's polynomials, written back as a person would write it.

Whatever is not arithmetic, such as `min(x, y)`, is one more unknown.
"""

from __future__ import annotations

from fractions import Fraction
from functools import cache
from math import comb
from typing import Any, NamedTuple

from sympy.polys.domains import QQ
from sympy.polys.rings import PolyRing

from bl_verify.base import budget
from bl_verify.closed_forms.length import length
from bl_verify.language.printer import show
from bl_verify.logic.terms import ONE, ZERO, Op, Term, apply, chain, const, subterms, variables

FIELD_OPERATIONS = frozenset({Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.POW, Op.NEG})
Polynomial = Any
# Past these, a term is left as it was written.
_MOST_MONOMIALS, _HIGHEST_DEGREE = 400, 40
_MOST_TO_FACTOR = 32


class _Unwieldy(Exception):
    pass


class _Quotient(NamedTuple):
    top: Polynomial
    bottom: Polynomial
    unknowns: list[Term]


class Polynomials:
    """`names` gives the order in which variables are written."""

    def __init__(self, names: list[str]) -> None:
        self._rank = {name: at for at, name in enumerate(names)}
        self._quotients: dict[Term, _Quotient | None] = {}
        self._tidied: dict[Term, Term] = {}
        self._written: dict[tuple[tuple[Term, ...], Polynomial], Term] = {}
        self._boundaries: dict[tuple[Term, Term], list[tuple[Term, Term]]] = {}
        self._factored: dict[tuple[int, Polynomial], list[tuple[Polynomial, int]]] = {}

    def position(self, term: Term) -> tuple[int, list[int], list[Fraction]]:
        """A key that sorts numbers first, and then short terms, with variables in their order."""
        parts = subterms(term)
        ranks = [self._rank[part.value.name] for part in parts if part.range]
        return length(term) * bool(ranks), ranks, [p.value for p in parts if p.op is Op.CONST]

    def tidy(self, term: Term) -> Term:
        """The shortest way found to write the term. It is defined wherever the term is."""
        if term.op not in FIELD_OPERATIONS:
            return term
        if term not in self._tidied:
            quotient = self._read(term)
            forms = self._forms(*quotient) if quotient else []
            self._tidied[term] = min([*forms, term], key=length)
        return self._tidied[term]

    def fraction(self, term: Term) -> tuple[Term, Term]:
        """The numerator and the denominator, in lowest terms."""
        if not (quotient := self._read(term)):
            return term, ONE
        top, bottom, unknowns = quotient
        return self._polynomial(top, unknowns), self._polynomial(bottom, unknowns)

    def depends_on(self, term: Term) -> set[str]:
        """The variables that do not cancel out."""
        if not (quotient := self._read(term)):
            return set(variables(term))
        top, bottom, unknowns = quotient
        degrees = zip(unknowns, top.degrees(), bottom.degrees(), strict=False)
        return set(variables(*(x for x, above, below in degrees if above > 0 or below > 0)))

    def monomials(self, term: Term) -> dict[Term, Fraction]:
        """A polynomial's monomials, with their coefficients."""
        quotient = self._read(term)
        if not quotient or quotient.bottom != 1:
            return {term: Fraction(1)}
        top, _, unknowns = quotient
        return {_expanded(top.ring({m: QQ(1)}), unknowns): _exact(c) for m, c in top.terms()}

    def factors(self, term: Term) -> list[Term]:
        """The irreducible factors of the numerator."""
        if not (quotient := self._read(term)):
            return [term]
        return [_expanded(f, quotient.unknowns) for f, _ in self._factors(quotient.top)]

    def boundaries(self, left: Term, right: Term) -> list[tuple[Term, Term]]:
        """Pairs of sides, free of division, whose comparisons settle that of left and right."""
        if (left, right) not in self._boundaries:
            found = [(left, right)]
            if quotient := self._read(apply(Op.SUB, left, right)):
                top, bottom, unknowns = quotient
                parts = [f for whole in (top, bottom) for f, _ in self._factors(whole)]
                if not top.is_ground and all(len(factor) > 1 for factor in parts):
                    parts.append(top)
                found = [self._sides(part, unknowns) for part in parts]
            self._boundaries[left, right] = found
        return self._boundaries[left, right]

    def _sides(self, zero: Polynomial, unknowns: list[Term]) -> tuple[Term, Term]:
        """`zero = 0` with no minus signs, and a lone number on the right."""
        options = []
        scales = [abs(c) for powers, c in zero.terms() if any(powers)]
        for scaled in (*map(zero.quo_ground, (min(scales), max(scales))), zero.primitive()[1]):
            plus = zero.ring({powers: c for powers, c in scaled.terms() if c > 0})
            left, right = sorted(
                [plus, plus - scaled], reverse=True, key=lambda p: (not p.coeff(1), p.LM)
            )
            left, right = (right, left) if left.is_ground else (left, right)
            options.append((self._polynomial(left, unknowns), self._polynomial(right, unknowns)))
        return min(options, key=lambda sides: sum(map(length, sides)))

    def _read(self, term: Term) -> _Quotient | None:
        budget.check()
        if term not in self._quotients:
            unknowns = sorted(unknowns_of(term), key=self.position)
            try:
                top, bottom = _multiplied_out(_arithmetic_parts(term), unknowns)
            except _Unwieldy:
                self._quotients[term] = None
            else:
                self._quotients[term] = _Quotient(*self._lowest_terms(top, bottom), unknowns)
        return self._quotients[term]

    def _lowest_terms(self, top: Polynomial, bottom: Polynomial) -> tuple[Polynomial, Polynomial]:
        if not bottom.is_ground:
            top, bottom = budget.watched(lambda: top.cancel(bottom))
        if bottom.is_ground:
            return top.quo_ground(bottom.LC), bottom.ring.one
        return (-top, -bottom) if _at_centre(bottom) < 0 else (top, bottom)

    def _factors(self, whole: Polynomial) -> list[tuple[Polynomial, int]]:
        """With their powers and less a constant; each is positive at the centre, if not 0."""
        key = whole.ring.ngens, whole
        if key not in self._factored:
            shared = tuple(map(min, zip(*whole, strict=True))) or whole.ring.zero_monom
            found = [(x, times) for x, times in zip(whole.ring.gens, shared, strict=True) if times]
            rest = whole.quo_term((shared, QQ(1)))
            if len(rest) > _MOST_TO_FACTOR or _is_plainly_irreducible(rest):
                found += [(rest.primitive()[1], 1)]
            elif not rest.is_ground:
                found += budget.watched(lambda: _irreducibles(rest))
            self._factored[key] = [(-f if _at_centre(f) < 0 else f, k) for f, k in found]
        return self._factored[key]

    def _forms(self, top: Polynomial, bottom: Polynomial, unknowns: list[Term]) -> list[Term]:
        if bottom == 1:
            return [self._polynomial(top, unknowns)]
        divisor = self._polynomial(bottom, unknowns)

        def over(part: Polynomial) -> Term:
            return apply(Op.DIV, self._polynomial(part, unknowns), divisor)

        forms = [over(top)]
        for x, unknown in zip(top.ring.gens, unknowns, strict=False):
            if len(top) > 1 and not top.rem(x):
                rest = min(self._forms(top.quo(x), bottom, unknowns), key=length)
                forms.append(apply(Op.MUL, unknown, rest))
                break
        for whole in filter(None, (top.ring.one, top.quo(bottom))):
            lead, rest = self._polynomial(whole, unknowns), top - whole * bottom
            forms += [apply(Op.SUB, lead, over(-rest)), apply(Op.ADD, lead, over(rest))]
            forms.append(apply(Op.SUB, over(rest), self._polynomial(-whole, unknowns)))
        return forms

    def _polynomial(self, whole: Polynomial, unknowns: list[Term]) -> Term:
        key = tuple(unknowns), whole
        if key not in self._written:
            self._written[key] = self._shortest(whole, unknowns)
        return self._written[key]

    def _shortest(self, whole: Polynomial, unknowns: list[Term]) -> Term:
        """Expanded, or factored, or a number plus or minus a product."""
        forms = [_expanded(whole, unknowns)]
        if len(whole) > 1:
            forms.append(self._product(whole, unknowns))
        if len(whole) > 2 and not whole.is_linear:
            for number in dict.fromkeys(filter(None, (QQ(1), whole.coeff(1)))):
                lead = const(_exact(number))
                for op, rest in ((Op.SUB, number - whole), (Op.ADD, whole - number)):
                    form = apply(op, lead, self._product(rest, unknowns))
                    # Unless it saves much, such a factorisation is a coincidence, and no help.
                    forms += [form] if length(form) < 0.8 * length(forms[0]) else []
        return min(forms, key=length)

    def _product(self, whole: Polynomial, unknowns: list[Term]) -> Term:
        factors = list(self._factors(whole))
        scale = whole.LC
        for factor, times in factors:
            scale /= factor.LC**times
        odd = [at for at, (factor, times) in enumerate(factors) if times % 2 and len(factor) > 1]
        if scale < 0 and odd:
            at = min(odd, key=lambda at: _at_centre(factors[at][0]))
            factors[at], scale = (-factors[at][0], factors[at][1]), -scale
        parts = [_raised(_expanded(factor, unknowns), times) for factor, times in factors]
        product = _scaled(abs(_exact(scale)), sorted(parts, key=self.position))
        return apply(Op.NEG, product) if scale < 0 else product


def unknowns_of(term: Term) -> list[Term]:
    """The variables, extrema and cases that the term's arithmetic works on."""
    return [
        t for t in _arithmetic_parts(term) if t.op not in FIELD_OPERATIONS and t.op is not Op.CONST
    ]


def _arithmetic_parts(term: Term) -> list[Term]:
    return subterms(term, operands=lambda t: t.args if t.op in FIELD_OPERATIONS else ())


@cache
def _ring(size: int) -> Any:
    return PolyRing([f"x{at}" for at in range(max(1, size))], QQ)


def _multiplied_out(parts: list[Term], unknowns: list[Term]) -> tuple[Polynomial, Polynomial]:
    """The last of these subterms as a numerator and a denominator."""
    if len(unknowns) > _MOST_MONOMIALS:
        raise _Unwieldy
    ring = _ring(len(unknowns))
    found = {term: (x, ring.one) for term, x in zip(unknowns, ring.gens, strict=False)}
    for term in parts:
        if term.op is Op.CONST:
            found[term] = ring(QQ(*term.value.as_integer_ratio())), ring.one
        elif term.op in FIELD_OPERATIONS:
            found[term] = _combined(term, *(part for arg in term.args for part in found[arg]))
    return found[parts[-1]]


def _combined(term: Term, a: Polynomial, b: Polynomial, *other: Polynomial) -> tuple[Any, Any]:
    """The term's operator on a/b, and on c/d if it has a second operand."""
    if term.op is Op.NEG:
        return -a, b
    if term.op is Op.POW:
        return _power(a, term.value), _power(b, term.value)
    c, d = other
    if term.op is Op.MUL:
        return _times(a, c), _times(b, d)
    if term.op is Op.DIV:
        if not c:
            raise _Unwieldy
        return _times(a, d), _times(b, c)
    c = -c if term.op is Op.SUB else c
    return (a + c, b) if b == d else (_times(a, d) + _times(c, b), _times(b, d))


def _degree(whole: Polynomial) -> int:
    return max(map(sum, whole), default=0)


def _times(x: Polynomial, y: Polynomial) -> Polynomial:
    if len(x) * len(y) > _MOST_MONOMIALS or _degree(x) + _degree(y) > _HIGHEST_DEGREE:
        raise _Unwieldy
    return x * y


def _power(x: Polynomial, times: int) -> Polynomial:
    if times == 0 or x == 1:
        return x.ring.one
    too_high = max(1, _degree(x)) * times > _HIGHEST_DEGREE
    if too_high or comb(len(x) + times - 1, times) > _MOST_MONOMIALS:
        raise _Unwieldy
    return x**times


def _is_plainly_irreducible(whole: Polynomial) -> bool:
    """Whether it is a*x + b with a or b a monomial, given that no variable divides it."""
    columns = zip(*whole, strict=True)
    return any(max(powers) == 1 and sum(powers) in (1, len(whole) - 1) for powers in columns)


def _irreducibles(whole: Polynomial) -> list[tuple[Polynomial, int]]:
    """Most are a*x + b, which is irreducible but for the gcd of a and b. That is quick to find."""
    for x, degree in zip(whole.ring.gens, whole.degrees(), strict=True):
        if degree == 1:
            common = whole.diff(x).gcd(whole.rem(x))
            return [(whole.quo(common).primitive()[1], 1), *_irreducibles(common)]
    return [] if whole.is_ground else list(whole.factor_list()[1])


def _at_centre(whole: Polynomial) -> Any:
    return sum(c / 2 ** sum(powers) for powers, c in whole.items())


def _exact(number: Any) -> Fraction:
    return Fraction(int(number.numerator), int(number.denominator))


def _expanded(whole: Polynomial, unknowns: list[Term]) -> Term:
    """A sum that starts with a positive part, and ends with its constant if that is negative."""
    if whole.is_ground:
        return const(_exact(whole.coeff(1)))
    monomials = sorted(whole.terms(), key=lambda m: sum(m[0]) or (m[1] < 0) * _HIGHEST_DEGREE * 2)
    if monomials[0][1] < 0:
        monomials.sort(key=lambda m: m[1] < 0)
    total = ZERO
    for powers, c in monomials:
        factors = [_raised(x, times) for x, times in zip(unknowns, powers, strict=False) if times]
        part = _scaled(abs(_exact(c)), factors)
        if total is ZERO:
            total = part if c > 0 else apply(Op.NEG, part)
        else:
            total = apply(Op.ADD if c > 0 else Op.SUB, total, part)
    return total


def _raised(base: Term, times: int) -> Term:
    return base if times == 1 else apply(Op.POW, base, value=times)


def _scaled(number: Fraction, factors: list[Term]) -> Term:
    """`0.8 * x` for a short decimal, and otherwise `2 * x / 3`."""
    if not factors or (number.numerator > 1 and "." in show(const(number))):
        return chain(Op.MUL, [const(number), *factors])
    top = chain(Op.MUL, [const(number.numerator), *factors] if number.numerator > 1 else factors)
    return top if number.denominator == 1 else apply(Op.DIV, top, const(number.denominator))
