"""The guess that the goal holds member by member, or pair by pair. z3 is then asked for that."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from operator import and_

from bl_verify.kernel.laws.polynomials import Monomial, Polynomial, combined, minus, scaled, single
from bl_verify.logic.terms import ZERO, Op, Term, all_of, apply
from bl_verify.prover.sums.atoms import Factor, Scope, scope_of
from bl_verify.prover.sums.facts import Facts

_LONGEST = 40


def member_by_member(facts: Facts) -> Iterator[Factor]:
    """For each denial of the goal, what adds up to a multiple of its opposite."""
    for denial in facts.wanted:
        if denial.relation is Op.EQ or denial.indices or len(denial.f) > _LONGEST:
            continue
        opened = [(*_opened(monomial, facts), -c) for monomial, c in denial.f]
        whole = scope_of(x for scope, _, _ in opened for x in scope)
        found = []
        for by_weights in (False, True) if 0 < len(whole) <= 2 else ():
            parts = (
                reduce(
                    facts.ring.times,
                    (_share(x, facts, by_weights) for x in whole if x not in scope),
                    scaled(c, single(member)),
                )
                for scope, member, c in opened
            )
            found.append(_evened(combined(x for part in parts for x in part), whole, facts))
        relation = Op.LE if denial.relation is Op.LT else Op.LT
        yield from (Factor(facts.atoms, relation, f) for f in dict.fromkeys(found))


def apart_from_the_named(facts: Facts) -> Iterator[Factor]:
    """That it holds of each member which has no name, and of all else together."""
    ring, atoms = facts.ring, facts.atoms
    for denial in facts.wanted:
        if denial.relation is Op.EQ or denial.indices:
            continue
        f = _unscaled(scaled(-1, denial.f), facts)
        opened = [(*_opened(monomial, facts), c) for monomial, c in f]
        scope = scope_of(x for own, _, _ in opened for x in own)
        named = [x for span in ring.ranges for x in facts.named[span]]
        if len(scope) > 1 or not named:
            continue
        for index in scope:
            member = atoms.spelled(combined((m, c) for own, m, c in opened if own))
            others = all_of(apply(Op.NE, index, x) for x in facts.named[ring.spans[index][1:]])
            term = apply(Op.IF, others, member, ZERO)
            yield Factor(atoms, Op.LE, ring.polynomial(term), term)
            f = minus(f, atoms.total(ring.polynomial(term), scope))
        yield Factor(atoms, Op.LE if denial.relation is Op.LT else Op.LT, f)


def _unscaled(f: Polynomial, facts: Facts) -> Polynomial:
    """Without the lengths and the reciprocals of sums that all of its parts have."""
    common = reduce(and_, (Counter(monomial) for monomial, _ in f)) if f else Counter()
    scales = (
        k for k in common.elements() if abs(k) in facts.atoms.lengths or -k in facts.ring.sums
    )
    return facts.ring.times(f, single(tuple(sorted(-k for k in scales))))


def _opened(row: Monomial, facts: Facts) -> tuple[list[Term], Monomial]:
    ring, scope, member = facts.ring, list[Term](), list[int]()
    for atom in row:
        indices, own = ring.moved(*ring.sums.get(atom, ((), (atom,))), scope)
        scope, member = [*scope, *indices], [*member, *own]
    return scope, ring.reduced(member)


def _share(index: Term, facts: Facts, by_weights: bool) -> Polynomial:
    """What adds up to 1 over the index: the mean of the weights that do, or else 1 / n."""
    ring, found = facts.ring, list[Polynomial]()
    for relation, f in facts.known if by_weights else ():
        match relation, f:
            case Op.EQ, (((), number), ((atom,), c)) if atom in ring.sums:
                (own, *others), member = ring.sums[atom]
                if (
                    not (others or ring.indices[atom])
                    and ring.spans[own][1:] == ring.spans[index][1:]
                ):
                    found.append(scaled(-c / Fraction(number), ring.renamed(member, {own: index})))
    for atom in facts.divisors() if by_weights and not found else ():
        (own, *others), member = ring.sums.get(atom, ((ZERO, ZERO), ()))
        if not (others or ring.indices[atom]) and ring.spans[own][1:] == ring.spans[index][1:]:
            found = [ring.times(single((-atom,)), ring.renamed(member, {own: index}))]
    if not found:
        return single(facts.atoms.divided((), [index]))
    return scaled(Fraction(1, len(found)), combined(x for each in found for x in each))


def _evened(f: Polynomial, scope: Scope, facts: Facts) -> Polynomial:
    """The same for a pair in either order, and with no length as a divisor or a common factor."""
    ring = facts.ring
    if len(scope) == 2 and ring.spans[scope[0]][1:] == ring.spans[scope[1]][1:]:
        mirror = Factor(facts.atoms, Op.LE, f).at(dict(zip(scope, scope[::-1], strict=True)))
        f = combined([*f, *mirror.f])
    for length in sorted(facts.atoms.lengths):
        least = min((m.count(length) - m.count(-length) for m, _ in f), default=0)
        f = ring.times(f, single((length if least < 0 else -length,) * abs(least)))
    return f
