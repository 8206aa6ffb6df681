"""An audit's columns given as arrays, with no table around them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

from bl_verify.base.errors import InputError
from bl_verify.fairness.tensors import as_numpy

_SEVERAL = ("group", "within")


def as_table(given: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """From each keyword's arrays: a table, and each keyword's names of columns in it."""
    table: dict[str, Any] = {}
    names: dict[str, Any] = {}
    for keyword, cells in given.items():
        if isinstance(cells, str):
            hint = "give the table first; or else give every column as an array"
            raise InputError(f"`{keyword}` names a column, but there is no table", hint=hint)
        if cells is None:
            names[keyword] = None
            continue
        own, cells = [], as_numpy(cells)
        # A matrix of predictions is more likely one model's chances of each class than models.
        is_several = keyword in _SEVERAL or (keyword == "prediction" and _has_names(cells))
        for name, column in _columns(keyword, cells) if is_several else [(keyword, cells)]:
            while name in table or (name in given and name != keyword):
                name += "'"
            table[name] = column
            own.append(name)
        names[keyword] = own if is_several else own[0]
    require_one_pairing(table)
    return table, names


def require_one_pairing(given: Mapping[str, Any], *, unless_apart: bool = False) -> None:
    """pandas pairs rows by index, and scikit-learn by position: the two must agree.

    With `unless_apart`, indexes that share no label pass, as only position can pair them.
    """
    indexes = [(name, of.index) for name, of in given.items() if hasattr(type(of), "iloc")]
    for (first, index), (second, other) in combinations(indexes, 2):
        if not index.equals(other) and not (unless_apart and not index.isin(other).any()):
            cause = f"the indexes of `{first}` and `{second}` differ, so rows pair in two ways"
            hint = (
                "to pair them by position, give each one's `.to_numpy()`; to pair them by index, "
                "give one the other's order, with `.reindex(other.index)`"
            )
            raise InputError(cause, hint=hint)


def refuse_arrays(given: Mapping[str, Any]) -> None:
    """Beside a table, each keyword names a column, or several different ones."""
    for keyword, cells in given.items():
        is_array = isinstance(cells, list) or getattr(cells, "shape", ()) != ()
        if is_array and keyword == "prediction" and not _has_names(cells):
            is_array = len({name for name in cells if isinstance(name, str)}) < len(cells)
        if _has_names(cells) or (is_array and keyword not in _SEVERAL):
            hint = "add it to the table as a column; or give no table, and every column as an array"
            raise InputError(f"beside a table, `{keyword}` must be a column's name", hint=hint)


def _has_names(cells: Any) -> bool:
    return isinstance(cells, Mapping) or hasattr(type(cells), "columns")


def _columns(keyword: str, cells: Any) -> Iterator[tuple[str, Any]]:
    """One array; or several, as a frame, a dict, or a matrix with a row for each person."""
    import numpy as np

    if _has_names(cells):
        for name in getattr(cells, "column_names", None) or getattr(cells, "columns", cells):
            yield str(name), cells[name]
        return
    is_nested = isinstance(cells, list | tuple) and cells and not np.isscalar(cells[0])
    matrix = np.array(cells, dtype=object) if is_nested else cells
    if getattr(matrix, "ndim", 1) != 2:
        yield str(getattr(cells, "name", None) or keyword), cells
        return
    for at in range(matrix.shape[1]):
        yield keyword if matrix.shape[1] == 1 else f"{keyword} {at + 1}", matrix[:, at]
