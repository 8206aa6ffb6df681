from __future__ import annotations

from typing import Any

import click

from bl_verify.cli import options
from bl_verify.cli.progress import progress


@click.command("export", short_help="Write LaTeX for a paper, or input for another checker.")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option(
    "--to",
    required=True,
    type=click.Choice(["smtlib", "metamath", "latex"], case_sensitive=False),
    help="Obligations as SMT-LIB, lemmas as Metamath, or items and verdicts as LaTeX.",
)
@click.option(
    "-o",
    "--output",
    metavar="PATH",
    help="A file; or a folder, for a file per script. The default is standard output.",
)
@click.option("--fragment", is_flag=True, help="For LaTeX: a part to include, with no preamble.")
@click.option("-k", "select", metavar="WORDS", help="Only the checks that match, as in pytest.")
@options.certify
@options.explain
@options.timeout
@options.output_format
def command(paths: tuple[str, ...], output: str | None, output_format: str, **given: Any) -> None:
    """Write what was checked, for a paper or another checker; with no path, the shipped library."""
    from bl_verify.claims.export.job import export
    from bl_verify.claims.results.text import failure_text

    with progress() as update:
        exported = export(
            *paths, output=None if output == "-" else output, **given, progress=update
        )
    for result in exported.left_out:
        click.echo(f"left out: {failure_text(result)}", err=True)
    for result in exported.undecided:
        lack = "not certified" if result.ok else "not proved"
        click.echo(f"{lack}: {failure_text(result)}", err=True)
    for result in exported.failed:
        click.echo(f"not as claimed: {failure_text(result)}", err=True)
    options.finish(exported, output_format)
