"""The numbers and parameters that a chain of comparisons holds an unknown against."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction

from bl_verify.kernel.certificates.inequalities import Polynomial, number
from bl_verify.kernel.certificates.meanings import Meanings
from bl_verify.logic.terms import COMPARISONS, ONE, ZERO, Op, Term
from bl_verify.logic.variables import UNIT_INTERVAL

_EXTREMES = {Op.MIN, Op.MAX, Op.MEET, Op.JOIN}
_MOST = 2


def thresholds(terms: Iterable[Term], meanings: Meanings) -> dict[int, list[Polynomial]]:
    """By unknown. From `max(~r[i] for i in 1..8) <= D`, each r[i] has the threshold 1 - D."""
    links: dict[Term, list[Term]] = defaultdict(list)
    for term in terms:
        pairs = [(term, x) for x in term.args] if term.op in _EXTREMES else []
        for x, y in [term.args] if term.op in COMPARISONS else pairs:
            links[x].append(y)
            links[y].append(x)
    found: dict[int, list[Polynomial]] = defaultdict(list)
    for level in [term for term in links if _is_a_level(term) and term not in (ZERO, ONE)]:
        reached = [level]
        for term in reached:
            reached += [x for x in links[term] if x not in reached and not _is_a_level(x)]
            offset = meanings.value(term).coefficients.get((), 0)
            match [*meanings.value(term) - number(offset)]:
                case [((unknown,), slope)] if term is not level and len(found[unknown]) < _MOST:
                    if unknown not in meanings.wholes:
                        shifted = meanings.value(level) - number(offset)
                        found[unknown].append(shifted * number(1 / Fraction(slope)))
    return found


def _is_a_level(term: Term) -> bool:
    return term.op is Op.CONST or (term.range is UNIT_INTERVAL and not term.value.indices)
