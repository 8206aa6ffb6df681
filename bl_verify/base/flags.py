"""Naming an option as the caller knows it: a flag for a command, and a keyword in Python.

Messages are written with flags. Text in backticks is the user's own, and is never changed.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_IN_COMMAND = ContextVar("in_command", default=False)
_RENAMED = {"import": "imports", "for": "sizes", "rate": "rates"}
# After a flag, these words carry on the sentence. Any other word is the flag's value.
_PROSE = (
    "and|are|cannot|contradict|does|exclude|for|has|if|in|instead|is|limits|must|names|needs?|on"
    "|or|takes|to|too|with|would"
)
_WORD = r"\w(?:[-\w.,:=|/+@%]*\w)?"
_FLAG = rf"""`[^`]*`|(?<![^\s(])--([a-z][a-z-]*)(?: (`[^`]*`|'[^']*'|(?!(?:{_PROSE})\b){_WORD}))?"""


@contextmanager
def speaking_to_a_command() -> Iterator[None]:
    """Within this block, messages keep their flags."""
    token = _IN_COMMAND.set(True)
    try:
        yield
    finally:
        _IN_COMMAND.reset(token)


def option_name(flag: str) -> str:
    """`--min-size`, or in Python `min_size`. What is no flag stays as it is."""
    if _IN_COMMAND.get() or not flag.startswith("--"):
        return flag
    return _RENAMED.get(flag[2:], flag[2:].replace("-", "_"))


def switch(name: str, on: bool) -> str:
    """`--degrees` or `--no-degrees`; in Python, `degrees=True` or `degrees=False`."""
    if _IN_COMMAND.get():
        return f"--{'' if on else 'no-'}{name.replace('_', '-')}"
    return f"{name}={on}"


def for_caller(message: str) -> str:
    """The message; in Python, with `missing="drop"` in the place of `--missing drop`."""
    if "--" not in message or _IN_COMMAND.get():
        return message
    return re.sub(_FLAG, _as_keyword, message)


def _as_keyword(found: re.Match[str]) -> str:
    if found[1] is None:
        return found[0]
    keyword = option_name(f"--{found[1]}")
    given = keyword if found[2] is None else f"{keyword}={_as_literal(found[2])}"
    return f"`{given}` and" if found.string.startswith(" --", found.end()) else f"`{given}`"


def _as_literal(value: str) -> str:
    if value[0] in "`'":
        return f'"{value[1:-1]}"'
    name, sign, assigned = value.partition("=")
    if sign and assigned:
        is_list = re.fullmatch(r"[-0-9.e+]+(,[-0-9.e+]+)+", assigned)
        literal = f"[{assigned.replace(',', ', ')}]" if is_list else _as_literal(assigned)
        return f'{{"{name}": {literal}}}'
    # A number, or a placeholder such as COL.
    if re.fullmatch(r"[0-9][0-9.e]*|[A-Z]+", value):
        return value
    return "|".join(f'"{choice}"' for choice in value.split("|"))
