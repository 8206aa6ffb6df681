"""Self-contained HTML. Every plain string is escaped; only `Html` passes as markup."""

from __future__ import annotations

import re
from collections.abc import Iterable
from html import escape

from bl_verify.base.errors import InputError
from bl_verify.base.replacing import FileKind


class Html(str):
    """Markup that this module built."""


def join(parts: Iterable[object]) -> Html:
    return Html("".join(part if isinstance(part, Html) else escape(str(part)) for part in parts))


def tag(name: str, *children: object, **attributes: str) -> Html:
    """An element. Write `class_` for the attribute `class`."""
    pairs = "".join(f' {key.rstrip("_")}="{escape(text)}"' for key, text in attributes.items())
    return Html(f"<{name}{pairs}>" + ("" if name == "img" else f"{join(children)}</{name}>"))


def table(header: Iterable[object], rows: Iterable[Iterable[object]], kind: str = "") -> Html:
    """In a table of the kind `figures`, the first column holds names, and the rest numbers."""
    head = tag("thead", tag("tr", *(tag("th", cell) for cell in header)))
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))
    return tag("div", tag("table", head, body), class_=f"scroll {kind}".strip())


_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2128; background: #fff;
       max-width: 68rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2rem; border-bottom: 1px solid #d0d7de; }
table { border-collapse: collapse; margin: .75rem 0; font-variant-numeric: tabular-nums; }
th, td { text-align: left; vertical-align: top; padding: .3rem .8rem;
         border-bottom: 1px solid #d0d7de; }
code, pre { font: 14px/1.45 ui-monospace, monospace; }
pre { background: #f6f8fa; padding: .75rem; white-space: pre-wrap; }
tr:has(+ tr > td:first-child:empty) > td { border-bottom: 0; padding-bottom: 0; }
tr:has(> td:first-child:empty) { color: #59636e; font-size: 14px; }
:is(p, li) code { background: #eff2f5; padding: .1rem .25rem; border-radius: 4px; }
h2 code { font-size: .9em; font-weight: inherit; }
img { max-width: 100%; }
.scroll { overflow-x: auto; }
.good { color: #116329; } .bad { color: #b3261e; } .undecided { color: #8a5a00; }
h1, h2, p, li, pre { overflow-wrap: anywhere; }
figure { margin: 1.5rem 0; }
.figures :is(th, td) + :is(th, td) { text-align: right; white-space: nowrap; }
.figures :is(th, td):first-child { position: sticky; left: 0; background: #fff; padding-left: 0; }
@media screen and (max-width: 44rem) {
  body { margin: 1rem auto; } h1 { font-size: 1.6rem; } h2 { font-size: 1.15rem; }
  table, pre, tr:has(> td:first-child:empty) { font-size: 13px; }
  th, td { padding: .3rem; } ul { padding-left: 1.2rem; }
  .figures th:not(:first-child) + th { white-space: normal; }
  .figures td:first-child { min-width: 5rem; }
  .figures { background: linear-gradient(to left, #fff 40%, #fff0) right / 3rem 100%
    no-repeat local, linear-gradient(to left, #0003, #0000) right / 1rem 100% no-repeat scroll; }
}
@media print {
  @page { margin: 16mm; }
  body { font-size: 10pt; max-width: none; margin: 0; padding: 0; }
  h2 { font-size: 12pt; margin-top: 1.2rem; break-after: avoid; }
  table, code, pre, tr:has(> td:first-child:empty) { font-size: 8pt; }
  th, td { padding: .15rem .35rem; }
  .scroll { overflow: visible; }
  figure img { max-height: 22cm; zoom: .62; }
  .figures :is(th, td):first-child { position: static; }
  .figures :is(th, td) + :is(th, td) { white-space: normal; }
  .figures, figure, tr { break-inside: avoid; }
}
"""


def page(title: str, *body: object) -> str:
    """A whole document that loads nothing and runs nothing."""
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        f"{tag('title', title)}<style>{_STYLE}</style></head>"
        f"{tag('body', tag('h1', title), *body)}</html>\n"
    )


def _notice(error: InputError | None) -> str:
    said = tag("pre", error or "the run has not finished", class_="bad")
    return page("No results", tag("p", "This run failed."), said)


# A page of ours is known by all that comes before its title.
_MARK = rb"\A" + re.escape(page("").partition("<title>")[0].encode())
PAGE = FileKind("a web page", (".html", ".htm"), _MARK, _notice, needs_its_ending=True)
