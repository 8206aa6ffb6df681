from __future__ import annotations

from typing import Any

import click

from bl_verify.cli import options
from bl_verify.cli.expressions import TakesExpression
from bl_verify.cli.progress import progress


@click.command(
    "bound",
    short_help="Find a formula's least and greatest value.",
    cls=TakesExpression,
)
@click.argument("expression", metavar="EXPR")
@options.assume
@options.real
@options.event
@options.random
@click.option("--in-terms-of", metavar="NAME", help="Give the bounds as formulas in this variable.")
@options.logic
@options.size
@options.each_size
@options.imports
@options.timeout
@options.output_format
def command(output_format: str, **given: Any) -> None:
    """Find a formula's exact infimum and supremum, and prove that no bound is better.

    The default logics are Godel, Product, Lukasiewicz and BL.
    """
    options.warm_up_solver()
    from bl_verify.claims.bound.job import bound

    with progress() as update:
        results = bound(**given, progress=update)
    options.finish(results, output_format)
