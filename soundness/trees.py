"""Expressions as nested tuples with named variables. The prover sees only how they are spelled.

"X", "1/2", "n", "i"                a variable, a number, a size (n or q), an index
("&", a, b), ("M", a), ...          a row of `FORMS`, and its operands
("if", c, a, b)
("[]", "B", k), ("[]", "J", k, l)   an element of a family
("forall", "X", c)                  and `exists`
("inf", "X", a, c)                  and `sup`; c is the filter
("fold", "max", "i", k, l, a)       a row of `FOLDS`, over k..l; a filter may follow
("def", "A", body, a)               a definition with the parameter A, applied to a
("member", body, k)                  the member k of a derived family, whose index is h
("let", a)                           a name for a, which no binder around it reaches into
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from soundness.forms import FORMS, Sort

Tree = Any
Path = tuple[int, ...]

QUANTIFIERS, EXTREMES = ("forall", "exists"), ("inf", "sup")
SIZES = ("n", "q")
BINDERS = (*QUANTIFIERS, *EXTREMES)
# Where the operands start, if names come before them; and which of them are whole numbers.
_STARTS = dict.fromkeys([*BINDERS, "def", "[]"], 2) | {"fold": 3}
_COUNTS = {"[]": (2, 3, 4), "member": (2,), "fold": (3, 4), "^": (2,), "**": (2,)}


class Part(NamedTuple):
    """`wholes` are the sizes and indices that are known there. If it `counts`, it must be whole."""

    tree: Tree
    path: Path
    wholes: tuple[str, ...]
    counts: bool = False


def operands(tree: Tree) -> tuple[Tree, ...]:
    return () if isinstance(tree, str) else tree[_STARTS.get(tree[0], 1) :]


def word_of(tree: Tree) -> str:
    return tree if isinstance(tree, str) else tree[0]


def is_number(word: str) -> bool:
    return word[-1].isdigit() and not word[0].isalpha()


def is_condition(tree: Tree) -> bool:
    if (word := word_of(tree)) in ("def", "if", "fold"):
        return is_condition(tree[5 if word == "fold" else 2])
    return word in QUANTIFIERS or (word in FORMS and FORMS[word].gives is Sort.CONDITION)


def as_condition(tree: Tree) -> Tree:
    return tree if is_condition(tree) else ("holds", tree)


def parts(tree: Tree, wholes: tuple[str, ...] = (), path: Path = ()) -> Iterator[Part]:
    """Outermost first. An index, an end or an exponent is one part."""
    yield Part(tree, path, wholes)
    for at in range(len(tree) - len(operands(tree)), len(tree)):
        if at in _COUNTS.get(tree[0], ()):
            yield Part(tree[at], (*path, at), wholes, counts=True)
        else:
            inner = (*wholes, tree[2]) if tree[0] == "fold" else wholes
            apart = {"def": (), "member": ("h",), "let": ("n",) if "n" in wholes else ()}
            yield from parts(tree[at], apart.get(tree[0], inner), (*path, at))


def words(*trees: Tree) -> set[str]:
    """Their operators and their leaves."""
    found, seen, waiting = set(), set(), list(trees)
    while waiting:
        found.add(word_of(tree := waiting.pop()))
        if not isinstance(tree, str) and id(tree) not in seen:
            seen.add(id(tree))
            waiting += operands(tree)
    return found


def sizes_in(*trees: Tree) -> tuple[str, ...]:
    """With q comes n, whether or not they speak of it."""
    found = words(*trees)
    return SIZES if "q" in found else SIZES[: "n" in found]


def depth_of_folds(tree: Tree) -> int:
    return (word_of(tree) == "fold") + max(map(depth_of_folds, operands(tree)), default=0)


def replaced(tree: Tree, path: Path, new: Tree) -> Tree:
    if not path:
        return new
    return (*tree[: path[0]], replaced(tree[path[0]], path[1:], new), *tree[path[0] + 1 :])


def rewritten(tree: Tree, change: Callable[[Tree], Tree]) -> Tree:
    """With each part and each name changed, from the leaves up."""
    if isinstance(tree, str):
        return change(tree)
    return change((tree[0], *(rewritten(x, change) for x in tree[1:])))


def renamed(tree: Tree, new: Mapping[Tree, Tree]) -> Tree:
    """With these replaced wherever they stand, so a binder may well capture something."""
    return rewritten(tree, lambda part: new.get(part, part))
