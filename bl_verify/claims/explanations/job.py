"""From a result to its explanation."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from time import perf_counter

from bl_verify.base import budget
from bl_verify.base.errors import InputError
from bl_verify.claims.certificates.demands import Subject, demands
from bl_verify.claims.explanations.phrases import Phrases, listed
from bl_verify.claims.explanations.proofs import trees_of
from bl_verify.claims.explanations.steps import Narrator, Sentence
from bl_verify.claims.logics import admitted
from bl_verify.claims.results.result import Explanation, Result
from bl_verify.claims.runner.checks import Check
from bl_verify.claims.runner.execution import Run, seconds_allowed
from bl_verify.kernel.certificates.proofs import claims_behind
from bl_verify.kernel.rejection import Rejected
from bl_verify.language.items import terms_of
from bl_verify.logic.items import Claim, Fairness
from bl_verify.logic.logics import Logic
from bl_verify.logic.populations import given_in, somebody_meets
from bl_verify.logic.sizes import show_sizes
from bl_verify.logic.terms import AVERAGES, Op, Term, all_of, conjuncts, is_guarded, subterms
from bl_verify.prover.kept_plans import keeping
from bl_verify.prover.solving.solver import run_of
from bl_verify.prover.verdicts import Verdict

_EXPLAINED = Verdict.PROVED, Verdict.STANDARD, Verdict.CONVERTIBLE


def explaining(run: Run, timeout: float) -> Run:
    """Running a check, and then explaining it in as much time again."""
    return partial(_run_and_explain, run, seconds_allowed(timeout))


def _run_and_explain(run: Run, timeout: float, check: Check) -> Result:
    with keeping():
        result = run(check)
        return explained(result, *check.subject, timeout) if check.subject else result


def explained(result: Result, item: Claim | Fairness, logic: Logic, timeout: float) -> Result:
    """It follows the plans behind the result, if those are being kept."""
    if result.verdict not in _EXPLAINED or result.kind == "tnorm":
        return result
    began = perf_counter()
    try:
        with keeping(), run_of(timeout):
            ready = admitted(logic, timeout)
            account = Account(item, logic if isinstance(ready, str) else ready, result)
        found = Explanation(tuple(line.text for line in account.lines), account.unused)
    except (budget.Exhausted, InputError, Rejected) as obstacle:
        cause = getattr(obstacle, "cause", obstacle)
        found = Explanation((f"It was proved by {result.method}. No steps were written: {cause}.",))
    return replace(result, explanation=found, seconds=result.seconds + perf_counter() - began)


class Account:
    """The `lines` of an item's proof, and the assumptions that it does not need."""

    def __init__(self, item: Claim | Fairness, logic: Logic, result: Result) -> None:
        self._item, self._logic, self._method = item, logic, result.method
        # For each assumption, as it is shown: whether a goal needs it, or only definedness.
        self._needed: dict[str, set[bool]] = {}
        self._is_whole = True
        claims = [
            x
            for x, holds in demands(Subject(item, logic), result.verdict, result._witness)
            if holds
        ]
        self.lines = [
            x for claim in claims for x in self._of_claim(claim, is_last=claim is claims[-1])
        ]
        if guards := [text for text, needs in self._needed.items() if needs == {False}]:
            verb = "serve" if guards[1:] else "serves"
            self.lines.append(Sentence(f"{listed(guards)} {verb} only to keep each term defined."))
        self.unused = tuple(x for x, needs in self._needed.items() if self._is_whole and not needs)

    def _of_claim(self, claim: Claim, *, is_last: bool) -> Iterator[Sentence]:
        """Of a definition, only the last demand is told: that Equation 5 holds."""
        parts = claims_behind(claim)
        if claim.uses and is_last:
            yield Sentence(f"It uses {listed([*dict.fromkeys(each.name for each in claim.uses)])}.")
        for part in parts:
            goals = part.statements[0].goals
            is_told = is_last and (part is parts[-1] or bool(goals and goals[0].step))
            yield from self._of_part(part, is_told=is_told, is_alone=not claim.statements[0].steps)

    def _of_part(self, claim: Claim, *, is_told: bool, is_alone: bool) -> Iterator[Sentence]:
        if not (found := trees_of(claim, self._logic)):
            self._is_whole = False
            yield Sentence(f"It was proved by {self._method}, which gives no steps.")
            return
        statement, trees = found
        calls = (call for call in self._item.calls if call.size == statement.size)
        say = Phrases(calls, claim.sizes, [*terms_of(statement)])
        goal = (
            trees[-1].sequent.forms.normal(all_of(x.condition for x in statement.goals))
            if trees
            else None
        )
        implied = _implied_by(*statement.assumptions)
        for assumption in (
            x for each in statement.assumptions for x in conjuncts(each, is_guarded)
        ):
            if assumption in implied:
                continue
            needs = self._needed.setdefault(say(assumption), set())
            for tree in trees:
                said = map(tree.sequent.forms.normal, [assumption, *_implied_by(assumption)])
                own = {x for normal in said for x in (normal, *conjuncts(normal))}
                needs |= {tree is trees[-1] or not is_told} if own & tree.premises else set()
        if statement.size and claim.sizes:
            self._is_whole &= len(claim.statements) == 1
        if not (is_told and trees and goal):
            return
        if statement.size and claim.sizes and claim.statements[1:]:
            size = show_sizes(claim.sizes.named(statement.size))
            yield Sentence(f"Each size is written out, and proved on its own. This is {size}.")
        if isinstance(self._item, Fairness):
            yield Sentence(f"Equation 5 asks that `{say(goal)}`.", (), (say(goal),))
        elif not is_alone:
            step = statement.goals[0].step
            yield Sentence(
                f"{f'Step {step}' if step else 'Last'}: `{say(goal)}`.", (), (say(goal),)
            )
        supposed = [x for x in trees[-1].sequent.premises if _is_supposed(x, goal)]
        given = tuple(map(say, supposed))
        yield from [Sentence(f"Suppose that {listed(given)}.", given)] if given else []
        for line in dict.fromkeys(Narrator(say).lines(trees[-1])):
            yield line._replace(given=(*given, *line.given))


def _implied_by(*assumptions: Term) -> set[Term]:
    """An assumption on a share says that somebody meets its condition, though nobody wrote that."""
    shares = (x for x in subterms(*assumptions) if x.op in AVERAGES)
    return {somebody_meets(given_in(each)) for each in shares}


def _is_supposed(premise: Term, goal: Term) -> bool:
    """Whether it stands before an `implies` of the goal."""
    while goal.op is Op.IMPLIES:
        if premise in conjuncts(goal.args[0]) or premise is goal.args[0]:
            return True
        goal = goal.args[1]
    return False
