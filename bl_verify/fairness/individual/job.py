"""`individual`: the pairs of people whom predictions treat unfairly."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Unpack

import numpy as np

from bl_verify.base.errors import InputError
from bl_verify.base.progress import Progress, silent
from bl_verify.fairness.arguments import between, whole
from bl_verify.fairness.attributes.columns import (
    attribute_of,
    categorical_columns,
    require_apart,
    require_distinct,
    require_one_spelling,
)
from bl_verify.fairness.defaults import numpy_defaults
from bl_verify.fairness.individual import awareness, people
from bl_verify.fairness.individual.merit import by_label, never_favoured
from bl_verify.fairness.individual.outcome import PairChecks, People
from bl_verify.fairness.individual.pairs import PairCheck
from bl_verify.fairness.tables.names import listed, quoted
from bl_verify.fairness.tables.reading import ReadingOptions, one_of, texts
from bl_verify.fairness.tables.rows import Rows, read_rows
from bl_verify.fairness.tables.scores import require_both_sides
from bl_verify.fairness.tables.table import Table, open_table
from bl_verify.fairness.tensors import as_numpy

MOST_PAIRS_LISTED = 1_000


@numpy_defaults()
def individual(
    table: object,
    *,
    prediction: str,
    features: str | Iterable[str] = (),
    categorical: str | Iterable[str] = (),
    weight: Mapping[str, float] | None = None,
    distance: str = "euclidean",
    distances: object = None,
    scale: float = 1.0,
    label: str | None = None,
    merit: str | None = None,
    lower_is_better: bool = False,
    id: str | None = None,
    tolerance: float = 0.0,
    top: int = 10,
    progress: Progress | None = None,
    **reading: Unpack[ReadingOptions],
) -> PairChecks:
    """Check every pair of rows, and list the `top` worst for each constraint.

    Fairness through awareness: predictions differ by at most `scale` times a distance. That is
    the `distance` between rows in their `features`, each times its `weight`; or it is given by
    `distances`, a matrix or a table of `first`, `second` and `distance` that names rows by `id`.

    Weakly meritocratic fairness: with `label`, people of one label have equal chances, and no
    negative has a higher chance than a positive. With `merit`, no one is favoured over a person
    of more merit; `lower_is_better` says that a lower prediction is the favour.
    """
    features, progress = texts(features), progress or silent
    _check_notions(features, distances, label, merit)
    if (weight or categorical or distance != "euclidean") and not features:
        raise InputError("--weight, --categorical and --distance need --features")
    if scale != 1 and not features and distances is None:
        raise InputError("--scale needs --features or --distances")
    if lower_is_better and merit is None:
        raise InputError("--lower-is-better needs --merit", hint="the other checks are symmetric")
    if lower_is_better and reading.get("favourable") == "positive":
        raise InputError("--lower-is-better and --favourable positive exclude each other")
    lower_is_better = lower_is_better or reading.get("favourable") == "negative"
    one_of("--distance", distance, awareness.DISTANCES)
    scale, top = between("--scale", scale), whole("--top", top, 1, MOST_PAIRS_LISTED)
    tolerance = 0.0 if tolerance == 0 else between("--tolerance", tolerance, 1, "or 0, for none")
    progress(0, 1, "reading the table")
    with open_table(table, [prediction, *features, label, merit, id], reading) as opened:
        label, merit, id = (None if n is None else opened.column(n) for n in (label, merit, id))
        columns, prediction = opened.columns(features), opened.column(prediction)
        require_apart({"--prediction": prediction, "--id": id}, "--features", columns)
        weights = _weights(opened, columns, weight or {}, scale)
        rows = _read(opened, prediction, columns, texts(categorical), label, merit, id)
        _require_own_rows(rows, {prediction, id}, [columns or distances, label, merit])
        names, named_by = people.names_of(opened, rows, id), "id" if id else opened.unit
    chances, checks = rows.prediction, dict[str, PairCheck]()
    if columns:
        attributes = [attribute_of(rows, name, name) for name in columns]
        checks["awareness"] = awareness.on_all_pairs(
            chances, attributes, weights, distance, tolerance, top, progress
        )
    elif distances is not None:
        first, second, apart, rounding = _given_pairs(distances, rows, id, reading)
        checks["awareness"] = awareness.on_given_pairs(
            chances, first, second, scale * apart, tolerance, top, rounding
        )
    if label is not None:
        checks |= by_label(chances, rows.binary[label], tolerance, top)
    merits = None if merit is None else rows.numeric[merit]
    if merits is not None:
        favour = -chances if lower_is_better else chances
        checks["merit"] = never_favoured(favour, merits, tolerance, top)
    if not any(check.pairs for check in checks.values()):
        raise InputError("there is no pair of rows to compare, so nothing was checked")
    if "merit" in checks and not checks["merit"].pairs:
        cause = f"everyone has the same {quoted(str(merit))}, so the check of merit cannot fail"
        raise InputError(cause, hint="use a column that varies")
    return PairChecks(checks, People(named_by, names, chances, merits), tolerance, rows.notes)


def _check_notions(
    features: Sequence[str], distances: object, label: object, merit: object
) -> None:
    if features and distances is not None:
        raise InputError("--features and --distances exclude each other", hint="give one")
    if not features and distances is None and label is None and merit is None:
        hint = "give --features or --distances for awareness, or --label or --merit for merit"
        raise InputError("nothing to check", hint=hint)


def _require_own_rows(rows: Rows, shared: set[str | None], notions: list[object]) -> None:
    """A check must not lose rows for lack of a column that only another check needs."""
    own = [column for column in rows.dropped_for if column not in shared]
    if own and sum(notion is not None for notion in notions) > 1:
        cause = f"rows with no value in {listed(own)} would be left out of the other checks too"
        raise InputError(cause, hint="run each check on its own, or remove those rows first")


def _weights(
    table: Table, columns: Sequence[str], given: Mapping[str, float], scale: float
) -> list[float]:
    weights = dict.fromkeys(columns, 1.0)
    for name, value in given.items():
        if table.column(name) not in weights:
            raise InputError(f"--weight names {quoted(name)}, which is not in --features")
        weights[table.column(name)] = between(f"the weight of {quoted(name)}", value)
    return [between("a weight times --scale", scale * value) for value in weights.values()]


def _read(
    table: Table,
    prediction: str,
    features: Sequence[str],
    categorical: Sequence[str],
    label: str | None,
    merit: str | None,
    id: str | None,
) -> Rows:
    categorical = categorical_columns(table, categorical, features)
    require_apart({"--merit": merit}, "--categorical", categorical)
    inferred = [name for name in features if name not in categorical]
    rows = read_rows(
        table,
        categorical=[*categorical, *texts(id)],
        inferred=inferred,
        binary=texts(label),
        numeric=texts(merit),
        prediction=prediction,
    )
    require_both_sides(table, rows.one_sided)
    require_one_spelling(table, rows, features, categorical)
    if id is not None:
        require_distinct(table, rows, id)
    return rows


def _given_pairs(
    distances: object, rows: Rows, id: str | None, reading: ReadingOptions
) -> people.GivenPairs:
    distances = as_numpy(distances)
    if isinstance(distances, np.ndarray | list | tuple):
        return people.from_matrix(distances, rows.kept)
    if id is None:
        raise InputError("--distances names people, but no column does", hint="give --id COL")
    same = ReadingOptions(decimal=reading.get("decimal"), encoding=reading.get("encoding"))
    return people.from_table(distances, rows.categorical[id], same, rows.notes)
