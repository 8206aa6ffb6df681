"""The `bl-verify` command. Each subcommand is the `command` of a module, imported when used."""

from __future__ import annotations

import signal
from importlib import import_module
from typing import Any

import click

from bl_verify.base.errors import InputError, did_you_mean
from bl_verify.base.version import VERSION
from bl_verify.cli.notes import command_wording

_COMMANDS = (
    "check",
    "recheck",
    "prove",
    "eval",
    "standard-form",
    "derive",
    "bound",
    "compare",
    "export",
    "lsp",
    "audit",
    "hooker-williams",
    "choose-logic",
    "fit-beliefs",
    "subgroups",
    "learn",
    "predict",
    "individual",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in _COMMANDS:
            hint = did_you_mean(cmd_name, _COMMANDS) or "`bl-verify --help` lists the commands"
            raise InputError(f"there is no command `{cmd_name}`", hint=hint)
        command: click.Command = import_module(f"{__name__}.{cmd_name.replace('-', '_')}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        words = list(ctx.args)
        try:
            with command_wording():
                return super().invoke(ctx)
        except click.UsageError as error:
            self._retract_reports(ctx, words, InputError(error.format_message()))
            raise
        except InputError as error:
            click.echo(str(error), err=True)
            self._retract_reports(ctx, words, error)
            ctx.exit(2)
        except KeyboardInterrupt:
            ctx.exit(128 + signal.SIGINT)
        except (EOFError, BrokenPipeError) as error:
            # click would take these for the user's doing, and exit 1.
            raise RuntimeError("a file or a pipe ended early") from error

    def _retract_reports(self, ctx: click.Context, words: list[str], error: InputError) -> None:
        if name := ctx.invoked_subcommand:
            from bl_verify.cli.refusals import retract_reports

            retract_reports(self.get_command(ctx, name), words, error)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="bl-verify")
def cli() -> None:
    """Prove, refute and run fairness definitions written in Basic fuzzy Logic (BL).

    Exit codes: 0 as claimed, 1 a claim failed, 2 bad input, 3 undecided.
    """
