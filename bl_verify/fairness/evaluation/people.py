"""A table as people: each row's weight, events and random variables, as exact numbers."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bl_verify.base.errors import InputError, Place, did_you_mean
from bl_verify.fairness.tables.categories import value_of
from bl_verify.fairness.tables.classes import UnclearClasses
from bl_verify.fairness.tables.names import listed, matches, quoted
from bl_verify.fairness.tables.numbers import any_number, digits_of, fraction, number
from bl_verify.fairness.tables.numeric_columns import read_numbers
from bl_verify.fairness.tables.rows import Categories, Rows, read_rows, require_unit_interval
from bl_verify.fairness.tables.table import Table
from bl_verify.logic.variables import variable_named
from bl_verify.numeric.exact import Fractions

_RELATION = re.compile(r"[<>!=]=|[<>=≤≥≠]")
_ORDERS = {"<": operator.lt, ">": operator.gt}
_ORDERS |= dict.fromkeys(("<=", "≤"), operator.le) | dict.fromkeys((">=", "≥"), operator.ge)
# What a float may not hold: many digits, or a fraction.
_LONG = r"([0-9][.,]?){16}|/"
_SMALLEST = 1e-300


class TablePeople(NamedTuple):
    """`weights` has one number, if the rows count alike."""

    rows: int
    weights: Fractions
    columns: dict[str, Fractions]
    random_families: set[str]
    notes: list[str]


class _Source(NamedTuple):
    """A column; or the rows in which it stands in a `relation` to a value."""

    column: str
    relation: str = ""
    value: str = ""


def _splits(text: str) -> Iterator[_Source]:
    for found in _RELATION.finditer(text):
        yield _Source(text[: found.start()].strip(), found[0], text[found.end() :].strip())


def column_names(text: str) -> list[str]:
    """What the column behind `--column NAME=text` may be called."""
    return [text, *(each.column for each in _splits(text))]


def _source(table: Table, text: str) -> _Source:
    splits = [] if table.has(text) else list(_splits(text))
    found = next((each for each in splits if table.has(each.column)), None)
    column, relation, value = found or next(iter(splits), _Source(text))
    if relation and not value:
        hint = 'write it as in "sex = f"; for empty cells, give --missing group and `(missing)`'
        raise InputError(f"{quoted(text)} compares with nothing", hint=hint)
    return _Source(table.column(column), relation, value)


def read_people(
    table: Table, kinds: Mapping[str, bool | None], given: Mapping[str, str], weight: str | None
) -> TablePeople:
    """`kinds` says which names are events, or None if a column of two classes is to be one."""
    sources = {name: _source(table, given.get(name, name)) for name in kinds}
    weight = None if weight is None else table.column(weight)
    events = {
        name
        for name, (column, relation, _) in sources.items()
        if not relation and (_has_classes(table, column) if kinds[name] is None else kinds[name])
    }
    tested = {name for name, of in sources.items() if of.relation and of.relation not in _ORDERS}
    categorical, binary, numeric = (
        [*dict.fromkeys(of.column for name, of in sources.items() if name in names)]
        for names in (tested, events, sources.keys() - events - tested)
    )
    try:
        rows = read_rows(
            table, categorical=categorical, binary=binary, numeric=numeric, weight=weight
        )
    except UnclearClasses as error:
        hint = "an event has two classes; name the positive one with --positive VALUE, or make an "
        hint += "event of a condition such as `sex = f` with the option --column"
        raise InputError(error.cause, error.place, hint) from None
    columns = {}
    for name, source in sources.items():
        if name in events:
            columns[name] = Fractions.whole(rows.binary[source.column])
        elif source.relation:
            columns[name] = Fractions.whole(_meeting(table, rows, source))
        else:
            numbers = rows.numeric[source.column]
            hint = (
                f"a random variable lies in [0,1]; scale the column, or make an event of it, as in "
                f"`{source.column} >= {numbers.max():.15g}` for the option --column"
            )
            require_unit_interval(table, source.column, numbers, hint, rows)
            columns[name] = _exactly(table, rows, source.column, numbers)
    weights = Fractions.whole(np.ones(1))
    if weight is not None and rows.weights is not None:
        weights = _exactly(table, rows, weight, rows.weights)
    randoms = (name for name, of in sources.items() if name not in events and not of.relation)
    families = {variable_named(name).family for name in randoms}
    return TablePeople(len(rows), weights, columns, families, rows.notes)


def _has_classes(table: Table, column: str) -> bool:
    """Whether it has words, or no number but 0 and 1."""
    table.load([column])
    if table.is_population and table.has_cell(column, "[0-9]/[0-9]"):
        return False
    try:
        numbers = read_numbers(table, column, False)
    except InputError:
        return False
    return numbers is None or bool((np.isnan(numbers) | (numbers == 0) | (numbers == 1)).all())


def _meeting(table: Table, rows: Rows, source: _Source) -> NDArray[Any]:
    column, relation, value = source
    if relation not in _ORDERS:
        codes, _ = categories = rows.categorical[column]
        return np.isin(codes, _named(table, source, categories), invert=relation in ("!=", "≠"))
    if (limit := number(value, "point")) is None or "," in value:
        hint = "write one number, with a decimal point; join conditions in the expression"
        raise InputError(f"`{relation}` needs a number, not {quoted(value)}", hint=hint)
    found: NDArray[Any] = _ORDERS[relation](rows.numeric[column], limit)
    return found


def _named(table: Table, source: _Source, categories: Categories) -> list[int]:
    """A word that no row has is more likely a slip than an empty group."""
    names, value = categories.names, source.value
    if not matches(value, names) and len(value) > 1 and value[0] == value[-1] in "'\"":
        value = value[1:-1]
    alike = [at for at, name in enumerate(names) if value_of(name) == value_of(value)]
    wanted, sizes = number(value, "point"), [any_number(value_of(name)) for name in names]
    if wanted is not None and None not in sizes and not re.match("0[0-9]", value):
        is_code = [bool(re.match("0[0-9]", name)) or abs(wanted) >= 2**53 for name in names]
        return alike + [at for at, size in enumerate(sizes) if size == wanted and not is_code[at]]
    if found := alike or matches(value, names):
        return found
    cause = f"no row has {quoted(value)} in column {quoted(source.column)}"
    hint = did_you_mean(value, names) or f"its values are {listed(names)}"
    raise InputError(cause, Place(table.name), hint)


def _exactly(table: Table, rows: Rows, column: str, numbers: NDArray[Any]) -> Fractions:
    """Long numbers are read again, from their cells."""
    if table.has_floats(column) or not table.has_cell(column, _LONG):
        return Fractions.printed(numbers)
    cells, codes = table.cells(column)
    used, first, each = np.unique(codes[rows.kept], return_index=True, return_inverse=True)
    pairs = zip(used.tolist(), numbers[first].tolist(), strict=True)
    return Fractions.of([_in_full(cells[code], read) for code, read in pairs]).at(each)


def _in_full(cell: str, read: float) -> Decimal | Fraction:
    """The float shows which decimal mark the column has."""
    for mark in ("point", "comma") if abs(read) > _SMALLEST else ():
        if (digits := digits_of(cell, mark)) and float(digits) == read:
            return Decimal(digits)
    return fraction(cell) or Decimal(repr(read))
