"""A short condition that holds at some points of the sample, and fails at some others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from functools import reduce
from itertools import combinations
from operator import and_, or_
from typing import Any, NamedTuple

from bl_verify.closed_forms.length import length, shortest
from bl_verify.closed_forms.sample import Points, Sample
from bl_verify.logic.terms import ALWAYS, NEVER, Op, Term, apply, chain, subterms

_MOST_PAIRED = 120


class Comparison(NamedTuple):
    term: Term
    holds: Points
    length: int


# Comparisons that hold together.
_Clause = tuple[Comparison, ...]
_Place = Callable[[Term], Any]


def comparisons(
    sample: Sample, boundaries: Iterable[tuple[Term, Term]], points: Points
) -> list[Comparison]:
    """Each way to compare each pair of sides that is defined at these points, shortest first."""
    found = []
    for left, right in dict.fromkeys(boundaries):
        below, equal, above = sample.order(left, right)
        if points & ~(below | equal | above):
            continue
        has_number = any(part.op is Op.CONST for part in subterms(right))
        for term, holds in (
            (apply(Op.EQ, left, right), equal),
            (apply(Op.LE, left, right), below | equal),
            (apply(Op.GE, left, right) if has_number else apply(Op.LE, right, left), above | equal),
            (apply(Op.LT, left, right), below),
            (apply(Op.GT, left, right) if has_number else apply(Op.LT, right, left), above),
            (apply(Op.NE, left, right), below | above),
        ):
            if term not in sample.misleading:
                found.append(Comparison(term, holds, length(term)))
    return sorted(found, key=lambda comparison: comparison.length)


def distinct(known: list[Comparison], points: Points) -> dict[Points, Comparison]:
    """For each way to split these points in two, the first comparison that does so."""
    found: dict[Points, Comparison] = {}
    for each in known:
        if (holds := each.holds & points) not in (0, points) and holds not in found:
            found[holds] = each._replace(holds=holds)
    return found


def separating(
    known: list[Comparison], inside: Points, outside: Points, place: _Place
) -> Term | None:
    """A condition that holds inside and fails outside, of known comparisons sorted by place."""
    if not inside or not outside:
        return NEVER if outside else ALWAYS
    by_points = distinct(known, inside | outside)
    usable = list(by_points.values())
    forms = [by_points[inside].term] if inside in by_points else []
    if not forms or length(forms[0]) > 2 * usable[0].length:
        if clauses := _cover(usable, inside, outside):
            forms.append(
                _joined([[c.term for c in clause] for clause in clauses], Op.OR, Op.AND, place)
            )
        # A comparison that misled is not known, though its opposite may be.
        deniable = [c for c in usable if (inside | outside) ^ c.holds in by_points]
        if clauses := _cover(deniable, outside, inside):
            denied = [[by_points[(inside | outside) ^ c.holds].term for c in cs] for cs in clauses]
            forms.append(_joined(denied, Op.AND, Op.OR, place))
    return shortest(forms)


def _holds(clause: _Clause) -> Points:
    return reduce(and_, (each.holds for each in clause), -1)


def _length(clause: _Clause) -> int:
    return sum(each.length for each in clause)


def _cover(usable: list[Comparison], inside: Points, outside: Points) -> list[_Clause] | None:
    """Clauses that all fail outside, and between them hold everywhere inside."""
    useful = [each for each in usable if each.holds & inside]
    options: dict[Points, _Clause] = {c.holds: (c,) for c in useful if not c.holds & outside}
    for a, b in combinations([c for c in useful if c.holds & outside][:_MOST_PAIRED], 2):
        both = a.holds & b.holds
        if both and not both & outside:
            options[both] = min(options.get(both, (a, b)), (a, b), key=_length)
    chosen: list[_Clause] = []
    covers = []
    left = inside
    while left:
        if not (grown := _grown(useful, left, outside)):
            return None
        options.setdefault(_holds(grown), grown)
        finishing = [clause for holds, clause in options.items() if not left & ~holds]
        covers += [_essential([*chosen, min(finishing, key=_length)], inside)] if finishing else []
        best = max(options, key=lambda holds: (holds & left).bit_count() / _length(options[holds]))
        chosen.append(options[best])
        left &= ~best
    return min(covers, key=lambda cover: sum(map(_length, cover)))


def _essential(chosen: list[_Clause], inside: Points) -> list[_Clause]:
    for clause in sorted(chosen, key=_length, reverse=True):
        if not inside & ~reduce(or_, (_holds(c) for c in chosen if c is not clause), 0):
            chosen.remove(clause)
    return chosen


def _grown(useful: list[Comparison], wanted: Points, outside: Points) -> _Clause | None:
    """A clause that fails outside, and holds at the first wanted point and at many others."""
    candidates = [each for each in useful if each.holds & wanted & -wanted]
    clause: _Clause = ()
    while candidates and (wrong := _holds(clause) & outside):
        kept = _holds(clause) & wanted
        merits = [
            (wrong & ~each.holds).bit_count() * (kept & each.holds).bit_count() ** 2 / each.length
            for each in candidates
        ]
        if not max(merits):
            return None
        clause += (candidates[merits.index(max(merits))],)
    for each in sorted(clause, key=lambda c: -c.length):
        if not _holds(rest := tuple(c for c in clause if c is not each)) & outside:
            clause = rest
    return clause


def _joined(clauses: list[list[Term]], outer: Op, inner: Op, place: _Place) -> Term:
    """The clauses as one condition, with a comparison that several share written once."""
    parts = []
    while clauses:
        common, count = Counter(term for clause in clauses for term in clause).most_common(1)[0]
        if count == 1:
            parts += [chain(inner, sorted(clause, key=place)) for clause in clauses]
            break
        rests = [[t for t in clause if t is not common] for clause in clauses if common in clause]
        parts.append(
            apply(inner, common, _joined(rests, outer, inner, place)) if all(rests) else common
        )
        clauses = [clause for clause in clauses if common not in clause]
    return chain(outer, sorted((x for part in parts for x in links(part, outer)), key=place))


def links(root: Term, op: Op) -> list[Term]:
    """The distinct operands of a chain of one idempotent operator, however it is grouped."""
    found = subterms(root, operands=lambda term: term.args if term.op is op else ())
    return [term for term in found if term.op is not op]
