"""Text to a tree of nodes, with lark. Names mean nothing yet."""

from __future__ import annotations

import os
import re
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken
from platformdirs import user_cache_path

from bl_verify.base import limits
from bl_verify.base.errors import InputError, Place
from bl_verify.language.diagnosis import RESERVED, unexpected_character, unexpected_token
from bl_verify.language.source import Source
from bl_verify.logic.operations import Op

GRAMMAR = Path(__file__).with_name("grammar.lark")
STARTS = ["file", "expression", "logic_list", "sizes", "vars"]
AVERAGE_NAMES = {op.value: op for op in (Op.PROBABILITY, Op.MEAN)}
UNFINISHED_ITEM = "this item"  # How the error starts, if a span ends too soon.
# What follows `forall` or `exists` when it is no variable's name: a name, and `:`, `,` or `in`.
_BINDS = re.compile(r"(?:\s|#.*+)*+(?!in\b)[^\W\d][\w'′’]*+(?:\s|#.*+)*+(?:[:,]|in\b)")
_STRUCTURE = re.compile(
    r"""#.*|"[^"\n]*"|(?P<word>[^\W\d][\w'′’]*+)(?P<call>(?:\s|#.*+)*+\()?|(?P<sign>[][()|])"""
)


class Node:
    """A rule of the grammar: its parts that are rules too, and its words and signs."""

    __slots__ = ("children", "end", "kind", "start", "words")

    def __init__(self, kind: str, parts: list[Any]) -> None:
        self.kind = kind
        self.children: list[Node] = []
        self.words: list[str] = []
        self.start = self.end = -1
        for part in parts:
            if isinstance(part, Node):
                self.children.append(part)
                start, end = part.start, part.end
            else:
                self.words.append(part.value)
                start, end = part.start_pos, part.end_pos
            if start >= 0:
                self.start, self.end = start if self.start < 0 else self.start, end

    @property
    def word(self) -> str:
        return self.words[0]

    def all(self, *kinds: str) -> list[Node]:
        return [child for child in self.children if child.kind in kinds]

    def walk(self) -> list[Node]:
        """It and every node within it, each before its children."""
        nodes = [self]
        for node in nodes:
            nodes += node.children
        return nodes


class _Nodes(Transformer[Token, Node]):
    """Called by the parser at each reduction, so no tree is ever walked recursively."""

    def __default__(self, data: str, children: list[Any], meta: Any) -> Any:
        if data[0] == "_":  # Lark inlines these rules, and needs its own tree for that.
            return super().__default__(data, children, meta)  # type: ignore[no-untyped-call]
        return Node(str(data), children)


def _table_cache() -> str | bool:
    """A file for the parse table in the user's own cache; lark's default folder is shared."""
    with suppress(OSError, RuntimeError):
        folder = user_cache_path("bl-verify", appauthor=False)
        if not folder.is_absolute():  # There is no home folder.
            return False
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
        if not hasattr(os, "getuid") or (status.st_uid, status.st_mode & 0o22) == (os.getuid(), 0):
            return str(folder / f"grammar-{crc32(GRAMMAR.read_bytes()):08x}")
    return False


@cache
def _lark() -> Lark:
    return Lark(
        GRAMMAR.read_text(encoding="utf-8"),
        parser="lalr",
        lexer="basic",
        start=STARTS,
        transformer=_Nodes(),
        maybe_placeholders=False,
        cache=_table_cache(),
    )


@dataclass
class _Bracket:
    """`tests` counts each `if` in it that still waits for its `else`."""

    is_average: bool
    bars: list[int] = field(default_factory=list)
    tests: int = 0


def _bars(text: str, first: int, last: int, averages: Container[str]) -> set[int]:
    """Where a `|` stands directly inside `Pr(…)`, or inside a `mean(…)` that is no fold."""
    if text.find("|", first, last) < 0:
        return set()
    found, brackets = list[_Bracket](), [_Bracket(False)]
    for match in _STRUCTURE.finditer(text, first, last):
        word, sign, inner = match["word"], match["sign"], brackets[-1]
        inner.is_average &= word != "for"
        inner.tests += (word == "if") - (word == "else")
        if match["call"] or sign in ("(", "["):
            brackets.append(_Bracket(word in averages))
            found += brackets[-1:] if word in averages else []
        elif sign == "|" and not inner.tests:
            inner.bars.append(match.start())
        elif sign in (")", "]") and brackets[1:]:
            brackets.pop()
    return {at for each in found if each.is_average for at in each.bars}


def parse(
    source: Source,
    start: str,
    span: tuple[int, int] | None = None,
    lead: str = "",
    averages: Container[str] = AVERAGE_NAMES,
) -> Node:
    """Parse the text as one of `STARTS`: all of it, or a `span` as if `lead` came before.

    A bar conditions in a call of one of the `averages`.
    """
    first, last = span or (0, len(source.text))
    _refuse_deep_nesting(source, first, last)
    parser = _lark().parse_interactive(lead + source.text[first:last], start)
    shift, bars = first - len(lead), _bars(source.text, first, last, averages)
    seen: list[Token] = []
    try:
        for token in parser.iter_parse():
            seen.append(token)
            if shift:
                token.start_pos = (token.start_pos or 0) + shift
                token.end_pos = (token.end_pos or 0) + shift
            if token.type == "NAME":
                token.value = token.value.replace("′", "'").replace("’", "'")
            elif token.value == "|" and token.start_pos in bars:
                token.type = "BAR"
            elif token.value == "<" and source.text.startswith("<- ", token.start_pos):
                place = source.place(token.start_pos or 0, (token.start_pos or 0) + 2)
                raise InputError("there is no `<-`", place, "write `Y -> X` for `X <- Y`")
            elif token.value.isalpha() and token.value not in RESERVED:
                choices = parser.choices()
                is_name = token.type not in choices or (
                    token.type in ("FORALL", "EXISTS")
                    and not _BINDS.match(source.text, token.end_pos or 0)
                )
                if is_name and "NAME" in choices:
                    token.type = "NAME"
        tree: Node = parser.feed_eof()
    except UnexpectedCharacters as error:
        raise unexpected_character(source, (error.pos_in_stream or 0) + shift) from None
    except UnexpectedToken as error:
        at_end = error.token.type == "$END"
        # The parser has already reduced on the bad token, so ask a fresh one what could follow.
        parser = _lark().parse_interactive("", start)
        for token in seen if at_end else seen[:-1]:
            parser.feed_token(token)
        ended = "the text" if last == len(source.text) else UNFINISHED_ITEM
        raise unexpected_token(source, seen, ended if at_end else None, parser.accepts()) from None
    return tree


def _refuse_deep_nesting(source: Source, first: int, last: int) -> None:
    if sum(source.text.count(bracket, first, last) for bracket in "([") <= limits.NESTING:
        return
    depth = 0
    for match in re.compile(r"#[^\n]*|([(\[])|([)\]])").finditer(source.text, first, last):
        depth += bool(match[1]) - bool(match[2])
        if depth > limits.NESTING:
            raise InputError(
                f"brackets are nested deeper than the limit of {limits.NESTING:,}",
                source.place(*match.span()),
                "name the inner parts with `def`",
            )


def place_of(node: Node, source: Source) -> Place:
    return source.place(node.start, node.end)


def number_of(node: Node, source: Source) -> Fraction:
    """The exact value of a `number` node."""
    digits, _, exponent = node.word.lower().partition("e")
    if len(exponent) > 9 or len(digits) + abs(int(exponent or 0)) > limits.DIGITS:
        raise InputError(
            f"this number is over the limit of {limits.DIGITS:,} digits",
            place_of(node, source),
            "write it with fewer digits",
        )
    return Fraction(Decimal(node.word))  # `int` would apply the caller's limit on digits.


def natural_of(node: Node, source: Source) -> int:
    """The same, where it must be whole."""
    number = number_of(node, source)
    if number.denominator != 1 or number > limits.EXPANSION:
        cause = f"this must be a whole number up to {limits.EXPANSION:,}"
        raise InputError(cause, place_of(node, source), "write it without a point")
    return int(number)
