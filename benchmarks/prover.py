"""Our encodings beside the textbook one, on the same claims in one run; and the cold start.

Run it from the top of the checkout: python -m benchmarks.prover
"""

from __future__ import annotations

import compileall
import subprocess
import sys
import sysconfig
from pathlib import Path
from statistics import median
from time import perf_counter

import bl_verify
from benchmarks import families
from bl_verify.prover.solving.solver import NoAnswer, Solver
from soundness import textbook
from soundness.expansion import expanded
from soundness.laws import conditions

CAP = 3.0
LOGICS = ("Godel", "Product", "Lukasiewicz", "BL")
SUITE = (
    (families.powers, 50),
    (families.suffixing, 50),
    (families.chain, 16),
    (families.grid, 4),
    (families.groups, 32),
)
TEXTBOOK = Solver("z3")


def ours(claim: str, logic: str) -> float:
    """Seconds from the claim's text to its verdict."""
    began = perf_counter()
    (result,) = bl_verify.prove(claim, logic=logic, timeout=CAP)
    if not result.ok:
        sys.exit(f"not proved in {logic}: {claim}")
    return perf_counter() - began


def theirs(claim: str, logic: str) -> float:
    """Seconds in z3 alone, up to the cap: parsing and building the formula are not charged."""
    tree = expanded(*conditions(claim))
    script = textbook.script(tree, textbook.whole_of_bl(tree) if logic == "BL" else logic, {})
    TEXTBOOK.ask("(reset)", 60)
    began = perf_counter()
    try:
        answer = TEXTBOOK.ask(f"{script}(check-sat)", CAP)
    except NoAnswer:
        return CAP
    if answer != "unsat":
        sys.exit(f"the textbook encoding says {answer} in {logic}: {claim}")
    return perf_counter() - began


def compare() -> bool:
    ours("X -> X", "BL")
    totals = [0.0, 0.0]
    print(f"{'seconds, textbook / ours':26}" + "".join(f"{logic:>18}" for logic in LOGICS))
    for family, size in SUITE:
        row = f"{family.__name__} {size}".ljust(26)
        for logic in LOGICS:
            if family is families.groups and logic == "BL":
                row += f"{'-':>18}"  # The textbook encoding of BL cannot express `~`.
                continue
            times = theirs(family(size), logic), ours(family(size), logic)
            totals = [total + seconds for total, seconds in zip(totals, times, strict=True)]
            row += f"{times[0]:10.3f} / {times[1]:.3f}"
        print(row, flush=True)
    ratio = totals[0] / totals[1]
    print(f"total {totals[0]:.2f} s / {totals[1]:.3f} s: {ratio:.0f}x (target 20x, goal 100x)")
    return ratio >= 20


def cold_start() -> bool:
    compileall.compile_dir(Path(bl_verify.__file__).parent, quiet=1)  # As pip does.
    commands = (
        [sys.executable, "-c", "import z3"],
        [str(Path(sysconfig.get_path("scripts"), "bl-verify")), "prove", "X & Y -> X"],
    )
    times: tuple[list[float], list[float]] = [], []
    for _ in range(21):
        for command, seconds in zip(commands, times, strict=True):
            began = perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            seconds.append(perf_counter() - began)
    baseline, prove = map(median, times)
    print(
        f"cold start: prove {prove:.3f} s, import z3 {baseline:.3f} s: "
        f"{prove / baseline:.2f}x (target 5x, goal 2x)"
    )
    return prove <= 5 * baseline


if __name__ == "__main__":
    sys.exit(not all([compare(), cold_start()]))
