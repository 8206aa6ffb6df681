"""Conditions, read as signs of polynomials at all indices. What is left over takes a case split.

A fact here is only a belief. The kernel asks for a proof of each one that is used.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from bl_verify.base import budget
from bl_verify.kernel.laws import folds as laws
from bl_verify.kernel.laws.polynomials import Polynomial, minus
from bl_verify.kernel.laws.quotients import numerator
from bl_verify.kernel.sequents import Fact, Sequent, Step, at_most, equal, namer
from bl_verify.logic.folds import Fold, fresh_indices, is_on_indices, is_whole
from bl_verify.logic.ranges import signs
from bl_verify.logic.terms import (
    ALWAYS,
    COMPARISONS,
    NEVER,
    ONE,
    ZERO,
    Op,
    Term,
    all_of,
    apply,
    substitute,
    subterms,
    var,
)
from bl_verify.logic.variables import WHOLES, End, reals
from bl_verify.prover.sums.atoms import AtomTable, Factor
from bl_verify.prover.sums.comparisons import taken_apart

_MOST_FACTS, _MOST_INDICES, _MOST_GUARDS = 400, 4, 3
_POSITIVE = reals(End(Fraction(0), is_strict=True))
_ORDERS = Op.LE, Op.LT, Op.GE, Op.GT
_RESIDUA = {Op.RESIDUUM, Op.BIRESIDUUM}
_DENIED = {Op.LE: Op.GT, Op.LT: Op.GE, Op.GE: Op.LT, Op.GT: Op.LE, Op.EQ: Op.NE, Op.NE: Op.EQ}


class Case(NamedTuple):
    """`wanted` has the premises that deny the goal, or that it was split on.

    `reached` has the indices that settle an extreme or a quantifier, and the premise that says so.
    `laws` has the other premises that the search has stated.
    If it `is_hopeful`, a divisor is believed to be above 0. If it `abbreviates`, a deviation from a
    mean is not multiplied out. If it `guesses_first`, z3 is asked about single members early.
    """

    wanted: tuple[Term, ...]
    reached: tuple[tuple[Term, list[Term], Term], ...] = ()
    laws: tuple[Term, ...] = ()
    depth: int = 0
    is_hopeful: bool = True
    abbreviates: bool = False
    guesses_first: bool = False

    def within(self, condition: Term) -> Case:
        return self._replace(wanted=(*self.wanted, condition), depth=self.depth + 1)


class Setting(NamedTuple):
    """Where a condition stands: under these indices and guards, in these premises."""

    sources: tuple[Term, ...]
    indices: tuple[Term, ...] = ()
    guards: tuple[Term, ...] = ()
    is_wanted: bool = False
    is_likely: bool = False


class Split(NamedTuple):
    """It `is_likely` to be needed if it comes from the goal, or from the cases of an operation."""

    condition: Term
    is_likely: bool


def is_likely_positive(divisor: Term) -> bool:
    """Few divisors are below 0, but for those in a parameter that may be."""
    parts = subterms(divisor)
    return any(x.op in (Op.FOLD, Op.ELEMENT) for x in parts) or not any(
        x.range and x.range.is_real and -1 in x.range.signs for x in parts
    )


class Supposed:
    """`steps` name witnesses and state laws, and lead to `sequent`.

    The facts that are `wanted` deny the goal. `margins` has the terms of those from premises.
    """

    def __init__(self, sequent: Sequent, case: Case, atoms: AtomTable) -> None:
        self.sequent, self.case, self.atoms, self.ring = sequent, case, atoms, atoms.ring
        self.steps: list[Step] = []
        self.known: dict[tuple[Op, Polynomial], Factor] = {}
        self.wanted: list[Factor] = []
        self.nonzero: list[Factor] = []
        self.margins: dict[Term, None] = {}
        # For a fact whose divisors were cleared: the two sides that it came from.
        self.cleared: dict[Term, tuple[Term, Term]] = {}
        self._decided: dict[object, tuple[Term, ...]] = {}
        self._open: list[tuple[list[Term], Setting]] = []
        self._new_name = namer(sequent.failure)

    @property
    def splits(self) -> list[Split]:
        """The conditions on which a case split would give more facts, the likeliest first."""
        found = (
            Split(
                x[0], not at.sources or at.is_likely or (at.is_wanted and not is_on_indices(x[0]))
            )
            for x, at in self._open
        )
        return sorted(found, key=lambda x: not x.is_likely)

    def settle(self) -> None:
        """Take each case that is now the only one left."""
        waiting, self._open = self._open, []
        for options, setting in waiting:
            self._one_of(options, setting)

    def state(self, fact: Fact) -> None:
        if fact.condition is ALWAYS:
            return
        if fact.condition not in self.case.laws:
            self.steps.append(fact.step)
            self.sequent = self.sequent.knowing(fact.condition)
            self.case = self.case._replace(laws=(*self.case.laws, fact.condition))
        self.learn(fact.condition, Setting((fact.condition,), is_likely=True))

    def witnessed(
        self, term: Term, setting: Setting, by: Callable[..., Fact] | None = None
    ) -> tuple[Fold, Setting]:
        """An extreme or a quantifier, at the indices that settle it."""
        if all(term is not known for known, _, _ in self.case.reached):
            witness = [var(self._new_name(), WHOLES) for _ in term.value.names]
            step, law = by(*witness) if by else laws.is_reached(self.sequent, term, *witness)
            self.steps.append(step)
            self.sequent = self.sequent.knowing(law)
            self.case = self.case._replace(reached=(*self.case.reached, (term, witness, law)))
        _, witness, law = next(each for each in self.case.reached if each[0] is term)
        fold, setting = Fold.of(term, witness), setting._replace(sources=(*setting.sources, law))
        self.learn(fold.domain, setting)
        return fold, setting

    def reach(self, term: Term, setting: Setting) -> None:
        fold, setting = self.witnessed(term, setting)
        body = fold.body if fold.op is Op.OR else apply(Op.NOT, fold.body)
        self.learn(body if term.is_condition else equal(term, fold.body), setting)

    def learn(self, condition: Term, setting: Setting) -> None:
        budget.check(50)
        holds, inner = _signed(condition)
        if len(self.known) >= _MOST_FACTS or inner in (ALWAYS, NEVER):
            return
        if not (setting.indices or setting.guards):
            self._decided.setdefault(self._key(condition), setting.sources)
        if ways := _ways(inner, holds):
            for options in ways:
                self._one_of(options, setting)
        elif inner.op is Op.FOLD and (inner.value.op is Op.AND) == holds:
            self._at_all(inner, holds, setting)
        elif inner.op is Op.FOLD and not (setting.indices or setting.guards):
            self.reach(inner, setting)
        elif inner.op is Op.HOLDS:
            self._compare(Op.GE if holds else Op.LT, inner.args[0], ONE, setting)
        elif inner.op in COMPARISONS:
            left, right = inner.args
            self._compare(inner.op if holds else _DENIED[inner.op], left, right, setting)

    def _key(self, condition: Term) -> object:
        """The same for conditions that say the same in another way."""
        holds, inner = _signed(condition)
        f = self.ring.polynomial(condition) if inner.op in COMPARISONS else ()
        return f if any(monomial for monomial, _ in f) else (holds, inner)

    def why(self, condition: Term) -> tuple[Term, ...] | None:
        """The premises from which it plainly follows, if it does."""
        if (sources := self._decided.get(self._key(condition))) is not None:
            return sources
        holds, inner = _signed(condition)
        if inner.op is Op.FOLD and inner.value.op is Op.AND and holds:
            inner = inner.args[-1]
            return (
                () if inner.op in _ORDERS and _by_signs(*_margin(inner.op, *inner.args)) else None
            )
        if inner.op not in _ORDERS:
            return None
        left, right = inner.args
        relation, margin = _margin(inner.op if holds else _DENIED[inner.op], left, right)
        f = self.ring.polynomial(margin)
        for (known, g), factor in self.known.items():
            if len(f) - 1 <= len(g) <= len(f) + 1 and known is not Op.EQ and factor.sources:
                match minus(f, g):
                    case () if known is Op.LT or relation is Op.LE:
                        return factor.sources
                    case (((), gap),) if gap > 0:
                        return factor.sources
        return () if _by_signs(relation, margin) else None

    def _one_of(self, options: list[Term], setting: Setting) -> None:
        """At an index, each holds where the others fail. Otherwise it takes a case split."""
        if len(options) == 1:
            return self.learn(options[0], setting)
        left = []
        for option in options:
            if self.why(option) is not None:
                return None
            sources = self.why(apply(Op.NOT, option))
            left += [option] if sources is None else []
            setting = setting._replace(sources=(*setting.sources, *(sources or ())))
        if len(left) == 1:
            self.learn(left[0], setting)
        elif not (setting.indices or setting.guards):
            self._open += [(left, setting)] if left else []
        elif left and len(setting.guards) + len(left) <= _MOST_GUARDS:
            guards = (apply(Op.NOT, each) for each in left[:-1])
            self.learn(left[-1], setting._replace(guards=(*setting.guards, *guards)))
        return None

    def _at_all(self, term: Term, holds: bool, setting: Setting) -> None:
        """A `forall` is taken over the known ranges, with guards for the indices that it lacks."""
        ring, plus = self.ring, self.ring.forms.plus
        indices, guards = list[Term](), list[Term]()
        spare = fresh_indices(term, "all")
        if len(setting.indices) + len(spare) > _MOST_INDICES:
            return
        for at in range(len(spare)):
            _, first, last = Fold.of(term, [*indices, *spare[at:]]).ranges[at]
            outer = ring.indices_in(first, last)
            start, stop = ring.spans[outer[0]][1:] if outer else ring.near(first, last)
            indices.append(index := ring.index((start, stop), [*setting.indices, *indices]))
            if outer:
                guards += [at_most(first, index)] * (first is not start)
                guards += [at_most(index, last)] * (last is not stop)
                continue
            early, late = ring.forms.offset(first, start) or 0, ring.forms.offset(stop, last) or 0
            guards += (apply(Op.NE, index, plus(start, k)) for k in range(early))
            guards += (apply(Op.NE, index, plus(stop, -k)) for k in range(late))
            beyond = [plus(first, k) for k in range(-early)]
            beyond += [plus(last, -k) for k in range(-late)]
            for end in beyond if len(spare) == 1 and term.args[-2] is ALWAYS else ():
                body = Fold.of(term, [end]).body
                self.learn(body if holds else apply(Op.NOT, body), setting)
        fold = Fold.of(term, indices)
        guards += [] if fold.filter is ALWAYS else [fold.filter]
        within = setting._replace(
            indices=(*setting.indices, *indices), guards=(*setting.guards, *guards)
        )
        self.learn(fold.body if holds else apply(Op.NOT, fold.body), within)

    def _compare(self, op: Op, left: Term, right: Term, setting: Setting) -> None:
        low, high = (right, left) if op in (Op.GE, Op.GT) else (left, right)
        relation, margin = _margin(op, left, right)
        if op is Op.NE:
            if not setting.guards:
                f = self.ring.polynomial(margin)
                self.nonzero.append(Factor(self.atoms, Op.NE, f, margin, setting.sources))
            if setting.is_wanted and not setting.indices:
                self._one_of([apply(Op.LT, low, high), apply(Op.LT, high, low)], setting)
            return
        if relation is not Op.EQ and self._takes_apart(relation, low, high, setting):
            return
        if relation is Op.LT and is_whole(margin):
            relation, margin = Op.LE, apply(Op.SUB, margin, ONE)
        if setting.guards:
            relation = Op.EQ if relation is Op.EQ else Op.LE
            margin = apply(Op.IF, all_of(setting.guards), margin, ZERO)
        atoms = (k for monomial, _ in self.ring.polynomial(margin) for k in monomial if k > 0)
        quotients = [self.ring.term(k) for k in atoms if self.is_reciprocal(k)]
        if (
            setting.sources
            and not setting.guards
            and quotients
            and all(map(is_likely_positive, quotients))
        ):
            self.add(relation, top := numerator(apply(Op.SUB, high, low))[0], setting)
            self.cleared[self.ring.forms.canonical(top)] = high, low
            setting = setting._replace(is_wanted=False)
        self.add(relation, margin, setting)

    def _takes_apart(self, op: Op, low: Term, high: Term, setting: Setting) -> bool:
        """Say whether nothing is lost by that."""
        is_outermost = not (setting.indices or setting.guards)
        may_split = is_outermost and bool(setting.sources)
        parts = taken_apart(op, low, high, self.sequent.logic, may_split=may_split)
        if parts and (setting.sources or _RESIDUA.intersection([low.op, high.op])):
            self.learn(parts, setting)
            return True
        for term, inner in ((low, Op.MAX), (high, Op.MIN)):
            if term.op is Op.FOLD and term.value.op in (Op.MIN, Op.MAX) and may_split:
                if term.value.op is inner:
                    fold = Fold.of(term, fresh_indices(term, "apart"))
                else:
                    fold, setting = self.witnessed(term, setting)
                member = apply(op, *(fold.body if x is term else x for x in (low, high)))
                every = fold._replace(op=Op.AND, body=member)
                self.learn(every.closed() if term.value.op is inner else member, setting)
                break
        return False

    def is_reciprocal(self, atom: int) -> bool:
        return atom not in self.ring.sums and self.ring.term(atom).op is Op.DIV

    def add(self, relation: Op, term: Term, setting: Setting) -> None:
        f = self.ring.polynomial(term)
        if (f or relation is Op.LT) and (relation, f) not in self.known:
            self.known[relation, f] = factor = Factor(
                self.atoms, relation, f, term, setting.sources
            )
            self.wanted += [factor] if setting.is_wanted else []
            self.margins |= {term: None} if setting.sources else {}


def _margin(op: Op, *sides: Term) -> tuple[Op, Term]:
    """A comparison, as the relation of 0 to one term."""
    low, high = sides[::-1] if op in (Op.GE, Op.GT) else sides
    margin = high if low is ZERO else apply(Op.SUB, high, low)
    return {Op.GE: Op.LE, Op.GT: Op.LT}.get(op, op), margin


def _by_signs(relation: Op, margin: Term) -> bool:
    """A size is likely to be above 0."""
    sizes = (x for x in subterms(margin) if x.range is WHOLES and x.value.name[0] == "n")
    margin = substitute(margin, {x: var(x.value.name, _POSITIVE) for x in sizes})
    return signs(margin)[margin] <= ({1} if relation is Op.LT else {0, 1})


def _signed(condition: Term) -> tuple[bool, Term]:
    holds = True
    while condition.op is Op.NOT:
        holds, condition = not holds, condition.args[0]
    return holds, condition


def _ways(condition: Term, holds: bool) -> list[list[Term]]:
    """For a connective of conditions: lists of conditions, one of each of which must hold."""
    args, no = condition.args, [apply(Op.NOT, x) if x.is_condition else x for x in condition.args]
    match condition.op:
        case Op.AND:
            return [[x] for x in args] if holds else [no]
        case Op.OR:
            return [[*args]] if holds else [[x] for x in no]
        case Op.IMPLIES:
            return [[no[0], args[1]]] if holds else [[args[0]], [no[1]]]
        case Op.IFF:
            return [[no[0], args[1]], [args[0], no[1]]] if holds else [[*args], no]
        case Op.IF:
            then, otherwise = args[1:] if holds else no[1:]
            return [[no[0], then], [args[0], otherwise]]
    return []
