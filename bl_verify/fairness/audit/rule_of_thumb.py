"""What a definition lets pass for one group, in words. It is found by trying rates, so it needs to
know neither the definition nor the logic."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import cache

from bl_verify.display.sections import decimal
from bl_verify.fairness.audit.findings import Findings, GroupAudit
from bl_verify.fairness.audit.values import Value
from bl_verify.fairness.parity import gap, prule
from bl_verify.logic.logics import OneTNorm

_STEPS, _HALVINGS = 20, 16
_NEAR = Fraction(1, 10_000)
_ZERO, _ONE = Fraction(0), Fraction(1)

IsFair = Callable[[Fraction, Fraction], bool]


def rule_of_thumb(findings: Findings, group: GroupAudit, logic: OneTNorm) -> str | None:
    """A sentence without its full stop; None if there is no one pair of rates that decides."""
    plan, other = findings.plan, group.compared.other
    if not isinstance(other, Fraction) or plan.definition.has_own_rates or plan.is_signed:
        return None
    if group.compared[:2] != (
        group.comparison.own[plan.metric],
        group.comparison.other[plan.metric],
    ):
        return None

    def bias_at(rate: Fraction, other: Fraction) -> Value:
        rates = group.compared._replace(rate=rate, other=other)
        return plan.assess(group.membership, rates, logic).bias

    @cache
    def is_fair(rate: Fraction, other: Fraction) -> bool:
        return bias_at(rate, other) == 0

    if not is_fair(other, other):
        return "not even equal rates count as fair"
    reach = 1 - _last_fair(is_fair, _ONE, _ZERO)
    if _is_rule(is_fair, other, lambda a, b: gap(a, b) - reach, lambda high: high - reach):
        if reach >= _NEAR:
            return f"{_gaps(reach)} counts as fair"
        widest = bias_at(_ZERO, _ONE)
        most = f", though the widest has a bias of only {decimal(widest)}"
        is_slight = isinstance(widest, Fraction) and widest < Fraction(1, 2)
        return "any gap at all counts as unfair" + (most if is_slight else "")
    if _is_rule(is_fair, other, lambda a, b: 1 - prule(a, b) - reach, lambda h: h * (1 - reach)):
        return f"a ratio down to {decimal(round(1 - reach, 4))} counts as fair"
    low, high = (decimal(round(_last_fair(is_fair, other, end), 4)) for end in (_ZERO, _ONE))
    if low == high:
        return "any gap at all counts as unfair"
    return f"against {decimal(other)}, a {findings.words} from {low} to {high} counts as fair"


def _gaps(reach: Fraction) -> str:
    if reach > Fraction(999, 1000):
        return "any gap" if reach == 1 else "nearly any gap"
    return f"a gap of up to {decimal(reach)}"


def _last_fair(is_fair: IsFair, other: Fraction, end: Fraction) -> Fraction:
    """How far a rate can move from `other` towards `end`, before it is first unfair."""
    inside = other
    for step in range(1, _STEPS + 1):
        outside = other + (end - other) * step / _STEPS
        if not is_fair(outside, other):
            break
        inside = outside
    else:
        return end
    for _ in range(_HALVINGS):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if is_fair(middle, other) else (inside, middle)
    return inside


def _is_rule(
    is_fair: IsFair,
    seen: Fraction,
    excess: Callable[[Fraction, Fraction], Fraction],
    limit_below: Callable[[Fraction], Fraction],
) -> bool:
    """Whether rates are fair just where they have no `excess`: on a grid, and beside the limit."""
    grid = [_ZERO, Fraction(1, 7), Fraction(4, 7), _ONE, seen]
    pairs = [(a, b) for a in grid for b in grid]
    for high in grid:
        beside = (limit_below(high) + side for side in (-_NEAR, _NEAR))
        pairs += [pair for low in beside if 0 <= low <= 1 for pair in ((low, high), (high, low))]
    telling = (pair for pair in pairs if abs(excess(*pair)) > _NEAR / 2)
    return all(is_fair(*pair) == (excess(*pair) < 0) for pair in telling)
