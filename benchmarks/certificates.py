"""Certifying the shipped library and rechecking it, against `check`, in CPU time on one core.

The memory is the sum of the peaks of the command and of its solver process. Needs Linux.
Run: python -m benchmarks.certificates
"""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.library import TARGET_MEGABYTES, checked, prepare, summary

SLOWDOWN, SHARE = 2, 0.95


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    runs = parser.parse_args().runs
    prepare(Path.cwd())
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "library.jsonl")
        jobs = {
            "check": ["check"],
            "check --certificates": ["check", "--certificates", str(saved)],
            "recheck": ["recheck", str(saved)],
        }
        rounds = [[checked(Path.cwd(), *words) for words in jobs.values()] for _ in range(runs)]
        size = saved.stat().st_size
    found = [summary(name, [each[at] for each in rounds]) for at, name in enumerate(jobs)]
    (checking, _, _), (producing, most, results), (rechecking, least, again) = found
    proved = [result for result in results if result["verdict"] == "proved"]
    certified = sum(result["certified"] for result in proved)
    print(f"certified: {certified} of {len(proved)} proved results, in {size / 1000:.0f} kB")
    print(f"producing: {producing / checking:.1f}x check; rechecking: {rechecking / checking:.2f}x")
    targets = {
        f"{SHARE:.0%} of the proved results are certified": certified >= SHARE * len(proved),
        "recheck accepts each": [r["ok"] for r in again] == [r["certified"] for r in results],
        "recheck is no slower than check": rechecking <= checking,
        f"producing is at most {SLOWDOWN}x as slow": producing <= SLOWDOWN * checking,
        f"both are under {TARGET_MEGABYTES} MB": max(most, least) < TARGET_MEGABYTES,
    }
    for target, met in targets.items():
        print(f"{'met' if met else 'MISSED'}: {target}")
    sys.exit(not all(targets.values()))


if __name__ == "__main__":
    main()
