"""A file's variables, definitions and t-norms."""

from __future__ import annotations

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from bl_verify.base.errors import InputError
from bl_verify.language.faults import Faults, Uses
from bl_verify.language.logics import NAMED_LOGICS
from bl_verify.language.parser import Node, place_of
from bl_verify.language.reals import range_of
from bl_verify.language.scope import (
    BROKEN,
    FIXED_NAMES,
    FUNCTION,
    Binding,
    Definition,
    Family,
    Parameter,
    Scope,
    shape_with,
)
from bl_verify.language.tnorms import family_of
from bl_verify.logic.populations import WEIGHT
from bl_verify.logic.terms import Term, var


def declare(tree: Node, scope: Scope, faults: Faults) -> None:
    """Add the file's own names to its scope, where they hide imported ones."""
    own: dict[str, Binding] = {}
    definitions = []
    for node in tree.all("vars", "def"):
        for name in declared_by(node):
            binding: Binding = BROKEN
            with faults:
                is_def = node.kind == "def"
                binding = definition_of(node, scope) if is_def else variable_of(name, node, scope)
            definitions += [binding] if isinstance(binding, Definition) else []
            if own.setdefault(name.word, binding) != binding:
                cause = f"`{name.word}` is already declared or defined in this file"
                faults.add(scope.error(cause, name, "rename one of the two"))
                own[name.word] = BROKEN
    scope.names.update(own)
    _check_definitions(definitions, scope, faults)
    _define_tnorms(tree.all("tnorm_item"), scope, faults)


def declared_by(node: Node) -> list[Node]:
    """The names of a declaration of variables, or that of a `def`."""
    return node.all("name", "family") if node.kind == "vars" else node.children[:1]


def variable_of(name: Node, declaration: Node, scope: Scope) -> Term | Family:
    shape, range = _shape(name, scope), range_of(declaration, scope)
    if shape == FUNCTION and range.is_real:
        cause = "a function variable takes and gives truth values, so it cannot be `real`"
        raise scope.error(cause, name, f"declare `var {name.word}()`, or a real for each value")
    if shape == FUNCTION and range.is_personal:
        cause = f"a function variable cannot be {range}"
        raise scope.error(cause, name, f"write `{declaration.word} {name.word}`")
    if range.is_personal and name.word == WEIGHT:
        cause = f"`{WEIGHT}` is the column of a population that says how many people a row has"
        raise scope.error(cause, name, "choose another name")
    return Family(name.word, shape, range) if shape else var(name.word, range)


def _shape(declared: Node, scope: Scope) -> str:
    shape = "".join(declared.words[1:])
    if shape == FUNCTION and declared.word in FIXED_NAMES:
        raise scope.error(f"`{declared.word}` is predefined", declared, "choose another name")
    return shape


def definition_of(node: Node, scope: Scope) -> Definition:
    """Of a `def` or a `let`."""
    name, parameters, body = node.children
    if name.word in FIXED_NAMES:
        raise scope.error(f"`{name.word}` is predefined", name, "choose another name")
    _refuse_repeats(parameters.children, scope)
    listed = tuple(Parameter(p.word, _shape(p, scope)) for p in parameters.children)
    shape = shape_with(len(listed)) if parameters.words else ""
    return Definition(name.word, listed, body, scope, shape)


def _check_definitions(definitions: list[Definition], scope: Scope, faults: Faults) -> None:
    """Check the names in each body, used or not, and refuse recursion."""
    uses: dict[Definition, Uses] = {}
    for definition in faults.until_full(definitions):
        if (used := faults.check_names(definition.body, scope, definition.local())) is not None:
            uses[definition] = used
    while not faults.is_full and (cycle := _cycle(uses)):
        cause = f"a definition cannot use itself: {' -> '.join(d.name for d in cycle[:20])}"
        hint = "to repeat something, use a power or a fold such as `conj(B[i] for i in 1..n)`"
        faults.add(scope.error(cause, uses[cycle[0]][cycle[1]], hint))
        for definition in cycle[1:]:
            del uses[definition]
    scope.names.update({x.name: BROKEN for x in definitions if faults.is_full or x not in uses})


def _cycle(uses: dict[Definition, Uses]) -> list[Definition]:
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []


def _define_tnorms(nodes: list[Node], scope: Scope, faults: Faults) -> None:
    repeated = repeats([node.children[0] for node in nodes], scope, faults)
    for node in nodes:
        name, *parameters = node.children[:-2]
        scope.tnorms[name.word] = BROKEN
        with faults:
            if name.word.lower() in (*NAMED_LOGICS, "chain"):
                raise scope.error(f"`{name.word}` is predefined", name, "choose another name")
            _refuse_repeats(parameters, scope)
            local: dict[str, Binding] = {each.word: var(each.word) for each in parameters}
            checked = [faults.check_names(each, scope, local) for each in node.children[-2:]]
            if None not in checked and name.word not in repeated:
                scope.tnorms[name.word] = family_of(node, scope)


def repeats(names: list[Node], scope: Scope, faults: Faults) -> set[str]:
    """The names that are given twice, each of which is an error."""
    repeated = set()
    for word, error in _repeats(names, scope):
        faults.add(error)
        repeated.add(word)
    return repeated


def _refuse_repeats(names: list[Node], scope: Scope) -> None:
    for _, error in _repeats(names, scope):
        raise error


def _repeats(names: list[Node], scope: Scope) -> Iterator[tuple[str, InputError]]:
    first: dict[str, Node] = {}
    for name in names:
        if first.setdefault(name.word, name) is not name:
            line = place_of(first[name.word], scope.source).line
            cause = f"the name `{name.word}` is already taken, on line {line}"
            yield name.word, scope.error(cause, name, "rename one of the two")
