"""Every continuous t-norm at once, as an ordinal sum of Lukasiewicz components of unknown number.

A value is a level, which names its component, and a cost: its distance from that component's top.
Cost 1 is the component's bottom, an idempotent. Level 1, and it alone, has cost 0: it is `True`.
"""

from __future__ import annotations

from typing import NamedTuple

from bl_verify.logic.polarity import BOTH
from bl_verify.prover.encodings.algebras import Algebra, Godel
from bl_verify.prover.encodings.script import ONE, ZERO, Script, call, scaled


class Pair(NamedTuple):
    level: str
    cost: str


class Levels(Algebra[Pair]):
    is_numeric = False
    bottom, top = Pair(ZERO, ONE), Pair(ONE, ZERO)

    def __init__(self, script: Script) -> None:
        super().__init__(script)
        self.unknowns: list[Pair] = []
        self._numbers = Godel(script)
        self._tops: dict[str, Pair] = {}

    def fresh(self) -> Pair:
        self.unknowns.append(self.unknown())
        return self.unknowns[-1]

    def unknown(self) -> Pair:
        level, cost = self.script.declare_unit(), self.script.declare_unit()
        self.script.require(f"(= (>= {level} 1.0) (<= {cost} 0.0))")
        return Pair(level, cost)

    def at_most(self, x: Pair, y: Pair) -> str:
        if x == self.top:
            return f"(>= {y.level} 1.0)"
        same_or_lower = f"(<= {x.level} {y.level})"
        return f"(and {same_or_lower} (or (< {x.level} {y.level}) (>= {x.cost} {y.cost})))"

    def equal(self, x: Pair, y: Pair) -> str:
        return f"(and (= {x.level} {y.level}) (= {x.cost} {y.cost}))"

    def choose(self, condition: str, x: Pair, y: Pair) -> Pair:
        condition = self.script.define(condition, "Bool")
        return Pair(self._if(condition, x.level, y.level), self._if(condition, x.cost, y.cost))

    def _if(self, condition: str, x: str, y: str) -> str:
        return x if x == y else self.script.define(f"(ite {condition} {x} {y})")

    def tnorm(self, factors: list[tuple[Pair, int]], polarity: int) -> Pair:
        """The lowest level, with the sum of the costs on that level, up to 1."""
        exactly = polarity | BOTH
        level = self._numbers.minimum([x.level for x, _ in factors], exactly)
        costs = []
        for x, times in factors:
            cost = self._if(f"(<= {x.level} {level})", x.cost, ZERO) if x.level != level else x.cost
            self.script.require(f"(<= 0.0 {cost} {x.cost})")
            costs.append(scaled(times, cost))
        return Pair(
            level, self._numbers.minimum([self.script.define(call("+", costs)), ONE], exactly)
        )

    def residuum(self, x: Pair, y: Pair, polarity: int) -> Pair:
        """True if x <= y; otherwise y, less x's cost if that is on the same level."""
        cost = self._if(f"(<= {x.level} {y.level})", f"(- {y.cost} {x.cost})", y.cost)
        return self.choose(self.at_most(x, y), self.top, Pair(y.level, cost))

    def e_inf(self, s: Pair, e: Pair) -> Pair:
        absorbed = f"(and (>= {e.level} {s.level}) (>= (+ {s.cost} {e.cost}) 1.0))"
        not_higher = Pair(e.level, self._if(absorbed, ONE, e.cost))
        higher = self.choose(f"(>= {s.cost} 1.0)", s, self._top_of(s.level))
        return self.choose(f"(<= {e.level} {s.level})", not_higher, higher)

    def _top_of(self, level: str) -> Pair:
        """The top of the level's component: the next idempotent, or `True`."""
        if level not in self._tops:
            self._tops[level] = top = self.fresh()
            self.script.require(f"(or (>= {top.level} 1.0) (>= {top.cost} 1.0))")
            self.script.require(f"(or (>= {top.level} 1.0) (> {top.level} {level}))")
        return self._tops[level]

    def finish(self) -> None:
        for level, top in self._tops.items():
            for other in self.unknowns:
                self.script.require(f"(not (< {level} {other.level} {top.level}))")
