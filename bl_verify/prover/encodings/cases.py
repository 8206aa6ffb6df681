"""Lukasiewicz logic with few unknowns: a comparison is split into the cases of its formulas.

So `0.3 <= x & (y -> z)` becomes `0.3 <= x and 0.3 <= x - y + z`.
"""

from __future__ import annotations

from collections.abc import Iterable
from math import ceil, floor
from typing import NamedTuple

from bl_verify.logic.logics import LUKASIEWICZ
from bl_verify.logic.polarity import DOWN, UP
from bl_verify.logic.terms import ONE, ZERO, Op, Term
from bl_verify.prover.encodings.algebras import OrdinalSum, spans_of
from bl_verify.prover.encodings.encoder import Encoder
from bl_verify.prover.encodings.script import Script, call
from bl_verify.prover.encodings.shape import Shape

# How many connectives, besides `~`, are split at once. Each may double the cases.
_MOST_SPLIT = 5
_PIECEWISE = {Op.RESIDUUM, Op.SUB, Op.TNORM, Op.MIN, Op.MAX}


class _Extreme(NamedTuple):
    """The greatest, or least, of sums: each a whole number, values to add, and values to take."""

    is_maximum: bool
    sums: list[tuple[int, _Values, _Values]]
    connectives: int


# Truth values, as SMT-LIB terms or as extremes that are still to be split.
_Values = tuple[str | _Extreme, ...]


def _reaches(bound: str, need: int, whole: int, plus: _Values, minus: _Values) -> str:
    """That the bound, whose ceiling is `need`, is at most the sum. Each value lies in [0,1]."""
    if whole - len(minus) >= need:
        return "true"
    if whole + len(plus) < need:
        return "false"
    for at, x in enumerate(plus):
        if not isinstance(x, str):
            rest = plus[:at] + plus[at + 1 :]
            cases = [_reaches(bound, need, whole + k, rest + p, minus + m) for k, p, m in x.sums]
            return _joined(x.is_maximum, cases)
    for at, x in enumerate(minus):
        if not isinstance(x, str):
            rest = minus[:at] + minus[at + 1 :]
            cases = [_reaches(bound, need, whole - k, plus + m, rest + p) for k, p, m in x.sums]
            return _joined(not x.is_maximum, cases)
    return f"(<= {bound} {_sum(whole, plus, minus)})"


def _sum(whole: int, plus: _Values, minus: _Values) -> str:
    """A sum with nothing left to split."""
    if whole:
        plus, minus = (
            ((f"{whole}.0", *plus), minus) if whole > 0 else (plus, (*minus, f"{-whole}.0"))
        )
    total = call("+", map(str, plus or ("0.0",)))
    return f"(- {total} {' '.join(map(str, minus))})" if minus else total


def _negated(x: str | _Extreme) -> _Extreme:
    if isinstance(x, str):
        return _Extreme(True, [(1, (), (x,))], 0)
    return _Extreme(not x.is_maximum, [(1 - k, m, p) for k, p, m in x.sums], x.connectives)


def _joined(is_any: bool, cases: list[str]) -> str:
    operator, decisive, idle = ("or", "true", "false") if is_any else ("and", "false", "true")
    if decisive in cases:
        return decisive
    return call(operator, [case for case in cases if case != idle] or [idle])


class ByCases(Encoder[str]):
    """A formula gets an unknown only if it is shared, or if its user would have too many cases."""

    def __init__(self, shape: Shape) -> None:
        self._extremes = {x: _Extreme(True, [(int(x.value), (), ())], 0) for x in (ZERO, ONE)}
        super().__init__(shape, OrdinalSum(Script(), spans_of(LUKASIEWICZ)), bounds=True)

    def _encode(self, term: Term, polarity: int) -> None:
        if term.op in _PIECEWISE and (extreme := self._extreme(term)):
            self._extremes[term] = extreme
        else:
            super()._encode(term, polarity)

    def _is_truth_value(self, term: Term) -> bool:
        if term.op is Op.CONST:
            return bool(0 <= term.value.numerator <= term.value.denominator)
        return term in self._extremes or term in self.shape.native

    def _extreme(self, term: Term) -> _Extreme | None:
        op = term.op
        if op is Op.RESIDUUM:
            (x, y), size = self._few(term.args)
            return _Extreme(False, [(1, (), ()), (1, (y,), (x,))], size + 1)
        if op is Op.SUB:
            is_negation = term.args[0] is ONE and self._is_truth_value(term.args[1])
            return _negated(*self._few(term.args[1:])[0]) if is_negation else None
        operands = self._operands(term)
        if not 1 < len(operands) <= _MOST_SPLIT:
            return None
        if op is Op.TNORM and max(operands.values()) == 1:
            values, size = self._few(operands)
            return _Extreme(True, [(0, (), ()), (1 - len(values), values, ())], size + 1)
        if op is not Op.TNORM and all(map(self._is_truth_value, operands)):
            values, size = self._few(operands)
            return _Extreme(op is Op.MAX, [(0, (x,), ()) for x in values], size + len(values) - 1)
        return None

    def _few(self, operands: Iterable[Term]) -> tuple[_Values, int]:
        """The operands, of which some are still to be split; and the connectives in those."""
        values: list[str | _Extreme] = []
        size = 0
        for x in operands:
            extreme = self._extremes.get(x)
            if extreme and not extreme.connectives:
                values.append(extreme)
            elif extreme and self.shape.uses[x] == 1 and size + extreme.connectives < _MOST_SPLIT:
                values.append(extreme)
                size += extreme.connectives
            else:
                values.append(self._real(x))
        return tuple(values), size

    def _real(self, term: Term) -> str:
        if term not in self.reals and (extreme := self._extremes.get(term)):
            self.reals[term] = self._named(extreme, self.shape.polarity[term])
        return super()._real(term)

    def _named(self, extreme: _Extreme, polarity: int) -> str:
        if not extreme.connectives:
            return self.script.define(_sum(*extreme.sums[0]))
        name = self.script.declare_unit()
        if polarity & UP:
            self.script.require(_reaches("0.0", 0, 0, (extreme,), (name,)))
        if polarity & DOWN:
            self.script.require(_reaches("0.0", 0, 0, (name,), (extreme,)))
        return name

    def _condition(self, term: Term) -> str:
        if term.op is Op.LE:
            x, y = term.args
            # Against a number, even a shared formula has no more cases than its own.
            if x.op is Op.CONST and (high := self._extremes.get(y)):
                return _reaches(self.reals[x], ceil(x.value), 0, (high,), ())
            if y.op is Op.CONST and (low := self._extremes.get(x)):
                return _reaches(f"(- {self.reals[y]})", -floor(y.value), 0, (), (low,))
            if self._is_truth_value(x) and self._is_truth_value(y):
                values, _ = self._few(term.args)
                return _reaches("0.0", 0, 0, values[1:], values[:1])
        return super()._condition(term)
