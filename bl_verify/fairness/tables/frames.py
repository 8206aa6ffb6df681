"""Data frames and dicts of columns, in a shape that DuckDB reads without guessing."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from importlib import import_module
from typing import Any, NamedTuple

from bl_verify.base.errors import InputError, Place
from bl_verify.fairness.tables.declared import Declared, category_texts, declared_by, type_of
from bl_verify.fairness.tensors import as_column

NAME = "the data frame"
_NO_VALUE = ("None", "nan", "<NA>", "NaT", "--")


class Scannable(NamedTuple):
    """`names` and `declared` are empty if unknown. DuckDB renames columns alike but for case.

    For each position n in `masked`, the frame's column `mn` marks the missing cells of `cn`.
    """

    frame: Any
    names: list[str]
    declared: list[Declared]
    masked: Collection[int] = ()


class Stream:
    """Only the Arrow stream of a frame, which DuckDB reads without pyarrow, but just once."""

    def __init__(self, frame: Any) -> None:
        self._frame = frame

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._frame.__arrow_c_stream__(requested_schema)


def is_frame(source: object) -> bool:
    marks = ("__arrow_c_stream__", "collect_schema", "iloc")
    return isinstance(source, Mapping) or any(hasattr(type(source), mark) for mark in marks)


def scannable(frame: Any) -> Scannable:
    kind = type(frame)
    if isinstance(frame, Mapping):
        return _from_mapping(frame)
    if hasattr(kind, "iloc") and hasattr(kind, "columns"):
        return _from_pandas(frame)
    # A stream can be read only once, and a lazy frame may give its rows in a new order each time.
    if hasattr(kind, "read_all"):
        frame = frame.read_all()
    elif hasattr(kind, "collect"):
        frame = frame.collect()
    if hasattr(type(frame), "get_columns"):
        return _from_polars(frame)
    if hasattr(type(frame), "set_column"):
        return _from_arrow(frame)
    return Scannable(frame, list(getattr(frame, "column_names", getattr(frame, "columns", ()))), [])


def _from_polars(frame: Any) -> Scannable:
    columns = frame.get_columns()
    declared = list(map(declared_by, columns))
    halves = [column for column, of in zip(columns, declared, strict=True) if of.bits == 16]
    if halves:
        from polars import Float32

        frame = frame.with_columns(column.cast(Float32) for column in halves)
    return Scannable(frame if _is_installed("pyarrow") else Stream(frame), frame.columns, declared)


def _is_installed(module: str) -> bool:
    try:
        import_module(module)
    except ImportError:
        return False
    return True


def _from_arrow(frame: Any) -> Scannable:
    declared = list(map(declared_by, frame.columns))
    for at, name in enumerate(frame.column_names):
        if declared[at].bits == 16:
            frame = frame.set_column(at, name, frame.column(at).cast("float32"))
        elif "values=extension<pandas.interval" in str(frame.schema.types[at]):
            # Groups from `pd.cut`, whose intervals only pandas can spell.
            groups = frame.column(at).combine_chunks()
            intervals = groups.type.value_type.to_pandas_dtype().__from_arrow__(groups.dictionary)
            names = list(map(str, intervals))
            declared[at] = Declared(names)
            frame = frame.set_column(at, name, groups.from_arrays(groups.indices, names))
    return Scannable(frame, frame.column_names, declared)


def _from_pandas(frame: Any) -> Scannable:
    """Numbers and dates stay; anything else, such as intervals or mixed objects, becomes text."""
    names = list(map(str, frame.columns))
    frame = frame.set_axis([f"c{position}" for position in range(frame.shape[1])], axis=1)
    columns = {name: _with_own_order(column) for name, column in frame.items()}
    declared = list(map(declared_by, columns.values()))
    for (name, column), of in zip(columns.items(), declared, strict=True):
        if of.is_categorical or column.dtype.kind not in "biufM":
            frame[name] = _pandas_text(column)
        elif of.bits == 16:
            frame[name] = column.astype("float32")
        elif hasattr(column.array, "to_dense"):
            frame[name] = column.array.to_dense()
        elif min(getattr(column.values, "strides", [-1])) < 0:
            # DuckDB 1.2 fails on a reversed view, and misplaces the gaps of a nullable one.
            frame[name] = column.array.copy()
    return Scannable(frame, names, declared)


def _with_own_order(column: Any) -> Any:
    """A pandas column of intervals sorts by their ends, as its categories then do."""
    return column.astype("category") if str(type_of(column)).startswith("interval") else column


def _pandas_text(column: Any) -> Any:
    values = getattr(column, "array", column)
    if hasattr(values, "codes"):  # By its categories, so that a gap cannot turn 1 into 1.0.
        return category_texts(values.dtype).take(values.codes, allow_fill=True)
    return values.astype("string")


def _from_mapping(frame: Mapping[Any, Any]) -> Scannable:
    import numpy as np

    frame = {name: as_column(cells) for name, cells in frame.items()}
    columns: dict[str, Any] = {}
    declared, masked = [], set()
    for position, (name, cells) in enumerate(_aligned(frame).items()):
        cells = _with_own_order(cells)
        column = _array(cells)
        if column.ndim != 1 or len(column) != len(columns.get("c0", column)):
            cause = f"column `{name}` must be one-dimensional, and as long as the first"
            raise InputError(cause, Place(NAME))
        declared.append(declared_by(cells))
        if column.dtype == np.float16:
            column = column.astype(np.float32)
        elif column.dtype == object and not _is_installed("pandas"):
            column = column.astype(str)  # DuckDB 1.2 reads objects through pandas.
        columns[f"c{position}"] = np.ascontiguousarray(column)
        if isinstance(cells, np.ma.MaskedArray):
            columns[f"m{position}"] = np.ascontiguousarray(np.ma.getmaskarray(cells))
            masked.add(position)
    return Scannable(columns, list(map(str, frame)), declared, masked)


def _aligned(frame: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """The columns, with the rows of pandas Series matched by index, as `pd.DataFrame` does."""
    series = {name: cells for name, cells in frame.items() if hasattr(type(cells), "dtype")}
    series = {name: cells for name, cells in series.items() if hasattr(type(cells), "iloc")}
    indexes = [cells.index for cells in series.values()]
    if all(index.equals(indexes[0]) for index in indexes):
        return frame
    from pandas import DataFrame

    try:
        together = DataFrame(dict(enumerate(series.values())))
    except (ValueError, TypeError) as error:
        cause = f"the indexes of these Series differ, and cannot be matched: {error}"
        hint = "to pair the rows by position, give each Series' `.to_numpy()`"
        raise InputError(cause, Place(NAME), hint) from None
    return {**frame, **{name: together[at] for at, name in enumerate(series)}}


def _array(cells: Any) -> Any:
    """Numbers, or else text. What is no column gives an array of another dimension."""
    import numpy as np

    dtype = type_of(cells)
    if getattr(dtype, "name", None) == "category":
        return _pandas_text(cells).to_numpy(object, na_value="")
    try:
        column = np.asarray(cells)
    except ValueError:
        return np.empty(())
    # numpy makes floats of whole numbers with a gap, though their own library does not.
    was_whole = column.dtype.kind == "f" and re.match("u?int|dict", str(dtype), re.IGNORECASE)
    if column.ndim != 1 or (column.dtype.kind in "biuf" and not was_whole):
        return column
    return np.array([_text(cell) for cell in cells], dtype=object)


def _text(cell: object) -> str:
    text = str(cell)
    return "" if text in _NO_VALUE and not isinstance(cell, str) else text
