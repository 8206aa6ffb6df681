"""The values given to variables: `0.2`, `1/3`, `sqrt(1/2)`, `root(2*x**3 - 1, 1)` or `log(2)`."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from itertools import zip_longest
from numbers import Rational, Real
from typing import Any

from bl_verify.base import limits
from bl_verify.base.errors import InputError, Place
from bl_verify.language.arguments import Reader, read_variable
from bl_verify.language.printer import show_decimal, show_fraction
from bl_verify.logic.folds import ON_NUMBERS
from bl_verify.logic.functions import ELSEWHERE, LINEAR, Function, function_in, point_of
from bl_verify.logic.irrationals import is_algebraic
from bl_verify.logic.logics import GODEL
from bl_verify.logic.semantics import Undefined, evaluate
from bl_verify.logic.terms import Op, Term, bottom_up, has_transcendentals, subterms, variables
from bl_verify.logic.variables import REALS, UNIT_INTERVAL, VariableRange

_HINT = "write a number such as 0.2 or 1/3, or sqrt(1/2), or root(2*x**3 - 1, 1)"


def show_number(number: Any) -> str:
    """An exact number, in a spelling that `read_number` takes."""
    return show_fraction(number) if isinstance(number, Fraction) else str(number)


def show_briefly(value: Any) -> str:
    """A value for a person: exact if that is short, and otherwise marked as approximate."""
    if value is None or isinstance(value, bool):
        return {None: "undefined", True: "true", False: "false"}[value]
    if len(text := show_number(value)) <= 40:
        return text
    if not is_algebraic(value):
        return _about(value)
    if not isinstance(value, Fraction):
        return f"about {float(value):.6g}"
    if 0 < 1 - value < 1e-6:
        return f"about 1 - {show_briefly(1 - value).removeprefix('about ')}"
    return f"about {show_decimal(value, 28, '.6g')}"


def show_with_decimal(value: Any) -> str:
    """As `show_briefly`. The form of a logarithm does not show how large it is, so that follows."""
    text = show_briefly(value)
    return text if is_algebraic(value) or text.startswith("about ") else f"{text}, {_about(value)}"


def _about(transcendental: Any) -> str:
    return f"about {show_decimal(transcendental.between(40)[0], 28, '.6g')}"


def show_point(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {show_briefly(value)}" for name, value in values.items())


def read_values(
    given: Mapping[str, object], range_of: Callable[[str], VariableRange] = lambda _: UNIT_INTERVAL
) -> dict[str, Any]:
    """The values of variables, and of functions: `M(1/2)` at a point, and `M(_)` elsewhere."""
    values: dict[str, Any] = {}
    for name, value in given.items():
        if not (call := re.fullmatch(r"(.+?)\((.+)\)\s*", str(name))):
            key = read_variable(name)
            values[key] = read_number(name, value, range_of(key))
            continue
        function = function_in(values, read_variable(call[1]))
        if call[2].strip() == ELSEWHERE:
            rest = LINEAR if value == LINEAR else read_truth_value(name, value)
            function = function._replace(elsewhere=rest)
        else:
            point = tuple(read_truth_value(name, x) for x in re.split(r",(?![^(]*\))", call[2]))
            function = function._replace(
                points={**function.points, point: read_truth_value(name, value)}
            )
        values[point_of(function.name)] = function
    for function in (x for x in values.values() if isinstance(x, Function)):
        if function.elsewhere == LINEAR and not function.graph:
            hint = f"give some, as in '{point_of(function.name, [0])}=1/2'"
            raise InputError(f"`{function.name}` has no points for lines to join", hint=hint)
    return values


def read_truth_value(name: str, given: object) -> Any:
    return read_number(name, given, UNIT_INTERVAL)


def read_number(name: str, given: object, range: VariableRange = REALS) -> Any:
    """An exact number in the range. A float means its printed digits: 0.1 is 1/10."""
    number: Any
    if isinstance(given, Rational):
        number = Fraction(int(given.numerator), int(given.denominator))
        text = show_fraction(number)
    else:
        text = str(given).strip()
        finite = not isinstance(given, Real | Decimal) or re.match(r"-?\d", text)
        number = _read(text, f"<value of {name}>") if finite else None
    place = Place(f"<value of {name}>", 1, 1, len(text), text)
    if number is None:
        raise InputError("this is not a number", place, _HINT)
    if number not in range:
        hint = "variables are truth values, between 0 and 1, unless they are declared `real`"
        hint = "that is the range that its `real` gives it" if range.is_real else hint
        raise InputError(f"the value of `{name}` is outside {range}", place, hint)
    return number


def _read(text: str, label: str) -> Any:
    if match := re.fullmatch(r"(-?[0-9]{1,70000})/([0-9]{1,70000})", text):
        top, bottom = (int(Decimal(part)) for part in match.groups())
        return Fraction(top, bottom) if bottom else None
    if match := re.fullmatch(r"(-?)sqrt\((.*)\)", text):
        square = _rational(match[2], label)
        if square is None:
            return None
        return _root([-square, Fraction(0), Fraction(1)], 2 if square and not match[1] else 1)
    if match := re.fullmatch(r"root\((.*),\s*([0-9]{1,4})\s*\)", text):
        term = Reader().term(match[1], label)
        polynomial = bottom_up(term, _polynomial) if len(variables(term)) == 1 else None
        return _root(polynomial, int(match[2])) if polynomial and any(polynomial[1:]) else None
    term = Reader().term(text, label)
    if term.is_condition or not has_transcendentals(term):
        return _rational(text, label)
    is_closed = all(part.op in ON_NUMBERS for part in subterms(term))
    value = evaluate(term, GODEL, {}) if is_closed else None
    return None if isinstance(value, Undefined) else value


def _rational(text: str, label: str) -> Fraction | None:
    polynomial = bottom_up(Reader().term(text, label), _polynomial)
    return polynomial[0] if polynomial and len(polynomial) == 1 else None


def _root(polynomial: list[Fraction], rank: int) -> Any:
    from bl_verify.logic.algebraic import real_root

    return real_root(polynomial[::-1], rank)


def _polynomial(term: Term, operands: list[list[Fraction] | None]) -> list[Fraction] | None:
    """The coefficients, the constant first, of a small polynomial; None for any other term."""
    match term.op, operands:
        case Op.CONST, _:
            return [term.value]
        case Op.VAR, _:
            return [Fraction(0), Fraction(1)]
        case Op.NEG, [list(p)]:
            return [-a for a in p]
        case Op.ADD | Op.SUB, [list(p), list(q)]:
            sign = 1 if term.op is Op.ADD else -1
            return [a + sign * b for a, b in zip_longest(p, q, fillvalue=Fraction(0))]
        case Op.MUL, [list(p), list(q)] if len(p) + len(q) <= limits.ALGEBRAIC_DEGREE + 2:
            return [
                sum((a * q[k - i] for i, a in enumerate(p) if 0 <= k - i < len(q)), Fraction(0))
                for k in range(len(p) + len(q) - 1)
            ]
        case Op.POW, _ if (
            term.args[0].range is UNIT_INTERVAL and term.value <= limits.ALGEBRAIC_DEGREE
        ):
            return [*[Fraction(0)] * term.value, Fraction(1)]
    return None
