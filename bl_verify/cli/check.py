from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

import click

from bl_verify.cli import options
from bl_verify.cli.progress import progress

if TYPE_CHECKING:
    from concurrent.futures import Executor


@click.command("check", short_help="Check .bl files and folders, or the shipped library.")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("-k", "select", metavar="WORDS", help="Only the checks that match, as in pytest.")
@click.option(
    "--logic", multiple=True, metavar="LOGIC", help="Only the checks in it. May be repeated."
)
@click.option("--watch", is_flag=True, help="On each save, check the items whose meaning changed.")
@click.option("-q", "--quiet", is_flag=True, help="Print only the failures and the counts.")
@click.option(
    "-j", "--jobs", type=click.IntRange(1, 256), default=1, metavar="N", help="Use N processes."
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
@click.option("--cross-check", is_flag=True, help="Ask cvc5 too, and fail if it disagrees.")
@options.certify
@options.explain
@click.option("--certificates", metavar="FILE", help="Certify, and add them to FILE for `recheck`.")
@click.option("--junit", metavar="FILE", help="Also write a JUnit XML report.")
@options.report
@options.write_population
@options.timeout
@options.output_format
def command(
    paths: tuple[str, ...],
    watch: bool,
    quiet: bool,
    jobs: int,
    scheduler: str | None,
    output_format: str,
    **given: Any,
) -> None:
    """Check .bl files and folders; with no path, the shipped axioms and proofs."""
    if scheduler and jobs > 1:
        raise click.UsageError("give --jobs or --scheduler, not both")
    if watch:
        from bl_verify.cli.watching import keep_checking

        keep_checking(paths, quiet, output_format, jobs=jobs, scheduler=scheduler, **given)
    if not scheduler and jobs == 1:
        options.warm_up_solver()
    from bl_verify.claims.check import check
    from bl_verify.claims.results.outcome import QuietResults

    with _executor(jobs, scheduler) as executor, progress(quiet=quiet) as update:
        results = check(*paths, **given, executor=executor, progress=update)
    options.finish(QuietResults(results) if quiet else results, output_format)


def _executor(jobs: int, scheduler: str | None) -> AbstractContextManager[Executor | None]:
    if scheduler:
        from bl_verify.claims.runner.cluster import Cluster

        return Cluster(scheduler)
    if jobs > 1:
        from bl_verify.claims.runner.processes import Processes

        return Processes(jobs)
    return nullcontext()
