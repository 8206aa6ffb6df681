"""Choosing regularisation and margin by cross-validation, so that gamma may hold on new rows.

Each row is predicted by a mixture that was trained on the other folds. A search of those
predictions would overstate their violation, since it picks the subgroup for being the worst in
these very rows. So each fold is measured on the subgroup that is the worst in the other folds.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bl_verify.base.errors import InputError
from bl_verify.base.flags import option_name
from bl_verify.base.progress import Progress, silent
from bl_verify.fairness.attributes.cells import Floats, Mask
from bl_verify.fairness.learning.named_columns import FrameLayout
from bl_verify.fairness.learning.population import TrainingRows
from bl_verify.fairness.learning.regimen import Regimen, Regularisation
from bl_verify.fairness.learning.training import Training
from bl_verify.fairness.search.auditor import Auditor, one_thread
from bl_verify.fairness.search.family import QUICK, Budget
from bl_verify.fairness.search.settings import Criterion

FOLDS = 5
_MARGINS = (0, 0.15, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
# The simplest are the quickest, so they go first, and set an error for the others to beat.
_REGULARISATIONS = (
    Regularisation(0.03, None, polished=False),
    Regularisation(0.1, None, polished=False),
    Regularisation(0.01, 0.003, polished=False),
    Regularisation(0.1, 0.03, polished=False),
    Regularisation(),
)


class Selection(NamedTuple):
    """A way to train, with its error and violation on rows that it did not fit.

    Training aims at gamma less the `margin`, which is a share of it.
    """

    regimen: Regimen
    margin: float
    error: float
    violation: float

    def aim(self, gamma: float) -> float:
        return (1 - self.margin) * gamma


class _Fold(NamedTuple):
    """The fold's own rows, and the others."""

    inside: Mask
    rows: TrainingRows
    auditor: Auditor
    others: TrainingRows


class Validation:
    def __init__(
        self,
        sample: TrainingRows,
        criterion: Criterion,
        regimen: Regimen,
        layout: FrameLayout | None = None,
    ) -> None:
        self._rows = rows = sample.sorted()
        self._criterion, self._regimen, self._layout = criterion, regimen, layout
        if (fewest := min(rows.labels.sum(), (~rows.labels).sum())) < FOLDS:
            flag = option_name("--validate")
            cause = f"{flag} needs {FOLDS} training rows of each class, and one class has {fewest}"
            raise InputError(cause, hint=f"use more rows, or leave out {flag}")
        self._folds = []
        for inside in rows.folds(FOLDS, regimen.seed):
            own = rows.take(inside)
            self._folds.append(_Fold(inside, own, own.auditor(criterion), rows.take(~inside)))

    def choose(self, gamma: float, progress: Progress) -> Selection:
        """The most accurate way that keeps within gamma; if none does, the one that is nearest."""
        ways = _REGULARISATIONS if self._regimen.estimator is None else _REGULARISATIONS[-1:]
        best: Selection | None = None
        with one_thread():
            for done, way in enumerate(ways):
                progress(done, len(ways), f"gamma {gamma:g}: cross-validating")
                for tried in self._at_each_margin(
                    gamma, replace(self._regimen, regularisation=way)
                ):
                    best = min(
                        best or tried, tried, key=lambda c: (max(c.violation, gamma), c.error)
                    )
                    # A wider margin would only add to the error.
                    if best.violation <= gamma and tried.error >= best.error:
                        break
        assert best is not None
        return best

    def _at_each_margin(self, gamma: float, regimen: Regimen) -> Iterator[Selection]:
        quick = replace(regimen, effort=QUICK * regimen.effort)
        trainings = [Training(f.others, self._criterion, quick, self._layout) for f in self._folds]
        for margin in _MARGINS:
            chances = np.empty(len(self._rows.labels))
            for fold, training in zip(self._folds, trainings, strict=True):
                mixture = training.train((1 - margin) * gamma, silent).mixture
                chances[fold.inside] = mixture.probabilities(fold.rows.features)
            violation = self._violation(chances, [training.auditor for training in trainings])
            yield Selection(regimen, margin, self._rows.error(chances), violation)

    def _violation(self, chances: Floats, of_others: Sequence[Auditor]) -> float:
        """A subgroup that strays the other way in the fold than in the others counts against it."""
        sums = np.zeros(len(self._criterion.rates))
        for fold, others in zip(self._folds, of_others, strict=True):
            share = fold.rows.mass.sum() / self._rows.mass.sum()
            for at, (there, here) in enumerate(zip(others.rates, fold.auditor.rates, strict=True)):
                found = there.worst(chances[~fold.inside], Budget(QUICK), self._regimen.seed)
                again = here.measure(found.rule, chances[fold.inside])
                alike = (found.rate > found.base_rate) == (again.rate > again.base_rate)
                sums[at] += (share if alike else -share) * float(again.violation)
        return float(sums.max(initial=0))
