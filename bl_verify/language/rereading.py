"""Loading files again after a change, with the work that still holds taken over."""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from bl_verify.base.errors import Place
from bl_verify.language.library import is_shipped
from bl_verify.language.modules import Loader, Module
from bl_verify.language.parser import Node
from bl_verify.language.recovery import Unparsed, parse_parts, parse_span
from bl_verify.language.source import Source, read_source

# By a file and an item's text: where that started, and its nodes.
_Trees = dict[tuple[Path, str], tuple[int, list[Node]]]
_READINGS_A_COLLECTION = 16


class Rereader(Loader):
    """One reading. It keeps the `earlier` one's library, and its tree of each unchanged item.

    `texts` stand in for files, by their real paths. `between` is called between items, and may
    raise to give up.
    """

    def __init__(
        self,
        earlier: Rereader | None = None,
        texts: Mapping[Path, str] | None = None,
        between: Callable[[], None] = lambda: None,
    ) -> None:
        super().__init__()
        self._texts, self._between = texts or {}, between
        self._finished: int = earlier._finished if earlier else 0
        self._stamps: dict[Path, object] = {}
        self._parsed: dict[Path, tuple[Source, Node, Sequence[Unparsed]]] = {}
        self._trees: _Trees = {}
        self._earlier_trees: _Trees = earlier._earlier_trees | earlier._trees if earlier else {}
        # The file that each `import` leads to, with its name.
        self.located: dict[Place | None, tuple[Path, str]] = {}
        if earlier:
            library = {path: x for path, x in earlier._stamps.items() if is_shipped(path)}
            if all(_stamp(path, self._texts) == stamp for path, stamp in library.items()):
                self._stamps = library
                self._loaded = {path: x for path, x in earlier._loaded.items() if path in library}

    def finish(self) -> None:
        """All files have been read, so the trees that none of them needed can go."""
        self._earlier_trees = {}
        # A scope is a cycle that holds its file's text, but too few objects to start a collection.
        self._finished += 1
        if self._finished % _READINGS_A_COLLECTION == 0:
            gc.collect()

    def is_stale(self, texts: Mapping[Path, str] | None = None) -> bool:
        """Whether a file that it read or looked for has changed since."""
        return any(_stamp(path, texts or {}) != stamp for path, stamp in self._stamps.items())

    def module_at(self, path: Path) -> Module | None:
        return self._loaded.get(Path(os.path.realpath(path)))

    def draft(self, path: str | os.PathLike[str], name: str | None = None) -> Module:
        self._exists(Path(path))  # By this name too, since a link may come to lead elsewhere.
        return super().draft(path, name)

    def parsed(self, path: Path, name: str) -> tuple[Source, Node, Sequence[Unparsed]]:
        def items_in(source: Source, start: int, end: int) -> list[Node]:
            self._between()
            key = path, source.text[start:end]
            if known := self._earlier_trees.get(key):
                nodes = [_moved(node, start - known[0]) for node in known[1]]
            else:
                nodes = parse_span(source, start, end)
            self._trees[key] = start, nodes
            return nodes

        if path not in self._parsed:
            self._exists(path)
            text = self._texts.get(path)
            source = read_source(path, name) if text is None else Source(name, text)
            self._parsed[path] = source, *parse_parts(source, items_in)
        return self._parsed[path]

    def _exists(self, path: Path) -> bool:
        return self._stamps.setdefault(path, _stamp(path, self._texts)) is not None

    def _between_items(self) -> None:
        self._between()

    def _locate(
        self, wanted: str, beside: str = "", place: Place | None = None
    ) -> tuple[Path, str]:
        self.located[place] = found = super()._locate(wanted, beside, place)
        return found


def _stamp(path: Path, texts: Mapping[Path, str]) -> object:
    """It differs after a change; None if there is no file."""
    try:
        if texts and (text := texts.get(Path(os.path.realpath(path)))) is not None:
            return text
        status = path.stat()
    except (OSError, ValueError):
        return None
    stamp = status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
    return stamp if path.is_file() else None


def _moved(root: Node, distance: int) -> Node:
    """A copy, since the earlier tree may still be in use."""
    if not distance:
        return root
    copies = [Node("", [])]
    originals = [root]
    for node, copy in zip(originals, copies, strict=True):
        copy.kind, copy.words = node.kind, node.words
        if node.start >= 0:
            copy.start, copy.end = node.start + distance, node.end + distance
        if node.children:
            copy.children = [Node("", []) for _ in node.children]
            originals += node.children
            copies += copy.children
    return copies[0]
