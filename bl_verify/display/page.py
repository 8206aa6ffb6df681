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


def table(header: Iterable[object], rows: Iterable[Iterable[object]]) -> Html:
    head = tag("thead", tag("tr", *(tag("th", cell) for cell in header)))
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))
    return tag("div", tag("table", head, body), class_="scroll")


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
