"""The sizes of an item: their ranges, their values, and the variables that stand for them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count, islice, product
from math import prod
from typing import NamedTuple

from bl_verify.logic.terms import Op, Term, apply, const, substitute, var
from bl_verify.logic.variables import WHOLES

# A value for each of an item's sizes, in their order. It is empty if the item has none.
Size = tuple[int, ...]
# How many sizes of an unbounded item are expanded as it is read, to give faults a place.
_FIRST_FEW = 8


def size_variable(at: int) -> Term:
    """What stands for an unknown size, by its position. Its written name is no part of a term."""
    return var(f"n.{at + 1}" if at else "n", WHOLES)


def size_values(size: Size) -> dict[Term, Term]:
    return {size_variable(at): const(value) for at, value in enumerate(size)}


class SizeRange(NamedTuple):
    """`name in first..last`; with no last, every size from the first on."""

    name: str
    first: int
    last: int | None

    def __str__(self) -> str:
        return f"{self.name} in {self.first}..{'' if self.last is None else self.last}"

    def has(self, value: int) -> bool:
        return self.first <= value and (self.last is None or value <= self.last)

    def bounds_on(self, size: Term) -> list[Term]:
        """The conditions that a whole number is within it."""
        ends = (Op.GE, self.first), (Op.LE, self.last)
        return [apply(op, size, const(end)) for op, end in ends if end is not None]

    def nearest(self, value: int) -> int:
        return max(self.first, value if self.last is None else min(value, self.last))


class Sizes(tuple[SizeRange, ...]):
    """What follows an item's `for`: one range or more."""

    __slots__ = ()

    def __str__(self) -> str:
        return ", ".join(map(str, self))

    @property
    def names(self) -> list[str]:
        return [each.name for each in self]

    @property
    def variables(self) -> list[Term]:
        return [size_variable(at) for at in range(len(self))]

    @property
    def least(self) -> Size:
        return tuple(each.first for each in self)

    @property
    def is_bounded(self) -> bool:
        return all(each.last is not None for each in self)

    @property
    def bounded_count(self) -> int:
        """How many values the bounded ones have together."""
        return prod(last - first + 1 for _, first, last in self if last is not None)

    def has(self, size: Size) -> bool:
        return len(size) == len(self) and all(map(SizeRange.has, self, size))

    def named(self, size: Size) -> dict[str, int]:
        return dict(zip(self.names, size, strict=True)) if size else {}

    def names_at(self, size: Size | None) -> dict[str, Term]:
        """What the names stand for at a size, or at an unknown one."""
        values = self.variables if size is None else map(const, size)
        return dict(zip(self.names, values, strict=True))

    def by_name(self, term: Term) -> Term:
        """For the printer: the term with each size under its written name."""
        named = (var(name, WHOLES) for name in self.names)
        return substitute(term, dict(zip(self.variables, named, strict=True)))

    def in_order(self) -> Iterator[Size]:
        """Each value once: by how far any one size is past its first, and then by their total."""
        for far in count():
            edge = [first + far for _, first, _ in self]
            within = [range(x.first, x.nearest(n) + 1) for x, n in zip(self, edge, strict=True)]
            shell = {
                size
                for at, value in enumerate(edge)
                if self[at].has(value)
                for size in product(*within[:at], [value], *within[at + 1 :])
            }
            if not shell:
                return
            yield from sorted(shell, key=lambda size: (sum(size), size))

    def cases(self) -> Iterator[Sizes]:
        """One for each value of the bounded ones, whose ranges then hold just that value."""
        options = (
            [span]
            if span.last is None
            else [span._replace(first=n, last=n) for n in range(span.first, span.last + 1)]
            for span in self
        )
        return map(Sizes, product(*options))

    @property
    def is_mixed(self) -> bool:
        return len({each.last is None for each in self}) == 2

    def expanded(self) -> list[Size]:
        """Those at which an item is written out: all, or else the first few."""
        return list(islice(self.in_order(), None if self.is_bounded else _FIRST_FEW))


def show_sizes(named: dict[str, int]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in named.items())
