"""Guessing what to prove by induction. A guess is only ever used once it is proved."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from bl_verify.kernel.laws import folds as laws
from bl_verify.kernel.laws.normal_forms import NormalForms
from bl_verify.kernel.laws.polynomials import degree
from bl_verify.kernel.sequents import implies
from bl_verify.logic.binders import outermost, rebuilt
from bl_verify.logic.folds import (
    UNITS,
    Fold,
    IndexRange,
    fresh_indices,
    is_simple_fold,
    written_out,
)
from bl_verify.logic.instances import element, indices_of
from bl_verify.logic.polarity import UP
from bl_verify.logic.sizes import size_variable
from bl_verify.logic.terms import (
    ALWAYS,
    COMPARISONS,
    ONE,
    ZERO,
    Op,
    Term,
    all_of,
    apply,
    bottom_up,
    chain,
    const,
    substitute,
    subterms,
)
from bl_verify.logic.variables import WHOLES
from bl_verify.prover.every_n.polarity import polarities

ACCUMULATING = (Op.ADD, Op.TNORM, Op.MUL)
_NEAR, _MOST_ENDS, _MOST_ATOMS, _LARGEST_START = 2, 2, 4, 200
_SHIFTS = Fraction(1), Fraction(1, 2), Fraction(0)


class Conjecture(NamedTuple):
    """A condition on `counter`, which may be proved from one of the `starts` up to `end`."""

    condition: Term
    counter: Term
    starts: tuple[int, ...]
    end: Term
    is_the_claim: bool = False
    keeps_extremes: bool = False


def candidates(
    goal: Term,
    premises: Sequence[Term],
    counter: Term,
    forms: NormalForms,
) -> list[Conjecture]:
    """The likeliest come first."""
    folds = _simple_folds(goal, *premises)
    ends: list[Term] = []
    for end in (laws.ends(fold)[1] for fold in folds):
        if end.op is not Op.CONST:  # `n + 1` and `2 * n` count as n.
            end = next(term for term in subterms(end) if term.range is WHOLES)
        if not any(_is_near(forms.offset(end, other)) for other in ends):
            ends.append(end)
    least = {size_variable(at): first for at, first in enumerate(forms.least_size)}
    first = min(forms.least_size, default=None)
    found = (
        each
        for end in ends[: max(_MOST_ENDS, len(least))]
        for each in _Guesses(goal, premises, counter, end, forms).candidates(least.get(end, first))
    )
    distinct: dict[Term, Conjecture] = {}
    for each in found:
        if counter in subterms(each.condition):
            distinct.setdefault(each.condition, each)
    return list(distinct.values())


def for_the_next_member(candidate: Conjecture, forms: NormalForms) -> Term:
    """The condition with each total that runs up to the counter replaced by its next member."""
    members = {
        fold: laws.member(Fold.of(fold, [forms.plus(last, 1)]))
        for fold in _simple_folds(candidate.condition)
        if fold.value.op in ACCUMULATING
        and _is_near(forms.offset(last := laws.ends(fold)[1], candidate.counter))
    }
    return forms.canonical(substitute(candidate.condition, members))


class _Guesses:
    """For the folds that run up to about `end`."""

    def __init__(
        self,
        goal: Term,
        premises: Sequence[Term],
        counter: Term,
        end: Term,
        forms: NormalForms,
    ) -> None:
        self.goal, self.premises, self.forms = goal, premises, forms
        self.counter, self.end = counter, end
        folds = [fold for fold in _simple_folds(goal, *premises) if self._moved(laws.ends(fold)[1])]
        self.prefixes = {
            fold: laws.over(fold, first, moved)
            for fold in folds
            for first, last in [laws.ends(fold)]
            if fold.value.op in ACCUMULATING and (moved := self._moved(last))
        }
        # The count at which the prefixes are empty.
        lengths = (forms.offset(counter, forms.length(_span(p))) for p in self.prefixes.values())
        self.empty = max((length for length in lengths if length is not None), default=0)

    def _moved(self, whole: Term) -> Term | None:
        """The term with the counter in place of the end, if it depends on the end."""
        if self.end.op is Op.CONST:
            offset = self.forms.offset(whole, self.end)
            return self.forms.plus(self.counter, offset or 0) if _is_near(offset) else None
        moved = substitute(whole, {self.end: self.counter})
        return None if moved is whole else self.forms.plus(moved, 0)

    def _mentioned(self) -> Iterator[int]:
        for term in subterms(self.goal, *self.premises, operands=outermost):
            if term.op in COMPARISONS and self.end in term.args:
                for number in (arg.value for arg in term.args if arg.op is Op.CONST):
                    if 0 <= number <= _LARGEST_START:
                        yield from (int(number), int(number) + 1)

    def candidates(self, first: int | None) -> Iterator[Conjecture]:
        usual = {self.empty + 1 if first is None else first, *self._mentioned()}

        def guess(condition: Term, *earlier: int, is_the_claim: bool = False) -> Conjecture:
            starts = tuple(sorted({*earlier, *usual}))
            canonical = self.forms.canonical(condition)
            return Conjecture(canonical, self.counter, starts, self.end, is_the_claim)

        moved = [self._everywhere(each) for each in self.premises]
        varying = [new for new, old in zip(moved, self.premises, strict=True) if new is not old]
        claim = guess(implies(all_of(varying), self._everywhere(self.goal)), is_the_claim=True)
        # With an extreme inside a total, the claim itself would change every member at each step.
        on_totals = [each for each in self.premises if self._partial(each) is not each]
        whole = implies(all_of(on_totals), self.goal)
        fixed = guess(self._partial(whole, self._with_counter), is_the_claim=True)
        is_nested = self.end.range is WHOLES and self.end in subterms(
            *(f.args[-1] for f in self.prefixes)
        )
        yield from [fixed._replace(keeps_extremes=True)] if is_nested else []
        wanted = self._comparisons(self.goal)
        known = [atom for premise in self.premises for atom in self._comparisons(premise)]
        # An assumption on a total is seldom true of its parts, which spoils the plain induction.
        # But nothing else reaches a total that a function is called at.
        calls = (term for term in subterms(self.goal) if term.op is Op.CALL)
        is_called = any(self._partial(call) is not call for call in calls)
        yield from ([] if (known and not is_called) or is_nested else [claim])
        yield from (guess(each, self.empty) for atom in wanted for each in self._with_tails(atom))
        yield from (guess(each, self.empty + 1) for x in wanted for each in self._with_powers(x))
        # Sums alone are left to the linear programme.
        if any(fold.value.op is not Op.ADD for fold in self.prefixes):
            others = [*map(self._excess, known[:_MOST_ATOMS]), None]
            for pair in product(wanted, others):
                yield from (guess(each, self.empty) for each in self._in_proportion(*pair))
        yield from (guess(self._partial(each), self.empty) for each in (*wanted, self.goal))
        yield claim
        for atom in [*wanted, *known[:_MOST_ATOMS]]:
            yield guess(self._partial(atom, self._with_counter), self.empty)

    def _with_tails(self, atom: Term) -> Iterator[Term]:
        """That the margin of a series shrinks no faster than a power in it does."""
        margin, at_first = self._partial(self._excess(atom)), self._when_empty(self._excess(atom))
        if at_first is ZERO or self.end in subterms(at_first):
            return
        taken, is_strict = self.forms.plus(self.counter, -self.empty), atom.op is Op.LT
        for total in (fold for fold in _simple_folds(atom) if fold in self.prefixes):
            (index,) = fresh_indices(total, "tail")
            parts = subterms(Fold.of(total, [index]).body, operands=outermost)
            for part in (each for each in parts if index in subterms(each)):
                if is_simple_fold(part) and part.value.op is Op.MUL:
                    share = laws.over(part, ONE, taken)
                    is_left = apply(Op.GE, margin, apply(Op.MUL, at_first, share))
                    yield all_of([is_left, apply(Op.GT, share, ZERO) if is_strict else ALWAYS])

    def _with_powers(self, atom: Term) -> Iterator[Term]:
        """That the margin of a series shrinks, from its first member on, like a power of 1 / k."""
        margin = self._partial(self._excess(atom))
        first = written_out(substitute(margin, {self.counter: const(self.empty + 1)}))
        first = self.forms.term(self.forms.polynomial(first))
        taken = self.forms.plus(self.counter, -self.empty)
        for total in (fold for fold in _simple_folds(atom) if fold in self.prefixes):
            (index,) = fresh_indices(total, "tail")
            parts = subterms(Fold.of(total, [index]).body, operands=outermost)
            divisors = [x.args[1] for x in parts if x.op is Op.DIV and index in subterms(x.args[1])]
            if divisors and not any(x.op is Op.ELEMENT for x in subterms(*divisors)):
                top = max(degree(self.forms.polynomial(each)) for each in divisors)
                for power, shift in product(dict.fromkeys([1, max(top - 1, 1)]), _SHIFTS):
                    share = apply(Op.DIV, const(1 + shift), apply(Op.ADD, taken, const(shift)))
                    yield apply(Op.GE, margin, chain(Op.MUL, [first, *[share] * power]))

    def _partial(self, root: Term, change: Callable[[Term], Term] = lambda term: term) -> Term:
        """The term with its sums and conjunctions cut short. Extremes keep their final values."""

        def step(term: Term, args: list[Term]) -> Term:
            if term.op in (Op.FOLD, Op.ELEMENT):
                return self.prefixes.get(term, term)
            return apply(term.op, *args, value=term.value) if args else change(term)

        return bottom_up(root, step, outermost)

    def _with_counter(self, leaf: Term) -> Term:
        return self.counter if leaf is self.end else leaf

    def _everywhere(self, root: Term) -> Term:
        """The term at a smaller size. For a fixed size, what is near that number follows it."""
        if self.end.op is not Op.CONST:
            return substitute(root, {self.end: self.counter})

        def step(term: Term, args: list[Term]) -> Term:
            if term.op is Op.FOLD:
                args[1] = self._moved(args[1]) or args[1]
            elif term.range and term.value.indices:
                moved = (self._moved(index) or index for index in indices_of(term))
                return element(term.value.family, moved, term.range)
            return self._with_counter(apply(term.op, *args, value=term.value))

        return bottom_up(root, step)

    def _comparisons(self, root: Term) -> list[Term]:
        """Those that speak of a prefix, each as `low <= high` or `low < high`, as it is wanted."""
        found = []
        for term, sign in polarities(root, UP).items():
            if term.op is Op.HOLDS:
                term = apply(Op.GE, term.args[0], ONE)
            if term.op in COMPARISONS and self._partial(term) is not term:
                for low, high, strict in _readings(term, sign):
                    found.append(apply(Op.LT if strict else Op.LE, low, high))
        return list(dict.fromkeys(found))

    def _excess(self, atom: Term) -> Term:
        return apply(Op.SUB, atom.args[1], atom.args[0])

    def _when_empty(self, root: Term) -> Term:
        units = {fold: UNITS[fold.value.op] for fold in self.prefixes}

        def step(term: Term, args: list[Term]) -> Term:
            if term.op is Op.FOLD:
                return units.get(term, term)
            return rebuilt(term, args)

        return self.forms.term(self.forms.polynomial(bottom_up(root, step, outermost)))

    def _in_proportion(self, atom: Term, other: Term | None) -> Iterator[Term]:
        """That a margin is used up no faster than another is, or than the indices are.

        From `conj >= 0.9` and `total = 1`, this makes `conj >= 1 - 0.1 * total`.
        """
        margin, at_first = self._partial(self._excess(atom)), self._when_empty(self._excess(atom))
        if other is None:
            left = apply(Op.SUB, self.end, self.counter)
            whole = self.forms.plus(self.end, -self.empty)
        else:
            left, whole = self._partial(other), self._when_empty(other)
            if whole.op is Op.CONST and whole.value < 0:
                left, whole = apply(Op.NEG, left), const(-whole.value)
        if ZERO not in (at_first, whole):
            lead = apply(Op.SUB, apply(Op.MUL, whole, margin), apply(Op.MUL, at_first, left))
            lead = self.forms.term(self.forms.polynomial(lead))
            yield apply(Op.GE, lead, ZERO)
            if other is not None and whole.op is not Op.CONST:
                yield apply(Op.LE, lead, ZERO)
        elif other is not None and at_first is whole:
            yield apply(Op.GE, margin, left)


def _readings(atom: Term, sign: int) -> Iterator[tuple[Term, Term, bool]]:
    x, y = atom.args[::-1] if atom.op in (Op.GE, Op.GT) else atom.args
    if atom.op in (Op.EQ, Op.NE):
        strict = (atom.op is Op.NE) == (sign == UP)
        yield from ((x, y, strict), (y, x, strict))
        return
    strict = atom.op in (Op.LT, Op.GT)
    yield (x, y, strict) if sign & UP else (y, x, not strict)


def _simple_folds(*roots: Term) -> list[Term]:
    return [term for term in subterms(*roots, operands=outermost) if is_simple_fold(term)]


def _span(term: Term) -> IndexRange:
    return Fold.of(term, [ONE]).ranges[0]


def _is_near(offset: int | None) -> bool:
    return offset is not None and abs(offset) <= _NEAR
