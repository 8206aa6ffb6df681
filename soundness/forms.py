"""One row for each operator: how it is spelled, what it takes and gives, and what it means."""

from __future__ import annotations

import operator
from collections.abc import Callable
from enum import Enum, auto
from fractions import Fraction
from math import isqrt
from typing import Any, NamedTuple

from soundness import enclosures
from soundness.enclosures import Beyond as Beyond


class Sort(Enum):
    CONDITION = auto()
    TRUTH = auto()
    REAL = auto()
    # A real that lies in [0,1] if its operands do.
    ALIKE = auto()


class Form(NamedTuple):
    """`level` is how tightly it binds, and `groups` is `left`, `right`, `never` or `prefix`.

    `value` computes it and `smt` names it, unless it depends on the t-norm or `means` other forms.
    `needs` gives the condition on its operands under which it has a value.
    """

    level: int
    groups: str
    takes: Sort
    gives: Sort
    value: Callable[..., Any] | None = None
    smt: str | None = None
    means: Callable[..., Any] | None = None
    needs: Callable[..., Any] | None = None


def _root(x: Any) -> Any:
    if isinstance(x, Fraction):
        root = Fraction(isqrt(x.numerator), isqrt(x.denominator))
        if root * root == x:
            return root
    return enclosures.power(x, Fraction(1, 2))


def _has_a_power(x: Any, t: Any) -> Any:
    return "any", (">", x, "0"), ("all", ("=", x, "0"), (">", t, "0"))


def _conorm(*xs: Any) -> Any:
    return "~", ("&", *(("~", x) for x in xs))


def _power(x: Any, k: str) -> Any:
    return ("&", *[x] * int(k)) if int(k) > 1 else ("\\/", x, "0" if int(k) else "1")


def _raised(x: Any, k: str) -> Any:
    return ("*", "1", *[x] * int(k)) if int(k) else ("+", "1", ("*", "0", x))


C, T, R, A = Sort
ATOM = 16
_CALL = ATOM, "never"
FUNCTIONS = {"M": 1, "N": 1, "G": 2}
FORMS = {
    "iff": Form(1, "never", C, C, operator.eq, "="),
    "implies": Form(2, "right", C, C, operator.le, "=>"),
    "or": Form(3, "left", C, C, operator.or_, "or"),
    "and": Form(4, "left", C, C, operator.and_, "and"),
    "not": Form(5, "prefix", C, C, operator.not_, "not"),
    "<=": Form(6, "never", R, C, operator.le, "<="),
    "<": Form(6, "never", R, C, operator.lt, "<"),
    "=": Form(6, "never", R, C, operator.eq, "="),
    "!=": Form(6, "never", R, C, operator.ne, "distinct"),
    ">=": Form(6, "never", R, C, operator.ge, ">="),
    ">": Form(6, "never", R, C, operator.gt, ">"),
    "<->": Form(7, "never", T, T, means=lambda x, y: ("&", ("->", x, y), ("->", y, x))),
    "->": Form(8, "right", T, T),
    "\\/": Form(9, "left", T, T, max, "most"),
    "|": Form(9, "left", T, T, means=_conorm),
    "/\\": Form(10, "left", T, T, min, "least"),
    "&": Form(11, "left", T, T),
    "+": Form(12, "left", R, R, operator.add, "+"),
    "-": Form(12, "left", R, R, operator.sub, "-"),
    "*": Form(13, "left", R, A, operator.mul, "*"),
    "/": Form(13, "left", R, R, operator.truediv, "/", needs=lambda _, y: ("!=", y, "0")),
    "!": Form(14, "prefix", T, T, means=lambda x: ("->", x, "0")),
    "~": Form(14, "prefix", T, T, lambda x: 1 - x, "- 1.0"),
    "neg": Form(14, "prefix", R, R, operator.neg, "-"),
    "^": Form(15, "never", T, T, means=_power),
    "**": Form(15, "never", R, A, means=_raised),
    "min": Form(*_CALL, R, A, min, "least"),
    "max": Form(*_CALL, R, A, max, "most"),
    "abs": Form(*_CALL, R, A, abs, "magnitude"),
    "sqrt": Form(*_CALL, R, A, _root, needs=lambda x: (">=", x, "0")),
    "log": Form(*_CALL, R, R, enclosures.log, needs=lambda x: (">", x, "0")),
    "exp": Form(*_CALL, R, R, enclosures.exp),
    # It is spelled `**`, with an exponent that is no whole number.
    "pow": Form(*_CALL, R, R, enclosures.power, needs=_has_a_power),
    "e_inf": Form(*_CALL, T, T),
    "F_gen": Form(*_CALL, T, T, means=lambda s, e: ("->", e, ("e_inf", s, e))),
    **{name: Form(*_CALL, T, T, smt=name) for name in FUNCTIONS},
    # These have no spelling: a formula as a condition; `and` and `or` in which nothing is a guard.
    "holds": Form(*_CALL, R, C, means=lambda x: ("=", x, "1")),
    "all": Form(*_CALL, C, C, operator.and_, "and"),
    "any": Form(*_CALL, C, C, operator.or_, "or"),
}
TRANSCENDENTAL = {"log", "exp", "pow"}
# The value of the first operand at which the second is reached.
GUARDS = {"and": True, "implies": True, "or": False}

TRUE, FALSE = ("<=", "0", "1"), ("<", "1", "0")
# What joins a fold's members, and its value if there are none.
FOLDS = {
    "conj": ("&", "1"),
    "disj": ("|", "0"),
    "sum": ("+", "0"),
    "prod": ("*", "1"),
    "mean": ("+", None),
    "min": ("min", None),
    "max": ("max", None),
    "forall": ("all", TRUE),
    "exists": ("any", FALSE),
}
