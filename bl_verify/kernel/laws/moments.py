"""The means of random variables within one cell, as unknowns, and what is true of those."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from bl_verify.kernel.laws.polynomials import Coefficient, Monomial
from bl_verify.kernel.laws.ring import Ring
from bl_verify.kernel.laws.settling import plus, times
from bl_verify.kernel.sequents import at_most, provided
from bl_verify.logic.populations import is_personal
from bl_verify.logic.ranges import intervals, unit_valued
from bl_verify.logic.terms import ONE, Op, Term, const, var
from bl_verify.logic.variables import RANDOM, REALS, UNIT_INTERVAL


class Moments:
    """Each unknown is `scale` times the mean of a product of personal factors.

    The scale is 1, or the cell's share of the people. If the cell is empty, the means are those of
    any one person, so the `facts` on them need no guard.
    """

    def __init__(self, scale: Term, new: Callable[[], str]) -> None:
        self.scale, self._new, self._ring = scale, new, Ring()
        self.facts: list[Term] = []
        self.unknowns: dict[tuple[Term, ...], Term] = {}

    @property
    def are_first(self) -> bool:
        """Whether each is a random variable's own mean. Then one person could have them all."""
        return all(len(key) == 1 and key[0].range is RANDOM for key in self.unknowns)

    def of(self, formula: Term) -> Term:
        """`scale` times its mean, which is linear."""
        if formula.op is Op.CONST or not is_personal(formula):
            return times(formula, self.scale)
        return plus(*(self._part(*each) for each in self._ring.polynomial(formula)))

    def _part(self, monomial: Monomial, coefficient: Coefficient) -> Term:
        factors = [self._ring.atoms[at] for at in monomial]
        personal = tuple(filter(is_personal, factors))
        fixed = (each for each in factors if each not in personal)
        return times(const(coefficient), *fixed, self._unknown(personal))

    def assume(self, test: Term, is_filled: Term) -> None:
        """What holds of each person holds of their mean, if there are any."""
        self.facts.append(provided(is_filled, Term(test.op, tuple(map(self.of, test.args)))))

    def correlations(self) -> Iterator[Term]:
        """A covariance's square is at most the product of the two variances."""
        known = self.unknowns

        def covariance(x: Term, y: Term) -> Term:
            return Term(Op.SUB, (times(self.scale, known[x, y]), times(known[x,], known[y,])))

        for x, y in (key for key in known if len(key) == 2 and key[0] is not key[1]):
            if known.keys() >= {(x, x), (y, y)}:
                both = covariance(x, y)
                yield at_most(times(both, both), times(covariance(x, x), covariance(y, y)))

    def _unknown(self, factors: tuple[Term, ...]) -> Term:
        if not factors or factors in self.unknowns:
            return self.unknowns.get(factors, self.scale)
        are_unit = all(each in unit_valued(each) for each in factors)
        x = self.unknowns[factors] = var(self._new(), UNIT_INTERVAL if are_unit else REALS)
        if are_unit:
            self.facts += self._bounds_by_factors(x, factors)
        elif span := intervals(product := times(*factors))[product]:
            low, high = (times(const(end), self.scale) for end in span)
            self.facts += at_most(low, x), at_most(x, high)
        if factors[::2] == factors[1::2]:  # A mean's square is at most the mean of the squares.
            root = self._unknown(factors[::2])
            self.facts.append(at_most(times(root, root), times(x, self.scale)))
        return x

    def _bounds_by_factors(self, x: Term, factors: tuple[Term, ...]) -> list[Term]:
        """For truth values, `y + z - 1 <= y * z <= y`."""
        if len(factors) == 1:
            return [] if self.scale is ONE else [at_most(x, self.scale)]
        y, z = self._unknown(factors[:1]), self._unknown(factors[1:])
        return [at_most(x, y), at_most(x, z), at_most(plus(y, z), plus(x, self.scale))]
