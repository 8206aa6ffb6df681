"""A plan with only the premises, laws, cuts and inductions that z3 needs to close its leaves."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from bl_verify.base import budget
from bl_verify.kernel.laws import signs, structure
from bl_verify.kernel.laws.abstraction import abstract
from bl_verify.kernel.laws.normal_forms import NormalForms
from bl_verify.kernel.plans import taken
from bl_verify.kernel.rejection import Rejected
from bl_verify.kernel.sequents import LAWS, LEAF, Plan, Sequent, Step
from bl_verify.logic.folds import is_on_indices
from bl_verify.logic.terms import Term, has_transcendentals, subterms
from bl_verify.prover.answers import Impossible
from bl_verify.prover.search import question

T = TypeVar("T")
_GIVEN, _INDUCTION = structure.given.step().rule, structure.induction.step().rule
_BY_SIGNS, _CUT = signs.by_signs.step().rule, structure.cut.step().rule
_BRANCHING = _GIVEN, _BY_SIGNS, structure.either.step().rule, _CUT
# What z3 is given for a leaf with less in it, beside what it took for the whole.
_PATIENCE, _LEAST_STEPS = 2, budget.SECOND / 50


def pruned(obligation: Sequent, plan: Plan) -> Plan:
    """For a plan of the search for folds. Quantifiers are replaced by instances, if it can."""
    return _branch(obligation, iter(plan), set())


def _branch(sequent: Sequent, steps: Iterator[Step], used: set[Term]) -> Plan:
    """The steps for one sequent. The premises that they use are added to `used`."""
    step = next(steps)
    later = taken(sequent, step)
    if step.rule == _GIVEN:
        rest = [*steps_for(later[0], steps)]
        if is_a_leaf(rest):
            return _leaf(sequent, step, rest, used)
        steps = iter(rest)
    if step.rule == _CUT:
        side, needed = [*steps_for(later[0], steps)], set[Term]()
        last = _branch(later[1], steps, needed)
        used |= needed
        halves = subterms(*step.args, operands=structure.halves)
        if needed.isdisjoint(halves) and _names_its_premises(later[1], iter(last)):
            return last
        used.update(step.args)
        return (step, *_branch(later[0], iter(side), used), *last)
    if step.rule != _INDUCTION:
        used.update(step.args)
        return (step, *(x for each in later for x in _branch(each, steps, used)))
    own = [*steps_for(later[0], steps), *steps_for(later[1], steps)]
    needed = set[Term]()
    last = _branch(later[2], steps, needed)
    used |= needed
    if needed.isdisjoint(later[2].premises[-2:]):
        return last
    again = iter(own)
    return (step, *_branch(later[0], again, used), *_branch(later[1], again, used), *last)


def _names_its_premises(sequent: Sequent, steps: Iterator[Step]) -> bool:
    """Whether the plan is only cuts, up to a `given` in each branch."""
    while (step := next(steps)).rule == _CUT:
        side, sequent = taken(sequent, step)
        first, *_ = steps_for(side, steps)
        if first.rule != _GIVEN:
            return False
    return step.rule == _GIVEN


def at_sizes(sequent: Sequent, steps: Iterator[Step], forms: NormalForms) -> Iterator[Step]:
    """A plan that knew nothing of the sizes, less its proofs of signs that they make evident."""
    yield (step := next(steps))
    for each in () if step == LEAF else taken(sequent, step):
        own = [*at_sizes(each, steps, forms)]
        if not (step.rule == _BY_SIGNS and structure.is_evident(each.goal, forms)):
            yield from own


def is_a_leaf(plan: Sequence[Step]) -> bool:
    """For what follows a `given`: whether it only states laws, and then leaves the rest to z3."""
    return not any(step.rule in _BRANCHING for step in plan)


def laws_in(plan: Sequence[Step]) -> Sequence[Step]:
    """A leaf's steps before its folds become unknowns."""
    return plan[: plan.index(abstract.step())] if abstract.step() in plan else ()


def steps_for(sequent: Sequent, steps: Iterator[Step]) -> Iterator[Step]:
    """The next steps, as far as they are for this sequent."""
    waiting = [sequent]
    while waiting:
        yield (step := next(steps))
        sequent = waiting.pop()
        waiting += [] if step == LEAF else reversed(taken(sequent, step))


def _leaf(sequent: Sequent, given: Step, whole: list[Step], used: set[Term]) -> Plan:
    laws = laws_in(whole)
    last = [step for step in whole if step == abstract.step()][:1]

    def plan_with(kept: Sequence[Term | Step]) -> Plan | None:
        premises = (each for each in given.args if each in kept)
        first = structure.given.step(*premises)
        plan = first, *(x for x in laws if x in kept or x.rule not in LAWS), *last
        ground = sequent
        try:
            for step in plan:
                (ground,) = taken(ground, step)
        except Rejected:
            return None
        answer = question(ground.failure, ground.logic, finds=False, by_z3=False).ask()
        return plan + answer.plan if isinstance(answer, Impossible) else None

    parts: list[Term | Step] = [*given.args, *(step for step in laws if step.rule in LAWS)]
    began = budget.spent()
    best = plan_with(parts)
    allowed = max(_LEAST_STEPS, _PATIENCE * (budget.spent() - began))

    def suffices(kept: Sequence[Term | Step]) -> bool:
        nonlocal best
        found = None
        with budget.optional(allowed):
            found = plan_with(kept)
        best = found or best
        return bool(found)

    budget.check()
    if best and has_transcendentals(taken(sequent, given)[0].failure):
        # Each failure takes long here, so the laws go together, and the bounds on indices stay.
        indices = [each for each in given.args if is_on_indices(each)]
        own = [each for each in given.args if each not in indices]
        stay = indices if suffices([*given.args]) else [x for x in parts if x not in own]
        _least(own, lambda kept: suffices([*stay, *kept]))
    elif best:
        _least(parts, suffices)
    plan = best or (given, *whole)
    used.update(plan[0].args)
    return plan


def _least(parts: list[T], suffices: Callable[[list[T]], bool]) -> None:
    """Try to do without ever smaller runs of the parts, the last ones first."""
    length = max(len(parts), 2)
    while length > 1:
        length = (length + 1) // 2
        for start in reversed(range(0, len(parts), length)):
            if suffices(fewer := parts[:start] + parts[start + length :]):
                parts = fewer
