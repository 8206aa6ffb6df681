"""Progress on standard error, shown only once a run has proved to be long."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from bl_verify.base.errors import printable
from bl_verify.base.progress import Progress

_QUIET_SECONDS = 2.0
_LOG_SECONDS = 10.0


@contextmanager
def progress(*, quiet: bool = False) -> Iterator[Progress]:
    """Give a callback `(done, total, what is being done)`: a bar on a terminal, else log lines.

    A `quiet` run has only the bar, which leaves nothing behind.
    """
    latest: list[tuple[int, int, str]] = []
    finished = threading.Event()

    def update(done: int, total: int, doing: str) -> None:
        latest[:] = [(done, total, printable(doing))]

    def draw_bar() -> None:
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, TextColumn
        from rich.progress import Progress as Bar

        columns = BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}", markup=False)
        console = Console(stderr=True)
        with Bar(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("", total=None)
            while not finished.wait(0.1):
                for done, total, doing in latest[:]:
                    bar.update(task, completed=done, total=total, description=doing)

    def show() -> None:
        wait = _QUIET_SECONDS
        while not finished.wait(wait):
            if sys.stderr.isatty():
                draw_bar()
                return
            if quiet:
                return
            for done, total, doing in latest[:]:
                print(f"[{done}/{total}] {doing}", file=sys.stderr, flush=True)
                wait = _LOG_SECONDS

    display = threading.Thread(target=show, daemon=True)
    display.start()
    try:
        yield update
    finally:
        finished.set()
        display.join()
