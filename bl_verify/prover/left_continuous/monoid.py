"""Any left-continuous t-norm, as an ordered monoid of which a model needs only a few laws.

Each conjunction is a monomial with an unknown value. A lemma is a path of steps `a & c <= b & c`,
each of which holds if a <= b. It can only prove.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice, product
from operator import add, sub
from typing import Any, NamedTuple

from bl_verify.base import budget
from bl_verify.kernel.certificates.monoid import leads_to
from bl_verify.kernel.rejection import require
from bl_verify.prover.encodings.algebras import Godel
from bl_verify.prover.encodings.models import Model
from bl_verify.prover.encodings.script import ONE, ZERO, Script, call

# How often each factor occurs; a factor is any value that is no conjunction.
Monomial = frozenset[tuple[str, int]]
Citation = tuple[str, tuple[str | Monomial, ...]]
_Vector = tuple[int, ...]
_LONGEST_PATH, _MOST_STATES, _MOST_DIVISORS, _MOST_ROUNDS = 8, 6_000, 64, 600


class _Floor(NamedTuple):
    """That the monomial is at least `name`, or above it, if these conditions hold."""

    monomial: Monomial
    name: str
    is_strict: bool
    # The edge that a value must pass for that, and the value.
    passing: tuple[str, ...] = ()


class _Lemma(NamedTuple):
    """The path lists each part that is replaced, and then its replacement. The `ones` are 1."""

    floor: _Floor
    path: tuple[str, ...]
    end: str
    ones: tuple[str, ...]


class Monoid(Godel):
    """`cited` has the kernel's laws from which its constraints follow, with their arguments."""

    has_cases, is_faithful = True, False
    lemmas: tuple[Any, ...] = ()

    def __init__(self, script: Script) -> None:
        super().__init__(script)
        self._names: dict[Monomial, str] = {frozenset(): ONE}
        self._monomials: dict[str, Monomial] = {ONE: frozenset()}
        # For each z with which `z > edge` implies that `x & z` passes `y`: x, y, edge, strictly.
        self._edges: list[tuple[str, str, str, bool]] = []
        self._powers: defaultdict[int, list[tuple[str, str]]] = defaultdict(list)
        self._rounds, self._has_divisors = 0, False
        self.cited: dict[Citation, None] = {}
        self._monomial(ZERO)

    def _monomial(self, x: str) -> Monomial:
        if x not in self._monomials:
            self._monomials[x] = frozenset([(x, 1)])
            self._names[self._monomials[x]] = x
        return self._monomials[x]

    def _name(self, monomial: Monomial) -> str:
        if monomial not in self._names:
            self._names[monomial] = name = self.script.declare_unit()
            self._monomials[name] = monomial
            self.script.require(call("and", (self.at_most(name, x) for x, _ in sorted(monomial))))
            if len(monomial) == 1:
                self._power(name, *min(monomial))
        return self._names[monomial]

    def _power(self, name: str, base: str, times: int) -> None:
        """Equal powers are in the order of their bases, which a path would be slow to show."""
        for other, other_base in self._powers[times]:
            self.script.require(f"(=> (<= {base} {other_base}) (<= {name} {other}))")
            self.script.require(f"(=> (<= {other_base} {base}) (<= {other} {name}))")
            self.cited |= {("powers", (name, other)): None, ("powers", (other, name)): None}
        self._powers[times].append((name, base))

    def _product(self, factors: list[tuple[str, int]]) -> Monomial:
        counts: Counter[str] = Counter()
        for x, times in factors:
            counts.update({factor: own * times for factor, own in self._monomial(x)})
        return frozenset((+counts).items())

    def tnorm(self, factors: list[tuple[str, int]], polarity: int) -> str:
        return self._name(self._product(factors))

    def residuum(self, x: str, y: str, polarity: int) -> str:
        result = self.script.declare_unit()
        self.script.require(self.at_most(self.tnorm([(x, 1), (result, 1)], polarity), y))
        self.script.require(f"(and (<= {y} {result}) (= (<= {x} {y}) (>= {result} 1.0)))")
        self._monomial(y)
        self._edges.append((x, y, result, True))
        self.cited["adjoint", (result, result)] = None
        return result

    def e_inf(self, s: str, e: str) -> str:
        """Everything above it reaches s & e, and nothing below it does."""
        result, reached = self.script.declare_unit(), self.tnorm([(s, 1), (e, 1)], 0)
        self.script.require(self.at_most(result, e))
        self._monomial(result)
        self._edges.append((s, reached, result, False))
        return result

    def finish(self) -> None:
        """Now that all values are known: none below `e_inf(s, e)` reaches s & e."""
        short = [each for monomial, each in self._names.items() if len(monomial) <= 2]
        for (s, reached, edge, is_strict), z in product(self._edges, short):
            if not is_strict:
                passes = self.at_most(reached, self.tnorm([(s, 1), (z, 1)], 0))
                self.script.require(f"(=> {passes} {self.at_most(edge, z)})")
                self.cited["reaches", (edge, z)] = None

    def monomial_of(self, name: str) -> Monomial:
        return self._monomial(name)

    def asked(self) -> list[str]:
        return list(self._monomials)

    def refine(self, model: Model) -> bool:
        """Add lemmas that the model breaks. False means that there is no point in going on."""
        # Only the order of the values matters, and whole numbers are compared far faster.
        ranks = {x: 1 - at for at, x in enumerate(sorted({*model.values()}, reverse=True))}
        model = {name: ranks[x] for name, x in model.items()}
        paths, floors = _Paths(self._names, model), list(self._floors(model))
        for length in range(_LONGEST_PATH + 1):
            if lemmas := list(paths.lemmas(floors, length)):
                for lemma in dict.fromkeys(lemmas):
                    self._state(lemma)
                self._rounds += 1
                return self._rounds < _MOST_ROUNDS
            if paths.is_exhausted:
                break
        return self._name_divisors()

    def _state(self, lemma: _Lemma) -> None:
        """Only once the kernel has checked its path."""
        (start, name, is_strict, passing), path, end, ones = lemma
        last, *parts = (dict(self._monomials[each]) for each in (end, *path))
        require(leads_to(dict(start), last, parts, {*ones}), "this path does not lead there")
        steps = [f"(<= {low} {high})" for low, high in zip(path[::2], path[1::2], strict=True)]
        conditions = [f"(< {' '.join(passing)})"] if passing else []
        conditions += [*steps, *(f"(>= {x} 1.0)" for x in ones)]
        self.script.require(
            call("=>", [*conditions, f"({'<' if is_strict else '<='} {name} {end})"])
        )
        self.cited["monotone", (start, end, frozenset((x, 1) for x in ones), *path)] = None
        if passing:
            self.cited["adjoint" if is_strict else "reaches", passing] = None

    def _floors(self, model: Model) -> Iterator[_Floor]:
        for monomial, name in self._names.items():
            yield _Floor(monomial, name, False)
            for x, y, edge, is_strict in self._edges:
                if model[name] > model[edge]:
                    both = self._product([(x, 1), (name, 1)])
                    yield _Floor(both, y, is_strict, (edge, name))

    def _name_divisors(self) -> bool:
        """Once, have the solver put the parts of each conjunction in order too."""
        known = len(self._names)
        for monomial in [] if self._has_divisors else list(self._names):
            choices = ([(x, k) for k in range(min(times, 8) + 1)] for x, times in sorted(monomial))
            for factors in islice(product(*choices), _MOST_DIVISORS):
                self._name(self._product(list(factors)))
        self._has_divisors = True
        return len(self._names) > known


class _Paths:
    """From a monomial with a floor, upwards, to one that the model puts below that floor.

    Factors that are 1 in the model are left out, on the condition that they are.
    """

    def __init__(self, names: dict[Monomial, str], model: Model) -> None:
        self._model, self._monomials = model, {name: each for each, name in names.items()}
        factors = {x for monomial in names for x, _ in monomial}
        self._factors = sorted(x for x in factors if model[x] < 1)
        known = [(self._vector(monomial), name) for monomial, name in names.items()]
        self._known = sorted(known, key=lambda each: model[each[1]])
        self.is_exhausted = False

    def _vector(self, monomial: Monomial) -> _Vector:
        counts = dict(monomial)
        return tuple(counts.get(x, 0) for x in self._factors)

    def lemmas(self, floors: list[_Floor], length: int) -> Iterator[_Lemma]:
        """Those with so many steps at most. A higher floor goes first, and is not done again."""
        floors.sort(key=lambda floor: (self._model[floor.name], floor.is_strict), reverse=True)
        seen: set[_Vector] = set()
        self.is_exhausted = length > 0
        for floor in floors:
            if lemma := self._from(floor, length, seen):
                yield lemma
            if len(seen) > _MOST_STATES:
                self.is_exhausted = True
                return

    def _from(self, floor: _Floor, length: int, seen: set[_Vector]) -> _Lemma | None:
        value, least = self._model, self._model[floor.name]
        paths: dict[_Vector, tuple[str, ...]] = {self._vector(floor.monomial): ()}
        for step in range(length + 1):
            further: dict[_Vector, tuple[str, ...]] = {}
            for state, path in paths.items():
                if state in seen or len(seen) > _MOST_STATES:
                    continue
                seen.add(state)
                budget.check(3 * len(self._known))
                for part, low in self._known:
                    if min(rest := tuple(map(sub, state, part)), default=0) < 0:
                        continue
                    if value[low] < least or (floor.is_strict and value[low] == least):
                        return self._lemma(floor, path, low)
                    self.is_exhausted &= step < length
                    budget.spend(2 * len(self._known) * (step < length))
                    for other, high in self._known if step < length else ():
                        if value[low] <= value[high] < 1:
                            further.setdefault(tuple(map(add, rest, other)), (*path, low, high))
            paths = further
        return None

    def _lemma(self, floor: _Floor, path: tuple[str, ...], end: str) -> _Lemma:
        used = [floor.monomial, *(self._monomials[name] for name in (*path, end))]
        ones = sorted({x for monomial in used for x, _ in monomial if self._model[x] == 1})
        return _Lemma(floor, path, end, tuple(ones))
