"""What checking one item in one logic finds."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from bl_verify.base.errors import Place
from bl_verify.claims.results.record import Record
from bl_verify.language.numbers import show_number
from bl_verify.logic.terms import Term
from bl_verify.prover.evidence import Evidence
from bl_verify.prover.verdicts import Counterexample, Verdict


def json_value(value: Any) -> str | bool | None:
    """An exact number as a string; a Boolean as itself; null for no value."""
    return value if value is None or isinstance(value, bool) else show_number(value)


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
    witness: str | None = None
    region: str | None = None
    closed_form: str | None = None
    repair: str | None = None
    differs: str | None = None
    warnings: tuple[str, ...] = ()
    cross_check: str | None = None
    certified: bool | None = None
    _library_defects: tuple[str, ...] = field(default=(), repr=False, compare=False)
    _place: Place | None = field(default=None, repr=False)
    _evidence: Evidence = field(default=(), repr=False, compare=False)
    _witness: Term | None = field(default=None, repr=False, compare=False)
    _records: tuple[Record, ...] = field(default=(), repr=False, compare=False)

    def __bool__(self) -> bool:
        return self.ok

    def to_dict(self) -> dict[str, Any]:
        """The result as JSON data. A field with nothing to say is left out."""
        data = {key: value for key, value in vars(self).items() if not key.startswith("_")}
        data |= {
            "verdict": self.verdict.value,
            "seconds": round(self.seconds, 6),
            "counterexample": self.counterexample and self.counterexample.to_dict(),
            "sides": [{"formula": f, "value": json_value(v)} for f, v in self.sides] or None,
            "warnings": list(self.warnings) if self.kind == "fairness" else None,
        }
        return {key: value for key, value in data.items() if value is not None}


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """An expression's exact value in one t-norm. If it is ill-defined: None, and the reason."""

    logic: str
    value: Any
    subformulas: tuple[tuple[str, Any], ...]
    reason: str | None = None

    def __bool__(self) -> bool:
        return self.reason is None

    def to_dict(self) -> dict[str, Any]:
        parts = [{"formula": f, "value": json_value(v)} for f, v in self.subformulas]
        data = {"logic": self.logic, "value": json_value(self.value), "subformulas": parts}
        fault = {"verdict": Verdict.ILL_DEFINED.value, "reason": self.reason}
        return data | fault if self.reason else data
