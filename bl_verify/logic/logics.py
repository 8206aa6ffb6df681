"""Logics: one t-norm; or BL or MTL, which stand for all continuous or left-continuous ones."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from bl_verify.logic.terms import Term, var


class Kind(StrEnum):
    """How a t-norm acts inside one component of an ordinal sum."""

    LUKASIEWICZ = "Lukasiewicz"
    PRODUCT = "Product"


class Component(NamedTuple):
    kind: Kind
    low: Fraction
    high: Fraction


@dataclass(frozen=True)
class TNorm:
    """An ordinal sum: a base t-norm inside each component, and the minimum elsewhere.

    The components are in order and do not overlap. With a `rescaling`, the t-norm is
    f⁻¹(f(x) & f(y)), where f joins (0, 0), those points and (1, 1) by straight lines.
    """

    components: tuple[Component, ...] = ()
    rescaling: tuple[tuple[Fraction, Fraction], ...] = ()

    def __str__(self) -> str:
        parts = [
            str(kind) if high - low == 1 else f"{kind}[{low},{high}]"
            for kind, low, high in self.components
        ]
        name = " + ".join(parts) or "Godel"
        points = ", ".join(f"{x}:{y}" for x, y in self.rescaling)
        return f"{name} rescaled({points})" if points else name

    @property
    def graph(self) -> list[tuple[Fraction, Fraction]]:
        """The corners of the rescaling, with its two ends."""
        return [(Fraction(0), Fraction(0)), *self.rescaling, (Fraction(1), Fraction(1))]

    @property
    def is_well_formed(self) -> bool:
        """Whether the components are in order and the rescaling rises, so that it is a t-norm."""
        ends = [Fraction(0), *(end for c in self.components for end in c[1:]), Fraction(1)]
        rises = all(x0 < x1 and y0 < y1 for (x0, y0), (x1, y1) in pairwise(self.graph))
        return rises and ends == sorted(ends) and all(c.low < c.high for c in self.components)

    @property
    def has_product(self) -> bool:
        return any(component.kind is Kind.PRODUCT for component in self.components)


@dataclass(frozen=True)
class DefinedTNorm:
    """A left-continuous t-norm, given by arithmetic in the variables `X` and `Y`.

    No engine takes it until it `is_admitted`: until its laws are proved. That also finds `e_inf`,
    where it has a formula, and whether it is continuous.
    """

    spelling: str
    conjunction: Term = field(repr=False)
    residuum: Term = field(repr=False)
    is_admitted: bool = field(default=False, compare=False)
    is_continuous: bool = field(default=False, compare=False)
    e_inf: Term | None = field(default=None, compare=False, repr=False)
    # Whether it extends a finite chain, whose laws are checked on its table.
    has_table: bool = field(default=False, compare=False)

    def __str__(self) -> str:
        return self.spelling


X, Y = var("x"), var("y")


@dataclass(frozen=True)
class EveryTNorm:
    """BL, if they must be continuous, or else MTL: a claim holds if it does for each t-norm."""

    continuous: bool

    def __str__(self) -> str:
        return "BL" if self.continuous else "MTL"


OneTNorm = TNorm | DefinedTNorm
Logic = OneTNorm | EveryTNorm


def examples_of(logic: Logic) -> tuple[OneTNorm, ...]:
    """The t-norm itself; for BL and MTL, the base logics."""
    return BASE_LOGICS if isinstance(logic, EveryTNorm) else (logic,)


def extends(logic: Logic, other: Logic) -> bool:
    """Whether everything that holds in the other logic is known to hold in this one."""
    is_continuous = isinstance(logic, TNorm) or getattr(logic, "is_continuous", False)
    return other in (logic, MTL) or (other == BL and is_continuous)


GODEL = TNorm()
PRODUCT = TNorm((Component(Kind.PRODUCT, Fraction(0), Fraction(1)),))
LUKASIEWICZ = TNorm((Component(Kind.LUKASIEWICZ, Fraction(0), Fraction(1)),))
BL, MTL = EveryTNorm(continuous=True), EveryTNorm(continuous=False)

BASE_LOGICS = (GODEL, PRODUCT, LUKASIEWICZ)
DEFAULT_LOGICS: tuple[Logic, ...] = (*BASE_LOGICS, BL)
