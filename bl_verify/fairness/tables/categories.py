"""Categories: cells as the names of groups, and what to do where there is none."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Iterable, Sequence

from bl_verify.base.errors import InputError, Place
from bl_verify.fairness.tables.names import listed, loose, quoted, tidy
from bl_verify.fairness.tables.numbers import is_missing, number, unwidened
from bl_verify.fairness.tables.table import Table

AS_GROUP = "--missing group"
_UNNAMED = "missing"
NO_NAME = f"({_UNNAMED})"


def read_categories(table: Table, cells: Collection[str]) -> dict[str, str | None]:
    """Each distinct cell's category. Only an empty cell is missing: NA may be Namibia."""
    names = {cell: tidy(cell) for cell in cells}
    unnamed = None
    if table.reading.missing == "group":
        unnamed, taken = NO_NAME, set(names.values())
        while unnamed in taken:
            unnamed = f"({unnamed})"
    return {cell: name or unnamed for cell, name in names.items()}


def in_order(table: Table, column: str, names: Iterable[str]) -> list[str]:
    """Categories in the order that the frame gives them; or else by size; or else as text."""
    names = sorted(names)
    if own := table.declared(column).categories:
        rank = {value_of(tidy(name)): at for at, name in enumerate(own)}
        rank |= {tidy(name): at for at, name in enumerate(own)}
        return sorted(names, key=lambda name: rank.get(name, rank.get(value_of(name), len(own))))
    sizes = {}
    for name in names:
        if (size := number(name, "point")) is not None:
            sizes[name] = size
        elif name.strip("()") != _UNNAMED:
            return names
    return sorted(names, key=lambda name: sizes.get(name, math.inf))


def value_of(name: str) -> str:
    """One spelling for a value that libraries write in several: 1, 1.0 and True are all "1".

    A column of whole numbers becomes one of floats with its first NaN. `007` is not 7.
    """
    if whole := re.fullmatch(r"(-?[0-9]+)\.0+", name):
        return whole[1]
    if re.fullmatch(r"-?[0-9]+\.[0-9]{9,}(e-[0-9]+)?", name):
        return repr(unwidened(float(name)))
    return {"true": "1", "false": "0"}.get(name.lower(), name)


def respelled(
    names: Sequence[str], known: Collection[str], key: Callable[[str], str] = value_of
) -> list[str]:
    """The names, each as `known` spells the same `key` if it has just one such spelling."""
    spellings: dict[str, list[str]] = {}
    if not set(names) <= set(known):
        for name in known:
            spellings.setdefault(key(name), []).append(name)
    alike = (spellings.get(key(name), []) if spellings else [] for name in names)
    return [one[0] if len(one) == 1 else name for name, one in zip(names, alike, strict=True)]


def doubts(column: str, names: Iterable[str | None]) -> list[str]:
    """Notes on categories that may be slips: near twins, and words for no value."""
    spellings: dict[str | float, list[str]] = {}
    distinct = sorted({name for name in names if name})
    for name in distinct:
        value = number(name, "point")
        spellings.setdefault(loose(name).rstrip(".") if value is None else value, []).append(name)
    notes = [
        f"column {quoted(column)} has {listed(twins)}, which are kept apart"
        for twins in spellings.values()
        if len(twins) > 1
    ]
    if words := [name for name in distinct if is_missing(name)]:
        notes.append(f"in column {quoted(column)}, {listed(words)} counts as a value, not as none")
    if broken := [name for name in distinct if "\n" in name]:
        notes.append(
            f"in column {quoted(column)}, {quoted(broken[0])} runs over several lines; "
            "if a quote is stray, it has joined rows"
        )
    return notes[:5]


def missing_error(table: Table, column: str, row: int, count: int, keep: str = "") -> InputError:
    """`keep` has the flags that would make such rows a group, if any would."""
    others = f" (nor in {count - 1:,} more)" if count > 1 else ""
    hint = "give --missing drop to leave such rows out"
    if keep:
        hint += f", or {keep} to keep them as a group"
    return table.error_at(row, f"column {quoted(column)} has no value in this row{others}", hint)


def too_many_groups(table: Table, columns: list[str], groups: int, most: int) -> InputError:
    cause = f"{listed(columns)} gives {groups:,} groups; the limit is {most:,}"
    return InputError(
        cause,
        Place(table.name),
        "group by categories, not by ids; for a measurement, give --bins age=25,45",
    )


def dropped_notes(table: Table, kept: int, total: int, columns: list[str]) -> list[str]:
    """Say how many rows `--missing drop` left out; stop if it left none."""
    if not kept:
        raise InputError(f"every row lacks a value in {listed(columns)}", Place(table.name))
    if kept == total:
        return []
    return [
        f"left out {total - kept:,} of {total:,} rows, for lack of a value in {listed(columns)}"
    ]
