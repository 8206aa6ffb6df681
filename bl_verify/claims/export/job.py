"""Writing what was checked, for an independent checker or for a paper."""

from __future__ import annotations

import os
from typing import Literal

from bl_verify.base.errors import InputError, Place, did_you_mean
from bl_verify.base.limits import DEFAULT_TIMEOUT
from bl_verify.base.progress import Progress
from bl_verify.base.saving import Outputs, path_text
from bl_verify.claims.check import listed_paths
from bl_verify.claims.export import metamath, smtlib
from bl_verify.claims.export.destination import FILE_NAMES, KINDS, Destination
from bl_verify.claims.export.outcome import Export
from bl_verify.claims.results.result import Result
from bl_verify.claims.results.text import standing
from bl_verify.claims.runner.checks import Check, collect_from, load_files
from bl_verify.claims.runner.cross_check import gather
from bl_verify.claims.runner.execution import run_checks, seconds_allowed, within
from bl_verify.claims.runner.extras import extended
from bl_verify.claims.runner.lemmas import checked_lemmas, with_cited
from bl_verify.language.arguments import Paths
from bl_verify.language.modules import Module
from bl_verify.prover.verdicts import Verdict

_Written = tuple[dict[str, str], tuple[Result, ...]]


def export(
    *paths: Paths,
    to: Literal["smtlib", "metamath", "latex"],
    output: str | os.PathLike[str] | None = None,
    select: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    fragment: bool = False,
    certify: bool = False,
    explain: bool = False,
    progress: Progress | None = None,
) -> Export:
    """Export obligations as SMT-LIB, lemmas as Metamath, or items and verdicts as LaTeX.

    With no path, it is the shipped library. `output` is a file; or a folder, which gets a file
    for each script. `select` is the command's `-k`. A LaTeX `fragment` is a part to `\\input`; with
    `certify`, LaTeX says which verdicts have a certificate, and with `explain` why they hold.
    """
    if to not in list(KINDS):
        hint = did_you_mean(str(to), KINDS) or "export to smtlib, metamath or latex"
        raise InputError(f"there is no format `{to}`", hint=hint)
    target = None if output is None else path_text(output)
    with Outputs(paths) as outputs:
        if destination := None if target is None else Destination(target, to):
            destination.prepare(outputs)
        for flag, is_given in (("fragment", fragment), ("certify", certify), ("explain", explain)):
            if is_given and to != "latex":
                raise InputError(
                    f"--{flag} is about LaTeX", hint="leave it out, or export to latex"
                )
        listed, seconds = listed_paths(paths), seconds_allowed(timeout)
        modules = load_files(listed)
        checks = collect_from(modules, listed, select)
        if to == "smtlib":
            exported = _scripts(checks, seconds, progress, target)
        elif to == "latex":
            run = extended(within(seconds), seconds, certify=certify, explain=explain)
            results = tuple(run_checks(checks, run, progress))
            exported = _paper(modules, results, fragment, target)
        else:
            exported = Export(to, *_database(checks, modules, listed), target)
        if destination:
            destination.write(exported, outputs)
    return exported


def _scripts(
    checks: list[Check], timeout: float, progress: Progress | None, target: str | None
) -> Export:
    checked = []
    for done, check in enumerate(checks):
        if progress:
            progress(done, len(checks), check.label[:80])
        checked.append(gather(check, timeout))
    left_out = tuple(each.result for each in checked if not each.obligations)
    written = [each.result for each in checked if each.obligations]
    undecided = tuple(result for result in written if result.verdict is Verdict.UNKNOWN)
    return Export("smtlib", smtlib.scripts(checked), left_out, target, undecided)


def _paper(
    modules: list[Module], results: tuple[Result, ...], fragment: bool, target: str | None
) -> Export:
    from bl_verify.claims.export.latex import latex_document
    from bl_verify.claims.typesetting.document import Document

    text = latex_document(list(Document(modules, results).blocks()), fragment=fragment)
    undecided = tuple(result for result in results if standing(result) == "undecided")
    failed = tuple(result for result in results if standing(result) == "bad")
    return Export("latex", {FILE_NAMES["latex"]: text}, (), target, undecided, failed)


def _database(checks: list[Check], modules: list[Module], paths: list[str]) -> _Written:
    places = {check.place for check in checks}
    lemmas = [each for module in modules for each in checked_lemmas(module).values()]
    lemmas = [each for each in lemmas if each.lemma.place in places]
    if not lemmas:
        hint = "Metamath takes `lemma` items; for claims, use --to smtlib"
        raise InputError("there is no lemma to export", Place(", ".join(paths) or "library"), hint)
    accepted = with_cited([each for each in lemmas if each.result.ok], modules)
    rejected = tuple(each.result for each in lemmas if not each.result.ok)
    return {FILE_NAMES["metamath"]: metamath.database(accepted)}, rejected
