"""A normal form for polynomials in sums.

Each term is multiplied out. A sum is taken monomial by monomial, and what does not depend on its
index is taken out. Sums of sums become one sum over several indices, whose order does not matter.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import count, islice, permutations
from math import inf

from bl_verify.base import budget
from bl_verify.base.errors import TooLarge
from bl_verify.kernel.laws.folds import ends, require_indices
from bl_verify.kernel.laws.normal_forms import NormalForms
from bl_verify.kernel.laws.polynomials import (
    Coefficient,
    Monomial,
    Polynomial,
    combined,
    constant,
    minus,
    scaled,
    single,
)
from bl_verify.kernel.laws.ring import product
from bl_verify.kernel.rejection import require
from bl_verify.kernel.sequents import at_most
from bl_verify.logic.folds import Fold, IndexRange, is_simple_fold, is_whole
from bl_verify.logic.terms import (
    BOOLEAN,
    ONE,
    ZERO,
    Op,
    Term,
    all_of,
    apply,
    chain,
    substitute,
    subterms,
    var,
)
from bl_verify.logic.variables import WHOLES

Ends = tuple[Term, Term]
_RING = {Op.ADD, Op.SUB, Op.NEG, Op.MUL, Op.DIV, Op.IF, Op.AND, Op.OR, Op.NOT}
_HIGHEST_POWER, _MOST_ORDERS, NEAR = 8, 24, 4
# The monomials that one may become at other indices; and the indices of one sum.
_MOST_RENAMED, _MOST_BOUND = 1_000, 32
_ONE = constant(1)


def is_sum(term: Term) -> bool:
    return is_simple_fold(term) and term.value.op is Op.ADD


def throughout(spans: Sequence[IndexRange], condition: Term) -> Term:
    """That it holds at all of these indices. Leaving out one that it lacks makes it no weaker."""
    for span in reversed(spans):
        if span.variable in subterms(condition):
            condition = Fold(Op.AND, (span,), condition).closed()
    return condition


class SumRing:
    """Atoms are numbered from 1, and -k is the reciprocal of k. A condition counts as 1 or 0.

    Each of its indices belongs to one range. If all of the `needs` hold, a term is equal to its
    polynomial wherever those indices are in their ranges. It makes only so many monomials as it
    has `room` for.
    """

    def __init__(self, forms: NormalForms, room: float = inf) -> None:
        self.forms, self._room = forms, room
        self.needs: dict[Term, None] = {}
        self.spans: dict[Term, IndexRange] = {}
        self.ranges: list[Ends] = []
        # By atom: the indices that it depends on; for a sum, those that it binds, and its member.
        self.indices: list[tuple[Term, ...]] = [()]
        self.sums: dict[int, tuple[tuple[Term, ...], Monomial]] = {}
        self.tests: dict[int, Term] = {}
        self._terms: dict[int, Term] = {}
        self._numbers: dict[Hashable, int] = {}
        self._polynomials: dict[Term, Polynomial] = {}
        self._renamed: dict[tuple[int, tuple[Term, ...]], Polynomial] = {}
        self._cancelled: set[int] = set()

    def index(self, span: Ends, taken: Collection[Term] = ()) -> Term:
        """The first index of this range that is not taken."""
        self.ranges += [] if span in self.ranges else [span]
        names = (var(f"#sum{self.ranges.index(span)}.{at}", WHOLES) for at in count())
        index = next(each for each in names if each not in taken)
        self.spans.setdefault(index, IndexRange(index, *span))
        return index

    def indices_in(self, *terms: Term) -> tuple[Term, ...]:
        return tuple(part for part in subterms(*terms) if part in self.spans)

    def _need(self, condition: Term) -> None:
        spans = [self.spans[index] for index in self.indices_in(condition)]
        self.needs[throughout(spans, condition)] = None

    def _counted(self, f: Polynomial) -> Polynomial:
        self._room -= 1 + len(f)
        if self._room < 0:
            raise TooLarge("a sum is too long to multiply out")
        return f

    def term(self, atom: int) -> Term:
        if atom < 0:
            return Term(Op.DIV, (ONE, self.term(-atom)))
        if atom not in self._terms:
            bound, member = self.sums[atom]
            total = chain(Op.MUL, map(self.term, member))
            for index in reversed(bound):
                total = Fold(Op.ADD, (self.spans[index],), total).closed()
            self._terms[atom] = self.forms.canonical(total)
        return self._terms[atom]

    def _atom(self, term: Term, key: Hashable = None) -> Polynomial:
        """Terms with the same key and the same indices must be equal."""
        indices = self.indices_in(term := self.forms.canonical(term))
        if (key := (key or term, frozenset(indices))) not in self._numbers:
            self._numbers[key], self._terms[len(self.indices)] = len(self.indices), term
            self.indices.append(indices)
        return single((self._numbers[key],))

    def polynomial(self, root: Term) -> Polynomial:
        known = self._polynomials

        def operands(term: Term) -> tuple[Term, ...]:
            return term.args if term not in known and self._opens(term) else ()

        for term in () if root in known else subterms(root, operands=operands):
            if term not in known:
                args = [known[arg] for arg in operands(term)]
                known[term] = self._counted(self._expanded(term, args))
        return known[root]

    def _opens(self, term: Term) -> bool:
        return term.op in _RING or (term.op is Op.POW and 0 <= term.value <= _HIGHEST_POWER)

    def _expanded(self, term: Term, args: list[Polynomial]) -> Polynomial:
        tests = term.args if term.op in BOOLEAN else term.args[: term.op is Op.IF]
        require(all(test.is_condition for test in tests), "this is no condition")
        match term.op, args:
            case Op.CONST, _:
                return constant(term.value)
            case Op.ADD, [f, g]:
                return combined([*f, *g])
            case Op.SUB, [f, g]:
                return minus(f, g)
            case Op.NEG, [f]:
                return scaled(-1, f)
            case Op.MUL | Op.AND, [f, g]:
                return self.times(f, g)
            case Op.POW, [f]:
                return reduce(self.times, [f] * term.value, _ONE)
            case Op.DIV, [f, g]:
                return self.times(f, self._reciprocal(term.args[1], g))
            case Op.IF, [test, f, g]:
                return combined([*self.times(test, minus(f, g)), *g])
            case Op.OR, [f, g]:
                return minus(combined([*f, *g]), self.times(f, g))
            case Op.NOT, [f]:
                return minus(_ONE, f)
        if term.is_condition:
            return self._test(term)
        return self._sum(term) if is_sum(term) else self._atom(term)

    def _reciprocal(self, term: Term, f: Polynomial) -> Polynomial:
        """That of 0 is 0."""
        if len(f) > 1:
            return self._atom(Term(Op.DIV, (ONE, term)), ("1 over", f))
        return combined((tuple(-k for k in reversed(m)), 1 / Fraction(c)) for m, c in f)

    def _test(self, test: Term) -> Polynomial:
        """A comparison is said with `=` or `<=`. Of two on whole numbers, one stands for both."""
        key: Hashable = None
        match test:
            case Term(Op.GE | Op.GT as op, (x, y)):
                return self._test(Term(Op.LE if op is Op.GE else Op.LT, (y, x)))
            case Term(Op.NE | Op.LT as op, (x, y)):
                return minus(_ONE, self._test(Term(Op.EQ if op is Op.NE else Op.LE, (y, x))))
            case Term(Op.EQ | Op.LE as op, (x, y)):
                margin = minus(self.polynomial(y), self.polynomial(x))
                number = dict(margin).get((), 0)
                if not any(monomial for monomial, _ in margin):
                    return constant(int(number == 0 if op is Op.EQ else number >= 0))
                if op is Op.LE and number >= 0 and is_whole(x) and is_whole(y):
                    return minus(_ONE, self._test(at_most(apply(Op.ADD, y, ONE), x)))
                key = op.name, min(margin, scaled(-1, margin)) if op is Op.EQ else margin
        (((atom,), _),) = found = self._atom(Term(Op.IF, (test, ONE, ZERO)), key)
        self.tests.setdefault(atom, self._terms[atom].args[0])
        return found

    def times(self, f: Polynomial, g: Polynomial) -> Polynomial:
        return combined((self.reduced(m), c) for m, c in self._counted(product(f, g)))

    def reduced(self, monomial: Iterable[int]) -> Monomial:
        """An atom cancels its reciprocal, and a test is its own square."""
        found: list[int] = []
        for atom in monomial:
            if -atom in found:
                found.remove(-atom)
                if abs(atom) not in self._cancelled:
                    self._cancelled.add(abs(atom))
                    self._need(apply(Op.NE, self.term(abs(atom)), ZERO))
            elif not (atom in self.tests and atom in found):
                found.append(atom)
        return tuple(sorted(found))

    def near(self, first: Term, last: Term) -> Ends:
        """The first range that was met whose ends are these, give or take a few indices."""
        for known in self.ranges:
            gaps = map(self.forms.offset, known, (first, last))
            if all(gap is not None and abs(gap) <= NEAR for gap in gaps):
                return known
        return first, last

    def _sum(self, term: Term) -> Polynomial:
        """A short one is written out. Any other is taken over a known range, and put right."""
        first, last = ends(term)
        require_indices(first, last)
        plus, gap = self.forms.plus, self.forms.offset(last, first)
        if gap is not None and gap < NEAR:
            budget.check()
            members = (Fold.of(term, [plus(first, at)]).body for at in range(gap + 1))
            return combined(part for each in members for part in self.polynomial(each))
        if outer := self.indices_in(first, last):
            _, start, stop = self.spans[outer[0]]
            self._need(all_of([at_most(start, first), at_most(last, stop)]))
        else:
            start, stop = self.near(first, last)
        index = self.index((start, stop), self.indices_in(term))
        body = Fold.of(term, [index]).body
        if outer:
            tests = [at_most(first, index)] * (first is not start)
            tests += [at_most(index, last)] * (last is not stop)
            body = apply(Op.IF, all_of(tests), body, ZERO)
        parts = [*self.summed(self.polynomial(body), index)]
        if not outer and (start, stop) != (first, last):
            self._need(all_of([at_most(first, plus(last, 1)), at_most(start, plus(stop, 1))]))
            for low, high in ((first, start), (plus(stop, 1), plus(last, 1))):
                gap = self.forms.offset(high, low) or 0
                for at in range(min(gap, 0), max(gap, 0)):
                    member = self.polynomial(Fold.of(term, [plus(low, at)]).body)
                    parts += scaled(1 if gap > 0 else -1, member)
        return combined(parts)

    def summed(self, f: Polynomial, index: Term) -> Polynomial:
        return combined((m, c * d) for monomial, c in f for m, d in self._summed(monomial, index))

    def _summed(self, monomial: Monomial, index: Term) -> Polynomial:
        span = self.spans[index]
        inner = [atom for atom in monomial if index in self.indices[abs(atom)]]
        if not inner:
            self._need(at_most(ZERO, length := self.forms.length(span)))
            return self.times(single(monomial), self.polynomial(length))
        for test in filter(None, map(self.tests.get, inner)):
            for one, other in permutations(test.args) if test.op is Op.EQ else ():
                if one is index and other in self.spans and self.spans[other][1:] == span[1:]:
                    return self.renamed(monomial, {index: other})
                if one is index and is_whole(other) and not self.indices_in(other):
                    gaps = self.forms.offset(other, span.first), self.forms.offset(span.last, other)
                    if any(gap is not None and gap < 0 for gap in gaps):
                        return ()
                    self._need(all_of([at_most(span.first, other), at_most(other, span.last)]))
                    return self.renamed(monomial, {index: other})
        rest = (atom for atom in monomial if atom not in inner)
        return single(self.reduced([*rest, self._joined(inner, index)]))

    def _joined(self, atoms: list[int], index: Term) -> int:
        """The sum of their product over this index, and over those of the sums among them."""
        free = [*dict.fromkeys(x for k in atoms for x in self.indices[abs(k)] if x is not index)]
        bound, factors = [index], list[int]()
        for atom in atoms:
            own, member = self.sums.get(atom, ((), (atom,)))
            new, member = self.moved(own, member, [*free, *bound])
            bound, factors = [*bound, *new], [*factors, *member]
        if len(bound) > _MOST_BOUND:
            raise TooLarge("a sum has too many indices")
        orders = islice(permutations(bound), _MOST_ORDERS)
        new, member = min((self.moved(x, factors, free) for x in orders), key=lambda x: x[1])
        if (key := (frozenset(new), member)) not in self._numbers:
            self._numbers[key], self.sums[len(self.indices)] = len(self.indices), (new, member)
            self.indices.append(tuple(free))
        return self._numbers[key]

    def moved(
        self, indices: Sequence[Term], monomial: Sequence[int], taken: Sequence[Term]
    ) -> tuple[tuple[Term, ...], Monomial]:
        """In place of these indices, the first ones that are not taken; and the monomial then."""
        new: list[Term] = []
        for old in indices:
            new.append(self.index(self.spans[old][1:], [*taken, *new]))
        ((found, coefficient),) = self.renamed(monomial, dict(zip(indices, new, strict=True)))
        require(coefficient == 1, "a product has become another")
        return tuple(new), found

    def renamed(self, monomial: Sequence[int], values: Mapping[Term, Term]) -> Polynomial:
        """With these for its indices. They must be in the same ranges."""
        budget.spend(4 * len(monomial))
        found: Collection[tuple[Monomial, Coefficient]] = _ONE
        for atom in monomial:
            old = self.indices[abs(atom)]
            if (key := (atom, tuple(values.get(x, x) for x in old))) not in self._renamed:
                self._renamed[key] = (
                    single((atom,))
                    if key[1] == old
                    else self.polynomial(substitute(self.term(atom), values))
                )
            if len(found) * len(self._renamed[key]) > _MOST_RENAMED:
                raise TooLarge("a product is too long to multiply out")
            found = [(m + k, c * d) for m, c in found for k, d in self._renamed[key]]
        return self._counted(combined((self.reduced(m), c) for m, c in found))
