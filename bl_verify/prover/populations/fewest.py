"""A table with fewer people and simpler values. Each change is replayed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from math import inf
from random import Random
from typing import TYPE_CHECKING, Any

from bl_verify.base import budget
from bl_verify.base.errors import InputError
from bl_verify.logic.functions import Function
from bl_verify.logic.logics import Logic, OneTNorm, examples_of
from bl_verify.logic.populations import PEOPLE, Population
from bl_verify.logic.quantifiers import has_quantifier_or_call
from bl_verify.logic.spread import spread
from bl_verify.logic.terms import LOGIC_DEPENDENT, Op, subterms, variable_ranges
from bl_verify.logic.variables import RANDOM
from bl_verify.prover.encodings.models import Witness
from bl_verify.prover.populations.tables import Kind, Tables
from bl_verify.prover.witnesses.shrink import shrink

if TYPE_CHECKING:
    from bl_verify.numeric.inputs import Array
    from bl_verify.prover.populations.census import Census

_PLAINEST = [Fraction(0), Fraction(1), Fraction(1, 2)]
_TENTHS = [Fraction(k, 10) for k in range(11)]
_MOST_KINDS = 600
# How many counts one census may go through.
_TO_GUESS, _TO_POLISH = 100_000, 1_500_000
_TRIES_TO_SHRINK, _POINTS, _RANDOM_KINDS = 60, 12, 24
_TOTALS = range(1, 100), range(100, 2_000)


def _size(witness: Witness) -> float:
    counts = witness.values[PEOPLE].counts
    return sum(counts) if counts else inf


class SmallTables:
    """`patterns` are the kinds of people that the condition's events tell apart, if known."""

    def __init__(self, tables: Tables, patterns: Sequence[Kind]) -> None:
        self._tables, self._patterns = tables, patterns
        self._terms = subterms(tables.condition)
        self._census = cache(self._census_in)
        self._random = [at for at, x in enumerate(tables.attributes) if x.range is RANDOM]

    def _census_in(self, tnorm: OneTNorm) -> Census:
        from bl_verify.prover.populations.census import Census

        return Census(self._tables.condition, self._tables.attributes, tnorm)

    def guesses(self, logic: Logic) -> Iterator[Witness | None]:
        """At simple values of the other variables, with None after each try that fails."""
        random, ranges = Random(0), variable_ranges(self._tables.condition)
        numbers = [x.value for x in self._terms if x.op is Op.CONST and 0 < x.value < 1]
        likely = list(dict.fromkeys([*_PLAINEST, *numbers, Fraction(1, 4), Fraction(3, 4)]))
        depends = any(x.op in LOGIC_DEPENDENT for x in self._terms)
        tnorms = examples_of(logic)[: None if depends else 1]
        for at in range(_POINTS):
            shares = {name: random.choice(likely) if at else likely[2] for name in ranges}
            point = Witness(
                tnorms[at % len(tnorms)], {k: spread(shares[k], ranges[k]) for k in ranges}
            )
            kinds = self._kinds([*_PLAINEST[:2], random.choice(likely[2:]) if at else likely[2]])
            is_whole = bool(kinds) and not at % 3
            if not is_whole:
                kinds = random.sample(kinds, min(len(kinds), 6)) or self._any_kinds(random, likely)
            yield self._least(point, kinds, inf, _TO_GUESS)

    def _any_kinds(self, random: Random, values: Sequence[Any]) -> list[Kind]:
        def kind(chance: float) -> Kind:
            return tuple(
                random.choice(values) if x.range is RANDOM else int(random.random() < chance)
                for x in self._tables.attributes
            )

        return list(dict.fromkeys(kind(at / _RANDOM_KINDS) for at in range(_RANDOM_KINDS + 1)))

    def _kinds(self, values: Sequence[Any]) -> list[Kind]:
        values = list(dict.fromkeys(values))
        count = len(self._patterns) * len(values) ** min(len(self._random), _MOST_KINDS)
        return self._tables.with_values(self._patterns, values) if count <= _MOST_KINDS else []

    def polished(self, witness: Witness) -> Witness:
        """As far as the budget goes."""
        with suppress(budget.Exhausted):
            for _ in range(2):
                before = witness
                for change in (self._by_census, self._rounded, self._simplified):
                    witness = (shrunk := change(witness)) or witness
                if shrunk is None or witness == before:
                    break
        return witness

    def _by_census(self, witness: Witness) -> Witness | None:
        own = self._tables.kinds_in(witness.values[PEOPLE])
        values = [kind[at] for kind in own for at in self._random]
        plain = [self._kinds(_PLAINEST[:count]) for count in (2, 3)[: 2 if values else 1]]
        wider = self._kinds([*_PLAINEST[:2], *values]) if values else []
        plain += [self._kinds(_TENTHS)] if not {*values} <= {*_PLAINEST} else []
        for kinds in dict.fromkeys(map(tuple, [*plain, wider, own])):
            # As many people are enough of a gain, if their values are plainer.
            below = _size(witness) + (bool(values) and kinds == tuple(plain[0]))
            witness = self._least(witness, kinds, below, _TO_POLISH) or witness
        return witness

    def _least(
        self, point: Witness, kinds: Sequence[Kind], below: float, most: int
    ) -> Witness | None:
        """The first population of these kinds that serves, with fewer people than `below`."""
        if not kinds or below <= 1 or has_quantifier_or_call(self._terms):
            return None
        from bl_verify.prover.populations.census import every_count

        for people, counts in enumerate(every_count(len(kinds), most), 1):
            if found := self._first(point, kinds, counts):
                return found
            if people + 1 >= below or len(kinds) == 1 or people >= len(_TOTALS[0]):
                break
        return None

    def _first(self, point: Witness, kinds: Sequence[Kind], counts: Array) -> Witness | None:
        values = {name: x for name, x in point.values.items() if name != PEOPLE}
        try:
            rows = list(self._census(point.tnorm).candidates(counts, kinds, values))
        except (InputError, OverflowError):  # Floats cannot stand for these values.
            return None
        found = (self._tables.witness(point, kinds, row) for row in rows)
        return next(filter(self._tables.holds, found), None)

    def _rounded(self, witness: Witness) -> Witness | None:
        """The least total at which the same shares serve, nearly."""
        if _size(witness) <= len(_TOTALS[0]) // 4 or has_quantifier_or_call(self._terms):
            return None
        from bl_verify.prover.populations.census import roundings

        people: Population = witness.values[PEOPLE]
        for totals in _TOTALS:
            counts = roundings(people.shares, totals)
            sizes = counts.sum(axis=1)
            for limit in (totals.stop // 8, totals.stop // 3, totals.stop):
                fewer = counts[(sizes > 0) & (sizes < min(limit, _size(witness)))]
                if len(fewer) and (
                    found := self._first(witness, self._tables.kinds_in(people), fewer)
                ):
                    return found
        return None

    def _simplified(self, witness: Witness) -> Witness | None:
        """With rows left out, and simpler values of variables and of people; None if the same."""
        tables, people = self._tables, witness.values[PEOPLE]
        kinds, weights = tables.kinds_in(people), people.counts or people.weights
        for at in reversed(range(min(len(kinds), _TRIES_TO_SHRINK))):
            for count in (count for count in (0, 1) if count < weights[at] and people.counts):
                fewer = [*weights[:at], count, *weights[at + 1 :]]
                if any(fewer) and tables.holds(tables.witness(witness, kinds, fewer)):
                    weights = fewer
                    break
        numbers = {
            k: x for k, x in witness.values.items() if not isinstance(x, Function | Population)
        }
        for row, kind in enumerate(kinds):
            numbers |= {f"#{row},{at}": kind[at] for at in self._random if weights[row]}

        def filled(point: Witness) -> Witness:
            new = [
                tuple(point.values.get(f"#{r},{at}", x) for at, x in enumerate(kind))
                for r, kind in enumerate(kinds)
            ]
            return tables.witness(Witness(point.tnorm, witness.values | point.values), new, weights)

        start = Witness(witness.tnorm, numbers)
        found = filled(shrink(start, lambda x: tables.holds(filled(x)), True, _TRIES_TO_SHRINK))
        is_same = (found.values | {PEOPLE: _size(found)}) == (
            witness.values | {PEOPLE: _size(witness)}
        )
        return None if is_same and tables.kinds_in(found.values[PEOPLE]) == kinds else found
