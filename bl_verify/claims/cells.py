"""A notebook's cells as one growing file, in which a name means what it was last given."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path

from bl_verify.base.errors import Place, raise_all
from bl_verify.claims.results import text
from bl_verify.claims.results.outcome import Results
from bl_verify.claims.results.result import Result
from bl_verify.claims.runner.checks import checks_of
from bl_verify.claims.runner.execution import run_checks, within
from bl_verify.claims.runner.extras import extended
from bl_verify.claims.typesetting.document import Document
from bl_verify.claims.typesetting.html import document_html
from bl_verify.claims.typesetting.names import words_in
from bl_verify.display.page import Html
from bl_verify.language.declarations import declared_by
from bl_verify.language.modules import Loader, parse_file
from bl_verify.language.parser import Node, parse
from bl_verify.language.source import Source

_NAME_SPACES = {"vars": "value", "def": "value", "tnorm_item": "logic", "import": "file"}


class CellResults(Results):
    """A cell's results, which a notebook shows with the cell's statements, typeset."""

    def __init__(self, results: Iterable[Result], page: Html) -> None:
        super().__init__(results)
        self._page = page

    def _text(self, paint: text.Paint) -> str:
        return super()._text(paint) if self.results else "nothing to check"

    def _repr_html_(self) -> str:
        return self._page


class _Joined(Source):
    """Cells end to end, the newest first. Each keeps its own lines, and the first its comments."""

    def __init__(self, cells: list[Source]) -> None:
        newest, *older = (cell.text for cell in cells)
        blanked = [re.sub(r'("[^"\n]*")|#.*', _blank, each) for each in older]
        super().__init__(cells[0].name, "\n".join([newest, *blanked]))
        self.cells = cells
        self.offsets = [0, *accumulate(len(cell.text) + 1 for cell in cells)]

    def cell_at(self, position: int) -> int:
        return bisect_right(self.offsets, position) - 1

    def place(self, start: int, end: int) -> Place:
        at = self.cell_at(start)
        return self.cells[at].place(start - self.offsets[at], end - self.offsets[at])


def _blank(match: re.Match[str]) -> str:
    return match[1] or " " * len(match[0])


class NotebookCells:
    """A cell that is bad input changes nothing."""

    def __init__(self) -> None:
        self._cells: list[Source] = []

    def run(
        self,
        name: str,
        written: str,
        timeout: float,
        *,
        certify: bool = False,
        explain: bool = False,
    ) -> CellResults:
        """Check this cell's items. Of the earlier cells, it takes only what it names."""
        run, cell = within(timeout), Source(name, written)
        run = extended(run, timeout, certify=certify, explain=explain, keep=True)
        # On its own, so that an unfinished cell does not run on into another.
        raise_all(part.error for part in parse_file(cell)[1])
        source = _Joined([cell, *self._cells])
        nodes = list(_declarations(parse(source, "file")))
        own = [node for node in nodes if source.cell_at(node.start) == 0]
        latest: dict[tuple[str, str], Node] = {}
        for node in nodes:
            latest.setdefault(_key(node), node)
        earlier = [node for node in latest.values() if node not in own]
        module = Loader().read(Path(name), source, Node("file", _in_order(own, earlier)))
        items = {
            node.children[0].word for node in own if node.kind not in ("import", "vars", "def")
        }
        checks = (check for check in checks_of(module) if check.name in items)
        results = list(
            run_checks([c for c in checks if c.place and c.place.file == name], run, None)
        )
        shown = {node for node in own if node.kind not in ("import", "vars")}
        page = document_html(Document([module], results).part(module, shown, whole=True))
        live = {source.cell_at(node.start) for node in latest.values()}
        self._cells = [each for at, each in enumerate(source.cells) if at in live]
        return CellResults(results, page)


def _declarations(tree: Node) -> Iterator[Node]:
    """The file's parts, with a `var` for each variable, since each can be replaced on its own."""
    for node in tree.children:
        if node.kind != "vars":
            yield node
            continue
        for name in (names := declared_by(node)):
            single = Node("vars", [name])
            single.words = node.words
            single.children += [each for each in node.children if each not in names]
            yield single


def _key(node: Node) -> tuple[str, str]:
    return _NAME_SPACES.get(node.kind, "item"), (node.children or [node])[0].word


def _in_order(own: list[Node], earlier: list[Node]) -> list[Node]:
    """The cell's nodes, each after the earlier ones that it names; and every import."""
    unused: dict[str, list[Node]] = {}
    for node in earlier:
        unused.setdefault(_key(node)[1], []).append(node)
    done = dict.fromkeys(node for node in earlier if node.kind == "import")
    stack = own[::-1]
    while stack:
        # A `fairness` item takes membership and discrimination from `def S` and `def E`.
        words = words_in(stack[-1]) | ({"S", "E"} if stack[-1].kind == "fairness" else set())
        if word := min(words & unused.keys(), default=None):
            stack += unused.pop(word)
        else:
            done[stack.pop()] = None
    return list(done)
