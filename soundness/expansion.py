"""What a tree comes to at one value of its sizes, and where that has a value."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import reduce
from itertools import count

from soundness import reals
from soundness.forms import FOLDS, FORMS, GUARDS, TRUE, Beyond, Sort
from soundness.trees import BINDERS, QUANTIFIERS, Tree, is_number, operands, words

NO_VALUE, _NONE_PASS = ("/", "1", "0"), ("/", "0", "0")
_MOST_MEMBERS, _HIGHEST_POWER = 20_000, 300


def expanded(root: Tree, sizes: Mapping[str, int] | None = None, *, level: bool = False) -> Tree:
    """With no definition, fold or derived form, and with a name of its own for each binder.

    A negative index, end or count of `^` has `NO_VALUE`, and so has an extreme of nothing. If
    `level`, all members of a family are equal, so a fold of any length may come to something short.
    """
    labels, members = count(), count()
    outermost = {name: str(size) for name, size in (sizes or {}).items()}

    def walk(tree: Tree, scope: Mapping[str, Tree]) -> Tree:
        if isinstance(tree, str):
            return scope.get(tree, tree)
        word = tree[0]
        if word == "[]":
            indices = [1 if level else _count(each, scope) for each in tree[2:]]
            return f"{tree[1]}[{','.join(map(str, indices))}]" if min(indices) >= 0 else NO_VALUE
        if word == "fold":
            return fold(scope, *tree[1:])
        if word == "def":
            return walk(tree[2], {tree[1]: walk(tree[3], scope)})
        if word == "let":
            return walk(tree[1], outermost)
        if word == "member":
            return walk(tree[1], {"h": str(_count(tree[2], scope))})
        if word in BINDERS:
            inner = {**scope, tree[1]: f"b.{next(labels)}."}
            return word, inner[tree[1]], *(walk(x, inner) for x in tree[2:])
        if word in ("^", "**"):
            return power(word, walk(tree[1], scope), _count(tree[2], scope))
        return _applied(word, *[walk(x, scope) for x in tree[1:]])

    def power(word: str, base: Tree, times: int) -> Tree:
        if abs(times) > _HIGHEST_POWER:
            raise Beyond
        if times < 0 and word == "**":  # A real power, whose base must be above 0.
            return "if", (">", base, "0"), ("/", "1", power(word, base, -times)), NO_VALUE
        return _applied(word, base, str(times)) if times >= 0 else NO_VALUE

    def fold(scope: Mapping, word: str, index: str, a: Tree, b: Tree, *inner: Tree) -> Tree:
        (join, unit), first, last = FOLDS[word], _count(a, scope), _count(b, scope)
        if min(first, last) < 0 or (last < first and not unit):
            return ("=", NO_VALUE, "1") if word in QUANTIFIERS else NO_VALUE
        if last < first:
            return unit
        if level and last - first > 2:
            member = walk(inner[0], {**scope, index: index})
            if inner[1:] or index in words(member) or join in ("&", "|", "*"):
                raise Beyond
            return ("*", str(last - first + 1), member) if word == "sum" else member
        found = []
        for at in range(first, last + 1):
            if next(members) > _MOST_MEMBERS:
                raise Beyond
            found.append([walk(x, {**scope, index: str(at)}) for x in inner])
        return _joined(word, found)

    return walk(root, outermost)


def _joined(word: str, members: list[list[Tree]]) -> Tree:
    """Each member is a value, and perhaps a test that it must pass."""
    join, unit = FOLDS[word]
    if word == "mean":
        ones = [["1", *tests] for _, *tests in members]
        return "/", _joined("sum", members), _joined("sum", ones)
    found = [value for value, *_ in members]
    if members[0][1:]:
        # In an extreme, the first that passes stands in for each that does not.
        other = unit or reduce(lambda rest, x: ("if", x[1], x[0], rest), members[::-1], _NONE_PASS)
        found = [("if", test, value, other) for value, test in members]
    return _applied(join, *found, *([] if found[1:] else [unit or found[0]]))


def _applied(word: str, *args: Tree) -> Tree:
    form = FORMS.get(word)
    return form.means(*args) if form and form.means else (word, *args)


def _count(tree: Tree, scope: Mapping[str, Tree]) -> int:
    if not isinstance(tree, str):
        return FORMS[tree[0]].value(*[_count(x, scope) for x in tree[1:]])
    if not is_number(number := scope.get(tree, tree)):
        raise Beyond
    return int(number)


def is_truth_value(tree: Tree) -> bool:
    """Whether the form of an expanded tree keeps it in [0,1], wherever it has a value."""
    if isinstance(tree, str):
        return 0 <= Fraction(tree) <= 1 if is_number(tree) else not reals.is_real(tree)
    if tree[0] == "if":
        return is_truth_value(tree[2]) and is_truth_value(tree[3])
    gives = FORMS[tree[0]].gives if tree[0] in FORMS else Sort.TRUTH
    return gives is Sort.TRUTH or (gives is Sort.ALIKE and all(map(is_truth_value, tree[1:])))


def defined(tree: Tree) -> Tree:
    """The condition that an expanded tree has a value, wherever its guards let it be reached."""
    match tree:
        case str():
            return TRUE
        case "forall" | "exists", name, body:
            inner = defined(body)
        case "inf" | "sup", name, body, test:
            inner = all_of(defined(test), _given(test, all_of(defined(body), _in_unit(body))))
        case "if", test, yes, no:
            branches = _given(test, defined(yes)), _given(("not", test), defined(no))
            return all_of(defined(test), *branches)
        case word, x, y if word in GUARDS:
            return all_of(defined(x), _given(x if GUARDS[word] else ("not", x), defined(y)))
        case _:
            form, args = FORMS[tree[0]], list({id(x): x for x in operands(tree)}.values())
            ranges = map(_in_unit, args) if form.takes is Sort.TRUTH else ()
            own = form.needs(*tree[1:]) if form.needs else TRUE
            return all_of(*map(defined, args), *ranges, own)
    return inner if inner == TRUE else ("forall", name, inner)


def all_of(*conditions: Tree) -> Tree:
    kept = [each for each in conditions if each != TRUE] or [TRUE]
    return ("all", *kept) if kept[1:] else kept[0]


def _given(guard: Tree, condition: Tree) -> Tree:
    return condition if condition == TRUE else ("implies", guard, condition)


def _in_unit(x: Tree) -> Tree:
    return TRUE if is_truth_value(x) else ("all", ("<=", "0", x), ("<=", x, "1"))
