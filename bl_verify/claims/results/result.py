"""What checking one item in one logic finds."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from bl_verify.base.errors import Place
from bl_verify.claims.results.record import Record
from bl_verify.language.numbers import show_number
from bl_verify.logic.sizes import show_sizes
from bl_verify.logic.terms import Term
from bl_verify.prover.evidence import Evidence
from bl_verify.prover.verdicts import Counterexample, Verdict

_Values = tuple[tuple[str, Any], ...]


def json_value(value: Any) -> str | bool | None:
    """An exact number as a string; a Boolean as itself; null for no value."""
    return value if value is None or isinstance(value, bool) else show_number(value)


def _json_values(values: _Values) -> list[dict[str, Any]]:
    return [{"formula": formula, "value": json_value(value)} for formula, value in values]


def _after_definitions(definitions: _Values, others: _Values) -> list[tuple[str, Any]]:
    shown = {formula for formula, _ in others}
    return [*(each for each in definitions if each[0] not in shown), *others]


@dataclass(frozen=True)
class Explanation:
    """Why a claim holds, and the assumptions that this proof did not need."""

    steps: tuple[str, ...]
    unused: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, list[str]]:
        return {"steps": [*self.steps], "unused": [*self.unused]}

    @property
    def _lines(self) -> list[str]:
        unused = " or ".join(f"`{each}`" for each in self.unused)
        return [*self.steps, *[f"This proof does not need {unused}."] * bool(unused)]


@dataclass(frozen=True, kw_only=True)
class Result:
    """One item in one logic. docs/commands.md describes each field."""

    name: str
    kind: str
    logic: str
    verdict: Verdict
    ok: bool
    method: str
    seconds: float = 0.0
    file: str | None = None
    line: int | None = None
    sizes: str | None = None
    n: int | None = None
    reason: str | None = None
    counterexample: Counterexample | None = None
    sides: tuple[tuple[str, Any], ...] = ()
    definitions: tuple[tuple[str, Any], ...] = ()
    witness: str | None = None
    region: str | None = None
    closed_form: str | None = None
    repair: str | None = None
    differs: str | None = None
    warnings: tuple[str, ...] = ()
    cross_check: str | None = None
    certified: bool | None = None
    explanation: Explanation | None = None
    _library_defects: tuple[str, ...] = field(default=(), repr=False, compare=False)
    # The sides, with the names of definitions in their formulas.
    _own_sides: tuple[tuple[str, Any], ...] = field(default=(), repr=False, compare=False)
    # The sizes at which it fails or is undecided.
    _size: dict[str, int] = field(default_factory=dict, repr=False, compare=False)
    _place: Place | None = field(default=None, repr=False)
    _evidence: Evidence = field(default=(), repr=False, compare=False)
    _witness: Term | None = field(default=None, repr=False, compare=False)
    _records: tuple[Record, ...] = field(default=(), repr=False, compare=False)

    def __bool__(self) -> bool:
        return self.ok

    @property
    def size(self) -> dict[str, int]:
        """Each size by its name, if the result is about one value of them."""
        return dict(self._size)

    @property
    def _label(self) -> str:
        """Its logic and its size."""
        return f"{self.logic} for {show_sizes(self._size)}" if self._size else self.logic

    @property
    def _values(self) -> list[tuple[str, Any]]:
        """What a person is shown at the counterexample."""
        return _after_definitions(self.definitions, self._own_sides or self.sides)

    def to_dict(self) -> dict[str, Any]:
        """The result as JSON data. A field with nothing to say is left out."""
        data = {key: value for key, value in vars(self).items() if not key.startswith("_")}
        data |= {
            "verdict": self.verdict.value,
            "seconds": round(self.seconds, 6),
            "counterexample": self.counterexample and self.counterexample.to_dict(),
            "size": self.size if self._size and not self.counterexample else None,
            "explanation": self.explanation and self.explanation.to_dict(),
            "sides": _json_values(self.sides) or None,
            "definitions": _json_values(self.definitions) or None,
            "warnings": list(self.warnings) if self.warnings or self.kind == "fairness" else None,
        }
        return {key: value for key, value in data.items() if value is not None}


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """An expression's exact value in one t-norm. If it is ill-defined: None, and the reason."""

    logic: str
    value: Any
    subformulas: tuple[tuple[str, Any], ...]
    reason: str | None = None
    definitions: _Values = ()
    # The subformulas, with the names of definitions in them.
    _own_subformulas: _Values = field(default=(), repr=False, compare=False)

    def __bool__(self) -> bool:
        return self.reason is None

    @property
    def _values(self) -> list[tuple[str, Any]]:
        return _after_definitions(self.definitions, self._own_subformulas or self.subformulas)

    def to_dict(self) -> dict[str, Any]:
        parts = _json_values(self.subformulas)
        data = {"logic": self.logic, "value": json_value(self.value), "subformulas": parts}
        data |= {"definitions": _json_values(self.definitions)} if self.definitions else {}
        fault = {"verdict": Verdict.ILL_DEFINED.value, "reason": self.reason}
        return data | fault if self.reason else data
