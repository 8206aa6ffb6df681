"""Inequalities over the reals, beside plain z3 in the same run.

Run it from the top of the checkout: python -m benchmarks.inequalities [WORD]
"""

from __future__ import annotations

import subprocess
import sys
from importlib import import_module
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks.peer import denial, seconds_in_z3
from bl_verify.claims.runner.checks import checks_of_item
from bl_verify.language.modules import Loader
from bl_verify.logic.items import Claim
from bl_verify.logic.terms import Op, Term, all_of, bottom_up, bounds_on, point_variables
from bl_verify.prover.encodings.script import number
from bl_verify.prover.solving.solver import Z3

CLAIMS = Path(__file__).with_suffix(".bl")
CAP, FACTOR = 3.0, 3
_SPELLINGS = {Op.NEG: "-", Op.NE: "distinct", Op.IMPLIES: "=>"}


def script(claim: Claim) -> str:
    """The claim's denial as one would type it for z3, with its own division and powers."""

    def spelled(term: Term, args: list[str]) -> str:
        if not args:
            return term.value.name if term.range else number(term.value)
        if term.op is Op.POW:
            return f"(^ {args[0]} {term.value})"
        return f"({_SPELLINGS.get(term.op, term.op.value)} {' '.join(args)})"

    denied = denial(claim)
    names = point_variables(*denied)
    bounds = [bound for x in names for bound in bounds_on(x, x.value.range)]
    declared = "".join(f"(declare-const {x.value.name} Real)" for x in names)
    return f"{declared}(assert {bottom_up(all_of([*bounds, *denied]), spelled)})(check-sat)"


def theirs(claim: Claim) -> float | None:
    """Seconds in z3 alone, or None. It is not asked whether the claim is defined, or vacuous."""
    return seconds_in_z3(claim, script(claim), CAP, perf_counter)


def ours(claim: Claim, timeout: float) -> float | None:
    """Seconds to the verdict, with a counterexample replayed and made simple; or None."""
    Z3.ask("(reset)", 60)
    (check,) = checks_of_item(claim)
    result = check.run(timeout)
    if not result.ok and result.verdict != "unknown":
        sys.exit(f"{claim.name} is {result.verdict}")
    return result.seconds if result.ok else None


def start_up() -> float:
    def once() -> float:
        began = perf_counter()
        command = [sys.executable, "-m", "bl_verify", "prove", "X <= 1", "--logic", "BL"]
        subprocess.run(command, check=True, capture_output=True)
        return perf_counter() - began

    return median(once() for _ in range(7))


def main(word: str = "") -> bool:
    claims = [x for x in Loader().load(CLAIMS).items if isinstance(x, Claim) and word in x.name]
    allowance, rows, late = start_up(), [], []
    began = perf_counter()
    import_module("bl_verify.logic.algebraic")
    print(
        f"not counted: {perf_counter() - began:.2f} s to load sympy, at the first irrational point"
    )
    print(f"{'seconds':24}{'z3':>8}{'ours':>8}")
    for claim in claims:
        peer = theirs(claim)
        own = ours(claim, FACTOR * (peer or 0) + CAP)
        rows.append((peer, own))
        is_late = peer is not None and (own is None or own > FACTOR * peer + allowance)
        late += [claim.name] * is_late
        times = "".join(f"{'-':>8}" if x is None else f"{x:8.3f}" for x in (peer, own))
        print(f"{claim.name:24}{times}{'   late' * is_late}", flush=True)
    decided = [sum(row[at] is not None for row in rows) for at in (0, 1)]
    both = [row for row in rows if None not in row]
    totals = [sum(row[at] or 0 for row in both) for at in (0, 1)]
    print(f"of {len(rows)}, z3 decides {decided[0]} and we decide {decided[1]}")
    print(f"on the {len(both)} that both do: {totals[0]:.2f} s against our {totals[1]:.2f} s")
    print(f"past {FACTOR}x its time and {allowance:.2f} s to start: {', '.join(late) or 'none'}")
    return not late


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
