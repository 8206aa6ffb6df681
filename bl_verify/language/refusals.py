"""Why a term has no value that arithmetic alone could give."""

from __future__ import annotations

from bl_verify.base.errors import InputError
from bl_verify.language.members import counts_members
from bl_verify.language.printer import show
from bl_verify.logic.binders import outermost
from bl_verify.logic.operations import TRUTH_VALUES
from bl_verify.logic.terms import Op, Term, apply, subterms
from bl_verify.logic.variables import WHOLES, VariableRange

_OBSTACLES: dict[Op | VariableRange, tuple[str, str]] = {
    Op.QUANTIFIED: (
        "it ranges over all of [0,1]",
        "`eval` gives its value at a point, and `bound --in-terms-of` finds a formula for an "
        "infimum or a supremum",
    ),
    **dict.fromkeys(
        (Op.PROBABILITY, Op.MEAN),
        ("it speaks of a population", "write a variable in its place; `prove` and `bound` take it"),
    ),
    Op.CALL: ("it may be any function", "write a variable or a formula in its place"),
    Op.FOLD: ("its size is not fixed", "write it for one size"),
    Op.ELEMENT: ("its index is not fixed", "write it for one size"),
    WHOLES: ("it is a size that is not fixed", "write it for one size"),
}
OF_NOTHING = "(a `mean`, `min` or `max` of nothing has no value)"


def fault_of(undefined: Term, value: str | None = None) -> str:
    """What is wrong with a term whose operand, of this value, is outside its domain."""
    domain = undefined.op.row.domain or TRUTH_VALUES
    fault = domain.fault.format(value or domain.outsider)
    if undefined.op is Op.DIV and counts_members(undefined.args[1]):
        return f"{fault} {OF_NOTHING}"
    if undefined.op is Op.REAL_POW and value == "0":
        return f"{fault}, and its exponent is not above 0"
    return fault


def likely_slip(undefined: Term) -> str | None:
    """What may have been meant instead of a term that has an operand outside [0,1]."""
    if undefined.op is Op.POWER and undefined.value != 1:
        meant = show(apply(Op.POW, *undefined.args, value=undefined.value), 80)
        return f"`^` repeats `&`; the power of a number is `{meant}`"
    return None


def require_arithmetic(root: Term, use: str) -> None:
    """Refuse a term with a quantifier, a function variable, an average or an unknown size."""
    for term in reversed(subterms(root, operands=outermost)):
        if obstacle := _OBSTACLES.get(term.range or term.op):
            reason, hint = obstacle
            raise InputError(f"`{show(term, 80)}` cannot be {use}: {reason}", hint=hint)
