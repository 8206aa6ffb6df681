"""`bl-verify hooker-williams`."""

from __future__ import annotations

import click

from bl_verify.cli import options
from bl_verify.cli.expressions import TakesExpression


@click.command(
    short_help="The Hooker-Williams criteria for given utilities.",
    cls=TakesExpression,
)
@click.argument("utilities", nargs=-1, required=True)
@click.option(
    "--delta",
    required=True,
    metavar="D",
    help="How far above the least utility equity outweighs the total.",
)
@options.plot
@options.output_format
def command(utilities: tuple[str, ...], delta: str, plot: str | None, output_format: str) -> None:
    """Compute hw, HW and FairHW for UTILITIES between 0 and 1, such as 0.5 9/10.

    The plot shows HW and FairHW over the utilities of two people, at this delta.
    """
    from bl_verify.fairness.hooker_williams.job import hooker_williams

    options.finish(hooker_williams(utilities, delta=delta, plot=plot), output_format)
