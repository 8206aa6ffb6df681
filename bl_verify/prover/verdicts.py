"""Verdicts, and the counterexamples that back some of them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from bl_verify.language.numbers import show_number
from bl_verify.language.people import population_field
from bl_verify.logic.functions import flattened
from bl_verify.logic.populations import PEOPLE, Population
from bl_verify.logic.sizes import Size, Sizes


class Verdict(StrEnum):
    """What was found. Each member equals its spelling in JSON."""

    PROVED = "proved"
    REFUTED = "refuted"
    UNKNOWN = "unknown"
    VACUOUS = "vacuous"
    ILL_DEFINED = "ill-defined"
    REJECTED = "rejected"
    STANDARD = "standard"
    CONVERTIBLE = "convertible"
    NOT_STANDARD = "not-standard"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True)
class Counterexample:
    """Exact values, and a concrete t-norm in a spelling that `logic=` accepts.

    `sizes` has the value of each of its item's sizes. `population` is its table of people, if the
    item speaks of any.
    """

    values: dict[str, Any]
    tnorm: str
    sizes: dict[str, int] = field(default_factory=dict)
    population: Population | None = None

    @classmethod
    def at(cls, point: Mapping[str, Any], tnorm: object) -> Counterexample:
        """From the values as the semantics takes them."""
        values = flattened({name: x for name, x in point.items() if name != PEOPLE})
        return cls(values, str(tnorm), population=point.get(PEOPLE))

    @property
    def _people(self) -> dict[str, Any]:
        """What a point has besides the `values`."""
        return {PEOPLE: self.population} if self.population else {}

    def to_dict(self) -> dict[str, Any]:
        values = {name: show_number(value) for name, value in self.values.items()}
        sizes = {"sizes": dict(self.sizes)} if self.sizes else {}
        return {"values": values, "tnorm": self.tnorm, **sizes, **population_field(self.population)}


def point_fields(point: Counterexample | None, size: Size, sizes: Sizes | None) -> dict[str, Any]:
    """The fields of a `Result` that say where it fails, or at which size it is undecided."""
    named = sizes.named(size) if sizes else {}
    return {
        "counterexample": point and replace(point, sizes=named),
        "n": size[0] if len(size) == 1 else None,
        "_size": named,
    }
