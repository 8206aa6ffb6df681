"""Choosing a few laws that between them rule out each solution so far."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from bl_verify.base import budget
from bl_verify.prover.transcendentals.anchors import Anchors
from bl_verify.prover.transcendentals.lemmas import (
    Approximant,
    Bernoulli,
    CurveLemma,
    SameOrder,
    Taylor,
    exact_lemmas,
)
from bl_verify.prover.transcendentals.models import CurveModel
from bl_verify.prover.transcendentals.sums import CallsOnCurve

_STEPS_A_TEST, _MOST_AT_FIRST = 3, 32
# Any law costs a round, besides its own cost.
_ANY_COST, _CHEAP = 3, 2


class Preference(NamedTuple):
    """Which laws to choose. No one preference suits every claim."""

    # Only cheap laws, and tangents and chords at numbers.
    by_numbers: bool = False
    # Whether it has approximants beyond the tangent, and numbers as a last resort.
    goes_far: bool = False
    # No law of three calls or more, unless its sum is always 0.
    on_pairs: bool = False
    # Whether a law is dropped again, once the others rule out each solution that it does.
    drops: bool = True
    cost_of_order: float = 1
    # It starts with the laws of order that cost no more than this, and keeps them.
    starts_up_to: float = 0.5
    # It also starts by taking the logarithm of each product that an exponential is compared with,
    # and with the tangent of each factor's.
    takes_logarithms: bool = False


@dataclass(eq=False)
class Option:
    """It has been held against so many models, and `breakers` has a bit for each that breaks it."""

    lemma: CurveLemma
    cost: float
    is_at_a_number: bool = False
    seen: int = 0
    breakers: int = 0

    def is_allowed_by(self, preference: Preference) -> bool:
        if preference.by_numbers:
            return self.cost < _CHEAP
        if preference.on_pairs and self.cost >= 1 and not isinstance(self.lemma, Bernoulli):
            is_pair = sum(abs(weight) for _, weight in self.lemma.weighted) <= 2
            return is_pair and self.is_allowed_by(preference._replace(on_pairs=False))
        is_high = isinstance(self.lemma, Approximant | Taylor) and self.lemma.order > 1
        return preference.goes_far or not is_high

    def cost_to(self, preference: Preference) -> float:
        if self.is_at_a_number:
            return self.cost * (1 if preference.by_numbers else 3)
        is_order = isinstance(self.lemma, SameOrder) and self.cost >= 1
        return self.cost * (preference.cost_of_order if is_order else 1)


class Options:
    """The laws for some calls, and the models that they have been held against."""

    def __init__(self, curve: CallsOnCurve) -> None:
        self._curve, self._anchors = curve, Anchors()
        self._models: list[CurveModel] = []
        self._at_numbers: dict[CurveLemma, Option] = {}

    @cached_property
    def _exact(self) -> list[Option]:
        return [Option(*each) for each in exact_lemmas(self._curve).items()]

    def first(self, preference: Preference) -> tuple[Option, ...]:
        orders = (x for x in self._exact if isinstance(x.lemma, SameOrder))
        found = [x for x in orders if x.cost <= preference.starts_up_to]
        if preference.takes_logarithms:
            sums = self._curve.of_products
            wanted: set[CurveLemma] = {*map(SameOrder, sums)}
            wanted |= {Approximant(((at, 1),)) for each in sums for at, _ in each}
            found += [x for x in self._exact if x.lemma in wanted and x not in found]
        return tuple(found[:_MOST_AT_FIRST])

    def ruling_out(
        self,
        models: Iterable[CurveModel],
        chosen: tuple[Option, ...],
        preference: Preference,
        banned: frozenset[Option],
    ) -> tuple[Option, ...] | None:
        """The chosen ones, with the best for its cost that each model breaks; None if none is."""
        kept, new = [*chosen], list[Option]()
        for model in models:
            self._models.append(model)
            latest = 1 << len(self._models) - 1
            if self._breakers(*new) & latest:
                continue
            if broken := self._broken_by(model, preference, banned.union(kept)):
                best = max(broken, key=lambda x: self._merit(x, preference))
                best.breakers |= latest
                new.append(best)
                kept.append(best)
        later = chosen[len(self.first(preference)) :]
        dearest = sorted(later, key=lambda x: x.cost_to(preference), reverse=True)
        for option in dearest if preference.drops else ():
            if not self._breakers(option) & ~self._breakers(*(x for x in kept if x is not option)):
                kept.remove(option)
        return tuple(kept) if new else None

    def _broken_by(
        self, model: CurveModel, preference: Preference, barred: frozenset[Option]
    ) -> list[Option]:
        allowed = [x for x in self._exact if x not in barred and x.is_allowed_by(preference)]
        budget.spend(_STEPS_A_TEST * len(allowed))
        broken = [option for option in allowed if option.lemma.is_broken_by(model)]
        everywhere = preference.by_numbers or (preference.goes_far and not broken)
        return broken + [x for x in self._anchored(model, everywhere) if x not in barred]

    def _anchored(self, model: CurveModel, everywhere: bool) -> Iterator[Option]:
        """Lemmas at numbers: for each sum that is a constant, and perhaps for the others."""
        curve, constants = self._curve, self._curve.relations.constants
        others = [*curve.written, *(((at, 1),) for at in range(curve.own))] if everywhere else []
        for weighted in dict.fromkeys([*constants, *others]):
            for lemma in self._anchors.against(model, weighted, closely=weighted in constants):
                cost = 0 if curve.are_numbers else 2.5 if weighted[1:] else 3
                yield self._at_numbers.setdefault(lemma, Option(lemma, cost, is_at_a_number=True))

    def _merit(self, option: Option, preference: Preference) -> float:
        """The last model counts, even if floats cannot tell that it breaks the law."""
        count = (self._breakers(option) | 1 << len(self._models) - 1).bit_count()
        return count / (option.cost_to(preference) + _ANY_COST)

    def _breakers(self, *options: Option) -> int:
        found = 0
        for option in options:
            budget.spend(_STEPS_A_TEST * (len(self._models) - option.seen))
            for at in range(option.seen, len(self._models)):
                option.breakers |= option.lemma.is_broken_by(self._models[at]) << at
            option.seen = len(self._models)
            found |= option.breakers
        return found
