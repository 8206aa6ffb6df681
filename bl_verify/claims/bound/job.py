"""The exact infimum and supremum of a formula."""

from __future__ import annotations

from itertools import product
from time import perf_counter
from typing import Any, NamedTuple

from bl_verify.base import budget
from bl_verify.base.errors import InputError, Place, did_you_mean
from bl_verify.base.limits import DEFAULT_TIMEOUT
from bl_verify.base.progress import Progress
from bl_verify.claims.bound.outcome import Bound, Bounds, Limit
from bl_verify.claims.definedness import term_is_defined
from bl_verify.claims.logics import logics_of
from bl_verify.claims.narrow_ranges import range_warnings
from bl_verify.claims.runner.execution import seconds_allowed
from bl_verify.language.arguments import Paths, Reader, SizeValues, Texts, read_variable, text_list
from bl_verify.language.expansion import Local
from bl_verify.language.printer import show
from bl_verify.logic.logics import Logic
from bl_verify.logic.ranges import unit_valued
from bl_verify.logic.sizes import Size, Sizes
from bl_verify.logic.terms import ONE, Op, Term, all_of, apply, is_real, named, subterms, variables
from bl_verify.logic.variables import REALS, UNIT_INTERVAL
from bl_verify.prover.decisions import Decision
from bl_verify.prover.optimum import infimum, supremum
from bl_verify.prover.solving.solver import run_of
from bl_verify.prover.verdicts import Counterexample, Verdict
from bl_verify.prover.witnesses.counterexamples import as_listed


def bound(
    expression: str,
    *,
    assume: Texts = (),
    real: Texts = (),
    event: Texts = (),
    random: Texts = (),
    in_terms_of: str | None = None,
    logic: Texts | None = None,
    imports: Paths = (),
    size: SizeValues | None = None,
    sizes: Texts | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Bounds:
    """A formula's best bounds under the assumptions; by default in the base logics and BL.

    Each is proved to be a bound, and to be the best one. With `in_terms_of`, the name of a
    variable, they are formulas in that variable. The name of an imported `fairness` item stands
    for its bias. `size` gives the sizes of folds, as in {"n": 3}; with `sizes`, such as
    "n in 1..4", there is a result for each.
    """
    timeout = seconds_allowed(timeout)
    reader = Reader(imports, real=real, event=event, random=random)
    ranges = reader.each_size(size, sizes, assume := text_list(assume), expression)
    questions = [
        _question(reader, expression, assume, in_terms_of, ranges, at)
        for at in (ranges.expanded() if ranges else [()])
    ]
    logics, results = logics_of(logic, reader.tnorms, timeout=timeout), list[Bound]()
    for each, (at, assumptions, formula, parameter) in product(logics, questions):
        if progress:
            progress(len(results), len(logics) * len(questions), str(each))
        began = perf_counter()
        with run_of(timeout):
            decision, limits = _bounded(assumptions, formula, parameter, each)
        is_vacuous = decision.verdict is Verdict.VACUOUS
        warnings = range_warnings(assumptions, [formula], each, timeout, is_vacuous=is_vacuous)
        results.append(
            Bound(
                name=expression,
                kind="bound",
                logic=str(each),
                ok=decision.verdict is Verdict.PROVED,
                seconds=perf_counter() - began,
                **decision._replace(size=at).fields(None, reader.places, ranges),
                warnings=warnings,
                **limits,
            )
        )
    return Bounds(results)


class _BoundQuestion(NamedTuple):
    size: Size
    assumptions: tuple[Term, ...]
    formula: Term
    parameter: Term | None


def _question(
    reader: Reader,
    text: str,
    assume: Texts,
    in_terms_of: str | None,
    sizes: Sizes | None,
    size: Size,
) -> _BoundQuestion:
    name = [] if in_terms_of is None else [read_variable(in_terms_of)]
    if sizes and name and name[0] in sizes.names:
        hint = "give it a range with --for, for a result at each size"
        raise InputError(f"the bounds cannot be given in terms of the size `{name[0]}`", hint=hint)
    at: Local = {**sizes.names_at(size)} if sizes else {}
    assumptions, (formula, *meaning) = reader.under(assume, text, *name, at=at)
    if formula.is_condition:
        place = Place("<expression>", 1, 1, len(text), text)
        hint = "bound one of its sides; `prove` decides a condition, and `derive` finds its region"
        raise InputError("this is a condition, but only a formula has bounds", place, hint)
    parameter = _parameter(name[0], meaning[0]) if name else None
    if parameter:
        assumptions += _tying(parameter, meaning[0], variables(formula, *assumptions))
    return _BoundQuestion(size, assumptions, formula, parameter)


def _parameter(name: str, meaning: Term) -> Term:
    """The variable of this name. If it stands for a formula in reals, it is real too."""
    if meaning.range and meaning.value.name == name:
        return meaning
    is_wide = any(map(is_real, subterms(meaning))) and meaning not in unit_valued(meaning)
    return named(name, REALS if is_wide else UNIT_INTERVAL)


def _tying(parameter: Term, meaning: Term, known: list[str]) -> tuple[Term, ...]:
    """A name such as `E` may stand for a formula. Then it becomes a variable that equals that."""
    name = parameter.value.name
    if meaning is not parameter and not meaning.is_condition and name not in known:
        value = meaning if is_real(parameter) else apply(Op.MEET, meaning, ONE)
        return (apply(Op.EQ, parameter, value),)
    if meaning is not parameter and name in known:
        cause = f"`{name}` is a variable, and also stands for `{show(meaning, 80)}`"
        raise InputError(cause, hint="assume that a new variable equals the one that you mean")
    if name not in known:
        hint = did_you_mean(name, known) or f"the variables are: {', '.join(known[:20]) or 'none'}"
        raise InputError(f"there is no variable `{name}` to give the bounds in terms of", hint=hint)
    return ()


def _bounded(
    assumptions: tuple[Term, ...],
    formula: Term,
    parameter: Term | None,
    logic: Logic,
) -> tuple[Decision, dict[str, Any]]:
    decision = term_is_defined(formula, assumptions, logic)
    if decision.verdict is not Verdict.PROVED:
        return decision, {}
    limits: dict[str, Limit] = {}
    reasons: dict[str, str] = {}
    schedule = budget.Schedule(("least", "greatest"), budget.share(1 / 3))
    try:
        for side in schedule:
            with schedule.turn():
                limits[side], reason = _limit(all_of(assumptions), formula, parameter, side, logic)
                reasons.pop(side, None)
                if reason:
                    reasons[side] = reason
                    budget.check()
    except budget.Exhausted as failure:
        reasons |= {side: str(failure) for side in ("least", "greatest") if side not in limits}
        limits = {"least": Limit(), "greatest": Limit()} | limits
    if reasons:
        lines = (f"the {side} value is not exact: {reason}" for side, reason in reasons.items())
        return Decision(Verdict.UNKNOWN, "z3", "\n".join(lines)), limits
    return Decision(Verdict.PROVED, "z3: each is a bound, and none is better"), limits


def _limit(
    premise: Term,
    formula: Term,
    parameter: Term | None,
    side: str,
    logic: Logic,
) -> tuple[Limit, str | None]:
    """The bound on one side, and why it is not exact, if it is not."""
    if parameter:
        from bl_verify.closed_forms.bounds import bound_in_terms_of
        from bl_verify.closed_forms.derivation import NoClosedForm

        try:
            form, attained = bound_in_terms_of(
                parameter, formula, premise, logic, is_upper=side == "greatest"
            )
        except NoClosedForm as failure:
            return Limit(), str(failure)
        return Limit(value=show(form), attained=attained), None
    found = (supremum if side == "greatest" else infimum)(formula, premise, logic)
    if found is None:
        return Limit(), "no point that meets the assumptions was found"
    if found.value is None:
        return Limit(between=found.between), found.reason
    if not found.at:
        return Limit(value=found.value, attained=False), None
    at = Counterexample.at(as_listed(found.at.values, formula, premise), found.at.tnorm)
    where: dict[str, Any] = {"at": at.values, "tnorm": at.tnorm, "population": at.population}
    return Limit(value=found.value, attained=True, **where), None
