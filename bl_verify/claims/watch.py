"""Checking files again each time that they are saved."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from functools import partial
from threading import Event

from bl_verify.base.errors import InputError
from bl_verify.base.limits import DEFAULT_TIMEOUT
from bl_verify.base.progress import Progress
from bl_verify.claims.check import listed_paths
from bl_verify.claims.results.outcome import Results
from bl_verify.claims.results.result import Result
from bl_verify.claims.runner.checks import collect_from, files_to_check
from bl_verify.claims.runner.cross_check import with_cross_check
from bl_verify.claims.runner.decider import Decider, Pending
from bl_verify.claims.runner.execution import within
from bl_verify.claims.runner.extras import extended
from bl_verify.language.arguments import Paths, Texts, text_list
from bl_verify.language.rereading import Rereader

_POLL_SECONDS = 0.2
_SAVE_SECONDS = 0.05  # An editor may save in several steps.


class Round(Results):
    """The results after one save. So many of them were `decided` for it; the rest were known."""

    def __init__(self, results: Iterable[Result], decided: int) -> None:
        super().__init__(results)
        self.decided = decided


def watch(
    *paths: Paths,
    select: str | None = None,
    logic: Texts | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    cross_check: bool = False,
    certify: bool = False,
    explain: bool = False,
    jobs: int = 2,
    progress: Progress | None = None,
) -> Generator[Round | InputError, None, None]:
    """Yield what `check` returns or raises: now, and after each change of a file or an import.

    Only the items whose meaning changed are decided again, in `jobs` processes and at least two.
    A change cancels the work that it outdates. Close the iterator to end the processes.
    """
    listed, logic = listed_paths(paths), None if logic is None else text_list(logic)
    run = (with_cross_check if cross_check else within)(timeout)
    run = extended(run, timeout, certify=certify, explain=explain)
    arrived, is_plain, reader = Event(), not (cross_check or certify or explain), None
    with closing(Decider(run, arrived.set, is_plain=is_plain, workers=jobs)) as decider:
        while True:
            is_first, reader, files = reader is None, Rereader(reader), _listing(listed)
            has_changed = _pacing(partial(_differs, reader, listed, files))
            try:
                modules = reader.load_all(files_to_check(listed))
                asked = decider.want(None, collect_from(modules, listed, select, logic))
                outcome: Round | InputError | None = _round(asked, arrived, has_changed, progress)
            except InputError as error:
                if is_first and _is_in_the_arguments(error, listed):
                    raise
                decider.want(None, [])
                outcome = error
            reader.finish()
            if outcome is not None:
                yield outcome
                while not has_changed():
                    time.sleep(_POLL_SECONDS / 4)
            time.sleep(_SAVE_SECONDS)


def _is_in_the_arguments(error: InputError, paths: list[str]) -> bool:
    """No save would mend such an error."""
    is_in_an_option = error.place and error.place.file in ("<logic>", "<-k>")
    return is_in_an_option or not all(map(os.path.exists, paths))


def _listing(paths: list[str]) -> list[tuple[str, str]] | None:
    try:
        return files_to_check(paths)
    except InputError:
        return None


def _differs(reader: Rereader, paths: list[str], files: list[tuple[str, str]] | None) -> bool:
    return reader.is_stale() or _listing(paths) != files


def _pacing(look: Callable[[], bool]) -> Callable[[], bool]:
    """The same, but false without looking if it is asked too soon. A large folder gets longer."""
    due = 0.0

    def paced() -> bool:
        nonlocal due
        if (began := time.monotonic()) < due:
            return False
        found = look()
        due = began + max(_POLL_SECONDS, 10 * (time.monotonic() - began))
        return found

    return paced


def _round(
    asked: list[Pending], arrived: Event, has_changed: Callable[[], bool], progress: Progress | None
) -> Round | None:
    """None if a file changes before all are settled."""
    new = [each for each in asked if each.is_new]
    for done, each in enumerate(new):
        if progress:
            progress(done, len(new), each.check.label[:80])
        while not each.is_settled:
            if has_changed():
                return None
            arrived.wait(_POLL_SECONDS)
            arrived.clear()
    results = []
    for outcome in (each.outcome() for each in asked):
        if isinstance(outcome, Exception):
            raise outcome
        assert outcome is not None
        results.append(outcome)
    return Round(results, len(new))
