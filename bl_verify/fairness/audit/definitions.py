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
from bl_verify.fairness.audit.counts import GROUP, ROLES, Roles
from bl_verify.fairness.audit.metrics import Metrics
from bl_verify.fairness.audit.own_rates import (
    COLUMNS_HINT,
    require_countable,
    source_of,
    split_spelling,
)
from bl_verify.fairness.audit.rates import Rate, value_with
from bl_verify.fairness.audit.values import NoValue, Value
from bl_verify.fairness.tables.names import listed
from bl_verify.language.arguments import Reader
from bl_verify.language.modules import Loader, Module, imported_tnorms
from bl_verify.language.printer import show
from bl_verify.language.refusals import require_arithmetic
from bl_verify.language.scope import Definition
from bl_verify.logic.biases import bias_of, has_truth_values
from bl_verify.logic.instances import changed
from bl_verify.logic.items import Fairness, FairnessKind
from bl_verify.logic.logics import BASE_LOGICS, OneTNorm, examples_of
from bl_verify.logic.populations import attributes, outside_averages
from bl_verify.logic.terms import (
    AVERAGES,
    COMPARISONS,
    ONE,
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
from bl_verify.logic.variables import EVENTS, REALS, UNIT_INTERVAL, VariableRange

# What the table gives a variable: the group's membership or discrimination; its metric or its
# comparison's; or, after this prefix, a rate by its name, with a prime for the comparison's.
_NAMED = "rate:"
_FIXED = {"S": "membership", "E": "discrimination"}
_OF_THE_METRIC = ("M", "m")
_HALF = Fraction(1, 2)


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
    """`item` has the settings put in; `inputs` says what the table gives its other variables.

    `averages` has each `Pr` and `mean` as a rate, where the rows outside the group are those of its
    comparison.
    """

    item: Fairness
    bias: Term
    inputs: dict[str, str]
    settings: dict[str, Fraction]
    is_own: bool
    # Those that its file defines.
    tnorms: Mapping[str, Any]
    # As its file has it.
    text: str
    averages: Mapping[Term, Rate]
    ranges: Mapping[str, VariableRange]

    @property
    def logics(self) -> tuple[OneTNorm, ...]:
        """The logics that it is stated in; for BL, the three base ones."""
        tnorms = (tnorm for logic in self.item.logics for tnorm in examples_of(logic))
        return tuple(dict.fromkeys(map(lawful, tnorms)))

    @property
    def rates(self) -> list[str]:
        """Those that it takes by name, whatever the metric is."""
        fields = (field for field in self.inputs.values() if field.startswith(_NAMED))
        return [*dict.fromkeys(field.removeprefix(_NAMED).rstrip("'") for field in fields)]

    @property
    def has_own_rates(self) -> bool:
        return bool(self.rates or self.averages)

    def needs(self, metrics: Metrics) -> Roles:
        """The columns behind those rates and its averages."""
        each = (of.needs for of in self.averages.values())
        return frozenset().union(*each, *(metrics[name].needs for name in self.rates))

    @property
    def compared_average(self) -> Rate | None:
        """Its average over the comparison's rows, if it has just one."""
        found = self._compared
        return found[0] if len(found) == 1 else None

    @property
    def _compared(self) -> list[Rate]:
        """One that only asks whether somebody meets a condition does not count."""
        parts = self.item.expression, self.item.membership, self.item.discrimination
        each = (self.averages[x] for x in _averages(*parts))
        return [rate for rate in each if rate.reads_outside and not rate.reads_inside]

    def require_comparable(self, against: str) -> None:
        """With the `rest`, the group and its comparison make up the table, and all is well."""
        parts = self.item.expression, self.item.membership, self.item.discrimination
        # Whether anybody meets a condition can be asked of the two alone.
        assumed = subterms(*self.item.assumptions, operands=outside_averages)
        measured = [
            arg
            for term in assumed
            if term.op not in COMPARISONS or {ZERO, ONE}.isdisjoint(term.args)
            for arg in outside_averages(term)
            if arg.op in AVERAGES
        ]
        for term in _averages(*parts, *measured) if against != "rest" else ():
            if self.averages[term].reads_outside and self.averages[term].reads_inside:
                cause = (
                    f"`{show(term, 80)}` speaks of everyone, so `{self.item.name}` needs the rest"
                )
                hint = "compare each group with the rest, or give the group after the bar"
                raise InputError(cause, self.item.place, hint)
        if against.removeprefix("rate:") in ("highest", "furthest") and len(self._compared) > 1:
            cause = f"`{self.item.name}` has several averages, each of which may pick another group"
            hint = (
                "name one group; or use rates as variables, such as tpr and tpr', which each pick"
            )
            raise InputError(cause, self.item.place, hint)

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
            terms.setdefault(field, self._variable(name))
        if "rate" in terms and "other" in terms and not believed:
            terms["discrimination"] = fuzzy.discrimination_between(terms["rate"], terms["other"])
        return _with(self.item, {self._variable(x): terms[of] for x, of in self.inputs.items()})

    def _variable(self, name: str) -> Term:
        return named(name, self.ranges[name])

    def any_group(self, membership: Fraction | None, ties: Ties, mark: str = "") -> AnyGroup:
        """With no `membership`, that is unknown too. The variables' names end in the `mark`."""
        unknown: dict[str, Term] = {}
        terms: dict[Term, Term] = {}
        starks = [(Fraction(s), Fraction(low)) for s in (1, _HALF) for low in (0, 1, _HALF / 2)]
        trials: list[dict[str, Fraction]] = [{} for _ in starks]

        def new(kind: str, values: VariableRange) -> Term:
            made = var(f"unknown{len(terms)}_{mark}", values)
            for trial, (s, low) in zip(trials, starks, strict=True):
                stark = {"membership": s, "discrimination": Fraction(1), "mixed": _HALF}
                value = stark.get(kind, 1 - low if kind == "other" or kind[-1] == "'" else low)
                trial[made.value.name] = value if value in values else values.simplest
            return made

        for name, field in self.inputs.items():
            if field == "membership" and membership is not None:
                unknown[field] = const(membership)
            elif field not in unknown:
                unknown[field] = new(field, self._variable(name).value.range)
            terms[self._variable(name)] = unknown[field]
        for term, rate in self.averages.items():
            kind = "rate" if not rate.reads_outside else "mixed" if rate.reads_inside else "other"
            terms[term] = new(
                kind, UNIT_INTERVAL if 0 <= rate.reach[0] <= rate.reach[1] <= 1 else REALS
            )
        item = _with(self.as_run(ties.believed), terms)
        pairs = [("rate", "other"), *((_NAMED + of, f"{_NAMED}{of}'") for of in self.rates)]
        below = [
            apply(Op.LE, unknown[own], unknown[other])
            for own, other in pairs
            if ties.against_highest and own in unknown and other in unknown
        ]
        return AnyGroup(bias_of(item), [*item.assumptions, *below], trials)

    def has_no_bias(
        self, membership: Fraction | None, logics: Sequence[OneTNorm], ties: Ties, timeout: float
    ) -> bool | None:
        """Whether the bias is 0 whatever the rates are; None if the prover cannot tell in time."""
        bias, assumptions, trials = self.any_group(membership, ties)
        return always_holds(apply(Op.EQ, bias, ZERO), assumptions, logics, trials, timeout)

    def has_no_bias_in_any_population(
        self, logics: Sequence[OneTNorm], ties: Ties, timeout: float
    ) -> bool:
        """`any_group` leaves averages free, and so misses that `tpr(G) + fnr(G)` is 1."""
        item = self.as_run(ties.believed)
        is_zero = apply(Op.EQ, bias_of(item), ZERO)
        return always_holds(is_zero, item.assumptions, logics, [], timeout) is True

    def is_about_shares(self, logics: Sequence[OneTNorm], ties: Ties, timeout: float) -> bool:
        """Whether a group has bias only if it is less than everyone, as with `S * (1 - S)`."""
        return (
            "membership" in self.inputs.values()
            and self.has_no_bias(Fraction(1), logics, ties, timeout) is True
            and self.has_no_bias(None, logics, ties, timeout) is False
        )

    def assess(
        self,
        given: Mapping[str, Value],
        rates: Mapping[str, Value],
        averages: Mapping[Term, Value],
        logic: OneTNorm,
    ) -> Assessment:
        """Evaluate the definition for one group. Where an assumption fails, it says nothing."""
        known = {
            name: given[field] if field in given else self._rate(name, rates[field[len(_NAMED) :]])
            for name, field in self.inputs.items()
        }

        def truth_value(term: Term) -> Value:
            value = value_in(term, logic, known, averages)
            if isinstance(value, NoValue):
                return value
            is_unit = 0 <= value <= 1
            return Fraction(value) if is_unit else NoValue(f"`{show(term, 80)}` is outside [0,1]")

        membership, discrimination, bias = map(
            truth_value, (self.item.membership, self.item.discrimination, self.bias)
        )
        for assumption in self.item.assumptions:
            holds = value_in(assumption, logic, known, averages)
            if holds is not True and not isinstance(bias, NoValue):
                bias = NoValue(f"the assumption `{show(assumption, 80)}` does not hold")
        for part in (membership, discrimination):
            bias = part if isinstance(part, NoValue) else bias
        fair = bias if isinstance(bias, NoValue) else fuzzy.fairness(bias, logic)
        return Assessment(membership, discrimination, bias, fair)

    def _rate(self, name: str, value: Value) -> Value:
        """The definition was verified only within its variables' ranges."""
        values = self.ranges[name]
        is_lawful = isinstance(value, NoValue) or value in values
        return value if is_lawful else NoValue(f"`{name}` is outside {values}")


def value_in(
    term: Term,
    logic: OneTNorm,
    known: Mapping[str, Value],
    averages: Mapping[Term, Value] | None = None,
) -> Value | bool:
    for name in variables(term):
        if isinstance(known[name], NoValue):
            return known[name]
    value = value_with(term, logic, known, averages or {})
    return value if isinstance(value, bool | NoValue) else fuzzy.as_fraction(value)


def worst_case() -> BiasDefinition:
    bias = fuzzy.worst_bias()
    item = Fairness("WorstBias", None, BASE_LOGICS, "bias", bias, var("S"), var("E"))
    text = f"def {item.name}(S, E) = {show(bias)}"
    return BiasDefinition(item, bias, _FIXED, {}, False, {}, text, {}, _ranges(item))


def load_definition(
    spelling: str, kind: FairnessKind | None, given: Mapping[str, object], metrics: Metrics
) -> BiasDefinition:
    """`FILE.bl:NAME` names a `fairness` item, or a `def` of this kind: by default a bias."""
    file, name = split_spelling(spelling)
    module = Loader().find(file)
    item = _item(module, name, kind)
    for part in _parts(item):
        hidden = dict.fromkeys(_averages(part), ZERO)
        require_arithmetic(substitute(part, hidden), "used in an audit")
    ranges = _ranges(item)
    settings = {k: fuzzy.exact_value(k, x, ranges.get(k, REALS)) for k, x in given.items()}
    inputs = _inputs(item, settings, metrics)
    for name, field in inputs.items():
        rate = field.removeprefix(_NAMED).rstrip("'") if field.startswith(_NAMED) else None
        if ranges[name].is_real and rate is None:
            cause = f"`{name}` is real, but the table supplies it as a truth value"
            raise InputError(cause, item.place, "declare it with `var`, or rename it and --set it")
        if rate and metrics[rate].is_signed and not ranges[name].is_real:
            cause = f"`{name}` is a truth value, and {rate} may be negative"
            raise InputError(cause, item.place, "declare it with `real`")
    item = _with(item, {named(k, ranges[k]): const(value) for k, value in settings.items()})
    tnorms, text = imported_tnorms([module]), _text(module, item.name)
    averages = _as_rates(item)
    return BiasDefinition(
        item, bias_of(item), inputs, settings, True, tnorms, text, averages, ranges
    )


def _parts(item: Fairness) -> tuple[Term, ...]:
    return item.expression, item.membership, item.discrimination, *item.assumptions


def _ranges(item: Fairness) -> dict[str, VariableRange]:
    return variable_ranges(has_truth_values(item), *item.assumptions)


def _averages(*roots: Term) -> list[Term]:
    return [x for x in subterms(*roots, operands=outside_averages) if x.op in AVERAGES]


def _as_rates(item: Fairness) -> dict[Term, Rate]:
    """The group is the one event that is no prediction and no label."""
    if not (averages := _averages(*_parts(item))):
        return {}
    others = [x for x in attributes(*averages) if x not in ROLES]
    if len(others) > 1 or (others and others[0].range is not EVENTS):
        cause = f"`{item.name}` uses {listed([*map(show, others)])}"
        raise InputError(cause, item.place, f"{COLUMNS_HINT}; one more event stands for the group")
    for average in averages:
        require_countable(average, item.name, item.place)
    to_group, written = dict.fromkeys(others, GROUP), dict(zip([GROUP], others, strict=False))
    return {average: Rate(substitute(average, to_group), written) for average in averages}


def _text(module: Module, name: str) -> str:
    """Of the `fairness` item, or else of the `def`, which may be an imported one."""
    for node in module.tree.all("fairness"):
        if node.all("name")[0].word == name:
            return f"fairness {module.scope.source.text[node.start : node.end]}"
    found = module.scope.names[name]
    assert isinstance(found, Definition)
    return source_of(found)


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


def _inputs(item: Fairness, settings: Mapping[str, Fraction], metrics: Metrics) -> dict[str, str]:
    """Which variables the table supplies. Every other one must be set, and only those."""
    used, supplied = variables(*_parts(item)), dict(_FIXED)
    for term, field in ((item.membership, "membership"), (item.discrimination, "discrimination")):
        if term.range is UNIT_INTERVAL and term.value.name not in settings:
            supplied.setdefault(term.value.name, field)
    for name in _OF_THE_METRIC:
        if {name, f"{name}'"} <= set(used) - set(settings):
            supplied |= {name: "rate", f"{name}'": "other"}
    spellings = {of.heading: name for name, of in metrics.items()} | {x: x for x in metrics}
    for name in (name for name in used if name not in (*settings, *supplied)):
        plain = name.removesuffix("'")
        if plain in spellings and settings.keys().isdisjoint((plain, f"{plain}'")):
            supplied[name] = _NAMED + spellings[plain] + name[len(plain) :]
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
            hint = f"give --set {name}=VALUE; the table supplies S and E, M with M' as a pair, "
            hint += "and each rate by its name, such as tpr and tpr'"
            raise InputError(f"`{item.name}` needs a value for `{name}`", item.place, hint)
    return {name: field for name, field in supplied.items() if name in used}
