"""Claims about events, beside plain z3 with an unknown for each cell, in the same run.

Run it from the top of the checkout: python -m benchmarks.populations
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib import import_module
from itertools import count, product
from pathlib import Path
from time import perf_counter

import bl_verify
from benchmarks.measuring import processor_seconds
from benchmarks.peer import denial, seconds_in_z3
from bl_verify.claims.runner.checks import checks_of_item
from bl_verify.language.modules import Loader
from bl_verify.logic.defined import spelled_out
from bl_verify.logic.items import Claim
from bl_verify.logic.logics import GODEL, Logic, OneTNorm
from bl_verify.logic.populations import PEOPLE, Population, attributes, given_in, outside_averages
from bl_verify.logic.semantics import evaluate
from bl_verify.logic.terms import Op, Term, all_of, bottom_up, point_variables
from bl_verify.logic.variables import EVENTS
from bl_verify.prover.encodings.script import number
from bl_verify.prover.solving.solver import Z3

CLAIMS = Path(__file__).parents[1] / "tests" / "cases" / "populations.bl"
CAP, FACTOR = 10.0, 10
_FORMS = {
    Op.NEG: "(- {})",
    Op.NE: "(distinct {} {})",
    Op.IMPLIES: "(=> {} {})",
    Op.IFF: "(= {} {})",
    Op.IF: "(ite {} {} {})",
    Op.HOLDS: "(= {} 1.0)",
    Op.WEAK_NOT: "(- 1.0 {})",
    **dict.fromkeys((Op.MIN, Op.MEET), "(ite (<= {0} {1}) {0} {1})"),
    **dict.fromkeys((Op.MAX, Op.JOIN), "(ite (<= {0} {1}) {1} {0})"),
}


def script(condition: Term) -> str:
    """Each probability is a sum of cells, or a quotient of two sums."""
    names = [x.value.name for x in attributes(condition)]
    rows = list(product((0, 1), repeat=len(names)))
    columns = {name: [row[at] for row in rows] for at, name in enumerate(names)}
    everyone = {PEOPLE: Population.of(columns, [1] * len(rows))}

    def mass(meeting: Term) -> str:
        meets = evaluate(meeting, GODEL, everyone)
        return f"(+ 0.0 {' '.join(f'c{at}' for at, is_met in enumerate(meets) if is_met)})"

    def spelled(term: Term, args: list[str]) -> str:
        if term.op is Op.PROBABILITY:
            top = mass(all_of(term.args))
            return f"(/ {top} {mass(given_in(term))})" if term.args[1:] else top
        if not args:
            return term.value.name if term.range else number(term.value)
        form = _FORMS.get(term.op)
        return form.format(*args) if form else f"({term.op.value} {' '.join(args)})"

    cells = [f"c{at}" for at in range(len(rows))]
    unknowns = [*cells, *(x.value.name for x in point_variables(condition))]
    lines = [f"(declare-const {x} Real)(assert (<= 0.0 {x} 1.0))" for x in unknowns]
    lines.append(f"(assert (= (+ {' '.join(cells)}) 1.0))")
    return f"{''.join(lines)}(assert {bottom_up(condition, spelled, outside_averages)})(check-sat)"


def theirs(claim: Claim, logic: Logic) -> float | None:
    """Processor seconds, or None. z3 is not asked whether the claim is defined, or vacuous."""
    condition = all_of(denial(claim))
    text = script(spelled_out(condition, logic) if isinstance(logic, OneTNorm) else condition)
    return seconds_in_z3(claim, text, CAP, processor_seconds)


def total_probabilities(events: int) -> tuple[str, str]:
    """The people who meet none of the first events are split by the next, again and again."""
    nobody = [f"forall i in 1..{k}: not A[i]" for k in range(events)]
    rest = f"Pr(C | {nobody[-1]})"
    for k in reversed(range(1, events)):
        before = f"({nobody[k - 1]})"
        first = f"Pr(A[{k}] | {before}) * Pr(C | {before}, A[{k}])"
        rest = f"{first} + Pr(not A[{k}] | {before}) * ({rest})"
    assumed = f"forall k in 1..{events - 1}: 0 < Pr(A[k] | forall i in 1..k - 1: not A[i]) < 1"
    return assumed, f"Pr(C) = {rest}"


def every_cell(events: int) -> tuple[str, str]:
    """One sum over all the combinations of the other events."""
    rows = product(("", "not "), repeat=events - 1)
    cells = [", ".join(f"{sign}A[{k}]" for k, sign in enumerate(row, 1)) for row in rows]
    goal = " + ".join(f"Pr({cell}) * Pr(C | {cell})" for cell in cells)
    return " and ".join(f"Pr({cell}) > 0" for cell in cells), f"Pr(C) = {goal}"


def most_events(family: Callable[[int], tuple[str, str]], step: int) -> None:
    best, reason = (0, 0.0), ""
    for events in count(5, step):
        assumed, goal = family(events)
        began = perf_counter()
        (result,) = bl_verify.prove(goal, assume=assumed, event="C, A[]", logic="BL", timeout=CAP)
        if not result.ok or (seconds := perf_counter() - began) > CAP:
            reason = f"{result.verdict} after {perf_counter() - began:.1f} s: {result.reason}"
            break
        best = events, seconds
    print(f"{family.__name__}: {best[0]} events in {best[1]:.1f} s; {events} is {reason}")


def main() -> bool:
    claims = [x for x in Loader().load(CLAIMS).items if isinstance(x, Claim)]
    import_module("bl_verify.prover.populations.census")
    print(f"{'processor seconds':44}{'z3':>8}{'ours':>8}")
    rows = []
    for claim in (x for x in claims if all(y.range is EVENTS for y in attributes(*denial(x)))):
        for logic, check in zip(claim.logics, checks_of_item(claim), strict=True):
            Z3.ask("(reset)", 60)
            began, result = processor_seconds(), check.run(CAP)
            seconds = processor_seconds() - began
            if not result.ok and result.verdict != "unknown":
                sys.exit(f"{claim.name} is {result.verdict}")
            rows.append((theirs(claim, logic), seconds if result.ok else None))
            times = "".join(f"{'-':>8}" if x is None else f"{x:8.3f}" for x in rows[-1])
            print(f"{check.label:44}{times}", flush=True)
    decided = [sum(row[at] is not None for row in rows) for at in (0, 1)]
    peer, own = (sum(CAP if row[at] is None else row[at] or 0 for row in rows) for at in (0, 1))
    print(f"of {len(rows)}, z3 decides {decided[0]} and we decide {decided[1]}")
    print(f"at {CAP:.0f} s for each other: {peer:.1f} s against {own:.2f} s, {peer / own:.0f}x")
    most_events(total_probabilities, 5)
    most_events(every_cell, 1)
    return peer >= FACTOR * own


if __name__ == "__main__":
    sys.exit(not main())
