"""Squaring a goal until the roots of its sums are gone."""

from __future__ import annotations

from functools import reduce

from bl_verify.kernel.laws import structure
from bl_verify.kernel.laws.polynomials import Polynomial, combined, minus, single
from bl_verify.kernel.laws.summation import SumRing, is_sum
from bl_verify.kernel.sequents import Sequent, at_most
from bl_verify.logic.binders import outermost
from bl_verify.logic.terms import ZERO, Op, Term, apply, subterms
from bl_verify.prover.answers import Planned, joined
from bl_verify.prover.sums.atoms import AtomTable
from bl_verify.prover.sums.closing import Closer, from_any

_MOST_ROOTS, _ROOM = 3, 5_000


class _AsWritten(SumRing):
    """Here a sum is an atom, as it is to z3."""

    def _sum(self, term: Term) -> Polynomial:
        return self._atom(term)


def by_squaring(sequent: Sequent, programme: Closer, close: Closer) -> Planned | None:
    """The product of the goal's margins, for all signs of the roots, has none. It may be enough."""
    goal = sequent.goal
    roots = _roots(goal)
    is_of_a_sum = any(map(is_sum, subterms(*(x for x in roots if x.op is Op.SQRT))))
    if not (goal.op in (Op.LE, Op.GE) and is_of_a_sum and len(roots) <= _MOST_ROOTS):
        return None
    ring = _AsWritten(sequent.forms, _ROOM)
    f = ring.polynomial(apply(Op.SUB, *goal.args))
    for root in reversed(roots):
        f = _without(root, f, ring)
    product = sequent.forms.canonical(AtomTable(ring).spelled(f))
    for guess in () if _roots(product) else (at_most(ZERO, product), at_most(product, ZERO)):
        first, rest = structure.cut(sequent, guess)
        if (last := from_any(rest, [rest.premises], close)) and (proof := programme(first)):
            return joined(structure.cut.step(guess), proof, last)
    return None


def _roots(root: Term) -> list[Term]:
    """`abs(x)` is the root of `x * x`."""
    return [x for x in subterms(root, operands=outermost) if x.op in (Op.SQRT, Op.ABS)]


def _without(root: Term, f: Polynomial, ring: SumRing) -> Polynomial:
    """`p + q * root` times `p - q * root`, once the root is no divisor."""
    (((atom,), _),), square = ring.polynomial(root), ring.polynomial(root.args[0])
    square = ring.times(square, square) if root.op is Op.ABS else square
    f = ring.times(f, single((atom,) * max((m.count(-atom) for m, _ in f), default=0)))
    even, odd = list[Polynomial](), list[Polynomial]()
    for monomial, c in f:
        power, rest = monomial.count(atom), tuple(k for k in monomial if k != atom)
        (odd if power % 2 else even).append(
            reduce(ring.times, [square] * (power // 2), combined([(rest, c)]))
        )
    p, q = (combined(part for each in parts for part in each) for parts in (even, odd))
    return minus(ring.times(p, p), ring.times(ring.times(q, q), square)) if q else p
