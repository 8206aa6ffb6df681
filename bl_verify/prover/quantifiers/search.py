"""Is there a t-norm of the logic, and a point, at which a condition with quantifiers holds?"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from itertools import islice
from typing import Any

from bl_verify.base import budget
from bl_verify.base.errors import TooLarge
from bl_verify.kernel.laws import quantifiers as rules
from bl_verify.kernel.laws.first_order import first_order, skolemised
from bl_verify.kernel.laws.functions import Calls, functions_of, has_calls_inside
from bl_verify.kernel.pinning import Pins
from bl_verify.kernel.rejection import Rejected
from bl_verify.kernel.sequents import Sequent, namer
from bl_verify.language.logics import read_tnorms
from bl_verify.logic.functions import LINEAR, function_in, point_of
from bl_verify.logic.logics import BASE_LOGICS, GODEL, MTL, EveryTNorm, Logic, OneTNorm
from bl_verify.logic.populations import ANYBODY, PEOPLE, attributes, speaks_of_people
from bl_verify.logic.quantifiers import fresh_variable, is_quantified
from bl_verify.logic.semantics import evaluate
from bl_verify.logic.terms import (
    LOGIC_DEPENDENT,
    Op,
    Term,
    all_of,
    apply,
    are_in_range,
    const,
    has_transcendentals,
    simplest_point,
    substitute,
    subterms,
    variables,
)
from bl_verify.logic.variables import WHOLES
from bl_verify.prover.answers import (
    Answer,
    Cases,
    Cause,
    Found,
    Impossible,
    Question,
    Undecided,
    is_late,
)
from bl_verify.prover.confirmation import confirm
from bl_verify.prover.encodings.models import Witness
from bl_verify.prover.quantifiers.by_matching import (
    WIDENINGS,
    WITH_QUOTIENTS,
    ByMatching,
    on_instances,
)
from bl_verify.prover.quantifiers.calls import BY_CALLS, WithCalls, with_functions
from bl_verify.prover.quantifiers.instances import Instantiation
from bl_verify.prover.quantifiers.scripts import quantified_script
from bl_verify.prover.quantifiers.simple_functions import simple_functions
from bl_verify.prover.routes import Encoding, Route
from bl_verify.prover.solving.portfolio import Portfolio, Reply, asked
from bl_verify.prover.witnesses.replay import readings
from bl_verify.prover.witnesses.shrink import roundings, shrink

_FIRST_TURN, _TO_POLISH = budget.SECOND / 3, budget.SECOND
_MOST_ROUNDS, _ROUNDINGS, _TRIES_TO_SHRINK = 60, 4, 24
# Beside the base logics, these have an idempotent inside, and a negation that is not `~`.
_SUMS = "Lukasiewicz[0,1/2] + Lukasiewicz[1/2,1], Lukasiewicz rescaled(1/2:1/4)"
_WIDE, _ROUNDS_BEFORE_ROOTS = 1_000, 3
_0 = Fraction(0)
_BY_SOLVER = "by z3, since a `forall` remains"


class WithQuantifiers(Question):
    """Unless it `finds`, it seeks no witness, and reals may be unbounded.

    Unless `by_z3`, no leaf of its plan has a quantifier.
    """

    def __init__(
        self, condition: Term, logic: Logic, *, finds: bool, polish: bool, by_z3: bool = True
    ) -> None:
        self.condition, self.logic = condition, logic
        self._with_calls = partial(WithCalls, logic=logic, finds=finds, polish=polish)
        self._with_forall = partial(
            _WithForall, logic=logic, finds=finds, polish=polish, by_z3=by_z3
        )

    @cached_property
    def _matrices(self) -> list[Term]:
        return [x.failure for x in rules.first_order(Sequent.denying(self.condition, self.logic))]

    @cached_property
    def _in_order(self) -> list[Term]:
        return sorted(dict.fromkeys(self._matrices), key=lambda case: len(subterms(case)))

    @cached_property
    def _cases(self) -> Cases:
        """Each has a short turn first, so that a hard one leaves time for the others."""
        found = (
            self._with_forall(case) if is_quantified(case) else self._with_calls(case)
            for case in self._in_order
        )
        return Cases(found, 4 * _FIRST_TURN)

    def _answer(self) -> Answer:
        try:
            answers = dict(zip(self._in_order, self._cases.answers(), strict=True))
            answer = _of_any([answers[case] for case in self._matrices])
            if isinstance(answer, Impossible):
                confirm(Sequent.denying(self.condition, self.logic), answer.plan, answer.evidence)
        except RecursionError:
            return Undecided(Cause.TOO_LARGE, "its quantifiers are nested too deeply")
        if isinstance(answer, Found):
            names = [
                *variables(self.condition),
                *map(point_of, functions_of(self.condition)),
                PEOPLE,
            ]
            tnorm, values = answer.witness
            kept = {name: values[name] for name in names if name in values}
            unused = simplest_point(self.condition)
            answer = answer._replace(witness=Witness(tnorm, unused | kept))
        evidence = (each._replace(condition=self.condition) for each in answer.evidence)
        return answer._replace(evidence=tuple(evidence))


def _of_any(answers: list[Answer]) -> Answer:
    """The answer for a disjunction of cases."""
    excluded = [answer for answer in answers if isinstance(answer, Impossible)]
    if others := [answer for answer in answers if not isinstance(answer, Impossible)]:
        return max(others, key=lambda answer: (isinstance(answer, Found), is_late(answer)))
    methods = "; ".join(dict.fromkeys(each.method for each in excluded))
    plan = (rules.first_order.step(), *(step for each in excluded for step in each.plan))
    return Impossible(methods, tuple(part for each in excluded for part in each.evidence), plan)


def witness_terms(goal: Term, premise: Term, logic: Logic) -> list[Term] | None:
    """For an `exists`, a term for each of its variables with which its body is proved."""
    try:
        denial = first_order(apply(Op.NOT, goal), logic)
        matrix = all_of([skolemised(first_order(premise, logic), namer(premise, goal)), denial])
        attempt = _WithForall(matrix, logic, finds=False, polish=False, by_z3=False)
        attempt.instances.only_chosen = True
        if denial.op is Op.QUANTIFIED:
            attempt.instances.chosen[denial] = attempt.instances.matched(denial)[:1]
        if not isinstance(answer := attempt.by_instances(), Impossible):
            return None
        confirm(Sequent.denying(matrix, logic), answer.plan, answer.evidence)
    except (TooLarge, Rejected, RecursionError):
        return None
    chosen = attempt.instances.chosen.get(denial, [])
    is_plain = len(chosen) == 1 and set(variables(*chosen[0])) <= {*variables(goal, premise)}
    return list(chosen[0]) if is_plain else None


class _WithForall(Question):
    """In one t-norm, z3 is given the quantifiers. In any logic, instances may do instead."""

    def __init__(
        self, matrix: Term, logic: Logic, *, finds: bool, polish: bool, by_z3: bool
    ) -> None:
        self.matrix, self.logic, self.polish, self.finds = matrix, logic, polish, finds
        # A solution is needed to choose instances, so a size or an index is given trial bounds.
        # Only that solution may see them: what is true within them need not be true.
        wholes = (term for term in subterms(matrix) if term.range is WHOLES)
        self.trial = {whole: _widened(fresh_variable()) for whole in wholes}
        self.instances = Instantiation(matrix, logic)
        self.rounds = 0
        self.functions = functions_of(matrix)
        by_z3 = by_z3 and not speaks_of_people(matrix)
        is_for_z3 = by_z3 and not has_calls_inside(matrix) and not has_transcendentals(matrix)
        self.calls = Calls(matrix) if is_for_z3 else None
        depends = any(term.op in LOGIC_DEPENDENT for term in subterms(matrix))
        self.only: OneTNorm | None = None if depends else GODEL
        if not isinstance(logic, EveryTNorm):
            self.only = logic
        self._portfolio = Portfolio(self._routes())
        other = self._by_scripts if self.calls else self._with_simple_functions
        ways: list[tuple[Callable[[], Answer | None], float]] = (
            [(other, 1), (self.by_instances, 1 / 2)]
            if self.only
            else [(self.by_instances, 1), (other, 1)]
        )
        ways.insert(
            1 if self.calls else 0,
            (ByMatching(matrix, logic, WIDENINGS).proof, 1 / 2 if self.calls else 1),
        )
        ways.append((ByMatching(matrix, logic, WITH_QUOTIENTS).proof, 1 / 2))
        self._schedule = budget.Schedule(ways, _FIRST_TURN)

    def _answer(self) -> Answer:
        for way, weight in self._schedule:
            with self._schedule.turn(weight):
                if answer := way():
                    return answer
        if not (self.only and self.calls):
            return Undecided(Cause.NO_INSTANCES, self._advice)
        failure = self._portfolio.failure or Undecided(Cause.NOT_REPLAYED, "it did not replay")
        return self._with_a_forall_left(failure)

    def _late(self) -> Undecided:
        if not (self.only and self.calls):
            details = f" before the witnesses of a quantifier were found{self._advice}"
            return Undecided(Cause.LATE, details)
        return self._with_a_forall_left(self._portfolio.late(self.matrix, self.logic))

    def _with_a_forall_left(self, answer: Undecided) -> Undecided:
        evidence = self._portfolio.evidence(self.matrix, self.logic, "unknown")
        return Undecided(answer.cause, f"{answer.details}, with a `forall` left", evidence)

    @property
    def _advice(self) -> str:
        if not (self.calls or self.functions):
            return "\ntry: write such a term in its place"
        where = self.logic if self.calls else "a claim about all values of a function"
        otherwise = ", or name one t-norm" if self.calls else ""
        return f", in {where}\ntry: write such a term in its place{otherwise}"

    def _routes(self) -> Iterator[Route]:
        if self.calls and self.only:
            build = partial(quantified_script, self.calls.condition, self.only)
            yield Route(build, proves=True, refutes=True, exact=True, share=3)
        elif self.calls and self.finds:
            in_one = partial(partial, quantified_script, self.calls.condition)
            builders = [*map(in_one, BASE_LOGICS[::-1])]
            if self.logic == MTL:
                builders.append(partial(_in_nilpotent_minimum, self.calls.condition))
            builders += map(in_one, read_tnorms(_SUMS))
            yield from (Route(build, refutes=True) for build in builders)

    def _by_scripts(self) -> Answer | None:
        return self._portfolio.run(self._judged)

    def _judged(self, reply: Reply) -> Answer | None:
        route, encoding, satisfiable, _ = reply
        if not satisfiable:
            if not (route.proves and self.calls):
                return None
            evidence = asked(self.calls.condition, self.logic, encoding, "unsat")
            return Impossible(encoding.method, evidence, BY_CALLS)
        evidence = asked(self.matrix, self.logic, encoding, "sat", settled=self.finds)
        if not (self.finds and self.calls):
            return Undecided(Cause.SOLVABLE, evidence=evidence)
        try:
            (witness,) = readings(encoding)
        except TooLarge:
            return None
        works = partial(_works, self.calls.condition)
        simpler = islice(roundings(witness, keep_tnorm=True), _ROUNDINGS if self.polish else 0)
        with budget.allow(_TO_POLISH, extra=True):
            found = next(filter(works, simpler), None)
        if not (found or works(witness)):
            budget.check()
            return None
        found = found or witness
        if self.polish:
            with budget.allow(_TO_POLISH, extra=True):
                found = shrink(found, works, True, _TRIES_TO_SHRINK)
        return Found(with_functions(self.calls, found), encoding.method, evidence, _BY_SOLVER)

    def by_instances(self) -> Answer | None:
        """It goes on from where it was, each time that it is given more steps."""
        while self.rounds < _MOST_ROUNDS:
            if answer := self._round():
                return answer
        return None

    def _round(self) -> Answer | None:
        ground = self.instances.ground()
        bounded = substitute(ground, self.trial) if self.trial else ground
        answer = WithCalls(bounded, self.logic, finds=True, polish=False).ask()
        if bounded is not ground and isinstance(answer, Impossible):
            answer = WithCalls(ground, self.logic, finds=False, polish=False).ask()
        if isinstance(answer, Impossible):
            return on_instances(answer, self.instances.plan)
        if isinstance(answer, Undecided):
            budget.check()
            self.rounds = _MOST_ROUNDS
            return None
        witness = self._completed(answer.witness)
        is_ruled_out = self.instances.rule_out(witness)
        may_be_real = self.finds and (not is_ruled_out or not self.calls or self.rounds < 3)
        if may_be_real and _works(self.matrix, witness):
            return Found(witness, answer.method, answer.evidence, _BY_SOLVER)
        if not is_ruled_out or self.rounds >= _ROUNDS_BEFORE_ROOTS:
            is_ruled_out |= self.instances.add_roots()
        if not is_ruled_out:
            budget.check()
        self.rounds = self.rounds + 1 if is_ruled_out else _MOST_ROUNDS
        return None

    def _completed(self, witness: Witness) -> Witness:
        """With a value for each variable, and each function defined everywhere."""
        values: dict[str, Any] = simplest_point(self.matrix, *self.trial.values()) | witness.values
        values |= {k.value.name: evaluate(x, GODEL, values) for k, x in self.trial.items()}
        if speaks_of_people(self.matrix):
            values[PEOPLE] = witness.values.get(PEOPLE, ANYBODY).listing(attributes(self.matrix))
        for name, arity in self.functions.items():
            function = function_in(values, name)
            rest = LINEAR if arity == 1 and function.points else _0
            values[point_of(name)] = function._replace(elsewhere=rest)
        return Witness(witness.tnorm, values)

    @cached_property
    def _simple_cases(self) -> Cases:
        """A constant, the identity, `~` or a step often meets what is assumed of all values."""
        pinned = (Pins().at(self.matrix, given) for given in simple_functions(self.functions))
        ask = partial(WithQuantifiers, logic=self.logic, finds=True, polish=self.polish)
        return Cases(map(ask, pinned), _FIRST_TURN)

    def _with_simple_functions(self) -> Found | None:
        answers = self._simple_cases.answers() if self.finds and self.functions else []
        for given, answer in zip(simple_functions(self.functions), answers, strict=False):
            if isinstance(answer, Found):
                tnorm, values = answer.witness
                return answer._replace(witness=Witness(tnorm, values | given))
        if any(map(is_late, answers)):
            raise budget.Exhausted
        return None


def _widened(unit: Term) -> Term:
    return apply(Op.SUB, apply(Op.MUL, const(2 * _WIDE), unit), const(_WIDE))


def _in_nilpotent_minimum(condition: Term) -> Encoding:
    from bl_verify.prover.left_continuous.routes import nilpotent_minimum

    return quantified_script(condition, nilpotent_minimum())


def _works(matrix: Term, witness: Witness) -> bool:
    """Whether it is proved to hold there, within the budget."""
    with suppress(budget.Exhausted):
        budget.check()
        if not are_in_range(simplest_point(matrix) | witness.values, matrix):
            return False
        pins = Pins()
        failure = apply(Op.NOT, pins.at(matrix, witness.values))
        condition = all_of([pins.condition, failure])
        question = WithQuantifiers(condition, witness.tnorm, finds=False, polish=False)
        return isinstance(question.ask(), Impossible)
    return False
