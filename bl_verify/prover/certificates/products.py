"""Choosing products of inequalities: those that a model breaks, and their like at other indices.

Each is true whatever its factors are, so no choice here bears on soundness. Those that bring in no
new monomial come first, since they soon run dry.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from fractions import Fraction
from functools import cache, reduce
from itertools import combinations, product
from math import prod
from operator import mul

from bl_verify.base import budget
from bl_verify.kernel.certificates.inequalities import (
    Literal,
    Monomial,
    Polynomial,
    Summands,
    number,
)
from bl_verify.kernel.certificates.meanings import Meanings
from bl_verify.logic.instances import family_of
from bl_verify.logic.terms import Op, Term
from bl_verify.logic.variables import UNIT_INTERVAL
from bl_verify.prover.certificates.arithmetic import Arithmetic
from bl_verify.prover.certificates.thresholds import thresholds

Factors = tuple[Summands, Summands]
# For a monomial that is split into a part and the rest, pairs of factors whose product holds it.
Source = Callable[[Monomial, Monomial], Iterable[Factors]]
# The signs of two factors, and whether neither is 0.
Signs = tuple[int, int, bool]

_HIGHEST_DEGREE, _LONGEST, _FEW, _SHORT, _ROUNDS_TO_GROW = 6, 250, 12, 3, 6
# The simplex's values are rounded to whole units, so this many of them count as none.
_NOISE = 1 << 12


def _merged(one: Monomial, other: Monomial) -> Monomial:
    return tuple(sorted(one + other))


def _without(monomial: Monomial, unknown: int) -> Monomial:
    at = monomial.index(unknown)
    return monomial[:at] + monomial[at + 1 :]


def _less(monomial: Monomial, other: Monomial, times: int | Fraction = 1) -> Summands:
    return Polynomial([(monomial, 1), (other, -times)]).primitive()


def _ends(monomial: Monomial) -> list[Summands]:
    return [((monomial, 1),), (((), -1), (monomial, 1))]


def _role(term: Term, depth: int = 2) -> Hashable:
    """What a term looks like with its indices left out."""
    if term.range is UNIT_INTERVAL or term.op is Op.ELEMENT:
        return family_of(term)
    return term.range or term.op, *(_role(x, depth - 1) for x in term.args[-2:] if depth)


class Products:
    def __init__(self, meanings: Meanings, arithmetic: Arithmetic) -> None:
        self.meanings, self.arithmetic, self.atoms = meanings, arithmetic, arithmetic.atoms
        self._made: set[int] = set()
        self._done: set[tuple[Factors, Signs]] = set()
        self._round = 0

    def broken(self, terms: Iterable[Term]) -> list[tuple[int, int, int]]:
        """Pairs of literals, each with its product. The last model breaks some of these."""
        self._round += 1
        self._survey()
        self._hold_at(thresholds(terms, self.meanings))
        before = len(self.atoms.atoms)
        lemmas = []
        for (f, g), (left, right, is_strict) in self._chosen():
            pair = self._literal(f, left, is_strict), self._literal(g, right, is_strict)
            lemmas.append((*pair, self.atoms.number(self.atoms.product(*pair))))
        self._made.update(range(before + 1, len(self.atoms.atoms) + 1))
        return lemmas

    def is_derived(self, literal: int) -> bool:
        """Whether it is a guess at what follows from the facts."""
        summands, _ = self.atoms.inequality(literal)
        return summands in self.derived or tuple((m, -c) for m, c in summands) in self.derived

    def _survey(self) -> None:
        self._values = self.arithmetic.scaled_model()
        self._terms = [term for term, _ in self.meanings.unknowns]
        self._roles = cache(lambda m: frozenset(_role(self._terms[at]) for at in m))
        self._splits = {m: list(self._splits_of(m)) for m in self._values if len(m) > 1}
        self._cofactors: dict[Monomial, list[Monomial]] = defaultdict(list)
        for splits in self._splits.values():
            for part, rest in splits:
                self._cofactors[rest].append(part)
        self._facts: dict[Monomial, list[Summands]] = defaultdict(list)
        self._results: dict[Monomial, list[Summands]] = defaultdict(list)
        for atom, summands in self.atoms.atoms.items():
            if isinstance(summands, tuple) and len(summands) <= _LONGEST:
                for monomial, _ in summands:
                    (self._results if atom in self._made else self._facts)[monomial].append(
                        summands
                    )

    def _hold_at(self, levels: dict[int, list[Polynomial]]) -> None:
        """From `r * x = y` and `r >= 0.8` come `(r - 0.8) * x`, and the fact `0.8 * x - y`."""
        self._held: dict[Monomial, list[Factors]] = defaultdict(list)
        self.derived: dict[Summands, None] = {}
        for fact in dict.fromkeys(f for facts in self._facts.values() for f in facts):
            for unknown in dict.fromkeys(at for m, _ in fact for at in m if at in levels):
                own = [(m, c) for m, c in fact if unknown in m]
                slope = Polynomial((_without(m, unknown), c) for m, c in own)
                is_linear = not any(unknown in m for m, _ in slope)
                for level in levels[unknown] if is_linear else ():
                    excess = Polynomial([((unknown,), 1)]) - level
                    if any(m for m, _ in slope):
                        self._held[own[-1][0]].append((excess.primitive(), slope.primitive()))
                    rest = (Polynomial(fact) - excess * slope).primitive()
                    if 1 < len(rest) <= _SHORT:
                        self.derived[rest] = None
        self._derived: dict[Monomial, list[Summands]] = defaultdict(list)
        for fact in self.derived:
            for monomial, _ in fact:
                self._derived[monomial].append(fact)

    def _chosen(self) -> list[tuple[Factors, Signs]]:
        suspects = list(self._splits)
        own = [monomial for monomial in suspects if self._facts[monomial]]
        found = self._from([self._at_ends, self._times_facts], suspects)
        found += self._from([self._at_thresholds], own, new=_LONGEST)
        found += self._from([self._times_derived, self._side_by_side], own, new=1)
        if not found:
            found = self._from([self._with_common_factor, self._two_facts], suspects)
        if found and self._round % _ROUNDS_TO_GROW:
            return found
        found += self._from([self._cleared], own, new=_LONGEST)
        found += self._from([self._times_facts, self._squares], own, new=1)
        found += self._from([self._completed_squares], own, new=3)
        return (
            found
            or self._from([self._times_results], suspects)
            or self._from([self._crosswise], own, new=1)
            or self._from([self._times_facts], suspects, new=1)
            or self._from([self._times_facts, self._two_facts], own, new=_LONGEST)
            or self._from([self._tangents], suspects, new=2)
        )

    def _from(
        self, sources: list[Source], monomials: list[Monomial], new: int = 0
    ) -> list[tuple[Factors, Signs]]:
        """A lemma may bring in so many `new` monomials."""
        seen: set[Factors] = set()
        alike: dict[Hashable, list[Factors]] = defaultdict(list)
        for monomial in budget.paced(monomials, 5):
            for split, source in product(self._splits[monomial], sources):
                for f, g in source(*split):
                    if (f, g) not in seen and (g, f) not in seen:
                        seen.add((f, g))
                        if self._fits(f, g, split, new):
                            alike[self._pattern(f), self._pattern(g)].append((f, g))
        budget.spend(20 * len(seen))
        found = [
            (factors, signs)
            for group in alike.values()
            for signs in dict.fromkeys(filter(None, map(self._broken, group)))
            for factors in group
            if (factors, signs) not in self._done
        ]
        self._done.update(found)
        return found

    def _fits(self, f: Summands, g: Summands, split: tuple[Monomial, ...], new: int) -> bool:
        highest = max(_HIGHEST_DEGREE, sum(map(len, split)))
        for (m, _), (n, _) in product(f, g):
            monomial = _merged(m, n)
            is_new = monomial not in self._values and monomial not in split
            if is_new and ((new := new - 1) < 0 or len(monomial) > highest):
                return False
        return True

    def _pattern(self, f: Summands) -> Hashable:
        return frozenset((self._roles(monomial), len(monomial), c) for monomial, c in f)

    def _true_value(self, monomial: Monomial) -> int:
        factors = (self._values.get((at,), 0) for at in monomial)
        return prod(factors) // int(self.arithmetic.unit ** (len(monomial) - 1))

    def _value(self, monomial: Monomial) -> int:
        known = self._values.get(monomial)
        return self._true_value(monomial) if known is None else known

    def _sign(self, summands: Iterable[tuple[Monomial, int]]) -> int:
        total = noise = 0
        for monomial, c in summands:
            total, noise = total + c * self._value(monomial), max(noise, abs(c))
        return 0 if abs(total) <= _NOISE * noise else 1 if total > 0 else -1

    def _broken(self, factors: Factors) -> Signs | None:
        """The signs of the factors, if the model gives their product another."""
        f, g = factors
        x, y = self._sign(f), self._sign(g)
        z = self._sign((_merged(m, n), c * d) for m, c in f for n, d in g)
        if z == x * y:
            return None
        if not z:
            return x, y, True
        return x or -z * (y or 1), y or -z * (x or -z), False

    def _literal(self, f: Summands, sign: int, is_strict: bool) -> int:
        signed = Polynomial(f) * number(-sign if is_strict else sign)
        return self.atoms.number(Literal(signed, not is_strict))

    def _splits_of(self, monomial: Monomial) -> Iterator[tuple[Monomial, Monomial]]:
        for size in range(1, len(monomial)):
            for part in dict.fromkeys(combinations(monomial, size)):
                rest = list(monomial)
                for each in part:
                    rest.remove(each)
                if 1 in (size, len(rest)) or {part, tuple(rest)} <= self._values.keys():
                    yield part, tuple(rest)

    def _at_ends(self, part: Monomial, rest: Monomial) -> Iterable[Factors]:
        """McCormick's, for factors in [0,1]."""
        return product(_ends(part), _ends(rest))

    def _times_facts(self, part: Monomial, rest: Monomial) -> Iterable[Factors]:
        """With `E <= M` somewhere, S * E is held against S * M."""
        return product(self._facts[part][: 2 * _FEW], _ends(rest))

    def _at_thresholds(self, part: Monomial, rest: Monomial) -> Iterable[Factors]:
        return self._held[_merged(part, rest)]

    def _times_derived(self, part: Monomial, rest: Monomial) -> Iterable[Factors]:
        return product(self._derived[part][:_FEW], _ends(rest)[:1])

    def _times_results(self, part: Monomial, rest: Monomial) -> Iterable[Factors]:
        """A third factor, for an earlier product."""
        return product(self._results[part][: 4 * _FEW], _ends(rest))

    def _two_facts(self, part: Monomial, rest: Monomial) -> Iterable[Factors]:
        return product(self._facts[part][:_FEW], self._facts[rest][:_FEW])

    def _with_common_factor(self, part: Monomial, rest: Monomial) -> Iterable[Factors]:
        """x * z against y * z."""
        others = [other for other in self._cofactors[rest] if other != part][:_FEW]
        return product([_less(part, other) for other in others], _ends(rest))

    def _side_by_side(self, part: Monomial, rest: Monomial) -> Iterator[Factors]:
        """x * z against y * w, by way of y * z, where the claim speaks of x - y."""
        for fact in self._facts[part] if len(part) == 1 else ():
            slope = dict(fact)[part]
            for other in (m for m, c in fact if len(fact) == 2 and c == -slope and m > part):
                for its_rest in self._cofactors[other]:
                    kinds = [
                        [self._terms[at].op for at in m] for m in (part + rest, other + its_rest)
                    ]
                    is_alike = kinds[0] == kinds[1] and its_rest not in (rest, part)
                    if is_alike and self._facts[_merged(other, its_rest)]:
                        yield from product([_less(part, other)], _ends(rest))
                        yield from product([_less(rest, its_rest)], _ends(other))

    def _crosswise(self, part: Monomial, rest: Monomial) -> Iterator[Factors]:
        """The same for any x and y."""
        alike = (m for m in self._splits if len(m) == 2 and self._facts[m] and rest[0] not in m)
        for monomial in [*alike][: 2 * _FEW] if len(part) == len(rest) == 1 else ():
            for other, _ in self._splits[monomial]:
                if other != part:
                    yield _less(part, other), ((rest, 1),)

    def _squares(self, part: Monomial, rest: Monomial) -> Iterator[Factors]:
        """(x - y)**2, where x**2 is there."""
        if part != rest and _merged(part, part) in self._values:
            yield _less(part, rest), _less(part, rest)

    def _completed_squares(self, part: Monomial, rest: Monomial) -> Iterator[Factors]:
        """(x - 1/2)**2 * z, where a fact has (x**2 - x) * z."""
        x, whole = part, _merged(part, rest)
        for fact in self._facts[whole] if len(x) == 1 and x[0] in rest else ():
            if linear := dict(fact).get(rest):
                root = Polynomial([(x, 2 * dict(fact)[whole]), ((), linear)])
                yield root.primitive(), root.primitive()
                if others := _without(rest, x[0]):
                    yield (root * root).primitive(), ((others, 1),)

    def _cleared(self, part: Monomial, rest: Monomial) -> Iterator[Factors]:
        """A comparison of quotients times their divisors, and each quotient times the others."""
        value = self.meanings.value
        is_quotient = len(part) == 1 and self._terms[part[0]].op is Op.DIV
        for fact in self._facts[part] if is_quotient else ():
            terms = (self._terms[m[0]] for m, _ in fact if len(m) == 1)
            quotients = {t: value(t.args[1]).primitive() for t in terms if t.op is Op.DIV}
            divisors = list(dict.fromkeys(quotients.values()))
            if len(divisors) <= 2 and not any(len(m) > 1 and part[0] in m for m, _ in fact):
                yield fact, reduce(mul, map(Polynomial, divisors)).primitive()
                yield from combinations(divisors, 2)
                for term, own in quotients.items():
                    x, y = map(value, term.args)
                    yield from (
                        ((value(term) * y - x).primitive(), d) for d in divisors if d != own
                    )

    def _tangents(self, part: Monomial, rest: Monomial) -> Iterable[Factors]:
        """The planes through a simple point near the model."""
        near = (Fraction(self._value(m), self.arithmetic.unit) for m in (part, rest))
        f, g = (
            _less(m, (), x.limit_denominator(self._round + 2))
            for m, x in zip((part, rest), near, strict=True)
        )
        return [(f, g), *product([f], _ends(rest))]
