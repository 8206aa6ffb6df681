"""What an item rests on: the definitions, t-norms, axioms, lemmas and claims that it names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from bl_verify.claims.runner.lemmas import AXIOMS_FILE, reachable
from bl_verify.language.library import library_root
from bl_verify.language.modules import Loader, Module
from bl_verify.language.parser import Node
from bl_verify.language.scope import Binding, Definition, Family, NamedBias
from bl_verify.language.tnorms import SHIPPED
from bl_verify.logic.terms import var

DEFINING = ("def", "tnorm_item")


class Written(NamedTuple):
    """An item or a definition, in its file."""

    module: Module
    node: Node

    @property
    def name(self) -> str:
        return self.node.children[0].word


class Sources:
    def __init__(self, modules: list[Module]) -> None:
        self.modules = reachable(modules)
        self._bodies = {
            node.children[2]: Written(module, node)
            for module in self.modules
            for node in module.tree.all("def")
        }
        self._items = {n: Written(m, n) for m in self.modules for n in m.tree.all("fairness")}
        self._named: dict[Module, dict[tuple[str, str], Written]] = {}
        self._direct: dict[Written, list[Written]] = {}

    def closure(self, roots: Iterable[Written]) -> list[Written]:
        """These and what they rest on, each after that. The proofs of the others are left out."""
        done: dict[Written, None] = {}
        listed = list(roots)
        cited = [each for root in listed for each in self._cited(root)]
        stack = [*cited, *listed][::-1]
        while stack:
            if waiting := [each for each in self._defining(stack[-1]) if each not in done]:
                stack += waiting[::-1]
            else:
                done[stack.pop()] = None
        return list(done)

    def _defining(self, written: Written) -> list[Written]:
        if written not in self._direct:
            self._direct[written] = [*self._tnorms(written), *self._definitions(written)]
        return self._direct[written]

    def _definitions(self, written: Written) -> Iterator[Written]:
        scope, node = written.module.scope, written.node
        expressions, bound = _expressions(node)
        local: dict[str, Binding] = {
            each.word: Family(each.word, "".join(each.words[1:])) if each.words[1:] else var("")
            for each in bound
        }
        if node.kind == "fairness":
            local |= {name: var(name) for name in "SE"}
            parts = {part.word for part in node.all("part")}
            for name, part in (("S", "membership"), ("E", "discrimination")):
                if part not in parts and isinstance(found := scope.names.get(name), Definition):
                    yield self._bodies[found.body]
        for expression in expressions:
            # `using` may set a family to a bare name.
            if expression.kind != "name" or not isinstance(
                scope.names.get(expression.word), Family
            ):
                for each, _ in scope.uses(expression, local):
                    yield (
                        self._items[each.node]
                        if isinstance(each, NamedBias)
                        else self._bodies[each.body]
                    )

    def _tnorms(self, written: Written) -> Iterator[Written]:
        for logic in (each for logics in written.node.all("logics") for each in logics.children):
            name = logic.children[0] if logic.kind == "defined" else logic.children[0].children[0]
            yield from self._find(written.module, "tnorm_item", name.word)

    def _cited(self, written: Written) -> Iterator[Written]:
        for use in (use for clause in written.node.all("using") for use in clause.children):
            yield from self._find(written.module, "claim", use.children[0].word)
        for reason in (step.children[2] for step in written.node.all("step")):
            if reason.kind != "mp":
                name = (reason.children or [reason])[0].word
                yield from self._find(written.module, "lemma", name)

    def _find(self, module: Module, kind: str, name: str) -> list[Written]:
        """A file's own names hide its imports', and users' hide the library's."""
        if module not in self._named:
            others = sorted(reachable([module])[:-1], key=lambda each: not each.scope.shipped)
            self._named[module] = {
                (node.kind, node.children[0].word): Written(each, node)
                for each in (*others, module)
                for node in each.tree.all("tnorm_item", "claim", "lemma")
            }
        found = self._named[module].get((kind, name)) or self._built_in.get((kind, name.lower()))
        return [found] if found else []

    @cached_property
    def _built_in(self) -> dict[tuple[str, str], Written]:
        """The axioms and the t-norms that need no import."""
        loaded, found = {module.path: module for module in self.modules}, {}
        for file, kind, cited_as in (AXIOMS_FILE, "axiom", "lemma"), (SHIPPED, *["tnorm_item"] * 2):
            path = library_root() / file
            module = loaded.get(path) or Loader().load(path, file)
            self._bodies |= {n.children[2]: Written(module, n) for n in module.tree.all("def")}
            for node in module.tree.all(kind):
                found[cited_as, node.children[0].word.lower()] = Written(module, node)
        return found


def _expressions(node: Node) -> tuple[list[Node], list[Node]]:
    """Its expressions, and the names that it binds in them."""
    if node.kind == "def":
        return node.children[2:], node.children[1].children
    if node.kind == "tnorm_item":
        return node.children[-2:], node.children[1:-2]
    if node.kind in ("axiom", "lemma"):
        return [c.children[1] if c.kind == "step" else c for c in node.children[2:]], []
    uses = [use for clause in node.all("using") for use in clause.children]
    values = [setting.children[1] for use in uses for setting in use.all("setting")]
    clauses = node.all("assume", "show", "calc", "part")
    return [*clauses, *values], [sizes.children[0] for sizes in node.all("sizes")]
