"""A document as HTML, with MathML, which browsers set with no script."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import assert_never

from latex2mathml.converter import convert

from bl_verify.base.errors import printable
from bl_verify.claims.results import text as plain
from bl_verify.claims.results.result import Result
from bl_verify.claims.typesetting.blocks import (
    Block,
    Code,
    Entry,
    Heading,
    Line,
    Math,
    Paragraph,
    ShownResult,
    Text,
)
from bl_verify.claims.typesetting.formulas import BREAK, clauses
from bl_verify.display.page import Html, join, tag

# An item is known by its file, if it has one, and its name.
Key = tuple[str | None, str]
# A browser breaks no line within MathML, so a longer formula is given in pieces.
_LONGEST_PIECE = 60
_LONGEST_CERTIFICATE = 20_000
# Where the converter's choice would not look as it does in TeX.
_TOUCHES = [
    (r"^<math[^>]*>", '<math displaystyle="true">'),
    (r"<mi>:</mi><mo>&#x0003D;</mo>", "<mo>:=</mo>"),
    (r"<mi>:</mi>", '<mo lspace="0.28em" rspace="0.28em">:</mo>'),
    (r"<mi>&#x0007E;</mi>", "<mi>∼</mi>"),
    (r"<mo>&#x0005E;</mo>", "<mo>ˆ</mo>"),
    (r"<mo>(min|max|inf|sup)</mo>(?=<mo|<mrow><mo|</mrow>)", r"<mi>\1</mi>"),
]
_STYLE = """
.bl math { font-family: "Latin Modern Math", "STIX Two Math", "Cambria Math", math;
           font-size: 1.12em; }
.bl h2 code { font-size: .9em; font-weight: bold; }
.bl mtd { text-align: left; padding: .15em .5em .15em .1em; }
.bl mstyle > mtable mtd { text-align: center; padding: 0; }
.bl section { margin: 1.2em 0; padding-left: .9em; border-left: 3px solid #d0d7de;
              break-inside: avoid; overflow-wrap: anywhere; }
.bl section p { margin: .3em 0; }
.bl .lines { display: grid; grid-template-columns: minmax(3.6em, max-content) minmax(0, 1fr)
             fit-content(35%); gap: .15em .6em; align-items: baseline; margin: .3em 0; }
.bl .lines > :nth-child(3n + 1) { text-align: right; }
.bl .lines > :nth-child(3n + 2) { overflow: auto hidden; padding: .2em 0; }
.bl .lines > :nth-child(3n), .bl .quiet, .bl summary { opacity: .75; font-size: .9em; }
.bl .clause { display: inline-block; baseline-source: first; }
.bl .detail { margin-left: 1.5em; }
.bl .good { color: #1a7f37; } .bl .bad { color: #cf222e; } .bl .undecided { color: #9a6700; }
@media print { .bl details { display: none; } }
"""


def document_html(blocks: Iterable[Block], extras: Mapping[Key, Html] | None = None) -> Html:
    """It brings its own styles, for a notebook's sake. `extras` follow their items."""
    parts = [_block(block, extras or {}) for block in blocks]
    # Jupyter's MathJax must not take the dollar signs of a comment for mathematics.
    classes = "bl tex2jax_ignore mathjax_ignore"
    return tag("div", tag("style", Html(_STYLE)), *parts, class_=classes)


def anchor(file: str | None, name: str) -> str:
    return re.sub(r"[^\w.-]", lambda match: f"~{ord(match[0]):x}", f"{file}-{name}", flags=re.ASCII)


def text_html(text: Text) -> Html:
    return join(map(_part, text))


def _part(part: str) -> str:
    if isinstance(part, Math):
        *most, last = clauses(part) if len(part) > _LONGEST_PIECE else [part]
        if not most:
            return _breakable(last)
        each = map(_breakable, [*map(_continued, most), last])
        return join(tag("span", clause, class_="clause") for clause in each)
    return tag("code", printable(part)) if isinstance(part, Code) else printable(part)


def _breakable(latex: str) -> Html:
    first, *rest = latex.split(BREAK)
    pieces = [first]
    for more in rest:
        if len(pieces[-1]) + len(more) > _LONGEST_PIECE:
            pieces[-1:] = _continued(pieces[-1]), ""
        pieces[-1] += f" {more}"
    return Html("<wbr>".join(map(_mathml, pieces)))


def _continued(latex: str) -> str:
    """With something after its last sign, so that this is spaced as an infix."""
    return latex + (r"\," if latex.endswith(",") else " {}")


@lru_cache(maxsize=4096)
def _mathml(latex: str) -> str:
    above = re.sub(r"(\\(?:sum|prod|min|max|inf|sup|bigoplus))_", r"\1\\limits_", latex)
    mathml = convert(above.replace(r"\operatorname*{mean}", r"\operatorname{mean}\limits"))
    for pattern, better in _TOUCHES:
        mathml = re.sub(pattern, better, mathml)
    return mathml


def _block(block: Block, extras: Mapping[Key, Html]) -> Html:
    match block:
        case Heading(text, is_file):
            return tag("h2" if is_file else "h3", text_html(text))
        case Paragraph(text):
            return tag("p", text_html(text))
        case Entry():
            key = block.file, block.name
            extra = extras.get(key, Html()) if block.findings else Html()
            named = {"id": anchor(*key)} if block.findings else {}
            return tag("section", *_entry(block), extra, **named)
    assert_never(block)


def _entry(entry: Entry) -> Iterator[Html]:
    yield tag("p", tag("b", entry.kind), " ", tag("code", entry.name), text_html(entry.scope))
    yield from (tag("p", text_html(paragraph)) for paragraph in entry.comment)
    where = [line._replace(label=[] if at else ["where"]) for at, line in enumerate(entry.where)]
    yield _lines([*entry.statement, *where])
    yield from [tag("p", tag("i", "Proof")), _lines(entry.proof)] if entry.proof else []
    yield from map(_finding, entry.findings)
    if results := [result for finding in entry.findings for result in finding.results]:
        said = (line for r in results for line in (*plain.describe(r), f"  method: {r.method}"))
        source = map(printable, entry.source.expandtabs(4).split("\n"))
        shown = tag("pre", "\n".join([*source, "", *said]))
        yield tag("details", tag("summary", "Source and methods"), shown)
        if certificates := [each for result in results for each in _certificates(result)]:
            yield tag("details", tag("summary", "Certificates"), *certificates)


def _certificates(result: Result) -> Iterator[Html]:
    """Its own record, as a file of certificates has it. A claim that it uses has its own."""
    for record in result._records if result.certified else ():
        if record.name == result.name:
            size = f"{result.logic}: {len(record.text):,} characters"
            if len(record.text) <= _LONGEST_CERTIFICATE:
                yield join([tag("p", size), tag("pre", record.text)])
            else:
                yield tag("p", f"{size}, too long to show; save it with --certificates")


def _lines(lines: Sequence[Line]) -> Html:
    cells = (tag("div", text_html(text)) for line in lines for text in line)
    return tag("div", *cells, class_="lines")


def _finding(finding: ShownResult) -> Html:
    verdict = tag("b", finding.verdict, class_=plain.standing(finding.results[0]))
    details = (tag("p", text_html(each)) for each in finding.details)
    return join([tag("p", verdict, text_html(finding.rest)), tag("div", *details, class_="detail")])
