"""The kernel's restatements of a condition on a population, the likeliest first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from itertools import permutations
from typing import NamedTuple

from bl_verify.base.errors import TooLarge
from bl_verify.kernel.laws import averages as rules
from bl_verify.kernel.laws.averages import Linked, Unlinked, are_closed, celled, chained
from bl_verify.kernel.laws.persons import Singled, person_by_person
from bl_verify.kernel.sequents import Step
from bl_verify.logic.logics import Logic
from bl_verify.logic.populations import outside_averages, personal_terms
from bl_verify.logic.quantifiers import has_quantifier_or_call
from bl_verify.logic.terms import AVERAGES, COMPARISONS, LOGIC_DEPENDENT, Op, Term, subterms
from bl_verify.logic.variables import EVENTS, RANDOM

_MOST_ORDERS, _FEW_PIVOTS = 4, 5
# The pivots of an average's subject, and those of what is given.
_Conditioning = tuple[frozenset[Term], frozenset[Term]]


class Restatement(NamedTuple):
    """The kernel's `step`, what it makes, and how long its turns are beside the others'.

    If it `links` the averages by cells, a solution suggests a population.
    """

    step: Step
    made: Callable[[], Unlinked]
    share: float = 1
    links: bool = True


def restatements(condition: Term, logic: Logic) -> list[Restatement]:
    terms = subterms(condition)
    averages = [term for term in terms if term.op in AVERAGES]
    first, *others = (
        Restatement(rules.chain_rule.step(*x), cache(partial(chained, condition, logic, x)))
        for x in map(tuple, _orders(averages))
    )
    cells = Restatement(rules.by_cells.step(), cache(partial(celled, condition, logic)))
    is_linear = not any(each.args[1:] for each in averages)
    found = [cells._replace(share=3), first] if is_linear else [first._replace(share=2), cells]
    singled = Restatement(person_by_person.step(), cache(partial(Singled, condition)), links=False)
    found.insert(0 if any(x.range is RANDOM for x in terms) else 2, singled)
    if has_quantifier_or_call(terms) or any(term.op in LOGIC_DEPENDENT for term in terms):
        named = cache(partial(Unlinked, condition))
        found.insert(0, Restatement(rules.name_averages.step(), named, 1 / 2, links=False))
    return [*found, *([] if is_linear else others)]


def equivalent(condition: Term, logic: Logic) -> Term | None:
    """One with no average and more variables, that has a solution at just the same other values."""
    if not (averages := [term for term in subterms(condition) if term.op in AVERAGES]):
        return condition
    if are_closed(averages):
        with suppress(TooLarge):
            made = next(way for way in restatements(condition, logic) if way.links).made()
            return made.condition if isinstance(made, Linked) and made.is_exact else None
    return None


def _orders(averages: list[Term]) -> list[list[Term]]:
    """What is given should come before the subject: then a rate is a single unknown."""
    personal = personal_terms(*averages)

    def pivots(*roots: Term) -> list[Term]:
        parts = subterms(*roots, operands=outside_averages)
        return [x for x in parts if x in personal and (x.range is EVENTS or _is_a_test(x))]

    every = list(dict.fromkeys(x for each in averages for x in pivots(*each.args[::-1])))
    uses = Counter(
        (frozenset(pivots(each.args[0])), frozenset(pivots(*each.args[1:])))
        for each in averages
        if each.args[1:]
    )
    best = _greedy(every, uses)
    if len(best) > _FEW_PIVOTS:
        return [best, best[::-1]]
    return sorted(map(list, permutations(best)), key=partial(_cost, uses))[:_MOST_ORDERS]


def _is_a_test(term: Term) -> bool:
    if term.op not in COMPARISONS:
        return False
    ranges = {x.range for x in subterms(term, operands=outside_averages) if x.op is Op.VAR}
    return RANDOM in ranges and EVENTS not in ranges


def _greedy(pivots: list[Term], uses: Counter[_Conditioning]) -> list[Term]:
    scores = Counter[Term]()
    for (subject, given), count in uses.items():
        scores.update(dict.fromkeys(given, count))
        scores.subtract(dict.fromkeys(subject, count))
    return sorted(pivots, key=lambda x: -scores[x])


def _cost(uses: Counter[_Conditioning], order: list[Term]) -> int:
    """How many pivots come before the last of an average's given ones, and are none of those."""
    total = 0
    for (_, given), count in uses.items():
        last = max(map(order.index, given), default=0)
        total += count * sum(x not in given for x in order[:last])
    return total
