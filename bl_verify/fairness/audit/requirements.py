"""`--require`: conditions on the gaps and ratios between the extreme groups."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from math import inf
from typing import NamedTuple

from bl_verify.base.errors import InputError, Place, did_you_mean
from bl_verify.fairness.audit.certainty import always_holds, is_within_unit
from bl_verify.fairness.audit.definitions import value_in
from bl_verify.fairness.audit.extremes import Estimate, Spread
from bl_verify.fairness.audit.metrics import Metrics
from bl_verify.fairness.audit.values import NoValue
from bl_verify.language.arguments import Reader, text_list
from bl_verify.logic.logics import OneTNorm
from bl_verify.logic.terms import (
    Op,
    Term,
    all_of,
    apply,
    as_condition,
    const,
    substitute,
    subterms,
    var,
    variables,
)
from bl_verify.logic.variables import UNIT_INTERVAL, End, reals

ODDS_GAP, ODDS_RATIO = "equalized_odds_gap", "equalized_odds_ratio"
_MORE_TIME = "give a longer --timeout"


class Requirement(NamedTuple):
    """`measures` has each name that it uses, and a measure that needs the same columns."""

    text: str
    condition: Term
    measures: dict[str, str]

    @property
    def names(self) -> list[str]:
        return list(self.measures)


class Compliance(NamedTuple):
    """`is_close` if the outcome would be the other one somewhere within the intervals."""

    requirement: Requirement
    estimates: dict[str, Estimate]
    outcome: bool | NoValue
    is_close: bool

    @property
    def holds(self) -> bool:
        return self.outcome is True


def names_of(metrics: Metrics) -> dict[str, str]:
    """Each name that a requirement may use, and a measure that needs the same columns."""
    return {
        **{f"{name}_ratio": name for name, of in metrics.items() if not of.is_signed},
        **{f"{name}_gap": name for name in metrics},
        **dict.fromkeys((ODDS_GAP, ODDS_RATIO), "fpr"),
    }


def read_requirements(given: str | Iterable[str] | None, metrics: Metrics) -> list[Requirement]:
    return [_read(text, metrics) for text in text_list(() if given is None else given)]


def _read(text: str, metrics: Metrics) -> Requirement:
    term, known = Reader().term(text, "<require>"), names_of(metrics)
    signed = [name for name, of in metrics.items() if of.is_signed]
    rates = ", ".join(name for name in (*metrics, "equalized_odds") if name not in signed)
    gaps = ", ".join(f"{name}_gap" for name in signed)
    names = f"the names are RATE_ratio and RATE_gap, for {rates}; and {gaps}"
    for name in variables(term):
        if name not in known:
            place = Place("<require>", 1, max(text.find(name), 0) + 1, len(name), text)
            hint = "; ".join(filter(None, [names, did_you_mean(name, known)]))
            if (rate := name.removesuffix("_ratio")) in signed and rate != name:
                hint = f"{rate} has a sign, and so no ratio; use `{rate}_gap`"
            raise InputError(f"a requirement cannot use `{name}`", place, hint)
    requirement = Requirement(text, as_condition(term), {x: known[x] for x in variables(term)})
    # A shell that sees no quotes takes `> 0.8` for a file's name, and passes on the name alone.
    if not requirement.names or term.range is UNIT_INTERVAL:
        hint = 'write a condition, in quotes: "positive_rate_ratio >= 0.8"'
        raise InputError("this compares no gap or ratio", Place("<require>", 1, text=text), hint)
    return requirement


def estimates_of(spreads: Mapping[str, Spread | NoValue]) -> dict[str, Estimate | NoValue]:
    """The value of each name that a requirement may use, from each measure's extremes."""
    found: dict[str, Estimate | NoValue] = {}
    for name, spread in spreads.items():
        if isinstance(spread, NoValue):
            found[f"{name}_ratio"] = found[f"{name}_gap"] = spread
        else:
            found[f"{name}_gap"] = Estimate(spread.gap, spread.gap_interval)
            found[f"{name}_ratio"] = (
                NoValue("a rate with a sign has no ratio")
                if spread.ratio is None
                else Estimate(spread.ratio, spread.ratio_interval)
            )
    return found


def check(
    requirement: Requirement, known: Mapping[str, Estimate | NoValue], logics: Sequence[OneTNorm]
) -> Compliance:
    """An undefined value never passes, whatever else the condition says."""
    estimates = {}
    for name in requirement.names:
        if isinstance(estimate := known[name], NoValue):
            return Compliance(
                requirement, {}, NoValue(f"`{name}` is undefined: {estimate.reason}"), False
            )
        estimates[name] = estimate
    values = {name: estimate.value for name, estimate in estimates.items()}
    outcome = _outcome(requirement, values, logics)
    return Compliance(requirement, estimates, outcome, _can_change(requirement, estimates, logics))


def refuse_foregone(
    requirement: Requirement, metrics: Metrics, logics: Sequence[OneTNorm], timeout: float
) -> None:
    """Refuse one that no table meets; and one that none fails, in all that it says of a name."""
    gaps = {x: metrics[of] for x, of in requirement.measures.items() if x.endswith("_gap")}
    widths = {name: metric.reach[1] - metric.reach[0] for name, metric in gaps.items()}

    def holds(condition: Term, widths: Mapping[str, Fraction]) -> bool | None:
        """With each gap at most its width."""
        trials = [
            {name: Fraction(fair == name.endswith("_ratio")) for name in requirement.names}
            for fair in (0, 1)
        ]
        wide = {var(name): _up_to(name, width) for name, width in widths.items() if width != 1}
        ties = [substitute(tie, wide) for tie in _ties(variables(condition), metrics)]
        return always_holds(substitute(condition, wide), ties, logics, trials, timeout)

    def always(condition: Term) -> bool | None:
        # A formula such as that of F1 does not show its bounds, so the prover is asked for them.
        hidden = {
            name: of.rate.term
            for name, of in gaps.items()
            if of.rate and widths[name] > 1 and not (of.is_signed or of.rate.passes_one)
        }
        found = holds(condition, widths | dict.fromkeys(hidden, Fraction(1)))
        if not found or not hidden:
            return found
        narrow = (name for name, rate in hidden.items() if is_within_unit(rate, timeout))
        return holds(condition, widths | dict.fromkeys(narrow, Fraction(1)))

    def refusal(cause: str) -> InputError:
        hint = "gaps and ratios lie between 0 and 1, so write 80% as 0.8"
        return InputError(cause, Place("<require>", 1, text=requirement.text), hint)

    parts = _conjuncts(requirement.condition)
    for name in requirement.names:
        found = always(all_of(part for part in parts if name in variables(part)))
        if found is None:
            cause = "the prover could not tell in time whether this requirement can fail"
            raise InputError(cause, Place("<require>", 1, text=requirement.text), _MORE_TIME)
        if found:
            raise refusal(f"this requirement cannot fail, whatever `{name}` is")
    if always(apply(Op.NOT, requirement.condition)):
        raise refusal("no table can meet this requirement")


def _up_to(name: str, width: Fraction) -> Term:
    """Any number from 0 to the width."""
    if width == inf:
        return var(name, reals(End(Fraction(0))))
    return apply(Op.MUL, const(width), var(name))


def _conjuncts(condition: Term) -> list[Term]:
    found, stack = [], [condition]
    while stack:
        if (term := stack.pop()).op is Op.AND:
            stack += term.args
        else:
            found.append(term)
    return found


def _ties(names: Iterable[str], metrics: Metrics) -> list[Term]:
    """What holds between these names on every table."""
    laws = [f"{ODDS_GAP} >= {rate}_gap" for rate in ("fpr", "fnr", "tpr", "tnr")]
    laws += [f"{ODDS_RATIO} <= {rate}_ratio" for rate in ("fpr", "tpr")]
    laws += ["tpr_gap = fnr_gap", "tnr_gap = fpr_gap", "ppv_gap = fdr_gap"]
    for rate in (*metrics, "equalized_odds"):
        laws += [f"{rate}_gap > 0 or {rate}_ratio = 1"]
        if rate not in metrics or metrics[rate].reach[1] <= 1:
            laws += [f"{rate}_gap + {rate}_ratio <= 1"]
    wanted = set(names)
    terms = (Reader().term(law) for law in laws if len(wanted) > 1)
    return [term for term in terms if wanted.issuperset(variables(term))]


def _outcome(
    requirement: Requirement, values: Mapping[str, Fraction], logics: Sequence[OneTNorm]
) -> bool | NoValue:
    """A fuzzy connective makes it depend on the logic, and it must then hold in each."""
    outcomes = (value_in(requirement.condition, logic, values) for logic in logics)
    first = next((outcome for outcome in outcomes if outcome is not True), True)
    return first if isinstance(first, NoValue) else bool(first)


def _constants(requirement: Requirement) -> list[Fraction]:
    return [term.value for term in subterms(requirement.condition) if term.op is Op.CONST]


def _can_change(
    requirement: Requirement, estimates: Mapping[str, Estimate], logics: Sequence[OneTNorm]
) -> bool:
    points = _points(estimates, _constants(requirement))
    return len({_outcome(requirement, point, logics) is True for point in points}) > 1


def _points(
    estimates: Mapping[str, Estimate], constants: list[Fraction]
) -> Iterator[dict[str, Fraction]]:
    """The sample's values, the fairest and the least fair; and each with one name moved, to an end
    of its interval or to a constant within it. For up to three names, that is every corner."""
    ends = {
        name: sorted(
            map(Fraction, estimate.interval or [estimate.value] * 2),
            reverse=name.endswith("_ratio"),
        )
        for name, estimate in estimates.items()
    }
    seen = {name: estimate.value for name, estimate in estimates.items()}
    for base in (seen, *({name: of[side] for name, of in ends.items()} for side in (0, 1))):
        yield base
        for name, of in ends.items():
            inside = (constant for constant in constants if min(of) < constant < max(of))
            yield from (base | {name: value} for value in (*of, *inside))
