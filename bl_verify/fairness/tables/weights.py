"""Sample weights: how much each row counts. Only their proportions matter, and 0 is allowed."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from bl_verify.base.errors import InputError, Place
from bl_verify.fairness.tables.names import quoted
from bl_verify.fairness.tables.table import Table
from bl_verify.logic.populations import WEIGHT

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


def checked_weights(
    table: Table, column: str, values: NDArray[np.float64], kept: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """The weights of the rows kept. None may be negative, and some must be positive."""
    negative = kept & (values < 0)
    if negative.any():
        row = int(negative.argmax())
        cause = f"column {quoted(column)} holds {values[row]:.15g}, but a weight cannot be negative"
        raise table.error_at(
            row, cause, "mend the cell; a weight of 0 makes a row count for nothing"
        )
    weights = values[kept]
    if not weights.any():
        cause = f"every weight in column {quoted(column)} is 0"
        raise InputError(cause, Place(table.name), "leave out --sample-weight to count rows alike")
    return weights


def unused_weights(table: Table, weight: str | None, used: Collection[str | None]) -> list[str]:
    """A note, if the table starts as one of `--write-population` does and is read unweighted."""
    if weight is not None or not table.is_population or WEIGHT in used:
        return []
    return [f"each row counts once; to count it by its `{WEIGHT}`, give --sample-weight {WEIGHT}"]
