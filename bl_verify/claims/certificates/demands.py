"""What must be shown for an item to have a verdict, and the fingerprint of what an item means."""

from __future__ import annotations

from hashlib import sha256
from typing import NamedTuple

from bl_verify.claims.runner.claims import home_logic
from bl_verify.claims.standard_form.factors import factor_of
from bl_verify.claims.standard_form.questions import Questions
from bl_verify.claims.standard_form.witnesses import (
    best_factor,
    equation_5,
    evident_factors,
    gives_the_bias,
    worst_case,
)
from bl_verify.kernel.rejection import Rejected
from bl_verify.logic.biases import bias_of, has_truth_values
from bl_verify.logic.binders import Binder
from bl_verify.logic.folds import POWER_NAMES
from bl_verify.logic.items import Claim, Fairness, Statement
from bl_verify.logic.logics import BL, Logic, TNorm
from bl_verify.logic.terms import Op, Term, all_of, apply, as_stored, subterms, with_plain_junctions
from bl_verify.prover.verdicts import Verdict


class Subject(NamedTuple):
    """An item in one logic."""

    item: Claim | Fairness
    logic: Logic


class Demand(NamedTuple):
    """A claim that must be proved if it `holds`, and else refuted."""

    claim: Claim
    holds: bool


def demands(subject: Subject, verdict: str, witness: Term | None) -> list[Demand]:
    """`witness` is the factor that puts a definition in standard form."""
    item, logic = subject
    if isinstance(item, Claim):
        if verdict not in (Verdict.PROVED, Verdict.REFUTED):
            raise Rejected("a claim is proved or refuted")
        return [Demand(item, verdict == Verdict.PROVED)]

    def demand(condition: Term, *, holds: bool = True) -> Demand:
        if not (claim := Questions(item, logic).claim(condition)):
            raise Rejected("at one of its sizes, it is past the limits")
        return Demand(claim, holds)

    factor, found = factor_of(item), [demand(has_truth_values(item))]
    if witness:
        found += [demand(gives_the_bias(item, witness)), demand(equation_5(item, witness))]
    match verdict:
        case Verdict.STANDARD if factor:
            return [*found, demand(equation_5(item, factor))]
        case Verdict.STANDARD if witness in evident_factors(item, logic):
            return found
        case Verdict.CONVERTIBLE if witness and factor:
            return [*found, demand(equation_5(item, factor), holds=False)]
        case Verdict.CONVERTIBLE if witness and witness not in evident_factors(item, logic):
            return found
        case Verdict.NOT_STANDARD:
            has_a_form = apply(Op.LE, bias_of(item), worst_case(item))
            if not (logic == BL or isinstance(logic, TNorm)):  # The t-norm may jump past the bias.
                has_a_form = all_of([has_a_form, gives_the_bias(item, best_factor(item))])
            return [*found, demand(has_a_form, holds=False)]
    raise Rejected("this is not what gives a definition its verdict")


def rests_on(subject: Subject, verdict: str) -> list[Subject]:
    """The claims that must be proved too."""
    item, logic = subject
    uses = item.uses if isinstance(item, Claim) and verdict == Verdict.PROVED else ()
    return [Subject(used, home_logic(used, logic)) for used in uses]


def meaning(subject: Subject) -> str:
    """A fingerprint of the logic and the terms, in which each definition is written out."""
    item, logic = subject
    if isinstance(item, Fairness):
        shape: list[object] = [item.kind, _ends(item)]
        roots = [item.expression, item.membership, item.discrimination, *item.assumptions]
    else:
        is_unbounded = item.sizes and not item.sizes.is_bounded
        general = [item.general] if is_unbounded and isinstance(item.general, Statement) else []
        groups = [
            group
            for each in general or item.statements
            for group in (
                each.assumptions,
                each.needs,
                each.facts,
                [g.condition for g in each.goals],
            )
        ]
        shape = [_ends(item), *map(len, groups)]
        shape += [("step", step.after) for step in item.statements[0].steps]
        roots = [term for group in groups for term in group]
    roots = with_plain_junctions(*roots)
    number = {term: at for at, term in enumerate(subterms(*roots))}
    digest = sha256(repr((str(logic), shape, [number[root] for root in roots])).encode())
    for term in number:
        digest.update(repr((*_written(term), [number[x] for x in term.args])).encode())
    return digest.hexdigest()[:32]


def _ends(item: Claim | Fairness) -> tuple[int | None, ...] | None:
    return tuple(end for _, first, last in item.sizes or () for end in (first, last)) or None


def _written(term: Term) -> tuple[str, object]:
    kind, value = as_stored(term)
    if isinstance(value, Binder):
        return kind, (value.op.name, len(value.names), value.names == POWER_NAMES)
    return kind, [*map(hex, value.as_integer_ratio())] if term.op is Op.CONST else value
