"""The audit of a whole table, with those of its parts: alternatives, classes, marginals and strata.

Alternatives and classes are ways to count the cells, and marginals and strata are ways to pool
them. So any of them combine, and each part is audited as a table of its own would be.
"""

from __future__ import annotations

from collections.abc import Mapping
from itertools import count
from typing import TYPE_CHECKING

from bl_verify.base.errors import InputError
from bl_verify.base.flags import for_caller
from bl_verify.base.progress import Progress, silent
from bl_verify.fairness.audit.cautions import cautions, gap_notes, tie_notes, unturned_notes
from bl_verify.fairness.audit.cells import AuditCells, Counted
from bl_verify.fairness.audit.columns import Columns
from bl_verify.fairness.audit.comparison import Against, find_group, read_against
from bl_verify.fairness.audit.findings import AuditPlan, Findings, findings_of
from bl_verify.fairness.audit.groups import Address, Grouping, grouping_of
from bl_verify.fairness.tables.bins import suggest_bins
from bl_verify.fairness.tables.categories import dropped_notes
from bl_verify.fairness.tables.names import quoted
from bl_verify.fairness.tables.table import Table
from bl_verify.fairness.tables.weights import unused_weights

if TYPE_CHECKING:
    from bl_verify.claims.results.result import Result


def run_audit(
    title: str,
    table: Table,
    columns: Columns,
    cells: AuditCells,
    plan: AuditPlan,
    verdicts: list[Result],
    progress: Progress,
) -> Findings:
    grouping = grouping_of(cells, columns)
    if not grouping.members or (columns.within and "strata" not in grouping.parts):
        dropped_notes(table, 0, 0, sorted(next(iter(cells.alternatives.values())).gaps))
    parts = _Parts(title, table, grouping, plan, verdicts, progress, cells)
    found = {
        name: parts.alternative(name, columns.only(columns.alternatives[name]), counted)
        for name, counted in cells.alternatives.items()
    }
    if len(found) == 1:
        [whole] = found.values()
    else:
        fullest = cells.alternatives[max(found, key=lambda name: found[name].rows)]
        whole = parts.alone((), columns, grouping, fullest._replace(cut=None), {})
        whole = whole._replace(parts={"alternatives": found})
    notes = cells.notes + unused_weights(table, columns.weight, columns.wanted)
    notes += unturned_notes(plan)
    for column, names in zip(columns.categories, cells.orders, strict=True):
        notes += suggest_bins(column, names)
    return whole._replace(notes=[*map(for_caller, notes), *whole.notes], ranges=cells.ranges)


class _Parts:
    def __init__(
        self,
        title: str,
        table: Table,
        grouping: Grouping,
        plan: AuditPlan,
        verdicts: list[Result],
        progress: Progress,
        cells: AuditCells,
    ) -> None:
        self._title, self._table, self._grouping = title, table, grouping
        self._verdicts, self._progress, self._done = verdicts, progress, count()
        self._against = read_against(plan.against, grouping.names)
        marginals = grouping.parts.get("marginals", {}).values()
        names = [*dict.fromkeys(name for of in (grouping, *marginals) for name in of.names)]
        memberships = {
            name if name is None else names[find_group(name, names)]: membership
            for name, membership in plan.membership.items()
        }
        self._plan = plan._replace(membership=memberships)
        each = (1 + len(counted.classes) for counted in cells.alternatives.values())
        self._audits = sum(each) * grouping.size + (len(cells.alternatives) > 1)

    def alternative(self, name: str, columns: Columns, counted: Counted) -> Findings:
        address: Address = (("alternatives", name),) if name else ()
        of_two = columns._replace(each_class=False)
        classes = {
            name: self._tree((*address, ("classes", name)), of_two, self._grouping, of, {})
            for name, of in counted.classes.items()
        }
        found = self._tree(address, columns, self._grouping, counted, classes)
        notes = gap_notes(self._table, found, counted.gaps) + tie_notes(found)
        if self._plan.is_gated and counted.cut:
            self._refuse_doubtful_cut(found, counted)
        return found._replace(notes=[*map(for_caller, notes), *found.notes])

    def _refuse_doubtful_cut(self, found: Findings, counted: Counted) -> None:
        from bl_verify.fairness.tables.scores import require_both_sides

        assert counted.cut is not None
        median, one_sided, tied, above = counted.cut
        require_both_sides(self._table, one_sided)
        if not counted.untied or not found.passes:
            return
        if not self._tree((), found.columns, self._grouping, counted.untied, {}).passes:
            cause = (
                f"{tied:,} rows of {quoted(found.columns.predictions[0])} are at its median, "
                f"{median:.15g}; the audit passes if they are positive, and fails if they are not"
            )
            hint = (
                f"give --threshold {median!r} to count them as positive, or --threshold {above!r} "
                "to count only the scores above the median"
            )
            raise InputError(cause, hint=hint)

    def _tree(
        self,
        address: Address,
        columns: Columns,
        grouping: Grouping,
        counted: Counted,
        classes: Mapping[str, Findings],
    ) -> Findings:
        """With marginals and strata. `classes` has each class's audit of the same groups."""
        parts = {
            kind: {
                name: self._tree(
                    (*address, (kind, name)),
                    columns,
                    part,
                    counted,
                    {each: of.parts[kind][name] for each, of in classes.items()},
                )
                for name, part in named.items()
            }
            for kind, named in grouping.parts.items()
        }
        found = self.alone(address, columns, grouping, counted, classes)
        found = found._replace(parts={**found.parts, **parts})
        return found._replace(notes=list(map(for_caller, cautions(found))))

    def alone(
        self,
        address: Address,
        columns: Columns,
        grouping: Grouping,
        counted: Counted,
        classes: Mapping[str, Findings],
    ) -> Findings:
        if self._audits > 1:
            done = min(next(self._done), self._audits - 1)
            self._progress(done, self._audits, address[-1][1] if address else "the whole table")
        found = findings_of(
            self._title,
            columns._replace(group=grouping.columns),
            grouping,
            counted,
            classes,
            self._plan,
            self._against_in(grouping),
            silent if self._audits > 1 else self._progress,
        )
        return found._replace(address=address, verdicts=self._verdicts)

    def _against_in(self, grouping: Grouping) -> Against:
        """In a marginal, a named intersection stands for its value in that column."""
        whole = self._grouping
        if self._against.name is None or grouping.columns == whole.columns:
            return self._against
        values = list(whole.members)[whole.names.index(self._against.name)]
        return self._against._replace(name=values[whole.columns.index(grouping.columns[0])])
