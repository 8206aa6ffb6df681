"""A whole run of `learn`: the game at each gamma, and its rival, scored on the same rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bl_verify.base.progress import Progress
from bl_verify.fairness.learning.mixture import Mixture
from bl_verify.fairness.learning.population import TrainingRows
from bl_verify.fairness.learning.regimen import Regimen
from bl_verify.fairness.learning.training import Score, Training
from bl_verify.fairness.learning.validation import Selection, Validation
from bl_verify.fairness.search.auditor import Auditor, one_thread
from bl_verify.fairness.search.chance import against_chance
from bl_verify.fairness.search.family import Budget
from bl_verify.fairness.search.settings import FEWEST_SHUFFLES, Criterion

_CURVE_POINTS = 12
_CURVE_EFFORT = 0.1


@dataclass(frozen=True)
class Course:
    """`curve` asks for the rival's scores at a range of thresholds."""

    criterion: Criterion
    gammas: Sequence[float]
    regimen: Regimen
    curve: bool
    validate: bool


class Scores(NamedTuple):
    training: Score
    held_out: Score | None


class Trial(NamedTuple):
    """The game at one gamma, and the rival at its best threshold for that gamma."""

    gamma: float
    mixture: Mixture
    rounds: int
    scores: Scores
    rival: Scores
    rival_threshold: float
    choice: Selection | None

    @property
    def reached(self) -> bool:
        return self.scores.training.violation <= self.gamma

    @property
    def fails_on_new_rows(self) -> bool:
        """Whether a held-out violation is above gamma, and chance does not explain it."""
        held = self.scores.held_out
        return bool(held and held.violation > self.gamma and held.chance and held.chance.exceeded)


class Trials(NamedTuple):
    course: Course
    at_gammas: list[Trial]
    rival_curve: list[Scores]


def run_trials(
    rows: TrainingRows, held_out: TrainingRows | None, course: Course, progress: Progress
) -> Trials:
    progress(0, 1, "fitting a plain logistic regression")
    with one_thread():
        run = _Run(rows, held_out, course)
        trials = [run.trial(gamma, progress) for gamma in course.gammas]
        return Trials(course, trials, run.rival_curve(progress) if course.curve else [])


class _Run:
    def __init__(self, rows: TrainingRows, held_out: TrainingRows | None, course: Course) -> None:
        self._course = course
        training = Training(rows, course.criterion, course.regimen)
        training.auditor.require_exceedable(course.gammas[0])
        self._trainings = {course.regimen.regularisation: training}
        self._baseline = training.baseline()
        self._trained = training.sample, training.auditor
        self._held = (held_out, held_out.auditor(course.criterion)) if held_out else None
        self._validation = None
        if course.validate:
            self._validation = Validation(rows, course.criterion, course.regimen)
        self._rivals: dict[int, Scores] = {}

    def trial(self, gamma: float, progress: Progress) -> Trial:
        choice = self._validation.choose(gamma, progress) if self._validation else None
        regimen, rows = choice.regimen if choice else self._course.regimen, self._trained[0]
        if regimen.regularisation not in self._trainings:
            self._trainings[regimen.regularisation] = Training(
                rows, self._course.criterion, regimen
            )
        training = self._trainings[regimen.regularisation]
        mixture, _, worst, rounds = training.train(choice.aim(gamma) if choice else gamma, progress)
        progress(rounds, regimen.rounds, f"gamma {gamma:g}: comparing with logistic regression")
        trained = Score.of(mixture.probabilities(rows.features), rows, worst)
        held = self._held and self._score(mixture, *self._held, regimen.effort, FEWEST_SHUFFLES)
        cut = self._baseline.fairest(gamma, regimen, training.programme.tightest())
        assert cut is not None  # A constant is fair to everyone.
        rival, threshold = self._rival(cut, regimen.effort), self._baseline.threshold(cut)
        return Trial(gamma, mixture, rounds, Scores(trained, held), rival, threshold, choice)

    def rival_curve(self, progress: Progress) -> list[Scores]:
        cuts, curve = self._baseline.spread(_CURVE_POINTS, list(self._rivals)), []
        for done, cut in enumerate(cuts):
            progress(done, len(cuts), "auditing logistic regression at other thresholds")
            curve.append(self._rival(cut, _CURVE_EFFORT * self._course.regimen.effort))
        return curve

    def _rival(self, cut: int, effort: float) -> Scores:
        if cut not in self._rivals:
            mixture = self._baseline.mixture(cut)
            held = self._held and self._score(mixture, *self._held, effort)
            self._rivals[cut] = Scores(self._score(mixture, *self._trained, effort), held)
        return self._rivals[cut]

    def _score(
        self,
        mixture: Mixture,
        rows: TrainingRows,
        auditor: Auditor,
        effort: float,
        shuffles: int = 0,
    ) -> Score:
        chances, seed = mixture.probabilities(rows.features), self._course.regimen.seed
        worst = auditor.worst(chances, Budget(effort), seed)
        chance = against_chance(auditor, chances, worst, shuffles, seed) if shuffles else None
        return Score.of(chances, rows, worst)._replace(chance=chance)
