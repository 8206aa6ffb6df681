"""A comma between digits, as in `max(S, 0,8)`, may be a decimal comma."""

from __future__ import annotations

from itertools import pairwise

from bl_verify.base.errors import InputError
from bl_verify.language.parser import Node
from bl_verify.language.source import Source


def refuse_decimal_comma(operands: list[Node], source: Source) -> None:
    """It is in doubt if the list's other commas have a space, or if a number starts with `05`."""
    pairs = list(pairwise(operands))
    is_spaced = any(right.start - left.end > 1 for left, right in pairs)
    for left, right in pairs:
        if right.start - left.end != 1:
            continue
        whole, decimals = _number_at_edge(left, -1), _number_at_edge(right, 0)
        if not (whole and decimals and whole.word.isdecimal()) or "." in decimals.word:
            continue
        if is_spaced or (decimals.word[0] == "0" and decimals.word[1:2].isdecimal()):
            x, y = whole.word[:40], decimals.word[:40]
            raise InputError(
                f"`{x},{y}` may be one number or two",
                source.place(whole.start, decimals.end),
                f"write `{x}.{y}` for one, or `{x}, {y}` for two",
            )


def _number_at_edge(operand: Node, edge: int) -> Node | None:
    """The number with which it starts, for an `edge` of 0, or ends, for -1."""
    leaf = operand
    while leaf.children:
        leaf = leaf.children[edge]
    is_at_edge = leaf.end == operand.end if edge else leaf.start == operand.start
    return leaf if leaf.kind == "number" and is_at_edge else None
