"""One spelling for terms that simple arithmetic shows to be equal."""

from __future__ import annotations

from fractions import Fraction
from math import prod

from bl_verify.base import budget
from bl_verify.kernel.laws.normal_forms import NormalForms
from bl_verify.kernel.laws.polynomials import Polynomial, degree, minus, scaled
from bl_verify.logic.binders import outermost, rebuilt
from bl_verify.logic.ranges import unit_valued
from bl_verify.logic.terms import (
    ALWAYS,
    COMPARISONS,
    NEVER,
    ONE,
    ZERO,
    Op,
    Term,
    apply,
    bottom_up,
    chain,
    subterms,
)

ASSOCIATIVE = frozenset({Op.TNORM, Op.MEET, Op.JOIN})
COMMUTATIVE = ASSOCIATIVE | {Op.ADD, Op.MUL, Op.MIN, Op.MAX, Op.BIRESIDUUM}
_STEPS_A_TERM, _SAMPLES = 60, 2**32


def unclamped(root: Term) -> Term:
    """Without what forces operands into [0,1], and what gives a quotient by 0 a value."""

    def step(term: Term, args: list[Term]) -> Term:
        match term.op, args:
            case Op.MIN, [top, Term(Op.MAX, (bottom, inner))] if top is ONE and bottom is ZERO:
                return inner
            case Op.IF, [Term(Op.EQ, tested), unit, Term(Op.DIV, (_, divisor)) as quotient]:
                if unit is ZERO and tested == (divisor, ZERO):
                    return quotient
        return rebuilt(term, args)

    return bottom_up(root, step, outermost)


class Spellings:
    """Arithmetic is multiplied out, and operands are sorted. A plain truth becomes `ALWAYS`."""

    def __init__(self) -> None:
        self.forms = NormalForms()
        self._known: dict[Term, Term] = {}
        self._by_sample: dict[Fraction, Term] = {}

    def __call__(self, root: Term) -> Term:
        known = self._known
        if root not in known:
            for term in subterms(root, operands=lambda t: () if t in known else outermost(t)):
                if term not in known:
                    budget.spend(_STEPS_A_TERM)
                    known[term] = self._spelled(term, [known[x] for x in outermost(term)])
        return known[root]

    def polynomial(self, term: Term) -> Polynomial:
        return self.forms.polynomial(self(term))

    def written(self, f: Polynomial) -> Term:
        """As a person would write it: what is added, less what is taken away."""
        if not degree(f):
            return self.forms.term(f)
        added, taken = (
            self.forms.term(tuple(x for x in g if x[1] > 0)) for g in (f, scaled(-1, f))
        )
        return added if taken is ZERO else apply(Op.SUB, added, taken)

    def _spelled(self, term: Term, args: list[Term]) -> Term:
        op, polynomial = term.op, self.forms.polynomial
        if not args:
            return term
        if op in COMPARISONS:
            return self._compared(op, minus(*map(polynomial, args)))
        if term.is_condition:
            return _joined(term, args)
        if op in ASSOCIATIVE:
            return chain(op, sorted((x for arg in args for x in _chained(op, arg)), key=polynomial))
        if op in (Op.MIN, Op.MAX) and len({*args}) == 1:
            return args[0]
        if op is Op.ABS:
            args = [self.forms.term(_unsigned(polynomial(args[0])))]
        new = rebuilt(term, sorted(args, key=polynomial) if op in COMMUTATIVE else args)
        return ZERO if op is Op.ABS and args[0] is ZERO else self._first_like(polynomial(new))

    def has_divisors(self, f: Polynomial) -> bool:
        return any(_is_reciprocal(self.forms.atom(at)) for monomial, _ in f for at in monomial)

    def _first_like(self, f: Polynomial) -> Term:
        """Quotients that agree at one arbitrary point count as equal. No proof rests on that."""
        term = self.forms.term(f)
        if not self.has_divisors(f):
            return term
        try:
            return self._by_sample.setdefault(self._sample(f), term)
        except (ZeroDivisionError, RecursionError):
            return term

    def _sample(self, f: Polynomial) -> Fraction:
        def value(at: int) -> Fraction:
            if _is_reciprocal(atom := self.forms.atom(at)):
                return 1 / self._sample(self.forms.polynomial(atom.args[1]))
            return Fraction(at % _SAMPLES)

        return Fraction(sum(c * prod(map(value, monomial)) for monomial, c in f))

    def _compared(self, op: Op, excess: Polynomial) -> Term:
        """As a comparison with 0."""
        if op in (Op.LE, Op.LT):
            op, excess = Op.GE if op is Op.LE else Op.GT, scaled(-1, excess)
        if not excess:
            return ALWAYS if op in (Op.GE, Op.EQ) else NEVER
        atoms = (self.forms.atom(at) for monomial, _ in excess for at in monomial)
        if (
            op is Op.GE
            and all(c > 0 for _, c in excess)
            and all(x in unit_valued(x) for x in atoms)
        ):
            return ALWAYS
        return apply(
            op, self.forms.term(_unsigned(excess) if op in (Op.EQ, Op.NE) else excess), ZERO
        )


def _is_reciprocal(atom: Term) -> bool:
    return atom.op is Op.DIV and atom.args[0] is ONE


def _unsigned(f: Polynomial) -> Polynomial:
    return scaled(-1, f) if f and f[0][1] < 0 else f


def _chained(op: Op, root: Term) -> list[Term]:
    found = []
    while root.op is op:
        root, last = root.args
        found.append(last)
    return [root, *found]


def _joined(term: Term, args: list[Term]) -> Term:
    if term.op is Op.NOT and args[0] in (ALWAYS, NEVER):
        return NEVER if args[0] is ALWAYS else ALWAYS
    if term.op is Op.IMPLIES and (args[0] is NEVER or args[1] in (ALWAYS, args[0])):
        return ALWAYS
    if term.op in (Op.AND, Op.OR):
        settled = NEVER if term.op is Op.AND else ALWAYS
        if settled in args or args[0] is args[1]:
            return settled if settled in args else args[0]
    return rebuilt(term, args)
