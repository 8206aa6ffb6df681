"""Reading a counterexample as it is printed: `refuted in Godel for n = 1 at B[1] = 1/2, X = 0`."""

from __future__ import annotations

import re
from itertools import accumulate
from typing import NamedTuple

from bl_verify.base.errors import InputError, Place
from bl_verify.logic.logics import BL, MTL

_HEAD = re.compile(
    r"(?:.*?\b(?:refuted|ill-defined|not-standard|convertible) in (?P<logic>.+?)(?= for | at |$))?"
    r" ?(?:for (?P<sizes>[^\s,]+ = [0-9]+(?:, [^\s,]+ = [0-9]+)*))? ?"
    r"(?:at (?!\s*=))?(?P<values>.*)"
)
# On the first line or the second. Further down, it belongs to another result.
_TNORM = re.compile(r"(?P<before>.*?\n?[^\S\n]{0,80})\bwith the t-norm (?P<tnorm>.+)")
_NAME_AT_THE_END = re.compile(r"[^\W\d][\w'′’]*\s*(?:\[_*\]|\(_*\))?\s*$")
_HINT = "write the values as a counterexample has them, as in X = 1/2, B[1] = 0"


class PrintedPoint(NamedTuple):
    values: dict[str, str]
    sizes: dict[str, str]
    logic: str | None


def read_point(text: str) -> PrintedPoint:
    """The values are on its first line, and the commas between them may be left out."""
    tnorm = _TNORM.match(text := text.strip())
    line = (tnorm["before"] if tnorm else text).partition("\n")[0].strip()
    head = _HEAD.fullmatch(line)
    assert head, "each of its parts may be empty"
    sizes = dict(re.findall(r"([^\s,]+) = ([0-9]+)", head["sizes"] or ""))
    logic = tnorm["tnorm"].strip() if tnorm else _tnorms_among(head["logic"] or "")
    return PrintedPoint(_values(head["values"].strip()), sizes, logic)


def _tnorms_among(logics: str) -> str | None:
    """A formula has no single value in BL or MTL."""
    return ", ".join(x for x in logics.split(", ") if x not in (str(BL), str(MTL))) or None


def _values(text: str) -> dict[str, str]:
    def error(cause: str, start: int, end: int, hint: str = _HINT) -> InputError:
        return InputError(cause, Place("<values>", 1, start + 1, end - start, text), hint)

    # What is within brackets is hidden, since it may have commas and names of its own.
    depths = accumulate((c in "([") - (c in ")]") for c in text)
    outer = "".join("_" if d > (c in "([") else c for c, d in zip(text, depths, strict=True))
    names: list[tuple[int, int]] = []
    for sign in re.finditer("=", outer):
        earliest = max(names[-1][1] + 1 if names else 0, sign.start() - 1_000)
        if not (name := _NAME_AT_THE_END.search(outer, earliest, sign.start())):
            raise error("a variable's name must come before this", *sign.span())
        names.append(name.span())
    if stray := (names[0][0] if names else len(text)):
        raise error("this is no variable's value", 0, stray)
    values: dict[str, str] = {}
    for (start, sign_at), (end, _) in zip(names, [*names[1:], (len(text), 0)], strict=False):
        word, value = text[start:sign_at].strip(), text[sign_at + 1 : end].strip(", ")
        if not value:
            raise error(f"`{word}` has no value", start, end)
        if value.startswith("about "):
            hint = "`--format json` prints the counterexample's exact values"
            raise error("this value was rounded for display", sign_at + 2, end, hint)
        if values.setdefault(word, value) != value:
            raise error(f"`{word}` already has a value", start, end, "keep one of the two")
    return values
