"""Proving a statement with folds: from their laws, and from what induction shows besides.

The one rule here is induction on a counter k, with everything else held fixed: from C(a), and from
C(k) giving C(k + 1) whenever a <= k < e, it follows that a <= e implies C(e).
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from bl_verify.base import budget
from bl_verify.base.errors import TooLarge
from bl_verify.logic.binders import outermost
from bl_verify.logic.folds import (
    SIZE,
    UNITS,
    Fold,
    fresh_indices,
    is_simple_fold,
    is_whole,
    written_out,
)
from bl_verify.logic.items import Sizes, Statement
from bl_verify.logic.logics import Logic
from bl_verify.logic.quantifiers import Quantified, fresh_variables
from bl_verify.logic.terms import (
    ALWAYS,
    Op,
    Term,
    all_of,
    apply,
    conjuncts,
    const,
    is_guarded,
    substitute,
    subterms,
)
from bl_verify.prover.answers import Answer, Impossible, Question, is_late
from bl_verify.prover.definedness import defined
from bl_verify.prover.every_n import laws, totals
from bl_verify.prover.every_n.instances import Instances, Reach
from bl_verify.prover.every_n.invariants import ACCUMULATING, Conjecture, candidates
from bl_verify.prover.every_n.normal_forms import NormalForms, with_simple_totals
from bl_verify.prover.evidence import Evidence, Obligation
from bl_verify.prover.search import question

_FIRST_STEPS, _GROWTH, _FULL_EFFORT = budget.SECOND / 3, 2, 1
_DEEPEST, _MOST_PARTS = 1, 24
DEFINED, _GOAL, _STEP = "definedness", "the goal", "the step from n to n + 1"


class Inference(NamedTuple):
    """That `goal` follows from `premises`, from the laws of folds, and from these inductions."""

    goal: Term
    premises: tuple[Term, ...]
    inductions: tuple[Induction, ...]
    evidence: Evidence


class Induction(NamedTuple):
    candidate: Conjecture
    start: int
    base: Inference
    step: tuple[Inference, ...]
    conclusion: Term


class Obstacle(NamedTuple):
    """What was not proved. With `is_final`, more steps would not help."""

    step: str
    is_final: bool
    evidence: Evidence = ()


class FoldProver:
    """Proves a statement's definedness and then its goals. It can be given more steps later."""

    def __init__(self, statement: Statement, sizes: Sizes | None, logic: Logic) -> None:
        self._first = sizes.first if sizes else None
        self.logic, self.forms = logic, NormalForms(self._first)
        self.inferences: list[Inference] = []
        self._effort = 0
        self._grounds: dict[tuple[Term, Reach], Term] = {}
        self._answers: dict[Term, Answer] = {}
        # Each question whose answer is late, and the greatest effort that it has had.
        self._open: dict[Term, tuple[Question, int]] = {}
        self._lasting: list[Induction] = []
        self._was_cut_short = False
        self._failure: Obstacle | None = None
        self._assumptions: list[Term] = []
        # An assumption guards what follows it. Once proved, a goal is known for the later ones.
        known = [apply(Op.GE, SIZE, const(sizes.first))] if sizes else []
        known += [apply(Op.LE, SIZE, const(sizes.last))] if sizes and sizes.last is not None else []
        self._tasks: list[tuple[Term, tuple[Term, ...], str]] = []
        for assumption in statement.assumptions:
            self._assume(assumption, known)
        known += [part for each in statement.facts for part in conjuncts(self._normal(each))]
        goals = [each.condition for each in statement.goals]
        while len(goals) == 1 and goals[0].op is Op.IMPLIES:
            premise, goals[0] = goals[0].args
            self._assume(premise, known)
        for goal in goals:
            self._add(defined(goal), known, DEFINED)
        self._goal = self._normal(all_of(goals))
        self._add(self._goal, known, _GOAL)

    def _normal(self, condition: Term) -> Term:
        return self.forms.canonical(with_simple_totals(condition))

    def _assume(self, assumption: Term, known: list[Term]) -> None:
        for part in conjuncts(assumption, is_guarded):
            self._add(defined(part), known, DEFINED)
            self._assumptions += (found := [*map(self._normal, conjuncts(part))])
            known += found

    def _add(self, goal: Term, known: list[Term], role: str) -> None:
        for part in _parts(self._normal(goal)):
            if role == DEFINED and self._is_evident(part):
                continue
            self._tasks.append((part, tuple(known), role))
            if _is_worth_knowing(part):
                known.append(part)

    def _is_evident(self, part: Term) -> bool:
        """That a range such as 1..n is not empty, say, or that n is not 0."""
        match _conclusion(part):
            case Term(Op.LE, (low, high)):
                least = 0
            case Term(Op.NE, (high, low)):
                least = 1
            case Term(Op.AND, both):
                return all(map(self._is_evident, both))
            case other:
                return other is ALWAYS
        is_on_indices = is_whole(low) and is_whole(high)
        return is_on_indices and self.forms.is_at_least(self.forms.difference(high, low), least)

    @property
    def evidence(self) -> Evidence:
        found = (each for inference in self.inferences for each in _evidence(inference))
        return tuple(dict.fromkeys(found))

    def prove(self) -> Obstacle | None:
        """The effort on each query starts small, and grows while that could matter."""
        while self._tasks:
            goal, premises, role = self._tasks[0]
            self._was_cut_short = False
            try:
                inference = self._infer(goal, premises, role, 0)
            except budget.Exhausted:
                return (self._failure or Obstacle(role, False))._replace(is_final=False)
            except TooLarge as error:
                return Obstacle(f"{role} ({error.cause})", True)
            if inference:
                self.inferences.append(inference)
                self._tasks.pop(0)
                self._effort, self._failure = 0, None
                self._open = {each: (asked, 0) for each, (asked, _) in self._open.items()}
            elif self._was_cut_short or self._effort < _FULL_EFFORT:
                self._effort += 1
            else:
                return self._failure or Obstacle(role, True)
        return None

    def _infer(
        self, goal: Term, premises: tuple[Term, ...], role: str, depth: int
    ) -> Inference | None:
        """The goal from the laws of folds, with as many inductions as it takes."""
        inductions = list(self._lasting) if role == _GOAL else []

        def attempt(algebra: bool) -> Inference | None:
            known = (*premises, *(each.conclusion for each in inductions))
            answer = self._follows(goal, known, role, algebra=algebra or self._effort > 0)
            if not (depth or self._failure or isinstance(answer, Impossible)):
                self._failure = Obstacle(role, True, answer.evidence)
            found = Inference(goal, premises, tuple(inductions), answer.evidence)
            return found if isinstance(answer, Impossible) else None

        def with_help_of(guesses: list[Conjecture]) -> Inference | None:
            for candidate in guesses:
                is_new = all(done.candidate != candidate for done in inductions)
                if is_new and (induction := self._induct(candidate, premises, inductions, depth)):
                    inductions.append(induction)
                    if role == _GOAL and candidate.is_the_claim:
                        self._lasting.append(induction)
                    if inference := attempt(algebra=False):
                        return inference
            return None

        if (inference := attempt(algebra=False)) or depth > _DEEPEST:
            return inference
        if not depth and (inference := self._by_members(goal, premises, role)):
            return inference
        guesses = self._candidates(goal, premises, role, depth)
        return (
            with_help_of(list(takewhile(lambda each: each.is_the_claim, guesses)))
            or attempt(algebra=True)
            or with_help_of(guesses)
            # A guess that failed may succeed now that later ones are known.
            or with_help_of(guesses if self._effort else [])
        )

    def _by_members(self, goal: Term, premises: tuple[Term, ...], role: str) -> Inference | None:
        """A `forall` around the goal is opened at new indices, so that its sums come into view."""
        evidence: Evidence = ()
        body, given = goal, premises
        while body.op is Op.FOLD and body.value.op is Op.AND:
            fold = Fold.of(body, fresh_indices(body, f"any{len(given)}"))
            body, given = self._normal(fold.body), (*given, self._normal(fold.domain))
        for part in totals.halves(body):
            attempts = totals.attempts(part, given, self.logic, self.forms)
            answers = (self._follows(*each, role, algebra=False) for each in attempts)
            if not (proof := next((x for x in answers if isinstance(x, Impossible)), None)):
                return None
            evidence += proof.evidence
        return Inference(goal, premises, (), evidence)

    def _candidates(
        self, goal: Term, premises: tuple[Term, ...], role: str, depth: int
    ) -> list[Conjecture]:
        counter = Term(Op.WHOLE, (), f"#k{depth}")
        assumed = [each for each in self._assumptions if each in premises]
        guesses = candidates(goal, assumed, counter, self._first, self.logic, self.forms)
        if depth:
            return [each for each in guesses if not each.is_the_claim]
        if role == _GOAL and goal is not self._goal:
            together = candidates(self._goal, assumed, counter, self._first, self.logic, self.forms)
            # The `show` lines are carried through together, if one does not carry itself.
            guesses[1:1] = [each for each in together if each.is_the_claim]
        return guesses

    def _induct(
        self,
        candidate: Conjecture,
        premises: tuple[Term, ...],
        earlier: list[Induction],
        depth: int,
    ) -> Induction | None:
        condition, counter, starts, end, is_the_claim, keeps_extremes = candidate
        following = self.forms.plus(counter, 1)

        def at(each: Term, value: Term) -> Term:
            return self.forms.canonical(substitute(each, {counter: value}))

        known = (*premises, *(each.conclusion for each in earlier))
        if not self._effort:
            # What is known of whole totals seldom bears on a step, and slows it down.
            ignored = _has_folds if is_the_claim and not keeps_extremes else _has_totals
            known = tuple(each for each in known if not ignored(each))
        for start in starts:
            reached = apply(Op.LE, const(start), end)
            first = written_out(at(condition, const(start)), max(start + 2, 4))
            if not (base := self._infer(first, (*known, reached), "the base case", _DEEPEST + 1)):
                continue
            within = apply(Op.LE, const(start), counter), apply(Op.LE, following, end)
            invariants = [
                self._peeled(at(each.candidate.condition, value), counter, start)
                if value is following
                else each.candidate.condition
                for each in earlier
                for value in (counter, following)
                if self._effort and each.candidate.end is end and each.start <= start
            ]
            given = (*known, *within, condition, *invariants)
            goal = self._peeled(at(condition, following), counter, start)
            inner = depth + 1 if self._effort and _has_nested_folds(condition) else _DEEPEST + 1
            role = _STEP if is_the_claim else "the step of an invariant"
            steps: list[Inference] = []
            for part in _parts(goal):
                if not (step := self._infer(part, given, role, inner)):
                    if is_the_claim and not depth:
                        failed = self._follows(part, given, role, algebra=False)
                        self._failure = Obstacle(_STEP, True, failed.evidence)
                    break
                steps.append(step)
            else:
                conclusion = laws.implies(reached, at(condition, end))
                return Induction(candidate, start, base, tuple(steps), conclusion)
            if not self._effort and start >= starts[0] + (not is_the_claim):
                break
        return None

    def _peeled(self, root: Term, counter: Term, start: int) -> Term:
        """The last member taken off each fold that is sure to have one, given k >= start."""
        peeled = {}
        for term in filter(is_simple_fold, subterms(root, operands=outermost)):
            first, last = laws.ends(term)
            lead = self.forms.offset(self.forms.difference(last, first), counter)
            if lead is not None and start + lead >= (term.value.op not in UNITS):
                before = laws.over(term, first, self.forms.plus(last, -1))
                peeled[term] = apply(term.value.op, before, laws.member(Fold.of(term, [last])))
        return self.forms.canonical(substitute(root, peeled))

    def _follows(self, goal: Term, premises: Sequence[Term], role: str, *, algebra: bool) -> Answer:
        failure = all_of([*premises, apply(Op.NOT, goal)])
        answers = []
        for reach in Reach if algebra else [Reach.MEMBERS]:
            answers.append(self._ask(failure, reach))
            if isinstance(answers[-1], Impossible):
                break
        answer = answers[-1] if isinstance(answers[-1], Impossible) else answers[0]
        evidence = tuple(each._replace(condition=failure, role=role) for each in answer.evidence)
        return answer._replace(evidence=evidence)

    def _ask(self, failure: Term, reach: Reach) -> Answer:
        """A question is put again only if its answer was late, and the effort has grown."""
        budget.check()
        if (failure, reach) not in self._grounds:
            instances = Instances(failure, self.logic, self.forms, reach)
            self._grounds[failure, reach] = instances.ground()
        ground = self._grounds[failure, reach]
        if ground not in self._answers:
            self._open.setdefault(ground, (question(ground, self.logic, finds=False), -1))
        if ground in self._open and self._open[ground][1] < self._effort:
            asked, _ = self._open[ground]
            with budget.allow(_FIRST_STEPS * _GROWTH**self._effort):
                self._answers[ground] = asked.ask()
            if is_late(self._answers[ground]):
                budget.check()
                self._open[ground] = asked, self._effort
            else:
                del self._open[ground]
        self._was_cut_short |= ground in self._open
        return self._answers[ground]


def _parts(root: Term) -> list[Term]:
    """Conditions that together say the same, and that each push their folds one way only."""
    found: list[Term] = []
    stack = [root]
    while stack:
        term = stack.pop()
        match term if len(found) + len(stack) < _MOST_PARTS else None:
            case Term(Op.AND, (p, q)):
                stack += [q, p]
            case Term(Op.QUANTIFIED, _, binder) if binder.op is Op.AND:
                stack.append(Quantified.of(term, fresh_variables(term)).body)
            case Term(Op.IFF, (p, q)):
                stack += [laws.implies(q, p), laws.implies(p, q)]
            case Term(Op.EQ, (x, y)) if _has_folds(term) and not _has_totals(term):
                stack += [apply(Op.GE, x, y), apply(Op.LE, x, y)]
            case _:
                found.append(term)
    return found


def _conclusion(condition: Term) -> Term:
    """A part of the condition that is enough for the whole."""
    while condition.op in (Op.IMPLIES, Op.OR) or (
        condition.op is Op.FOLD and condition.value.op is Op.AND
    ):
        condition = condition.args[-1]
    return condition


def _is_worth_knowing(part: Term) -> bool:
    """Not what is only about indices, nor what would have to be instantiated."""
    is_quantified = any(term.op is Op.FOLD and term.is_condition for term in subterms(part))
    return not (is_quantified or all(map(is_whole, _conclusion(part).args)))


def _has_folds(root: Term) -> bool:
    return any(term.op is Op.FOLD for term in subterms(root))


def _has_totals(root: Term) -> bool:
    folds = (term for term in subterms(root, operands=outermost) if term.op is Op.FOLD)
    return any(fold.value.op in ACCUMULATING for fold in folds)


def _has_nested_folds(root: Term) -> bool:
    bodies = (t.args[-1] for t in subterms(root, operands=outermost) if t.op is Op.FOLD)
    return any(t.op is Op.FOLD and t.value.op in UNITS for t in subterms(*bodies))


def _evidence(inference: Inference) -> Iterator[Obligation]:
    for induction in inference.inductions:
        for each in (induction.base, *induction.step):
            yield from _evidence(each)
    yield from inference.evidence
