"""The rules that take a leaf to a logic in which it is easier to refute."""

from __future__ import annotations

from bl_verify.kernel.definedness import clamped
from bl_verify.kernel.laws.connectives import comparisons_of_indices, normalised, survives_clamping
from bl_verify.kernel.rejection import Rejected, require
from bl_verify.kernel.sequents import Sequent, namer, rule
from bl_verify.logic.binders import BINDERS
from bl_verify.logic.defined import spelled_out
from bl_verify.logic.logics import BL, GODEL, LUKASIEWICZ, MTL, OneTNorm, extends
from bl_verify.logic.polarity import DOWN, polarities
from bl_verify.logic.terms import LOGIC_DEPENDENT, ONE, ZERO, Op, Term, bottom_up, subterms, var
from bl_verify.logic.variables import UNIT_INTERVAL

_BY_ORDER = LOGIC_DEPENDENT | {UNIT_INTERVAL, Op.MIN, Op.MAX}


def plain_failure(sequent: Sequent) -> Term:
    has_more = any(term.op in {*BINDERS, Op.CALL} for term in subterms(sequent.failure))
    require(not has_more, "it has a fold, a quantifier or a function")
    return sequent.failure


@rule
def normalise(sequent: Sequent) -> list[Sequent]:
    return [sequent.as_if(normalised(plain_failure(sequent)))]


@rule
def in_bl(sequent: Sequent) -> list[Sequent]:
    """What holds in every continuous t-norm holds in this one."""
    require(extends(sequent.logic, BL), "this t-norm need not be continuous")
    return [sequent._replace(logic=BL)]


@rule
def in_mtl(sequent: Sequent) -> list[Sequent]:
    return [sequent._replace(logic=MTL)]


@rule
def spell_out(sequent: Sequent) -> list[Sequent]:
    """A t-norm's formulas replace its connectives. Then any logic will do."""
    if not isinstance(tnorm := sequent.logic, OneTNorm):
        raise Rejected("this logic has no formulas")
    return [
        sequent.as_if(spelled_out(clamped(plain_failure(sequent)), tnorm))._replace(logic=GODEL)
    ]


@rule
def one_component(sequent: Sequent) -> list[Sequent]:
    """Clamped to one component, the values of a continuous t-norm are those of Lukasiewicz logic.

    The one exception is that `x -> y` may be 0 where y is: that 0 may have been lower still.
    """
    terms = subterms(root := normalised(plain_failure(sequent)))
    on_indices, polarity, new = comparisons_of_indices(terms), polarities(terms), namer(root)
    on_values = subterms(root, operands=lambda term: () if term in on_indices else term.args)
    is_pure = all(
        x.is_condition or (x.range or x.op) in _BY_ORDER or x in (ZERO, ONE) for x in on_values
    )
    is_fit = extends(sequent.logic, BL) and is_pure and survives_clamping(terms, on_indices)
    require(is_fit, "a solution need not survive clamping")

    def step(term: Term, args: list[Term]) -> Term:
        usual = Term(term.op, tuple(args), term.value)
        if term.op is not Op.RESIDUUM or not polarity[term] & DOWN:
            return usual
        was_lower = Term(Op.LT, (ZERO, var(new())))
        is_excepted = Term(Op.AND, (Term(Op.LE, (args[1], ZERO)), was_lower))
        return Term(Op.IF, (is_excepted, ZERO, usual))

    return [sequent.as_if(bottom_up(root, step))._replace(logic=LUKASIEWICZ)]
