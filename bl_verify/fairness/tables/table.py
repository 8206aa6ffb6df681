"""An open table: its column names, its cells as text, and where each row came from."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import TYPE_CHECKING, Any

from bl_verify.base import extras
from bl_verify.base.errors import InputError, Place, did_you_mean
from bl_verify.fairness.tables import delimited, files, frames, headers, json_lines, limits
from bl_verify.fairness.tables.declared import Declared
from bl_verify.fairness.tables.lines import examine
from bl_verify.fairness.tables.names import listed, matches, quoted, tidy
from bl_verify.fairness.tables.reading import Reading, ReadingOptions, checked, texts
from bl_verify.logic.populations import WEIGHT

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from bl_verify.fairness.tables.database import Database


@contextmanager
def open_table(
    source: object,
    wanted: Iterable[str | None] = (),
    options: Mapping[str, Any] | None = None,
    accepted: type[Any] = ReadingOptions,
) -> Iterator[Table]:
    """Open a path (`-` is standard input), a data frame, or a mapping from names to columns.

    The `wanted` column names help to find the header under a title, and the separator.
    """
    reading = checked(options or {}, accepted)
    extras.require("data", "reading a table")
    from bl_verify.fairness.tables.database import Database

    with ExitStack() as cleanup:
        scratch, file, layout = files.Scratch(cleanup), None, None
        notes: list[str] = []
        if isinstance(source, str | os.PathLike):
            file = files.fetch(os.fsdecode(source), scratch)
        elif not frames.is_frame(source):
            hint = "give a path, a pandas, Polars or Arrow frame, or a dict of columns"
            raise InputError(f"a {type(source).__name__} is not a table", hint=hint)
        name = file.name if file else frames.NAME
        database = Database(name)
        cleanup.callback(database.close)
        if reading.sheet is not None and (file is None or file.kind != "workbook"):
            raise InputError("--sheet needs a workbook", Place(name), "leave it out")
        names = [str(column) for column in wanted if column is not None]
        if file is None:
            header = database.open_frame(source)
        elif file.kind == "parquet":
            header = database.open_parquet(file.path)
        elif file.kind == "workbook":
            extras.require("data", "reading a workbook", "python_calamine")
            from bl_verify.fairness.tables.workbooks import sheet_as_text

            text = sheet_as_text(file, names, reading.sheet, scratch)
            layout = headers.find_layout(text, names, ",", "multiline")
        elif json_lines.is_json_lines(text := examine(file, reading.encoding)):
            header, notes = database.open_json_lines(json_lines.as_utf_8(text, scratch)), text.notes
        else:
            layout = headers.find_layout(text, names, reading.delimiter, reading.quotes)
        if layout:
            header, notes = layout.header, layout.notes
        if len(header) > limits.COLUMNS:
            cause = f"this table has {len(header):,} columns; the limit is {limits.COLUMNS:,}"
            raise InputError(cause, Place(name), "keep only the columns that you need")
        if layout:
            database.open_text(layout, scratch)
        yield Table(name, [tidy(cell) for cell in header], reading, database, layout, notes, file)


class Table:
    """Rows are counted from 0, without the blank ones. An empty cell is the empty text."""

    def __init__(
        self,
        name: str,
        header: list[str],
        reading: Reading,
        database: Database,
        layout: delimited.Layout | None,
        notes: list[str],
        file: files.TableFile | None,
    ) -> None:
        self.name, self.reading, self.file = name, reading, file
        self.names = [column for column in header if column]
        # As `--write-population` writes one.
        self.is_population = self.names[:1] == [WEIGHT]
        self.unit = "line" if layout else "row"
        self.delimiter = layout.delimiter if layout else None
        self._header, self._database, self._layout = header, database, layout
        self.notes = list(notes)
        self._loaded: dict[str, int] = {}

    def column(self, given: object) -> str:
        """The table's own spelling of a column's name."""
        return self._header[self._position(str(given))]

    def columns(self, given: object) -> list[str]:
        """The same for one name or several, each of which may be a comma-separated list."""
        found: list[str] = []
        for text in texts(given):
            parts = [text] if self.has(text) else [p for p in text.split(",") if p.strip()]
            found += map(self.column, parts or [text])
        return list(dict.fromkeys(found))

    def has(self, given: str) -> bool:
        return bool(given.strip() and matches(given, self._header))

    def _position(self, given: str) -> int:
        found = matches(given, self._header) if given.strip() else []
        if len(found) == 1:
            return found[0]
        layout = self._layout
        place = delimited.place_of(layout, layout.header_line) if layout else Place(self.name)
        if found:
            cause = f"columns {found[0] + 1} and {found[1] + 1} are both called {quoted(given)}"
            raise InputError(cause, place, "spell the name exactly, or rename one of them")
        hint = did_you_mean(given, self.names) or f"the columns are {listed(self.names)}"
        if layout and len(self._header) == 1:
            hint += "; if the separator is unusual, give --delimiter"
        if layout and (misread := headers.misread(layout, given)):
            hint = f"if that is wrong, name the table's encoding with --encoding; {hint}"
            raise InputError(misread, place, hint)
        raise InputError(f"there is no column {quoted(given)}", place, hint)

    def declared(self, column: str) -> Declared:
        """What the source says of a column, beyond its cells."""
        position = self._position(column)
        declared = self._database.declared.get(position, Declared())
        is_narrow = self._database.types[position] == "FLOAT"
        return declared._replace(bits=min(declared.bits, 32)) if is_narrow else declared

    def has_floats(self, column: str) -> bool:
        return self._database.types[self._position(column)] in ("FLOAT", "DOUBLE")

    def count_cells(self, columns: Sequence[str], most: int) -> list[tuple[Any, ...]] | None:
        """Each combination of cells, followed by its number of rows; None if there are too many."""
        cells = [self._database.text_of(self._position(column)) for column in columns]
        query = f"SELECT {', '.join(cells)}, count(*) FROM"
        # Telling blank rows from others takes every column, so wait until one may have been seen.
        end = f"GROUP BY ALL LIMIT {most + 1}"
        counted = self._database.scan(query, end, blank_rows=True)
        if any(not any((cell or "").strip() for cell in row[:-1]) for row in counted):
            counted = self._database.scan(query, end)
        if len(counted) > most:
            return None
        self._require_rows(len(counted))
        return [tuple("" if cell is None else cell for cell in row) for row in counted]

    def count_ranks(
        self,
        columns: Sequence[str],
        cuts: Mapping[str, Sequence[float]],
        most: int,
        *,
        held: bool = False,
    ) -> list[tuple[Any, ...]] | None:
        """As `count_cells`, where each column of `cuts` gives how many of its cuts its number
        reaches, or None if that is not among the `plain_numbers`. They may be `held` already."""
        parts = [f"g{at}" for at in range(len(columns))]
        for at, of in enumerate(cuts.values(), len(columns)):
            rank = " + ".join(f"(g{at} >= '{float(cut)!r}'::DOUBLE)::INT" for cut in of)
            parts.append(f"CASE WHEN isfinite(g{at}) THEN {rank} END")
        query, end = f"SELECT {', '.join(parts)}, count(*) FROM", f"GROUP BY ALL LIMIT {most + 1}"
        if held:
            counted = self._database.rows(f"{query} held {end}")
        else:
            counted = self._database.scan(f"{query} ({self._select(columns, cuts)}", f") {end}")
        self._require_rows(len(counted))
        return None if len(counted) > most else counted

    @contextmanager
    def holding(
        self, columns: Sequence[str], numeric: Sequence[str]
    ) -> Iterator[Callable[[str], NDArray[Any]]]:
        """Keep these columns for `count_ranks`, with a way to fetch one's `plain_numbers`."""
        self._database.rows("SET preserve_insertion_order = false")  # Order costs memory.
        [(rows,)] = self._database.scan(f"CREATE TABLE held AS {self._select(columns, numeric)}")
        self._database.rows("RESET preserve_insertion_order")
        self._require_rows(rows)
        at = {column: at for at, column in enumerate(numeric, len(columns))}
        yield lambda column: self._database.array(
            f"SELECT coalesce(g{at[column]}, 'nan') FROM held"
        )
        self._database.rows("DROP TABLE held")

    def _select(self, columns: Iterable[str], numeric: Iterable[str]) -> str:
        """The start of a query for these cells and then these numbers, as g0, g1, …"""
        cells = [f"coalesce({self._database.text_of(self._position(c))}, '')" for c in columns]
        numbers = [self._plain_number(self._position(column), "point") for column in numeric]
        named = (f"{part} AS g{at}" for at, part in enumerate([*cells, *numbers]))
        return f"SELECT {', '.join(named)} FROM"

    def gather(
        self, columns: Sequence[str], numeric: Sequence[str], most: int
    ) -> list[tuple[tuple[str, ...], int, tuple[NDArray[Any], ...]]] | None:
        """Each combination of cells, its number of rows, and their `plain_numbers` in each numeric
        column; None if there are too many."""
        cells = [f"coalesce({self._database.text_of(self._position(c))}, '')" for c in columns]
        numbers = (self._plain_number(self._position(column), "point") for column in numeric)
        parts = [*cells, "count(*)", *(f"list(coalesce({number}, 'nan'))" for number in numbers)]
        named = ", ".join(f"{part} AS g{at}" for at, part in enumerate(parts))
        end = f"GROUP BY ALL HAVING count(*) > 0 LIMIT {most + 1}"
        found = self._database.scan(f"SELECT {named} FROM", end, arrays=True)
        self._require_rows(len(found))
        width = len(columns)
        gathered = [(row[:width], int(row[width]), row[width + 1 :]) for row in found]
        return None if len(found) > most else gathered

    def load(self, columns: Iterable[str]) -> int:
        """Keep these columns in memory for `cells` and `plain_numbers`; give the number of rows."""
        positions = {column: self._position(column) for column in columns}
        kept = ", ".join(f"c{position}" for position in set(positions.values())) or "c0"
        [(rows,)] = self._database.scan(f"CREATE OR REPLACE TABLE loaded AS SELECT {kept} FROM")
        self._loaded = positions
        self._require_rows(rows)
        return int(rows)

    def keep_loaded(self, column: str) -> None:
        """Load a column beside those that are loaded."""
        if column not in self._loaded:
            self.load([*self._loaded, column])

    def _require_rows(self, rows: int) -> None:
        if not rows:
            raise InputError("this table has a header, but no rows", Place(self.name))

    def _text(self, column: str) -> str:
        return f"coalesce({self._database.text_of(self._loaded[column])}, '')"

    def cells(self, column: str, skip_plain: str | None = None) -> tuple[list[str], NDArray[Any]]:
        """A loaded column's distinct cells, and for each row the index of its cell.

        `skip_plain` is a decimal mark: the cells that `plain_numbers` reads with it count as "0".
        """
        text = self._text(column)
        if skip_plain:
            number = self._plain_number(self._loaded[column], skip_plain)
            text = f"CASE WHEN isfinite({number}) THEN '0' ELSE {text} END"
        run = self._database.rows
        run("DROP TYPE IF EXISTS cell")
        run(f"CREATE TYPE cell AS ENUM (SELECT DISTINCT {text} FROM loaded)")
        [(distinct,)] = run("SELECT enum_range(NULL::cell)")
        return distinct, self._database.array(f"SELECT enum_code(({text})::cell) FROM loaded")

    def count_distinct(self, column: str) -> int:
        """Of a loaded column's cells, which is much quicker than fetching them."""
        [(count,)] = self._database.rows(f"SELECT count(DISTINCT {self._text(column)}) FROM loaded")
        return int(count)

    def plain_numbers(self, column: str, mark: str) -> NDArray[Any]:
        """A loaded column's numbers; not finite where a cell needs a closer look."""
        number = self._plain_number(self._loaded[column], mark)
        return self._database.array(f"SELECT coalesce({number}, 'nan') FROM loaded")

    def _plain_number(self, position: int, mark: str) -> str:
        if self._database.types[position] in ("DOUBLE", "BIGINT", "INTEGER", "BOOLEAN"):
            return f"c{position}::DOUBLE"
        text = digits = self._database.text_of(position)
        odd = ["_", "+-"]  # DuckDB would read 1_0 as 10, and +-1 as -1.
        if mark == "comma" and self._database.types[position].startswith(("VARCHAR", "ENUM")):
            odd, digits = [*odd, "."], f"replace({text}, ',', '.')"
        is_odd = " OR ".join(f"contains({text}, '{part}')" for part in odd)
        return f"CASE WHEN NOT ({is_odd}) THEN TRY_CAST({digits} AS DOUBLE) END"

    def has_cell(self, column: str, pattern: str) -> bool:
        """Whether a cell of a loaded column matches a regular expression of ours."""
        text = self._text(column)
        query = f"SELECT 1 FROM loaded WHERE regexp_matches({text}, '{pattern}') LIMIT 1"
        return bool(self._database.rows(query))

    def lines(self) -> list[int]:
        """Each row's line in a text file; otherwise its number, counted from 1."""
        if self._layout:
            return [line for line, _ in delimited.records(self._layout)]
        return list(range(1, self._database.scan("SELECT count(*) FROM")[0][0] + 1))

    def error_at(self, row: int, cause: str, hint: str | None = None) -> InputError:
        """An error that points at a row."""
        if self._layout is None:
            return InputError(cause, Place(f"{self.name}, row {row + 1}"), hint)
        for line, _ in islice(delimited.records(self._layout), row, None):
            place = delimited.place_of(self._layout, line)
            return InputError(f"line {line}: {cause}", place, hint)
        return InputError(cause, Place(self.name), hint)

    def first_of(self, column: str, cells: Iterable[str]) -> tuple[int, str]:
        """The first row whose cell is among `cells`, and that cell."""
        self.keep_loaded(column)
        numbered = f"SELECT row_number() OVER () AS row, {self._text(column)} AS cell FROM loaded"
        query = f"FROM ({numbered}) WHERE cell IN (SELECT unnest(?)) ORDER BY row LIMIT 1"
        for row, cell in self._database.rows(query, list(cells)):
            return row - 1, cell
        raise InputError("this table changed while it was being read", Place(self.name))
