"""The members of a fold, joined. A mean and a filter on values become arithmetic and `if`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from bl_verify.language.parser import Node
from bl_verify.language.scope import Binding
from bl_verify.logic.folds import ON_NUMBERS, UNITS, Fold, IndexRange, unroll
from bl_verify.logic.instances import indices_of
from bl_verify.logic.ranges import unit_valued
from bl_verify.logic.terms import (
    ALWAYS,
    ONE,
    ZERO,
    Op,
    Term,
    all_of,
    apply,
    chain,
    conjuncts,
    const,
    is_guarded,
    subterms,
)
from bl_verify.logic.variables import WHOLES


class Members(NamedTuple):
    """For each member: what the names stand for, and the test on values that it must pass.

    If the indices are not known, one member stands for all, and the other fields are its fold's.
    """

    points: Sequence[dict[str, Binding]]
    tests: Sequence[Term]
    ranges: tuple[IndexRange, ...] = ()
    filter: Term = ALWAYS
    names: Sequence[str] = ()

    @property
    def are_tested(self) -> bool:
        return any(test is not ALWAYS for test in self.tests)

    def joined(self, op: Op, terms: Sequence[Term]) -> Term:
        """The fold of those that pass. The others need not be defined."""
        if not self.are_tested:
            return self._all(op, terms)
        if op in UNITS:
            return self._all(op, self._or_else(terms, UNITS[op]))
        any_passes = self._all(Op.OR, self.tests) if self.ranges else chain(Op.OR, self.tests)
        extreme = self._all(op, self._or_else(terms, self._neutral(op, terms)))
        return apply(Op.IF, any_passes, extreme, apply(Op.DIV, ZERO, self.how_many()))

    def how_many(self) -> Term:
        """Of those that pass."""
        if self.are_tested:
            return self.joined(Op.ADD, [ONE] * len(self.tests))
        if not self.ranges:
            return const(len(self.points))
        # From 1, the last index is the length. From any later one, a difference may be negative.
        lasts = [last for _, first, last in self.ranges if first is ONE]
        is_box = {each.variable for each in self.ranges}.isdisjoint(subterms(*lasts))
        if is_box and len(lasts) == len(self.ranges) and self.filter is ALWAYS:
            return chain(Op.MUL, lasts)
        return self._all(Op.ADD, [ONE])

    def _all(self, op: Op, terms: Sequence[Term]) -> Term:
        if self.ranges:
            return Fold(op, self.ranges, terms[0], self.filter).closed(self.names)
        return unroll(op, list(terms))

    def _or_else(self, terms: Sequence[Term], other: Term) -> list[Term]:
        pairs = zip(self.tests, terms, strict=True)
        return [x if test is ALWAYS else apply(Op.IF, test, x, other) for test, x in pairs]

    def _neutral(self, op: Op, terms: Sequence[Term]) -> Term:
        """For a minimum, a value that no passing member is above; for a maximum, below."""
        # The parameters of a `tnorm` only look like truth values, and it can have no family.
        if all(x in unit_valued(x) for x in terms) and any(map(indices_of, subterms(*terms))):
            return ONE if op is Op.MIN else ZERO
        return self._all(Op.MAX if op is Op.MIN else Op.MIN, self._or_else(terms, ZERO))


def written_conjuncts(filter: Node) -> list[Node]:
    """The conditions that `and` joins, from left to right."""
    found, stack = [], [*filter.children]
    while stack:
        node = stack.pop()
        if node.kind == "group" or (node.kind == "binary" and node.word == "and"):
            stack += reversed(node.children)
        else:
            found.append(node)
    return found


def split(filter: Term) -> tuple[Term, Term]:
    """A filter's first conditions, as far as they speak only of indices; and the rest."""
    if is_on_indices(filter):
        return filter, ALWAYS
    parts = conjuncts(filter, is_guarded)
    first = list(takewhile(is_on_indices, parts))
    return all_of(first), all_of(parts[len(first) :])


def is_on_indices(condition: Term) -> bool:
    return all(term.range is WHOLES or term.op in ON_NUMBERS for term in subterms(condition))


def counts_members(root: Term) -> bool:
    """Whether it has the form of `how_many` for tested members."""
    parts = subterms(root, operands=lambda term: term.args if term.op is Op.ADD else ())
    return all(x.op is Op.ADD or (x.op is Op.IF and x.args[1:] == (ONE, ZERO)) for x in parts)
