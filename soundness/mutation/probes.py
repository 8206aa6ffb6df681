"""Running a mutant against the probes that reach its lines, in a forked process."""

from __future__ import annotations

import gc
import os
import resource
import signal
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from multiprocessing import RawValue
from time import process_time
from types import ModuleType
from typing import NamedTuple

from soundness.mutation.mutants import Mutant, NotMade

# For one probe. One that hangs has noticed the mutant.
_CPU_SECONDS, _SECONDS, _BYTES = 4, 60, 3 << 30


class WrongVerdict(Exception):
    pass


class Probe(NamedTuple):
    """A test or a claim. `run` raises if it notices something."""

    name: str
    run: Callable[[], object]


class Failure(NamedTuple):
    """If it is `wrong`, the probe raised `WrongVerdict`; otherwise it failed, crashed or hung."""

    probe: Probe
    wrong: bool


def forgetting() -> Callable[[], None]:
    """It empties the package's caches, but for the parser's, since they would hide a change."""
    gc.unfreeze()
    kind = type(cache(print))
    found = [x for x in gc.get_objects() if type(x) is kind and _is_cached(x.__module__ or "")]

    def forget() -> None:
        for each in found:
            each.cache_clear()

    return forget


def _is_cached(module: str) -> bool:
    return module.startswith("bl_verify.") and module != "bl_verify.language.parser"


class Bench:
    """The probes, with the lines that each runs as things are. Then each must pass."""

    def __init__(self, modules: Sequence[ModuleType], probes: Iterable[Probe]) -> None:
        self._files = {module.__file__ for module in modules}
        self._forget = forgetting()
        self.seconds: dict[Probe, float] = {}
        self._lines = {probe: self._traced(probe) for probe in probes}
        forgetting()()  # The probes may have imported more.
        gc.freeze()
        if failure := first_failure(None, [*self._lines][:3]):
            raise RuntimeError(f"{failure.probe.name} fails in a forked process, with no mutant")

    def _traced(self, probe: Probe) -> dict[str, set[int]]:
        reached: dict[str, set[int]] = {}

        def note(frame, *_):
            reached.setdefault(frame.f_code.co_filename, set()).add(frame.f_lineno)
            return note

        self._forget()
        sys.settrace(lambda frame, *_: note if frame.f_code.co_filename in self._files else None)
        began = process_time()
        try:
            probe.run()
        finally:
            sys.settrace(None)
        self.seconds[probe] = process_time() - began
        return reached

    def reaching(self, mutant: Mutant) -> list[Probe]:
        file, lines = mutant.module.__file__, set(mutant.lines)
        return [x for x, ran in self._lines.items() if not lines.isdisjoint(ran.get(file, ()))]


def first_failure(mutant: Mutant | None, probes: Sequence[Probe]) -> Failure | None:
    """It raises `NotMade` if the mutant does, since no probe has then noticed anything."""
    passed, wrong, unmade = RawValue("i", 0), RawValue("b", 0), RawValue("b", 0)
    if probes and not (child := os.fork()):
        try:
            resource.setrlimit(resource.RLIMIT_AS, (_BYTES, _BYTES))
            if mutant:
                mutant.install()
            for probe in probes:
                signal.setitimer(signal.ITIMER_VIRTUAL, _CPU_SECONDS)
                signal.alarm(_SECONDS)
                probe.run()
                passed.value += 1
        except WrongVerdict:
            wrong.value = 1
        except NotMade:
            unmade.value = 1
        finally:
            os._exit(0)
    if probes:
        os.waitpid(child, 0)
    if unmade.value:
        raise NotMade
    return Failure(probes[passed.value], bool(wrong.value)) if probes[passed.value :] else None
