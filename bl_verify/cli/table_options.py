"""What the commands that read a table share: their flags, and how they finish."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

import click

from bl_verify.base.errors import printable
from bl_verify.cli import options
from bl_verify.display.outcome import Outcome

F = TypeVar("F", bound=Callable[..., Any])

_FILE = [
    click.option(
        "--missing",
        type=click.Choice(["error", "drop", "group"]),
        default="error",
        help="For an empty cell: stop (the default), leave its row out, or make it a group.",
    ),
    click.option(
        "--decimal",
        type=click.Choice(["point", "comma"]),
        help="The decimal mark, where the cells do not show it.",
    ),
    click.option("--delimiter", metavar="CHAR", help="The separator, if not , ; | or a tab."),
    click.option(
        "--quotes",
        type=click.Choice(["multiline", "stray"]),
        help="A quote left open on its line starts a cell of several lines, or is just text.",
    ),
    click.option("--encoding", metavar="NAME", help="By default, it is told from the bytes."),
    click.option(
        "--sheet", metavar="NAME", help="By default, a workbook's sheet with the columns."
    ),
]
_CLASSES = [
    click.option(
        "--positive",
        multiple=True,
        metavar="VALUE",
        help="The positive class, if not 1, yes or true. May be repeated.",
    ),
    click.option(
        "--negative",
        multiple=True,
        metavar="VALUE",
        help="A negative class, where a column has more than two. May be repeated.",
    ),
]
_THRESHOLD = click.option(
    "--threshold", metavar="T", help="Predictions are scores: positive from T up (0.5, 50%)."
)
_PREDICTIONS = [
    click.option(
        "--probabilities", is_flag=True, help="Predictions are chances of the positive class."
    ),
    click.option(
        "--favourable",
        type=click.Choice(["positive", "negative"]),
        help="The prediction that is good for a person. For a risk or a flag, negative.",
    ),
]
sample_weight = click.option(
    "--sample-weight", metavar="COL", help="How much each row counts: a number from 0 up."
)


def table_options(
    *, classes: bool = True, predictions: bool = True, threshold: Callable[[Any], Any] = _THRESHOLD
) -> Callable[[F], F]:
    """The flags for any table, with those for two-class columns and for a prediction column."""
    chosen = [
        *(_CLASSES if classes else []),
        *([threshold, *_PREDICTIONS] if predictions else []),
        *_FILE,
    ]

    def decorate(command: F) -> F:
        for option in reversed(chosen):
            command = option(command)
        return command

    return decorate


def finish(outcome: Outcome, output_format: str) -> NoReturn:
    """A script may never look at the JSON's notes, so they go to standard error too."""
    if output_format == "json":
        for note in getattr(outcome, "notes", ()):
            click.echo(f"warning: {printable(note)}", err=True)
    options.finish(outcome, output_format)
