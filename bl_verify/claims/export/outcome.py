"""What `export` returns."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from bl_verify.base.errors import printable
from bl_verify.claims.export.smtlib import SEPARATOR
from bl_verify.claims.results.result import Result
from bl_verify.display.outcome import Outcome
from bl_verify.display.sections import counted
from bl_verify.prover.verdicts import Verdict

_BY_NUMBER = re.compile(r"\\allowbreak\{\}\[U\+([0-9A-F]+)\]")


@dataclass(frozen=True, repr=False)
class Export(Outcome):
    """`documents` has each script's, database's or document's text, by file name.

    `left_out` has the result of each check that there was nothing to write for, and
    `undecided` that of each other check whose verdict is `unknown`, or was to be certified and is
    not. `failed` has those that a LaTeX document shows to be not as claimed.
    """

    to: str
    documents: dict[str, str]
    left_out: tuple[Result, ...]
    output: str | None = None
    undecided: tuple[Result, ...] = ()
    failed: tuple[Result, ...] = ()

    @property
    def text(self) -> str:
        """All the documents, as one input for the checker."""
        return SEPARATOR.join(self.documents.values())

    @property
    def exit_code(self) -> int:
        """1 for a failure or a rejected lemma; 3 if anything else is left out, or is undecided."""
        verdicts = {result.verdict for result in (*self.left_out, *self.undecided)}
        return 1 if self.failed or Verdict.REJECTED in verdicts else 3 if verdicts else 0

    def __str__(self) -> str:
        if self.output is None:
            return self.text.removesuffix("\n")
        count = len(self.documents)
        what = {"metamath": "a database", "latex": "LaTeX"}.get(self.to, counted(count, "script"))
        said = f"wrote {what} to {printable(self.output)}"
        numbers = dict.fromkeys(_BY_NUMBER.findall(self.text) if self.to == "latex" else ())
        if lacking := printable(" ".join(chr(int(number, 16)) for number in numbers)):
            said += f"\npdflatex's fonts lack these, so each is written as its number: {lacking}"
        return said

    def to_dict(self) -> dict[str, Any]:
        return {
            "to": self.to,
            "documents": self.documents,
            "left_out": [result.to_dict() for result in self.left_out],
            "undecided": [result.to_dict() for result in self.undecided],
            "failed": [result.to_dict() for result in self.failed],
        }
