"""Which way each part of a condition would have to move for the whole to hold.

It only picks the laws that are worth stating, so a mistake here cannot give a wrong verdict.
"""

from __future__ import annotations

from bl_verify.logic.binders import outermost
from bl_verify.logic.polarity import BOTH, signs
from bl_verify.logic.ranges import intervals
from bl_verify.logic.terms import Op, Term, subterms


def polarities(root: Term, sign: int) -> dict[Term, int]:
    """For each part outside the bodies of folds, given the polarity of the whole."""
    found, spans = {root: sign}, intervals(root)
    for term in reversed(subterms(root, operands=outermost)):
        same = found[term]
        inner = [same] if term.op is Op.HOLDS else signs(term, same)
        if term.op is Op.MUL and BOTH in inner:
            others = (spans[arg] for arg in reversed(term.args))
            inner = [same if other and other[0] >= 0 else BOTH for other in others]
        for arg, each in zip(outermost(term), inner, strict=False):
            found[arg] = found.get(arg, 0) | each
    return found
