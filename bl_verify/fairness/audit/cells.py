"""A table's rows, counted by cell: a combination of a stratum and a group.

The table is read once. Its cells are counted for each alternative and each class, and every audit
of a part pools them.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import TYPE_CHECKING, Any, NamedTuple

from bl_verify.base.errors import InputError, Place
from bl_verify.fairness.audit.columns import Columns
from bl_verify.fairness.audit.counts import Counts, Roles, Sums, added
from bl_verify.fairness.audit.samples import AuditSample, usable
from bl_verify.fairness.tables.bins import Ranges
from bl_verify.fairness.tables.categories import in_order, too_many_groups
from bl_verify.fairness.tables.table import Table
from bl_verify.fairness.tables.tally import Tally, tally, tally_scores
from bl_verify.fairness.tables.thresholds import ScoreCut

if TYPE_CHECKING:
    from numpy.typing import NDArray

MOST_GROUPS = 10_000
MOST_IN_ALL = 30_000
# With more alternatives, arrays of the rows are quicker.
_MOST_TALLIED = 20

# A value for each column of `Columns.categories`; None where `--missing drop` found none.
Key = tuple[str | None, ...]


class Scored(NamedTuple):
    """For each row: the index of its cell or group, its label, its score and its weight."""

    group: NDArray[Any]
    label: NDArray[Any]
    score: NDArray[Any]
    weight: NDArray[Any] | None
    # Whether every score of the table lies in [0,1].
    are_chances: bool

    def only(self, rows: NDArray[Any]) -> Scored:
        weight = None if self.weight is None else self.weight[rows]
        columns = self.group[rows], self.label[rows], self.score[rows], weight
        return Scored(*columns, self.are_chances)


class Counted(NamedTuple):
    """Each cell's rows under one alternative. `gaps` has the rows that lack each column.

    With `classes`, the samples say only whether a prediction is right. `untied` has the same rows,
    with those that tie at the median as negative.
    """

    samples: dict[Key, AuditSample]
    gaps: dict[str, int]
    classes: dict[str, Counted]
    cut: ScoreCut | None = None
    untied: Counted | None = None


class AuditCells(NamedTuple):
    """`orders` has each column's values in order, and `ranges` the numbers in their bins."""

    keys: list[Key]
    alternatives: dict[str, Counted]
    orders: list[list[str]]
    notes: list[str]
    ranges: dict[str, Ranges]
    scored: Scored | None = None
    has_chances: bool = True


def tally_cells(table: Table, columns: Columns) -> AuditCells | None:
    """With no arrays of the rows. None if that cannot be done, as for weights."""
    numbers = columns.score or columns.value or columns.weight or columns.bins
    if numbers or columns.each_class or table.reading.probabilities:
        return None
    if len(columns.alternatives) > _MOST_TALLIED:
        return None
    label, width = [] if columns.label is None else [columns.label], len(columns.categories)
    if thresholds := list(columns.thresholds.values()):
        counted = tally_scores(table, columns.categories, label, columns.predictions, thresholds)
        first, labels_at = width + len(label), width
    else:
        binary = [*columns.predictions, *label]
        counted = tally(table, columns.categories, binary, *columns.predictions)
        first, labels_at = width, width + len(columns.predictions)
    if counted is None:
        return None
    keys = list(dict.fromkeys(key[:width] for key in counted.keys))
    check_count(table, columns, len(keys))
    check_work(table, columns, keys)
    orders = [
        in_order(table, column, set(names) - {None})
        for column, names in zip(columns.categories, zip(*keys, strict=True), strict=True)
    ]
    alternatives = {}
    for at, (name, of) in enumerate(columns.alternatives.items()):
        only, place = columns.only(of), {"prediction": first + at, "label": labels_at}
        cut, untied = counted.cuts[at] if counted.cuts else None, None
        if cut and cut.splits_a_tie:
            above = first + len(counted.cuts) + at
            untied = _counted(table, only, place | {"prediction": above}, counted)
        alternatives[name] = _counted(table, only, place, counted)._replace(cut=cut, untied=untied)
    return AuditCells(keys, alternatives, orders, counted.notes, {})


def _counted(table: Table, columns: Columns, place: dict[str, int], counted: Tally) -> Counted:
    """`place` says where in a key each role's value is."""
    roles, width = columns.roles, len(columns.categories)
    places = [place[role] for role in roles]
    merged = Counter[tuple[Any, ...]]()
    for key, rows in (counted.counts | counted.partial).items():
        merged[(*key[:width], *(key[at] for at in places))] += rows
    sums: dict[Key, dict[Roles, list[Sums]]] = defaultdict(lambda: defaultdict(list))
    gaps = Counter[str]()
    for key, rows in merged.items():
        known = {role: of for role, of in zip(roles, key[width:], strict=True) if of is not None}
        predicted, positive = known.get("prediction", 0), known.get("label", 0)
        found = Sums(rows, rows * predicted, rows * positive, rows * predicted * positive)
        sums[key[:width]][usable(known, roles, columns.metrics)].append(found)
        each = zip([*columns.categories, *roles.values()], key, strict=True)
        gaps.update({column: rows for column, value in each if value is None})
    samples = {
        key: sample_of(table, columns, {roles: _unweighted(parts) for roles, parts in of.items()})
        for key, of in sums.items()
    }
    return Counted(samples, gaps, {})


def _unweighted(parts: list[Sums]) -> Counts:
    sums = added(parts)
    return Counts(int(sums.rows), sums, sums)


def sample_of(table: Table, columns: Columns, parts: dict[Roles, Counts]) -> AuditSample:
    return AuditSample(parts, columns.metrics, table.reading.favourable == "negative")


def check_count(table: Table, columns: Columns, groups: int) -> None:
    if groups > MOST_GROUPS:
        raise too_many_groups(table, columns.categories, groups, MOST_GROUPS)


def check_work(table: Table, columns: Columns, keys: Collection[Key], classes: int = 0) -> None:
    """Refuse too many groups in all the audits together, before any is counted."""
    width = len(columns.within)
    alone = [slice(at, at + 1) for at in range(width, len(columns.categories))]
    groups = sum(
        len({(key[:strata], key[part]) for key in keys})
        for part in (slice(width, None), *(alone if columns.marginals else ()))
        for strata in {0, width}
    )
    if (in_all := groups * len(columns.alternatives) * (1 + classes)) > MOST_IN_ALL:
        cause = (
            f"the alternatives, classes, marginals and strata have {in_all:,} groups in all; "
            f"the limit is {MOST_IN_ALL:,}"
        )
        raise InputError(cause, Place(table.name), "ask for fewer of them in one run")
