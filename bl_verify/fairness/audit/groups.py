"""A table's groups and strata, pooled from its cells. Several columns give their intersections."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, cast

from bl_verify.display.sections import counted
from bl_verify.fairness.audit.cells import AuditCells, Key, Scored, read_cells
from bl_verify.fairness.audit.columns import Columns
from bl_verify.fairness.audit.samples import AuditSample, pooled
from bl_verify.fairness.tables.bins import suggest_bins
from bl_verify.fairness.tables.categories import dropped_notes
from bl_verify.fairness.tables.names import quoted
from bl_verify.fairness.tables.table import Table

Values = tuple[str, ...]
# Where each cell goes: the name of its part of the table, and its group there.
Placing = Mapping[Key, tuple[Values, Values]]


class Groups(NamedTuple):
    """`samples` is keyed by a group's value in each group column, in the columns' own order.

    `lost` names the groups and strata of the table that no gate sees, for lack of other values.
    """

    samples: dict[Values, AuditSample]
    scored: Scored | None
    left_out: int
    lost: list[str]
    notes: list[str]
    strata: dict[str, Groups]


def name_of(values: Sequence[str]) -> str:
    """The values joined by ` / `, with quotes where two intersections could be named alike."""
    if len(values) == 1:
        return values[0]
    return " / ".join(
        json.dumps(value, ensure_ascii=False) if '"' in value or "/" in value.split() else value
        for value in values
    )


def read_groups(table: Table, columns: Columns, *, is_gated: bool) -> Groups:
    cells, width = read_cells(table, columns), len(columns.within)
    if is_gated and cells.one_sided:
        from bl_verify.fairness.tables.scores import require_both_sides

        require_both_sides(table, cells.one_sided)
    grouped = {key: cast(Values, key) for key in cells.samples if None not in key[width:]}
    complete = {key: values for key, values in grouped.items() if None not in key}
    everyone = pooled(cells.samples.values()).parts.values()
    used = pooled(cells.samples[key] for key in grouped).used.rows if complete else 0
    left_out = sum(counts.rows for counts in everyone) - used
    notes = cells.notes + _gap_notes(table, columns, cells, used, left_out)
    for at, column in enumerate(columns.categories):
        notes += suggest_bins(column, {values[at] for values in complete.values()})
    [whole] = _parts(cells, {key: ((), of[width:]) for key, of in grouped.items()}, width).values()
    by_stratum = {key: (of[:width], of[width:]) for key, of in complete.items()}
    strata = _parts(cells, by_stratum, width) if width else {}
    lost = _lost(cells.samples, complete.values(), width)
    return whole._replace(left_out=left_out, lost=lost, notes=notes, strata=strata)


def _gap_notes(
    table: Table, columns: Columns, cells: AuditCells, used: int, left_out: int
) -> list[str]:
    notes = dropped_notes(table, used, used + left_out, sorted(cells.gaps))
    return notes + [
        f"column {quoted(column)} has no value in {counted(rows, 'row')}; each figure uses the "
        "rows that have its columns"
        for column, rows in sorted(cells.gaps.items())
        if column not in (*columns.group, columns.weight)
        and (rows > left_out or (len(cells.gaps) > 1 and len(columns.roles) > 1))
    ]


def _lost(keys: Iterable[Key], complete: Iterable[Values], width: int) -> list[str]:
    """The values of a column, and the groups, that are in no cell with all its values."""

    def named(key: Key) -> set[tuple[int, str]]:
        found = {(at, value) for at, value in enumerate(key) if value is not None}
        return found if None in key[width:] else {*found, (-1, name_of(cast(Values, key[width:])))}

    partial = {each for key in keys if None in key for each in named(key)}
    seen = {each for values in complete for each in named(values)} if partial else set()
    return sorted({name for _, name in partial - seen})


def _parts(cells: AuditCells, placing: Placing, width: int) -> dict[str, Groups]:
    """The parts of the table, each with its groups, all in their columns' order."""
    ranks = [{name: rank for rank, name in enumerate(names)} for names in cells.orders]

    def rank(key: Key) -> list[int]:
        part, group = placing[key]
        each = zip([*ranks[: len(part)], *ranks[width:]], (*part, *group), strict=True)
        return [of[value] for of, value in each]

    members: dict[Values, dict[Values, list[Key]]] = defaultdict(lambda: defaultdict(list))
    for key in sorted(placing, key=rank):
        members[placing[key][0]][placing[key][1]].append(key)
    scored = _scored_parts(cells, [list(of.values()) for of in members.values()])
    parts = {}
    for (part, groups), rows in zip(members.items(), scored, strict=True):
        samples = {
            group: pooled(map(cells.samples.__getitem__, of)) for group, of in groups.items()
        }
        parts[name_of(part)] = Groups(samples, rows, 0, [], [], {})
    return parts


def _scored_parts(cells: AuditCells, parts: list[list[list[Key]]]) -> Sequence[Scored | None]:
    """The scored rows of each part, from the cells of each of its groups."""
    if cells.scored is None:
        return [None] * len(parts)
    import numpy as np

    places = {
        key: (part, group)
        for part, groups in enumerate(parts)
        for group, keys in enumerate(groups)
        for key in keys
    }
    part, group = np.array([places.get(key, (len(parts), 0)) for key in cells.samples]).T
    scored = cells.scored._replace(group=group[cells.scored.group])
    if not part.any():
        return [scored]
    of_row = part.astype(np.min_scalar_type(len(parts)))[cells.scored.group]
    ends = np.cumsum(np.bincount(of_row, minlength=len(parts)))[: len(parts)]
    return [scored.only(rows) for rows in np.split(np.argsort(of_row, kind="stable"), ends)[:-1]]
