"""Looking for a witness without a solver: at simple values first, and then by a numeric search."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import chain, cycle, islice, product
from math import inf
from random import Random

from bl_verify.base import budget
from bl_verify.logic.logics import Logic, OneTNorm, examples_of
from bl_verify.logic.populations import has_average
from bl_verify.logic.quantifiers import has_quantifier_or_call
from bl_verify.logic.spread import spread, spread_point
from bl_verify.logic.terms import (
    Op,
    Term,
    bits,
    point_variables,
    simplest_point,
    subterms,
    variable_ranges,
)
from bl_verify.prover.encodings.models import Witness
from bl_verify.prover.encodings.shape import Shape
from bl_verify.prover.witnesses.replay import Confirmation
from bl_verify.prover.witnesses.symmetry import families

_STEPS_A_CANDIDATE, _STEPS_A_TERM = 100, 8
# How many subterms may be evaluated at simple values.
_OPERATIONS = 5_000
_FEWEST_STEPS, _MOST_STEPS, _MOST_BITS = 8, 256, 32
_FEWEST_FOR_CORNERS = 4
_SMALL, _FEW_REALS = [*map(Fraction, (0, 1, -1, 2, 3, 0.5))], 4
_EIGHTHS = [Fraction(k, 8) for k in range(9)]
# The value of a family's member number k.
_Rule = Callable[[int], Fraction | int]
_CORNERS: list[_Rule] = [lambda k: int(k == 0), lambda k: 1, lambda k: k % 2, lambda k: int(k > 0)]
_CORNERS += [lambda k: k if k < 2 else Fraction(1, 2)]


class Guesses:
    """A search that is taken up again each time that it is given more steps."""

    def __init__(self, condition: Term, shape: Shape, logic: Logic) -> None:
        self._condition, self._shape = condition, shape
        self._confirmation = Confirmation(condition)
        self._tnorms = examples_of(logic)
        self._candidates = chain(self._simple(), self._climbed())

    def at_simple_values(self) -> tuple[Witness, str] | None:
        return self._first_of(self._simple())

    def next_found(self) -> tuple[Witness, str] | None:
        """A confirmed witness and how it was found, if that can be done within the budget."""
        return self._first_of(self._candidates)

    def _first_of(
        self, candidates: Iterator[tuple[Witness | None, str]]
    ) -> tuple[Witness, str] | None:
        while not budget.is_exhausted():
            with budget.allow(inf, extra=True):  # No candidate is passed over half tried.
                witness, method = next(candidates, (None, ""))
                budget.spend(_STEPS_A_CANDIDATE + _STEPS_A_TERM * len(self._shape.terms))
                if witness and self._confirmation.is_seen_to_work(witness):
                    return witness, method
            if not method:
                break
        return None

    def _simple(self) -> Iterator[tuple[Witness | None, str]]:
        """Corners; then in turn one value for each family, such as a number of the claim, a random
        grid, and values that follow the index."""
        family_of = {x.value.name: x.value.family for x in point_variables(self._condition)}
        random, names = Random(0), list(family_of)
        ranges = variable_ranges(self._condition)

        def tried(tnorm: OneTNorm, shares: dict[str, Fraction]) -> tuple[Witness, str]:
            return Witness(tnorm, spread_point(shares, ranges)), "trying simple values"

        ranks = {y.value.name: k for each in families(self._shape) for k, y in enumerate(each)}
        is_long = max(ranks.values(), default=0) >= _FEWEST_STEPS
        for corner in _CORNERS if max(ranks.values(), default=0) >= _FEWEST_FOR_CORNERS else ():
            values = {name: Fraction(corner(ranks.get(name, 0))) for name in names}
            yield tried(self._tnorms[0], values)
        numbers = (term.value for term in self._shape.terms if term.op is Op.CONST)
        likely = [x for number in numbers if 0 < number < 1 for x in (number, 1 - number)]
        likely += [Fraction(1, 2), Fraction(1, len(names) or 1), Fraction(1), Fraction(0)]
        tries = min(100, 5 + _OPERATIONS // len(self._shape.terms))
        for at, grid in zip(range(tries), cycle((1, 2, 4, 10, 100))):
            chosen: dict[str, Fraction] = {}
            for family in family_of.values():
                chosen.setdefault(family, likely[at] if at < len(likely) else random.choice(likely))
            alike = {name: chosen[family] for name, family in family_of.items()}
            scattered = {name: Fraction(random.randint(0, grid), grid) for name in names}
            for values in (alike, scattered):
                yield tried(random.choice(self._tnorms), values)
            for rule in _progressions(likely[at]) if is_long and at < len(likely) else ():
                values = {name: Fraction(rule(ranks.get(name, 0))) for name in names}
                yield tried(self._tnorms[at % len(self._tnorms)], values)

    def _climbed(self) -> Iterator[tuple[Witness | None, str]]:
        from bl_verify.prover.witnesses.climbing import climb

        unused = simplest_point(self._condition)
        tnorms = self._tnorms[: None if self._shape.depends_on_logic else 1]
        for found in chain.from_iterable(
            zip(*(climb(self._shape, t) for t in tnorms), strict=False)
        ):
            yield found and found._replace(values=unused | found.values), "a numeric search"


def at_a_few_points(condition: Term, logic: Logic, count: int = 9) -> Witness | None:
    """One of some seeded points at which it holds. They cost less than a question to z3."""
    if has_quantifier_or_call(terms := subterms(condition)) or has_average(terms):
        return None
    random, ranges, tnorms = Random(0), variable_ranges(condition), examples_of(logic)
    points = (
        Witness(tnorm, {x: spread(random.choice(_EIGHTHS), ranges[x]) for x in ranges})
        for tnorm in islice(cycle(tnorms), count)
    )
    return next(filter(Confirmation(condition).is_seen_to_work, points), None)


def at_small_numbers(condition: Term, logic: Logic) -> Witness | None:
    """For equations in a few reals, where z3 would as soon give irrational numbers."""
    ranges, tnorm = variable_ranges(condition), examples_of(logic)[0]
    if len(ranges) > _FEW_REALS or not any(each.is_real for each in ranges.values()):
        return None
    most = len(_SMALL) if len(ranges) < _FEW_REALS else 4
    rows = product(*([x for x in _SMALL if x in each][:most] for each in ranges.values()))
    points = (Witness(tnorm, dict(zip(ranges, row, strict=True))) for row in rows)
    return next(filter(Confirmation(condition).is_seen_to_work, points), None)


def _progressions(x: Fraction) -> list[_Rule]:
    """Along a family, values that fall by a factor x, rise by x, or alternate with 0."""
    if bits(x) > _MOST_BITS:
        return []
    return [lambda k: x ** min(k, _MOST_STEPS), lambda k: min(k * x, 1), lambda k: k % 2 * x]
