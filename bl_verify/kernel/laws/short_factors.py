"""A leaf as one whose products can be multiplied out: a long factor becomes a new variable."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

from bl_verify.base.budget import paced
from bl_verify.kernel.definedness import in_unit
from bl_verify.kernel.laws.connectives import normalised
from bl_verify.kernel.laws.logics import plain_failure
from bl_verify.kernel.laws.polynomials import Polynomial, degree
from bl_verify.kernel.laws.ring import Ring
from bl_verify.kernel.laws.truth_values import is_truth_value
from bl_verify.kernel.sequents import Sequent, namer, rule
from bl_verify.logic.intervals import UNIT, Interval, is_within_unit, product
from bl_verify.logic.logics import PRODUCT, Logic
from bl_verify.logic.polarity import DOWN, UP, polarities
from bl_verify.logic.ranges import intervals
from bl_verify.logic.terms import LOGIC_DEPENDENT, ONE, ZERO, Op, Term, all_of, const, subterms, var
from bl_verify.logic.variables import REALS, UNIT_INTERVAL

_Factor = tuple[Term, Interval]
_LARGEST_END = 10**9


@rule
def short_factors(sequent: Sequent, *long: Term) -> list[Sequent]:
    """New variables stand for these factors and, in Product logic, for the residua.

    What is said of them is true once each has the value of what it stands for.
    """
    ring = Ring()
    is_long = {ring.polynomial(term) for term in long}.__contains__
    root = normalised(plain_failure(sequent))
    return [sequent.as_if(ShortFactors(root, sequent.logic, ring, is_long).condition)]


class ShortFactors:
    """For a normalised condition. `new` has what each subterm became.

    The new `condition` says that each factor in `spans` lies within its span.
    """

    def __init__(
        self, root: Term, logic: Logic, ring: Ring, is_long: Callable[[Polynomial], bool]
    ) -> None:
        self._ring, self._is_long, self._is_product = ring, is_long, logic == PRODUCT
        self._intervals, self._names = intervals(root), namer(root)
        self._polarity = polarities(terms := subterms(root))
        self._facts: dict[Term, None] = {}
        self._abbreviations: dict[Polynomial, Term] = {}
        self.stands_for: dict[Term, Term] = {}
        self.spans: dict[Term, Interval] = {}
        self.new: dict[Term, Term] = {}
        for term in paced(terms, 100):
            self.new[term] = self._rewritten(term)
        self.condition = all_of([self.new[root], *self._facts])

    def _rewritten(self, term: Term) -> Term:
        args = tuple(self.new[arg] for arg in term.args)
        is_connective = self._is_product and term.op in (Op.TNORM, Op.POWER)
        factors = [
            (new, UNIT if is_connective else self._intervals.get(old))
            for old, new in zip(term.args, args, strict=True)
        ]
        if term.op in (Op.MUL, Op.POW) or is_connective:
            times = 1 if term.value is None else term.value
            powers = [each for factor in factors for each in self._squares(factor, times)]
            return reduce(self._times, powers)[0] if powers else ONE
        if term.op in (Op.DIV, Op.SQRT):
            args = (args[0], self._short(factors[1])) if term.op is Op.DIV else args
            return self._within(Term(term.op, args), self._intervals[term])
        if self._is_product and term.op is Op.RESIDUUM:
            return self._ratio(args[0], args[1], self._polarity[term])
        if self._is_product and term.op is Op.E_INF:
            return Term(Op.IF, (Term(Op.LE, (args[0], ZERO)), ZERO, args[1]))
        for arg in args if term.op in LOGIC_DEPENDENT else ():
            self._facts |= {} if is_truth_value(arg) else {in_unit(arg): None}
        return Term(term.op, args, term.value)

    def _squares(self, factor: _Factor, times: int) -> list[_Factor]:
        """Their product is the power."""
        found = []
        while times:
            found += [factor] if times % 2 else []
            if times := times // 2:
                factor = self._times(factor, factor)
        return found

    def _times(self, left: _Factor, right: _Factor) -> _Factor:
        (x, of_x), (y, of_y) = left, right
        if all(degree(self._ring.polynomial(each)) for each in (x, y)):
            x, y = self._short(left), self._short(right)
        span: Interval = None
        if is_within_unit(of_x) and is_within_unit(of_y):
            span = UNIT
        elif of_x and of_y and max(map(abs, corners := product(of_x, of_y))) < _LARGEST_END:
            span = corners
        return Term(Op.MUL, (x, y)), span

    def _short(self, factor: _Factor) -> Term:
        term, span = factor
        if self._is_long(f := self._ring.polynomial(term)):
            if f not in self._abbreviations:
                self._abbreviations[f] = new = var(self._names(), REALS)
                self.stands_for[new] = term
                self._facts[Term(Op.EQ, (new, term))] = None
            term = self._abbreviations[f]
        return self._within(term, span)

    def _within(self, term: Term, span: Interval) -> Term:
        if term.range is UNIT_INTERVAL:
            self.spans[term] = UNIT
        elif span and term not in self.spans:
            self.spans[term] = span
            self._facts[Term(Op.LE, (const(span[0]), term))] = None
            self._facts[Term(Op.LE, (term, const(span[1])))] = None
        return term

    def _ratio(self, x: Term, y: Term, polarity: int) -> Term:
        """`x -> y` times x is at most y; and it is y, unless the residuum is 1."""
        if y is ZERO:
            return Term(Op.IF, (Term(Op.LE, (x, ZERO)), ONE, ZERO))
        self.stands_for[ratio := var(self._names())] = Term(Op.RESIDUUM, (x, y))
        undone, _ = self._times((ratio, UNIT), (x, UNIT))
        if polarity & UP:
            self._facts[Term(Op.LE, (undone, y))] = None
        if polarity & DOWN:
            falls = all_of([Term(Op.NOT, (Term(Op.LE, (x, y)),)), Term(Op.LE, (y, undone))])
            self._facts[Term(Op.OR, (Term(Op.LE, (ONE, ratio)), falls))] = None
        return ratio
