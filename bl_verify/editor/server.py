"""The Language Server Protocol, on pygls: its requests, answered from the workspace."""

from __future__ import annotations

import gc
import os
import re
import sys
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.io_ import StdoutWriter
from pygls.io_ import run as read_messages
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from bl_verify.base.children import take_input
from bl_verify.base.errors import InputError, Place
from bl_verify.base.version import VERSION
from bl_verify.claims.runner.execution import Run
from bl_verify.editor import colours, names, verdicts
from bl_verify.editor.positions import Positions
from bl_verify.editor.workspace import Buffer, Snapshot, Workspace, label
from bl_verify.language.modules import Module
from bl_verify.language.parser import place_of

# How long a request waits for its file to be read.
_PATIENCE_SECONDS = 10.0
# How long a hover waits for an explanation. A later one shows it, if it comes after that.
_SECONDS_TO_EXPLAIN = 3.0
_SYMBOLS = {
    "var": types.SymbolKind.Variable,
    "def": types.SymbolKind.Function,
    "tnorm": types.SymbolKind.Operator,
    "fairness": types.SymbolKind.Class,
}
_COMPLETIONS = {
    **dict.fromkeys(("var", "local"), types.CompletionItemKind.Variable),
    **dict.fromkeys(("def", "function"), types.CompletionItemKind.Function),
    "keyword": types.CompletionItemKind.Keyword,
    "file": types.CompletionItemKind.File,
}


def serve(run: Run, explain: Run) -> None:
    """Messages are read in this thread, with no event loop, so that a signal ends it at once."""
    requests = take_input() if sys.platform == "win32" else sys.stdin.buffer
    server = Server(run, explain)
    gc.freeze()  # The protocol's many classes would slow each collection.
    with closing(server.files), closing(_Output(sys.stdout.buffer)) as output:
        server.protocol.set_writer(output)
        with suppress(BrokenPipeError):
            read_messages(threading.Event(), requests, server.protocol)


class _Output(StdoutWriter):
    """Several threads write, and none may as the interpreter ends. The stream stays open."""

    _lock, _is_closed = threading.Lock(), False

    def write(self, data: bytes) -> None:
        with self._lock:
            if not self._is_closed:
                super().write(data)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True


class Server(LanguageServer):
    def __init__(self, run: Run, explain: Run) -> None:
        super().__init__("bl-verify", VERSION, types.TextDocumentSyncKind.Full)
        # By file: the text, version and diagnostics that were last sent.
        self._sent: dict[str, tuple[Buffer, list[types.Diagnostic]]] = {}
        self.files = Workspace(run, explain, self)
        self._on(types.TEXT_DOCUMENT_DID_OPEN, self._edited)
        self._on(types.TEXT_DOCUMENT_DID_CHANGE, self._edited)
        self._on(types.TEXT_DOCUMENT_DID_CLOSE, lambda x: self.files.put(x.text_document.uri, None))
        self._answer(types.TEXT_DOCUMENT_HOVER, self._hover)
        self._answer(types.TEXT_DOCUMENT_DEFINITION, self._definition)
        self._answer(types.TEXT_DOCUMENT_COMPLETION, self._completion, types.CompletionOptions())
        self._answer(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, self._outline)
        self._answer(types.TEXT_DOCUMENT_INLAY_HINT, self._hints)
        self._answer(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, self._colours, colours.LEGEND)

    def _on(self, method: str, handle: Callable[[Any], None]) -> None:
        self.feature(method)(lambda params: handle(params))  # pygls marks it, so it is no method.

    def _answer(
        self, method: str, handle: Callable[[Any, Snapshot, Module], Any], options: Any = None
    ) -> None:
        """In a thread of its own, once the file's latest text has been read."""

        def answer(params: Any) -> Any:
            reading = self.files.reading(params.text_document.uri, _PATIENCE_SECONDS)
            return handle(params, reading, reading.module) if reading and reading.module else None

        self.feature(method, options)(self.thread()(answer))

    def _positions(self, text: str) -> Positions:
        encoding = self.workspace.position_encoding or "utf-16"
        return Positions(text, str(getattr(encoding, "value", encoding)))

    def _edited(self, params: Any) -> None:
        uri, version = params.text_document.uri, params.text_document.version
        path = to_fs_path(uri) or re.sub(r"\W", "-", uri)
        text = self.workspace.get_text_document(uri).source
        self.files.put(uri, Buffer(uri, Path(os.path.realpath(path)), text, version))
        # pygls keeps a future for each notification, and would never drop it.
        futures = getattr(self.protocol, "_request_futures", {})
        for key in [key for key, future in list(futures.items()) if future.done()]:
            futures.pop(key, None)

    def syntax_errors(self, buffer: Buffer, errors: list[InputError]) -> None:
        positions = self._positions(buffer.text)
        found = [verdicts.diagnostic(x, positions.range(x.place or Place(""))) for x in errors]
        if sent := self._sent.get(buffer.uri):  # The others stay, so that they do not flicker.
            kept = verdicts.carried_over(sent[1], sent[0].text, buffer.text)
            found += [each for each in kept if each not in found[: len(errors)]]
        self._publish(buffer, found)

    def report(self, reading: Snapshot) -> None:
        found = verdicts.diagnostics(reading, self._positions(reading.buffer.text))
        self._publish(reading.buffer, list(islice(found, verdicts.MOST_DIAGNOSTICS)))
        workspace = self.client_capabilities.workspace
        if workspace and workspace.inlay_hint and workspace.inlay_hint.refresh_support:
            self.workspace_inlay_hint_refresh(None)

    def closed(self, uri: str) -> None:
        self._sent.pop(uri, None)
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))

    def _publish(self, buffer: Buffer, found: list[types.Diagnostic]) -> None:
        if self._sent.get(buffer.uri) != (buffer, found):
            self._sent[buffer.uri] = buffer, found
            params = types.PublishDiagnosticsParams(buffer.uri, found, buffer.version)
            self.text_document_publish_diagnostics(params)

    def _hover(self, params: Any, reading: Snapshot, module: Module) -> types.Hover | None:
        positions = self._positions(reading.buffer.text)
        name = names.word_at(positions.place(params.position))
        if not (name and (found := names.declaration_of(module, name))):
            return None
        parts = [_fenced(found.written(), "bl")]
        if found.module is not module:
            parts.append(_fenced(f"from {found.module.name}"))
        elif found.kind not in (*names.VALUES, "local"):
            asked = reading.asked.get(label(found.kind, found.word), [])
            asked = self.files.explained(asked, _SECONDS_TO_EXPLAIN)
            parts.insert(0, _fenced(verdicts.details(asked) or "not checked"))
        content = types.MarkupContent(types.MarkupKind.Markdown, "\n\n".join(parts))
        return types.Hover(content, positions.range(name))

    def _definition(self, params: Any, reading: Snapshot, module: Module) -> types.Location | None:
        place = self._positions(reading.buffer.text).place(params.position)
        for node in names.path_to(module, place)[:1]:
            if file := reading.reader.located.get(place_of(node, module.scope.source)):
                start = types.Position(0, 0)
                return types.Location(self.files.uri_of(file[0]), types.Range(start, start))
        name = names.word_at(place)
        if not (name and (found := names.declaration_of(module, name))):
            return None
        home, source = found.module, found.module.scope.source
        text = reading.buffer.text if home is module else self.files.texts().get(home.path)
        span = self._positions(text or source.text).range(place_of(found.name, source))
        uri = reading.buffer.uri if home is module else self.files.uri_of(home.path)
        return types.Location(uri, span)

    def _completion(self, params: Any, reading: Snapshot, module: Module) -> types.CompletionList:
        positions = self._positions(reading.buffer.text)
        place = positions.place(params.position)
        items = []
        for word, found in names.completions(module, place).items():
            kind = found if isinstance(found, str) else found.kind
            item = types.CompletionItem(word, detail=kind)
            item.kind = _COMPLETIONS.get(kind, types.CompletionItemKind.Constant)
            if kind == "file":  # An editor would replace only what follows the slash.
                column = (place.text or "").rfind('"', 0, (place.column or 1) - 1) + 2
                start = positions.position(place.line or 1, column)
                item.text_edit = types.TextEdit(types.Range(start, params.position), word)
            elif kind == "def" and not isinstance(found, str):
                item.documentation = found.written()
            items.append(item)
        return types.CompletionList(False, items)

    def _outline(self, _: Any, reading: Snapshot, module: Module) -> list[types.DocumentSymbol]:
        positions, source = self._positions(reading.buffer.text), module.scope.source
        symbols = []
        for found in names.declared_in(module):
            ends = (source.place(at, at) for at in found.span())
            whole = types.Range(*(positions.position(x.line or 1, x.column or 1) for x in ends))
            kind = _SYMBOLS.get(found.kind, types.SymbolKind.Constant)
            name = positions.range(place_of(found.name, source))
            symbols.append(types.DocumentSymbol(found.word, kind, whole, name, detail=found.kind))
        return symbols

    def _hints(self, params: Any, reading: Snapshot, module: Module) -> list[types.InlayHint]:
        """Each item's verdicts, at the end of its first line."""
        positions, hints = self._positions(reading.buffer.text), []
        first, last = (positions.place(x).line or 1 for x in (params.range.start, params.range.end))
        for found in (x for x in names.declared_in(module) if x.kind not in names.VALUES):
            if first <= (line := place_of(found.name, module.scope.source).line or 1) <= last:
                text = verdicts.summary(reading.asked.get(label(found.kind, found.word), []))
                hints.append(types.InlayHint(positions.code_on(line).end, text, padding_left=True))
        return hints

    def _colours(self, _: Any, reading: Snapshot, module: Module) -> types.SemanticTokens:
        return colours.semantic_tokens(self._positions(reading.buffer.text))


def _fenced(text: str, language: str = "") -> str:
    """Users' text stays text, whatever backticks it has."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
