"""Claims that are hard to get right: instances of laws, near misses of them, and random ones."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from random import Random

from soundness import reals, tnorms
from soundness.cases import FAMILIES, SCALARS, Case
from soundness.expansion import NO_VALUE, expanded
from soundness.families import GROWING, LARGE, SHAPES, Family, Weights
from soundness.laws import LOGICS, Law, laws_of
from soundness.syntax import read
from soundness.trees import (
    BINDERS,
    EXTREMES,
    QUANTIFIERS,
    Tree,
    is_condition,
    is_number,
    parts,
    renamed,
    replaced,
    rewritten,
    sizes_in,
    word_of,
    words,
)

_RELATIONS, _BOOLEAN = ("<=", "<", "=", "!=", ">=", ">"), ("and", "or", "implies", "iff")
_CONNECTIVES = ("&", "->", "&", "->", "/\\", "\\/", "<->")
_ALIKE = _RELATIONS, _BOOLEAN, _CONNECTIVES, ("+", "-", "*", "/"), ("min", "max")
_OF_VALUES = ("conj", "disj", "sum", "prod", "min", "max", "conj", "sum", "min", "max")
_NUMBERS = ("1/2", "1/2", "1/4", "3/4", "1/3", "2/3", "1/10", "19/20")
_Wholes = tuple[str, ...]


@cache
def _trees(text: str) -> list[Tree]:
    return [read(each) for each in text.split(";")]


class Generator:
    def __init__(self, family: Family, random: Random) -> None:
        self.family, self.random = family, random
        self.names = SCALARS[: random.choice((1, 2, 2, 3, 3, 3, 4))]
        self.kinds = self._picked(family.shapes).split()
        self.shapes = [shape for kind in self.kinds for shape in _trees(SHAPES[kind])]

    def _picked(self, weights: Weights) -> str:
        return self.random.choices(list(weights), list(weights.values()))[0]

    def case(self) -> Case:
        """One in which no index is negative, and no extreme empty, at the first size."""
        while True:
            law = self._law(self._picked(self.family.seeds))
            found = self._instance(law.parts) if law.text else law.parts
            if law.text and not (self.family.uses and self.random.random() < 0.7):
                found = self._missed(found)
            if has_steps := self.family.names and not self.family.uses:
                found = self._in_steps(found)
            cases = [self._sized(found, law)._replace(has_steps=has_steps)]
            cases += [self._using(cases[0])] if self.family.uses else []
            if not any(map(_lacks_a_value, cases)):
                return self._with_reals(cases[-1]) if self.family.reals else cases[-1]

    def _with_reals(self, case: Case) -> Case:
        """With real names for some of its free ones. A law of truth values then nearly holds."""
        random, used = self.random, case.used
        roots = [*case.parts, *(used.parts if used else ()), *(x for _, x in case.settings)]
        found = [x.tree for root in roots for x in parts(root)]
        bound = {x[1] for x in found if word_of(x) in BINDERS}
        new: dict[Tree, Tree] = {}
        for names, others in ((SCALARS, reals.SCALARS), (FAMILIES, reals.FAMILIES)):
            for name in (x for x in names if x not in bound and random.random() < 0.5):
                likely = [*others, *(x for x in others * 3 if x.endswith("inner"))]
                new[name] = random.choice([x for x in likely if x not in new.values()])
        # Some reals get another range.
        new |= {x: random.choice(reals.SCALARS) for x in reals.SCALARS if random.random() < 0.1}
        new |= {x: random.choice(reals.FAMILIES) for x in reals.FAMILIES if random.random() < 0.1}
        if used:  # Two names that became one could be set apart.
            new = {k: x for k, x in new.items() if not reals.is_real(k) and x not in str(case)}
            used = used._replace(parts=tuple(renamed(x, new) for x in used.parts))
        settings = tuple((new.get(key, key), renamed(x, new)) for key, x in case.settings)
        changed = tuple(renamed(x, new) for x in case.parts)
        return case._replace(parts=changed, used=used, settings=settings)

    def _in_steps(self, found: tuple[Tree, ...]) -> tuple[Tree, ...]:
        """With names for some of its folds, and with steps that are near its goal, or random."""
        random = self.random

        def named(part: Tree) -> Tree:
            is_apart = word_of(part) == "fold" and words(part) & {*"ijklm"} <= {part[2]}
            is_drawn = is_apart and not is_condition(part) and random.random() < 0.4
            return ("let", part) if is_drawn else part

        *assumed, goal = (rewritten(part, named) for part in found)
        near = [goal, self._mutated(goal, ("n",) if "n" in words(goal) else ()), self.condition(2)]
        for _ in range(random.choice((0, 1, 1, 2))):
            goal = "and", random.choice([*near, *assumed, near[0]]), goal
        return *assumed, goal

    def _law(self, seeds: str) -> Law:
        """One from a file, or else a random claim, which has no text."""
        random = self.random
        match seeds:
            case "random":
                found = [self.condition() for _ in range(random.choice((1, 1, 2, 3)))]
            case "prenex":
                found, first = [self.condition(3)], random.randrange(2)
                for at, name in enumerate(random.sample(SCALARS[:3], random.choice((2, 2, 3)))):
                    found = [(QUANTIFIERS[(first + at) % 2], name, *found)]
            case "comparison":
                other = random.choice([self._fold(("n",)), self.formula(2, ("n",))])
                found = [(random.choice(_RELATIONS), self._fold(("n",)), other)]
            case "bound":
                self.names = SCALARS[:2]
                x, y = self.formula(random.randint(2, 4)), self.formula(random.randint(1, 3))
                assumed = [self.condition(3) for _ in range(random.choice((0, 1, 1)))]
                found = [*assumed, random.choice([x, (random.choice("+--"), x, y)])]
            case _:
                return random.choice(laws_of(seeds))
        return Law("", 1, "", tuple(found))

    def _sized(self, found: tuple[Tree, ...], law: Law) -> Case:
        random, logic = self.random, tnorms.drawn(self._picked(self.family.logics), self.random)
        if "." in law.letters and random.random() < 0.8:
            logic = random.choice([x for x, k in zip(LOGICS, law.letters, strict=True) if k == "p"])
        if "q" in words(*found):
            return Case(found, logic, self._range(law), second=self._range(law))
        if "n" not in words(*found):
            return Case(found, logic)
        first = random.choice([law.first] * 5 + [0, 1, 2, 3])
        if (kind := self._picked(self.family.sizes)) in ("every", "few"):
            last = first + random.randint(0, 3) if kind == "few" else None
            return Case(found, logic, (first, last))
        size = random.choice("122334" if kind == "short" else "567")
        return Case(tuple(renamed(part, {"n": size}) for part in found), logic)

    def _range(self, law: Law) -> tuple[int, int | None]:
        first = self.random.choice([law.first] * 5 + [0, 1, 2, 3])
        is_few = self._picked(self.family.sizes) == "few"
        return first, first + self.random.randint(0, 3) if is_few else None

    def _instance(self, law: tuple[Tree, ...]) -> tuple[Tree, ...]:
        """With formulas for some of its letters and families, and perhaps another size for n."""
        random, filled, has = self.random, self.family.filled, words(*law)
        plain = [*random.sample(SCALARS[:3], 3), SCALARS[3]]
        largest = 2 if "members" in self.kinds else 3 if "extremes" in self.kinds else 4
        new: dict[Tree, Tree] = {
            letter: self.formula(random.randint(1, largest)) if random.random() < filled else name
            for letter, name in zip("abcd", plain, strict=True)
        }
        if self.family.names and not self.family.uses:
            new = {letter: ("let", x) if random.random() < 0.5 else x for letter, x in new.items()}
        # The first binder is often apart from the free variables; the others seldom can be.
        bound = plain[:0:-1] if random.random() < 0.6 else random.sample(SCALARS, 3)
        new |= dict(zip("uvw", bound, strict=True))
        new |= {("holds", "p"): self.condition(3)} if "p" in has else {}
        new |= {"g": renamed(random.choice(_trees(GROWING)), {"k": random.choice(LARGE)})}
        new |= {"n": self._near("n", ("n",))} if random.random() < filled * 0.75 else {}
        members = {x: self.formula(2, ("hole",)) for x in FAMILIES if random.random() < filled}

        def member(part: Tree) -> Tree:
            is_set = word_of(part) == "[]" and part[1] in members
            if is_set and self.family.names:
                return "member", renamed(members[part[1]], {"hole": "h"}), part[2]
            return renamed(members[part[1]], {"hole": part[2]}) if is_set else part

        return tuple(self._perhaps_defined(rewritten(part, member), new) for part in law)

    def _perhaps_defined(self, part: Tree, new: dict[Tree, Tree]) -> Tree:
        """Often as a definition, applied to a formula that has the name of one of its binders."""
        random, has = self.random, words(part)
        may_capture = "a" in has and has.isdisjoint({"n", "g"}) and not has.isdisjoint(BINDERS)
        if not may_capture or self.family.names or random.random() < 0.6:
            return renamed(part, new)
        argument = random.choice([new["u"], (random.choice(_CONNECTIVES), new["u"], new["a"])])
        applied = "def", "A", renamed(part, new | {"a": "A"}), argument
        around = random.choice([None, None, *QUANTIFIERS])
        return (around, random.choice([new["u"], "Y"]), applied) if around else applied

    def _using(self, used: Case) -> Case:
        """An instance of the claim, often with something changed that the claim needs."""
        random, settings = self.random, dict(self._settings(used))
        found = tuple(_with_settings(part, settings) for part in used.parts)
        last_m = ("n" if used.sizes else "2") if "m" in words(*settings.values()) else None
        found = tuple(("fold", "forall", "m", "1", last_m, x) for x in found) if last_m else found
        case = Case(found, used.logic, used.sizes, used, tuple(settings.items()), last_m)
        case = case._replace(second=used.second)
        match random.randrange(6):
            case 0:
                return case._replace(logic=random.choice([*tnorms.BASE_LOGICS, "BL"]))
            case 1 if case.sizes:
                field = random.choice(["sizes", "second"]) if case.second else "sizes"
                first, last = getattr(case, field)
                wider = [(max(0, first - 1), last), (first, None), (first, (last or first) + 2)]
                return case._replace(**{field: random.choice(wider)})
            case 2:
                return case._replace(parts=found[-1:])
            case 3:
                return case._replace(parts=self._missed(found))
        return case

    def _settings(self, used: Case) -> Iterator[tuple[str, Tree]]:
        random, wholes = self.random, tuple(sorted(used.ranges))
        found = [x.tree for part in used.parts for x in parts(part)]
        for name in FAMILIES:
            if any(x[:2] == ("[]", name) for x in found) and random.random() < 0.5:
                is_derived = self.family.names
                yield (
                    name,
                    ("family", self.formula(2, ("h",))) if is_derived else random.choice(FAMILIES),
                )
        for name in SCALARS:
            if name in found and random.random() < 0.5:
                yield name, self.formula(2, ("m",) if self.family.names else wholes)
        for size in wholes:
            if random.random() < 0.4:
                yield size, self._near(size, wholes)

    def formula(self, size: int, wholes: _Wholes = ()) -> Tree:
        random = self.random
        if size <= 1:
            return self._leaf(wholes)
        left = random.randint(1, size - 1)
        holes = {
            "x": lambda: self.formula(left, wholes),
            "y": lambda: self.formula(size - left, wholes),
            "z": lambda: self._leaf(wholes),
            "u": lambda: random.choice(self.names),
            "k": lambda: random.choice("02235"),
            "f": lambda: random.choice(["2", "-1", *wholes]),
            ("holds", "p"): lambda: self._comparison(2, wholes),
        }
        filling = cache(lambda part: holes[part]() if part in holes else part)
        return rewritten(random.choice(self.shapes), filling)

    def _leaf(self, wholes: _Wholes) -> Tree:
        random = self.random
        if wholes and random.random() < 0.75:
            index = random.choice(wholes)
            index = self._near(index, wholes) if random.random() < 0.2 else index
            return "[]", random.choice(FAMILIES), index
        if random.random() < 0.85:
            return random.choice(self.names)
        has_numbers = not {"numbers", "members"}.isdisjoint(self.kinds)
        return random.choice(["0", "1", *(_NUMBERS if has_numbers else ())])

    def condition(self, size: int = 5) -> Tree:
        random = self.random
        if random.random() < 0.2:
            return random.choice(_BOOLEAN), self.condition(size), self.condition(size)
        return ("holds", self.formula(size)) if random.random() < 0.15 else self._comparison(size)

    def _comparison(self, size: int, wholes: _Wholes = ()) -> Tree:
        x, y = (self.formula(self.random.randint(1, size), wholes) for _ in range(2))
        return self.random.choice(_RELATIONS), x, y

    def _fold(self, wholes: _Wholes) -> Tree:
        random, inner = self.random, (*wholes, "ij"[len(wholes) - 1])
        ends = (self._near(end, wholes) if random.random() < 0.25 else end for end in "1n")
        is_nested = len(wholes) == 1 and random.random() < 0.2
        body = self._fold(inner) if is_nested else self.formula(2, inner[1:])
        return "fold", random.choice(_OF_VALUES), inner[-1], *ends, body

    def _near(self, index: Tree, wholes: _Wholes) -> Tree:
        """Another index, end or exponent."""
        others = [("+", index, "1"), ("-", index, "1")] * 3 + [("+", index, "2"), ("*", "2", index)]
        others += [("-", "n", index), ("+", ("neg", index), "n")] if "n" in wholes else []
        return self.random.choice([*others, *wholes, self.random.choice("0123")])

    def _missed(self, found: Sequence[Tree]) -> tuple[Tree, ...]:
        """With up to two small changes. One kind hides a fault at all the small sizes."""
        random, changed = self.random, list(found)
        wholes = sizes_in(*found)
        for _ in range(random.choice((0, 0, 1, 1, 2))):
            at = random.randrange(len(changed))
            if at < len(changed) - 1 and random.random() < 0.2:
                del changed[at]
            else:
                changed[at] = self._mutated(changed[at], wholes)
        if random.random() < 0.15:
            bound = random.choice(("1", "2", "3", "9", "12", "20", "29"))
            on_size = random.choice([*_RELATIONS, ">=", ">="]), "n", bound
            on_size = (on_size[0], *random.sample([*wholes, bound], 2)) if wholes[1:] else on_size
            is_open = wholes and "short" not in self.family.sizes
            changed.insert(0, on_size if is_open else self.condition(3))
        if len(changed) > 1 and random.random() < 0.15:
            changed[-2:] = [(random.choice(["implies", "implies", "iff"]), *changed[-2:])]
        return tuple(changed)

    def _mutated(self, root: Tree, wholes: _Wholes) -> Tree:
        """With one occurrence of one part changed a little."""
        random = self.random
        tree, path, wholes, counts = random.choice(list(parts(root, wholes)))
        word = word_of(tree)
        alike = next((each for each in _ALIKE if word in each), None)
        if counts or word in wholes:
            new = self._near(tree, wholes)
        elif word == "fold":
            new = word, random.choice(QUANTIFIERS if is_condition(tree) else _OF_VALUES), *tree[2:]
        elif word in BINDERS:
            pair = QUANTIFIERS if word in QUANTIFIERS else EXTREMES
            new = pair[word == pair[0]], *tree[1:]
        elif alike and random.random() < 0.8:
            new = random.choice(alike), *random.sample(tree[1:], 2)
        elif is_condition(tree):
            may_bind = "extremes" in self.kinds and random.random() < 0.5
            new = (random.choice(QUANTIFIERS), "X", tree) if may_bind else ("not", tree)
        elif is_number(word) and random.random() < 0.7:
            step = random.choice((-1, 1)) * Fraction(1, random.choice((1, 100, 100)))
            new = str(Fraction(word) + step)
        elif "members" in self.kinds:
            new = random.choice(
                [self._leaf(wholes), self.formula(2, wholes), ("*", "99/100", tree)]
            )
        else:
            wrapped = ("^", tree, "2"), ("!", ("!", tree))
            new = random.choice([self._leaf(wholes), self.formula(2, wholes), *wrapped])
        return replaced(root, path, new)


def _with_settings(tree: Tree, settings: dict[str, Tree]) -> Tree:
    def member(part: Tree) -> Tree:
        is_derived = word_of(part) == "[]" and word_of(part[1]) == "family"
        return ("member", part[1][1], part[2]) if is_derived else part

    return rewritten(renamed(tree, settings), member)


def _lacks_a_value(case: Case) -> bool:
    if words(*case.parts).isdisjoint({"fold", "[]", "^", "**"}):
        return False
    return repr(NO_VALUE) in repr(expanded(case.claim, case.least))


def point(names: Sequence[str], random: Random) -> dict[str, Fraction | str]:
    """Values for these variables, and for each function.

    Single ones lie on a grid, often on a boundary: 0, 1, a tie, or x + y = 1. A family is spread
    out, nearly level, or weights that add up to 1.
    """
    families: dict[str, list[str]] = {}
    found: dict[str, Fraction | str] = {
        x: reals.drawn(x, random) for x in names if reals.is_real(x)
    }
    for name in (name for name in names if name not in found):
        families.setdefault(name.partition("[")[0] if "[" in name else "", []).append(name)
    for family, members in families.items():
        steps = _grid(random.choice((1, 2, 4, 20) if family else (4, 8, 16, 16, 12, 64)))
        values = random.choices(steps, k=len(members))
        if not family:
            for at in (at for at in range(len(values)) if random.random() < 0.3):
                edge = random.choice([steps[0], *values[:at]])
                values[at] = random.choice([edge, 1 - edge])
        elif family == "W" and (total := sum(values)):
            values = [x / total for x in values]
        elif random.random() < 0.6:
            level = _grid(40)[random.choice((0, 1, 20, 38, 39, 40))]
            values = [x if random.random() < 1 / (1 + len(values)) else level for x in values]
        found |= zip(members, values, strict=True)
    listed = "M(0)", "M(1/2)", "M(1)", "N(_)", "G(0,1)", "G(1,1)", "G(_)"
    found |= zip(listed, random.choices(_grid(8), k=len(listed)), strict=True)
    return found | {"M(_)": random.choice(["linear", "linear", _grid(2)[1]])}


@cache
def _grid(steps: int) -> list[Fraction]:
    return [Fraction(k, steps) for k in range(steps + 1)]
