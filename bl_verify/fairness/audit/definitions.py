"""The definition of bias that an audit runs: the worst case, or one from a user's file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from bl_verify.base.errors import InputError, Place, did_you_mean
from bl_verify.claims.logics import lawful
from bl_verify.fairness import fuzzy
from bl_verify.fairness.audit.certainty import always_holds
from bl_verify.fairness.audit.rates import NoValue, Value
from bl_verify.fairness.tables.names import listed
from bl_verify.language.arguments import Reader
from bl_verify.language.modules import Loader, Module, imported_tnorms
from bl_verify.language.printer import show
from bl_verify.language.refusals import fault_of, require_arithmetic
from bl_verify.language.scope import Definition
from bl_verify.logic import semantics
from bl_verify.logic.biases import bias_of, has_truth_values
from bl_verify.logic.instances import changed
from bl_verify.logic.items import Fairness, FairnessKind
from bl_verify.logic.logics import BASE_LOGICS, OneTNorm, examples_of
from bl_verify.logic.terms import (
    ZERO,
    Op,
    Term,
    apply,
    const,
    named,
    substitute,
    subterms,
    var,
    variable_ranges,
    variables,
)
from bl_verify.logic.variables import REALS, UNIT_INTERVAL

# Names that the table supplies, if a definition uses both of a pair; and their fields in `Inputs`.
_PAIRS = {"M": "rate", "m": "rate", "FPR": "fpr", "FNR": "fnr"}
_OTHER = {"rate": "other", "fpr": "other_fpr", "fnr": "other_fnr"}
# Values for the fields of `Inputs`, in their order.
_TRIALS = [(s, 1, *[low, 1 - low] * 3) for s in (1, Fraction(1, 2)) for low in (0, 1)]


class Inputs(NamedTuple):
    """What the table says about one group in one logic."""

    membership: Value
    discrimination: Value
    rate: Value
    other: Value
    fpr: Value
    other_fpr: Value
    fnr: Value
    other_fnr: Value


class Ties(NamedTuple):
    """How an audit's options tie the inputs: whether a belief model gives the discrimination, and
    whether no rate is above the one that it is compared with."""

    believed: bool
    against_highest: bool


class AnyGroup(NamedTuple):
    """The bias of a group whose rates are unknown, and some stark values to try for them."""

    bias: Term
    assumptions: list[Term]
    trials: list[dict[str, Fraction]]


class Assessment(NamedTuple):
    membership: Value
    discrimination: Value
    bias: Value
    fair: Value


class BiasDefinition(NamedTuple):
    """`item` has the settings put in; `inputs` maps its other variables to fields of `Inputs`."""

    item: Fairness
    bias: Term
    inputs: dict[str, str]
    settings: dict[str, Fraction]
    is_own: bool
    # Those that its file defines.
    tnorms: Mapping[str, Any]
    # As its file has it.
    text: str

    @property
    def logics(self) -> tuple[OneTNorm, ...]:
        """The logics that it is stated in; for BL, the three base ones."""
        tnorms = (tnorm for logic in self.item.logics for tnorm in examples_of(logic))
        return tuple(dict.fromkeys(map(lawful, tnorms)))

    @property
    def uses_errors(self) -> bool:
        """Whether it takes FPR or FNR from the table, whatever the metric is."""
        return not {"fpr", "fnr"}.isdisjoint(self.inputs.values())

    def is_input(self, term: Term) -> bool:
        """Whether it is a variable that the audit supplies."""
        return term.op is Op.VAR and term.value.name in self.inputs

    def as_run(self, believed: bool) -> Fairness:
        """The item to verify: its variables are tied to each other as the audit ties them.

        Names for one input are one variable. Beside the two rates, the discrimination is the one
        between them, unless it is `believed`: a belief model may give it any value.
        """
        terms: dict[str, Term] = {}
        for name, field in self.inputs.items():
            terms.setdefault(field, named(name))
        if "rate" in terms and "other" in terms and not believed:
            terms["discrimination"] = fuzzy.discrimination_between(terms["rate"], terms["other"])
        return _with(self.item, {named(name): terms[field] for name, field in self.inputs.items()})

    def any_group(self, membership: Fraction | None, ties: Ties, mark: str = "") -> AnyGroup:
        """With no `membership`, that is unknown too. The variables' names end in the `mark`."""
        unknown = {field: var(f"{field}_{mark}") for field in Inputs._fields}
        given = unknown | ({} if membership is None else {"membership": const(membership)})
        terms = {named(name): given[field] for name, field in self.inputs.items()}
        item = _with(self.as_run(ties.believed), terms)
        below = [
            apply(Op.LE, unknown[own], unknown[other])
            for own, other in _OTHER.items()
            if ties.against_highest and own in self.inputs.values()
        ]
        trials = [
            {
                unknown[field].value.name: Fraction(of)
                for field, of in zip(unknown, trial, strict=True)
            }
            for trial in _TRIALS
        ]
        return AnyGroup(bias_of(item), [*item.assumptions, *below], trials)

    def has_no_bias(
        self, membership: Fraction | None, logics: Sequence[OneTNorm], ties: Ties, timeout: float
    ) -> bool | None:
        """Whether the bias is 0 whatever the rates are; None if the prover cannot tell in time."""
        bias, assumptions, trials = self.any_group(membership, ties)
        return always_holds(apply(Op.EQ, bias, ZERO), assumptions, logics, trials, timeout)

    def is_about_shares(self, logics: Sequence[OneTNorm], ties: Ties, timeout: float) -> bool:
        """Whether a group has bias only if it is less than everyone, as with `S * (1 - S)`."""
        return (
            "membership" in self.inputs.values()
            and self.has_no_bias(Fraction(1), logics, ties, timeout) is True
            and self.has_no_bias(None, logics, ties, timeout) is False
        )

    def assess(self, given: Inputs, logic: OneTNorm) -> Assessment:
        """Evaluate the definition for one group. Where an assumption fails, it says nothing."""
        known = {name: getattr(given, field) for name, field in self.inputs.items()}
        membership = _truth_value(self.item.membership, logic, known)
        discrimination = _truth_value(self.item.discrimination, logic, known)
        bias = _truth_value(self.bias, logic, known)
        for assumption in self.item.assumptions:
            if value_in(assumption, logic, known) is not True and not isinstance(bias, NoValue):
                bias = NoValue(f"the assumption `{show(assumption, 80)}` does not hold")
        for part in (membership, discrimination):
            bias = part if isinstance(part, NoValue) else bias
        fair = bias if isinstance(bias, NoValue) else fuzzy.fairness(bias, logic)
        return Assessment(membership, discrimination, bias, fair)


def value_in(term: Term, logic: OneTNorm, known: Mapping[str, Value]) -> Value | bool:
    for name in variables(term):
        if isinstance(known[name], NoValue):
            return known[name]
    value = semantics.evaluate(term, logic, known)
    if isinstance(value, semantics.Undefined):
        return NoValue(f"`{show(value.term, 80)}` {fault_of(value.term)}")
    return value if isinstance(value, bool) else fuzzy.as_fraction(value)


def _truth_value(term: Term, logic: OneTNorm, known: Mapping[str, Value]) -> Value:
    value = value_in(term, logic, known)
    if isinstance(value, NoValue):
        return value
    return Fraction(value) if 0 <= value <= 1 else NoValue(f"`{show(term, 80)}` is outside [0,1]")


def worst_case() -> BiasDefinition:
    bias = fuzzy.worst_bias()
    item = Fairness("WorstBias", None, BASE_LOGICS, "bias", bias, var("S"), var("E"))
    inputs, text = (
        {"S": "membership", "E": "discrimination"},
        f"def {item.name}(S, E) = {show(bias)}",
    )
    return BiasDefinition(item, bias, inputs, {}, False, {}, text)


def load_definition(
    spelling: str, kind: FairnessKind | None, given: Mapping[str, object]
) -> BiasDefinition:
    """`FILE.bl:NAME` names a `fairness` item, or a `def` of this kind: by default a bias."""
    file, colon, name = spelling.rpartition(":")
    if not colon or not name.replace("'", "").isidentifier():
        file, name = spelling, ""
    module = Loader().find(file)
    item = _item(module, name, kind)
    for part in (item.expression, item.membership, item.discrimination, *item.assumptions):
        require_arithmetic(part, "used in an audit")
    ranges = variable_ranges(has_truth_values(item), *item.assumptions)
    settings = {k: fuzzy.exact_value(k, x, ranges.get(k, REALS)) for k, x in given.items()}
    inputs = _inputs(item, settings)
    for name in (name for name in inputs if ranges[name].is_real):
        cause = f"`{name}` is real, but the table supplies it as a truth value"
        raise InputError(cause, item.place, "declare it with `var`, or rename it and --set it")
    item = _with(item, {named(k, ranges[k]): const(value) for k, value in settings.items()})
    tnorms, text = imported_tnorms([module]), _text(module, item.name)
    return BiasDefinition(item, bias_of(item), inputs, settings, True, tnorms, text)


def _text(module: Module, name: str) -> str:
    """Of the `fairness` item, or else of the `def`, which may be an imported one."""
    for node in module.tree.all("fairness"):
        if node.all("name")[0].word == name:
            return f"fairness {module.scope.source.text[node.start : node.end]}"
    found = module.scope.names[name]
    assert isinstance(found, Definition)
    head = ", ".join(parameter.name for parameter in found.parameters)
    body = found.scope.source.text[found.body.start : found.body.end]
    return f"def {name}{f'({head})' if head else ''} = {body}"


def _with(item: Fairness, terms: dict[Term, Term]) -> Fairness:
    return replace(changed(item, lambda term: substitute(term, terms)), expect=None)


def _item(module: Module, name: str, kind: FairnessKind | None) -> Fairness:
    items = {item.name: item for item in module.items if isinstance(item, Fairness)}
    definitions = {n: d for n, d in module.scope.names.items() if isinstance(d, Definition)}
    if not name and len(items) == 1:
        [name] = items
    if name in items:
        if kind not in (None, items[name].kind):
            cause = f"`{name}` states its own kind, `{items[name].kind}`"
            raise InputError(cause, items[name].place, "leave out --kind")
        return items[name]
    if name not in definitions:
        own = [*items, *(n for n, d in definitions.items() if d.scope is module.scope)]
        cause = f"there is no definition `{name}`" if name else "the definition's name is missing"
        choices = f"write FILE.bl:NAME; this file has {listed(own) or 'no definitions'}"
        raise InputError(cause, Place(module.name), did_you_mean(name, own) or choices)
    parameters = definitions[name].parameters
    if definitions[name].shape or any(parameter.is_family for parameter in parameters):
        what = "is a family" if definitions[name].shape else "takes indexed variables"
        cause = f"`{name}` {what}, and an audit needs the bias of one group"
        raise InputError(cause, Place(module.name))
    return replace(_of_def(module, definitions, name, kind or "bias"), name=name)


def _of_def(
    module: Module, definitions: Mapping[str, Definition], name: str, kind: FairnessKind
) -> Fairness:
    """Where a `def` uses its file's own `def S` or `def E`, that is its S or its E."""

    def reader(*names: str) -> Reader:
        # A parameter may share its name with a definition of the file, which must not capture it.
        scope = replace(module.scope, names={each: definitions[each] for each in names}, biases={})
        return Reader(modules=[replace(module, scope=scope)])

    parameters = [parameter.name for parameter in definitions[name].parameters]
    call = f"{name}({', '.join(parameters)})" if parameters else name
    parts = set(subterms(reader(name).term(call)))
    own = [each for each in ("S", "E") if each in definitions and each not in (name, *parameters)]
    own = [e for e in own if not definitions[e].parameters and reader(e).term(e) in parts]
    return reader(name, *own).fairness(kind, call, None, None, (), BASE_LOGICS)


def _inputs(item: Fairness, settings: Mapping[str, Fraction]) -> dict[str, str]:
    """Which variables the table supplies. Every other one must be set, and only those."""
    used = variables(item.expression, item.membership, item.discrimination, *item.assumptions)
    supplied = {"S": "membership", "E": "discrimination"}
    for term, field in ((item.membership, "membership"), (item.discrimination, "discrimination")):
        if term.range is UNIT_INTERVAL and term.value.name not in settings:
            supplied.setdefault(term.value.name, field)
    for name, field in _PAIRS.items():
        if {name, f"{name}'"} <= set(used) - set(settings):
            supplied |= {name: field, f"{name}'": _OTHER[field]}
    free = [name for name in used if name not in supplied]
    for name in settings:
        if name in supplied:
            hint = "for S give --membership, and for E --metric or --beliefs"
            raise InputError(f"`{name}` comes from the table, and cannot be set", hint=hint)
        if name not in used:
            hint = did_you_mean(name, free) or f"it takes {listed(free) or 'no settings'}"
            raise InputError(f"`{item.name}` has no variable `{name}`", item.place, hint)
    for name in free:
        if name not in settings:
            hint = f"give --set {name}=VALUE; the table supplies S and E, and M with M' as a pair"
            raise InputError(f"`{item.name}` needs a value for `{name}`", item.place, hint)
    return {name: field for name, field in supplied.items() if name in used}
