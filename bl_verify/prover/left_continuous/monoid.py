"""Any left-continuous t-norm, as an ordered monoid of which a model needs only a few laws.

Each conjunction is a monomial with an unknown value. A lemma is a path of steps `a & c <= b & c`,
each of which holds if a <= b. It can only prove.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice, permutations, product

from bl_verify.kernel.laws.monoid import adjoint, leads_to, monotone, powers, reaches
from bl_verify.kernel.rejection import require
from bl_verify.kernel.sequents import PlainLaw
from bl_verify.prover.encodings.algebras import Godel
from bl_verify.prover.encodings.models import Model
from bl_verify.prover.encodings.script import ONE, ZERO, Script, call
from bl_verify.prover.left_continuous.paths import Floor, Monomial, PathLemma, Paths

Citation = tuple[PlainLaw, tuple[str | Monomial, ...]]
_LONGEST_PATH, _MOST_DIVISORS, _MOST_ROUNDS = 8, 64, 600


class Monoid(Godel):
    """`cited` has the kernel's laws from which each line of the script follows."""

    has_cases, is_faithful, is_nonlinear = True, False, False

    def __init__(self, script: Script) -> None:
        super().__init__(script)
        self._names: dict[Monomial, str] = {frozenset(): ONE}
        self._monomials: dict[str, Monomial] = {ONE: frozenset()}
        # For each z with which `z > edge` implies that `x & z` passes `y`: x, y, edge, strictly.
        self._edges: list[tuple[str, str, str, bool]] = []
        self._powers: defaultdict[int, list[tuple[str, str]]] = defaultdict(list)
        self._rounds, self._has_divisors = 0, False
        self.cited: dict[int, list[Citation]] = {}
        self._monomial(ZERO)

    def _require(self, condition: str, *laws: Citation) -> None:
        self.cited[self.script.require(condition)] = [*laws]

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
            for (x, low), (y, high) in permutations([(name, base), (other, other_base)]):
                self._require(f"(=> (<= {low} {high}) (<= {x} {y}))", (powers, (x, y)))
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
        undone = self.tnorm([(x, 1), (result, 1)], polarity)
        self._require(self.at_most(undone, y), (adjoint, (result, result)))
        self.script.require(f"(and (<= {y} {result}) (= (<= {x} {y}) (>= {result} 1.0)))")
        self._monomial(y)
        self._edges.append((x, y, result, True))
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
                self._require(f"(=> {passes} {self.at_most(edge, z)})", (reaches, (edge, z)))

    def monomial_of(self, name: str) -> Monomial:
        return self._monomial(name)

    def asked(self) -> list[str]:
        return list(self._monomials)

    def refine(self, model: Model) -> bool:
        """Add lemmas that the model breaks. False means that there is no point in going on."""
        # Only the order of the values matters, and whole numbers are compared far faster.
        ranks = {x: 1 - at for at, x in enumerate(sorted({*model.values()}, reverse=True))}
        model = {name: ranks[x] for name, x in model.items()}
        paths, floors = Paths(self._names, model), list(self._floors(model))
        for length in range(_LONGEST_PATH + 1):
            if lemmas := list(paths.lemmas([*floors], length)):
                require({x.floor for x in lemmas} <= {*floors}, "a path starts from no floor")
                for lemma in dict.fromkeys(lemmas):
                    self._state(lemma)
                self._rounds += 1
                return self._rounds < _MOST_ROUNDS
            if paths.is_exhausted:
                break
        return self._name_divisors()

    def _state(self, lemma: PathLemma) -> None:
        """Only once the kernel has checked its path."""
        (start, name, is_strict, passing), path, end, ones = lemma
        last, *parts = (dict(self._monomials[each]) for each in (end, *path))
        require(leads_to(dict(start), last, parts, {*ones}), "this path does not lead there")
        steps = [f"(<= {low} {high})" for low, high in zip(path[::2], path[1::2], strict=True)]
        conditions = [f"(< {' '.join(passing)})"] if passing else []
        conditions += [*steps, *(f"(>= {x} 1.0)" for x in ones)]
        self._require(
            call("=>", [*conditions, f"({'<' if is_strict else '<='} {name} {end})"]),
            (monotone, (start, end, frozenset((x, 1) for x in ones), *path)),
            *([(adjoint if is_strict else reaches, passing)] if passing else []),
        )

    def _floors(self, model: Model) -> Iterator[Floor]:
        for monomial, name in self._names.items():
            yield Floor(monomial, name, False)
            for x, y, edge, is_strict in self._edges:
                if model[name] > model[edge]:
                    both = self._product([(x, 1), (name, 1)])
                    yield Floor(both, y, is_strict, (edge, name))

    def _name_divisors(self) -> bool:
        """Once, have the solver put the parts of each conjunction in order too."""
        known = len(self._names)
        for monomial in [] if self._has_divisors else list(self._names):
            choices = ([(x, k) for k in range(min(times, 8) + 1)] for x, times in sorted(monomial))
            for factors in islice(product(*choices), _MOST_DIVISORS):
                self._name(self._product(list(factors)))
        self._has_divisors = True
        return len(self._names) > known
