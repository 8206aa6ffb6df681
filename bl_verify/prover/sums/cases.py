"""A linear programme for each case, and a proof of each fact it uses."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from math import inf

from bl_verify.base import budget
from bl_verify.base.errors import TooLarge
from bl_verify.kernel.laws import signs, structure
from bl_verify.kernel.laws.quotients import cleared, numerator
from bl_verify.kernel.laws.signs import Summand
from bl_verify.kernel.laws.summation import is_sum
from bl_verify.kernel.rejection import Rejected
from bl_verify.kernel.sequents import Sequent, Step, namer
from bl_verify.logic.binders import outermost
from bl_verify.logic.folds import is_on_indices
from bl_verify.logic.terms import (
    COMPARISONS,
    NEVER,
    ONE,
    ZERO,
    Op,
    Term,
    apply,
    conjuncts,
    const,
    subterms,
    var,
)
from bl_verify.logic.variables import WHOLES
from bl_verify.prover.answers import Planned, joined
from bl_verify.prover.sums.atoms import Factor, is_a_deviation
from bl_verify.prover.sums.candidates import Candidates, SumCandidate
from bl_verify.prover.sums.closing import Closer, from_any, light
from bl_verify.prover.sums.conditions import Case
from bl_verify.prover.sums.facts import Facts
from bl_verify.prover.sums.likeness import normal_operands
from bl_verify.prover.sums.members import apart_from_the_named, member_by_member
from bl_verify.prover.sums.programme import Signed, cancelling

# How many candidates each programme of a case has.
_SIZES = (20, 60, 180, 500, 1_500, 4_000, 10_000, 25_000)
LEVELS = len(_SIZES)
_MOST_SPLITS, _MOST_DOUBTS, _LEVELS_FOR_A_FACT, _LEVEL_FOR_MEMBERS = 5, 5, 3, 3


def opened(sequent: Sequent) -> tuple[list[Step], Sequent]:
    """With no `forall`, `implies` or `or` around its goal."""
    steps, name = list[Step](), namer(sequent.failure)
    while (goal := sequent.goal).op in (Op.IMPLIES, Op.OR) or (
        goal.op is Op.FOLD and goal.value.op is Op.AND
    ):
        rule = structure.for_any if goal.op is Op.FOLD else structure.suppose
        new = [var(name(), WHOLES) for _ in goal.value.names] if goal.op is Op.FOLD else []
        steps.append(rule.step(*new))
        (sequent,) = rule(sequent, *new)
    return steps, sequent


class CaseSearch:
    """It can be resumed."""

    def __init__(self, sequent: Sequent, close: Closer, case: Case) -> None:
        self._steps, self._sequent = opened(sequent)
        self._close, self._case = close, case
        self._level = 0
        self._tried = -1
        self._proof: Planned | None = None
        self._programmes: dict[tuple[tuple[Term, ...], Term], CaseSearch] = {}
        self._guesses: dict[object, list[Factor]] = {}
        self._shown: dict[Term, Planned | None] = {}

    @cached_property
    def _candidates(self) -> Candidates:
        with budget.allow(inf, extra=True):
            return Candidates(Facts(self._sequent, self._case))

    def proof(self, levels: int = LEVELS) -> Planned | None:
        """None if there is none among the candidates of so many levels."""
        try:
            while not self._proof and self._level < min(levels, LEVELS):
                if found := self._in_one_case() or self._by_cases():
                    self._proof = joined(*self._steps, *self._candidates.facts.steps, found)
                elif self._abbreviated and (found := self._abbreviated.proof(self._level)):
                    self._proof = joined(*self._steps, found)
                self._level += 1
        except TooLarge:
            self._level = LEVELS
        return self._proof

    @cached_property
    def _abbreviated(self) -> CaseSearch | None:
        case, parts = self._case, subterms(self._sequent.goal)
        if case.depth or case.abbreviates or not any(map(is_a_deviation, parts)):
            return None
        return CaseSearch(self._sequent, self._close, case._replace(abbreviates=True))

    @cached_property
    def _halves(self) -> list[CaseSearch]:
        facts = self._candidates.facts
        if not facts.splits or self._case.depth >= _MOST_SPLITS:
            return []
        return [
            CaseSearch(each, self._close, facts.case.within(each.premises[-1]))
            for each in structure.either(facts.sequent, facts.splits[0].condition)
        ]

    @property
    def _is_likely_split(self) -> bool:
        """Then the cases get more candidates than the whole does, and otherwise fewer."""
        return bool(self._halves) and self._candidates.facts.splits[0].is_likely

    def _by_cases(self) -> Planned | None:
        found = []
        for half in self._halves:
            if not (proof := half.proof(self._level + (1 if self._is_likely_split else -1))):
                return None
            found.append(proof)
        splits = self._candidates.facts.splits
        return joined(structure.either.step(splits[0].condition), *found) if found else None

    def _in_one_case(self) -> Planned | None:
        is_on_sizes = bool(self._case.depth) and is_on_indices(self._case.wanted[-1])
        if self._case.depth and self._level == (0 if is_on_sizes else _LEVEL_FOR_MEMBERS):
            facts = self._candidates.facts
            if proof := self._close(facts.sequent):
                return joined(structure.given.step(*facts.sequent.premises), proof)
        candidates, level = self._candidates, max(self._level - 2 * self._is_likely_split, 0)
        candidates.grow(_SIZES[level])
        is_early = self._case.guesses_first and not self._level
        is_due = (is_early or level == _LEVEL_FOR_MEMBERS) and self._case.is_hopeful
        if (proof := self._solved()) or not is_due:
            return proof
        for way in (apart_from_the_named, member_by_member)[: 1 if is_early else 2]:
            self._guesses[way] = self._guesses.get(way) or [*way(candidates.facts)]
            for guess in self._guesses[way]:
                candidates.take(guess)
        return self._solved()

    def _solved(self) -> Planned | None:
        """What was struck out is tried again each time, since z3 may have more steps by then."""
        columns = dict(self._candidates.columns)
        if len(columns) > self._tried:
            for doubts in range(_MOST_DOUBTS):
                if not (multipliers := cancelling(columns)):
                    self._tried = self._tried if doubts else len(columns)
                    break
                if proof := self._written(multipliers, columns):
                    return proof
        return None

    def _written(
        self, multipliers: Mapping[int, Fraction], columns: dict[int, Signed]
    ) -> Planned | None:
        """The plan; or None if a fact was not proved, whose candidates are then struck out."""
        made, facts = self._candidates.made, self._candidates.facts
        canonical, users, terms = facts.ring.forms.canonical, dict[Term, Factor](), list[Term]()
        strict = min(at for at in multipliers if columns[at].relation is Op.LT)
        # The kernel takes its ranges from the first sums that it meets, so they must be ours.
        ring, written = facts.ring, filter(is_sum, subterms(self._sequent.failure))
        if any(each.args[:2] not in ring.ranges for each in written):
            nothing = (apply(Op.LE, ZERO, ZERO),)
            terms += (Summand((ring.spans[ring.index(x)],), nothing).term for x in ring.ranges)
        for at in sorted(multipliers, key=lambda at: -len(made[at].scope)):
            spans = tuple(facts.ring.spans[x] for x in made[at].scope)
            stated = [*self._stated(made[at], multipliers[at])]
            if at != strict:  # One summand above 0 is enough, so the others need less.
                stated = [(_weakened(sign), factor) for sign, factor in stated]
            terms.append(canonical(Summand(spans, tuple(sign for sign, _ in stated)).term))
            for sign, factor in stated:
                needs = Summand(spans, (sign,)).needs()[:1] if factor else ()
                users |= {canonical(need): factor for need in needs if factor}
        found: list[Planned | Step] = [signs.by_signs.step(*terms)]
        try:
            sides = signs.by_signs(facts.sequent, *terms)
        except Rejected:  # Where two tests fix an index, the kernel may go by the other one.
            del columns[max(multipliers)]
            return None
        for side in sides:
            factor = users.get(side.goal)
            if not self._shown.get(side.goal):
                self._shown[side.goal] = self._shows(side, factor)
            if not (proof := self._shown[side.goal]):
                for at in self._resting_on(factor) or [max(multipliers)]:
                    columns.pop(at, None)
                return None
            found.append(proof)
        return joined(*found)

    def _stated(
        self, candidate: SumCandidate, multiplier: Fraction
    ) -> Iterator[tuple[Term, Factor | None]]:
        """The sign of each factor, and the fact that gives it."""
        atoms, rest = self._candidates.facts.atoms, candidate.rest
        yield from ((apply(x.relation, ZERO, x.spell()), x) for x in candidate.factors)
        if any(each.relation is Op.EQ for each in candidate.factors):
            term = atoms.spelled(((rest, multiplier),))
            yield apply(Op.GE, term, term), None
            return
        for atom in dict.fromkeys(rest):
            term, power = atoms.ring.term(atom), rest.count(atom)
            if sign := self._candidates.signs.of(atom):
                term = sign.spell() if atom > 0 else Term(Op.DIV, (ONE, sign.spell()))
                yield from [(apply(sign.relation, ZERO, term), sign)] * power
            else:
                yield from [(apply(Op.LE, ZERO, apply(Op.POW, term, value=2)), None)] * (power // 2)
        yield apply(Op.LT, ZERO, const(multiplier)), None

    def _resting_on(self, doubted: Factor | None) -> list[int]:
        signs, made = self._candidates.signs, self._candidates.made if doubted else []
        used = ([*factors, *filter(None, map(signs.of, rest))] for factors, rest, _ in made)
        return [at for at, own in enumerate(used) if doubted and any(x.f == doubted.f for x in own)]

    def _shows(self, side: Sequent, fact: Factor | None) -> Planned | None:
        """First that its terms are defined, so that the rest needs only the fact's own sources."""
        steps, inner = opened(side)
        is_a_guess = any(fact in each for each in self._guesses.values())
        sources, found = fact.sources if fact else (), list[Planned | Step](steps)
        denial = len(side.premises) - 1 if self._sequent.goal is not NEVER else None
        most = [x for at, x in enumerate(inner.premises) if at != denial or x in sources]
        parts = (part for each in most for part in conjuncts(each))
        few = [
            x for x in parts if x in sources or is_on_indices(x) or (not sources and _is_plain(x))
        ]
        sides = self._candidates.facts.cleared.get(inner.goal.args[-1], ())
        divisors = numerator(apply(Op.SUB, *sides))[1] if sides else ()
        atoms = self._candidates.facts.atoms
        operands = normal_operands(inner.goal, atoms) if self._case.is_hopeful else ()
        for need in dict.fromkeys([*_domains(inner.goal), *divisors, *operands]):
            need = inner.forms.canonical(need)
            first, inner = structure.cut(inner, need)
            if not (proof := self._from(first, [light(most), most], with_programme=True)):
                return None
            found += [structure.cut.step(need), proof]
            few, most = [*few, need], [*most, need]
        if sides:
            found.append(cleared.step(*sides))
            few, most = ([*each, cleared(*sides)] for each in (few, most))
        ways = [few, most] if not is_a_guess else [most] if steps else [light(most), most]
        proof = self._from(inner, ways, with_programme=not is_a_guess)
        return proof and joined(*found, proof)

    def _from(
        self, sequent: Sequent, ways: list[list[Term]], *, with_programme: bool
    ) -> Planned | None:
        """From the first of these lists of premises that will do."""
        if proof := from_any(sequent, ways, self._close):
            return proof
        if not (with_programme and self._case.is_hopeful):
            return None
        fewer = sequent._replace(premises=tuple(ways[-1]))
        if (key := (fewer.premises, fewer.goal)) not in self._programmes:
            self._programmes[key] = CaseSearch(fewer, self._close, Case((), is_hopeful=False))
        proof = self._programmes[key].proof(_LEVELS_FOR_A_FACT)
        return proof and joined(structure.given.step(*fewer.premises), proof)


def _weakened(sign: Term) -> Term:
    """If it then needs no proof."""
    weak = apply(Op.LE, *sign.args) if sign.op is Op.LT else sign
    return sign if sign.op is not Op.LT or Summand((), (weak,)).needs() else weak


def _is_plain(premise: Term) -> bool:
    """Whether it compares a variable with a number."""
    return premise.op in COMPARISONS and not any(x.args for x in premise.args)


def _domains(goal: Term) -> Iterator[Term]:
    """What makes the roots, logarithms and powers outside its folds defined, if it has no guard."""
    parts = subterms(goal, operands=outermost)
    for term in () if any(each.op is Op.IF for each in parts) else parts:
        if (
            term.op.row.is_irrational
            and (domain := term.op.row.domain)
            and term.args[0].op is not Op.CONST
        ):
            yield apply(Op.LE if domain.is_closed else Op.LT, ZERO, term.args[0])
