"""A solver in a long-lived child process, which is killed and replaced when it overruns.

Solvers treat time limits as advice and swallow Ctrl-C; a process can always be stopped.
"""

from __future__ import annotations

import os
import subprocess
import sys
import threading
import weakref
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from math import inf
from queue import Empty, SimpleQueue
from time import monotonic
from typing import IO

from bl_verify.base import limits

_START_SECONDS = 60.0
_LIBRARY = {"win32": "libz3.dll", "darwin": "libz3.dylib"}.get(sys.platform, "libz3.so")


class NoAnswer(Exception):
    """The solver ran out of time or memory, or crashed. The message says which."""


class OutOfTime(NoAnswer):
    pass


def _command(engine: str) -> list[str]:
    script = [os.path.join(os.path.dirname(__file__), "worker.py"), engine]
    script.append(str(limits.SOLVER_MEGABYTES))
    if engine != "z3":
        return [sys.executable, "-P", *script]
    spec = find_spec("z3")
    folders = [os.path.join(p, "lib") for p in (spec and spec.submodule_search_locations) or ()]
    paths = [os.path.join(p, _LIBRARY) for p in (*folders, os.path.join(sys.prefix, "lib"))]
    return [sys.executable, "-I", "-S", *script, next(filter(os.path.exists, paths), _LIBRARY)]


class _Process:
    def __init__(self, engine: str) -> None:
        self.owner = os.getpid()
        self.ready = self.is_busy = False
        # The `set-logic` line of the last script, while z3 holds nothing else outside its scope.
        self.logic: str | None = None
        self.answers: SimpleQueue[bytes] = SimpleQueue()
        self._unread: list[bytes] = []
        # In a session of its own, Ctrl-C reaches only us, and we decide what happens to it.
        self.child = subprocess.Popen(
            _command(engine),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        threading.Thread(target=_relay, args=(self.child.stdout, self.answers), daemon=True).start()
        self.stop = weakref.finalize(self, _kill, self.child, self.owner)

    def send(self, text: str) -> None:
        self.is_busy = True
        with suppress(BrokenPipeError):  # A dead process is noticed when it gives no answer.
            if pipe := self.child.stdin:
                pipe.write(text.replace("\n", "\r").encode() + b"\n")
                pipe.flush()

    def has_spoken(self, seconds: float) -> bool:
        with suppress(Empty):
            if not self._unread:
                timeout = max(0, min(seconds, threading.TIMEOUT_MAX))
                self._unread.append(self.answers.get(timeout=timeout))
        return bool(self._unread)

    def answer(self, seconds: float) -> str:
        if not self.has_spoken(seconds):
            raise OutOfTime("the time ran out")
        line, self.is_busy = self._unread.pop(), False
        if not line.endswith(b"\n"):
            if not self.ready:
                raise NoAnswer("the solver did not start; reinstalling it may help")
            raise NoAnswer("the solver crashed or ran out of memory")
        return line.decode().replace("\r", "\n").strip()


def _relay(stream: IO[bytes], answers: SimpleQueue[bytes]) -> None:
    with stream:
        for line in stream:
            answers.put(line)
    answers.put(b"")


def _kill(child: subprocess.Popen[bytes], owner: int) -> None:
    if owner == os.getpid():
        child.kill()
        child.wait()
        with suppress(OSError):
            if child.stdin:
                child.stdin.close()


class Solver(threading.local):
    """One engine, `z3` or `cvc5`, with a process for each thread that uses it."""

    def __init__(self, engine: str) -> None:
        self.engine = engine
        self._process: _Process | None = None

    def start(self) -> _Process:
        """Start the process, if need be, without waiting for it."""
        process = self._process
        if process and process.is_busy:
            process.stop()
        if process is None or process.owner != os.getpid() or process.child.poll() is not None:
            process = self._process = _Process(self.engine)
        return process

    def check(
        self, script: str, command: str, seconds: float, pause: float = inf
    ) -> Generator[None, None, str]:
        """The output of a command on this script alone, whose first line sets its logic.

        If that takes `pause` seconds, it yields once, and the solver works on meanwhile.
        For a small script, a `reset` takes as long as the answer. Leaving a scope is quick.
        """
        logic, _, body = script.partition("\n")
        clear = "(pop 1)" if self.start().logic == logic else f"(reset){logic}"
        with self._asking(f"{clear}(push 1){body}{command}") as process:
            until = monotonic() + seconds
            if pause < seconds and not process.has_spoken(pause):
                yield
                if process is not self._process:
                    raise OutOfTime("the solver was needed for another question")
            answer = process.answer(until - monotonic())
        # After an error, the scope may not be there.
        process.logic = logic if answer in ("sat", "unsat") else None
        return answer

    def ask(self, text: str, seconds: float) -> str:
        """The solver's output for some commands. Waiting for it to start is not counted."""
        with self._asking(text) as process:
            return process.answer(seconds)

    @contextmanager
    def _asking(self, text: str) -> Iterator[_Process]:
        """A process that was sent this text. It is stopped if its answer is not read."""
        process = self.start()
        if not text.startswith("(get-value"):
            process.logic = None
        try:
            if not process.ready:
                process.answer(_START_SECONDS)
                process.ready = True
            process.send(text)
            yield process
        except BaseException:
            process.stop()
            raise


Z3, CVC5 = Solver("z3"), Solver("cvc5")
