"""Checking files and folders."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from bl_verify.base.errors import InputError
from bl_verify.base.limits import DEFAULT_TIMEOUT
from bl_verify.base.progress import Progress
from bl_verify.base.replacing import CERTIFICATES, TABLE
from bl_verify.base.saving import save, writes
from bl_verify.claims.export.junit import JUNIT, junit_results
from bl_verify.claims.results.outcome import Results
from bl_verify.claims.results.population import save_population
from bl_verify.claims.runner.checks import collect_from, load_files
from bl_verify.claims.runner.cross_check import with_cross_check
from bl_verify.claims.runner.execution import run_checks, within
from bl_verify.claims.runner.extras import extended
from bl_verify.display.page import PAGE
from bl_verify.language.arguments import Paths, Texts, path_list

if TYPE_CHECKING:
    from concurrent.futures import Executor


@writes(junit=JUNIT, report=PAGE, write_population=TABLE, certificates=CERTIFICATES)
def check(
    *paths: Paths,
    select: str | None = None,
    logic: Texts | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    cross_check: bool = False,
    certify: bool = False,
    explain: bool = False,
    certificates: str | os.PathLike[str] | None = None,
    junit: str | os.PathLike[str] | None = None,
    report: str | os.PathLike[str] | None = None,
    write_population: str | os.PathLike[str] | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Results:
    """Check each item of these files and folders; with no path, the shipped library.

    `select` is the command's `-k`, and `logic` chooses among each item's logics. `cross_check`
    asks cvc5 too, and `junit` names a file for a JUnit report, `report` one for a web page. With
    an `executor`, the results keep their order, and a check that it loses twice is `unknown`.
    `certify` has the kernel check a certificate of each verdict; so does `certificates`, which
    names a file to add them to. `explain` says why each proved claim holds.
    `write_population` is as for `prove`.
    """
    listed = listed_paths(paths)
    run = (with_cross_check if cross_check else within)(timeout)
    certify, keep = certify or certificates is not None, (certificates, report) != (None, None)
    run = extended(run, timeout, certify=certify, explain=explain, keep=keep)
    if certificates is not None:
        from bl_verify.claims.certificates.files import earlier_records, save_records

        earlier_records(certificates)  # A file that cannot be added to is refused before the work.
    modules = load_files(listed)
    checks = collect_from(modules, listed, select, logic)
    if executor is None:
        results = Results(run_checks(checks, run, progress))
    else:
        from bl_verify.claims.runner.batches import run_on

        results = Results(
            run_on(executor, checks, run, timeout * (1 + certify + explain), progress)
        )
    if junit is not None:
        save(junit, junit_results(results))
    if report is not None:
        from bl_verify.claims.pictures.files import write_files_report

        write_files_report(report, modules, results, timeout)
    if certificates is not None:
        save_records(certificates, (record for result in results for record in result._records))
    save_population(write_population, results)
    return results


def listed_paths(paths: tuple[Paths, ...]) -> list[str]:
    """The paths as text. An empty list is a mistake; only no argument means the library."""
    listed = [path for given in paths for path in path_list(given)]
    if paths and not listed:
        raise InputError("there is nothing to check: the list of paths is empty")
    return listed
