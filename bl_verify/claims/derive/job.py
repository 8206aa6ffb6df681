"""Closed forms and regions."""

from __future__ import annotations

import os
from collections.abc import Mapping
from itertools import product

from bl_verify.base.errors import InputError
from bl_verify.base.limits import DEFAULT_TIMEOUT
from bl_verify.base.progress import Progress
from bl_verify.base.replacing import PICTURE
from bl_verify.base.saving import writes
from bl_verify.claims.derive.derivation import Derivable, Derivation, derive_in
from bl_verify.claims.derive.outcome import Derivations
from bl_verify.claims.logics import logics_of
from bl_verify.claims.runner.execution import seconds_allowed
from bl_verify.closed_forms.derivation import has_one_value
from bl_verify.display.page import PAGE
from bl_verify.language.arguments import Paths, Reader, SizeValues, Texts, text_list
from bl_verify.language.expansion import Local
from bl_verify.language.refusals import require_arithmetic
from bl_verify.logic.logics import BASE_LOGICS, MTL
from bl_verify.logic.sizes import show_sizes
from bl_verify.logic.terms import all_of, as_condition, variables


@writes(plot=PICTURE, report=PAGE)
def derive(
    expression: str,
    *,
    assume: Texts = (),
    real: Texts = (),
    logic: Texts | None = None,
    imports: Paths = (),
    size: SizeValues | None = None,
    sizes: Texts | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    plot: str | os.PathLike[str] | None = None,
    report: str | os.PathLike[str] | None = None,
    axes: Texts = (),
    set: Mapping[str, object] | None = None,
    progress: Progress | None = None,
) -> Derivations:
    """A formula in ordinary arithmetic, or where a condition holds; by default in the base logics.

    Each result is proved equal to the input wherever the assumptions hold. It has `closed_form`,
    `latex` and `to_sympy()`. A picture is drawn over the `axes`, with other variables as in `set`.
    `size` gives the sizes of folds, as in {"n": 3}; with `sizes`, such as "n in 1..4", there is a
    result for each.
    """
    timeout = seconds_allowed(timeout)
    assume, real = text_list(assume), text_list(real)
    reader = Reader(imports, real=real)
    logics = logics_of(logic, reader.tnorms, BASE_LOGICS, timeout)
    ranges, questions = reader.each_size(size, sizes, assume, expression), []
    for at in ranges.expanded() if ranges else [()]:
        local: Local = {**ranges.names_at(at)} if ranges else {}
        assumptions, (term,) = reader.under(assume, expression, at=local)
        require_arithmetic(all_of([*assumptions, as_condition(term)]), "given a closed form")
        questions.append(Derivable(expression, term, assumptions, reader.places, ranges, at))
    for many in (x for x, asked in product(logics, questions) if not has_one_value(asked.term, x)):
        kind = "left-continuous" if many == MTL else "continuous"
        raise InputError(
            f"{many} stands for every {kind} t-norm, so this has no single closed form in it",
            hint="name Godel, Product, Lukasiewicz or an ordinal sum; `prove` takes BL",
        )
    pictures = None
    if plot is not None or report is not None or axes or set:
        if questions[1:]:
            raise InputError("a picture shows one size", hint="choose it with --size")
        from bl_verify.claims.pictures.files import Pictures, given_as
        from bl_verify.claims.pictures.surfaces import Surface

        names = reader.in_written_order(variables(term, *assumptions))
        quantity = "region" if term.is_condition else "value"
        surface = Surface(expression, quantity, term, assumptions, logics, tuple(names))
        pictures = Pictures([surface], plot, report, axes, set or {})
    results: list[Derivation] = []
    for each, question in product(logics, questions):
        if progress:
            progress(len(results), len(logics) * len(questions), str(each))
        results.append(derive_in(question, each, timeout))
    if pictures:
        if progress:
            progress(len(results), len(results), "drawing")
        facts = [("expression", expression), *given_as(real, assume)]
        facts += [("size", show_sizes(results[0].size))] if ranges else []
        pictures.write("Closed form", facts, results)
    return Derivations(results)
