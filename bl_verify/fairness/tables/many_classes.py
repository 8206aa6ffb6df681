"""Columns of any number of classes, read together, so that a class is the same in each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from bl_verify.base.errors import InputError, Place
from bl_verify.fairness.tables.categories import in_order, value_of
from bl_verify.fairness.tables.classes import class_number
from bl_verify.fairness.tables.names import listed, loose, quoted, tidy
from bl_verify.fairness.tables.numbers import is_missing
from bl_verify.fairness.tables.table import Table

MOST_CLASSES = 100
_MOST_SPELLINGS = 10 * MOST_CLASSES


class ManyClasses(NamedTuple):
    """For each column, `codes` gives a cell's index among the `names`, or -1 if it has no class."""

    names: list[str]
    codes: dict[str, dict[str, int]]
    notes: list[str]


def refuse_many_cells(table: Table, column: str) -> None:
    """Before they are fetched: they are most likely scores."""
    if (count := table.count_distinct(column)) > _MOST_SPELLINGS:
        raise _too_many(table, column, count)


def read_many_classes(
    table: Table, cells: Mapping[str, Collection[str]], label: str | None
) -> ManyClasses:
    """From each column's distinct cells. A class is named as the labels spell it."""
    keys: dict[str, dict[str, str | None]] = {}
    spelled: dict[str, str] = {}
    notes = []
    for column in sorted(cells, key=lambda column: column != label):
        keys[column] = {cell: _key(cell) for cell in cells[column]}
        spellings = defaultdict(set)
        for cell, key in keys[column].items():
            if key is not None:
                spellings[key].add(tidy(cell))
        spelled = {
            key: min(of, key=lambda s: (len(s), s)) for key, of in spellings.items()
        } | spelled
        if len(spelled) > MOST_CLASSES:
            raise _too_many(table, column, len(spelled))
        notes += [
            f"in column {quoted(column)}, {listed(sorted(twins))} count as one class"
            for twins in sorted(spellings.values(), key=min)
            if len(twins) > 1
        ][:3]
    if len(spelled) < 2:
        cause = f"there are fewer than two classes in {listed(list(cells))}"
        raise InputError(cause, Place(table.name), "check the names of the columns")
    if label is not None:
        notes += _unlabelled(table, keys, label, spelled)
    names = in_order(table, label or next(iter(cells)), spelled.values())
    code: dict[str | None, int] = {key: names.index(name) for key, name in spelled.items()}
    codes = {c: {cell: code.get(key, -1) for cell, key in of.items()} for c, of in keys.items()}
    return ManyClasses(names, codes, notes)


def _key(cell: str) -> str | None:
    """Beside `mild` and `severe`, `none` is a class; `NA` and the like are none."""
    if is_missing(cell) and loose(cell) != "none":
        return None
    return class_number(cell) or value_of(loose(cell))


def _unlabelled(
    table: Table, keys: Mapping[str, Mapping[str, str | None]], label: str, names: Mapping[str, str]
) -> list[str]:
    """Notes on predicted classes that no label has. If all are such, the columns do not match."""
    true, notes = set(keys[label].values()), []
    for column, of in keys.items():
        found = {key for key in of.values() if key is not None}
        if stray := sorted(names[key] for key in found - true):
            cause = (
                f"column {quoted(column)} has {listed(stray, 5)}, "
                f"which no row of {quoted(label)} has"
            )
            if len(stray) == len(found):
                hint = "write the predictions and the labels as the same classes"
                raise InputError(cause, Place(table.name), hint)
            notes.append(cause)
    return notes


def _too_many(table: Table, column: str, classes: int) -> InputError:
    cause = f"column {quoted(column)} gives {classes:,} classes; the limit is {MOST_CLASSES:,}"
    hint = "merge the rare classes; if these are scores, give --threshold T instead"
    return InputError(cause, Place(table.name), hint)
