"""Commands whose arguments may start with a minus sign, as `-theta >= 1` does."""

from __future__ import annotations

import re

import click

_LONG_OPTION = re.compile(r"--[^\W\d][\w-]*")


class TakesExpression(click.Command):
    """A word is an option if it is one of the command's, or if it looks like a slip for one.

    click alone would read `-theta` as five short options, of which `-h` asks for the help.
    """

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        takes_value = {
            flag: not option.is_flag
            for option in self.get_params(ctx)
            if isinstance(option, click.Option)
            for flag in (*option.opts, *option.secondary_opts)
        }
        options: list[str] = []
        arguments: list[str] = []
        words = iter(args)
        for word in words:
            flag = word.partition("=")[0]
            if word == "--":
                arguments += words
            elif takes_value.get(word):
                value = next(words, None)
                if value is None or value.partition("=")[0] in takes_value.keys() - {"-h"}:
                    raise click.BadOptionUsage(word, f"Option '{word}' requires an argument.", ctx)
                options += [word, value]
            elif word in takes_value or _LONG_OPTION.fullmatch(flag):
                options.append(word)
            elif f"-{flag}" in takes_value and len(flag) > 2:
                raise click.NoSuchOption(flag, possibilities=[f"-{flag}"], ctx=ctx)
            else:
                arguments.append(word)
        return super().parse_args(ctx, [*options, "--", *arguments])
