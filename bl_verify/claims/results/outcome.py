"""What the jobs return: sequences of results that know how to print themselves."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Protocol, TypeVar, overload

from bl_verify.claims.results import text
from bl_verify.claims.results.result import Evaluation, Result
from bl_verify.display.outcome import Outcome


class _Entry(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


E = TypeVar("E", bound=_Entry)


class Listing(Outcome, Sequence[E]):
    """One entry for each item and logic."""

    def __init__(self, entries: Iterable[E]) -> None:
        self.results = tuple(entries)

    @overload
    def __getitem__(self, index: int) -> E: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[E]: ...
    def __getitem__(self, index: int | slice) -> E | Sequence[E]:
        return self.results[index]

    def __len__(self) -> int:
        return len(self.results)

    def __iter__(self) -> Iterator[E]:
        return iter(self.results)

    def to_dict(self) -> dict[str, Any]:
        return {"results": [entry.to_dict() for entry in self.results]}


class Results(Listing[Result]):
    """The verdicts of `check`, `prove` or `standard_form`."""

    @property
    def exit_code(self) -> int:
        return text.exit_code(self)

    def __str__(self) -> str:
        return self._text(text.plain)

    def _coloured(self) -> str:
        return self._text(text.coloured)

    def _repr_html_(self) -> str:
        from bl_verify.claims.results.page import results_html

        return results_html(self)

    def _text(self, paint: text.Paint) -> str:
        if any(result.file for result in self):
            return text.check_text(self, paint)
        return "\n".join(text.describe_all(self, paint))


class QuietResults(Results):
    """Prints only the failures and the counts."""

    def _text(self, paint: text.Paint) -> str:
        return text.check_text(self, paint, quiet=True)


class Evaluations(Listing[Evaluation]):
    """The values that `eval` found."""

    @property
    def exit_code(self) -> int:
        return int(any(evaluation.reason for evaluation in self))

    def __str__(self) -> str:
        return text.evaluation_text(self)
