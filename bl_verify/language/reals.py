"""Real variables: the range that a `real` declares, and that a name has only one."""

from __future__ import annotations

from collections.abc import Iterable

from bl_verify.base.errors import InputError, Place
from bl_verify.language.logics import signed_number
from bl_verify.language.parser import Node
from bl_verify.language.scope import Scope
from bl_verify.logic.instances import indices_of
from bl_verify.logic.terms import Op, Term, subterms
from bl_verify.logic.variables import (
    EVENTS,
    RANDOM,
    UNIT_INTERVAL,
    WHOLES,
    End,
    VariableRange,
    reals,
)

_PERSONAL = {"event": EVENTS, "random": RANDOM}
_RISING, _FALLING, _STRICT = ("<", "<=", "≤"), (">", ">=", "≥"), ("<", ">")


def range_of(declaration: Node, scope: Scope) -> VariableRange:
    """Of each name in a `var`, a `real`, an `event` or a `random`."""
    if not declaration.words:
        return UNIT_INTERVAL
    if declaration.word in _PERSONAL:
        return _PERSONAL[declaration.word]
    ends: dict[str, End] = {}
    for limit in declaration.all("limit_before", "limit_after"):
        if limit.word not in (*_RISING, *_FALLING):
            cause = f"`{limit.word}` is no bound"
            raise scope.error(cause, limit, "write `<`, `<=`, `>` or `>=`; `assume` anything else")
        side = "low" if (limit.word in _RISING) == (limit.kind == "limit_before") else "high"
        if side in ends:
            cause = f"these are both {'lower' if side == 'low' else 'upper'} bounds"
            raise scope.error(cause, declaration, "write them as in `real 0 < x <= 5`")
        ends[side] = End(signed_number(limit.children[0], scope.source), limit.word in _STRICT)
    try:
        return reals(**ends)
    except ValueError:
        hint = "put the lower bound below the upper one; for a constant, write a `def`"
        raise scope.error("these bounds leave no room", declaration, hint) from None


def require_one_range(roots: Iterable[Term], place: Place | None = None) -> None:
    """Files that declare a name differently may meet in one item, through a `def` or a `using`."""
    ranges: dict[tuple[str, int], VariableRange] = {}
    for term in subterms(*roots):
        if term.op in (Op.VAR, Op.ELEMENT) and (own := term.value.range) is not WHOLES:
            name = term.value.family
            if (other := ranges.setdefault((name, len(indices_of(term))), own)) is not own:
                cause = f"`{name}` has two ranges here: {other}, and {own}"
                hint = "declare it as the file that is imported does, or rename one of the two"
                raise InputError(cause, place, hint)
