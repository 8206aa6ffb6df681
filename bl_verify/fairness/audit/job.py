"""`audit`: a definition of fairness, evaluated on a table of predictions."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Unpack

from bl_verify.base import extras, limits
from bl_verify.base.errors import InputError, Place, described
from bl_verify.base.flags import option_name
from bl_verify.base.progress import Progress, silent
from bl_verify.base.replacing import PICTURE, TABLE
from bl_verify.base.saving import FilePath, save, writes
from bl_verify.claims.logics import tnorms_of
from bl_verify.display.page import PAGE
from bl_verify.fairness.arguments import between, whole
from bl_verify.fairness.audit.arrays import as_table, refuse_arrays
from bl_verify.fairness.audit.cells import AuditCells, tally_cells
from bl_verify.fairness.audit.columns import Columns, asked_columns, check_needs, require_columns
from bl_verify.fairness.audit.definitions import BiasDefinition, load_definition, worst_case
from bl_verify.fairness.audit.findings import AuditPlan, Gate
from bl_verify.fairness.audit.gates import refuse_empty_pass
from bl_verify.fairness.audit.groups import name_of
from bl_verify.fairness.audit.metrics import Metrics
from bl_verify.fairness.audit.outcome import Audit, group_table
from bl_verify.fairness.audit.own_rates import load_rates, spellings_of
from bl_verify.fairness.audit.parts import run_audit
from bl_verify.fairness.audit.requirements import read_requirements, refuse_foregone
from bl_verify.fairness.defaults import numpy_defaults
from bl_verify.fairness.fuzzy import AGGREGATES, exact_truth_value
from bl_verify.fairness.tables.bins import read_cuts
from bl_verify.fairness.tables.names import quoted
from bl_verify.fairness.tables.numbers import number
from bl_verify.fairness.tables.reading import PredictionOptions, one_of
from bl_verify.fairness.tables.table import Table, open_table
from bl_verify.fairness.tables.thresholds import read_thresholds
from bl_verify.fairness.tables.writing import write_csv
from bl_verify.language.arguments import Paths, Reader
from bl_verify.language.printer import show
from bl_verify.logic.items import FairnessKind

if TYPE_CHECKING:
    from bl_verify.claims.results.result import Result
    from bl_verify.fairness.belief_model import BeliefModel
    from bl_verify.fairness.stakeholders.fitted import Beliefs


class _Default(str):
    """A keyword's default, to be told from the same text given by the caller."""


_REST = _Default("rest")
Number = float | Fraction | str
# A column's name, or several; with no table, the column itself.
Column = Any


@numpy_defaults()
@writes(report=PAGE, plot=PICTURE, write_groups=TABLE)
def audit(
    table: object = None,
    *,
    group: Column,
    prediction: Column | None = None,
    label: Column | None = None,
    score: Column | None = None,
    value: Column | None = None,
    sample_weight: Column | None = None,
    within: Column | None = None,
    bins: Mapping[str, Iterable[float] | str] | None = None,
    threshold: Number | Iterable[Number] | None = None,
    each_class: bool = False,
    marginals: bool = False,
    min_share: Number = 0,
    metric: str = "positive_rate",
    rates: Paths = (),
    against: str = _REST,
    membership: Number | Mapping[Any, Number] | None = None,
    logic: str | Iterable[str] | None = None,
    imports: Paths = (),
    definition: str | None = None,
    kind: FairnessKind | None = None,
    set: Mapping[str, Number] | None = None,
    beliefs: FilePath | Beliefs | None = None,
    require: str | Iterable[str] | None = None,
    fail_under: Number | None = None,
    gate: str = "fair",
    confidence: float = 0.95,
    min_size: int = 30,
    timeout: float = limits.DEFAULT_TIMEOUT,
    report: FilePath | None = None,
    plot: FilePath | None = None,
    write_groups: FilePath | None = None,
    verbose: bool = False,
    progress: Progress | None = None,
    **reading: Unpack[PredictionOptions],
) -> Audit:
    """Find which group fares worst, and evaluate each group's bias and fairness in each logic.

    `table` is a path, a pandas, Polars or Arrow frame, or a dict of columns. With no table, give
    each column as an array. Several `group` columns give their intersections, `bins` cuts those
    that are numbers, and `within` audits each stratum on its own.

    Several `prediction` columns or several values of `threshold`, which may be `"median"`, are
    alternatives, side by side. `each_class` audits each class against the rest, and `marginals`
    each group column alone too. A group with less than `min_share` of the rows is listed, but is
    left out of the comparisons and the gates.

    Each group's `metric` is compared `against` the `rest`, `all` rows, the group whose rate is the
    `highest` or the `furthest` from its own, or a named group; the metric `mean` is that of the
    column `value`. Each of `rates` is a `FILE.bl:NAME`: a further rate, such as
    `def error(A) = Pr(C != Y | A)`. With `favourable="negative"`, a positive prediction is the bad
    outcome. `membership` is a truth value or `share`, for all groups or for each named one; by
    default 1. Bias is the worst case, `S & E`, unless
    `definition` is a `FILE.bl:NAME`, which is verified first and takes its other variables from
    `set`. `logic` may name a `tnorm` of that file, or of `imports`. `beliefs` is a model from
    `fit_beliefs`, or its file.

    The result's `ok` says whether each condition in `require` holds, such as
    `"positive_rate_ratio >= 0.8"`, and the aggregate `gate` reaches `fail_under` in every logic.
    They must do so in each part. A gate that cannot fail is an error.
    """
    progress = progress or silent
    named = {"group": group, "within": within, "prediction": prediction, "label": label}
    named |= {"score": score, "value": value, "sample_weight": sample_weight}
    is_arrays = table is None
    if is_arrays:
        table, named = as_table(named)
    refuse_arrays(named)
    cuts, thresholds = read_cuts({} if bins is None else bins), read_thresholds(threshold)
    definition = os.fspath(definition) if isinstance(definition, os.PathLike) else definition
    if not isinstance(definition, str | None):
        raise InputError(f"a definition is named by text, not by {described(definition)}")
    rates = spellings_of(() if rates is None else rates)
    metrics = Metrics(load_rates(rates))
    bias = _definition(definition, kind, set or {}, metrics)
    metrics = Metrics(metrics.asked.values(), bias.averages.values())
    asked = asked_columns(
        named, cuts, thresholds, metrics, each_class=bool(each_class), marginals=bool(marginals)
    )
    requirements = read_requirements(require, metrics)
    check_needs(asked, one_of("--metric", metric, tuple(metrics)), requirements, reading)
    _check_pictures(report, plot)
    _check_inputs(bias, asked, metric, beliefs is not None)
    tnorms = {**Reader(imports).tnorms, **bias.tnorms}
    plan = AuditPlan(
        metrics,
        metric,
        _against(against, bias),
        _memberships(membership, bias),
        tnorms_of(logic, tnorms) if logic else bias.logics,
        bias,
        _belief_model(beliefs, bias),
        between("--confidence", confidence, 1, "try 0.95"),
        whole("--min-size", min_size, 0),
        _gate(gate, fail_under),
        requirements,
        _least_share(min_share),
        reading.get("favourable") == "negative",
    )
    bias.require_comparable(plan.against)
    for requirement in requirements:
        refuse_foregone(requirement, metrics, plan.logics, timeout)
    plan = _with_default_membership(plan, timeout)
    verdicts = _verify(plan, timeout, progress) if bias.is_own else []
    progress(0, 1, "reading the table")
    with open_table(table, asked.wanted, reading, PredictionOptions) as opened:
        columns, cells = _read(opened, asked.as_spelled_in(opened), plan)
        sha256 = opened.file.sha256() if opened.file and report is not None else None
    title = "the arrays" if is_arrays else opened.name
    findings = run_audit(title, opened, columns, cells, plan, verdicts, progress)
    refuse_empty_pass(findings, timeout)
    outcome = Audit(findings, verbose=bool(verbose))
    progress(0, 1, "writing the results")
    if report is not None:
        from bl_verify.fairness.audit.report import AuditRecord, audit_page

        is_fitted = not isinstance(beliefs, str | os.PathLike | None)
        given: dict[str, Any] = {"import": imports, "definition": definition, "kind": kind}
        given["rate"] = rates
        given["beliefs"] = "a model fitted in Python" if is_fitted else beliefs
        verdicts = verdicts or _verify(plan, timeout, progress)
        save(report, audit_page(findings, AuditRecord(sha256, opened.reading, given, verdicts)))
    if plot is not None:
        from bl_verify.display.figures import default_style, save_figure

        with default_style():
            save_figure(outcome.figure(), plot)
    if write_groups is not None:
        write_csv(write_groups, *group_table(findings))
    return outcome


def _read(table: Table, columns: Columns, plan: AuditPlan) -> tuple[Columns, AuditCells]:
    if (cells := tally_cells(table, columns)) is None:
        from bl_verify.fairness.audit.row_cells import cells_of_rows

        cells = cells_of_rows(table, columns)
    columns, metrics = columns._replace(has_chances=cells.has_chances), plan.metrics
    required = (name for of in plan.requirements for name in of.measures.values())
    used = (plan.metric, *required, *metrics.asked, *plan.definition.rates)
    needs = {name: metrics[name].needs for name in used if name in metrics.rates}
    needs |= {f"`{show(term, 80)}`": of.needs for term, of in plan.definition.averages.items()}
    for measure, roles in needs.items():
        if "score" in roles and not cells.has_chances:
            cause = f"{measure} needs chances, and {quoted(str(columns.score))} is not within [0,1]"
            raise InputError(cause, Place(table.name), "give the model's probabilities as --score")
    return columns, cells


def _check_inputs(bias: BiasDefinition, columns: Columns, metric: str, believed: bool) -> None:
    if {"fpr", "fnr"}.intersection(bias.rates) and columns.label is None:
        cause = f"`{bias.item.name}` uses error rates, which need the true classes"
        raise InputError(cause, bias.item.place, "give --label COL")
    require_columns(columns, f"`{bias.item.name}`", bias.needs(columns.metrics))
    if columns.metrics[metric].is_signed and (believed or "rate" in bias.inputs.values()):
        user = "a belief model" if believed else f"`{bias.item.name}`"
        cause = f"{user} takes two rates from 0 to 1, and {metric} may be negative"
        raise InputError(cause, hint=f"use another metric, or require a bound on `{metric}_gap`")


def _least_share(given: Number) -> Fraction:
    is_percent = isinstance(given, str) and given.strip().endswith("%")
    try:
        share = exact_truth_value("min_share", number(str(given), "point") if is_percent else given)
    except InputError:
        share = None
    if share is None or share > Fraction(1, 2):
        cause = (
            f"{option_name('--min-share')} must be a share from 0 to 0.5, not {quoted(str(given))}"
        )
        raise InputError(cause, hint="write 2% as 0.02; above 0.5, no two groups would be left")
    return share


def _check_pictures(report: FilePath | None, plot: FilePath | None) -> None:
    if report is not None:
        extras.require("plot", "--report")
    if plot is not None:
        from bl_verify.display.figures import picture_format

        picture_format(plot)


def _definition(
    spelling: str | None,
    kind: FairnessKind | None,
    settings: Mapping[str, Number],
    metrics: Metrics,
) -> BiasDefinition:
    if kind is not None:
        one_of("--kind", kind, ("bias", "imbalance", "factor"))
    if spelling is not None:
        return load_definition(spelling, kind, settings, metrics)
    if settings or kind:
        flag = "--set" if settings else "--kind"
        raise InputError(
            f"{flag} has no definition to apply to", hint="give --definition FILE.bl:NAME"
        )
    return worst_case()


def _verify(plan: AuditPlan, timeout: float, progress: Progress) -> list[Result]:
    from bl_verify.claims.runner.execution import seconds_allowed
    from bl_verify.claims.standard_form.classification import classify

    item, results = plan.definition.as_run(plan.beliefs is not None), []
    for done, logic in enumerate(plan.logics):
        progress(done, len(plan.logics), f"verifying the definition in {logic}")
        results.append(classify(item, logic, seconds_allowed(timeout)))
    return results


def _group_name(given: object) -> str:
    """An intersection may be given as a tuple of values, as pandas gives it."""
    return name_of(list(map(str, given))) if isinstance(given, tuple) else str(given)


def _against(given: object, bias: BiasDefinition) -> str:
    """A definition that says whom it compares with would be another rule with anyone else."""
    name, own = _group_name(given), bias.item.against
    if own is None:
        return name
    if given is not _REST and name.removeprefix("rate:") != own:
        cause = f"`{bias.item.name}` is stated `against {own}`, not against `{name}`"
        hint = "leave out --against, or copy the item into a file of your own without that line"
        raise InputError(cause, bias.item.place, hint)
    return own if own == "rest" else f"rate:{own}"


def _memberships(
    given: Number | Mapping[Any, Number] | None, bias: BiasDefinition
) -> dict[str | None, Fraction | None]:
    """None stands for a group's share."""
    by_group: Any = given if hasattr(given, "items") else {None: given}
    memberships = {
        None if name is None else _group_name(name): (
            None if value == "share" else exact_truth_value("membership", value)
        )
        for name, value in by_group.items()
        if value is not None
    }
    if set(memberships.values()) - {None}:
        _require_input(bias, "membership", "--membership")
    return memberships


def _with_default_membership(plan: AuditPlan, timeout: float) -> AuditPlan:
    """Every group counts in full, unless the definition is about shares."""
    by_shares = plan.definition.is_about_shares(plan.logics, plan.ties, timeout)
    return plan._replace(
        membership={None: None if by_shares else Fraction(1), **plan.membership},
        by_shares=by_shares,
        keeps_shares=by_shares and None not in plan.membership,
    )


def _belief_model(given: FilePath | Beliefs | None, bias: BiasDefinition) -> BeliefModel | None:
    if given is None:
        return None
    from bl_verify.fairness.belief_model import load_beliefs

    _require_input(bias, "discrimination", "--beliefs")
    if isinstance(given, str | os.PathLike):
        return load_beliefs(given)
    if not hasattr(given, "_fit"):
        raise InputError(f"beliefs are a file or come from `fit_beliefs`, not {described(given)}")
    return given._fit.model


def _require_input(bias: BiasDefinition, field: str, flag: str) -> None:
    if field not in bias.inputs.values():
        cause = f"`{bias.item.name}` states its own {field}, so {flag} would have no effect"
        raise InputError(cause, bias.item.place, f"leave out {flag}")


def _gate(aggregate: str, minimum: Number | None) -> Gate | None:
    one_of("--gate", aggregate, tuple(AGGREGATES))
    if minimum is not None:
        return Gate(aggregate, exact_truth_value(option_name("--fail-under"), minimum))
    if aggregate != "fair":
        raise InputError("--gate has no level to hold", hint="give --fail-under X too")
    return None
