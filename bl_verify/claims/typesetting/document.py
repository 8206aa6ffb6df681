"""Files and their results as blocks, in the order in which they were written."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from bl_verify.claims.results.result import Result
from bl_verify.claims.typesetting.blocks import Block, Code, Entry, Heading, Line, marked
from bl_verify.claims.typesetting.comments import Comments
from bl_verify.claims.typesetting.findings import findings
from bl_verify.claims.typesetting.lines import Lines, Placed
from bl_verify.claims.typesetting.names import Names
from bl_verify.claims.typesetting.sources import DEFINING, Sources, Written
from bl_verify.language.items import terms_of
from bl_verify.language.modules import Module
from bl_verify.language.parser import Node
from bl_verify.logic.biases import has_truth_values
from bl_verify.logic.items import Axiom, Claim, Fairness, Lemma
from bl_verify.logic.populations import is_attribute
from bl_verify.logic.terms import Term, is_real, subterms

_MARGIN = 200  # How much of its first and last line is shown around an item.
_TO_LINE_END = re.compile(rf"(?:(?:\s|#.*+)*+qed\b)?.{{0,{_MARGIN}}}")
_KINDS = {
    "def": "Definition",
    "tnorm_item": "T-norm",
    "claim": "Claim",
    "refute": "Non-theorem",
    "fairness": "Fairness definition",
    "axiom": "Axiom",
    "lemma": "Lemma",
}


class Document:
    """The items of these files that have results, and all that a reader needs for them.

    If every item has one, the files are given whole.
    """

    def __init__(self, modules: list[Module], results: Iterable[Result]) -> None:
        self._modules, self._sources = modules, Sources(modules)
        self._results: dict[tuple[str | None, str, bool], list[Result]] = {}
        for result in results:
            key = result.file, result.name, result.kind == "tnorm"
            self._results.setdefault(key, []).append(result)
        trees = [m.tree for m in self._sources.modules if m in modules or not m.scope.shipped]
        names = Names(trees)
        self._lines = cache(lambda module: Lines(module.scope, names))
        self._comments = cache(lambda module: Comments(module.scope.source, module.tree))

    def blocks(self) -> Iterator[Block]:
        written = [Written(m, node) for m in self._modules for node in m.tree.all(*_KINDS)]
        checked = [each for each in written if self._results_of(each)]
        whole = all(self._results_of(each) for each in written if each.node.kind not in DEFINING)
        needed = self._sources.closure(written if whole else checked)
        built_in = [each.module for each in needed if each.module not in self._sources.modules]
        for module in dict.fromkeys([*built_in, *self._sources.modules]):
            imported = [each for each in needed if each.module is module]
            if imported and module not in self._modules:
                yield Heading(["From ", Code(module.name)], is_file=True)
                yield from map(self._entry, imported)
        for module in self._modules:
            if nodes := {each.node for each in needed if each.module is module}:
                yield Heading([Code(module.name)], is_file=True)
                yield from self.part(module, nodes, whole)

    def part(self, module: Module, nodes: set[Node], whole: bool) -> Iterator[Block]:
        """These nodes, with the file's opening comment and the sections that they are in."""
        waiting: list[Block] = []
        comments, in_order = self._comments(module), sorted(module.tree.children, key=_start)
        for at, node in enumerate([*in_order, None]):
            for block in comments.before[node]:
                if isinstance(block, Heading) and not whole:
                    waiting.clear()
                if not at and not waiting and not isinstance(block, Heading):
                    yield block
                else:
                    waiting.append(block)
            if node in nodes or whole:
                yield from waiting
                waiting.clear()
            if node and node in nodes:
                yield self._entry(Written(module, node))

    def _results_of(self, written: Written) -> list[Result]:
        if written.node.kind == "def":
            return []
        key = written.module.name, written.name, written.node.kind == "tnorm_item"
        return self._results.get(key, [])

    def _entry(self, written: Written) -> Entry:
        module, node = written
        lines, comments = self._lines(module), self._comments(module)
        results, statement = self._results_of(written), list(lines.statement(node))
        placed = _annotated([*statement, *lines.proof(node)], comments.beside[node])
        used = self._sources.closure([written]) if results else []
        return Entry(
            kind=_KINDS[node.word if node.kind == "claim" else node.kind],
            name=written.name,
            file=module.name,
            scope=lines.scope(node),
            comment=[paragraph.text for paragraph in comments.above[node]],
            statement=[*lines.ranges(_declared_in(written)), *placed[: len(statement)]],
            proof=placed[len(statement) :] if results else [],
            where=list(self._where([each for each in used[::-1] if each != written])),
            findings=findings(results, lines.text),
            source=_whole_lines(module.scope.source.text, node),
        )

    def _where(self, used: list[Written]) -> Iterator[Line]:
        """If two files define one name, each definition says which file it is in."""
        names = [each.name for each in used if each.node.kind == "def"]
        is_unclear = len(names) > len({*names})
        for written in (each for each in used if each.node.kind in DEFINING):
            node, lines = written.node, self._lines(written.module)
            aside = ["in ", Code(written.module.name)] if is_unclear else []
            if node.kind != "def":
                aside = [f"in {written.name}", *lines.scope(node)]
            yield from (line._replace(aside=aside) for _, line in lines.statement(node))


def _declared_in(written: Written) -> list[Term]:
    """Its events and its random and real variables, with those of the definitions that it uses."""
    roots: list[Term] = []
    own = () if written.node.kind in DEFINING else written.module.items
    for item in (each for each in own if each.name == written.name):
        if isinstance(item, Claim):
            roots += terms_of(item.statements[-1], item.general)
        elif isinstance(item, Fairness):
            roots += (has_truth_values(item), *item.assumptions)
        elif isinstance(item, Axiom | Lemma):
            roots.append(item.formula)
    return [x for x in subterms(*roots) if is_real(x) or is_attribute(x)]


def _whole_lines(text: str, node: Node) -> str:
    """A node leaves out the words that open and close it."""
    start = max(text.rfind("\n", 0, node.start) + 1, node.start - _MARGIN)
    rest = _TO_LINE_END.match(text, node.end)
    return text[start : rest.end() if rest else node.end]


def _start(node: Node) -> int:
    return node.start


def _annotated(placed: Sequence[Placed], comments: list[tuple[int, str]]) -> list[Line]:
    """Each comment goes to the last line that starts before it."""
    lines = [line for _, line in placed]
    starts = sorted((start, at) for at, (start, _) in enumerate(placed))
    for position, words in comments:
        _, at = starts[max(0, bisect_right(starts, (position, 0)) - 1)]
        aside = lines[at].aside
        lines[at] = lines[at]._replace(aside=[*aside, "; " if aside else "", *marked(words)])
    return lines
