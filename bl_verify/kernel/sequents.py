"""Sequents, and the rules that turn one into simpler ones.

A search may call rules and laws as it likes. Only the steps of its plan count, and `plans` takes
those again.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import count
from typing import NamedTuple

from bl_verify.kernel.laws.normal_forms import NormalForms
from bl_verify.kernel.rejection import require
from bl_verify.logic.logics import Logic
from bl_verify.logic.ranges import unit_valued
from bl_verify.logic.terms import ALWAYS, NEVER, Op, Term, all_of, apply, subterms
from bl_verify.logic.variables import VariableRange


class Step(NamedTuple):
    """A rule's name and its arguments."""

    rule: str
    args: tuple[Term, ...] = ()


# Each step is taken on the first sequent that is still open, and its results go first.
Plan = tuple[Step, ...]
# It leaves the sequent to a solver.
LEAF = Step("leaf")


class Sequent(NamedTuple):
    """That the goal holds wherever the premises do, in each t-norm of the logic.

    That is only said of the sizes that its `forms` allow. `chosen` has values for the variables of
    some quantifiers: see `laws.quantifiers`.
    """

    logic: Logic
    forms: NormalForms
    premises: tuple[Term, ...] = ()
    goal: Term = NEVER
    chosen: tuple[tuple[Term, ...], ...] = ()

    @classmethod
    def denying(cls, condition: Term, logic: Logic) -> Sequent:
        """That nothing meets the condition."""
        return cls(logic, NormalForms(), (condition,))

    @property
    def failure(self) -> Term:
        """The condition that must have no solution."""
        return all_of([*self.premises, ALWAYS if self.goal is NEVER else apply(Op.NOT, self.goal)])

    def as_if(self, failure: Term) -> Sequent:
        return Sequent(self.logic, self.forms, (failure,))

    def knowing(self, *premises: Term) -> Sequent:
        return self._replace(premises=(*self.premises, *premises))

    def require_new(self, range: VariableRange, variables: Iterable[Term], *others: Term) -> None:
        """They are distinct variables with this range, of which nothing has been said."""
        listed = list(variables)
        chosen = (term for each in self.chosen for term in each)
        taken = {*subterms(*self.premises, self.goal, *chosen, *others)}
        are_variables = all(x.range is range and x.value.name.startswith("$") for x in listed)
        is_plain = are_variables and not any(x.value.indices for x in listed)
        require(is_plain and len({*listed} - taken) == len(listed), "a variable is not new")


class Fact(NamedTuple):
    """What a law says, and the step that states it."""

    step: Step
    condition: Term


RULES: dict[str, Callable[..., list[Sequent]]] = {}
LAWS: set[str] = set()


class Inference:
    """From a sequent and some terms to sequents. If all of those are true, so is the first."""

    def __init__(self, function: Callable[..., list[Sequent]]) -> None:
        self._function = RULES[function.__name__] = function

    def __call__(self, sequent: Sequent, *args: Term) -> list[Sequent]:
        return self._function(sequent, *args)

    def step(self, *args: Term) -> Step:
        return Step(self._function.__name__, args)


class Law:
    """A law: from some terms to a condition that is true at every point.

    Or, if it has new variables, true for some values of those. As a rule, it adds a premise.
    """

    def __init__(self, function: Callable[..., Term]) -> None:
        self._function, self._name = function, function.__name__
        LAWS.add(function.__name__)
        RULES[function.__name__] = lambda known, *args: [known.knowing(self(known, *args)[1])]

    def __call__(self, sequent: Sequent, *args: Term) -> Fact:
        condition = sequent.forms.canonical(self._function(sequent, *args))
        return Fact(Step(self._name, args), condition)


class PlainLaw:
    """A law that needs nothing of the sequent, and has no new variables."""

    def __init__(self, function: Callable[..., Term]) -> None:
        self._function = function
        LAWS.add(function.__name__)
        RULES[function.__name__] = lambda known, *args: [known.knowing(function(*args))]

    def __call__(self, *args: Term) -> Term:
        return self._function(*args)

    def step(self, *args: Term) -> Step:
        return Step(self._function.__name__, args)


rule, law, plain_law = Inference, Law, PlainLaw


def namer(*roots: Term) -> Callable[[], str]:
    """It gives names that no variable of these terms has. No user's name starts with `$`."""
    taken = {term.value.name for term in subterms(*roots) if term.range}
    return (name for k in count() if (name := f"${k}") not in taken).__next__


def require_truth_values(*terms: Term) -> None:
    require(all(x in unit_valued(x) for x in terms), "a term need not lie in [0,1]")


def implies(premise: Term, conclusion: Term) -> Term:
    return apply(Op.IMPLIES, premise, conclusion)


def provided(premise: Term, conclusion: Term) -> Term:
    """As `implies`, but with no premise that is always true."""
    return conclusion if premise is ALWAYS else implies(premise, conclusion)


def at_most(x: Term, y: Term) -> Term:
    """Of two conditions, false is below true."""
    return apply(Op.IMPLIES if x.is_condition else Op.LE, x, y)


def equal(x: Term, y: Term) -> Term:
    return apply(Op.IFF if x.is_condition else Op.EQ, x, y)
