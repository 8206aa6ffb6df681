"""What `predict` returns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from bl_verify.base.flags import for_caller
from bl_verify.display.sections import Section, Sectioned, counted, decimal, notes_section
from bl_verify.fairness.attributes.cells import Floats, Mask
from bl_verify.fairness.tables.rows import for_each_row

_SHOWN = 10


class Predictions(Sectioned):
    """For each input row, its chance of a positive prediction, and a 0 or 1 drawn with it.

    Both are None for a row that was left out.
    """

    def __init__(
        self, chances: Floats, drawn: Mask, kept: Mask, seed: int, notes: Sequence[str]
    ) -> None:
        self.probabilities: list[float | None] = for_each_row(chances, kept)
        self.predictions: list[int | None] = for_each_row(drawn.astype(int), kept)
        self._rows, self._positives = len(drawn), int(drawn.sum())
        self._seed, self.notes = seed, list(map(for_caller, notes))

    def to_dict(self) -> dict[str, Any]:
        return {
            "rows": self._rows,
            "rows_left_out": len(self.predictions) - self._rows,
            "seed": self._seed,
            "probabilities": self.probabilities,
            "predictions": self.predictions,
            "notes": list(self.notes),
        }

    def _sections(self) -> list[Section]:
        verb = "is" if self._rows == 1 else "are"
        title = f"{self._positives:,} of {counted(self._rows, 'row')} {verb} positive"
        first = zip(self.probabilities[:_SHOWN], self.predictions, strict=False)
        rows = [[str(n), decimal(p), decimal(drawn)] for n, (p, drawn) in enumerate(first, 1)]
        rest = len(self.predictions) - len(rows)
        advice = for_caller("--write-predictions FILE writes them all")
        more = f"… and {counted(rest, 'more row')}: {advice}."
        header = ["row", "probability", "prediction"]
        table = Section(f"{title}, with seed {self._seed}", header, rows, [more] if rest else [])
        return [table, *notes_section(self.notes)]
