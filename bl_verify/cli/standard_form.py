from __future__ import annotations

from typing import Any

import click

from bl_verify.cli import options
from bl_verify.cli.picture_options import picture_options
from bl_verify.cli.progress import progress


@click.command("standard-form", short_help="Tell whether a definition is in standard form.")
@click.option("--factor", metavar="EXPR", help="The definition as a factor F: bias is S & E & F.")
@click.option("--imbalance", metavar="EXPR", help="The definition as an imbalance: bias is S & it.")
@click.option("--bias", metavar="EXPR", help="The definition as its bias.")
@click.option("--membership", metavar="EXPR", help="What S stands for; by default a variable.")
@click.option("--discrimination", metavar="EXPR", help="What E stands for; by default a variable.")
@options.assume
@options.real
@options.event
@options.random
@options.logic
@options.sizes
@options.imports
@click.option("--strict", is_flag=True, help="Pass only `standard`; show where Equation 5 fails.")
@click.option("--closed-form", is_flag=True, help="Show the bias in ordinary arithmetic too.")
@options.certify
@options.explain
@options.write_population
@picture_options
@click.option(
    "--draw",
    type=click.Choice(["bias", "fairness"]),
    help="What to draw; by default a plot has the bias, and a report both.",
)
@options.timeout
@options.output_format
def command(output_format: str, **given: Any) -> None:
    """Tell whether a fairness definition is in standard form, and whether it says anything.

    Give one of --factor, --imbalance and --bias. The verdict is standard, convertible (with a
    factor that is) or not-standard; by default in Godel, Product, Lukasiewicz and BL. To learn
    what the bias equals in ordinary arithmetic, add --closed-form or --report.
    """
    options.warm_up_solver()
    from bl_verify.claims.standard_form.job import standard_form

    with progress() as update:
        results = standard_form(**given, progress=update)
    options.finish(results, output_format)
