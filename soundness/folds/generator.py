"""Instances and near misses of the laws of folds and products, and claims that use others."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from random import Random
from typing import NamedTuple

from bl_verify.logic.logics import BASE_LOGICS, BL, Logic
from bl_verify.logic.terms import Op, Term, subterms
from bl_verify.logic.variables import WHOLES
from soundness.folds.laws import OF_FOLDS, OF_PRODUCTS, OF_SUMS, Law
from soundness.folds.trees import (
    FOLDS,
    INDICES,
    NO_VALUE,
    QUANTIFIERS,
    N,
    Tree,
    expanded,
    node,
    number,
    whole,
)
from soundness.generator import BOOLEAN, RELATIONS, Case, Generator

# One name extends another, to catch generated names that run together.
FAMILIES, SCALARS = ("B", "B1", "W"), ("X", "Y", "Z")
_CONNECTIVES = [Op.TNORM, Op.RESIDUUM, Op.MEET, Op.JOIN, Op.BIRESIDUUM]
_KINDS = RELATIONS, BOOLEAN, _CONNECTIVES, [Op.ADD, Op.SUB, Op.MUL, Op.DIV], [Op.MIN, Op.MAX]


class SizedCase(NamedTuple):
    """`parts` are the assumptions and the goal. `sizes` are the first n and the last, if any.

    It may use another claim, with `settings` for that claim's names.
    """

    parts: tuple[Tree, ...]
    logic: Logic
    sizes: tuple[int, int | None] | None
    used: SizedCase | None = None
    settings: tuple[tuple[str, Tree], ...] = ()

    def at(self, size: int | None) -> Case:
        wholes = {} if size is None else {"n": size}
        *assumptions, goal = (expanded(part, wholes) for part in self.parts)
        return Case(goal, tuple(assumptions), self.logic)

    def __str__(self) -> str:
        names = ", ".join([*(f"{family}[]" for family in FAMILIES), *SCALARS])
        return "\n".join([f"var {names}", *self._claims("case")])

    def _claims(self, name: str) -> Iterator[str]:
        first, last = self.sizes or (None, None)
        sizes = f" for n in {first}..{'' if last is None else last}" if self.sizes else ""
        clauses = [f"assume {part}" for part in self.parts[:-1]]
        if self.used:
            yield from self.used._claims(f"before_{name}")
            settings = ", ".join(f"{key} = {value}" for key, value in self.settings)
            clauses.append(f"using before_{name}" + (f"({settings})" if settings else ""))
        yield f"claim {name} in {self.logic}{sizes}: {' '.join(clauses)} show {self.parts[-1]}"

    def smaller(self) -> Iterator[SizedCase]:
        if self.used:
            yield self._replace(used=None)
        for at in range(len(self.parts) - 1):
            yield self._replace(parts=self.parts[:at] + self.parts[at + 1 :])
        for part in dict.fromkeys(x for root in self.parts for x in root.parts()):
            if part.op in _CONNECTIVES or part.op in (Op.WEAK_NOT, Op.ADD, Op.SUB, Op.MUL):
                for arg in part.args:
                    yield self._replace(parts=tuple(x.replaced({part: arg}) for x in self.parts))


class FoldGenerator:
    def __init__(self, random: Random) -> None:
        self.random = random

    def of_products(self) -> Case:
        """A law of products, written out for a small size."""
        while True:
            law = self.random.choice(OF_PRODUCTS)
            size = number(self.random.choice((1, 2, 2, 3, 3, 4)))
            parts = [part.replaced({N: size}) for part in self._instance(law)]
            found = SizedCase(self._missed(parts, []), self._logic(law), None).at(None)
            if _has_values(found.claim):
                return found

    def with_sums(self) -> SizedCase:
        return self.with_folds(OF_SUMS)

    def with_folds(self, laws: list[Law] = OF_FOLDS) -> SizedCase:
        random = self.random
        while True:
            law = random.choice(laws if random.random() < 0.9 else OF_PRODUCTS)
            parts = self._instance(law) if random.random() < 0.9 else self._comparison()
            case = self._sized(self._missed(parts, [N]), law, (0.8, 0.1, 0.1))
            if _can_be_read(case):
                return case

    def with_using(self) -> SizedCase:
        """An instance of an earlier claim. Either may be false, or a little off the other."""
        random = self.random
        while True:
            law = random.choice(OF_FOLDS)
            parts = self._missed(law.parts, [N]) if random.random() < 0.3 else tuple(law.parts)
            used = self._sized(parts, law, (0.3, 0.5, 0.2))
            settings = dict(self._settings(used))
            case = SizedCase(_set(used.parts, settings), used.logic, used.sizes, used)
            case = self._astray(case._replace(settings=tuple(settings.items())), law)
            if _can_be_read(used) and _can_be_read(case):
                return case

    def _settings(self, used: SizedCase) -> Iterator[tuple[str, Tree]]:
        random = self.random
        found = (x for part in used.parts for x in part.parts() if x.op in (Op.VAR, Op.ELEMENT))
        for name in dict.fromkeys(x.value for x in found):
            if random.random() < 0.5 and name in FAMILIES:
                yield name, Tree(Op.VAR, value=random.choice(FAMILIES))
            elif random.random() < 0.5 and name in SCALARS:
                yield name, self._formula([N] if used.sizes else [], wild=0.4)
        if used.sizes and random.random() < 0.4:
            yield "n", self._near(N, [N])

    def _astray(self, case: SizedCase, law: Law) -> SizedCase:
        """The claim, often with something changed that the used one needs."""
        random, parts = self.random, case.parts
        match random.randrange(6):
            case 0:
                return case._replace(logic=random.choice([*BASE_LOGICS, BL]))
            case 1 if case.sizes:
                first, last = case.sizes
                wider = [(max(0, first - 1), last), (first, None), (first, (last or first) + 2)]
                return case._replace(sizes=random.choice(wider))
            case 2:
                return case._replace(parts=parts[-1:])
            case 3:
                return case._replace(parts=self._missed(parts, [N] if case.sizes else []))
        return case

    def _sized(self, parts: tuple[Tree, ...], law: Law, odds: Sequence[float]) -> SizedCase:
        """With these odds: for every n, for a few, or at one that makes the folds long."""
        random, logic = self.random, self._logic(law)
        first = random.choice([law.first] * 5 + [0, 1, 2, 3])
        (last,) = random.choices([None, first + random.randint(0, 3), -1], odds)
        if last == -1:
            size = number(random.randint(5, 7))
            return SizedCase(tuple(part.replaced({N: size}) for part in parts), logic, None)
        return SizedCase(parts, logic, (first, last))

    def _logic(self, law: Law) -> Logic:
        random = self.random
        if law.logics != [BL] and random.random() < 0.8:
            return random.choice(law.logics)
        return random.choice([*BASE_LOGICS, BL, BL, Generator(random).ordinal_sum()])

    def _instance(self, law: Law) -> tuple[Tree, ...]:
        """The law with formulas for some of its names, and perhaps another size for n."""
        random, hole = self.random, whole("hole")
        members = {x: self._formula([hole], wild=0.3) for x in FAMILIES if random.random() < 0.2}
        scalars = {x: self._formula([], wild=0.3) for x in SCALARS if random.random() < 0.2}
        size = self._near(N, [N]) if random.random() < 0.15 else N

        def change(part: Tree) -> Tree:
            if part.op is Op.ELEMENT and part.value in members:
                return members[part.value].replaced({hole: part.args[0]})
            if part.op is Op.VAR:
                return scalars.get(part.value, part)
            return size if part == N else part

        return tuple(part.rewritten(change) for part in law.parts)

    def _comparison(self) -> tuple[Tree, ...]:
        sides = (self._fold([N]), self.random.choice([self._fold([N]), self._formula([N])]))
        return (node(self.random.choice(RELATIONS), *sides),)

    def _fold(self, wholes: list[Tree]) -> Tree:
        random, name = self.random, INDICES[len(wholes) - 1]
        first, last = (
            self._near(end, wholes) if random.random() < 0.25 else end for end in (number(1), N)
        )
        inner = [*wholes, whole(name)]
        is_nested = len(wholes) == 1 and random.random() < 0.2
        body = self._fold(inner) if is_nested else self._formula(inner[1:], wild=0.3)
        return Tree(Op.FOLD, (first, last, body), (random.choice([*FOLDS]), name))

    def _formula(self, wholes: Sequence[Tree], wild: float = 0.1) -> Tree:
        """A small one. With odds `wild`, it may leave [0,1] or divide by 0."""
        random = self.random
        x, y = self._leaf(wholes), self._leaf(wholes)
        if random.random() < wild:
            factor = random.choice([y, y, number(2), number(-1), *wholes])
            return node(random.choice([Op.ADD, Op.SUB, Op.MUL, Op.DIV]), x, factor)
        joined = node(random.choice([*_CONNECTIVES, Op.MUL]), x, y)
        return random.choice([x, node(Op.WEAK_NOT, x), node(Op.STRONG_NOT, x), joined, joined])

    def _leaf(self, wholes: Sequence[Tree]) -> Tree:
        random = self.random
        if wholes and random.random() < 0.75:
            index = random.choice(wholes)
            index = self._near(index, wholes) if random.random() < 0.2 else index
            return Tree(Op.ELEMENT, (index,), random.choice(FAMILIES))
        if random.random() < 0.2:
            return number(Fraction(random.choice(("0", "1", "1/2", "1/10", "19/20"))))
        return Tree(Op.VAR, value=random.choice(SCALARS))

    def _near(self, index: Tree, wholes: Sequence[Tree]) -> Tree:
        """Another index, end or exponent."""
        random, one = self.random, number(1)
        shifted = [node(op, index, one) for op in (Op.ADD, Op.SUB)] * 3
        others = [node(Op.ADD, index, number(2)), node(Op.MUL, number(2), index), *wholes]
        others += (
            [node(Op.SUB, N, index), node(Op.ADD, node(Op.NEG, index), N)] if N in wholes else []
        )
        return random.choice([*shifted, *others, number(random.randint(0, 3))])

    def _missed(self, parts: Sequence[Tree], wholes: list[Tree]) -> tuple[Tree, ...]:
        """The parts with up to two small changes. One kind hides a fault at all the small sizes."""
        random, changed = self.random, list(parts)
        for _ in range(random.choice((0, 0, 1, 1, 1, 2))):
            at = random.randrange(len(changed))
            if at < len(changed) - 1 and random.random() < 0.2:
                del changed[at]
            else:
                changed[at] = self._mutated(changed[at], wholes)
        if wholes and random.random() < 0.15:
            bound = number(random.choice((1, 2, 3, 9, 12, 20, 29)))
            on_size = node(random.choice([*RELATIONS, Op.GE, Op.GE]), N, bound)
            changed.insert(0, on_size)
        if len(changed) > 1 and random.random() < 0.15:
            changed[-2:] = [node(random.choice([Op.IMPLIES, Op.IMPLIES, Op.IFF]), *changed[-2:])]
        return tuple(changed)

    def _mutated(self, root: Tree, wholes: list[Tree]) -> Tree:
        random, (op, args, value) = self.random, root
        sizes = [len([*arg.parts()]) for arg in args]
        if args and random.random() > 1.5 / (1 + sum(sizes)):
            (at,) = random.choices(range(len(args)), sizes)
            if op is Op.FOLD and at == 2:
                new = self._mutated(args[2], [*wholes, whole(value[1])])
            elif op in (Op.FOLD, Op.ELEMENT) or (op in (Op.POWER, Op.POW) and at):
                new = self._near(args[at], wholes)
            else:
                new = self._mutated(args[at], wholes)
            return root._replace(args=(*args[:at], new, *args[at + 1 :]))
        if op is Op.FOLD:
            kinds = QUANTIFIERS if value[0] in QUANTIFIERS else FOLDS
            return root._replace(value=(random.choice([*kinds]), value[1]))
        if op is Op.HOLDS or op is Op.NOT:
            return node(Op.NOT, root)
        for kind in _KINDS:
            if op in kind:
                return node(random.choice(kind), *random.sample(args, len(args)))
        if op is Op.CONST:
            return number(value + random.choice((-1, 1)) * Fraction(1, random.choice((1, 100))))
        if op is WHOLES:
            return self._near(root, wholes)
        shrunk = node(Op.MUL, number(Fraction(99, 100)), root)
        return random.choice([self._leaf(wholes), self._formula(wholes), shrunk])


def _set(parts: Sequence[Tree], settings: dict[str, Tree]) -> tuple[Tree, ...]:
    def change(part: Tree) -> Tree:
        if part.op is Op.ELEMENT and part.value in settings:
            return part._replace(value=settings[part.value].value)
        return settings.get(part.value, part) if part.op in (Op.VAR, WHOLES) else part

    return tuple(part.rewritten(change) for part in parts)


def _has_values(term: Term) -> bool:
    return NO_VALUE not in subterms(term)


def _can_be_read(case: SizedCase) -> bool:
    """A negative index or an empty extreme at one of the first sizes is an error in the input."""
    return _has_values(case.at(case.sizes and case.sizes[0]).claim)
