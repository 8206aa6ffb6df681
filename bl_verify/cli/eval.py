from __future__ import annotations

import re
from typing import Any

import click
from click.core import ParameterSource

from bl_verify.base.errors import InputError
from bl_verify.cli import options
from bl_verify.cli.expressions import TakesExpression
from bl_verify.cli.table_options import finish, sample_weight, table_options

# Words that are each NAME=VALUE have none of these.
_PRINTED = re.compile(r" = |, ?[^,=]+=|,$|^at |(?:refuted|ill-defined) in ")
_AT_A_POINT = {"logic", "real", "size", "imports", "event", "random"}


@click.command(
    "eval",
    short_help="Compute an expression's exact value.",
    cls=TakesExpression,
)
@click.argument("expression", metavar="EXPR")
@click.argument("assignments", metavar="NAME=VALUE...", nargs=-1)
@options.logic
@options.real
@options.size
@options.imports
@click.option("--table", metavar="FILE", help="The people for Pr and mean: a table, as for audit.")
@click.option(
    "--column",
    multiple=True,
    metavar="NAME=COL",
    help="Where a name comes from, if not from its own column: C=hired, G='sex = f' or "
    "Old='age >= 40'. May be repeated.",
)
@sample_weight
@options.event
@options.random
@table_options(predictions=False)
@options.output_format
def command(
    expression: str,
    assignments: tuple[str, ...],
    column: tuple[str, ...],
    output_format: str,
    **given: Any,
) -> None:
    """Compute an expression's exact value, and each subformula's.

    The values may be a counterexample as it is printed, such as 'X = 1/2, Y = 0'. With --table,
    `Pr(C | G)` and `mean(R | G)` are taken over its rows.
    """
    from bl_verify.fairness.evaluation.job import eval as evaluate

    text = " ".join(assignments)
    values = text if _PRINTED.search(text) else options.assigned(assignments)
    source = click.get_current_context().get_parameter_source
    given = {key: of for key, of in given.items() if source(key) is not ParameterSource.DEFAULT}
    given |= {"column": _columns(column)} if column else {}
    for key in sorted(given.keys() - _AT_A_POINT) if "table" not in given else ():
        cause = f"--{key.replace('_', '-')} has no table to apply to"
        raise InputError(cause, hint="give --table FILE")
    finish(evaluate(expression, values, **given), output_format)


def _columns(texts: tuple[str, ...]) -> dict[str, str]:
    for text in texts:
        if not re.match(r"[^=<>!]+=\s*\S", text):
            hint = "write the name in the expression first, as in C=hired or G='sex = f'"
            raise InputError(f"--column `{text}` gives no name a column", hint=hint)
    return options.assigned(texts)
