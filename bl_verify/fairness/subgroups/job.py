"""`subgroups`: the worst-treated subgroup of a table."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Unpack

import numpy as np

from bl_verify.base.errors import InputError
from bl_verify.base.progress import Progress, silent
from bl_verify.base.replacing import TABLE
from bl_verify.base.saving import FilePath, writes
from bl_verify.claims.logics import tnorms_of
from bl_verify.fairness.arguments import between, whole
from bl_verify.fairness.attributes.columns import (
    identifier_notes,
    protected_columns,
    read_attributes,
    require_apart,
    require_both_classes,
    require_one_spelling,
)
from bl_verify.fairness.defaults import numpy_defaults
from bl_verify.fairness.search.auditor import Auditor
from bl_verify.fairness.search.settings import (
    DIRECTIONS,
    FEWEST_SHUFFLES,
    MOST_SHUFFLES,
    Criterion,
    checked_effort,
    checked_gamma,
)
from bl_verify.fairness.subgroups.finding import SearchPlan, find
from bl_verify.fairness.subgroups.outcome import WorstSubgroup
from bl_verify.fairness.tables.reading import ReadingOptions, one_of, texts
from bl_verify.fairness.tables.rows import for_each_row
from bl_verify.fairness.tables.scores import require_both_sides
from bl_verify.fairness.tables.table import open_table
from bl_verify.fairness.tables.writing import write_csv


@numpy_defaults()
@writes(write_members=TABLE)
def subgroups(
    table: object,
    *,
    protected: str | Iterable[str],
    prediction: str,
    label: str | None = None,
    sample_weight: str | None = None,
    metric: str = "fpr",
    family: str = "conjunction",
    direction: str = "both",
    categorical: str | Iterable[str] = (),
    depth: int | None = None,
    thresholds: int | None = None,
    effort: float | None = None,
    timeout: float | None = None,
    shuffles: int | None = None,
    seed: int = 0,
    gamma: float | None = None,
    logic: str | Iterable[str] | None = None,
    write_members: FilePath | None = None,
    progress: Progress | None = None,
    **reading: Unpack[ReadingOptions],
) -> WorstSubgroup:
    """Find the subgroup whose `metric` strays furthest from the overall rate, weighted by size.

    `table` is a path, a pandas, Polars or Arrow frame, or a dict of columns. Subgroups are the
    members of the `family` over the `protected` columns; a column of numbers is cut at thresholds
    unless it is named as `categorical`. `depth` and `thresholds` limit conjunctions. `effort`
    multiplies the search's steps, and `timeout` stops it after some seconds. The permutation
    test uses `shuffles` shuffles; 0 skips it. With `gamma`, the result's `verdict` says whether
    every violation is within it. The column `sample_weight` says how much each row counts.
    """
    protected, progress = texts(protected), progress or silent
    criterion = Criterion(metric, family, depth, thresholds)
    gamma = None if gamma is None else checked_gamma(gamma)
    plan = SearchPlan(
        one_of("--direction", direction, DIRECTIONS),
        None if effort is None else checked_effort(effort),
        None if timeout is None else between("--timeout", timeout),
        _shuffles(shuffles),
        whole("--seed", seed, 0),
        tnorms_of(logic or ()),
    )
    if label is None and metric != "positive_rate":
        hint = "give --label COL, or --metric positive_rate"
        raise InputError(f"--metric {metric} needs the true labels", hint=hint)
    progress(0, 1, "reading the table")
    with open_table(table, [*protected, prediction, label, sample_weight], reading) as opened:
        columns, prediction = protected_columns(opened, protected), opened.column(prediction)
        label = None if label is None else opened.column(label)
        weight = None if sample_weight is None else opened.column(sample_weight)
        require_apart({"--prediction": prediction}, "--protected", columns)
        roles = {"--prediction": prediction, "--label": label}
        require_apart(roles, "--sample-weight", [weight] if weight else [])
        of_errors = metric != "positive_rate"
        attributes, rows = read_attributes(
            opened,
            columns,
            texts(categorical),
            label,
            prediction,
            weight=weight,
            needs_label=of_errors,
        )
        if gamma is not None:
            require_both_sides(opened, rows.one_sided)
        require_one_spelling(opened, rows, columns, texts(categorical))
        rows.notes += identifier_notes(attributes.values())
        labels = np.zeros(len(rows), dtype=bool) if label is None else rows.binary[label]
        if label is not None and of_errors:
            hint = "check --label and --positive; --metric positive_rate needs no labels"
            require_both_classes(opened, label, rows, hint)
    auditor = Auditor(list(attributes.values()), labels, criterion, rows.weights)
    if gamma is not None:
        auditor.require_exceedable(gamma)
    chances = rows.prediction
    if reading.get("favourable") == "negative" and not of_errors:
        chances = 1 - chances
        rows.notes.append("the rates are those of a negative prediction, the favourable one")
    finding = find(auditor, chances, plan, progress)
    if write_members is not None:
        members = for_each_row(finding.worst.members.astype(int), rows.kept)
        write_csv(write_members, ["member"], zip(members))
    return WorstSubgroup(finding, rows.kept, gamma, rows.notes, weight)


def _shuffles(given: int | None) -> int | None:
    if given is not None and 0 < whole("--shuffles", given, 0, MOST_SHUFFLES) < FEWEST_SHUFFLES:
        cause = f"{given} shuffles are too few to show anything at the 5% level"
        raise InputError(cause, hint=f"give at least {FEWEST_SHUFFLES}, or 0 to skip the test")
    return given
