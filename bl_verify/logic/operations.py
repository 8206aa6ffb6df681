"""The operations, each described in one row. An engine adds only its own way to compute one.

Saved certificates hold the names in `Op`, and rest on the terms that the kernel makes from these
rows. So a released row must not come to say more, even if that is true.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from fractions import Fraction
from functools import partial
from typing import Any, TypeVar, cast

from bl_verify.logic import intervals
from bl_verify.logic.intervals import Interval

T = TypeVar("T")

# How a value follows an operand: it rises with it, it falls, or nothing is said.
UP, DOWN, BOTH = 1, 2, 3

# How tightly a sign binds, from loosest to tightest. A call is an ATOM.
Level = IntEnum(
    "Level",
    "IF IFF IMPLIES OR AND NOT RELATION BIRESIDUUM RESIDUUM JOIN MEET TNORM SUM PRODUCT SIGN "
    "POWER ATOM",
    start=0,
)


class Group(Enum):
    OF_THE_TNORM = auto()  # a connective whose value depends on the logic
    CONNECTIVE = auto()  # any other connective
    ARITHMETIC = auto()
    COMPARISON = auto()
    BOOLEAN = auto()


class Continuity(Enum):
    """Where it is defined, in every logic."""

    ALWAYS = auto()
    FROM_BELOW = auto()
    FROM_ABOVE = auto()


@dataclass(frozen=True, eq=False)
class Domain:
    """Where the operands must lie, from the `first` on. Each stands in the `relation` to 0.

    `contains` is the whole test, on an exact number. `fault` is said of a term that fails it, with
    the operand's value or else with `outsider`. Of a real power only the base has a domain, and it
    may also be 0 if the exponent is above 0.
    """

    relation: str
    contains: Callable[[Any], bool]
    fault: str
    outsider: str = ""
    first: int = 0
    is_of_base: bool = False

    def among(self, operands: Sequence[T]) -> Sequence[T]:
        """Those that must lie in it."""
        return operands[self.first : 1 if self.is_of_base else None]

    @property
    def is_closed(self) -> bool:
        return self.relation == ">="

    def covers(self, span: Interval) -> bool:
        if span is None or span[0] < 0 < span[1]:
            return False
        return self.contains(span[0]) and self.contains(span[1])


def _is_truth_value(x: Any) -> bool:
    """Whole numbers are quicker to compare than fractions."""
    top, bottom = x.as_integer_ratio() if type(x) is Fraction else (x, 1)
    return bool(0 <= top <= bottom)


# The one domain with an upper end. An operation on truth values also gives one.
TRUTH_VALUES = Domain(">=", _is_truth_value, "has an operand outside [0,1]")
_DIVISORS = Domain("!=", lambda x: x != 0, "divides by zero", first=1)
_RADICANDS = Domain(">=", lambda x: x >= 0, "is the root of {}", "a negative number")
_POSITIVE = Domain(">", lambda x: x > 0, "is the logarithm of {}", "a number that is not above 0")
_BASES = Domain(
    ">", lambda x: x > 0, "is a real power of {}", "a number that is not above 0", is_of_base=True
)


@dataclass(frozen=True, eq=False)
class Row:
    """An operation at `Level.ATOM` is written as a call. In its `latex`, `#` is the operands."""

    spelling: str
    latex: str = ""
    level: Level = Level.ATOM
    # One for each operand. If it `is_variadic`, it takes any number like the first.
    trends: tuple[int, ...] = ()
    # Bounds on its value, from those on its operands.
    image: Callable[..., Interval] | None = None
    continuity: Continuity | None = None
    domain: Domain | None = None
    group: Group | None = None
    is_variadic: bool = False
    # Whether its value at fractions may be no fraction.
    is_irrational: bool = False
    # Whether it may not even be a root of a polynomial, so that no solver has it.
    is_transcendental: bool = False


def _plain(*parts: Any, **named: Any) -> Op:
    """It stands for an operation until the class exists."""
    return cast("Op", Row(*parts, **named))


_ALWAYS, _FROM_BELOW, _FROM_ABOVE = Continuity
_of_the_tnorm = partial(_plain, group=Group.OF_THE_TNORM, domain=TRUTH_VALUES)
_connective = partial(_plain, group=Group.CONNECTIVE, domain=TRUTH_VALUES, continuity=_ALWAYS)
_arithmetic = partial(_plain, group=Group.ARITHMETIC, continuity=_ALWAYS)
_transcendental = partial(_arithmetic, is_irrational=True, is_transcendental=True)
_comparison = partial(_plain, group=Group.COMPARISON, level=Level.RELATION)
_boolean = partial(_plain, group=Group.BOOLEAN)


class Op:
    """What a term is. Its `value` is its spelling.

    It is no `Enum`, whose members take four times as long to look up in Python 3.11.
    """

    __slots__ = ("name", "row", "value")

    def __init__(self, row: Row, name: str) -> None:
        self.name, self.row, self.value = name, row, row.spelling

    def __reduce__(self) -> str:
        return f"Op.{self.name}"

    __repr__ = __reduce__

    VAR = _plain("variable")
    CONST = _plain("constant")
    # Of the function `value`, which may be any from truth values to truth values.
    CALL = _plain("call", domain=TRUTH_VALUES)
    QUANTIFIED = _plain("quantified")  # over [0,1]: forall, exists, inf or sup; see `binders`
    # Over the people of a population; see `populations`.
    PROBABILITY = _plain("Pr")
    MEAN = _plain("mean")
    # Only a statement about an unknown size has these.
    ELEMENT = _plain("element")  # of the family `value`, at an index that is not known
    FOLD = _plain("fold")  # see `binders`
    BOUND = _plain("bound")
    # Only the laws of products have this: the logarithm of its operand's absolute value.
    LOG_ABS = _plain("logarithm")

    TNORM = _of_the_tnorm("&", r"\mathbin{\&}", Level.TNORM, (UP, UP), continuity=_FROM_BELOW)
    POWER = _of_the_tnorm("^", "", Level.POWER, (UP,), continuity=_FROM_BELOW)
    RESIDUUM = _of_the_tnorm("->", r"\to", Level.RESIDUUM, (DOWN, UP), continuity=_FROM_ABOVE)
    BIRESIDUUM = _of_the_tnorm("<->", r"\leftrightarrow", Level.BIRESIDUUM, (BOTH, BOTH))
    STRONG_NOT = _of_the_tnorm("!", r"\neg ", Level.SIGN, (DOWN,))
    E_INF = _of_the_tnorm("e_inf", "", Level.ATOM, (BOTH, BOTH))
    MEET = _connective("/\\", r"\wedge", Level.MEET, (UP, UP))
    JOIN = _connective("\\/", r"\vee", Level.JOIN, (UP, UP))
    WEAK_NOT = _connective("~", r"{\sim}", Level.SIGN, (DOWN,))

    ADD = _arithmetic("+", "+", Level.SUM, (UP, UP), intervals.total)
    SUB = _arithmetic("-", "-", Level.SUM, (UP, DOWN), intervals.difference)
    MUL = _arithmetic("*", r"\cdot", Level.PRODUCT, (BOTH, BOTH), intervals.product)
    DIV = _arithmetic("/", "", Level.PRODUCT, (BOTH, BOTH), intervals.quotient, domain=_DIVISORS)
    POW = _arithmetic("**", "", Level.POWER, (BOTH,), intervals.power)
    NEG = _arithmetic("minus", "-", Level.SIGN, (DOWN,), intervals.negation)
    MIN = _arithmetic("min", r"\min(#)", Level.ATOM, (UP,), intervals.least, is_variadic=True)
    MAX = _arithmetic("max", r"\max(#)", Level.ATOM, (UP,), intervals.greatest, is_variadic=True)
    ABS = _arithmetic("abs", r"\left|#\right|", Level.ATOM, (BOTH,), intervals.magnitude)
    SQRT = _arithmetic(
        "sqrt", r"\sqrt{#}", Level.ATOM, (BOTH,), intervals.root, domain=_RADICANDS,
        is_irrational=True,
    )  # fmt: skip
    # It counts as 0 outside its domain, so it does not rise everywhere.
    LOG = _transcendental(
        "log", r"\log(#)", Level.ATOM, (BOTH,), intervals.logarithm, domain=_POSITIVE
    )
    EXP = _transcendental("exp", r"\exp(#)", Level.ATOM, (UP,), intervals.exponential)
    # `**`, with an exponent that is no whole number from 0 up.
    REAL_POW = _transcendental(
        "real power", "", Level.POWER, (BOTH, BOTH), intervals.real_power, domain=_BASES
    )
    IF = _plain(
        "if", "", Level.IF, (BOTH, UP, UP), intervals.hull
    )  # a condition if its branches are

    HOLDS = _plain(
        "holds", trends=(BOTH,)
    )  # a formula where a condition is expected: its value is 1
    EQ = _comparison("=", "=", trends=(BOTH, BOTH))
    NE = _comparison("!=", r"\ne", trends=(BOTH, BOTH))
    LT = _comparison("<", "<", trends=(DOWN, UP))
    LE = _comparison("<=", r"\le", trends=(DOWN, UP))
    GT = _comparison(">", ">", trends=(UP, DOWN))
    GE = _comparison(">=", r"\ge", trends=(UP, DOWN))
    NOT = _boolean("not", r"\text{not }", Level.NOT, (DOWN,))
    AND = _boolean("and", r"\mathrel{\text{ and }}", Level.AND, (UP, UP))
    OR = _boolean("or", r"\mathrel{\text{ or }}", Level.OR, (UP, UP))
    IMPLIES = _boolean("implies", r"\;\Longrightarrow\;", Level.IMPLIES, (DOWN, UP))
    IFF = _boolean("iff", r"\;\Longleftrightarrow\;", Level.IFF, (BOTH, BOTH))


BY_NAME = {name: Op(row, name) for name, row in vars(Op).items() if isinstance(row, Row)}
for _name, _op in BY_NAME.items():
    setattr(Op, _name, _op)
OPERATIONS = tuple(BY_NAME.values())
BY_SPELLING = {op.value: op for op in OPERATIONS}
# By name, those that are written as calls.
FUNCTIONS = {
    op.row.spelling: op for op in OPERATIONS if op.row.group and op.row.level is Level.ATOM
}


def in_groups(*groups: Group) -> frozenset[Op]:
    return frozenset(op for op in OPERATIONS if op.row.group in groups)
