"""Compliance columns as counts: one pass over the table, no row kept, and no numpy."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from bl_verify.fairness.tables.categories import (
    AS_GROUP,
    doubts,
    missing_error,
    read_categories,
)
from bl_verify.fairness.tables.classes import read_classes
from bl_verify.fairness.tables.names import tidy
from bl_verify.fairness.tables.table import Table
from bl_verify.fairness.tables.thresholds import PERCENT_FROM
from bl_verify.fairness.tables.totals import may_have_totals, refuse_named_total

MOST_COMBINATIONS = 50_000


class Tally(NamedTuple):
    """Rows by their categories and then their classes.

    With `--missing drop`, `partial` has the rows that lack a value, which is None in their keys.
    `keys` has the key of each combination of cells that was counted.
    """

    counts: Counter[tuple[Any, ...]]
    partial: Counter[tuple[Any, ...]]
    notes: list[str]
    keys: list[tuple[Any, ...]]


def tally(
    table: Table, categorical: Sequence[str], binary: Sequence[str], *predictions: str
) -> Tally | None:
    """Count rows by these columns. `predictions` are the binary columns that hold predictions.

    With very many combinations of cells the result is None: `read_rows` suits such a table.
    """
    counted = table.count_cells([*categorical, *binary], MOST_COMBINATIONS)
    if counted is None:
        return None
    found = tally_of(table, counted, categorical, binary, predictions)
    for at, column in enumerate(categorical):
        refuse_named_total(table, column, _sizes(counted, at))
    return found


def _sizes(counted: Sequence[tuple[Any, ...]], at: int) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for row in counted:
        sizes[tidy(row[at])] += row[-1]
    return sizes


def tally_scores(
    table: Table,
    categorical: Sequence[str],
    binary: Sequence[str],
    scores: Sequence[str],
    thresholds: Sequence[float],
) -> Tally | None:
    """The same, where a key goes on to say whether each score reaches each threshold.

    None wherever the scores need a closer look, which `read_rows` and `check_threshold` give them.
    """
    reading = table.reading
    if reading.positive or reading.negative or reading.decimal == "comma" or table.delimiter == ";":
        return None
    if any(table.declared(column).bits < 64 for column in scores):
        return None
    doubted = [PERCENT_FROM] if any(0 < threshold < 1 for threshold in thresholds) else []
    cuts, width = sorted({*thresholds, *doubted}), len(categorical) + len(binary)
    ranked = table.count_ranks([*categorical, *binary], scores, cuts, MOST_COMBINATIONS)
    if ranked is None or any(may_have_totals(_sizes(ranked, at)) for at in range(len(categorical))):
        return None
    ranks = [cuts.index(threshold) + 1 for threshold in thresholds]
    for at in range(width, width + len(scores)):
        seen = {row[at] for row in ranked}
        if None in seen or not all(min(seen) < rank <= max(seen) for rank in ranks):
            return None
        if doubted and max(seen) > cuts.index(PERCENT_FROM):
            return None
    found = tally_of(table, [(*row[:width], row[-1]) for row in ranked], categorical, binary, ())
    cut = Tally(Counter(), Counter(), found.notes, [])
    for key, row in zip(found.keys, ranked, strict=True):
        cut.keys.append((*key, *(of >= rank for of in row[width:-1] for rank in ranks)))
        (cut.partial if None in key else cut.counts)[cut.keys[-1]] += row[-1]
    return cut


def tally_of(
    table: Table,
    counted: Sequence[tuple[Any, ...]],
    categorical: Sequence[str],
    binary: Sequence[str],
    predictions: Sequence[str],
) -> Tally:
    """From each combination of cells, followed by its number of rows."""
    columns = [*categorical, *binary]
    cells = [{row[position] for row in counted} for position in range(len(columns))]
    categories = [read_categories(table, distinct) for distinct in cells[: len(categorical)]]
    classes = read_classes(
        table, dict(zip(binary, cells[len(categorical) :], strict=True)), predictions
    )
    meanings: list[Mapping[str, object]] = [*categories, *(classes[column] for column in binary)]
    notes = table.notes + [
        n for c, of in zip(categorical, categories, strict=True) for n in doubts(c, of.values())
    ]
    counts: Counter[tuple[Any, ...]] = Counter()
    partial: Counter[tuple[Any, ...]] = Counter()
    lacking: Counter[int] = Counter()
    keys = [tuple(m[cell] for m, cell in zip(meanings, row[:-1], strict=True)) for row in counted]
    for key, (*_, rows) in zip(keys, counted, strict=True):
        if None in key:
            partial[key] += rows
            lacking.update({at: rows for at, value in enumerate(key) if value is None})
        else:
            counts[key] += rows
    if lacking and table.reading.missing != "drop":
        row_number, at = min((_first_gap(table, columns[at], meanings[at]), at) for at in lacking)
        keep = AS_GROUP if at < len(categorical) else ""
        raise missing_error(table, columns[at], row_number, lacking[at], keep)
    return Tally(counts, partial, notes, keys)


def _first_gap(table: Table, column: str, meaning: Mapping[str, object]) -> int:
    return table.first_of(column, [cell for cell, value in meaning.items() if value is None])[0]
