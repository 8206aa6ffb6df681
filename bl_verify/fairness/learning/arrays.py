"""From what scikit-learn users pass, arrays and data frames, to attributes."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Integral
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.utils.validation import FLOAT_DTYPES, check_array

from bl_verify.base.errors import InputError, did_you_mean, printable
from bl_verify.fairness.attributes.cells import Attribute
from bl_verify.fairness.attributes.columns import read_attributes
from bl_verify.fairness.learning.columns import read_features
from bl_verify.fairness.learning.mixture import Mixture, numbered
from bl_verify.fairness.tables.declared import declared_by
from bl_verify.fairness.tables.table import Table, open_table
from bl_verify.fairness.tensors import as_numpy

Columns = str | int | Iterable[str | int] | None

_HINTS = {
    "categorical": "mend the column, or name it in `categorical` if its cells are categories",
    "missing": "give a finite value; in X, an `estimator` that takes NaN allows a missing one",
    "decimal": "convert the column to numbers",
}


def training_attributes(
    X: Any, categorical: Columns = None, prefix: str = "x", *, gaps: bool = False
) -> list[Attribute]:
    """Columns without names are called x0, x1 and so on. With `gaps`, values may be missing."""
    if not column_names(X):
        columns = _columns(X, gaps)
        X = dict(zip(numbered(prefix, len(columns)), columns, strict=True))
        if _are_doubles(columns) and categorical is None:
            return [Attribute.of_numbers(name, column) for name, column in X.items()]
    with _opened(X, gaps) as table:
        chosen = [table.names[position] for position in positions(categorical, table.names)]
        attributes, rows = read_attributes(table, table.names, chosen, keep_nan=gaps)
    _warn(rows.notes)
    return list(attributes.values())


def sensitive_attributes(given: Any, features: Sequence[Attribute]) -> list[Attribute]:
    """One column or several, for the same rows as the features."""
    given = as_numpy(given)
    if not column_names(given) and np.ndim(given) == 1:
        given = {"sensitive0": given}
    attributes = training_attributes(given, prefix="sensitive")
    rows, expected = len(attributes[0].codes), len(features[0].codes)
    if rows != expected:
        raise InputError(f"X has {expected:,} rows, but sensitive_features has {rows:,}")
    return attributes


def without_gaps(protected: Sequence[Attribute]) -> list[Attribute]:
    """Each column of numbers with gaps as two: the numbers, and whether one is missing.

    A gap counts as lower than all the numbers, so that a range can leave the gaps out.
    """
    whole = []
    for attribute in protected:
        if not attribute.ordered or not (lacking := np.isnan(attribute.numbers)).any():
            whole.append(attribute)
            continue
        least = attribute.numbers[~lacking].min(initial=0)
        filled = np.where(lacking, np.nextafter(least - 1, -np.inf), attribute.numbers)
        whole.append(Attribute.of_numbers(attribute.name, filled))
        whole.append(Attribute.of_numbers(f"{attribute.name} is missing", lacking.astype(float)))
    return whole


def features_for(
    mixture: Mixture, X: Any, owner: str, gaps: bool, allow_unseen: bool
) -> list[Attribute]:
    """The mixture's columns: by name if both sides have names, and otherwise by position."""
    names, given = list(mixture.columns), column_names(X)
    if not given or (names == numbered("x", len(names)) and "x0" not in given):
        columns = _columns(X, gaps)
        if len(columns) != len(names):
            counts = f"{len(columns)} features, but {owner} is expecting {len(names)}"
            raise InputError(f"X has {counts} features as input")
        X = dict(zip(names, columns, strict=True))
        if _are_doubles(columns) and not any(mixture.columns.values()):
            return [Attribute.of_numbers(name, column) for name, column in X.items()]
    with _opened(X, gaps) as table:
        features, rows = read_features(table, mixture, allow_unseen, keep_nan=gaps)
    _warn(rows.notes)
    return features


def positions(given: Columns, names: Sequence[str]) -> list[int]:
    """Where the columns are that are given by name or by position."""
    found = []
    if isinstance(given, str) or not isinstance(given, Iterable):
        given = [] if given is None else [given]
    for column in given:
        if isinstance(column, str) and column.strip() in names:
            found.append(names.index(column.strip()))
        elif isinstance(column, Integral) and not isinstance(column, bool):
            if not -len(names) <= int(column) < len(names):
                raise InputError(f"X has {len(names)} columns, so none is at position {column}")
            found.append(int(column) % len(names))
        else:
            raise InputError(f"X has no column `{column}`", hint=did_you_mean(str(column), names))
    return list(dict.fromkeys(found))


def column_names(X: Any) -> list[str]:
    """Empty unless every column is named by a text."""
    if issparse(X):  # One kind of sparse array is a dict.
        return []
    names = X if isinstance(X, Mapping) else getattr(X, "column_names", getattr(X, "columns", ()))
    return list(names) if all(isinstance(name, str) for name in names) else []


def _columns(X: Any, gaps: bool) -> list[Any]:
    """Finite floats; or else columns as they are, if they hold text, categories or a mask."""
    X = as_numpy(X)
    if hasattr(X, "iloc") and X.ndim == 2:
        columns = [column for _, column in X.items()]
        if any(declared_by(column).is_categorical for column in columns):
            return columns
    if np.ma.is_masked(X) and X.ndim == 2:
        return list(X.T)
    array = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
    if array.dtype.kind not in "OUS" or not any(isinstance(c, str | bytes) for c in array.flat):
        finite = "allow-nan" if gaps else True
        array = check_array(array, dtype=FLOAT_DTYPES, ensure_all_finite=finite, input_name="X")
    return list(map(np.ascontiguousarray, array.T))


def _are_doubles(columns: Sequence[Any]) -> bool:
    """Such columns need no reading. Narrower floats mean their digits, as in a frame."""
    return all(type(column) is np.ndarray and column.dtype == np.float64 for column in columns)


@contextmanager
def _opened(X: Any, gaps: bool) -> Iterator[Table]:
    """X as a table. The estimator has no options for reading one, so no hint may name them."""
    try:
        with open_table(X, options={"missing": "group" if gaps else "error"}) as table:
            yield table
    except InputError as error:
        for keyword, hint in _HINTS.items():
            if f"`{keyword}=" in (error.hint or ""):
                raise InputError(error.cause, error.place, hint) from None
        raise


def _warn(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(printable(note), stacklevel=4)
