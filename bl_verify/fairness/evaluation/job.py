"""`eval`: an expression's exact value, at a point or on a table."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from bl_verify.base.errors import InputError
from bl_verify.claims.eval import at_point, read_given
from bl_verify.claims.results.outcome import Evaluations
from bl_verify.language.arguments import Paths, Reader, Texts


def eval(
    expression: str,
    values: Mapping[str, object] | str | None = None,
    /,
    *,
    logic: Texts | None = None,
    real: Texts = (),
    imports: Paths = (),
    size: Mapping[str, int | str] | None = None,
    table: object = None,
    column: Mapping[str, str] | None = None,
    sample_weight: str | None = None,
    event: Texts = (),
    random: Texts = (),
    **named: object,
) -> Evaluations:
    """The exact value of an expression and of its subformulas; by default in the base logics.

    Values are fractions, integers, floats (read as printed) or text such as "1/3". Those of
    variables that the expression lacks are ignored, so a counterexample replays on any part.
    `size` gives the sizes of folds, as in {"n": 2}. A function is given as in {"M(1/2)": 0.3},
    with "M(_)" for everywhere else. `values` may also be a counterexample as it is printed. Its
    size and its t-norm then count, unless others are given.

    `Pr` and `mean` are taken over the rows of a `table`, which is any that `audit` reads, with the
    same keywords for how to read it. An event or a random variable is the column of its name, or
    as `column` says: {"C": "hired", "G": "sex = f"}.
    """
    own: dict[str, Any] = {"table": table, "column": column, "sample_weight": sample_weight}
    own |= {"event": event, "random": random}
    own = {keyword: of for keyword, of in own.items() if not _is_absent(of)}
    # A variable may have the name of one of these keywords.
    if own and (table is None or not _is_table(table)):
        for keyword in own.keys() & Reader(imports, real=real).undeclared(expression):
            named[keyword] = own.pop(keyword)
    if "table" in own:
        from bl_verify.fairness.evaluation.on_table import on_table, reading_among

        reading = reading_among(named)
        given = read_given(values, named, size, logic)
        return on_table(expression, given, imports, real, reading, **own)
    for keyword in ("column", "sample_weight"):
        if keyword in own:
            flag = f"--{keyword.replace('_', '-')}"
            raise InputError(f"{flag} has no table to apply to", hint="give --table FILE")
    reader = Reader(imports, real=real, **own)
    return at_point(expression, reader, read_given(values, named, size, logic))


def _is_absent(given: object) -> bool:
    return given is None or (isinstance(given, tuple) and not given)


def _is_table(given: object) -> bool:
    """Beyond doubt. A text may be a path, or a value such as "1/2"."""
    return isinstance(given, os.PathLike | Mapping) or hasattr(type(given), "columns")
