"""A DuckDB connection that sees one table and nothing else.

Columns are called c0, c1, … by position, so that no name from a table is ever part of a query.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import duckdb

from bl_verify.base.errors import InputError, Place
from bl_verify.fairness.tables import delimited, frames, limits
from bl_verify.fairness.tables.declared import Declared
from bl_verify.fairness.tables.files import Scratch
from bl_verify.fairness.tables.plain import is_plain

if TYPE_CHECKING:
    from numpy.typing import NDArray

_SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",
}


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


class Database:
    """After an `open_…`, `scan` reads the table, and `types` has each column's type.

    `declared` has, by position, what a frame says of its columns beyond those types.
    """

    def __init__(self, name: str) -> None:
        self._name = name
        self._connection = duckdb.connect(config=_SETTINGS)
        self._second_attempt: Callable[[], None] | None = None
        self._source = self._not_blank = ""
        self.types: list[str] = []
        self.declared: dict[int, Declared] = {}

    def close(self) -> None:
        self._connection.close()

    def open_text(self, layout: delimited.Layout, scratch: Scratch) -> None:
        def open_rewritten() -> None:
            with scratch.new_file() as path:
                delimited.rewrite(layout, path)
            if plain:  # The connection is confined to the file as it was.
                self._connection.close()
                self._connection = duckdb.connect(config=_SETTINGS)
            self._open_csv(path, ",", 8 * limits.LINE_CHARACTERS)

        self.types = ["VARCHAR"] * len(layout.header)
        plain = layout.header_line == 1 and is_plain(layout.text, layout.delimiter)
        if plain:
            self._open_csv(layout.text.file.path, layout.delimiter, limits.LINE_CHARACTERS)
            self._second_attempt = open_rewritten
        else:
            open_rewritten()

    def _open_csv(self, path: str, delimiter: str, line_bytes: int) -> None:
        self._confine(path)
        columns = [f"c{position}" for position in range(len(self.types))]
        types = ", ".join(f"{column}: 'VARCHAR'" for column in columns)
        self._source = f"""read_csv({_literal(path)}, columns = {{{types}}},
            delim = {_literal(delimiter)}, quote = '"', escape = '"', comment = '', header = true,
            auto_detect = false, strict_mode = true, compression = 'none',
            hive_partitioning = false, max_line_size = {line_bytes},
            buffer_size = {2 * line_bytes})"""
        # The first test is only a short cut: a cell that starts with no blank is not blank.
        self._not_blank = f"""WHERE CASE WHEN c0 >= '!' THEN true
            ELSE trim(concat({", ".join(columns)}), {_literal(delimited.BLANKS)}) <> '' END"""

    def open_parquet(self, path: str) -> list[str]:
        self._confine(path)
        names = self._open_typed(f"read_parquet({_literal(path)}, hive_partitioning = false)")
        if "FLOAT" in self.types:
            schema = f"FROM parquet_schema({_literal(path)})"
            halves = self.rows(f"SELECT name {schema} WHERE logical_type ILIKE 'float16%'")
            self.declared = {at: Declared(bits=16) for at, n in enumerate(names) if (n,) in halves}
        return names

    def open_json_lines(self, path: str) -> list[str]:
        """Every key of any line is a column, and every value is read as text."""
        self._confine(path)
        objects = f"""read_json_objects({_literal(path)}, format = 'newline_delimited',
            compression = 'uncompressed', hive_partitioning = false)"""
        keys = f"SELECT DISTINCT unnest(json_keys(json)) FROM {objects} LIMIT {limits.COLUMNS + 1}"
        names = sorted(name for (name,) in self.rows(keys))
        pointers = ["/" + name.replace("~", "~0").replace("/", "~1") for name in names]
        self.rows("SET VARIABLE pointers = ?", pointers)
        cells = ", ".join(f"cells[{at + 1}] AS c{at}" for at in range(len(names)))
        extracted = "json_extract_string(json, getvariable('pointers'))"
        self._source = f"(SELECT {cells} FROM (SELECT {extracted} AS cells FROM {objects}))"
        self.types = ["VARCHAR"] * len(names)
        return names

    def open_frame(self, frame: Any) -> list[str]:
        self._confine()
        scanned = frames.scannable(frame)
        with self._errors():
            self._connection.register("frame", scanned.frame)
        relation = "frame"
        if isinstance(scanned.frame, frames.Stream):
            self.rows("CREATE TABLE streamed AS FROM frame")
            relation = "streamed"
        if scanned.masked:
            cells = (
                f"CASE WHEN NOT m{at} THEN c{at} END" if at in scanned.masked else f"c{at}"
                for at in range(len(scanned.names))
            )
            relation = f"(SELECT {', '.join(cells)} FROM frame)"
        names = self._open_typed(relation)
        self.declared = dict(enumerate(scanned.declared))
        return scanned.names or names

    def _open_typed(self, relation: str) -> list[str]:
        described = self.rows(f"DESCRIBE FROM {relation}")
        self.types = [row[1] for row in described]
        columns = ", ".join(f"c{position}" for position in range(len(described)))
        self._source = f"{relation} AS renamed({columns})"
        return [row[0] for row in described]

    def _confine(self, path: str | None = None) -> None:
        allowed = f"SET allowed_paths = [{_literal(path)}];" if path else ""
        # In a notebook without ipywidgets the bar is off, and setting it at all is an error.
        [(has_bar,)] = self.rows("SELECT current_setting('enable_progress_bar')")
        quiet = "SET enable_progress_bar = false;" if has_bar else ""
        self.rows(f"{allowed} {quiet} SET enable_external_access = false")

    def text_of(self, position: int) -> str:
        """SQL for a column's cells as text, or NULL."""
        if self.types[position] in ("FLOAT", "DOUBLE"):
            return f"nullif(c{position}, 'nan')::VARCHAR"
        return f"c{position}::VARCHAR"

    def scan(
        self, start: str, end: str = "", *, blank_rows: bool = False, arrays: bool = False
    ) -> list[tuple[Any, ...]]:
        """Run the query `start`, the source, `end`, mending a file that needs it.

        With `arrays`, a list comes as an array, and no value may be NULL.
        """

        def run() -> list[tuple[Any, ...]]:
            query = f"{start} {self._source} {'' if blank_rows else self._not_blank} {end}"
            return list(zip(*self._columns(query), strict=True)) if arrays else self.rows(query)

        retry, self._second_attempt = self._second_attempt, None
        try:
            return run()
        except InputError:
            if retry is None:
                raise
        retry()
        return run()

    def rows(self, query: str, *parameters: object) -> list[tuple[Any, ...]]:
        with self._errors():
            return self._connection.execute(query, parameters or None).fetchall()

    def array(self, query: str) -> NDArray[Any]:
        """The one column of a query, which must hold no NULL."""
        return self._columns(query)[0]

    def _columns(self, query: str) -> list[NDArray[Any]]:
        with self._errors():
            columns: Any = self._connection.execute(query).fetchnumpy()
        return list(columns.values())

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (duckdb.Error, UnicodeError) as error:
            if found := re.search(
                r"Malformed JSON.* in line (\d+): (.*?)\.?\s*$", str(error), re.M
            ):
                place, hint = (
                    Place(self._name, int(found[1])),
                    "write one whole object on each line",
                )
                raise InputError(f"this line is not JSON: {found[2]}", place, hint) from None
            cause = f"cannot read this table: {str(error).partition(chr(10))[0][:300]}"
            raise InputError(cause, Place(self._name)) from None
        except RuntimeError as error:
            # This is how DuckDB passes on whatever a signal's handler raised.
            if "interrupted" in str(error):
                raise (error.__cause__ or KeyboardInterrupt()) from None
            raise
