"""Between our places, which count in a normalised text, and an editor's, which count in its own."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from functools import cached_property

from lsprotocol.types import Position, Range

from bl_verify.base.errors import Place
from bl_verify.language.source import OTHER_LINE_ENDS, normalised

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Positions:
    """`text` is as the editor has it, and `encoding` names the units of its columns."""

    def __init__(self, text: str, encoding: str) -> None:
        self.text, self._encoding = text, encoding

    def units(self, text: str) -> int:
        codec, size = _CODECS[self._encoding]
        return len(text.encode(codec, "surrogatepass")) // size

    @cached_property
    def _lines(self) -> list[tuple[int, int, str]]:
        """Each of our lines, with the editor's row and column where it starts."""
        lines, row, column = [], 0, 0
        parts = re.split(f"(\n|{OTHER_LINE_ENDS})", self.text)
        for line, end in zip(parts[::2], [*parts[1::2], "\n"], strict=True):
            lines.append((row, column, line))
            row, column = (
                (row + 1, 0) if end[0] in "\r\n" else (row, column + self.units(line + end))
            )
        return lines

    def position(self, line: int, column: int) -> Position:
        row, start, text = self._lines[min(line, len(self._lines)) - 1]
        at = column - 1
        if not text.isascii():
            at = bisect_right(range(len(text) + 1), at, key=lambda n: len(normalised(text[:n]))) - 1
        return Position(row, start + self.units(text[:at]))

    def range(self, place: Place) -> Range:
        """It ends with its first line, at the latest."""
        line, column = place.line or 1, place.column or 1
        return Range(self.position(line, column), self.position(line, column + place.width))

    def code_on(self, line: int) -> Range:
        """A line, without its indentation and its comment."""
        text = normalised(self._lines[line - 1][2]).partition("#")[0].rstrip()
        start = len(text) - len(text.lstrip())
        return self.range(Place("", line, start + 1, len(text) - start))

    def place(self, position: Position) -> Place:
        """With the normalised text of its line."""
        wanted = position.line, position.character
        at = max(0, bisect_right(self._lines, wanted, key=lambda line: line[:2]) - 1)
        _, start, text = self._lines[at]
        units = position.character - start
        count = bisect_left(range(len(text)), units, key=lambda n: self.units(text[:n]))
        return Place("", at + 1, len(normalised(text[:count])) + 1, 0, normalised(text))
