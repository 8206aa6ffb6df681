"""Is there a t-norm of the logic, and a point, at which a condition with quantifiers holds?"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import chain, islice
from time import monotonic

from bl_verify.base import clock
from bl_verify.base.errors import TooLarge
from bl_verify.language.logics import read_tnorms
from bl_verify.logic.functions import LINEAR, Function, function_in, point_of
from bl_verify.logic.logics import BASE_LOGICS, GODEL, MTL, EveryTNorm, Logic, OneTNorm
from bl_verify.logic.quantifiers import fresh_variable, is_quantified
from bl_verify.logic.semantics import evaluate
from bl_verify.logic.terms import (
    LOGIC_DEPENDENT,
    Op,
    Term,
    all_of,
    apply,
    const,
    substitute,
    subterms,
    variables,
)
from bl_verify.prover.encodings.models import Witness
from bl_verify.prover.evidence import with_role
from bl_verify.prover.quantifiers.functions import Calls, functions_of, has_calls_inside
from bl_verify.prover.quantifiers.instances import Instantiation
from bl_verify.prover.quantifiers.normal_form import cases, first_order, jumping_in, skolemised
from bl_verify.prover.quantifiers.pinning import Pins
from bl_verify.prover.quantifiers.scripts import quantified_script
from bl_verify.prover.routes import Encoding, Route
from bl_verify.prover.search import Answer, Found, Impossible, Undecided, asked, exclude, search
from bl_verify.prover.solving.solver import NoAnswer
from bl_verify.prover.solving.turns import Reply, Turns
from bl_verify.prover.witnesses.replay import readings
from bl_verify.prover.witnesses.shrink import roundings, shrink

_FIRST_SECONDS, _MOST_ROUNDS, _ROUNDINGS, _TRIES_TO_SHRINK = 0.3, 60, 4, 24
# Beside the base logics, these have an idempotent inside, and a negation that is not `~`.
_SUMS = "Lukasiewicz[0,1/2] + Lukasiewicz[1/2,1], Lukasiewicz rescaled(1/2:1/4)"
_WIDE, _MOST_CASES, _ROUNDS_BEFORE_ROOTS = 1_000, 8, 3
_0, _1 = Fraction(0), Fraction(1)
_RISING = Function("", {(_0,): _0, (_1,): _1}, LINEAR)
_FALLING = Function("", {(_0,): _1, (_1,): _0}, LINEAR)
_CONSTANTS = [Function("", {}, value) for value in (_0, _1, _1 / 2)]
_SIMPLE_FUNCTIONS = [*_CONSTANTS, _RISING, _FALLING, Function("", {(_0,): _1}, _0)]
_BY_SOLVER = "by z3, since a `forall` remains"


def search_with_quantifiers(
    condition: Term, logic: Logic, deadline: float, *, polish: bool, finds: bool
) -> Answer:
    """Unless it `finds`, only `Impossible` means anything, and reals may be unbounded."""
    try:
        matrix = skolemised(first_order(condition, logic))
        if is_quantified(matrix):
            answer = _by_cases(cases(matrix, _MOST_CASES), logic, deadline, polish, finds)
        else:
            answer = _without_quantifiers(matrix, logic, deadline, polish, finds)
    except RecursionError:
        return Undecided("its quantifiers are nested too deeply")
    if isinstance(answer, Found):
        names = [*variables(condition), *map(point_of, functions_of(condition))]
        tnorm, values = answer.witness
        kept = {name: values[name] for name in names if name in values}
        unused = dict.fromkeys(variables(condition), _0)
        answer = answer._replace(witness=Witness(tnorm, unused | kept))
    return answer._replace(evidence=tuple(e._replace(condition=condition) for e in answer.evidence))


def _by_cases(
    waiting: list[Term], logic: Logic, deadline: float, polish: bool, finds: bool
) -> Answer:
    """Each has a short turn first, so that a hard one leaves time for the others."""
    excluded: list[Impossible] = []
    undecided: dict[Term, Undecided] = {}
    waiting = sorted(waiting, key=lambda case: len(subterms(case)))
    for is_short in (True, False) if waiting[1:] else (False,):
        late = []
        for at, case in enumerate(waiting):
            share = (deadline - monotonic()) / (len(waiting) - at)
            until = monotonic() + (min(share / 2, 4 * _FIRST_SECONDS) if is_short else share)
            if is_quantified(case):
                answer = _QuantifiedSearch(case, logic, polish, finds).run(until)
            else:
                answer = _without_quantifiers(case, logic, until, polish, finds)
            if isinstance(answer, Found):
                return answer
            undecided.pop(case, None)
            if isinstance(answer, Impossible):
                excluded.append(answer)
                continue
            undecided[case] = answer
            late += [case] if monotonic() >= until else []
        waiting = late
    methods = "; ".join(dict.fromkeys(each.method for each in excluded))
    evidence = tuple(obligation for each in excluded for obligation in each.evidence)
    return next(iter(undecided.values()), None) or Impossible(methods, evidence)


def _without_quantifiers(
    condition: Term, logic: Logic, deadline: float, polish: bool, finds: bool
) -> Answer:
    calls = Calls(condition)
    if not finds:
        return exclude(calls.condition, logic, deadline)
    answer = search(calls.condition, logic, deadline, polish=polish)
    if isinstance(answer, Found):
        return answer._replace(witness=calls.with_functions(answer.witness))
    return answer


def witness_terms(goal: Term, premise: Term, logic: Logic, deadline: float) -> list[Term] | None:
    """For an `exists`, a term for each of its variables with which its body is proved."""
    try:
        with clock.limit(deadline):
            denial = first_order(apply(Op.NOT, goal), logic)
            matrix = all_of([skolemised(first_order(premise, logic)), denial])
            attempt = _QuantifiedSearch(matrix, logic, polish=False, finds=False)
            attempt.instances.only_chosen = True
            if not isinstance(attempt.by_instances(deadline), Impossible):
                return None
    except (clock.Overdue, TooLarge, RecursionError):
        return None
    chosen = attempt.instances.chosen.get(denial, [])
    is_plain = len(chosen) == 1 and set(variables(*chosen[0])) <= {*variables(goal, premise)}
    return list(chosen[0]) if is_plain else None


class _QuantifiedSearch:
    """In one t-norm, z3 is given the quantifiers. In any logic, instances may do instead."""

    def __init__(self, matrix: Term, logic: Logic, polish: bool, finds: bool) -> None:
        self.matrix, self.logic, self.polish, self.finds = matrix, logic, polish, finds
        # A solution is needed to choose instances, so an unbounded real is given trial bounds.
        # Only that solution may see them: what is true within them need not be true.
        reals = (term for term in subterms(matrix) if term.op in (Op.REAL, Op.WHOLE))
        self.trial = {real: _widened(fresh_variable()) for real in reals}
        self.instances = Instantiation(matrix)
        self.rounds = 0
        self.functions = functions_of(matrix)
        self.calls = None if has_calls_inside(matrix) else Calls(matrix)
        depends = any(term.op in LOGIC_DEPENDENT for term in subterms(matrix))
        self.only: OneTNorm | None = None if depends else GODEL
        if not isinstance(logic, EveryTNorm):
            self.only = logic

    def run(self, deadline: float) -> Answer:
        began = monotonic()
        turns = Turns(list(self._routes()), deadline, pauses=True)
        for reply in chain([] if self.only else [None], turns):
            if reply is None:
                seconds = max(_FIRST_SECONDS, (monotonic() - began) / 3)
                answer = self.by_instances(min(deadline, monotonic() + seconds))
            else:
                answer = self._of_script(reply, deadline)
            if answer:
                return answer
        if answer := self._with_simple_functions(deadline) or self.by_instances(deadline):
            return answer
        if self.only and self.calls:
            encoding = turns.best_encoding()
            evidence = asked(self.matrix, self.logic, encoding, "unknown") if encoding else ()
            reason = turns.reason or "the solver found a solution that could not be replayed"
            return Undecided(f"{reason}, with a `forall` left", evidence)
        return Undecided(self._why_undecided(monotonic() >= deadline))

    def _why_undecided(self, is_late: bool) -> str:
        where = self.logic if self.calls else "a claim about all values of a function"
        missing = "none were found" if not is_late else "the time ran out before they were found"
        return (
            f"in {where}, a quantifier needs terms that serve as its witnesses, and {missing}\n"
            f"try: write such a term in its place{', or name one t-norm' if self.calls else ''}"
        )

    def _routes(self) -> Iterator[Route]:
        if self.calls and self.only:
            build = partial(quantified_script, self.calls.condition, self.only)
            yield Route(build, proves=True, refutes=True, exact=True, share=3)
        elif self.calls and self.finds:
            for tnorm in (*BASE_LOGICS[::-1], *read_tnorms(_SUMS)):
                yield Route(partial(quantified_script, self.calls.condition, tnorm), refutes=True)
            if self.logic == MTL:
                yield Route(partial(_in_nilpotent_minimum, self.calls.condition), refutes=True)

    def _of_script(self, reply: Reply, deadline: float) -> Answer | None:
        route, encoding, satisfiable, _ = reply
        evidence = asked(self.matrix, self.logic, encoding, "sat" if satisfiable else "unsat")
        if not satisfiable:
            return Impossible(encoding.method, evidence) if route.proves else None
        if not (self.finds and self.calls):
            return Undecided(
                "it has a solution", tuple(e._replace(settled=False) for e in evidence)
            )
        try:
            (witness,) = readings(encoding, deadline)
        except (NoAnswer, TooLarge):
            return None
        works = partial(_works, self.calls.condition)
        soon = min(deadline, monotonic() + 3 * _FIRST_SECONDS)
        simpler = islice(roundings(witness, keep_tnorm=True), _ROUNDINGS if self.polish else 0)
        if not (found := next(filter(partial(works, soon), simpler), None)):
            if not works((monotonic() + deadline) / 2, witness):
                return None
            found = witness
        if self.polish:
            found = shrink(found, partial(works, soon), True, _TRIES_TO_SHRINK)
        return Found(self.calls.with_functions(found), encoding.method, evidence, _BY_SOLVER)

    def by_instances(self, deadline: float) -> Answer | None:
        """It goes on from where it was, each time that it is given more time."""
        try:
            with clock.limit(deadline):
                while self.rounds < _MOST_ROUNDS:
                    if answer := self._round(deadline):
                        return answer
        except clock.Overdue:
            pass
        return None

    def _round(self, deadline: float) -> Answer | None:
        ground = self.instances.ground()
        bounded = substitute(ground, self.trial) if self.trial else ground
        answer = _without_quantifiers(bounded, self.logic, deadline, False, True)
        if bounded is not ground and isinstance(answer, Impossible):
            answer = _without_quantifiers(ground, self.logic, deadline, False, False)
        if isinstance(answer, Impossible):
            method = f"{answer.method}, on instances of the quantifiers"
            return Impossible(method, with_role(answer.evidence, "instances"))
        if isinstance(answer, Undecided):
            clock.check(deadline)
            self.rounds = _MOST_ROUNDS
            return None
        witness = self._completed(answer.witness)
        is_ruled_out = self.instances.rule_out(witness)
        may_be_real = self.finds and (not is_ruled_out or not self.calls or self.rounds < 3)
        if may_be_real and _works(self.matrix, deadline, witness):
            return Found(witness, answer.method, answer.evidence, _BY_SOLVER)
        if not is_ruled_out or self.rounds >= _ROUNDS_BEFORE_ROOTS:
            is_ruled_out |= self.instances.add_roots(jumping_in(self.logic))
        self.rounds = self.rounds + 1 if is_ruled_out else _MOST_ROUNDS
        return None

    def _completed(self, witness: Witness) -> Witness:
        """With a value for each variable, and each function defined everywhere."""
        values = dict.fromkeys(variables(self.matrix, *self.trial.values()), _0) | witness.values
        values |= {real.value: evaluate(x, GODEL, values) for real, x in self.trial.items()}
        for name, arity in self.functions.items():
            function = function_in(values, name)
            rest = LINEAR if arity == 1 and function.points else _0
            values[point_of(name)] = function._replace(elsewhere=rest)
        return Witness(witness.tnorm, values)

    def _with_simple_functions(self, deadline: float) -> Found | None:
        """A constant, the identity, `~` or a step often meets what is assumed of all values."""
        for given in _simple_functions(self.functions) if self.finds and not self.calls else ():
            until = monotonic() + min(3 * _FIRST_SECONDS, (deadline - monotonic()) / 10)
            answer = search(Pins().at(self.matrix, given), self.logic, until, polish=self.polish)
            if isinstance(answer, Found):
                tnorm, values = answer.witness
                return answer._replace(witness=Witness(tnorm, values | given))
        return None


def _simple_functions(arities: dict[str, int]) -> Iterator[dict[str, Function]]:
    """All alike at first; and then with the first unlike the others."""
    unlike = [(_RISING, _FALLING), (_FALLING, _RISING)] if len(arities) > 1 else []
    for first, other in [*((each, each) for each in _SIMPLE_FUNCTIONS), *unlike]:
        found = [(other if at else first)._replace(name=name) for at, name in enumerate(arities)]
        if all(not each.points or arities[each.name] == 1 for each in found):
            yield {point_of(each.name): each for each in found}


def _widened(unit: Term) -> Term:
    return apply(Op.SUB, apply(Op.MUL, const(2 * _WIDE), unit), const(_WIDE))


def _in_nilpotent_minimum(condition: Term) -> Encoding:
    from bl_verify.prover.left_continuous.routes import nilpotent_minimum

    return quantified_script(condition, nilpotent_minimum())


def _works(matrix: Term, deadline: float, witness: Witness) -> bool:
    """Whether it is proved to hold there."""
    pins = Pins()
    failure = apply(Op.NOT, pins.at(matrix, witness.values))
    if monotonic() >= deadline:
        return False
    return isinstance(
        exclude(all_of([pins.condition, failure]), witness.tnorm, deadline), Impossible
    )
