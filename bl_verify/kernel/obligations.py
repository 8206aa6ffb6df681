"""What must be shown of a claim, and of a t-norm that is given by formulas."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from bl_verify.kernel.definedness import defined, in_unit
from bl_verify.kernel.laws.normal_forms import NormalForms
from bl_verify.kernel.sequents import Sequent, equal, implies
from bl_verify.logic.defined import at
from bl_verify.logic.folds import written_out
from bl_verify.logic.items import Claim, Goal, Statement
from bl_verify.logic.logics import DefinedTNorm, Logic, X, Y
from bl_verify.logic.sizes import Sizes, size_variable
from bl_verify.logic.terms import (
    ALWAYS,
    ONE,
    Op,
    Term,
    all_of,
    apply,
    conjuncts,
    const,
    is_guarded,
    substitute,
    var,
)

_Z = var("z")
RESIDUATION = "the residuum is its own"


class Failure(NamedTuple):
    """A condition that must have no solution. With no `goal`, it says that a part is undefined."""

    statement: Statement
    goal: Goal | None
    condition: Term


def failures(statements: list[Statement]) -> list[Failure]:
    """For statements that are written out: first for definedness, and then for each goal."""
    found = []
    for statement in statements:
        premise = all_of(statement.assumptions)
        parts = [defined(implies(premise, goal.condition)) for goal in statement.goals]
        if (sound := all_of(parts)) is not ALWAYS:
            found.append(Failure(statement, None, apply(Op.NOT, sound)))
    return found + [
        Failure(each, goal, all_of([*each.assumptions, *each.facts, apply(Op.NOT, goal.condition)]))
        for each in statements
        for goal in each.goals
    ]


class Part(Enum):
    """What a condition is to a statement with folds. The last two must be shown."""

    GIVEN = auto()  # its sizes, a step that is proved, or what a claim that it uses says
    ASSUMED = auto()
    DEFINED = auto()
    GOAL = auto()


def parts_of(statement: Statement, sizes: Sizes | None) -> Iterator[tuple[Part, Term]]:
    """In order. Each is known from then on, so an assumption guards what follows it."""

    def assumed(assumption: Term) -> Iterator[tuple[Part, Term]]:
        for part in conjuncts(assumption, is_guarded):
            yield from ((Part.DEFINED, defined(part)), (Part.ASSUMED, part))

    for position, span in enumerate(sizes or ()):
        yield from ((Part.GIVEN, bound) for bound in span.bounds_on(size_variable(position)))
    for assumption in statement.assumptions:
        yield from assumed(assumption)
    yield from ((Part.GIVEN, fact) for fact in statement.facts)
    goals = [each.condition for each in statement.goals]
    while len(goals) == 1 and goals[0].op is Op.IMPLIES:
        premise, goals[0] = goals[0].args
        yield from assumed(premise)
    yield from ((Part.DEFINED, defined(goal)) for goal in goals)
    yield Part.GOAL, all_of(goals)


def folded(statement: Statement, sizes: Sizes | None, logic: Logic) -> list[Sequent]:
    """For a statement with folds, at all its sizes at once."""
    found, known = [], Sequent(logic, NormalForms(sizes.least if sizes else ()))
    for part, condition in parts_of(statement, sizes):
        if condition is not ALWAYS:
            normal = known.forms.normal(condition)
            found += [known._replace(goal=normal)] if part in (Part.DEFINED, Part.GOAL) else []
            known = known.knowing(normal)
    return found


def by_cases(statement: Statement, sizes: Sizes) -> Iterator[tuple[Statement, Sizes]]:
    """The statement at each value of its bounded sizes. The others stay unknown."""
    for case in sizes.cases():
        spans = zip(case.variables, case, strict=True)
        values = {n: const(first) for n, (_, first, last) in spans if last is not None}
        yield _with_values(statement, values), case


def _with_values(statement: Statement, values: dict[Term, Term]) -> Statement:
    def fixed(term: Term) -> Term:
        return written_out(substitute(term, values), inner=True)

    return Statement(
        tuple(map(fixed, statement.assumptions)),
        tuple(goal._replace(condition=fixed(goal.condition)) for goal in statement.goals),
        facts=tuple(map(fixed, statement.facts)),
    )


def needed_by(claim: Claim, use: int) -> Claim | None:
    """That a claim which it uses applies, given what comes before. None if that needs no proof."""

    def change(statement: Statement) -> Statement:
        steps = [step for step in statement.steps if step.after <= use]
        return _showing(statement, (Goal(statement.needs[use]),), use, steps)

    statements = [
        each for each in (*claim.statements, claim.general) if isinstance(each, Statement)
    ]
    return None if all(x.needs[use] is ALWAYS for x in statements) else restated(claim, change)


def step_of(claim: Claim, at: int) -> Claim:
    """That one of its steps holds, given what comes before."""

    def change(statement: Statement) -> Statement:
        *before, step = statement.steps[: at + 1]
        return _showing(statement, (step,), step.after, before)

    return restated(claim, change)


def after_steps(claim: Claim) -> Claim:
    """What is left to show, once all of its steps are known."""
    if not claim.statements[0].steps:
        return claim
    return restated(claim, lambda x: _showing(x, x.conclusions, len(x.facts), x.steps))


def without_uses(claim: Claim) -> Claim:
    return restated(claim, lambda statement: statement._replace(facts=()))


def _showing(
    statement: Statement, goals: tuple[Goal, ...], uses: int, steps: Iterable[Goal]
) -> Statement:
    facts = *statement.facts[:uses], *(step.condition for step in steps)
    return statement._replace(goals=goals, facts=facts)


def restated(claim: Claim, change: Callable[[Statement], Statement]) -> Claim:
    general = change(claim.general) if isinstance(claim.general, Statement) else claim.general
    return replace(claim, statements=tuple(map(change, claim.statements)), general=general)


class Requisite(NamedTuple):
    """A law of t-norms, as a condition in plain arithmetic."""

    name: str
    statement: str
    condition: Term


def requisites(tnorm: DefinedTNorm) -> list[Requisite]:
    """The later ones rest on the first two."""

    def both(x: Term, y: Term) -> Term:
        return at(tnorm.conjunction, x, y)

    conjunction, residuum = tnorm.conjunction, tnorm.residuum
    rises = implies(apply(Op.LE, Y, _Z), apply(Op.LE, conjunction, both(X, _Z)))
    associates = equal(both(conjunction, _Z), both(X, both(Y, _Z)))
    adjoint = equal(apply(Op.LE, both(X, _Z), Y), apply(Op.LE, _Z, residuum))
    return [
        Requisite("the conjunction is a truth value", "0 <= x & y <= 1", in_unit(conjunction)),
        Requisite("1 is the unit", "x & 1 = x", equal(both(X, ONE), X)),
        Requisite("it is commutative", "x & y = y & x", equal(conjunction, both(Y, X))),
        Requisite("it is monotone", "y <= z implies x & y <= x & z", rises),
        Requisite("it is associative", "(x & y) & z = x & (y & z)", associates),
        Requisite("the residuum is a truth value", "0 <= (x -> y) <= 1", in_unit(residuum)),
        Requisite(RESIDUATION, "x & z <= y iff z <= (x -> y)", adjoint),
    ]


def is_continuous(tnorm: DefinedTNorm) -> Term:
    """A left-continuous t-norm is continuous just if `x & (x -> y)` is the minimum."""
    return implies(apply(Op.LE, Y, X), apply(Op.LE, Y, at(tnorm.conjunction, X, tnorm.residuum)))


def is_e_inf(tnorm: DefinedTNorm, formula: Term) -> Term:
    """That each value above the formula reaches `x & y` with x, and none below it."""
    reaches = apply(Op.GE, at(tnorm.conjunction, X, _Z), tnorm.conjunction)
    least = implies(reaches, apply(Op.LE, formula, _Z))
    return all_of([in_unit(formula), least, implies(apply(Op.LT, formula, _Z), reaches)])


def stating(*conditions: Term, given: Term = ALWAYS) -> Statement:
    return Statement(() if given is ALWAYS else (given,), tuple(map(Goal, conditions)))
