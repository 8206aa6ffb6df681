"""From the values of a restatement's unknowns to a table of people, and replaying one."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import product
from math import prod
from typing import Any

from bl_verify.base import budget
from bl_verify.base.errors import InputError
from bl_verify.kernel.laws.averages import Chained, Linked
from bl_verify.kernel.laws.cells import Block
from bl_verify.kernel.laws.settling import plus
from bl_verify.kernel.pinning import Pins, over_rows
from bl_verify.kernel.sequents import equal, namer
from bl_verify.logic.functions import point_of
from bl_verify.logic.logics import Logic, examples_of
from bl_verify.logic.populations import PEOPLE, Population, attributes
from bl_verify.logic.quantifiers import is_quantified
from bl_verify.logic.semantics import evaluate
from bl_verify.logic.terms import (
    IRRATIONAL,
    ONE,
    Op,
    Term,
    all_of,
    apply,
    are_in_range,
    const,
    simplest_point,
    subterms,
    var,
)
from bl_verify.logic.variables import EVENTS
from bl_verify.prover.answers import Impossible, Question
from bl_verify.prover.encodings.models import Witness
from bl_verify.prover.witnesses.replay import watched

# A value for each event and random variable of a condition, in their order.
Kind = tuple[Any, ...]
_0, _HALF = Fraction(0), Fraction(1, 2)
_STEPS_A_VALUE, _FEW_KINDS = 12, 16


class Tables:
    """Populations for one condition. `exclusion` asks whether one with no average cannot hold."""

    def __init__(self, condition: Term, exclusion: Callable[[Term, Logic], Question]) -> None:
        self.condition, self._exclusion = condition, exclusion
        self.attributes, self._terms = attributes(condition), subterms(condition)
        self._unused = simplest_point(condition)
        self._functions = {point_of(x.value) for x in self._terms if x.op is Op.CALL}
        self._is_quantified = is_quantified(condition)

    def witness(self, found: Witness, kinds: Sequence[Kind], weights: Sequence[Any]) -> Witness:
        """With these people, and the values that were found for the condition's own variables."""
        names = (x.value.name for x in self.attributes)
        columns = {name: [kind[at] for kind in kinds] for at, name in enumerate(names)}
        own = {k: x for k, x in found.values.items() if k in self._unused or k in self._functions}
        people = Population.of(columns, weights)
        return Witness(found.tnorm, self._unused | own | {PEOPLE: people})

    def kinds_in(self, people: Population) -> list[Kind]:
        columns = [people.column(x.value) for x in self.attributes]
        return [tuple(each[at] for each in columns) for at in range(len(people.weights))]

    def patterns(self, made: Linked) -> list[Kind]:
        """The events of each cell, with 0 for each random variable."""
        kinds = (tuple(int(x.events.get(y, 0)) for y in self.attributes) for x in made.cells)
        return list(dict.fromkeys(kinds))

    def with_values(self, patterns: Sequence[Kind], values: Sequence[Any]) -> list[Kind]:
        """Each of the patterns, with each of these values for each random variable."""
        ranges = [x.range for x in self.attributes]
        choices = (
            [[x] if of is EVENTS else values for x, of in zip(each, ranges, strict=True)]
            for each in patterns
        )
        return [kind for each in choices for kind in product(*each)]

    def of_each_kind(self, logic: Logic) -> Witness | None:
        """One person for each combination of events, if those are few. Other values are 1/2."""
        values = [(0, 1) if x.range is EVENTS else (_HALF,) for x in self.attributes]
        if self._is_quantified or self._functions or prod(map(len, values)) > _FEW_KINDS:
            return None
        kinds = list(product(*values))
        return self.witness(Witness(examples_of(logic)[0], {}), kinds, [1] * len(kinds))

    def of_cells(self, made: Linked, found: Witness) -> Witness:
        """One row for each cell, with its means."""
        job = partial(self._of_cells, made, found)
        return watched(job) if found.is_irrational else job()

    def _of_cells(self, made: Linked, found: Witness) -> Witness:
        def value(x: Term) -> Any:
            return x.value if x.op is Op.CONST else found.values.get(x.value.name, _0)

        weights = _weights(made, found.values)
        cells, kinds = [cell for cell in made.cells if weights[cell] != 0], []
        for cell in cells:
            moments = made.moments[cell]
            means = {
                x: value(y) / value(moments.scale)
                for (x, *z), y in moments.unknowns.items()
                if not z
            }
            kinds.append(tuple((means | cell.events).get(x, 0) for x in self.attributes))
        return self.witness(found, kinds, [weights[cell] for cell in cells])

    def of_unknown_rows(
        self, patterns: Sequence[Kind]
    ) -> tuple[Term, Callable[[Witness], Witness]]:
        """The condition for one row of each pattern, and how to read a solution of it."""
        new = namer(self.condition)
        weights = [var(new()) for _ in patterns]
        rows = [
            {
                x: const(y) if x.range is EVENTS else var(new())
                for x, y in zip(self.attributes, each, strict=True)
            }
            for each in patterns
        ]
        restated = over_rows(self.condition, list(zip(weights, rows, strict=True)))

        def read(found: Witness) -> Witness:
            def value(x: Term) -> Any:
                return x.value if x.op is Op.CONST else found.values.get(x.value.name, _0)

            kinds = [tuple(map(value, row.values())) for row in rows]
            return self.witness(found, kinds, [*map(value, weights)])

        return all_of([equal(plus(*weights), ONE), restated]), read

    def holds(self, witness: Witness) -> bool:
        """Whether the condition is seen to hold there, within the limits on size."""
        people: Population = witness.values[PEOPLE]
        budget.check(_STEPS_A_VALUE * len(self._terms) * (1 + len(people.weights)))
        is_irrational = witness.is_irrational or any(x.op in IRRATIONAL for x in self._terms)
        try:
            job = partial(self._holds, witness)
            return watched(job) if is_irrational else job()
        except InputError:  # A value is too large, or a function has none there.
            return False

    def _holds(self, witness: Witness) -> bool:
        tnorm, values = witness
        if not (values[PEOPLE].is_one_for(self.condition) and are_in_range(values, self.condition)):
            return False
        if not self._is_quantified:
            return evaluate(self.condition, tnorm, values) is True
        pins = Pins()
        fails = apply(Op.NOT, pins.at(self.condition, values))
        answer = self._exclusion(all_of([pins.condition, fails]), tnorm).ask()
        budget.check()
        return isinstance(answer, Impossible)


def _weights(made: Linked, values: Mapping[str, Any]) -> dict[Block, Any]:
    if not isinstance(made, Chained):
        return {cell: values.get(x.value.name, _0) for cell, x in made.shares.items()}
    weights: dict[Block, Any] = {made.blocks[-1]: Fraction(1)}
    for block, unknown in made.shares.items():
        share = values.get(unknown.value.name, _HALF)
        for half, part in zip(block.halves, (share, 1 - share), strict=True):
            weights[half] = weights.get(half, _0) + weights[block] * part
    return weights
