"""One pass over a table: its rows counted by cell, a combination of a stratum and a group."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import TYPE_CHECKING, Any, NamedTuple

from bl_verify.fairness.audit.columns import Columns
from bl_verify.fairness.audit.rates import Counts, Sums
from bl_verify.fairness.audit.samples import NEEDS, AuditSample, Roles, pooled, usable
from bl_verify.fairness.tables.categories import in_order, too_many_groups
from bl_verify.fairness.tables.table import Table
from bl_verify.fairness.tables.tally import tally

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from bl_verify.fairness.tables.rows import Rows

MOST_GROUPS = 10_000

# A value for each column of `Columns.categories`; None where `--missing drop` found none.
Key = tuple[str | None, ...]


class Scored(NamedTuple):
    """For each row: the index of its cell or group, its label, its score and its weight."""

    group: NDArray[Any]
    label: NDArray[Any]
    score: NDArray[Any]
    weight: NDArray[Any] | None

    def only(self, rows: NDArray[Any]) -> Scored:
        weight = None if self.weight is None else self.weight[rows]
        return Scored(self.group[rows], self.label[rows], self.score[rows], weight)


class AuditCells(NamedTuple):
    """`orders` has each column's values in order, and `gaps` the rows that lack each column.

    `one_sided` says so if the threshold puts every row in one class.
    """

    samples: dict[Key, AuditSample]
    scored: Scored | None
    orders: list[list[str]]
    gaps: dict[str, int]
    notes: list[str]
    one_sided: str | None = None


def read_cells(table: Table, columns: Columns) -> AuditCells:
    numbers = columns.score or columns.value or columns.weight or columns.bins
    is_plain = not numbers and not table.reading.predictions_are_numbers
    return (_from_tally(table, columns) if is_plain else None) or _from_rows(table, columns)


def _from_tally(table: Table, columns: Columns) -> AuditCells | None:
    roles, width = columns.roles, len(columns.categories)
    counted = tally(table, columns.categories, list(roles.values()), columns.prediction)
    if counted is None:
        return None
    parts, gaps = defaultdict(list), Counter[str]()
    for key, rows in (counted.counts | counted.partial).items():
        known = {role: of for role, of in zip(roles, key[width:], strict=True) if of is not None}
        predicted, positive = known.get("prediction", 0), known.get("label", 0)
        sums = Sums(rows, rows * predicted, rows * positive, rows * predicted * positive)
        parts[key[:width]].append(_sample(table, {usable(known): Counts(rows, sums, sums)}))
        each = zip([*columns.categories, *roles.values()], key, strict=True)
        gaps.update({column: rows for column, value in each if value is None})
    _check_count(table, columns, len(parts))
    orders = [
        in_order(table, column, set(names) - {None})
        for column, names in zip(columns.categories, zip(*parts, strict=True), strict=True)
    ]
    return AuditCells(
        {key: pooled(of) for key, of in parts.items()}, None, orders, gaps, counted.notes
    )


def _sample(table: Table, parts: dict[Roles, Counts]) -> AuditSample:
    return AuditSample(parts, table.reading.favourable == "negative")


def _from_rows(table: Table, columns: Columns) -> AuditCells:
    import numpy as np

    from bl_verify.fairness.audit.sums import Measured, counts_by_group
    from bl_verify.fairness.tables.rows import check_scores

    rows = _read(table, columns)
    cell, keys = _intersect(table, columns, rows)
    label = np.zeros(len(cell), bool) if columns.label is None else rows.binary[columns.label]
    chance = np.zeros(len(cell)) if columns.prediction is None else rows.prediction
    value = None if columns.value is None else np.nan_to_num(rows.numeric[columns.value])
    weight = None if rows.weights is None else np.nan_to_num(rows.weights)
    kind, kinds = _kinds_of_row(columns, rows)
    measured = Measured(label, chance, value, weight)
    counts = iter(counts_by_group(cell * len(kinds) + kind, len(keys) * len(kinds), measured))
    samples = {
        key: _sample(table, {roles: of for roles in kinds if (of := next(counts)).rows})
        for key in keys
    }
    scored = None
    if columns.score is not None:
        check_scores(table, rows, columns.score, rows.numeric[columns.score])
        scored = Scored(cell, label, rows.numeric[columns.score], weight)
        if rows.lacking:
            scored = scored.only(np.array([NEEDS["auc"] <= roles for roles in kinds])[kind])
    orders = [rows.categorical[column].names for column in columns.categories]
    gaps = {column: int(lacking.sum()) for column, lacking in rows.lacking.items()}
    return AuditCells(samples, scored, orders, gaps, rows.notes, rows.one_sided)


def _read(table: Table, columns: Columns) -> Rows:
    from bl_verify.fairness.tables.gathered import gather_rows, in_unit_interval
    from bl_verify.fairness.tables.rows import read_rows, require_unit_interval

    wanted: dict[str, Any] = {
        "categorical": [column for column in columns.categories if column not in columns.bins],
        "binary": [] if columns.label is None else [columns.label],
        "numeric": [column for column in (columns.score, columns.value) if column is not None],
        "prediction": columns.prediction,
        "weight": columns.weight,
        "bins": columns.bins,
        "most_categories": MOST_GROUPS,
    }
    rows, value = gather_rows(table, **wanted), columns.value
    if rows is None or (value is not None and not in_unit_interval(rows.numeric[value])):
        rows = read_rows(table, **wanted, needed=())
        if value is not None:
            hint = "scale the column first, as by dividing it by its largest possible value"
            require_unit_interval(table, value, rows.numeric[value], hint)
    return rows


def _kinds_of_row(columns: Columns, rows: Rows) -> tuple[NDArray[Any], list[Roles]]:
    """Each row's index among the sets of usable columns, and those sets. No weight, no use."""
    import numpy as np

    roles = columns.roles
    if not rows.lacking:
        return np.zeros(len(rows), np.uint8), [usable(roles)]
    weightless = rows.lacking.get(columns.weight or "", np.zeros(len(rows), bool))
    absent = (weightless | rows.lacking.get(column, False) for column in roles.values())
    bits, kind = np.unique(sum(of << at for at, of in enumerate(absent)), return_inverse=True)
    found = [usable(r for at, r in enumerate(roles) if not of >> at & 1) for of in bits.tolist()]
    kinds = list(dict.fromkeys(found))
    return np.array([kinds.index(each) for each in found])[kind], kinds


def _intersect(table: Table, columns: Columns, rows: Rows) -> tuple[NDArray[Any], list[Key]]:
    """Each row's index among the cells that occur, and their keys."""
    import numpy as np

    cell: NDArray[Any] = np.zeros(len(rows), np.intp)
    keys: list[Key] = [()]
    for column in columns.categories:
        codes, known = rows.categorical[column]
        names = [*known, None]
        if column in rows.lacking:
            codes = np.where(rows.lacking[column], len(known), codes)
        pair = cell * len(names) + codes
        occurs = np.zeros(len(keys) * len(names), bool)
        occurs[pair] = True
        pairs = np.flatnonzero(occurs)
        _check_count(table, columns, len(pairs))
        cell = pair if occurs[: len(pairs)].all() else np.searchsorted(pairs, pair)
        keys = [(*keys[p // len(names)], names[p % len(names)]) for p in pairs.tolist()]
    return cell, keys


def _check_count(table: Table, columns: Columns, groups: int) -> None:
    if groups > MOST_GROUPS:
        raise too_many_groups(table, columns.categories, groups, MOST_GROUPS)
