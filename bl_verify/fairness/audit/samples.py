"""A group's rows, and which of them each figure uses: those that have its columns."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from bl_verify.fairness.audit.counts import Counts, Roles, total
from bl_verify.fairness.audit.metrics import Metrics
from bl_verify.fairness.audit.values import NoValue

NO_ROW_LEFT = NoValue("every row lacks a value that it needs")
_UNUSED: Roles = frozenset()


def usable(roles: Iterable[str], given: Collection[str], metrics: Metrics) -> Roles:
    """Those of a row's columns that some figure can use. Where other columns are `given`, a row
    with a label alone says nothing of what is audited."""
    present = frozenset(roles)
    found = _UNUSED.union(*(needs for needs in metrics.needs if needs <= present))
    return _UNUSED if found == {"label"} and len(given) > 1 else found


class AuditSample(NamedTuple):
    """Rows by their `usable` columns. With `favours_negative`, the positive rate is that of the
    negative predictions. `outside` has the other groups' rows, if a rate reads them."""

    parts: Mapping[Roles, Counts]
    metrics: Metrics
    favours_negative: bool = False
    outside: AuditSample | None = None

    @property
    def used(self) -> Counts:
        """The rows behind any figure."""
        return _together([counts for roles, counts in self.parts.items() if roles])

    @property
    def present(self) -> Counts:
        """Those, and the rows that no figure can use."""
        return _together(list(self.parts.values()))

    def having(self, needs: Roles) -> Counts:
        counts = _together([counts for roles, counts in self.parts.items() if needs <= roles])
        return counts._replace(outside=self.outside.having(needs)) if self.outside else counts

    def behind(self, measure: str) -> Counts:
        counts = self.having(self.metrics[measure].needs)
        return counts.swapped() if self.favours_negative and measure == "positive_rate" else counts

    def is_lost(self, needs: Roles) -> bool:
        """Whether it has rows, and none with these columns."""
        return bool(self.parts) and not any(needs <= roles for roles in self.parts)

    def without(self, part: AuditSample) -> AuditSample:
        left = (
            (roles, counts.without(part.parts[roles]) if roles in part.parts else counts)
            for roles, counts in self.parts.items()
        )
        return self._replace(parts={roles: counts for roles, counts in left if counts.rows})

    def among(self, everyone: AuditSample) -> AuditSample:
        if not self.metrics.reads_outside:
            return self
        return self._replace(outside=everyone.without(self))


def pooled(samples: Iterable[AuditSample], metrics: Metrics) -> AuditSample:
    parts, favours_negative = defaultdict(list), False
    for sample in samples:
        favours_negative = sample.favours_negative
        for roles, counts in sample.parts.items():
            parts[roles].append(counts)
    together = {roles: _together(of) for roles, of in parts.items()}
    return AuditSample(together, metrics, favours_negative)


def _together(parts: list[Counts]) -> Counts:
    return parts[0] if len(parts) == 1 else total(parts)
