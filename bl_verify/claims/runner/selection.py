"""The option -k, as pytest has it: words that must occur, with `and`, `or`, `not` and brackets."""

from __future__ import annotations

import re
from collections.abc import Callable

from bl_verify.base.errors import InputError, Place
from bl_verify.language.arguments import read_term
from bl_verify.logic.terms import Op, Term, bottom_up
from bl_verify.logic.variables import UNIT_INTERVAL


def selection(select: str) -> Callable[[str], bool]:
    """Whether a text is selected, in any letter case."""
    words: dict[str, str] = {}

    def as_name(word: re.Match[str]) -> str:
        if word[0] in ("and", "or", "not"):
            return word[0]
        words[name := f"w{len(words)}"] = word[0].lower()
        return name

    try:
        tree = read_term(re.sub(r"[^\s()]+", as_name, select))
    except InputError:
        hint = "join words with `and`, `or` and `not`, as in -k 'theorem and not Godel'"
        raise InputError("this is no selection", Place("<-k>", text=select), hint) from None

    def matches(text: str) -> bool:
        def step(term: Term, parts: list[bool]) -> bool:
            if term.range is UNIT_INTERVAL:
                return words[term.value.name] in text.lower()
            return not parts[0] if term.op is Op.NOT else (any if term.op is Op.OR else all)(parts)

        return bottom_up(tree, step)

    return matches
