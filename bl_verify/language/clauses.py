"""The clauses of a claim, and the names that its `let`s give to those after them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from bl_verify.language.declarations import definition_of
from bl_verify.language.parser import Node, place_of
from bl_verify.language.scope import Binding, Definition, Scope, free_names, scopes_within
from bl_verify.language.sizes import size_names

CLAUSES = ("assume", "let", "using", "have", "show", "calc")


def clauses_of(
    claim: Node, scope: Scope, local: dict[str, Binding]
) -> Iterator[tuple[Node, dict[str, Binding]]]:
    """Each clause, with the names that are known after it."""
    for clause in claim.all(*CLAUSES):
        if clause.kind == "let":
            let = let_of(clause, scope, local)
            scope.uses(let.body, let.local())
            local = local | {let.name: let}
        yield clause, local


def let_of(clause: Node, scope: Scope, local: dict[str, Binding]) -> Definition:
    return replace(definition_of(clause, scope), around=local)


def check_lets(claim: Node, scope: Scope) -> None:
    """A name has one meaning in a claim, so a `let` may hide the file's only from the start."""
    if not claim.all("let"):
        return
    taken = {name.word: name for name in size_names(claim)}
    for clause in claim.all(*CLAUSES):
        taken = dict.fromkeys(_names_in(clause), clause) | taken
        if clause.kind != "let":
            continue
        name = clause.children[0]
        if (other := taken.setdefault(name.word, name)) is clause:
            cause = f"`{name.word}` cannot be defined by itself"
            raise scope.error(cause, name, "give the new value another name")
        if other is not name:
            line = place_of(other, scope.source).line
            cause = f"`{name.word}` is already used in this claim, on line {line}"
            raise scope.error(cause, name, "put a `let` before its first use, or rename it")


def _names_in(clause: Node) -> set[str]:
    """Those that get their meaning from outside it."""
    if clause.kind == "using":
        parts = (pair for use in clause.children for pair in scopes_within(use))
        return {word for part, bound in parts for word in _names_in(part).difference(bound)}
    if clause.kind == "let":
        _, parameters, body = clause.children
        return _names_in(body) - {each.word for each in parameters.children}
    return {*free_names(clause), *(x.children[0].word for x in clause.walk() if x.kind == "call")}
