"""The verdict on a claim with folds. Its folds can prove it, and single sizes can refute it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import groupby
from math import inf

from bl_verify.base import budget
from bl_verify.base.errors import TooLarge
from bl_verify.kernel.obligations import by_cases, folded
from bl_verify.kernel.rejection import Rejected
from bl_verify.logic.items import Claim, Goal, Statement
from bl_verify.logic.logics import Logic
from bl_verify.logic.sizes import Size, Sizes, show_sizes
from bl_verify.logic.terms import ALWAYS, NEVER, all_of
from bl_verify.prover.answers import Cause, Undecided
from bl_verify.prover.confirmation import confirm
from bl_verify.prover.decisions import TOO_LATE, Decision, Validity, unless_vacuous
from bl_verify.prover.every_n.induction import DEFINED, GOAL, FoldProver, Obstacle
from bl_verify.prover.every_n.sizes import SizeSearch
from bl_verify.prover.evidence import with_role
from bl_verify.prover.verdicts import Verdict

_FIRST_TURN, _MOST_LISTED = budget.SECOND / 8, 6


class FoldProof:
    """A search for plans, which count only once the kernel has taken their steps from the claim."""

    def __init__(self, statement: Statement, sizes: Sizes | None, logic: Logic) -> None:
        self._subject, self.search = (statement, sizes, logic), FoldProver(statement, sizes, logic)

    def prove(self) -> Obstacle | None:
        """None if it is proved. It can be given more steps later."""
        if obstacle := self.search.prove():
            return obstacle
        try:
            with budget.allow(inf, extra=True):
                for obligation, proof in zip(
                    folded(*self._subject), self.search.proofs, strict=True
                ):
                    confirm(obligation, *proof)
        except budget.Exhausted:
            return Obstacle(GOAL, False)
        except TooLarge as error:
            return Obstacle(f"{GOAL} ({error.cause})", True)
        except Rejected as fault:
            return Obstacle(f"{GOAL} ({Undecided(Cause.REJECTED, str(fault)).reason})", True)
        return None


class CaseProofs:
    """One proof for each value of the bounded sizes, which covers every value of the others."""

    def __init__(self, statement: Statement, sizes: Sizes, logic: Logic) -> None:
        self._statement, self._logic = statement, logic
        self._waiting = deque(sizes.cases())
        self._current: FoldProof | None = None
        self.searches: list[FoldProver] = []

    def prove(self) -> Obstacle | None:
        """None if all are proved. It can be given more steps later."""
        try:
            while self._waiting:
                if not self._current:
                    (case,) = by_cases(self._statement, self._waiting[0])
                    self._current = FoldProof(*case, self._logic)
                if obstacle := self._current.prove():
                    return obstacle
                self.searches.append(self._current.search)
                self._current = None
                self._waiting.popleft()
        except budget.Exhausted:
            return Obstacle(GOAL, False)
        except TooLarge as error:
            return Obstacle(f"{GOAL} ({error.cause})", True)
        return None


def validity_of(claim: Claim, logic: Logic) -> Decision:
    """Whether the claim is defined and true, at each of its sizes."""
    if claim.sizes and not claim.sizes.is_bounded:
        return _for_every_size(claim, claim.sizes, logic)
    decision = _written_out_or_folded(claim, logic)
    if decision.verdict is Verdict.PROVED and claim.sizes:
        return decision._replace(method=f"{decision.method}; for {claim.sizes} only")
    return decision


def _written_out_or_folded(claim: Claim, logic: Logic) -> Decision:
    """Size by size. If that is slow, a proof that leaves the folds as they are may be quick."""
    statements = list(claim.statements)
    written = Validity(statements, logic)
    if not isinstance(general := claim.general, Statement):
        return written.decide()
    # A long script's first turn is long too, so guesses would otherwise come late.
    guessed = Validity(statements, logic, "first")
    by_folds = cache(lambda: FoldProof(general, claim.sizes, logic))
    decision = TOO_LATE
    schedule = budget.Schedule([written, guessed, None], _FIRST_TURN)
    with suppress(budget.Exhausted):
        for way in schedule:
            with schedule.turn(min(len(statements), 4) if way else max(1, 4 - 2 * schedule.rounds)):
                if not way:
                    if not (obstacle := by_folds().prove()):
                        return _proved([by_folds().search])
                    if not obstacle.is_final:
                        raise budget.Exhausted
                elif (found := way.decide()).verdict is not Verdict.UNKNOWN:
                    return found
                elif way is written and (decision := found).is_late:
                    raise budget.Exhausted
    return decision


def _proved(provers: list[FoldProver], scope: str = "") -> Decision:
    inducts = any(step.rule == "induction" for x in provers for plan in x.plans for step in plan)
    method = "induction" if inducts else "laws of folds, with no induction"
    evidence = tuple(dict.fromkeys(each for prover in provers for each in prover.evidence))
    return Decision(Verdict.PROVED, f"z3: {method}{scope}", evidence=evidence)


def _for_every_size(
    claim: Claim, sizes: Sizes, logic: Logic, *, is_likely_false: bool = False
) -> Decision:
    general = claim.general if isinstance(claim.general, Statement) else None
    try:
        prover = general and FoldProof(general, sizes, logic)
    except budget.Exhausted:
        return TOO_LATE
    search = SizeSearch(sizes, claim.statements, general, logic)
    obstacle = Obstacle(GOAL, is_final=not prover)
    cases = CaseProofs(general, sizes, logic) if general and sizes.is_mixed else None
    ways = [search, prover, cases] if is_likely_false else [prover, search, cases]
    schedule = budget.Schedule(filter(None, ways), _FIRST_TURN)
    with suppress(budget.Exhausted):
        for way in schedule:
            with schedule.turn(1 if way is search or schedule.rounds > 2 else 2):
                if isinstance(way, SizeSearch):
                    if found := way.run():
                        return found
                elif not (failure := way.prove()):
                    searches = [way.search] if isinstance(way, FoldProof) else way.searches
                    return _proved(searches, f", for every {_scope(sizes)}")
                elif not (obstacle := failure).is_final:
                    raise budget.Exhausted
    reason = _why_unknown(claim, sizes, obstacle, search)
    evidence = (*(prover.search.evidence if prover else ()), *obstacle.evidence)
    return Decision(Verdict.UNKNOWN, "induction", reason, evidence=evidence, is_late=bool(schedule))


def _scope(sizes: Sizes) -> str:
    return " and ".join(f"{x.name} from {x.first}" if x.last is None else str(x) for x in sizes)


def _why_unknown(claim: Claim, sizes: Sizes, obstacle: Obstacle, search: SizeSearch) -> str:
    n = f"({', '.join(sizes.names)})" if sizes[1:] else sizes[0].name
    onward = "one size to the next" if sizes[1:] else f"{n} to {n} + 1"
    step = obstacle.step.replace("n to n + 1", onward)
    if isinstance(claim.general, str):
        lines = [f"induction cannot start: {claim.general}"]
    elif obstacle.is_final:
        lines = [f"induction fails: {step} is not proved"]
    else:
        lines = [f"the time ran out before {step} was proved"]
    with budget.timeout(inf):
        cleared = [*filter(search.is_allowed, search.cleared)]
    if cleared:
        lines.append(f"there is no counterexample for {n} = {_listed(cleared)}")
    if search.undecided:
        lines.append(f"it was tried but not decided for {n} = {_listed(search.undecided)}")
    advice = "show a stronger claim, or prove a step as its own claim and name it with `using`"
    if obstacle.step == DEFINED and obstacle.is_final and search.unwritten:
        lines.append(
            f"it cannot be written out for {show_sizes(sizes.named(min(search.unwritten)))}: "
            "an index, an end or an exponent is negative or too large, or a minimum or maximum is "
            "empty"
        )
        advice = "end the sizes earlier"
    lines.append(f"try: {advice if obstacle.is_final else f'a longer time-out; or {advice}'}")
    return "\n".join(lines)


def _listed(sizes: Iterable[Size]) -> str:
    """As in `1..4, 8`; or for several sizes, `(1, 1..4), (1, 8), (2, 1)`."""
    listed = []
    for others, row in groupby(sorted(sizes), key=lambda size: size[:-1]):
        for run in _runs(size[-1] for size in row):
            listed.append(f"({', '.join([*map(str, others), run])})" if others else run)
    is_long = len(listed) > _MOST_LISTED and listed[0].startswith("(")
    return ", ".join([*listed[:_MOST_LISTED], "and others"] if is_long else listed)


def _runs(sizes: Iterable[int]) -> list[str]:
    runs = groupby(enumerate(sorted(sizes)), key=lambda pair: pair[1] - pair[0])
    spans = ([size for _, size in run] for _, run in runs)
    return [x for s in spans for x in ([f"{s[0]}..{s[-1]}"] if len(s) > 2 else map(str, s))]


def unless_always_vacuous(proved: Decision, claim: Claim, logic: Logic) -> Decision:
    """The decision stands if some point meets the assumptions, at some size."""
    statements = list(claim.statements)
    if not claim.sizes or claim.sizes.is_bounded or not isinstance(claim.general, Statement):
        return unless_vacuous(proved, statements, logic)
    if all_of(statements[0].assumptions) is ALWAYS:
        return proved
    # A point that meets the assumptions is a counterexample to `show False`.
    absurd = (Goal(NEVER),)
    denial = replace(
        claim,
        statements=tuple(each._replace(goals=absurd, facts=()) for each in statements),
        general=claim.general._replace(goals=absurd, facts=()),
    )
    decision = _for_every_size(denial, claim.sizes, logic, is_likely_false=True)
    evidence = (
        *proved.evidence,
        *with_role(decision.evidence, "whether the assumptions can be met"),
    )
    if decision.verdict is Verdict.REFUTED:
        return proved._replace(evidence=evidence)
    if decision.verdict is Verdict.PROVED:
        reason = "no values meet the assumptions, so it says nothing"
        return Decision(Verdict.VACUOUS, decision.method, reason, evidence=evidence)
    reason = (
        "it follows from its assumptions, but it may be vacuous: no size and values were found "
        f"that meet them\ntry: start `for {claim.sizes[0].name} in …` at a size that does"
    )
    return Decision(Verdict.UNKNOWN, "induction", reason, evidence=evidence)
