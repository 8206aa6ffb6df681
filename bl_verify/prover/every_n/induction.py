"""Searching for a plan that proves a statement with folds: by their laws, and by induction."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import count, takewhile
from typing import TYPE_CHECKING, NamedTuple

from bl_verify.base import budget
from bl_verify.base.errors import TooLarge
from bl_verify.kernel.laws import structure
from bl_verify.kernel.laws.normal_forms import NormalForms
from bl_verify.kernel.laws.summation import is_sum
from bl_verify.kernel.obligations import Part, folded, parts_of
from bl_verify.kernel.rejection import Rejected
from bl_verify.kernel.sequents import Plan, Sequent, Step
from bl_verify.logic.binders import is_closed, outermost
from bl_verify.logic.folds import UNITS, is_whole
from bl_verify.logic.items import Statement
from bl_verify.logic.logics import Logic
from bl_verify.logic.sizes import Sizes
from bl_verify.logic.terms import (
    ALWAYS,
    Op,
    Term,
    all_of,
    conjuncts,
    const,
    has_transcendentals,
    subterms,
    var,
)
from bl_verify.logic.variables import UNIT_INTERVAL, WHOLES
from bl_verify.prover.answers import (
    Answer,
    Cause,
    Impossible,
    Planned,
    Question,
    Undecided,
    is_late,
    joined,
)
from bl_verify.prover.every_n.instances import Reach, grounded
from bl_verify.prover.every_n.invariants import (
    ACCUMULATING,
    Conjecture,
    candidates,
    for_the_next_member,
)
from bl_verify.prover.evidence import Evidence
from bl_verify.prover.search import question

if TYPE_CHECKING:
    from bl_verify.prover.sums.search import SumSearch

_FIRST_STEPS, _GROWTH, _FULL_EFFORT = budget.SECOND / 3, 2, 1
_DEEPEST, _MOST_PARTS, _FEW_LEVELS = 1, 24, 3
DEFINED, GOAL, _STEP = "definedness", "the goal", "the step from n to n + 1"


class Induction(NamedTuple):
    """Its `proof` has the base case and the step. It rests on the `earlier` ones.

    It leaves two premises: that the candidate holds `throughout` its range, and at its end.
    """

    candidate: Conjecture
    start: int
    earlier: tuple[Induction, ...]
    proof: Planned
    throughout: Term
    conclusion: Term


class _Task(NamedTuple):
    """A part of the obligation with this `number`, and the steps that lead from the last to it."""

    number: int
    steps: Plan
    goal: Term
    premises: tuple[Term, ...]
    role: str


class Obstacle(NamedTuple):
    """What was not proved. With `is_final`, more steps would not help."""

    step: str
    is_final: bool
    evidence: Evidence = ()


class FoldProver:
    """Proves a statement's definedness and then its goals. It can be given more steps later."""

    def __init__(self, statement: Statement, sizes: Sizes | None, logic: Logic) -> None:
        self._obligations = folded(statement, sizes, logic)
        self.logic, self.forms = logic, NormalForms(sizes.least if sizes else ())
        self.proofs = [Planned() for _ in self._obligations]
        self._effort, self._labels = 0, count()
        self._grounds: dict[tuple[Term, Reach], tuple[Plan, Term]] = {}
        self._answers: dict[Term, Answer] = {}
        # Each question whose answer is late, and the greatest effort that it has had.
        self._open: dict[Term, tuple[Question, int]] = {}
        self._programmes: dict[tuple[Term, tuple[Term, ...]], SumSearch] = {}
        self._lasting: list[Induction] = []
        self._was_cut_short = False
        self._failure: Obstacle | None = None
        self._assumptions: list[Term] = []
        self._tasks: list[_Task] = []
        self._goal = self._obligations[-1].goal if self._obligations else ALWAYS
        self._add_tasks(statement, sizes)

    def _add_tasks(self, statement: Statement, sizes: Sizes | None) -> None:
        """Once proved, a part is known for the later ones."""
        known: list[Term] = []
        shown = iter(enumerate(self._obligations))
        for part, condition in (x for x in parts_of(statement, sizes) if x[1] is not ALWAYS):
            if part in (Part.GIVEN, Part.ASSUMED):
                known += (found := conjuncts(self.forms.normal(condition)))
                self._assumptions += found if part is Part.ASSUMED else []
                continue
            (number, obligation), role = next(shown), GOAL if part is Part.GOAL else DEFINED
            for steps, goal, is_instance in self._parts(obligation.goal):
                self._tasks.append(_Task(number, steps, goal, tuple(known), role))
                is_evident = role == DEFINED and structure.is_evident(goal, self.forms)
                known += (
                    [goal] if _is_worth_knowing(goal) and not (is_instance or is_evident) else []
                )

    def take_on(self, obligation: Sequent) -> None:
        """One more, which a rule has made. It has the same sizes, and is in normal form."""
        known, self._goal = tuple(conjuncts(all_of(obligation.premises))), obligation.goal
        self._assumptions += known
        for steps, goal, _ in self._parts(obligation.goal):
            self._tasks.append(_Task(len(self.proofs), steps, goal, known, GOAL))
        self.proofs.append(Planned())

    def _sequent(self, goal: Term, premises: Sequence[Term] = ()) -> Sequent:
        return Sequent(self.logic, self.forms, tuple(premises), goal)

    def _opening(self, goal: Term) -> list[Term]:
        """New variables for a `forall`."""
        within = WHOLES if goal.op is Op.FOLD else UNIT_INTERVAL
        return [var(f"$any{next(self._labels)}", within) for _ in goal.value.names]

    def _parts(self, root: Term) -> Iterator[tuple[Plan, Term, bool]]:
        """Goals that together say the same, and that each push their folds one way only.

        Each comes after some steps, and with whether it is an instance of a `forall`.
        """
        stack, steps, done = [(root, False)], list[Step](), 0
        while stack:
            goal, is_instance = stack.pop()
            is_of_extremes = goal.op is Op.EQ and _has_folds(goal) and not _has_totals(goal)
            has_room = done + len(stack) < _MOST_PARTS
            if has_room and (goal.op in (Op.AND, Op.IFF) or is_of_extremes):
                steps.append(structure.both.step())
                stack += [(half, is_instance) for half in reversed(structure.halves(goal))]
            elif has_room and goal.op is Op.QUANTIFIED and goal.value.op is Op.AND:
                steps.append(structure.for_any.step(*self._opening(goal)))
                stack.append(
                    (structure.for_any(self._sequent(goal), *steps[-1].args)[0].goal, True)
                )
            else:
                yield tuple(steps), goal, is_instance
                steps, done = [], done + 1

    @property
    def plans(self) -> list[Plan]:
        """One for each of the kernel's obligations."""
        return [proof.plan for proof in self.proofs]

    @property
    def evidence(self) -> Evidence:
        return tuple(dict.fromkeys(each for proof in self.proofs for each in proof.evidence))

    def prove(self) -> Obstacle | None:
        """None if there is a plan for each obligation."""
        role = GOAL
        try:
            while self._tasks:
                role = self._tasks[0].role
                if obstacle := self._attempt(self._tasks[0]):
                    return obstacle
        except budget.Exhausted:
            return (self._failure or Obstacle(role, False))._replace(is_final=False)
        except TooLarge as error:
            return Obstacle(f"{role} ({error.cause})", True)
        except Rejected as fault:
            return Obstacle(f"{role} ({Undecided(Cause.REJECTED, str(fault)).reason})", True)
        return None

    def _attempt(self, task: _Task) -> Obstacle | None:
        """The effort on each question starts small, and grows while that could matter."""
        number, steps, goal, premises, role = task
        self._was_cut_short = False
        is_evident = role == DEFINED and structure.is_evident(goal, self.forms)
        proof = Planned((structure.evident.step(),)) if is_evident else None
        if proof := proof or self._infer(goal, premises, role, 0):
            self.proofs[number] = joined(self.proofs[number], *steps, proof)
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
    ) -> Planned | None:
        """The goal from the laws of folds, with as many inductions as it takes."""
        inductions = list(self._lasting) if role == GOAL else []

        def attempt(algebra: bool) -> Planned | None:
            known = (*premises, *(each.conclusion for each in inductions))
            sequent = self._sequent(goal, known)
            answer = self._follows(sequent, role, algebra=algebra or self._effort > 0)
            if isinstance(answer, Impossible):
                proofs = (each.proof for each in _with_earlier(inductions))
                return joined(*proofs, structure.given.step(*known), _proof_in(answer))
            if not (depth or self._failure):
                self._failure = Obstacle(role, True, answer.evidence)
            return None

        def with_help_of(guesses: list[Conjecture]) -> Planned | None:
            for candidate in guesses:
                is_new = all(done.candidate != candidate for done in inductions)
                if is_new and (induction := self._induct(candidate, premises, inductions, depth)):
                    inductions.append(induction)
                    if role == GOAL and candidate.is_the_claim:
                        self._lasting.append(induction)
                    if proof := attempt(algebra=False):
                        return proof
            return None

        if (proof := attempt(algebra=False)) or depth > _DEEPEST:
            return proof
        if not depth and (proof := self._by_signs(goal, premises, role, _FEW_LEVELS)):
            return proof
        guesses = self._candidates(goal, premises, role, depth)
        ways = [partial(attempt, algebra=True), partial(with_help_of, guesses)]
        if not depth:
            # A series, a conjunction or a product is more likely to need an induction.
            at = 0 if _is_of_sums(goal) else len(ways)
            ways.insert(at, partial(self._by_signs, goal, premises, role))
        if not (depth or self._effort) and self._is_rewritten(goal, premises):
            del ways[1:]  # What is left of it more likely needs a longer turn of z3.
        ways.insert(0, partial(with_help_of, [*takewhile(lambda each: each.is_the_claim, guesses)]))
        # A guess that failed may succeed now that later ones are known.
        ways.append(partial(with_help_of, guesses if self._effort else []))
        ways += [] if depth else [partial(self._at_any_index, goal, premises, role)]
        return next(filter(None, (way() for way in ways)), None)

    def _by_signs(
        self, goal: Term, premises: tuple[Term, ...], role: str, levels: int | None = None
    ) -> Planned | None:
        """By a linear programme, which goes on from where it was when the effort has grown."""
        if not (any(map(is_sum, subterms(goal, *premises))) or _has_a_product_to_add_up(goal)):
            return None
        from bl_verify.prover.sums.search import SumSearch

        def close(sequent: Sequent) -> Planned | None:
            answer = self._follows(sequent, role)
            return _proof_in(answer) if isinstance(answer, Impossible) else None

        if (key := (goal, premises)) not in self._programmes:
            self._programmes[key] = SumSearch(self._sequent(goal, premises), close)
        search = self._programmes[key]
        try:
            with budget.allow(_FIRST_STEPS * _GROWTH ** (self._effort + (-2 if levels else 2))):
                proof = search.proof(levels) if levels else search.proof()
        except budget.Exhausted:
            budget.check()
            self._was_cut_short = True
            return None
        return proof and joined(structure.given.step(*premises), proof)

    def _is_rewritten(self, goal: Term, premises: tuple[Term, ...]) -> bool:
        search = self._programmes.get((goal, premises))
        return bool(search and search.is_rewritten and _is_of_sums(goal))

    def _candidates(
        self, goal: Term, premises: tuple[Term, ...], role: str, depth: int
    ) -> list[Conjecture]:
        counter = var(f"$k{depth}", WHOLES)
        assumed = [each for each in self._assumptions if each in premises]
        guesses = candidates(goal, assumed, counter, self.forms)
        if depth:
            return [each for each in guesses if not each.is_the_claim]
        if role == GOAL and goal is not self._goal:
            together = candidates(self._goal, assumed, counter, self.forms)
            # The `show` lines are carried through together, if one does not carry itself.
            guesses[1:1] = [each for each in together if each.is_the_claim]
        return guesses

    def _at_any_index(self, goal: Term, premises: tuple[Term, ...], role: str) -> Planned | None:
        """A `forall` around the goal is opened, so that an induction can run along each row."""
        sequent, steps = self._sequent(goal, premises), list[Step]()
        while sequent.goal.op is Op.FOLD and sequent.goal.value.op is Op.AND:
            names = (f"$row{len(steps)}.{at}" for at in range(len(sequent.goal.value.names)))
            steps.append(structure.for_any.step(*(var(name, WHOLES) for name in names)))
            (sequent,) = structure.for_any(sequent, *steps[-1].args)
        if not (steps[1:] or (steps and _has_totals(sequent.goal))):
            return None
        proof = self._infer(sequent.goal, sequent.premises, role, _DEEPEST)
        return proof and Planned((*steps, *proof.plan), proof.evidence)

    def _induct(
        self,
        candidate: Conjecture,
        premises: tuple[Term, ...],
        earlier: list[Induction],
        depth: int,
    ) -> Induction | None:
        _, _, starts, _, is_the_claim, keeps_extremes = candidate
        known = (*premises, *(each.conclusion for each in earlier))
        if not self._effort:
            # What is known of whole totals seldom bears on a step, and slows it down.
            ignored = _has_folds if is_the_claim and not keeps_extremes else _has_totals
            known = tuple(each for each in known if not ignored(each))
        for start in starts:
            args = candidate.condition, candidate.counter, const(start), candidate.end
            base, step, rest = structure.induction(self._sequent(ALWAYS, known), *args)
            longest = const(max(start + 2, 4))
            (base,) = structure.write_out(base, longest)
            # With several sizes, the base case may take an induction on another.
            deeper = depth + 1 if is_the_claim and self.forms.least_size[1:] else _DEEPEST + 1
            if not (first := self._infer(base.goal, base.premises, "the base case", deeper)):
                continue
            row, step = self._with_next_row(step, candidate, first, deeper)
            if second := self._step(step, candidate, start, earlier, depth):
                steps = structure.induction.step(*args), structure.write_out.step(longest)
                proof = joined(*steps, first, row, second)
                return Induction(candidate, start, tuple(earlier), proof, *rest.premises[-2:])
            if not self._effort and start >= starts[0] + (not is_the_claim):
                break
        return None

    def _with_next_row(
        self, step: Sequent, candidate: Conjecture, base: Planned, depth: int
    ) -> tuple[Planned, Sequent]:
        """If the first row of a table took an induction, the next row may be shown likewise."""
        inducts = any(each.rule == "induction" for each in base.plan)
        if inducts and _has_nested_folds(candidate.condition):
            row = for_the_next_member(candidate, self.forms)
            needed, rest = structure.cut(step, row)
            if proof := self._infer(row, needed.premises, "a row", depth):
                return joined(structure.cut.step(row), proof), rest
        return Planned(), step

    def _step(
        self,
        sequent: Sequent,
        candidate: Conjecture,
        start: int,
        earlier: list[Induction],
        depth: int,
    ) -> Planned | None:
        """From k to k + 1. With more effort, the earlier invariants are known at both."""
        counter, found, premises = candidate.counter, list[Planned | Step](), sequent.premises
        peeling = const(start), counter
        for each in earlier if self._effort else ():
            if each.candidate.end is candidate.end and each.start <= start:
                known = sequent.knowing(each.throughout)
                for value in (counter, self.forms.plus(counter, 1)):
                    found.append(structure.specialise.step(each.throughout, value))
                    (known,) = structure.specialise(known, each.throughout, value)
                found.append(structure.peel.step(*peeling, known.premises[-1]))
                here, _, following = structure.peel(known, *peeling, known.premises[-1])[
                    0
                ].premises[-3:]
                premises += here, following
        found.append(structure.peel.step(*peeling))
        is_nested = self._effort and _has_nested_folds(candidate.condition)
        role = _STEP if candidate.is_the_claim else "the step of an invariant"
        for steps, part, _ in self._parts(structure.peel(sequent, *peeling)[0].goal):
            if not (
                proof := self._infer(part, premises, role, depth + 1 if is_nested else _DEEPEST + 1)
            ):
                if candidate.is_the_claim and not depth:
                    failed = self._follows(self._sequent(part, premises), role)
                    self._failure = Obstacle(_STEP, True, failed.evidence)
                return None
            found += [*steps, proof]
        return joined(*found)

    def _follows(self, sequent: Sequent, role: str, *, algebra: bool = False) -> Answer:
        """Its plan starts from this very sequent."""
        answers = []
        for reach in Reach if algebra else [Reach.MEMBERS]:
            answers.append(self._with_laws(sequent, reach))
            if isinstance(answers[-1], Impossible):
                break
        answer = answers[-1] if isinstance(answers[-1], Impossible) else answers[0]
        evidence = (each._replace(condition=sequent.failure, role=role) for each in answer.evidence)
        return answer._replace(evidence=tuple(evidence))

    def _with_laws(self, sequent: Sequent, reach: Reach) -> Answer:
        budget.check()
        if (key := (sequent.failure, reach)) not in self._grounds:
            self._grounds[key] = grounded(sequent, reach)
        steps, condition = self._grounds[key]
        answer = self._ask(condition)
        return (
            answer._replace(plan=steps + answer.plan) if isinstance(answer, Impossible) else answer
        )

    def _ask(self, ground: Term) -> Answer:
        """A question is put again only if its answer was late, and the effort has grown."""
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


def _proof_in(answer: Impossible) -> Planned:
    return Planned(answer.plan, answer.evidence)


def _with_earlier(inductions: Iterable[Induction]) -> list[Induction]:
    """Each once, after those that it rests on."""
    found: dict[int, Induction] = {}
    for induction in inductions:
        if id(induction) not in found:
            unseen = [each for each in induction.earlier if id(each) not in found]
            found |= {id(each): each for each in (*_with_earlier(unseen), induction)}
    return list(found.values())


def _is_worth_knowing(part: Term) -> bool:
    """Not what is only about indices, nor what would have to be instantiated."""
    is_quantified = any(term.op is Op.FOLD and term.is_condition for term in subterms(part))
    return not (is_quantified or all(map(is_whole, structure.conclusion_of(part).args)))


def _has_folds(root: Term) -> bool:
    return any(term.op is Op.FOLD for term in subterms(root))


def _has_totals(root: Term) -> bool:
    folds = (term for term in subterms(root, operands=outermost) if term.op is Op.FOLD)
    return any(fold.value.op in ACCUMULATING for fold in folds)


def _has_a_product_to_add_up(goal: Term) -> bool:
    """Beside an exponential, its logarithm is likely to be wanted."""
    products = (x for x in subterms(goal) if x.op is Op.FOLD and x.value.op is Op.MUL)
    return has_transcendentals(goal) and any(products)


def _is_of_sums(goal: Term) -> bool:
    parts = subterms(goal)
    has_others = any(x.op is Op.FOLD and x.value.op in (Op.TNORM, Op.MUL) for x in parts)
    has_others |= any(
        x.op is Op.DIV and is_whole(x.args[1]) and not is_closed(x.args[1]) for x in parts
    )
    return not has_others and any(term.op is Op.ELEMENT for term in parts)


def _has_nested_folds(root: Term) -> bool:
    bodies = (t.args[-1] for t in subterms(root, operands=outermost) if t.op is Op.FOLD)
    return any(t.op is Op.FOLD and t.value.op in UNITS for t in subterms(*bodies))
