"""Choosing lemmas on logarithms, for the order between long products and between ratios."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, pairwise

from bl_verify.kernel.laws import products as laws
from bl_verify.kernel.laws.polynomials import Polynomial, constant, minus, single
from bl_verify.kernel.laws.products import ProductLemma
from bl_verify.kernel.laws.ring import Ring
from bl_verify.prover.products.lemmas import TINY
from bl_verify.prover.products.unknowns import Unknowns

_ONE = constant(1)
_MOST_PAIRED = 12


class Logarithms:
    """The ratios are the truth values that are likely to be added up as distances from 1."""

    def __init__(self, unknowns: Unknowns, ring: Ring) -> None:
        self._unknowns, self._ring, self._ratios = unknowns, ring, unknowns.ratios
        self._facts = [minus(*pair) for pair in unknowns.comparisons]
        self._logarithms: dict[Polynomial, Polynomial] = {_ONE: ()}

    def first(self) -> Iterator[ProductLemma]:
        unknowns, ratios = self._unknowns, {*self._ratios}
        for result, factors in unknowns.products.items():
            yield laws.positive_product(*factors)
            self._note(result, *factors)
            if len(result) > 1:
                yield laws.logarithms_add(*factors, result)
        for pair in [*unknowns.abbreviations.items(), *unknowns.comparisons]:
            yield from self._order(*pair)
        for ratio in self._ratios:
            yield from self._order(ratio, _ONE)
        for fact in self._facts:
            sides = ([single(m) for m, c in fact if c * sign > 0] for sign in (1, -1))
            few, many = sorted(([f for f in side if f in ratios] for side in sides), key=len)
            for whole in few if len(few) <= 2 and len(many) > 1 else ():
                yield laws.union_bound(whole, *sorted(many))

    def _note(self, *values: Polynomial) -> None:
        for f in values:
            if f not in self._logarithms:
                self._logarithms[f] = self._ring.logarithm(f)
                if len(f) == 1:
                    self._note(constant(f[0][1]), *(single((at,)) for at in f[0][0]))

    def _order(self, f: Polynomial, g: Polynomial) -> Iterator[ProductLemma]:
        if f and g and f != g:
            self._note(f, g)
            yield laws.logarithms_rise(*sorted((f, g)))

    def broken(self, value: Callable[[Polynomial], float]) -> Iterator[ProductLemma]:
        names = self._unknowns.names
        known = (each for each in self._logarithms.items() if all(m in names for m, _ in each[1]))
        points = sorted((value(f), value(log), f) for f, log in known)
        for (x, a, f), (y, b, g) in pairwise(point for point in points if point[0] > TINY):
            if (y - x > TINY) != (b - a > TINY) or a - b > TINY:
                yield from self._order(f, g)
        short = {f: 1 - value(f) for f in self._ratios}
        for whole, parts in self._sums():
            if parts and short[whole] > sum(short[f] for f in parts) + TINY:
                yield laws.union_bound(whole, *sorted(parts))

    def _sums(self) -> Iterator[tuple[Polynomial, Sequence[Polynomial]]]:
        """Each ratio against those of a sum in the claim, of its own kind, or against any two."""
        ratios, atoms = set(self._ratios), self._unknowns.atoms
        groups: dict[object, list[Polynomial]] = defaultdict(list)
        for fact in self._facts:
            for monomial, c in fact:
                if single(monomial) in ratios:
                    groups[fact, c > 0].append(single(monomial))
        for ratio in self._ratios:
            groups[tuple(atoms[at].role.kind for at in ratio[-1][0])].append(ratio)
        few = combinations(self._ratios, 2) if len(ratios) <= _MOST_PAIRED else ()
        for parts in [*(group for group in groups.values() if len(group) > 1), *few]:
            for whole in self._ratios:
                yield whole, [f for f in parts if f != whole]
