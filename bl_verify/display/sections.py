"""Titled tables with a few sentences, laid out once for both the terminal and HTML."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import groupby
from textwrap import fill
from typing import TYPE_CHECKING, NamedTuple

from bl_verify.base.errors import printable
from bl_verify.display.columns import aligned
from bl_verify.display.outcome import Outcome

if TYPE_CHECKING:
    from bl_verify.display.page import Html

WIDTH = 100
_VERDICTS = {"passed": "good", "FAILED": "bad"}


class Section(NamedTuple):
    """Any part may be empty. The first column of the table holds names, and the rest numbers."""

    title: str = ""
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    paragraphs: Sequence[str] = ()


class Sectioned(Outcome):
    """An outcome that shows its sections: as text when printed, and as HTML in a notebook."""

    @abstractmethod
    def _sections(self) -> list[Section]: ...

    def __str__(self) -> str:
        return as_text(self._sections())

    def _repr_html_(self) -> str:
        return as_html(self._sections())


def decimal(value: object) -> str:
    """Three decimals. Nothing is rounded to 0 or 1, since fairness jumps there."""
    if not isinstance(value, Fraction | float | int):
        return "undefined"
    if value in (0, 1):
        return str(int(value))
    rounded = f"{float(value):.3f}"
    near = {"0.000": "<0.001", "-0.000": ">-0.001", "1.000": ">0.999" if value < 1 else rounded}
    return near.get(rounded, rounded)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def notes_section(notes: Sequence[str]) -> list[Section]:
    return [Section("Notes", paragraphs=[f"- {note}" for note in notes])] if notes else []


def as_text(sections: Iterable[Section]) -> str:
    blocks = []
    for title, header, rows, paragraphs in sections:
        lines = [printable(title)] if title else []
        cells = [[printable(cell) for cell in row] for row in (header, *rows) if header]
        lines += [f"  {line}".rstrip() for line in aligned(cells, numbers=True)]
        indent = "  " if title else ""
        lines += [
            fill(
                printable(text),
                WIDTH,
                initial_indent=indent,
                subsequent_indent=f"{indent}  " if text.startswith("- ") else indent,
                break_long_words=False,
                break_on_hyphens=False,
            )
            for text in paragraphs
        ]
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


def as_html(sections: Iterable[Section]) -> Html:
    from bl_verify.display.page import join, table, tag

    parts = []
    for title, header, rows, paragraphs in sections:
        parts += [tag("h2", _marked_up(title))] if title else []
        if header:
            cells = ([printable(name), *map(_cell, others)] for name, *others in rows)
            parts.append(table(map(printable, header), cells, "figures"))
        for is_list, texts in groupby(paragraphs, lambda text: text.startswith("- ")):
            if is_list:
                parts.append(tag("ul", *(tag("li", _marked_up(text[2:])) for text in texts)))
            else:
                parts += [tag("p", _marked_up(text)) for text in texts]
    return join(parts)


def _cell(text: str) -> str:
    from bl_verify.display.page import tag

    return tag("strong", text, class_=_VERDICTS[text]) if text in _VERDICTS else printable(text)


def _marked_up(text: str) -> Html:
    """What is in backticks is code, and a verdict at the start has its colour."""
    from bl_verify.display.page import join, tag

    verdict, colon, rest = text.partition(":")
    if colon and verdict in _VERDICTS:
        return join([tag("strong", verdict, class_=_VERDICTS[verdict]), colon, _marked_up(rest)])
    pieces = re.split("`([^`]*)`", printable(text))
    return join(tag("code", piece) if at % 2 else piece for at, piece in enumerate(pieces))
