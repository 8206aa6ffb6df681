"""Which combinations of sums over one range are worth taking as one sum."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, count, islice, product
from typing import NamedTuple

from bl_verify.kernel.laws import folds, sums
from bl_verify.kernel.laws.normal_forms import NormalForms
from bl_verify.kernel.laws.polynomials import Polynomial, combined, constant, minus
from bl_verify.kernel.laws.sums import NONE, Linear, is_sum, known_sums, range_of
from bl_verify.kernel.sequents import Fact, Plan, Sequent
from bl_verify.logic.binders import outermost
from bl_verify.logic.folds import Fold, fresh_indices
from bl_verify.logic.logics import Logic
from bl_verify.logic.polarity import DOWN, UP
from bl_verify.logic.terms import (
    ALWAYS,
    COMPARISONS,
    ONE,
    ZERO,
    Op,
    Term,
    apply,
    chain,
    const,
    subterms,
    var,
)
from bl_verify.logic.variables import REALS, WHOLES, VariableRange
from bl_verify.prover.every_n.invariants import in_arithmetic, readings
from bl_verify.prover.every_n.pairs import on_pairs
from bl_verify.prover.every_n.polarity import polarities

_MOST_CASES, _MOST_LAWS, _MOST_FORMS = 8, 6, 3


class Restatement(NamedTuple):
    """What a sequent becomes by some steps."""

    steps: Plan
    sequent: Sequent


def restatements(sequent: Sequent) -> Iterator[Restatement]:
    """The sequent with its sums multiplied out, and with one set of laws after another."""
    goal, margins = sequent.goal, _margins(sequent.goal, sequent.logic, sequent.forms)
    context = Sequent(sequent.logic, sequent.forms)
    units = [each for each, value in known_sums(sequent.premises).items() if value is ONE]
    paired = [on_pairs(context, margins, unit) for unit in (*units[:1], ONE)]
    yield from _with_each(Restatement((), sequent), [*paired, _without_one(context, goal)])
    forms = {goal: Restatement((), sequent)}
    for fold in (term for term in subterms(goal, operands=outermost) if term.op is Op.FOLD):
        (turned,) = sums.swap(sequent, fold)
        forms.setdefault(turned.goal, Restatement((sums.swap.step(fold),), turned))
    for form in islice(forms.values(), _MOST_FORMS):
        if form.steps:
            yield form
        (linear,) = sums.multiply_out(form.sequent)
        totals = _Totals(linear)
        found = [totals.weighted(), totals.plain(), totals.one_by_one(), totals.balanced()]
        yield from _with_each(Restatement((*form.steps, sums.multiply_out.step()), linear), found)


def _with_each(start: Restatement, sets: Iterable[Iterator[Fact]]) -> Iterator[Restatement]:
    for found in sets:
        if facts := [*islice((x for x in found if x.condition is not ALWAYS), _MOST_LAWS)]:
            steps, conditions = zip(*facts, strict=True)
            yield Restatement(start.steps + steps, start.sequent.knowing(*conditions))


def _without_one(context: Sequent, goal: Term) -> Iterator[Fact]:
    """The laws of each sum that treats one index apart."""
    for number, total in enumerate(filter(is_sum, subterms(goal, operands=outermost))):
        if index := folds.singled_out(Fold.of(total, fresh_indices(total, "rest"))):
            yield folds.sets_one_apart(context, total)
            for side in (folds.ABOVE, folds.BELOW):
                witness = var(f"$rest{number}.{side.value}", WHOLES)
                yield folds.has_a_mean_besides(context, total, side, index, witness)


class _Totals:
    """For a sequent whose sums are multiplied out."""

    def __init__(self, sequent: Sequent) -> None:
        logic, forms, premises, goal, _ = sequent
        self.context, self.forms, self._labels = Sequent(logic, forms), forms, count()
        self.values = known_sums(premises)
        self.sums = [*dict.fromkeys([*self.values, *filter(is_sum, subterms(goal, *premises))])]
        equations = [each.args for each in premises if each.op is Op.EQ]
        self.equations = [forms.polynomial(apply(Op.SUB, *sides)) for sides in equations]
        # A goal with no sum is proved by denying the premises that have one.
        denials = (apply(Op.NOT, p) for p in premises if not {*p.args} & {*self.values})
        has_sums = any(map(is_sum, subterms(goal)))
        self.wanted = goal if has_sums else chain(Op.OR, [goal, *denials])
        self.margins = _margins(self.wanted, logic, forms)

    def _slopes(self, margin: Polynomial) -> list[Linear]:
        """For each range, how fast the margin grows with each sum over it."""
        found: dict[tuple[Term, ...], Linear] = defaultdict(dict)
        for monomial, c in margin:
            for at, atom in enumerate(map(self.forms.atom, monomial)):
                if is_sum(atom):
                    linear, rest = found[range_of(atom)], monomial[:at] + monomial[at + 1 :]
                    linear[atom] = combined([*linear.get(atom, ()), (rest, c)])
        return [*found.values()]

    def _new(self, range: VariableRange = WHOLES) -> Term:
        return var(f"$member{next(self._labels)}", range)

    def _listed(self, linear: Linear) -> list[Term]:
        return [x for total, c in linear.items() for x in (total, self.forms.term(c))]

    def _mean(self, linear: Linear, weights: Term = NONE) -> Fact:
        given = weights, self.values.get(weights, NONE), *self._listed(linear)
        return sums.has_a_weighted_mean(self.context, self._new(), *given)

    def _weighted(self, linear: Linear) -> Iterator[Fact]:
        """By the first sum that will serve as the weights, if any."""
        weights = (s for s in self.sums if range_of(s) == range_of(*linear) and [s] != [*linear])
        found = (self._mean(linear, each) for each in weights)
        return islice((fact for fact in found if fact.condition is not ALWAYS), 1)

    def weighted(self) -> Iterator[Fact]:
        for linear in (each for margin in self.margins for each in self._slopes(margin)):
            yield from self._weighted(linear)

    def plain(self) -> Iterator[Fact]:
        slopes = (each for margin in self.margins for each in self._slopes(margin))
        return (self._mean(linear) for linear in slopes if len(linear) > 1)

    def one_by_one(self) -> Iterator[Fact]:
        signs = polarities(self.wanted, UP)
        for total in filter(is_sum, subterms(self.wanted)):
            for way, c in ((UP, 1), (DOWN, -1)):
                if signs.get(total, way) & way:
                    yield from self._weighted({total: constant(c)})

    def balanced(self) -> Iterator[Fact]:
        """With equations between sums, some multiple of which may have to be added."""
        fixed = {total: x.value for total, x in self.values.items() if x is not ZERO}
        balances = [
            {x: constant(fixed[y]), y: constant(-fixed[x])}
            for x, y in combinations(fixed, 2)
            if range_of(x) == range_of(y)
        ]
        balances += [e for f in self.equations if not self._rest(f) for e in self._slopes(f)]
        for margin in self.margins if fixed or balances else ():
            for linear in self._slopes(margin):
                span = range_of(*linear)
                for total in islice((x for x in fixed if range_of(x) == span), 1):
                    share = self.forms.times(constant(1 / fixed[total]), self._rest(margin))
                    linear[total] = combined([*linear.get(total, ()), *share])
                balance = next((e for e in balances if range_of(*e) == span), {})
                new = self._new(), self._new(), self._new(REALS)
                terms = const(len(linear)), *self._listed(linear), *self._listed(balance)
                yield sums.is_negative_somewhere(self.context, *new, *terms)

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
