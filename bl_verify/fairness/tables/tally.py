"""Columns as counts: one pass over the table. Only a median keeps rows, or needs numpy."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from itertools import chain
from math import isfinite
from typing import TYPE_CHECKING, Any, NamedTuple

from bl_verify.fairness.tables.categories import (
    AS_GROUP,
    doubts,
    missing_error,
    read_categories,
)
from bl_verify.fairness.tables.classes import read_classes
from bl_verify.fairness.tables.names import tidy
from bl_verify.fairness.tables.table import Table
from bl_verify.fairness.tables.thresholds import PERCENT_FROM, ScoreCut, Threshold, median_cut
from bl_verify.fairness.tables.totals import may_have_totals, refuse_named_total

if TYPE_CHECKING:
    from numpy.typing import NDArray

MOST_COMBINATIONS = 50_000


class Tally(NamedTuple):
    """Rows by their categories and then their classes.

    With `--missing drop`, `partial` has the rows that lack a value, which is None in their keys.
    `keys` has the key of each combination of cells that was counted, and `cuts` says where any
    scores were cut.
    """

    counts: Counter[tuple[Any, ...]]
    partial: Counter[tuple[Any, ...]]
    notes: list[str]
    keys: list[tuple[Any, ...]]
    cuts: Sequence[ScoreCut] = ()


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
    thresholds: Sequence[Threshold],
) -> Tally | None:
    """The same, where a key goes on to say whether each score reaches each threshold, and then
    whether it still does if a tie at the median is negative.

    None wherever the scores need a closer look, which `read_rows` and `check_threshold` give them.
    """
    reading, columns = table.reading, [*categorical, *binary]
    if reading.positive or reading.negative or reading.decimal == "comma" or table.delimiter == ";":
        return None
    if any(table.declared(column).bits < 64 for column in scores):
        return None
    doubted = [PERCENT_FROM] if any(of != "median" and 0 < of < 1 for of in thresholds) else []
    with table.holding(columns, scores) if "median" in thresholds else nullcontext() as numbers:
        medians = {c: cut for c in scores if numbers and (cut := _plain_median(c, numbers(c)))}
        if numbers and len(medians) < len(scores):
            return None
        cuts = {
            column: [medians[column] if of == "median" else ScoreCut(of, None) for of in thresholds]
            for column in scores
        }
        edges = {
            column: sorted({*doubted, *(edge for cut in of for edge in _edges(cut))})
            for column, of in cuts.items()
        }
        ranked = table.count_ranks(columns, edges, MOST_COMBINATIONS, held=bool(numbers))
    if ranked is None or any(may_have_totals(_sizes(ranked, at)) for at in range(len(categorical))):
        return None
    # For each cut: its column's place in a row, and the rank of each of its edges.
    ranks = []
    for at, column in enumerate(scores, len(columns)):
        seen = {row[at] for row in ranked}
        if None in seen or (doubted and max(seen) > edges[column].index(PERCENT_FROM)):
            return None
        for cut in cuts[column]:
            ranks.append((at, [edges[column].index(edge) + 1 for edge in _edges(cut)]))
            if not min(seen) < ranks[-1][1][0] <= max(seen):
                return None
    counted = [(*row[: len(columns)], row[-1]) for row in ranked]
    found = tally_of(table, counted, categorical, binary, ())
    made = Tally(Counter(), Counter(), found.notes, [], [*chain(*cuts.values())])
    for key, row in zip(found.keys, ranked, strict=True):
        made.keys.append((*key, *(row[at] >= of[side] for side in (0, 1) for at, of in ranks)))
        (made.partial if None in key else made.counts)[made.keys[-1]] += row[-1]
    return made


def _plain_median(column: str, numbers: NDArray[Any]) -> ScoreCut | None:
    """None if a number needs a closer look."""
    is_plain = isfinite(numbers.min()) and isfinite(numbers.max())
    return median_cut(column, numbers, None) if is_plain else None


def _edges(cut: ScoreCut) -> tuple[float, float]:
    """The least positive score; and the same if a tie at the median is negative."""
    return cut.threshold, cut.above if cut.splits_a_tie and cut.above is not None else cut.threshold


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
