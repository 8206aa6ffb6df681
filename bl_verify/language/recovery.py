"""Reading on after an error, to find a file's other errors but none that only follows from it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from bl_verify.base import limits
from bl_verify.base.errors import InputError
from bl_verify.language.clauses import let_of
from bl_verify.language.diagnosis import KEYWORDS, RESERVED
from bl_verify.language.expansion import Expander, Local
from bl_verify.language.faults import Faults
from bl_verify.language.logics import logic_of
from bl_verify.language.parser import UNFINISHED_ITEM, Node, parse
from bl_verify.language.scope import BROKEN, Binding, Clash, Scope
from bl_verify.language.sizes import size_names, sizes_of
from bl_verify.language.source import Source
from bl_verify.language.uses import use_of
from bl_verify.logic.items import Item
from bl_verify.logic.terms import const, var

_WORD = r"[^\W\d][\w'′’]*+"
_NAME = rf"(?!(?:{'|'.join(sorted(RESERVED))})\b){_WORD}"
_HEADS = "var|real|event|random|def|claim|refute|fairness|axiom|lemma|tnorm"
# No expression has two names in a row. So a line starts an item if it starts with an item's word
# and a name; and one is meant to if it looks like `theorem NAME:`.
_ITEM = re.compile(
    rf"""^[^\S\n]*+(?:import[^\S\n]*+["'“]|(?:{_HEADS})[^\S\n]++{_NAME})"""
    rf"|^(?:import|{_HEADS})(?=[^\S\n]*+$|[^\S\n]++\w)"
    rf"|^(?!(?:{'|'.join(KEYWORDS)}|forall|exists)\b){_NAME} +{_NAME} *(?::|in\b|for\b)",
    re.MULTILINE,
)
_HEAD = re.compile(rf"\s*(import|{_HEADS})\b\s*({_NAME})?")
_OPERAND = r"\b[^\S\n]*+(?!(?:and|or|implies|iff|then|else|for|in|by)\b)[\w(!~¬∼∀∃]"
# For each kind of item: what starts a clause, and a head behind which its clauses can be parsed.
_CLAUSES = {
    **dict.fromkeys(
        ("claim", "refute"), (f"(?:assume|let|have|show|calc){_OPERAND}", "claim c:\n")
    ),
    "fairness": (
        f"(?:assume|factor|imbalance|bias|membership|discrimination){_OPERAND}",
        "fairness f:\n",
    ),
    "lemma": (r"[0-9]+\.\s", "lemma l in l: 1 proof\n"),
}


class Unparsed(NamedTuple):
    """A syntax error, and the text of the item that has it."""

    error: InputError
    text: str


def item_spans(source: Source) -> list[tuple[int, int]]:
    """The text, cut before each line that starts an item."""
    starts = dict.fromkeys([0, *(match.start() for match in _ITEM.finditer(source.text))])
    return list(pairwise([*starts, len(source.text)]))


def parse_span(source: Source, start: int, end: int) -> list[Node]:
    return parse(source, "file", (start, end)).children


def parse_parts(
    source: Source, items_in: Callable[[Source, int, int], list[Node]] = parse_span
) -> tuple[Node, list[Unparsed]]:
    """Parse item by item. The tree has those that parse."""
    nodes: list[Node] = []
    unparsed: list[Unparsed] = []
    spans = item_spans(source)[::-1]
    while spans and len(unparsed) < limits.ERRORS:
        start, end = spans.pop()
        try:
            nodes += items_in(source, start, end)
        except InputError as error:
            if joined := _with_later_spans(error, partial(items_in, source, start), spans):
                nodes += joined
                continue
            text = source.text[start:end]
            unparsed += [Unparsed(each, text) for each in _from(error, source, start, end)]
    return Node("file", nodes), unparsed


def _with_later_spans(
    error: InputError, items_to: Callable[[int], list[Node]], spans: list[tuple[int, int]]
) -> list[Node]:
    """Later lines may only seem to start an item, with a variable such as `fairness`.

    If the text parses with some of the next `spans`, those are taken from the list.
    """
    count = 0
    while count < len(spans) and error.cause.startswith(UNFINISHED_ITEM):
        count = min(2 * count or 1, len(spans))
        try:
            nodes = items_to(spans[-count][1])
        except InputError as later:
            error = later
        else:
            del spans[-count:]
            return nodes
    return []


def _from(error: InputError, source: Source, start: int, end: int) -> Iterator[InputError]:
    """An item's first syntax error, and those of its later clauses."""
    yield error
    head = _HEAD.match(source.text, start, end)
    if not head or head[1] not in _CLAUSES:
        return
    pattern, lead = _CLAUSES[head[1]]
    clause = re.compile(rf"^[^\S\n]*+({pattern})", re.MULTILINE)
    for _ in range(limits.ERRORS):
        at = source.position(error.place) if error.place else end
        here = clause.match(source.text, source.text.rfind("\n", 0, at) + 1, end)
        if here and here.start(1) == at and head[1] != "lemma":
            return  # A clause is out of its place, so what may follow it is not known.
        if not (resumed := clause.search(source.text, at + 1, end)):
            return
        try:
            parse(source, "file", (resumed.start(), end), lead)
        except InputError as later:
            yield (error := later)
        else:
            return


def mark_lost(
    tree: Node,
    unparsed: Sequence[Unparsed],
    imported: Iterable[frozenset[str] | None],
    scope: Scope,
    citable: dict[str, Item | Clash | Node],
) -> frozenset[str] | None:
    """Make `BROKEN` each name that an unparsed item or a failed import may have declared.

    `imported` has what each import has lost. None stands for any name, there and in the result.
    """
    lost = list(imported)
    for text in dict.fromkeys(part.text for part in unparsed):
        text = re.sub("#.*", "", text)
        words = frozenset(map(plain, re.findall(_WORD, text)))
        lost.append(None if "import" in words else words)
        # What it plainly declares also hides an import's name.
        kind, name = head.groups("") if (head := _HEAD.match(text)) else ("", "")
        if kind in ("var", "real", "event", "random", "def"):
            scope.names.update(dict.fromkeys([plain(name)] if kind == "def" else words, BROKEN))
        elif kind == "tnorm":
            scope.tnorms[plain(name)] = BROKEN
        else:
            citable[plain(name)] = BROKEN
            if kind == "fairness":
                scope.biases[plain(name)] = BROKEN
    names = None if None in lost else frozenset().union(*filter(None, lost))
    for node in tree.walk():
        if node.kind not in ("name", "use", "component", "defined"):
            continue
        word = (node.children or [node])[0].word
        if names is not None and word not in names:
            continue
        if node.kind == "use":
            citable.setdefault(word, BROKEN)
        elif node.kind != "name":
            scope.tnorms.setdefault(word, BROKEN)
        elif not scope.knows(word, {}):
            scope.names[word] = BROKEN
    return names


def plain(word: str) -> str:
    """A name as the parser spells it."""
    return word.replace("′", "'").replace("’", "'")


def check_clauses(
    item: Node, scope: Scope, citable: dict[str, Item | Clash | Node], faults: Faults
) -> None:
    """Find the errors of an item that has failed, by taking each of its parts alone."""
    local: Local = {name: var(name) for name in ("S", "E") if item.kind == "fairness"}
    can_expand = True
    # A use that comes too early is that `let`'s error.
    local |= {clause.children[0].word: BROKEN for clause in item.all("let")}
    for sizes in item.all("sizes"):
        local |= {name.word: const(1) for name in size_names(item)}
        can_expand = False
        with faults:
            ranges = sizes_of(sizes, scope)
            local |= ranges.names_at(ranges.least)
            can_expand = True
    for logic in (logic for listed in item.all("logics") for logic in listed.children):
        with faults:
            logic_of(logic, scope)
    for use in (use for using in item.all("using") for use in using.children):
        with faults:
            use_of(use, scope, citable)
    expander = Expander(scope, takes_biases=item.kind in ("claim", "fairness"))
    for root in faults.until_full(_expressions(item)):
        if root.kind == "let":
            local = local | {root.children[0].word: _let(root, scope, local, faults)}
            continue
        is_sound = faults.check_names(root, scope, local) is not None
        if is_sound and can_expand and not faults.is_past_a_limit:
            before = next(scope.operations)
            with faults:
                expander.term(root, scope, local)
            faults.note_expansion(before, next(scope.operations))


def _let(clause: Node, scope: Scope, local: Local, faults: Faults) -> Binding:
    with faults:
        let = let_of(clause, scope, local)
        return BROKEN if faults.check_names(let.body, scope, let.local()) is None else let
    return BROKEN


def _expressions(item: Node) -> Iterator[Node]:
    """And each `let`, whole."""
    for part in item.children[2:]:
        if part.kind in ("assume", "have", "show", "calc", "part", "hypotheses"):
            yield from (each for each in part.children if each.kind != "link")
        elif part.kind == "step":
            yield part.children[1]
        elif part.kind == "let" or item.kind in ("axiom", "lemma"):
            yield part
