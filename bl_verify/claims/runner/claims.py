"""Checking one claim in one logic, after the claims that it uses."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial

from bl_verify.base import budget
from bl_verify.claims.logics import admitted
from bl_verify.claims.narrow_ranges import range_warnings
from bl_verify.claims.results.result import Result
from bl_verify.claims.runner.sharing import decided_once
from bl_verify.kernel.obligations import after_steps, needed_by, step_of, without_uses
from bl_verify.kernel.rejection import Rejected
from bl_verify.language.printer import show
from bl_verify.logic.items import Claim
from bl_verify.logic.logics import BL, MTL, Logic, extends
from bl_verify.logic.sizes import show_sizes
from bl_verify.logic.terms import Op, all_of
from bl_verify.prover.decisions import Decision, Validity, unless_vacuous
from bl_verify.prover.evidence import Evidence, with_role
from bl_verify.prover.solving.solver import run_of
from bl_verify.prover.verdicts import Counterexample, Verdict
from bl_verify.prover.witnesses.counterexamples import as_listed

_SHARE_FOR_A_WITNESS = 1 / 5


def check_claim(claim: Claim, logic: Logic, timeout: float) -> Result:
    decision = _decided(claim, logic, timeout)
    result = Result(
        name=claim.name,
        kind="refute" if claim.refute else "claim",
        logic=str(logic),
        ok=decision.verdict is (Verdict.REFUTED if claim.refute else Verdict.PROVED),
        witness=_witness(claim, logic, timeout) if decision.verdict is Verdict.PROVED else None,
        warnings=_warnings(claim, decision, logic, timeout),
        **decision.fields(claim.place, claim.places, claim.sizes),
    )
    if decision.counterexample and claim.calls:
        from bl_verify.claims.runner.wording import in_own_words

        return in_own_words(result, decision, claim, logic, timeout)
    return result


def _warnings(claim: Claim, decision: Decision, logic: Logic, timeout: float) -> tuple[str, ...]:
    first = claim.statements[0]
    if not first.assumptions or isinstance(ready := admitted(logic, timeout), str):
        return ()
    goals, is_vacuous = [x.condition for x in first.goals], decision.verdict is Verdict.VACUOUS
    return range_warnings(first.assumptions, goals, ready, timeout, is_vacuous=is_vacuous)


def _witness(claim: Claim, logic: Logic, timeout: float) -> str | None:
    """For each goal that is an `exists`, terms that are proved to serve, if they are soon found."""
    statement, found = claim.statements[0], []
    for goal in (each.condition for each in statement.conclusions if not claim.sizes):
        if goal.op is Op.QUANTIFIED and goal.value.op is Op.OR:
            from bl_verify.prover.quantifiers.search import witness_terms

            premise = all_of([*statement.assumptions, *statement.facts])
            if not isinstance(ready := admitted(logic, timeout), str):
                with run_of(timeout / 2), budget.optional(budget.share(_SHARE_FOR_A_WITNESS)):
                    terms = witness_terms(goal, premise, ready) or []
                    pairs = zip(goal.value.names, terms, strict=False)
                    found += [f"{name} = {show(term, 1_000)}" for name, term in pairs]
    return ", ".join(found) or None


def _decided(claim: Claim, logic: Logic, timeout: float) -> Decision:
    """Each claim that it uses has a time-out of its own."""
    if isinstance(ready := admitted(logic, timeout), str):
        claim.verdicts[logic] = Verdict.UNKNOWN
        return Decision(Verdict.UNKNOWN, "z3", ready)
    unproved = [used for used in claim.uses if not _is_proved(used, ready, timeout)]
    decide = partial(_decided_after_uses, claim, unproved, timeout)
    decision = decide(ready) if unproved else decided_once(claim, ready, timeout, decide)
    claim.verdicts[ready] = decision.verdict
    return decision


def _decided_after_uses(
    claim: Claim, unproved: list[Claim], timeout: float, logic: Logic
) -> Decision:
    with run_of(timeout):
        decision = _given(claim, logic, unproved)
        is_stuck = decision.verdict is Verdict.UNKNOWN and decision.method != "using"
        if decision.verdict is Verdict.PROVED:
            decision = unless_claim_is_vacuous(decision, claim, logic)
    is_at_a_step = decision.goal and decision.goal.step
    if is_stuck and not is_at_a_step and any(goal.link for goal in claim.statements[0].goals):
        from bl_verify.claims.runner.links import with_stuck_link

        decide = partial(claim_validity, logic=logic)
        decision = with_stuck_link(decision, after_steps(claim), decide, timeout)
    if steps := claim.statements[0].steps:
        decision = _with_every_value(decision, claim)
        if decision.verdict is Verdict.PROVED:
            counted = f"{len(steps)} steps" if steps[1:] else "a step"
            decision = decision._replace(method=f"{decision.method}; after {counted}")
    if decision.verdict is Verdict.PROVED and claim.uses:
        names = ", ".join(dict.fromkeys(used.name for used in claim.uses))
        decision = decision._replace(method=f"{decision.method}; using {names}")
    return decision


def _given(claim: Claim, logic: Logic, unproved: list[Claim]) -> Decision:
    """Whether it is defined and true, with what it uses if that is proved and applies."""
    has_steps = bool(claim.statements[0].steps)
    if unproved:
        where = home_logic(unproved[0], logic)
        reason = f"it uses `{unproved[0].name}`, which is {unproved[0].verdicts[where]} in {where}"
        if where not in unproved[0].logics:
            reason += f"; it is stated for {', '.join(map(str, unproved[0].logics))}"
        needs = Decision(Verdict.UNKNOWN, "using", reason)
    else:
        with budget.allow(budget.share(3 / 4 if has_steps else 1 / 2)):
            needs = _needs(claim, logic)
    if needs.verdict is Verdict.PROVED:
        return claim_validity(after_steps(claim), logic).after(needs.evidence)
    if needs.counterexample:
        return needs
    # It cannot be proved now, but it can still be false. A step may guard what follows it, though.
    decision = claim_validity(without_uses(claim), logic)
    is_unsure = has_steps and decision.verdict is Verdict.ILL_DEFINED
    return decision if decision.counterexample and not is_unsure else needs


def _with_every_value(decision: Decision, claim: Claim) -> Decision:
    """A counterexample to one part of a claim, with values for the other parts' variables too."""
    from bl_verify.kernel.certificates.points import failure_at

    if example := decision.counterexample:
        with suppress(Rejected):  # The other parts cannot be written out for its size.
            point = as_listed(example._people, failure_at(claim, decision.size))
            every = Counterexample.at(point, example.tnorm)
            every = replace(every, values=every.values | example.values)
            return decision._replace(counterexample=every)
    return decision


def home_logic(used: Claim, logic: Logic) -> Logic:
    """Where to prove a claim that is used in this logic: there, or in a wider one of its own."""
    wider = (each for each in (logic, BL, MTL) if each in used.logics and extends(logic, each))
    return next(wider, logic)


def _is_proved(used: Claim, logic: Logic, timeout: float) -> bool:
    if (home := home_logic(used, logic)) not in used.verdicts:
        _decided(used, home, timeout)
    return used.verdicts[home] == Verdict.PROVED


def _needs(claim: Claim, logic: Logic) -> Decision:
    """Whether each step holds and each claim that is used applies, in their written order."""
    order = [(step.after, False, at) for at, step in enumerate(claim.statements[0].steps)]
    order += [(at, True, at) for at in range(len(claim.uses))]
    evidence: Evidence = ()
    for _, is_use, at in sorted(order):
        decision = (_applies if is_use else _step)(claim, at, logic).after(evidence)
        if decision.verdict is not Verdict.PROVED:
            return decision
        evidence = decision.evidence
    return Decision(Verdict.PROVED, "using", evidence=evidence)


def _step(claim: Claim, at: int, logic: Logic) -> Decision:
    decision = claim_validity(step_of(claim, at), logic)
    decision = decision._replace(evidence=with_role(decision.evidence, f"step {at + 1}"))
    if decision.verdict is Verdict.UNKNOWN:
        reason = f"step {at + 1} is not decided\n{decision.reason}"
        return decision._replace(goal=claim.statements[0].steps[at], reason=reason)
    return decision


def _applies(claim: Claim, at: int, logic: Logic) -> Decision:
    """Whether a claim that is used applies here: its assumptions, its sizes and its ranges."""
    if not (needed := needed_by(claim, at)):
        return Decision(Verdict.PROVED, "using")
    decision, used = claim_validity(needed, logic), claim.uses[at]
    evidence = with_role(decision.evidence, f"what `{used.name}` needs")
    if decision.verdict is Verdict.PROVED:
        return Decision(Verdict.PROVED, "using", evidence=evidence)
    reason = f"`{used.name}` is not shown to apply here: {decision.reason}"
    if claim.sizes and decision.size:
        reason += f", for {show_sizes(claim.sizes.named(decision.size))}"
    sizes = f", at a size within `{used.sizes}`" if used.sizes else ""
    reason += f"\ntry: `assume` what it assumes, and keep each value in its range{sizes}"
    return Decision(Verdict.UNKNOWN, "using", reason, evidence=evidence)


def claim_validity(claim: Claim, logic: Logic) -> Decision:
    if claim.general is None:
        return Validity(list(claim.statements), logic).decide()
    from bl_verify.prover.every_n.verdicts import validity_of

    return validity_of(claim, logic)


def unless_claim_is_vacuous(proved: Decision, claim: Claim, logic: Logic) -> Decision:
    if claim.sizes is None:
        return unless_vacuous(proved, list(claim.statements), logic)
    from bl_verify.prover.every_n.verdicts import unless_always_vacuous

    return unless_always_vacuous(proved, claim, logic)
