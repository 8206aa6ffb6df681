"""The prover's result for one case. Budgets are in steps, so a busy machine decides as much."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

import bl_verify
from bl_verify.base import budget
from bl_verify.claims.runner.claims import check_claim
from bl_verify.language.modules import Loader
from bl_verify.language.parser import parse
from bl_verify.language.source import Source
from bl_verify.prover.answers import Cause, Undecided
from bl_verify.prover.kept_plans import KeptPlans, keeping
from bl_verify.prover.solving.solver import GaveUp, NoAnswer, Solver
from soundness import reals, textbook
from soundness.cases import Case
from soundness.evaluator import Values
from soundness.forms import TRANSCENDENTAL
from soundness.syntax import spelled
from soundness.trees import Tree, is_condition, words

# The clock ends a run only after so many times the seconds that its steps usually take.
_SLACK = 30
_IRRATIONAL = re.compile(r"sqrt|root|log|exp|\*\*")
# A process of its own, which shares no state with the prover's.
_TEXTBOOK = Solver("z3")


@contextmanager
def counted(work: float) -> Iterator[float]:
    """It gives a time-out that stands, within it, for so many seconds' worth of steps."""
    by_the_clock, share = budget.timeout, budget.share

    @contextmanager
    def timeout(seconds: float) -> Iterator[None]:
        with by_the_clock(seconds), budget.allow(budget.share(1)):
            yield

    budget.timeout, budget.share = timeout, lambda part: share(part) / _SLACK
    try:
        yield work * _SLACK
    finally:
        budget.timeout, budget.share = by_the_clock, share


@contextmanager
def rejections() -> Iterator[list[str]]:
    """Why the kernel rejects each plan that it does. No result says so if another way decides."""
    found, make = list[str](), Undecided.__new__

    def noting(*args: Any, **named: Any) -> Undecided:
        if (answer := make(*args, **named)).cause is Cause.REJECTED:
            found.append(answer.reason)
        return answer

    Undecided.__new__ = staticmethod(noting)
    try:
        yield found
    finally:
        Undecided.__new__ = staticmethod(make)


@contextmanager
def within(work: float) -> Iterator[None]:
    """A run that is left undone after so many seconds' worth of steps."""
    with counted(work) as seconds, budget.timeout(seconds), suppress(budget.Exhausted):
        yield


def holds(claim: Tree, tnorm: str, values: Values, work: float) -> bool | None:
    """What the textbook encoding says of an expanded claim; None if it cannot tell."""
    if words(claim) & TRANSCENDENTAL:
        return None
    script, tactic = textbook.script(claim, tnorm, values), "smt"
    if ("(forall " in script or "(exists " in script) and "(declare-fun" not in script:
        tactic = "(then simplify (or-else qsat nlqsat smt))"
    try:
        with within(work):
            return not _TEXTBOOK.is_satisfiable(script, tactic)
    except NoAnswer as failure:
        if not isinstance(failure, GaveUp) and "(error" in str(failure):
            raise
    return None


def exact(values: dict[str, str]) -> Values | None:
    """The values of a result's JSON; None if one is irrational."""
    if any(_IRRATIONAL.search(text) for pair in values.items() for text in pair):
        return None
    return {name: x if x == "linear" else Fraction(x) for name, x in values.items()}


@cache
def _admit(logic: str) -> None:
    """The laws of a defined t-norm take longer than one claim is given."""
    if logic.startswith(("MTL", "Nilpotent", "Hamacher", "Sugeno", "Chain")):
        bl_verify.prove("1", logic="NilpotentMinimum" if logic == "MTL" else logic, timeout=600)


class Trial:
    """Some bounds are asked for in terms of `Y`. `their_work` is for each second opinion."""

    def __init__(self, case: Case, key: str, work: float) -> None:
        self.case, self.random, self.work, self.their_work = (
            case,
            Random(key),
            work,
            max(work / 4, 0.02),
        )
        self.words, self.is_bound = words(*case.parts), not is_condition(case.parts[-1])
        self.parameter = self.certified = None
        self.reals = reals.declarations(str(case))
        self.plans = KeptPlans()
        _admit(case.logic)
        with rejections() as self.rejected:
            self.result: Any = self._bounded() if self.is_bound else self._checked()
        self.verdict = str(self.result.verdict)

    def _checked(self) -> Any:
        """Any claim that it uses is left unchecked, as `-k` would leave it."""
        source = Source("case.bl", str(self.case))
        claim = Loader().read(Path(source.name), source, parse(source, "file")).items[-1]
        self.subject = claim, claim.logics[0]
        with counted(self.work) as timeout, keeping(self.plans):
            return check_claim(*self.subject, timeout)

    def _bounded(self) -> Any:
        *assumed, formula = (spelled(part, []) for part in self.case.parts)
        given = {"assume": assumed, "logic": self.case.logic, "real": self.reals}
        if "Y" in self.words and self.random.random() < 0.15:
            self.parameter = "Y"  # sympy counts no steps.
            return bl_verify.bound(formula, in_terms_of="Y", timeout=4 * self.work, **given)[0]
        with counted(self.work) as timeout:
            return bl_verify.bound(formula, timeout=timeout, **given)[0]
