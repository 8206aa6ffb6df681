"""What is known of logarithms, exponentials and real powers: how they add, and their tangents."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, permutations, product
from typing import NamedTuple

from bl_verify.kernel.laws.polynomials import Coefficient, Polynomial, constant, scaled, single
from bl_verify.kernel.laws.summation import throughout
from bl_verify.kernel.sequents import at_most, equal, provided
from bl_verify.logic.terms import (
    ALWAYS,
    ONE,
    ZERO,
    Op,
    Term,
    all_of,
    apply,
    chain,
    const,
    product_of,
    substitute,
    subterms,
)
from bl_verify.prover.sums.atoms import AtomTable

_MOST_POINTS, _HIGHEST_ROOT = 6, 4


class _Point(NamedTuple):
    """On a curve, where the guard holds."""

    x: Term
    y: Term
    guard: Term = ALWAYS


def _less(x: Term, y: Term) -> Term:
    return x if y is ZERO else apply(Op.SUB, x, y)


def _plus(x: Term, y: Term) -> Term:
    return x if y is ZERO else apply(Op.ADD, x, y)


def _is_raised(term: Term) -> bool:
    """Whether its logarithm says more than it does."""
    return term.op in (Op.EXP, Op.REAL_POW) or (term.op is Op.FOLD and term.value.op is Op.MUL)


class Tangents:
    def __init__(self, atoms: AtomTable) -> None:
        self._atoms, self._ring = atoms, atoms.ring
        # By its exponent, as it was first written.
        self._exponentials: dict[Polynomial, Term] = {}

    def of_one(self, term: Term) -> Iterator[Term]:
        match term.op, term.args:
            case Op.LOG, (x,):
                if (parts := self._of_product(self._ring.polynomial(x))) and parts is not term:
                    yield equal(term, parts)
            case Op.EXP, (x,):
                self._exponentials.setdefault(f := self._ring.polynomial(x), term)
                if (parts := self._of_sum(f)) is not term:
                    yield equal(term, parts)
            case Op.REAL_POW, (x, Term(Op.CONST, _, t)):
                if 0 < t.numerator <= _HIGHEST_ROOT >= t.denominator:
                    yield equal(
                        *(
                            apply(Op.POW, y, value=k)
                            for y, k in ((term, t.denominator), (x, t.numerator))
                        )
                    )

    def _of_sum(self, f: Polynomial) -> Term:
        """Its exponential, from those of its parts."""
        above, below = list[Term](), list[Term]()
        for monomial, c in f:
            times = abs(c.numerator) if abs(c.numerator) <= _HIGHEST_ROOT else 1
            part = ((monomial, abs(Fraction(c)) / times),)
            raised = self._exponentials.setdefault(part, apply(Op.EXP, self._atoms.spelled(part)))
            (above if c > 0 else below).extend([raised] * times)
        return chain(Op.DIV, [chain(Op.MUL, above or [ONE]), *below])

    def _of_product(self, f: Polynomial) -> Term | None:
        """Its logarithm, from those of its factors."""
        if len(f) != 1 or f[0][1] < 0 or f == constant(1):
            return None
        ((monomial, c),) = f
        parts = [apply(Op.LOG, const(c))] * (c != 1)
        for atom in monomial:
            match term := self._ring.term(abs(atom)):
                case Term(Op.EXP, (x,)):
                    part = x
                case Term(Op.REAL_POW, (x, t)):
                    part = apply(Op.MUL, t, apply(Op.LOG, x))
                case Term(Op.SQRT, (x,)):
                    part = apply(Op.DIV, apply(Op.LOG, x), const(2))
                case _:
                    part = apply(Op.LOG, term)
            parts.append(part if atom > 0 else apply(Op.NEG, part))
        return chain(Op.ADD, parts)

    def of_both_sides(self, relation: Op, f: Polynomial) -> Iterator[Term]:
        """Their logarithms, if it compares two products and one has a power or a `prod`."""
        atoms = (abs(k) for monomial, _ in f for k in monomial if abs(k) not in self._ring.sums)
        if (
            len(f) == 2
            and f[0][1] * f[1][1] < 0
            and any(map(_is_raised, map(self._ring.term, atoms)))
        ):
            low, high = sorted(f, key=lambda part: part[1])
            sides = map(self._atoms.spelled, (scaled(-1, (low,)), (high,)))
            yield apply(relation, *(ZERO if x is ONE else apply(Op.LOG, x) for x in sides))

    def raised(self, relation: Op, f: Polynomial) -> Iterator[Term]:
        """The exponentials of both sides, once it is scaled to make its members exponents."""
        ring, exponents = self._ring, [*self._exponentials]
        members = [((m, abs(Fraction(c))),) for m, c in f if any(ring.indices[abs(k)] for k in m)]
        for ((whole, c),), ((part, d),) in product(
            (x for x in exponents if len(x) == 1), members[:1]
        ):
            rest = tuple((Counter(whole) - Counter(part)).elements())
            scale = ((rest, Fraction(c) / d),)
            if all(ring.times(scale, each) in exponents for each in members):
                way, sides = 1 if c > 0 else -1, dict[bool, list[Term]]({False: [], True: []})
                for monomial, e in scaled(way, ring.times(scale, f)):
                    size = abs(Fraction(e))
                    if written := self._exponentials.get(((monomial, way * size),)):
                        sides[way * e > 0].append(written)
                    else:
                        sides[e > 0].append(self._of_sum(((monomial, size),)))
                products = (chain(Op.MUL, side or [ONE]) for side in sides.values())
                yield apply(Op.EQ if relation is Op.EQ else Op.LE, *products)

    def without_logarithms(self, relation: Op, f: Polynomial) -> Iterator[Term]:
        """The exponentials of both sides, if each logarithm in it is added or taken away."""
        sides: dict[Coefficient, list[Term]] = {-1: [], 1: []}
        others = []
        for monomial, c in f:
            term = self._atoms.spelled(single(monomial))
            if term.op is Op.LOG and c in sides:
                sides[c].append(term.args[0])
            else:
                others.append((monomial, c))
        way = 1 if any(c > 0 for _, c in others) else -1
        rest = self._atoms.spelled(scaled(way, tuple(others)))
        if len(others) < len(f) and not any(x.op is Op.LOG for x in subterms(rest)):
            sides[way] += [apply(Op.EXP, rest)] * bool(others)
            yield apply(relation, *(chain(Op.MUL, side or [ONE]) for side in sides.values()))

    def between(self, terms: Sequence[Term], guards: Mapping[Term, Term]) -> Iterator[Term]:
        """Each curve lies on one side of its tangent at each of the points that are spoken of."""
        points = [_Point(x.args[0], x, guards.get(x, ALWAYS)) for x in terms if x.op is Op.LOG]
        roots = (x for x in terms if x.op is Op.SQRT and points and not guards)
        points += [_Point(x, apply(Op.LOG, x)) for x in roots]
        points += [_Point(x, x.args[0]) for x in terms if x.op is Op.EXP]
        points = points[:_MOST_POINTS]
        # Beside points with an index, two that have none seldom bear on each other.
        varying = [each for each in points if self._ring.indices_in(each.x)]
        fixed = [each for each in points if varying and each not in varying]
        for one, other in self._pairs(points, _Point(ONE, ZERO)):
            if one in fixed and other in fixed:
                continue
            tangent = at_most(product_of(other.x, _less(one.y, other.y)), _less(one.x, other.x))
            yield provided(all_of([one.guard, other.guard]), tangent)
        for one, other in combinations(points, 2):
            x, y = product_of(one.x, other.x), _plus(one.y, other.y)
            if (one in varying) + (other in varying) == bool(varying):
                tangents = [at_most(y, _less(x, ONE)), at_most(_less(x, ONE), product_of(x, y))]
                yield provided(all_of([one.guard, other.guard]), all_of(tangents))
            yield from self._product(x, y, points)
        powers = [x for x in terms if x.op is Op.REAL_POW][:_MOST_POINTS]
        for exponent in dict.fromkeys(x.args[1] for x in powers if self._ring.indices_in(x)):
            yield from self._of_powers(exponent, powers)

    def _product(self, x: Term, y: Term, points: list[_Point]) -> Iterator[Term]:
        """Exponents that add up have values that multiply."""
        f = self._ring.polynomial(y)
        for whole in (_Point(ONE, ZERO), *points):
            if self._ring.polynomial(whole.y) == f:
                yield equal(x, whole.x)

    def _pairs(self, points: list[_Point], unit: _Point) -> Iterator[tuple[_Point, _Point]]:
        """The second has indices of its own."""
        for one, other in [*permutations([*points, unit], 2), *zip(points, points, strict=True)]:
            taken, old = self._ring.indices_in(*one), self._ring.indices_in(*other)
            new = dict(zip(old, self._ring.moved(old, (), taken)[0], strict=True))
            if (moved := _Point(*(substitute(each, new) for each in other))) != one:
                yield one, moved

    def _of_powers(self, t: Term, powers: list[Term]) -> Iterator[Term]:
        """`x**t` is concave for t in [0,1], and otherwise convex."""
        ring = self._ring
        points = [_Point(x.args[0], x) for x in powers if x.args[1] is t]
        for root in powers:
            f = ring.polynomial(t)
            g = ring.polynomial(root.args[1])
            if ring.times(f, g) == constant(1) or root.args[1] is apply(Op.DIV, ONE, t):
                points.append(_Point(root, again := apply(Op.REAL_POW, root, t)))
                yield from (equal(again, root.args[0]), apply(Op.LT, ZERO, again))
        concave, convex = [], []
        for (x, y, _), (a, b, _) in self._pairs(points, _Point(ONE, ONE)):
            tangent = _plus(product_of(a, b), product_of(product_of(t, b), _less(x, a)))
            spans = [ring.spans[index] for index in ring.indices_in(x, y, a, b)]
            concave.append(throughout(spans, at_most(product_of(a, y), tangent)))
            convex.append(throughout(spans, at_most(tangent, product_of(a, y))))
        below, above = all_of(concave), all_of(convex)
        if not ring.indices_in(t):
            yield apply(Op.IF, at_most(ONE, t), above, apply(Op.IF, at_most(ZERO, t), below, above))
