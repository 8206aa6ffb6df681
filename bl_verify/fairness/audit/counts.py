"""The sums over a set of rows from which every rate follows."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from operator import sub
from types import MappingProxyType
from typing import NamedTuple

from bl_verify.logic.terms import Term, var
from bl_verify.logic.variables import EVENTS, RANDOM

Amount = Fraction | int
# Some of prediction, label, score and value: the columns that a row has, or that a figure needs.
Roles = frozenset[str]

# The names that axioms/rates.bl gives to a row's values.
GROUP, PREDICTION, LABEL = (var(name, EVENTS) for name in "ACY")
SCORE, VALUE = (var(name, RANDOM) for name in "RV")
ROLES = {PREDICTION: "prediction", LABEL: "label", SCORE: "score", VALUE: "value"}


class Statistic(NamedTuple):
    """A formula in a row's values that reads its score or its value; or that formula's square."""

    formula: Term
    power: int = 1


class Sums(NamedTuple):
    """The weights of some rows, added up. With probabilities for predictions, they are expected.

    The first four give the sum of any formula in the prediction and the label alone.
    """

    rows: Amount = 0
    predicted: Amount = 0
    positives: Amount = 0
    true_positives: Amount = 0
    further: Mapping[Statistic, Amount] = MappingProxyType({})

    def without(self, part: Sums) -> Sums:
        further = {key: of - part.further.get(key, 0) for key, of in self.further.items()}
        return Sums._make([*map(sub, self[:4], part[:4]), further])


def added(parts: Iterable[Sums]) -> Sums:
    *basic, further = zip(Sums(), *parts, strict=True)
    keys = {key for each in further for key in each}
    sums = {key: sum(each.get(key, 0) for each in further) for key in keys}
    return Sums._make([*map(sum, basic), sums])


class Counts(NamedTuple):
    """A set of rows. Each weighs 1 or its sample weight; `squares` adds up the squares.

    `outside` has the other rows, where a rate such as `Pr(C | A) / Pr(C)` needs them.
    """

    rows: int = 0
    weights: Sums = Sums()
    squares: Sums = Sums()
    outside: Counts | None = None

    @property
    def effective_rows(self) -> float:
        return effective_size(self.weights.rows, self.squares.rows)

    def without(self, part: Counts) -> Counts:
        sums = self.weights.without(part.weights), self.squares.without(part.squares)
        return Counts(self.rows - part.rows, *sums)

    def swapped(self) -> Counts:
        """The same rows, each with the other prediction, for a rate that needs no statistic."""
        weights, squares = (
            Sums(of.rows, of.rows - of.predicted, of.positives, of.positives - of.true_positives)
            for of in (self.weights, self.squares)
        )
        return Counts(self.rows, weights, squares)


def total(parts: Iterable[Counts]) -> Counts:
    rows, weights, squares, _ = zip(Counts(), *parts, strict=True)
    return Counts(sum(rows), added(weights), added(squares))


def effective_size(weight: Amount, squares: Amount) -> float:
    """Kish's, from the sum of some rows' weights and that of their squares."""
    return round(float(weight * weight / squares), 9) if squares else 0
