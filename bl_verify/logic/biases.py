"""The bias of a fairness definition, and when the definition has one."""

from __future__ import annotations

from bl_verify.logic.items import Fairness
from bl_verify.logic.terms import ZERO, Op, Term, apply, chain


def bias_of(item: Fairness) -> Term:
    """`S & Imb` for an imbalance, `S & E & F` for a factor, or the expression itself."""
    s, e = item.membership, item.discrimination
    before = {"factor": [s, e], "imbalance": [s], "bias": []}[item.kind]
    return chain(Op.TNORM, [*before, item.expression])


def has_truth_values(item: Fairness) -> Term:
    """A condition that is true wherever the item is well defined, and undefined elsewhere.

    As an operand, each part must lie in [0,1]; the comparison itself always holds.
    """
    parts = [item.membership, item.discrimination, item.expression]
    return apply(Op.LE, ZERO, chain(Op.MEET, parts))
