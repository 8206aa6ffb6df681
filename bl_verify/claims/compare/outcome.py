"""The comparisons that were made, and how they are shown."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from bl_verify.base.errors import printable
from bl_verify.claims.results.outcome import Listing
from bl_verify.display.columns import aligned
from bl_verify.language.numbers import show_point
from bl_verify.language.people import show_people
from bl_verify.logic.sizes import show_sizes
from bl_verify.prover.verdicts import Counterexample

Relation = Literal["equal", "stricter", "laxer", "incomparable", "ill-defined", "unknown"]
_MOST_WITH_POINTS = 3
_KEY = "stricter: the first's bias is never smaller. laxer: it is never greater."


@dataclass(frozen=True, kw_only=True)
class BiasComparison:
    """Two definitions in one logic. The points are where the first's bias is smaller or greater.

    If one of them is ill-defined, `counterexample` says where.
    """

    first: str
    second: str
    logic: str
    relation: Relation
    first_smaller: Counterexample | None = None
    first_greater: Counterexample | None = None
    counterexample: Counterexample | None = None
    reason: str | None = None
    seconds: float = 0.0

    def __bool__(self) -> bool:
        return self.relation not in ("ill-defined", "unknown")

    def to_dict(self) -> dict[str, Any]:
        data = {key: value for key, value in vars(self).items() if not key.startswith("_")}
        data |= {key: x.to_dict() for key, x in data.items() if isinstance(x, Counterexample)}
        data["seconds"] = round(self.seconds, 6)
        return {key: value for key, value in data.items() if value is not None}


class Comparisons(Listing[BiasComparison]):
    """What `compare` found for each pair and logic."""

    @property
    def exit_code(self) -> int:
        if any(result.relation == "ill-defined" for result in self):
            return 1
        return 0 if all(self.results) else 3

    def __str__(self) -> str:
        pairs: dict[tuple[str, str], dict[str, BiasComparison]] = {}
        for result in self:
            pairs.setdefault((result.first, result.second), {})[result.logic] = result
        logics = list(dict.fromkeys(result.logic for result in self))
        rows = [
            [*pair, *(row[logic].relation if logic in row else "-" for logic in logics)]
            for pair, row in pairs.items()
        ]
        is_short = len(pairs) <= _MOST_WITH_POINTS
        details = [line for result in self if is_short or not result for line in _details(result)]
        more = [] if is_short else ["For the points that tell two apart, choose them with -k."]
        lines = [*aligned([["first", "second", *logics], *rows]), "", _KEY, *more]
        return "\n".join(map(printable, [*lines, *([""] if details else []), *details]))


def _details(result: BiasComparison) -> list[str]:
    lines = (result.reason or "").splitlines()
    points = (("smaller", result.first_smaller), ("greater", result.first_greater))
    for word, point in points:
        if point:
            where = ", ".join(filter(None, [show_sizes(point.sizes), show_point(point.values)]))
            tnorm = f" with the t-norm {point.tnorm}" if point.tnorm != result.logic else ""
            otherwise = "for these people" if point.population else "everywhere"
            lines.append(f"{word} {f'at {where}' if where else otherwise}{tnorm}")
            lines += (f"  {x}" for x in (show_people(point.population) if point.population else ()))
    head = f"{result.first} against {result.second}, in {result.logic}"
    return [head, *(f"  {line}" for line in lines)] if lines else []
