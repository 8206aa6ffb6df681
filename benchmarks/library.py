"""`bl-verify check` on the shipped library, from process start to result, in CPU time on one core.

With `--against COMMIT`, that commit checks its own library in turns with this checkout.
The memory is the sum of the peaks of the command and of its solver process. Needs Linux.
Run it from the top of the checkout: python -m benchmarks.library
"""

from __future__ import annotations

import argparse
import compileall
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.measuring import run

TARGET_SECONDS, TARGET_MEGABYTES, TARGET_SPEED_UP = 60, 300, 2


class Checked(NamedTuple):
    seconds: float
    megabytes: float
    results: list[dict[str, Any]]


def checked(folder: Path, *words: str) -> Checked:
    """One run of the package that is in this folder."""
    start = (
        f"import sys; sys.path[0] = {str(folder)!r}; from bl_verify.__main__ import main; main()"
    )
    before = sum(os.times()[2:4])
    done = run([sys.executable, "-c", start, *words, "--format", "json"])
    seconds = sum(os.times()[2:4]) - before
    return Checked(seconds, sum(done.megabytes), json.loads(done.output)["results"])


def unpacked(commit: str, folder: Path) -> Path:
    subprocess.run(["git", "archive", "--output", folder / "tree.tar", commit], check=True)
    shutil.unpack_archive(folder / "tree.tar", folder)
    return folder


def prepare(*folders: Path) -> None:
    for folder in folders:
        compileall.compile_dir(folder / "bl_verify", quiet=1)  # As pip does.
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def summary(name: str, runs: list[Checked]) -> Checked:
    times = [each.seconds for each in runs]
    found = Checked(statistics.median(times), max(x.megabytes for x in runs), runs[0].results)
    verdicts = Counter(result["verdict"] for result in found.results).most_common()
    print(f"{name}: {len(found.results)} checks; {', '.join(f'{n} {v}' for v, n in verdicts)}")
    spread = f"median of {len(runs)}; {min(times):.2f} to {max(times):.2f}"
    print(f"  {found.seconds:.2f} s ({spread}), {found.megabytes:.0f} MB")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--against", metavar="COMMIT")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path.cwd(), *([unpacked(given.against, Path(scratch))] if given.against else [])]
        prepare(*folders)
        rounds = [[checked(folder, "check") for folder in folders] for _ in range(given.runs)]
    ours = summary("this checkout", [each[0] for each in rounds])
    targets = {
        "everything as claimed": all(result["ok"] for x, *_ in rounds for result in x.results),
        f"under {TARGET_SECONDS} s": ours.seconds < TARGET_SECONDS,
        f"under {TARGET_MEGABYTES} MB": ours.megabytes < TARGET_MEGABYTES,
    }
    if given.against:
        theirs = summary(given.against, [each[1] for each in rounds])
        ratios = [y.seconds / len(y.results) / (x.seconds / len(x.results)) for x, y in rounds]
        speed_up = statistics.median(ratios)
        print(f"for each check: {speed_up:.2f}x as fast ({min(ratios):.2f} to {max(ratios):.2f})")
        targets[f"{TARGET_SPEED_UP}x as fast"] = speed_up >= TARGET_SPEED_UP
        targets["no more memory"] = ours.megabytes <= theirs.megabytes
    for target, met in targets.items():
        print(f"{'met' if met else 'MISSED'}: {target}")
    sys.exit(not all(targets.values()))


if __name__ == "__main__":
    main()
