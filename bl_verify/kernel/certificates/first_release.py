"""The obligations of a part of the kind `theorems`, which release 0.1.0 wrote.

Such a part has no plan. Its refutations state the laws of `folds` and `quantifiers` themselves.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from bl_verify.kernel import definedness
from bl_verify.kernel.certificates.folds import counters
from bl_verify.kernel.certificates.proofs import claims_behind
from bl_verify.kernel.certificates.theorems import theorems
from bl_verify.kernel.laws.truth_values import is_truth_value
from bl_verify.kernel.obligations import restated
from bl_verify.kernel.rejection import Rejected, require
from bl_verify.kernel.sequents import provided
from bl_verify.logic.binders import BINDERS, Binder, outermost
from bl_verify.logic.folds import Fold, is_power
from bl_verify.logic.items import Claim, Goal, Statement
from bl_verify.logic.logics import Logic
from bl_verify.logic.quantifiers import Quantified, for_all, fresh_variables
from bl_verify.logic.sizes import size_variable
from bl_verify.logic.terms import (
    ALWAYS,
    CONNECTIVES,
    ONE,
    ZERO,
    Op,
    Term,
    all_of,
    bottom_up,
    const,
    spoken_of,
    subterms,
    with_plain_junctions,
)


def _at_most(*terms: Term) -> Term:
    return all_of(Term(Op.LE, pair) for pair in pairwise(terms))


def defined(root: Term) -> Term:
    """That each operand lies in [0,1], and each divisor is not 0, wherever it is reached."""

    def step(term: Term, inner: list[Term]) -> Term:
        match term:
            case Term(Op.FOLD):
                return _fold_is_defined(term)
            case Term(Op.QUANTIFIED):
                _, bound, body, passes = Quantified.of(term, fresh_variables(term))
                wanted = _member_is_defined(passes, body, is_operand=not term.is_condition)
                return wanted if wanted is ALWAYS else for_all(bound, wanted)
            case Term(Op.AND | Op.IMPLIES, (guard, _)) if inner[1] is not ALWAYS:
                inner[1] = Term(Op.IMPLIES, (guard, inner[1]))
            case Term(Op.OR, (guard, _)) if inner[1] is not ALWAYS:
                inner[1] = Term(Op.OR, (guard, inner[1]))
            case Term(Op.IF, (guard, _, _)) if inner[1:] != [ALWAYS, ALWAYS]:
                inner[1:] = [Term(Op.IF, (guard, *inner[1:]))]
            case Term(Op.DIV, (_, divisor)):
                inner.append(Term(Op.NE, (divisor, ZERO)))
            case Term(Op.ELEMENT, indices):
                inner += [_at_most(ZERO, index) for index in indices]
            case Term(op, operands) if op in CONNECTIVES:
                inner += [_at_most(ZERO, x, ONE) for x in operands if not is_truth_value(x)]
        return all_of(dict.fromkeys(inner))

    return bottom_up(root, step, outermost)


def _member_is_defined(passes: Term, body: Term, *, is_operand: bool) -> Term:
    return defined(provided(passes, Term(Op.POWER, (body,), 1) if is_operand else body))


def _fold_is_defined(term: Term) -> Term:
    """No range has a negative end, each member is defined, and an extreme has a member."""
    fold = Fold.of(term, counters(term))

    def throughout(condition: Term, depth: int) -> Term:
        is_plain = condition is ALWAYS or not depth
        return condition if is_plain else Fold(Op.AND, fold.ranges[:depth], condition).closed()

    parts = [
        throughout(all_of(_at_most(ZERO, end) for end in ends), depth)
        for depth, (_, *ends) in enumerate(fold.ranges)
    ]
    wanted = _member_is_defined(fold.filter, fold.body, is_operand=fold.op is Op.TNORM)
    parts.append(throughout(wanted, 0 if is_power(term) else len(fold.ranges)))
    if fold.op in (Op.MIN, Op.MAX):
        is_simple = _at_most(*fold.ranges[0][1:]) if fold.is_simple else None
        parts.append(is_simple or fold._replace(op=Op.OR, body=ALWAYS).closed())
    return all_of(parts)


def _unnamed(root: Term) -> Term:
    """Terms that differ only in the names of their bound variables are one."""

    def step(term: Term, args: list[Term]) -> Term:
        names = ("i",) * len(term.value.names) if term.op in BINDERS else None
        return Term(term.op, tuple(args), Binder(term.value.op, names) if names else term.value)

    return bottom_up(root, step)


def obligations(claim: Claim, *, folded: bool) -> list[Term]:
    """What must be true at every point: for all sizes at once if `folded`, or else for each."""
    statements, known = claim.statements, []
    if folded:
        if not isinstance(claim.general, Statement):
            raise Rejected("the claim has no statement for an unknown size")
        statements = (claim.general,)
        for at, (_, first, last) in enumerate(claim.sizes or ()):
            ends = [] if last is None else [const(last)]
            known.append(_at_most(const(first), size_variable(at), *ends))
    else:
        require(not claim.sizes or claim.sizes.is_bounded, "some sizes are not all sizes")
    found = (term for statement in statements for term in _of_statement(statement, list(known)))
    return list(dict.fromkeys(map(_unnamed, found)))


def _of_statement(statement: Statement, known: list[Term]) -> Iterator[Term]:
    """What a claim that is used says is known once it is shown to apply.

    The members of a `forall` or `exists` that is written out are read from left to right, as the
    format has it. `left_open` has what that leaves to be shown.
    """

    def shown(*conditions: Term) -> list[Term]:
        return [provided(all_of(known), each) for each in conditions if each is not ALWAYS]

    wanted = [goal.condition for goal in statement.goals]
    assumptions, needs, facts, goals = (
        with_plain_junctions(*each)
        for each in (statement.assumptions, statement.needs, statement.facts, wanted)
    )
    for term in subterms(*assumptions, *needs, *facts, *goals):
        is_known = not term.op.row.domain or term.op is Op.DIV or term.op in CONNECTIVES
        require(is_known, f"this kind of part cannot have {spoken_of(term.op)}")
    for assumption in assumptions:
        yield from shown(defined(assumption))
        known.append(assumption)
    for need, fact in zip(needs, facts, strict=True):
        yield from shown(defined(need), need)
        known.append(fact)
    for goal in goals:
        yield from shown(defined(goal), goal)


def left_open(claim: Claim) -> list[Claim]:
    """That each member of a `forall` or `exists` is defined, where no theorem says so."""

    def says_more(statement: Statement) -> bool:
        parts = [*statement.assumptions, *(goal.condition for goal in statement.goals)]
        pairs = zip(parts, with_plain_junctions(*parts), strict=True)
        return any(definedness.defined(x) is not definedness.defined(y) for x, y in pairs)

    def only_defined(statement: Statement) -> Statement:
        goals = (Goal(definedness.defined(goal.condition)) for goal in statement.goals)
        return statement._replace(goals=tuple(goals))

    return [
        restated(each, only_defined)
        for each in claims_behind(claim)
        if any(isinstance(x, Statement) and says_more(x) for x in (*each.statements, each.general))
    ]


def confirm_theorems(claim: Claim, logic: Logic, *, folded: bool, terms: Any, proofs: Any) -> None:
    """Raise `Rejected` unless the claim holds, given those it uses and what is `left_open`."""
    wanted = obligations(claim, folded=folded)
    require(theorems(wanted, logic, terms, proofs) >= {*wanted}, "a part of it is not proved")
