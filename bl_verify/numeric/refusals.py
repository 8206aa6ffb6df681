"""Why a term has no value on some arrays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from bl_verify.base.errors import InputError
from bl_verify.language.printer import show
from bl_verify.language.refusals import fault_of, likely_slip
from bl_verify.logic.operations import TRUTH_VALUES
from bl_verify.logic.terms import Term
from bl_verify.logic.variables import VariableRange

# Rounding may carry arithmetic such as 0.1 + 0.2 + 0.7 just past 1; that is no error.
SLACK = 1e-12


def fits(step: Term, operands: Sequence[Any], at: int, slack: float = SLACK) -> Any:
    """Where an operand of this term lies in its domain. Rounding may have left a closed one."""
    domain: Any = step.op.row.domain
    x = operands[at]
    if domain.is_of_base:
        return (x > 0) | ((x >= -slack) & (operands[1] > 0))
    if domain is TRUTH_VALUES:
        return (x >= -slack) & (x <= 1 + slack)
    return x >= -slack if domain.is_closed else domain.contains(x)


def not_real(name: str) -> InputError:
    return InputError(f"the values of `{name}` are not all real numbers")


def outside(
    range: VariableRange, name: str, at: Sequence[int], value: float | None = None
) -> InputError:
    """A value that carries a gradient cannot be read."""
    where = f"[{', '.join(map(str, at))}]" if at else ""
    cause = f"`{name}{where}` is {'' if value is None else f'{value}, which is '}not in {range}"
    what = "that is its range" if range.is_real else "variables are truth values, unless `real`"
    return InputError(cause, hint=f"{what}; drop or fill missing ones")


def undefined(step: Term, point: str) -> InputError:
    cause = f"`{show(step, 80)}` {fault_of(step)}{' at ' if point else ''}{point}"
    return InputError(cause, hint=likely_slip(step) or "guard it with `if … then … else …`")
