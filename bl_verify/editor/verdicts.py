"""Errors and results as an editor shows them: diagnostics, a hint beside each item, and hovers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from lsprotocol.types import Diagnostic, DiagnosticSeverity, Position, Range

from bl_verify.base.errors import InputError, Place, printable
from bl_verify.claims.results import text
from bl_verify.claims.results.result import Result
from bl_verify.claims.runner.decider import Pending
from bl_verify.editor.positions import Positions
from bl_verify.editor.workspace import Snapshot, as_input_error
from bl_verify.language.parser import place_of

MOST_DIAGNOSTICS = 1_000
_SOURCE = "bl-verify"
_SEVERITIES = {"bad": DiagnosticSeverity.Error, "undecided": DiagnosticSeverity.Warning}


def diagnostic(error: InputError, where: Range, *, is_foreign: bool = False) -> Diagnostic:
    lines = [f"{error.place}: {error.cause}" if is_foreign else error.cause]
    lines += [f"help: {error.hint}"] if error.hint else []
    message = "\n".join(map(printable, lines))
    return Diagnostic(where, message, DiagnosticSeverity.Error, source=_SOURCE)


def diagnostics(reading: Snapshot, positions: Positions) -> Iterator[Diagnostic]:
    name = reading.module.name if reading.module else reading.buffer.path.name
    for error in reading.errors:
        if error.place and error.place.file != name:
            yield diagnostic(error, positions.range(_import_of(error, reading)), is_foreign=True)
        else:
            yield diagnostic(error, positions.range(error.place or Place(name)))
    for asked in reading.asked.values():
        if any(each.needs_attention for each in asked):
            yield from _of_item(asked, positions)


def _import_of(error: InputError, reading: Snapshot) -> Place:
    """The `import` through which another file's error came; or else the first."""
    module, reader = reading.module, reading.reader
    places = [place_of(x, module.scope.source) for x in module.tree.all("import")] if module else []
    for place in places:
        if found := reader.located.get(place):
            imported = reader.module_at(found[0])
            if (error.place and error.place.file == found[1]) or (
                imported and error in imported.errors
            ):
                return place
    return places[0] if places else Place("")


def _of_item(asked: list[Pending], positions: Positions) -> Iterator[Diagnostic]:
    """One for each place and severity, with all its logics."""
    head = asked[0].check.place or Place("")
    groups: dict[tuple[Place | int | None, DiagnosticSeverity], list[Result]] = {}
    warnings: dict[str, list[str]] = {}
    for result in (each.outcome() for each in asked):
        if isinstance(result, Exception):
            yield diagnostic(as_input_error(result), positions.range(head))
        elif result is not None and result.ok:
            for warning in set(result.warnings) - set(result._library_defects):
                warnings.setdefault(warning, []).append(result.logic)
        elif result is not None:
            where: Place | int | None = head if result.line == head.line else result.line
            if result._place and result._place.file == head.file:
                where, result = result._place, replace(result, _place=None)
            groups.setdefault((where, _SEVERITIES[text.standing(result)]), []).append(result)
    for (where, severity), results in groups.items():
        span = positions.range(where) if isinstance(where, Place) else positions.code_on(where or 1)
        yield Diagnostic(span, "\n".join(text.describe_all(results)), severity, source=_SOURCE)
    for warning, logics in sorted(warnings.items()):
        message = f"in {', '.join(logics)}: {warning}"
        yield Diagnostic(positions.range(head), message, DiagnosticSeverity.Warning, source=_SOURCE)


def carried_over(found: list[Diagnostic], before: str, after: str) -> Iterator[Diagnostic]:
    """Those on the lines above and below an edit, at their new places."""
    old, new = before.split("\n"), after.split("\n")
    above = below = 0
    most = min(len(old), len(new))
    while above < most and old[above] == new[above]:
        above += 1
    while above + below < most and old[-1 - below] == new[-1 - below]:
        below += 1
    for each in found:
        start, end = each.range.start, each.range.end
        if end.line < above:
            yield each
        elif start.line >= len(old) - below:
            ends = (Position(x.line + len(new) - len(old), x.character) for x in (start, end))
            yield Diagnostic(Range(*ends), each.message, each.severity, source=each.source)


def summary(asked: list[Pending]) -> str:
    """Such as `proved`, or `proved in Godel; REFUTED in Product, BL`."""
    logics: dict[str, list[str]] = {}
    for each in asked:
        outcome = each.outcome()
        word = "checking" if outcome is None else "ERROR"
        word = text.cell(outcome) if isinstance(outcome, Result) else word
        logics.setdefault(word, []).append(each.check.logic)
    if len(logics) <= 1:
        return next(iter(logics), "not checked")
    return "; ".join(f"{word} in {', '.join(found)}" for word, found in logics.items())


def details(asked: list[Pending]) -> str:
    """Each result in full, as `prove` prints it."""
    outcomes = [(each.check.logic, each.outcome()) for each in asked]
    lines = text.describe_all(x for _, x in outcomes if isinstance(x, Result))
    lines += [str(as_input_error(x)) for _, x in outcomes if isinstance(x, Exception)]
    lines += [f"checking in {logic}" for logic, x in outcomes if x is None]
    return "\n".join(lines)
