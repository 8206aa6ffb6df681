"""The bounds that were found, and how they are shown."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor
from typing import Any

from bl_verify.base.errors import printable
from bl_verify.claims.results import text
from bl_verify.claims.results.outcome import Listing
from bl_verify.claims.results.result import Result
from bl_verify.display.columns import aligned
from bl_verify.language.numbers import show_briefly, show_number, show_point
from bl_verify.language.people import population_field, show_people
from bl_verify.logic.populations import Population


@dataclass(frozen=True, kw_only=True)
class Limit:
    """An infimum or a supremum: an exact number, an infinity, or the text of a formula.

    If `value` is None, it may still be proved to lie `between` two numbers. `at`, `tnorm` and
    `population` say where it is `attained`.
    """

    value: Any = None
    attained: bool | None = None
    at: dict[str, Any] | None = None
    tnorm: str | None = None
    between: tuple[Any, Any] | None = None
    population: Population | None = None

    def to_dict(self) -> dict[str, Any]:
        data: dict[str, Any] = {
            "value": None if self.value is None else show_number(self.value),
            "attained": self.attained,
            "at": None if self.at is None else {k: show_number(x) for k, x in self.at.items()},
        }
        data |= {"tnorm": self.tnorm} if self.tnorm else {}
        data |= population_field(self.population)
        return data | ({"between": [*map(show_number, self.between)]} if self.between else {})


@dataclass(frozen=True, kw_only=True)
class Bound(Result):
    """A result that is `proved` if both limits are exact."""

    least: Limit | None = None
    greatest: Limit | None = None

    def to_dict(self) -> dict[str, Any]:
        limits = {"least": self.least, "greatest": self.greatest}
        return super().to_dict() | {side: x.to_dict() for side, x in limits.items() if x}


class Bounds(Listing[Bound]):
    """What `bound` found in each logic."""

    @property
    def exit_code(self) -> int:
        return text.exit_code(self)

    def __str__(self) -> str:
        found = [line for result in self for line in _lines(result)]
        found += text.warned(each for each in self if each.least)
        return "\n".join([*found, *text.describe_all(each for each in self if not each.least)])


def _lines(result: Bound) -> list[str]:
    if not (result.least and result.greatest):
        return []
    limits = (("least", result.least), ("greatest", result.greatest))
    rows = aligned([side, _value(limit), _remark(limit, result.logic)] for side, limit in limits)
    for at, (_, limit) in reversed([*enumerate(limits, 1)]):
        rows[at:at] = (
            f"  {x}" for x in (show_people(limit.population) if limit.population else ())
        )
    details = [*rows, *(result.reason or "").splitlines()]
    return [f"in {result._label}", *(f"  {printable(line)}" for line in details)]


def _value(limit: Limit) -> str:
    if limit.between:
        return f"from {_rounded(limit.between[0], floor)} to {_rounded(limit.between[1], ceil)}"
    if limit.value is None or isinstance(limit.value, str):
        return limit.value or "unknown"
    if isinstance(limit.value, Fraction | float):
        return show_briefly(limit.value)
    return f"{limit.value}, about {float(limit.value):.6g}"


def _rounded(end: Any, outwards: Any) -> str:
    if isinstance(end, Fraction) and end.denominator > 10**4:
        return f"{outwards(end * 10**9) / 10**9:.9f}"
    return show_number(end)


def _remark(limit: Limit, logic: str) -> str:
    if limit.value is None or limit.attained is None:
        return ""
    if isinstance(limit.value, str):
        return "always attained" if limit.attained else "not always attained"
    if not limit.attained:
        return "there is no bound" if isinstance(limit.value, float) else "approached, not attained"
    where = (
        f"at {show_point(limit.at)}" if limit.at else "for these people" * bool(limit.population)
    )
    return where + (f" with the t-norm {limit.tnorm}" if limit.tnorm != logic else "")
