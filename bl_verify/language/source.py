"""A text to be parsed: read from a file as people save it, and able to name places in itself."""

from __future__ import annotations

import re
import unicodedata
import warnings
from bisect import bisect_right
from itertools import accumulate
from pathlib import Path

from bl_verify.base import limits
from bl_verify.base.decoding import UTF_8, EncodingNote, encoding_of, read_as
from bl_verify.base.errors import InputError, Place, printable
from bl_verify.language.library import is_shipped

OTHER_LINE_ENDS = "\r\n?|[\u2028\u2029\x85]"


def normalised(text: str) -> str:
    return unicodedata.normalize("NFC", text.replace("\ufeff", ""))


class Source:
    """`name` is a file's path, or a label such as `<expression>`."""

    def __init__(self, name: str, text: str) -> None:
        if len(text) > limits.FILE_BYTES:
            raise _too_long(name)
        self.name = name
        self.text = normalised(re.sub(OTHER_LINE_ENDS, "\n", text))
        self._lines = self.text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines[:-1])]

    def place(self, start: int, end: int) -> Place:
        """Where the characters from `start` to `end` are."""
        row = bisect_right(self._starts, start) - 1
        column = start - self._starts[row]
        return Place(self.name, row + 1, column + 1, end - start, self._lines[row])

    def position(self, place: Place) -> int:
        """Where a place of this text starts."""
        return self._starts[(place.line or 1) - 1] + (place.column or 1) - 1


def read_source(path: Path, name: str) -> Source:
    try:
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = f"cannot read this file: {getattr(error, 'strerror', error)}"
        raise InputError(cause, Place(name), "check the path and its permissions") from None
    if len(data) > limits.FILE_BYTES:
        raise _too_long(name)
    encoding = UTF_8 if is_shipped(path) else encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeError:
        raise _not_text(data, name, encoding) from None
    if "\0" in text:
        raise _not_text(data, name, encoding)
    if text.encode() != data:
        note = f"{read_as(printable(name), encoding)}; if that is wrong, save it as UTF-8"
        warnings.warn(note, EncodingNote, stacklevel=1)
    return Source(name, text)


def _not_text(data: bytes, name: str, encoding: str) -> InputError:
    source = Source(name, data.decode(encoding, "replace").replace("\0", "\ufffd"))
    at = max(0, source.text.find("\ufffd"))
    hint = "save the file as plain text, in UTF-8"
    return InputError("this is binary data, not text", source.place(at, at + 1), hint)


def _too_long(name: str) -> InputError:
    cause = f"this text is over the limit of {limits.FILE_BYTES:,} bytes"
    return InputError(cause, Place(name), "split it into several files")
