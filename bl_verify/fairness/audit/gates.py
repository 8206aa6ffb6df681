"""A gate that passes must mean something. Where it could not have failed, the run stops."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction

from bl_verify.base.errors import InputError
from bl_verify.fairness import fuzzy
from bl_verify.fairness.audit.certainty import always_holds
from bl_verify.fairness.audit.findings import AuditPlan, Findings, GroupAudit
from bl_verify.fairness.audit.values import NoValue
from bl_verify.fairness.tables.names import listed, quoted
from bl_verify.logic.logics import PRODUCT
from bl_verify.logic.terms import Op, apply, const


def refuse_empty_pass(findings: Findings, timeout: float) -> None:
    """For `--fail-under`. A gate that fails, or whose definition is in doubt, is left as it is."""
    if findings.plan.gate is None or findings.failing or findings.is_undecided:
        return
    parts = [part.counting for part in findings.judged if part.has_biases]
    _refuse_idle(findings.plan, parts, timeout)
    groups = [group for part in parts for group in part]
    plan = findings.plan
    is_unseen = not any(of.bias for group in groups for of in group.assessments.values())
    if (
        is_unseen
        and plan.definition.averages
        and plan.definition.has_no_bias_in_any_population(plan.logics, plan.ties, timeout)
    ):
        raise _never_biased(plan)
    if beyond := findings.plan.beyond_ratings(groups):
        cause = f"the gate would pass on a guess: {beyond}"
        raise InputError(cause, hint="have such cases rated too, and fit the beliefs again")
    if findings.plan.keeps_shares:
        _refuse_cancelled(findings.plan, groups)


def _refuse_idle(plan: AuditPlan, parts: list[list[GroupAudit]], timeout: float) -> None:
    assert plan.gate is not None
    aggregate, minimum = plan.gate
    name = fuzzy.AGGREGATES[aggregate]
    if minimum == 0:
        cause = f"this gate cannot fail: {name} is never under 0"
        raise InputError(cause, hint="ask for more; --fail-under 1 allows no bias at all")
    is_idle: bool | None = True
    for memberships in dict.fromkeys(
        frozenset(Counter(plan.membership_of(g.comparison.name) for g in part).items())
        for part in parts
    ):
        found = _always_passes(plan, memberships, timeout)
        if found is False:
            return
        is_idle = is_idle and found
    if is_idle is None:
        cause = "the prover could not tell in time whether this gate can fail"
        raise InputError(cause, hint="give a longer --timeout")
    if plan.definition.is_own and plan.definition.has_no_bias(
        None, plan.logics, plan.ties, timeout
    ):
        raise _never_biased(plan)
    cause = f"this gate cannot fail: whatever the rates, {name} is at least {float(minimum):.10g}"
    hint = "the definition and the memberships allow too little bias; raise --fail-under"
    raise InputError(cause, hint=f"{hint}, or leave out --membership")


def _never_biased(plan: AuditPlan) -> InputError:
    item = plan.definition.item
    cause = f"this gate cannot fail: the bias of `{item.name}` is always 0"
    hint = "the definition calls every system fair; check it, with its settings and its logics"
    return InputError(cause, item.place, hint)


def _always_passes(
    plan: AuditPlan, memberships: Iterable[tuple[Fraction | None, int]], timeout: float
) -> bool | None:
    """For so many groups of each membership. Those of one are at their worst all at once."""
    assert plan.gate is not None
    aggregate, minimum = plan.gate
    kinds = [
        (plan.definition.any_group(membership, plan.ties, str(at)), groups)
        for at, (membership, groups) in enumerate(memberships)
    ]
    total = fuzzy.aggregate_of(aggregate, [of.bias for of, groups in kinds for _ in range(groups)])
    trials = [
        {name: value for trial in together for name, value in trial.items()}
        for together in zip(*(of.trials for of, _ in kinds), strict=True)
    ]
    assumptions = [each for of, _ in kinds for each in of.assumptions]
    return always_holds(
        apply(Op.GE, total, const(minimum)), assumptions, plan.logics, trials, timeout
    )


def _refuse_cancelled(plan: AuditPlan, groups: list[GroupAudit]) -> None:
    """In Lukasiewicz logic, `S & E` can be 0 though neither is. A share must not hide a bias so."""
    cancelled = []
    for group in groups:
        assessed = [group.assessments[str(logic)] for logic in plan.logics]
        if any(each.bias or not each.discrimination for each in assessed):
            continue
        bias = plan.assess(group.membership, group.compared, PRODUCT).bias
        cancelled += [group.comparison.name] if bias and not isinstance(bias, NoValue) else []
    if cancelled:
        logics = ", ".join(map(str, plan.logics))
        cause = (
            f"{quoted(plan.definition.item.name)} finds bias for {listed(cancelled, 5)}, but in "
            f"{logics} logic a group's share of the rows cancels it"
        )
        hint = "give --logic Product to count it, or --membership share to let it pass"
        raise InputError(cause, hint=hint)
