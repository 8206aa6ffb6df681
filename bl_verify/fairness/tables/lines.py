"""A text file's lines, in its encoding."""

from __future__ import annotations

import codecs
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from bl_verify.base.decoding import UTF_8, encoding_of, read_as
from bl_verify.base.errors import InputError, Place
from bl_verify.fairness.tables import limits
from bl_verify.fairness.tables.files import TableFile, reading_errors

_BLOCK, _STRIDE, _EXCERPT = 1 << 13, 1 << 18, 1 << 20
# In no encoding but UTF-16 and UTF-32 is one of these bytes part of a longer character.
_BETWEEN_CELLS = re.compile(rb'[,;.\t\r\n"]+')


class TextFile(NamedTuple):
    file: TableFile
    encoding: str
    notes: list[str]

    def lines(self, errors: str = "strict") -> Iterator[str]:
        name, longest = self.file.name, limits.LINE_CHARACTERS
        encoding = "utf_8_sig" if self.encoding == UTF_8 else self.encoding
        with (
            reading_errors(name),
            open(self.file.path, encoding=encoding, errors=errors, newline="") as stream,
        ):
            number = 0
            try:
                while line := stream.readline(longest + 1):
                    number += 1
                    if len(line) > longest:
                        cause = f"this line is over the limit of {longest:,} characters"
                        raise InputError(cause, Place(name, number))
                    yield line
            except UnicodeError:
                cause = f"this file is not text in the encoding {self.encoding.replace('_', '-')}"
                hint = "name its encoding with --encoding, or save it as UTF-8"
                place = self._first_bad_line() if errors == "strict" else Place(name)
                raise InputError(cause, place, hint) from None

    def _first_bad_line(self) -> Place:
        for number, line in enumerate(self.lines("replace"), 1):
            if (at := line.find("\ufffd")) >= 0:
                return Place(self.file.name, number, at + 1, text=line.rstrip("\r\n"))
        return Place(self.file.name)


def examine(file: TableFile, given: str | None) -> TextFile:
    """`given` is the encoding, if the user has named it."""
    if given is not None:
        return TextFile(file, UTF_8 if _is_utf_8(given) else given, [])
    encoding = encoding_of(excerpt) if (excerpt := _excerpt(file)) else UTF_8
    note = f"{read_as('the table', encoding)}; if that is wrong, name its encoding with --encoding"
    return TextFile(file, encoding, [] if encoding == UTF_8 else [note])


def _is_utf_8(encoding: str) -> bool:
    try:
        return codecs.lookup(io.TextIOWrapper(io.BytesIO(), encoding).encoding).name == "utf-8"
    except (LookupError, ValueError):
        hint = "try utf-8, utf-16, cp1252, latin-1 or shift_jis"
        raise InputError(f"there is no text encoding `{encoding}`", hint=hint) from None


def blocks(file: TableFile, size: int) -> Iterator[bytes]:
    """The file's bytes, in parts that run on to a line feed unless that is too far."""
    with reading_errors(file.name), open(file.path, "rb") as stream:
        while block := stream.read(size) + stream.readline(4 * limits.LINE_CHARACTERS):
            yield block


def _excerpt(file: TableFile) -> bytes:
    """The first distinct cells beyond ASCII, each of them whole.

    chardet weighs only the start of its input, where numbers and repeats would drown them out.
    """
    if all(block.isascii() and b"\0" not in block for block in blocks(file, _STRIDE)):
        return b""
    start, is_cut = b"", False
    for block in blocks(file, _BLOCK):
        start += block if b"\0" in block or not block.isascii() else b""
        if is_cut := len(start) >= _EXCERPT:
            break
    if b"\0" in start:  # UTF-16 and UTF-32 cannot be split as bytes.
        return start[:_EXCERPT]
    cells = dict.fromkeys(_BETWEEN_CELLS.split(start)[: -1 if is_cut else None])
    return b" ".join(cell for cell in cells if not cell.isascii())
