"""`check --watch`: printing each round."""

from __future__ import annotations

import json
import sys
from contextlib import closing
from typing import Any

import click

from bl_verify.base.errors import InputError
from bl_verify.claims.results.outcome import QuietResults
from bl_verify.claims.results.text import exit_code
from bl_verify.claims.watch import watch
from bl_verify.cli import options
from bl_verify.cli.progress import progress
from bl_verify.cli.streams import has_output_failed

_FOR_ONE_RUN = ("scheduler", "certificates", "junit", "report", "write_population")


def keep_checking(paths: tuple[str, ...], quiet: bool, output_format: str, **given: Any) -> None:
    """Only an error in the arguments, a signal, or output that cannot be written ends this."""
    for name in _FOR_ONE_RUN:
        if given.pop(name) is not None:
            raise click.UsageError(f"give --watch or --{name.replace('_', '-')}, not both")
    show: Any = None  # Each round has a bar of its own.
    with closing(watch(*paths, **given, progress=lambda *state: show(*state))) as rounds:
        while True:
            with progress(quiet=quiet) as show:
                outcome = next(rounds)
            if isinstance(outcome, InputError):
                click.echo(f"{outcome}\nwaiting for a change\n", err=True)
                continue
            if output_format == "json":
                click.echo(json.dumps(outcome.to_dict(), allow_nan=False))
            else:
                shown = QuietResults(outcome) if quiet else outcome
                click.echo(shown._coloured() if options.wants_colour() else str(shown))
            if has_output_failed():
                sys.exit(exit_code(outcome))
            click.echo(f"{outcome.decided} decided; waiting for a change\n", err=True)
