"""Terms for the unknowns of a pattern, with which it equals a given term."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from fractions import Fraction
from itertools import combinations

from bl_verify.base import budget
from bl_verify.kernel.laws.polynomials import Monomial, Polynomial, combined, merged, minus, scaled
from bl_verify.logic.binders import BINDERS
from bl_verify.logic.folds import is_whole
from bl_verify.logic.instances import family_of, indices_of
from bl_verify.logic.terms import ONE, ZERO, Op, Term, apply, const, substitute, subterms
from bl_verify.logic.variables import WHOLES
from bl_verify.prover.matching.spelling import COMMUTATIVE, Spellings

# A pattern, and the term that it is to equal.
Equation = tuple[Term, Term]
Assignment = dict[Term, Term]
# An equation as `sum(coefficient * unknown) = rest`.
_Affine = tuple[dict[Term, Polynomial], Polynomial]
_MOST_SPLIT, _MOST_COLUMNS = 4, 60
_STEPS_A_TRY, _STEPS_A_SYSTEM = 10, 300


class Daring(IntEnum):
    """How far matching goes. Each level also does what those before it do."""

    SOLVING = 0  # By shape, and by linear equations whose solutions are polynomials.
    GUESSING = 1  # Where that leaves a choice, an unknown takes a part of the given term.
    DIVIDING = 2  # A solution may be a quotient.


class Wildcards:
    """Solves equations in these variables."""

    def __init__(self, variables: Sequence[Term], spelled: Spellings, daring: Daring) -> None:
        self._variables, self._spelled, self._daring = variables, spelled, daring
        self._within: dict[Term, list[Term]] = {}
        self._filled: dict[tuple[Term | None, ...], Term] = {}

    def within(self, term: Term) -> list[Term]:
        if term not in self._within:
            parts = {*subterms(term)}
            self._within[term] = [x for x in self._variables if x in parts]
        return self._within[term]

    def solutions(self, equations: Sequence[Equation], known: Assignment) -> Iterator[Assignment]:
        """Each extends what is known. It may leave open an unknown that does not matter."""
        budget.check(_STEPS_A_TRY)
        known, waiting = dict(known), []
        for pattern, given in equations:
            if pattern not in self._variables:
                waiting.append((pattern, given))
            elif not (pattern in known or self._may_be(given)) or self._spelled(
                known.setdefault(pattern, given)
            ) is not self._spelled(given):
                return
        left = []
        for pattern, given in waiting:
            if self.within(pattern := self._at(pattern, known)):
                left.append((pattern, given))
            elif self._spelled(pattern) is not self._spelled(given):
                return
        if not left:
            yield known
            return
        for operands in _by_shape(*left[0]):
            yield from self.solutions([*operands, *left[1:]], known)
        for values in self._by_arithmetic(left):
            if all(map(self._may_be, values.values())):
                yield from self.solutions(left, known | values)
        if self._daring is Daring.DIVIDING and len(left) == 1:
            yield from (known | values for values in self._by_dividing(left[0]))

    def _may_be(self, value: Term) -> bool:
        if self._variables[0].range is WHOLES:
            return is_whole(value)
        return value.op is not Op.CONST or 0 <= value.value <= 1

    def _at(self, pattern: Term, known: Assignment) -> Term:
        if (key := (pattern, *map(known.get, self.within(pattern)))) not in self._filled:
            self._filled[key] = substitute(pattern, known)
        return self._filled[key]

    def _by_arithmetic(self, equations: list[Equation]) -> Iterator[Assignment]:
        systems = [self._affine(each) for each in equations]
        unknowns = self.within(equations[0][0])
        if values := self._solved([each for each in systems if each]):
            yield values
        elif systems[0] and len(systems[0][0]) == 1:
            yield from self._by_one_part(*systems[0])
        if self._daring >= Daring.GUESSING and unknowns[1:]:
            for x in unknowns if len(unknowns) == 2 else unknowns[:1]:
                yield from ({x: value} for value in self._parts(x, equations[0], systems[0]))

    def _affine(self, equation: Equation) -> _Affine | None:
        budget.check(_STEPS_A_SYSTEM)
        atom, coefficients = self._spelled.forms.atom, defaultdict(list)
        pattern, given = map(self._spelled.polynomial, equation)
        rest = []
        for monomial, c in minus(pattern, given):
            match [at for at in monomial if self.within(atom(at))]:
                case []:
                    rest.append((monomial, -c))
                case [at] if atom(at) in self._variables:
                    coefficients[atom(at)].append((tuple(k for k in monomial if k != at), c))
                case _:
                    return None
        return {x: combined(parts) for x, parts in coefficients.items()}, combined(rest)

    def _solved(self, system: list[_Affine]) -> Assignment | None:
        """Each unknown is a sum of monomials, whose multiples come from comparing coefficients."""
        unknowns = [x for x in self._variables if any(x in each for each, _ in system)]
        quotients = (
            _quotient(m, k)
            for each, rest in system
            for f in each.values()
            for k, _ in f
            for m, _ in rest
        )
        monomials = sorted({m for m in quotients if m is not None}, key=lambda m: (len(m), m))
        columns = [(x, m) for m in monomials for x in unknowns]
        if not unknowns or len(columns) > _MOST_COLUMNS:
            return None
        rows: dict[tuple[int, Monomial], dict[int, Fraction]] = defaultdict(dict)
        for number, (coefficients, rest) in enumerate(system):
            for at, (x, m) in enumerate(columns):
                for k, c in coefficients.get(x, ()):
                    rows[number, merged(m, k)][at] = Fraction(c)
            for m, c in rest:
                rows[number, m][len(columns)] = Fraction(c)
        if (multiples := _eliminated(list(rows.values()), len(columns))) is None:
            return None
        return {
            x: self._spelled.written(
                combined((columns[at][1], c) for at, c in multiples.items() if columns[at][0] is x)
            )
            for x in unknowns
        }

    def _by_one_part(
        self, coefficients: dict[Term, Polynomial], rest: Polynomial
    ) -> Iterator[Assignment]:
        """Where divisors cancel, not all coefficients compare. Those of one monomial still may."""
        ((x, f),) = coefficients.items()
        for monomial, c in f if self._spelled.has_divisors(rest) else ():
            if monomial and (share := _multiples_of(monomial, rest)):
                yield {x: self._spelled.written(scaled(1 / Fraction(c), share))}

    def _parts(self, x: Term, equation: Equation, system: _Affine | None) -> list[Term]:
        """What an unknown may be: a share of a sum that it is in, or else a factor or a number."""
        forms = self._spelled.forms
        if system:
            coefficients, rest = system
            if [monomial for monomial, _ in coefficients.get(x, ())] == [()]:
                share = scaled(1 / Fraction(coefficients[x][0][1]), rest[:_MOST_SPLIT])
                sums = (each for k in range(1, len(rest)) for each in combinations(share, k))
                return [self._spelled.written(each) for each in sums]
        pattern, given = map(self._spelled.polynomial, equation)
        atoms = [forms.atom(at) for monomial, _ in pattern for at in monomial]
        if any(self.within(each) and each not in self._variables for each in atoms):
            return []
        numbers = [const(c) for _, c in given if 0 < c < 1]
        factors = [forms.atom(at) for monomial, _ in given for at in monomial]
        return list(dict.fromkeys([*numbers, *factors, ZERO, ONE]))

    def _by_dividing(self, equation: Equation) -> Iterator[Assignment]:
        coefficients, rest = self._affine(equation) or ({}, ())
        if len(coefficients) == 1 and not self._solved([(coefficients, rest)]):
            term = self._spelled.written
            yield {x: apply(Op.DIV, term(rest), term(f)) for x, f in coefficients.items()}


def _by_shape(pattern: Term, given: Term) -> Iterator[list[Equation]]:
    """Equations between their operands, if they have the same operation."""
    operands = indices_of(given) or given.args
    if head_of(pattern) == head_of(given) and pattern.op not in BINDERS:
        for args in (operands, operands[::-1])[: 1 + (pattern.op in COMMUTATIVE)]:
            yield list(zip(pattern.args, args, strict=True))


def head_of(term: Term) -> tuple[object, ...]:
    """What two terms share if they differ only in their operands or their indices."""
    if indices := indices_of(term):
        return Op.ELEMENT, family_of(term), len(indices)
    return term.op, term.value, len(term.args)


def _quotient(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    rest = list(monomial)
    for atom in divisor:
        if atom not in rest:
            return None
        rest.remove(atom)
    return tuple(rest)


def _multiples_of(divisor: Monomial, f: Polynomial) -> Polynomial:
    """The part of a polynomial that has this factor, divided by it."""
    quotients = ((_quotient(monomial, divisor), c) for monomial, c in f)
    return combined((monomial, c) for monomial, c in quotients if monomial is not None)


def _eliminated(rows: list[dict[int, Fraction]], last: int) -> dict[int, Fraction] | None:
    """A solution that uses the earliest columns. The `last` column has the right-hand sides."""
    pivots: dict[int, dict[int, Fraction]] = {}
    for row in rows:
        while row and (lead := min(row)) in pivots:
            budget.check(_STEPS_A_TRY * len(row))
            pivot, times = pivots[lead], row[lead] / pivots[lead][lead]
            row = {k: c for k in row | pivot if (c := row.get(k, 0) - times * pivot.get(k, 0))}
        if row:
            pivots[min(row)] = row
    if last in pivots:
        return None
    found: dict[int, Fraction] = {}
    for lead, row in sorted(pivots.items(), reverse=True):
        others = sum(c * found.get(k, 0) for k, c in row.items())
        found[lead] = (row.get(last, 0) - others) / row[lead]
    return found
