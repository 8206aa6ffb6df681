"""The sums of a leaf's calls that a law may be wanted for. See `kernel/laws/transcendentals`.

Nothing here bears on soundness, since a law is true of any sum. So floats may choose them.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import combinations, product
from random import Random
from typing import Any, NamedTuple

from bl_verify.base import budget
from bl_verify.kernel.laws.normal_forms import NormalForms
from bl_verify.kernel.laws.polynomials import Monomial, Polynomial
from bl_verify.kernel.laws.transcendentals import coordinates
from bl_verify.logic.terms import COMPARISONS, TRANSCENDENTAL, Op, Term, const, subterms

# The number of each call in it, and its weight.
Weighted = tuple[tuple[int, int], ...]

_ADDITIVE = (Op.ADD, Op.SUB)
_HEAVIEST, _MOST_RELATED, _MOST_HELPERS = 16, 120, 8
_IN_FLOATS: dict[Op, Any] = {
    Op.ADD: lambda x, y: x + y,
    Op.SUB: lambda x, y: x - y,
    Op.MUL: lambda x, y: x * y,
    Op.DIV: lambda x, y: x / y,
    Op.SQRT: lambda x: math.sqrt(abs(x)),
    Op.LOG: lambda x: math.log(abs(x)),
    Op.EXP: math.exp,
    Op.REAL_POW: lambda x, t: abs(x) ** t,
}


class Relations(NamedTuple):
    """The sums whose u is 0 whatever the variables are, and those whose u is another number."""

    zeros: list[Weighted]
    constants: list[Weighted]


class CallsOnCurve:
    """The `calls` of a normalised condition. Its `own` come first, and then some that may help."""

    def __init__(self, root: Term) -> None:
        self.root, self._terms, self._forms = root, subterms(root), NormalForms()
        calls = [term for term in self._terms if term.op in TRANSCENDENTAL]
        bases = [_log(call.args[0]) for call in calls if call.op is Op.REAL_POW]
        self.calls = [*dict.fromkeys([*calls, *bases])]
        self.own = len(self.calls)
        self.are_numbers = not any(term.range for term in subterms(*calls))
        # That suits the solvers better, but says nothing of two negative numbers' quotient.
        self.takes_quotients_apart = True
        helpers = [call for call in dict.fromkeys(self._helpers()) if call not in self.calls]
        self.calls += helpers[: max(_MOST_HELPERS, self.own)]
        self._numbers = {call: at for at, call in enumerate(self.calls)}

    def arguments(self, weighted: Weighted) -> list[Term]:
        """As a law takes them."""
        pairs = (x for at, weight in weighted for x in (const(weight), self.calls[at]))
        return [const(int(self.takes_quotients_apart)), *pairs]

    @cached_property
    def _differences(self) -> list[Polynomial]:
        """Of the sides of each comparison; and each sum that is an operand of something else."""
        found = [Term(Op.SUB, term.args) for term in self._terms if term.op in COMPARISONS]
        others = (term for term in self._terms if term.op not in (*COMPARISONS, *_ADDITIVE))
        found += [arg for term in others for arg in term.args if arg.op in _ADDITIVE]
        return [*dict.fromkeys(map(self._forms.polynomial, budget.paced(found, 20)))]

    @cached_property
    def _ratios(self) -> list[Counter[Term]]:
        """For each comparison of two products, the powers of the factors of their quotient."""
        found = []
        for term in self._terms:
            if term.op in COMPARISONS:
                found.append(powers := _factors(term.args[0]))
                powers.subtract(_factors(term.args[1]))
        for f in self._differences:
            if len(f) == 2:
                found.append(powers := _factors(self._forms.term(((f[0][0], 1),))))
                powers.subtract(_factors(self._forms.term(((f[1][0], 1),))))
        return found

    def _helpers(self) -> Iterator[Term]:
        """The logarithm of a root, of what an exponential is compared with, and of each factor in
        the logarithm of a long product; and `exp(x)` for `exp(x + y)`."""
        yield from (_log(term) for term in self._terms if term.op is Op.SQRT)
        for powers in self._ratios:
            if any(factor.op in (Op.EXP, Op.REAL_POW) for factor in powers):
                yield from (_log(x) for x in powers if x.op not in (Op.EXP, Op.REAL_POW))
        for call in self.calls:
            if call.op is Op.LOG and len(factors := +_factors(call.args[0])) > 2:
                yield from map(_log, factors)
            if call.op is Op.EXP and 1 < len(f := self._forms.polynomial(call.args[0])) <= 3:
                yield from (Term(Op.EXP, (self._forms.term((each,)),)) for each in f)

    @cached_property
    def written(self) -> list[Weighted]:
        """The sums that the condition itself compares: by their u, or by their v."""
        found = [*map(self._by_logarithms, self._differences)]
        by_value = {coordinates(call)[1]: at for call, at in reversed(self._numbers.items())}
        found += [
            _whole({by_value[x]: Fraction(k) for x, k in powers.items() if x in by_value})
            for powers in self._ratios
        ]
        return [each for each in dict.fromkeys(found) if len(each) > 1]

    @property
    def of_products(self) -> list[Weighted]:
        """The sums that tie a call to the logarithms of several factors, which are helpers."""
        factors = {at for at, x in enumerate(self.calls) if at >= self.own and x.op is Op.LOG}
        sums = (*self.written, *self.relations.zeros)
        return [each for each in sums if sum(at in factors for at, _ in each) > 1]

    @cached_property
    def with_a_factor(self) -> list[Weighted]:
        """The sums of logarithms that the condition multiplies by something."""
        groups = (x for f in self._differences for x in self._by_factor(f).values())
        return [each for each in dict.fromkeys(map(_whole, groups)) if len(each) > 1]

    def _by_factor(self, f: Polynomial) -> dict[Monomial, dict[int, Fraction]]:
        groups: dict[Monomial, dict[int, Fraction]] = defaultdict(dict)
        for monomial, c in f:
            for place, atom in enumerate(map(self._forms.atom, monomial)):
                if atom.op is Op.LOG:
                    rest = monomial[:place] + monomial[place + 1 :]
                    groups[rest][self._numbers[atom]] = Fraction(c)
        return groups

    def _by_logarithms(self, f: Polynomial) -> Weighted:
        """Those that have no factor, and the exponents that f has."""
        left, weights = dict(f), self._by_factor(f).get((), {})
        for at, call in enumerate(self.calls[: self.own]):
            u = self._forms.polynomial(call.args[0]) if call.op is Op.EXP else ()
            ratios = {Fraction(left.get(monomial, 0)) / c for monomial, c in u}
            if len(ratios) == 1 and (weight := ratios.pop()):
                weights[at] = weight
                left |= {monomial: 0 for monomial, _ in u}
        return _whole(weights)

    @cached_property
    def relations(self) -> Relations:
        columns = self._sampled(min(len(self.calls), _MOST_RELATED) + 3)[:_MOST_RELATED]
        zeros, constants = list[Weighted](), dict[Weighted, float]()
        for weighted in _dependencies(columns):
            u = sum(weight * columns[at][0] for at, weight in weighted)
            if zero := weighted if abs(u) < 1e-9 else _cancelled(weighted, u, constants):
                zeros.append(zero)
            else:
                constants[weighted] = u
        return Relations(zeros, [*constants])

    def _sampled(self, count: int) -> list[list[float]]:
        """Each call's u at some seeded points. Signs are dropped, so that each point will do."""
        us = [coordinates(call)[0] for call in self.calls]
        terms = subterms(*us, operands=lambda t: t.args if t.op in {*_IN_FLOATS, Op.POW} else ())
        random, rows = Random(0), []
        for _ in range(count):
            values: dict[Term, float] = {}
            for term in budget.paced(terms):
                values[term] = random.uniform(0.1, 0.9)
                with suppress(ArithmeticError, ValueError):
                    if term.op is Op.CONST:
                        values[term] = float(term.value)
                    elif term.op is Op.POW:
                        values[term] = values[term.args[0]] ** term.value
                    elif term.op in _IN_FLOATS:
                        values[term] = _IN_FLOATS[term.op](*(values[x] for x in term.args))
            rows.append([values[u] for u in us])
        return [list(column) for column in zip(*rows, strict=True)]


def negated(weighted: Weighted) -> Weighted:
    return tuple((at, -weight) for at, weight in weighted)


def joined(parts: Iterable[tuple[Weighted, int]]) -> Weighted:
    """The sum of these multiples of sums, or its negation."""
    weights: dict[int, Fraction] = defaultdict(Fraction)
    for weighted, times in parts:
        for at, weight in weighted:
            weights[at] += weight * times
    return _whole(weights)


def _log(x: Term) -> Term:
    return Term(Op.LOG, (x,))


def _factors(root: Term) -> Counter[Term]:
    """With their powers, and without numbers. A conjunction may well be a product too."""
    products = (Op.MUL, Op.DIV, Op.POW, Op.TNORM, Op.POWER)
    powers = Counter({root: 1})
    for term in reversed(subterms(root, operands=lambda t: t.args if t.op in products else ())):
        times = powers.pop(term, 0) if term.op in (*products, Op.CONST) else 0
        signs = (
            (term.value,) if term.op in (Op.POW, Op.POWER) else (1, -1 if term.op is Op.DIV else 1)
        )
        for arg, sign in zip(term.args if times else (), signs, strict=False):
            powers[arg] += times * sign
    return powers


def _whole(weights: dict[int, Fraction]) -> Weighted:
    """In lowest terms, with the first weight above 0. It is empty if a weight would be heavy."""
    found = sorted((at, weight) for at, weight in weights.items() if weight)
    if not found:
        return ()
    scale = math.lcm(*((weight / found[0][1]).denominator for _, weight in found)) / found[0][1]
    whole = tuple((at, int(weight * scale)) for at, weight in found)
    return whole if all(abs(weight) <= _HEAVIEST for _, weight in whole) else ()


def _dependencies(columns: Sequence[list[float]]) -> Iterator[Weighted]:
    """For each column that is a number plus a rational sum of earlier ones, that relation."""
    basis: list[tuple[list[float], dict[int, float]]] = []
    for at, column in enumerate(columns):
        budget.spend(len(basis) * len(column) / 3)
        rest, weights = [x - column[0] for x in column], {at: 1.0}
        for other, its_weights in basis:
            along = sum(x * y for x, y in zip(rest, other, strict=True))
            rest = [x - along * y for x, y in zip(rest, other, strict=True)]
            for earlier, weight in its_weights.items():
                weights[earlier] = weights.get(earlier, 0) - along * weight
        if not math.isfinite(length := math.hypot(*rest)):
            continue
        if length > 1e-9 * math.hypot(*column):
            basis.append(([x / length for x in rest], {k: x / length for k, x in weights.items()}))
        elif (exact := _rational(weights)) and (weighted := _whole(exact)):
            yield weighted


def _rational(weights: dict[int, float]) -> dict[int, Fraction] | None:
    if not all(map(math.isfinite, weights.values())):
        return None
    exact = {at: Fraction(x).limit_denominator(_HEAVIEST) for at, x in weights.items()}
    return exact if all(abs(exact[at] - x) < 1e-7 for at, x in weights.items()) else None


def _cancelled(weighted: Weighted, u: float, constants: dict[Weighted, float]) -> Weighted:
    """A multiple of the sum, with multiples of two of the others at most, whose u is 0."""
    others = [*constants][:_MOST_HELPERS]
    partners = [[(each, k)] for each in others for k in range(-4, 5) if k]
    pairs = ([*x, *y] for x, y in combinations(partners, 2) if x[0][0] != y[0][0])
    for parts, last in product([[], *partners, *(pairs if len(others) < 5 else ())], others):
        budget.spend(20)
        rest = u + sum(k * constants[each] for each, k in parts)
        if found := _rational({0: -rest / constants[last]}):
            top, bottom = found[0].as_integer_ratio()
            scaled = [(each, k * bottom) for each, k in [(weighted, 1), *parts]]
            if zero := joined([*scaled, (last, top)]):
                return zero
    return ()
