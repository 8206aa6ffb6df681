"""The calls of definitions that an expansion meets, so that a result can speak of them by name."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Hashable, Iterable, Mapping

from bl_verify.language.parser import Node
from bl_verify.language.printer import show
from bl_verify.language.scope import free_names
from bl_verify.language.source import Source
from bl_verify.logic.items import DefCall
from bl_verify.logic.sizes import Size
from bl_verify.logic.terms import Op, Term

# For one expression: how many calls are kept of one definition, and of all.
_MOST_OF_ONE, _MOST = 8, 24
_WIDTH = 80


class CallLog:
    """`made` has the calls of the statement that is being expanded; `kept`, those of earlier ones.

    A call is expanded once, so the calls within it are remembered under its key.
    """

    def __init__(self) -> None:
        self.made: list[DefCall] = []
        self.kept: list[DefCall] = []
        self._within: dict[Hashable, dict[Hashable, DefCall]] = {}
        self._open: list[dict[Hashable, DefCall]] = [{}]

    @property
    def is_outermost(self) -> bool:
        return len(self._open) == 1

    def begin(self) -> None:
        self._open = [{}]

    def enter(self) -> None:
        self._open.append({})

    def leave(self, key: Hashable) -> None:
        self._within[key] = self._open.pop()

    def note(self, key: Hashable, call: DefCall) -> None:
        self._open[-1].setdefault(key, call)

    def name(self, text: str, term: Term) -> None:
        """For a part that reads better as it was written than as it expands."""
        self._within[text, term] = {}
        self.note((text, term), DefCall(text, (), term))

    def end(self) -> None:
        """An expression is done. Its outermost calls are the first to be kept."""
        taken: dict[Hashable, DefCall] = {}
        counts, levels = Counter[str](), [self._open[0]]
        for level in levels:
            for key, call in level.items():
                if key not in taken and counts[call.name] < _MOST_OF_ONE and len(taken) < _MOST:
                    taken[key] = call
                    counts[call.name] += 1
                    levels.append(self._within[key])
        self.made += taken.values()

    def substitute(self, new: Mapping[Term, Term]) -> None:
        """Follow the statement, whose subterms became `new`. A call that is none of them goes."""
        self.made = [
            call._replace(
                term=new[call.term],
                arguments=tuple(x if isinstance(x, str) else new[x] for x in call.arguments),
            )
            for call in self.made
            if all(isinstance(x, str) or x in new for x in (call.term, *call.arguments))
        ]

    def keep(self, size: Size) -> None:
        self.kept += [call._replace(size=size) for call in self.made]
        self.made = []


def as_written(fold: Node, source: Source, outer: Mapping[str, object]) -> str | None:
    """On one line, with the value of each `outer` index that it speaks of. None if one has none."""
    text, free = source.text[fold.start : fold.end], outer.keys() & free_names(fold)
    parts = sorted(fold.walk(), key=lambda part: -part.start)
    if any(part.kind == "bound" and part.children[0].word in free for part in parts):
        return None
    for name in (part for part in parts if part.kind == "name" and part.word in free):
        if not (isinstance(value := outer[name.word], Term) and value.op is Op.CONST):
            return None
        text = text[: name.start - fold.start] + show(value) + text[name.end - fold.start :]
    return " ".join(re.sub("#.*", "", text).split())


def spelled(calls: Iterable[DefCall], present: Container[Term]) -> dict[str, Term]:
    """Those that are `present`, each by its spelling, such as `Mean(B, n)`."""
    best: dict[tuple[str, Term], DefCall] = {}
    for call in (call for call in calls if call.term in present):
        key = call.name, call.term  # `Mean(B, n)` says more than `Mean(B, 2)`.
        best[key] = max(best.get(key, call), call, key=_named_arguments)
    names: dict[Term, str] = {}
    found: dict[str, Term] = {}
    for call in best.values():  # An argument comes before its call, so it has its name by then.
        arguments = [x if isinstance(x, str) else show(x, _WIDTH, names) for x in call.arguments]
        left, right = "[]" if call.is_member else "()"
        spelling = f"{call.name}{left}{', '.join(arguments)}{right}" if arguments else call.name
        if "#" not in spelling:  # A bound variable has no name of its own.
            found.setdefault(spelling, call.term)
            names.setdefault(call.term, spelling)
    return found


def _named_arguments(call: DefCall) -> int:
    return sum(isinstance(each, str) for each in call.arguments)


def names_of(spellings: Mapping[str, Term]) -> dict[Term, str]:
    """For the printer: each term's first spelling."""
    return {term: spelling for spelling, term in reversed([*spellings.items()])}
