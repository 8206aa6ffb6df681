"""What names stand for, and the check that a tree uses each one properly."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, NamedTuple

from bl_verify.base.errors import InputError, Place, did_you_mean
from bl_verify.language.commas import refuse_decimal_comma
from bl_verify.language.parser import AVERAGE_NAMES, Node, parse, place_of
from bl_verify.language.source import Source
from bl_verify.logic.items import Fairness
from bl_verify.logic.operations import FUNCTIONS
from bl_verify.logic.terms import Op, Term, is_real, var
from bl_verify.logic.variables import UNIT_INTERVAL, VariableRange

# How many operands each predefined function takes; None is any number.
PREDEFINED = {
    name: None if op.row.is_variadic else len(op.row.trends) for name, op in FUNCTIONS.items()
} | {"F_gen": 2}
FOLDS = {
    "conj": Op.TNORM,
    "min": Op.MIN,
    "max": Op.MAX,
    "sum": Op.ADD,
    "prod": Op.MUL,
    "disj": Op.TNORM,
    "mean": Op.ADD,
}
EXTREMES = {"inf": Op.MIN, "sup": Op.MAX}
# A file may define any other name, and then its own meaning wins.
FIXED_NAMES = frozenset({"min", "max", "abs", "e_inf", "F_gen", "conj", "sum"})
OF_S_AND_E = ("F_gen", "e_inf")
FUNCTION = "()"
_KINDS = {
    "": "a single variable",
    "[]": "an indexed variable",
    "[,]": "a variable with two indices",
    FUNCTION: "a function",
}
# Where names declare themselves, a longer name before a bracket is more likely a slip.
_SHORT_NAME = re.compile(r"[^\W\d_]\d*'*")

_INSTEAD = {
    **dict.fromkeys(("sin", "cos", "tan"), "the language has no trigonometric function"),
    "ln": "the natural logarithm is `log(x)`",
    "log2": "write `log(x) / log(2)`",
    "log10": "write `log(x) / log(10)`",
    "tanh": "write `def tanh(x) = (exp(2 * x) - 1) / (exp(2 * x) + 1)`",
    "sigmoid": "write `def sigmoid(x) = 1 / (1 + exp(-x))`",
    **dict.fromkeys(("mean", "avg"), "write `(X + Y) / 2`, or `mean(B[i] for i in 1..n)`"),
    **dict.fromkeys(("pr", "prob"), "a probability is written `Pr(C)` or `Pr(C | A)`"),
    "pow": "write `x**2`",
}


def shape_with(indices: int) -> str:
    return f"[{',' * (indices - 1)}]" if indices else ""


def _kind(shape: str) -> str:
    return _KINDS.get(shape) or f"a variable with {len(shape) - 1} indices"


class Family(NamedTuple):
    """Many variables under one name. `shape` is `[]`, `[,]` and so on, or a function's `()`."""

    name: str
    shape: str
    range: VariableRange = UNIT_INTERVAL


class Parameter(NamedTuple):
    """`shape` is a family's, or empty for a single value."""

    name: str
    shape: str

    @property
    def is_family(self) -> bool:
        return bool(self.shape)


@dataclass(frozen=True, eq=False)
class Definition:
    """A `def`, or a `let` with the names of its claim `around` it.

    With a `shape` it is a derived family, and its parameters are its indices.
    """

    name: str
    parameters: tuple[Parameter, ...]
    body: Node = field(repr=False)
    scope: Scope = field(repr=False)
    shape: str = ""
    around: Mapping[str, Binding] = field(default_factory=dict, repr=False)

    def local(self, bindings: Iterable[Binding] | None = None) -> dict[str, Binding]:
        """The names in its body, with these for its parameters, or else with stand-ins."""
        if bindings is None:
            bindings = (Family(*x) if x.is_family else var(x.name) for x in self.parameters)
        names = (parameter.name for parameter in self.parameters)
        return {**self.around, **dict(zip(names, bindings, strict=True))}


class Clash(NamedTuple):
    """A name that two imports define differently. Only using it is an error."""

    files: tuple[str, str]

    def error(self, name: str, place: Place | None) -> InputError:
        cause = f"`{name}` means one thing in {self.files[0]} and another in {self.files[1]}"
        return InputError(cause, place, "declare or define it here, or rename one of them")


class FollowOn(InputError):
    """A name was used whose declaration has an error. That error is reported, and this is not."""


class _Broken(Clash):
    def error(self, name: str, place: Place | None) -> InputError:
        return FollowOn(f"`{name}` has an error", place)


# What a name stands for, if its declaration has an error or may lie in a part that is unreadable.
BROKEN = _Broken(("", ""))


@dataclass(eq=False)
class NamedBias:
    """What the name of a `fairness` item stands for. `item` is None until that has been read."""

    node: Node = field(repr=False)
    shipped: bool
    item: Fairness | None = field(default=None, repr=False)


Binding = Term | Family | Definition | Clash


@dataclass(frozen=True, eq=False)
class Scope:
    """The names that a source may use. Where it is `open`, any other name is a variable."""

    source: Source
    names: dict[str, Binding]
    open: bool = False
    shipped: bool = False
    tnorms: dict[str, Any] = field(default_factory=dict)
    biases: dict[str, NamedBias | Clash] = field(default_factory=dict)
    # Where it is open: the shape of each name that has declared itself.
    shapes: dict[str, str] = field(default_factory=dict)
    # Counts the operations that the source's items have expanded to, all together.
    operations: Iterator[int] = field(default_factory=count)

    def error(self, cause: str, node: Node, hint: str | None = None) -> InputError:
        return InputError(cause, place_of(node, self.source), hint)

    def with_lets(self, local: Mapping[str, Binding]) -> Scope:
        """With the definitions among these names, as if they were the file's."""
        lets = {name: x for name, x in local.items() if isinstance(x, Definition)}
        return replace(self, names=self.names | lets) if lets else self

    def value(self, name: Node, local: dict[str, Binding]) -> Term | Definition | NamedBias:
        """What a bare name stands for. A variable, or a `def` with no parameter, hides an item."""
        own = local.get(name.word) or self.names.get(name.word)
        if own is None or (isinstance(own, Definition) and own.parameters and not own.shape):
            if isinstance(bias := self.biases.get(name.word), Clash):
                raise bias.error(name.word, place_of(name, self.source))
            if bias:
                return bias
            if own is None and name.word in OF_S_AND_E:
                raise self.error(
                    f"`{name.word}` needs arguments", name, f"write `{name.word}(S, E)`"
                )
        found = self._lookup(name, local, var(name.word))
        if isinstance(found, Family) or (isinstance(found, Definition) and found.shape):
            example = "(X)" if found.shape == FUNCTION else list(range(1, len(found.shape)))
            cause = (
                f"`{name.word}` needs {'an argument' if found.shape == FUNCTION else 'an index'}"
            )
            raise self.error(cause, name, f"write `{name.word}{example}`, for example")
        return found

    def family(self, name: Node, local: dict[str, Binding], shape: str) -> Family | Definition:
        found = self._lookup(name, local, Family(name.word, shape))
        if isinstance(found, Term) or found.shape != shape:
            example = "M" if shape == FUNCTION else name.word
            hint = f"{_kind(shape)} is declared as `{example}{shape}`"
            cause = f"`{name.word}` is not {_kind(shape)}"
            if not isinstance(found, Term) and found.shape:
                cause += f": it is declared as `{name.word}{found.shape}`"
            raise self.error(cause, name, hint)
        return found

    def indexed(self, node: Node, local: dict[str, Binding]) -> Family | Definition:
        """The family of an `index` node."""
        return self.family(node.children[0], local, shape_with(len(node.children) - 1))

    def _lookup(
        self, name: Node, local: dict[str, Binding], undeclared: Term | Family
    ) -> Term | Family | Definition:
        word = name.word
        found = local.get(word) or self.names.get(word)
        if isinstance(found, Clash):
            raise found.error(word, place_of(name, self.source))
        if found:
            return found
        shape = undeclared.shape if isinstance(undeclared, Family) else ""
        if shape == FUNCTION and not _SHORT_NAME.fullmatch(word):
            raise self._no_function(name)
        if not self.open or word.lower() in ("true", "false"):
            hint = did_you_mean(word, [*self.names, *self.biases, *local, "True", "False"])
            declare = f"declare it with `var {word}{shape}`, if it stands for any value in [0,1]"
            declare += "" if shape == FUNCTION else f"; or with `real {word}{shape}`"
            raise self.error(f"`{word}` is not declared", name, hint or declare)
        self._declare(name, shape)
        return undeclared

    def _declare(self, name: Node, shape: str) -> None:
        if (before := self.shapes.setdefault(name.word, shape)) != shape:
            cause = f"`{name.word}` is {_kind(shape)} here, but {_kind(before)} before"
            raise self.error(cause, name, "write it alike in each place, or rename one of the two")

    def callee(self, call: Node, local: dict[str, Binding]) -> Definition | Family | None:
        """The definition or the function that a call names; None for a predefined one."""
        name, *operands = call.children
        word, definition = name.word, None
        own = None if word in FIXED_NAMES else self.names.get(word)
        for found in (local.get(word), own):
            if found is BROKEN:
                raise BROKEN.error(word, place_of(name, self.source))
            if isinstance(found, Family) and found.shape == FUNCTION:
                return found
            if isinstance(found, Definition) and (not found.shape or found.name == word):
                own = found
                break
        if isinstance(own, Definition) and own.shape:
            raise self.error(f"`{word}` is {_kind(own.shape)}", name, _usage(own))
        if isinstance(own, Definition):
            definition, wanted = own, len(own.parameters)
        elif word in AVERAGE_NAMES and not isinstance(own, Clash):
            if word == "mean" and operands[1:] and operands[1].kind != "given":
                raise self.error("`mean` takes one formula", call, _INSTEAD[word])
            return None
        elif word in PREDEFINED and not isinstance(own, Clash):
            wanted = PREDEFINED[word] or len(operands)
        elif self.open and not (own or word in local) and _SHORT_NAME.fullmatch(word):
            self._declare(name, FUNCTION)
            return Family(word, FUNCTION)
        else:
            raise self._no_function(name)
        if wanted != len(operands):
            refuse_decimal_comma(operands, self.source)
            cause = f"`{word}` takes {wanted} argument(s), not {len(operands)}"
            example = f"write `{word}({'x' if wanted == 1 else 'S, E'})`, for example"
            raise self.error(cause, call, _usage(definition) if definition else example)
        return definition

    def as_meant(self, call: Node, local: dict[str, Binding]) -> Node:
        """If `Pr` or `mean` is the file's own, a `|` in a call of it is the t-conorm."""
        if call.children[-1].kind != "given":
            return call
        averages = [word for word in AVERAGE_NAMES if not self._is_function(word, local)]
        if call.children[0].word in averages:
            return call
        return parse(self.source, "expression", (call.start, call.end), "", averages).children[0]

    def _is_function(self, word: str, local: dict[str, Binding]) -> bool:
        return any(
            (isinstance(found, Family) and found.shape == FUNCTION)
            or (isinstance(found, Definition) and (not found.shape or found.name == word))
            for found in (local.get(word), self.names.get(word))
        )

    def _no_function(self, name: Node) -> InputError:
        word = name.word
        if isinstance(clash := self.names.get(word), Clash):
            return clash.error(word, place_of(name, self.source))
        if word in FOLDS and word not in _INSTEAD:
            hint = f"write `{word}(B[i] for i in 1..n)`"
            return self.error(f"`{word}` is a fold, and needs a range", name, hint)
        if word in PREDEFINED:
            hint = f"write `{word}(…)` in the definition itself"
            return self.error(f"`{word}` is predefined, so it is no function variable", name, hint)
        if word in EXTREMES:
            return self.error(f"`{word}` needs a variable", name, f"write `{word}(X & Y for X)`")
        functions = [key for key, found in self.names.items() if isinstance(found, Definition)]
        near = did_you_mean(word, [*PREDEFINED, *functions])
        # A function variable named `log` would pass for the logarithm, and lie in [0,1].
        declare = f"declare `var {word}()`, " if _SHORT_NAME.fullmatch(word) else ""
        otherwise = f"{declare}define it with `def`, or import it; to multiply, write `*`"
        hint = _INSTEAD.get(word.lower()) or near or otherwise
        return self.error(f"there is no function `{word}`", name, hint)

    def uses(
        self,
        root: Node,
        local: dict[str, Binding],
        report: Callable[[InputError, Node], None] | None = None,
    ) -> list[tuple[Definition | NamedBias, Node]]:
        """Check every name in an expression, and list the definitions that it refers to.

        With `report`, each error goes there with its node, and the check goes on.
        """
        used: list[tuple[Definition | NamedBias, Node]] = []
        stack = [(root, local)]
        while stack:
            node, local = stack.pop()
            rest = node.children
            try:
                if node.kind == "name":
                    found = self.value(node, local)
                    if isinstance(found, Definition) and found.parameters:
                        raise self.error(f"`{node.word}` needs arguments", node, _usage(found))
                    if not isinstance(found, Term):
                        used.append((found, node))
                elif node.kind == "index":
                    rest = rest[1:]
                    if isinstance(family := self.indexed(node, local), Definition):
                        used.append((family, node))
                elif node.kind == "call":
                    node = self.as_meant(node, local)
                    rest = node.children[1:]
                    if isinstance(callee := self.callee(node, local), Definition):
                        used.append((callee, node))
                        rest, derived = self._check_families(callee, rest, local)
                        used += derived
                    elif callee or PREDEFINED.get(node.children[0].word, 1) is None:
                        refuse_decimal_comma(rest, self.source)
                elif node.kind in ("fold", "quantified"):
                    rest = []
                    stack += [
                        (part, local | {name: var(name) for name in bound})
                        for part, bound in reversed(scopes_within(node))
                    ]
                    self._check_binder(node, local)
            except InputError as error:
                if report is None:
                    raise
                report(error, node)
                # Whether a family's bare name may stand here is no longer known.
                rest = [x for x in rest if not (x.kind == "name" and self.knows(x.word, local))]
            stack += [(child, local) for child in reversed(rest)]
        return used

    def knows(self, word: str, local: dict[str, Binding]) -> bool:
        """Whether the word has any meaning in an expression."""
        spaces = local, self.names, self.biases, PREDEFINED, FOLDS, EXTREMES, AVERAGE_NAMES
        return any(word in space for space in spaces)

    def refuse_bound_twice(self, node: Node) -> None:
        names = [name for name, _ in bounds_of(node)]
        for at, name in enumerate(names):
            if name.word in (other.word for other in names[:at]):
                raise self.error(f"`{name.word}` is bound twice", name, "rename one of the two")

    def _check_binder(self, node: Node, local: dict[str, Binding]) -> None:
        self.refuse_bound_twice(node)
        bounds = bounds_of(node)
        if bounds[0][1] and not bounds[-1][1]:
            hint = "give it one, or bind indices and truth values apart"
            raise self.error(f"`{bounds[-1][0].word}` has no range", bounds[-1][0], hint)
        for name in (name for name, ends in bounds if not ends and name.word not in local):
            if isinstance(declared := self.names.get(name.word), Term) and is_real(declared):
                cause = f"`{name.word}` is declared `real`, but a quantifier ranges over [0,1]"
                hint = "a claim is about every value of a real that it leaves free; for [0,1], "
                raise self.error(cause, name, f"{hint}bind another name")
        if node.kind == "quantified":
            return
        name, has_range = node.children[0], bool(bounds[0][1])
        if name.word in EXTREMES and has_range:
            hint = f"over indices, write `{EXTREMES[name.word].value}`"
            raise self.error(f"`{name.word}` runs over [0,1], and takes no range", name, hint)
        if name.word in FOLDS and not has_range:
            hint = f"write `for {bounds[0][0].word} in 1..n`; over [0,1], use `inf` or `sup`"
            raise self.error(f"`{name.word}` is a fold, and needs a range", name, hint)
        if name.word not in (*FOLDS, *EXTREMES):
            hint = f"the folds are {', '.join(FOLDS)}, inf and sup"
            raise self.error(f"`{name.word}` is not a fold", name, hint)

    def _check_families(
        self, callee: Definition, operands: list[Node], local: dict[str, Binding]
    ) -> tuple[list[Node], list[tuple[Definition, Node]]]:
        """Check the operands that must name families. Return the others, and the derived ones."""
        others, derived = [], []
        for parameter, operand in zip(callee.parameters, operands, strict=True):
            if not parameter.is_family:
                others.append(operand)
            elif operand.kind == "name":
                if isinstance(family := self.family(operand, local, parameter.shape), Definition):
                    derived.append((family, operand))
            else:
                cause = f"this must be the bare name of {_kind(parameter.shape)}"
                raise self.error(cause, operand, _usage(callee))
        return others, derived


def bounds_of(node: Node) -> list[tuple[Node, list[Node]]]:
    """Each name that a binder or a use binds, with its ends. `i, j in 1..n` share theirs."""
    found: list[tuple[Node, list[Node]]] = []
    for name, *ends in (bound.children for bound in reversed(node.all("bound"))):
        found.insert(0, (name, ends or (found[0][1] if found else [])))
    return found


def body_of(node: Node) -> Node:
    return node.children[1 if node.kind == "fold" else -1]


def scopes_within(node: Node) -> list[tuple[Node, list[str]]]:
    """A binder's expressions as they are written, each with the names that are bound in it."""
    bounds = bounds_of(node)
    names = [name.word for name, _ in bounds]
    parts = [(end, names[:at]) for at, (_, ends) in enumerate(bounds) for end in ends]
    bodies = [x.children[1] for x in node.all("setting")] if node.kind == "use" else [body_of(node)]
    parts += [(part, names) for part in (*bodies, *(f.children[0] for f in node.all("filter")))]
    return sorted(parts, key=lambda part: part[0].start)


def free_names(root: Node) -> Iterator[str]:
    """The names in an expression from left to right, but for functions and bound variables."""
    stack: list[tuple[Node, frozenset[str]]] = [(root, frozenset())]
    while stack:
        node, bound = stack.pop()
        if node.kind in ("fold", "quantified"):
            stack += [(part, bound.union(more)) for part, more in reversed(scopes_within(node))]
        elif node.kind == "name" and node.word not in bound:
            yield node.word
        else:
            rest = node.children[1:] if node.kind == "call" else node.children
            stack += [(child, bound) for child in reversed(rest)]


def _usage(definition: Definition) -> str:
    names = ", ".join(name + shape for name, shape in definition.parameters)
    listed = f"[{names}]" if definition.shape else f"({names})" if names else ""
    return f"it is defined as `{definition.name}{listed}`"
