"""A claim to try, as trees and as `.bl` text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

from soundness import reals
from soundness.forms import FALSE, FUNCTIONS
from soundness.syntax import spelled
from soundness.trees import (
    QUANTIFIERS,
    SIZES,
    Tree,
    is_condition,
    operands,
    parts,
    renamed,
    replaced,
    word_of,
)

# One family's name extends another's, to catch generated names that run together.
SCALARS, FAMILIES = ("X", "Y", "Z", "V"), ("B", "B1", "W")
_SHAPES = (
    dict.fromkeys(SCALARS, "") | dict.fromkeys(FAMILIES, "[]") | dict.fromkeys(FUNCTIONS, "()")
) | {"J": "[,]", "T": "[,,]"}


def declared(items: str) -> str:
    names = sorted({"X", *re.findall(r"\w+", items)} & _SHAPES.keys())
    others = "".join(f"real {each}\n" for each in reals.declarations(items))
    return f"var {', '.join(name + _SHAPES[name] for name in names)}\n{others}{items}"


class Case(NamedTuple):
    """The last of the `parts` is the goal, or a formula to bound; the others are assumed.

    `sizes` are the first n and the last, if any. It may use another claim, with `settings` for that
    claim's names, at each m up to `last_m`. If it `has_steps`, its goal's `and`s end them.
    `second` has the first and last q, if that is a size too.
    """

    parts: tuple[Tree, ...]
    logic: str
    sizes: tuple[int, int | None] | None = None
    used: Case | None = None
    settings: tuple[tuple[str, Tree], ...] = ()
    last_m: str | None = None
    has_steps: bool = False
    second: tuple[int, int | None] | None = None

    @property
    def claim(self) -> Tree:
        goal = self.parts[-1]
        return self.showing(("=", goal[1], "1") if goal[0] == "holds" else goal)

    @property
    def denial(self) -> Tree:
        """That the assumptions are not met."""
        return self.showing(FALSE)

    @property
    def is_for_every_n(self) -> bool:
        return any(last is None for _, last in self.ranges.values())

    @property
    def ranges(self) -> dict[str, tuple[int, int | None]]:
        """In their written order, which is not always the same."""
        found = [(name, x) for name, x in zip(SIZES, (self.sizes, self.second), strict=True) if x]
        return dict(found[:: -1 if self.second and self.second[0] % 2 else 1])

    @property
    def least(self) -> dict[str, int]:
        return {name: first for name, (first, _) in self.ranges.items()}

    def showing(self, goal: Tree) -> Tree:
        return reduce(
            lambda so_far, assumed: ("implies", assumed, so_far), self.parts[-2::-1], goal
        )

    def __str__(self) -> str:
        definitions: list[str] = []
        claims = list(self._claims("case", definitions))
        return declared("\n".join([*(x for x in definitions if x.startswith("def")), *claims]))

    def _claims(self, name: str, definitions: list[str]) -> Iterator[str]:
        *assumed, goal = self.parts
        before = len(definitions)
        clauses = [f"assume {spelled(each, definitions)}" for each in assumed]
        while self.has_steps and goal[0] == "and":
            clauses.append(f"have {spelled(goal[1], definitions)}")
            goal = goal[2]
        goal = spelled(goal, definitions)
        clauses[:0] = (each for each in definitions[before:] if each.startswith("let"))
        if self.used:
            yield from self.used._claims(f"before_{name}", definitions)
            settings = ", ".join(
                f"{key} = {spelled(x, definitions, 7)}" for key, x in self.settings
            )
            clauses.append(f"using before_{name}" + (f"({settings})" if settings else ""))
            clauses[-1] += f" for m in 1..{self.last_m}" if self.last_m else ""
        spans = [f"{x} in {a}..{'' if b is None else b}" for x, (a, b) in self.ranges.items()]
        sizes = f" for {', '.join(spans)}" if spans else ""
        yield "\n    ".join([f"claim {name} in {self.logic}{sizes}:", *clauses, f"show {goal}"])

    def reordered(self) -> Case | None:
        """The same but for the order of two unlike quantifiers, if one directly follows another."""
        for at, root in enumerate(self.parts):
            for tree, path, *_ in parts(root):
                if word_of(tree) in QUANTIFIERS and {tree[0], tree[2][0]} == {*QUANTIFIERS}:
                    swapped = *tree[2][:2], (*tree[:2], tree[2][2])
                    return self._replace(parts=replaced(self.parts, (at, *path), swapped))
        return None

    def smaller(self) -> Iterator[Case]:
        if self.used:
            yield self._replace(used=None)
        for at in range(len(self.parts) - 1):
            yield self._replace(parts=self.parts[:at] + self.parts[at + 1 :])
        found = (x.tree for root in self.parts for x in parts(root) if not x.counts)
        for tree in dict.fromkeys(x for x in found if operands(x)):
            inner = () if tree[0] in ("fold", "def", "[]", "member") else operands(tree)
            for new in (*inner, "0", "1"):
                if is_condition(new) == is_condition(tree):
                    yield self._replace(parts=tuple(renamed(x, {tree: new}) for x in self.parts))
