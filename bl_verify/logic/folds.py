"""Folds: written out for a known size, or kept as `Op.FOLD` terms for an unknown one."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import compress, count
from typing import NamedTuple

from bl_verify.base import budget, limits
from bl_verify.base.errors import TooLarge
from bl_verify.logic.binders import Named, bound, opened, outermost
from bl_verify.logic.logics import GODEL
from bl_verify.logic.quantifiers import Quantified, fresh_variables
from bl_verify.logic.semantics import evaluate
from bl_verify.logic.terms import (
    ALWAYS,
    ARITHMETIC,
    BOOLEAN,
    COMPARISONS,
    NEVER,
    ONE,
    UNGUARDED,
    ZERO,
    Op,
    Term,
    all_of,
    apply,
    bottom_up,
    chain,
    const,
    is_plainly_unit,
    subterms,
    var,
    whole_value,
)
from bl_verify.logic.variables import WHOLES

POWER_NAMES = ("",)
ON_NUMBERS = frozenset({Op.CONST, Op.HOLDS, Op.IF, *ARITHMETIC, *COMPARISONS, *BOOLEAN})
# The fold of nothing. A minimum or maximum of nothing has no value.
UNITS = {Op.ADD: ZERO, Op.MUL: ONE, Op.TNORM: ONE, Op.AND: ALWAYS, Op.OR: NEVER}


class NotInductive(Exception):
    """The statement has a shape that the induction does not cover. The message says which."""


class IndexRange(NamedTuple):
    variable: Term
    first: Term
    last: Term


class Fold(NamedTuple):
    """`op` joins the body's values at those indices, within the ranges, that pass the filter."""

    op: Op
    ranges: tuple[IndexRange, ...]
    body: Term
    filter: Term = ALWAYS

    @classmethod
    def of(cls, term: Term, indices: Sequence[Term]) -> Fold:
        """A FOLD term, opened at these indices."""
        *ends, filter, body = opened(term, tuple(indices))
        return cls(
            term.value.op, tuple(map(IndexRange, indices, ends[::2], ends[1::2])), body, filter
        )

    @property
    def domain(self) -> Term:
        """That the indices are among those that the fold runs through."""
        pairs = (pair for i, first, last in self.ranges for pair in ((first, i), (i, last)))
        return all_of([*(apply(Op.LE, *pair) for pair in pairs), self.filter])

    @property
    def is_simple(self) -> bool:
        return len(self.ranges) == 1 and self.filter is ALWAYS

    @property
    def is_not_empty(self) -> Term:
        """The fold must have been opened at free variables."""
        if self.is_simple:
            return apply(Op.LE, *self.ranges[0][1:])
        return self._replace(op=Op.OR, body=ALWAYS).closed()

    def closed(self, names: Sequence[str] = ()) -> Term:
        """The FOLD term. Its indices must be free variables, which it binds."""
        names = names or ["i"] * len(self.ranges)
        ends = [end for _, first, last in self.ranges for end in (first, last)]
        binder = Named(self.op, tuple(names), tuple(each.variable for each in self.ranges))
        return bound(Term(Op.FOLD, (*ends, self.filter, self.body), binder))


def fresh_indices(term: Term, label: object) -> list[Term]:
    """A free variable for each one that a term binds. No two live labels may be the same."""
    return [var(f"#{label}.{at}", WHOLES) for at in range(len(term.value.names))]


def is_power(term: Term) -> bool:
    """Whether a FOLD term was written as a power, whose exponent is the end of its range."""
    return bool(term.value.names == POWER_NAMES)


def is_simple_fold(term: Term) -> bool:
    """Whether it is a FOLD term with one range and no filter."""
    return term.op is Op.FOLD and len(term.args) == 4 and term.args[2] is ALWAYS


def is_whole(root: Term) -> bool:
    """Whether the term is made of whole numbers and variables by `+`, `-` and `*`."""
    return all(
        term.range is WHOLES
        or term.op in (Op.BOUND, Op.ADD, Op.SUB, Op.MUL)
        or (term.op is Op.CONST and term.value.denominator == 1)
        for term in subterms(root)
    )


def is_on_indices(condition: Term) -> bool:
    """Whether it only compares whole numbers."""
    parts = subterms(condition, operands=lambda x: x.args if x.op in BOOLEAN else ())
    tests = (x for x in parts if x.op not in BOOLEAN)
    return all(x.op in COMPARISONS and all(map(is_whole, x.args)) for x in tests)


def unroll(op: Op, terms: list[Term]) -> Term:
    """The fold of known terms."""
    if op in (Op.MIN, Op.MAX):
        return terms[0] if len(terms) == 1 else apply(op, *terms)
    if op is Op.TNORM and len(terms) == 1 and not is_plainly_unit(terms[0]):
        return apply(Op.POWER, terms[0], value=1)  # It stays an operand, which must be in [0,1].
    if op in (Op.AND, Op.OR):
        return reduce(lambda left, right: Term(op, (left, right), UNGUARDED), terms or [UNITS[op]])
    return chain(op, terms or [UNITS[op]])


def written_out(root: Term, longest: int = limits.INDEX, *, inner: bool = False) -> Term:
    """The term with each fold unrolled whose ranges are known, and not longer than this.

    Within a fold that stays, only if `inner`.
    """
    operations = count()
    done: dict[Term, Term] = {}

    def step(term: Term, args: list[Term]) -> Term:
        if (spent := next(operations)) % 500 == 499:
            budget.check()
        if spent > limits.EXPANSION:
            raise TooLarge(f"it expands past the limit of {limits.EXPANSION:,} operations")
        if term.op is Op.QUANTIFIED:
            own = Quantified.of(term, fresh_variables(term))
            filter, body = (bottom_up(x, step, outermost) for x in (own.filter, own.body))
            return own._replace(filter=filter, body=body).closed(term.value.names)
        if term.op is not Op.FOLD:
            return apply(term.op, *args, value=term.value) if args else term
        if term not in done:
            done[term] = unrolled(term)
        return done[term]

    def unrolled(term: Term) -> Term:
        op, points = term.value.op, _points(term, longest)
        if points is None and inner:
            fold = Fold.of(term, fresh_indices(term, f"inner{next(operations)}"))
            return fold._replace(body=bottom_up(fold.body, step, outermost)).closed(
                term.value.names
            )
        if points is None or (not points and op not in UNITS):
            return term
        if is_power(term):
            base = bottom_up(Fold.of(term, [ONE]).body, step, outermost)
            return apply(Op.POWER if op is Op.TNORM else Op.POW, base, value=len(points))
        return unroll(op, [bottom_up(Fold.of(term, at).body, step, outermost) for at in points])

    return bottom_up(root, step, outermost)


def _points(term: Term, longest: int) -> list[list[Term]] | None:
    """The indices that a fold runs through, if they are known."""
    free = fresh_indices(term, "point")
    points: list[list[Term]] = [[]]
    for at in range(len(free)):
        longer = []
        for point in points:
            ends = Fold.of(term, [*point, *free[at:]]).ranges[at][1:]
            first, last = map(whole_value, ends)
            if first is None or last is None or min(first, last) < 0 or last - first >= longest:
                return None
            longer += [[*point, const(index)] for index in range(first, last + 1)]
            if len(longer) > limits.EXPANSION:
                return None
        points = longer
    if term.args[-2] is ALWAYS:
        return points
    passes = [truth_of(Fold.of(term, point).filter) for point in points]
    return None if None in passes else list(compress(points, passes))


def truth_of(condition: Term) -> bool | None:
    """Whether a condition on numbers holds; None if it speaks of more, or is undefined."""
    if any(term.op not in ON_NUMBERS for term in subterms(condition)):
        return None
    value = evaluate(condition, GODEL, {})
    return value if isinstance(value, bool) else None
