"""Is a fairness definition in standard form?"""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from bl_verify.base.errors import InputError
from bl_verify.base.limits import DEFAULT_TIMEOUT
from bl_verify.base.progress import Progress
from bl_verify.base.replacing import PICTURE, TABLE
from bl_verify.base.saving import writes
from bl_verify.claims.logics import logics_of
from bl_verify.claims.results.outcome import Results
from bl_verify.claims.results.population import save_population
from bl_verify.claims.results.result import Result
from bl_verify.claims.runner.execution import seconds_allowed
from bl_verify.claims.standard_form.classification import classify, with_closed_form
from bl_verify.display.page import PAGE
from bl_verify.language.arguments import Paths, Reader, Texts, text_list
from bl_verify.logic.items import Fairness, FairnessKind
from bl_verify.prover.kept_plans import keeping


@writes(plot=PICTURE, report=PAGE, write_population=TABLE)
def standard_form(
    *,
    factor: str | None = None,
    imbalance: str | None = None,
    bias: str | None = None,
    membership: str | None = None,
    discrimination: str | None = None,
    assume: Texts = (),
    real: Texts = (),
    event: Texts = (),
    random: Texts = (),
    logic: Texts | None = None,
    sizes: Texts | None = None,
    strict: bool = False,
    closed_form: bool = False,
    certify: bool = False,
    explain: bool = False,
    imports: Paths = (),
    timeout: float = DEFAULT_TIMEOUT,
    plot: str | os.PathLike[str] | None = None,
    report: str | os.PathLike[str] | None = None,
    write_population: str | os.PathLike[str] | None = None,
    draw: Literal["bias", "fairness"] | None = None,
    axes: Texts = (),
    set: Mapping[str, object] | None = None,
    progress: Progress | None = None,
) -> Results:
    """Classify a factor, an imbalance or a bias; by default in the base logics and BL.

    `real`, `event`, `random`, `sizes` and `write_population` are as for `prove`.
    With `strict`, only `standard` passes. `closed_form` adds what the bias equals in ordinary
    arithmetic, as a `report` does. A picture shows what `draw` names over the `axes`, with other
    variables as in `set`. `certify` has the kernel check a certificate of each verdict, and
    `explain` says why Equation 5 holds.
    """
    timeout = seconds_allowed(timeout)
    kind, text = _definition({"factor": factor, "imbalance": imbalance, "bias": bias})
    assume, real = text_list(assume), text_list(real)
    reader = Reader(imports, real=real, event=event, random=random)
    logics = logics_of(logic, reader.tnorms, timeout=timeout)
    item = reader.fairness(kind, text, membership, discrimination, assume, logics, sizes)
    item = replace(item, expect="standard") if strict else item
    pictures = None
    if plot is not None or report is not None or draw or axes or set:
        from bl_verify.claims.pictures.files import Pictures
        from bl_verify.claims.pictures.surfaces import surface_of

        titled = replace(item, name=f"the {kind} {text}")
        surfaces = [surface_of(titled, quantity) for quantity in _quantities(draw)]
        pictures = Pictures(surfaces, plot, report, axes, set or {})
    with keeping():
        results = _classified(item, timeout, closed_form or report is not None, progress)
        if explain:
            from bl_verify.claims.explanations.job import explained

            pairs = zip(results, item.logics, strict=True)
            results = [explained(result, item, logic, timeout) for result, logic in pairs]
        if certify:
            from bl_verify.claims.certificates.certify import certified

            pairs = zip(results, item.logics, strict=True)
            results = [certified(result, (item, logic), timeout) for result, logic in pairs]
    if pictures:
        from bl_verify.claims.pictures.files import given_as

        if progress:
            progress(len(results), len(results), "drawing")
        given = {kind: text, "membership": membership, "discrimination": discrimination}
        facts = [(name, written) for name, written in given.items() if written is not None]
        pictures.write("Standard form", facts + given_as(real, assume), results)
    save_population(write_population, results)
    return Results(results)


def _definition(given: dict[FairnessKind, str | None]) -> tuple[FairnessKind, str]:
    written = [(kind, text) for kind, text in given.items() if text is not None]
    if len(written) != 1:
        cause = "the definition is given more than once" if written else "the definition is missing"
        raise InputError(cause, hint="give exactly one of --factor, --imbalance and --bias")
    return written[0]


def _quantities(draw: str | None) -> list[str]:
    if draw not in (None, "bias", "fairness"):
        raise InputError(f"cannot draw `{draw}`", hint="draw `bias` or `fairness`")
    return [draw] if draw else ["bias", "fairness"]


def _classified(
    item: Fairness, timeout: float, closed_form: bool, progress: Progress | None
) -> list[Result]:
    results: list[Result] = []
    for logic in item.logics:
        if progress:
            progress(len(results), len(item.logics), str(logic))
        result = classify(item, logic, timeout)
        results.append(with_closed_form(result, item, logic, timeout) if closed_form else result)
    return results
