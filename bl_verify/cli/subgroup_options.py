"""The flags that `subgroups`, `learn` and `individual` share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

categorical = click.option(
    "--categorical",
    multiple=True,
    metavar="COL…",
    help="Columns whose cells are categories as written, even if some are numbers.",
)
seed = click.option(
    "--seed", type=int, default=0, show_default=True, metavar="N", help="For all that is random."
)


def criterion(default_family: str) -> Callable[[F], F]:
    """The flags that say which rate is compared, and in which subgroups."""
    flags = [
        click.option(
            "--protected",
            multiple=True,
            required=True,
            metavar="COL…",
            help="The columns that define subgroups.",
        ),
        click.option(
            "--metric",
            type=click.Choice(["fpr", "fnr", "positive_rate", "equalized_odds"]),
            default="fpr",
            show_default=True,
            help="The rate that should be equal; equalized_odds is both fpr and fnr.",
        ),
        click.option(
            "--family",
            type=click.Choice(["conjunction", "linear"]),
            default=default_family,
            show_default=True,
            help="Subgroups are conditions joined by `and`, or thresholds on a weighted sum.",
        ),
        click.option("--depth", type=int, metavar="N", help="The most columns in a conjunction."),
        click.option(
            "--thresholds",
            type=int,
            metavar="N",
            help="For conjunctions, cut numbers at only N quantiles. By default, anywhere.",
        ),
        categorical,
    ]

    def decorate(command: F) -> F:
        for flag in reversed(flags):
            command = flag(command)
        return command

    return decorate
