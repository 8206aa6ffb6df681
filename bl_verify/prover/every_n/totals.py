"""Several sums over one range, taken as one sum, whose members are then looked at.

Each law of `_Combination` holds whatever its coefficients are, so their choice cannot give a wrong
verdict. docs/method.md has the arguments.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations, count, islice, product
from operator import and_
from typing import NamedTuple

from bl_verify.logic.binders import outermost
from bl_verify.logic.folds import Fold, fresh_indices
from bl_verify.logic.logics import Logic
from bl_verify.logic.ranges import intervals
from bl_verify.logic.terms import (
    COMPARISONS,
    ONE,
    ZERO,
    Op,
    Term,
    all_of,
    apply,
    chain,
    substitute,
    subterms,
)
from bl_verify.prover.encodings.shape import DOWN, UP
from bl_verify.prover.every_n import laws
from bl_verify.prover.every_n.invariants import in_arithmetic, readings
from bl_verify.prover.every_n.laws import at_most, implies
from bl_verify.prover.every_n.normal_forms import NormalForms
from bl_verify.prover.every_n.pairs import fail_at_a_pair, is_sum
from bl_verify.prover.every_n.polarity import polarities
from bl_verify.prover.products.polynomials import Polynomial, combined, constant, minus

_MOST_CASES, _MOST_LAWS, _MOST_FORMS = 8, 6, 3
# Sums over one range, each with a coefficient.
_Linear = dict[Term, Polynomial]


class Restatement(NamedTuple):
    """If this goal follows from these premises, the original goal follows from its own."""

    goal: Term
    premises: tuple[Term, ...]


def halves(goal: Term) -> list[Term]:
    """Conditions that together say the same, each of which needs fewer laws."""
    if goal.op in (Op.GE, Op.GT):
        goal = apply(Op.LE if goal.op is Op.GE else Op.LT, *goal.args[::-1])
    match goal:
        case Term(Op.LE | Op.LT, (Term(Op.ABS, (x,)), high)):
            return [apply(goal.op, low, high) for low in (x, apply(Op.NEG, x))]
        case Term(Op.LE | Op.LT, (low, Term(Op.BIRESIDUUM, (x, y)))):
            return [apply(goal.op, low, apply(Op.RESIDUUM, *pair)) for pair in ((x, y), (y, x))]
        case Term(Op.LE | Op.LT, (Term(Op.WEAK_NOT, (Term(Op.BIRESIDUUM) as same,)), high)):
            return halves(apply(goal.op, apply(Op.SUB, ONE, high), same))
    return [goal]


def attempts(
    goal: Term, premises: Sequence[Term], logic: Logic, forms: NormalForms
) -> Iterator[Restatement]:
    """The question with its sums multiplied out, and with one set of laws after another."""
    margins = _margins(goal, logic, forms)
    units = [each for each, value in _values(premises).items() if value is ONE]
    on_pairs = (fail_at_a_pair(margins, unit, forms) for unit in (*units[:1], ONE))
    for found in (*on_pairs, _without_one(goal, forms)):
        if stated := [*islice(found, _MOST_LAWS)]:
            yield Restatement(goal, (*premises, *map(forms.canonical, stated)))
    folds = (term for term in subterms(goal, operands=outermost) if term.op is Op.FOLD)
    turned = (substitute(goal, {fold: laws.swapped(fold, forms)}) for fold in folds)
    for form in islice(dict.fromkeys([goal, *turned]), _MOST_FORMS):
        if form is not goal:
            yield Restatement(form, tuple(premises))
        totals = _Totals(form, premises, logic, forms)
        for found in (totals.weighted(), totals.plain(), totals.one_by_one(), totals.balanced()):
            if stated := [*islice(found, _MOST_LAWS)]:
                yield Restatement(totals.goal, (*totals.premises, *map(forms.canonical, stated)))


def _values(premises: Sequence[Term]) -> dict[Term, Term]:
    """The sums that a premise sets to a number."""
    sides = (x for each in premises if each.op is Op.EQ for x in (each.args, each.args[::-1]))
    return {x: y for x, y in sides if is_sum(x) and y.op is Op.CONST}


def _without_one(goal: Term, forms: NormalForms) -> Iterator[Term]:
    """The laws of each sum that treats one index apart."""
    for number, total in enumerate(filter(is_sum, subterms(goal, operands=outermost))):
        if index := laws.singled_out(Fold.of(total, fresh_indices(total, "rest"))):
            yield laws.equal(total, laws.with_one_apart(total))
            for within in (Op.LE, Op.GE):
                witness = fresh_indices(total, f"rest{number}{within.name}")
                yield laws.has_a_mean_besides(total, within, witness, index, forms)


def _span(*sums: Term) -> tuple[Term, ...]:
    """The ends of the range that they share."""
    return sums[0].args[:2]


class _Combination:
    """A `total` of sums over one range; and its `member` at a new index, which is its witness."""

    def __init__(self, linear: _Linear, index: Term, forms: NormalForms) -> None:
        self.forms, self.index = forms, index
        self.fold = Fold.of(next(iter(linear)), [index])
        parts = (forms.times(c, forms.polynomial(each)) for each, c in linear.items())
        self.total = forms.term(combined(term for part in parts for term in part))
        parts = (forms.times(c, self.body_of(each)) for each, c in linear.items())
        self.member = combined(term for part in parts for term in part)

    def body_of(self, total: Term) -> Polynomial:
        return self.forms.polynomial(self.forms.canonical(Fold.of(total, [self.index]).body))

    def common_factors(self) -> Counter[int]:
        return reduce(and_, [Counter(m) for m, _ in self.member] or [Counter()])

    def has_a_mean(self, weights: Term | None, value: Term | None) -> Term | None:
        """With members w * x and no w below 0, the total is at least sum(w) times the least x.

        `weights` is the sum of the w, and has this `value`; without it, each w is 1. A factor
        that all members share is taken out too. None means that the w cannot be.
        """
        forms, common = self.forms, self.common_factors()
        match self.body_of(weights) if weights else constant(1):
            case ((weight, 1),) if Counter(weight) <= common:
                w = forms.term(((weight, 1),))
            case _:
                return None
        if not ((span := intervals(w)[w]) and span[0] >= 0):
            return None
        rest = (common - Counter(weight)).elements()
        shared = [at for at in rest if self.index not in subterms(forms.atom(at))]
        taken = Counter([*weight, *shared])
        x = forms.term(
            combined((tuple(sorted((Counter(m) - taken).elements())), c) for m, c in self.member)
        )
        size = value or weights or forms.length(self.fold.ranges[0])
        scale = forms.term(forms.times(((tuple(sorted(shared)), 1),), forms.polynomial(size)))
        bound = all_of(
            [
                at_most(x if scale is ONE else apply(Op.MUL, scale, x), self.total),
                apply(Op.OR, at_most(ZERO, self.total), apply(Op.LT, x, ZERO)),
            ]
        )
        # 1 / d has the sign of d.
        signs = (forms.atom(at) for at in shared)
        signs = (k.args[1] if k.op is Op.DIV and k.args[0] is ONE else k for k in signs)
        bound = implies(all_of(at_most(ZERO, k) for k in signs), bound) if shared else bound
        law = implies(self.fold.is_not_empty, all_of([self.fold.domain, bound]))
        if weights:
            law = all_of([law, apply(Op.OR, at_most(weights, ZERO), apply(Op.LT, ZERO, w))])
        return implies(laws.equal(weights, value), law) if weights and value else law

    def is_negative_somewhere(self, balance: _Linear, index: Term) -> Term:
        """If the members d add up to less than 0, and members e to 0, then some d < r * e.

        That holds for any r. Here it is the least d / e with e > 0, which is reached at `index`.
        """
        forms, d = self.forms, self.forms.term(self.member)
        is_negative = apply(Op.LT, self.total, ZERO)
        if not balance:
            return implies(is_negative, all_of([self.fold.domain, apply(Op.LT, d, ZERO)]))
        other = _Combination(balance, self.index, forms)
        e, r = forms.term(other.member), Term(Op.REAL, (), f"{index.value}.ratio")
        least = [self.fold.domain, apply(Op.LT, ZERO, e), laws.equal(d, apply(Op.MUL, r, e))]
        below = [apply(Op.LT, e, ZERO), apply(Op.LT, d, apply(Op.MUL, r, e))]
        found = apply(
            Op.OR,
            all_of([laws.equal(e, ZERO), apply(Op.LT, d, ZERO)]),
            all_of([*below, substitute(all_of(least), {self.index: index})]),
        )
        given = all_of([is_negative, laws.equal(other.total, ZERO)])
        return implies(given, all_of([self.fold.domain, found]))


class _Totals:
    """Which combinations are worth a law."""

    def __init__(
        self, goal: Term, premises: Sequence[Term], logic: Logic, forms: NormalForms
    ) -> None:
        self.forms, self._labels = forms, count()
        sums = filter(is_sum, subterms(goal, *premises))
        split = {each: forms.term(forms.polynomial(forms.split(each))) for each in sums}
        goal, *self.premises = (forms.canonical(substitute(x, split)) for x in (goal, *premises))
        equations = [each.args for each in self.premises if each.op is Op.EQ]
        self.values = _values(self.premises)
        self.goal = forms.canonical(substitute(goal, self.values))
        self.sums = [
            *dict.fromkeys([*self.values, *filter(is_sum, subterms(goal, *self.premises))])
        ]
        self.equations = [forms.polynomial(apply(Op.SUB, *sides)) for sides in equations]
        # A goal with no sum is proved by denying the premises that have one.
        denials = (apply(Op.NOT, p) for p in self.premises if not {*p.args} & {*self.values})
        has_sums = any(map(is_sum, subterms(self.goal)))
        self.wanted = self.goal if has_sums else chain(Op.OR, [self.goal, *denials])
        self.margins = _margins(self.wanted, logic, forms)

    def _slopes(self, margin: Polynomial) -> list[_Linear]:
        """For each range, how fast the margin grows with each sum over it."""
        found: dict[tuple[Term, ...], _Linear] = defaultdict(dict)
        for monomial, c in margin:
            for at, atom in enumerate(map(self.forms.atom, monomial)):
                if is_sum(atom):
                    linear, rest = found[_span(atom)], monomial[:at] + monomial[at + 1 :]
                    linear[atom] = combined([*linear.get(atom, ()), (rest, c)])
        return [*found.values()]

    def _index(self) -> Term:
        return Term(Op.WHOLE, (), f"#member{next(self._labels)}")

    def _weighted(self, linear: _Linear) -> Iterator[Term]:
        """By the first sum that will serve as the weights, if any."""
        combination = _Combination(linear, self._index(), self.forms)
        weights = (s for s in self.sums if _span(s) == _span(*linear) and [s] != [*linear])
        found = (combination.has_a_mean(s, self.values.get(s)) for s in weights)
        return islice(filter(None, found), 1)

    def weighted(self) -> Iterator[Term]:
        for linear in (each for margin in self.margins for each in self._slopes(margin)):
            yield from self._weighted(linear)

    def plain(self) -> Iterator[Term]:
        for linear in (each for margin in self.margins for each in self._slopes(margin)):
            combination = _Combination(linear, self._index(), self.forms)
            if len(linear) > 1 and (law := combination.has_a_mean(None, None)):
                yield law

    def one_by_one(self) -> Iterator[Term]:
        signs = polarities(self.wanted, UP)
        for total in filter(is_sum, subterms(self.wanted)):
            for way, c in ((UP, 1), (DOWN, -1)):
                if signs.get(total, way) & way:
                    yield from self._weighted({total: constant(c)})

    def balanced(self) -> Iterator[Term]:
        """With equations between sums, some multiple of which may have to be added."""
        fixed = {total: x.value for total, x in self.values.items() if x is not ZERO}
        balances = [
            {x: constant(fixed[y]), y: constant(-fixed[x])}
            for x, y in combinations(fixed, 2)
            if _span(x) == _span(y)
        ]
        balances += [e for f in self.equations if not self._rest(f) for e in self._slopes(f)]
        for margin in self.margins if fixed or balances else ():
            for linear in self._slopes(margin):
                span = _span(*linear)
                for total in islice((x for x in fixed if _span(x) == span), 1):
                    share = self.forms.times(constant(1 / fixed[total]), self._rest(margin))
                    linear[total] = combined([*linear.get(total, ()), *share])
                balance = next((e for e in balances if _span(*e) == span), {})
                combination = _Combination(linear, self._index(), self.forms)
                yield combination.is_negative_somewhere(balance, self._index())

    def _rest(self, margin: Polynomial) -> Polynomial:
        """What its slopes leave out."""
        for total, c in (each for linear in self._slopes(margin) for each in linear.items()):
            margin = minus(margin, self.forms.times(c, self.forms.polynomial(total)))
        return margin


def _margins(goal: Term, logic: Logic, forms: NormalForms) -> list[Polynomial]:
    """What the goal wants to be at least 0, in each of its cases."""
    found = (
        forms.polynomial(case)
        for term, sign in polarities(goal, UP).items()
        if term.op in COMPARISONS
        for low, high, _ in readings(term, sign)
        for pair in in_arithmetic(low, high, logic)
        for case in _cases(apply(Op.SUB, *pair[::-1]))
    )
    return [*dict.fromkeys(found)]


def _cases(term: Term) -> list[Term]:
    """Some of the arithmetic that the term may come to, with no sum inside a case split."""
    if not any(map(is_sum, subterms(term, operands=outermost))) or term.op is Op.FOLD:
        return [term]
    match term:
        case Term(Op.ABS, (x,)):
            return _cases(apply(Op.MAX, x, apply(Op.NEG, x)))
        case Term(Op.WEAK_NOT, (x,)):
            return _cases(apply(Op.SUB, ONE, x))
        case Term(Op.MIN | Op.MAX | Op.MEET | Op.JOIN | Op.IF, args):
            return [x for arg in args if not arg.is_condition for x in _cases(arg)][:_MOST_CASES]
    choices = islice(product(*map(_cases, term.args)), _MOST_CASES)
    return [apply(term.op, *args, value=term.value) for args in choices]
