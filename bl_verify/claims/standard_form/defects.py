"""Warnings for a definition that may be formally fine and still useless.

Each is established by the prover: by a proof, or by a replayed example. One that cannot be
decided in its share of the time is not given.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from bl_verify.base import budget
from bl_verify.language.numbers import show_briefly, show_point
from bl_verify.logic.biases import bias_of
from bl_verify.logic.functions import flattened
from bl_verify.logic.instances import fairness_at
from bl_verify.logic.items import Fairness
from bl_verify.logic.logics import Logic
from bl_verify.logic.populations import PEOPLE
from bl_verify.logic.quantifiers import is_quantified
from bl_verify.logic.semantics import evaluate
from bl_verify.logic.sizes import show_sizes
from bl_verify.logic.terms import (
    ONE,
    ZERO,
    Op,
    Term,
    all_of,
    apply,
    member,
    point_variables,
    substitute,
)
from bl_verify.prover.answers import Found
from bl_verify.prover.decisions import holds
from bl_verify.prover.encodings.models import Witness
from bl_verify.prover.search import question
from bl_verify.prover.witnesses.guesses import at_a_few_points

# Of the time-out.
_SHARE_FOR_EACH, _SHARE_IN_ALL = 1 / 16, 1 / 4


def find_defects(item: Fairness, logic: Logic) -> tuple[str, ...]:
    """A definition with sizes is inspected at one, in which it has two members if it can."""
    found, where = [], ""
    with budget.optional(budget.share(_SHARE_IN_ALL)):
        if sizes := item.sizes:
            size = tuple(span.nearest(2) for span in sizes)
            item, where = fairness_at(item, size), f"for {show_sizes(sizes.named(size))}, "
        for warning in _Inspection(item, bias_of(item), logic).warnings():
            found.append(where + warning)  # Each is kept if the next is cut short.
    return tuple(found)


class _Inspection:
    def __init__(self, item: Fairness, bias: Term, logic: Logic) -> None:
        self.item, self.bias, self.logic = item, bias, logic

    def warnings(self) -> Iterator[str]:
        if tautology := self._always(apply(Op.EQ, self.bias, ZERO)):
            yield "its bias is always 0, so every system is fair: the definition is a tautology"
        else:
            fair = apply(Op.STRONG_NOT, self.bias)
            if self._always(apply(Op.OR, apply(Op.EQ, fair, ZERO), apply(Op.EQ, fair, ONE))):
                yield "fairness can only be 0 or 1, so use the bias to tell degrees apart"
            yield from self._falling_bias()
        if self.item.kind == "imbalance":
            yield from self._proposition_1()
        if not tautology:
            yield from self._idle_parameters()

    def _always(self, condition: Term, *more: Term) -> bool:
        with budget.allow(budget.share(_SHARE_FOR_EACH)):
            given = [*self.item.assumptions, *more]
            fails = at_a_few_points(all_of([*given, apply(Op.NOT, condition)]), self.logic)
            return not fails and holds(condition, given, self.logic)

    def _example(self, *conditions: Term) -> Witness | None:
        with budget.allow(budget.share(_SHARE_FOR_EACH)):
            condition = all_of([*self.item.assumptions, *conditions])
            answer = question(condition, self.logic, guess="briefly").ask()
        return answer.witness if isinstance(answer, Found) else None

    def _varied(self, originals: Iterable[Term]) -> tuple[dict[Term, Term], list[Term]]:
        """Second copies of these variables, and the assumptions about the copies."""
        copies = {
            x: member(f"#{x.value.family}", x.value.indices, x.value.range) for x in originals
        }
        return copies, [substitute(each, copies) for each in self.item.assumptions]

    def _idle_parameters(self) -> Iterator[str]:
        for x in point_variables(self.bias, self.item.membership, self.item.discrimination):
            budget.check()
            copies, assumed = self._varied([x])
            same = apply(Op.EQ, self.bias, substitute(self.bias, copies))
            # A variable that the assumptions pin down, or tie to others, cannot vary freely. That
            # is no fault of the bias.
            own = [each for each in assumed if point_variables(each) == [copies[x]]]
            moves = apply(Op.NE, x, copies[x])
            if self._always(same, *own) and self._example(*assumed, moves):
                yield f"`{x.value.name}` has no effect on the bias"

    def _falling_bias(self) -> Iterator[str]:
        s, e = self.item.membership, self.item.discrimination
        names = {x.value.name: x for x in point_variables(e)}
        copies, assumed = self._varied(names.values())
        changes = ((Op.EQ, s), (Op.LT, e), (Op.GT, self.bias))
        falls = [apply(op, term, substitute(term, copies)) for op, term in changes]
        if found := self._example(*assumed, *falls):

            def change(term: Term) -> str:
                if is_quantified(term):
                    return "by some amount"
                ends = (evaluate(each, *found) for each in (term, substitute(term, copies)))
                return "from {} to {}".format(*map(show_briefly, ends))

            moved = [name for name in names if found.values[name] != found.values[f"#{name}"]]
            moves = " and ".join(f"{name} goes {change(names[name])}" for name in moved)
            rest = [name for name in found.values if name.lstrip("#") not in moved]
            where = self._at(found, sorted(name for name in rest if not name.startswith("#")))
            yield f"bias falls as discrimination rises: {change(self.bias)} as {moves}{where}"

    def _proposition_1(self) -> Iterator[str]:
        s, e, imbalance = self.item.membership, self.item.discrimination, self.item.expression
        for fault, conditions in (
            ("is not 1 with no members", (apply(Op.EQ, s, ZERO), apply(Op.LT, imbalance, ONE))),
            ("exceeds the discrimination", (apply(Op.GT, s, ZERO), apply(Op.GT, imbalance, e))),
        ):
            if found := self._example(*conditions):
                where = self._at(found, sorted(found.values))
                yield f"it breaks Proposition 1: the imbalance {fault}{where}"
                return

    def _at(self, witness: Witness, names: list[str]) -> str:
        point = show_point(flattened({x: witness.values[x] for x in names if x != PEOPLE}))
        tnorm = f" with the t-norm {witness.tnorm}" if witness.tnorm != self.logic else ""
        people = ", for some population" if PEOPLE in witness.values else ""
        return f"{', at ' if point else ''}{point}{tnorm}{people}"
