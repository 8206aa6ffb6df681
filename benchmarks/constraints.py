"""Sets of 100 bounded Lukasiewicz formulas: bl-verify beside mixed-integer programmes on HiGHS.

Run it from the top of the checkout: python -m benchmarks.constraints
"""

from __future__ import annotations

import argparse
import gc
import sys
from collections import defaultdict
from fractions import Fraction
from math import ceil, floor, inf
from random import Random
from time import perf_counter
from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array

import bl_verify

TARGET, GOAL = 8, 20
FORMULAS, LEAVES, GRID = 100, 5, 100
VARIABLES = (10, 20, 30, 40)
# The `spanned` and `strays` of `random_set`: from narrow bounds to wide ones, with and without.
KINDS = ((1, 0), (2, 0), (3, 0), (1, 5), (2, 5), (3, 10))
SECONDS = 60
CONNECTIVES = {
    "&": lambda x, y: max(0, x + y - 1),
    "->": lambda x, y: min(1, 1 - x + y),
    "/\\": min,
    "\\/": max,
}

# A variable's number, `("~", x)`, or `(connective, x, y)`.
Formula = int | tuple


class Bounded(NamedTuple):
    low: Fraction
    formula: Formula
    high: Fraction


def random_formula(random: Random, leaves: int, variables: int) -> Formula:
    if leaves == 1:
        formula: Formula = random.randrange(variables)
    else:
        left = random.randrange(1, leaves)
        parts = (random_formula(random, count, variables) for count in (left, leaves - left))
        formula = (random.choice(list(CONNECTIVES)), *parts)
    return ("~", formula) if random.random() < 1 / 3 else formula


def value(formula: Formula, point: list[Fraction]) -> Fraction:
    if isinstance(formula, int):
        return point[formula]
    operands = [value(part, point) for part in formula[1:]]
    return 1 - operands[0] if formula[0] == "~" else CONNECTIVES[formula[0]](*operands)


def random_set(random: Random, variables: int, spanned: int, strays: int) -> list[Bounded]:
    """Each formula's bounds enclose its values at `spanned` hidden points, which satisfy the set.

    But `strays` of the formulas take theirs from other points, which may leave it unsatisfiable.
    """

    def points() -> list[list[Fraction]]:
        draw = lambda: Fraction(random.randint(0, GRID**2), GRID**2)  # noqa: E731
        return [[draw() for _ in range(variables)] for _ in range(spanned)]

    hidden, found = points(), []
    for number in range(FORMULAS):
        formula = random_formula(random, LEAVES, variables)
        values = [value(formula, at) * GRID for at in (points() if number < strays else hidden)]
        low, high = Fraction(floor(min(values)), GRID), Fraction(ceil(max(values)), GRID)
        found.append(Bounded(low, formula, high))
    random.shuffle(found)
    return found


def text(formula: Formula) -> str:
    if isinstance(formula, int):
        return f"p{formula}"
    if formula[0] == "~":
        return f"~{text(formula[1])}"
    return f"({text(formula[1])} {formula[0]} {text(formula[2])})"


def claim(constraints: list[Bounded]) -> str:
    """That the bounds cannot all be met."""
    each = (f"{float(low)} <= {text(x)} <= {float(high)}" for low, x, high in constraints)
    return f"not ({' and '.join(each)})"


def ours(constraints: list[Bounded]) -> tuple[bool, float]:
    """Whether they are satisfiable, and the seconds from their text to that verdict."""
    written = claim(constraints)
    began = perf_counter()
    (result,) = bl_verify.prove(written, logic="Lukasiewicz", timeout=SECONDS)
    seconds = perf_counter() - began
    if result.verdict not in ("proved", "refuted"):
        sys.exit(f"bl-verify says {result.verdict}: {written}")
    return result.verdict == "refuted", seconds


# The coefficient of each column; that of None is a constant.
Sum = dict[int | None, float]


def combined(*parts: tuple[float, Sum]) -> Sum:
    total: Sum = defaultdict(float)
    for factor, part in parts:
        for column, coefficient in part.items():
            total[column] += factor * coefficient
    return total


class Programme:
    """Each connective is the greater or less of two sums, and a binary says which.

    If `tuned`, it has only the rows, and the binary, that the formula's bounds can need.
    """

    ONE: Sum = {None: 1}  # noqa: RUF012

    def __init__(self, constraints: list[Bounded], variables: int, *, tuned: bool) -> None:
        self.is_binary = [False] * variables
        self.rows: list[tuple[float, Sum, float]] = []
        for low, formula, high in constraints:
            needs = (low > 0, high < 1) if tuned else (True, True)
            if any(needs):
                self.rows.append((float(low), self.encode(formula, *needs), float(high)))

    def column(self, *, is_binary: bool = False) -> Sum:
        self.is_binary.append(is_binary)
        return {len(self.is_binary) - 1: 1}

    def negated(self, x: Sum) -> Sum:
        return combined((1, self.ONE), (-1, x))

    def encode(self, formula: Formula, at_most: bool, at_least: bool) -> Sum:
        """A sum that is at most the formula's value, or at least that, or both."""
        if isinstance(formula, int):
            return {formula: 1}
        sign, *parts = formula
        if sign == "~":
            return self.negated(self.encode(parts[0], at_least, at_most))
        if sign in ("->", "/\\"):
            dual = ("&", parts[0]) if sign == "->" else ("\\/", ("~", parts[0]))
            return self.encode(("~", (*dual, ("~", parts[1]))), at_most, at_least)
        x, y = (self.encode(part, at_most, at_least) for part in parts)
        if sign == "&":
            x, y = combined((1, x), (1, y), (-1, self.ONE)), {}
        maximum = self.column()
        gaps = [combined((1, maximum), (-1, operand)) for operand in (x, y)]
        if at_least:
            self.rows += [(0, gap, inf) for gap in (gaps if y else gaps[:1])]
        if at_most:
            choice = self.column(is_binary=True)
            for gap, slack in zip(gaps, (choice, self.negated(choice)), strict=True):
                self.rows.append((-inf, combined((1, gap), (-1, slack)), 0))
        return maximum

    def solve(self) -> tuple[bool, float]:
        """Whether it is feasible, and the seconds in HiGHS alone."""
        entries = [
            (coefficient, row, column)
            for row, (_, terms, _) in enumerate(self.rows)
            for column, coefficient in terms.items()
            if column is not None and coefficient
        ]
        values, *places = zip(*entries, strict=True)
        matrix = coo_array((values, places), shape=(len(self.rows), len(self.is_binary))).tocsc()
        lows, highs = ([row[at] - row[1].get(None, 0) for row in self.rows] for at in (0, 2))
        began = perf_counter()
        result = milp(
            [0] * len(self.is_binary),
            integrality=self.is_binary,
            bounds=Bounds(0, 1),
            constraints=LinearConstraint(matrix, lows, highs),
            options={"time_limit": SECONDS},
        )
        seconds = perf_counter() - began
        if result.status not in (0, 2):
            sys.exit(f"HiGHS failed: {result.message}")
        return result.status == 0, seconds


def compare(sets: int) -> bool:
    bl_verify.prove("X -> X")
    gc.freeze()  # Or else bl-verify would pay for the collector's walks through scipy.
    totals = np.zeros(3)
    print(f"{'variables':>9}{'satisfiable':>13}{'textbook':>11}{'tuned':>11}{'bl-verify':>11}")
    for variables in VARIABLES:
        random, row, satisfiable = Random(variables), np.zeros(3), 0
        for spanned, strays in KINDS * sets:
            constraints = random_set(random, variables, spanned, strays)
            peers = [Programme(constraints, variables, tuned=t).solve() for t in (False, True)]
            verdicts, seconds = zip(*peers, ours(constraints), strict=True)
            if len(set(verdicts)) > 1:
                sys.exit(f"the verdicts differ, {verdicts}: {claim(constraints)}")
            satisfiable += verdicts[0]
            row += seconds
        counts = f"{satisfiable} of {len(KINDS) * sets}"
        print(f"{variables:9}{counts:>13}" + "".join(f"{x:9.2f} s" for x in row), flush=True)
        totals += row
    print(f"{'in all':>22}" + "".join(f"{x:9.2f} s" for x in totals))
    textbook, tuned = totals[:2] / totals[2]
    met = "met" if textbook >= TARGET else "MISSED"
    print(f"{met}: {textbook:.1f}x the textbook programme (target {TARGET}x, goal {GOAL}x)")
    print(f"for comparison: {tuned:.1f}x the tuned one")
    return bool(textbook >= TARGET)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=3, help="of each kind and number of variables")
    sys.exit(not compare(parser.parse_args().sets))
