"""Each claim of tests/cases/sums.bl, from process start to verdict, in turns with `import z3`.

The times are processor times, the solver's included. The memory is the sum of the peaks of the
command and of its solver process. Needs Linux.
Run it from the top of the checkout: python -m benchmarks.sums
"""

from __future__ import annotations

import argparse
import resource
import subprocess
import sys
from pathlib import Path
from statistics import median

from benchmarks.library import checked, prepare
from bl_verify.language.modules import Loader

CLAIMS = Path("tests/cases/sums.bl")
TARGET_RATIO, TARGET_MEGABYTES = 10, 500


def import_of_z3() -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-c", "import z3"], check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    runs = parser.parse_args().runs
    prepare(Path.cwd())
    ratios, peaks, are_ok = [], [], []
    print(f"{'':28}{'seconds':>8}{'ratio':>8}{'MB':>6}")
    for name in (names := [item.name for item in Loader().load(CLAIMS).items]):
        longer = (each for each in names if each.endswith(name) and each != name)
        words = "check", str(CLAIMS), "-k", " and not ".join(f"{x}[" for x in (name, *longer))
        turns = [(import_of_z3(), checked(Path.cwd(), *words)) for _ in range(runs)]
        seconds = median(ours.seconds for _, ours in turns)
        ratios.append(seconds / median(theirs for theirs, _ in turns))
        peaks.append(max(ours.megabytes for _, ours in turns))
        are_ok += (result["ok"] for _, ours in turns for result in ours.results)
        if any(len(ours.results) != 1 for _, ours in turns):
            sys.exit(f"`-k` does not select {name} alone")
        print(f"{name:28}{seconds:8.2f}{ratios[-1]:8.1f}{peaks[-1]:6.0f}", flush=True)
    spread = f"{min(ratios):.1f} to {max(ratios):.1f}"
    print(f"median: {median(ratios):.1f}x `import z3` ({spread}); at most {max(peaks):.0f} MB")
    targets = {
        "everything as claimed": all(are_ok),
        f"the median under {TARGET_RATIO}x": median(ratios) < TARGET_RATIO,
        f"under {TARGET_MEGABYTES} MB": max(peaks) < TARGET_MEGABYTES,
    }
    for target, met in targets.items():
        print(f"{'met' if met else 'MISSED'}: {target}")
    sys.exit(not all(targets.values()))


if __name__ == "__main__":
    main()
