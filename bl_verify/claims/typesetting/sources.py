"""What an item rests on: the definitions, t-norms, axioms, lemmas and claims that it names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from bl_verify.claims.runner.lemmas import AXIOMS_FILE, reachable
from bl_verify.language.clauses import clauses_of, let_of
from bl_verify.language.library import library_root
from bl_verify.language.modules import Loader, Module
from bl_verify.language.parser import Node
from bl_verify.language.scope import Binding, Definition, Family, NamedBias, Scope, scopes_within
from bl_verify.language.sizes import size_names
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
        if node.kind == "fairness":
            parts = {part.word for part in node.all("part")}
            for name, part in (("S", "membership"), ("E", "discrimination")):
                if part not in parts and isinstance(found := scope.names.get(name), Definition):
                    yield self._bodies[found.body]
        for expression, local in _expressions(node, scope):
            # `using` may set a family to a bare name.
            named = (
                (scope.names | local).get(expression.word) if expression.kind == "name" else None
            )
            if isinstance(named, Family | Definition) and named.shape:
                used: list[object] = [named]
            else:
                used = [each for each, _ in scope.uses(expression, local)]
            for each in used:
                if isinstance(each, NamedBias):
                    yield self._items[each.node]
                elif isinstance(each, Definition) and each.body in self._bodies:  # It is no `let`.
                    yield self._bodies[each.body]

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


def _expressions(node: Node, scope: Scope) -> Iterator[tuple[Node, dict[str, Binding]]]:
    """Each with the local names that it may use."""
    bound = [name.word for name in size_names(node)]
    bound += ["S", "E"] if node.kind == "fairness" else []
    bound += [each.word for each in node.children[1:-2]] if node.kind == "tnorm_item" else []
    local: dict[str, Binding] = {name: var(name) for name in bound}
    if node.kind == "def":
        yield node.children[2], let_of(node, scope, local).local()
    elif node.kind == "tnorm_item":
        yield from ((each, local) for each in node.children[-2:])
    elif node.kind in ("axiom", "lemma"):
        yield from ((c.children[1] if c.kind == "step" else c, local) for c in node.children[2:])
    elif node.kind == "fairness":
        yield from ((each, local) for each in node.all("assume", "part"))
    else:
        for clause, known in clauses_of(node, scope, local):
            if clause.kind == "let":
                yield clause.children[2], let_of(clause, scope, known).local()
            elif clause.kind == "using":
                for part, indices in (x for use in clause.children for x in scopes_within(use)):
                    yield part, known | {name: var(name) for name in indices}
            else:
                yield clause, known
