"""`bl-verify learn`."""

from __future__ import annotations

from typing import Any

import click

from bl_verify.base.errors import InputError
from bl_verify.cli import options, subgroup_options
from bl_verify.cli.progress import progress
from bl_verify.cli.table_options import finish, sample_weight, table_options


@click.command(short_help="Train a classifier that is fair to subgroups.")
@click.argument("table")
@click.option("--label", required=True, metavar="COL", help="The true classes.")
@click.option(
    "--gamma",
    multiple=True,
    required=True,
    metavar="G…",
    help="The largest violation allowed. Of several, the first gives the model.",
)
@sample_weight
@subgroup_options.criterion("linear")
@click.option("--features", multiple=True, metavar="COL…", help="By default, all but the label.")
@click.option("--exclude", multiple=True, metavar="COL…", help="Columns that are not features.")
@click.option("--holdout", type=float, metavar="SHARE", help="Keep this share of rows for a test.")
@click.option(
    "--validate",
    is_flag=True,
    help="Aim to keep within gamma on new rows, by cross-validation. Takes longer.",
)
@click.option(
    "--rounds", type=int, metavar="N", help="The most rounds of the game; by default 300."
)
@click.option("--effort", type=float, metavar="X", help="Make each full audit X times as long.")
@click.option(
    "--polish",
    type=int,
    metavar="STEPS",
    help="How closely each classifier fits the training rows; by default 18, at least 0.",
)
@subgroup_options.seed
@table_options(predictions=False)
@click.option("--save", metavar="FILE.json", help="Save the model, for `bl-verify predict`.")
@click.option("--write-predictions", metavar="FILE.csv", help="Write each row's `probability`.")
@options.plot
@options.output_format
def command(table: str, gamma: tuple[str, ...], output_format: str, **given: Any) -> None:
    """Train a mixture of linear classifiers on TABLE, with no subgroup's violation above gamma.

    TABLE is a CSV, TSV, Parquet, Excel or JSON Lines file, or - for standard input. The exit code
    is 1 if gamma is not reached, or fails on held-out rows. The plot shows error against
    unfairness at several gammas.
    """
    from bl_verify.fairness.learning.learn import learn

    try:
        gammas = [float(part) for text in gamma for part in text.split(",")]
    except ValueError:
        cause = f"--gamma takes numbers, not `{','.join(gamma)}`"
        raise InputError(cause, hint="write 0.01, or 0.01,0.02 for several") from None
    given = {name: value for name, value in given.items() if value is not None}
    with progress() as update:
        outcome = learn(table, gamma=gammas, progress=update, **given)
    finish(outcome, output_format)
