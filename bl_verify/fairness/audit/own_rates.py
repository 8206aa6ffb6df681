"""`--rate FILE.bl:NAME`: a user's `def`, as a rate of an audit."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import replace

from bl_verify.base.errors import InputError, Place, described, did_you_mean
from bl_verify.fairness.audit.counts import GROUP, ROLES
from bl_verify.fairness.audit.metrics import Metric, built_in
from bl_verify.fairness.audit.rates import Rate
from bl_verify.fairness.summands import classical
from bl_verify.fairness.tables.names import listed
from bl_verify.language.arguments import Reader, text_list
from bl_verify.language.modules import Loader, Module
from bl_verify.language.parser import place_of
from bl_verify.language.printer import show
from bl_verify.language.scope import Definition
from bl_verify.logic.populations import attributes
from bl_verify.logic.terms import (
    AVERAGES,
    LOGIC_DEPENDENT,
    Op,
    Term,
    has_a_value,
    substitute,
    subterms,
    var,
)
from bl_verify.logic.variables import EVENTS

# The keys that a group has in JSON and in `--write-groups`, beside its rates.
_TAKEN = re.compile(
    "n|effective_n|too_small|left_out|membership|discrimination|bias|fair|intervals|rows_used"
    "|comparison|reliability|values|undefined|impact_ratio|prule|cv|abroca|rbroca|equalized_odds"
    "|(fpr|equal_opportunity|equalized_odds|predictive_parity)_gap|equalized_odds_ratio"
    "|disparate_mistreatment|group|alternative|class|marginal|stratum"
)
_ANY_GROUP = "Group'''"
COLUMNS_HINT = (
    "an audit has the events C (the prediction) and Y (the label), and the random variables R (the "
    "score) and V (the value)"
)


def split_spelling(spelling: str) -> tuple[str, str]:
    """The file and the name of `FILE.bl:NAME`. The name may be missing."""
    file, colon, name = spelling.rpartition(":")
    return (file, name) if colon and name.replace("'", "").isidentifier() else (spelling, "")


def source_of(definition: Definition) -> str:
    head = ", ".join(parameter.name for parameter in definition.parameters)
    body = definition.scope.source.text[definition.body.start : definition.body.end]
    return f"def {definition.name}{f'({head})' if head else ''} = {body}"


def spellings_of(given: object) -> list[str]:
    found = [os.fspath(x) if isinstance(x, os.PathLike) else x for x in text_list(given)]
    for each in found:
        if not isinstance(each, str):
            cause = f"a rate is named by text, not by {described(each)}"
            raise InputError(cause, hint='define it in a file, and give "FILE.bl:NAME"')
    return found


def load_rates(spellings: Iterable[str]) -> list[Metric]:
    """One that repeats a built-in rate under its name is that rate."""
    loader, found = Loader(), dict[str, Metric]()
    for file, name in map(split_spelling, spellings):
        module = loader.find(file)
        definition = _definition(module, name)
        place, rate = place_of(definition.body, definition.scope.source), _rate(module, definition)
        metric = Metric(name, name, _heading(name, rate), rate, source_of(definition))
        known = found.get(name) or built_in().get(name) or metric
        if (
            _TAKEN.fullmatch(name)
            or "'" in name
            or not known.rate
            or known.rate.term is not rate.term
        ):
            cause = f"an audit already has a figure `{name}`"
            cause = f"a rate's name cannot have a prime, as `{name}` has" if "'" in name else cause
            raise InputError(cause, place, "give this `def` another name")
        found[name] = known
    return list(found.values())


def _heading(name: str, rate: Rate) -> str:
    """A table may have a built-in rate under the same one, such as `FPR`."""
    namesakes = (each.rate for each in built_in().values() if each.heading == name)
    return f"own {name}" if any(not x or x.term is not rate.term for x in namesakes) else name


def _definition(module: Module, name: str) -> Definition:
    known = {n: d for n, d in module.scope.names.items() if isinstance(d, Definition)}
    fitting = {
        n: d
        for n, d in known.items()
        if not d.shape and [parameter.is_family for parameter in d.parameters] == [False]
    }
    if name in fitting:
        return fitting[name]
    if name in known:
        place = place_of(known[name].body, known[name].scope.source)
        cause = f"`{name}` is no rate: a rate takes one condition, the group"
        raise InputError(cause, place, f"write it as in `def {name}(A) = Pr(C != Y | A)`")
    own = [n for n, d in fitting.items() if d.scope is module.scope]
    cause = f"there is no rate `{name}`" if name else "the rate's name is missing"
    choices = f"write FILE.bl:NAME; this file has {listed(own) or 'no `def` of one condition'}"
    raise InputError(cause, Place(module.name), did_you_mean(name, own) or choices)


def _rate(module: Module, definition: Definition) -> Rate:
    name, place = definition.name, place_of(definition.body, definition.scope.source)
    scope = replace(module.scope, names={name: definition}, biases={})
    reader = Reader(modules=[replace(module, scope=scope)], event=_ANY_GROUP)
    group, parameter = var(_ANY_GROUP, EVENTS), definition.parameters[0].name
    written = {group: var(parameter, EVENTS)}
    try:
        term = reader.term(f"{name}({_ANY_GROUP})")
    except InputError as error:
        if not (error.place and error.place.file == "<expression>"):
            raise
        raise InputError(error.cause.replace(_ANY_GROUP, parameter), place, error.hint) from None
    if term.is_condition:
        hint = "a rate is a number; put the condition in --require, on its gap or its ratio"
        raise InputError(f"`{name}` is a condition", place, hint)
    if group not in subterms(term):
        cause = f"`{name}` does not use `{parameter}`, so it is the same for every group"
        raise InputError(cause, place, f"give it after the bar, as in `Pr(C | {parameter})`")
    for other in (x for x in attributes(term) if x is not group and x not in ROLES):
        raise InputError(f"`{name}` uses `{show(other)}`, {other.range}", place, COLUMNS_HINT)
    require_countable(substitute(term, written), name, place)
    return Rate(substitute(term, {group: GROUP}), {GROUP: written[group]})


def require_countable(term: Term, name: str, place: Place | None) -> None:
    """One pass over the rows must give its value, and one value for all logics."""
    for part in subterms(classical(term)):
        start = f"`{name}` has `{show(part, 80)}`"
        if has_a_value(part):
            raise InputError(f"{start}, which has no value", place, "write a number in its place")
        if part.op in (Op.QUANTIFIED, Op.CALL, Op.FOLD):
            hint = "write it with `Pr`, `mean` and arithmetic"
            raise InputError(f"{start}, which cannot be counted", place, hint)
        if part.op in LOGIC_DEPENDENT:
            hint = "write it with `*`, `min` or other arithmetic"
            raise InputError(f"{start}, which depends on the logic", place, hint)
        if part.op in AVERAGES and any(x.op in AVERAGES for x in subterms(*part.args)):
            hint = "take it out, as in `mean(R**2 | A) - mean(R | A)**2`; or use `eval --table`"
            raise InputError(f"{start}, with one average inside another", place, hint)
