"""From a path to a file on disk that can be read more than once."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import BufferedIOBase
from typing import Literal, NamedTuple, cast

from bl_verify.base.errors import InputError, Place
from bl_verify.base.saving import note_input
from bl_verify.fairness.tables import limits

_CHUNK = 1 << 18
_GZIP = b"\x1f\x8b"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_FORMATS = {
    b"%PDF-": "a PDF",
    b"SQLite format 3": "an SQLite database",
    b"ARROW1": "an Arrow file",
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
    b"\xfd7zXZ": "compressed with xz",
}


class Scratch:
    """Temporary files, which last until `cleanup` closes."""

    def __init__(self, cleanup: ExitStack) -> None:
        self._cleanup = cleanup

    @contextmanager
    def new_file(self) -> Iterator[str]:
        """A path to write to. Whatever is read within this block must name its own errors."""
        import tempfile

        try:
            folder = self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="bl-verify-"))
            yield os.path.join(folder, "table")
        except OSError as error:
            cause = f"cannot write a temporary copy of the table: {error.strerror or error}"
            place = Place(os.fsdecode(tempfile.tempdir)) if tempfile.tempdir else None
            hint = "make room in the temporary folder, or name another in the variable TMPDIR"
            raise InputError(cause, place, hint) from None


class TableFile(NamedTuple):
    """`name` is what the user called the file; `path` is where its bytes are.

    If they were unpacked, `packed` is where they are as they came.
    """

    name: str
    path: str
    kind: Literal["text", "parquet", "workbook"]
    packed: str | None = None

    def sha256(self) -> str:
        import hashlib

        with reading_errors(self.name), open(self.packed or self.path, "rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def reading_errors(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"cannot read this table: {error.strerror or error}"
        raise InputError(
            cause, Place(name), "name a CSV, TSV, Parquet, Excel or JSON Lines file"
        ) from None


def fetch(given: str, scratch: Scratch) -> TableFile:
    """The file itself, or a copy of a pipe, of gzip data, or of a name that DuckDB would expand."""
    name = "standard input" if given == "-" else given
    if "\0" in given:
        raise InputError("a file's name cannot hold a NUL character", Place(name))
    if given != "-":
        note_input(given)
    with reading_errors(name):
        path, packed = os.path.abspath(given), None
        if given == "-":
            path = _copy(_chunks(_standard_input(name), name), name, scratch)
        elif not os.path.isfile(path) or not _is_literal(path):
            with open(given, "rb") as stream:
                path = _copy(_chunks(stream, name), name, scratch)
        if _start(path).startswith(_GZIP):
            path, packed = _copy(_unzipped(path, name), name, scratch), path
        _check_size(os.path.getsize(path), name)
        start = _start(path)
    for signature, kind in _OTHER_FORMATS.items():
        if start.startswith(signature):
            raise InputError(f"this file is {kind}", Place(name), "save it as CSV or Parquet")
    if start.startswith(b"PAR1") and not start[4:5].isalnum():
        return TableFile(name, path, "parquet", packed)
    return TableFile(name, path, "workbook" if start.startswith(_WORKBOOKS) else "text", packed)


def _standard_input(name: str) -> BufferedIOBase:
    if getattr(sys.stdin, "buffer", None) is None or sys.stdin.closed:
        raise InputError("this stream is closed", Place(name), "pipe a table in, or name its file")
    with suppress(OSError):  # It need not be a file.
        note_input(sys.stdin.fileno())
    return cast(BufferedIOBase, sys.stdin.buffer)


def _is_literal(path: str) -> bool:
    special = "*?[" if os.sep == "\\" else "*?[\\"
    return path.isprintable() and not any(character in path for character in special)


def _start(path: str) -> bytes:
    with open(path, "rb") as stream:
        return stream.read(4096)


def _check_size(size: int, name: str) -> None:
    if size > limits.FILE_BYTES:
        cause = f"this table is over the limit of {limits.FILE_BYTES:,} bytes"
        raise InputError(cause, Place(name), "keep only the columns that you need, as Parquet")


def _chunks(stream: BufferedIOBase, name: str) -> Iterator[bytes]:
    with reading_errors(name):
        # `read` would wait on a pipe for a whole chunk, with a signal left unhandled meanwhile.
        while chunk := stream.read1(_CHUNK):
            yield chunk


def _unzipped(path: str, name: str) -> Iterator[bytes]:
    import gzip
    import zlib

    with reading_errors(name), gzip.open(path) as stream:
        try:
            while chunk := stream.read(_CHUNK):
                yield chunk
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise InputError("this gzip file is damaged or cut short", Place(name)) from None


def _copy(chunks: Iterable[bytes], name: str, scratch: Scratch) -> str:
    with scratch.new_file() as path, open(path, "wb") as copy:
        for chunk in chunks:
            if not copy.tell() and not chunk.strip(b"\0"):
                raise InputError("this file holds only zero bytes where it starts", Place(name))
            copy.write(chunk)
            _check_size(copy.tell(), name)
    return path
