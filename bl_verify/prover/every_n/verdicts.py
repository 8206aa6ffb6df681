"""The verdict on a claim with folds. Its folds can prove it, and single sizes can refute it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from math import inf
from time import monotonic

from bl_verify.logic.items import Claim, Goal, Sizes, Statement
from bl_verify.logic.logics import Logic
from bl_verify.logic.terms import ALWAYS, NEVER, all_of
from bl_verify.prover.decisions import Decision, unless_vacuous, validity
from bl_verify.prover.every_n.induction import DEFINED, FoldProver, Obstacle
from bl_verify.prover.every_n.sizes import SizeSearch
from bl_verify.prover.evidence import with_role
from bl_verify.prover.search import Guess
from bl_verify.prover.verdicts import Verdict

_GLANCE_SECONDS, _FIRST_SECONDS, _GROWTH = 0.3, 1.0, 2


def validity_of(claim: Claim, logic: Logic, deadline: float) -> Decision:
    """Whether the claim is defined and true, at each of its sizes."""
    if claim.sizes and claim.sizes.last is None:
        return _for_every_size(claim, claim.sizes, logic, deadline)
    decision = _written_out_or_folded(claim, logic, deadline)
    if decision.verdict is Verdict.PROVED and claim.sizes:
        name, first, last = claim.sizes
        return decision._replace(method=f"{decision.method}; for {name} in {first}..{last} only")
    return decision


def _soon(seconds: float, share: float, deadline: float) -> float:
    return monotonic() + min(seconds, share * (deadline - monotonic()))


def _written_out_or_folded(claim: Claim, logic: Logic, deadline: float) -> Decision:
    """Size by size. If that is slow, a proof that leaves the folds as they are may be quick."""
    statements = list(claim.statements)
    if not isinstance(claim.general, Statement):
        return validity(statements, logic, deadline)
    glance = _GLANCE_SECONDS * min(len(statements), 4)
    for guess in ("meanwhile", "first"):
        decision = validity(statements, logic, _soon(glance, 1 / 5, deadline), guess=guess)
        if decision.verdict is not Verdict.UNKNOWN:
            return decision
    prover = FoldProver(claim.general, claim.sizes, logic)
    latest, progress = _soon(inf, 2 / 5, deadline), -1
    obstacle: Obstacle | None = Obstacle("the goal", False)
    while (
        obstacle and not obstacle.is_final and progress < prover.progress and monotonic() < latest
    ):
        progress = prover.progress
        obstacle = prover.prove(min(latest, monotonic() + _FIRST_SECONDS))
    if not obstacle:
        return _proved(prover)
    share = 1 if obstacle.is_final else 3 / 4
    decision = validity(statements, logic, _soon(inf, share, deadline))
    if decision.verdict is Verdict.UNKNOWN and not prover.prove(deadline):
        return _proved(prover)
    return decision


def _proved(prover: FoldProver, scope: str = "") -> Decision:
    inducts = any(inference.inductions for inference in prover.inferences)
    method = "induction" if inducts else "laws of folds, with no induction"
    return Decision(Verdict.PROVED, f"z3: {method}{scope}", evidence=prover.evidence)


def _for_every_size(
    claim: Claim, sizes: Sizes, logic: Logic, deadline: float, *, is_likely_false: bool = False
) -> Decision:
    general = claim.general if isinstance(claim.general, Statement) else None
    prover = general and FoldProver(general, sizes, logic)

    def at_one_size(statement: Statement, until: float, is_glance: bool) -> Decision:
        is_large = (statement.size or 0) >= sizes.first + len(claim.statements)
        guess: Guess = "only" if is_glance else "first" if is_large else "meanwhile"
        return validity([statement._replace(facts=())], logic, until, guess=guess)

    search = SizeSearch(claim.statements, general, at_one_size, deadline)
    obstacle: Obstacle | None = Obstacle("the goal", is_final=not prover)
    seconds = _GLANCE_SECONDS
    found = search.run(_soon(seconds, 1 / 2, deadline)) if is_likely_false else None
    while not found and obstacle and monotonic() < deadline:
        if prover and not obstacle.is_final:
            until = _soon(2 * seconds, 2 / 3, deadline) if search.waiting else deadline
            if not (obstacle := prover.prove(until)):
                return _proved(prover, f", for every {sizes.name} from {sizes.first}")
        is_last = obstacle.is_final or deadline - monotonic() < _GLANCE_SECONDS
        found = search.run(deadline if is_last else _soon(seconds, 1 / 2, deadline))
        if is_last:
            break
        seconds *= _GROWTH
    if found:
        return found
    reason = _why_unknown(claim, sizes, obstacle or Obstacle("the goal", False), search)
    evidence = (*(prover.evidence if prover else ()), *(obstacle.evidence if obstacle else ()))
    return Decision(Verdict.UNKNOWN, "induction", reason, evidence=evidence)


def _why_unknown(claim: Claim, sizes: Sizes, obstacle: Obstacle, search: SizeSearch) -> str:
    n, step = sizes.name, obstacle.step.replace("n to n", f"{sizes.name} to {sizes.name}")
    if isinstance(claim.general, str):
        lines = [f"induction cannot start: {claim.general}"]
    elif obstacle.is_final:
        lines = [f"induction fails: {step} is not proved"]
    else:
        lines = [f"the time ran out before {step} was proved"]
    if cleared := [*filter(search.is_allowed, search.cleared)]:
        lines.append(f"there is no counterexample for {n} = {_listed(cleared)}")
    if search.undecided:
        lines.append(f"it was tried but not decided for {n} = {_listed(search.undecided)}")
    advice = "show a stronger claim, or prove a step as its own claim and name it with `using`"
    if obstacle.step == DEFINED and obstacle.is_final and search.unwritten:
        lines.append(
            f"it cannot be written out for {n} = {min(search.unwritten)}: an index, an end or an "
            "exponent is negative or too large, or a minimum or maximum is empty"
        )
        advice = "end the sizes earlier"
    lines.append(f"try: {advice if obstacle.is_final else f'a longer time-out; or {advice}'}")
    return "\n".join(lines)


def _listed(sizes: Iterable[int]) -> str:
    runs = groupby(enumerate(sorted(sizes)), key=lambda pair: pair[1] - pair[0])
    spans = ([size for _, size in run] for _, run in runs)
    return ", ".join(f"{s[0]}..{s[-1]}" if len(s) > 2 else ", ".join(map(str, s)) for s in spans)


def unless_always_vacuous(
    proved: Decision, claim: Claim, logic: Logic, deadline: float
) -> Decision:
    """The decision stands if some point meets the assumptions, at some size."""
    statements = list(claim.statements)
    if not claim.sizes or claim.sizes.last is not None or not isinstance(claim.general, Statement):
        return unless_vacuous(proved, statements, logic, deadline)
    if all_of(statements[0].assumptions) is ALWAYS:
        return proved
    # A point that meets the assumptions is a counterexample to `show False`.
    absurd = (Goal(NEVER),)
    denial = replace(
        claim,
        statements=tuple(each._replace(goals=absurd, facts=()) for each in statements),
        general=claim.general._replace(goals=absurd, facts=()),
    )
    decision = _for_every_size(denial, claim.sizes, logic, deadline, is_likely_false=True)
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
        f"that meet them\ntry: start `for {claim.sizes.name} in …` at a size that does"
    )
    return Decision(Verdict.UNKNOWN, "induction", reason, evidence=evidence)
