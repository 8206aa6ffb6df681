from __future__ import annotations

from typing import Any

import click

from bl_verify.base import limits
from bl_verify.cli import options
from bl_verify.cli.progress import progress


@click.command("recheck", short_help="Check .bl files from saved certificates, with no solver.")
@click.argument("certificates", metavar="FILE")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("-k", "select", metavar="WORDS", help="Only the checks that match, as in pytest.")
@click.option("-q", "--quiet", is_flag=True, help="Print only the failures and the counts.")
@click.option("--junit", metavar="FILE", help="Also write a JUnit XML report.")
@click.option(
    "--timeout",
    type=float,
    default=limits.DEFAULT_TIMEOUT,
    show_default=True,
    metavar="SECONDS",
    help="The kernel's time for each claim and logic.",
)
@options.output_format
def command(
    certificates: str, paths: tuple[str, ...], quiet: bool, output_format: str, **given: Any
) -> None:
    """Check .bl files and folders from the FILE that `check --certificates` saved.

    With no path, it checks the shipped library. It exits 1 if a certificate does not prove its
    item as that now stands, and 3 if an item has none.
    """
    from bl_verify.claims.certificates.recheck import recheck
    from bl_verify.claims.results.outcome import QuietResults

    with progress(quiet=quiet) as update:
        results = recheck(certificates, *paths, **given, progress=update)
    options.finish(QuietResults(results) if quiet else results, output_format)
