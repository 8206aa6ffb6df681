"""Results as text for a person."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from bl_verify.base.errors import printable
from bl_verify.claims.results.result import Evaluation, Result
from bl_verify.display.columns import aligned
from bl_verify.language.numbers import show_point, show_with_decimal
from bl_verify.language.people import show_people
from bl_verify.logic.logics import DEFAULT_LOGICS
from bl_verify.logic.sizes import show_sizes
from bl_verify.prover.verdicts import Verdict

# Marks a result's text as passed, failed or undecided, in colour on a terminal.
Paint = Callable[[str, Result], str]
_FOR_EACH_SIZE = (Verdict.PROVED, Verdict.STANDARD, Verdict.CONVERTIBLE)
_ORDER = {str(logic): at for at, logic in enumerate(DEFAULT_LOGICS)}


def plain(text: str, result: Result) -> str:
    return text


def standing(result: Result) -> str:
    """`good`, `bad` or `undecided`. What was to be certified, and is not, is not yet good."""
    if result.ok:
        return "undecided" if result.certified is False else "good"
    return "undecided" if result.verdict is Verdict.UNKNOWN else "bad"


def exit_code(results: Iterable[Result]) -> int:
    standings = set(map(standing, results))
    return 1 if "bad" in standings else 3 if "undecided" in standings else 0


def coloured(text: str, result: Result) -> str:
    from rich.style import Style

    colour = {"good": "green", "bad": "red", "undecided": "yellow"}[standing(result)]
    return Style(color=colour, bold=not result.ok).render(text)


def describe(result: Result, paint: Paint = plain) -> list[str]:
    """The verdict, then what explains it, indented."""
    head = f"{paint(result.verdict, result)} in {result._label}"
    details = []
    if result.sizes and not result._size and result.verdict in _FOR_EACH_SIZE:
        head += f" for {'every ' if '..,' in result.sizes + ',' else ''}{result.sizes}"
    if result.certified and not result.counterexample:
        head += ", certified"
    if example := result.counterexample:
        values = show_point(example.values)
        head += f" at {values}" if values else ""
        details += [f"with the t-norm {example.tnorm}"] if example.tnorm != result.logic else []
        details += show_people(example.population) if example.population else []
    if result.kind == "refute" and result.verdict is Verdict.PROVED:
        details.append("it was to be refuted, but it holds")
    details += (result.reason or "").splitlines()
    if result._place:
        details += [f"at {result._place}", *result._place.excerpt()]
    details += aligned((text, show_with_decimal(value)) for text, value in result._values)
    notes = [
        ("witness", result.witness),
        ("region", result.region),
        ("bias", result.closed_form),
        ("a bias that repairs it", result.repair),
        ("which differs where", result.differs),
        ("cross-check", result.cross_check),
        *(("warning", warning) for warning in result.warnings),
    ]
    details += [f"{label}: {text}" for label, text in notes if text]
    details += result.explanation._lines if result.explanation else []
    return [head, *(f"  {printable(line)}" for line in details)]


def describe_all(results: Iterable[Result], paint: Paint = plain) -> list[str]:
    return [line for result in _each_once(results) for line in describe(result, paint)]


def _each_once(results: Iterable[Result]) -> list[Result]:
    """Results that are ill-defined at one point and for one reason become one.

    So do those with one explanation.
    """
    groups: dict[object, list[Result]] = {}
    for at, result in enumerate(results):
        key: object = at
        if result.verdict is Verdict.ILL_DEFINED and result.counterexample:
            point = show_point(result.counterexample.values)
            key = (
                where(result),
                show_sizes(result._size),
                point,
                result.reason,
                result.cross_check,
                result.certified,
            )
        elif result.explanation and not result.counterexample:
            key = replace(result, logic="", method="", seconds=0.0)
        groups.setdefault(key, []).append(result)
    return [each for group in groups.values() for each in _as_one(group)]


def _as_one(group: list[Result]) -> list[Result]:
    """With a point, one of the logics must be a t-norm, in which the point can be replayed."""
    logics = ", ".join(each.logic for each in group)
    for result in group:
        if result.explanation and not result.counterexample:
            return [replace(result, logic=logics)]
        if (example := result.counterexample) and example.tnorm == result.logic:
            return [replace(result, logic=logics, counterexample=replace(example, tnorm=logics))]
    return group


def cell(result: Result) -> str:
    """The verdict, in capitals if it is not as claimed."""
    return result.verdict.value if result.ok else result.verdict.upper()


def grid(results: Sequence[Result]) -> tuple[list[str], dict[str, dict[str, Result]]]:
    """The logics in use, and each item's label with its results by logic."""
    rows: dict[str, dict[str, Result]] = {}
    for result in results:
        label = f"{result.name} ({result.sizes})" if result.sizes else result.name
        rows.setdefault(label, {})[result.logic] = result
    logics = dict.fromkeys(result.logic for result in results)
    return sorted(logics, key=lambda logic: _ORDER.get(logic, len(_ORDER))), rows


def _table(file: str, results: list[Result], paint: Paint) -> list[str]:
    logics, rows = grid(results)
    body = [
        [f"  {label}", *(cell(row[logic]) if logic in row else "-" for logic in logics)]
        for label, row in rows.items()
    ]
    header, *lines = aligned([[printable(file), *logics], *body])
    if paint is not plain:
        for at, row in enumerate(rows.values()):
            label = len(body[at][0])
            rest = lines[at][label:]
            for text, result in {cell(result): result for result in row.values()}.items():
                rest = re.sub(rf"(?<= ){text}(?= |$)", paint(text, result), rest)
            lines[at] = lines[at][:label] + rest
    return [header, *lines, ""]


def where(result: Result) -> str:
    return printable(f"{result.file}:{result.line}: {result.name}")


def failure_text(result: Result, paint: Paint = plain) -> str:
    """A check's place and verdict, then its counterexample or its rejected step."""
    head, *details = describe(result, paint)
    return "\n".join([f"{where(result)}: {head}", *details])


def check_text(results: Sequence[Result], paint: Paint = plain, *, quiet: bool = False) -> str:
    """A table for each file, then each failure, then the counts. `quiet` keeps the last two."""
    lines = []
    for file, group in groupby(() if quiet else results, key=lambda result: result.file):
        lines += _table(file or "", list(group), paint)
    failures = _each_once(result for result in results if not result.ok)
    lines += [f"{failure_text(result, paint)}\n" for result in failures]
    lines += [f"{failure_text(r, paint)}\n" for r in results if r.ok and r.certified is False]
    lines += [] if quiet else [*_explanations(results, paint), *_warnings(results)]
    return "\n".join([*lines, counts(results)])


def _explanations(results: Sequence[Result], paint: Paint) -> list[str]:
    """Of the items that passed."""
    passed = (x for x in results if x.explanation and standing(x) == "good")
    bare = _each_once(replace(result, warnings=()) for result in passed)
    return [f"{failure_text(result, paint)}\n" for result in bare]


def _warnings(results: Sequence[Result]) -> list[str]:
    """The warnings on items that passed, each once, with the logics in which it applies.

    The library's definitions are not the reader's to mend, so nothing is said of their defects.
    """
    logics: dict[tuple[str, str], list[str]] = {}
    for result in results:
        for warning in result.warnings if result.ok else ():
            if warning not in result._library_defects:
                logics.setdefault((where(result), warning), []).append(result.logic)
    lines = [f"{at}: warning in {', '.join(found)}: {text}" for (at, text), found in logics.items()]
    return [*lines, ""] if lines else []


def warned(results: Iterable[Result]) -> list[str]:
    """The warnings on one expression, each once."""
    return [*dict.fromkeys(printable(f"warning: {x}") for each in results for x in each.warnings)]


def counts(results: Sequence[Result]) -> str:
    tally = Counter("good" if result.ok else standing(result) for result in results)
    words = {"good": "as claimed", "bad": "failed", "undecided": "unknown"}
    parts = ", ".join(f"{tally[key]} {word}" for key, word in words.items() if tally[key])
    text = f"{len(results)} {'check' if len(results) == 1 else 'checks'}: {parts}"
    if certified := Counter(r.certified for r in results if r.certified is not None):
        text += f"; {certified[True]} certified"
        text += f", {certified[False]} not" if certified[False] else ""
    opinions = Counter(r.cross_check.partition(":")[0] for r in results if r.cross_check)
    seconds = ", ".join(f"{count} {opinion}" for opinion, count in opinions.items())
    return f"{text}; cross-check: {seconds}" if opinions else text


def evaluation_text(
    evaluations: Sequence[Evaluation], shown: Callable[[Any], str] = show_with_decimal
) -> str:
    """A row for each subformula, the whole expression last, and a column for each logic."""
    parts = zip(*(evaluation._values for evaluation in evaluations), strict=True)
    rows = [[row[0][0], *(shown(value) for _, value in row)] for row in parts]
    logics: dict[str, list[str]] = {}
    for each in evaluations:
        if each.reason:
            logics.setdefault(each.reason, []).append(each.logic)
    faults = [f"ill-defined in {', '.join(found)}: {reason}" for reason, found in logics.items()]
    return "\n".join([*aligned([["", *(each.logic for each in evaluations)], *rows]), *faults])
