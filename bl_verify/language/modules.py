"""`.bl` files: finding them, following their imports, and collecting their names and items."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from bl_verify.base import limits
from bl_verify.base.errors import InputError, Place, did_you_mean, raise_all
from bl_verify.base.saving import note_input
from bl_verify.language.declarations import declare, repeats
from bl_verify.language.faults import Faults
from bl_verify.language.items import item_of
from bl_verify.language.library import LIBRARY_FOLDERS, is_shipped, library_root
from bl_verify.language.parser import Node, parse, place_of
from bl_verify.language.scope import BROKEN, Binding, Clash, Definition, NamedBias, Scope
from bl_verify.language.source import Source, read_source
from bl_verify.logic.items import Claim, Fairness, Item, TNormItem

if TYPE_CHECKING:
    from bl_verify.language.recovery import Unparsed

T = TypeVar("T")
_ITEMS = ("claim", "fairness", "axiom", "lemma")


@dataclass(frozen=True, eq=False)
class Module:
    """A loaded file. `path` is absolute, and `name` is how results and errors spell it.

    Only a draft has `errors`: its imports' and then its own. It lacks each item that has an error,
    or rests on something that has.
    """

    path: Path
    name: str
    imports: tuple[Module, ...] = field(repr=False)
    scope: Scope = field(repr=False)
    items: tuple[Item, ...] = field(repr=False)
    tree: Node = field(repr=False)
    errors: tuple[InputError, ...] = field(default=(), repr=False)
    # The names that it might offer but for its errors; None if that could be any.
    lost: frozenset[str] | None = field(default=frozenset(), repr=False)


def parse_file(source: Source) -> tuple[Node, Sequence[Unparsed]]:
    """The tree of the parts that parse, and an entry for each syntax error."""
    try:
        return parse(source, "file"), ()
    except InputError as error:
        from bl_verify.language.recovery import Unparsed, parse_parts

        tree, unparsed = parse_parts(source)
        return tree, unparsed or [Unparsed(error, source.text)]


class Loader:
    """Loads each file once, however many others import it. It raises all errors together."""

    def __init__(self) -> None:
        self._loaded: dict[Path, Module] = {}
        self._loading: dict[Path, str] = {}

    def load(self, path: str | os.PathLike[str], name: str | None = None) -> Module:
        return _faultless(self.draft(path, name))

    def load_all(self, files: Iterable[tuple[str, str]]) -> list[Module]:
        """Each is given by its path and its name."""
        modules, errors = [], []
        for path, name in files:
            try:
                modules.append(self.load(path, name))
            except InputError as error:
                errors.append(error)
        raise_all(errors)
        return list(dict.fromkeys(modules))

    def find(self, wanted: str) -> Module:
        """Load what `import "wanted"` means in the working folder."""
        return self.load(*self._locate(wanted))

    def read(self, path: Path, source: Source, tree: Node) -> Module:
        """The module of a text that is already parsed."""
        return _faultless(self._read(path, source, tree, ()))

    def draft(self, path: str | os.PathLike[str], name: str | None = None) -> Module:
        """As much of the file as has a meaning. It raises only if the file cannot be read."""
        name = name or os.fspath(path)
        path = Path(os.path.realpath(path))
        if path not in self._loaded:
            self._loading[path] = name
            try:
                note_input(path)
                self._loaded[path] = self._read(path, *self.parsed(path, name))
            finally:
                del self._loading[path]
        return self._loaded[path]

    def parsed(self, path: Path, name: str) -> tuple[Source, Node, Sequence[Unparsed]]:
        source = read_source(path, name)
        return source, *parse_file(source)

    def _exists(self, path: Path) -> bool:
        return os.path.isfile(path)

    def _between_items(self) -> None:
        """Where a subclass may give up."""

    def _locate(
        self, wanted: str, beside: str = "", place: Place | None = None
    ) -> tuple[Path, str]:
        """What `import "wanted"` means in the file `beside`: near it, or else shipped."""
        importer = next(reversed(self._loading), None)
        near = (importer.parent if importer else Path()) / wanted.replace("\\", "/")
        shipped = library_root() / wanted.replace("\\", "/")
        if self._exists(near):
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
        return path, name

    def _read(self, path: Path, source: Source, tree: Node, unparsed: Sequence[Unparsed]) -> Module:
        faults = Faults(source, [part.error for part in unparsed], self._between_items)
        imports, wanted = [], tree.all("import")
        for node in faults.until_full(wanted):
            with faults:
                found = self._locate(node.word[1:-1], source.name, place_of(node, source))
                imports.append(self.draft(*found))
        scope = Scope(source, imported_names(imports), shipped=is_shipped(path))
        scope.tnorms.update(imported_tnorms(imports))
        scope.biases.update(imported_biases(imports))
        nodes = tree.all(*_ITEMS)
        citable: dict[str, Item | Clash | Node] = {}
        if any(node.all("using") for node in nodes):
            citable = _imported_claims(imports) | {node.children[0].word: node for node in nodes}
        own = {node: NamedBias(node, scope.shipped) for node in tree.all("fairness")}
        scope.biases.update({node.children[0].word: bias for node, bias in own.items()})
        lost: frozenset[str] | None = frozenset()
        if faults.errors or any(module.errors for module in imports):
            from bl_verify.language.recovery import mark_lost

            offers = [module.lost for module in imports] + [None] * (len(wanted) - len(imports))
            lost = mark_lost(tree, unparsed, offers, scope, citable)
        declare(tree, scope, faults)
        items = _items(nodes, own, scope, citable, faults)
        defined = [
            x for x in tree.all("tnorm_item") if scope.tnorms[x.children[0].word] is not BROKEN
        ]
        tnorms = [_tnorm_item(node, scope, items) for node in defined]
        errors = dict.fromkeys([*(x for each in imports for x in each.errors), *faults.in_order()])
        if errors and lost is not None:
            failed = (name for name, item in citable.items() if item is BROKEN)
            lost = None if faults.is_full else lost.union(failed)
        return Module(
            path, source.name, tuple(imports), scope, (*tnorms, *items), tree, tuple(errors), lost
        )


def _faultless(module: Module) -> Module:
    raise_all(module.errors)
    return module


def _items(
    nodes: list[Node],
    biases: dict[Node, NamedBias],
    scope: Scope,
    citable: dict[str, Item | Clash | Node],
    faults: Faults,
) -> list[Item]:
    """An item with an error is left out, and its name is then `BROKEN`."""
    repeated = repeats([node.children[0] for node in nodes], scope, faults)
    items = []
    for node in faults.until_full(nodes):
        name, item, before = node.children[0].word, None, next(scope.operations)
        try:
            item = None if faults.is_past_a_limit else item_of(node, scope, citable)
        except InputError as error:
            faults.add(error)
            faults.note_expansion(before, next(scope.operations))
        if item is None:
            from bl_verify.language.recovery import check_clauses

            check_clauses(node, scope, citable, faults)
        steps = getattr(item, "steps", ())
        if item is None or name in repeated or any(citable.get(x.rule) is BROKEN for x in steps):
            citable[name] = BROKEN
            if node in biases:
                scope.biases[name] = BROKEN
            continue
        items.append(item)
        citable[name] = item
        if isinstance(item, Fairness):
            biases[node].item = item
    return items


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
            if (first := found.setdefault(name, family)) != family:
                found[name] = _clash(first, family, (origins[name], module.name))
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
        if (first := found[shipped].setdefault(word, meaning)) != meaning:
            found[shipped][word] = _clash(first, meaning, (origin, file))
    # A name that a later release adds to the library must not break users' files.
    return found[True] | found[False]


def _clash(one: object, other: object, files: tuple[str, str]) -> Clash:
    return BROKEN if one is BROKEN or other is BROKEN else Clash(files)
