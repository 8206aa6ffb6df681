"""What `learn` returns."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from bl_verify.base.flags import for_caller
from bl_verify.display.sections import Section, Sectioned, counted, notes_section
from bl_verify.fairness.attributes.cells import Floats
from bl_verify.fairness.learning.estimator import SubgroupFairClassifier
from bl_verify.fairness.learning.mixture import TrainedMixture
from bl_verify.fairness.learning.training import Score
from bl_verify.fairness.learning.trials import Scores, Trial, Trials
from bl_verify.fairness.learning.validation import FOLDS, Selection
from bl_verify.fairness.search.settings import METRICS
from bl_verify.fairness.search.wording import (
    chance_fields,
    chance_text,
    family_text,
    figure,
    subgroup_fields,
)
from bl_verify.fairness.tables.names import quoted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLUMNS = ("error", "FPR", "FNR", "violation")


class Learned(Sectioned):
    """The outcome of `learn`. It speaks of the first gamma; `to_dict()["gammas"]` has each.

    `probabilities` has each input row's chance of a positive prediction, NaN for one left out.
    """

    def __init__(
        self,
        trials: Trials,
        model: TrainedMixture,
        probabilities: Floats,
        notes: Sequence[str],
        weight: str | None = None,
    ) -> None:
        self._trials, self._trial, self.notes = (
            trials,
            trials.at_gammas[0],
            list(map(for_caller, notes)),
        )
        self._model, self.probabilities, self._weight = model, probabilities, weight

    @property
    def reached(self) -> bool:
        """Whether the auditor found no violation above gamma in the training rows."""
        return self._trial.reached

    @property
    def classifier(self) -> SubgroupFairClassifier:
        """The mixture, as a fitted scikit-learn estimator."""
        course, names = self._trials.course, ("estimator", "rounds", "effort", "polish")
        given = {name: getattr(course.regimen, name) for name in names}
        return SubgroupFairClassifier._of(self._model, validate=course.validate, **given)

    def save(self, path: str | os.PathLike[str]) -> None:
        self._model.save(path)

    def figure(self) -> Figure:
        """Error against unfairness, at each gamma and for plain logistic regression."""
        from bl_verify.fairness.learning.frontier import draw

        return draw(self._trials)

    @property
    def exit_code(self) -> int:
        return 0 if self.reached and not self._trial.fails_on_new_rows else 1

    def to_dict(self) -> dict[str, Any]:
        training = self._trial.scores.training
        return {
            "ok": self.ok,
            "error": training.error,
            "fpr": training.fpr,
            "fnr": training.fnr,
            "violation": training.violation,
            **_trial_fields(self._trial),
            "gammas": [_trial_fields(trial) for trial in self._trials.at_gammas],
            **vars(self._model.criterion),
            "protected": list(self._model.protected),
            "features": list(self._model.mixture.columns),
            "sample_weight": self._weight,
            "rows_left_out": int(np.isnan(self.probabilities).sum()),
            "seed": self._model.seed,
            "notes": list(self.notes),
        }

    def _sections(self) -> list[Section]:
        trial, sections = self._trial, []
        if trial.scores.held_out and trial.rival.held_out:
            sections.append(Section(paragraphs=self._headline(trial.scores.held_out)))
            ours, rival = trial.scores.held_out, trial.rival.held_out
            sections.append(_comparison("held-out", ours, rival, _winner(ours, rival)))
        sections.append(Section(paragraphs=[*self._verdict(), *_validated(trial)]))
        cut = (
            f"The logistic regression is cut at {trial.rival_threshold:.3g}, "
            "its most accurate threshold within gamma."
        )
        sections.append(_comparison("training", trial.scores.training, trial.rival.training, cut))
        if len(self._trials.at_gammas) > 1:
            sections.append(self._gammas())
        return [*sections, *notes_section(self.notes)]

    def _headline(self, held: Score) -> list[str]:
        trial, above = self._trial, held.violation > self._trial.gamma
        said = [
            f"On {counted(held.rows, 'held-out row')}, the error is {held.error:.4f}, and "
            f"{self._found(held)}: {'ABOVE' if above else 'within'} gamma {trial.gamma:g}."
        ]
        if above and held.chance:
            said.append(chance_text(held.chance))
        if trial.fails_on_new_rows:
            advice = "" if trial.choice else " With --validate, training aims at gamma on new rows."
            said.append(for_caller(f"Failed: gamma does not hold on the held-out rows.{advice}"))
        return said

    def _found(self, score: Score) -> str:
        criterion = self._model.criterion
        return (
            f"the worst violation of the {METRICS[criterion.metric]} "
            f"{'' if score.worst.optimal else 'found '}among {family_text(criterion)} "
            f"is {figure(score.violation)}"
        )

    def _verdict(self) -> list[str]:
        trial = self._trial
        worst, found = trial.scores.training.worst, self._found(trial.scores.training)
        where = " on the training rows" if trial.scores.held_out else ""
        if not trial.reached:
            advice = for_caller("Raise --rounds or --gamma.")
            verdict = f"Gamma {trial.gamma:g} was NOT reached{where}: {found}. {advice}"
        elif worst.upper_bound <= trial.gamma:
            verdict = (
                f"Gamma {trial.gamma:g} was reached, and proved on the training rows: {found}."
            )
        else:
            verdict = (
                f"Gamma {trial.gamma:g} was reached{where}, "
                f"as far as the auditor can tell: {found}."
            )
        made = (
            f"The mixture has {counted(len(trial.mixture.weights), 'classifier')} on "
            f"{counted(len(trial.mixture.columns), 'feature')}, "
            f"after {counted(trial.rounds, 'round')}."
        )
        if self._weight is not None:
            made += f" Each row counts by its weight in {quoted(self._weight)}."
        return [verdict, made]

    def _gammas(self) -> Section:
        held = ["held-out error", "held-out violation"] if self._trial.scores.held_out else []
        rows = []
        for trial in sorted(self._trials.at_gammas, key=lambda trial: trial.gamma):
            scores = [score for score in trial.scores if score]
            cells = [cell for s in scores for cell in (f"{s.error:.4f}", figure(s.violation))]
            rows.append([f"{trial.gamma:g}", "yes" if trial.reached else "NO", *cells])
        return Section("At each gamma", ["gamma", "reached", "error", "violation", *held], rows)


def _comparison(kind: str, ours: Score, rival: Score, remark: str) -> Section:
    rows = [["fair mixture", *_cells(ours)], ["logistic regression", *_cells(rival)]]
    return Section(f"On the {counted(ours.rows, f'{kind} row')}", ["", *_COLUMNS], rows, [remark])


def _validated(trial: Trial) -> list[str]:
    if (choice := trial.choice) is None:
        return []
    aim = f"a margin of {choice.margin:.0%} below gamma" if choice.margin else "no margin"
    plain_c, reweighted_c, polished = choice.regimen.regularisation
    if choice.regimen.estimator is not None:
        chosen = aim
    elif reweighted_c is None:
        chosen = f"thresholds on one logistic regression (C = {plain_c:g}), with {aim}"
    else:
        polish = f"polish {choice.regimen.polish if polished else 0}"
        chosen = f"reweighted logistic regressions (C = {reweighted_c:g}, {polish}), with {aim}"
    short = " No choice kept within gamma." if choice.violation > trial.gamma else ""
    return [
        f"Cross-validation chose {chosen}. On rows that it did not fit, that has an error of "
        f"{choice.error:.4f}, and a violation of {figure(choice.violation)} in the subgroups that "
        f"were worst in other rows.{short}"
    ]


def _cells(score: Score) -> list[str]:
    return [f"{score.error:.4f}", f"{score.fpr:.4f}", f"{score.fnr:.4f}", figure(score.violation)]


def _winner(ours: Score, rival: Score) -> str:
    def lower(mine: float, theirs: float) -> str:
        if abs(mine - theirs) < 1e-12:
            return "neither"
        return "the mixture" if mine < theirs else "the logistic regression"

    error, violation = lower(ours.error, rival.error), lower(ours.violation, rival.violation)
    if error == violation == "neither":
        return "Here the two have the same error and the same violation."
    if error == violation:
        return f"Here {error} has the lower error and the lower violation."
    return f"Here {error} has the lower error, and {violation} has the lower violation."


def _trial_fields(trial: Trial) -> dict[str, Any]:
    return {
        "gamma": trial.gamma,
        "reached": trial.reached,
        "held_out_failed": trial.fails_on_new_rows,
        "rounds": trial.rounds,
        "classifiers": len(trial.mixture.weights),
        **_scores_fields(trial.scores),
        "validation": trial.choice and _choice_fields(trial.choice),
        "logistic_regression": {"threshold": trial.rival_threshold, **_scores_fields(trial.rival)},
    }


def _choice_fields(choice: Selection) -> dict[str, Any]:
    plain_c, reweighted_c, polished = choice.regimen.regularisation
    polish = choice.regimen.polish if polished else 0
    linear = {"plain_c": plain_c, "reweighted_c": reweighted_c, "polish": polish}
    return {
        "folds": FOLDS,
        "margin": choice.margin,
        "regularisation": linear if choice.regimen.estimator is None else None,
        "error": choice.error,
        "violation": choice.violation,
    }


def _scores_fields(scores: Scores) -> dict[str, Any]:
    return {kind: score and _score_fields(score) for kind, score in scores._asdict().items()}


def _score_fields(score: Score) -> dict[str, Any]:
    return {
        "rows": score.rows,
        "error": score.error,
        "fpr": score.fpr,
        "fnr": score.fnr,
        "violation": score.violation,
        "optimal": score.worst.optimal,
        "upper_bound": float(score.worst.upper_bound),
        "worst": subgroup_fields(score.worst),
        "chance": chance_fields(score.chance),
    }
