"""Deciding one claim."""

from __future__ import annotations

import os

from bl_verify.base.limits import DEFAULT_TIMEOUT
from bl_verify.base.progress import Progress
from bl_verify.base.replacing import TABLE
from bl_verify.base.saving import writes
from bl_verify.claims.logics import logics_of
from bl_verify.claims.results.outcome import Results
from bl_verify.claims.results.population import save_population
from bl_verify.claims.runner.checks import checks_of_item
from bl_verify.claims.runner.execution import run_checks, within
from bl_verify.claims.runner.extras import extended
from bl_verify.display.page import PAGE
from bl_verify.language.arguments import Paths, Reader, Texts, text_list


@writes(report=PAGE, write_population=TABLE)
def prove(
    expression: str,
    *,
    assume: Texts = (),
    real: Texts = (),
    event: Texts = (),
    random: Texts = (),
    logic: Texts | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    imports: Paths = (),
    sizes: Texts | None = None,
    certify: bool = False,
    explain: bool = False,
    report: str | os.PathLike[str] | None = None,
    write_population: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
) -> Results:
    """Prove or refute a claim; by default in Godel, Product, Lukasiewicz and BL.

    `real` declares real variables, as in "eps >= 0"; `event` and `random` declare what each person
    has, for `Pr` and `mean`. `sizes` is a range for folds, such as
    "n in 1..8", or "n in 1.." for every n; or several, as in "n in 1.., m in 1..". `report` names
    a file for a web page. `certify` has the kernel check a certificate of each verdict.
    `explain` says why a proved claim holds.
    `write_population` names a CSV file for the people of a counterexample, if there are any.
    """
    run = extended(within(timeout), timeout, certify=certify, explain=explain)
    assume, real = text_list(assume), text_list(real)
    reader = Reader(imports, real=real, event=event, random=random)
    claim = reader.claim(
        expression, assume, logics_of(logic, reader.tnorms, timeout=timeout), sizes
    )
    results = Results(run_checks(checks_of_item(claim), run, progress=progress))
    if report is not None:
        from bl_verify.claims.pictures.files import write_claim_report

        write_claim_report(report, real, assume, results)
    save_population(write_population, results)
    return results
