"""The case of equality: if a premise says that an inequality is tight, each part of its proof is 0.

So Theil's index is 0 only if each member meets the tangent that shows it to be at least 0.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from bl_verify.kernel.laws import signs, structure
from bl_verify.kernel.laws.signs import Summand
from bl_verify.kernel.laws.summation import is_sum, throughout
from bl_verify.kernel.sequents import Plan, Sequent, Step, at_most
from bl_verify.logic.binders import outermost
from bl_verify.logic.terms import ZERO, Op, Term, chain, conjuncts, subterms
from bl_verify.prover.answers import Planned, joined
from bl_verify.prover.sums.closing import Closer

_MOST_PREMISES, _MOST_PARTS, _LEVELS_FOR_THE_BOUND, _LEVELS_FOR_A_PART = 4, 4, 2, 4

# A proof by a linear programme of at most so many levels.
Programme = Callable[[Sequent, int], Planned | None]


def by_equality(sequent: Sequent, programme: Programme, close: Closer) -> Planned | None:
    """For a goal with an equation on single members."""
    parts = subterms(sequent.goal, operands=outermost)
    if not ({Op.EQ, Op.ELEMENT} <= {each.op for each in parts}):
        return None
    premises = tuple(x for each in sequent.premises for x in conjuncts(each))
    totals = [x for x in premises if any(map(is_sum, subterms(x, operands=outermost)))]
    for premise in totals[::-1][:_MOST_PREMISES]:
        others = tuple(x for x in premises if x is not premise)
        for converse in _converses(premise):
            bound = sequent._replace(premises=others, goal=converse)
            if not (proof := programme(bound, _LEVELS_FOR_THE_BOUND)):
                continue
            found, zeros = list[Planned | Step](), list[Term]()
            for zero in [*map(sequent.forms.canonical, _vanishing(proof.plan))][:_MOST_PARTS]:
                if shown := programme(sequent._replace(goal=zero), _LEVELS_FOR_A_PART):
                    found += [structure.cut.step(zero), structure.given.step(*sequent.premises)]
                    found.append(shown)
                    zeros.append(zero)
            if zeros and (last := close(sequent._replace(premises=(*others, *zeros)))):
                return joined(*found, structure.given.step(*others, *zeros), last)
    return None


def _converses(premise: Term) -> list[Term]:
    if premise.op not in (Op.EQ, Op.LE, Op.GE):
        return []
    low, high = premise.args[:: -1 if premise.op is Op.GE else 1]
    return [at_most(high, low), *[at_most(low, high)] * (premise.op is Op.EQ)]


def _vanishing(plan: Plan) -> Iterator[Term]:
    """That each summand with an index is 0, in the plan's first sum of signs."""
    first = next((step.args for step in plan if step.rule == signs.by_signs.step().rule), ())
    for spans, factors in map(Summand.of, first):
        indices = {span.variable for span in spans}
        varying = [x.args[1] for x in factors if not indices.isdisjoint(subterms(x))]
        if varying and all(x.op is not Op.EQ for x in factors):
            yield throughout(spans, at_most(chain(Op.MUL, varying), ZERO))
