"""Logarithms beside the unknowns, for the order between long products and between ratios.

A polynomial's `cost` is -log of its size, which adds up over products. At 0 it means nothing, so
each lemma speaks of positive values only.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import combinations, pairwise

from bl_verify.kernel.laws.polynomials import Polynomial, constant, minus, single
from bl_verify.prover.encodings.script import ZERO, call
from bl_verify.prover.products.lemmas import TINY
from bl_verify.prover.products.unknowns import SignRule, Unknowns

_ONE = constant(1)
_MOST_PAIRED = 12


class Logarithms:
    def __init__(self, unknowns: Unknowns, ratios: Collection[Polynomial]) -> None:
        """`ratios` are the truth values that are likely to be added up as distances from 1."""
        self.unknowns, self.script, self.ratios = unknowns, unknowns.script, ratios
        self.costs: dict[Polynomial, str] = {_ONE: ZERO}
        self._stated: set[object] = set()
        for result, factors in unknowns.products.items():
            unknowns.add(SignRule(*factors, strict=True))
            total = f"(+ {' '.join(map(self._cost, factors))})"
            if result in self.costs:
                self.script.require(
                    f"(=> {self._positive([result])} (= {self.costs[result]} {total}))"
                )
            else:
                self.costs[result] = self.script.define(total)
        self.facts = [minus(*pair) for pair in unknowns.comparisons]
        for pair in [*unknowns.abbreviations.items(), *unknowns.comparisons]:
            self._order(*pair)
        for ratio in ratios:
            self._order(ratio, _ONE)
        for fact in self.facts:
            sides = ([single(m) for m, c in fact if c * sign > 0] for sign in (1, -1))
            few, many = sorted(([f for f in side if f in ratios] for side in sides), key=len)
            for whole in few if len(few) <= 2 and len(many) > 1 else ():
                self._union_bound(whole, many)

    def _cost(self, f: Polynomial) -> str:
        if f not in self.costs:
            match f:
                case ((monomial, c),) if len(monomial) + (c != 1) > 1:
                    factors = [constant(c), *(single((at,)) for at in monomial)]
                    self.costs[f] = self.script.define(call("+", map(self._cost, factors)))
                case _:
                    self.costs[f] = self.script.declare()
        return self.costs[f]

    def _positive(self, values: Sequence[Polynomial]) -> str:
        return call("and", (f"(> {self.unknowns.text(f)} 0.0)" for f in values))

    def _is_new(self, lemma: object) -> bool:
        return lemma not in self._stated and not self._stated.add(lemma)  # type: ignore[func-returns-value]

    def _order(self, f: Polynomial, g: Polynomial) -> None:
        """Of two positive values, the greater has the smaller cost."""
        if f and g and self._is_new(frozenset((f, g))):
            x, y, a, b = *map(self.unknowns.text, (f, g)), self._cost(f), self._cost(g)
            same = f"(and (= (<= {x} {y}) (>= {a} {b})) (= (>= {x} {y}) (<= {a} {b})))"
            self.script.require(f"(=> {self._positive([f, g])} {same})")

    def _union_bound(self, whole: Polynomial, parts: Sequence[Polynomial]) -> None:
        """A value that is at least a product of truth values falls short by at most their sum."""
        if self._is_new((whole, frozenset(parts))):
            texts = [self.unknowns.text(f) for f in parts]
            premises = [self._positive([whole, *parts]), *(f"(<= {x} 1.0)" for x in texts)]
            premises.append(f"(<= {self._cost(whole)} {call('+', map(self._cost, parts))})")
            shortfall = call("+", (f"(- 1.0 {x})" for x in texts))
            conclusion = f"(<= (- 1.0 {self.unknowns.text(whole)}) {shortfall})"
            self.script.require(f"(=> {call('and', premises)} {conclusion})")

    def refine(self, value: Callable[[Polynomial], float], model: Mapping[str, float]) -> bool:
        """Add the lemmas that the model breaks, and tell whether there were any."""
        before = len(self._stated)
        points = sorted((value(f), -model[cost], f) for f, cost in self.costs.items())
        for (x, a, f), (y, b, g) in pairwise(point for point in points if point[0] > TINY):
            if (y - x > TINY) != (b - a > TINY) or a - b > TINY:
                self._order(f, g)
        short = {f: 1 - value(f) for f in self.ratios}
        for whole, parts in self._sums():
            if parts and short[whole] > sum(short[f] for f in parts) + TINY:
                self._union_bound(whole, parts)
        return len(self._stated) > before

    def _sums(self) -> Iterator[tuple[Polynomial, Sequence[Polynomial]]]:
        """Each ratio against those of a sum in the claim, of its own kind, or against any two."""
        ratios = set(self.ratios)
        groups: dict[object, list[Polynomial]] = defaultdict(list)
        for fact in self.facts:
            for monomial, c in fact:
                if single(monomial) in ratios:
                    groups[fact, c > 0].append(single(monomial))
        for ratio in self.ratios:
            groups[tuple(self.unknowns.atoms[at].role.kind for at in ratio[-1][0])].append(ratio)
        few = combinations(self.ratios, 2) if len(ratios) <= _MOST_PAIRED else ()
        for parts in [*(group for group in groups.values() if len(group) > 1), *few]:
            for whole in self.ratios:
                yield whole, [f for f in parts if f != whole]
