"""Labelled rows, and the ways to divide them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bl_verify.base.errors import InputError
from bl_verify.fairness.attributes.cells import Attribute, Floats, Ints, Mask, group
from bl_verify.fairness.search.auditor import Auditor
from bl_verify.fairness.search.settings import Criterion


@dataclass(frozen=True, eq=False)
class TrainingRows:
    """`mass` is each row's sample weight: as how many rows it counts."""

    features: Sequence[Attribute]
    protected: Sequence[Attribute]
    labels: Mask
    mass: Floats

    def auditor(self, criterion: Criterion) -> Auditor:
        return Auditor(self.protected, self.labels, criterion, self.mass)

    def error(self, chances: Floats, among: Mask | slice = slice(None)) -> float:
        """The expected share of wrong decisions."""
        wrong = np.abs(chances - self.labels) * self.mass
        return math.fsum(wrong[among].tolist()) / math.fsum(self.mass[among].tolist())

    def take(self, rows: Ints | Mask) -> TrainingRows:
        features, protected = ([a.take(rows) for a in of] for of in (self.features, self.protected))
        return TrainingRows(features, protected, self.labels[rows], self.mass[rows])

    def rescaled(self) -> TrainingRows:
        """The same proportions, with a mean of 1 among the masses above 0."""
        factor = np.count_nonzero(self.mass) / math.fsum(self.mass.tolist())
        return replace(self, mass=self.mass * factor)

    def sorted(self) -> TrainingRows:
        """The rows that have mass, in an order that their contents alone decide."""
        columns = [attribute.codes for attribute in (*self.features, *self.protected)]
        cell = group([*columns, self.labels.astype(np.intp)], len(self.labels))[0]
        order = np.lexsort((self.mass, cell))
        return self.take(order[self.mass[order] > 0])

    def split(self, share: float, seed: int) -> tuple[TrainingRows, TrainingRows]:
        """Training rows and held-out rows: that share of each class, drawn at random."""
        rows, random = self.sorted(), np.random.default_rng([seed, 4])
        held = np.zeros(len(rows.labels), dtype=bool)
        for positive in (False, True):
            of_class = np.flatnonzero(rows.labels == positive)
            count = round(share * len(of_class))
            if not 0 < count < len(of_class):
                raise InputError(
                    f"--holdout {share:g} leaves the {'training' if count else 'held-out'} rows "
                    f"with none of the {len(of_class)} of label {int(positive)}",
                    hint="hold out a share nearer to 0.5, or use more rows",
                )
            held[random.permutation(of_class)[:count]] = True
        return rows.take(~held), rows.take(held)

    def folds(self, count: int, seed: int) -> list[Mask]:
        """Parts of equal size, each with its share of each class, drawn at random."""
        shuffled = np.random.default_rng([seed, 6]).permutation(len(self.labels))
        fold = np.empty_like(shuffled)
        fold[shuffled[np.argsort(self.labels[shuffled], kind="stable")]] = np.arange(len(fold))
        return [fold % count == index for index in range(count)]
