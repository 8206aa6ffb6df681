"""The files that `--plot` and `--report` write."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from bl_verify.base import extras
from bl_verify.base.errors import InputError
from bl_verify.base.saving import FilePath, save
from bl_verify.claims.results.page import results_page, supplement_page
from bl_verify.claims.results.result import Result
from bl_verify.claims.typesetting.html import Key
from bl_verify.display.figures import embed, picture_format, save_figure
from bl_verify.display.page import Html, join, tag
from bl_verify.language.arguments import Texts, read_variable, text_list
from bl_verify.language.modules import Module
from bl_verify.logic.items import Fairness

if TYPE_CHECKING:
    from bl_verify.claims.pictures.surfaces import Surface

_MOST_PICTURES = 20
_STRIPS = "The strips along a map's edges show the values at exactly 0 and 1."


class Pictures:
    """The plot and the report of one expression. Making this checks the options; `write` draws.

    The plot shows the first surface, and the report all of them.
    """

    def __init__(
        self,
        surfaces: list[Surface],
        plot: FilePath | None,
        report: FilePath | None,
        axes: str | Iterable[str],
        settings: Mapping[str, object],
    ) -> None:
        from bl_verify.claims.pictures.surfaces import view_of

        if plot is None and report is None:
            raise InputError("this option is about a picture", hint="add --plot or --report")
        if report is not None:
            extras.require("plot", "--report")
        if plot is not None:
            picture_format(plot)
        listed = [axes] if isinstance(axes, str) else axes
        names = [name for each in listed for name in re.split(r",(?![^\[]*\])", each)]
        named = {read_variable(name): value for name, value in settings.items()}
        self._view = view_of(surfaces[0], map(read_variable, filter(str.strip, names)), named)
        if plot is not None and not self._view.axes:
            hint = "leave one or two unset; an axis runs over [0,1], so it takes no real"
            raise InputError("no variable is left to draw over", hint=hint)
        self._surfaces, self._plot, self._report = surfaces, plot, report

    def write(self, title: str, facts: list[tuple[str, str]], results: Sequence[Result]) -> None:
        from bl_verify.claims.pictures.surfaces import draw

        if self._plot is not None:
            save_figure(draw(self._surfaces[0], self._view), self._plot)
        if self._report is not None:
            drawn = [
                embed(draw(s, self._view), s.quantity) for s in self._surfaces if self._view.axes
            ]
            below = join([*drawn, tag("p", _STRIPS) if len(self._view.axes) == 2 else ""])
            key = results[0].file, results[0].name
            save(self._report, results_page(title, facts, results, {key: below}))


def given_as(real: Texts, assume: Texts) -> list[tuple[str, str]]:
    """For the head of a report."""
    return [(word, x) for word, xs in (("real", real), ("assume", assume)) for x in text_list(xs)]


def write_claim_report(
    path: FilePath, real: Texts, assume: Texts, results: Sequence[Result]
) -> None:
    facts = [("claim", results[0].name), *given_as(real, assume)]
    save(path, results_page("Claim", facts, results))


def write_files_report(
    path: FilePath, modules: list[Module], results: Sequence[Result], timeout: float
) -> None:
    """These files with their results, and each `fairness` item's closed forms and picture."""
    from bl_verify.claims.standard_form.classification import with_closed_form
    from bl_verify.claims.typesetting.document import Document

    checked = {(result.file, result.name) for result in results}
    items: dict[Key, Fairness] = {
        (module.name, item.name): item
        for module in modules
        for item in module.items
        if isinstance(item, Fairness) and (module.name, item.name) in checked
    }

    def completed(result: Result) -> Result:
        if item := items.get((result.file, result.name)):
            logic = next(each for each in item.logics if str(each) == result.logic)
            return with_closed_form(result, item, logic, timeout)
        return result

    pictures = {key: _picture(item) for key, item in list(items.items())[:_MOST_PICTURES]}
    blocks = list(Document(modules, map(completed, results)).blocks())
    save(path, supplement_page(results, blocks, pictures))


def _picture(item: Fairness) -> Html:
    """Without matplotlib the verdicts are still worth a page, which then says what it lacks."""
    from bl_verify.claims.pictures.surfaces import draw, surface_of, view_of

    surface = surface_of(item, "bias")
    try:
        view = view_of(surface, (), {})
        return embed(draw(surface, view), "bias") if view.axes else Html()
    except InputError as error:
        return tag("p", f"No picture: {error.cause}; {error.hint}")
