"""`fit_beliefs`: a measure of discrimination, learned from stakeholders' ratings."""

from __future__ import annotations

from typing import Unpack

from bl_verify.base.progress import Progress, silent
from bl_verify.base.replacing import MODEL
from bl_verify.base.saving import FilePath, writes
from bl_verify.fairness.arguments import whole
from bl_verify.fairness.defaults import numpy_defaults
from bl_verify.fairness.stakeholders.fitted import Beliefs
from bl_verify.fairness.stakeholders.ratings import CASE_COLUMNS, fit, read_ratings
from bl_verify.fairness.tables.reading import FileOptions, one_of
from bl_verify.fairness.tables.table import open_table


@numpy_defaults()
@writes(save=MODEL)
def fit_beliefs(
    table: object,
    *,
    rating: str = "rating",
    model: str = "network",
    seed: int = 0,
    save: FilePath | None = None,
    progress: Progress | None = None,
    **reading: Unpack[FileOptions],
) -> Beliefs:
    """Fit a model to ratings of example cases, and measure its error on held-out cases.

    Each row has a `rating` in [0,1], and its case as `rate` and `other_rate`, or as `prule` and
    `cv`. The `model` is a `network` with 64 hidden units, or `linear`. `save` writes it as JSON.
    """
    one_of("--model", model, ("network", "linear"))
    seed = whole("--seed", seed, 0, 2**32 - 1)
    wanted = [rating, *(name for pair in CASE_COLUMNS for name in pair)]
    with open_table(table, wanted, reading, FileOptions) as opened:
        ratings = read_ratings(opened, rating)
    beliefs = Beliefs(ratings, fit(ratings, model, seed, progress or silent), model)
    if save is not None:
        beliefs.save(save)
    return beliefs
