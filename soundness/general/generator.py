"""Instances of laws with small changes, random claims, and the logics to state them in."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import cache, reduce
from itertools import combinations_with_replacement, pairwise, product
from random import Random
from typing import NamedTuple

from soundness.general import laws
from soundness.general.trees import (
    BOOLEAN,
    EXTREMES,
    NAMES,
    QUANTIFIERS,
    RELATIONS,
    TRUE,
    Tree,
    is_condition,
    parts,
    renamed,
    replaced,
    spelled,
    words,
)

DECLARATIONS = "var X, Y, Z, W, M(), G(), P[], Q[]"
_BASE_LOGICS = ("Godel", "Lukasiewicz", "Product")
_BINARY = ("&", "->", "&", "->", "/\\", "\\/", "<->")
_ALIKE = (RELATIONS, BOOLEAN, _BINARY)
_DUALS = {"forall": "exists", "exists": "forall", "inf": "sup", "sup": "inf"}
_Table = dict[tuple[int, int], int]


class Case(NamedTuple):
    """The last part is the goal, or the formula to bound; the others are assumed."""

    parts: tuple[Tree, ...]
    logic: str

    @property
    def claim(self) -> Tree:
        return reduce(lambda goal, assumed: ("implies", assumed, goal), self.parts[::-1])

    @property
    def has_size(self) -> bool:
        return any(words(part) & {"fold", "n"} for part in self.parts)

    def __str__(self) -> str:
        lines = [DECLARATIONS]
        *assumed, goal = (spelled(part, lines) for part in self.parts)
        head = f"claim case in {self.logic}{' for n in 1..' if self.has_size else ''}:"
        return "\n".join([*lines, head, *(f"    assume {x}" for x in assumed), f"    show {goal}"])

    def reordered(self) -> Case | None:
        """The same but for the order of two unlike quantifiers, if one directly follows another."""
        for at, root in enumerate(self.parts):
            for path, part in parts(root):
                if part[0] in QUANTIFIERS and part[2][0] == _DUALS[part[0]]:
                    swapped = *part[2][:2], (*part[:2], part[2][2])
                    return self._with(at, replaced(root, path, swapped))
        return None

    def smaller(self) -> Iterator[Case]:
        for at in range(len(self.parts) - 1):
            yield self._replace(parts=self.parts[:at] + self.parts[at + 1 :])
        for at, root in enumerate(self.parts):
            for path, part in parts(root):
                for way, inner in () if part[0] == "fold" else parts(part):
                    if len(way) == 1 and is_condition(inner) == is_condition(part):
                        yield self._with(at, replaced(root, path, inner))

    def _with(self, at: int, part: Tree) -> Case:
        return self._replace(parts=(*self.parts[:at], part, *self.parts[at + 1 :]))


@cache
def chains(size: int) -> list[_Table]:
    """Every t-norm on 0, 1, ..., size - 1: there are 2 on 3 elements, then 6, 22 and 94."""
    inner, every = range(1, size - 1), range(size)
    tables = [{(x, y): min(x, y) for x, y in product(every, repeat=2)}]
    for x, y in combinations_with_replacement(inner, 2):
        tables = [
            table | {(x, y): z, (y, x): z}
            for table in tables
            for z in range(max(table[x - 1, y], table[x, y - 1]), x + 1)
        ]
    triples = list(product(inner, repeat=3))
    return [t for t in tables if all(t[t[x, y], z] == t[x, t[y, z]] for x, y, z in triples)]


class GeneralGenerator:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.names = NAMES[: random.choice((2, 3, 3))]
        self.has_numbers = random.random() < 0.35

    def with_quantifiers(self) -> Case:
        random = self.random
        kinds = [laws.QUANTIFIERS, laws.FUNCTIONS, laws.ROOTS, laws.FOLDS, None]
        (kind,) = random.choices(kinds, [45, 17, 5, 8, 25])
        found = self._instance(random.choice(kind)) if kind else (self._prenex(),)
        linear = ["Godel", "Lukasiewicz", "NilpotentMinimum", self.ordinal_sum(), self.chain()]
        others = ["Product", "Product", "BL", "BL", "BL", "MTL", "MTL", self.nonlinear()]
        return Case(found, random.choice([*linear, *linear, *others]))

    def with_growth(self) -> Case:
        """Quantifiers beside a term that leaves [0,1] at large sizes."""
        random = self.random
        growing = renamed(random.choice(laws.GROWING)[0], {"k": random.choice(laws.LARGE)})
        found = renamed(self._instance(random.choice(laws.GROWTH)), {"g": growing})
        return Case(found, random.choice(["BL"] * 4 + ["MTL"] * 2 + [*_BASE_LOGICS]))

    def without_continuity(self) -> Case:
        random = self.random
        found = self._instance(random.choice(laws.MONOIDS))
        if random.random() < 0.15:
            found = tuple(self.condition() for _ in range(random.randint(1, 3)))
        others = ["NilpotentMinimum", self.chain(), self.nonlinear()]
        return Case(found, random.choice(["MTL"] * 4 + others))

    def to_bound(self) -> Case:
        random, self.names = self.random, NAMES[:2]
        formula = self.formula(random.randint(2, 4))
        if random.random() < 0.5:
            formula = random.choice("+--"), formula, self.formula(random.randint(1, 3))
        assumed = [self.condition() for _ in range(random.choice((0, 1, 1)))]
        logics = ["Godel", "Lukasiewicz", "Product", "BL", "MTL", "NilpotentMinimum"]
        return Case((*assumed, formula), random.choice([*logics, self.ordinal_sum(), self.chain()]))

    def _instance(self, law: tuple[Tree, ...]) -> tuple[Tree, ...]:
        random = self.random
        plain = random.sample(NAMES[:3], 3)
        new: dict[str, Tree] = {
            letter: self.formula(random.randint(1, 3)) if random.random() < 0.4 else name
            for letter, name in zip("abc", plain, strict=True)
        }
        # The first binder is often apart from the free variables; the others seldom can be.
        names = ["W", *plain[:0:-1]] if random.random() < 0.6 else random.sample(NAMES, 3)
        new |= {"p": self.condition(), **dict(zip("uvw", names, strict=True))}
        found = [self._defined(part, new) for part in law]
        for _ in range(random.choice((0, 0, 1, 1, 2))):
            at = random.randrange(len(found))
            found[at] = self._mutated(found[at])
        return tuple(found)

    def _defined(self, part: Tree, new: dict[str, Tree]) -> Tree:
        """Often as a definition, applied to a formula that has the name of one of its binders."""
        has = words(part)
        may_capture = "a" in has and has.isdisjoint({"fold", "g"}) and not has.isdisjoint(_DUALS)
        if not may_capture or self.random.random() < 0.6:
            return renamed(part, new)
        argument = self.random.choice([new["u"], (self.random.choice(_BINARY), new["u"], new["a"])])
        applied = "def", "A", renamed(part, new | {"a": "A"}), argument
        around = self.random.choice([None, None, *QUANTIFIERS])
        return (around, self.random.choice([new["u"], "Y"]), applied) if around else applied

    def _prenex(self) -> Tree:
        tree, first = self.condition(), self.random.randrange(2)
        for at, name in enumerate(
            self.random.sample(self.names, self.random.choice((2, 2, len(self.names))))
        ):
            tree = QUANTIFIERS[(first + at) % 2], name, tree
        return tree

    def formula(self, size: int) -> Tree:
        random = self.random
        if size <= 1:
            numbers = ["0", "1", *(("1/2", "1/2", "1/4", "2/3") if self.has_numbers else ())]
            return random.choice(self.names if random.random() < 0.85 else numbers)
        left = random.randint(1, size - 1)
        x, y = self.formula(left), self.formula(size - left)
        choices: list[Tree] = [(word, x, y) for word in (*_BINARY, *_BINARY, "e_inf")]
        choices += [("!", x), ("!", y)]
        filter = random.choice([TRUE, (random.choice(RELATIONS), y, random.choice(self.names))])
        choices.append((random.choice(EXTREMES), random.choice(self.names), x, filter))
        if self.has_numbers:
            choices += [("~", x), ("~", y), ("|", x, y), ("abs", ("-", x, y)), ("*", "1/2", x)]
            choices.append(("if", (random.choice(RELATIONS), x, y), y, self.formula(1)))
        return random.choice(choices)

    def condition(self) -> Tree:
        random = self.random
        if random.random() < 0.25:
            return random.choice(BOOLEAN), self.condition(), self.condition()
        return random.choice(RELATIONS), *(self.formula(random.randint(1, 3)) for _ in range(2))

    def _mutated(self, root: Tree) -> Tree:
        random = self.random
        path, part = random.choice(list(parts(root)))
        alike = next((each for each in _ALIKE if part[0] in each), None)
        if part[0] in _DUALS:
            new = _DUALS[part[0]], *part[1:]
        elif alike and random.random() < 0.7:
            new = random.choice(alike), *random.sample(part[1:], 2)
        elif is_condition(part):
            new = random.choice([("not", part), (random.choice(QUANTIFIERS), "X", part)])
        else:
            new = random.choice([self.formula(1), ("&", part, part), ("!", ("!", part))])
        return replaced(root, path, new)

    def _ends(self, inner: int) -> list[Fraction]:
        return [Fraction(k, 8) for k in (0, *sorted(self.random.sample(range(1, 8), inner)), 8)]

    def ordinal_sum(self) -> str:
        random = self.random
        kinds = ["Lukasiewicz"] * 4 + ["Product", ""]
        spans = [
            (random.choice(kinds), a, b) for a, b in pairwise(self._ends(random.randint(1, 2)))
        ]
        name = " + ".join(f"{kind}[{a},{b}]" for kind, a, b in spans if kind) or "Lukasiewicz"
        corner = f" rescaled({self._ends(1)[1]}:{self._ends(1)[1]})"
        return name + (corner if random.random() < 0.2 else "")

    def chain(self) -> str:
        size = self.random.choice((3, 4, 4, 5, 5, 6))
        table, at = self.random.choice(chains(size)), self._ends(size - 2)
        pairs = combinations_with_replacement(range(1, size - 1), 2)
        return f"Chain({', '.join(f'{at[x]}&{at[y]}={at[table[x, y]]}' for x, y in pairs)})"

    def nonlinear(self) -> str:
        return self.random.choice(
            ["Hamacher(0)", "Hamacher(2)", "SugenoWeber(1)", "SugenoWeber(-1/2)"]
        )

    def tnorms_of(self, logic: str) -> list[str]:
        """Some of the t-norms that a verdict in this logic speaks of."""
        if logic not in ("BL", "MTL"):
            return [logic]
        continuous = [self.random.choice(_BASE_LOGICS), self.ordinal_sum()]
        jumping = ["NilpotentMinimum", self.chain(), self.chain()]
        return [*continuous, *(jumping if logic == "MTL" else [self.ordinal_sum()])]

    def point(self) -> dict[str, str]:
        """Values for all variables, and for each function."""
        names = [*NAMES, *(f"{family}[{i}]" for family in "PQ" for i in (1, 2, 3))]
        names += ["M(0)", "M(1/2)", "M(1)", "G(0,1)", "G(1,1)", "G(_)"]
        values = {name: str(Fraction(self.random.randint(0, 8), 8)) for name in names}
        return values | {"M(_)": self.random.choice(["linear", "linear", "1/2"])}
