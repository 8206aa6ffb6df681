"""`bl-verify predict`."""

from __future__ import annotations

from typing import Any

import click

from bl_verify.cli import options
from bl_verify.cli.table_options import finish, table_options


@click.command(short_help="Apply a model from `learn` to a new table.")
@click.argument("model")
@click.argument("table")
@click.option("--seed", type=int, metavar="N", help="For the draws; by default, that of training.")
@click.option("--id", metavar="COL", help="The people's names, so that each keeps their own draw.")
@click.option(
    "--allow-unseen", is_flag=True, help="Count a new category as none of the known ones."
)
@table_options(classes=False, predictions=False)
@click.option(
    "--write-predictions",
    metavar="FILE.csv",
    help="Write each row's `probability` and `prediction`.",
)
@options.output_format
def command(model: str, table: str, output_format: str, **given: Any) -> None:
    """Give each row of TABLE its chance of a positive prediction by MODEL, and draw one.

    MODEL is a file from `bl-verify learn --save`. TABLE needs its features, in any order.
    """
    from bl_verify.fairness.learning.predict import predict

    finish(predict(model, table, **given), output_format)
