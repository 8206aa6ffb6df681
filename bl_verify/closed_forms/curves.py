"""A formula in one variable through exact points: pieces that are ratios of short polynomials.

A piece may also add or subtract the square root of such a ratio. All of this is guesswork.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

import sympy
from sympy.polys.matrices import DomainMatrix

from bl_verify.logic.algebraic import enclosure
from bl_verify.logic.intervals import simplest_between
from bl_verify.logic.logics import GODEL
from bl_verify.logic.semantics import Undefined, evaluate
from bl_verify.logic.terms import ONE, ZERO, Op, Term, apply, chain, const

_MOST_DEGREES = 5
_K = sympy.Symbol("k")
_Sample = tuple[Fraction, Any]


class Piece(NamedTuple):
    """A formula, as a term and for sympy, that goes through the points from `first` to `last`."""

    term: Term
    expression: Any
    first: Fraction
    last: Fraction
    is_confirmed: bool


def pieces_through(points: Mapping[Fraction, Any], variable: Term) -> list[Piece]:
    """Each as long as can be. It is confirmed if it has more points than it took to fit it."""
    samples, found = sorted(points.items()), []
    while samples:
        stop, piece = _longest(samples, variable)
        found.append(piece)
        samples = samples[stop:]
    return found


def _longest(samples: list[_Sample], variable: Term) -> tuple[int, Piece]:
    (k, value), best = samples[0], None
    for stop in range(2, min(len(samples), _MOST_DEGREES + 3) + 1):
        if fit := _fitted(samples[:stop], variable):
            misses = (at for at, (x, y) in enumerate(samples) if value_at(fit[0], x) != y)
            if (reach := next(misses, len(samples))) >= stop:
                best = reach, Piece(*fit, k, samples[reach - 1][0], True)
                break
    lone = const(value) if isinstance(value, Fraction) else ZERO
    return best or (1, Piece(lone, sympy.Rational(lone.value), k, k, False))


def value_at(term: Term, k: Fraction) -> Any:
    """None where it is undefined."""
    value = evaluate(term, GODEL, _Everywhere(k))
    return None if isinstance(value, Undefined) else value


class _Everywhere(dict[str, Fraction]):
    def __init__(self, k: Fraction) -> None:
        self._k = k

    def __missing__(self, name: str) -> Fraction:
        return self._k


def _fitted(samples: Sequence[_Sample], variable: Term) -> tuple[Term, Any] | None:
    irrational = [(k, enclosure(y)[0], y) for k, y in samples if not isinstance(y, Fraction)]
    if not irrational:
        ratio = _ratio(samples)
        return None if ratio is None else (_term(ratio, variable), ratio)
    if any(len(polynomial) != 3 for _, polynomial, _ in irrational):
        return None
    middles = [(k, Fraction(-b, 2 * a)) for k, (a, b, _), _ in irrational]
    squares = [(k, Fraction(b * b - 4 * a * c, 4 * a * a)) for k, (a, b, c), _ in irrational]
    if (middle := _ratio(middles)) is None or (square := _ratio(squares)) is None:
        return None
    is_above, root = irrational[0][2] > middles[0][1], apply(Op.SQRT, _term(square, variable))
    if middle != 0 or not is_above:
        root = apply(Op.ADD if is_above else Op.SUB, _term(middle, variable), root)
    return root, middle + (1 if is_above else -1) * sympy.sqrt(square)


def _ratio(samples: Sequence[_Sample]) -> Any:
    """The simplest ratio of polynomials through the points, with one of them to spare."""
    for degrees in range(min(_MOST_DEGREES, len(samples) - 2) + 1):
        for below in range(degrees + 1):
            powers = range(degrees - below + 1), range(below + 1)
            rows = [
                [sympy.QQ(*x.as_integer_ratio()) for x in _row(k, y, powers)] for k, y in samples
            ]
            shape = len(rows), degrees + 2
            for solution in DomainMatrix(rows, shape, sympy.QQ).nullspace().to_Matrix().tolist():
                top = sum(c * _K**p for c, p in zip(solution, powers[0], strict=False))
                bottom = sum(c * _K**p for p, c in enumerate(solution[len(powers[0]) :]))
                if all(sympy.sympify(bottom).subs(_K, sympy.Rational(k)) for k, _ in samples):
                    return sympy.cancel(top / bottom)
    return None


def _row(k: Fraction, y: Fraction, powers: tuple[range, range]) -> list[Fraction]:
    return [*(k**p for p in powers[0]), *(-y * k**p for p in powers[1])]


def _term(ratio: Any, variable: Term) -> Term:
    top, bottom = sympy.fraction(sympy.together(ratio))
    if bottom.subs(_K, sympy.Rational(1, 2)) < 0:
        top, bottom = -top, -bottom
    above, below = _polynomial(top, variable), _polynomial(bottom, variable)
    return above if below is ONE else apply(Op.DIV, above, below)


def _polynomial(expression: Any, variable: Term) -> Term:
    """With the terms that are added before those that are subtracted."""
    added: list[Term] = []
    subtracted: list[Term] = []
    for (power,), c in reversed(sympy.Poly(expression, _K).terms()):
        size = const(abs(Fraction(int(c.p), int(c.q))))
        x = variable if power == 1 else apply(Op.POW, variable, value=power)
        part = size if not power else x if size is ONE else apply(Op.MUL, size, x)
        (subtracted if c < 0 else added).append(part)
    first = chain(Op.ADD, added) if added else apply(Op.NEG, subtracted.pop(0))
    return chain(Op.SUB, [first, *subtracted])


def borders(pieces: Sequence[Piece]) -> list[Term]:
    """Between each two pieces: where they meet, if they do, and else the simplest fraction."""
    return [_border(*pair) for pair in pairwise(pieces)]


def _border(left: Piece, right: Piece) -> Term:
    gap = sympy.together(left.expression - right.expression)
    if left.is_confirmed and right.is_confirmed and gap.is_rational_function(_K):
        for factor, _ in sympy.Poly(sympy.numer(gap), _K).factor_list()[1]:
            for root in sympy.roots(factor) if factor.degree() <= 2 else ():
                if root.is_real and sympy.Rational(left.last) <= root <= sympy.Rational(
                    right.first
                ):
                    return _number(root)
    ends = (left.last, simplest_between(left.last, right.first), right.first)
    return const(min(ends, key=lambda x: x.denominator))


def _number(root: Any) -> Term:
    """A fraction, or one with a square root added or subtracted."""
    whole, rest = sympy.expand(root).as_coeff_Add()
    middle, square = (const(Fraction(int(x.p), int(x.q))) for x in (whole, rest**2))
    if square is ZERO:
        return middle
    if middle is ZERO:
        return apply(Op.SQRT, square) if rest > 0 else apply(Op.NEG, apply(Op.SQRT, square))
    return apply(Op.ADD if rest > 0 else Op.SUB, middle, apply(Op.SQRT, square))
