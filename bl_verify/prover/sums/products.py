"""The ways to make a monomial as a product of facts, squares, and atoms that are at least 0."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from bl_verify.kernel.laws.polynomials import Monomial
from bl_verify.logic.terms import Op
from bl_verify.prover.sums.atoms import Factor, Scope, scope_of
from bl_verify.prover.sums.factors import FactorIndex, Pick, Signs
from bl_verify.prover.sums.facts import Facts
from bl_verify.prover.sums.squares import Squares


class Wish(NamedTuple):
    """For a coefficient of this sign on the sum of the monomial over the scope."""

    monomial: Monomial
    scope: Scope
    sign: int


class Offer(NamedTuple):
    """A product that meets a wish. A zero may have to be taken with the other `sign`."""

    factors: tuple[Factor, ...]
    rest: Monomial
    extra: float = 0
    sign: int = 1


class Products:
    """Each of the `ways` comes with how unlikely it is to be needed."""

    def __init__(self, facts: Facts) -> None:
        self.signs = signs = Signs(facts)
        known = facts.bearing()
        self._all, self._learnt = FactorIndex(facts, signs, [*facts.nonzero, *known]), set[Scope]()
        for scope in ((), *(scope_of(facts.ring.moved(x.indices, (), ())[0]) for x in known)):
            self._learn(scope[:2])
        self._zeros = FactorIndex(facts, signs, (x for x in known if x.relation is Op.EQ))
        longer = (x for x in known if x.relation is not Op.EQ and not self._is_a_sign(x))
        self._bounds, self._squares = FactorIndex(facts, signs, longer), Squares(facts, signs)
        self.ways: list[tuple[float, Callable[[Wish], Iterator[Offer]]]] = [
            (0, self._at_once),
            (0.5, partial(self._of_zeros, by_numbers=True)),
            (1, partial(self._of_facts, 2)),
            (1, self._of_a_square),
            (2, partial(self._from, self._squares.with_numbers)),
            (1.25, partial(self._from, self._squares.weighted)),
            (2.5, partial(self._from, self._squares.in_ratios)),
            (2.5, partial(self._of_facts, 1, by_numbers=True)),
            (3.5, partial(self._of_facts, 3)),
            (3.5, self._of_a_square_and_a_fact),
            (4.5, partial(self._of_facts, 2, by_numbers=True)),
        ]

    def _learn(self, scope: Scope) -> None:
        if scope not in self._learnt:
            self._learnt.add(scope)
            self.signs.learn(self._all.instances(scope))

    def _is_a_sign(self, factor: Factor) -> bool:
        """Whether the signs of its atoms say as much."""
        ((monomial, c), *others) = factor.f or [((), 0)]
        is_plain = not others and c > 0 and self.signs.is_nonnegative(monomial)
        return is_plain and (factor.relation is Op.LE or all(map(self.signs.is_positive, monomial)))

    def _at_once(self, wish: Wish) -> Iterator[Offer]:
        self._learn(wish.scope)
        if wish.sign > 0 and self.signs.is_nonnegative(wish.monomial):
            yield Offer((), wish.monomial)
        yield from self._of_zeros(wish)
        yield from self._of_facts(1, wish)
        tests = (x for x in self._bounds.matches(*wish[:2]) if not x.factor.degree)
        yield from self._after(tests, partial(self._of_facts, 1), wish)

    def _of_zeros(self, wish: Wish, *, by_numbers: bool = False) -> Iterator[Offer]:
        for factor, sign, rest, extra in self._zeros.matches(*wish[:2], by_numbers=by_numbers):
            yield Offer((factor,), rest, extra, sign * wish.sign)

    def _completed(self, matches: Iterable[Pick], wish: Wish) -> Iterator[Offer]:
        for factor, sign, rest, extra in matches:
            if sign == wish.sign and self.signs.is_nonnegative(rest):
                yield Offer((factor,), rest, extra)

    def _of_facts(self, count: int, wish: Wish, *, by_numbers: bool = False) -> Iterator[Offer]:
        matches = self._bounds.matches(*wish[:2], by_numbers=by_numbers)
        if count > 1:
            return self._after(matches, partial(self._of_facts, count - 1), wish)
        return self._completed(matches, wish)

    def _after(
        self, firsts: Iterable[Pick], way: Callable[[Wish], Iterator[Offer]], wish: Wish
    ) -> Iterator[Offer]:
        for factor, sign, rest, _ in (each for each in firsts if not each.extra):
            for factors, left, extra, _ in way(Wish(rest, wish.scope, wish.sign * sign)):
                yield Offer((factor, *factors), left, extra)

    def _from(self, squares: Callable[..., Iterator[Pick]], wish: Wish) -> Iterator[Offer]:
        return self._completed(squares(*wish), wish)

    def _of_a_square(self, wish: Wish) -> Iterator[Offer]:
        yield from self._from(self._squares.across, wish)
        if wish.sign > 0:
            yield from self._completed(self._squares.along(*wish[:2]), wish)

    def _of_a_square_and_a_fact(self, wish: Wish) -> Iterator[Offer]:
        return self._after(self._bounds.matches(*wish[:2]), self._of_a_square, wish)
