"""`tnorm` items, and the logics that they and tables give."""

from __future__ import annotations

from fractions import Fraction
from functools import cache
from typing import NamedTuple

from bl_verify.base import limits
from bl_verify.language.expansion import Expander
from bl_verify.language.library import library_root
from bl_verify.language.parser import Node, parse
from bl_verify.language.printer import show_fraction
from bl_verify.language.scope import Scope
from bl_verify.language.source import read_source
from bl_verify.logic.binders import outermost
from bl_verify.logic.defined import chain_tnorm, completed, fault_of
from bl_verify.logic.folds import ON_NUMBERS
from bl_verify.logic.logics import DefinedTNorm, X, Y
from bl_verify.logic.terms import (
    TRANSCENDENTAL,
    Op,
    Term,
    const,
    spoken_of,
    substitute,
    subterms,
    var,
)

SHIPPED = "axioms/logics.bl"
_ALLOWED = (ON_NUMBERS - TRANSCENDENTAL) | {Op.VAR, Op.MEET, Op.JOIN, Op.WEAK_NOT}


class TNormFamily(NamedTuple):
    """A t-norm's two formulas, in `X`, `Y` and its further parameters."""

    name: str
    parameters: tuple[Term, ...]
    conjunction: Term
    residuum: Term

    def instance(self, numbers: list[Fraction]) -> DefinedTNorm:
        values = dict(zip(self.parameters, map(const, numbers), strict=True))
        listed = f"({', '.join(map(show_fraction, numbers))})" if numbers else ""
        both = substitute(self.conjunction, values), substitute(self.residuum, values)
        return DefinedTNorm(f"{self.name}{listed}", *both)


def family_of(node: Node, scope: Scope) -> TNormFamily:
    name, *parameters, conjunction, residuum = node.children
    stand_ins = [var(f"#{at}") for at in range(len(parameters))]
    local = dict(zip((each.word for each in parameters), stand_ins, strict=True))
    formulas = []
    for written in (conjunction, residuum):
        formula = Expander(scope).formula(written, scope, dict(local))
        for part in subterms(formula, operands=outermost):
            if part.op not in _ALLOWED or (part.range and part not in stand_ins):
                what = f"`{part.value.name}`" if part.range else spoken_of(part.op)
                hint = "use arithmetic, `min`, `max` and `if` on its own parameters"
                raise scope.error(f"a t-norm cannot be defined by {what}", written, hint)
        formulas.append(substitute(formula, {stand_ins[0]: X, stand_ins[1]: Y}))
    return TNormFamily(name.word, tuple(stand_ins[2:]), *formulas)


@cache
def shipped_families() -> dict[str, TNormFamily]:
    """By their names in lower case, since a built-in logic may be written in any."""
    scope = Scope(read_source(library_root() / SHIPPED, SHIPPED), {}, shipped=True)
    families = (family_of(node, scope) for node in parse(scope.source, "file").all("tnorm_item"))
    return {family.name.lower(): family for family in families}


def chain_of(entries: list[list[Fraction]], node: Node, scope: Scope) -> DefinedTNorm:
    """The t-norm of a finite chain, from entries x & y = z."""
    example = "for example, Chain(1/3&1/3=0, 1/3&2/3=0, 2/3&2/3=2/3)"
    numbers = {number for entry in entries for number in entry}
    if len(numbers) > limits.CHAIN_ELEMENTS or max(numbers) > 1:
        cause = f"a chain has at most {limits.CHAIN_ELEMENTS} elements, all in [0,1]"
        raise scope.error(cause, node, example)
    if len({(x, y) for x, y, _ in entries}) < len(set(map(tuple, entries))):
        raise scope.error("this table gives one conjunction two values", node, example)
    table = completed({(x, y): z for x, y, z in entries})
    if fault := fault_of(table):
        raise scope.error(f"this table is no t-norm: {fault}", node, example)
    return chain_tnorm(table)
