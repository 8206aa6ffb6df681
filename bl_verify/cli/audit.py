"""`bl-verify audit`."""

from __future__ import annotations

from typing import Any

import click
from click.core import ParameterSource

from bl_verify.base.errors import InputError
from bl_verify.cli import options
from bl_verify.cli.progress import progress
from bl_verify.cli.table_options import finish, sample_weight, table_options

_thresholds = click.option(
    "--threshold",
    multiple=True,
    metavar="T…",
    help="Predictions are scores: positive from T up (0.5, 50%, median). Several are audited side "
    "by side.",
)


@click.command(short_help="Evaluate a definition of fairness on a table of predictions.")
@click.argument("table")
@click.option(
    "--group",
    multiple=True,
    required=True,
    metavar="COL…",
    help="The column of groups. Several give their intersections.",
)
@click.option("--marginals", is_flag=True, help="Also audit each group column alone.")
@click.option(
    "--prediction",
    multiple=True,
    metavar="COL…",
    help="The predicted classes. Several are audited side by side.",
)
@click.option("--each-class", is_flag=True, help="Audit each class against the rest.")
@click.option("--label", metavar="COL", help="The true classes, for the rates of error.")
@click.option("--score", metavar="COL", help="The scores, for ROC curves and calibration.")
@click.option("--value", metavar="COL", help="Numbers in [0,1], for --metric mean.")
@sample_weight
@click.option(
    "--bins",
    multiple=True,
    metavar="COL=CUT,CUT…",
    help="Cut a column of numbers into groups. A cut belongs to the bin above it.",
)
@click.option("--within", multiple=True, metavar="COL…", help="Audit each stratum on its own.")
@click.option(
    "--require",
    multiple=True,
    metavar="COND",
    help='Exit 1 unless this holds between the extreme groups: "positive_rate_ratio >= 0.8", '
    '"fpr_gap <= 0.1" or "equalized_odds_gap <= 0.1". May be repeated.',
)
@click.option(
    "--metric",
    default="positive_rate",
    metavar="NAME",
    help="What to compare: positive_rate (the default), fpr, fnr, tpr, tnr, ppv, npv, fdr, "
    "accuracy, base_rate, calibration, auc, mean, or a --rate.",
)
@click.option(
    "--rate",
    "rates",
    multiple=True,
    metavar="FILE.bl:NAME",
    help="A further rate, such as `def error(A) = Pr(C != Y | A)`. May be repeated.",
)
@click.option(
    "--against",
    default="rest",
    metavar="rest|all|highest|furthest|GROUP",
    help="Compare each group with the other rows (the default), all rows, the group whose rate is "
    "the highest or the furthest from its own, or a named group.",
)
@click.option(
    "--membership",
    multiple=True,
    metavar="[GROUP=]VALUE",
    help="The truth value of S, for all groups or one; or `share`, of the rows. By default, 1.",
)
@click.option(
    "--logic",
    multiple=True,
    metavar="LOGIC",
    help="Godel, Product, Lukasiewicz, an ordinal sum or a `tnorm`. May be repeated.",
)
@options.imports
@click.option("--definition", metavar="FILE.bl:NAME", help="Your own `fairness` item or `def`.")
@click.option(
    "--kind",
    type=click.Choice(["bias", "imbalance", "factor"]),
    help="What that `def` is. By default, a bias.",
)
@click.option(
    "--set", "settings", multiple=True, metavar="NAME=VALUE", help="A variable of the definition."
)
@click.option("--beliefs", metavar="FILE.json", help="Take E from a model by fit-beliefs.")
@click.option("--fail-under", metavar="X", help="Exit 1 unless Fair is at least X in each logic.")
@click.option(
    "--gate",
    type=click.Choice(["fair", "unbias", "rawl"]),
    default="fair",
    help="The aggregate that --fail-under tests. By default, fair.",
)
@click.option(
    "--confidence", type=float, default=0.95, show_default=True, help="The intervals' level."
)
@click.option(
    "--min-size",
    type=click.IntRange(min=0),
    default=30,
    show_default=True,
    metavar="ROWS",
    help="With fewer rows behind its metric, a group is marked as too small.",
)
@click.option(
    "--min-share",
    default="0",
    metavar="SHARE",
    help="A group with less of the rows (0.02, 2%) is listed, but left out of gaps and gates.",
)
@table_options(threshold=_thresholds)
@options.report
@options.plot
@click.option("--write-groups", metavar="FILE.csv", help="Write each group's figures as a row.")
@click.option("--verbose", "-v", is_flag=True, help="Show every interval, gap and logic in full.")
@options.timeout
@options.output_format
def command(
    table: str,
    membership: tuple[str, ...],
    settings: tuple[str, ...],
    bins: tuple[str, ...],
    output_format: str,
    **given: Any,
) -> None:
    """Find which group of TABLE fares worst, and evaluate each one's bias in each logic.

    TABLE is a CSV, TSV, Parquet, Excel or JSON Lines file, or - for standard input.
    """
    from bl_verify.fairness.audit.job import audit

    given |= {"membership": _memberships(membership), "set": options.assigned(settings)}
    if click.get_current_context().get_parameter_source("against") is ParameterSource.DEFAULT:
        del given["against"]
    given["bins"] = _bins(bins)
    with progress() as update:
        outcome = audit(table, progress=update, **given)
    finish(outcome, output_format)


def _bins(texts: tuple[str, ...]) -> dict[str, str]:
    cuts: dict[str, str] = {}
    for text in texts:
        name, _, value = text.rpartition("=")
        if not name:
            raise InputError(f"--bins `{text}` names no column", hint="give --bins age=25,45")
        if cuts.setdefault(name, value) != value:
            raise InputError(f"--bins `{text}` contradicts an earlier one", hint="keep one")
    return cuts


def _memberships(texts: tuple[str, ...]) -> dict[str | None, str]:
    """Each GROUP=VALUE; a bare value is under None. A group's name may hold `=`."""
    values: dict[str | None, str] = {}
    for text in texts:
        name, _, value = text.rpartition("=")
        if values.setdefault(name or None, value) != value:
            raise InputError(f"--membership {text} contradicts an earlier one", hint="keep one")
    return values
