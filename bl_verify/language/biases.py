"""The name of a `fairness` item stands for its bias, wherever it is written.

It brings the item's assumptions, and beside it `S` and `E` are the item's membership and
discrimination. They are replaced after expansion, so that they mean the same inside a `def`.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from bl_verify.base.errors import InputError
from bl_verify.kernel.definedness import conditions_are_met
from bl_verify.language.averages import as_assumed
from bl_verify.language.expansion import Expander
from bl_verify.logic.biases import bias_of, has_truth_values, tied
from bl_verify.logic.items import Statement
from bl_verify.logic.ranges import doubtful_operands
from bl_verify.logic.terms import ALWAYS, Term, all_of, conjuncts, substitutions, subterms, var

S, E = var("S"), var("E")
PARTS = {S: "membership", E: "discrimination"}


class Resolved(NamedTuple):
    """`guards` are those of the `assumptions` that fail only by being undefined."""

    assumptions: tuple[Term, ...]
    terms: tuple[Term, ...]
    guards: tuple[Term, ...] = ()


def resolved(
    expander: Expander,
    assumptions: Sequence[Term],
    terms: Sequence[Term],
    given: Collection[Term] = (),
) -> Resolved:
    """Put in the items that the expander has met. Of `S` and `E`, those `given` are left alone."""
    if not expander.named:
        return Resolved(tuple(assumptions), tuple(terms))
    written = [item for item, _ in expander.named.values()]
    items, meanings = tied(*written)
    used = subterms(*assumptions, *terms)
    for letter, part in PARTS.items():
        first, *others = dict.fromkeys(getattr(item, part) for item in items)
        if others and (
            (letter in used and letter not in given)
            or any(getattr(item, part) in meanings for item in written)
        ):
            other = next(at for at, item in enumerate(items) if getattr(item, part) is not first)
            cause = f"`{items[0].name}` and `{items[other].name}` each have their own {part}"
            place = list(expander.named.values())[other][1]
            hint = f"write out the {part} that you mean"
            raise InputError(f"{cause}, so `{letter.value.name}` has no one meaning", place, hint)
        meanings[letter] = letter if letter in given else first
    meanings |= dict(zip(expander.named, map(bias_of, items), strict=True))
    new = substitutions([*assumptions, *terms], meanings)
    expander.places |= {new[t]: at for t, at in expander.places.items() if t in new}
    expander.log.substitute(new)
    for item in items:
        expander.places |= item.places
    parts = map(has_truth_values, items)
    guards = [x for x in parts if doubtful_operands(x) or conditions_are_met(x) is not ALWAYS]
    # An assumption about a bias must not hide that the bias is undefined.
    first_use = next(
        (at for at, each in enumerate(assumptions) if expander.named.keys() & subterms(each)),
        len(assumptions),
    )
    brought, own = (
        [each for item in items for each in item.assumptions],
        [as_assumed(new[x]) for x in assumptions],
    )
    listed = [*brought, *own[:first_use], *guards, *own[first_use:]]
    return Resolved(tuple(listed), tuple(new[each] for each in terms), tuple(guards))


def resolved_statement(expander: Expander, statement: Statement) -> Statement:
    if not expander.named:
        return statement
    _refuse_change_by_proof(expander, statement)
    assumptions, goals, size, needs, facts = statement
    found = resolved(expander, assumptions, [*(goal.condition for goal in goals), *needs, *facts])
    terms = iter(found.terms)
    goals = tuple(goal._replace(condition=next(terms)) for goal in goals)
    return Statement(found.assumptions, goals, size, tuple(next(terms) for _ in needs), (*terms,))


def _refuse_change_by_proof(expander: Expander, statement: Statement) -> None:
    """A step or a use only helps to prove a claim, so an item that it names must not change it."""
    stated = set(subterms(*statement.assumptions, *(x.condition for x in statement.conclusions)))
    helping = set(subterms(*(x.condition for x in statement.steps), *statement.needs))
    helping.update(subterms(*statement.facts))
    own, _ = tied(*(item for name, (item, _) in expander.named.items() if name in stated))
    for name, (written, place) in expander.named.items():
        if name in stated or name not in helping:
            continue
        (*others, item), _ = tied(*own, written)
        known = all_of([*statement.assumptions, *(x for each in own for x in each.assumptions)])
        has_other_parts = any(x in stated and getattr(item, PARTS[x]) is not x for x in PARTS)
        if others != own or (has_other_parts and not own):
            change = "give the claim its own membership or discrimination"
        elif not {*conjuncts(all_of(item.assumptions))} <= {ALWAYS, *conjuncts(known)}:
            change = "add its assumptions to the claim"
        else:
            continue
        cause = f"`{item.name}` is named only in `have` or `using`, but would {change}"
        hint = f"if you mean that, write `assume {item.name} >= 0`; else write its bias as a `def`"
        raise InputError(cause, place, hint)
