"""Is a fairness definition in standard form? See Section 3.3 of the paper."""

from __future__ import annotations

from dataclasses import replace
from math import inf
from time import perf_counter
from typing import Any

from bl_verify.base import budget
from bl_verify.claims.definedness import item_is_defined
from bl_verify.claims.logics import admitted, lawful
from bl_verify.claims.narrow_ranges import range_warnings
from bl_verify.claims.results.result import Result
from bl_verify.claims.standard_form.defects import find_defects
from bl_verify.claims.standard_form.factors import as_input, factor_of
from bl_verify.claims.standard_form.questions import Questions
from bl_verify.claims.standard_form.witnesses import (
    best_factor,
    equation_5,
    evident_factors,
    gives_the_bias,
    repair,
    witness,
    worst_case,
)
from bl_verify.language.printer import show
from bl_verify.logic.biases import bias_of, has_truth_values
from bl_verify.logic.items import Fairness
from bl_verify.logic.logics import BL, Logic, OneTNorm, extends
from bl_verify.logic.terms import Op, Term, apply
from bl_verify.prover.decisions import TOO_LATE, Decision
from bl_verify.prover.solving.solver import run_of
from bl_verify.prover.verdicts import Verdict

# Shared subterms can make a short definition too long to write out.
_LONGEST_TEXT = 100_000
_TOO_LONG = {
    "witness": "the witness is `F_gen(S, E) & (S & E -> b)` for the bias b, too long to write out",
    "region": "the region is `F <= F_gen(S, E)` for the factor F, too long to write out",
}
_ABOVE_THE_WORST = "its bias exceeds the worst case S & E, so by Theorem 3 no standard form has it"
_SKIPPED = "the t-norm jumps past its bias here, so no factor that meets Equation 5 gives it"
# Of the time-out.
_SHARE_FOR_A_REGION, _SHARE_FOR_A_REPAIR = 0.3, 0.15
_DECIDED = (Verdict.STANDARD, Verdict.CONVERTIBLE, Verdict.NOT_STANDARD)


def classify(item: Fairness, logic: Logic, timeout: float) -> Result:
    """The verdict, with its witness, region or counterexample, and the warnings."""
    began, ready = perf_counter(), admitted(logic, timeout)
    if isinstance(ready, str):
        decision, extra = Decision(Verdict.UNKNOWN, "z3", ready), dict[str, Any]()
    else:
        with run_of(timeout):
            decision, extra = _explained(Questions(item, logic := ready), timeout)
        if not item.sizes:
            parts = [has_truth_values(item)]
            is_vacuous = decision.verdict is Verdict.VACUOUS
            narrow = range_warnings(item.assumptions, parts, logic, timeout, is_vacuous=is_vacuous)
            extra["warnings"] = (*narrow, *extra.get("warnings", ()))
    verdict = decision.verdict
    if verdict is Verdict.CONVERTIBLE and item.expect != Verdict.STANDARD:
        decision = Decision(verdict, decision.method, evidence=decision.evidence)
    passing = passing_verdicts(item)
    unexpected = item.expect and verdict not in passing and verdict is not Verdict.UNKNOWN
    reasons = [
        f"it was expected to be {item.expect}" if unexpected else None,
        decision.reason,
        *(_TOO_LONG[key] for key, text in extra.items() if text is None),
    ]
    decision = decision._replace(reason="; ".join(filter(None, reasons)) or None)
    result = Result(
        name=item.name,
        kind="fairness",
        logic=str(logic),
        ok=verdict in passing,
        seconds=perf_counter() - began,
        **decision.fields(item.place, item.places, item.sizes),
        **extra,
    )
    if decision.counterexample and item.calls:
        from bl_verify.claims.runner.wording import in_own_words

        return in_own_words(result, decision, item, logic, timeout)
    return result


def passing_verdicts(item: Fairness) -> list[str]:
    passing: list[str] = [item.expect] if item.expect else [Verdict.STANDARD, Verdict.CONVERTIBLE]
    if item.expect == Verdict.CONVERTIBLE and not factor_of(item):
        passing.append(Verdict.STANDARD)  # With no factor written out, either word is fair.
    return passing


def with_closed_form(result: Result, item: Fairness, logic: Logic, timeout: float) -> Result:
    """The result with what the bias equals in ordinary arithmetic, or with why that is missing."""
    from bl_verify.closed_forms.derivation import NoClosedForm, closed_form, has_one_value

    began, bias = perf_counter(), bias_of(item)
    if result.verdict not in _DECIDED or not has_one_value(bias, logic):
        return result
    logic = lawful(logic, timeout) if isinstance(logic, OneTNorm) else logic
    try:
        with run_of(timeout - result.seconds):
            form = closed_form(bias, item.assumptions, logic)
            seconds = min(budget.seconds_left(), _SHARE_FOR_A_REGION * timeout)
        result = replace(result, closed_form=show(form))
        if result.differs and extends(logic, BL):
            differs = apply(Op.GT, bias, worst_case(item))
            region = _region(differs, item, logic, seconds)
            result = replace(result, differs=show(_by_name(as_input(region, item) or region, item)))
    except NoClosedForm as failure:
        reasons = filter(None, [result.reason, f"the bias is not shown: {failure}"])
        result = replace(result, reason="\n".join(reasons))
    return replace(result, seconds=result.seconds + perf_counter() - began)


def _explained(ask: Questions, timeout: float) -> tuple[Decision, dict[str, Any]]:
    """The verdict, with what the rest of the time-out can add to it."""
    item, logic = ask
    try:
        decision, extra = _verdict(ask)
    except budget.Exhausted:
        return TOO_LATE, {}
    if decision.verdict is Verdict.NOT_STANDARD:
        with budget.optional(budget.share(_SHARE_FOR_A_REPAIR)):
            extra |= _repair(ask)
    if decision.verdict in _DECIDED:
        extra["warnings"] = find_defects(item, logic)
        extra["_library_defects"] = extra["warnings"] if item.shipped else ()
    if decision.verdict is Verdict.CONVERTIBLE and (factor := factor_of(item)):
        meets, seconds = equation_5(item, factor), budget.seconds_left()
        with budget.timeout(inf):
            region = _region(meets, item, logic, min(seconds, _SHARE_FOR_A_REGION * timeout))
            extra["region"] = _whole_text(
                as_input(region, item) or as_input(meets, item) or meets, item
            )
    return decision, extra


def _verdict(ask: Questions) -> tuple[Decision, dict[str, Any]]:
    """A convertible definition's decision says why it is not standard as it stands."""
    item, logic = ask
    factor = factor_of(item)
    sound = item_is_defined(item, logic)
    if sound.verdict is not Verdict.PROVED:
        return sound, {}
    bounded = apply(Op.LE, bias_of(item), worst_case(item))
    decision = ask.validity(equation_5(item, factor) if factor else bounded)
    decision = decision.after(sound.evidence)
    match decision.verdict:
        case Verdict.PROVED if factor:
            return decision._replace(verdict=Verdict.STANDARD), {}
        case Verdict.REFUTED if not factor:
            return decision._replace(verdict=Verdict.NOT_STANDARD, reason=_ABOVE_THE_WORST), {}
        case Verdict.PROVED | Verdict.REFUTED if not extends(logic, BL):
            reached = ask.validity(gives_the_bias(item, best_factor(item)))
            if reached.verdict is Verdict.REFUTED:
                return reached._replace(verdict=Verdict.NOT_STANDARD, reason=_SKIPPED), {}
            if reached.verdict is not Verdict.PROVED:
                return reached, {}
        case Verdict.PROVED | Verdict.REFUTED:
            pass
        case _:
            return decision, {}
    if (found := witness(ask)) is None:
        late = Decision(Verdict.UNKNOWN, "z3", "the time ran out on the witness")
        return late.after(decision.evidence), {}
    term, evidence = found
    decision = decision._replace(method="z3: a proved witness").after(evidence)
    extra = {"witness": _whole_text(as_input(term, item) or term, item), "_witness": term}
    if not factor and term in evident_factors(item, logic):
        return decision._replace(verdict=Verdict.STANDARD), extra
    reason = "Equation 5 fails at this point" if factor else "it is not written with a factor"
    return decision._replace(verdict=Verdict.CONVERTIBLE, reason=reason), extra


def _repair(ask: Questions) -> dict[str, str]:
    found = repair(ask)
    texts = [_whole_text(as_input(term, ask.item) or term, ask.item) for term in found or ()]
    return {key: text for key, text in zip(("repair", "differs"), texts, strict=False) if text}


def _by_name(term: Term, item: Fairness) -> Term:
    return item.sizes.by_name(term) if item.sizes else term


def _whole_text(term: Term, item: Fairness) -> str | None:
    text = show(_by_name(term, item), _LONGEST_TEXT)
    return None if text.endswith("…") else text


def _region(condition: Term, item: Fairness, logic: Logic, seconds: float) -> Term:
    """Where a condition holds: in ordinary arithmetic if that can be had, and else as written."""
    if not isinstance(logic, OneTNorm):
        return condition
    from bl_verify.closed_forms.derivation import NoClosedForm, closed_form

    try:
        with run_of(seconds):
            return closed_form(condition, item.assumptions, logic)
    except NoClosedForm:
        return condition
