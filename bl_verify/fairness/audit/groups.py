"""Which cells make each group: in the whole table, in each marginal and in each stratum.

Several columns give their intersections. None of this depends on the predictions.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, cast

from bl_verify.fairness.audit.cells import AuditCells, Key
from bl_verify.fairness.audit.columns import Columns
from bl_verify.fairness.tables.names import quoted

if TYPE_CHECKING:
    from bl_verify.fairness.audit.group_curves import GroupCurves

Values = tuple[str, ...]
# The ways in which an audit has parts, from the outermost in. They are also the JSON's keys.
PartKind = Literal["alternatives", "classes", "marginals", "strata"]
# The way from the whole table to a part.
Address = tuple[tuple[PartKind, str], ...]
PART_WORDS: dict[PartKind, str] = {
    "alternatives": "alternative",
    "classes": "class",
    "marginals": "marginal",
    "strata": "stratum",
}


class Grouping(NamedTuple):
    """`members` is keyed by a group's value in each of the `columns`, in their own order.

    `ungrouped` has the cells with no group. `lost` names the groups and strata that no gate sees,
    for lack of other values, with the cells that each such group is in.
    """

    columns: list[str]
    members: dict[Values, list[Key]]
    ungrouped: list[Key]
    curves: GroupCurves | None
    lost: dict[str, list[Key]]
    parts: dict[PartKind, dict[str, Grouping]]

    @property
    def names(self) -> list[str]:
        return list(map(name_of, self.members))

    @property
    def size(self) -> int:
        """The audits that it makes, with its parts."""
        return 1 + sum(part.size for parts in self.parts.values() for part in parts.values())


def place_of(address: Address, *, in_full: bool = False) -> str:
    """A part in words, to follow `in`."""

    text, in_full = "", in_full or len(address) > 1
    for kind, name in address:
        if kind == "marginals":
            text += f"{' by ' * bool(text)}{quoted(name)} alone"
        else:
            noun = f"the {PART_WORDS[kind]} " if in_full or kind == "classes" else ""
            text += f"{' and ' * bool(text)}{noun}{quoted(name)}"
    return text


def name_of(values: Sequence[str]) -> str:
    """The values joined by ` / `, with quotes where two intersections could be named alike."""
    if len(values) == 1:
        return values[0]
    return " / ".join(
        json.dumps(value, ensure_ascii=False) if '"' in value or "/" in value.split() else value
        for value in values
    )


def grouping_of(cells: AuditCells, columns: Columns) -> Grouping:
    whole = _with_strata(cells, columns, columns.group)
    if not columns.marginals or not whole.members:
        return whole
    marginals = {column: _with_strata(cells, columns, [column]) for column in columns.group}
    return whole._replace(parts={"marginals": marginals, **whole.parts})


def _with_strata(cells: AuditCells, columns: Columns, group: list[str]) -> Grouping:
    width, places = len(columns.within), [columns.categories.index(column) for column in group]
    [whole] = _split(cells, group, 0, places).values()
    strata = _split(cells, group, width, places) if width else {}
    seen = {key: (*key[:width], *(key[at] for at in places)) for key in cells.keys}
    return whole._replace(lost=_lost(seen, width), parts={"strata": strata} if strata else {})


def _split(
    cells: AuditCells, group: list[str], width: int, places: list[int]
) -> dict[str, Grouping]:
    """By the first `width` values of a key; and in each part, into groups by those at `places`."""
    ranks = [{name: rank for rank, name in enumerate(names)} for names in cells.orders]

    def rank(key: Key) -> list[int]:
        return [ranks[at].get(cast(str, key[at]), -1) for at in (*range(width), *places)]

    members: dict[Key, dict[Values, list[Key]]] = defaultdict(lambda: defaultdict(list))
    ungrouped = defaultdict(list)
    for key in sorted((key for key in cells.keys if None not in key[:width]), key=rank):
        if None in (values := tuple(key[at] for at in places)):
            ungrouped[key[:width]].append(key)
        else:
            members[key[:width]][cast(Values, values)].append(key)
    if not width:
        members.setdefault((), {})
    curves = _curves(cells, [list(groups.values()) for groups in members.values()])
    return {
        name_of(cast(Values, part)): Grouping(group, dict(groups), ungrouped[part], of, {}, {})
        for (part, groups), of in zip(members.items(), curves, strict=True)
    }


def _curves(cells: AuditCells, parts: list[list[list[Key]]]) -> Iterable[GroupCurves | None]:
    if cells.scored is None or not any(parts):
        return [None] * len(parts)
    from bl_verify.fairness.audit.group_curves import curves_of_parts

    return curves_of_parts(cells.scored, cells.keys, parts)


def _lost(seen: dict[Key, Key], width: int) -> dict[str, list[Key]]:
    """The values of a column, and the groups, that are in no cell with all its values.

    `seen` has each cell's stratum, of so many values, and then its group.
    """

    def named(key: Key) -> set[tuple[int, str]]:
        found = {(at, value) for at, value in enumerate(key) if value is not None}
        return found if None in key[width:] else {*found, (-1, name_of(cast(Values, key[width:])))}

    partial = {cell: named(key) for cell, key in seen.items() if None in key}
    whole = (key for key in seen.values() if partial and None not in key)
    judged = {each for key in whole for each in named(key)}
    lost: dict[str, dict[Key, None]] = defaultdict(dict)
    strata = set()
    for cell, names in partial.items():
        for at, name in names - judged:
            lost[name][cell] = None
            strata |= {name} if 0 <= at < width else set()
    return {name: [] if name in strata else list(lost[name]) for name in sorted(lost)}
