"""Questions about parameters: where one condition can be met and another cannot."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial

from bl_verify.base import budget
from bl_verify.kernel.definedness import total
from bl_verify.kernel.laws.first_order import first_order, skolemised
from bl_verify.kernel.laws.functions import functions_of
from bl_verify.kernel.sequents import namer
from bl_verify.logic.logics import BL, EveryTNorm, Logic, OneTNorm, examples_of
from bl_verify.logic.populations import has_average
from bl_verify.logic.quantifiers import for_all, has_quantifier_or_call
from bl_verify.logic.terms import (
    LOGIC_DEPENDENT,
    Op,
    Term,
    all_of,
    apply,
    conjuncts,
    is_real,
    point_variables,
    subterms,
)
from bl_verify.prover.answers import Answer, Cause, Found, Impossible, Question, Undecided
from bl_verify.prover.quantifiers.scripts import (
    in_some_and_in_no_tnorm,
    quantified_script,
    somewhere_and_nowhere,
)
from bl_verify.prover.routes import Encoding, Route
from bl_verify.prover.search import search
from bl_verify.prover.solving.portfolio import Portfolio, Reply
from bl_verify.prover.witnesses.replay import readings

# Of the time-out, for a way that others can follow.
_SHARE = 1 / 8


def exception(
    possible: Term,
    impossible: Term,
    shared: list[Term],
    logic: Logic,
    likely: Iterable[OneTNorm] = (),
) -> Answer:
    """Values of `shared` at which one condition has a solution in the logic, and another none.

    `Impossible` is a proof that there are none. What is `Found` is only a hint. `likely` are
    t-norms of the logic in which the second condition may well have solutions.
    """
    if has_average(subterms(possible, impossible)):
        from bl_verify.prover.populations.ways import equivalent

        one, other = equivalent(possible, logic), equivalent(impossible, logic)
        if not (one and other):
            return Undecided(Cause.UNSUPPORTED, "means that no restatement describes exactly")
        possible, impossible = one, other
    parts = subterms(possible, impossible)
    others = [x for x in point_variables(impossible) if x not in shared]

    def in_one(condition: Term, tnorm: OneTNorm) -> Answer:
        if not any(map(is_real, others)):
            nowhere = for_all(others, apply(Op.NOT, impossible))
            return search(all_of([condition, nowhere]), tnorm, polish=False)
        if has_quantifier_or_call(parts):
            return Undecided(Cause.UNSUPPORTED, "a quantifier or a function beside a real variable")
        both = total(condition), total(impossible)
        return _Unreplayed(partial(somewhere_and_nowhere, *both, shared, tnorm)).ask()

    if not isinstance(logic, EveryTNorm):
        return in_one(possible, logic)
    # Whatever has a solution in the logic has, in any t-norm, one of the part that needs none.
    anywhere = all_of(each for each in conjuncts(possible) if not _depends_on_logic(each))
    answer: Answer = Undecided(Cause.GAVE_UP, ", with no t-norm in which it is the best bound")
    if not has_quantifier_or_call(parts):
        both = total(possible if logic == BL else anywhere), total(impossible)
        with budget.allow(budget.share(2 * _SHARE)):
            answer = _Unreplayed(partial(in_some_and_in_no_tnorm, *both, shared)).ask()
        if isinstance(answer, Impossible) or (logic == BL and isinstance(answer, Found)):
            return answer
    for tnorm in dict.fromkeys([*likely, *examples_of(logic)]):
        with budget.allow(budget.share(_SHARE)):
            found = in_one(anywhere, tnorm)
        if isinstance(found, Impossible):
            return found
        answer = found if isinstance(found, Found) else answer
    return answer


def hint(condition: Term, tnorm: OneTNorm) -> Answer:
    """What z3 says of a condition with quantifiers, with nothing replayed."""
    if functions_of(condition):
        return Undecided(Cause.UNSUPPORTED, "a function variable")
    if has_average(subterms(condition)):
        return Undecided(Cause.UNSUPPORTED, "a probability or a mean")
    return _Unreplayed(
        lambda: quantified_script(
            skolemised(first_order(condition, tnorm), namer(condition)), tnorm
        )
    ).ask()


class _Unreplayed(Question):
    def __init__(self, build: Callable[[], Encoding]) -> None:
        self._portfolio = Portfolio([Route(build, exact=True, share=3)])

    def _answer(self) -> Answer:
        answer = self._portfolio.run(self._judged)
        return answer or self._portfolio.failure or Undecided(Cause.GAVE_UP)

    def _judged(self, reply: Reply) -> Answer:
        method = reply.encoding.method
        if not reply.satisfiable:
            return Impossible(method, ())
        return Found(next(iter(readings(reply.encoding))), method)


def _depends_on_logic(condition: Term) -> bool:
    return any(term.op in LOGIC_DEPENDENT for term in subterms(condition))
