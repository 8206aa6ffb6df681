"""A command line that is refused before its job starts leaves no earlier report looking current."""

from __future__ import annotations

from contextlib import suppress

import click

from bl_verify.base.errors import InputError
from bl_verify.base.saving import retract


def retract_reports(command: click.Command, words: list[str], error: InputError) -> None:
    """Those that the command's words name, as far as they can be understood."""
    from bl_verify.claims.export.destination import KINDS, Destination
    from bl_verify.claims.export.junit import JUNIT
    from bl_verify.display.page import PAGE

    # Every value is taken as text, so that a bad one does not hide those after it.
    plain: list[click.Parameter] = [
        click.Option([*each.opts, each.name or ""], is_flag=each.is_flag)
        for each in command.params
        if isinstance(each, click.Option)
    ]
    lenient = click.Command(None, params=plain, add_help_option=False)
    given = lenient.make_context(
        None, words, resilient_parsing=True, ignore_unknown_options=True
    ).params
    for key, kind in {"junit": JUNIT, "report": PAGE}.items():
        if isinstance(path := given.get(key), str):
            with suppress(InputError):
                retract(path, kind, error)
    if isinstance(path := given.get("output"), str) and path != "-":
        to = str(given.get("to")).lower()
        for each in [to] if to in KINDS else KINDS:
            with suppress(InputError):
                Destination(path, each).retract(error)
