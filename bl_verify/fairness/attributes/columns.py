"""From a table's columns to attributes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from shlex import quote

import numpy as np

from bl_verify.base.errors import InputError, Place
from bl_verify.fairness.attributes.cells import Attribute
from bl_verify.fairness.tables.names import listed, loose, quoted
from bl_verify.fairness.tables.rows import Rows, read_rows
from bl_verify.fairness.tables.table import Table

_FEWEST_NAMES, _MANY_NAMES = 5, 20


def protected_columns(table: Table, given: Iterable[str]) -> list[str]:
    if columns := table.columns(given):
        return columns
    raise InputError("no protected column is given", hint="give --protected COL")


def categorical_columns(table: Table, given: Iterable[str], in_use: Sequence[str]) -> list[str]:
    columns = table.columns(given)
    for name in columns:
        if name not in in_use:
            raise InputError(f"--categorical names {quoted(name)}, which is not a column in use")
    return columns


def read_attributes(
    table: Table,
    columns: Sequence[str],
    categorical: Iterable[str] = (),
    label: str | None = None,
    prediction: str | None = None,
    keep_nan: bool = False,
    weight: str | None = None,
    needs_label: bool = True,
) -> tuple[dict[str, Attribute], Rows]:
    """A column of numbers is ordered, unless its frame or the caller calls it `categorical`."""
    categorical = categorical_columns(table, categorical, columns)
    inferred = [name for name in columns if name not in categorical]
    binary = [] if label is None else [label]
    rows = read_rows(
        table,
        categorical=categorical,
        inferred=inferred,
        binary=binary,
        prediction=prediction,
        weight=weight,
        keep_nan=keep_nan,
        needed=None if needs_label else [*columns, *filter(None, [prediction, weight])],
    )
    return {name: attribute_of(rows, name, name) for name in columns}, rows


def names_the_rows(attribute: Attribute) -> bool:
    """Whether nearly each row has a category of its own, but for one such as `unknown`."""
    if attribute.ordered:
        return False
    names = len(attribute.levels) - 1
    rows = len(attribute.codes) - int(np.bincount(attribute.codes).max())
    return names >= _FEWEST_NAMES and rows <= (2 if names > _MANY_NAMES else 1.1) * names


def refuse_identifiers(features: Iterable[Attribute], hint: str) -> None:
    """A model holds each category of its features, and so would hold these people's names."""
    for feature in filter(names_the_rows, features):
        cause = (
            f"column {quoted(feature.name)} has {len(feature.levels):,} different texts in "
            f"{len(feature.codes):,} rows, as an identifier does, and the model would hold them all"
        )
        raise InputError(cause, hint=hint.format(column=quote(feature.name)))


def identifier_notes(protected: Iterable[Attribute]) -> list[str]:
    return [
        f"column {quoted(a.name)} has {len(a.levels):,} categories in {len(a.codes):,} rows; if it "
        "names the rows, leave it out, since it lets a rule pick them one by one"
        for a in filter(names_the_rows, protected)
    ]


def require_one_spelling(
    table: Table, rows: Rows, columns: Iterable[str], categorical: Iterable[str]
) -> None:
    """`White` beside `white` would halve a subgroup's violation, and set like people apart."""
    as_written = table.columns(categorical)
    for column in filter(rows.categorical.__contains__, columns):
        if column in as_written or table.declared(column).is_categorical:
            continue
        codes, names = rows.categorical[column]
        first: dict[str, int] = {}
        for code, name in enumerate(names):
            if (other := first.setdefault(loose(name), code)) != code:
                rarer = min((other, code), key=lambda one: np.count_nonzero(codes == one))
                row = int(np.flatnonzero(rows.kept)[(codes == rarer).argmax()])
                twins = listed([names[other], name])
                cause = f"column {quoted(column)} has {twins}, which differ only in case or spacing"
                hint = f"spell them alike, or give --categorical {quote(column)} to keep them apart"
                raise table.error_at(row, cause, hint)


def require_distinct(table: Table, rows: Rows, column: str) -> None:
    """The column of `--id`."""
    codes, names = rows.categorical[column]
    if len(names) < len(codes):
        is_first = np.zeros(len(codes), dtype=bool)
        is_first[np.unique(codes, return_index=True)[1]] = True
        row = int(is_first.argmin())
        cause = f"column {quoted(column)} holds {quoted(names[codes[row]])} a second time"
        hint = "--id needs a column that names each row once"
        raise table.error_at(int(np.flatnonzero(rows.kept)[row]), cause, hint)


def attribute_of(rows: Rows, column: str, name: str) -> Attribute:
    if column in rows.numeric:
        return Attribute.of_numbers(name, rows.numeric[column])
    return Attribute.of_categories(name, *rows.categorical[column])


def require_both_classes(table: Table, label: str, rows: Rows, hint: str) -> None:
    labels, which = rows.binary[label], "row"
    if rows.weights is not None and not rows.weights.all():
        labels, which = labels[rows.weights > 0], "row with a weight above 0"
    if labels.all() or not labels.any():
        only = "positive" if labels.any() else "negative"
        cause = f"column {quoted(label)} has only one class: every {which} is {only}"
        raise InputError(cause, Place(table.name), hint)


def require_apart(roles: Mapping[str, str | None], flag: str, columns: Sequence[str]) -> None:
    """Refuse a column that has one of these roles and is also given to `flag`."""
    for role, name in roles.items():
        if name in columns:
            cause = f"{quoted(str(name))} is given to both {role} and {flag}"
            raise InputError(cause, hint=f"leave it out of {flag}")
