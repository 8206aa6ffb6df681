"""The one exception for bad input, and the place in a text that it points at."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from bl_verify.base.flags import for_caller

_EXCERPT_WIDTH = 100


def printable(text: str) -> str:
    """Users' text with its control characters spelled out, so that it cannot drive a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def described(thing: object) -> str:
    return f"a value of type {type(thing).__name__}"


def did_you_mean(word: str, known: Iterable[str]) -> str | None:
    """A hint that names the known word nearest to `word`, if one is near."""
    from difflib import get_close_matches

    by_lower_case = {name.lower(): name for name in known}
    near = get_close_matches(word[:100].lower(), by_lower_case, n=1)
    return f"did you mean `{by_lower_case[near[0]]}`?" if near else None


class Place(NamedTuple):
    """A stretch of one line of a file or an argument. Lines and columns count from 1."""

    file: str
    line: int | None = None
    column: int | None = None
    width: int = 1
    text: str | None = None

    def __str__(self) -> str:
        parts = (printable(self.file), self.line, self.column)
        return ":".join(str(part) for part in parts if part is not None)

    def excerpt(self) -> list[str]:
        """The line, cut to fit a screen, with carets under the stretch."""
        if self.text is None:
            return []
        text, start = self.text.replace("\t", " "), (self.column or 1) - 1
        if len(text) > _EXCERPT_WIDTH and start > _EXCERPT_WIDTH // 2:
            text, start = "…" + text[start - _EXCERPT_WIDTH // 2 :], _EXCERPT_WIDTH // 2 + 1
        if len(text) > _EXCERPT_WIDTH:
            text = text[:_EXCERPT_WIDTH] + "…"
        lines = [f"{self.line or '':>5} | {printable(text)}"]
        if self.column is not None:
            carets = "^" * max(1, len(printable(text[start : start + self.width])))
            margin = " " * len(f"{self.line or '':>5}")
            lines.append(f"{margin} | {' ' * len(printable(text[:start]))}{carets}")
        return lines


class InputError(ValueError):
    """Input that cannot be used: the cause, the place and a hint. Commands exit 2 on it.

    Where several faults were found, those are the first one's, and `errors` has them all.
    """

    __module__ = "bl_verify"  # A traceback shows the name to catch it by.
    _errors: tuple[InputError, ...] = ()

    def __init__(self, cause: str, place: Place | None = None, hint: str | None = None) -> None:
        cause, hint = for_caller(cause), hint and for_caller(hint)
        super().__init__(cause, place, hint)
        self.cause, self.place, self.hint = cause, place, hint

    @property
    def errors(self) -> tuple[InputError, ...]:
        return self._errors or (self,)

    def __str__(self) -> str:
        if self._errors:
            return "\n\n".join([*map(str, self._errors), f"{len(self._errors)} errors"])
        lines = [f"error: {printable(self.cause)}"]
        if self.place:
            lines = [f"{self.place}: {lines[0]}", *self.place.excerpt()]
        if self.hint:
            lines.append(f"help: {printable(self.hint)}")
        return "\n".join(lines)


def raise_all(errors: Iterable[InputError]) -> None:
    """Raise one exception for these, if there are any. One that is given twice counts once."""
    distinct = list({str(each): each for error in errors for each in error.errors}.values())
    if len(distinct) == 1:
        raise distinct[0]
    if distinct:
        joined = InputError(distinct[0].cause, distinct[0].place, distinct[0].hint)
        joined._errors = tuple(distinct)
        raise joined


class TooLarge(InputError):
    """An exact value would outgrow its limit. Within a proof, that makes one claim `unknown`."""


class Unsettled(TooLarge):
    """Intervals do not tell two values apart within their limit, so they may be equal."""


class Unsupported(InputError):
    """An engine met an operation or a logic that it does not know. It never guesses one."""

    def __init__(self, engine: str, what: object, hint: str | None = None) -> None:
        super().__init__(f"{engine} does not support `{getattr(what, 'name', what)}`", None, hint)
        self.args = (engine, what, hint)  # So that it can be pickled.
