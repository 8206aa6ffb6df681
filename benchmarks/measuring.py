"""A command's time, and the peak memory of each process that it starts. Needs Linux."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

POLL_SECONDS = 0.02


class Run(NamedTuple):
    """`megabytes` has the command's own peak, and then those of its solvers."""

    seconds: float
    megabytes: list[float]
    output: str


def family(pid: int) -> list[int]:
    """A process and all that it has started."""
    found = [pid]
    for parent in found:
        for listing in Path(f"/proc/{parent}/task").glob("*/children"):
            found += map(int, listing.read_text().split())
    return found


def processor_seconds() -> float:
    """Those of this process, and of the solvers that it has running."""
    tasks = (x for pid in family(os.getpid())[1:] for x in Path(f"/proc/{pid}/task").iterdir())
    others = sum(int((task / "schedstat").read_text().split()[0]) for task in tasks)
    return time.process_time() + others / 1e9


def peak_megabytes(pid: int) -> float:
    for line in Path(f"/proc/{pid}/status").read_text().splitlines():
        if line.startswith("VmHWM:"):
            return int(line.split()[1]) / 1024
    return 0


def run(command: list[str]) -> Run:
    """A solver that replaces another is taken for the same one, as they are never both there."""
    if not Path(f"/proc/self/task/{os.getpid()}/children").exists():
        sys.exit("this benchmark reads /proc, so it needs Linux")
    peaks: dict[int, float] = {}
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(OSError):  # A process may end while it is being read.
                for at, pid in enumerate(family(process.pid)):
                    peaks[at] = max(peaks.get(at, 0), peak_megabytes(pid))
            time.sleep(POLL_SECONDS)
        seconds = time.perf_counter() - start
        output.seek(0)
        text = output.read()
    if process.returncode not in (0, 1, 3) or not text:
        sys.exit(f"it exited with {process.returncode}: {command}")
    return Run(seconds, list(peaks.values()), text)
