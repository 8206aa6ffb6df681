"""From a solver's model to candidate witnesses: a concrete t-norm and exact values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from itertools import chain, pairwise
from math import gcd, lcm
from typing import Any, NamedTuple

from bl_verify.base import limits
from bl_verify.base.errors import TooLarge
from bl_verify.logic.functions import Function
from bl_verify.logic.logics import Component, Kind, OneTNorm, TNorm
from bl_verify.logic.populations import Population
from bl_verify.logic.semantics import Number, along
from bl_verify.logic.terms import has_a_value
from bl_verify.logic.variables import UNIT_INTERVAL
from bl_verify.prover.encodings.encoder import Encoder
from bl_verify.prover.encodings.expressions import read_expressions
from bl_verify.prover.encodings.levels import Pair

Model = Mapping[str, Number]
_ROUNDINGS = (1, 2, 3, 4, 6, 8, 12, 16, 32, 64, 256, 1024)


class Witness(NamedTuple):
    tnorm: OneTNorm
    values: dict[str, Number]

    @property
    def is_irrational(self) -> bool:
        return not all(isinstance(x, Fraction | Function) for x in self._numbers())

    @property
    def has_roots(self) -> bool:
        """Whether a value is a root of a polynomial, and no fraction."""
        return any(getattr(x, "is_algebraic", False) for x in self._numbers())

    def _numbers(self) -> Iterator[Any]:
        for x in self.values.values():
            yield from chain(x.weights, *x.columns.values()) if isinstance(x, Population) else [x]


def read_model(wanted: list[str], answer: str) -> Model:
    """The numbers in z3's answer to a `get-value` that starts with these terms."""
    pairs = read_expressions(answer)[0]
    return {term: _number(pair[1]) for term, pair in zip(wanted, pairs, strict=False)}


def _number(tree: Any) -> Number:
    match tree:
        case ["-", x]:
            return -_number(x)
        case ["/", x, y]:
            return _number(x) / _number(y)
        case ["root-obj", polynomial, rank]:
            from bl_verify.logic.algebraic import real_root

            parts = polynomial[1:] if polynomial[0] == "+" else [polynomial]
            by_power = dict(map(_monomial, parts))
            powers = range(max(by_power), -1, -1)
            return real_root([by_power.get(power, Fraction(0)) for power in powers], int(rank))
    return Fraction(Decimal(tree))


def _monomial(tree: Any) -> tuple[int, Fraction]:
    match tree:
        case "x":
            return 1, Fraction(1)
        case ["^", "x", power]:
            return int(power), Fraction(1)
        case ["*", factor, rest]:
            return _monomial(rest)[0], _number(factor)
    return 0, _number(tree)


def real_values(encoder: Encoder[Any], model: Model) -> dict[str, Number]:
    return {term.value.name: model[x] for term, x in encoder.reals.items() if has_a_value(term)}


def from_logarithms(encoder: Encoder[str], tnorm: TNorm, model: Model) -> Iterator[Witness]:
    """Inside a Product component, scale the costs to integers k and take (1/2)^k of its width."""
    values = {
        term.value.name: model[x]
        for term, x in encoder.values.items()
        if term.range is UNIT_INTERVAL
    }
    if not all(isinstance(value, Fraction) for value in values.values()):
        return
    costs = {
        name: (low, high, (high - value) / (high - low))
        for name, value in values.items()
        for kind, low, high in tnorm.components
        if kind is Kind.PRODUCT and low < value < high
    }
    sizes = [cost for _, _, cost in costs.values()] or [Fraction(1)]
    unit = Fraction(gcd(*(c.numerator for c in sizes)), lcm(*(c.denominator for c in sizes)))
    exact = int(max(sizes) / unit)
    for most in [*(most for most in _ROUNDINGS if most < exact), exact]:
        if most > limits.NUMBER_BITS:
            raise TooLarge(f"its values would be over the limit of {limits.NUMBER_BITS:,} bits")
        for name, (low, high, cost) in costs.items():
            values[name] = low + (high - low) / 2 ** max(1, round(most * cost / max(sizes)))
        yield Witness(tnorm, values | real_values(encoder, model))


def from_levels(encoder: Encoder[Pair], unknowns: list[Pair], model: Model) -> Iterator[Witness]:
    """One Lukasiewicz component for each level, rescaled so that each view is its value."""
    levels = sorted({Fraction(0), Fraction(1), *(model[pair.level] for pair in unknowns)})
    ends = [Fraction(k, len(levels) - 1) for k in range(len(levels))]
    tops = dict(zip(levels, [*ends[1:], Fraction(1)], strict=True))

    def position(pair: Pair) -> Number:
        return tops[model[pair.level]] - model[pair.cost] * ends[1]

    # A rescaling has rational corners. A near miss of an irrational one often serves as well.
    points = {(model[encoder.reals[t]], position(encoder.values[t])) for t in encoder.viewed}
    corners = sorted((_rational(x), _rational(y)) for x, y in points)
    components = (Component(Kind.LUKASIEWICZ, *span) for span in pairwise(ends))
    tnorm = TNorm(tuple(components), tuple(corners[1:-1]))
    if tnorm.is_well_formed:
        back = [(y, x) for x, y in tnorm.graph]
        placed = {
            t: position(pair) for t, pair in encoder.values.items() if t.range is UNIT_INTERVAL
        }
        values = {term.value.name: along(back, at) for term, at in placed.items()}
        yield Witness(tnorm, values | real_values(encoder, model))


def _rational(x: Number) -> Fraction:
    return x if isinstance(x, Fraction) else Fraction(float(x)).limit_denominator(10**6)
