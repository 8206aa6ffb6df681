"""`bl-verify audit` against fairlearn's MetricFrame, from process start to result.

Both compute the positive rate, FPR, FNR and PPV of five groups in a synthetic CSV file, and their
numbers are compared. Then each option is set against a plain audit, on a table with more columns,
and so are five alternatives with marginals. Last, rates of one's own are set against built-in ones.
Needs the extra `bench`, and Linux or macOS. Run: python benchmarks/audit.py
"""

import argparse
import compileall
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import bl_verify

RATES = ("positive_rate", "fpr", "fnr", "ppv")

# In its own process, since a child's peak memory is counted from its parent's.
WRITE_TABLE = """
import sys, duckdb
duckdb.execute('SET enable_progress_bar = false')
duckdb.execute(f'''
    COPY (
        SELECT ['north', 'south', 'east', 'west', 'centre'][1 + (hash(i) % 5)::INT] AS "group",
            round(hash('s' || i) % 1000000 / 1e6, 6) AS score,
            (score >= 0.6)::INT AS predicted,
            (hash('l' || i) % 1000000 / 1e6 < score)::INT AS label {sys.argv[3]}
        FROM range({int(sys.argv[2])}) AS rows(i)
    ) TO ?''', [sys.argv[1]])
"""
MORE_COLUMNS = """, 0.5 + hash('w' || i) % 1000000 / 1e5 AS weight,
    18 + hash('a' || i) % 7300 / 100 AS age, hash('o' || i) % 4 AS office,
    ['f', 'm'][1 + (hash('x' || i) % 2)::INT] AS sex""" + "".join(
    f", round(0.8 * score + hash('{model}' || i) % 1000000 / 5e6, 6) AS s{model}"
    f", (s{model} >= 0.6)::INT AS p{model}"
    for model in range(1, 5)
)
OPTIONS = [
    ("--require", "equalized_odds_gap <= 0.1"),
    ("--sample-weight", "weight"),
    ("--group", "age", "--bins", "age=25,45"),
    ("--within", "office"),
    ("--metric", "mean", "--value", "score"),
]
MARGINALS = "--group", "sex", "--marginals"
ALTERNATIVES = {
    "five models": ("predicted,p1,p2,p3,p4", *MARGINALS),
    "five thresholds": ("score", "--threshold", "0.3,0.4,median,0.6,0.7", *MARGINALS),
    "five models' scores": ("score,s1,s2,s3,s4", "--threshold", "0.6", *MARGINALS),
    "five models' medians": ("score,s1,s2,s3,s4", "--threshold", "median", *MARGINALS),
}
OWN_RATES = """
import "axioms/rates.bl"
event C, Y
random R
def error(A) = Pr(C != Y | A)
def f1(A) = 2 * ppv(A) * tpr(A) / (ppv(A) + tpr(A))
def brier(A) = mean((R - Y)**2 | A)
def confident(A) = Pr(Y | A, R >= 0.9)
"""
# A built-in rate with its options, and rates of one's own that need the same columns.
BESIDE = {("fpr",): ("error", "f1"), ("calibration", "--score", "score"): ("brier", "confident")}
FAIRLEARN = """
import sys, pandas
from fairlearn.metrics import MetricFrame, false_negative_rate, false_positive_rate, selection_rate
from sklearn.metrics import precision_score
table = pandas.read_csv(sys.argv[1], usecols=["group", "predicted", "label"])
metrics = {"positive_rate": selection_rate, "fpr": false_positive_rate,
           "fnr": false_negative_rate, "ppv": precision_score}
frame = MetricFrame(metrics=metrics, y_true=table["label"], y_pred=table["predicted"],
                    sensitive_features=table["group"])
print(frame.by_group.to_json(orient="index", double_precision=15))
"""


def run(*arguments):
    """One Python process: its seconds, its peak megabytes, its JSON, and its CPU seconds."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"failed: python {' '.join(map(str, arguments))}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return seconds, megabytes, json.loads(output or "null"), usage.ru_utime + usage.ru_stime


def medians(runs):
    """Seconds, megabytes and CPU seconds."""
    seconds, megabytes, _, cpu = zip(*runs, strict=True)
    return statistics.median(seconds), statistics.median(megabytes), statistics.median(cpu)


def shown(title, runs):
    seconds, megabytes, cpu = found = medians(runs)
    spread = f"{min(of[0] for of in runs):.2f}-{max(of[0] for of in runs):.2f}, {len(runs)} runs"
    print(f"{title:<44}{seconds:6.2f} s ({spread}) {cpu:6.2f} CPU s {megabytes:5.0f} MB")
    return found


def audit(path, prediction="predicted", *more):
    columns = "--group", "group", "--prediction", prediction, "--label", "label"
    return "-m", "bl_verify", "audit", path, *columns, *more, "--format", "json"


def against_plain(folder, rows):
    """Each option's and alternative's medians, as multiples of a plain audit's. They take turns."""
    path = Path(folder, "wide.csv")
    run("-c", WRITE_TABLE, path, str(rows), MORE_COLUMNS)
    asked = {" ".join(option): ("predicted", *option) for option in OPTIONS} | ALTERNATIVES
    rounds = [[run(*audit(path, *each)) for each in ((), *asked.values())] for _ in range(7)]
    first, *others = zip(*rounds, strict=True)
    plain, found = shown("a plain audit of the wider table", first), {}
    for name, runs in zip(asked, others, strict=True):
        found[name] = [of / base for of, base in zip(medians(runs), plain, strict=True)]
        print(
            "{:<44}{:6.2f} times the time, {:.2f} the memory, {:.2f} the CPU".format(
                name, *found[name]
            )
        )
    return found


def against_built_in(folder, path):
    """The most CPU time that a rate of one's own takes, as a multiple of a built-in one's."""
    Path(folder, "own.bl").write_text(OWN_RATES)
    costs = []
    for (built_in, *more), names in BESIDE.items():
        asked = [(built_in,), *((name, "--rate", f"{folder}/own.bl:{name}") for name in names)]
        rounds = [
            [run(*audit(path, "predicted", *more, "--metric", *of)) for of in asked]
            for _ in range(5)
        ]
        first, *others = (medians(runs)[2] for runs in zip(*rounds, strict=True))
        for name, cpu in zip(names, others, strict=True):
            costs.append(cpu / first)
            print(f"{f'--rate {name}':<44}{costs[-1]:6.2f} times the CPU of {built_in}")
    return max(costs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    # pip compiled fairlearn when it installed it; a checkout may have no bytecode yet.
    compileall.compile_dir(Path(bl_verify.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.csv"), Path(folder, "large.csv")
        run("-c", WRITE_TABLE, small, str(rows), "")
        run("-c", WRITE_TABLE, large, str(10 * rows), "")
        # In turns, so that a change in the machine's load falls on both.
        turns = [
            ([run(*audit(small)) for _ in range(5)], run("-c", FAIRLEARN, small)) for _ in range(3)
        ]
        ours = shown(f"bl-verify, {rows:,} rows", [each for runs, _ in turns for each in runs])
        theirs = shown(f"fairlearn, {rows:,} rows", [other for _, other in turns])
        tenfold = shown(f"bl-verify, {10 * rows:,} rows", [run(*audit(large)) for _ in range(3)])
        for count, path in (rows, small), (10 * rows, large):
            scored = run(*audit(path, "predicted", "--score", "score"))
            shown(f"bl-verify with scores, {count:,} rows", [scored])
        costs, own = against_plain(folder, rows), against_built_in(folder, small)
    groups, expected = turns[0][0][0][2]["groups"], turns[0][1][2]
    error = max(abs(groups[g][rate] - of[rate]) for g, of in expected.items() for rate in RATES)
    speedup, growth = theirs[0] / ours[0], tenfold[0] / ours[0]
    longer, memory, cpu = map(max, zip(*(costs.pop(name) for name in ALTERNATIVES), strict=True))
    cost = max(of[2] for of in costs.values())
    targets = {
        f"the same rates (largest difference {error:.0e})": error < 1e-12,
        f"at least 50 times as fast ({speedup:.1f}; {theirs[2] / ours[2]:.1f} in CPU)": speedup
        >= 50,
        f"less memory ({ours[1] / theirs[1]:.2f} of fairlearn's)": ours[1] < theirs[1],
        f"ten times the rows in at most ten times as long ({growth:.1f})": growth <= 10,
        f"no option costs more than twice a plain audit ({cost:.2f})": cost <= 2,
        f"a rate of one's own costs at most twice a built-in one ({own:.2f})": own <= 2,
        f"five alternatives in three times the time ({longer:.2f}; {cpu:.2f} in CPU)": longer <= 3,
        f"five alternatives in twice the memory ({memory:.2f})": memory <= 2,
    }
    for target, met in targets.items():
        print(f"{'met' if met else 'MISSED':<7}{target}")
    sys.exit(not all(targets.values()))


if __name__ == "__main__":
    main()
