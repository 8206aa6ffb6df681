"""From an obligation and a plan to its leaves: conditions that must have no solution."""

from __future__ import annotations

from collections.abc import Iterator

from bl_verify.base import budget
from bl_verify.kernel.laws import (
    abstraction,
    averages,
    continuity,
    disjunctions,
    folds,
    logics,
    monoid,
    persons,
    products,
    quantifiers,
    quotients,
    rewriting,
    short_factors,
    signs,
    structure,
    transcendentals,
    weights,
)
from bl_verify.kernel.rejection import Rejected, require
from bl_verify.kernel.sequents import LEAF, RULES, Plan, Sequent, Step
from bl_verify.logic.binders import is_closed
from bl_verify.logic.populations import is_personal, misplaced, speaks_of_people
from bl_verify.logic.terms import Term, subterms
from bl_verify.logic.variables import WHOLES

# Importing these states their rules.
_FOR_BINDERS = abstraction, continuity, folds, quantifiers, rewriting, signs, structure
_FOR_LEAVES = disjunctions, logics, monoid, products, quotients, short_factors, transcendentals
# Any other rule would take an event or a random variable to be the same for everyone.
_AMONG_PEOPLE = {
    each.step().rule
    for each in (
        *(
            averages.name_averages,
            averages.chain_rule,
            averages.by_cells,
        ),
        *(structure.given, structure.both),
        *(persons.person_by_person, weights.among, weights.as_sums),
        *(quantifiers.first_order, quantifiers.witness, quantifiers.instance),
        *(quantifiers.instantiate, quantifiers.name_calls),
    )
}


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
    waiting = [(obligation, True)]
    for step in plan:
        require(waiting, "the plan goes on after its end")
        sequent, had_people = waiting.pop()
        if has_people := had_people and _has_people(sequent):
            _require_fit_for_people(sequent, step)
        else:
            require(not any(map(_speaks_of_people, step.args)), "an argument speaks of people")
        if step == LEAF:
            yield sequent
        else:
            waiting += ((each, has_people) for each in reversed(taken(sequent, step)))
    require(not waiting, "the plan leaves a case open")


_speaks_of_people = budget.remembered(speaks_of_people)


def _has_people(sequent: Sequent) -> bool:
    return speaks_of_people(sequent.failure, *(term for each in sequent.chosen for term in each))


def _require_fit_for_people(sequent: Sequent, step: Step) -> None:
    require(step.rule in _AMONG_PEOPLE, "this step does not apply to a population")
    takes_conditions = step.rule in (averages.chain_rule.step().rule, weights.among.step().rule)
    terms = [sequent.failure, *(() if takes_conditions else step.args)]
    is_sound = not (any(map(is_personal, terms)) or misplaced(*terms))
    require(is_sound, "a person's value stands where it has no meaning")
