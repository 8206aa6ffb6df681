"""The bias of a fairness definition: when it has one, and how two share their variables."""

from __future__ import annotations

from functools import partial
from itertools import combinations

from bl_verify.logic.instances import changed
from bl_verify.logic.items import Fairness
from bl_verify.logic.terms import ZERO, Op, Term, apply, chain, substitute, subterms
from bl_verify.logic.variables import UNIT_INTERVAL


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


def tied(*items: Fairness) -> tuple[list[Fairness], dict[Term, Term]]:
    """Where one leaves membership or discrimination as a variable, it is what another says.

    This gives the items so changed, and what each such variable has become.
    """
    found, ties = list(items), dict[Term, Term]()
    for part in ("membership", "discrimination"):
        for pair in combinations(range(len(found)), 2):
            one, other = (found[at] for at in pair)
            if tie := _tie(part, one, other) or _tie(part, other, one):
                found = [changed(each, partial(substitute, replacements=tie)) for each in found]
                ties = tie | {old: substitute(new, tie) for old, new in ties.items()}
    return found, ties


def _tie(part: str, owner: Fairness, other: Fairness) -> dict[Term, Term]:
    variable, meaning = getattr(other, part), getattr(owner, part)
    is_free = variable.range is UNIT_INTERVAL and variable not in subterms(bias_of(owner), meaning)
    return {variable: meaning} if is_free else {}
