"""python -m soundness.definitions [NAME...]: does a check fail if a definition is changed?"""

from __future__ import annotations

import re
import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from bl_verify import InputError, check
from bl_verify.claims.runner.checks import checks_of, load_files
from bl_verify.claims.runner.lemmas import reachable
from bl_verify.language.library import LIBRARY_FOLDERS, library_root
from bl_verify.language.modules import Module
from bl_verify.language.parser import Node
from bl_verify.language.scope import Definition, Parameter
from bl_verify.logic.items import Claim, Goal
from bl_verify.logic.terms import conjuncts

_ALIKE = [
    ["&", "/\\", "\\/", "->", "<->"],
    ["!", "~"],
    ["+", "-"],
    ["=", "<=", "<", ">="],
    ["and", "or", "implies"],
    ["min", "max", "conj", "sum"],
    ["0", "1", "2"],
]
_SECONDS = 2


class Mutant(NamedTuple):
    file: str
    definition: Definition
    body: str

    def __str__(self) -> str:
        return f"{self.file}: {self.definition.name} = {' '.join(self.body.split())}"


def mutants() -> Iterator[Mutant]:
    """Each definition made constant, or with one sign, name, number or operand changed."""
    for module in load_files([]):
        for each in _definitions(module) if module.name.startswith("axioms") else ():
            text, body, nodes = module.scope.source.text, each.body, [each.body]
            yield from (Mutant(module.name, each, constant) for constant in "01")
            for node in nodes:
                nodes += node.children
                before, after = text[body.start : node.start], text[node.end : body.end]
                for new in _changes(node, text, [p.name for p in each.parameters]):
                    yield Mutant(module.name, each, before + new + after)


def _definitions(module: Module) -> Iterator[Definition]:
    """The file's own. A t-norm counts as two: its conjunction and its residuum."""
    for each in module.scope.names.values():
        if isinstance(each, Definition) and each.scope is module.scope:
            yield each
    for node in module.tree.all("tnorm_item"):
        name, *parameters = (child.word for child in node.children[:-2])
        listed = tuple(Parameter(word, "") for word in parameters)
        yield from (Definition(name, listed, body, module.scope) for body in node.children[-2:])


def _changes(node: Node, text: str, parameters: list[str]) -> Iterator[str]:
    parts = [f"({text[child.start : child.end]})" for child in node.children]
    sign = node.word if node.words else ""
    others = [word for kind in (*_ALIKE, parameters) if sign in kind for word in kind]
    others = [word for word in others if word != sign]
    match node.kind:
        case "name" | "number" | "relation":
            yield from others
        case "unary":
            yield from (f"{word}{parts[0]}" for word in ("", *others))
        case "binary":
            yield from (*parts, f"({parts[1]} {sign} {parts[0]})")
            yield from (f"({parts[0]} {word} {parts[1]})" for word in others)


def only_unfolds(goal: Goal) -> bool:
    """Whether the goal compares terms with themselves, once its definitions are written out."""
    return all(len(c.args) == 2 and c.args[0] is c.args[1] for c in conjuncts(goal.condition))


def _may_use(module: Module, mutant: Mutant) -> bool:
    """Whether the file names the definition, or one that is built on it."""
    if mutant.file not in (each.name for each in reachable([module])):
        return False
    names, home = {mutant.definition.name}, mutant.definition.scope
    for each in (each for each in home.names.values() if isinstance(each, Definition)):
        if names & set(re.findall(r"\w+", home.source.text[each.body.start : each.body.end])):
            names.add(each.name)
    return bool(names & set(re.findall(r"\w+", module.scope.source.text)))


class Library:
    """A copy of the library, in which one definition at a time is changed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        for name in LIBRARY_FOLDERS:
            shutil.copytree(library_root() / name, folder / name)
        self.modules = load_files([])

    def fate(self, mutant: Mutant) -> str:
        """`caught`, `survived`, `equivalent` to the definition, or `no definition` at all."""
        path, body = self.folder / mutant.file, mutant.definition.body
        text = mutant.definition.scope.source.text
        path.write_text(text[: body.start] + mutant.body + text[body.end :], encoding="utf-8")
        try:
            return self._judge(mutant)
        except InputError:
            return "no definition"
        finally:
            path.write_text(text, encoding="utf-8")

    def _judge(self, mutant: Mutant) -> str:
        logics = set()
        for module in self.modules:
            if not _may_use(module, mutant):
                continue
            (changed,) = load_files([str(self.folder / module.name)])
            claims = {
                old.name: old
                for old, new in zip(module.items, changed.items, strict=True)
                if isinstance(old, Claim)
                and (old.statements, old.logics) != (new.statements, new.logics)
            }
            for each in (each for each in checks_of(changed) if each.name in claims):
                logics.add(each.logic)
                result = each.run(_SECONDS)
                goals = claims[each.name].statements[0].goals
                idle = {goal.line for goal in goals if only_unfolds(goal)}
                is_decided = result.verdict != "unknown" or "is no logic" in str(result.reason)
                if not result.ok and is_decided and result.line not in idle:
                    return "caught"
        return "equivalent" if self._is_equivalent(mutant, logics or {"BL"}) else "survived"

    def _is_equivalent(self, mutant: Mutant, logics: set[str]) -> bool:
        """In each logic in which the library uses it, and for up to three individuals."""
        parameters, body = mutant.definition.parameters, mutant.definition.body
        original = mutant.definition.scope.source.text[body.start : body.end]
        declared = [p.name + ("[]" if p.is_family else "") for p in parameters]
        given = ", ".join(p.name for p in parameters)
        path = self.folder / "same.bl"

        def same(relation: str) -> bool:
            path.write_text(
                f'import "{(library_root() / mutant.file).as_posix()}"\n'
                f"var {', '.join(declared)}\n"
                f"def Original({', '.join(declared)}) = {original}\n"
                f"def Changed({', '.join(declared)}) = {mutant.body}\n"
                f"claim same in {', '.join(logics)} for n in 1..3:\n"
                f"    show Original({given}) {relation} Changed({given})\n",
                encoding="utf-8",
            )
            return check(path).ok

        try:
            return same("=")
        except InputError:  # It is a condition.
            return same("iff")


def main() -> None:
    tally: Counter[str] = Counter()
    with TemporaryDirectory() as folder:
        library = Library(Path(folder))
        for mutant in mutants():
            if sys.argv[1:] and mutant.definition.name not in sys.argv[1:]:
                continue
            tally[fate := library.fate(mutant)] += 1
            if fate == "survived":
                print(f"survived: {mutant}", flush=True)
    print(", ".join(f"{count} {fate}" for fate, count in tally.most_common()))
    sys.exit(bool(tally["survived"]))


if __name__ == "__main__":
    main()
