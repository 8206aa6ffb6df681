"""The laws of `forall`, `exists`, `inf` and `sup` over [0,1]. Each is true at every point.

A member of an `inf` or a `sup` is clamped into [0,1]. With no members, they are 1 and 0.
"""

from __future__ import annotations

from collections.abc import Sequence

from bl_verify.kernel.laws.truth_values import clamped, is_truth_value
from bl_verify.kernel.rejection import require
from bl_verify.kernel.sequents import provided
from bl_verify.logic.quantifiers import Quantified
from bl_verify.logic.terms import Op, Term


def _bounds(term: Term, bound: Term, x: Term) -> Term:
    """From below for a `forall` or an `inf`, and else from above. False is below true."""
    pair = (bound, x) if term.value.op in (Op.AND, Op.MIN) else (x, bound)
    return Term(Op.IMPLIES if term.is_condition else Op.LE, pair)


def _bounds_the_member(term: Term, bound: Term, values: Sequence[Term]) -> Term:
    _, _, body, passes = Quantified.of(term, values)
    return provided(passes, _bounds(term, bound, body if term.is_condition else clamped(body)))


def covers(term: Term, *values: Term) -> Term:
    """A quantifier bounds each of its members."""
    require(len(values) == len(exception(term, term)), "it has another number of variables")
    require(all(map(is_truth_value, values)), "only a truth value can be put for a variable")
    return _bounds_the_member(term, term, values)


def exception(term: Term, bound: Term) -> list[Term]:
    """Truth values at which a member is not within the bound, or 0s if there are none."""
    require(term.op is Op.QUANTIFIED, "this is no quantifier")
    fits = bound.is_condition if term.is_condition else is_truth_value(bound)
    require(fits, "the bound is of another sort")
    return [Term(Op.CALL, (term, bound), at) for at in range(len(term.value.names))]


def tightest(term: Term, bound: Term) -> Term:
    """What bounds even its exception bounds each member, and so the quantifier."""
    has_none = _bounds_the_member(term, bound, exception(term, bound))
    return provided(has_none, _bounds(term, bound, term))
