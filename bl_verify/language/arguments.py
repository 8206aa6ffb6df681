"""Terms and items from text given on the command line or in Python. Names declare themselves."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import count
from typing import Any

from bl_verify.base.errors import InputError, Place, described
from bl_verify.base.saving import path_text
from bl_verify.language.averages import as_assumed, require_plain_averages
from bl_verify.language.biases import resolved, resolved_statement
from bl_verify.language.declarations import declared_by, variable_of
from bl_verify.language.expansion import Expander, Local
from bl_verify.language.indices import check_sizes
from bl_verify.language.items import terms_of
from bl_verify.language.modules import (
    Loader,
    Module,
    imported_biases,
    imported_names,
    imported_tnorms,
)
from bl_verify.language.parser import Node, parse
from bl_verify.language.predicates import Tree, fairness_terms
from bl_verify.language.reals import require_one_range
from bl_verify.language.scope import Binding, Definition, Family, NamedBias, Scope, free_names
from bl_verify.language.sizes import expand_sizes, sizes_of
from bl_verify.language.source import Source
from bl_verify.logic.items import (
    Axiom,
    Claim,
    Fairness,
    FairnessKind,
    Goal,
    Lemma,
    Statement,
)
from bl_verify.logic.logics import Logic
from bl_verify.logic.sizes import SizeRange, Sizes
from bl_verify.logic.terms import ZERO, Op, Term, all_of, apply, as_condition, const
from bl_verify.logic.variables import UNIT_INTERVAL, VariableRange, variable_named

Texts = str | Iterable[str]
SizeValues = Mapping[str, int | str]
Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def text_list(texts: Any) -> list[Any]:
    """One text or several. What is no text stays in the list, to be refused when it is read."""
    is_one = isinstance(texts, str | bytes) or not isinstance(texts, Iterable)
    return [texts] if is_one else list(texts)


def path_list(paths: Paths) -> list[str]:
    return list(map(path_text, text_list(paths)))


class Reader:
    """Reads expressions that may use the definitions of some files, given as paths or loaded."""

    def __init__(
        self,
        imports: Paths = (),
        *,
        real: Texts = (),
        event: Texts = (),
        random: Texts = (),
        modules: Iterable[Module] = (),
    ) -> None:
        """Each of `real`, `event` and `random` is what follows that word in a file.

        It hides an import's names.
        """
        loader = Loader()
        modules = [*map(loader.find, path_list(imports)), *modules]
        self.tnorms = imported_tnorms(modules)
        self._scope = Scope(
            Source("", ""), imported_names(modules), open=True, biases=imported_biases(modules)
        )
        self._imported = [*self._scope.names, *self._scope.biases]
        self._scope.names.update(_declared(real=real, event=event, random=random))
        self._theorems = {
            item.name: module
            for module in modules
            for item in module.items
            if isinstance(item, Claim | Axiom | Lemma)
        }
        self._expander = Expander(self._scope, takes_biases=True)
        self.places, self.log = self._expander.places, self._expander.log
        self._read: list[Node] = []

    @property
    def imported(self) -> list[str]:
        """The names of the imported variables, definitions and `fairness` items."""
        return self._imported

    def term(self, text: str, label: str = "<expression>", local: Local | None = None) -> Term:
        """A formula or a condition, to be evaluated. It is undefined where an item in it is."""
        term = self._expander.term(*self._tree(text, label), local or {})
        _, (term,), guards = resolved(self._expander, [], [term])
        _require_sound([term, *guards])
        if not guards:
            return term
        return (
            apply(Op.AND, all_of(guards), term)
            if term.is_condition
            else apply(Op.IF, all_of(guards), term, ZERO)
        )

    def under(
        self, assume: Texts, *texts: str, at: Local | None = None
    ) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
        """Some assumptions, with any that are brought; and the expressions that they are for."""
        terms = [self._expander.term(*self._tree(text, "<expression>"), at or {}) for text in texts]
        found = resolved(self._expander, self._conditions(self._assumed(assume), at or {}), terms)
        _require_sound([*found.assumptions, *found.terms])
        return found[:2]

    def each_size(
        self, size: SizeValues | None, sizes: Texts | None, assume: Texts, text: str
    ) -> Sizes | None:
        """For a job that takes sizes one at a time: ranges that end, and single values."""
        trees = [self._tree(text, "<expression>"), *self._assumed(assume)]
        fixed, ranges = read_size(size), _sizes(sizes, trees) or Sizes()
        for name, first, last in ranges:
            if name in fixed:
                raise InputError(f"`{name}` has a value and a range", hint="keep one of the two")
            if last is None:
                hint = (
                    f"end the range, as in `{name} in {first}..{first + 2}`; "
                    "`prove` can then decide a guess for every size"
                )
                raise InputError(
                    f"this works size by size, and `{name}` has no last one", hint=hint
                )
        return Sizes([*ranges, *(SizeRange(name, n, n) for name, n in fixed.items())]) or None

    def bare_name(self, text: str) -> str | None:
        """The name, if that is all there is to the text."""
        node, _ = self._tree(text, "<expression>")
        return node.word if node.kind == "name" else None

    def undeclared(self, text: str) -> list[str]:
        """The names in an expression that would declare themselves."""
        known = {*self._scope.names, *self._scope.biases}
        names = free_names(self._tree(text, "<expression>")[0])
        return [name for name in dict.fromkeys(names) if name not in known]

    def meaning(self, name: str) -> Fairness | Definition | Term | None:
        """What an imported name stands for."""
        if name not in self.imported:
            return None
        node, scope = self._tree(name, "<expression>")
        found = scope.value(node, {})
        return found.item if isinstance(found, NamedBias) else found

    def range_of(self, name: str) -> VariableRange:
        """That of a variable or a member, as it is declared here."""
        found = self._scope.names.get(variable_named(name).family)
        return (found.range if isinstance(found, Term | Family) else None) or UNIT_INTERVAL

    def written(self) -> list[str]:
        """The free names in what was read, in their order."""
        return list(dict.fromkeys(word for node in self._read for word in free_names(node)))

    def in_written_order(self, names: Iterable[str]) -> list[str]:
        """Variables as they first occur in what was read, and then the others."""
        return by_family(names, self.written())

    def claim(
        self, text: str, assume: Texts, logics: tuple[Logic, ...], sizes: Texts | None = None
    ) -> Claim:
        tree = self._tree(text, "<expression>")
        assumed = self._assumed(assume)

        def state(local: Local) -> Statement:
            goal = Goal(as_condition(self._expander.term(*tree, local)))
            statement = Statement(self._conditions(assumed, local), (goal,))
            return resolved_statement(self._expander, statement)

        span = _sizes(sizes, [tree, *assumed])
        statements, general = expand_sizes(state, span, self._expander)
        _require_sound([*terms_of(*statements, general)])
        calls, self.log.kept = tuple(self.log.kept), []
        return Claim(text, None, logics, statements, False, span, general, self.places, calls=calls)

    def fairness(
        self,
        kind: FairnessKind,
        text: str,
        membership: str | None,
        discrimination: str | None,
        assume: Texts,
        logics: tuple[Logic, ...],
        sizes: Texts | None = None,
    ) -> Fairness:
        written = {
            key: self._tree(given, f"<{key}>")
            for key, given in (("membership", membership), ("discrimination", discrimination))
            if given is not None
        }
        written["definition"] = self._tree(text, f"<{kind}>")
        assumed = self._assumed(assume)
        span = _sizes(sizes, [*written.values(), *assumed])
        terms = fairness_terms(self._expander, written, assumed, span)
        return Fairness(text, None, logics, kind, **terms)

    def _conditions(self, trees: list[Tree], local: Local) -> tuple[Term, ...]:
        return tuple(as_assumed(self._expander.term(*tree, local)) for tree in trees)

    def _assumed(self, texts: Texts) -> list[Tree]:
        return [self._tree(t, "<assume>") for t in text_list(texts)]

    def _tree(self, text: str, label: str) -> Tree:
        if not isinstance(text, str):
            cause = f"an expression is text, not {described(text)}"
            raise InputError(cause, Place(label), 'write it as a string, such as "X & Y <= X"')
        scope = replace(self._scope, source=Source(label, text), operations=count())
        node = parse(scope.source, "expression").children[0]
        if node.kind == "name" and node.word in self._theorems.keys() - self.imported:
            hint = f"check it with `check {self._theorems[node.word].name} -k {node.word}`"
            raise scope.error(f"`{node.word}` names a statement, and has no value", node, hint)
        self._read.append(node)
        return node, scope


def _require_sound(terms: list[Term]) -> None:
    require_one_range(terms)
    require_plain_averages(terms, None)


def _declared(**texts: Texts) -> dict[str, Binding]:
    found: dict[str, Binding] = {}
    for word, text in ((word, x) for word, each in texts.items() for x in text_list(each)):
        if not isinstance(text, str):
            cause = f"a declaration is text, not {described(text)}"
            hint = f'write it as a string, such as "{"eps >= 0" if word == "real" else "G, Y"}"'
            raise InputError(cause, Place(f"<{word}>"), hint)
        scope = Scope(Source(f"<{word}>", f"{word} {text}"), {})
        for name in declared_by(node := parse(scope.source, "vars")):
            if found.setdefault(name.word, new := variable_of(name, node, scope)) != new:
                raise scope.error(f"`{name.word}` is already declared", name, "keep one of the two")
    return found


def _sizes(texts: Texts | None, trees: list[Tree]) -> Sizes | None:
    if texts is None or not (ranges := text_list(texts)):
        return None
    scope = Scope(Source("<for>", f"for {', '.join(map(str, ranges))}"), {})
    sizes = parse(scope.source, "sizes")
    check_sizes(sizes, scope, [node for node, _ in trees], trees[0][1])
    return sizes_of(sizes, scope)


def read_size(size: SizeValues | None) -> dict[str, int]:
    if size is not None and not hasattr(size, "items"):
        cause = f"sizes are given in a dict, not in {described(size)}"
        raise InputError(cause, hint='as in size={"n": 2}')
    for name, n in (size or {}).items():
        if not re.fullmatch("[0-9]{1,9}", str(n)):
            raise InputError(f"the size `{name}` is not a whole number", hint=f"write {name}=2")
    return {name: int(n) for name, n in (size or {}).items()}


def names_at(size: SizeValues | None) -> Local:
    return {name: const(n) for name, n in read_size(size).items()}


def read_term(text: str, imports: Paths = ()) -> Term:
    return Reader(imports).term(text)


def read_variable(text: str) -> str:
    """The name of a variable, however it was typed."""
    term = Reader().term(text, "<name>")
    if term.range is not UNIT_INTERVAL:
        raise InputError(f"`{text}` is not a variable's name", hint="write a value as X=1/2")
    return str(term.value.name)


def by_family(names: Iterable[str], first: Iterable[str] = ()) -> list[str]:
    """Families as they come in `first` or else in `names`, and each one's members by index."""
    parts = {name: variable_named(name) for name in names}
    families = dict.fromkeys([*first, *(each.family for each in parts.values())])
    rank = {family: at for at, family in enumerate(families)}
    return sorted(parts, key=lambda name: (rank[parts[name].family], parts[name].indices))
