"""The instances of each `forall` that match the condition's own terms, in ever wider sets."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from bl_verify.base import budget
from bl_verify.kernel.definedness import within_unit
from bl_verify.kernel.laws.first_order import with_quantifiers
from bl_verify.logic.quantifiers import Quantified
from bl_verify.logic.ranges import unit_valued
from bl_verify.logic.terms import Op, Term, conjuncts, substitute, subterms, var
from bl_verify.prover.matching.equations import Daring
from bl_verify.prover.matching.spelling import unclamped
from bl_verify.prover.matching.triggers import KnownTerms, Match, differences, is_trigger

# For one `forall` and one widening: how many instances bring in no call, and how many do. Of
# those, only a few may have a value that must be forced into [0,1].
_MOST_CLOSED, _MOST_OPEN, _MOST_DOUBTFUL = 64, 16, 6
# For one widening in all.
_MOST_STEPS, _MOST_INSTANCES = budget.SECOND / 2, 300
_MOST_VARIABLES = 8


class Widening(NamedTuple):
    """How far matching goes, and how many calls of its own an instance may bring in."""

    daring: Daring
    most_new: int


class MatchedInstances:
    """It gives a `forall` its instances so far, and those that match the terms known by now."""

    def __init__(self, root: Term, widening: Widening) -> None:
        self._known = KnownTerms([*(terms := subterms(root)), *_with_equals(root, terms)])
        self._chosen: dict[Term, dict[tuple[Term, ...], None]] = {}
        self.widen(root, widening)

    def widen(self, ground: Term, widening: Widening) -> None:
        """From now on, match the calls of this condition too."""
        calls = filter(is_trigger, subterms(ground))
        self._known.add(x for x in calls if not _is_far_fetched(self._known.spelled(unclamped(x))))
        self._widening, self._done = widening, set[Term]()
        self._steps_left, self._room = _MOST_STEPS, _MOST_INSTANCES

    def __call__(self, term: Term) -> list[tuple[Term, ...]]:
        chosen = self._chosen.setdefault(term, {})
        if term not in self._done and min(self._steps_left, self._room) > 0:
            began, fresh = budget.spent(), dict[tuple[Term, ...], Match]()
            # Of `forall u: forall v: …`, the inner one is matched again in each instance.
            for match in self._known.matches(*_opened(term), *self._widening):
                values = tuple(map(_as_truth_value, match.values[: len(term.value.names)]))
                if values not in chosen:
                    fresh.setdefault(values, match)
            chosen |= dict.fromkeys(taken := _likeliest(fresh)[: self._room])
            self._room -= len(taken)
            self._steps_left -= budget.spent() - began
            self._done.add(term)
        return list(chosen)


def _likeliest(found: dict[tuple[Term, ...], Match]) -> list[tuple[Term, ...]]:
    closed = [values for values, match in found.items() if not match.new]
    others = [values for values, match in found.items() if match.new]
    plain = [values for values in others if values == found[values].values[: len(values)]]
    doubtful = [values for values in others if values not in plain]
    return [*closed[:_MOST_CLOSED], *plain[:_MOST_OPEN], *doubtful[:_MOST_DOUBTFUL]]


def _is_far_fetched(call: Term) -> bool:
    """Whether an argument is a difference that may be negative. Those would multiply quickly."""
    return any(differences(subterms(x)) and x not in unit_valued(x) for x in call.args)


def _as_truth_value(term: Term) -> Term:
    return term if term in unit_valued(term) else within_unit(term)


def _opened(root: Term) -> tuple[list[Term], Term]:
    """The variables of a `forall` and of those within it, and the body that is left."""
    variables: list[Term] = []

    def opened(term: Term) -> Term:
        if term.value.op is not Op.AND or len(variables) >= _MOST_VARIABLES:
            return term
        own = [var(f"#match{len(variables) + at}") for at in range(len(term.value.names))]
        variables.extend(own)
        return with_quantifiers(Quantified.of(term, own).body, opened)

    return variables, opened(root)


def _with_equals(root: Term, terms: list[Term]) -> Iterator[Term]:
    """The calls, with what the condition says that a variable equals in its place."""
    equations = (part.args for part in conjuncts(root) if part.op is Op.EQ)
    pairs = (pair for sides in equations for pair in (sides, sides[::-1]))
    if values := {x: value for x, value in pairs if x.range and not value.range}:
        yield from (substitute(term, values) for term in terms if term.op is Op.CALL)
