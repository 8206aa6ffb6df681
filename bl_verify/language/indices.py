"""A name with a range is a whole number. One that reads as a truth value is refused."""

from __future__ import annotations

import re

from bl_verify.language.parser import Node
from bl_verify.language.scope import Definition, Scope, bounds_of, free_names, scopes_within
from bl_verify.logic.terms import Term

_CUSTOMARY_INDEX = re.compile(r"[ijkln]\d*'*")
_OVER_TRUTH_VALUES = {"min": "inf", "max": "sup"}


def check_indices(binder: Node, scope: Scope) -> None:
    """Refuse `forall X in 0..1` and `forall X, i in 1..n`, unless `X` serves as an index."""
    word = binder.word if binder.kind == "quantified" else binder.children[0].word
    if binder.kind == "fold" and word not in _OVER_TRUTH_VALUES:
        return
    bounds = bounds_of(binder)
    for written, (name, ends) in zip(binder.all("bound"), bounds, strict=True):
        is_shared = len(written.children) == 1
        if not (is_shared or _is_unit(ends)) or not _may_be_truth_value(name, binder, scope):
            continue
        x, text = name.word, scope.source.text
        span = f"{text[ends[0].start : ends[0].end]}..{text[ends[1].start : ends[1].end]}"
        if _is_unit(ends):
            as_index = "`i in 0..1`"
        elif _is_declared(x, scope) or any(
            not _may_be_truth_value(other, binder, scope) for other, _ in bounds
        ):
            as_index = f"`{x} in {span}`"
        else:
            continue
        if binder.kind == "fold":
            as_value = f"{_OVER_TRUTH_VALUES[word]}(… for {x})"
        else:
            as_value = f"{word} {x}: …" if len(bounds) == 1 else f"{word} {x}: {word} …"
            as_index = f"`{word} {as_index[1:]}"
        cause = f"`{x}` reads as a truth value, but `in {span}` makes it a whole number"
        hint = f"for every value in [0,1], write `{as_value}`; for whole numbers, {as_index}"
        raise scope.error(cause, name, hint)


def check_sizes(sizes: Node, written: Scope, expressions: list[Node], scope: Scope) -> None:
    """The same for a claim's `for X in 0..1`, which stands in `written`."""
    for name, ends in bounds_of(sizes):
        if _is_unit(ends) and _reads_as_truth_value(name.word, expressions, scope):
            cause = f"`{name.word}` reads as a truth value, but `in 0..1` makes it a whole number"
            hint = "for every value in [0,1], leave the range out"
            raise written.error(cause, name, f"{hint}; for whole numbers, write `n in 0..1`")


def _is_unit(ends: list[Node]) -> bool:
    return [float(end.word) if end.kind == "number" else None for end in ends] == [0, 1]


def _is_declared(word: str, scope: Scope) -> bool:
    return isinstance(scope.names.get(word), Term)


def _may_be_truth_value(name: Node, binder: Node, scope: Scope) -> bool:
    if _is_customary(name.word, scope):
        return False
    ends = [end for _, pair in bounds_of(binder) for end in pair]
    parts = [part for part, bound in scopes_within(binder) if name.word in bound]
    if any(name.word in free_names(part) for part in parts if part in ends):
        return False
    return _reads_as_truth_value(name.word, parts, scope)


def _is_customary(word: str, scope: Scope) -> bool:
    return bool(_CUSTOMARY_INDEX.fullmatch(word)) and not _is_declared(word, scope)


def _reads_as_truth_value(word: str, roots: list[Node], scope: Scope) -> bool:
    occurs = any(word in free_names(root) for root in roots)
    return occurs and not _is_customary(word, scope) and not _counts(word, roots, scope)


def _counts(word: str, roots: list[Node], scope: Scope) -> bool:
    """Whether it is part of an index, an exponent or a range's end, here or in a definition."""
    stack = [(root, word, scope, False) for root in roots]
    seen: set[tuple[Node, str]] = set()
    while stack:
        node, word, scope, is_whole = stack.pop()
        if node.kind == "name" and node.word == word and is_whole:
            return True
        parts = [(child, is_whole) for child in node.children]
        if node.kind in ("index", "power"):
            parts[1:] = [(child, True) for child in node.children[1:]]
        elif node.kind in ("fold", "quantified"):
            ends = [end for _, pair in bounds_of(node) for end in pair]
            inner = [part for part, bound in scopes_within(node) if word not in bound]
            parts = [(part, is_whole or part in ends) for part in inner]
        elif node.kind == "call" and isinstance(
            callee := scope.names.get(node.children[0].word), Definition
        ):
            for parameter, operand in zip(callee.parameters, node.children[1:], strict=False):
                if (callee.body, parameter.name) not in seen and word in free_names(operand):
                    seen.add((callee.body, parameter.name))
                    around = callee.scope.with_lets(callee.around)
                    stack.append((callee.body, parameter.name, around, False))
        stack += [(part, word, scope, whole) for part, whole in parts]
    return False
