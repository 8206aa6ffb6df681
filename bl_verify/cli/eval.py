from __future__ import annotations

import re
from typing import Any

import click

from bl_verify.cli import options
from bl_verify.cli.expressions import TakesExpression

# Words that are each NAME=VALUE have none of these.
_PRINTED = re.compile(r" = |, ?[^,=]+=|,$|^at |(?:refuted|ill-defined) in ")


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
@options.output_format
def command(
    expression: str,
    assignments: tuple[str, ...],
    output_format: str,
    **given: Any,
) -> None:
    """Compute an expression's exact value, and each subformula's.

    The values may be a counterexample as it is printed, such as 'X = 1/2, Y = 0'.
    """
    from bl_verify.claims.eval import eval as evaluate

    text = " ".join(assignments)
    values = text if _PRINTED.search(text) else options.assigned(assignments)
    evaluations = evaluate(expression, values, **given)
    options.finish(evaluations, output_format)
