"""`learn`: a classifier that is fair to subgroups."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from bl_verify.base import extras
from bl_verify.base.errors import InputError
from bl_verify.base.progress import Progress, silent
from bl_verify.base.replacing import MODEL, PICTURE, TABLE
from bl_verify.base.saving import FilePath, writes
from bl_verify.display.figures import default_style, picture_format, save_figure
from bl_verify.fairness.arguments import between
from bl_verify.fairness.attributes.columns import (
    identifier_notes,
    protected_columns,
    read_attributes,
    refuse_identifiers,
    require_apart,
    require_both_classes,
    require_one_spelling,
)
from bl_verify.fairness.defaults import numpy_defaults
from bl_verify.fairness.learning.mixture import TrainedMixture, cannot_save
from bl_verify.fairness.learning.regimen import DEFAULT_POLISH, DEFAULT_ROUNDS, Regimen
from bl_verify.fairness.search.auditor import in_proportion
from bl_verify.fairness.search.settings import Criterion, checked_gamma
from bl_verify.fairness.tables.reading import LabelOptions, texts
from bl_verify.fairness.tables.rows import for_each_row
from bl_verify.fairness.tables.table import Table, open_table
from bl_verify.fairness.tables.writing import write_csv

if TYPE_CHECKING:
    from bl_verify.fairness.learning.learned import Learned


_PLOTTED = (1.5, 2, 3, 0.5)


@numpy_defaults()
@writes(save=MODEL, write_predictions=TABLE, plot=PICTURE)
def learn(
    table: object,
    *,
    protected: str | Iterable[str],
    label: str,
    gamma: float | Iterable[float],
    features: str | Iterable[str] = (),
    exclude: str | Iterable[str] = (),
    categorical: str | Iterable[str] = (),
    sample_weight: str | None = None,
    metric: str = "fpr",
    family: str = "linear",
    depth: int | None = None,
    thresholds: int | None = None,
    estimator: Any = None,
    holdout: float | None = None,
    validate: bool = False,
    rounds: int = DEFAULT_ROUNDS,
    effort: float = 1.0,
    polish: int = DEFAULT_POLISH,
    seed: int = 0,
    save: FilePath | None = None,
    write_predictions: FilePath | None = None,
    plot: FilePath | None = None,
    progress: Progress | None = None,
    **reading: Unpack[LabelOptions],
) -> Learned:
    """Train a randomised classifier in which the auditor finds no violation above `gamma`.

    `table` is a path, a pandas, Polars or Arrow frame, or a dict of columns. The `features` are by
    default all columns but the label, less those in `exclude`; an identifier must be named by one
    or the other. Of several gammas, the first gives the model and the others are compared with it;
    `plot` adds some if there is only one. `holdout` is the share of rows kept out of training.
    `estimator` is a scikit-learn classifier that takes sample weights, to stand in for the linear
    one, which takes `polish` steps beyond its logistic regression. `effort` multiplies the steps of
    each full audit. `validate` chooses regularisation and a margin below gamma by cross-validation.
    The column `sample_weight` says how much each row counts, and is no feature.
    """
    extras.require("data", "learning")
    from bl_verify.fairness.learning.learned import Learned
    from bl_verify.fairness.learning.population import TrainingRows
    from bl_verify.fairness.learning.trials import Course, run_trials

    protected, features, progress = texts(protected), texts(features), progress or silent
    course = Course(
        Criterion(metric, family, depth, thresholds),
        _gammas(gamma, plot is not None),
        Regimen(rounds, effort, polish, seed, estimator),
        curve=plot is not None,
        validate=validate,
    )
    holdout = None if holdout is None else between("--holdout", holdout, 1, "0.3 is usual")
    if plot is not None:
        picture_format(plot)
    if save is not None and estimator is not None:
        raise cannot_save()
    progress(0, 1, "reading the table")
    named = [*protected, label, *features, sample_weight]
    with open_table(table, named, reading, LabelOptions) as opened:
        protected, label = protected_columns(opened, protected), opened.column(label)
        weight = None if sample_weight is None else opened.column(sample_weight)
        require_apart({"--label": label}, "--protected", protected)
        require_apart({"--label": label}, "--sample-weight", [weight] if weight else [])
        by_default = not features
        features = _features(opened, label, weight, features, texts(exclude))
        used = list(dict.fromkeys([*features, *protected]))
        attributes, rows = read_attributes(opened, used, texts(categorical), label, weight=weight)
        hint = "a classifier needs rows of both; check --label and --positive"
        require_both_classes(opened, label, rows, hint)
        require_one_spelling(opened, rows, protected, texts(categorical))
    if by_default:
        hint = "give --exclude {column}; to keep it, name it in --features"
        refuse_identifiers((attributes[name] for name in features), hint)
    rows.notes += identifier_notes(attributes.values())
    chosen = ([attributes[name] for name in names] for names in (features, protected))
    mass = np.ones(len(rows)) if rows.weights is None else in_proportion(rows.weights)
    sample = TrainingRows(next(chosen), next(chosen), rows.binary[label], mass)
    training, held_out = (
        (sample, None) if holdout is None else sample.split(holdout, course.regimen.seed)
    )
    trials = run_trials(training.rescaled(), held_out, course, progress)
    first = trials.at_gammas[0]
    violation = first.scores.training.violation
    model = TrainedMixture(
        first.mixture, protected, course.criterion, first.gamma, violation, course.regimen.seed
    )
    chances = for_each_row(first.mixture.probabilities(sample.features), rows.kept)
    outcome = Learned(trials, model, np.array(chances, dtype=np.float64), rows.notes, weight)
    if save is not None:
        outcome.save(save)
    if write_predictions is not None:
        write_csv(write_predictions, ["probability"], zip(chances))
    if plot is not None:
        with default_style():
            save_figure(outcome.figure(), plot)
    return outcome


def _gammas(given: float | Iterable[float], plotted: bool) -> list[float]:
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    gammas = list(dict.fromkeys(map(checked_gamma, several)))
    if not gammas:
        raise InputError("no gamma is given", hint="give --gamma 0.01")
    if plotted and len(gammas) == 1:
        others = (float(f"{factor * gammas[0]:.6g}") for factor in _PLOTTED)
        gammas += [other for other in others if 0 < other < 1]
    return gammas


def _features(
    table: Table, label: str, weight: str | None, named: Sequence[str], exclude: Sequence[str]
) -> list[str]:
    chosen, excluded = table.columns(named), table.columns(exclude)
    require_apart({"--label": label}, "--features", chosen)
    by_default = [name for name in table.names if name not in (label, weight)]
    features = [name for name in chosen or by_default if name not in excluded]
    if not features:
        raise InputError("no column is left as a feature", hint="check --features and --exclude")
    return features
