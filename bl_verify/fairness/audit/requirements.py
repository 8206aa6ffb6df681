"""`--require`: conditions on the gaps and ratios between the extreme groups."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from bl_verify.base.errors import InputError, Place, did_you_mean
from bl_verify.fairness.audit.certainty import always_holds
from bl_verify.fairness.audit.definitions import value_in
from bl_verify.fairness.audit.extremes import Estimate, Spread
from bl_verify.fairness.audit.rates import METRICS, SIGNED, NoValue
from bl_verify.language.arguments import Reader, text_list
from bl_verify.logic.logics import OneTNorm
from bl_verify.logic.terms import (
    Op,
    Term,
    all_of,
    apply,
    as_condition,
    substitute,
    subterms,
    var,
    variables,
)
from bl_verify.logic.variables import UNIT_INTERVAL

ODDS_GAP, ODDS_RATIO = "equalized_odds_gap", "equalized_odds_ratio"
# Each name, and a measure that needs the same columns.
NAMES = {
    **{f"{name}_ratio": name for name in METRICS if name not in SIGNED},
    **{f"{name}_gap": name for name in METRICS},
    **dict.fromkeys((ODDS_GAP, ODDS_RATIO), "fpr"),
}
_MORE_TIME = "give a longer --timeout"


class Requirement(NamedTuple):
    text: str
    condition: Term

    @property
    def names(self) -> list[str]:
        return variables(self.condition)


class Compliance(NamedTuple):
    """`is_close` if the outcome would be the other one somewhere within the intervals."""

    requirement: Requirement
    estimates: dict[str, Estimate]
    outcome: bool | NoValue
    is_close: bool

    @property
    def holds(self) -> bool:
        return self.outcome is True


def read_requirements(given: str | Iterable[str] | None) -> list[Requirement]:
    return [_read(text) for text in text_list(() if given is None else given)]


def _read(text: str) -> Requirement:
    term = Reader().term(text, "<require>")
    requirement = Requirement(text, as_condition(term))
    rates = ", ".join(name for name in (*METRICS, "equalized_odds") if name not in SIGNED)
    gaps = ", ".join(f"{name}_gap" for name in sorted(SIGNED))
    names = f"the names are RATE_ratio and RATE_gap, for {rates}; and {gaps}"
    for name in requirement.names:
        if name not in NAMES:
            place = Place("<require>", 1, max(text.find(name), 0) + 1, len(name), text)
            hint = "; ".join(filter(None, [names, did_you_mean(name, NAMES)]))
            if (rate := name.removesuffix("_ratio")) in SIGNED and rate != name:
                hint = f"{rate} has a sign, and so no ratio; use `{rate}_gap`"
            raise InputError(f"a requirement cannot use `{name}`", place, hint)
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
            if spread.ratio is not None and spread.ratio_interval:
                found[f"{name}_ratio"] = Estimate(spread.ratio, spread.ratio_interval)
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


def refuse_foregone(requirement: Requirement, logics: Sequence[OneTNorm], timeout: float) -> None:
    """Refuse one that no table meets; and one that none fails, in all that it says of a name."""

    def always(condition: Term) -> bool | None:
        trials = [
            {name: Fraction(fair == name.endswith("_ratio")) for name in NAMES} for fair in (0, 1)
        ]
        ties = _ties(variables(condition))
        # A variable is at most 1, and a gap between values that have a sign is at most 2.
        gaps = [var(f"{name}_gap") for name in SIGNED]
        condition = substitute(condition, {gap: apply(Op.ADD, gap, gap) for gap in gaps})
        return always_holds(condition, ties, logics, trials, timeout)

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


def _conjuncts(condition: Term) -> list[Term]:
    found, stack = [], [condition]
    while stack:
        if (term := stack.pop()).op is Op.AND:
            stack += term.args
        else:
            found.append(term)
    return found


def _ties(names: Iterable[str]) -> list[Term]:
    """What holds between these names on every table."""
    laws = [f"{ODDS_GAP} >= {rate}_gap" for rate in ("fpr", "fnr", "tpr", "tnr")]
    laws += [f"{ODDS_RATIO} <= {rate}_ratio" for rate in ("fpr", "tpr")]
    laws += ["tpr_gap = fnr_gap", "tnr_gap = fpr_gap", "ppv_gap = fdr_gap"]
    for rate in (*METRICS, "equalized_odds"):
        laws += [f"{rate}_gap + {rate}_ratio <= 1 and ({rate}_gap > 0 or {rate}_ratio = 1)"]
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
        name: sorted(map(Fraction, estimate.interval), reverse=name.endswith("_ratio"))
        for name, estimate in estimates.items()
    }
    seen = {name: estimate.value for name, estimate in estimates.items()}
    for base in (seen, *({name: of[side] for name, of in ends.items()} for side in (0, 1))):
        yield base
        for name, of in ends.items():
            inside = (constant for constant in constants if min(of) < constant < max(of))
            yield from (base | {name: value} for value in (*of, *inside))
