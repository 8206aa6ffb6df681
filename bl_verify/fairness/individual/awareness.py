"""Fairness through awareness (Dwork, Hardt, Pitassi, Reingold and Zemel).

Two people's chances may differ by no more than the distance between them.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, product

import numpy as np

from bl_verify.base.errors import InputError
from bl_verify.base.progress import Progress
from bl_verify.fairness.attributes.cells import Attribute, Cells, Floats, Ints
from bl_verify.fairness.individual.pairs import ROUNDING, PairCheck, UnfairPair, largest

DISTANCES = ("euclidean", "manhattan", "chebyshev")
MOST_COMPARISONS = 20_000_000_000

_BLOCK = 1 << 17


def on_given_pairs(
    chances: Floats,
    first: Ints,
    second: Ints,
    distances: Floats,
    tolerance: float,
    top: int,
    rounding: float = ROUNDING,
) -> PairCheck:
    if len(distances) and not _can_bind(distances, tolerance + rounding):
        raise _cannot_fail(tolerance, "give smaller distances, or shrink them all with --scale L")
    excess = np.abs(chances[first] - chances[second]) - distances - tolerance
    broken = np.flatnonzero(excess > rounding)
    worst = []
    for index in broken[largest(excess[broken], top)]:
        rows = sorted((int(first[index]), int(second[index])), key=lambda row: -chances[row])
        worst.append(UnfairPair(rows[0], rows[1], float(excess[index]), float(distances[index])))
    return PairCheck(len(distances), len(broken), worst)


class Distance:
    """A norm of the weighted differences in some columns. Two categories differ by 1."""

    def __init__(self, norm: str, features: Sequence[Attribute], weights: Sequence[float]) -> None:
        self._norm = norm
        self._columns = [
            (a.numbers if a.ordered else a.codes, a.ordered, weight)
            for a, weight in zip(features, weights, strict=True)
        ]

    def between(self, some: Ints, others: Ints | slice) -> Floats:
        """The rows are paired by broadcasting."""
        total = np.zeros(np.broadcast_shapes(some.shape, self._columns[0][0][others].shape))
        with np.errstate(over="ignore"):  # A distance too large to hold allows any difference.
            for values, ordered, weight in self._columns:
                left, right = values[some], values[others]
                apart = weight * (np.abs(left - right) if ordered else left != right)
                if self._norm == "chebyshev":
                    np.maximum(total, apart, out=total)
                else:
                    total += apart if self._norm == "manhattan" else apart * apart
        return np.sqrt(total) if self._norm == "euclidean" else total


def on_all_pairs(
    chances: Floats,
    features: Sequence[Attribute],
    weights: Sequence[float],
    norm: str,
    tolerance: float,
    top: int,
    progress: Progress,
) -> PairCheck:
    """Compare each kind of row with every kind that has a lower chance."""
    kinds = Cells([Attribute.of_numbers("chance", chances), *features])
    ascending, distance = kinds.attributes[0].numbers, Distance(norm, kinds.attributes[1:], weights)
    lower = np.searchsorted(ascending, ascending - tolerance)
    _require_feasible(int(lower.sum()), len(features))
    violations, worst = 0, list[UnfairPair]()
    height = max(1, _BLOCK // len(kinds))
    for start in range(0, len(kinds), height):
        progress(start, len(kinds), "comparing pairs")
        some = slice(start, min(start + height, len(kinds)))
        others = slice(0, int(lower[some.stop - 1]))
        distances = distance.between(np.arange(some.start, some.stop)[:, None], others)
        excess = ascending[some, None] - ascending[others] - distances - tolerance
        high, low = np.nonzero(excess > ROUNDING)
        violations += int(kinds.sizes[start + high] @ kinds.sizes[low])
        for index in largest(excess[high, low], top):
            at = int(high[index]), int(low[index])
            worst.append(UnfairPair(start + at[0], at[1], float(excess[at]), float(distances[at])))
        worst = sorted(worst, key=lambda pair: -pair.excess)[:top]
    pairs = len(chances) * (len(chances) - 1) // 2
    if pairs and not violations and not _has_a_near_pair(features, weights, norm, tolerance):
        hint = "say what a difference is worth with --weight COL=W, or shrink all with --scale L"
        raise _cannot_fail(tolerance, hint)
    return PairCheck(pairs, violations, list(islice(_of_rows(worst, kinds, top), top)))


def _can_bind(distances: Floats, slack: float) -> bool:
    """Chances differ by 1 at most."""
    return bool((distances + slack < 1).any())


def _has_a_near_pair(
    features: Sequence[Attribute], weights: Sequence[float], norm: str, tolerance: float
) -> bool:
    """Sorted by one feature, each row is compared with later ones until that feature parts them."""
    order = sorted(range(len(features)), key=lambda at: -len(features[at].levels))
    kinds, weights = Cells([features[at] for at in order]), [weights[at] for at in order]
    if kinds.sizes.max() > 1:
        return True
    whole, leading = (Distance(norm, kinds.attributes[:n], weights[:n]) for n in (len(order), 1))
    rows, slack, compared = np.arange(len(kinds)), tolerance + ROUNDING, 0
    for step in range(1, len(kinds)):
        rows = rows[rows + step < len(kinds)]
        rows = rows[leading.between(rows, rows + step) + slack < 1]
        if not len(rows):
            break
        if _can_bind(whole.between(rows, rows + step), slack):
            return True
        _require_feasible(compared := compared + len(rows), len(features))
    return False


def _cannot_fail(tolerance: float, hint: str) -> InputError:
    distance = "distance plus the tolerance" if tolerance else "distance"
    cause = (
        f"every {distance} is 1 or more, and no two chances can differ by more than 1, "
        "so the check of awareness cannot fail"
    )
    return InputError(cause, hint=hint)


def _of_rows(pairs: Sequence[UnfairPair], kinds: Cells, most: int) -> Iterator[UnfairPair]:
    for pair in pairs:
        rows = (np.flatnonzero(kinds.of_row == kind)[:most].tolist() for kind in pair[:2])
        for favoured, other in product(*rows):
            yield pair._replace(favoured=favoured, other=other)


def _require_feasible(pairs: int, columns: int) -> None:
    if pairs * columns > MOST_COMPARISONS:
        raise InputError(
            f"{pairs:,} pairs of distinct rows times {columns} columns is over the limit "
            f"of {MOST_COMPARISONS:,} comparisons",
            hint="check a sample of the rows, or give the pairs that matter with --distances",
        )
