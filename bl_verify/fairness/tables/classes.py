"""Which cells of a two-class column are the positive class."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from itertools import product

from bl_verify.base.errors import InputError, Place
from bl_verify.fairness.tables.names import listed, loose, quoted
from bl_verify.fairness.tables.numbers import any_number, is_missing, unwidened
from bl_verify.fairness.tables.table import Table

_WORDS = {
    **dict.fromkeys(("yes", "y", "true", "t", "positive", "pos"), "1"),
    **dict.fromkeys(("no", "n", "false", "f", "negative", "neg"), "0"),
}
_USUAL_PAIRS = ({"0", "1"}, {"-1", "1"})


class UnclearClasses(InputError):
    """A column does not show which of its cells are positive."""


def class_number(cell: str) -> str | None:
    """One spelling for a class that is a number: 1 and 1.0 are both "1"."""
    value = any_number(cell)
    if value is None:
        return None
    if abs(value) >= 2**53 and cell.strip().lstrip("-").isdecimal():
        return cell.strip()  # Long codes that differ may be one float.
    return repr(unwidened(value) + 0.0).removesuffix(".0")


def _class_of(cell: str) -> str:
    """One spelling for a class: 1, 1.0, yes and TRUE are all "1"."""
    return class_number(cell) or _WORDS.get(word := loose(cell), word)


def _classes_of(cells: Collection[str], named: set[str]) -> dict[str, str]:
    """The class of each cell that has one. A word such as `none` has one only if it is named."""
    classes = {cell: _class_of(cell) for cell in cells}
    return {cell: c for cell, c in classes.items() if (c and c in named) or not is_missing(cell)}


def swaps_classes(table: Table) -> bool:
    """Whether the flags make 0 the positive class, or 1 the negative one."""
    named = {_class_of(cell) for cell in table.reading.positive}
    negative = {_class_of(cell) for cell in table.reading.negative}
    return bool(named & {"0", "-1"}) if named else "1" in negative


def read_classes(
    table: Table, cells: Mapping[str, Collection[str]], predictions: Collection[str]
) -> dict[str, dict[str, bool | None]]:
    """For each column's distinct cells: positive, negative, or None where one is missing.

    The columns are read together, since one may show only one of the classes of another.
    """
    named = {_class_of(cell) for cell in table.reading.positive}
    negative = {_class_of(cell) for cell in table.reading.negative}
    if named & negative:
        raise InputError(f"{quoted(min(named & negative))} is given as --positive and --negative")
    classes = {column: _classes_of(of, named | negative) for column, of in cells.items()}
    present = {column: set(of.values()) for column, of in classes.items()}
    beside = {c for found in present.values() if found & named for c in found - named}
    meanings = {}
    for column, found in present.items():
        positive = _positive_classes(found, named, negative, beside)
        if positive is None:
            error = _unclear(table, column, classes[column], named, negative, column in predictions)
            raise UnclearClasses(error.cause, error.place, error.hint)
        meanings[column] = {
            cell: classes[column][cell] in positive if cell in classes[column] else None
            for cell in cells[column]
        }
    _require_one_opposite(table, classes, named, negative)
    for cell in table.reading.positive if cells else ():
        if not any(_class_of(cell) in found for found in (*present.values(), {"0", "1"})):
            cause = f"--positive {quoted(cell)} is in no row of {listed(list(cells))}"
            raise InputError(cause, Place(table.name), "check its spelling, or leave it out")
    return meanings


def _positive_classes(
    found: set[str], named: set[str], negative: set[str], beside: set[str]
) -> set[str] | None:
    """The positive classes among those found in a column, or None if that is not clear.

    `beside` has the classes that share a column with a named positive one.
    """
    rest = found - named - negative
    if not rest:
        return named
    if found & named:
        return named if len(rest) == 1 and not negative else None
    if len(found) == 1 and found <= beside:
        return set()
    if "1" not in negative and any(found <= pair for pair in _USUAL_PAIRS):
        if not named & {"0", "-1"}:
            return None if "1" in found & beside else {"1"}
        return found - {"1"}
    if len(rest) == 1 and not named and found & negative:
        return rest
    return None


def _require_one_opposite(
    table: Table, classes: Mapping[str, Mapping[str, str]], named: set[str], negative: set[str]
) -> None:
    """Beside `high` and `low` in one column, `hgih` in another is a slip, not a class."""
    opposites: dict[str, tuple[str, str]] = {}
    for column, of in classes.items():
        found = set(of.values())
        for positive, other in product(found & named, found - named - negative - {"0", "-1"}):
            first, opposite = opposites.setdefault(positive, (column, other))
            if other != opposite:
                row, cell = table.first_of(column, [cell for cell in of if of[cell] == other])
                cause = (
                    f"column {quoted(column)} holds {quoted(cell.strip())}, "
                    f"but the other class in column {quoted(first)} is {quoted(opposite)}"
                )
                hint = "mend the slip, or name each negative class with --negative VALUE"
                raise table.error_at(row, cause, hint)


def _unclear(
    table: Table,
    column: str,
    classes: dict[str, str],
    named: set[str],
    negative: set[str],
    is_prediction: bool,
) -> InputError:
    found = set(classes.values())
    usual = {"0", "1"} if "0" in found else {"-1", "1"}
    odd = found - named - negative - (set() if named or negative else usual)
    if len(odd) > 1 and found & named and not negative:
        _, first = table.first_of(column, [cell for cell, c in classes.items() if c in odd])
        odd.discard(classes[first])
    row, cell = table.first_of(column, [cell for cell, c in classes.items() if c in odd])
    start = f"column {quoted(column)} holds {quoted(cell.strip())}"
    if is_prediction and not named and any_number(cell) is not None:
        hint = "give --threshold T to predict 1 from T up, or --probabilities to read chances"
        if len(found) <= 2:
            hint += "; if these are classes, name the positive one with --positive VALUE"
        elif len(odd) == 1:
            hint = f"mend the cell, or remove the row if it is a total; for scores, {hint}"
        if len(found) > 2 and all(c.isdecimal() for c in found):
            hint += "; to audit several classes, give --each-class"
        return table.error_at(row, f"{start}, which is not 0 or 1", hint)
    spellings = listed(sorted({c: cell.strip() for cell, c in classes.items()}.values()))
    if len(found) > 2:
        cause = f"{start}, but may have only two classes; it has {spellings}"
        hint = "mend the cell, or sort all the classes with --positive VALUE and --negative VALUE"
        hint += "; an audit can also take each against the rest, with --each-class"
        return table.error_at(row, cause, hint)
    cause = f"{start}; it is not clear which class is positive among {spellings}"
    return table.error_at(row, cause, "name the positive class with --positive VALUE")
