"""The rules of quantifiers over [0,1]: a normal form, witnesses and instances."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from bl_verify.kernel.laws import first_order as normal
from bl_verify.kernel.laws.functions import Calls, has_calls_inside
from bl_verify.kernel.rejection import require
from bl_verify.kernel.sequents import Sequent, namer, require_truth_values, rule
from bl_verify.logic.quantifiers import Quantified, is_quantified
from bl_verify.logic.terms import Op, Term, all_of
from bl_verify.logic.variables import UNIT_INTERVAL

_MOST_CASES = 8


@rule
def first_order(sequent: Sequent) -> list[Sequent]:
    """Put the failure in normal form, with a free variable for each outer `exists`, in cases."""
    form = sequent.forms.canonical(normal.first_order(sequent.failure, sequent.logic))
    matrix = normal.skolemised(form, namer(form))
    found = normal.cases(matrix, _MOST_CASES) if is_quantified(matrix) else [matrix]
    return [sequent.as_if(case) for case in found]


def _with(sequent: Sequent, op: Op, term: Term, values: Sequence[Term]) -> list[Sequent]:
    require(term.op is Op.QUANTIFIED and term.value.op is op, "this is another kind of term")
    require(len(values) == len(term.value.names), "it has another number of variables")
    return [sequent._replace(chosen=(*sequent.chosen, (term, *values)))]


@rule
def witness(sequent: Sequent, term: Term, *variables: Term) -> list[Sequent]:
    """New variables name values at which an `exists` holds, if there are any."""
    sequent.require_new(UNIT_INTERVAL, variables, term)
    return _with(sequent, Op.OR, term, variables)


@rule
def instance(sequent: Sequent, term: Term, *values: Term) -> list[Sequent]:
    """A `forall` holds at these truth values, if it holds."""
    require_truth_values(*values)
    return _with(sequent, Op.AND, term, values)


@rule
def instantiate(sequent: Sequent) -> list[Sequent]:
    """Put for each quantifier what it says at the values that were chosen for it."""
    chosen: dict[Term, list[Sequence[Term]]] = {}
    for term, *values in sequent.chosen:
        chosen.setdefault(term, []).append(values)
    return [sequent.as_if(instantiated(sequent.failure, lambda term: chosen.get(term, ())))]


def instantiated(root: Term, chosen: Callable[[Term], Sequence[Sequence[Term]]]) -> Term:
    """Only `and` and `or` lead to these quantifiers, so a weaker one weakens the whole."""

    def instances(term: Term) -> Term:
        bodies = (Quantified.of(term, values).body for values in chosen(term))
        return all_of(instantiated(body, chosen) for body in bodies)

    return normal.with_quantifiers(root, instances)


@rule
def name_calls(sequent: Sequent) -> list[Sequent]:
    """Each call of a function is a variable, and calls with equal arguments are equal."""
    require(not has_calls_inside(sequent.failure), "a call has a bound variable")
    return [sequent.as_if(Calls(sequent.failure).condition)]
