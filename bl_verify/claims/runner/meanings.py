"""A check apart from its name and its place, so that its result can serve again after an edit."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import fields, replace
from itertools import zip_longest
from typing import NamedTuple
from weakref import WeakValueDictionary

from bl_verify.base.errors import Place
from bl_verify.claims.results.result import Result
from bl_verify.claims.runner.checks import Check, checks_of_item
from bl_verify.claims.runner.claims import home_logic
from bl_verify.logic.items import Claim, Fairness, Statement
from bl_verify.logic.logics import Logic
from bl_verify.logic.terms import Term

# Every other field of an item is part of its meaning, so one that is added later is too.
_NO_PART = frozenset({"name", "place", "places", "logics", "uses", "verdicts", "plans"})
_PLACED = ("claim", "refute", "fairness")


class Meaning:
    """What an item says, with each definition written out. Equal meanings are one object."""

    __slots__ = ("__weakref__",)


class Key(NamedTuple):
    """Checks with equal keys have the same result, but for names and places."""

    meaning: Meaning
    logic: Logic | None


class MeaningKeys:
    def __init__(self) -> None:
        self._known: WeakValueDictionary[Hashable, Meaning] = WeakValueDictionary()

    def keys(self, checks: list[Check]) -> list[list[Key]]:
        """For each check: its key, and then those of the claims that it uses."""
        found: dict[int, Meaning] = {}

        def meaning(item: Claim | Fairness) -> Meaning:
            if id(item) not in found:
                bare = _numbered(item) if isinstance(item, Claim) else item
                own = [getattr(bare, x.name) for x in fields(bare) if x.name not in _NO_PART]
                used = [(x.name, x.logics, meaning(x)) for x in getattr(item, "uses", ())]
                found[id(item)] = self._known.setdefault((*own, *used), Meaning())
            return found[id(item)]

        def keys(check: Check) -> list[Key]:
            if not check.subject:
                return [Key(Meaning(), None)]  # A lemma, which the kernel has checked already.
            item, logic = check.subject
            own = meaning(item)
            if check.kind not in _PLACED:
                own = self._known.setdefault((check.kind, own), Meaning())
            used = (Key(meaning(x), home_logic(x, logic)) for x in getattr(item, "uses", ()))
            return [Key(own, logic), *used]

        return list(map(keys, checks))


def _numbered(claim: Claim) -> Claim:
    """With each goal's number for its line."""

    def numbered(statement: Statement) -> Statement:
        goals = (goal._replace(line=at) for at, goal in enumerate(statement.goals, 1))
        return statement._replace(goals=tuple(goals))

    general = numbered(claim.general) if isinstance(claim.general, Statement) else claim.general
    return replace(claim, statements=tuple(map(numbered, claim.statements)), general=general)


class Unplaced(NamedTuple):
    """A result whose line is its goal's number, and the operand that is at fault in it."""

    result: Result
    operand: Term | None = None

    def placed(self, check: Check) -> Result:
        """As a result of this check, which has the key of the one that was run."""
        result, place = self.result, check.place
        if not (check.subject and place):
            return result
        item, line = check.subject[0], place.line
        if check.kind in ("claim", "refute") and isinstance(item, Claim) and result.line:
            line = item.statements[0].goals[result.line - 1].line
        fault = item.places.get(self.operand) if self.operand else None
        return replace(result, name=check.name, file=place.file, line=line, _place=fault)


def unplaced(check: Check, verdicts: Sequence[str | None] = ()) -> tuple[Check, list[Term]]:
    """The check to run in its stead. Where its result has a place, that line indexes the terms.

    `verdicts` has one for each claim that it uses, or None where that is still to be decided.
    """
    if not check.subject or check.kind not in _PLACED:
        return check, []
    item, logic = check.subject
    if isinstance(item, Claim):
        uses = (
            replace(used, verdicts={home_logic(used, logic): verdict}) if verdict else used
            for used, verdict in zip_longest(item.uses, verdicts)
        )
        item = replace(_numbered(item), uses=tuple(uses))
    places = {term: Place("", at) for at, term in enumerate(item.places)}
    (bare,) = checks_of_item(replace(item, place=Place(""), places=places, logics=(logic,)))
    return bare, list(places)
