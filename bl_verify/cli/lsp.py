from __future__ import annotations

import click

from bl_verify.cli import options


@click.command("lsp", short_help="Serve an editor, as a language server.")
@options.timeout
@click.option("--stdio", is_flag=True, hidden=True, help="Some editors pass this.")
def command(timeout: float, stdio: bool) -> None:
    """Show errors and verdicts in an editor, which speaks to this on standard input and output."""
    from bl_verify.editor.job import lsp

    lsp(timeout=timeout)
