from __future__ import annotations

from typing import Any

import click

from bl_verify.cli import options
from bl_verify.cli.expressions import TakesExpression


@click.command(
    "eval",
    short_help="Compute an expression's exact value.",
    cls=TakesExpression,
)
@click.argument("expression", metavar="EXPR")
@click.argument("assignments", metavar="NAME=VALUE...", nargs=-1)
@options.logic
@click.option("--size", multiple=True, metavar="NAME=N", help="A size for folds, such as n=2.")
@options.imports
@options.output_format
def command(
    expression: str,
    assignments: tuple[str, ...],
    size: tuple[str, ...],
    output_format: str,
    **given: Any,
) -> None:
    """Compute an expression's exact value, and each subformula's."""
    from bl_verify.claims.eval import eval as evaluate

    values, sizes = options.assigned(assignments), options.assigned(size)
    evaluations = evaluate(expression, values, size=sizes, **given)
    options.finish(evaluations, output_format)
