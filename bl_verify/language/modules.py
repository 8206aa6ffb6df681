"""`.bl` files: finding them, following their imports, and collecting their names and items."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, TypeVar

from bl_verify.base import limits
from bl_verify.base.errors import InputError, Place, did_you_mean
from bl_verify.base.saving import note_input
from bl_verify.language.items import item_of
from bl_verify.language.library import LIBRARY_FOLDERS, is_shipped, library_root
from bl_verify.language.logics import NAMED_LOGICS
from bl_verify.language.parser import Node, parse, place_of
from bl_verify.language.scope import (
    FIXED_NAMES,
    FUNCTION,
    Binding,
    Clash,
    Definition,
    Family,
    NamedBias,
    Parameter,
    Scope,
)
from bl_verify.language.source import Source, read_source
from bl_verify.language.tnorms import family_of
from bl_verify.logic.items import Claim, Fairness, Item, TNormItem
from bl_verify.logic.terms import var

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Module:
    """A loaded file. `path` is absolute, and `name` is how results and errors spell it."""

    path: Path
    name: str
    imports: tuple[Module, ...] = field(repr=False)
    scope: Scope = field(repr=False)
    items: tuple[Item, ...] = field(repr=False)
    tree: Node = field(repr=False)


class Loader:
    """Loads each file once, however many others import it."""

    def __init__(self) -> None:
        self._loaded: dict[Path, Module] = {}
        self._loading: dict[Path, str] = {}

    def load(self, path: str | os.PathLike[str], name: str | None = None) -> Module:
        name = name or os.fspath(path)
        path = Path(os.path.realpath(path))
        if path not in self._loaded:
            self._loading[path] = name
            try:
                note_input(path)
                source = read_source(path, name)
                self._loaded[path] = self.read(path, source, parse(source, "file"))
            finally:
                del self._loading[path]
        return self._loaded[path]

    def find(self, wanted: str, beside: str = "", place: Place | None = None) -> Module:
        """Load what `import "wanted"` means in the file `beside`: near it, or else shipped."""
        importer = next(reversed(self._loading), None)
        near = (importer.parent if importer else Path()) / wanted.replace("\\", "/")
        shipped = library_root() / wanted.replace("\\", "/")
        if os.path.isfile(near):
            path, name = near, os.path.normpath(os.path.join(os.path.dirname(beside), wanted))
        elif os.path.isfile(shipped) and is_shipped(shipped.resolve()):
            path, name = shipped, wanted
        else:
            root = library_root()
            known = [p.relative_to(root) for f in LIBRARY_FOLDERS for p in root.glob(f"{f}/*.bl")]
            hint = did_you_mean(wanted, [p.as_posix() for p in known])
            otherwise = "a path starts beside the importing file, or else in the shipped library"
            raise InputError(f'there is no file "{wanted}"', place, hint or otherwise)
        if path.resolve() in self._loading:
            names = list(self._loading.values())[list(self._loading).index(path.resolve()) :]
            cause = f"these files import each other: {' -> '.join([*names, names[0]])}"
            raise InputError(cause, place, "move what they share to a third file")
        if len(self._loading) > limits.IMPORT_DEPTH:
            cause = f"imports are nested deeper than the limit of {limits.IMPORT_DEPTH}"
            raise InputError(cause, place, "import the files side by side")
        return self.load(path, name)

    def read(self, path: Path, source: Source, tree: Node) -> Module:
        """The module of a text that is already parsed."""
        name = source.name
        imports = tuple(
            self.find(node.word[1:-1], name, place_of(node, source)) for node in tree.all("import")
        )
        scope = Scope(source, imported_names(imports), shipped=is_shipped(path))
        scope.tnorms.update(imported_tnorms(imports))
        own = {node: NamedBias(node, scope.shipped) for node in tree.all("fairness")}
        scope.biases.update(imported_biases(imports))
        scope.biases.update({node.children[0].word: bias for node, bias in own.items()})
        _check_definitions(_declare(tree, scope), scope)
        _define_tnorms(tree.all("tnorm_item"), scope)
        nodes = tree.all("claim", "fairness", "axiom", "lemma")
        _refuse_repeats([node.children[0] for node in nodes], scope)
        citable: dict[str, Item | Clash | Node] = {}
        if any(node.all("using") for node in nodes):
            citable = _imported_claims(imports) | {node.children[0].word: node for node in nodes}
        items = []
        for node in nodes:
            items.append(item := item_of(node, scope, citable))
            citable[item.name] = item
            if isinstance(item, Fairness):
                own[node].item = item
        tnorms = [_tnorm_item(node, scope, items) for node in tree.all("tnorm_item")]
        return Module(path, name, imports, scope, (*tnorms, *items), tree)


def _define_tnorms(nodes: list[Node], scope: Scope) -> None:
    _refuse_repeats([node.children[0] for node in nodes], scope)
    for node in nodes:
        name, *parameters = node.children[:-2]
        if name.word.lower() in (*NAMED_LOGICS, "chain"):
            raise scope.error(f"`{name.word}` is predefined", name, "choose another name")
        _refuse_repeats(parameters, scope)
        scope.tnorms[name.word] = family_of(node, scope)


def _tnorm_item(node: Node, scope: Scope, items: list[Item]) -> TNormItem:
    name = node.children[0]
    family = scope.tnorms[name.word]
    used = (logic for item in items for logic in getattr(item, "logics", ()))
    instances = [logic for logic in used if str(logic).startswith(f"{name.word}(")]
    logics = dict.fromkeys(instances if family.parameters else [family.instance([])])
    return TNormItem(name.word, place_of(name, scope.source), tuple(logics))


def imported_tnorms(imports: Iterable[Module]) -> dict[str, Any]:
    """The t-norms that these files offer. The library's are known anyway."""
    found: dict[str, Any] = {}
    origins: dict[str, str] = {}
    for module in (each for each in imports if not each.scope.shipped):
        for name, family in module.scope.tnorms.items():
            if found.setdefault(name, family) != family:
                found[name] = Clash((origins[name], module.name))
            origins.setdefault(name, module.name)
    return found


def _imported_claims(imports: Iterable[Module]) -> dict[str, Item | Clash | Node]:
    """The claims of these files and of theirs, with users' own hiding the library's."""
    modules = list(dict.fromkeys(imports))
    for module in modules:
        modules += [each for each in module.imports if each not in modules]
    found: dict[bool, dict[str, Item | Clash | Node]] = {True: {}, False: {}}
    origins: dict[str, str] = {}
    for module in modules:
        offered = found[module.scope.shipped]
        for claim in (item for item in module.items if isinstance(item, Claim)):
            clash = Clash((origins.setdefault(claim.name, module.name), module.name))
            offered[claim.name] = clash if claim.name in offered else claim
    return found[True] | found[False]


def imported_names(imports: Iterable[Module]) -> dict[str, Binding]:
    """The names that these files offer. The shipped library keeps its variables to itself."""
    return _merged(
        (word, binding, module.name, isinstance(binding, Definition) and binding.scope.shipped)
        for module in imports
        for word, binding in module.scope.names.items()
        if isinstance(binding, Definition) or not module.scope.shipped
    )


def imported_biases(imports: Iterable[Module]) -> dict[str, NamedBias | Clash]:
    """The `fairness` items that these files offer, with those that they import."""
    return _merged(
        (word, bias, module.name, isinstance(bias, NamedBias) and bias.shipped)
        for module in imports
        for word, bias in module.scope.biases.items()
    )


def _merged(offers: Iterable[tuple[str, T, str, bool]]) -> dict[str, T | Clash]:
    """Each offer is a name, its meaning, its file, and whether that meaning is the library's."""
    found: dict[bool, dict[str, T | Clash]] = {True: {}, False: {}}
    origins: dict[tuple[str, bool], str] = {}
    for word, meaning, file, shipped in offers:
        origin = origins.setdefault((word, shipped), file)
        if found[shipped].setdefault(word, meaning) != meaning:
            found[shipped][word] = Clash((origin, file))
    # A name that a later release adds to the library must not break users' files.
    return found[True] | found[False]


def _declare(tree: Node, scope: Scope) -> list[Definition]:
    """Add the file's own names to its scope, where they hide imported ones."""
    own: dict[str, Binding] = {}
    for node in tree.all("vars", "def"):
        for name in node.children if node.kind == "vars" else node.children[:1]:
            binding: Binding = (
                Family(name.word, shape) if (shape := _shape(name, scope)) else var(name.word)
            )
            if node.kind == "def":
                binding = _definition(node, scope)
            if own.setdefault(name.word, binding) != binding:
                cause = f"`{name.word}` is already declared or defined in this file"
                raise scope.error(cause, name, "rename one of the two")
    scope.names.update(own)
    return [binding for binding in own.values() if isinstance(binding, Definition)]


def _shape(declared: Node, scope: Scope) -> str:
    shape = "".join(declared.words[1:])
    if shape == FUNCTION and declared.word in FIXED_NAMES:
        raise scope.error(f"`{declared.word}` is predefined", declared, "choose another name")
    return shape


def _definition(node: Node, scope: Scope) -> Definition:
    name, parameters, body = node.children
    if name.word in FIXED_NAMES:
        raise scope.error(f"`{name.word}` is predefined", name, "choose another name")
    _refuse_repeats(parameters.children, scope)
    listed = tuple(Parameter(p.word, _shape(p, scope)) for p in parameters.children)
    return Definition(name.word, listed, body, scope)


def _check_definitions(definitions: list[Definition], scope: Scope) -> None:
    """Check the names in each body, used or not, and refuse recursion."""
    uses = {}
    for definition in definitions:
        local: dict[str, Binding] = {
            name: Family(name, shape) if shape else var(name)
            for name, shape in definition.parameters
        }
        used = scope.uses(definition.body, local)
        uses[definition] = {each: at for each, at in used if isinstance(each, Definition)}
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        cause = f"a definition cannot use itself: {' -> '.join(d.name for d in cycle[:20])}"
        hint = "to repeat something, use a power or a fold such as `conj(B[i] for i in 1..n)`"
        raise scope.error(cause, uses[cycle[0]][cycle[1]], hint) from None


def _refuse_repeats(names: list[Node], scope: Scope) -> None:
    first: dict[str, Node] = {}
    for name in names:
        if first.setdefault(name.word, name) is not name:
            line = place_of(first[name.word], scope.source).line
            cause = f"the name `{name.word}` is already taken, on line {line}"
            raise scope.error(cause, name, "rename one of the two")
