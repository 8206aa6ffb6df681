"""Saving a counterexample's people, as a table that `audit` reads."""

from __future__ import annotations

from collections.abc import Iterable

from bl_verify.base.saving import FilePath, save
from bl_verify.claims.results.result import Result
from bl_verify.language.people import as_csv


def save_population(path: FilePath | None, results: Iterable[Result]) -> None:
    """Those of the first result that fails with any, or else of the first that has any."""
    examples = (each.counterexample for each in sorted(results, key=bool) if path is not None)
    people = next((each.population for each in examples if each and each.population), None)
    if path is not None and people:
        save(path, as_csv(people))
