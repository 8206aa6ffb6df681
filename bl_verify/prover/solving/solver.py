"""A solver in a long-lived child process, which is killed and replaced when it overruns.

Solvers treat limits as advice and swallow Ctrl-C; a process can always be stopped.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
import threading
import weakref
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from math import ceil, inf
from queue import Empty, SimpleQueue
from time import perf_counter
from typing import IO, NamedTuple

from bl_verify.base import budget, limits
from bl_verify.base.children import start_python
from bl_verify.prover.solving.worker import AFRESH, PATIENCE, STALLED

_START_SECONDS = 60.0
# On Windows, Ctrl-C does not end a wait. It is noticed between two.
_WAIT_SECONDS = 0.2
# Kills a process once its own input ends, which is when we do.
_GUARD = "import os, sys; sys.stdin.buffer.read(); os.kill(int(sys.argv[1]), 9)"
_LIBRARY = {"win32": "libz3.dll", "darwin": "libz3.dylib"}.get(sys.platform, "libz3.so")
# z3 counts its steps in 32 bits. It does not count those of reading a script.
_MOST_STEPS, _STEPS_A_QUERY, _STEPS_A_CHARACTER = 2**32, 1_000, 1 / 4
# In a long linear script, z3's steps are quicker. Up to so many of them count as one.
_LONG_SCRIPT, _MOST_WORTH = 16_000, 8
# On some polynomials z3 works for long without counting. It is stopped once it has had so many
# times the processor time that its steps usually take, and so many seconds more.
_SLOWEST, _SPARE_SECONDS = 2.5, 0.1
_LONG_RUN = budget.SECOND / 10
# A short linear script first goes to z3's standing solver, for so many steps. That need not be set
# up each time, and goes on from where it was when a script grows. Its older simplex is the quicker.
_STANDING, _SHORT_SCRIPT, _STEPS_STANDING = "(check-sat)", 12_000, 30_000
_SIMPLEX = {True: 2, False: 6}
# One claim often asks the same in each logic. So many answers are kept, to scripts up to so long.
_MOST_KEPT, _LONGEST_KEPT = 200, 20_000
_COUNTED = re.compile(r"\(:rlimit (\d+)\)\s+(sat|unsat|unknown)\s+\(:rlimit (\d+)\)")


class NoAnswer(Exception):
    """The solver failed. The message says how, after the words "the solver"."""


class GaveUp(NoAnswer):
    pass


class OutOfTime(NoAnswer):
    pass


def _arguments(engine: str) -> list[str]:
    script = [os.path.join(os.path.dirname(__file__), "worker.py"), engine]
    script.append(str(limits.SOLVER_MEGABYTES))
    if engine != "z3":
        return ["-P", *script]
    spec = find_spec("z3")
    folders = [os.path.join(p, "lib") for p in (spec and spec.submodule_search_locations) or ()]
    paths = [os.path.join(p, _LIBRARY) for p in (*folders, os.path.join(sys.prefix, "lib"))]
    return ["-I", "-S", *script, next(filter(os.path.exists, paths), _LIBRARY)]


class _Process:
    def __init__(self, engine: str) -> None:
        self.owner = os.getpid()
        self.ready = False
        # The last script, while z3 holds nothing else.
        self.script = ""
        self.answers: SimpleQueue[bytes] = SimpleQueue()
        self.child = start_python(*_arguments(engine))
        threading.Thread(target=_relay, args=(self.child.stdout, self.answers), daemon=True).start()
        guards: list[subprocess.Popen[bytes]] = []
        self.stop = weakref.finalize(self, _kill, self.child, guards, self.owner)
        if engine == "cvc5":
            guards.append(start_python("-I", "-S", "-c", _GUARD, str(self.child.pid)))

    def send(self, text: str) -> None:
        with suppress(OSError):  # A dead process is noticed when it gives no answer.
            if pipe := self.child.stdin:
                pipe.write(text.replace("\n", "\r").encode() + b"\n")
                pipe.flush()

    def answer(self, seconds: float) -> str:
        line = self._line(perf_counter() + seconds)
        if line.endswith(b"\n"):
            return line.decode().replace("\r", "\n").strip()
        if self.child.wait() == STALLED:
            raise OutOfTime("ran out of time")
        if not self.ready:
            raise NoAnswer("did not start; reinstalling it may help")
        raise NoAnswer("crashed or ran out of memory")

    def _line(self, deadline: float) -> bytes:
        while True:
            left = deadline - perf_counter()
            with suppress(Empty):
                return self.answers.get(timeout=max(0, min(left, _WAIT_SECONDS)))
            if left <= _WAIT_SECONDS:
                raise OutOfTime("ran out of time")


def _relay(stream: IO[bytes], answers: SimpleQueue[bytes]) -> None:
    with stream:
        for line in stream:
            answers.put(line)
    answers.put(b"")


def _kill(
    child: subprocess.Popen[bytes], guards: list[subprocess.Popen[bytes]], owner: int
) -> None:
    if owner == os.getpid():
        for guard in guards:  # First, since the child's number may soon be another process's.
            with guard:
                guard.kill()
        child.kill()
        child.wait()
        with suppress(OSError):
            if child.stdin:
                child.stdin.close()


def _is_linear(script: str) -> bool:
    return script.startswith("(set-logic QF_LRA)")


class _Reply(NamedTuple):
    """`values` has those that were read from the model."""

    satisfiable: bool
    steps: float
    values: dict[str, str]


class Solver(threading.local):
    """One engine, `z3` or `cvc5`, with a process for each thread that uses it."""

    def __init__(self, engine: str) -> None:
        self.engine = engine
        self._process: _Process | None = None
        self._is_to_forget = self._wants_cores = False
        self._replies: dict[tuple[str, str], _Reply] = {}
        self._hard = deque[str](maxlen=8)
        self._last = "", "", _Reply(False, 0, {})

    def start(self) -> _Process:
        """Start the process, if need be, without waiting for it."""
        process = self._process
        if process is None or process.owner != os.getpid() or process.child.poll() is not None:
            if process:
                process.stop()
            process = self._process = _Process(self.engine)
        return process

    def forget(self) -> None:
        """z3's models depend on what it was asked before. The next ones are not to."""
        self._is_to_forget = True
        self._replies.clear()
        self._hard.clear()

    def is_satisfiable(self, script: str, tactic: str) -> bool:
        """z3's answer within the budget. The script's first line sets its logic."""
        if reply := self._replies.get((script, tactic)):
            budget.check(reply.steps)
        else:
            began = budget.spent()
            reply = _Reply(self._answer(script, tactic), budget.spent() - began, {})
            if len(script) <= _LONGEST_KEPT:
                self._replies[script, tactic] = reply
            if len(self._replies) > _MOST_KEPT:
                del self._replies[next(iter(self._replies))]
        self._last = script, tactic, reply
        return reply.satisfiable

    def _answer(self, script: str, tactic: str) -> bool:
        if _is_linear(script) and len(script) <= _SHORT_SCRIPT and script not in self._hard:
            with budget.allow(_STEPS_STANDING), suppress(budget.Exhausted, GaveUp):
                return self._checked(script, _STANDING)
            budget.check()
            self._hard.append(script)
        return self._checked(script, f"(check-sat-using {tactic})")

    def _loading(self, script: str, check: str) -> str:
        """The commands after which z3 holds this script and nothing else.

        For a small script, a `reset` takes as long as the answer. Leaving a scope is quick.
        """
        held, (logic, _, body) = self.start().script, script.partition("\n")
        if self._is_to_forget or self._wants_cores or not held.startswith(f"{logic}\n"):
            clear = AFRESH if self._is_to_forget else "(reset)"
            simplex = _SIMPLEX[_is_linear(script)]
            cores = f"(set-option :produce-unsat-cores {str(self._wants_cores).lower()})"
            return f"{clear}{cores}(set-option :smt.arith.solver {simplex}){logic}(push 1){body}"
        if check == _STANDING and script.startswith(held):
            return script[len(held) :]
        return f"(pop 1)(push 1){body}"

    def _checked(self, script: str, check: str) -> bool:
        loading = self._loading(script, check)
        budget.check(_STEPS_A_QUERY + _STEPS_A_CHARACTER * len(loading))
        worth = min(_MOST_WORTH, max(1, len(script) / _LONG_SCRIPT)) if _is_linear(script) else 1
        steps = max(1, budget.steps_left()) * worth
        limit, patience = 0, inf
        if steps < _MOST_STEPS:
            limit, patience = ceil(steps), _SLOWEST * steps / budget.SECOND + _SPARE_SECONDS
        check = f"(set-option :rlimit {limit}){check}(set-option :rlimit 0)"
        text = f"{loading}(get-info :rlimit){check}(get-info :rlimit)"
        # Unless z3 answers, what it was left with depends on where it was stopped.
        self._is_to_forget = True
        try:
            output = self.ask(f"{PATIENCE}{patience}\n{text}", budget.seconds_left())
        except OutOfTime:
            output = None
        # Anything more than the bare word, such as an error before it, is no answer.
        if output is not None and not (match := _COUNTED.fullmatch(output)):
            self.start().stop()
            raise NoAnswer(f"failed: {output[:200]}")
        if output is None or not match:
            budget.spend(limit / worth + 1)
            raise budget.Exhausted
        taken = (int(match[3]) - int(match[1])) % _MOST_STEPS
        budget.spend(min(taken, limit or inf) / worth + 1)
        if match[2] == "unknown":
            budget.check()
            with suppress(NoAnswer):  # Memory that z3 ran out of is not all given back.
                if "memory" in self.ask("(get-info :reason-unknown)", budget.seconds_left()):
                    self.start().stop()
            raise GaveUp(", or ran out of memory")
        self._is_to_forget, self.start().script = False, script
        return match[2] == "sat"

    def core(self, script: str, tactic: str) -> list[str] | None:
        """Named assertions that, with the others, have no model; None if the script has one."""
        self._wants_cores = True
        try:
            return (
                None
                if self._answer(script, tactic)
                else self._read("(get-unsat-core)")[1:-1].split()
            )
        finally:
            self._wants_cores, self.start().script = False, ""

    def values(self, wanted: list[str]) -> str:
        """The values of these terms, in a model of the last script."""
        (script, tactic, reply), terms = self._last, " ".join([*wanted, "0.0"])
        if terms not in reply.values:
            if self.start().script != script:
                self._answer(script, tactic)
            reply.values[terms] = self._read(f"(get-value ({terms}))")
        budget.spend(_STEPS_A_QUERY / 4 + len(reply.values[terms]))
        return reply.values[terms]

    def _read(self, command: str) -> str:
        try:
            text = self.ask(command, budget.seconds_left())
        except OutOfTime:
            raise budget.Exhausted from None
        if "(error" in text:
            raise NoAnswer(f"failed: {text[:200]}")
        return text

    def ask(self, text: str, seconds: float) -> str:
        """The solver's output for some commands. If it is not read, the solver is stopped."""
        process = self.start()
        if not text.startswith("(get-value"):
            process.script = ""
        try:
            if not process.ready:
                process.answer(_START_SECONDS)
                process.ready = True
            process.send(text)
            return process.answer(seconds)
        except BaseException:
            process.stop()
            raise


Z3, CVC5 = Solver("z3"), Solver("cvc5")


@contextmanager
def run_of(seconds: float) -> Iterator[None]:
    """A run with this time-out. One that might have been cut short leaves no trace in z3."""
    with budget.timeout(seconds):
        try:
            yield
        finally:
            if budget.spent() > _LONG_RUN or budget.is_exhausted():
                Z3.forget()
