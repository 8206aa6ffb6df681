"""The value of an expanded tree, on fractions or intervals. It imports nothing of the package."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache, partial, reduce
from typing import Any

from soundness.forms import FORMS, FUNCTIONS, GUARDS, Beyond, Sort
from soundness.tnorms import TNorm, along, inverse, tnorm_of
from soundness.trees import BINDERS, Tree

# As in a counterexample: {"X": 1/2, "B[1]": 0, "M(1/2)": 1, "M(_)": "linear"}.
Values = Mapping[str, Any]
_ZERO, _ONE = Fraction(0), Fraction(1)
_number = lru_cache(maxsize=4_096)(Fraction)


class _Undefined(Exception):
    pass


def _is_in_unit(x: Any) -> bool:
    return 0 <= x.numerator <= x.denominator if isinstance(x, Fraction) else 0 <= x <= 1


def conjunction(tnorm: TNorm, x: Fraction, y: Fraction) -> Fraction:
    x, y, k = *((x, y) if x <= y else (y, x)), tnorm.parameter
    match tnorm.name:
        case "NilpotentMinimum":
            return x if x + y > 1 else _ZERO
        case "Hamacher":
            return x and x * y / (1 - (1 - k) * (1 - x) * (1 - y))
        case "SugenoWeber":
            return max(_ZERO, (x + y - 1 + k * x * y) / (1 + k))
        case "Chain":
            return next((z for a, b, c, d, z in tnorm.cells if a < x <= b and c < y <= d), x)
    for kind, a, b in tnorm.components:
        if a <= x and y <= b:
            if kind == "Product":
                return a + (x - a) * (y - a) / (b - a) if a or b != 1 else x * y
            return max(a, x + y - b)
    return x


def residuum(tnorm: TNorm, x: Fraction, y: Fraction) -> Fraction:
    if x <= y:
        return _ONE
    k = tnorm.parameter
    match tnorm.name:
        case "NilpotentMinimum":
            return max(1 - x, y)
        case "Hamacher":
            return y * (1 - (1 - k) * (1 - x)) / (x + (k - 1) * y * (1 - x))
        case "SugenoWeber":
            return (1 - x + y + k * y) / (1 + k * x)
        case "Chain":
            return max([y, *(d for a, b, _, d, z in tnorm.cells if a < x <= b and z <= y)])
    for kind, a, b in tnorm.components:
        if a <= y and x <= b:
            return a + (b - a) * (y - a) / (x - a) if kind == "Product" else b - x + y
    return y


def listed(name: str, values: Values) -> tuple[dict[tuple[Fraction, ...], Fraction], Any]:
    """A function's points, and its value elsewhere, which may be `linear`."""
    found = {key[len(name) + 1 : -1]: y for key, y in values.items() if key.startswith(f"{name}(")}
    rest = found.pop("_", _ZERO)
    return {tuple(map(Fraction, key.split(","))): y for key, y in found.items()}, rest


class Point:
    """It raises `Beyond` at a quantifier, and at a comparison that intervals leave open."""

    def __init__(self, tnorm: str, values: Values) -> None:
        self.tnorm, self.values = tnorm_of(tnorm), values
        # By `id`, since an expansion shares its parts. Each is kept, so that no other takes that.
        self.known: dict[int, tuple[Tree, Any]] = {}

    def __call__(self, tree: Tree) -> Any:
        """A fraction, an interval or a Boolean; None if it is undefined."""
        try:
            return self._value(tree)
        except _Undefined:
            return None

    def _value(self, tree: Tree) -> Any:
        if isinstance(tree, str):
            return self.values.get(tree, _ZERO) if tree[0].isalpha() else _number(tree)
        if id(tree) not in self.known:
            self.known[id(tree)] = tree, self._applied(*tree)
        return self.known[id(tree)][1]

    def _applied(self, word: str, *trees: Tree) -> Any:
        if word == "if":
            return self._value(trees[1 if self._value(trees[0]) else 2])
        if word in GUARDS and self._value(trees[0]) != GUARDS[word]:
            return word != "and"
        if word in BINDERS:
            raise Beyond
        form, args = FORMS[word], [self._value(tree) for tree in trees]
        if form.takes is Sort.TRUTH and not all(map(_is_in_unit, args)):
            raise _Undefined
        if form.needs and not self._value(form.needs(*trees)):
            raise _Undefined
        if word in FUNCTIONS:
            points, rest = listed(word, self.values)
            if rest == "linear":
                return along(sorted((x, y) for (x,), y in points.items()), *args)
            return points.get(tuple(args), rest)
        function = form.value or partial(self._connective, word)
        return reduce(function, args) if args[1:] else function(*args)

    def _connective(self, word: str, x: Fraction, y: Fraction) -> Fraction:
        tnorm = self.tnorm
        if word == "e_inf":
            if tnorm.idempotents is None:
                raise Beyond
            reached = self._connective("&", x, y)
            tried = sorted({x, y, *tnorm.idempotents})
            return next(d for d in tried if self._connective("&", x, d) >= reached)
        function = conjunction if word == "&" else residuum
        if graph := tnorm.graph:
            return along(inverse(graph), function(tnorm, along(graph, x), along(graph, y)))
        return function(tnorm, x, y)
