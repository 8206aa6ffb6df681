"""What `audit` returns: text, JSON, a page, a picture, or a table of the groups."""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from bl_verify.display.sections import Section, Sectioned
from bl_verify.fairness.audit.cautions import notes_with_parts, set_aside_note
from bl_verify.fairness.audit.columns import Columns
from bl_verify.fairness.audit.extremes import Estimate, Extremes, Spread
from bl_verify.fairness.audit.findings import Findings, GroupAudit
from bl_verify.fairness.audit.groups import PART_WORDS, PartKind, name_of
from bl_verify.fairness.audit.requirements import ODDS_GAP, ODDS_RATIO
from bl_verify.fairness.audit.values import NoValue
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
        if not self._findings.passes:
            return 1
        return 3 if self._findings.is_undecided else 0

    @property
    def rows(self) -> int:
        return self._findings.rows

    @property
    def notes(self) -> list[str]:
        """Sentences on rows that were left out, and on other reasons for care."""
        aside = set_aside_note(self._findings)
        return [*([aside] if aside else []), *notes_with_parts(self._findings)]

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
    def alternatives(self) -> dict[str, Audit]:
        """With several predictions or thresholds, each one's own audit."""
        return self._parts("alternatives")

    @property
    def classes(self) -> dict[str, Audit]:
        """With `each_class`, the audit of each class against the rest."""
        return self._parts("classes")

    @property
    def marginals(self) -> dict[str, Audit]:
        """With `marginals`, the audit by each group column alone."""
        return self._parts("marginals")

    @property
    def strata(self) -> dict[str, Audit]:
        """With `within`, each stratum's own audit."""
        return self._parts("strata")

    def _parts(self, kind: PartKind) -> dict[str, Audit]:
        parts = self._findings.parts.get(kind, {})
        return {name: Audit(of, self._verbose) for name, of in parts.items()}

    @property
    def accuracy(self) -> float | None:
        """Over the rows of all groups."""
        found = self._findings.of_everyone("accuracy")
        return float(found) if isinstance(found, Fraction) else None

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
        parts: dict[str, Any] = {
            kind: {name: part.to_dict() for name, part in self._parts(kind).items()}
            for kind in findings.parts
        }
        bins = {
            column: {name: {"least": low, "greatest": high} for name, (low, high) in of.items()}
            for column, of in findings.ranges.items()
        }
        own = {name: of.source for name, of in plan.metrics.asked.items() if of.source}
        return {
            "rows": self.rows,
            "rows_left_out": findings.left_out,
            "rows_without_group": findings.ungrouped,
            "threshold": findings.cut and findings.cut.threshold,
            **({"bins": bins} if bins else {}),
            "accuracy": self.accuracy,
            "metric": plan.metric,
            **({"rates": own} if own else {}),
            "favourable": "negative" if plan.favours_negative else "positive",
            "compared_with": str(findings.against),
            "confidence": plan.confidence,
            "min_share": float(plan.min_share),
            "groups_left_out": list(findings.set_aside),
            "groups": self.groups,
            "extremes": self.extremes,
            "equalized_odds": _odds(findings.estimates),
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
            **parts,
            "ok": self.ok,
            "notes": self.notes,
        }

    def to_frame(self) -> DataFrame:
        """A pandas frame of every figure, indexed by any parts and then by group."""
        from pandas import DataFrame

        header, rows = group_table(self._findings)
        cells = [[math.nan if cell is None else cell for cell in row] for row in rows]
        return DataFrame(cells, columns=header).set_index(header[: header.index("group") + 1])

    def figure(self) -> Figure:
        """Any parts side by side, rates with their intervals, any scores' curves, and bias."""
        from bl_verify.fairness.audit.figure import draw, panels

        return draw(panels(self._findings))

    def _sections(self) -> list[Section]:
        from bl_verify.fairness.audit.text import sections

        return sections(self._findings, self._verbose)


def group_table(findings: Findings) -> tuple[list[str], list[list[object]]]:
    """A header, and one flat row for each group of each audit that a gate would judge."""
    kinds = [kind for kind in PART_WORDS if kind in findings.kinds]
    rows = []
    for part in findings.judged:
        # With no name of their own: the intersections, and all classes together.
        place = {"classes": "(all)", "marginals": name_of(part.columns.group), **dict(part.address)}
        start = {PART_WORDS[kind]: place[kind] for kind in kinds}
        rows += [start | _flat(name, group) for name, group in Audit(part).groups.items()]
    return list(rows[0]), [list(row.values()) for row in rows]


def _flat(name: str, group: dict[str, Any]) -> dict[str, Any]:
    row = {"group": name} | {k: v for k, v in group.items() if not isinstance(v, dict | list)}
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
        "ratio": None if spread.ratio is None else float(spread.ratio),
        "gap": float(spread.gap),
        "ratio_interval": spread.ratio_interval and list(spread.ratio_interval),
        "gap_interval": spread.gap_interval and list(spread.gap_interval),
    }


def _odds(estimates: Mapping[str, Estimate | NoValue]) -> dict[str, Any] | None:
    if ODDS_GAP not in estimates:
        return None
    found: dict[str, Any] = {}
    for key, of in ("gap", estimates[ODDS_GAP]), ("ratio", estimates[ODDS_RATIO]):
        if isinstance(of, Estimate):
            found |= {key: float(of.value), f"{key}_interval": of.interval and list(of.interval)}
        else:
            found |= {key: None, f"{key}_interval": None, "undefined": of.reason}
    return found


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
    curve = [point._asdict() for point in found.reliability]
    effective = found.sample.used.effective_rows
    return {
        "n": found.sample.used.rows,
        **({} if columns.weight is None else {"effective_n": effective}),
        "too_small": group.too_small,
        "left_out": group.left_out,
        **_numbers(measures),
        **{key: _numbers(values) for key, values in fuzzy.items()},
        "intervals": {name: ends and list(ends) for name, ends in group.intervals.items()},
        "rows_used": {name: found.sample.behind(name).rows for name in columns.measures},
        "comparison": {"n": found.other_sample.used.rows, **_numbers(found.other)},
        **({} if columns.score is None else {"reliability": curve}),
        "values": dict(zip(columns.group, found.values, strict=True)),
        "undefined": _reasons(measures) | {k: _reasons(v) for k, v in fuzzy.items() if _reasons(v)},
    }
