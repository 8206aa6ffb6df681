"""From a condition on a population to one on numbers, which has a solution if the first has.

A mean over nobody counts as 0 here, as a quotient by 0 does.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from bl_verify.base import budget
from bl_verify.base.errors import TooLarge
from bl_verify.kernel.definedness import clamped
from bl_verify.kernel.laws.cells import Averaged, Block, blocks_of
from bl_verify.kernel.laws.moments import Moments
from bl_verify.kernel.laws.ring import Ring
from bl_verify.kernel.laws.settling import indicator, plus, settled, times
from bl_verify.kernel.laws.spans import LinearSpan
from bl_verify.kernel.rejection import require
from bl_verify.kernel.sequents import Sequent, equal, namer, provided, rule
from bl_verify.logic.binders import BINDERS, is_closed
from bl_verify.logic.defined import spelled_out
from bl_verify.logic.logics import Logic, TNorm
from bl_verify.logic.populations import given_in
from bl_verify.logic.ranges import unit_valued
from bl_verify.logic.terms import (
    ALWAYS,
    AVERAGES,
    LOGIC_DEPENDENT,
    NEVER,
    ONE,
    ZERO,
    Op,
    Term,
    all_of,
    conjuncts,
    substitute,
    substitutions,
    subterms,
    var,
)
from bl_verify.logic.variables import RANDOM, REALS, UNIT_INTERVAL

_ROUNDS = 2
_UNKNOWN_TO_CELLS = {*BINDERS, Op.BOUND, Op.ELEMENT}


def are_closed(averages: Iterable[Term]) -> bool:
    """Whether no binder stands in them, or has its variable there."""
    return not any(term.op in _UNKNOWN_TO_CELLS for term in subterms(*averages))


class Unlinked:
    """`condition` has a variable for each average, and says nothing of how they are related."""

    def __init__(self, root: Term) -> None:
        self._root, self._new = root, namer(root)
        self.averages = [term for term in subterms(root) if term.op in AVERAGES]
        require(are_closed(self.averages), "an average has a bound variable")
        unit = unit_valued(root)
        self.names = {
            x: var(self._new(), UNIT_INTERVAL if x in unit else REALS) for x in self.averages
        }
        self.condition = substitute(root, self.names)


class _Ratio(NamedTuple):
    """An average times `bottom` is `top`, at least where `is_met` holds.

    That holds wherever somebody meets what is given, and `bottom` is then above 0.
    For a probability, `is_positive` is when it is above 0.
    """

    top: Term
    bottom: Term
    is_met: Term
    is_positive: Term


_NOBODY = _Ratio(ZERO, ZERO, NEVER, NEVER)


class Linked(Unlinked, ABC):
    """The averages are functions of unknowns that every population gives values to."""

    def __init__(self, root: Term, logic: Logic, order: Sequence[Term] = ()) -> None:
        super().__init__(root)
        new = substitutions([x for each in self.averages for x in each.args], self.names)
        parts = [
            Averaged(
                indicator(new[x.args[0]]) if x.op is Op.PROBABILITY else new[x.args[0]],
                all_of(new[each] for each in x.args[1:]),
            )
            for x in self.averages
        ]
        if isinstance(logic, TNorm):
            parts = [Averaged(*(_in_arithmetic(x, logic) for x in each)) for each in parts]
        self.blocks = blocks_of(parts, order)
        self.cells = [block for block in self.blocks if not block.pivot]
        self.shares: dict[Block, Term] = {}
        self.moments: dict[Block, Moments] = {}
        self._facts: list[Term] = []
        ratios = dict(zip(self.averages, self._ratios(), strict=True))
        self._facts += (
            fact for each in self.moments.values() for fact in (*each.facts, *each.correlations())
        )
        self.condition = self._restated(ratios)

    @property
    def is_exact(self) -> bool:
        """Whether each solution comes from a population too: one person for each cell."""
        return all(each.are_first for each in self.moments.values())

    @abstractmethod
    def _ratios(self) -> list[_Ratio]:
        """One for each average. This also makes the `shares`."""

    def _in_cell(self, cell: Block, scale: Term, is_filled: Term) -> dict[int, _Ratio]:
        moments = self.moments[cell] = Moments(scale, self._new)
        for test in cell.tests:
            moments.assume(test, is_filled)

        @cache
        def ratio(subject: Term, given: Term, op: Op) -> _Ratio:
            top, bottom = (settled(Op.IF, given, x, ZERO) for x in (moments.of(subject), scale))
            is_positive = settled(Op.LT, ZERO, subject) if op is Op.PROBABILITY else NEVER
            return _Ratio(top, bottom, given, settled(Op.AND, given, is_positive))

        return {at: ratio(*part, self.averages[at].op) for at, part in cell.parts.items()}

    def _restated(self, ratios: dict[Term, _Ratio]) -> Term:
        """An average keeps its name, unless it is as well to write it out."""
        root = substitute(self._root, self.names | _signs_of(ratios))
        named = {self.names[x]: ratio for x, ratio in ratios.items()}
        guards = {ratio.is_met: ratio.is_met for ratio in named.values()}
        for _ in range(_ROUNDS):  # An average that is known may say that another one is.
            whole = _polynomials(named, guards)
            guards = _given(conjuncts(substitute(root, whole)), [*guards])
        whole = _polynomials(named, guards)
        root = substitute(root, dict.fromkeys(self._identities(root, whole), ALWAYS))
        used = set(subterms(root, *self._facts, *(x for each in ratios.values() for x in each)))
        named = {name: ratio for name, ratio in named.items() if name in used}
        values, links, combined = dict[Term, Term](), [], self._combinations(named)
        for name, (top, bottom, is_met, _) in named.items():
            guard = guards[is_met]
            if name in combined:
                top, bottom, guard = combined[name], ONE, self._if_filled(bottom, guard)
            if guard is ALWAYS and bottom is ONE and self._is_written_out(top):
                values[name] = substitute(top, values)
            else:
                links.append(provided(guard, equal(times(name, bottom), top)))
        return substitute(all_of([root, *links, *self._facts]), values)

    def _identities(self, root: Term, values: dict[Term, Term]) -> Iterator[Term]:
        """The equations whose sides are one polynomial, if `1 - share` is an unknown too."""
        equations = [x for x in subterms(root) if x.op is Op.EQ and is_closed(x)]
        rests = {Term(Op.SUB, (ONE, x)): var(f"#rest{x.value.name}") for x in self.shares.values()}
        filled = substitutions(equations, values)
        new, ring = substitutions([filled[x] for x in equations], rests), Ring()
        for equation in equations:
            with suppress(TooLarge):
                if not ring.polynomial(Term(Op.SUB, new[filled[equation]].args)):
                    yield equation

    def _combinations(self, named: dict[Term, _Ratio]) -> dict[Term, Term]:
        """Each ratio that is linear in earlier ones over the same cells, as `1 - Pr(C | A)` is."""
        parts: list[dict[Block, Averaged]] = [{} for _ in self.averages]
        for cell in self.cells:
            for at, part in cell.parts.items():
                parts[at][cell] = part
        spans, found = dict[tuple[Block, ...], LinearSpan](), {}
        for name, own in zip(self.names.values(), parts, strict=True):
            is_plain = all(x.op is Op.CONST and given is ALWAYS for x, given in own.values())
            if own and is_plain and name in named and named[name].bottom is not ONE:
                span = spans.setdefault(tuple(own), LinearSpan(len(own)))
                if value := span.spelled(name, [x.value for x, _ in own.values()]):
                    found[name] = value
        return found

    def _if_filled(self, bottom: Term, is_met: Term) -> Term:
        """The condition that somebody meets what is given."""
        return is_met

    def _is_written_out(self, value: Term) -> bool:
        return True


def _in_arithmetic(root: Term, tnorm: TNorm) -> Term:
    """A connective of random variables has cells of its own, once it is spelled out."""
    terms = subterms(root)
    is_wanted = any(x.range is RANDOM for x in terms) and any(
        x.op in LOGIC_DEPENDENT for x in terms
    )
    return spelled_out(clamped(root), tnorm) if is_wanted else root


def _polynomials(named: dict[Term, _Ratio], guards: dict[Term, Term]) -> dict[Term, Term]:
    """The value of each name that is known to be one."""
    return {x: y.top for x, y in named.items() if y.bottom is ONE and guards[y.is_met] is ALWAYS}


def _given(known: Iterable[Term], conditions: Sequence[Term]) -> dict[Term, Term]:
    """Each of the conditions, without the parts that are known."""
    new = dict.fromkeys(known, ALWAYS)

    def operands(term: Term) -> tuple[Term, ...]:
        return term.args if term.op in (Op.AND, Op.OR) and term not in new else ()

    for term in subterms(*conditions, operands=operands):
        args = [new[each] for each in operands(term)]
        new.setdefault(term, settled(term.op, *args) if args else term)
    return {each: new[each] for each in conditions}


def _signs_of(ratios: dict[Term, _Ratio]) -> dict[Term, Term]:
    """The ways to compare a probability with 0, each with what it comes to."""
    found = {}
    for x, (*_, is_positive) in ratios.items():
        if x.op is Op.PROBABILITY and given_in(x) is ALWAYS:
            found[Term(Op.GT, (x, ZERO))] = found[Term(Op.LT, (ZERO, x))] = is_positive
            found[Term(Op.LE, (x, ZERO))] = settled(Op.NOT, is_positive)
    return found


class Chained(Linked):
    """A block's unknown is the share of its people who meet its pivot; or any, if it has none."""

    def _ratios(self) -> list[_Ratio]:
        self.shares = {block: var(self._new()) for block in self.blocks[::-1] if block.pivot}
        is_filled = self._filled() if any(cell.tests for cell in self.cells) else {}
        ratios: dict[Block, dict[int, _Ratio]] = {}
        # With the factors left out that everyone who counts has in common.
        lowest: dict[Block, dict[int, _Ratio]] = {}
        for block in self.blocks:
            budget.check(100 * len(block.parts))
            if not block.pivot:
                ratios[block] = lowest[block] = self._in_cell(
                    block, ONE, is_filled.get(block, NEVER)
                )
                continue
            (yes, no), ratios[block], lowest[block] = block.halves, {}, {}
            for at in block.parts:
                pair = (ratios[half].get(at, _NOBODY) for half in block.halves)
                ratios[block][at] = lowest[block][at] = _mixed(self.shares[block], *pair)
                if (at in yes.parts) != (at in no.parts):
                    lowest[block][at] = lowest[yes if at in yes.parts else no][at]
        everyone = self.blocks[-1]
        return [
            _Ratio(*lowest[everyone].get(at, _NOBODY)[:2], *ratios[everyone].get(at, _NOBODY)[2:])
            for at in range(len(self.averages))
        ]

    def _is_written_out(self, value: Term) -> bool:
        return value in unit_valued(value)

    def _filled(self) -> dict[Block, Term]:
        """For each block, the condition that somebody is in it."""
        found = {self.blocks[-1]: ALWAYS}
        for block, share in self.shares.items():
            for half, is_taken in zip(block.halves, _are_taken(share), strict=True):
                way = settled(Op.AND, found[block], is_taken)
                found[half] = settled(Op.OR, found.get(half, NEVER), way)
        return found


def _are_taken(share: Term) -> tuple[Term, Term]:
    return Term(Op.LT, (ZERO, share)), Term(Op.LT, (share, ONE))


def _mixed(share: Term, yes: _Ratio, no: _Ratio) -> _Ratio:
    """The law of total probability."""
    if yes == no:
        return yes

    def mean(x: Term, y: Term) -> Term:
        return x if x is y else plus(times(share, x), times(Term(Op.SUB, (ONE, share)), y))

    def either(x: Term, y: Term) -> Term:
        ways = (settled(Op.AND, *pair) for pair in zip(_are_taken(share), (x, y), strict=True))
        return x if x is y else settled(Op.OR, *ways)

    return _Ratio(*map(mean, yes[:2], no[:2]), *map(either, yes[2:], no[2:]))


class Celled(Linked):
    """A cell's unknown is its share of all people."""

    def _if_filled(self, bottom: Term, is_met: Term) -> Term:
        return Term(Op.LT, (ZERO, bottom))

    def _ratios(self) -> list[_Ratio]:
        self.shares = {cell: var(self._new()) for cell in self.cells}
        self._facts.append(equal(everyone := plus(*self.shares.values()), ONE))
        parts: list[list[tuple[Term, _Ratio]]] = [[] for _ in self.averages]
        for cell, share in self.shares.items():
            budget.check(100 * len(cell.parts))
            for at, ratio in self._in_cell(cell, share, Term(Op.LT, (ZERO, share))).items():
                parts[at].append((share, ratio))
        found = []
        for each in parts:
            top, bottom = (plus(*(ratio[at] for _, ratio in each)) for at in (0, 1))
            bottom = ONE if bottom is everyone else bottom
            found.append(_Ratio(top, bottom, ALWAYS, settled(Op.LT, ZERO, top)))
        return found


# A search makes the one that it chooses, and then the kernel does.
chained, celled = budget.remembered(Chained), budget.remembered(Celled)


@rule
def name_averages(sequent: Sequent) -> list[Sequent]:
    """Each average is a variable."""
    return [sequent.as_if(Unlinked(sequent.failure).condition)]


@rule
def chain_rule(sequent: Sequent, *order: Term) -> list[Sequent]:
    """A cell's share is `Pr(A) * Pr(B | A) * …`, and each of those factors is a variable."""
    return [sequent.as_if(chained(sequent.failure, sequent.logic, order).condition)]


@rule
def by_cells(sequent: Sequent) -> list[Sequent]:
    """Each cell's share is a variable, and they add up to 1."""
    return [sequent.as_if(celled(sequent.failure, sequent.logic).condition)]
