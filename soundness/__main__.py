"""python -m soundness --seed 1 --claims 100000 --jobs 2 --log campaign.jsonl"""

from __future__ import annotations

import json
import sys
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import as_completed
from pathlib import Path
from time import monotonic
from typing import Any

import click

from bl_verify.claims.runner.processes import Processes
from soundness.campaign import ROUTES, run
from soundness.families import FAMILIES

_BATCH, _SECONDS_BETWEEN_LINES = 100, 20
_VERDICTS = ("proved", "refuted", "ill-defined", "vacuous", "unknown", "refused")


@click.command()
@click.option("--seed", default=1, show_default=True)
@click.option("--claims", default=1000, show_default=True, help="How many claims to draw.")
@click.option("--start", default=0, help="The number of the first claim.")
@click.option("--minutes", type=float, help="Stop after this long, even with claims left.")
@click.option("--jobs", default=1, show_default=True, help="How many processes to use.")
@click.option("--thorough", is_flag=True, help="Each route on each claim, with 8 times the budget.")
@click.option(
    "--log",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Add each batch to this file, skip those that it has, and sum up all of it.",
)
@click.option(
    "--family",
    "families",
    type=click.Choice(list(FAMILIES)),
    multiple=True,
    default=list(FAMILIES),
    help="Draw only from this family of claims. It may be repeated.",
)
def main(
    seed: int,
    claims: int,
    start: int,
    minutes: float | None,
    jobs: int,
    thorough: bool,
    log: Path | None,
    families: Sequence[str],
) -> None:
    """Compare every route to a verdict on generated claims. Exits 1 on a disagreement."""
    lines = log.read_text("utf-8").splitlines() if log and log.exists() else []
    batches = [json.loads(line) for line in lines]
    alike = (x for x in batches if x["seed"] == seed and list(x["tallies"]) == list(families))
    done = {n for x in alike if x.get("thorough", False) >= thorough for n in x["numbers"]}
    left = [number for number in range(start, start + claims) if number not in done]
    began = printed = monotonic()
    with Processes(jobs) as pool:
        chunks = (left[at : at + _BATCH] for at in range(0, len(left), _BATCH))
        futures = {pool.submit(run, seed, each, families, thorough): each for each in chunks}
        count = 0
        for future in as_completed(futures):
            head = {"seed": seed, "thorough": thorough, "numbers": futures[future]}
            batches.append(head | future.result()._asdict())
            if log:
                with log.open("a", encoding="utf-8") as file:
                    file.write(json.dumps(batches[-1]) + "\n")
            for report in batches[-1]["reports"]:
                click.echo(report)
            count, now = count + len(futures[future]), monotonic()
            if now - printed > _SECONDS_BETWEEN_LINES:
                found, printed = sum(len(batch["reports"]) for batch in batches), now
                rate = f"{60 * count / (now - began):,.0f} a minute"
                click.echo(f"[{count:,}/{len(left):,}] {rate}, {found} disagreements", err=True)
            if minutes and now - began > 60 * minutes:
                break
    click.echo(summary(batches))
    click.echo(f"this run drew {count:,} claims in {monotonic() - began:.0f} s")
    sys.exit(any(batch["reports"] for batch in batches))


def summary(batches: list[dict[str, Any]]) -> str:
    """A column for each family. A route's row has the claims of which it checked something."""
    tallies = {name: Counter[str]() for name in (*FAMILIES, "all")}
    digests = {name: set[str]() for name in tallies}
    for batch in batches:
        for family, tally in batch["tallies"].items():
            for name in (family, "all"):
                tallies[name].update(tally, claims=len(batch["digests"][family]))
                digests[name].update(batch["digests"][family])
    for name, tally in tallies.items():
        tally["distinct"] = len(digests[name])
    labels = {key: key for key in ("claims", "distinct", *_VERDICTS)}
    labels |= {"for every n": "proved for every n", "certificate": "proofs put to certify"}
    labels |= {"certified": "proofs certified"}
    labels |= {key: f"by {key}" for key in ROUTES if key not in ("kernel", "certificate")}
    names = [name for name, tally in tallies.items() if tally["claims"]]
    rows = [["", *names]]
    rows += [[label, *(f"{tallies[x][key]:,}" for x in names)] for key, label in labels.items()]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows]
    seeds = ", ".join(map(str, sorted({batch["seed"] for batch in batches})))
    found = sum(len(batch["reports"]) for batch in batches)
    return "\n".join([*lines, f"{found:,} disagreements, with the seeds {seeds}"])


if __name__ == "__main__":
    main()
