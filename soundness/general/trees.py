"""Expressions as nested tuples with named variables. The prover sees only how they are spelled.

"X", "1/2", "P[i]", "n"             a variable, a number, an element, the size
("&", a, b), ("M", a), ...          an operator or a function, and its operands
("forall", "X", c)                  and `exists`
("inf", "X", a, c)                  and `sup`; c is the filter
("fold", "max", "i", a)             over 1..n; also `min`, `sum`, `forall` and `exists`
("def", "X", body, a)               a definition with the parameter X, applied to a
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import reduce
from itertools import count
from typing import Any

Tree = Any
Path = tuple[int, ...]

NAMES, FUNCTIONS, FAMILIES = ("X", "Y", "Z", "W"), ("M", "G"), ("P", "Q")
QUANTIFIERS, EXTREMES = ("forall", "exists"), ("inf", "sup")
RELATIONS, BOOLEAN = ("<=", "<", "=", "!=", ">=", ">"), ("and", "or", "implies", "iff")
TRUE = ("<=", "0", "1")
_CALLED = {*FUNCTIONS, "min", "max", "abs", "sqrt", "e_inf", "F_gen"}
_JOINS = {"forall": "and", "exists": "or", "min": "min", "max": "max", "sum": "+"}
LONGEST_FOLD = 8
# How many names come before the operands.
_HEADS = dict.fromkeys([*QUANTIFIERS, *EXTREMES, "def"], 2) | {"fold": 3}


def read(text: str) -> Tree:
    """From prefix notation, as in `(forall X (<= X 1))`."""
    stack: list[list[Tree]] = [[]]
    for word in re.findall(r"[()]|[^\s()]+", text):
        if word == "(":
            stack.append([])
        else:
            part = tuple(stack.pop()) if word == ")" else word
            stack[-1].append(part)
    return stack[0][0]


def spelled(tree: Tree, definitions: list[str]) -> str:
    """Its text. The `def` items that it needs are added to the list."""
    if isinstance(tree, str):
        return f"({tree})" if "/" in tree else tree
    head = tree[: _HEADS.get(tree[0], 1)]
    args = [spelled(arg, definitions) for arg in tree[len(head) :]]
    match head:
        case "def", name:
            definitions.append(f"def D{len(definitions)}({name}) = {args[0]}")
            return f"D{len(definitions) - 1}({args[1]})"
        case "forall" | "exists" as word, name:
            return f"({word} {name}: {args[0]})"
        case word, name:
            return f"{word}({args[0]} for {name}{'' if tree[3] == TRUE else f' if {args[1]}'})"
        case "fold", "forall" | "exists" as word, index:
            return f"({word} {index} in 1..n: {args[0]})"
        case "fold", word, index:
            return f"{word}({args[0]} for {index} in 1..n)"
        case ("if",):
            return "(if {} then {} else {})".format(*args)
    if head[0] in _CALLED:
        return f"{head[0]}({', '.join(args)})"
    return f"({head[0]} {args[0]})" if len(args) == 1 else f"({args[0]} {head[0]} {args[1]})"


def is_condition(tree: Tree) -> bool:
    if isinstance(tree, str):
        return False
    if tree[0] in ("def", "fold"):
        return is_condition(tree[2 if tree[0] == "def" else 3])
    return tree[0] in (*QUANTIFIERS, *RELATIONS, *BOOLEAN, "not")


def parts(tree: Tree, path: Path = ()) -> Iterator[tuple[Path, Tree]]:
    """Each part and the way to it, outermost first."""
    yield path, tree
    for at in () if isinstance(tree, str) else range(_HEADS.get(tree[0], 1), len(tree)):
        yield from parts(tree[at], (*path, at))


def words(tree: Tree) -> set[str]:
    """Its operators and its leaves."""
    return {part if isinstance(part, str) else part[0] for _, part in parts(tree)}


def replaced(tree: Tree, path: Path, new: Tree) -> Tree:
    if not path:
        return new
    return (*tree[: path[0]], replaced(tree[path[0]], path[1:], new), *tree[path[0] + 1 :])


def renamed(tree: Tree, new: Mapping[str, Tree]) -> Tree:
    """With words replaced wherever they stand, so a binder may well capture something."""
    return new.get(tree, tree) if isinstance(tree, str) else tuple(renamed(x, new) for x in tree)


def resolved(root: Tree, size: int) -> Tree:
    """With no definition, fold or derived connective, and a name of its own for each binder.

    Past `LONGEST_FOLD`, all members of a family are taken to be equal.
    """
    labels = count()

    def walk(tree: Tree, scope: Mapping[str, Tree]) -> Tree:
        match tree:
            case str() if tree.endswith("]"):
                return f"{tree[0]}[{scope.get(tree[2:-1], tree[2:-1])}]"
            case str():
                return str(size) if tree == "n" else scope.get(tree, tree)
            case "def", name, body, argument:
                return walk(body, {name: walk(argument, scope)})
            case "fold", word, index, body if size > LONGEST_FOLD:
                member = walk(body, {**scope, index: "1"})
                return ("*", str(size), member) if word == "sum" else member
            case "fold", word, index, body:
                members = (walk(body, {**scope, index: str(k + 1)}) for k in range(size))
                return reduce(lambda x, y: (_JOINS[word], x, y), members)
            case word, name, *operands if word in QUANTIFIERS + EXTREMES:
                inner = {**scope, name: f"b{next(labels)}"}
                return word, inner[name], *(walk(x, inner) for x in operands)
        return derived(tree[0], *(walk(x, scope) for x in tree[1:]))

    def derived(word: str, *args: Tree) -> Tree:
        x, y = args[0], args[-1]
        match word:
            case "!":
                return "->", x, "0"
            case "<->":
                return "&", ("->", x, y), ("->", y, x)
            case "|":
                return "~", ("&", ("~", x), ("~", y))
            case "e_inf":
                d = f"b{next(labels)}"
                return "inf", d, d, (">=", ("&", x, d), ("&", x, y))
            case "F_gen":
                return "->", y, derived("e_inf", x, y)
        return word, *args

    return walk(root, {})


def is_tame(tree: Tree) -> bool:
    """Whether it has no operation and no number that could lead out of [0,1]."""
    return not any(
        word in ("+", "-", "/") or (word[0].isdigit() and Fraction(word) > 1)
        for word in words(tree)
    )


def defined(tree: Tree) -> Tree:
    """The condition that a resolved tree has a value, wherever its guards let it be reached."""

    def both(*conditions: Tree) -> Tree:
        return reduce(lambda x, y: ("and", x, y), [c for c in conditions if c != TRUE] or [TRUE])

    def given(guard: Tree, condition: Tree) -> Tree:
        return condition if condition == TRUE else ("implies", guard, condition)

    def in_unit(x: Tree) -> Tree:
        arithmetic = "+", "-", "/", "*", "if", "sqrt", "min", "max", "abs"
        may_leave = isinstance(x, str) or x[0] in arithmetic
        return ("and", ("<=", "0", x), ("<=", x, "1")) if may_leave and not is_tame(x) else TRUE

    match tree:
        case str():
            return TRUE
        case "forall" | "exists", name, body:
            inner = defined(body)
        case "inf" | "sup", name, body, filter:
            inner = both(defined(filter), given(filter, both(defined(body), in_unit(body))))
        case "if", test, yes, no:
            return both(defined(test), given(test, defined(yes)), given(("not", test), defined(no)))
        case "and" | "implies" | "or" as word, x, y:
            return both(defined(x), given(("not", x) if word == "or" else x, defined(y)))
        case "/", x, y:
            return both(defined(x), defined(y), ("!=", y, "0"))
        case "sqrt", x:
            return both(defined(x), (">=", x, "0") if "-" in words(x) else TRUE)
        case word, *args:
            on_truth_values = word in ("&", "->", "/\\", "\\/", "~", *FUNCTIONS)
            return both(*map(defined, args), *(in_unit(x) for x in args if on_truth_values))
    return inner if inner == TRUE else ("forall", name, inner)
