"""Compliance columns as arrays, one entry for each row."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from shlex import quote
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bl_verify.fairness.tables.bins import Ranges, bin_names
from bl_verify.fairness.tables.categories import (
    AS_GROUP,
    NO_NAME,
    doubts,
    dropped_notes,
    in_order,
    missing_error,
    read_categories,
    too_many_groups,
)
from bl_verify.fairness.tables.classes import read_classes
from bl_verify.fairness.tables.many_classes import read_many_classes, refuse_many_cells
from bl_verify.fairness.tables.names import quoted
from bl_verify.fairness.tables.numeric_columns import read_numbers
from bl_verify.fairness.tables.scores import check_threshold, reaching, require_direction
from bl_verify.fairness.tables.table import Table
from bl_verify.fairness.tables.totals import refuse_totals
from bl_verify.fairness.tables.weights import checked_weights

_MOST_SPELLINGS = 1_000


class Categories(NamedTuple):
    """`names` are in order, and each occurs; a row's category is `names[codes[row]]`."""

    codes: NDArray[Any]
    names: list[str]


@dataclass
class Rows:
    """The columns, by name, without the rows left out. `kept` has an entry for every input row.

    `lacking` marks, by column, the rows that were kept without a value, and `dropped_for` has the
    columns whose gaps left rows out. `one_sided` says so if the threshold puts every row in
    one class. The columns of `multiclass` share their names, and -1 is no class. `ranges` has the
    least and greatest number in each bin.
    """

    kept: NDArray[np.bool_]
    categorical: dict[str, Categories] = field(default_factory=dict)
    binary: dict[str, NDArray[np.bool_]] = field(default_factory=dict)
    multiclass: dict[str, Categories] = field(default_factory=dict)
    numeric: dict[str, NDArray[np.float64]] = field(default_factory=dict)
    ranges: dict[str, Ranges] = field(default_factory=dict)
    prediction: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))
    weights: NDArray[np.float64] | None = None
    notes: list[str] = field(default_factory=list)
    lacking: dict[str, NDArray[np.bool_]] = field(default_factory=dict)
    dropped_for: list[str] = field(default_factory=list)
    one_sided: str | None = None

    def __len__(self) -> int:
        return int(self.kept.sum())


class _Gap(NamedTuple):
    column: str
    rows: NDArray[np.bool_]
    keep: str = ""


def read_rows(
    table: Table,
    *,
    categorical: Iterable[str] = (),
    binary: Iterable[str] = (),
    multiclass: Sequence[str] = (),
    numeric: Iterable[str] = (),
    inferred: Iterable[str] = (),
    prediction: str | None = None,
    predicted: Sequence[str] = (),
    weight: str | None = None,
    bins: Mapping[str, Sequence[float]] | None = None,
    most_categories: int | None = None,
    keep_nan: bool = False,
    needed: Collection[str] | None = None,
    doubting: bool = True,
) -> Rows:
    """Read columns, named as the table spells them.

    An `inferred` column is numeric unless it has only words, or its frame calls it
    categorical. The `prediction` is 0 or 1, after `--threshold` if there is one, or a chance with
    `--probabilities`. A job that decides its own predictions names them as `predicted`, beside
    their kind. With `keep_nan`, a missing number is NaN and no fault, unless it is a
    `weight`. A column of `bins` is cut into categories. With `needed`, `--missing drop` leaves out
    only the rows that lack one of those columns; the other gaps are in `lacking`. With `doubting`,
    categories that may be slips get a note.
    """
    categorical, binary, numeric, inferred = map(list, (categorical, binary, numeric, inferred))
    categorical += [column for column in inferred if table.declared(column).is_categorical]
    inferred = [column for column in inferred if not table.declared(column).is_categorical]
    predictions = [] if prediction is None else [prediction]
    weights = [] if weight is None else [weight]
    bins = bins or {}
    by_number = table.reading.predictions_are_numbers
    predicted = [*predictions, *predicted]
    columns = [*categorical, *binary, *multiclass, *numeric, *inferred, *predictions, *weights]
    total = table.load([*columns, *bins])
    rows = Rows(np.ones(total, dtype=bool), notes=list(table.notes))
    gaps: list[_Gap] = []
    numbers = {}
    required = [*numeric, *weights, *(predictions if by_number else [])]
    for column in dict.fromkeys([*required, *inferred]):
        values = read_numbers(table, column, column in required)
        if values is None:
            categorical.append(column)
        else:
            numbers[column] = values
            keep = "" if column in required else f"--categorical {quote(column)} {AS_GROUP}"
            if column == weight or not keep_nan:
                gaps.append(_Gap(column, np.isnan(values), keep))
    categories = {
        column: _categories(table, column, rows.notes if doubting else [], gaps, most_categories)
        for column in categorical
    }
    for column, cuts in bins.items():
        cut = read_numbers(table, column, True)
        assert cut is not None
        categories[column], rows.ranges[column] = binned(cut, cuts)
        if table.reading.missing != "group":
            gaps.append(_Gap(column, np.isnan(cut), AS_GROUP))
    classes = _classes(table, [*([] if by_number else predictions), *binary], predicted, gaps)
    many = _many_classes(table, multiclass, predicted, rows.notes, gaps) if multiclass else {}
    for column in categorical:
        refuse_totals(table, column, *categories[column], numbers, predicted)
    kept = _settle_gaps(table, gaps, rows, needed)
    rows.categorical = {
        column: Categories(codes[kept], names)
        if column in rows.lacking
        else occurring(codes[kept], names)
        for column, (codes, names) in categories.items()
    }
    rows.binary = {column: classes[column][kept] for column in binary}
    rows.multiclass = {c: Categories(codes[kept], names) for c, (codes, names) in many.items()}
    rows.numeric = {c: numbers[c][kept] for c in (*numeric, *inferred) if c in numbers}
    if weight is not None:
        rows.weights = checked_weights(table, weight, numbers[weight], rows.kept)
    if prediction is not None:
        if table.reading.probabilities:
            require_chances(table, prediction, numbers[prediction])
        given = numbers[prediction] if by_number else classes[prediction]
        _set_predictions(table, rows, prediction, given[kept])
    return rows


def _set_predictions(table: Table, rows: Rows, column: str, values: NDArray[Any]) -> None:
    if table.reading.predictions_are_numbers:
        check_scores(table, rows, column, values, next(iter(rows.binary), None))
    if table.reading.threshold is not None:
        rows.one_sided = check_threshold(table, column, values, table.reading.threshold)
        values = reaching(table, column, values, table.reading.threshold)
    rows.prediction = np.nan_to_num(values.astype(np.float64))
    rows.notes += [rows.one_sided] if rows.one_sided else []


def check_scores(
    table: Table, rows: Rows, column: str, scores: NDArray[np.float64], label: str | None
) -> None:
    """Refuse scores whose direction is in doubt, beside the labels if there are any."""
    known = ~(np.isnan(scores) | rows.lacking.get(label or "", False))
    require_direction(table, column, scores[known], rows.binary[label][known] if label else None)


def _categories(
    table: Table, column: str, notes: list[str], gaps: list[_Gap], most: int | None
) -> Categories:
    cells, codes = table.cells(column)
    if most is not None and len(cells) > most:
        raise too_many_groups(table, [column], len(cells), most)
    meaning = read_categories(table, cells)
    notes += doubts(column, meaning.values())
    names = in_order(table, column, {name for name in meaning.values() if name is not None})
    position: dict[str | None, int] = {name: index for index, name in enumerate(names)}
    recoded = np.array([position.get(meaning[cell], -1) for cell in cells], dtype=np.intp)[codes]
    gaps.append(_Gap(column, recoded < 0, AS_GROUP))
    return Categories(recoded, names)


def binned(values: NDArray[np.float64], cuts: Sequence[float]) -> tuple[Categories, Ranges]:
    """Every bin, and one more for the missing values, whether or not they occur."""
    codes, names = np.searchsorted(cuts, values, side="right"), bin_names(cuts)
    codes[np.isnan(values)] = len(names)
    least, greatest = np.full(len(names) + 1, np.inf), np.full(len(names) + 1, -np.inf)
    with np.errstate(invalid="ignore"):
        np.minimum.at(least, codes, values)
        np.maximum.at(greatest, codes, values)
    each = zip(names, least.tolist(), greatest.tolist(), strict=False)
    ranges = {name: (low, high) for name, low, high in each if low <= high}
    return Categories(codes, [*names, NO_NAME]), ranges


def occurring(codes: NDArray[np.intp], names: list[str]) -> Categories:
    occurs = np.bincount(codes, minlength=len(names)) > 0
    if occurs.all():
        return Categories(codes, names)
    return Categories((np.cumsum(occurs) - 1)[codes], [names[i] for i in np.flatnonzero(occurs)])


def _classes(
    table: Table, columns: list[str], predicted: Sequence[str], gaps: list[_Gap]
) -> dict[str, NDArray[np.bool_]]:
    coded = {column: table.cells(column) for column in columns}
    for column, (cells, codes) in coded.items():
        if len(cells) > _MOST_SPELLINGS:
            # Most likely scores: the first of them give the error, without reading them all.
            first_rows = np.sort(np.unique(codes, return_index=True)[1])[:_MOST_SPELLINGS]
            read_classes(table, {column: [cells[code] for code in codes[first_rows]]}, predicted)
    meanings = read_classes(table, {c: cells for c, (cells, _) in coded.items()}, predicted)
    classes = {}
    for column, (cells, codes) in coded.items():
        meaning = [meanings[column][cell] for cell in cells]
        classes[column] = np.array([bool(m) for m in meaning])[codes]
        gaps.append(_Gap(column, np.array([m is None for m in meaning])[codes]))
    return classes


def _many_classes(
    table: Table,
    columns: Sequence[str],
    predicted: Sequence[str],
    notes: list[str],
    gaps: list[_Gap],
) -> dict[str, Categories]:
    for column in columns:
        refuse_many_cells(table, column)
    coded = {column: table.cells(column) for column in columns}
    label = next((column for column in columns if column not in predicted), None)
    found = read_many_classes(table, {c: cells for c, (cells, _) in coded.items()}, label)
    notes += found.notes
    classes = {}
    for column, (cells, codes) in coded.items():
        recoded = np.array([found.codes[column][cell] for cell in cells], np.int16)[codes]
        classes[column] = Categories(recoded, found.names)
        gaps.append(_Gap(column, recoded < 0))
    return classes


def _settle_gaps(
    table: Table, gaps: list[_Gap], rows: Rows, needed: Collection[str] | None
) -> NDArray[np.bool_] | slice:
    """Refuse the first missing value, or leave out every row that lacks a needed one."""
    gaps = [gap for gap in gaps if gap.rows.any()]
    if not gaps:
        return slice(None)
    if table.reading.missing != "drop":
        column, lacking, keep = min(gaps, key=lambda gap: int(gap.rows.argmax()))
        raise missing_error(table, column, int(lacking.argmax()), int(lacking.sum()), keep)
    fatal = [gap for gap in gaps if needed is None or gap.column in needed]
    for gap in fatal:
        rows.kept &= ~gap.rows
    rows.dropped_for = sorted({gap.column for gap in fatal})
    rows.notes += dropped_notes(table, len(rows), len(rows.kept), rows.dropped_for)
    for column, lacking, _ in gaps:
        if column not in rows.dropped_for:
            rows.lacking[column] = lacking[rows.kept] | rows.lacking.get(column, False)
    return rows.kept


def require_chances(table: Table, column: str, values: NDArray[np.float64]) -> None:
    require_unit_interval(table, column, values, "to cut scores, give --threshold T instead")


def require_unit_interval(
    table: Table, column: str, values: NDArray[np.float64], hint: str, rows: Rows | None = None
) -> None:
    """Refuse the first value outside [0,1]. Give `rows` if `values` has only the rows kept."""
    outside = (values < 0) | (values > 1)
    if outside.any():
        index = int(outside.argmax())
        row = index if rows is None else int(np.flatnonzero(rows.kept)[index])
        cause = f"column {quoted(column)} holds {values[index]:.15g}, which is not between 0 and 1"
        raise table.error_at(row, cause, hint)


def for_each_row(values: NDArray[Any], kept: NDArray[np.bool_]) -> list[Any]:
    """The values of the rows kept, with None in the place of each row left out."""
    cells = np.full(len(kept), None, dtype=object)
    cells[kept] = values.tolist()
    return list(cells)
