"""A proof tree, as sentences."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from bl_verify.claims.explanations import sums
from bl_verify.claims.explanations.phrases import Phrases, listed, tidied
from bl_verify.claims.explanations.proofs import ProofTree
from bl_verify.claims.explanations.sums import Addend
from bl_verify.kernel.laws.structure import conclusion_of
from bl_verify.logic.folds import Fold, is_on_indices
from bl_verify.logic.terms import (
    ALWAYS,
    LOGIC_DEPENDENT,
    ZERO,
    Op,
    Term,
    all_of,
    apply,
    conjuncts,
    has_transcendentals,
    substitute,
    subterms,
)
from bl_verify.logic.variables import WHOLES

_MOST_FACTS = 8
# By whether it is strict, and whether it has several terms.
_WHY = {
    (False, False): "No factor on the right is below 0",
    (False, True): "No term on the right is below 0",
    (True, False): "Each factor on the right is above 0",
    (True, True): "No term on the right is below 0, and one is above",
}
_BY_TANGENTS, _FOR_SIGNS = "Each curve lies on one side of its tangents, so", "The signs need"
_FOR_ZEROS, _BY_ALGEBRA = "The equation needs", "Multiplied out"
_OF_LOGARITHMS = {
    "keeps_order": "the order and the sums of logarithms",
    "bounds_the_logarithm": "tangents of `log`",
    "bounds_the_exponential": "the first terms of the series of `exp`",
    "is_above_its_chord": "chords of `log`",
    "bernoulli": "Bernoulli's inequality",
}


class Sentence(NamedTuple):
    """The formulas that it says are true are `shown`. They are so where the `given` ones hold."""

    text: str
    given: tuple[str, ...] = ()
    shown: tuple[str, ...] = ()


class _Place(NamedTuple):
    """What has been supposed on the way here: as terms for the cases, and all of it as text."""

    cases: tuple[Term, ...] = ()
    given: tuple[str, ...] = ()
    number: str = ""


def _is_a_tangent(sign: Term, premises: Iterable[Term]) -> bool:
    """Whether it sets a curve against a line, and needs only the curve's domain."""
    margin = sign.args[-1]
    parts = subterms(margin, operands=lambda x: () if x.op.row.is_transcendental else x.args)
    has_a_line = any(x.op is Op.ELEMENT or x.range not in (None, WHOLES) for x in parts)
    given = [x for x in premises if x.op is not Op.IF]
    return (
        has_transcendentals(sign)
        and margin.op in (Op.ADD, Op.SUB)
        and has_a_line
        and not any(map(has_transcendentals, given))
        and all(is_on_indices(x) or _is_a_domain(x) for x in map(conclusion_of, given))
    )


def _is_a_domain(need: Term) -> bool:
    return need.op in (Op.LT, Op.GT, Op.NE) and ZERO in need.args


class Narrator:
    def __init__(self, phrases: Phrases) -> None:
        self._say = phrases

    def lines(self, tree: ProofTree, place: _Place | None = None) -> Iterator[Sentence]:
        place = place or _Place()
        tell = getattr(self, f"_{tree.step.rule}", None)
        if tree.rest or tell:
            yield from (self._leaf if tree.rest or not tell else tell)(tree, place)
        else:
            for part in tree.parts:
                yield from self.lines(part, place)

    def _supposing(
        self, place: _Place, lead: str, condition: Term, end: str = ""
    ) -> tuple[Sentence, _Place]:
        text = self._say(condition)
        place = place._replace(given=(*place.given, text))
        return Sentence(f"{lead} `{text}`{end}.", place.given), place

    def _for_any(self, tree: ProofTree, place: _Place) -> Iterator[Sentence]:
        (part,), names = tree.parts, [*map(self._say, tree.step.args)]
        if tree.sequent.goal.op is Op.FOLD:
            line, place = self._supposing(
                place, f"Take any {listed(names)} with", part.sequent.premises[-1]
            )
            yield line
        else:
            yield Sentence(f"Take any {listed(names)} in [0,1].", place.given)
        yield from self.lines(part, place)

    def _suppose(self, tree: ProofTree, place: _Place) -> Iterator[Sentence]:
        line, place = self._supposing(place, "Suppose that", tree.parts[0].sequent.premises[-1])
        yield from (line, *self.lines(tree.parts[0], place))

    def _is_reached(self, tree: ProofTree, place: _Place) -> Iterator[Sentence]:
        (part,), (term, *witness) = tree.parts, [x for x in tree.step.args if x.op is not Op.CONST]
        fold = Fold.of(term, witness)
        if part.sequent.premises[-1] in part.premises and {*witness} & {*subterms(fold.body)}:
            names = listed([*map(self._say, witness)])
            member = {
                Op.AND: apply(Op.NOT, fold.body),
                Op.OR: fold.body,
                Op.ADD: apply(Op.LT, ZERO, fold.body),
            }.get(fold.op)
            lead = (
                f"If there is one, take {names} with" if term.is_condition else f"Take {names} with"
            )
            line, place = self._supposing(
                place, lead, all_of([fold.domain, member or apply(Op.EQ, fold.body, term)])
            )
            yield line
        yield from self.lines(part, place)

    _passes_its_unit = _is_reached

    def _cut(self, tree: ProofTree, place: _Place) -> Iterator[Sentence]:
        (side, rest), said = tree.parts, self._say(*tree.step.args)
        if rest.step.rule != "rewrite":
            lines = [*dict.fromkeys(self.lines(side, place))]
            if len(lines) == 1 and lines[0].text.startswith(_BY_ALGEBRA):
                yield Sentence(f"{_BY_ALGEBRA}, `{said}`.", place.given, (said,))
            else:
                yield from (Sentence(f"First show that `{said}`.", place.given, (said,)), *lines)
        elif side.step.rule == "given":  # Any other only multiplies a sum out.
            yield Sentence(f"Put the right side for the left in `{said}`.", place.given, (said,))
        yield from self.lines(rest, place)

    def _either(self, tree: ProofTree, place: _Place) -> Iterator[Sentence]:
        cases = [part.sequent.premises[-1] for part in tree.parts]
        first, second = tree.parts
        is_ruled_out = (
            first.step.rule == "by_signs" and apply(Op.NOT, tree.sequent.goal) not in first.premises
        )
        # It is told even if the second case does without it, for z3 has then shown it again unseen.
        if is_ruled_out and (lines := self._margin(first, place, cases[0])):
            yield from (*lines, *self.lines(second, place))
            return
        for part, case in zip(tree.parts, cases, strict=True):
            if case not in part.premises:  # It holds in both.
                yield from self.lines(part, place)
                return
        for at, (part, case) in enumerate(zip(tree.parts, cases, strict=True), 1):
            number = f"{place.number}.{at}".lstrip(".")
            line, within = self._supposing(place, f"Case {number}:", case)
            yield from (
                line,
                *self.lines(part, within._replace(cases=(*place.cases, case), number=number)),
            )

    def _induction(self, tree: ProofTree, place: _Place) -> Iterator[Sentence]:
        condition, counter, start, end = tree.step.args
        base, step, rest = tree.parts
        if end.range is WHOLES and end not in subterms(condition):
            on, statement = self._say(end), self._say(substitute(condition, {counter: end}))
            reach = ""
        else:
            on, reach = self._say(counter), f", up to `{self._say(end)}`"
            statement = (
                f"forall {on} in {self._say(start)}..{self._say(end)}: {self._say(condition)}"
            )
        text = f"By induction on `{on}` from {self._say(start)}{reach}: `{statement}`."
        yield Sentence(text, place.given, (statement,))
        own = {condition, *rest.sequent.premises[-2:]}
        needed = (
            x
            for x in tree.sequent.premises
            for x in conjuncts(x)
            if x in base.premises | step.premises
        )
        facts = self._facts([x for x in needed if x not in own])
        text = "z3 checks its base, and its step with the last member taken off each fold"
        yield Sentence(f"{text}{f', given {listed(facts)}' if facts else ''}.", place.given, facts)
        if rest.rest and rest.premises <= own | {x for x in rest.premises if is_on_indices(x)}:
            if statement != (goal := self._say(rest.sequent.goal)):
                yield Sentence(f"That gives `{goal}`.", place.given, (goal,))
        else:
            yield from self.lines(rest, place)

    def _facts(self, conditions: Sequence[Term]) -> tuple[str, ...]:
        """Without the ranges of their indices, where those go without saying."""
        found = []
        for condition in conditions:
            while condition.op is Op.IMPLIES and self._goes_without_saying(condition.args[0]):
                condition = condition.args[1]
            parts = [x for x in conjuncts(condition) if not self._is_a_range(x) and x is not ALWAYS]
            found += [self._say(all_of(parts))] if parts else []
        return tuple(dict.fromkeys(found))

    def _is_a_range(self, fact: Term) -> bool:
        """An assumption on a size, such as `n >= 3`, is not."""
        return is_on_indices(fact) and (
            self._say.is_evident(fact) or any(map(self._say.is_new, subterms(fact)))
        )

    def _goes_without_saying(self, guard: Term) -> bool:
        """It is evident, or says that an index which the proof brought in lies in its range."""
        return all(
            self._say.is_evident(x) or (x.op is Op.LE and any(map(self._say.is_new, x.args)))
            for x in conjuncts(guard)
        )

    def _leaf(self, tree: ProofTree, place: _Place) -> Iterator[Sentence]:
        goal, laws = self._say(tree.sequent.goal), tree.laws
        if tree.sequent.goal.op is Op.EQ and len({*tree.sequent.goal.args}) == 1:
            yield Sentence("Its two sides are the same.")
            return
        facts = self._facts([*(x for x in tree.step.args if x not in place.cases), *laws])
        if goal in facts:
            reason = "is a law of folds" if goal in self._facts(laws) else "is known"
            yield Sentence(f"`{goal}` {reason}.", place.given, (goal,))
            return
        stated = subterms(tree.sequent.goal, *tree.step.args)
        ops = {x.value.op if x.op is Op.FOLD else x.op for x in (*stated, *subterms(*laws))}
        how = "in arithmetic" if LOGIC_DEPENDENT.isdisjoint(ops) else "of the connectives"
        how += ", on the shares of each kind of person" if ops & {Op.PROBABILITY, Op.MEAN} else ""
        if rules := [_OF_LOGARITHMS[x] for x in tree.rules_of_logarithms if x in _OF_LOGARITHMS]:
            how += f", with {' and '.join(rules)}"
        text = f"z3 shows `{goal}` by a case analysis {how}"
        if len(facts) > _MOST_FACTS:
            more = len(facts) - _MOST_FACTS
            text += f". It needs {listed(facts[:_MOST_FACTS])}, and {more} more facts"
        elif facts:
            text += f". It needs only {listed(facts)}"
        new = [self._say(x) for x in subterms(*laws) if self._say.is_new(x) and x not in stated]
        text += f", for some {listed(new)}" if new and facts else ""
        if values := [
            ", ".join(map(self._say, each))
            for each in tree.instances
            if not any(map(self._say.is_new, subterms(*each)))
        ]:
            text += f". It takes the quantifiers at {listed(values[:_MOST_FACTS])}"
        yield Sentence(f"{text}.", place.given, (goal, *(() if new else facts)))

    def _by_signs(self, tree: ProofTree, place: _Place) -> Iterator[Sentence]:
        found, denial = sums.addends(tree, self._say), apply(Op.NOT, tree.sequent.goal)
        if lines := self._margin(tree, place, denial):
            yield from lines
            return
        if denial in tree.premises:
            line, place = self._supposing(place, "Suppose instead that", denial)
            yield line
        terms = sorted((x for x in found if not x.is_zero), key=lambda each: not each.is_strict)
        equation = f"{self._total(terms, tree)} = 0"
        why = "it is above 0" if len(terms) == 1 else "its first term is above 0, and none is below"
        yield Sentence(f"Then `{equation}`. That cannot be, since {why}.", place.given, (equation,))
        yield from self._support(found, place)

    def _margin(self, tree: ProofTree, place: _Place, denial: Term) -> list[Sentence]:
        """If the denial gives just one factor of one summand, the others add up to its margin."""
        found = sums.addends(tree, self._say)
        match [(x, sign) for x in found for sign, needs in x.signs.items() if denial in needs]:
            case [(own, Term(Op.LT | Op.LE, (_, factor)) as sign)] if own.powers[factor] == 1:
                scale = own.over(Fraction(1), {factor: 1})
                scale = scale._replace(signs={x: y for x, y in own.signs.items() if x is not sign})
            case _:
                return []
        if scale.spans or not scale.is_strict:
            return []
        others = [each for each in found if each is not own]
        terms = [each.over(scale.number, scale.powers) for each in others if not each.is_zero]
        margin, total = tidied(apply(Op.NEG, factor)), self._total(terms, tree)
        support = self._support([*others, scale], place)
        if not terms:
            sides = margin.args if margin.op is Op.SUB else (factor, ZERO)
            equation = " = ".join(sorted(map(self._say, sides), key=lambda x: (-len(x), x)))
            if len({*map(self._say, sides)}) == 1:
                return [Sentence("Its two sides are the same.")]
            return [Sentence(f"{_BY_ALGEBRA}, `{equation}`.", place.given, (equation,)), *support]
        equation, is_strict = f"{self._say(margin)} = {total}", sign.op is Op.LE
        holds = self._say(apply(Op.LT if is_strict else Op.LE, ZERO, margin))
        if self._say(margin) == total:
            needed = [*support]
            is_known = [line.shown for line in needed] == [(holds,)]
            text = f"`{holds}` {'is known' if is_known else 'holds by the signs of its parts'}"
            goal = tree.sequent.goal
            gives = denial is apply(Op.NOT, goal) and holds != self._as_less(goal)
            told = (holds, self._say(goal)) if gives else (holds,)
            text += f", so `{told[-1]}`." if gives else "."
            return [Sentence(text, place.given, told), *([] if is_known else needed)]
        shown = (equation,) if holds == self._as_less(tree.sequent.goal) else (equation, holds)
        why = _WHY[is_strict, len(terms) > 1] + (f", so `{holds}`" if shown[1:] else "")
        return [Sentence(f"The margin is `{equation}`. {why}.", place.given, shown), *support]

    def _as_less(self, goal: Term) -> str:
        turned = {Op.GE: Op.LE, Op.GT: Op.LT}.get(goal.op)
        return self._say(apply(turned, *goal.args[::-1]) if turned else goal)

    def _total(self, terms: list[Addend], tree: ProofTree) -> str:
        texts = (sums.written(each, tree, self._say, is_alone=not terms[1:]) for each in terms)
        return " + ".join(texts) or "0"

    def _support(self, found: list[Addend], place: _Place) -> Iterator[Sentence]:
        groups: dict[str, list[str]] = {lead: [] for lead in (_BY_TANGENTS, _FOR_SIGNS, _FOR_ZEROS)}
        for addend in found:
            for sign in sums.notable(addend):
                is_a_tangent = _is_a_tangent(sign, addend.signs[sign])
                lead = (
                    _FOR_ZEROS if addend.is_zero else _BY_TANGENTS if is_a_tangent else _FOR_SIGNS
                )
                groups[lead].append(sums.at_each_index(addend, sign, self._say))
        for lead, facts in groups.items():
            if texts := tuple(x for x in dict.fromkeys(facts) if x not in place.given):
                yield Sentence(f"{lead} {listed(texts)}.", place.given, texts)
