"""A counterexample in the author's words: each definition as it was called, with its value."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any

from bl_verify.base import budget
from bl_verify.base.errors import InputError
from bl_verify.claims.logics import lawful, tnorms_of
from bl_verify.claims.results.result import Result
from bl_verify.language.calls import names_of, spelled
from bl_verify.language.explanation import WIDTH, compared, with_empty_mean
from bl_verify.language.numbers import read_values
from bl_verify.language.printer import show
from bl_verify.logic.instances import term_at
from bl_verify.logic.items import Claim, DefCall, Fairness
from bl_verify.logic.logics import EveryTNorm, Logic, OneTNorm
from bl_verify.logic.populations import is_personal
from bl_verify.logic.quantifiers import is_quantified
from bl_verify.logic.semantics import Undefined, trace
from bl_verify.logic.sizes import Size
from bl_verify.logic.terms import Op, Term, subterms
from bl_verify.prover.decisions import Decision
from bl_verify.prover.encodings.models import Witness
from bl_verify.prover.verdicts import Counterexample

_MOST_SHOWN, _SHARE_OF_THE_TIME = 12, 1 / 4


def in_own_words(
    result: Result, decision: Decision, item: Claim | Fairness, logic: Logic, timeout: float
) -> Result:
    """Only its words change, and they stay as they are if the time runs out."""
    if not (example := decision.counterexample):
        return result
    with budget.timeout(timeout * _SHARE_OF_THE_TIME), suppress(budget.Exhausted, InputError):
        goals = [decision.goal.condition] if decision.goal else []
        size, calls = decision.size, _calls_at(item, decision.size)
        spellings = spelled(calls, set(subterms(*goals)))
        spellings |= spelled(calls, set(subterms(*goals, *_premises(item, size))))
        values = tuple(_values(spellings, example, logic))
        reason = result.reason and with_empty_mean(result.reason, spellings)
        result = replace(result, definitions=values, reason=reason)
        for goal in goals:
            result = _renamed(result, goal, names_of(spellings))
    return result


def _calls_at(item: Claim | Fairness, size: Size) -> list[DefCall]:
    """Those that were expanded for this size, or else those of every size, written out for it."""
    if (own := [call for call in item.calls if call.size == size]) or not size:
        return own
    return [
        call._replace(
            term=term_at(call.term, size),
            arguments=tuple(x if isinstance(x, str) else term_at(x, size) for x in call.arguments),
        )
        for call in item.calls
        if not call.size
    ]


def _premises(item: Claim | Fairness, size: Size) -> list[Term]:
    """What the counterexample speaks of, beside the goal that fails."""
    if isinstance(item, Fairness):
        terms = [item.expression, item.membership, item.discrimination, *item.assumptions]
    elif own := [each for each in item.statements if each.size == size]:
        return list(own[0].assumptions)
    else:
        terms = list(getattr(item.general, "assumptions", ()))
    return [term_at(term, size) for term in terms] if size else terms


def _values(
    spellings: dict[str, Term], example: Counterexample, logic: Logic
) -> Iterator[tuple[str, Any]]:
    """A quantifier's value would take the prover, so a call that has one is left out."""
    tnorm = tnorms_of(example.tnorm)[0] if isinstance(logic, EveryTNorm) else lawful(logic)
    values = example.values
    if any("(" in name for name in values):
        values = read_values(values)
    values = values | example._people
    plain = [(text, x) for text, x in spellings.items() if not (is_quantified(x) or is_personal(x))]
    for text, term in plain[:_MOST_SHOWN]:
        with suppress(KeyError, InputError):  # It has a variable or a point that does not matter.
            value = _value(term, tnorm, values)
            yield text, None if isinstance(value, Undefined) else value


def _value(term: Term, tnorm: OneTNorm, values: dict[str, Any]) -> Any:
    job = partial(trace, term, tnorm, values)
    has_root = any(part.op is Op.SQRT for part in subterms(term))
    if not has_root and not Witness(tnorm, values).is_irrational:
        return job()[term]
    import_module("bl_verify.logic.algebraic")  # An import must not be cut short.
    return budget.watched(job)[term]  # Arithmetic on irrational numbers can take any time at all.


def _renamed(result: Result, goal: Term, names: dict[Term, str]) -> Result:
    """`sides` keep their formulas, which need no import to be evaluated."""
    texts: dict[str, set[str]] = {}
    for term in compared(goal):
        texts.setdefault(show(term, WIDTH), set()).add(show(term, WIDTH, names))
    # Two that are cut short can look alike.
    own = {text: next(iter(found)) for text, found in texts.items() if len(found) == 1}
    before, after = f"`{show(goal, WIDTH)}` is ", f"`{show(goal, WIDTH, names)}` is "
    return replace(
        result,
        reason=result.reason and result.reason.replace(before, after),
        _own_sides=tuple((own.get(text, text), value) for text, value in result.sides),
    )
