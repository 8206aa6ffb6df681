"""What the name at a place stands for, and which names may be written there."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from bl_verify.base.errors import Place
from bl_verify.claims.runner.lemmas import AXIOMS_FILE
from bl_verify.editor import highlighting
from bl_verify.language.declarations import declared_by
from bl_verify.language.diagnosis import RESERVED
from bl_verify.language.library import LIBRARY_FOLDERS, library_root
from bl_verify.language.modules import Loader, Module
from bl_verify.language.parser import Node
from bl_verify.language.recovery import plain
from bl_verify.language.tnorms import SHIPPED
from bl_verify.logic.logics import DEFAULT_LOGICS, MTL

VALUES, ITEMS, LOGICS = (
    ("var", "def"),
    ("claim", "refute", "fairness", "axiom", "lemma"),
    ("tnorm",),
)
_MOST_LINES, _MOST_CHARACTERS = 20, 2_000
_AFTER = {
    "using": re.compile(r"\busing\s+(?:[\w']+(?:\([^()]*\))?\s*,\s*)*[\w']*$"),
    "by": re.compile(r"\bby\s+[\w']*$"),
    "in": re.compile(rf"\b(?:{'|'.join(ITEMS)})\s+\S+\s+in\s(?:(?!\bfor\b)[^:])*$"),
    "import": re.compile(r'\bimport\s*"[^"]*$'),
}


class Declaration(NamedTuple):
    """`kind` is its keyword, or `local` for a parameter, a `let` or a bound name.

    `node` is all of it.
    """

    kind: str
    name: Node
    node: Node
    module: Module

    @property
    def word(self) -> str:
        return self.name.word

    def span(self) -> tuple[int, int]:
        """With the keywords at its ends, which a tree leaves out."""
        text, start, end = self.module.scope.source.text, self.node.start, self.node.end
        if self.kind in ("var", "local", "claim", "refute"):
            return start, end
        qed = re.compile(r"(?:\s|#.*+|\))*+qed").match(text, end) if self.kind == "lemma" else None
        return max(0, text.rfind(self.kind, 0, start)), qed.end() if qed else end

    def written(self) -> str:
        """As it is in its file, under the comment just above it. A proof is left out."""
        text, (start, end) = self.module.scope.source.text, self.span()
        if self.kind == "var" and self.node.words:  # Its word and bounds are part of it.
            return text[start:end]
        if self.kind in ("var", "local"):
            return f"{'var ' if self.kind == 'var' else ''}{text[start:end]}"
        if self.kind == "lemma":
            end = text.rfind("proof", start, self.node.all("step")[0].start)
        above = text[max(0, start - _MOST_CHARACTERS) : start].split("\n")
        comment: list[str] = []
        if not above.pop().strip():
            while above and above[-1].lstrip().startswith("#"):
                comment.insert(0, above.pop())
        lines = text[start : min(end, start + _MOST_CHARACTERS)].rstrip().split("\n")
        is_cut = len(lines) > _MOST_LINES or end - start > _MOST_CHARACTERS
        return "\n".join([*comment[-_MOST_LINES:], *lines[:_MOST_LINES], *["…"] * is_cut])


def declared_in(module: Module) -> Iterator[Declaration]:
    """In the order of the file."""
    for node in module.tree.children:
        if node.kind == "vars":
            yield from (
                Declaration("var", each, node if node.words else each, module)
                for each in declared_by(node)
            )
        elif node.kind != "import":
            kind = node.word if node.kind == "claim" else node.kind.removesuffix("_item")
            yield Declaration(kind, node.children[0], node, module)


def _offered(module: Module, kinds: tuple[str, ...]) -> Iterator[Declaration]:
    """Each before those that it hides: the file's own, then users' imports', then the library's."""
    modules = [module]
    for each in modules:
        modules += [imported for imported in each.imports if imported not in modules]
    for each in [module, *sorted(modules[1:], key=lambda each: each.scope.shipped)]:
        keeps_variables = each.scope.shipped and each is not module
        for found in declared_in(each):
            if found.kind in kinds and not (found.kind == "var" and keeps_variables):
                yield found
    for kind, file in (("axiom", AXIOMS_FILE), ("tnorm", SHIPPED)):
        if kind in kinds:  # These need no import.
            shipped = Loader().load(library_root() / file, file)
            yield from (found for found in declared_in(shipped) if found.kind == kind)


def word_at(place: Place) -> Place | None:
    """The name that the cursor is in, or just after; outside comments."""
    code, at = (place.text or "").partition("#")[0], (place.column or 1) - 1
    for match in re.compile(highlighting.NAME).finditer(code, max(0, at - 1_000), at + 1_000):
        if match.start() <= at <= match.end():
            return place._replace(column=match.start() + 1, width=len(match[0]))
    return None


def path_to(module: Module, place: Place) -> list[Node]:
    """The nodes around a place, from the outermost. There are none in an item that is unparsed."""
    at, node, path = module.scope.source.position(place), module.tree, []
    while inner := next((x for x in node.children if x.start <= at < x.end), None):
        path.append(node := inner)
    return path


def declaration_of(module: Module, name: Place) -> Declaration | None:
    start = (name.column or 1) - 1
    word, path = plain((name.text or "")[start : start + name.width]), path_to(module, name)
    kinds: tuple[str, ...] = (*VALUES, "fairness")
    if not path:
        return _first(module, word, kinds) or _first(module, word, (*ITEMS, *LOGICS))
    if path[-1].kind not in ("name", "family"):
        return None  # It is a keyword.
    if own := next((each for each in declared_in(module) if each.name is path[-1]), None):
        return own
    parent = path[-2]
    if parent.kind in ("use", "step", "applied") and not _is_formula(path[-1], parent):
        return _first(module, word, ("claim",) if parent.kind == "use" else ("lemma", "axiom"))
    if parent.kind in ("component", "defined"):
        return _first(module, word, LOGICS)
    if parent.kind == "setting" and parent.children[0] is path[-1]:
        return None  # It is a variable of the claim that is used.
    if local := next((each for each in _locals(module, path) if each.word == word), None):
        return local
    value = _first(module, word, VALUES)
    is_called = parent.kind == "call" and parent.children[0] is path[-1]
    if value is None or (value.kind == "def" and value.node.children[1].children and not is_called):
        return _first(module, word, ("fairness",)) or value
    return value


def _is_formula(name: Node, parent: Node) -> bool:
    return parent.kind == "step" and parent.children[1] is name


def _first(module: Module, word: str, kinds: tuple[str, ...]) -> Declaration | None:
    return next((each for each in _offered(module, kinds) if each.word == word), None)


def _locals(module: Module, path: list[Node]) -> Iterator[Declaration]:
    """The parameters, sizes, `let`s and bound names around a node, from the innermost."""
    for node in reversed(path):
        sizes = [size for each in node.all("sizes") for size in each.children]
        binders = [(x.children[0], x) for x in (*sizes, *node.all("bound", "let"))]
        binders += [(x, x) for each in node.all("parameters") for x in each.children]
        binders += [(x, x) for x in node.children[1:-2]] if node.kind == "tnorm_item" else []
        yield from (Declaration("local", name, whole, module) for name, whole in binders)


def completions(module: Module, place: Place) -> dict[str, Declaration | str]:
    """By name: its declaration, or else `keyword`, `function`, `logic` or `file`."""
    before = (place.text or "")[: (place.column or 1) - 1][-1_000:]
    after = next((word for word, pattern in _AFTER.items() if pattern.search(before)), None)
    if after == "import":
        files = (x for name in LIBRARY_FOLDERS for x in (library_root() / name).glob("*.bl"))
        return {f"{file.parent.name}/{file.name}": "file" for file in sorted(files)}
    if "#" in before:
        return {}
    found: dict[str, Declaration | str] = {}
    if after is None:
        last = place._replace(column=max(1, (place.column or 1) - 1))
        found = {each.word: each for each in _locals(module, path_to(module, last))}
    kinds = {"using": ("claim",), "by": ("lemma", "axiom"), "in": LOGICS}
    for each in _offered(module, kinds[after] if after else (*VALUES, "fairness")):
        found.setdefault(each.word, each)
    fixed = {"in": dict.fromkeys(map(str, (*DEFAULT_LOGICS, MTL)), "logic")}
    fixed["by"] = dict.fromkeys(("mp", "hypothesis"), "keyword")
    words = f"{highlighting.DECLARING}|{highlighting.LEADING}|{highlighting.OTHER}|forall|exists"
    anywhere = dict.fromkeys([*words.split("|"), *sorted(RESERVED)], "keyword")
    anywhere |= dict.fromkeys(highlighting.FUNCTIONS.split("|"), "function")
    return {**(fixed.get(after, {}) if after else anywhere), **found}
