"""Which laws of folds and quantifiers bear on a sequent."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from enum import IntEnum
from functools import partial
from itertools import count, islice, permutations, product

from bl_verify.base import budget
from bl_verify.kernel.laws import folds as laws
from bl_verify.kernel.laws.abstraction import Element, abstract, element_of, in_sight
from bl_verify.kernel.laws.normal_forms import NormalForms
from bl_verify.kernel.sequents import Fact, Plan, Sequent, Step, at_most
from bl_verify.logic.binders import is_closed, outermost, rebuilt
from bl_verify.logic.folds import Fold, fresh_indices, is_simple_fold
from bl_verify.logic.logics import MTL, Logic
from bl_verify.logic.polarity import BOTH, DOWN, UP
from bl_verify.logic.quantifiers import Quantified, fresh_variables
from bl_verify.logic.ranges import unit_valued
from bl_verify.logic.sizes import Size
from bl_verify.logic.terms import (
    ALWAYS,
    ONE,
    ZERO,
    Op,
    Term,
    apply,
    bottom_up,
    subterms,
    unit_variables,
    var,
)
from bl_verify.logic.variables import UNIT_INTERVAL, WHOLES, VariableRange
from bl_verify.prover.every_n.polarity import polarities
from bl_verify.prover.matching.equations import Daring
from bl_verify.prover.matching.triggers import KnownTerms

_ROUNDS, _MOST_LAWS, _MOST_INSTANCES, _MOST_RELATED, _MOST_POINTS = 4, 400, 40, 6, 8
# Each two elements of a family cost a congruence.
_MOST_ELEMENTS = 64
# In a round, of the matched instances of one fold that bring in a further element.
_MOST_OPEN = 12
_SIDES = (UP, laws.ABOVE), (DOWN, laws.BELOW)


class Reach(IntEnum):
    """Which laws are stated. Each level adds unknowns, and so slows the solver down."""

    MEMBERS = 0  # Ranges, and how a fold stands to its members.
    PAIRS = 1  # Two sums against each other. The next level leaves these out.
    ALGEBRA = 2  # Sums multiplied out, shifts, and comparisons of two conjunctions.
    TERMWISE = 3  # Both of those.


_COMPARED_AT = {Op.TNORM: (Reach.ALGEBRA, Reach.TERMWISE), Op.ADD: (Reach.PAIRS, Reach.TERMWISE)}


def grounded(sequent: Sequent, reach: Reach) -> tuple[Plan, Term]:
    """Steps that leave no fold, and the condition that must then have no solution."""
    logic = sequent.logic if reach >= Reach.ALGEBRA else MTL  # No earlier law depends on it.
    return _grounded(sequent.premises, sequent.goal, logic, sequent.forms.least_size, reach)


@budget.remembered
def _grounded(
    premises: tuple[Term, ...], goal: Term, logic: Logic, least_size: Size, reach: Reach
) -> tuple[Plan, Term]:
    sequent = Sequent(logic, NormalForms(least_size), premises, goal)
    stated = Instances(sequent, reach).laws
    (ground,) = abstract(sequent.knowing(*stated))
    return (*stated.values(), abstract.step()), ground.failure


class Instances:
    """`laws` has each condition that was chosen, and the step that states it."""

    def __init__(self, sequent: Sequent, reach: Reach) -> None:
        self.forms, self.reach = sequent.forms, reach
        self.context = Sequent(sequent.logic, sequent.forms)
        self.condition = self.forms.canonical(sequent.failure)
        self.laws: dict[Term, Step] = {}
        self.folds: dict[Term, int] = {}
        # Quantifiers over [0,1] whose variable is in a fold. They are unknowns too.
        self._quantifiers: dict[Term, int] = {}
        self.elements: dict[Element, None] = {}
        # An index that only an instance brought in is not followed up, or B[i + 1] would never end.
        self._followed: set[Term] = set()
        self._triggers: dict[Term, None] = {}
        self._rows: dict[Element, None] = {}
        self._witnesses: dict[tuple[object, ...], list[Term]] = {}
        self._labels = count()
        self._done: set[object] = set()
        self._note(self.condition, UP)
        self._given = {*self.folds}
        self._points = _points_in(self.condition) if self._quantifiers else []
        self._most_elements = len(self.elements) + _MOST_ELEMENTS
        for _ in range(_ROUNDS):
            for term, sign in list(self._quantifiers.items()):
                self._quantify(term, sign)
            for term, sign in list(self.folds.items()):
                self._own_laws(term, sign)
            self._relate()
            for term, sign in list(self.folds.items()):
                self._instantiate(term, sign)

    def _note(self, root: Term, sign: int, but: Term | None = None, follow: bool = True) -> None:
        """Learn of the folds and elements in a term."""
        parts = polarities(self.forms.canonical(root), sign)
        quantified = (term for term in parts if term.op is Op.QUANTIFIED)
        inner = (arg for term in quantified for arg in in_sight(term))
        parts |= dict.fromkeys(subterms(*inner, operands=in_sight), BOTH)
        for term, polarity in parts.items():
            if term.op is Op.FOLD and term is not but:
                self.folds[term] = self.folds.get(term, 0) | polarity
                if follow:
                    self._note_rows(term)
            elif term.op is Op.QUANTIFIED and term is not but and not in_sight(term):
                self._quantifiers[term] = self._quantifiers.get(term, 0) | polarity
            elif element := element_of(term):
                self.elements[element] = self._triggers[term] = None
                self._followed.update(element[1] if follow else ())

    def _note_rows(self, fold: Term) -> None:
        """In `U[k, j]`, with j bound, k is as worth following as in an element."""
        for term in subterms(fold):
            if term.op is Op.ELEMENT and len(term.args) > 1:
                self._rows[term.value.family, term.args] = None
                self._followed.update(x for x in term.args if _is_closed(x, []))

    def _state(self, fact: Fact, about: Term, sign: int, *, follow: bool = True) -> None:
        """A law about a fold bears on the law's other parts as the fold does on the whole."""
        budget.check(200)
        has_room = len(self.laws) < _MOST_LAWS and len(self.elements) < self._most_elements
        if has_room and fact.condition is not ALWAYS:
            self.laws.setdefault(fact.condition, fact.step)
            self._note(_one_way(fact.condition, about, sign), UP, about, follow)

    def _is_new(self, *key: object) -> bool:
        is_new = key not in self._done
        self._done.add(key)
        return is_new

    def _witness(self, term: Term, *purpose: object) -> list[Term]:
        key = (term, *purpose)
        if key not in self._witnesses:
            self._witnesses[key] = self._new(term, WHOLES)
        return self._witnesses[key]

    def _new(self, term: Term, range: VariableRange) -> list[Term]:
        return [var(f"$witness{next(self._labels)}", range) for _ in term.value.names]

    def _own_laws(self, term: Term, sign: int) -> None:
        if not self._is_new(term, sign):
            return
        op, trend = term.value.op, laws.trend(term)
        context, found = self.context, [laws.of_its_length(self.context, term)]
        if op in laws.EXTREMES and sign & (UP if trend > 0 else DOWN):
            found.append(laws.is_reached(context, term, *self._witness(term)))
        elif op not in laws.EXTREMES and (trend or op is Op.ADD):
            for way, side in (each for each in _SIDES if sign & each[0]):
                if trend in (0, 1 if way == UP else -1) and self.reach >= Reach.ALGEBRA:
                    witness = self._witness(term, way)
                    found.append(laws.passes_its_unit(context, term, side, *witness))
        if self.reach >= Reach.ALGEBRA:
            others = laws.in_this_logic, laws.is_linear, laws.shifts
            found += [law(context, term) for law in others]
        for fact in found:
            self._state(fact, term, sign)

    def _quantify(self, term: Term, sign: int) -> None:
        """It bounds its body at the truth values that are spoken of, and no better bound does."""
        bounding = UP if term.value.op in (Op.AND, Op.MIN) else DOWN
        for point in self._points[: 1 if term.is_condition else _MOST_POINTS]:
            if sign & ~bounding and self._is_new("tight", term, point):
                witness = self._new(term, UNIT_INTERVAL)
                fact = laws.is_tight(self.context, term, point, *witness)
                self._state(fact, term, BOTH ^ bounding)
                self._points += witness if term.is_condition else []
        values = product(self._points[:_MOST_POINTS], repeat=len(term.value.names))
        for each in islice(values, _MOST_INSTANCES) if sign & bounding else ():
            if self._is_new("value", term, each):
                self._state(laws.bounds_its_body(self.context, term, *each), term, bounding)

    def _relate(self) -> None:
        """Laws between two folds: of one body over two ranges, or of two bodies over one."""
        by_body, by_range = defaultdict(list), defaultdict(list)
        for term in list(self.folds):
            if (other := laws.swapped(term, self.forms)) is not term and other in self.folds:
                step, condition = laws.swaps(self.context, term)
                self.laws[condition] = step
            if is_simple_fold(term):
                by_body[term.value.op, term.args[-1]].append(term)
            if self.reach in _COMPARED_AT.get(term.value.op, ()):
                by_range[term.value.op, term.args[:-1]].append(term)
        for group in by_body.values():
            for one, other in permutations(group[:_MOST_RELATED], 2):
                for middle in self._cuts(one, other):
                    if self._is_new("split", one, middle):
                        self._state(laws.splits(self.context, one, middle), one, self.folds[one])
        for group in by_range.values():
            for low, high in permutations(group[:_MOST_RELATED], 2):
                if self.folds[low] & UP and self.folds[high] & DOWN and self._is_new(low, high):
                    law = laws.rises_with_its_body(
                        self.context, low, high, *self._witness(low, high)
                    )
                    self._state(law, low, UP)

    def _cuts(self, term: Term, other: Term) -> Iterator[Term]:
        """Where the other's range ends or begins, unless that is sure to be outside this one's."""
        (first, last), (start, stop) = laws.ends(term), laws.ends(other)
        for middle in (stop, self.forms.plus(start, -1)):
            margins = self.forms.offset(middle, first), self.forms.offset(last, middle)
            is_inside = margins[0] is None or margins[0] >= 0
            is_inside &= margins[1] is None or margins[1] > 0
            if is_inside and (middle is stop or margins[0] is not None or last is stop):
                yield middle
                # With no trend to bridge a gap of unknown length, it may be just one member.
                if margins[1] is None and term.value.op is Op.MUL and self._is_open(term, other):
                    yield self.forms.plus(middle, 1)
                return

    def _is_open(self, term: Term, other: Term) -> bool:
        return self.reach >= Reach.ALGEBRA and not laws.trend(term) and other in self._given

    def _instantiate(self, term: Term, sign: int) -> None:
        trend = laws.trend(term)
        if trend and sign & (DOWN if trend > 0 else UP):
            matches = list(islice(self._matches(term), _MOST_INSTANCES + 1))
            is_crowded = len(matches) > _MOST_INSTANCES
            for indices in (*self._by_triggers(term, is_crowded), *matches[:_MOST_INSTANCES]):
                if self._is_new("instance", term, indices, sign):
                    self._state(
                        laws.bounds_its_member(self.context, term, *indices),
                        term,
                        sign,
                        follow=False,
                    )

    def _by_triggers(self, term: Term, is_crowded: bool) -> list[tuple[Term, ...]]:
        """Indices that match whole elements, where taking each index alone does not serve.

        That is so if it gives too many, or if the body adds or multiplies its indices.
        """
        indices = fresh_indices(term, "match")
        body = Fold.of(term, indices).body
        written = (x for each in subterms(body) if each.op is Op.ELEMENT for x in each.args)
        moving = (x for x in written if is_closed(x) and not _is_closed(x, indices))
        if not term.is_condition or not (
            is_crowded or any(map(self._is_compound(indices), moving))
        ):
            return []
        known = KnownTerms(self._triggers)
        found = known.matches(indices, body, Daring.SOLVING, 1)
        closed = [match.values for match in found if not match.new]
        others = [match.values for match in found if match.new]
        fresh = partial(filter, lambda values: ("matched", term, values) not in self._done)
        taken = [*islice(fresh(closed), _MOST_INSTANCES), *islice(fresh(others), _MOST_OPEN)]
        self._done.update(("matched", term, values) for values in taken)
        return taken

    def _is_compound(self, indices: list[Term]) -> Callable[[Term], bool]:
        def is_compound(index: Term) -> bool:
            shifts = (apply(sign, index, x) for x in indices for sign in (Op.SUB, Op.ADD))
            return not any(_is_closed(self.forms.plus(each, 0), indices) for each in shifts)

        return is_compound

    def _matches(self, term: Term) -> Iterator[tuple[Term, ...]]:
        """The indices at which the body speaks of an element that is spoken of already."""
        indices = fresh_indices(term, "match")
        fold = Fold.of(term, indices)
        patterns = list(filter(None, map(element_of, subterms(fold.body))))
        options = []
        for index, first, last in fold.ranges:
            shifts = {
                (family, at, sign, shift): None
                for family, written in patterns
                for at, each in enumerate(written)
                for sign in (Op.SUB, Op.ADD)  # The index may count backwards.
                if _is_closed(shift := self.forms.plus(apply(sign, each, index), 0), indices)
            }
            found = [
                self.forms.difference(
                    *((known[at], shift) if sign is Op.SUB else (shift, known[at]))
                )
                for family, at, sign, shift in shifts
                for name, known in self.elements | self._rows
                if name == family and at < len(known) and known[at] in self._followed
            ]
            if not found or index in _outside_elements(fold.body):
                ends = [end for end in (first, last) if _is_closed(end, indices)]
                ends += [self.forms.plus(end, 1) for end in ends[:1] if not fold.is_simple]
                found += ends + ([] if shifts else self._indices_for(fold))
            options.append(list(dict.fromkeys(found)))
        return product(*options)

    def _indices_for(self, fold: Fold) -> list[Term]:
        """For a body with no element to match: any witness, if the body has an index at all."""
        varies = {each.variable for each in fold.ranges} & {*subterms(fold.body, fold.filter)}
        return [index for each in self._witnesses.values() for index in each] if varies else []


def _points_in(condition: Term) -> list[Term]:
    """Some truth values that the condition speaks of, outside its folds and quantifiers."""
    unit, parts = unit_valued(condition), subterms(condition, operands=outermost)
    free = unit_variables(condition)
    found = [term for term in parts if term in unit and term.op not in (Op.CONST, Op.QUANTIFIED)]
    extremes = [x for term in parts if term.op is Op.QUANTIFIED for x in _extremes_for(term)]
    numbers = (term for term in subterms(condition) if term.op is Op.CONST and term in unit)
    return list(dict.fromkeys([ONE, ZERO, *extremes, *found, *free, *numbers]))[: _MOST_POINTS - 2]


def _extremes_for(term: Term) -> Iterator[Term]:
    """Where a quantifier's variable must bound some truth values, their extreme."""
    _, bound, body, _ = Quantified.of(term, fresh_variables(term))
    for part in subterms(body, operands=outermost):
        if is_simple_fold(part) and part.is_condition:
            fold = Fold.of(part, fresh_indices(part, "extreme"))
            if fold.op is Op.AND and fold.body.op in (Op.LE, Op.GE):
                low, high = fold.body.args[:: 1 if fold.body.op is Op.LE else -1]
                for op, member, other in ((Op.MAX, low, high), (Op.MIN, high, low)):
                    is_apart = set(bound).isdisjoint(subterms(member))
                    if other in bound and is_apart and member in unit_valued(member):
                        yield fold._replace(op=op, body=member).closed()


def _one_way(law: Term, about: Term, sign: int) -> Term:
    """The law with each equation for this fold weakened to the half that its polarity needs."""

    def step(term: Term, args: list[Term]) -> Term:
        if term.op in (Op.EQ, Op.IFF) and term.args[0] is about and sign != BOTH:
            return at_most(*(args if sign == UP else args[::-1]))
        return rebuilt(term, args)

    return bottom_up(law, step, outermost)


def _is_closed(root: Term, indices: list[Term]) -> bool:
    return not any(term.op is Op.BOUND or term in indices for term in subterms(root))


def _outside_elements(root: Term) -> list[Term]:
    return subterms(root, operands=lambda term: () if term.op is Op.ELEMENT else term.args)
