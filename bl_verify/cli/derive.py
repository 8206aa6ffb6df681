from __future__ import annotations

from typing import Any

import click

from bl_verify.cli import options
from bl_verify.cli.expressions import TakesExpression
from bl_verify.cli.picture_options import picture_options
from bl_verify.cli.progress import progress


@click.command(
    "derive",
    short_help="Find a closed form, or where a condition holds.",
    cls=TakesExpression,
)
@click.argument("expression", metavar="EXPR")
@options.assume
@options.real
@options.logic
@options.size
@options.each_size
@options.imports
@click.option("--latex", is_flag=True, help="Print LaTeX in place of this language.")
@picture_options
@options.timeout
@options.output_format
def command(output_format: str, latex: bool, **given: Any) -> None:
    """Find a formula's closed form, or the region where a condition holds.

    Each result is proved equal to EXPR first. The default logics are Godel, Product and
    Lukasiewicz.
    """
    options.warm_up_solver()
    from bl_verify.claims.derive.job import derive
    from bl_verify.claims.derive.outcome import AsLatex

    with progress() as update:
        results = derive(**given, progress=update)
    options.finish(AsLatex(results) if latex else results, output_format)
