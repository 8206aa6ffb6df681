"""Claims about populations: drawing one, its text, and its value on a table.

A tree is a word or a tuple. A table is a list of rows, each a weight and a person's values.
Nothing here shares code with the package.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations_with_replacement, product
from random import Random
from typing import Any, NamedTuple

Tree = Any
Values = Mapping[str, Fraction]
Table = Sequence[tuple[Fraction, Values]]
EVENTS, RANDOM, PLAIN = ("G", "Y", "C", "D"), ("R", "Q"), ("K", "T")
LOGICS = ("Godel", "Product", "Lukasiewicz")
AT_EVERY_VALUE = ("assumed forall", "shown exists")
_GRID = [*map(Fraction, ("0", "1", "1/2", "1/4", "3/4", "1/3", "9/10"))]
_NUMBERS = ("0", "1", "1/2", "1/4", "3/4", "2")
_ORDERS = ("<=", "<", ">=", ">", "=", "!=")
_STRICT: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "abs": abs,
    "min": min,
    "max": max,
    "not": operator.not_,
    "iff": operator.eq,
    **dict(
        zip(_ORDERS, map(vars(operator).get, ("le", "lt", "ge", "gt", "eq", "ne")), strict=True)
    ),
}
_TNORMS = {"Godel": min, "Product": operator.mul, "Lukasiewicz": lambda x, y: max(0, x + y - 1)}
_RESIDUA = {
    "Godel": lambda x, y: y,
    "Product": lambda x, y: y / x,
    "Lukasiewicz": lambda x, y: 1 - x + y,
}


class Undefined(Exception):
    pass


class Nobody(Undefined):
    """Nobody meets the condition after a bar."""


class PeopleCase(NamedTuple):
    """The last of the `parts` is the goal, and the others are assumed.

    It may use a `lemma`, with what is `given` for its names. If K is `bound`, the text has a
    quantifier over it, and is false wherever the parts are false at some K. With those that are
    `AT_EVERY_VALUE`, it is false only if they are false at every K.
    """

    parts: tuple[Tree, ...]
    logic: str
    lemma: tuple[Tree, ...] = ()
    given: tuple[tuple[str, Tree], ...] = ()
    bound: str = ""

    def __str__(self) -> str:
        names = zip(("event", "random", "var"), (EVENTS, RANDOM, PLAIN), strict=True)
        head = [f"{word} {', '.join(each)}" for word, each in names]
        texts = [*map(spelled, self.parts)]
        if self.bound:
            assumed = " and ".join(texts[:-1]) or "K >= 0"
            goals = self.parts[-1][1:] if self.bound == "twice" else self.parts[-1:]
            shown = " and ".join(f"(forall U: ({assumed}) implies {spelled(x)})" for x in goals)
            texts = {
                "exists": [f"exists U: {assumed}", texts[-1]],
                "not forall": [f"not (forall U: not ({assumed}))", texts[-1]],
                "assumed forall": [f"forall U: {assumed}", texts[-1]],
                "shown exists": [f"exists U: ({assumed}) implies {texts[-1]}"],
            }.get(self.bound, [shown])
            texts = [each.replace("K", "U") for each in texts]
        uses = []
        if self.lemma:
            head += self._claim("earlier", [*map(spelled, self.lemma)], [])
            given = ", ".join(f"{name} = {spelled(tree)}" for name, tree in self.given)
            uses = [f"using earlier({given})" if given else "using earlier"]
        return "\n".join([*head, *self._claim("case", texts, uses)])

    def _claim(self, name: str, texts: Sequence[str], uses: Sequence[str]) -> list[str]:
        clauses = [*(f"assume {each}" for each in texts[:-1]), *uses, f"show {texts[-1]}"]
        return [f"claim {name} in {self.logic}:", *(f"    {each}" for each in clauses)]

    def outcome(self, table: Table, values: Values, tnorm: str) -> str:
        """`unmet`, `ill-defined`, `false` or `true`.

        An assumption with both an empty condition and another fault may count as `either`.
        """

        def result(tree: Tree) -> str:
            try:
                return "true" if value(tree, table, values, tnorm) else "false"
            except Undefined as fault:
                return "nobody" if isinstance(fault, Nobody) else "ill-defined"

        for each in self.parts[:-1]:
            if (found := result(each)) == "ill-defined":
                bars = {result(("Pr", bar)) for bar in _bars(each)}
                return "either" if bars & {"false", "nobody"} else found
            if found != "true":
                return "unmet"
        return result(self.parts[-1]).replace("nobody", "ill-defined")

    def names(self, among: Sequence[str]) -> list[str]:
        found = {*words(self.parts)}
        return [name for name in among if name in found]


def words(tree: Tree) -> Iterator[str]:
    for part in [tree] if isinstance(tree, str) else tree:
        yield from [part] if isinstance(part, str) else words(part)


def spelled(tree: Tree) -> str:
    if isinstance(tree, str):
        return f"({tree})" if "/" in tree else tree
    word, *parts = tree[0], *map(spelled, tree[1:])
    if word in ("Pr", "mean"):
        return f"{word}({' | '.join(filter(None, [parts[0], ', '.join(parts[1:])]))})"
    if word in ("abs", "min", "max"):
        return f"{word}({', '.join(parts)})"
    if word == "if":
        return "(if {} then {} else {})".format(*parts)
    if word == "square":
        return f"({parts[0]}**2)"
    return f"({word} {parts[0]})" if len(parts) == 1 else f"({f' {word} '.join(parts)})"


def value(tree: Tree, table: Table, values: Values, tnorm: str) -> Any:
    """An event's 0 or 1 serves as a condition too."""

    def of(part: Tree, own: Values = values) -> Any:
        return value(part, table, own, tnorm)

    if isinstance(tree, str):
        return values[tree] if tree in values else Fraction(tree)
    match tree:
        case "Pr" | "mean", subject, *given:
            rows = [(weight, {**values, **own}) for weight, own in table]
            if not (rows := [row for row in rows if all(of(each, row[1]) for each in given)]):
                raise Nobody
            return sum(w * of(subject, own) for w, own in rows) / sum(w for w, _ in rows)
        case "and", p, q:
            return bool(of(p) and of(q))
        case "or", p, q:
            return bool(of(p) or of(q))
        case "implies", p, q:
            return bool(not of(p) or of(q))
        case "if", p, x, y:
            return of(x if of(p) else y)
    word, *operands = tree[0], *map(of, tree[1:])
    if word in _STRICT:
        return _STRICT[word](*operands)
    x, y = operands[0], operands[-1]
    if word == "square":
        return x * x
    if (not y) if word == "/" else not (0 <= x <= 1 and 0 <= y <= 1):
        raise Undefined
    if word in ("/", "~"):
        return Fraction(x) / y if word == "/" else 1 - x
    return _TNORMS[tnorm](x, y) if word == "&" else 1 if x <= y else _RESIDUA[tnorm](x, y)


def points(case: PeopleCase, random: Random) -> Iterator[tuple[Table, Values]]:
    """Every population of one or two people, if there are few; and some larger ones."""
    events, randoms = case.names(EVENTS), case.names(RANDOM)
    rows = product(*[_GRID[:2]] * len(events), *[_GRID[:3]] * len(randoms))
    kinds = [dict(zip([*events, *randoms], row, strict=True)) for row in rows]
    pairs = list(combinations_with_replacement(kinds, 2))
    tables = [[(_GRID[1], x) for x in pair] for pair in random.sample(pairs, min(len(pairs), 40))]
    for _ in range(40):
        people = random.choices(kinds, k=random.choice((3, 4, 6, 8, 12)))
        varied = (each | {name: random.choice(_GRID) for name in randoms} for each in people)
        tables.append([(Fraction(random.choice((1, 1, 2, 5))), each) for each in varied])
    tables.append([(_GRID[1], each) for each in kinds[:32]])
    return ((table, {name: random.choice(_GRID) for name in PLAIN}) for table in tables)


class PeopleGenerator:
    """Laws with any conditions and formulas put in, or random comparisons; then small changes."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.events = random.sample(EVENTS, random.choice((1, 2, 2, 3, 3, 4)))
        self.randoms = random.sample(RANDOM, random.choice((0, 0, 1, 1, 2)))

    def case(self) -> PeopleCase:
        random = self.random
        logic = random.choice((*LOGICS, "BL"))
        parts = self._law() if random.random() < 0.55 else self._tight(logic)
        lemma, given = (), {}
        if random.random() < 0.15:
            lemma, used = self._guarded(parts), {*words(parts)}
            given = {name: self.condition(0) for name in EVENTS if name in used}
            given |= {name: self.formula(0) for name in RANDOM if name in used}
            parts = [_put(each, given, is_condition=True) for each in parts]
        for _ in range(random.choice((0, 0, 1, 1, 2))):
            at = random.randrange(len(parts))
            parts[at] = self._changed(parts[at])
        case = PeopleCase(self._guarded(parts), logic, lemma, (*given.items(),))
        if lemma or not case.names(["K"]) or random.random() < 0.5:
            return case
        if "K" not in words(parts[-1]):
            return case._replace(bound=random.choice(("exists", "not forall", "assumed forall")))
        if (bound := random.choice(("forall", "twice", "shown exists"))) == "twice":
            case = case._replace(
                parts=(*case.parts[:-1], ("and", parts[-1], self._changed(parts[-1])))
            )
        return case._replace(bound=bound)

    def _guarded(self, parts: Sequence[Tree]) -> tuple[Tree, ...]:
        bars = dict.fromkeys(_bars(parts[-1]))
        return *((">", ("Pr", x), "0") for x in bars if self.random.random() < 0.9), *parts

    def condition(self, depth: int = 1) -> Tree:
        random, chance = self.random, self.random.random()
        if depth < 0 or chance < 0.45:
            return random.choice(self.events)
        if chance < 0.6:
            return "not", self.condition(depth - 1)
        if chance < 0.8:
            word = random.choice(("and", "and", "or", "implies", "iff"))
            return word, self.condition(depth - 1), self.condition(depth - 1)
        other = random.choice((*_NUMBERS[:4], "K", *self.events, *self.randoms))
        return random.choice(_ORDERS), self.formula(depth - 1), other

    def formula(self, depth: int = 1) -> Tree:
        """A person's."""
        random, chance = self.random, self.random.random()
        if depth < 0 or chance < 0.5:
            return random.choice((*self.events, *self.randoms * 4))
        x = self.formula(depth - 1)
        y = random.choice([self.formula(depth - 1)] * 3 + [random.choice((*_NUMBERS, "K"))])
        return random.choice(
            [(word, x, y) for word in ("+", "-", "*", "*", "min", "max", "&", "->", "/")]
            + [("abs", ("-", x, y)), ("square", ("-", x, y)), ("square", x), ("~", x)]
            + [("if", self.condition(depth - 1), x, y), ("-", x, self.average(-1))]
        )

    def average(self, depth: int = 1) -> Tree:
        given = [self.condition(depth - 1) for _ in range(self.random.choice((0, 0, 1, 1, 2)))]
        if self.random.random() < (0.6 if self.randoms else 0.15):
            return "mean", self.formula(depth), *given
        return "Pr", self.condition(depth), *given

    def number(self, depth: int = 1) -> Tree:
        """The whole population's."""
        if depth < 0 or self.random.random() < 0.3:
            return self.average() if self.random.random() < 0.9 else self.random.choice(PLAIN)
        x, y = self.number(depth - 1), self.number(depth - 1)
        word = self.random.choice(("+", "-", "-", "-", "*", "min", "max", "&", "->", "/", "abs"))
        return ("abs", ("-", x, y)) if word == "abs" else (word, x, y)

    def _tight(self, logic: str) -> list[Tree]:
        """A bound that just holds in some tables, so it is true or nearly so."""
        random, x = self.random, self.number()
        assumed = [
            (
                random.choice(("=", "=", "<=", ">")),
                self.average(0),
                random.choice([self.average(0), *_NUMBERS[:3]]),
            )
            for _ in range(random.choice((0, 0, 1, 2)))
        ]
        case, tnorm = PeopleCase((*assumed, ("=", x, x)), logic), logic.replace("BL", "Godel")
        seen = [
            value(x, *point, tnorm)
            for point in [*points(case, random)][:: random.choice((1, 1, 10))]
            if case.outcome(*point, tnorm) == "true"
        ]
        word, extreme = random.choice((("<=", max), (">=", min)))
        return [*assumed, (word, x, str(Fraction(extreme(seen or [0]))))]

    def _law(self) -> list[Tree]:
        a, b, c = (self.condition() for _ in range(3))
        x, y = self.formula(), self.formula()
        r = self.random.choice((*self.randoms, *self.events))
        given = [self.condition(0)] * (self.random.random() < 0.4)

        def pr(*parts: Tree) -> Tree:
            return "Pr", *parts, *given

        def mean(*parts: Tree) -> Tree:
            return "mean", *parts, *given

        def gap(p: Tree, q: Tree) -> Tree:
            return "abs", ("-", p, q)

        no_a, no_b = ("not", a), ("not", b)
        mixed = "+", ("*", pr(a), mean(x, a)), ("*", pr(no_a), mean(x, no_a))
        odds = [("=", pr(c, a, each), pr(c, no_a, each)) for each in (b, no_b)]
        spread = mean(("square", ("-", r, mean(r))))
        laws: list[list[Tree]] = [
            [("=", mean(x), mixed)],
            [("=", ("*", pr(a, b), pr(b)), ("*", pr(b, a), pr(a)))],
            [("=", ("+", pr(("or", a, b)), pr(("and", a, b))), ("+", pr(a), pr(b)))],
            [("=", ("+", pr(a, b), pr(no_a, b)), "1")],
            [("<=", ("&", pr(a), pr(b)), pr(("and", a, b)))],
            [("=", ("->", pr(a), pr(("and", a, b))), pr(b, a))],
            [("<=", ("min", mean(x, a), mean(x, no_a)), mean(x))],
            [("<=", gap(mean(x), mean(y)), mean(gap(x, y)))],
            [("<=", ("square", mean(x)), mean(("square", x)))],
            [
                (
                    "<=",
                    ("square", mean(("*", x, y))),
                    ("*", mean(("square", x)), mean(("square", y))),
                )
            ],
            [("<=", ("*", "K", pr((">=", r, "K"))), mean(r))],
            [("<=", spread, ("*", mean(r), ("~", mean(r))))],
            [("<=", "K", "T"), ("<=", pr((">=", x, "T")), pr((">=", x, "K")))],
            [(">", mean(x, (">", x, "K")), "K")],
            [("=", pr(a, (">", r, "K")), "1"), (">", pr(a), "0")],
            [("=", pr(a, (">=", r, "K")), "1"), (">", pr((">=", r, "1")), "0")],
            [(">", mean(x, ("<=", r, "K")), "T"), (">", pr((">", x, "T")), "0")],
            [("=", pr(("<=", x, y)), "1"), ("<=", mean(x), mean(y))],
            [("=", pr(a), "0"), ("=", pr(("or", a, b)), pr(b))],
            [("=", pr(c, a), pr(c, no_a)), ("=", pr(("and", a, c)), ("*", pr(a), pr(c)))],
            [*odds, ("<=", gap(pr(c, a), pr(c, no_a)), gap(pr(b, a), pr(b, no_a)))],
            [("iff", (">", pr(a, b), pr(a)), (">", pr(b, a), pr(b)))],
            [("or", ("=", ("Pr", a), "0"), ("<=", pr(("and", b, c), a), pr(b, a)))],
        ]
        return self.random.choice(laws)

    def _changed(self, tree: Tree) -> Tree:
        """With one part replaced by another of its kind."""
        random = self.random
        if isinstance(tree, str):
            pool = next(x for x in (EVENTS, RANDOM, PLAIN, [tree]) if tree in x)
            return random.choice(_NUMBERS if pool == [tree] else pool)
        if random.random() < 0.7:
            at = random.randrange(1, len(tree))
            return *tree[:at], self._changed(tree[at]), *tree[at + 1 :]
        if tree[0] in ("Pr", "mean"):
            return tree[:-1] if tree[2:] else (*tree, self.condition(0))
        for kind in (_ORDERS, ("and", "or", "implies", "iff"), ("+", "-", "*", "min", "max")):
            if tree[0] in kind:
                return random.choice(kind), *tree[1:]
        return tree[1] if tree[0] in ("not", "abs", "square", "~") else tree


def _put(tree: Tree, given: Mapping[str, Tree], *, is_condition: bool) -> Tree:
    """Where an event stands for a number, so does the condition that replaces it."""
    if isinstance(tree, str):
        new = given.get(tree, tree)
        return ("if", new, "1", "0") if tree in EVENTS and not is_condition else new
    is_logical = tree[0] in ("Pr", "not", "and", "or", "implies", "iff")
    return tree[0], *(
        _put(x, given, is_condition=is_logical or tree[0] == ("mean" if at else "if"))
        for at, x in enumerate(tree[1:])
    )


def _bars(tree: Tree) -> Iterator[Tree]:
    """Each condition after a bar, inner ones first."""
    if not isinstance(tree, str):
        yield from (each for part in tree[1:] for each in _bars(part))
        if tree[0] in ("Pr", "mean") and tree[2:]:
            yield reduce(lambda p, q: ("and", p, q), tree[2:])
