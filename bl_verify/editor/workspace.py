"""The files that an editor has open. One thread reads each after an edit, and reports on it."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic
from traceback import print_exception
from typing import NamedTuple, Protocol

from bl_verify.base.errors import InputError
from bl_verify.claims.runner.checks import checks_of
from bl_verify.claims.runner.decider import Decider, Pending
from bl_verify.claims.runner.execution import Run
from bl_verify.language.modules import Module
from bl_verify.language.rereading import Rereader

_POLL_SECONDS = 1.0
# Results are reported together, so that a large file leaves time for other work.
_LEAST_PAUSE_SECONDS, _PAUSE_FACTOR = 0.02, 4


class Buffer(NamedTuple):
    """`path` is real. A text that has never been saved has a made-up one."""

    uri: str
    path: Path
    text: str
    version: int


@dataclass(frozen=True, eq=False)
class Snapshot:
    """What is known of one version of a file. It has no `module` if it could not be read."""

    buffer: Buffer
    reader: Rereader
    errors: Sequence[InputError]
    module: Module | None = None
    asked: dict[str, list[Pending]] = field(default_factory=dict)


class Listener(Protocol):
    def syntax_errors(self, buffer: Buffer, errors: list[InputError]) -> None:
        """These come early, before the rest of the file is read."""

    def report(self, reading: Snapshot) -> None:
        """The file was read, or has more results."""

    def closed(self, uri: str) -> None: ...


class _Outdated(Exception):
    """There is a newer edit."""


class Workspace:
    def __init__(self, run: Run, explain: Run, listener: Listener) -> None:
        self._listener, self._explain = listener, explain
        self._changed = threading.Condition()
        self._buffers: dict[str, Buffer] = {}
        self._edited: dict[str, None] = {}  # The newest is last.
        self._readings: dict[str, Snapshot] = {}
        self._readers: dict[str, Rereader] = {}
        self._unsettled: set[str] = set()
        self._edits, self._has_results, self._is_closed = 0, False, False
        self._decider = Decider(run, self._on_result)
        threading.Thread(target=copy_context().run, args=(self._keep_up,), daemon=True).start()

    def put(self, uri: str, buffer: Buffer | None) -> None:
        """A file was opened or edited; with None, closed."""
        with self._changed:
            self._buffers.pop(uri, None)
            self._buffers.update({uri: buffer} if buffer else {})
            self._edited.pop(uri, None)
            self._edited[uri] = None
            self._edits += 1
            self._changed.notify_all()

    def buffer(self, uri: str) -> Buffer | None:
        return self._buffers.get(uri)

    def reading(self, uri: str, seconds: float) -> Snapshot | None:
        """That of the file's latest text, if it is ready within so long."""

        def current() -> Snapshot | None:
            found = self._readings.get(uri)
            return found if found and found.buffer is self._buffers.get(uri) else None

        with self._changed:
            self._changed.wait_for(
                lambda: self._is_closed or uri not in self._buffers or current(), seconds
            )
            return current()

    def explained(self, asked: list[Pending], seconds: float) -> list[Pending]:
        """Those that have passed, with their explanations if those are ready within so long."""
        passed = [each.check for each in asked if getattr(each.outcome(), "ok", False)]
        more = self._decider.want(self._explain, passed, self._explain)
        with self._changed:
            self._changed.wait_for(lambda: all(each.is_settled for each in more), seconds)
        ready = {each.check.logic: each for each in more if each.is_settled}
        return [ready.get(each.check.logic, each) for each in asked]

    def texts(self) -> dict[Path, str]:
        with self._changed:
            return {each.path: each.text for each in self._buffers.values()}

    def uri_of(self, path: Path) -> str:
        """An open file keeps the editor's spelling, with its links and its drive letter."""
        real = Path(os.path.realpath(path))
        with self._changed:
            return next((x.uri for x in self._buffers.values() if x.path == real), real.as_uri())

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        self._decider.close()

    def _on_result(self) -> None:
        with self._changed:
            self._has_results = True
            self._changed.notify_all()

    def _keep_up(self) -> None:
        while not self._is_closed:
            with self._changed:
                self._changed.wait_for(lambda: self._edited or self._has_results, _POLL_SECONDS)
                uri = self._edited.popitem()[0] if self._edited else None
            try:
                if uri:
                    self._read(uri)
                else:
                    self._report_results()
                self._note_stale()
            except Exception as error:  # A fault of ours must not end the reports.
                print_exception(error)

    def _note_stale(self) -> None:
        """A file is read again if one that it imports changes, in the editor or on the disk."""
        texts = self.texts()
        for uri, reading in list(self._readings.items()):
            own = {reading.buffer.path: reading.buffer.text}
            if uri not in self._edited and self._readers[uri].is_stale(texts | own):
                with self._changed:
                    self._edited = {uri: None} | self._edited

    def _report_results(self) -> None:
        with self._changed:
            began, has_results, self._has_results = monotonic(), self._has_results, False
        for uri in list(self._unsettled) if has_results else ():
            self._report(self._readings[uri])
        pause = max(_LEAST_PAUSE_SECONDS, _PAUSE_FACTOR * (monotonic() - began))
        with self._changed:
            self._changed.wait_for(lambda: self._edited, pause)

    def _report(self, reading: Snapshot) -> None:
        uri = reading.buffer.uri
        is_settled = all(each.is_settled for asked in reading.asked.values() for each in asked)
        (self._unsettled.discard if is_settled else self._unsettled.add)(uri)
        self._listener.report(reading)

    def _read(self, uri: str) -> None:
        with self._changed:
            buffer, edits, texts = self._buffers.get(uri), self._edits, self.texts()
        if buffer is None:
            self._decider.want(uri, [])
            self._readings.pop(uri, None)
            self._readers.pop(uri, None)
            self._unsettled.discard(uri)
            self._listener.closed(uri)
            return

        def between() -> None:
            if self._edits != edits:
                raise _Outdated

        with suppress(_Outdated):
            reading = self._reading(buffer, texts, between)
            with self._changed:
                self._readings[uri] = reading
                self._changed.notify_all()
            self._report(reading)
            return
        with self._changed:
            self._edited = {uri: None} | self._edited if uri not in self._edited else self._edited

    def _reading(
        self, buffer: Buffer, texts: dict[Path, str], between: Callable[[], None]
    ) -> Snapshot:
        uri, path, text, _ = buffer
        self._readers[uri] = reader = Rereader(
            self._readers.get(uri), texts | {path: text}, between
        )
        try:
            if unparsed := reader.parsed(path, path.name)[2]:
                self._listener.syntax_errors(buffer, [part.error for part in unparsed])
            module = reader.draft(path, path.name)
            checks = list(checks_of(module))
        except _Outdated:
            raise
        except Exception as error:
            self._decider.want(uri, [])
            return Snapshot(buffer, reader, [as_input_error(error)])
        reader.finish()
        reading = Snapshot(buffer, reader, module.errors, module)
        for each in self._decider.want(uri, checks):
            reading.asked.setdefault(label(each.check.kind, each.check.name), []).append(each)
        return reading


def label(kind: str, name: str) -> str:
    """An item's key in `Snapshot.asked`. Only a t-norm can share its name with another item."""
    return f"tnorm {name}" if kind.startswith("tnorm") else name


def as_input_error(error: Exception) -> InputError:
    if isinstance(error, InputError):
        return error
    return InputError(f"a fault in bl-verify: {error!r:.300}", hint="`check` shows its traceback")
