"""The user's choices about how a table is read, which every job on a table shares."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, TypedDict

from bl_verify.base.errors import InputError, did_you_mean
from bl_verify.fairness.arguments import as_printed
from bl_verify.fairness.tables.numbers import number
from bl_verify.fairness.tensors import as_numpy


class FileOptions(TypedDict, total=False):
    """The keywords of any job that reads a table; each is also a flag."""

    missing: Literal["error", "drop", "group"]
    decimal: Literal["point", "comma"] | None
    delimiter: str | None
    quotes: Literal["multiline", "stray"] | None
    encoding: str | None
    sheet: str | None


class LabelOptions(FileOptions, total=False):
    """Those of a job that reads two-class columns."""

    positive: object
    negative: object


class PredictionOptions(LabelOptions, total=False):
    """Those of a job that reads predictions, and cuts scores on its own."""

    probabilities: bool
    favourable: Literal["positive", "negative"] | None


class ReadingOptions(PredictionOptions, total=False):
    """Those of a job that reads one column of predictions."""

    threshold: float | str | None


class Reading(NamedTuple):
    """`ReadingOptions`, checked and with their defaults."""

    positive: tuple[str, ...] = ()
    negative: tuple[str, ...] = ()
    threshold: float | None = None
    probabilities: bool = False
    missing: str = "error"
    decimal: str | None = None
    delimiter: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    quotes: str | None = None
    favourable: str | None = None

    @property
    def predictions_are_numbers(self) -> bool:
        return self.probabilities or self.threshold is not None


def checked(options: Mapping[str, Any], accepted: type[Any]) -> Reading:
    """`accepted` is the class of the job's keywords."""
    for name in options:
        if name not in accepted.__annotations__:
            hint = did_you_mean(name, accepted.__annotations__)
            raise TypeError(f"unexpected keyword argument {name!r}" + (f"; {hint}" if hint else ""))
    reading = Reading(
        texts(options.get("positive")),
        texts(options.get("negative")),
        None if options.get("threshold") is None else read_threshold(options["threshold"]),
        bool(options.get("probabilities")),
        one_of("--missing", options.get("missing", "error"), ("error", "drop", "group")),
        options.get("decimal"),
        _delimiter(options.get("delimiter")),
        options.get("encoding"),
        None if options.get("sheet") is None else str(options["sheet"]),
        options.get("quotes"),
        options.get("favourable"),
    )
    if reading.decimal is not None:
        one_of("--decimal", reading.decimal, ("point", "comma"))
    if reading.quotes is not None:
        one_of("--quotes", reading.quotes, ("multiline", "stray"))
    if reading.favourable is not None:
        one_of("--favourable", reading.favourable, ("positive", "negative"))
    if reading.threshold is not None:
        refuse_probabilities(options)
    return reading


def refuse_probabilities(options: Mapping[str, Any]) -> None:
    """Beside a threshold."""
    if options.get("probabilities"):
        raise InputError("--threshold and --probabilities exclude each other", hint="give one")


def texts(given: object) -> tuple[str, ...]:
    """Nothing, one value or several, as texts."""
    if given is None:
        return ()
    if isinstance(given, str) or not isinstance(given, Iterable):
        return (str(given),)
    return tuple(str(value) for value in given)


def one_of(flag: str, given: str, choices: tuple[str, ...]) -> str:
    if given not in choices:
        raise InputError(f"{flag} cannot be `{given}`", hint=f"choose from {', '.join(choices)}")
    return given


def read_threshold(given: Any, or_else: str = "") -> float:
    given = as_numpy(given)
    if isinstance(given, str) and given.strip().endswith("%"):
        given = given if (share := number(given, "point")) is None else share
    try:
        if math.isfinite(float(given)):
            # A narrow float is reached by its own digits, and by its exact binary value.
            return min(float(given), as_printed(given))
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"--threshold must be a finite number{or_else}, not `{given}`")


def _delimiter(given: str | None) -> str | None:
    if given in ("tab", "\\t"):
        return "\t"
    is_character = isinstance(given, str) and len(given) == 1 and given.isascii()
    if given is not None and (not is_character or given in '"\r\n\0'):
        raise InputError(f"--delimiter cannot be `{given}`", hint="give one character, or `tab`")
    return given
