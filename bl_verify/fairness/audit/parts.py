"""The audit of a whole table: its own findings, with those of each stratum."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bl_verify.base.flags import for_caller
from bl_verify.base.progress import Progress, silent
from bl_verify.fairness.audit.cautions import cautions
from bl_verify.fairness.audit.columns import Columns
from bl_verify.fairness.audit.comparison import find_group, read_against
from bl_verify.fairness.audit.findings import AuditPlan, Findings, findings_of
from bl_verify.fairness.audit.groups import Groups, name_of
from bl_verify.fairness.tables.names import quoted

if TYPE_CHECKING:
    from bl_verify.claims.results.result import Result


def run_audit(
    table: str,
    columns: Columns,
    groups: Groups,
    plan: AuditPlan,
    verdicts: list[Result],
    progress: Progress,
) -> Findings:
    names = [name_of(values) for values in groups.samples]
    against = read_against(plan.against, names)
    given = {n if n is None else names[find_group(n, names)]: s for n, s in plan.membership.items()}
    plan = plan._replace(membership=given)

    def audited(title: str, part: Groups, progress: Progress) -> Findings:
        strata = {}
        for done, (name, stratum) in enumerate(part.strata.items()):
            progress(done, len(part.strata), name)
            strata[name] = audited(f"the stratum {quoted(name)}", stratum, silent)
        found = findings_of(title, columns, part, plan, against, progress)
        found = found._replace(strata=strata, verdicts=verdicts)
        return found._replace(notes=list(map(for_caller, found.notes + cautions(found))))

    return audited(table, groups, progress)
