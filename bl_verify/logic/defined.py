"""The connectives of a t-norm that is given by formulas, and the t-norm of a finite chain."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations_with_replacement, product

from bl_verify.base.budget import remembered
from bl_verify.base.errors import InputError, Unsupported
from bl_verify.logic.logics import DefinedTNorm, OneTNorm, X, Y
from bl_verify.logic.ordinal_sums import by_formulas
from bl_verify.logic.terms import (
    LOGIC_DEPENDENT,
    ONE,
    ZERO,
    Op,
    Term,
    apply,
    bottom_up,
    const,
    substitute,
)

Table = Mapping[tuple[Fraction, Fraction], Fraction]


def spelled_out(root: Term, tnorm: OneTNorm) -> Term:
    """The term with the t-norm's formulas in place of the connectives that depend on it."""
    defined = tnorm if isinstance(tnorm, DefinedTNorm) else by_formulas(tnorm)

    def step(term: Term, args: list[Term]) -> Term:
        if term.op in LOGIC_DEPENDENT:
            return by_its_formulas(term, args, defined)
        return apply(term.op, *args, value=term.value)

    return bottom_up(root, step)


def formula_of(term: Term, tnorm: DefinedTNorm) -> Term:
    """The term's own connective, on the variables `X` and `Y`."""
    general = Term(term.op, (X, Y)[: len(term.args)], term.value)
    return _formula(general, tnorm, tnorm.is_admitted, tnorm.e_inf)


@remembered
def _formula(general: Term, tnorm: DefinedTNorm, *_: object) -> Term:
    """Equal t-norms may differ in what has been proved of them, so that is part of the key."""
    return by_its_formulas(general, general.args, tnorm)


def by_its_formulas(term: Term, args: Sequence[Term], tnorm: DefinedTNorm) -> Term:
    """The term's own connective on these operands, which must be truth values."""
    if not tnorm.is_admitted:
        raise InputError(f"the laws of the t-norm `{tnorm}` have not been checked")

    def both(x: Term, y: Term) -> Term:
        return at(tnorm.conjunction, x, y)

    match term.op:
        case Op.TNORM:
            return reduce(both, args)
        case Op.POWER:
            square, factors = args[0], []
            for digit in f"{term.value:b}"[::-1]:
                factors += [square] if digit == "1" else []
                square = both(square, square)
            return reduce(both, factors or [ONE])
        case Op.RESIDUUM:
            return at(tnorm.residuum, *args)
        case Op.BIRESIDUUM:  # One of the two residua is always 1.
            return at(tnorm.residuum, apply(Op.MAX, *args), apply(Op.MIN, *args))
        case Op.STRONG_NOT:
            return at(tnorm.residuum, args[0], ZERO)
        case Op.E_INF if tnorm.e_inf:
            return at(tnorm.e_inf, *args)
        case Op.E_INF:
            hint = "write `inf(D for D if S & D >= S & E)` in its place"
            raise InputError(f"no formula was found for `e_inf` or `F_gen` in {tnorm}", hint=hint)
    raise Unsupported("a defined t-norm", term.op)


def at(formula: Term, x: Term, y: Term) -> Term:
    return substitute(formula, {X: x, Y: y})


def completed(table: Table) -> dict[tuple[Fraction, Fraction], Fraction]:
    """The table for all pairs of its elements, 0 and 1. What it leaves out is the minimum."""
    elements = {Fraction(0), Fraction(1), *(x for pair in table for x in pair), *table.values()}
    return {
        (x, y): table.get((x, y), table.get((y, x), min(x, y)))
        for x, y in product(sorted(elements), repeat=2)
    }


def fault_of(table: Table) -> str | None:
    """The law that a completed table breaks, if any."""
    elements = sorted({x for x, _ in table})
    for x, y in table:
        if table[x, y] != table[y, x] or table[x, Fraction(1)] != x:
            return f"{x} & {y} is not {y} & {x}" if y != 1 else f"{x} & 1 is not {x}"
    for x, y, z in product(elements, repeat=3):
        if x <= y and table[x, z] > table[y, z]:
            return f"{x} & {z} is above {y} & {z}"
        if table[table[x, y], z] != table[x, table[y, z]]:
            return f"({x} & {y}) & {z} is not {x} & ({y} & {z})"
    return None


def chain_tnorm(table: Table) -> DefinedTNorm:
    """A lawful, completed table as a t-norm on [0,1], by Jenei and Montagna's construction.

    A value counts as the next element at or above it. Where the table gives less than the minimum
    of two such elements, that is the conjunction; anywhere else it is the minimum.
    """
    elements = sorted({x for x, _ in table})
    inner = elements[1:-1]

    def by_element(x: Term, values: Sequence[Term]) -> Term:
        """The value for the element that x counts as."""
        result = values[-1]
        for element, value in zip(elements[-2::-1], values[-2::-1], strict=True):
            if value is not result:
                result = apply(Op.IF, apply(Op.LE, x, const(element)), value, result)
        return result

    least = apply(Op.MIN, X, Y)
    rows = [
        by_element(Y, [const(table[x, y]) if table[x, y] < min(x, y) else least for y in elements])
        for x in elements
    ]
    conjunction = by_element(X, rows)

    def greatest(relation: Op, bound: Term) -> Term:
        """The bound, or the greatest element whose conjunction with X stands so to it."""
        tests = ((apply(relation, at(conjunction, X, z), bound), z) for z in map(const, inner))
        return apply(Op.MAX, bound, *(apply(Op.IF, test, z, ZERO) for test, z in tests))

    residuum = apply(Op.IF, apply(Op.LE, X, Y), ONE, greatest(Op.LE, Y))
    pairs = combinations_with_replacement(inner, 2)
    spelling = f"Chain({', '.join(f'{x}&{y}={table[x, y]}' for x, y in pairs) or '0&0=0'})"
    e_inf = greatest(Op.LT, conjunction)
    return DefinedTNorm(
        spelling, conjunction, residuum, is_admitted=True, e_inf=e_inf, has_table=True
    )
