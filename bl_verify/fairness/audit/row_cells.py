"""A table's cells, counted from arrays of its rows: for scores, weights, bins and many classes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bl_verify.fairness.audit import cells
from bl_verify.fairness.audit.cells import AuditCells, Counted, Key, Scored
from bl_verify.fairness.audit.columns import Alternative, Columns
from bl_verify.fairness.audit.counts import Roles
from bl_verify.fairness.audit.samples import usable
from bl_verify.fairness.audit.sums import Measured, counts_by_group
from bl_verify.fairness.tables.gathered import gather_rows, in_unit_interval
from bl_verify.fairness.tables.rows import (
    Rows,
    check_scores,
    read_rows,
    require_chances,
    require_unit_interval,
)
from bl_verify.fairness.tables.scores import check_threshold, reaching
from bl_verify.fairness.tables.table import Table
from bl_verify.fairness.tables.thresholds import ScoreCut, Threshold, median_cut

# From each row's label and its chance of a positive prediction.
_Count = Callable[[NDArray[np.bool_], NDArray[Any]], Counted]


def cells_of_rows(table: Table, columns: Columns) -> AuditCells:
    rows = _read(table, columns)
    by_cell = _RowsByCell(table, columns, rows)
    classes = next((len(of.names) for of in rows.multiclass.values()), 0)
    cells.check_work(table, columns, by_cell.keys, classes)
    return AuditCells(
        by_cell.keys,
        {name: by_cell.counted(of) for name, of in columns.alternatives.items()},
        [rows.categorical[column].names for column in columns.categories],
        rows.notes,
        rows.ranges,
        by_cell.scored(),
        by_cell.has_chances,
    )


def _read(table: Table, columns: Columns) -> Rows:
    are_numbers = bool(columns.thresholds) or table.reading.probabilities
    scores = [*columns.predictions] if are_numbers else []
    scores += [] if columns.score is None else [columns.score]
    classes = [] if are_numbers else [*columns.predictions]
    classes += [] if columns.label is None else [columns.label]
    values = [] if columns.value is None else [columns.value]
    chances = columns.predictions if table.reading.probabilities else []
    wanted: dict[str, Any] = {
        "categorical": [column for column in columns.categories if column not in columns.bins],
        "multiclass" if columns.each_class else "binary": classes,
        "numeric": [*values, *scores],
        "predicted": columns.predictions,
        "weight": columns.weight,
        "bins": columns.bins,
        "most_categories": cells.MOST_GROUPS,
    }
    rows = None if columns.each_class else gather_rows(table, **wanted)
    if rows is None or not all(in_unit_interval(rows.numeric[c]) for c in (*values, *chances)):
        rows = read_rows(table, **wanted, needed=())
        for column in chances:
            require_chances(table, column, rows.numeric[column])
        for column in values:
            hint = "scale the column first, as by dividing it by its largest possible value"
            require_unit_interval(table, column, rows.numeric[column], hint)
    for column in dict.fromkeys(scores):
        check_scores(table, rows, column, rows.numeric[column], columns.label)
    return rows


class _RowsByCell:
    def __init__(self, table: Table, columns: Columns, rows: Rows) -> None:
        self._table, self._columns, self._rows = table, columns, rows
        self._cell, self.keys = _intersect(table, columns, rows)
        self._label = rows.binary.get(columns.label or "", np.zeros(len(rows), bool))
        self._weight = None if rows.weights is None else self._filled(rows.weights)
        self._value = None if columns.value is None else self._filled(rows.numeric[columns.value])
        self._score = None
        if columns.score is not None and in_unit_interval(rows.numeric[columns.score]):
            self._score = self._filled(rows.numeric[columns.score])
        roles = columns.roles.keys() - ({"score"} if self._score is None else set())
        self._statistics = columns.metrics.statistics(roles)
        self.has_chances = columns.score is None or self._score is not None

    def _filled(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.nan_to_num(values) if self._rows.lacking else values

    def scored(self) -> Scored | None:
        if self._columns.score is None or self._columns.label is None:
            return None
        score = self._rows.numeric[self._columns.score]
        scored = Scored(self._cell, self._label, score, self._weight, self.has_chances)
        kind, kinds = _kinds_of_row(self._columns, self._rows)
        if kind is None:
            return scored
        needs = self._columns.metrics["auc"].needs
        return scored.only(np.array([needs <= roles for roles in kinds])[kind])

    def counted(self, alternative: Alternative) -> Counted:
        (column, threshold), rows = alternative, self._rows
        count = self._counter(self._columns.only(alternative))
        if column is None:
            return count(self._label, np.zeros(len(rows), bool))
        if self._columns.each_class:
            return self._by_class(count, column)
        if threshold is not None:
            return self._by_threshold(count, column, threshold)
        if self._table.reading.probabilities:
            return count(self._label, self._filled(rows.numeric[column]))
        return count(self._label, rows.binary[column])

    def _counter(self, columns: Columns) -> _Count:
        kind, kinds = _kinds_of_row(columns, self._rows)
        part = self._cell if kind is None else self._cell * len(kinds) + kind
        lacking = self._rows.lacking.items()
        gaps = {column: int(rows.sum()) for column, rows in lacking if column in columns.wanted}

        def count(label: NDArray[np.bool_], chance: NDArray[Any]) -> Counted:
            measured = Measured(label, chance, self._score, self._value, self._weight)
            size = len(self.keys) * len(kinds)
            counts = iter(counts_by_group(part, size, measured, self._statistics))
            parts = ({r: of for r in kinds if (of := next(counts)).rows} for _ in self.keys)
            samples = (cells.sample_of(self._table, columns, of) for of in parts)
            return Counted(dict(zip(self.keys, samples, strict=True)), gaps, {})

        return count

    def _by_class(self, count: _Count, column: str) -> Counted:
        predicted, names = self._rows.multiclass[column]
        true = self._rows.multiclass[self._columns.label or column].codes
        # A class that only another model predicts is none of this one's.
        own = np.union1d(np.unique(true), np.unique(predicted)).tolist()
        classes = {names[at]: count(true == at, predicted == at) for at in own if at >= 0}
        return count(np.ones(len(true), bool), predicted == true)._replace(classes=classes)

    def _by_threshold(self, count: _Count, column: str, threshold: Threshold) -> Counted:
        scores = self._rows.numeric[column]
        weight = self._weight
        counting = scores if weight is None else np.where(weight > 0, scores, np.nan)
        if threshold != "median":
            cut = ScoreCut(threshold, check_threshold(self._table, column, counting, threshold))
            decided = reaching(self._table, column, scores, threshold)
            return count(self._label, decided)._replace(cut=cut)
        if not (known := ~np.isnan(counting)).any():
            return count(self._label, known)
        cut = median_cut(column, scores[known], None if weight is None else weight[known])
        untied = count(self._label, scores > cut.threshold) if cut.splits_a_tie else None
        return count(self._label, scores >= cut.threshold)._replace(cut=cut, untied=untied)


def _kinds_of_row(columns: Columns, rows: Rows) -> tuple[NDArray[Any] | None, list[Roles]]:
    """Each row's index among the sets of usable columns, unless all are whole; and those sets.

    No weight, no use.
    """
    roles = columns.roles
    if not rows.lacking:
        return None, [usable(roles, roles, columns.metrics)]
    weightless = rows.lacking.get(columns.weight or "", np.zeros(len(rows), bool))
    absent = (weightless | rows.lacking.get(column, False) for column in roles.values())
    bits, kind = np.unique(sum(of << at for at, of in enumerate(absent)), return_inverse=True)
    found = [
        usable((role for at, role in enumerate(roles) if not of >> at & 1), roles, columns.metrics)
        for of in bits.tolist()
    ]
    kinds = list(dict.fromkeys(found))
    return np.array([kinds.index(each) for each in found])[kind], kinds


def _intersect(table: Table, columns: Columns, rows: Rows) -> tuple[NDArray[Any], list[Key]]:
    """Each row's index among the cells that occur, and their keys."""
    cell: NDArray[Any] = np.zeros(len(rows), np.intp)
    keys: list[Key] = [()]
    for column in columns.categories:
        codes, known = rows.categorical[column]
        names = [*known, None]
        if column in rows.lacking:
            codes = np.where(rows.lacking[column], len(known), codes)
        cell *= len(names)
        cell += codes
        occurs = np.zeros(len(keys) * len(names), bool)
        occurs[cell] = True
        pairs = np.flatnonzero(occurs)
        cells.check_count(table, columns, len(pairs))
        cell = cell if occurs[: len(pairs)].all() else np.searchsorted(pairs, cell)
        keys = [(*keys[p // len(names)], names[p % len(names)]) for p in pairs.tolist()]
    return cell, keys
