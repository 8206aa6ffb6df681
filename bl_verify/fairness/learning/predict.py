"""`predict`: a model from `learn`, applied to a new table."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Unpack

from bl_verify.base.errors import InputError
from bl_verify.base.replacing import TABLE
from bl_verify.base.saving import FilePath, writes
from bl_verify.fairness.arguments import whole
from bl_verify.fairness.defaults import numpy_defaults
from bl_verify.fairness.learning.columns import read_features
from bl_verify.fairness.learning.mixture import TrainedMixture
from bl_verify.fairness.learning.predictions import Predictions
from bl_verify.fairness.tables.categories import value_of
from bl_verify.fairness.tables.reading import FileOptions
from bl_verify.fairness.tables.table import open_table
from bl_verify.fairness.tables.writing import write_csv

if TYPE_CHECKING:
    from bl_verify.fairness.learning.estimator import SubgroupFairClassifier
    from bl_verify.fairness.learning.learned import Learned


@numpy_defaults()
@writes(write_predictions=TABLE)
def predict(
    model: FilePath | Learned | SubgroupFairClassifier,
    table: object,
    *,
    seed: int | None = None,
    id: str | None = None,
    allow_unseen: bool = False,
    write_predictions: FilePath | None = None,
    **reading: Unpack[FileOptions],
) -> Predictions:
    """Give each row of a table its chance of a positive prediction, and draw one.

    `model` is a saved model's file, what `learn` returned, or a fitted estimator. The table needs
    the model's features, in any order. The `seed` is by default the one used in training. With
    `id`, a column of names, each person keeps their draw in any table. A category that the model
    never saw is an error; with `allow_unseen`, it is none of the known ones.
    """
    held = (
        TrainedMixture.load(model)
        if isinstance(model, str | os.PathLike)
        else getattr(model, "_model", None)
    )
    if not isinstance(held, TrainedMixture):
        hint = "give a saved model's file, what `learn` returned, or a fitted estimator"
        raise InputError(f"this {type(model).__name__} is not a trained model", hint=hint)
    mixture, seed = held.mixture, held.seed if seed is None else whole("--seed", seed, 0)
    with open_table(table, [*mixture.columns, id], reading, FileOptions) as opened:
        id = None if id is None else opened.column(id)
        features, rows = read_features(opened, mixture, allow_unseen, id)
    ids = None
    if id is not None:
        codes, names = rows.categorical[id]
        ids = [value_of(names[code]) for code in codes.tolist()]
    chances, drawn = mixture.probabilities(features), mixture.draw(features, seed, ids)
    outcome = Predictions(chances, drawn, rows.kept, seed, rows.notes)
    if write_predictions is not None:
        both = zip(outcome.probabilities, outcome.predictions, strict=True)
        write_csv(write_predictions, ["probability", "prediction"], both)
    return outcome
