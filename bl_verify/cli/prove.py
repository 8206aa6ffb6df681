from __future__ import annotations

from typing import Any

import click

from bl_verify.cli import options
from bl_verify.cli.expressions import TakesExpression
from bl_verify.cli.progress import progress


@click.command("prove", short_help="Prove or refute one claim.", cls=TakesExpression)
@click.argument("expression", metavar="EXPR")
@options.assume
@options.real
@options.event
@options.random
@options.logic
@options.sizes
@options.imports
@options.certify
@options.explain
@options.report
@options.write_population
@options.timeout
@options.output_format
def command(output_format: str, **given: Any) -> None:
    """Prove or refute one claim; by default in Godel, Product, Lukasiewicz and BL."""
    options.warm_up_solver()
    from bl_verify.claims.prove import prove

    with progress() as update:
        results = prove(**given, progress=update)
    options.finish(results, output_format)
