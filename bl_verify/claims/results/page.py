"""Results as HTML: for a notebook, and as one self-contained page."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence

from bl_verify.base.errors import printable
from bl_verify.base.version import VERSION
from bl_verify.claims.results import text
from bl_verify.claims.results.result import Result
from bl_verify.claims.typesetting.blocks import Block, Heading, Math, Paragraph
from bl_verify.claims.typesetting.html import Key, anchor, document_html
from bl_verify.claims.typesetting.notation import notation
from bl_verify.display.page import Html, join, page, table, tag

# Inline, since a notebook does not have the page's styles.
_COLOURS = {"good": "#1a7f37", "bad": "#cf222e", "undecided": "#9a6700"}
_LEFT = "text-align: left; white-space: pre-wrap; margin: 0"


def results_html(results: Sequence[Result], extras: Mapping[Key, Html] | None = None) -> Html:
    """For files, a table of verdicts and then each item that has more to say; else the one item."""
    items: dict[Key, list[Result]] = {}
    for result in results:
        items.setdefault((result.file, result.name), []).append(result)
    parts: list[Html] = []
    for file in dict.fromkeys(filter(None, (result.file for result in results))):
        parts += [tag("h2", printable(file)), _grid([r for r in results if r.file == file])]
        for (home, name), group in items.items():
            if home == file and any(len(text.describe(result)) > 1 for result in group):
                parts += [tag("h3", printable(name)), _details(group)]
    for key, group in items.items():
        parts += [] if key[0] else [_details(group), (extras or {}).get(key, Html())]
    return join(parts)


def results_page(
    title: str,
    facts: Iterable[tuple[str, str]],
    results: Sequence[Result],
    extras: Mapping[Key, Html] | None = None,
) -> str:
    """`facts` say what was asked, and `extras` go below their items."""
    asked = (tag("p", f"{name}: ", tag("code", printable(value))) for name, value in facts)
    return page(title, *asked, tag("p", text.counts(results)), results_html(results, extras))


def supplement_page(
    results: Sequence[Result], blocks: Sequence[Block], extras: Mapping[Key, Html]
) -> str:
    """Supplementary material: a table of verdicts for each file, and then the files in full."""
    files = {result.file or "": None for result in results}
    tables = [_grid([r for r in results if r.file == file], file) for file in files]
    summary = tag("p", f"Checked by bl-verify {VERSION}. {text.counts(results)}.")
    document = document_html([Heading(["Notation"], True), notation(blocks), *blocks], extras)
    return page("Statements and verdicts", summary, *tables, document)


def _verdict(result: Result) -> Html:
    colour = _COLOURS[text.standing(result)]
    return tag("b", text.cell(result), style=f"color: {colour}; white-space: nowrap")


def _grid(results: Sequence[Result], file: str = "") -> Html:
    """With a `file`, each name leads to its item on the same page."""
    logics, rows = text.grid(results)
    cells = []
    for label, row in rows.items():
        target = anchor(file, next(iter(row.values())).name)
        name = tag("a", _wrapping(label), href=f"#{target}") if file else printable(label)
        cells.append([name, *(_verdict(row[logic]) if logic in row else "" for logic in logics)])
    return table([_wrapping(file), *logics], cells)


def _wrapping(name: str) -> Html:
    """A long name gives way to the columns of verdicts."""
    return Html("<wbr>".join(join([part]) for part in re.split("(?<=[_/])", printable(name))))


def _details(results: Sequence[Result]) -> Html:
    rows = ([result.logic, _verdict(result), _explanation(result)] for result in results)
    return table(["logic", "verdict", "details"], rows)


def _explanation(result: Result) -> Html:
    if source := getattr(result, "latex", None):
        texts = _block([printable(str(result.closed_form)), "", source])
        remarks = [Paragraph([result.reason])] if result.reason else []
        typeset = document_html([Paragraph([Math(source)]), *remarks])
        return join([typeset, tag("details", tag("summary", "As text, and as LaTeX"), texts)])
    head, *details = text.describe(result)
    point = head.removeprefix(f"{result.verdict} in {result.logic}").strip()
    return _block([*filter(None, [printable(point)]), *(line[2:] for line in details)])


def _block(lines: list[str]) -> Html:
    return tag("pre", "\n".join(lines), style=_LEFT) if lines else Html()
