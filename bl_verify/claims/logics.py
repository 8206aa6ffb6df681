"""The logics that a job is given. A defined t-norm is one only once its laws are proved."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from bl_verify.base.errors import InputError
from bl_verify.base.limits import DEFAULT_TIMEOUT
from bl_verify.language.logics import read_logics, read_tnorms
from bl_verify.language.numbers import show_point
from bl_verify.logic.logics import DEFAULT_LOGICS, DefinedTNorm, Logic, OneTNorm

if TYPE_CHECKING:
    from bl_verify.prover.decisions import Decision

_Spellings = str | Iterable[str] | None


def logics_of(
    spellings: _Spellings,
    tnorms: Mapping[str, Any] | None = None,
    default: tuple[Logic, ...] = DEFAULT_LOGICS,
    timeout: float = DEFAULT_TIMEOUT,
) -> tuple[Logic, ...]:
    """`tnorms` are those of the imported files."""
    logics = read_logics(spellings, default, tnorms)
    return tuple(lawful(x, timeout) if isinstance(x, DefinedTNorm) else x for x in logics)


def tnorms_of(
    spellings: _Spellings, tnorms: Mapping[str, Any] | None = None
) -> tuple[OneTNorm, ...]:
    """The same, for jobs that compute values."""
    return tuple(map(lawful, read_tnorms(spellings, tnorms)))


def lawful(tnorm: OneTNorm, timeout: float = DEFAULT_TIMEOUT) -> OneTNorm:
    """The t-norm, ready for use; it is an error if its laws are not proved."""
    if not isinstance(tnorm, DefinedTNorm):
        return tnorm
    from bl_verify.prover.left_continuous.verdicts import decide_tnorm

    decision, tnorm = decide_tnorm(tnorm, timeout)
    if not tnorm.is_admitted:
        raise InputError(_why_not(tnorm, decision), hint="check its formulas and its parameters")
    return tnorm


def admitted(logic: Logic, timeout: float) -> Logic | str:
    """The logic of an item, ready for use; or why it is not. Its laws have their own time-out."""
    if not isinstance(logic, DefinedTNorm):
        return logic
    from bl_verify.prover.left_continuous.verdicts import decide_tnorm

    decision, tnorm = decide_tnorm(logic, timeout)
    return tnorm if tnorm.is_admitted else _why_not(tnorm, decision)


def _why_not(tnorm: DefinedTNorm, decision: Decision) -> str:
    if example := decision.counterexample:
        return f"`{tnorm}` is no logic: at {show_point(example.values)}, {decision.reason}"
    return f"`{tnorm}` is not shown to be a logic: {decision.reason}"
