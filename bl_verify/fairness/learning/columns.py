"""From a table's columns to the features of a trained mixture."""

from __future__ import annotations

import numpy as np

from bl_verify.base.errors import did_you_mean
from bl_verify.base.flags import switch
from bl_verify.fairness.attributes.cells import Attribute
from bl_verify.fairness.attributes.columns import attribute_of, require_distinct
from bl_verify.fairness.learning.mixture import Mixture
from bl_verify.fairness.tables.categories import respelled
from bl_verify.fairness.tables.names import listed, loose, quoted
from bl_verify.fairness.tables.rows import Rows, read_rows
from bl_verify.fairness.tables.table import Table


def read_features(
    table: Table,
    mixture: Mixture,
    allow_unseen: bool,
    id: str | None = None,
    keep_nan: bool = False,
) -> tuple[list[Attribute], Rows]:
    """The columns that a mixture needs, each read as it was in training, and that of `id`."""
    spelling = {name: table.column(name) for name in mixture.columns}
    texts = [spelling[name] for name, is_text in mixture.columns.items() if is_text]
    rows = read_rows(
        table,
        categorical=texts if id is None else dict.fromkeys([*texts, id]),
        numeric=[spelling[name] for name, is_text in mixture.columns.items() if not is_text],
        keep_nan=keep_nan,
        doubting=False,
    )
    if id is not None:
        require_distinct(table, rows, id)
    features = []
    for name, column in spelling.items():
        feature = attribute_of(rows, column, name)
        if isinstance(feature.levels, tuple):
            known = [t.category for t in mixture.terms if t.column == name and t.category]
            # The code 1 may have become 1.0, and `white` `White`.
            names = respelled(respelled(feature.levels, known), known, loose)
            merged, codes = np.unique(np.array(names, object), return_inverse=True)
            feature = Attribute(name, codes[feature.codes], tuple(merged))
            _account_for_unseen(table, rows, feature, known, allow_unseen)
        features.append(feature)
    return features, rows


def _account_for_unseen(
    table: Table, rows: Rows, feature: Attribute, known: list[str], allowed: bool
) -> None:
    unseen = set(map(str, feature.levels)) - set(known)
    if not unseen:
        return
    row = int(np.array([level in unseen for level in feature.levels])[feature.codes].argmax())
    first = str(feature.levels[feature.codes[row]])
    names = listed([first, *sorted(unseen - {first})], 5)
    cause = f"column {quoted(feature.name)} holds {names}, which the model never saw"
    if not allowed:
        hint = (
            f"{did_you_mean(first, known) or f'it knows {listed(known, 5)}.'} To count such a row "
            f"as in none of the known categories, give {switch('allow_unseen', True)}"
        )
        raise table.error_at(int(np.flatnonzero(rows.kept)[row]), cause, hint)
    rows.notes.append(f"{cause}; such a row counts as being in none of the known categories")
