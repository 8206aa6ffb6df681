"""What `audit` returns: text, JSON, a page, a picture, or a table of the groups."""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from bl_verify.display.sections import Section, Sectioned, as_html
from bl_verify.fairness.audit import text as audit_text
from bl_verify.fairness.audit.columns import Columns
from bl_verify.fairness.audit.extremes import Estimate, Extremes, Spread
from bl_verify.fairness.audit.findings import Findings, GroupAudit
from bl_verify.fairness.audit.rates import RATES, NoValue
from bl_verify.fairness.audit.requirements import ODDS
from bl_verify.language.printer import show

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

_PER_LOGIC = ("discrimination", "bias", "fair")


class Audit(Sectioned):
    """The outcome of an audit. Its attributes are those parts of `to_dict()`."""

    def __init__(self, findings: Findings, verbose: bool = False) -> None:
        self._findings, self._verbose = findings, verbose

    @property
    def exit_code(self) -> int:
        """1 if `require` or `fail_under` is not met; 3 if verifying the definition timed out."""
        if self._findings.failing or not all(self._findings.held):
            return 1
        return 3 if self._findings.is_undecided else 0

    @property
    def rows(self) -> int:
        return self._findings.rows

    @property
    def notes(self) -> list[str]:
        """Sentences on rows that were left out, and on other reasons for care."""
        return list(self._findings.notes)

    @property
    def groups(self) -> dict[str, dict[str, Any]]:
        columns = self._findings.columns
        return {group.comparison.name: _group(group, columns) for group in self._findings.groups}

    @property
    def extremes(self) -> dict[str, dict[str, Any]]:
        """For each rate: its lowest and highest groups, their ratio and gap, and the intervals."""
        return {name: _extremes(of) for name, of in self._findings.extremes.items()}

    @property
    def requirements(self) -> list[dict[str, Any]]:
        each = zip(self._findings.plan.requirements, self._findings.held, strict=True)
        return [{"condition": requirement.text, "holds": holds} for requirement, holds in each]

    @property
    def strata(self) -> dict[str, Audit]:
        """With `within`, each stratum's own audit."""
        return {name: Audit(of, self._verbose) for name, of in self._findings.strata.items()}

    @property
    def overall(self) -> dict[str, dict[str, float | None]]:
        return {logic: _numbers(values) for logic, values in self._findings.overall.items()}

    def to_dict(self) -> dict[str, Any]:
        findings, plan = self._findings, self._findings.plan
        gate = plan.gate and {
            "aggregate": plan.gate.aggregate,
            "fail_under": float(plan.gate.minimum),
            "failing": findings.failing,
        }
        strata = {name: stratum.to_dict() for name, stratum in self.strata.items()}
        return {
            "rows": self.rows,
            "rows_left_out": findings.left_out,
            "metric": plan.metric,
            "favourable": "negative" if plan.favours_negative else "positive",
            "compared_with": str(findings.against),
            "confidence": plan.confidence,
            "groups": self.groups,
            "extremes": self.extremes,
            "equalized_odds": _odds(findings.estimates.get(ODDS)),
            "overall": self.overall,
            "overall_undefined": _reasons({n: of["fair"] for n, of in findings.overall.items()}),
            "overall_at_most": {logic: _numbers(of) for logic, of in findings.at_most.items()},
            "definition": {
                "name": plan.definition.item.name,
                "bias": show(plan.definition.bias, 10_000),
                "set": {name: str(value) for name, value in plan.definition.settings.items()},
                "beliefs": plan.beliefs is not None,
                "results": [result.to_dict() for result in findings.verdicts],
            },
            "gate": gate,
            "requirements": self.requirements,
            **({"strata": strata} if strata else {}),
            "ok": self.ok,
            "notes": self.notes,
        }

    def to_frame(self) -> DataFrame:
        """A pandas frame of every figure, indexed by group; with `within`, by stratum and group."""
        from pandas import DataFrame

        header, rows = group_table(self._findings)
        cells = [[math.nan if cell is None else cell for cell in row] for row in rows]
        return DataFrame(cells, columns=header).set_index(header[: header.index("group") + 1])

    def figure(self) -> Figure:
        """Rates with their intervals, ROC curves if there are scores, and bias by logic."""
        from bl_verify.fairness.audit.figure import draw

        return draw(self._findings)

    def _sections(self) -> list[Section]:
        return audit_text.sections(self._findings, self._verbose)


def audit_page(findings: Findings) -> str:
    from bl_verify.display.figures import default_style, embed
    from bl_verify.display.page import page
    from bl_verify.fairness.audit.figure import draw

    opening, rest = audit_text.page_sections(findings)
    with default_style():
        picture = embed(draw(findings), "Rates with intervals, ROC curves, and bias by logic")
    return page("Fairness audit", as_html(opening), picture, as_html(rest))


def group_table(findings: Findings) -> tuple[list[str], list[list[object]]]:
    """A header, and one flat row for each group; with strata, for each group of each."""
    parts = [({"stratum": name}, part) for name, part in findings.strata.items()]
    rows = [
        start | _flat(name, group)
        for start, part in parts or [({}, findings)]
        for name, group in Audit(part).groups.items()
    ]
    return list(rows[0]), [list(row.values()) for row in rows]


def _flat(name: str, group: dict[str, Any]) -> dict[str, Any]:
    row = {"group": name} | {k: v for k, v in group.items() if not isinstance(v, dict)}
    for rate, ends in group["intervals"].items():
        row[f"{rate}_low"], row[f"{rate}_high"] = ends or (None, None)
    return row | {f"{key}_{logic}": v for key in _PER_LOGIC for logic, v in group[key].items()}


def _extremes(extremes: Extremes) -> dict[str, Any]:
    spread, others = extremes
    if isinstance(spread, Spread):
        return _spread(spread)
    keys = "lowest", "highest", "ratio", "gap", "ratio_interval", "gap_interval"
    why = {"undefined": spread.reason, "among_defined": others and _spread(others)}
    return dict.fromkeys(keys) | why


def _spread(spread: Spread) -> dict[str, Any]:
    return {
        "lowest": spread.lowest,
        "highest": spread.highest,
        "ratio": float(spread.ratio),
        "gap": float(spread.gap),
        "ratio_interval": list(spread.ratio_interval),
        "gap_interval": list(spread.gap_interval),
    }


def _odds(found: Estimate | NoValue | None) -> dict[str, Any] | None:
    if isinstance(found, Estimate):
        return {"gap": float(found.value), "gap_interval": list(found.interval)}
    return found and {"gap": None, "gap_interval": None, "undefined": found.reason}


def _numbers(values: Mapping[str, Fraction | float | NoValue]) -> dict[str, float | None]:
    return {key: None if isinstance(v, NoValue) else float(v) for key, v in values.items()}


def _reasons(values: Mapping[str, object]) -> dict[str, str]:
    return {key: value.reason for key, value in values.items() if isinstance(value, NoValue)}


def _group(group: GroupAudit, columns: Columns) -> dict[str, Any]:
    found = group.comparison
    measures = {**found.own, **found.between}
    memberships = {assessment.membership for assessment in group.assessments.values()}
    fuzzy = {
        key: {logic: getattr(assessment, key) for logic, assessment in group.assessments.items()}
        for key in _PER_LOGIC
    }
    # A definition's own membership may differ by logic, and is then no one number.
    membership = memberships.pop() if len(memberships) == 1 else NoValue("it depends on the logic")
    measures["membership"] = membership
    effective = RATES["positive_rate"].size(found.sample.used)
    return {
        "n": found.sample.used.rows,
        **({} if columns.weight is None else {"effective_n": effective}),
        "too_small": group.too_small,
        **_numbers(measures),
        **{key: _numbers(values) for key, values in fuzzy.items()},
        "intervals": {name: ends and list(ends) for name, ends in group.intervals.items()},
        "rows_used": {name: found.sample.behind(name).rows for name in columns.measures},
        "comparison": {"n": found.other_sample.used.rows, **_numbers(found.other)},
        "values": dict(zip(columns.group, found.values, strict=True)),
        "undefined": _reasons(measures) | {k: _reasons(v) for k, v in fuzzy.items() if _reasons(v)},
    }
