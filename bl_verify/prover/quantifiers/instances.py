"""Each `forall` as some of its instances. That serves in any logic, and can only prove.

The instances are terms, chosen to rule out the solutions that were found so far.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import chain, islice, product
from typing import Any

from bl_verify.base import budget
from bl_verify.base.errors import InputError
from bl_verify.kernel.laws import quantifiers as rules
from bl_verify.kernel.laws.functions import has_calls_inside
from bl_verify.kernel.laws.normal_forms import NormalForms
from bl_verify.kernel.sequents import Plan, Sequent, Step, namer
from bl_verify.logic.binders import outermost
from bl_verify.logic.logics import Logic, X, Y
from bl_verify.logic.populations import is_personal, personal_terms, speaks_of_people
from bl_verify.logic.quantifiers import Quantified, fresh_variables
from bl_verify.logic.ranges import unit_valued
from bl_verify.logic.semantics import evaluate, trace
from bl_verify.logic.terms import (
    COMPARISONS,
    ONE,
    ZERO,
    Op,
    Term,
    all_of,
    apply,
    const,
    f_gen,
    simplest_point,
    substitute,
    subterms,
    var,
)
from bl_verify.prover.encodings.models import Witness
from bl_verify.prover.matching.equations import Daring
from bl_verify.prover.quantifiers.limits import by_continuity
from bl_verify.prover.quantifiers.matched import MatchedInstances, Widening

_MOST_PARTS, _MOST_TUPLES, _MOST_POINTS, _REMEMBERED = 14, 4_000, 64, 10
_MOST_MATCHES, _STEPS_A_VALUE = 16, 40
_MOST_THRESHOLDS = 3
_COMBINATIONS = (
    apply(Op.WEAK_NOT, X),
    *(apply(op, X, Y) for op in (Op.RESIDUUM, Op.TNORM, Op.MIN, Op.MAX, Op.E_INF)),
    f_gen(X, Y),
    apply(Op.DIV, apply(Op.ADD, X, Y), const(2)),
    apply(Op.MAX, ZERO, apply(Op.SUB, X, Y)),
    apply(Op.MIN, ONE, apply(Op.ADD, X, Y)),
    apply(Op.MUL, X, Y),
)
_OUTER = tuple(apply(op, X, Y) for op in (Op.MIN, Op.MAX, Op.TNORM))
# A term's value in each solution, and how to make it.
_Candidate = tuple[tuple[Any, ...], tuple[Any, ...]]


class Instantiation:
    """`chosen` has the terms put for the variables of each `forall`.

    Unless `only_chosen`, roots, neighbours and a few that match calls are instances too.
    `by_matching`, all that match are.
    """

    def __init__(self, root: Term, logic: Logic, *, by_matching: bool = False) -> None:
        self._is_by_matching = by_matching
        self._root, self._context = root, Sequent(logic, NormalForms())
        self.chosen: dict[Term, list[tuple[Term, ...]]] = {}
        self._opened: dict[Term, Quantified] = {}
        self._ruled_out: dict[Term, list[_Solution]] = {}
        self._in_use: dict[Term, list[tuple[Term, ...]]] = {}
        self._ground, self._has_people = root, speaks_of_people(root)
        self.only_chosen = False
        self._names = namer(root)
        # The steps that bring in new variables, in order; those of each quantifier; their facts.
        self._steps: list[Step] = []
        self._new: dict[Term, list[tuple[Term, ...]]] = {}
        self._facts: list[Term] = []

    @cached_property
    def matched(self) -> MatchedInstances:
        return MatchedInstances(self._root, Widening(Daring.SOLVING, 1))

    @property
    def in_use(self) -> dict[Term, list[tuple[Term, ...]]]:
        """The instances in the last `ground`."""
        return self._in_use

    def ground(self) -> Term:
        """A condition with no quantifier, which has a solution if the root has one."""
        self._in_use = {}
        self._ground = rules.instantiated(all_of([self._root, *self._facts]), self._values)
        return self._ground

    @property
    def plan(self) -> Plan:
        """From the root to the last `ground`."""
        pairs = ((term, values) for term, found in self._in_use.items() for values in found)
        instances = (rules.instance.step(term, *values) for term, values in pairs)
        return (*self._steps, *instances, rules.instantiate.step())

    def _variable(self) -> Term:
        return var(self._names())

    def _values(self, term: Term) -> list[tuple[Term, ...]]:
        if term.value.op is Op.OR:
            if term not in self._new:
                self._new[term] = [tuple(self._variable() for _ in term.value.names)]
                self._steps.append(rules.witness.step(term, *self._new[term][0]))
            return self._new[term]
        values = [*self.chosen.get(term, ()), *self._new.get(term, ())]
        if self._is_by_matching:
            values += self.matched(term)
        elif has_calls_inside(term) and not self.only_chosen:
            values += self.matched(term)[:_MOST_MATCHES]
        if self._has_people:
            values += zip(self._thresholds) if len(term.value.names) == 1 else ()
            values = [each for each in values if not any(map(is_personal, each))]
        return self._in_use.setdefault(term, list(dict.fromkeys(values)))

    @cached_property
    def _thresholds(self) -> list[Term]:
        """The truth values that people are compared with, outside the quantifiers."""
        terms, personal = subterms(self._root, operands=outermost), personal_terms(self._root)
        sides = (
            x for each in terms if each in personal and each.op in COMPARISONS for x in each.args
        )
        found = (x for x in dict.fromkeys(sides) if x not in personal and x in unit_valued(x))
        return [] if self.only_chosen else list(islice(found, _MOST_THRESHOLDS))

    def opened(self, term: Term) -> Quantified:
        if term not in self._opened:
            self._opened[term] = Quantified.of(term, fresh_variables(term))
        return self._opened[term]

    def rule_out(self, witness: Witness) -> bool:
        """Choose instances that fail at this solution. False means that none was found."""
        solution = _Solution(witness, self)
        return any([self._choose(term, solution) for term in list(self._in_use)])  # noqa: C419

    def add_roots(self) -> bool:
        """Also take instances that no term need give. False means that there are no new ones."""
        new = [term for term in self._in_use if not (self.only_chosen or term in self._new)]
        new = [] if self._has_people else new  # No law of continuity knows an average.
        for term in new:
            facts = list(by_continuity(self._context, self.opened(term), self._variable))
            self._new[term] = [fact.step.args[:1] for fact in facts]
            self._steps += [fact.step for fact in facts]
            self._facts += [fact.condition for fact in facts]
        return any(self._new[term] for term in new)

    def _choose(self, term: Term, solution: _Solution) -> bool:
        """One instance that also does the work of all the earlier ones takes their place."""
        earlier = self._ruled_out.setdefault(term, [])
        solutions = [solution, *earlier[-_REMEMBERED:]]
        chosen, count = self.chosen.setdefault(term, []), len(term.value.names)
        found = _candidates(self._parts(term), solutions)
        pool = islice(found, round(_MOST_TUPLES ** (1 / count))) if count > 1 else found
        best, most = None, 0
        for each in product(pool, repeat=count) if count > 1 else zip(pool):
            budget.check(_STEPS_A_VALUE * len(solutions))
            points = list(zip(*(values for values, _ in each), strict=True))
            if not solution.breaks(term, points[0]):
                continue
            score = sum(s.breaks(term, point) for s, point in zip(solutions, points, strict=True))
            if score > most and (terms := tuple(_made(how) for _, how in each)) not in chosen:
                best, most = terms, score
                if score == len(solutions) or len(earlier) > _REMEMBERED:
                    break
        if best:
            chosen[:] = [best] if most > len(earlier) else [*chosen, best]
            earlier.append(solution)
        return best is not None

    def _parts(self, term: Term) -> list[Term]:
        """The truth values that its body speaks of, and then those that the rest does."""
        _, bound, body, _ = self.opened(term)
        own = [t for t in subterms(body, operands=outermost) if set(bound).isdisjoint(subterms(t))]
        unit = unit_valued(body) | unit_valued(self._ground)
        rest = sorted(subterms(self._ground), key=lambda t: bool(t.args))
        arguments = [arg for t in rest if t.op is Op.CALL for arg in t.args]
        found = dict.fromkeys([ZERO, ONE, *own, *arguments, *rest])
        unit -= personal_terms(*found) if self._has_people else set()
        usable = (t for t in found if t in unit or t in (ZERO, ONE))
        return list(islice(usable, 4 * _MOST_PARTS))


class _Solution:
    """Values at a solution. They only guide the choice, so an inner quantifier is just sampled.

    Each value goes by a number of its own, as fractions are slow to look up.
    """

    def __init__(self, witness: Witness, instances: Instantiation) -> None:
        self._tnorm, self._values = witness.tnorm, witness.values
        self._instances = instances
        self._listed: list[Any] = []
        self._numbers: dict[Any, int] = {}
        self._known: dict[tuple[Any, ...], int | None] = {}

    def value(self, term: Term, *given: int) -> int | None:
        """With values for X and Y, if it is a combination. None where it has none."""
        if (key := (term, *given)) not in self._known:
            budget.spend(_STEPS_A_VALUE)
            pairs = zip((X, Y), given, strict=False)
            values = {x.value.name: self._listed[at] for x, at in pairs} or self._for(term)
            try:
                found = evaluate(term, self._tnorm, values)
            except InputError:
                self._known[key] = None
            else:
                self._known[key] = at = self._numbers.setdefault(found, len(self._listed))
                self._listed += [found] if at == len(self._listed) else []
        return self._known[key]

    def breaks(self, term: Term, point: tuple[int, ...]) -> bool:
        if (key := (term, *point)) not in self._known:
            budget.spend(_STEPS_A_VALUE)
            try:
                numbers = tuple(self._listed[at] for at in point)
                self._known[key] = not self._holds(term, numbers, self._for(term))
            except InputError:
                self._known[key] = False
        return bool(self._known[key])

    def _for(self, term: Term) -> dict[str, Any]:
        return simplest_point(term) | self._values

    def _holds(self, term: Term, point: tuple[Any, ...], outer: dict[str, Any]) -> bool:
        _, bound, body, _ = self._instances.opened(term)
        values = outer | {x.value.name: number for x, number in zip(bound, point, strict=True)}

        def sampled(inner: Term) -> bool:
            budget.check(50)
            numbers = [x for x in reversed(values.values()) if isinstance(x, Fraction)]
            sample = dict.fromkeys([Fraction(0), Fraction(1), *numbers[:4]])
            points = islice(product(sample, repeat=len(inner.value.names)), _MOST_POINTS)
            truths = (self._holds(inner, each, values) for each in points)
            return all(truths) if inner.value.op is Op.AND else any(truths)

        return trace(body, self._tnorm, values, sampled)[body] is True


def _candidates(parts: list[Term], solutions: list[_Solution]) -> Iterator[_Candidate]:
    """Ever longer terms, but only the first with the same value in each solution."""
    seen: set[tuple[Any, ...]] = set()

    def new(found: Iterator[_Candidate], kept: list[_Candidate]) -> Iterator[_Candidate]:
        for values, how in found:
            if None not in values and values not in seen:
                seen.add(values)
                kept.append((values, how))
                yield values, how

    def joined(forms: tuple[Term, ...], others: list[_Candidate]) -> Iterator[_Candidate]:
        for form, (ys, right), (xs, left) in product(forms, others, first[:_MOST_PARTS]):
            budget.spend(_STEPS_A_VALUE * len(solutions))
            rows = zip(solutions, xs, ys, strict=True)
            yield tuple(s.value(form, x, y) for s, x, y in rows), (form, left, right)

    first: list[_Candidate] = []
    second: list[_Candidate] = []
    yield from new(((tuple(s.value(t) for s in solutions), (t,)) for t in parts), first)
    yield from new(joined(_COMBINATIONS, first[:_MOST_PARTS]), second)
    yield from new(chain(joined(_OUTER, second[: _MOST_TUPLES // _MOST_PARTS])), [])


def _made(how: tuple[Any, ...]) -> Term:
    form: Term = how[0]
    return substitute(form, {X: _made(how[1]), Y: _made(how[2])}) if how[1:] else form
