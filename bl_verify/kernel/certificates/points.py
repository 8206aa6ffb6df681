"""What a saved point must show: that it meets a claim's assumptions, or refutes the claim."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from bl_verify.base.errors import InputError, TooLarge
from bl_verify.kernel.certificates.proofs import confirm, written_out
from bl_verify.kernel.definedness import defined
from bl_verify.kernel.obligations import stating
from bl_verify.kernel.pinning import Pins
from bl_verify.kernel.rejection import Rejected, require
from bl_verify.kernel.sequents import Sequent, implies, namer
from bl_verify.logic.instances import at_size
from bl_verify.logic.items import Claim, Goal, Statement
from bl_verify.logic.logics import DefinedTNorm, Logic, OneTNorm, TNorm, extends
from bl_verify.logic.populations import PEOPLE, speaks_of_people
from bl_verify.logic.quantifiers import is_quantified
from bl_verify.logic.semantics import evaluate
from bl_verify.logic.sizes import Size
from bl_verify.logic.terms import ALWAYS, Op, Term, all_of, apply, are_in_range, var, variables


class Example(NamedTuple):
    """A t-norm, exact values, and a size if the claim has sizes.

    No arithmetic gives the value of a quantifier. For a condition with one, it has a `proof`.
    """

    tnorm: Logic
    values: Mapping[str, Any]
    size: Size
    proof: Any = None


def premise_at(claim: Claim, size: Size) -> Term:
    return all_of(_statement_for(claim, size).assumptions)


def failure_at(claim: Claim, size: Size) -> Term:
    goals = all_of(goal.condition for goal in _statement_for(claim, size).goals)
    return all_of([premise_at(claim, size), apply(Op.NOT, goals)])


def confirm_not_vacuous(claim: Claim, logic: Logic, example: Example | None) -> None:
    if claim.statements[0].assumptions:
        if example is None:
            raise Rejected("no point is given that meets the assumptions")
        is_met = _holds(premise_at(claim, example.size), logic, example)
        require(is_met, "the point does not meet the assumptions")


def confirm_counterexample(claim: Claim, logic: Logic, example: Example) -> Goal:
    """The goal that fails there. Raise `Rejected` if none does."""
    premise, goals = premise_at(claim, example.size), _statement_for(claim, example.size).goals
    if example.proof is not None:
        require(_holds(failure_at(claim, example.size), logic, example), "it is no counterexample")
        return Goal(all_of(goal.condition for goal in goals)) if goals[1:] else goals[0]
    for goal in goals:
        if _holds(apply(Op.NOT, implies(premise, goal.condition)), logic, example):
            return goal
    raise Rejected("the point is no counterexample")


def _statement_for(claim: Claim, size: Size) -> Statement:
    found, sizes = next((each for each in claim.statements if each.size == size), None), claim.sizes
    is_beyond = sizes and not sizes.is_bounded and sizes.has(size)
    if not found and is_beyond and isinstance(claim.general, Statement):
        found = at_size(claim.general, size)
    if not found:
        raise Rejected("the claim has no statement of this size")
    return found


def obligations_at(condition: Term, tnorm: OneTNorm, values: Mapping[str, Any]) -> list[Sequent]:
    """That the condition is defined and true, once the values are put in."""
    new = namer(condition)
    pinned = (pins := Pins(lambda: var(new()))).at(condition, values)
    # A function's formula takes any number, so the domain of its calls must be said beforehand.
    goals = [x for x in (pins.at(defined(condition), values), pinned) if x is not ALWAYS]
    return written_out([stating(*goals, given=pins.condition)], tnorm)


def _holds(condition: Term, logic: Logic, example: Example) -> bool:
    tnorm, values, _, proof = example
    is_lawful = isinstance(tnorm, DefinedTNorm) and tnorm.is_admitted
    is_lawful |= isinstance(tnorm, TNorm) and tnorm.is_well_formed
    if not (is_lawful and isinstance(tnorm, OneTNorm) and extends(tnorm, logic)):
        raise Rejected(f"the kernel does not know {tnorm} to be a t-norm of {logic}")
    require(values.keys() >= {*variables(condition)}, "a variable has no value")
    require(are_in_range(values, condition), "a value lies outside its variable's range")
    if speaks_of_people(condition):
        is_lawful = PEOPLE in values and values[PEOPLE].is_one_for(condition)
        require(is_lawful, "its people are missing, or have values that they cannot have")
    if is_quantified(condition):
        require(proof, "a quantifier has no proof of its value at the point")
        confirm(obligations_at(condition, tnorm, values), proof)
        return True
    try:
        return evaluate(condition, tnorm, values) is True
    except TooLarge:
        raise
    except InputError:  # A function has no value there, or `e_inf` no formula.
        return False
