"""SMT-LIB text under construction. Every name is generated, so no user's text reaches a solver."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from fractions import Fraction

from bl_verify.language.printer import show_fraction
from bl_verify.logic.variables import UNIT_INTERVAL, VariableRange

ZERO, ONE = "0.0", "1.0"
# For a script with no model: of some of its lines, those that are needed for that.
Core = Callable[[list[int]], Container[int]]


def number(value: Fraction | int) -> str:
    if value.denominator == 1 and 0 <= value.numerator < 1_000:
        return f"{value.numerator}.0"
    top, _, bottom = show_fraction(Fraction(value)).removeprefix("-").partition("/")
    text = f"(/ {top}.0 {bottom}.0)" if bottom else f"{top}.0"
    return f"(- {text})" if value.numerator < 0 else text


def call(operator: str, operands: Iterable[str]) -> str:
    """An associative operator on one or more operands; SMT-LIB itself wants two."""
    listed = list(operands)
    return listed[0] if len(listed) == 1 else f"({operator} {' '.join(listed)})"


def scaled(times: int, x: str) -> str:
    return x if times == 1 else f"(* {number(times)} {x})"


class Script:
    """Declarations and assertions. Naming each expression keeps the text linear in the term."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._names: dict[str, str] = {}
        self.nonlinear = self.quantified = False

    def __str__(self) -> str:
        logic = f"{'' if self.quantified else 'QF_'}{'NRA' if self.nonlinear else 'LRA'}"
        return "\n".join([f"(set-logic {logic})", *self._lines, ""])

    def __len__(self) -> int:
        return len(self._lines)

    def declare(self) -> str:
        name = f"x{len(self._lines)}"
        self._lines.append(f"(declare-const {name} Real)")
        return name

    def declare_unit(self) -> str:
        """A new real in [0,1]."""
        name = self.declare()
        self.require(f"(<= 0.0 {name} 1.0)")
        return name

    def declare_in(self, range: VariableRange) -> str:
        if range is UNIT_INTERVAL:
            return self.declare_unit()
        name = self.declare()
        for sign, end in ((">", range.low), ("<", range.high)):
            if end:
                self.require(f"({sign}{'' if end.is_strict else '='} {name} {number(end.number)})")
        return name

    def define(self, expression: str, sort: str = "Real") -> str:
        if not expression.startswith("("):
            return expression
        if expression not in self._names:
            self._names[expression] = name = f"t{len(self._lines)}"
            self._lines.append(f"(define-fun {name} () {sort} {expression})")
        return self._names[expression]

    def require(self, condition: str) -> int:
        """It returns the number of the line."""
        self._lines.append(f"(assert {condition})")
        return len(self._lines) - 1

    def naming(self, lines: Iterable[int]) -> str:
        """The text, with the assertion on each of these lines named `a` and its number."""
        first, *rest = str(self).split("\n")
        for at in lines:
            rest[at] = f"(assert (! {rest[at].removeprefix('(assert ')[:-1]} :named a{at}))"
        return "\n".join([first, *rest])

    def product(self, factors: Iterable[tuple[str, int]]) -> str:
        """The product of powers of unknowns, by repeated squaring."""
        parts = []
        for base, times in factors:
            while times:
                if times % 2:
                    parts.append(base)
                times //= 2
                if times:
                    base, self.nonlinear = self.define(f"(* {base} {base})"), True
        self.nonlinear |= len(parts) > 1
        return self.define(call("*", parts or [ONE]))
