"""Multipliers with which polynomials cancel. HiGHS finds which are needed, in floating point.

Their values are then worked out on fractions.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from bl_verify.base import budget
from bl_verify.kernel.laws.polynomials import Monomial, Polynomial
from bl_verify.logic.terms import Op

_STEPS_A_PIVOT, _STEPS_AN_ENTRY, _NEGLIGIBLE = 40, 3, 1e-9
_MOST_TRIES = 6


class Signed(NamedTuple):
    """A polynomial, whose `relation` to 0 is known: 0 is `<`, `<=` or `=` it."""

    f: Polynomial
    relation: Op
    cost: float


def cancelling(columns: Mapping[int, Signed]) -> dict[int, Fraction] | None:
    """Only a zero may have a multiplier below 0, and a strict column must have one above.

    The earlier columns are the simpler ones, so it tries to do without the last that it uses.
    """
    best = None
    for _ in range(_MOST_TRIES):
        if not (found := _solution(columns)):
            break
        best = found if best is None or len(found) <= len(best) else best
        columns = {at: column for at, column in columns.items() if at < max(found)}
    return best


def _solution(columns: Mapping[int, Signed]) -> dict[int, Fraction] | None:
    live = _live(columns)
    if not any(columns[at].relation is Op.LT for at in live):
        return None
    ways = [(at, way) for at in live for way in (1, -1)[: 1 + (columns[at].relation is Op.EQ)]]
    chosen = [*dict.fromkeys(ways[at][0] for at in _support(columns, ways))]
    found = _exactly({at: columns[at] for at in chosen})
    is_signed = found and all(x > 0 or columns[at].relation is Op.EQ for at, x in found.items())
    return found if is_signed else None


def _live(columns: Mapping[int, Signed]) -> list[int]:
    """Without those that have a monomial which nothing else can cancel."""
    having: dict[tuple[Monomial, bool], set[int]] = defaultdict(set)
    for at, (f, relation, _) in columns.items():
        budget.spend(len(f))
        for monomial, c in f:
            having[monomial, c > 0].add(at)
            if relation is Op.EQ:
                having[monomial, c < 0].add(at)
    dead, waiting = set[int](), [monomial for monomial, _ in having]
    while waiting:
        monomial = waiting.pop()
        above, below = having[monomial, True], having[monomial, False]
        if not above or not below or (len(above) == 1 and above == below):
            for at in above | below:
                dead.add(at)
                for other, _ in columns[at].f:
                    having[other, True].discard(at)
                    having[other, False].discard(at)
                    waiting.append(other)
    return [at for at in columns if at not in dead]


def _support(columns: Mapping[int, Signed], ways: list[tuple[int, int]]) -> list[int]:
    """Those of the cheapest solution in which the strict columns' multipliers add up to 1."""
    import highspy

    rows: dict[Monomial, int] = {}
    starts, places, values = [0], list[int](), list[float]()
    for at, way in ways:
        f, relation, _ = columns[at]
        places += [rows.setdefault(m, len(rows) + 1) for m, _ in f] + [0] * (relation is Op.LT)
        values += [float(way * c) for _, c in f] + [1.0] * (relation is Op.LT)
        starts.append(len(places))
    budget.check(_STEPS_AN_ENTRY * len(places))
    programme = highspy.HighsLp()
    programme.num_col_, programme.num_row_ = len(ways), len(rows) + 1
    programme.col_cost_ = [columns[at].cost for at, _ in ways]
    programme.col_lower_, programme.col_upper_ = [0.0] * len(ways), [highspy.kHighsInf] * len(ways)
    programme.row_lower_ = programme.row_upper_ = [1.0] + [0.0] * len(rows)
    matrix = programme.a_matrix_
    matrix.start_, matrix.index_, matrix.value_ = starts, places, values
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("threads", 1)
    solver.setOptionValue("solver", "simplex")
    solver.setOptionValue("simplex_iteration_limit", 4 * len(rows) + 1_000)
    solver.setOptionValue("time_limit", max(budget.seconds_left(), 0.0))
    solver.passModel(programme)
    solver.run()
    pivots = max(solver.getInfo().simplex_iteration_count, 0)
    budget.spend(pivots * (_STEPS_A_PIVOT + len(places) // 200))
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return []
    return [at for at, x in enumerate(solver.getSolution().col_value) if x > _NEGLIGIBLE]


def _exactly(columns: Mapping[int, Signed]) -> dict[int, Fraction] | None:
    """By elimination. A solution at a vertex is the only one that uses just its columns."""
    total = -1
    rows: dict[Monomial, dict[int, Fraction]] = defaultdict(dict)
    for at, (f, _, _) in columns.items():
        for monomial, c in f:
            rows[monomial][at] = Fraction(c)
    strict = {at: Fraction(1) for at, column in columns.items() if column.relation is Op.LT}
    solved: dict[int, dict[int, Fraction]] = {}
    for row in [*sorted(rows.values(), key=len), strict | {total: Fraction(-1)}]:
        for at, value in solved.items():
            if factor := row.pop(at, 0):
                budget.spend(5 * len(value))
                row |= {x: row.get(x, 0) + factor * c for x, c in value.items()}
        row = {at: c for at, c in row.items() if c}
        if row:
            if (pivot := max(row)) == total:
                return None
            factor = row.pop(pivot)
            solved[pivot] = {at: -c / factor for at, c in row.items()}
    found = {total: Fraction(1)}
    for at, value in reversed(solved.items()):
        found[at] = sum((c * found.get(x, 0) for x, c in value.items()), Fraction(0))
    return {at: found[at] for at in columns if found.get(at)}
