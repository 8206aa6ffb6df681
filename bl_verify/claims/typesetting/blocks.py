"""What a document is made of, whether it becomes LaTeX or a page."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bl_verify.claims.results.result import Result

# The label of the line that has the ranges of an item's real variables.
REAL = "For real"


class Math(str):
    """LaTeX that we set. Users' words are never part of it, but for their names."""


class Code(str):
    """Users' text, for a typewriter font."""


# Any other string is plain text.
Text = Sequence[str]


def marked(words: str) -> list[str]:
    """A comment or a message, with what it has in backticks as code."""
    parts = re.split(r"`([^`]+)`", words)
    return [Code(part) if at % 2 else part for at, part in enumerate(parts) if part]


class Heading(NamedTuple):
    """A file's name, or one of its `# ---- titles ----`."""

    text: Text
    is_file: bool = False


class Paragraph(NamedTuple):
    text: Text


class Line(NamedTuple):
    """One clause, link or step. `aside` has its reason and its comment."""

    label: Text
    content: Text
    aside: Text = ()


class ShownResult(NamedTuple):
    """Results that differ only in their logic: a verdict, what follows it, and further lines."""

    results: Sequence[Result]
    verdict: str
    rest: Text
    details: Sequence[Text]


@dataclass(frozen=True)
class Entry:
    """An item or a definition. `scope` follows its name, and `where` has the definitions it uses.

    It has no `findings` if it is here only because something else uses it.
    """

    kind: str
    name: str
    file: str
    scope: Text
    comment: Sequence[Text]
    statement: Sequence[Line]
    proof: Sequence[Line]
    where: Sequence[Line]
    findings: Sequence[ShownResult]
    source: str

    def texts(self) -> Iterator[Text]:
        for line in (*self.statement, *self.proof):
            yield from line
        for finding in self.findings:
            yield from finding.details


Block = Heading | Paragraph | Entry
