"""Training on labelled rows, and scoring a mixture on them or on held-out rows."""

from __future__ import annotations

from typing import NamedTuple

from bl_verify.base.progress import Progress
from bl_verify.fairness.attributes.cells import Floats
from bl_verify.fairness.learning.baseline import Baseline
from bl_verify.fairness.learning.game import Equilibrium, Game
from bl_verify.fairness.learning.learners import Features, Learner, LinearLearner
from bl_verify.fairness.learning.named_columns import FrameLayout
from bl_verify.fairness.learning.population import TrainingRows
from bl_verify.fairness.learning.programme import Programme
from bl_verify.fairness.learning.regimen import Regimen, Regularisation
from bl_verify.fairness.learning.stand_in import StandIn
from bl_verify.fairness.search.auditor import one_thread
from bl_verify.fairness.search.chance import Chance
from bl_verify.fairness.search.family import Budget
from bl_verify.fairness.search.rate_auditor import ROUNDING, Subgroup
from bl_verify.fairness.search.settings import Criterion


class Training:
    """The game on a sample that has both classes. `layout` is that of the user's own frame."""

    def __init__(
        self,
        sample: TrainingRows,
        criterion: Criterion,
        regimen: Regimen,
        layout: FrameLayout | None = None,
    ) -> None:
        self.sample = rows = sample.sorted()
        self.features, self.auditor = Features(rows.features), rows.auditor(criterion)
        self.programme = Programme(self.features, self.auditor, rows.labels, rows.mass)
        self._regimen, self._baselines = regimen, dict[float, Baseline]()
        plain_c, reweighted_c, polished = regimen.regularisation
        learners: list[Learner]
        if regimen.estimator is not None:
            learners = [StandIn(self.features, regimen.estimator, regimen.seed, layout)]
        else:
            learners = [self.baseline(plain_c)]
            if reweighted_c is not None:
                polish, mass = regimen.polish if polished else 0, float(rows.mass.sum())
                learners.append(LinearLearner(self.features, mass, reweighted_c, polish))
        self.game = Game(self.programme, learners, regimen)

    def baseline(self, c: float = Regularisation().plain_c) -> Baseline:
        if c not in self._baselines:
            gains = (2.0 * self.sample.labels - 1) * self.sample.mass
            with one_thread():
                self._baselines[c] = Baseline(self.features, self.auditor, gains, c)
        return self._baselines[c]

    def train(self, gamma: float, progress: Progress) -> Equilibrium:
        """The game's mixture, or the plain regression if that is fair and more accurate.

        It can be, although its cuts are in the game, since the game aims a little below gamma.
        """
        played, regimen = self.game.play(gamma, progress), self._regimen
        if regimen.estimator is not None:
            return played
        baseline, known = self.baseline(regimen.regularisation.plain_c), self.programme.tightest()
        with one_thread():
            cut = baseline.fairest(gamma, regimen, known, below=played.error - ROUNDING)
        if cut is None:
            return played
        mixture = baseline.mixture(cut)
        chances = mixture.probabilities(self.sample.features)
        worst = self.auditor.worst(chances, Budget(regimen.effort), regimen.seed)
        if float(worst.violation) > gamma:
            return played  # Simplifying the subgroup's rule made it worse.
        return Equilibrium(mixture, self.sample.error(chances), worst, played.rounds)


class Score(NamedTuple):
    """A randomised classifier's expected rates on some rows, and their worst subgroup."""

    rows: int
    error: float
    fpr: float
    fnr: float
    worst: Subgroup
    chance: Chance | None = None

    @classmethod
    def of(cls, chances: Floats, rows: TrainingRows, worst: Subgroup) -> Score:
        fpr, fnr = rows.error(chances, ~rows.labels), rows.error(chances, rows.labels)
        return cls(len(chances), rows.error(chances), fpr, fnr, worst)

    @property
    def violation(self) -> float:
        return float(self.worst.violation)
