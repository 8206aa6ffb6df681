"""From an obligation and a plan to its leaves: conditions that must have no solution."""

from __future__ import annotations

from collections.abc import Iterator

from bl_verify.base import budget
from bl_verify.kernel.laws import (
    abstraction,
    continuity,
    disjunctions,
    folds,
    logics,
    monoid,
    products,
    quantifiers,
    quotients,
    short_factors,
    signs,
    structure,
    transcendentals,
)
from bl_verify.kernel.rejection import Rejected, require
from bl_verify.kernel.sequents import LEAF, RULES, Plan, Sequent, Step
from bl_verify.logic.binders import is_closed
from bl_verify.logic.terms import Term, subterms
from bl_verify.logic.variables import WHOLES

# Importing these states their rules.
_FOR_BINDERS = abstraction, continuity, folds, quantifiers, signs, structure
_FOR_LEAVES = disjunctions, logics, monoid, products, quotients, short_factors, transcendentals


def taken(sequent: Sequent, step: Step) -> list[Sequent]:
    """What is left to show after the step."""
    budget.check()
    require(step.rule in RULES, "there is no such rule")
    require(all(map(_is_an_argument, step.args)), "an argument has a variable of the kernel's")
    try:
        return RULES[step.rule](sequent, *step.args)
    except (LookupError, TypeError, ValueError, AttributeError):
        raise Rejected(f"`{step.rule}` has the wrong arguments") from None


@budget.remembered
def _is_an_argument(term: Term) -> bool:
    """The laws open binders at indices whose names start with `#`."""
    indices = (part for part in subterms(term) if part.range is WHOLES)
    return is_closed(term) and not any(x.args or x.value.name.startswith("#") for x in indices)


def require_free_names(*terms: Term) -> None:
    """For terms that a certificate brings in. The kernel's own names start with `#`."""
    names = (part.value.name for part in subterms(*terms) if part.range)
    require(not any(name.startswith("#") for name in names), "a name is the kernel's own")


def leaves(obligation: Sequent, plan: Plan) -> Iterator[Sequent]:
    """The obligation is true if each of these is. It raises `Rejected` if the plan is faulty."""
    waiting = [obligation]
    for step in plan:
        require(waiting, "the plan goes on after its end")
        if step == LEAF:
            yield waiting.pop()
        else:
            waiting += reversed(taken(waiting.pop(), step))
    require(not waiting, "the plan leaves a case open")
